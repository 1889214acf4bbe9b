//! A set of live cells as a plain value.

mod block;
mod transform;

use rustc_hash::FxHashMap;

pub use block::{AREA, Block, CellFormat, Rows, SIDE, SIDE_SHIFT, block_rect, ones, span};

use crate::colour::Rgb;
use crate::error::Error;
use crate::geometry::{Grid, Point, Rect, TileCoord};

/// Live cells and their colours, in blocks that exist only where there are cells.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pattern {
    blocks: FxHashMap<TileCoord, Block>,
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

/// A cell's block, and its column and row there.
fn locate(cell: Point) -> (Point, usize, usize) {
    let within = cell & (SIDE as i64 - 1);
    (cell >> SIDE_SHIFT, within.x as usize, within.y as usize)
}

impl Pattern {
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn population(&self) -> u64 {
        self.blocks.values().map(Block::population).sum()
    }

    pub fn has_colours(&self) -> bool {
        self.blocks.values().any(Block::has_colours)
    }

    pub fn cell_format(&self) -> CellFormat {
        if self.has_colours() { CellFormat::Coloured } else { CellFormat::Plain }
    }

    pub fn bounds(&self) -> Option<Rect> {
        let boxes = self.blocks().filter_map(|(coord, block)| Some(block.bounds()?.moved(block_rect(coord).min)));
        boxes.reduce(Rect::union)
    }

    /// Refuses cells that do not all lie on the grid.
    pub fn check_on(&self, grid: Grid) -> Result<(), Error> {
        self.bounds().map_or(Ok(()), |bounds| grid.admit(bounds))
    }

    pub fn block_count(&self) -> u64 {
        self.blocks.len() as u64
    }

    pub fn block(&self, coord: TileCoord) -> Option<&Block> {
        self.blocks.get(&coord)
    }

    pub fn blocks(&self) -> impl Iterator<Item = (TileCoord, &Block)> {
        self.blocks.iter().map(|(&coord, block)| (coord, block))
    }

    /// In reading order, so that neighbours come close together.
    pub fn into_blocks(self) -> Vec<(TileCoord, Block)> {
        let mut blocks: Vec<_> = self.blocks.into_iter().collect();
        blocks.sort_unstable_by_key(|(coord, _)| reading_order(coord));
        blocks
    }

    /// The colour of a cell, if it is alive.
    pub fn get(&self, cell: Point) -> Option<Rgb> {
        let (coord, x, y) = locate(cell);
        let block = self.blocks.get(&coord)?;
        (block.rows[y] >> x & 1 == 1).then(|| block.colour(x, y))
    }

    pub fn set(&mut self, cell: Point, colour: Rgb) {
        let (coord, x, y) = locate(cell);
        self.blocks.entry(coord).or_default().add_row(y, 1 << x, |_| colour);
    }

    /// Adds a run of cells to a pattern that has no colours.
    pub fn add_run(&mut self, Run { mut start, mut length }: Run) {
        while length > 0 {
            let (coord, x, y) = locate(start);
            let here = length.min((SIDE - x) as i64);
            self.blocks.entry(coord).or_default().rows[y] |= u128::MAX >> (SIDE as i64 - here) << x;
            start.x += here;
            length -= here;
        }
    }

    /// Every live cell with its colour, in no order.
    pub fn cells(&self) -> impl Iterator<Item = (Point, Rgb)> {
        self.blocks().flat_map(|(coord, block)| {
            let corner = block_rect(coord).min;
            block.cells().map(move |(x, y, colour)| (corner + Point::new(x as i64, y as i64), colour))
        })
    }

    /// Visits each longest run of live cells, in reading order.
    pub fn each_run<E>(&self, mut visit: impl FnMut(Run) -> Result<(), E>) -> Result<(), E> {
        let mut blocks: Vec<_> = self.blocks().collect();
        blocks.sort_unstable_by_key(|(coord, _)| reading_order(coord));
        let mut open: Option<Run> = None;
        for band in blocks.chunk_by(|a, b| a.0.y == b.0.y) {
            for (y, &(coord, block)) in (0..SIDE).flat_map(|y| band.iter().map(move |block| (y, block))) {
                let row = block.rows[y];
                for x in ones(row & !(row << 1)) {
                    let start = block_rect(coord).min + Point::new(x as i64, y as i64);
                    let length = (row >> x).trailing_ones().into();
                    match &mut open {
                        Some(run) if run.start + Point::X * run.length == start => run.length += length,
                        _ => {
                            if let Some(finished) = open.replace(Run { start, length }) {
                                visit(finished)?;
                            }
                        }
                    }
                }
            }
        }
        open.map_or(Ok(()), visit)
    }
}

impl FromIterator<(TileCoord, Block)> for Pattern {
    fn from_iter<I: IntoIterator<Item = (TileCoord, Block)>>(blocks: I) -> Self {
        Self { blocks: blocks.into_iter().filter(|(_, block)| !block.is_empty()).collect() }
    }
}

impl FromIterator<(Point, Rgb)> for Pattern {
    fn from_iter<I: IntoIterator<Item = (Point, Rgb)>>(cells: I) -> Self {
        let mut pattern = Self::default();
        for (cell, colour) in cells {
            pattern.set(cell, colour);
        }
        pattern
    }
}
