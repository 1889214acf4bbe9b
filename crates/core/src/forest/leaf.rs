//! The smallest square of a forest.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::set::Item;
use crate::geometry::{Point, Rect};

pub const LEAF_LEVEL: u32 = 5;
pub const LEAF_SIDE: usize = 1 << LEAF_LEVEL;

/// 32×32 cells, with bit x of a row for column x. `0[a][b]` is row `8b + a`: rows that touch are in
/// the same place of different groups, so that a vector of rows has its neighbours in other vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Leaf(pub [[u32; 4]; 8]);

impl Leaf {
    pub fn from_rows(row: impl Fn(usize) -> u32) -> Self {
        let mut leaf = Self::default();
        for y in 0..LEAF_SIDE {
            leaf.0[y % 8][y / 8] = row(y);
        }
        leaf
    }

    pub fn row(&self, y: usize) -> u32 {
        self.0[y % 8][y / 8]
    }

    /// The leaf whose corner is at `offset` in the square that four make up.
    pub fn within(four: &[Self; 4], offset: Point) -> Self {
        Self::from_rows(|y| {
            let y = y + offset.y as usize;
            let (west, east) = if y < LEAF_SIDE { (&four[0], &four[1]) } else { (&four[2], &four[3]) };
            let row = u64::from(west.row(y % LEAF_SIDE)) | u64::from(east.row(y % LEAF_SIDE)) << LEAF_SIDE;
            (row >> offset.x) as u32
        })
    }

    pub fn population(&self) -> u32 {
        self.0.as_flattened().iter().map(|row| row.count_ones()).sum()
    }

    pub fn bounds(&self) -> Option<Rect> {
        let top = (0..LEAF_SIDE).find(|&y| self.row(y) != 0)?;
        let bottom = (0..LEAF_SIDE).rfind(|&y| self.row(y) != 0)?;
        let columns = self.0.as_flattened().iter().fold(0, |columns, row| columns | row);
        let first = Point::new(columns.trailing_zeros().into(), top as i64);
        Some(Rect::spanning(first, Point::new(columns.ilog2().into(), bottom as i64)))
    }
}

impl Item for Leaf {
    type Stored = [AtomicU64; 16];

    #[inline(always)]
    fn load(stored: &Self::Stored) -> Self {
        Self(bytemuck::cast::<[u64; 16], _>(std::array::from_fn(|index| stored[index].load(Relaxed))))
    }

    #[inline(always)]
    fn store(&self, stored: &Self::Stored) {
        for (stored, word) in stored.iter().zip(bytemuck::cast::<_, [u64; 16]>(self.0)) {
            stored.store(word, Relaxed);
        }
    }

    #[inline(always)]
    fn hash(&self) -> u32 {
        let mut hash = 0u64;
        for group in self.0 {
            hash = hash.rotate_left(23).wrapping_add(super::mix(group));
        }
        (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
    }

    #[inline(always)]
    fn is_same(&self, stored: &Self::Stored) -> bool {
        let words: [u64; 16] = bytemuck::cast(self.0);
        words.iter().zip(stored).fold(0, |differences, (word, stored)| differences | word ^ stored.load(Relaxed)) == 0
    }
}
