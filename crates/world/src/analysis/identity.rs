//! Saying what a pattern is. Populations give hints, and only cells give proof.

use std::time::Duration;

use num_integer::Integer;
use serde::Serialize;
use teralife_core::error::{Error, Result};
use teralife_core::geometry::{Grid, Point};
use teralife_core::task::{Progress, Stop};

use super::census::Census;
use super::cycle::Stepper;
use super::growth::{self, Growth};
use super::moment::Moment;
use super::names::{cells_of, name_of_object, name_of_pattern};
use super::settling::{Settled, Watch};
use crate::World;

/// How long a pattern is watched unless the user says otherwise.
pub const USUAL_GENERATIONS: u64 = 100_000;
pub const USUAL_TIME: Duration = Duration::from_secs(5);
/// The shortest and the longest time for which a population is watched, for a sign of steady growth.
const WATCHED: (u64, u64) = (256, 4096);
/// A larger pattern is not tried for a gun or a puffer.
const MOST_GROWING_CELLS: u128 = 1 << 18;
/// An apgcode is given if the area of the box around the pattern, times its period, is at most this.
const MOST_CODED_CELLS: u64 = 1 << 24;

/// How a pattern behaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display, Serialize, serde::Deserialize)]
#[non_exhaustive]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// It is, or becomes, one object that never changes.
    #[strum(serialize = "still life")]
    #[serde(rename = "still life")]
    StillLife,
    /// It is, or becomes, one object that recurs in place.
    Oscillator,
    /// It is, or becomes, one object that recurs elsewhere.
    Spaceship,
    /// No cell is left.
    Dies,
    /// It becomes several periodic objects that never meet.
    Settles,
    /// It is a gun or a puffer.
    Grows,
    /// Nothing was proved in the generations that were tried.
    #[default]
    Unknown,
}

/// What a pattern is. Its fields are the keys of `teralife identify --json`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// How it behaves.
    pub kind: Kind,
    /// Its period, in generations.
    pub period: Option<u64>,
    /// How far right it goes in a period, if it moves.
    pub dx: Option<i64>,
    /// How far down it goes in a period, if it moves.
    pub dy: Option<i64>,
    /// Its speed, such as `c/4 diagonal`.
    pub speed: Option<String>,
    /// Its name in Catagolue.
    pub apgcode: Option<String>,
    /// Its name in the library.
    #[serde(deserialize_with = "super::names::receive")]
    pub name: super::names::Name,
    /// The generation from which that behaviour holds.
    pub generation: Option<u64>,
}

impl Identity {
    /// What is known, as labels and texts for a person.
    #[doc(hidden)]
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let facts = [
            ("Name", self.name.map(String::from)),
            ("Kind", Some(self.kind.to_string())),
            ("From", self.generation.map(|generation| format!("generation {generation}"))),
            ("Period", self.period.map(|period| period.to_string())),
            ("Moves", self.dx.zip(self.dy).map(|(dx, dy)| format!("({dx}, {dy}) a period"))),
            ("Speed", self.speed.clone()),
            ("apgcode", self.apgcode.clone()),
        ];
        facts.into_iter().filter_map(|(label, text)| Some((label, text?))).collect()
    }

    fn new(kind: Kind, generation: u64, period: u64, shift: Point) -> Self {
        let shift = Some(shift).filter(|&shift| shift != Point::ZERO);
        Self {
            kind,
            period: Some(period).filter(|_| kind != Kind::Dies),
            dx: shift.map(|shift| shift.x),
            dy: shift.map(|shift| shift.y),
            speed: shift.map(|shift| speed(shift, period)),
            generation: Some(generation),
            ..Self::default()
        }
    }
}

/// Writes a speed in lowest terms, as `c/4 diagonal`, `2c/5 orthogonal` or `(2,1)c/6 oblique`.
pub(super) fn speed(shift: Point, period: u64) -> String {
    let (long, short) = (shift.abs().max_element() as u64, shift.abs().min_element() as u64);
    let common = long.gcd(&short).gcd(&period);
    let (long, short, period) = (long / common, short / common, period / common);
    let cells = if long == 1 { String::new() } else { long.to_string() };
    let per = if period == 1 { String::new() } else { format!("/{period}") };
    match short {
        0 => format!("{cells}c{per} orthogonal"),
        _ if short == long => format!("{cells}c{per} diagonal"),
        _ => format!("({long},{short})c{per} oblique"),
    }
}

