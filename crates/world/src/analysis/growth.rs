//! Proving that a pattern is a gun or a puffer.
//!
//! Its *working part* is what lies near its active islands. Run alone, that must come back, perhaps in another place,
//! together with an *output* of groups that have cycles. Then it makes that output for ever, provided that no two of
//! the working part, its outputs and the rest of the world ever have an effect on each other.

use std::sync::Arc;

use teralife_core::error::Result;
use teralife_core::geometry::{Grid, Point, Rect};
use teralife_core::rule::TwoStateRule;
use teralife_core::task::{Progress, Stop};

use super::cycle::{Cycle, Stepper};
use super::groups::{Group, Grouper, Patience};
use super::moment::Moment;
use super::names::cells_of;
use super::track::{Contact, Space, Track};
use super::{CellList, box_around, has, sorted};
use crate::World;

/// The population is watched for a sign of steady growth for a number of generations within these.
pub const SHORTEST_WATCH: u64 = 256;
const LONGEST_WATCH: u64 = 4096;
/// A larger pattern is not tried for a gun or a puffer.
const MOST_GROWING_CELLS: u128 = 1 << 18;
/// The working part takes in what lies within one of these of the active islands.
const MARGINS: [i64; 3] = [4, 24, 96];
/// The most cells in all phases of a working part together.
const MOST_CELLS: usize = 1 << 22;
/// Where more outputs than this might meet something, nothing is proved.
const MOST_OUTPUTS: i128 = 1 << 14;

#[derive(Clone, Copy)]
pub struct Growth {
    pub period: u64,
    pub shift: Point,
}

/// Tries a world whose population seems to grow steadily. It is watched for about half of `length`.
pub async fn find(world: &mut World, length: u64, progress: &Progress) -> Result<Option<Growth>> {
    let is_tried = world.grid() == Grid::Open && world.population() <= MOST_GROWING_CELLS;
    let Some(rule) = world.rule().for_analysis().ok().filter(|_| is_tried) else { return Ok(None) };
    let now = Moment::of(world).await?;
    let watched = (length / 2).clamp(SHORTEST_WATCH, LONGEST_WATCH);
    if !grows_steadily(&mut now.revive(world, progress).await?, watched).await? {
        return Ok(None);
    }
    Ok(prove(&now, rule, watched / 2))
}

/// Whether, for some period, the population gains the same in each.
async fn grows_steadily(world: &mut World, generations: u64) -> Result<bool> {
    let mut populations = Vec::new();
    for _ in 0..generations {
        populations.push(world.population() as i64);
        world.run_for(1).await?;
    }
    let count = populations.len();
    Ok(steady_gain(&populations, count / 2, |period| count - period).is_some_and(|(_, gain)| gain > 0))
}

/// The least period, up to `longest`, in each of which the last `span(period)` populations have gained the same.
/// It comes with that gain.
pub fn steady_gain(populations: &[i64], longest: usize, span: impl Fn(usize) -> usize) -> Option<(usize, i64)> {
    (1..=longest).take_while(|&period| span(period) + period <= populations.len()).find_map(|period| {
        let mut gains =
            populations.iter().rev().zip(populations.iter().rev().skip(period)).map(|(now, then)| now - then);
        let gain = gains.next()?;
        gains.take(span(period) - 1).all(|other| other == gain).then_some((period, gain))
    })
}

pub fn prove(moment: &Moment, rule: TwoStateRule, longest_period: u64) -> Option<Growth> {
    let cells = &cells_of(&moment.cells);
    let mut grouper = Grouper::new(Stepper { rule, generation: moment.generation }, Patience::Hasty, Stop::default());
    let groups = grouper.groups(cells, box_around(cells));
    let active = groups.iter().filter(|group| group.periodic.is_none()).map(|group| group.area).reduce(Rect::union)?;
    let mut last_count = 0;
    MARGINS.into_iter().find_map(|margin| {
        let (working, rest): (Vec<&Group>, Vec<&Group>) =
            groups.iter().partition(|group| group.area.overlap(active.grown(margin)).is_some());
        if std::mem::replace(&mut last_count, working.len()) == working.len() {
            return None;
        }
        let working = sorted(working.iter().flat_map(|group| group.cells.iter().copied()));
        let rest: Vec<Track> = rest.into_iter().filter_map(Track::of).collect();
        let factory = Factory::of(&mut grouper, working, longest_period)?;
        let Cycle { shift, phases, .. } = &*factory.working.cycle;
        factory.stays_clear(&rest).then_some(Growth { period: phases.len() as u64, shift: *shift })
    })
}

