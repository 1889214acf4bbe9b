//! One type for every engine.

#[cfg(feature = "mpi")]
use super::cluster::Cluster;
use super::cpu::{CpuByteStore, CpuStore};
#[cfg(feature = "gpu")]
use super::gpu::{GpuByteStore, GpuStore};
use super::hashlife::HashLife;
use super::reference::Reference;
use super::tiled::Tiled;
use super::{BlockAccess, Edit, Engine, SampleGrid, Samples, Status, StepParams};
use crate::colour::Rgb;
use crate::digest::Digest;
use crate::error::Result;
use crate::geometry::{Rect, TileCoord};
use crate::pattern::{Block, CellFormat, Pattern};
use crate::task::{Stop, Task};

pub enum AnyEngine {
    #[cfg(feature = "gpu")]
    Gpu(Box<Tiled<GpuStore>>),
    Cpu(Box<Tiled<CpuStore>>),
    #[cfg(feature = "gpu")]
    GpuBytes(Box<Tiled<GpuByteStore>>),
    CpuBytes(Box<Tiled<CpuByteStore>>),
    HashLife(Box<HashLife>),
    Reference(Box<Reference>),
    #[cfg(feature = "mpi")]
    Cluster(Box<Cluster>),
}

/// Evaluates `$call` with `$engine` as whichever engine `$any` holds.
macro_rules! with {
    ($any:ident, $engine:ident => $call:expr) => {
        match $any {
            #[cfg(feature = "gpu")]
            AnyEngine::Gpu($engine) => $call,
            AnyEngine::Cpu($engine) => $call,
            #[cfg(feature = "gpu")]
            AnyEngine::GpuBytes($engine) => $call,
            AnyEngine::CpuBytes($engine) => $call,
            AnyEngine::HashLife($engine) => $call,
            AnyEngine::Reference($engine) => $call,
            #[cfg(feature = "mpi")]
            AnyEngine::Cluster($engine) => $call,
        }
    };
}

impl AnyEngine {
    pub fn hashlife(&self) -> Option<&HashLife> {
        if let Self::HashLife(engine) = self { Some(engine) } else { None }
    }

    /// Gives up the memory that holds no cells.
    pub fn collect_garbage(&mut self) {
        if let Self::HashLife(engine) = self {
            engine.collect_garbage();
        }
    }
}

impl Engine for AnyEngine {
    fn configure(&mut self, params: &StepParams, generation: u64) -> Result<()> {
        with!(self, engine => engine.configure(params, generation))
    }

    async fn warm_up(&mut self, count: u64) -> Result<()> {
        with!(self, engine => engine.warm_up(count).await)
    }

    async fn advance(&mut self, most: u64, stop: &Stop) -> Result<()> {
        with!(self, engine => engine.advance(most, stop).await)
    }

    fn status(&self) -> Status {
        with!(self, engine => engine.status())
    }

    async fn bounds(&mut self) -> Result<Option<Rect>> {
        with!(self, engine => engine.bounds().await)
    }

    async fn digest(&mut self) -> Result<Digest> {
        with!(self, engine => engine.digest().await)
    }

    async fn snapshot(&mut self, area: Option<Rect>, cell_format: CellFormat, task: &Task) -> Result<Pattern> {
        with!(self, engine => engine.snapshot(area, cell_format, task).await)
    }

    async fn edit(&mut self, edit: Edit, task: &Task) -> Result<()> {
        with!(self, engine => engine.edit(edit, task).await)
    }

    async fn sample(&mut self, sample_grid: SampleGrid, alive_colour: Rgb) -> Result<Samples> {
        with!(self, engine => engine.sample(sample_grid, alive_colour).await)
    }
}

impl BlockAccess for AnyEngine {
    fn cell_format(&self) -> CellFormat {
        with!(self, engine => engine.cell_format())
    }

    fn occupied(&self) -> Vec<TileCoord> {
        with!(self, engine => engine.occupied())
    }

    fn occupied_among(&self, coords: Rect) -> Vec<TileCoord> {
        with!(self, engine => engine.occupied_among(coords))
    }

    async fn read(&mut self, coords: &[TileCoord]) -> Result<Vec<Block>> {
        with!(self, engine => engine.read(coords).await)
    }

    async fn write(&mut self, blocks: &[(TileCoord, Block)]) -> Result<()> {
        with!(self, engine => engine.write(blocks).await)
    }
}
