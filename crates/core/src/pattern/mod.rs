//! Cells as plain values, apart from any engine.

mod block;
mod block_map;
mod cell;
mod compare;
mod cutout;
mod states;
mod transform;
mod tree;
mod wire;

use std::sync::Arc;

pub use block::{AREA, Block, Rows, SIDE, SIDE_SHIFT, block_rect, ones, span};
pub use block_map::BlockMap;
pub use cell::{Cell, CellFormat};
pub use cutout::Cutout;
pub use states::{StateRow, States, pack_row};
pub use tree::{Content, Distinct, Node, QUARTERS, quarter_index};

use self::block_map::locate;
use crate::colour::Rgb;
use crate::error::Error;
use crate::geometry::{Grid, Point, Rect, TileCoord};

/// Up to this many blocks are as quick to handle one by one as in a tree.
pub const FEW_BLOCKS: u64 = 1 << 12;
/// No tree of more blocks than this is gone through block by block.
pub const MOST_EXPANDED_BLOCKS: u64 = 1 << 24;

/// Cells with their states and colours, as a quadtree of shared blocks. Cloning it, moving it, and asking for
/// its bounds take no time, however large it is.
#[derive(Clone, Debug, Default)]
pub struct Pattern {
    root: Option<Arc<Node>>,
    /// Where the root's corner is. It can be any cell, so the tree's blocks need not be the world's.
    origin: Point,
}

/// Live cells side by side in one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub start: Point,
    pub length: i64,
}

/// Sorts coordinates as a page is read.
pub fn reading_order(coord: &TileCoord) -> (i64, i64) {
    (coord.y, coord.x)
}

impl Pattern {
    pub fn from_tree(root: Option<Arc<Node>>, origin: Point) -> Self {
        Self { root, origin }
    }

    /// The root, and where its corner is.
    pub fn tree(&self) -> Option<(&Node, Point)> {
        Some((self.root.as_deref()?, self.origin))
    }

    /// The coordinates must be distinct.
    fn from_shared_blocks(blocks: Vec<(TileCoord, Arc<Block>)>) -> Self {
        let corner = blocks.iter().map(|&(coord, _)| coord).reduce(Point::min).unwrap_or_default();
        let root = Node::over(blocks.into_iter().map(|(coord, block)| (coord - corner, block)));
        Self { root, origin: corner << SIDE_SHIFT }
    }

    pub fn is_empty(&self) -> bool {
        self.root.is_none()
    }

    /// The number of cells that are not in state 0.
    pub fn population(&self) -> u128 {
        self.root.as_ref().map_or(0, |root| root.population)
    }

    /// The same for estimates of memory. It saturates.
    pub fn cell_count(&self) -> u64 {
        self.population().try_into().unwrap_or(u64::MAX)
    }

    pub fn has_colours(&self) -> bool {
        self.root.as_ref().is_some_and(|root| root.has_colours)
    }

    /// The highest state that a cell has, or 1 if it has no cells.
    pub fn last_state(&self) -> u8 {
        self.root.as_ref().map_or(1, |root| root.last_state)
    }

    /// The colour of its cells, if they all have the same and are in state 1.
    pub fn only_colour(&self) -> Option<Rgb> {
        self.root.as_ref().map_or(Some(Rgb::BLACK), |root| root.only_colour)
    }

    /// The colour of its cells if a `Forest` can hold them, which is black if they have none.
    pub fn tree_colour(&self) -> Option<Rgb> {
        if self.has_colours() { self.only_colour() } else { Some(Rgb::BLACK) }
    }

    pub fn cell_format(&self) -> CellFormat {
        if self.has_colours() { CellFormat::Coloured } else { CellFormat::up_to(self.last_state()) }
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.root.as_ref().map(|root| root.bounds.moved(self.origin))
    }

    /// Refuses cells that do not all lie on the grid.
    pub fn check_on(&self, grid: Grid) -> Result<(), Error> {
        self.bounds().map_or(Ok(()), |bounds| grid.admit(bounds))
    }

    /// The tree's blocks, as if none were shared. After a move, `blocks` can give up to four times as many.
    pub fn block_count(&self) -> u64 {
        self.root.as_ref().map_or(0, |root| root.blocks)
    }

    fn distinct(&self) -> Distinct {
        let mut count = Distinct::default();
        if let Some(root) = &self.root {
            root.count_distinct(&mut count, &mut rustc_hash::FxHashSet::default());
        }
        count
    }

    /// The memory of its tree.
    pub fn bytes(&self) -> u64 {
        self.distinct().bytes(self.cell_format())
    }

    /// Whether it is large, and most of its blocks are repeats. Then a list of them may not fit in any memory.
    pub fn is_repetitive(&self) -> bool {
        self.block_count() > FEW_BLOCKS && self.block_count() / 4 > self.distinct().blocks
    }

