//! Seeded trials of an engine against the reference, for `teralife check` and the tests.

use fastrand::Rng;
use strum::VariantArray;

use super::{Backend, Engine, EngineConfig, SampleGrid, StepParams};
use crate::colour::{Colouring, Rgb, Scheme};
use crate::error::Result;
use crate::geometry::{Grid, GridSize, Point, Rect, TileCoord, Topology};
use crate::memory::Budget;
use crate::pattern::{Block, CellFormat, Pattern, SIDE_SHIFT};
use crate::soup::Soup;

/// Sides on and around the edges of words and tiles. A grid is centred, so each half counts too.
const SIDES: [u64; 24] =
    [3, 4, 5, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 254, 255, 256, 257, 258, 262, 289, 512, 515];
/// Life, and rules that explode, settle at once, or need many parents.
pub const RULES: [&str; 8] =
    ["B3/S23", "B3/S23", "B3/S23", "B3/S23", "B36/S23", "B2/S", "B3678/S34678", "B1/S012345678"];

/// Runs the trial that `seed` stands for, and describes the first difference from the reference.
///
/// A trial is a small soup anywhere on a grid, then uneven runs with edits and changes of rule and colouring
/// between them. Edits drop blinkers and gliders, so that tiles fall asleep and are woken.
pub fn trial(backend: &Backend, rules: &[&str], seed: u64) -> Result<Option<String>> {
    let mut random = Rng::with_seed(seed);
    let size = GridSize::new(pick(&mut random, &SIDES), pick(&mut random, &SIDES))?;
    let grid = Grid::new(Topology::VARIANTS[(seed % 3) as usize], size);
    let config = EngineConfig { grid, cell_format: CellFormat::ALL[(seed / 3 % 2) as usize], budget: Budget(u64::MAX) };
    let far = Point::new(-1, 1) * pick(&mut random, &[0, 0, 1 << 31, 1 << 40]);
    let field = grid.rect().unwrap_or(size.rect().moved(far));
    let mut engines = [backend.engine(config), Backend::Reference.engine(config)];

    let mut params = random_params(&mut random, rules, config)?;
    let area = Rect::centred(Point::new(random.i64(3..70), random.i64(3..70))).moved(near_edges(&mut random, field));
    let density = pick(&mut random, &[0.5, 0.3, 0.08]);
    let soup = Soup::new(area.overlap(field).unwrap_or(field), seed, density, params.colouring.born(0));
    for engine in &mut engines {
        engine.fill_random(&soup)?;
    }

    let mut generation = 0;
    for _ in 0..8 {
        let explosive = params.rule.lives(false, 1) || params.rule.lives(false, 2);
        let count = pick(&mut random, &[1, 1, 2, 3, 7, 8, 16, 17, 33, 64, 101][..if explosive { 7 } else { 11 }]);
        for engine in &mut engines {
            engine.step(params, &mut { generation }, count)?;
        }
        generation += count;

        let shift = random.u32(0..9);
        let area = Rect::centred(Point::new(67, 41)).moved(near_edges(&mut random, field) >> shift);
        if let Some(part) = difference(backend, &mut engines, SampleGrid { area, shift })? {
            let StepParams { rule, colouring: Colouring { scheme, .. } } = params;
            return Ok(Some(format!(
                "{part} differ at generation {generation} of trial {seed} ({grid}, {rule}, {scheme})"
            )));
        }
        match random.u32(0..5) {
            0 => params = random_params(&mut random, rules, config)?,
            1 | 2 => edit(&mut random, &mut engines, field, config.cell_format)?,
            _ => {}
        }
    }
    Ok(None)
}

/// A torus soup that is far too large for the reference, with its known digest. A race between
/// invocations shows only when a GPU is full of them.
pub struct LargeWorld {
    size: [u64; 2],
    scheme: Scheme,
    generations: u64,
    digest: &'static str,
}

/// Their sides do not end on a tile's edge, so they have both kinds of tile.
pub const LARGE_WORLDS: [LargeWorld; 2] = [
    LargeWorld { size: [16_000, 16_001], scheme: Scheme::Black, generations: 100, digest: "ab85d93e094170a4" },
    LargeWorld { size: [4000, 4001], scheme: Scheme::Hybrid, generations: 40, digest: "a103801308e710b8" },
];

