//! A copy of a tile with its margin, in one array.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::u8x64;
use teralife_core::geometry::{Image, Point, Rect};
use teralife_core::pattern::{SIDE, StateRow, States};

/// Margins are whole chunks of this many cells, which take no longer to copy than one cell.
pub const CHUNK: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

/// Positions are measured from the tile's corner.
#[derive(Default)]
pub struct Padded {
    lines: Vec<CacheLine>,
    /// The tile's corner is this far in, which keeps its rows aligned.
    border: usize,
}

/// What kernels read of it. They copy this, so that it stays in registers.
#[derive(Clone, Copy)]
pub struct PaddedCells<'a> {
    bytes: &'a [u8],
    width: usize,
    /// The index of the tile's first cell.
    corner: usize,
}

/// Half of a row. Where that takes several registers, they share the cost of a loop around them.
pub type CellVector<S> = u8x64<S>;

#[inline(always)]
pub fn load<S: Simd, V: SimdBase<S, Element = u8>>(simd: S, row: &StateRow, x: usize) -> V {
    V::from_slice(simd, &row[x..][..V::LEN])
}

#[inline(always)]
pub fn store<S: Simd, V: SimdBase<S, Element = u8>>(vector: V, row: &mut StateRow, x: usize) {
    vector.store_slice(&mut row[x..][..V::LEN]);
}

impl Padded {
    /// Makes room for the margin of a rule with this range. It may hold anything afterwards.
    pub fn fit(&mut self, range: i64) {
        self.border = (range as usize).next_multiple_of(size_of::<CacheLine>());
        self.lines.resize(self.width().pow(2) / size_of::<CacheLine>(), CacheLine::zeroed());
    }

    #[inline(always)]
    fn width(&self) -> usize {
        SIDE + 2 * self.border
    }

    #[inline(always)]
    fn index(&self, x: i64, y: i64) -> usize {
        (y + self.border as i64) as usize * self.width() + (x + self.border as i64) as usize
    }

    /// The whole rows that `area` touches, and where it begins in each.
    #[inline(always)]
    fn rows_mut(&mut self, area: Rect) -> (impl Iterator<Item = &mut [u8]>, usize) {
        let (width, border) = (self.width(), self.border as i64);
        let rows = self.index(-border, area.min.y)..self.index(-border, area.max.y);
        (bytemuck::cast_slice_mut(&mut self.lines)[rows].chunks_exact_mut(width), (area.min.x + border) as usize)
    }

    #[inline(always)]
    pub fn cells(&self) -> PaddedCells<'_> {
        PaddedCells { bytes: bytemuck::cast_slice(&self.lines), width: self.width(), corner: self.index(0, 0) }
    }

    #[inline(always)]
    pub fn clear_rows(&mut self, area: Rect) {
        for row in self.rows_mut(area).0 {
            row.fill(0);
        }
    }

    /// Fills `area` with the cells of a tile that show there from across a twisted edge.
    pub fn copy_turned(&mut self, area: Rect, source: &States, image: Image) {
        let (rows, left) = self.rows_mut(area);
        for (row, y) in rows.zip(area.min.y..) {
            for (cell, x) in row[left..].iter_mut().zip(area.min.x..area.max.x) {
                let from = image.source_of(Point::new(x, y)).as_usizevec2();
                *cell = source[from.y][from.x];
            }
        }
    }

    /// Fills `area` with what a table has for each state of another's.
    pub fn look_up(&mut self, area: Rect, states: PaddedCells<'_>, table: &[u8; 256]) {
        let (rows, left) = self.rows_mut(area);
        for (row, y) in rows.zip(area.min.y..) {
            for (value, &state) in row[left..].iter_mut().zip(states.stretch(area.min.x, y, area.width() as usize)) {
                *value = table[usize::from(state)];
            }
        }
    }

    /// Fills `area` with the cells of a tile that lie `to_source` from it.
    #[inline(always)]
    pub fn copy(&mut self, area: Rect, source: &States, to_source: Point) {
        let from = area.moved(to_source).min.as_usizevec2();
        let (rows, left) = self.rows_mut(area);
        let rows = rows.zip(&source[from.y..]);
        // A copy of a known length is far faster, and these two are the usual ones.
        match area.width() as usize {
            CHUNK => {
                for (row, source) in rows {
                    row[left..][..CHUNK].copy_from_slice(&source[from.x..][..CHUNK]);
                }
            }
            SIDE => {
                for (row, source) in rows {
                    row[left..][..SIDE].copy_from_slice(source);
                }
            }
            width => {
                for (row, source) in rows {
                    row[left..][..width].copy_from_slice(&source[from.x..][..width]);
                }
            }
        }
    }
}

impl<'a> PaddedCells<'a> {
    /// This many cells from (x, y) rightwards.
    #[inline(always)]
    pub fn stretch(self, x: i64, y: i64, length: usize) -> &'a [u8] {
        &self.bytes[(self.corner as i64 + y * self.width as i64 + x) as usize..][..length]
    }

    /// A vector of cells from (x, y) rightwards.
    #[inline(always)]
    pub fn vector<S: Simd>(self, simd: S, x: i64, y: i64) -> CellVector<S> {
        CellVector::<S>::from_slice(simd, self.stretch(x, y, CellVector::<S>::LEN))
    }

    /// Gives as many cells as a tile is wide, from (x, y) rightwards.
    #[inline(always)]
    fn row(self, x: i64, y: i64) -> &'a StateRow {
        self.stretch(x, y, SIDE).first_chunk().expect("a margin is within the border")
    }

    /// The rows that start at each cell of the 3×3 square around (0, y).
    #[inline(always)]
    pub fn square(self, y: i64) -> [&'a StateRow; 9] {
        let mut rows = [self.row(0, y); 9];
        for (place, row) in (0..).zip(&mut rows) {
            *row = self.row(place % 3 - 1, y + place / 3 - 1);
        }
        rows
    }
}
