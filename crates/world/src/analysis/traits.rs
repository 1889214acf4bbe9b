//! What is measured over one period of a still life, an oscillator or a spaceship.

use rustc_hash::{FxHashMap, FxHashSet};
use teralife_core::error::Result;
use teralife_core::geometry::{Grid, Isometry, Point, Rect};
use teralife_core::pattern::reading_order;
use teralife_core::rule::Rule;

use super::cycle::{Cycle, squares_around};
use super::{CellList, Identity, box_around};
use crate::World;

/// Nothing is measured if the population times the period is more than this.
const MOST_CELLS: u128 = 1 << 23;
/// An apgcode is given if the area of the box around the pattern, times its period, is at most this.
const MOST_CODED_CELLS: u64 = 1 << 27;

/// Cells with their states, in reading order.
type Phase = Vec<(Point, u8)>;

/// Adds what it finds to the identity of a world that recurs. The world goes on by a period.
pub async fn measure(mut identity: Identity, period: u64, shift: Point, world: &mut World) -> Result<Identity> {
    let Some(phases) = phases_of(world, period).await? else { return Ok(identity) };
    let (rule, first) = (world.rule().without_marks(), world.generation() - period);
    // Under a rule that alternates, odd generations are shown inverted.
    if !rule.alternates() {
        let changes: Vec<Vec<Point>> = phases.array_windows().map(|[before, after]| changed(before, after)).collect();
        let rotor: FxHashSet<Point> = changes.iter().flatten().copied().collect();
        let stator = phases[0].iter().filter(|(cell, _)| !rotor.contains(cell)).count();
        identity.heat = Some(changes.iter().map(Vec::len).sum::<usize>() as f64 / period as f64);
        identity.volatility = (shift == Point::ZERO).then(|| rotor.len() as f64 / (rotor.len() + stator) as f64);
    }
    // The rest is of its shape, which means nothing if it lies across an edge or needs one.
    if world.grid() != Grid::Open
        && phases_of(&mut world.specimen(Some(Rect::EVERYWHERE)).await?, period).await?.as_ref() != Some(&phases)
    {
        return Ok(identity);
    }

    let (phases, isometries) = (&phases[..period as usize], rule.isometries());
    let is_like_first = |&time: &usize| {
        !rule.is_odd(time as u64) && isometries.iter().any(|&isometry| is_image(&phases[0], &phases[time], isometry))
    };
    let modulus = (1..phases.len()).filter(|time| phases.len().is_multiple_of(*time)).find(is_like_first);
    let cycle = Cycle::new(phases.iter().map(|phase| places(phase)).collect(), shift);
    let is_coded = rule.states() == 2 && cycle.reach.area().saturating_mul(period) <= MOST_CODED_CELLS;
    let [min_rule, max_rule] = rule_range(&rule, &cycle).map_or([None, None], |range| range.map(Some));
    Ok(Identity {
        apgcode: is_coded.then(|| cycle.apgcode_among(&isometries, |time| !rule.is_odd(first ^ time as u64))),
        modulus: Some(modulus.map_or(period, |time| time as u64)),
        min_rule,
        max_rule,
        ..identity
    })
}

/// Gives those of a whole period, and the next.
async fn phases_of(world: &mut World, period: u64) -> Result<Option<Vec<Phase>>> {
    let (mut phases, mut cells) = (Vec::new(), 0);
    let mut claim = world.task().ledger.empty_claim();
    loop {
        cells += world.population();
        // Each cell is in several lists.
        if cells > MOST_CELLS || claim.resize(cells as u64, 4 * size_of::<(Point, u8)>() as u64, "").is_err() {
            return Ok(None);
        }
        let mut phase: Phase = world.live_cells(None).await?.cells().map(|(place, cell)| (place, cell.state)).collect();
        phase.sort_unstable_by_key(|(cell, _)| reading_order(cell));
        phases.push(phase);
        if phases.len() as u64 > period {
            return Ok(Some(phases));
        }
        world.run_for(1).await?;
    }
}

fn places(phase: &[(Point, u8)]) -> CellList {
    phase.iter().map(|&(cell, _)| cell).collect()
}

fn changed(before: &[(Point, u8)], after: &[(Point, u8)]) -> Vec<Point> {
    let mut left: FxHashMap<Point, u8> = before.iter().copied().collect();
    let mut changed: Vec<Point> =
        after.iter().filter(|(cell, state)| left.remove(cell) != Some(*state)).map(|&(cell, _)| cell).collect();
    changed.extend(left.into_keys());
    changed
}

/// Whether the second is the first turned in this way, and perhaps moved.
fn is_image(one: &[(Point, u8)], other: &[(Point, u8)], isometry: Isometry) -> bool {
    let mut turned: Phase = one.iter().map(|&(cell, state)| (isometry.of_step(cell), state)).collect();
    turned.sort_unstable_by_key(|(cell, _)| reading_order(cell));
    let shift = box_around(&places(other)).min - box_around(&places(&turned)).min;
    turned.into_iter().map(|(cell, state)| (cell + shift, state)).eq(other.iter().copied())
}

fn rule_range(rule: &Rule, cycle: &Cycle) -> Option<[String; 2]> {
    let rule = rule.for_analysis().ok().filter(|rule| !rule.has_b0())?;
    let used = cycle.phases.iter().flat_map(|phase| squares_around(phase.iter().copied()).into_values());
    Some(rule.range_that_agrees_on(used)?.map(|rule| rule.to_string()))
}
