//! Two worlds, compared cell by cell. Colours and marks play no part.

use teralife_core::colour::Rgb;
use teralife_core::error::{Result, refuse};
use teralife_core::geometry::{Point, Rect};
use teralife_core::memory::Claim;
use teralife_core::pattern::{Cell, Pattern};
use teralife_engine::{Edit, Sample, SampleGrid, StateColours, sample_pattern};

use super::World;

/// The cells that count in a comparison, with the claim on their memory.
pub struct LiveCells {
    pub cells: Pattern,
    pub generation: u64,
    _claim: Claim,
}

pub struct Comparison {
    /// The cells that are alike, the first world's others, and those that only the second has.
    parts: [Pattern; 3],
    _claim: Claim,
}

impl World {
    /// Gives those in an area, or all of them.
    pub async fn cells_to_compare(&mut self, area: Option<Rect>) -> Result<LiveCells> {
        let (cells, claim) = self.claimed_uncoloured_cells(area).await?;
        Ok(LiveCells { cells: self.unmarked(cells), generation: self.generation(), _claim: claim })
    }

    /// Compares the cells in an area, or all of them, with another world's cells there.
    pub async fn compare(&mut self, other: &Pattern, area: Option<Rect>) -> Result<Comparison> {
        let own = self.cells_to_compare(area).await?;
        let claim = self.task.ledger.claim(own.cells.bytes().saturating_add(other.bytes()), 2, "a comparison")?;
        Ok(Comparison { parts: own.cells.compared(other, &self.task)?, _claim: claim })
    }

    /// Kills a live cell, or gives life to a dead one.
    pub async fn flip(&mut self, cell: Point) -> Result<()> {
        let area = Rect::spanning(cell, cell);
        if self.grid().clip(area).is_none() {
            refuse!("the cell {},{} is not on the grid, {}", cell.x, cell.y, self.grid());
        }
        if self.cells_to_compare(Some(area)).await?.cells.is_empty() {
            self.add_cells(Pattern::from_iter([(cell, Cell::ALIVE)])).await
        } else {
            self.edit(Edit::Clear(area)).await
        }
    }
}

impl Comparison {
    /// The number of cells that have one state in the first world, and another in the second.
    pub fn difference(&self) -> u128 {
        self.parts[1].population() + self.parts[2].population()
    }

    pub fn only_in_second(&self) -> u128 {
        self.parts[2].population()
    }

    /// `colours` are for the cells that are alike, the first world's others, and the second's. A sample with any
    /// difference has the colour of that alone, so a single cell shows at any zoom.
    pub fn sample(&self, sample_grid: SampleGrid, colours: [Rgb; 3]) -> Vec<Sample> {
        let [mut samples, first, second] = [0, 1, 2]
            .map(|part| sample_pattern(&self.parts[part], sample_grid, &StateColours::two_state(colours[part])));
        for ((sample, first), second) in samples.iter_mut().zip(first).zip(second) {
            if first.coverage() + second.coverage() > 0 {
                let different = first.joined(second);
                *sample = different.with_coverage((different.coverage() + sample.coverage()).min(255));
            }
        }
        samples
    }
}
