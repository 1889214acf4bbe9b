//! One generation of a tile, laid out for vectors.

use std::array::from_fn;
use std::ops::Range;

use bytemuck::Zeroable;
use teralife_core::geometry::Rect;
use teralife_core::pattern::{Rows, span};
use teralife_engine::tiled::{Occupancy, OccupancyMask, PATCH};

use super::TILE_SIDE;
use super::padded_tile::MARGIN;

/// Columns of 32-cell words, so that a vector holds one word of consecutive rows.
#[derive(Clone, Zeroable, PartialEq)]
pub struct TileBits(pub [[u32; TILE_SIDE]; 4]);

pub fn words(row: u128) -> [u32; 4] {
    from_fn(|word| (row >> (32 * word)) as u32)
}

/// `TileBits::watchers`, for a difference in one cell.
#[inline(always)]
pub fn watchers_of(x: usize, y: usize) -> u16 {
    const COLUMNS: [u16; TILE_SIDE / MARGIN] = [0o333, 0o222, 0o222, 0o222, 0o222, 0o222, 0o222, 0o666];
    const ROWS: [u16; TILE_SIDE / MARGIN] = [0o077, 0o070, 0o070, 0o070, 0o070, 0o070, 0o070, 0o770];
    COLUMNS[x / MARGIN] & ROWS[y / MARGIN]
}

/// `TileBits::watchers`, for all planes.
#[inline(always)]
pub fn watchers(planes: &[TileBits], others: &[TileBits]) -> u16 {
    let mut watchers = 0;
    for (plane, other) in planes.iter().zip(others) {
        watchers |= plane.watchers(other);
    }
    watchers
}

impl TileBits {
    pub const EMPTY: Self = Self([[0; _]; _]);

    pub fn from_rows(rows: &Rows) -> Self {
        Self(from_fn(|word| from_fn(|y| words(rows[y])[word])))
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> u128 {
        (0..4).fold(0, |row, word| row | u128::from(self.0[word][y]) << (32 * word))
    }

    #[inline(always)]
    pub fn rows(&self) -> Rows {
        from_fn(|y| self.row(y))
    }

    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        for (word, other) in self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
            *word |= other;
        }
    }

    #[inline(always)]
    pub fn keep_within(&mut self, Rect { min, max }: Rect) {
        for (column, within) in self.0.iter_mut().zip(words(span(min.x, max.x))) {
            column[..min.y as usize].fill(0);
            for word in &mut column[min.y as usize..max.y as usize] {
                *word &= within;
            }
            column[max.y as usize..].fill(0);
        }
    }

    /// A bit for each of the 3×3 tiles around that has a difference from `other` in its margin or itself.
    #[inline(always)]
    fn watchers(&self, other: &Self) -> u16 {
        let top = self.sides(other, 0..MARGIN);
        let bottom = self.sides(other, TILE_SIDE - MARGIN..TILE_SIDE);
        top | self.sides(other, 0..TILE_SIDE) << 3 | bottom << 6
    }

    #[inline(always)]
    fn sides(&self, other: &Self, rows: Range<usize>) -> u16 {
        let changed = |word: usize| rows.clone().fold(0, |any, y| any | self.0[word][y] ^ other.0[word][y]);
        let west = changed(0);
        let east = changed(3);
        let any = west | east != 0 || changed(1) | changed(2) != 0;
        u16::from(west << (32 - MARGIN) != 0) | u16::from(any) << 1 | u16::from(east >> (32 - MARGIN) != 0) << 2
    }

    #[inline(always)]
    pub fn census(&self) -> Occupancy {
        let mut occupancy = 0;
        let mut population = 0;
        for (index, patch) in self.0.as_flattened().as_chunks::<PATCH>().0.iter().enumerate() {
            let count: u32 =
                patch.chunks_exact(2).map(|pair| (u64::from(pair[0]) | u64::from(pair[1]) << 32).count_ones()).sum();
            occupancy |= if count > 0 { 1 << (index / 4) | 16 << (index % 4) } else { 0 };
            population += count;
        }
        Occupancy { occupancy: OccupancyMask(occupancy), population }
    }
}
