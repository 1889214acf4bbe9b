//! Stepping a world. Every generation goes through `run_batch`, and so through the scheduler.

use std::time::Duration;

use teralife_core::error::{Error, Result, refuse};
use teralife_core::task::{Progress, Stop};
use teralife_engine::EngineKind;

use super::simulation::Simulation;
use super::{Batch, Goal, World};

/// Work that nobody looks at reports its progress this often.
const REPORT_PERIOD: Duration = Duration::from_secs(1);

impl World {
    /// Computes one batch, or less if a stop is requested. Even after an error, the world is at a whole generation.
    pub async fn run_batch(&mut self, batch: Batch, stop: &Stop) -> Result<()> {
        self.close_patch().await?;
        let before = self.generation();
        // With no generation left, asking for one more gives the error that says so.
        let most = self.generation_after(batch.most.min(u64::MAX - before).max(1))? - before;
        let outcome = self.scheduler.run(&mut self.simulation, Batch { most, ..batch }, stop, &self.task).await;
        if self.generation() > before {
            self.soup = None;
            self.provenance.origin = self.origin();
        }
        outcome
    }

    /// Advances by exactly `generations`, in as few batches as the scheduler allows.
    pub async fn run_for(&mut self, generations: u64) -> Result<()> {
        self.run_to(self.generation_after(generations)?, None, &self.task.progress.clone()).await
    }

    /// Runs to a generation, and reports to `progress` now and then.
    pub async fn go_to(&mut self, end: u64, progress: &Progress) -> Result<()> {
        self.run_to(end, Some(REPORT_PERIOD), progress).await
    }

    pub(super) async fn run_to(&mut self, end: u64, time: Option<Duration>, progress: &Progress) -> Result<()> {
        let start = self.generation();
        while self.generation() < end {
            progress.report(self.generation() - start, end - start)?;
            let left = end - self.generation();
            self.run_batch(Batch { most: left, time, goal: Goal::Finish(left) }, &progress.cancel).await?;
        }
        Ok(())
    }

    pub fn generation_after(&self, generations: u64) -> Result<u64> {
        match self.generation().checked_add(generations) {
            Some(generation) => Ok(generation),
            None => refuse!("{generations} generations after {} is beyond the limit of 2^64 − 1", self.generation()),
        }
    }

    /// Goes on without the GPU. If the cells were on it, the world is left empty, and must be replaced.
    pub fn give_up_gpu(&mut self, cause: &Error) -> Result<()> {
        self.scheduler.give_up_gpu(cause);
        if self.backend().is_lost() {
            let (config, params) = (self.simulation.engine.config(), self.simulation.params().clone());
            let backend = self.scheduler.on_tiles(config.grid, &params)?;
            self.simulation = Simulation::empty(backend, config, params, self.generation(), &self.task.ledger)?;
        }
        Ok(())
    }

    /// Takes the user's choice of an engine. If the world cannot go there, nothing changes.
    pub async fn choose_engine(&mut self, engine: EngineKind) -> Result<()> {
        self.scheduler.choose(&mut self.simulation, engine, &self.task).await
    }

    /// Call before many small steps and edits, each of which is waited for.
    pub async fn expect_small_calls(&mut self) {
        self.scheduler.move_small_to_cpu(&mut self.simulation, &self.task).await;
    }

    /// Does the set-up that the first step would, so that it is not counted as stepping.
    pub async fn warm_up(&mut self, generations: u64) -> Result<()> {
        self.simulation.engine.warm_up(generations).await
    }
}