struct Factory {
    space: Space,
    working: Track,
    /// What it has made after one period.
    outputs: Vec<Track>,
}

impl Factory {
    fn of(grouper: &mut Grouper, working: CellList, longest_period: u64) -> Option<Self> {
        let stepper = grouper.stepper;
        let mut phases = vec![working];
        let mut held = 0;
        for period in 1..=longest_period as i64 {
            let last = &phases[period as usize - 1];
            held += last.len();
            if held > MOST_CELLS {
                break;
            }
            let next = stepper.step(last, period - 1);
            let working = &phases[0];
            let shifts = next.iter().map(|&cell| cell - working[0]).filter(|shift| shift.abs().max_element() <= period);
            let may_recur = next.len() > working.len() && stepper.allows_period(period as u64);
            for shift in shifts.filter(|&shift| may_recur && working.iter().rev().all(|&cell| has(&next, cell + shift)))
            {
                let output: CellList = next.iter().copied().filter(|&cell| !has(working, cell - shift)).collect();
                let made = |group: &Group| Track::of(group).map(|track| Track { start: period, ..track });
                if let Some(outputs) = grouper.groups(&output, box_around(&output)).iter().map(made).collect() {
                    let working = Track { cycle: Arc::new(Cycle::new(phases, shift)), origin: Point::ZERO, start: 0 };
                    return Some(Self { space: Space { stepper, girth: Point::ZERO }, working, outputs });
                }
            }
            phases.push(next);
        }
        None
    }

    /// The same output, so many periods later.
    fn later(&self, output: &Track, periods: i64) -> Track {
        let cycle = &self.working.cycle;
        let (origin, start) = (output.origin + cycle.shift * periods, output.start + cycle.period() * periods);
        Track { origin, start, ..output.clone() }
    }

    fn meet(&self, one: &Track, other: &Track) -> bool {
        self.space.last_meeting(one, other, one.start.max(other.start), Contact::Effect).is_some()
    }

    /// Each period is like the first, so it is enough that the first outputs are clear of the working part.
    fn stays_clear(&self, rest: &[Track]) -> bool {
        let mut all = rest.iter().chain(&self.outputs);
        !self.space.any_meet(rest, Contact::Effect)
            && !all.clone().any(|track| self.meet(&self.working, track))
            && all.all(|track| self.outputs.iter().all(|output| self.is_clear_of_stream(track, output)))
    }

    /// Whether a track meets none of the endless repeats of an output.
    fn is_clear_of_stream(&self, track: &Track, output: &Track) -> bool {
        // After this many repeats, an output is in the same phase again, and further along its stream by `spacing`.
        let repeats = output.cycle.period();
        let spacing = self.later(output, repeats).escort().min - output.escort().min;
        let (drift, _) = track.drift(output);
        let across = |way: Point| i128::from(way.x) * i128::from(drift.y) - i128::from(way.y) * i128::from(drift.x);
        let both = track.escort().union(output.escort()).size();
        // The stream leaves the lane of the track, or else goes along it, past the track and away.
        let spacings = match across(spacing).abs() {
            _ if spacing == Point::ZERO => return false,
            0 => i128::from(both.max_element() / spacing.abs().max_element() + track.cycle.period()),
            step => (across(both).abs().max(across(both.with_x(-both.x)).abs())) / step,
        };
        let count = (spacings + 2) * i128::from(repeats);
        let first = i64::from(std::ptr::eq(track, output));
        count <= MOST_OUTPUTS && !(first..=count as i64).any(|periods| self.meet(track, &self.later(output, periods)))
    }
}
