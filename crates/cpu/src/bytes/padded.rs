//! A copy of a tile with its margin, in one array.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::u8x64;
use teralife_core::geometry::{Image, Point, Rect};
use teralife_core::pattern::{SIDE, StateRow, States};
use teralife_core::rule::LONGEST_RANGE;

/// Margins are whole chunks of this many cells, which take no longer to copy than one cell.
pub const CHUNK: usize = 16;
/// The tile's corner is this far in, which keeps its rows aligned.
const BORDER: usize = 64;
const WIDTH: usize = SIDE + 2 * BORDER;
const _: () = assert!(BORDER >= (LONGEST_RANGE as usize).next_multiple_of(CHUNK));

/// Positions are measured from the tile's corner.
#[derive(Zeroable)]
#[repr(align(64))]
pub struct Padded([[u8; WIDTH]; WIDTH]);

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

fn index(position: i64) -> usize {
    (position + BORDER as i64) as usize
}

impl Padded {
    /// Gives as many cells as a tile is wide, from (x, y) rightwards.
    #[inline(always)]
    pub fn row(&self, x: i64, y: i64) -> &StateRow {
        self.0[index(y)][index(x)..].first_chunk().expect("a margin is within the border")
    }

    /// A vector of cells from (x, y) rightwards.
    #[inline(always)]
    pub fn vector<S: Simd>(&self, simd: S, x: i64, y: i64) -> CellVector<S> {
        CellVector::<S>::from_slice(simd, &self.0[index(y)][index(x)..][..CellVector::<S>::LEN])
    }

    /// This many cells from (x, y) rightwards.
    #[inline(always)]
    pub fn stretch(&self, x: i64, y: i64, length: usize) -> &[u8] {
        &self.0[index(y)][index(x)..][..length]
    }

    /// The rows that start at each cell of the 3×3 square around (0, y).
    #[inline(always)]
    pub fn square(&self, y: i64) -> [&StateRow; 9] {
        let mut rows = [self.row(0, y); 9];
        for (place, row) in (0..).zip(&mut rows) {
            *row = self.row(place % 3 - 1, y + place / 3 - 1);
        }
        rows
    }

    #[inline(always)]
    pub fn clear_rows(&mut self, area: Rect) {
        self.0[index(area.min.y)..index(area.max.y)].fill([0; WIDTH]);
    }

    /// Fills `area` with the cells of a tile that show there from across a twisted edge.
    pub fn copy_turned(&mut self, area: Rect, source: &States, image: Image) {
        for y in area.min.y..area.max.y {
            for x in area.min.x..area.max.x {
                let from = image.source_of(Point::new(x, y)).as_usizevec2();
                self.0[index(y)][index(x)] = source[from.y][from.x];
            }
        }
    }

    /// Fills `area` with what a table has for each state of another's.
    pub fn look_up(&mut self, area: Rect, states: &Self, table: &[u8; 256]) {
        let columns = index(area.min.x)..index(area.max.x);
        for y in index(area.min.y)..index(area.max.y) {
            for (value, &state) in self.0[y][columns.clone()].iter_mut().zip(&states.0[y][columns.clone()]) {
                *value = table[usize::from(state)];
            }
        }
    }

    /// Fills `area` with the cells of a tile that lie `to_source` from it.
    #[inline(always)]
    pub fn copy(&mut self, area: Rect, source: &States, to_source: Point) {
        let from = area.moved(to_source).min.as_usizevec2();
        let left = index(area.min.x);
        let rows = self.0[index(area.min.y)..index(area.max.y)].iter_mut().zip(&source[from.y..]);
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
