//! A world's cells at one generation, kept so that they can be run again.

use std::sync::Arc;

use teralife_core::error::Result;
use teralife_core::forest::Forest;
use teralife_core::geometry::{Point, TileCoord};
use teralife_core::memory::Claim;
use teralife_core::pattern::{Block, CellFormat, Pattern, block_rect};
use teralife_core::task::{Progress, Task};
use teralife_format::{Cells, Document, Header};

use crate::{RunLength, World, WorldFactory, WorldOptions};

pub struct Moment {
    pub generation: u64,
    /// Its cells, without colours or marks.
    pub cells: Pattern,
    _claim: Claim,
}

impl Moment {
    pub async fn of(world: &mut World) -> Result<Self> {
        world.make_room_for(world.bytes_of_uncoloured_copy());
        let claim = world.task().ledger.claim(world.bytes_of_uncoloured_copy(), 1, "a copy of the world")?;
        Ok(Self { generation: world.generation(), cells: world.live_cells(None).await?, _claim: claim })
    }

    /// Another world like `model`, at this moment. Its work gives way when `progress` is cancelled.
    pub async fn revive(&self, model: &World, progress: &Progress) -> Result<World> {
        let (rule, grid) = (Some(model.rule().without_marks()), Some(model.grid()));
        let cell_format = CellFormat::up_to(model.rule().without_marks().last_state());
        let header = Header { rule, grid, generation: self.generation, cell_format, ..Header::default() };
        let document = Document { header, cells: Cells::Placed(self.cells.clone()), notices: Vec::new() };
        let task = Task { progress: progress.clone(), ..model.task().clone() };
        let factory = WorldFactory::new(model.scheduler().for_another_world(), task, WorldOptions::default());
        // If the model has not needed a GPU yet, this need not either.
        WorldFactory { run_length: RunLength::Generations(0), ..factory }.load(document).await
    }

    /// The first moment from this one on at which something holds. It must hold at `last`, and once it does, ever after.
    pub async fn first_with(
        &self,
        last: u64,
        model: &World,
        progress: &Progress,
        mut holds: impl AsyncFnMut(&Self) -> Result<bool>,
    ) -> Result<u64> {
        if self.generation == last || holds(self).await? {
            return Ok(self.generation);
        }
        // While the search goes forwards, one world serves.
        let (mut later_start, mut after, mut running) = (None, last, None);
        loop {
            let before: &Self = later_start.as_ref().unwrap_or(self);
            if after - before.generation == 1 {
                return Ok(after);
            }
            let mut world = match running.take() {
                Some(world) => world,
                None => before.revive(model, progress).await?,
            };
            world.go_to(before.generation.midpoint(after), progress).await?;
            let middle = Self::of(&mut world).await?;
            if holds(&middle).await? {
                after = middle.generation;
            } else {
                (later_start, running) = (Some(middle), Some(world));
            }
        }
    }
}

/// Tells whether worlds have the cells of one moment.
pub struct Likeness<'a> {
    moment: &'a Moment,
    /// A block in which the last world differed. The next most likely differs there too.
    suspect: Option<(TileCoord, Arc<Block>)>,
}

impl<'a> Likeness<'a> {
    pub fn new(moment: &'a Moment) -> Self {
        Self { moment, suspect: None }
    }

    /// How far the cells have moved, if that is all that has happened to them. Only on the plane can they move.
    pub async fn shift_in(&mut self, world: &mut World) -> Result<Option<Point>> {
        let cells = &self.moment.cells;
        if world.population() != cells.population() {
            return Ok(None);
        }
        let mut shift = Point::ZERO;
        if let (None, Some(before), Some(now)) = (world.grid().rect(), cells.bounds(), world.live_bounds().await?) {
            if before.size() != now.size() {
                return Ok(None);
            }
            shift = now.min - before.min;
            // Triangles that are an odd number of steps apart point different ways.
            if world.rule().is_triangular() && shift.element_sum() % 2 != 0 {
                return Ok(None);
            }
        }
        if cells.is_repetitive() {
            // In a forest, equal trees are one node. No list could hold their blocks.
            let now = Moment::of(world).await?;
            let Task { ledger, progress } = world.task();
            let mut forest = Forest::new(ledger, cells.last_state().max(now.cells.last_state()) > 1);
            let is_same = forest.plant(cells, progress)? == forest.plant(&now.cells.moved(-shift), progress)?;
            return Ok(is_same.then_some(shift));
        }
        if let Some(suspect) = &self.suspect {
            let now = world.uncoloured_cells(Some(block_rect(suspect.0).moved(shift))).await?.moved(-shift);
            if now.blocks().first() != Some(suspect) {
                return Ok(None);
            }
        }
        let (before, now) = (cells.blocks(), Moment::of(world).await?.cells.moved(-shift).blocks());
        // With equal populations, neither list can merely be the longer.
        self.suspect = before.iter().zip(&now).find(|(old, new)| old != new).map(|(old, _)| old.clone());
        Ok(self.suspect.is_none().then_some(shift))
    }
}
