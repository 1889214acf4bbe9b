//! Going on after a GPU is lost or has computed wrongly, on the CPU, from the last state that is known without it.
//!
//! That is a checkpoint of the history, or else what the world's journal leads to. A session with no undo has no use for a
//! history but this, so it keeps one spare copy there while its world is on a GPU.

use std::time::Duration;

use teralife_core::error::{Error, Result};
use teralife_core::task::Progress;
use teralife_world::{History, Return};
use web_time::Instant;

use super::Session;

/// Spare copies come after this much stepping, or after this many times as long as the last one took.
const SPARE_PERIOD: Duration = Duration::from_secs(10);
const SPARE_REST: u32 = 50;

impl Session {
    pub(super) async fn keep_spare(&mut self) -> Result<()> {
        if self.world.backend().adapter().is_none() || !self.world.scheduler().has_fallback() {
            return Ok(());
        }
        let first = if self.world.journal().is_some() { SPARE_PERIOD } else { Duration::ZERO };
        if self.playback.stepping >= self.next_spare.unwrap_or(first) {
            let started = Instant::now();
            // The last copy stays until the next is whole.
            let ledger = &self.world.task().ledger;
            let mut spare = History::new(ledger.part(ledger.free()));
            if spare.checkpoint_now(&mut self.world, Return::AtOnce).await?.is_some() {
                self.history = spare;
            }
            self.next_spare = Some(self.playback.stepping + SPARE_PERIOD.max(SPARE_REST * started.elapsed()));
        }
        Ok(())
    }

    /// Frees some of the memory that is kept for going back. Says whether there was any.
    pub(super) fn forget_some_history(&mut self) -> bool {
        let has_spare = !self.has_undo && self.history.has_base();
        if has_spare {
            self.history = History::new(self.world.task().ledger.part(0));
        }
        has_spare || self.history.forget_farthest()
    }

    /// Whether its cells went with a GPU, and could not be brought back. Nothing of the world may then be saved.
    pub fn has_lost_world(&self) -> bool {
        self.has_lost_world
    }

    /// Answers an error that a lost GPU has caused. Any other is given back, and so is that one if the world is gone.
    pub async fn recover(&mut self, error: Error) -> Result<()> {
        let scheduler = self.world.scheduler();
        // Whoever runs a job with `--engine gpu` wants to hear of a wrong result. A window has work to lose.
        let must_end = !self.has_undo && scheduler.is_held_to_faulty_gpu();
        if !matches!(error, Error::Gpu(_)) || !scheduler.has_lost_gpu() || !scheduler.has_fallback() || must_end {
            return Err(error);
        }
        let (has_lost_cells, generation) = (self.world.backend().is_lost(), self.world.generation());
        self.world.give_up_gpu(&error)?;
        if has_lost_cells {
            self.has_lost_world = !self.history.recover(&mut self.world).await.unwrap_or(false);
            if self.has_lost_world {
                return Err(error);
            }
            self.note_travel();
            self.playback.make_up(generation.saturating_sub(self.world.generation()));
        }
        self.take_notices();
        if has_lost_cells {
            self.tell(format!("It goes on from generation {}.", self.world.generation()));
        }
        Ok(())
    }

    /// Does work on the world as it stands. If a GPU is lost meanwhile, the world catches up, and it is done again.
    pub async fn despite_lost_gpu<T>(&mut self, mut work: impl AsyncFnMut(&mut Self) -> Result<T>) -> Result<T> {
        let generation = self.world.generation();
        let error = match work(self).await {
            Err(error) => error,
            done => return done,
        };
        self.recover(error).await?;
        match self.world.go_to(generation, &Progress::until(&self.stop)).await {
            Ok(()) | Err(Error::Interrupted) => work(self).await,
            Err(error) => Err(error),
        }
    }
}
