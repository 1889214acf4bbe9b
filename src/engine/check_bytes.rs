//! Seeded trials of the stores that keep a byte a cell. See `check.rs`.

use fastrand::Rng;

use super::check::{SIDES, difference, near_edges, pick, random_grid, random_rule};
use super::{AnyEngine, Backend, Edit, Engine, EngineConfig, SampleGrid, StepParams};
use crate::colour::Rgb;
use crate::error::{Error, Result};
use crate::geometry::{Grid, GridSize, Point, Rect};
use crate::pattern::{CellFormat, Pattern, SIDE_SHIFT, block_rect};
use crate::rule::{LONGEST_RANGE, Rule, RuleSource};
use crate::soup::Soup;
use crate::task::{Stop, Task};

/// The reference takes about a step for each cell of each neighbourhood. Past this many, a trial's runs are short.
const MOST_REFERENCE_STEPS: u128 = 100_000;

/// Some of each kind. Life with marks has still lifes and oscillators, and so tiles that sleep.
pub fn trial_rules(seed: u64) -> Result<Vec<Rule>> {
    let random = &mut Rng::with_seed(!seed);
    let marks = pick(random, &["History", "Super"]);
    let short_range = random.u16(1..6);
    let long_range = random.u16(6..=LONGEST_RANGE);
    Ok(vec![
        random_generations(random)?,
        "LifeSuper".parse()?,
        format!("{}{marks}", random_rule(random)?).parse()?,
        "WireWorld".parse()?,
        random_range(random, short_range)?,
        random_range(random, long_range)?,
        random_table(random)?,
    ])
}

fn random_generations(random: &mut Rng) -> Result<Rule> {
    let states = pick(random, &[3, 3, 4, 9, 25, 200, 256]);
    loop {
        // This is refused for Wolfram's rules, and under B0.
        if let Ok(rule) = format!("{}/{states}", random_rule(random)?).parse() {
            return Ok(rule);
        }
    }
}

fn random_range(random: &mut Rng, range: u16) -> Result<Rule> {
    let shape = pick(random, &["M", "M", "N", "C"]);
    let states = pick(random, &[2, 2, 3, 20]);
    // Every shape has this many neighbours, and the trials' soups fill a few hundred cells.
    let most = (2 * range * (range + 1)).min(600);
    let mut intervals = |first: u16| {
        let mut bounds: Vec<u16> = (0..4).map(|_| random.u16(first..=most)).collect();
        bounds.sort_unstable();
        format!("{}-{},{}-{}", bounds[0], bounds[1], bounds[2], bounds[3])
    };
    format!("R{range},C{states},S{},B{},N{shape}", intervals(0), intervals(most / 3)).parse()
}

/// The text of a `@TABLE`, with variables that are bound and that are not.
pub fn random_table_text(random: &mut Rng, neighbourhood: &str, inputs: usize, symmetries: &str) -> String {
    let states = random.u8(3..7);
    let mut text = format!("@TABLE\nn_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:{symmetries}\n");
    const VARIABLES: usize = 20;
    for variable in 0..VARIABLES {
        let mut members: Vec<String> = (0..states).map(|state| state.to_string()).collect();
        random.shuffle(&mut members);
        members.truncate(usize::from(states - u8::from(variable % 4 == 0)));
        text += &format!("var v{variable}={{{}}}\n", members.join(","));
    }
    for _ in 0..12 {
        let mut entries: Vec<String> = (0..VARIABLES).map(|variable| format!("v{variable}")).collect();
        random.shuffle(&mut entries);
        entries.truncate(inputs);
        entries[random.usize(..inputs)] = entries[random.usize(..inputs)].clone();
        // Empty space must stay empty.
        entries[random.usize(..inputs)] = random.u8(1..states).to_string();
        let output =
            if random.bool() { random.u8(..states).to_string() } else { entries[random.usize(..inputs)].clone() };
        text += &format!("{},{output}\n", entries.join(","));
    }
    text
}

fn random_table(random: &mut Rng) -> Result<Rule> {
    let (neighbourhood, inputs) = pick(random, &[("Moore", 9), ("vonNeumann", 5), ("hexagonal", 7)]);
    Rule::from_file("Random", &random_table_text(random, neighbourhood, inputs, "none"), 1, RuleSource::Attached)
}

