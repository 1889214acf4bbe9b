//! What a pattern is, when a world has settled, and what it holds. Colours play no part.
//!
//! A world is cut into *groups* of cells that lie close together in space and time. Each is stepped alone, to see
//! whether it has a *cycle*. A group with a cycle is one or more *objects*, and its place in the world is a *track*.

mod census;
mod cycle;
mod flotillas;
mod groups;
mod growth;
mod identity;
mod large;
mod moment;
mod names;
mod objects;
mod origin;
mod rows;
pub mod search;
mod settling;
mod survey;
#[cfg(test)]
mod tests;
mod track;
mod traits;
mod walled;

pub use census::{Census, CensusRow, Place};
pub use identity::{Effort, Identity, Kind, identify};
pub use names::object_called;
pub use origin::{Reaction, Target};
pub use settling::{Fate, Watch};
use teralife_core::geometry::{Point, Rect};
use teralife_core::pattern::reading_order;

/// Live cells, in reading order.
type CellList = Vec<Point>;

fn sorted(cells: impl IntoIterator<Item = Point>) -> CellList {
    let mut cells = Vec::from_iter(cells);
    cells.sort_unstable_by_key(reading_order);
    cells
}

fn has(cells: &[Point], cell: Point) -> bool {
    cells.binary_search_by_key(&reading_order(&cell), reading_order).is_ok()
}

fn moved(cells: &[Point], by: Point) -> CellList {
    cells.iter().map(|&cell| cell + by).collect()
}

/// With no cells, it has no area.
fn box_around(cells: &[Point]) -> Rect {
    let boxes = cells.iter().map(|&cell| Rect::spanning(cell, cell));
    boxes.reduce(Rect::union).unwrap_or(Rect::at(Point::ZERO, Point::ZERO))
}

/// Sets of numbers that can be joined.
struct Sets(Vec<usize>);

impl Sets {
    fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    /// The least number in the set of this one.
    fn find(&mut self, mut number: usize) -> usize {
        while self.0[number] != number {
            self.0[number] = self.0[self.0[number]];
            number = self.0[number];
        }
        number
    }

    fn are_all_single(&self) -> bool {
        self.0.iter().copied().eq(0..self.0.len())
    }

    fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.find(one), self.find(other));
        self.0[one.max(other)] = one.min(other);
    }

    /// Joins the numbers of all cells that are at most `distance` apart. The cells are in reading order.
    fn join_near(&mut self, cells: &[(Point, usize)], distance: i64) {
        for up in 0..=distance {
            let mut first = 0;
            for (index, &(cell, number)) in cells.iter().enumerate() {
                let row = cell.y - up;
                while reading_order(&cells[first].0) < (row, cell.x - distance) {
                    first += 1;
                }
                let is_near = |(other, _): &&(Point, usize)| other.y == row && other.x <= cell.x + distance;
                for &(_, other) in cells[first..index].iter().take_while(is_near) {
                    self.join(number, other);
                }
            }
        }
    }

    /// Sorts items into a list for each set that has any, by their numbers.
    fn gather<T>(&mut self, items: impl IntoIterator<Item = (T, usize)>) -> Vec<Vec<T>> {
        /// Most islands of ash have no more cells.
        const USUAL_LENGTH: usize = 8;
        let mut places: Vec<Option<usize>> = vec![None; self.0.len()];
        let mut lists: Vec<Vec<T>> = Vec::new();
        for (item, number) in items {
            let place = *places[self.find(number)].get_or_insert(lists.len());
            lists.resize_with(lists.len().max(place + 1), || Vec::with_capacity(USUAL_LENGTH));
            lists[place].push(item);
        }
        lists
    }
}
