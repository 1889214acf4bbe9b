//! Working on a selection in place.

use std::sync::Arc;

use teralife_core::error::{Result, refuse};
use teralife_core::geometry::{Grid, Isometry, Point, Rect};
use teralife_core::memory::Claim;
use teralife_core::pattern::{CellFormat, Cutout, Pattern};
use teralife_world::{Stamp, World};

use super::edit::Scope;
use super::{Event, Session};

/// What can be done with the cells in hand, be they a selection or the buffer.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Reshape {
    Move(Point),
    Transform(Isometry),
    /// Advances them by a generation, as if they were alone.
    Advance,
}

/// Undo can go back through this many moves of a selection before it picks up the cells under it.
const MOST_CARRIED: usize = 256;

/// A selection that has just been moved. It passes over other cells without picking them up or erasing them.
#[derive(Clone)]
pub struct Carried {
    cutout: Cutout,
    /// What the world has there without it.
    covered: Pattern,
    /// The generation and the stamp of the cells for which this holds.
    when: (u64, Stamp),
    /// They are for the two sets of cells.
    claims: [Arc<Claim>; 2],
}

impl Session {
    pub(super) async fn reshaped(&self, cutout: &Cutout, how: Reshape, cell_format: CellFormat) -> Result<Cutout> {
        Ok(match how {
            Reshape::Move(by) => cutout.clone().moved(by),
            Reshape::Transform(isometry) => cutout.transformed(isometry),
            Reshape::Advance => {
                cutout.with_cells(self.world.next_generation_of(cutout.cells.clone(), cell_format).await?)
            }
        })
    }

    fn now(&self) -> (u64, Stamp) {
        (self.world.generation(), self.world.stamp())
    }

    async fn pick_up(&mut self, area: Rect) -> Result<Carried> {
        let now = self.now();
        if let Some(found) = self.carried.iter().rposition(|carried| (carried.cutout.area, carried.when) == (area, now))
        {
            // Undo does not stop within a drag.
            return Ok(if self.edits.is_stroking { self.carried.remove(found) } else { self.carried[found].clone() });
        }
        self.carried.clear();
        let (cells, claim) = self.world.selected_cells(area).await?;
        let claims = [claim, self.world.task().ledger.empty_claim()].map(Arc::new);
        Ok(Carried { cutout: Cutout { cells, area }, covered: Pattern::default(), when: self.now(), claims })
    }

    /// It is a piece of a stroke, as when the selection is dragged.
    pub(super) async fn reshape_selection(&mut self, area: Rect, how: Reshape) -> Result<()> {
        let mut carried = self.pick_up(area).await?;
        let outcome = self.lay_down(&mut carried, how).await;
        self.events.push(Event::Selected(Some(carried.cutout.area)));
        self.carried.drain(..self.carried.len().saturating_sub(MOST_CARRIED));
        self.carried.push(Carried { when: self.now(), ..carried });
        outcome
    }

    async fn lay_down(&mut self, carried: &mut Carried, how: Reshape) -> Result<()> {
        let from = carried.cutout.area;
        let mut laid = self.reshaped(&carried.cutout, how, self.world.cell_format()).await?;
        let grid = self.world.grid().frame(Rect::EVERYWHERE);
        // What has left a torus altogether goes on from the other side.
        if laid.area.overlap(grid).is_none()
            && let Grid::Wrap(_) | Grid::Shifted { .. } = self.world.grid()
            && let Some(image) = self.world.grid().parts_under(laid.area).first()
        {
            laid = laid.moved(image.part.min - image.shown.min);
        }
        let parts = self.around_parts_of(laid.area);
        if parts.overlap(grid).is_none() || self.world.pieces_of(&laid).is_err() {
            refuse!("That would take the selection past the edge of the grid.");
        }
        let uncovered = Cutout { cells: carried.covered.clone(), area: from };
        let scope = Scope::Cells(self.around_parts_of(from).union(parts));
        let carry = async |world: &mut World| world.carry(&uncovered, &laid).await;
        let (covered, claim) = self.edit_piece(scope, carry).await?;
        (carried.covered, carried.claims[1]) = (covered, Arc::new(claim));
        carried.cutout = laid;
        Ok(())
    }

    /// Refuses a selection that lies across an edge, for work that would see only one part of it.
    pub(super) fn check_in_one_piece(&self, area: Option<Rect>) -> Result<()> {
        if area.is_some_and(|area| self.around_parts_of(area) != area) {
            refuse!("The selection lies across an edge of the grid. Move it off the edge first.");
        }
        Ok(())
    }

    pub(super) async fn shrink_selection(&mut self, area: Rect) -> Result<()> {
        let (cells, _claim) = self.world.selected_cells(area).await?;
        let Some(bounds) = cells.bounds() else { refuse!("There is no live cell in the selection.") };
        self.events.push(Event::Selected(Some(bounds)));
        Ok(())
    }
}
