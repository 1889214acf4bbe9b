//! What the tests of several crates share.

use pollster::FutureExt;
use teralife_core::cpu::Cpu;
use teralife_core::error::Result;
use teralife_core::geometry::{Grid, Rect};
use teralife_core::pattern::Pattern;
use teralife_core::testing::plenty;
use teralife_cpu::{CpuBackend, HashLifeBackend};
use teralife_engine::{Backend, ReferenceBackend, SharedBackend};
use teralife_format::{Cells, Document, Header};
pub use teralife_gpu::testing::{open_gpu, shared_gpu};

use crate::{Scheduler, World, WorldFactory, WorldOptions};

pub fn gpu() -> SharedBackend {
    shared_gpu().shared()
}

pub fn cpu() -> SharedBackend {
    CpuBackend(Cpu::open(None).unwrap()).shared()
}

pub fn hashlife() -> SharedBackend {
    HashLifeBackend(Cpu::open(None).unwrap()).shared()
}

pub fn tiled_backends() -> [SharedBackend; 2] {
    [gpu(), cpu()]
}

pub fn backends() -> [SharedBackend; 3] {
    [gpu(), cpu(), ReferenceBackend.shared()]
}

pub fn world_of(backend: &SharedBackend, grid: Grid, cells: Pattern) -> World {
    scheduled_world(Scheduler::fixed(backend.clone()), grid, cells)
}

pub fn scheduled_world(scheduler: Scheduler, grid: Grid, cells: Pattern) -> World {
    let header = Header { grid: Some(grid), cell_format: cells.cell_format(), ..Header::default() };
    let document = Document { header, cells: Cells::Placed(cells), notices: Vec::new() };
    WorldFactory::new(scheduler, plenty(), WorldOptions::default()).load(document).block_on().unwrap()
}

/// Lets a test work on a world without awaiting.
pub trait Blocking {
    fn step(&mut self, generations: u64) -> Result<()>;
    fn bounds(&mut self) -> Result<Option<Rect>>;
    fn digest(&mut self) -> Result<String>;
}

impl Blocking for World {
    fn step(&mut self, generations: u64) -> Result<()> {
        self.run_for(generations).block_on()
    }

    fn bounds(&mut self) -> Result<Option<Rect>> {
        self.live_bounds().block_on()
    }

    fn digest(&mut self) -> Result<String> {
        Ok(self.live_digest().block_on()?.to_string())
    }
}

pub fn open_file(path: &std::path::Path) -> Result<World> {
    let document = teralife_format::library::Location::Disk(path.into()).document(&Default::default(), &plenty())?;
    WorldFactory::new(Scheduler::fixed(cpu()), plenty(), WorldOptions::default()).load(document).block_on()
}
