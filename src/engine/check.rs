//! Seeded trials of an engine against the reference, for `teralife check` and the tests.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::{AnyEngine, Backend, BlockAccess, Edit, Engine, EngineConfig, EngineKind, Sample, SampleGrid, StepParams};
use crate::colour::{Colouring, Rgb, Scheme};
use crate::digest::Digest;
use crate::error::Result;
use crate::geometry::{Axis, Grid, GridSize, Point, Rect};
use crate::pattern::{BlockMap, CellFormat, Pattern, SIDE_SHIFT, block_rect};
use crate::rule::{Rule, hensel};
use crate::soup::Soup;
use crate::task::{Stop, Task};

/// Sides on and around the edges of words and tiles. A grid is centred, so each half counts too.
pub(super) const SIDES: [u64; 24] =
    [3, 4, 5, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 254, 255, 256, 257, 258, 262, 289, 512, 515];
/// Rules that explode, settle at once, or need many parents. Random ones seldom go to such extremes.
const EXTREME_RULES: [&str; 4] = ["B36/S23", "B2/S", "B3678/S34678", "B1/S012345678"];
/// The reference is slow, so a world of more cells than this takes only short steps.
const CROWDED: u128 = 10_000;

/// Rules for trials to draw from: Life half of the time, an extreme one, and two random ones.
/// A GPU compiles kernels for each rule, so many of its trials should share one seed here.
pub fn trial_rules(seed: u64) -> Result<Vec<Rule>> {
    let mut random = Rng::with_seed(!seed);
    let extreme = EXTREME_RULES[seed as usize % EXTREME_RULES.len()].parse()?;
    Ok(vec![Rule::LIFE, Rule::LIFE, Rule::LIFE, extreme, random_rule(&mut random)?, random_rule(&mut random)?])
}

/// A rule of any family. Some have B0.
pub fn random_rule(random: &mut Rng) -> Result<Rule> {
    let first_birth = u32::from(random.bool());
    let (most, suffix) = pick(random, &[(8, ""), (8, ""), (8, ""), (8, ""), (6, "H"), (4, "V")]);
    let has_letters = most == 8 && random.bool();
    let text = match random.u8(..8) {
        0 => format!("W{}", random.u8(..) & !1),
        // The first bit is B0.
        1 => {
            let length = pick(random, &[85, 85, 21, 5]);
            let first = if first_birth == 0 { random.char('g'..='z') } else { random.char('A'..='Z') };
            format!("MAP{first}{}", (0..length).map(|_| random.alphanumeric()).collect::<String>())
        }
        _ => {
            let birth = random_counts(random, first_birth..=most, has_letters);
            format!("B{birth}/S{}{suffix}", random_counts(random, 0..=most, has_letters))
        }
    };
    text.parse()
}

fn random_counts(random: &mut Rng, counts: RangeInclusive<u32>, has_letters: bool) -> String {
    let mut text = String::new();
    for count in counts {
        if random.bool() {
            text += &count.to_string();
            text.extend(hensel::letters(count).map(|(letter, _)| letter).filter(|_| has_letters && random.bool()));
        }
    }
    text
}

/// By the seed, a third each are closed, joined in some way, and open.
pub(super) fn random_grid(random: &mut Rng, size: GridSize, seed: u64) -> Result<Grid> {
    let sides = size.rect().size();
    let axis = pick(random, &[Axis::X, Axis::Y]);
    let [width, height] = (sides * Point::AXES[axis as usize]).as_u64vec2().to_array();
    let endless = GridSize::endless_where_zero(width, height)?;
    Ok(match (seed % 3, random.u8(..8)) {
        (0, 0) => Grid::Closed(endless),
        (0, _) => Grid::Closed(size),
        (1, 0) => Grid::Wrap(endless),
        (1, 1) => Grid::torus(size, Point::AXES[axis as usize] * random.i64(-600..600)),
        (1, 2 | 3) => Grid::klein(size, axis, random.bool()),
        (1, 4) => Grid::CrossSurface(size),
        (1, 5) => Grid::Sphere(GridSize::new(width + height, width + height)?),
        (1, _) => Grid::Wrap(size),
        _ => Grid::Open,
    })
}

