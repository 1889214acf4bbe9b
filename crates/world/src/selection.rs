//! Reading and moving a selection, which may lie across the joined edges of a grid.

use rustc_hash::FxHashSet;
use teralife_core::error::Result;
use teralife_core::geometry::{Point, Rect};
use teralife_core::memory::Claim;
use teralife_core::pattern::{CellFormat, Cutout, Pattern};

use super::World;

/// An object is followed up to these distances from a click, each only if it reaches past the one before.
const OBJECT_REACHES: [i64; 3] = [24, 128, 512];
/// Cells up to twice a rule's range apart can act on each other. Longer ranges count as this one.
const LONGEST_JOINING_RANGE: usize = 4;

impl World {
    /// The cells as they show in `area`, with the claim on their memory.
    pub async fn selected_cells(&mut self, area: Rect) -> Result<(Pattern, Claim)> {
        let images = self.grid().parts_under(area);
        let bytes = images.iter().map(|image| self.bytes_of_copy(Some(image.part))).fold(0, u64::saturating_add);
        let claim = self.task.ledger.claim(bytes, 1, "a copy of the selection")?;
        let mut all = Pattern::default();
        for image in images {
            let Cutout { cells, .. } =
                Cutout { cells: self.cells(Some(image.part)).await?, area: image.part }.unfolded(image);
            if all.is_empty() {
                all = cells;
            } else {
                all.paste(&cells);
            }
        }
        Ok((all, claim))
    }

    /// Gives the pieces of the grid that a cutout covers, and refuses one that has cells where there is no grid.
    pub fn pieces_of(&self, cutout: &Cutout) -> Result<Vec<Cutout>> {
        let piece = |image| {
            let piece = cutout.folded(image);
            piece.cells.check_on(self.grid()).map(|()| piece)
        };
        let images = self.grid().parts_under(cutout.area);
        if images.len() > 1 {
            // A tree that shares its blocks is about to be gone through one by one.
            let bytes = CellFormat::Plain.bytes(cutout.cells.block_count(), 0);
            self.task.ledger.empty_claim().allow(bytes, 1, "cutting the cells at the edge of the grid")?;
        }
        images.into_iter().map(piece).collect()
    }

    async fn replace(&mut self, cutout: &Cutout) -> Result<()> {
        for Cutout { cells, area } in self.pieces_of(cutout)? {
            self.clear_area(area).await?;
            self.put(cells).await?;
        }
        Ok(())
    }

    /// Moves a selection: restores `uncovered` at the old place, and adds `laid`. Gives the cells that were under `laid`.
    pub async fn carry(&mut self, uncovered: &Cutout, laid: &Cutout) -> Result<(Pattern, Claim)> {
        self.pieces_of(laid)?;
        let (before, _claim) = self.selected_cells(uncovered.area).await?;
        let steps = async {
            self.replace(uncovered).await?;
            let covered = self.selected_cells(laid.area).await?;
            let cells = self.sparing_live_cells(laid.cells.clone(), &covered.0);
            for piece in self.pieces_of(&Cutout { cells, area: laid.area })? {
                self.put(piece.cells).await?;
            }
            Ok(covered)
        };
        let outcome: Result<_> = steps.await;
        if outcome.is_err() {
            // A cancel has had its effect, and must not stop this too.
            self.task.progress.cancel.withdraw();
            self.replace(&Cutout { cells: before, area: uncovered.area }).await?;
        }
        outcome
    }

    pub async fn clear_outside(&mut self, area: Rect) -> Result<()> {
        let (cells, _claim) = self.selected_cells(area).await?;
        let mut pieces = self.pieces_of(&Cutout { cells, area })?.into_iter().map(|piece| piece.cells);
        let mut kept = pieces.next().unwrap_or_default();
        for piece in pieces {
            kept.paste(&piece);
        }
        *self = self.with_only(kept, self.simulation.engine.config(), self.simulation.params().clone()).await?;
        Ok(())
    }

    /// Advances the cells in `area` as if they were alone, and drops those that are born outside it.
    pub async fn advance_inside(&mut self, area: Rect) -> Result<()> {
        let (cells, _claim) = self.selected_cells(area).await?;
        let next = self.next_generation_of(cells, self.cell_format()).await?;
        self.replace(&Cutout { cells: next.cropped(area), area }).await
    }

    /// Advances the cells outside `area` as if it were empty. Its own cells stay as they are, and so does the generation.
    pub async fn advance_outside(&mut self, area: Rect) -> Result<()> {
        self.check_parts_can_advance()?;
        let (cells, _claim) = self.selected_cells(area).await?;
        let mut rest = self.duplicate().await?;
        rest.replace(&Cutout { cells: Pattern::default(), area }).await?;
        rest.run_for(1).await?;
        rest.set_generation(self.generation()).await?;
        rest.replace(&Cutout { cells, area }).await?;
        *self = rest;
        Ok(())
    }

    /// The box around the live cell that is nearest to `cell`, within `slack`, and all that hang together with it.
    pub async fn object_near(&mut self, cell: Point, slack: i64) -> Result<Option<Rect>> {
        let around = |cell: Point, distance: i64| Rect::spanning(cell, cell).grown(distance);
        let gap = 2 * self.rule().range().min(LONGEST_JOINING_RANGE) as i64;
        let mut found = None;
        for reach in OBJECT_REACHES {
            // On a small torus, an object must not be met from both sides.
            let size = Point::splat(2 * reach + 1).min(self.grid().frame(Rect::EVERYWHERE).size());
            let window = Rect::at(cell - size / 2, size);
            let (cells, _claim) = self.selected_cells(window).await?;
            let mut left: FxHashSet<Point> = self.unmarked(cells).cells().map(|(at, _)| at).collect();
            let near = around(cell, slack.min(reach)).points().filter(|at| left.contains(at));
            let Some(first) = near.min_by_key(|&at| (at - cell).length_squared()) else { return Ok(None) };
            let (mut bounds, mut reached) = (around(first, 0), vec![first]);
            while let Some(at) = reached.pop() {
                bounds = bounds.union(around(at, 0));
                reached.extend(around(at, gap).points().filter(|near| left.remove(near)));
            }
            found = Some(bounds);
            if window.encloses(bounds.grown(gap)) {
                break;
            }
        }
        Ok(found)
    }
}
