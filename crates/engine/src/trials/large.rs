//! Worlds that are too large for the reference, and are checked against known digests or another engine.

use teralife_core::colour::{Colouring, Rgb, Scheme};
use teralife_core::error::{Error, Result};
use teralife_core::geometry::{Grid, GridSize, Point, Rect};
use teralife_core::pattern::CellFormat;
use teralife_core::rule::Rule;
use teralife_core::soup::Soup;
use teralife_core::task::{Stop, Task};

use crate::{Backend, Edit, EngineConfig, StepParams};

/// A torus soup that is far too large for the reference, with its known digest. A race between
/// invocations shows only when a GPU is full of them.
pub struct LargeWorld {
    size: [u64; 2],
    rule: &'static str,
    scheme: Scheme,
    generations: u64,
    digest: &'static str,
}

pub const COLOURED_WORLD: LargeWorld = LargeWorld {
    size: [4000, 4001],
    rule: "Life",
    scheme: Scheme::Hybrid,
    generations: 40,
    digest: "a103801308e710b8",
};

/// Their sides do not end on a tile's edge, so they have both kinds of tile.
pub const LARGE_WORLDS: [LargeWorld; 4] = [
    LargeWorld {
        size: [16_000, 16_001],
        rule: "Life",
        scheme: Scheme::Black,
        generations: 100,
        digest: "ab85d93e094170a4",
    },
    COLOURED_WORLD,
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
    pub async fn difference(&self, backend: &dyn Backend) -> Result<Option<String>> {
        let size = GridSize::new(self.size[0], self.size[1])?;
        let rule: Rule = self.rule.parse()?;
        let cell_format = CellFormat::up_to(rule.last_state()).suiting(self.scheme);
        let params = StepParams { rule: rule.clone(), colouring: Colouring { scheme: self.scheme, rgb: Rgb::RED } };
        let task = Task::on_this_machine();
        let mut engine = backend.engine(EngineConfig { grid: Grid::Wrap(size), cell_format }, &params, &task.ledger)?;
        engine.edit(Edit::Soup(Soup::new(size.rect(), 1, 0.5, params.colouring.born(0))), &task).await?;
        engine.advance(self.generations, &Stop::default()).await?;
        let digest = engine.digest(&task).await?.to_string();
        Ok((digest != self.digest).then(|| {
            format!("a {size} {} soup under {rule} has the digest {digest}, not {}", self.scheme, self.digest)
        }))
    }
}

/// Fails if a GPU's shaders for this rule give other cells than the CPU does, on a small soup of all its states.
pub async fn self_check(gpu: &dyn Backend, cpu: &dyn Backend, rule: &Rule) -> Result<()> {
    // Every rule can run on these sides, a triangular one too.
    let shortest = (2 * rule.range() as u64).next_multiple_of(4);
    let size = GridSize::new(shortest.max(300) + 1, shortest.max(200) + 1)?;
    let task = Task::unlimited();
    let mut digests = Vec::new();
    for backend in [gpu, cpu] {
        let config = EngineConfig { grid: Grid::Wrap(size), cell_format: CellFormat::up_to(rule.last_state()) };
        let mut engine =
            backend.engine(config, &StepParams { rule: rule.clone(), ..StepParams::default() }, &task.ledger)?;
        let live = Soup::new(size.rect(), 1, 0.4, Some(Rgb::BLACK));
        let mixed = Soup { area: Rect::new(size.rect().min, Point::ZERO), last_state: rule.last_state(), ..live };
        for soup in [live, mixed] {
            engine.edit(Edit::Soup(soup), &task).await?;
        }
        for generations in [1, 4] {
            engine.advance(generations, &Stop::default()).await?;
            digests.push((engine.status().population, engine.digest(&task).await?));
        }
    }
    if digests[..2] != digests[2..] {
        return Err(Error::Gpu(format!("{} computes {rule} wrongly", gpu.adapter().unwrap_or_default())));
    }
    Ok(())
}