/// Runs the trial that `seed` stands for, and describes the first difference from the reference.
///
/// A trial is a small soup anywhere on a grid, then uneven runs with edits and changes of rule and colouring
/// between them. Edits drop blinkers and gliders, so that tiles fall asleep and are woken.
pub async fn trial(backend: &Backend, rules: &[Rule], seed: u64) -> Result<Option<String>> {
    let mut random = Rng::with_seed(seed);
    let size = GridSize::new(pick(&mut random, &SIDES), pick(&mut random, &SIDES))?;
    // HashLife has only an open grid and one colour, so it gets only those.
    let only_colour = (backend.kind() == EngineKind::HashLife).then(|| Rgb(random.u32(..1 << 24)));
    let grid = if only_colour.is_some() { Grid::Open } else { random_grid(&mut random, size, seed)? };
    let config = EngineConfig { grid, cell_format: CellFormat::BITS[(seed / 3 % 2) as usize] };
    let far = Point::new(-1, 1) * pick(&mut random, &[0, 0, 1 << 31, 1 << 40]);
    let field = grid.frame(size.rect().moved(far));
    let task = Task::unlimited();
    let mut engines = [backend.engine(config, &task.ledger)?, Backend::Reference.engine(config, &task.ledger)?];

    let mut params = random_params(&mut random, rules, config, only_colour);
    let area = Rect::centred(Point::new(random.i64(3..70), random.i64(3..70))).moved(near_edges(&mut random, field));
    let density = pick(&mut random, &[0.5, 0.3, 0.08]);
    let soup = Soup::new(area.overlap(field).unwrap_or(field), seed, density, params.colouring.born(0).or(only_colour));
    for engine in &mut engines {
        engine.edit(Edit::Soup(soup), &task).await?;
    }

    let mut generation = 0;
    for _ in 0..8 {
        let is_explosive = params.rule.for_analysis()?.parent_counts() & 0b110 != 0;
        let is_slow = is_explosive || (params.rule != Rule::LIFE && engines[1].status().population > CROWDED);
        let short = [1, 1, 2, 3, 7, 8, 16];
        let count = if is_slow {
            pick(&mut random, &short)
        } else {
            pick(&mut random, &[&short[..], &[17, 33, 64, 101]].concat())
        };
        for engine in &mut engines {
            engine.configure(&params, generation)?;
            engine.advance(count, &Stop::default()).await?;
        }
        generation += count;

        let shift = random.u32(0..9);
        let area = Rect::centred(Point::new(67, 41)).moved(near_edges(&mut random, field) >> shift);
        if let Some(difference) = difference(backend, &mut engines, SampleGrid { area, shift }).await? {
            let StepParams { rule, colouring: Colouring { scheme, .. } } = params;
            return Ok(Some(format!(
                "at generation {generation} of trial {seed} ({grid}, {rule}, {scheme}), {difference}"
            )));
        }
        match random.u32(0..5) {
            0 => params = random_params(&mut random, rules, config, only_colour),
            1 | 2 => edit(&mut random, &mut engines, field, config.cell_format, only_colour).await?,
            _ => {}
        }
    }
    Ok(None)
}

/// A torus soup that is far too large for the reference, with its known digest. A race between
/// invocations shows only when a GPU is full of them.
pub struct LargeWorld {
    size: [u64; 2],
    rule: &'static str,
    scheme: Scheme,
    generations: u64,
    digest: &'static str,
}

/// Their sides do not end on a tile's edge, so they have both kinds of tile.
pub const LARGE_WORLDS: [LargeWorld; 4] = [
    LargeWorld {
        size: [16_000, 16_001],
        rule: "Life",
        scheme: Scheme::Black,
        generations: 100,
        digest: "ab85d93e094170a4",
    },
    LargeWorld {
        size: [4000, 4001],
        rule: "Life",
        scheme: Scheme::Hybrid,
        generations: 40,
        digest: "a103801308e710b8",
    },
    LargeWorld {
        size: [4001, 4002],
        rule: "345/2/4",
        scheme: Scheme::Black,
        generations: 40,
        digest: "ce736e42c73d39a1",
    },
    LargeWorld {
        size: [2001, 2002],
        rule: "Bosco",
        scheme: Scheme::Black,
        generations: 20,
        digest: "ac860f0b309da9e3",
    },
];

