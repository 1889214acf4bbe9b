//! Cells that are being collected or changed, before they become a `Pattern`.

use rustc_hash::FxHashMap;

use super::block::{Block, SIDE, SIDE_SHIFT};
use super::{Cell, QUARTERS, Run};
use crate::geometry::{Point, TileCoord};

/// Blocks by their coordinates. Unlike a tree, it finds a cell's block at once.
#[derive(Default)]
pub struct BlockMap {
    blocks: FxHashMap<TileCoord, Block>,
}

/// A cell's block, and its column and row there.
pub fn locate(point: Point) -> (TileCoord, usize, usize) {
    let within = point & (SIDE as i64 - 1);
    (point >> SIDE_SHIFT, within.x as usize, within.y as usize)
}

impl BlockMap {
    pub fn block_count(&self) -> u64 {
        self.blocks.len() as u64
    }

    pub fn into_blocks(self) -> impl Iterator<Item = (TileCoord, Block)> {
        self.blocks.into_iter()
    }

    pub fn set(&mut self, point: Point, cell: Cell) {
        let (coord, x, y) = locate(point);
        self.blocks.entry(coord).or_default().set(x, y, cell);
    }

    /// Adds a run of cells. Unless all are black and in state 1, runs must come in reading order.
    /// Gives how many planes of state that has added to blocks.
    #[inline]
    pub fn add_run(&mut self, Run { mut start, mut length }: Run, cell: Cell) -> u64 {
        let mut added_planes = 0;
        while length > 0 {
            let (coord, x, y) = locate(start);
            let here = length.min((SIDE - x) as i64);
            let block = self.blocks.entry(coord).or_default();
            let planes = block.planes().len();
            block.push_run(y, u128::MAX >> (SIDE as i64 - here) << x, cell);
            added_planes += (block.planes().len() - planes) as u64;
            start.x += here;
            length -= here;
        }
        added_planes
    }

    /// Adds the cells of a block whose corner is at any cell, and erases none. They land in up to four blocks.
    pub fn add_block(&mut self, corner: Point, block: &Block) {
        let (first, right, down) = locate(corner);
        for quarter in QUARTERS {
            let by = Point::new(right as i64, down as i64) - (quarter << SIDE_SHIFT);
            if by.min_element() == -(SIDE as i64) {
                continue;
            }
            let part = block.moved(by);
            if part.bounds().is_some() {
                self.blocks.entry(first + quarter).or_default().paste(&part);
            }
        }
    }
}
