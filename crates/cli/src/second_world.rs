//! The second world of `--against` and `--flip`, which keeps up with the first.

use std::sync::Arc;

use pollster::FutureExt;
use teralife_core::error::{Result, refuse};
use teralife_core::geometry::Rect;
use teralife_core::task::Progress;
use teralife_world::{Comparison, RunLength, World};

use super::settings::Options;

pub struct SecondWorld(pub World);

impl Options {
    pub fn compares(&self) -> bool {
        self.output.against.is_some() || !self.output.flip.is_empty()
    }

    /// It starts at the first one's generation, whatever its file says.
    pub fn second_world(&self, first: &mut World, run_length: RunLength) -> Result<Option<SecondWorld>> {
        if !self.compares() {
            return Ok(None);
        }
        if first.backend().has_one_engine() {
            refuse!("--against and --flip need a second world, so they cannot go across ranks");
        }
        let mut world = match &self.output.against {
            Some(pattern) => {
                let options = self.for_other_pattern(pattern, first);
                let mut world = options.world(&mut options.factory()?, run_length)?.world;
                self.later_notices.borrow_mut().extend(options.later_notices.take());
                let [own, other] = [&*first, &world].map(|world| world.rule().spelled_with(world.grid()));
                if own != other {
                    self.later_notices
                        .borrow_mut()
                        .push(format!("the first world runs under {own}, and the second under {other}"));
                }
                world.set_generation(first.generation()).block_on()?;
                world
            }
            None => first.duplicate().block_on()?,
        };
        for &cell in &self.output.flip {
            world.flip(cell).block_on().map_err(|error| error.in_file("--flip"))?;
        }
        Ok(Some(SecondWorld(world)))
    }
}

impl SecondWorld {
    pub async fn duplicate(&mut self) -> Result<Self> {
        self.0.duplicate().await.map(Self)
    }

    /// No stop ends this, because the two must come to one generation. So call it after each of the first one's batches.
    pub async fn keep_up_with(&mut self, first: &World) -> Result<()> {
        self.0.go_to(first.generation(), &Progress::default()).await
    }

    pub async fn extent(&mut self) -> Result<Option<Rect>> {
        self.0.find_extent().await
    }

    /// Compares the two within an area, or everywhere.
    pub async fn compare(&mut self, first: &mut World, area: Option<Rect>) -> Result<Arc<Comparison>> {
        self.keep_up_with(first).await?;
        if self.0.generation() > first.generation() {
            refuse!("the two worlds cannot be compared, as the first has fallen back after the loss of a GPU");
        }
        let own = self.0.cells_to_compare(area).await?;
        first.compare(&own.cells, area).await.map(Arc::new)
    }
}
