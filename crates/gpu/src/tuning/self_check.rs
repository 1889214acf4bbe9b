//! A quick test of one step kernel, on small soups that the CPU runs too.
//!
//! A soup is made on the GPU, read back, written to another engine, stepped and counted, so the test
//! covers the other shaders too.

use std::sync::Arc;

use teralife_core::colour::{Colouring, Rgb, Scheme};
use teralife_core::digest::Digest;
use teralife_core::error::Result;
use teralife_core::geometry::{Grid, GridSize, Point, Rect, Topology};

use teralife_core::soup::Soup;
use teralife_core::task::{Stop, Task};
use teralife_engine::{Backend, Edit, EngineConfig, SharedBackend, StepParams};

use crate::bits::kernel::Kernels;
use crate::bits::page::TileKind;
use crate::bits::program::{Painting, StepKernel};
use crate::bits::variant::{Family, Variant};

/// The first step lists the awake tiles for each pass, and the second, which finds them all awake, only once.
const STEPS: [u64; 2] = [16, 32];

/// What tuning needs of the GPU.
#[derive(Clone)]
pub struct Adapter {
    pub kernels: Arc<Kernels>,
    pub family: Family,
    pub oracle: SharedBackend,
    /// Gives a backend that runs one variant, with no tuning, for the self-checks.
    pub pinned_to: Arc<dyn Fn(Variant) -> SharedBackend + Send + Sync>,
}

struct Case {
    /// Every tile of this world is of this kind.
    kind: TileKind,
    topology: Topology,
    size: [u64; 2],
}

const CASES: [Case; 3] = [
    Case { kind: TileKind::Inner, topology: Topology::Wrap, size: [512, 256] },
    Case { kind: TileKind::Edge, topology: Topology::Wrap, size: [300, 200] },
    Case { kind: TileKind::Edge, topology: Topology::Closed, size: [300, 200] },
];

/// A world that came out wrong. A fault of the compiler gives the same one each time.
#[derive(Debug, PartialEq, Eq)]
pub struct Fault {
    strip_rows: u32,
    digest: Digest,
}

/// Tests a kernel with each length of strip that the adapter may give it.
pub async fn first_fault(adapter: &Adapter, step: StepKernel) -> Result<Option<Fault>> {
    let mut variants = adapter.family.variants();
    variants.retain(|variant| variant.shape == step.shape);
    for case in CASES.iter().filter(|case| case.kind == step.kind) {
        let expected = case.run(step, &*adapter.oracle).await?;
        for &variant in &variants {
            let digest = case.run(step, &*(adapter.pinned_to)(variant)).await?;
            if digest != expected {
                return Ok(Some(Fault { strip_rows: variant.strip_rows, digest }));
            }
        }
    }
    Ok(None)
}

impl Case {
    async fn run(&self, StepKernel { rule, painting, .. }: StepKernel, backend: &dyn Backend) -> Result<Digest> {
        let size = GridSize::new(self.size[0], self.size[1])?;
        let scheme = match painting {
            Painting::Nothing => Scheme::Black,
            Painting::Flat => Scheme::Rainbow,
            Painting::Mean => Scheme::Hybrid,
        };
        let cell_format = rule.cell_format().suiting(scheme);
        let config = EngineConfig { grid: Grid::new(self.topology, size)?, cell_format };
        let params = StepParams { rule: rule.rule(), colouring: Colouring { scheme, rgb: Rgb::RED } };

        let task = Task::unlimited();
        let mut filled = backend.engine(config, &params, &task.ledger)?;
        let soup = Soup::new(size.rect(), 1, 0.4, params.colouring.born(0));
        filled.edit(Edit::Soup(soup), &task).await?;
        if cell_format.has_states() {
            let (area, last_state) = (Rect::new(size.rect().min, Point::ZERO), rule.transition.last_state());
            filled.edit(Edit::Soup(Soup { area, last_state, ..soup }), &task).await?;
        }
        let cells = filled.snapshot(None, cell_format, &task).await?;
        let mut engine = backend.engine(config, &params, &task.ledger)?;
        engine.edit(Edit::Paste { cells, colour: None }, &task).await?;
        // Under some rules a soup has died out by the end.
        let mut sum = Digest::default();
        for count in STEPS {
            engine.advance(count, &Stop::default()).await?;
            sum.add(engine.digest(&task).await?);
        }
        Ok(sum)
    }
}
