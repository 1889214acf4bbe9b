//! Copying a world to another engine, and going on there.

use super::World;
use crate::engine::{Backend, BlockAccess, Edit, Engine, EngineConfig, EngineKind};
use crate::error::{Error, Result, refuse};
use crate::platform::threads::give_way;
use crate::task::{Progress, Stop, Task};

impl World {
    /// A copy with another backend or configuration. Cells that fall off its grid are dropped.
    pub(super) async fn copy(&mut self, backend: Backend, config: EngineConfig, progress: Progress) -> Result<Self> {
        let mut copy = Self::empty(backend, config, self.params.clone(), self.task.clone())?;
        copy.resume(self.header());
        let task = Task { progress, ..self.task.clone() };
        let area = config.grid.rect();
        if self.is_large_tree() {
            let _claim = task.ledger.claim(self.bytes_of_copy(area), 1, "a copy of the world")?;
            let cells = self.engine.snapshot(area, self.config.cell_format, &task).await?;
            copy.engine.edit(Edit::Paste { cells, colour: None }, &task).await?;
        } else {
            let coords = self.occupied(area);
            let length = copy.engine.chunk_length();
            for (done, chunk) in (0..).step_by(length).zip(coords.chunks(length)) {
                give_way().await;
                task.progress.report(done, coords.len() as u64)?;
                let blocks = self.engine.read(chunk).await?;
                copy.fill(chunk.iter().copied().zip(blocks).map(Ok)).await?;
            }
        }
        copy.check_births(self.colouring())?;
        Ok(copy)
    }

    pub(crate) async fn duplicate_on(&mut self, backend: Backend) -> Result<Self> {
        self.copy(backend, self.config, self.task.progress.clone()).await
    }

    /// Goes on with another engine. If that fails, the world is as it was.
    pub(crate) async fn move_to(&mut self, backend: Backend) -> Result<()> {
        let copy = self.duplicate_on(backend).await?;
        self.adopt(copy);
        Ok(())
    }

    fn adopt(&mut self, copy: Self) {
        *self = Self { origin: self.origin.clone(), updates: self.updates, referee: self.referee.after_move(), ..copy };
    }

    /// Lets `auto` move the world to this GPU.
    pub(crate) fn offer_gpu(&mut self, gpu: Backend) {
        self.backend = self.backend.clone().with_gpu(gpu);
    }

    /// A copy on another of `auto`'s choices. Nobody has asked for it, so it gives way to a stop.
    pub(super) async fn copy_on(&mut self, kind: EngineKind, stop: &Stop) -> Result<Self> {
        let Some(backend) = self.backend.switched_to(kind) else { refuse!("the {kind} engine is not a choice") };
        self.copy(backend, self.config, Progress::until(stop)).await
    }

    /// Moves to another of `auto`'s choices.
    pub(super) async fn switch_to(&mut self, kind: EngineKind, stop: &Stop) -> Result<()> {
        self.engine.collect_garbage();
        let copy = self.copy_on(kind, stop).await?;
        self.adopt(copy);
        Ok(())
    }

    /// Answers a refusal by HashLife with a move to tiles, if `auto` allows one. Otherwise it gives the error.
    pub(super) async fn leave_hashlife(&mut self, refusal: Error) -> Result<()> {
        let tiles = self.backend.on_tiles().kind();
        let Error::Unsupported { engine, cause } = &refusal else { return Err(refusal) };
        if tiles == EngineKind::HashLife {
            return Err(refusal);
        }
        match self.switch_to(tiles, &self.task.progress.cancel.clone()).await {
            Err(Error::TooLarge { .. }) => Err(Error::Unsupported {
                engine: engine.clone(),
                cause: format!("{cause}. No other engine can hold it"),
            }),
            outcome => outcome,
        }
    }
}