impl LargeWorld {
    /// Runs it, and describes any difference from what is known.
    pub async fn difference(&self, backend: &Backend) -> Result<Option<String>> {
        let size = GridSize::new(self.size[0], self.size[1])?;
        let rule: Rule = self.rule.parse()?;
        let cell_format =
            if !rule.allows_colours() { CellFormat::States } else { CellFormat::Plain.suiting(self.scheme) };
        let params = StepParams { rule: rule.clone(), colouring: Colouring { scheme: self.scheme, rgb: Rgb::RED } };
        let task = Task::on_this_machine();
        let mut engine =
            backend.engine_for(&rule, EngineConfig { grid: Grid::Wrap(size), cell_format }, &task.ledger)?;
        engine.edit(Edit::Soup(Soup::new(size.rect(), 1, 0.5, params.colouring.born(0))), &task).await?;
        engine.configure(&params, 0)?;
        engine.advance(self.generations, &Stop::default()).await?;
        let digest = engine.digest().await?.to_string();
        Ok((digest != self.digest).then(|| {
            format!("a {size} {} soup under {rule} has the digest {digest}, not {}", self.scheme, self.digest)
        }))
    }
}

pub(super) fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

fn random_params(random: &mut Rng, rules: &[Rule], config: EngineConfig, only_colour: Option<Rgb>) -> StepParams {
    let schemes: &[Scheme] = match only_colour {
        Some(_) => &[Scheme::Hybrid, Scheme::Rgb],
        None => &[Scheme::Hybrid, Scheme::Hybrid, Scheme::Hybrid, Scheme::Rainbow, Scheme::Rgb, Scheme::Black],
    };
    let scheme = if config.cell_format.has_colours() { pick(random, schemes) } else { Scheme::Black };
    let rule = pick(random, rules);
    StepParams { rule, colouring: Colouring { scheme, rgb: only_colour.unwrap_or_else(|| Rgb(random.u32(..1 << 24))) } }
}

/// A cell of the field, most often close to its edge or a tile's.
pub(super) fn near_edges(random: &mut Rng, field: Rect) -> Point {
    let mut along = |min: i64, max: i64| {
        let anywhere = random.i64(min..max);
        let edge = pick(random, &[min, max, anywhere, anywhere >> SIDE_SHIFT << SIDE_SHIFT]);
        (edge + random.i64(-9..9)).clamp(min, max - 1)
    };
    Point::new(along(field.min.x, field.max.x), along(field.min.y, field.max.y))
}

/// Empties a block, and adds some small things to the field.
async fn edit(
    random: &mut Rng,
    engines: &mut [AnyEngine; 2],
    field: Rect,
    cell_format: CellFormat,
    only_colour: Option<Rgb>,
) -> Result<()> {
    const SHAPES: [&[[i64; 2]]; 3] =
        [&[[0, 0], [1, 0], [2, 0]], &[[0, 0], [1, 0], [0, 1], [1, 1]], &[[1, 0], [2, 1], [0, 2], [1, 2], [2, 2]]];
    let mut added = BlockMap::default();
    for _ in 0..6 {
        let corner = near_edges(random, field);
        let turn = Point::new(pick(random, &[-1, 1]), pick(random, &[-1, 1]));
        for cell in pick(random, &SHAPES).iter().map(|&cell| corner + Point::from(cell) * turn) {
            added.set(
                cell.clamp(field.min, field.max - 1),
                if cell_format.has_colours() {
                    only_colour.unwrap_or_else(|| Rgb(random.u32(..1 << 24)))
                } else {
                    Rgb::BLACK
                },
            );
        }
    }
    let added = Pattern::from(added);
    let emptied = near_edges(random, field) >> SIDE_SHIFT;
    let task = Task::unlimited();
    for engine in engines {
        engine.edit(Edit::Clear(block_rect(emptied)), &task).await?;
        engine.edit(Edit::Paste { cells: added.clone(), colour: None }, &task).await?;
    }
    Ok(())
}

