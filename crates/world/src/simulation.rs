//! An engine with what it runs. This is all that moves when a world goes to another engine.

use teralife_core::error::Result;
use teralife_core::geometry::{Rect, TileCoord};
use teralife_core::memory::Ledger;
use teralife_core::pattern::{Block, FEW_BLOCKS, block_rect};
use teralife_core::platform::threads::give_way;
use teralife_core::task::{Stop, Task};
use teralife_engine::{Edit, Engine, EngineConfig, SharedBackend, StepParams, blocks};

use super::spot_check::SpotChecks;

pub struct Simulation {
    pub engine: Box<dyn Engine>,
    pub backend: SharedBackend,
    params: StepParams,
    /// The cell updates that were computed, on this engine and those before it.
    pub updates: u64,
    pub spot_checks: SpotChecks,
}

impl Simulation {
    pub fn empty(
        backend: SharedBackend,
        config: EngineConfig,
        params: StepParams,
        generation: u64,
        ledger: &Ledger,
    ) -> Result<Self> {
        let mut engine = backend.engine(config, &params, ledger)?;
        engine.configure(&params, generation)?;
        Ok(Self { engine, backend, params, updates: 0, spot_checks: SpotChecks::default() })
    }

    pub fn params(&self) -> &StepParams {
        &self.params
    }

    pub fn generation(&self) -> u64 {
        self.engine.status().generation
    }

    /// See `Engine::configure`.
    pub fn configure(&mut self, params: StepParams) -> Result<()> {
        self.backend.check(self.engine.config().grid, &params)?;
        self.engine.configure(&params, self.generation())?;
        self.params = params;
        self.spot_checks.restart();
        Ok(())
    }

    /// Advances by `most` generations, or by fewer if a stop is requested.
    pub async fn advance(&mut self, most: u64, stop: &Stop) -> Result<()> {
        let before = self.engine.status();
        let outcome = self.advance_checked(most, stop).await;
        let after = self.engine.status();
        // Engines count whole tiles, which can be larger than the grid.
        let cells = self.engine.config().grid.rect().map_or(u64::MAX, Rect::area);
        self.updates +=
            (after.updates - before.updates).min(cells.saturating_mul(after.generation - before.generation));
        outcome
    }

    /// Writes blocks where there are no cells yet, and drops their cells that are off the grid. Gives the box
    /// around all their cells.
    pub async fn fill(&mut self, blocks: impl Iterator<Item = Result<(TileCoord, Block)>>) -> Result<Option<Rect>> {
        let grid = self.engine.config().grid.rect();
        let mut bounds = None::<Rect>;
        let cropped = blocks.map(|block| {
            let (coord, mut block) = block?;
            let corner = block_rect(coord).min;
            bounds = bounds.into_iter().chain(block.bounds().map(|own| own.moved(corner))).reduce(Rect::union);
            if let Some(grid) = grid {
                block.crop(grid.moved(-corner));
            }
            Ok((coord, block))
        });
        blocks::write_each(&mut *self.engine, cropped).await?;
        Ok(bounds)
    }

    /// Makes the same on another backend.
    pub async fn copy_to(&mut self, backend: SharedBackend, task: &Task) -> Result<Self> {
        self.copy_as(backend, self.engine.config(), self.params.clone(), task).await
    }

    /// Makes another simulation of the same cells, without those that are off its grid.
    pub async fn copy_as(
        &mut self,
        backend: SharedBackend,
        config: EngineConfig,
        params: StepParams,
        task: &Task,
    ) -> Result<Self> {
        self.vouch().await?;
        let mut copy = Self::empty(backend, config, params.clone(), self.generation(), &task.ledger)?;
        let area = config.grid.rect();
        if self.engine.status().repeated_blocks > FEW_BLOCKS {
            // A snapshot shares what repeats, and a list of the blocks would not.
            let cell_format = self.engine.config().cell_format;
            let _claim = task.ledger.claim(self.engine.snapshot_bytes(area, cell_format), 1, "a copy of the world")?;
            let cells = self.engine.snapshot(area, cell_format, task).await?;
            copy.engine.edit(Edit::Paste { cells, colour: None }, task).await?;
        } else {
            let coords = self.engine.occupied_in(area);
            let length = blocks::chunk_length(&*copy.engine);
            for (done, chunk) in (0..).step_by(length).zip(coords.chunks(length)) {
                give_way().await;
                task.progress.report(done, coords.len() as u64)?;
                let blocks = self.engine.read(chunk).await?;
                copy.fill(chunk.iter().copied().zip(blocks).map(Ok)).await?;
            }
        }
        // What an engine can run may depend on the cells that it has.
        copy.configure(params)?;
        Ok(copy)
    }
}