/// Runs the world until it is known what it is, or to the generation `end`, or until the stop.
pub async fn identify(world: &mut World, end: u64, stop: &Stop) -> Result<Identity> {
    let start = Moment::of(world).await?;
    let identity = match search(world, &start, end, &Progress::until(stop)).await {
        Err(Error::Interrupted | Error::AtTheEdge(_)) => Identity::default(),
        outcome => outcome?,
    };
    let name = name_of_pattern(&start.cells, world.rule().for_analysis()?)
        .or_else(|| name_of_object(identity.apgcode.as_ref()?));
    Ok(Identity { name, ..identity })
}

async fn search(world: &mut World, start: &Moment, end: u64, progress: &Progress) -> Result<Identity> {
    let mut watch = Watch::new(world).await?;
    let mut next_try = start.generation;
    loop {
        if let Some(settled) = watch.look(world, progress).await? {
            return describe(settled, start, world).await;
        }
        let now = world.generation();
        if (now >= next_try || now == end) && world.grid() == Grid::Open {
            next_try = now.saturating_add((now - start.generation).max(WATCHED.0));
            if let Some(identity) = try_growth(world, start, progress).await? {
                return Ok(identity);
            }
        }
        if now == end {
            return Ok(Identity::default());
        }
        world.go_to(watch.next_look().min(end), progress).await?;
    }
}

async fn describe(
    Settled { generation, period, shift }: Settled,
    start: &Moment,
    world: &mut World,
) -> Result<Identity> {
    if world.population() == 0 {
        return Ok(Identity::new(Kind::Dies, generation, period, Point::ZERO));
    }
    let is_one_thing = shift.is_some() && (generation == start.generation || Census::of(world).await?.objects() <= 1);
    let Some(shift) = shift.filter(|_| is_one_thing) else {
        return Ok(Identity::new(Kind::Settles, generation, period, Point::ZERO));
    };
    let kind = match period {
        _ if shift != Point::ZERO => Kind::Spaceship,
        1 => Kind::StillLife,
        _ => Kind::Oscillator,
    };
    let mut identity = Identity::new(kind, generation, period, shift);
    if world.live_bounds().await?.is_some_and(|bounds| bounds.area().saturating_mul(period) <= MOST_CODED_CELLS) {
        let stepper = Stepper { rule: world.rule().for_analysis()?, generation: world.generation() };
        let cycle = stepper.cycle(&cells_of(&world.uncoloured_cells(None).await?), period);
        identity.apgcode = cycle.map(|cycle| cycle.apgcode(stepper));
    }
    Ok(identity)
}

async fn try_growth(world: &mut World, start: &Moment, progress: &Progress) -> Result<Option<Identity>> {
    if world.population() > MOST_GROWING_CELLS {
        return Ok(None);
    }
    let now = Moment::of(world).await?;
    let watched = ((now.generation - start.generation) / 2).clamp(WATCHED.0, WATCHED.1);
    if !grows_steadily(&mut now.revive(world, progress).await?, watched).await? {
        return Ok(None);
    }
    let prove = |moment: &Moment, longest_period: u64| {
        let stepper = Stepper { rule: world.rule().for_analysis().ok()?, generation: moment.generation };
        growth::prove(stepper, &cells_of(&moment.cells), longest_period)
    };
    let Some(Growth { period, shift }) = prove(&now, watched / 2) else { return Ok(None) };
    let holds = async |moment: &Moment| Ok(prove(moment, period).is_some());
    let generation = start.first_with(now.generation, world, &Progress::default(), holds).await?;
    Ok(Some(Identity::new(Kind::Grows, generation, period, shift)))
}

/// Whether, for some period, the population gains the same in each.
async fn grows_steadily(world: &mut World, generations: u64) -> Result<bool> {
    let mut populations = Vec::new();
    for _ in 0..generations {
        populations.push(world.population() as i128);
        world.run_for(1).await?;
    }
    let is_steady = |period: usize| {
        let gain = populations[period] - populations[0];
        gain > 0 && populations.iter().zip(&populations[period..]).all(|(before, after)| after - before == gain)
    };
    Ok((1..=populations.len() / 2).any(is_steady))
}
