//! Seeded trials of any engine against the reference, for `teralife check` and the tests.
//!
//! A trial is a small soup anywhere on a grid, and then uneven runs with edits and changes of rule and colouring between
//! them. Edits drop blinkers and gliders, so that tiles fall asleep and are woken.

mod difference;
mod large;

use fastrand::Rng;
pub use large::{COLOURED_WORLD, LARGE_WORLDS, self_check};
use teralife_core::colour::{Colouring, Rgb, Scheme};
use teralife_core::error::Result;
use teralife_core::geometry::{Axis, Grid, GridSize, Point, Rect};
use teralife_core::pattern::{BlockMap, Cell, CellFormat, SIDE_SHIFT, block_rect};
use teralife_core::rule::marks::BOUNDARY;
use teralife_core::rule::random::{
    pick, random_generations, random_investigator, random_range, random_table, random_two_state,
};
use teralife_core::rule::{Rule, VonNeumann};
use teralife_core::soup::Soup;
use teralife_core::task::{Stop, Task};

use self::difference::difference;
use super::sliding::SHORT_RANGE;
use super::{Backend, Edit, EngineConfig, ReferenceBackend, SampleGrid, Status, StepParams};

/// These sides are on and around the edges of words and tiles. A grid is centred, so each half counts too.
const SIDES: [u64; 24] =
    [3, 4, 5, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 254, 255, 256, 257, 258, 262, 289, 512, 515];
/// These rules explode, settle at once, or need many parents. Random ones seldom go to such extremes.
const EXTREME_RULES: [&str; 4] = ["B36/S23", "B2/S", "B3678/S34678", "B1/S012345678"];
const RUNS: usize = 8;
/// The reference looks at each cell of each neighbourhood. Past this many looks a generation, runs are short.
const MANY_LOOKS: u128 = 100_000;
/// Past this many, the trial ends.
const MOST_LOOKS: u128 = 10_000_000;

/// Gives Life half of the time, an extreme rule, and two random ones.
/// A GPU compiles kernels for each rule, so many of its trials should share one seed here.
pub fn two_state_rules(seed: u64) -> Result<Vec<Rule>> {
    let random = &mut Rng::with_seed(!seed);
    let extreme = EXTREME_RULES[seed as usize % EXTREME_RULES.len()].parse()?;
    Ok(vec![Rule::LIFE, Rule::LIFE, Rule::LIFE, extreme, random_two_state(random)?, random_two_state(random)?])
}

/// Gives some rules of each other kind. Life with marks has still lifes and oscillators, and so tiles that sleep.
pub fn other_rules(seed: u64) -> Result<Vec<Rule>> {
    let random = &mut Rng::with_seed(!seed);
    let marks = pick(random, &["History", "Super"]);
    let short_range = random.u16(1..6);
    let middling_range = random.u16(6..=SHORT_RANGE as u16);
    let mut rules = vec![
        random_generations(random)?,
        "LifeSuper".parse()?,
        format!("{}{marks}", random_two_state(random)?).parse()?,
        Rule::WireWorld,
        random_range(random, short_range)?,
        random_range(random, middling_range)?,
        random_table(random)?,
        random_investigator(random)?,
        Rule::VonNeumann(VonNeumann::ALL[seed as usize % VonNeumann::ALL.len()]),
    ];
    // A long range takes seconds on the reference and on a software driver, so few seeds have one.
    if seed.is_multiple_of(8) {
        rules.push(random_range(random, SHORT_RANGE as u16 + 1 + (seed % 15) as u16)?);
    }
    Ok(rules)
}

fn two_state_format(seed: u64) -> CellFormat {
    CellFormat::BITS[(seed / 3 % 2) as usize]
}

/// The seeds whose trials have such cells, under a rule that allows them. Every three have a closed grid, joined edges and the plane.
pub fn seeds_with(cell_format: CellFormat) -> impl Iterator<Item = u64> {
    (0..).filter(move |&seed| cell_format.has_states() || two_state_format(seed) == cell_format)
}