fn engine(backend: &Backend, rule: &Rule, grid: Grid, generation: u64) -> Result<AnyEngine> {
    let config = EngineConfig { grid, cell_format: CellFormat::States };
    let mut engine = backend.engine_for(rule, config, &Task::unlimited().ledger)?;
    engine.configure(&StepParams { rule: rule.clone(), ..StepParams::default() }, generation)?;
    Ok(engine)
}

/// A small soup near an edge, mostly of live cells or else of all states.
fn random_soup(random: &mut Rng, rule: &Rule, field: Rect) -> Soup {
    let area = Rect::centred(Point::new(random.i64(3..40), random.i64(3..40))).moved(near_edges(random, field));
    let soup = Soup::new(
        area.overlap(field).unwrap_or(field),
        random.u64(..),
        pick(random, &[0.6, 0.4, 0.1]),
        Some(Rgb::BLACK),
    );
    Soup { last_state: pick(random, &[rule.last_soup_state(), rule.last_state()]), ..soup }
}

/// Runs the trial that `seed` stands for under this rule, and describes the first difference from the reference.
pub async fn trial(backend: &Backend, rule: &Rule, seed: u64) -> Result<Option<String>> {
    let random = &mut Rng::with_seed(seed);
    let (size, grid) = loop {
        let size = GridSize::new(pick(random, &SIDES), pick(random, &SIDES))?;
        let grid = random_grid(random, size, seed)?;
        if rule.check_grid(grid).is_ok() {
            break (size, grid);
        }
    };
    let field = grid.frame(size.rect().moved(Point::new(-1, 1) * pick(random, &[0, 0, 1 << 40])));
    let mut generation = random.u64(..2);
    let mut engines = [engine(backend, rule, grid, generation)?, engine(&Backend::Reference, rule, grid, generation)?];
    let task = Task::unlimited();

    let mut edit = Some(Edit::Soup(random_soup(random, rule, field)));
    for _ in 0..6 {
        for engine in &mut engines {
            if let Some(edit) = edit.clone() {
                engine.edit(edit, &task).await?;
            }
        }
        let status = engines[1].status();
        let steps = (status.population + u128::from(status.marks)) * (2 * rule.range() as u128 + 1).pow(2);
        if steps > 100 * MOST_REFERENCE_STEPS {
            break;
        }
        let is_slow = steps > MOST_REFERENCE_STEPS || rule.range() > 5;
        let count = if is_slow { 1 } else { pick(random, &[1, 2, 3, 8, 35 / rule.range() as u64]) };
        for engine in &mut engines {
            engine.advance(count, &Stop::default()).await?;
        }
        generation += count;

        let shift = random.u32(0..9);
        let area = Rect::centred(Point::new(67, 41)).moved(near_edges(random, field) >> shift);
        if let Some(difference) = difference(backend, &mut engines, SampleGrid { area, shift }).await? {
            return Ok(Some(format!("at generation {generation} of trial {seed} ({grid}, {rule}), {difference}")));
        }
        edit = match random.u32(..6) {
            0 => Some(Edit::Clear(block_rect(near_edges(random, field) >> SIDE_SHIFT))),
            1 => Some(Edit::Soup(random_soup(random, rule, field))),
            2 => {
                let cell = (near_edges(random, field), Rgb::of_state(random.u8(1..=rule.last_state())));
                Some(Edit::Paste { cells: Pattern::from_iter([cell]), colour: None })
            }
            _ => None,
        };
    }
    Ok(None)
}

/// Fails if a GPU's shaders for this rule give other cells than the CPU does, on a small soup of all its states.
pub async fn self_check(gpu: &Backend, cpu: &Backend, rule: &Rule) -> Result<()> {
    let size = GridSize::new(301, 202)?;
    let task = Task::unlimited();
    let mut digests = Vec::new();
    for backend in [gpu, cpu] {
        let mut engine = engine(backend, rule, Grid::Wrap(size), 0)?;
        let live = Soup::new(size.rect(), 1, 0.4, Some(Rgb::BLACK));
        let mixed = Soup { area: Rect::new(size.rect().min, Point::ZERO), last_state: rule.last_state(), ..live };
        for soup in [live, mixed] {
            engine.edit(Edit::Soup(soup), &task).await?;
        }
        for generations in [1, 4] {
            engine.advance(generations, &Stop::default()).await?;
            digests.push((engine.status().population, engine.digest().await?));
        }
    }
    if digests[..2] != digests[2..] {
        return Err(Error::Gpu(format!("{} computes {rule} wrongly", gpu.adapter().unwrap_or_default())));
    }
    Ok(())
}