/// All that an engine tells of its world.
struct Account {
    cells: Pattern,
    population: u128,
    bounds: Option<Rect>,
    digest: Digest,
    samples: Vec<Sample>,
}

impl Account {
    async fn of(engine: &mut AnyEngine, sample_grid: SampleGrid) -> Result<Self> {
        Ok(Self {
            cells: engine.snapshot(None, CellFormat::Coloured, &Task::unlimited()).await?,
            population: engine.status().population,
            bounds: engine.bounds().await?,
            digest: engine.digest().await?,
            samples: engine.sample(sample_grid, Rgb::new([9, 200, 77])).await?.into_host().await?,
        })
    }
}

/// The first thing that the engine on `backend` has and the reference has not.
pub(super) async fn difference(
    backend: &Backend,
    engines: &mut [AnyEngine; 2],
    sample_grid: SampleGrid,
) -> Result<Option<String>> {
    let found = Account::of(&mut engines[0], sample_grid).await?;
    let expected = Account::of(&mut engines[1], sample_grid).await?;
    let wrong_sample = found.samples.iter().zip(&expected.samples).position(|(found, expected)| found != expected);
    let (subject, found, expected) = if let Some(cell) = first_different_cell(&found.cells, &expected.cells) {
        let cell_format = engines[1].cell_format();
        let [found, expected] = [found, expected].map(|account| state(&account.cells, cell_format, cell));
        (format!("cell ({}, {})", cell.x, cell.y), found, expected)
    } else if found.population != expected.population {
        ("the population".into(), found.population.to_string(), expected.population.to_string())
    } else if found.bounds != expected.bounds {
        ("the box around the cells".into(), format!("{:?}", found.bounds), format!("{:?}", expected.bounds))
    } else if found.digest != expected.digest {
        ("the digest".into(), found.digest.to_string(), expected.digest.to_string())
    } else if let Some(index) = wrong_sample {
        let subject = format!("sample {index} at zoom 1/{}", 1 << sample_grid.shift);
        (subject, format!("{:x?}", found.samples[index]), format!("{:x?}", expected.samples[index]))
    } else {
        return Ok(None);
    };
    Ok(Some(format!("{subject} is {found} on the {} engine, and {expected} in the reference", backend.kind())))
}

/// In reading order.
fn first_different_cell(one: &Pattern, other: &Pattern) -> Option<Point> {
    if one == other {
        return None;
    }
    let cells = one.cells().chain(other.cells()).map(|(cell, _)| cell);
    cells.filter(|&cell| one.get(cell) != other.get(cell)).min_by_key(|cell| (cell.y, cell.x))
}

fn state(cells: &Pattern, cell_format: CellFormat, cell: Point) -> String {
    match cells.get(cell) {
        found if cell_format.has_states() => format!("in state {}", found.map_or(0, Rgb::state)),
        Some(colour) => format!("alive in {colour}"),
        None => "dead".into(),
    }
}

#[cfg(test)]
mod tests {
    use pollster::FutureExt;

    use super::*;
    use crate::testing::{cpu, picture};

    #[test]
    fn a_difference_names_the_engine_and_the_first_wrong_cell() {
        let config = EngineConfig { grid: Grid::Open, cell_format: CellFormat::Plain };
        let task = Task::unlimited();
        let mut engines = [cpu(), Backend::Reference].map(|backend| backend.engine(config, &task.ledger).unwrap());
        for (engine, cells) in engines.iter_mut().zip(["OO/O.O/.O", "OO/O../O"]) {
            let cells = picture(cells).moved(Point::new(-300, 7));
            engine.edit(Edit::Paste { cells, colour: None }, &task).block_on().unwrap();
        }
        let found = difference(&cpu(), &mut engines, SampleGrid::of_thumbnail(Point::ZERO)).block_on().unwrap();
        assert_eq!(found.unwrap(), "cell (-298, 8) is alive in 0,0,0 on the cpu engine, and dead in the reference");
    }
}
