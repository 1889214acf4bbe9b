//! Saying what a pattern is. Populations give hints, and only cells give proof.

use num_integer::Integer;
use serde::Serialize;
use teralife_core::error::{Error, Result};
use teralife_core::geometry::{Grid, Point};
use teralife_core::pattern::{Cell, CellFormat, FEW_BLOCKS};
use teralife_engine::{EngineConfig, StepParams};

use super::census::Census;
use super::growth::{self, Growth};
use super::moment::Moment;
use super::names::{name_of_object, name_of_pattern};
use super::settling::{Fate, Settled, Watch};
use super::{traits, walled};
use crate::World;

/// How far a pattern is followed. It counts work and not time, so that every machine gives the same answer.
#[derive(Clone, Copy)]
pub struct Effort {
    pub generations: u64,
    /// The live cells of all those generations together.
    pub cells: u128,
}

impl Effort {
    pub const USUAL: Self = Self { generations: 100_000, cells: 1 << 31 };

    pub fn of_generations(generations: u64) -> Self {
        Self { generations, cells: u128::MAX }
    }
}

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
#[derive(Clone, Debug, Default, PartialEq, Serialize, serde::Deserialize)]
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
    /// How many cells change in a generation, on average.
    pub heat: Option<f64>,
    /// After how many generations it is back, if it may also be turned or mirrored. The key is `mod`.
    #[serde(rename = "mod")]
    pub modulus: Option<u64>,
    /// The share that ever changes of the cells that are ever alive, if it stays in place.
    pub volatility: Option<f64>,
    /// The rule with the fewest births and survivals in which it evolves just so.
    pub min_rule: Option<String>,
    /// The rule with the most.
    pub max_rule: Option<String>,
}

/// Its fractions are never NaN.
impl Eq for Identity {}

impl Identity {
    /// What is known, as labels and texts for a person.
    #[doc(hidden)]
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let fraction = |value: Option<f64>| value.filter(|&value| value > 0.0).map(|value| format!("{value:.2}"));
        let facts = [
            ("Name", self.name.map(String::from)),
            ("Kind", Some(self.kind.to_string())),
            ("From", self.generation.map(|generation| format!("generation {generation}"))),
            ("Period", self.period.map(|period| period.to_string())),
            ("Moves", self.dx.zip(self.dy).map(|(dx, dy)| format!("({dx}, {dy}) a period"))),
            ("Speed", self.speed.clone()),
            ("Mod", self.modulus.filter(|_| self.kind != Kind::StillLife).map(|modulus| modulus.to_string())),
            ("Heat", fraction(self.heat)),
            ("Volatility", fraction(self.volatility)),
            ("Min rule", self.min_rule.clone()),
            ("Max rule", self.max_rule.clone()),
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

/// Runs the world until it is known what it is, or the effort is spent.
pub async fn identify(world: &mut World, effort: Effort) -> Result<Identity> {
    if world.has_boundary(None).await? {
        return walled::identify(world, effort).await;
    }
    let start = Moment::of(world).await?;
    let identity = match search(world, &start, effort).await {
        Err(Error::AtTheEdge(_)) => Identity::default(),
        outcome => outcome?,
    };
    let name =
        world.rule().for_analysis().ok().and_then(|rule| {
            name_of_pattern(&start.cells, rule).or_else(|| name_of_object(identity.apgcode.as_ref()?))
        });
    Ok(Identity { name, ..identity })
}

async fn search(world: &mut World, start: &Moment, mut effort: Effort) -> Result<Identity> {
    let progress = &world.task().progress.clone();
    let end = start.generation.saturating_add(effort.generations);
    let mut watch = Watch::thorough(world).await?;
    loop {
        let next = watch.next_look().min(end);
        effort.cells =
            effort.cells.saturating_sub(world.population().saturating_mul((next - world.generation()).into()));
        world.go_to(next, progress).await?;
        let is_last = next == end || effort.cells == 0;
        match watch.look(world, is_last, progress).await? {
            Some(Fate::Settled(settled)) => return describe(settled, start, world).await,
            Some(Fate::Grows(Growth { period, shift })) => {
                let rule = world.rule().for_analysis()?;
                let holds = async |moment: &Moment| Ok(growth::prove(moment, rule, period).is_some());
                let generation = start.first_with(next, world, progress, holds).await?;
                return Ok(Identity::new(Kind::Grows, generation, period, shift));
            }
            None if is_last => return Ok(Identity::default()),
            None => {}
        }
    }
}

async fn describe(
    Settled { generation, period, shift, lone_ship }: Settled,
    start: &Moment,
    world: &mut World,
) -> Result<Identity> {
    if let Some(ship) = lone_ship {
        let (period, cells) = (ship.period() as u64, ship.phases[0].iter().map(|&cell| (cell, Cell::ALIVE)).collect());
        let config = EngineConfig { grid: Grid::Open, cell_format: CellFormat::Plain };
        let params = StepParams { rule: world.rule().without_marks(), ..StepParams::default() };
        let identity = Identity::new(Kind::Spaceship, generation, period, ship.shift);
        return traits::measure(identity, period, ship.shift, &mut world.with_only(cells, config, params).await?).await;
    }
    if world.population() == 0 {
        return Ok(Identity::new(Kind::Dies, generation, period, Point::ZERO));
    }
    let is_vast = world.status().repeated_blocks > FEW_BLOCKS;
    let has_objects = world.rule().for_analysis().is_ok();
    let is_one_thing = shift.is_some()
        && (generation == start.generation
            || !has_objects
            || (!is_vast && Census::of(world, None).await?.objects() <= 1));
    let Some(shift) = shift.filter(|_| is_one_thing) else {
        return Ok(Identity::new(Kind::Settles, generation, period, Point::ZERO));
    };
    let kind = match period {
        _ if shift != Point::ZERO => Kind::Spaceship,
        1 => Kind::StillLife,
        _ => Kind::Oscillator,
    };
    traits::measure(Identity::new(kind, generation, period, shift), period, shift, world).await
}