impl LargeWorld {
    /// Runs it, and describes any difference from what is known.
    pub fn difference(&self, backend: &Backend) -> Result<Option<String>> {
        let size = GridSize::new(self.size[0], self.size[1])?;
        let cell_format = CellFormat::Plain.suiting(self.scheme);
        let params =
            StepParams { colouring: Colouring { scheme: self.scheme, rgb: Rgb::RED }, ..StepParams::default() };
        let mut engine =
            backend.engine(EngineConfig { grid: Grid::Wrap(size), cell_format, budget: Budget::of_this_machine() });
        engine.fill_random(&Soup::new(size.rect(), 1, 0.5, params.colouring.born(0)))?;
        engine.step(params, &mut 0, self.generations)?;
        let digest = engine.stats()?.digest.to_string();
        Ok((digest != self.digest)
            .then(|| format!("a {size} {} soup has the digest {digest}, not {}", self.scheme, self.digest)))
    }
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn random_params(random: &mut Rng, rules: &[&str], config: EngineConfig) -> Result<StepParams> {
    let schemes = [Scheme::Hybrid, Scheme::Hybrid, Scheme::Hybrid, Scheme::Rainbow, Scheme::Rgb, Scheme::Black];
    let scheme = if config.cell_format.has_colours() { pick(random, &schemes) } else { Scheme::Black };
    Ok(StepParams {
        rule: pick(random, rules).parse()?,
        colouring: Colouring { scheme, rgb: Rgb(random.u32(..1 << 24)) },
    })
}

/// A cell of the field, most often close to its edge or a tile's.
fn near_edges(random: &mut Rng, field: Rect) -> Point {
    let mut along = |min: i64, max: i64| {
        let anywhere = random.i64(min..max);
        let edge = pick(random, &[min, max, anywhere, anywhere >> SIDE_SHIFT << SIDE_SHIFT]);
        (edge + random.i64(-9..9)).clamp(min, max - 1)
    };
    Point::new(along(field.min.x, field.max.x), along(field.min.y, field.max.y))
}

/// Empties a block, or not, and adds some small things to the field.
fn edit(random: &mut Rng, engines: &mut [Box<dyn Engine>; 2], field: Rect, cell_format: CellFormat) -> Result<()> {
    const SHAPES: [&[[i64; 2]]; 3] =
        [&[[0, 0], [1, 0], [2, 0]], &[[0, 0], [1, 0], [0, 1], [1, 1]], &[[1, 0], [2, 1], [0, 2], [1, 2], [2, 2]]];
    let mut added = Pattern::default();
    for _ in 0..6 {
        let corner = near_edges(random, field);
        let turn = Point::new(pick(random, &[-1, 1]), pick(random, &[-1, 1]));
        for cell in pick(random, &SHAPES).iter().map(|&cell| corner + Point::from(cell) * turn) {
            added.set(
                cell.clamp(field.min, field.max - 1),
                Rgb(if cell_format.has_colours() { random.u32(..1 << 24) } else { 0 }),
            );
        }
    }
    let emptied = near_edges(random, field) >> SIDE_SHIFT;
    for engine in engines {
        engine.write(&[(emptied, Block::default())])?;
        let coords: Vec<TileCoord> = added.blocks().map(|(coord, _)| coord).collect();
        let mut changed: Pattern = coords.iter().copied().zip(engine.read(&coords)?).collect();
        changed.paste(&added);
        engine.write(&changed.into_blocks())?;
    }
    Ok(())
}

fn difference(
    backend: &Backend,
    engines: &mut [Box<dyn Engine>; 2],
    sample_grid: SampleGrid,
) -> Result<Option<&'static str>> {
    let [found, expected] = engines.each_mut().map(|engine| -> Result<_> {
        let coords = engine.occupied();
        let cells: Pattern = coords.iter().copied().zip(engine.read(&coords)?).collect();
        let samples = engine.sample(sample_grid, Rgb::new([9, 200, 77]))?.into_host(backend)?;
        Ok((cells, engine.population(), engine.stats()?, samples))
    });
    let found = found?;
    let expected = expected?;
    let parts = [
        ("the cells", found.0 == expected.0),
        ("the populations", found.1 == expected.1),
        ("the bounds or digests", found.2 == expected.2),
        ("the samples", found.3 == expected.3),
    ];
    Ok(parts.into_iter().find(|&(_, equal)| !equal).map(|(part, _)| part))
}