/// Runs the trial that `seed` stands for, and describes the first difference from the reference.
///
/// The trial changes among `rules` as it goes, so one engine must be able to run them all.
pub async fn trial(backend: &dyn Backend, rules: &[Rule], seed: u64) -> Result<Option<String>> {
    let mut trial = Trial::new(backend, &rules[0], seed)?;
    let task = Task::unlimited();
    let mut params = trial.params(rules);
    let mut generation = trial.random.u64(..2);
    let config = trial.config;
    let mut engines =
        [backend.engine(config, &params, &task.ledger)?, ReferenceBackend.engine(config, &params, &task.ledger)?];
    let mut edits = vec![trial.soup(&params)];

    for _ in 0..RUNS {
        for engine in &mut engines {
            for edit in edits.clone() {
                engine.edit(edit, &task).await?;
            }
            engine.configure(&params, generation)?;
        }
        let Some(count) = trial.run_length(&params.rule, engines[1].status()) else { break };
        for engine in &mut engines {
            engine.advance(count, &Stop::default()).await?;
        }
        generation += count;

        let shift = trial.random.u32(0..9);
        let area = Rect::centred(Point::new(67, 41)).moved(trial.near_edges() >> shift);
        if let Some(difference) = difference(&mut engines, SampleGrid { area, shift }).await? {
            let world = format!("{}, {}, {}", config.grid, params.rule, params.colouring.scheme);
            return Ok(Some(format!("at generation {generation} of trial {seed} ({world}), {difference}")));
        }
        edits.clear();
        match trial.random.u32(..6) {
            0 => params = trial.params(rules),
            1 | 2 => {
                edits =
                    vec![Edit::Clear(block_rect(trial.near_edges() >> SIDE_SHIFT)), trial.small_things(&params.rule)];
            }
            3 => edits = vec![trial.soup(&params)],
            _ => {}
        }
    }
    Ok(None)
}

/// Draws what happens in one trial.
struct Trial {
    random: Rng,
    config: EngineConfig,
    /// The part of the grid in which cells are put.
    field: Rect,
    /// The colour of all cells, on an engine that can keep only one.
    only_colour: Option<Rgb>,
}

impl Trial {
    /// Draws grids until the backend runs the rule on one.
    fn new(backend: &dyn Backend, rule: &Rule, seed: u64) -> Result<Self> {
        let mut random = Rng::with_seed(seed);
        let cell_format =
            if rule.allows_colours() { two_state_format(seed) } else { CellFormat::up_to(rule.last_state()) };
        let params = StepParams { rule: rule.clone(), ..StepParams::default() };
        backend.check(Grid::Open, &params)?;
        let has_edges = backend.check(Grid::Wrap(GridSize::DEFAULT), &params).is_ok();
        let (size, grid) = loop {
            let size = GridSize::new(pick(&mut random, &SIDES), pick(&mut random, &SIDES))?;
            let grid = if has_edges { random_grid(&mut random, size, seed)? } else { Grid::Open };
            if backend.check(grid, &params).is_ok() {
                break (size, grid);
            }
        };
        let rainbow = StepParams { colouring: Colouring { scheme: Scheme::Rainbow, rgb: Rgb::RED }, ..params };
        let only_colour = backend.check(grid, &rainbow).is_err().then(|| Rgb(random.u32(..1 << 24)));
        let far = Point::new(-1, 1) * pick(&mut random, &[0, 0, 1 << 31, 1 << 40]);
        Ok(Self {
            random,
            config: EngineConfig { grid, cell_format },
            field: grid.frame(size.rect().moved(far)),
            only_colour,
        })
    }

    fn colour(&mut self) -> Rgb {
        if self.config.cell_format.has_colours() {
            self.only_colour.unwrap_or_else(|| Rgb(self.random.u32(..1 << 24)))
        } else {
            Rgb::BLACK
        }
    }

    fn params(&mut self, rules: &[Rule]) -> StepParams {
        let schemes: &[Scheme] = match self.only_colour {
            _ if !self.config.cell_format.has_colours() => &[Scheme::Black],
            Some(_) => &[Scheme::Hybrid, Scheme::Rgb],
            None => &[Scheme::Hybrid, Scheme::Hybrid, Scheme::Hybrid, Scheme::Rainbow, Scheme::Rgb, Scheme::Black],
        };
        let colouring = Colouring { scheme: pick(&mut self.random, schemes), rgb: self.colour() };
        StepParams { rule: pick(&mut self.random, rules), colouring }
    }