    /// Gives nothing for a cell in state 0.
    pub fn get(&self, cell: Point) -> Option<Cell> {
        if !self.bounds()?.contains(cell) {
            return None;
        }
        let block = self.root.as_ref()?.block_at(cell - self.origin)?;
        let (_, x, y) = locate(cell - self.origin);
        block.get(x, y)
    }

    /// The tree's own blocks, each with the cell at its corner.
    fn into_leaves(self) -> Vec<(Point, Arc<Block>)> {
        let mut leaves = Vec::new();
        if let Some(root) = self.root {
            root.list_blocks(self.origin, &mut leaves);
        }
        leaves
    }

    /// The world's blocks that have cells, in reading order, so that neighbours come close together.
    /// They are the tree's own, unless it has been moved by part of a block.
    fn into_shared_blocks(self) -> Vec<(TileCoord, Arc<Block>)> {
        let is_aligned = self.origin & (SIDE as i64 - 1) == Point::ZERO;
        let leaves = self.into_leaves();
        let mut blocks: Vec<(TileCoord, Arc<Block>)> = if is_aligned {
            leaves.into_iter().map(|(corner, block)| (corner >> SIDE_SHIFT, block)).collect()
        } else {
            let mut shifted = BlockMap::default();
            for (corner, block) in leaves {
                shifted.add_block(corner, &block);
            }
            shifted.into_blocks().map(|(coord, block)| (coord, Arc::new(block))).collect()
        };
        blocks.sort_unstable_by_key(|(coord, _)| reading_order(coord));
        blocks
    }

    /// The world's blocks that have cells, in reading order.
    pub fn blocks(&self) -> Vec<(TileCoord, Arc<Block>)> {
        self.clone().into_shared_blocks()
    }

    /// The same, to keep. A block that is shared is copied only when its turn comes.
    pub fn into_blocks(self) -> impl ExactSizeIterator<Item = (TileCoord, Block)> {
        self.into_shared_blocks().into_iter().map(|(coord, block)| (coord, Arc::unwrap_or_clone(block)))
    }

    /// Every cell that is not in state 0, in no order.
    pub fn cells(&self) -> impl Iterator<Item = (Point, Cell)> {
        self.clone().into_leaves().into_iter().flat_map(|(corner, block)| {
            let cells = block.cells().map(|(x, y, cell)| (corner + Point::new(x as i64, y as i64), cell));
            cells.collect::<Vec<_>>()
        })
    }

    /// Visits each longest run of live cells, in reading order.
    pub fn each_run<E>(&self, mut visit: impl FnMut(Run) -> Result<(), E>) -> Result<(), E> {
        let mut blocks = self.clone().into_leaves();
        blocks.sort_unstable_by_key(|(corner, _)| reading_order(corner));
        // The last run that was found, which may go on in the next block.
        let mut open: Option<Run> = None;
        for band in blocks.chunk_by(|(a, _), (b, _)| a.y == b.y) {
            for y in 0..SIDE {
                for (corner, block) in band {
                    let row = block.rows()[y];
                    let first_cells = row & !(row << 1);
                    for x in ones(first_cells) {
                        let start = corner + Point::new(x as i64, y as i64);
                        let length = (row >> x).trailing_ones().into();
                        if let Some(run) = &mut open
                            && run.start + Point::X * run.length == start
                        {
                            run.length += length;
                        } else if let Some(finished) = open.replace(Run { start, length }) {
                            visit(finished)?;
                        }
                    }
                }
            }
        }
        open.map_or(Ok(()), visit)
    }
}

/// The same cells in the same colours, whatever the trees.
impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.bounds() == other.bounds() && self.blocks() == other.blocks()
    }
}

/// The coordinates must be distinct.
impl FromIterator<(TileCoord, Block)> for Pattern {
    fn from_iter<I: IntoIterator<Item = (TileCoord, Block)>>(blocks: I) -> Self {
        Self::from_shared_blocks(blocks.into_iter().map(|(coord, block)| (coord, Arc::new(block))).collect())
    }
}

impl From<BlockMap> for Pattern {
    fn from(blocks: BlockMap) -> Self {
        blocks.into_blocks().collect()
    }
}

impl FromIterator<(Point, Cell)> for Pattern {
    fn from_iter<I: IntoIterator<Item = (Point, Cell)>>(cells: I) -> Self {
        let mut cells = Vec::from_iter(cells);
        cells.sort_by_key(|(cell, _)| reading_order(cell));
        let mut blocks = BlockMap::default();
        for (point, cell) in cells {
            blocks.set(point, cell);
        }
        blocks.into()
    }
}