    /// The generations of the next run, or nothing if the reference would take too long over even one.
    fn run_length(&mut self, rule: &Rule, status: Status) -> Option<u64> {
        let looks = (status.population + u128::from(status.marks)) * (2 * rule.range() as u128 + 1).pow(2);
        let is_busy = looks > MANY_LOOKS;
        let lengths: &[u64] = match rule {
            _ if looks > MOST_LOOKS => return None,
            Rule::TwoState(base) if base.parent_counts() & 0b110 != 0 || (is_busy && *rule != Rule::LIFE) => {
                &[1, 1, 2, 3, 7, 8, 16]
            }
            Rule::TwoState(_) => &[1, 1, 2, 3, 7, 8, 16, 17, 33, 64, 101],
            _ if is_busy || rule.range() > 5 => &[1],
            Rule::Generations { .. } | Rule::Marked { .. } | Rule::WireWorld => &[1, 2, 3, 8, 16, 17, 35],
            Rule::Range(_) | Rule::File(_) | Rule::Investigator(_) | Rule::VonNeumann(_) => {
                &[1, 2, 3, 8, 35 / rule.range() as u64]
            }
        };
        Some(pick(&mut self.random, lengths))
    }

    /// A cell of the field, most often close to its edge or a tile's.
    fn near_edges(&mut self) -> Point {
        let Self { random, field, .. } = self;
        let mut along = |min: i64, max: i64| {
            let anywhere = random.i64(min..max);
            let edge = pick(random, &[min, max, anywhere, anywhere >> SIDE_SHIFT << SIDE_SHIFT]);
            (edge + random.i64(-9..9)).clamp(min, max - 1)
        };
        Point::new(along(field.min.x, field.max.x), along(field.min.y, field.max.y))
    }

    /// A small soup near an edge, in the states that the rule's soups have or else in all its states.
    fn soup(&mut self, StepParams { rule, colouring }: &StepParams) -> Edit {
        let longest = match rule.range() {
            _ if rule.allows_colours() => 70,
            ..=SHORT_RANGE => 40,
            _ => 14,
        };
        let size = Point::new(self.random.i64(3..longest), self.random.i64(3..longest));
        let area = Rect::centred(size).moved(self.near_edges()).overlap(self.field).unwrap_or(self.field);
        let density = pick(&mut self.random, &[0.6, 0.45, 0.3, 0.08]);
        let soup = Soup::new(area, self.random.u64(..), density, colouring.born(0).or(self.only_colour));
        // Each of the last two gets other gates under a rule with marks.
        let last_states = [rule.last_soup_state(), rule.last_state(), BOUNDARY - 1, BOUNDARY];
        let choices = if rule.marks().is_some() { &last_states } else { &last_states[..2] };
        Edit::Soup(Soup { last_state: pick(&mut self.random, choices), ..soup })
    }

    /// Some blinkers, blocks and gliders. The last is in any of the rule's states.
    fn small_things(&mut self, rule: &Rule) -> Edit {
        const SHAPES: [&[[i64; 2]]; 3] =
            [&[[0, 0], [1, 0], [2, 0]], &[[0, 0], [1, 0], [0, 1], [1, 1]], &[[1, 0], [2, 1], [0, 2], [1, 2], [2, 2]]];
        let mut added = BlockMap::default();
        for state in [1, 1, 1, 1, 1, self.random.u8(1..=rule.last_state())] {
            let corner = self.near_edges();
            let turn = Point::new(pick(&mut self.random, &[-1, 1]), pick(&mut self.random, &[-1, 1]));
            for point in pick(&mut self.random, &SHAPES).iter().map(|&offset| corner + Point::from(offset) * turn) {
                added.set(point.clamp(self.field.min, self.field.max - 1), Cell { state, colour: self.colour() });
            }
        }
        Edit::Paste { cells: added.into(), colour: None }
    }
}

/// Of every three seeds, one gets a closed grid, one a grid with joined edges, and one the open plane.
fn random_grid(random: &mut Rng, size: GridSize, seed: u64) -> Result<Grid> {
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
