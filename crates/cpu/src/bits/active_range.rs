//! The rows that matter in a pass.
//!
//! The kernel steps *in place*, by writing each cell over the first of the three rows that it is made
//! from. So every generation lies one position before the last. With a margin of 2 and a tile of 4 rows:
//!
//! ```text
//! position    0   1   2   3   4   5   6   7
//! stage 0    -2  -1   0   1   2   3   4   5     the tile's rows 0 to 3, and their margins
//! stage 1    -1   0   1   2   3   4             position p is made from p, p + 1 and p + 2 above it
//! stage 2     0   1   2   3                     the tile, two generations on
//! ```
//!
//! Position 4 of each stage, and those after it, hold the rows that the tile below has at position 0 on. If that
//! tile was stepped just before, it *relays* its first two positions of each stage, which is all that
//! positions 0 to 3 need, and the rest is not computed again.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::TILE_SIDE;
use super::padded_tile::MARGIN;

#[derive(Clone)]
pub struct ActiveRange {
    /// Where the live cells are at the start.
    pub live: Range<usize>,
    /// The generations that will be stepped.
    pub depth: usize,
    /// The positions from `TILE_SIDE` on are the first of the next tile. If that has just been stepped, it relays
    /// two of them for each generation, and the rest are not needed.
    pub is_relayed: bool,
}

impl ActiveRange {
    pub fn new(live: Range<usize>, depth: usize) -> Self {
        Self { live, depth, is_relayed: false }
    }

    /// Whether there is life from end to end of what the tile can see.
    pub fn is_full(&self) -> bool {
        self.after(0) == Self { live: 0..usize::MAX, ..*self }.after(0)
    }

    /// The positions that life can have reached after `stage` generations, and the tile can still see.
    #[inline(always)]
    pub fn after(&self, stage: usize) -> Range<usize> {
        let end = match (self.is_relayed, stage) {
            (true, 0) => TILE_SIDE + 2,
            (true, _) => TILE_SIDE,
            (false, _) => MARGIN + TILE_SIDE + self.depth - 2 * stage,
        };
        // In a stage, life spreads by one each way and positions move back by one. At the start those
        // add up, and at the end they cancel.
        self.live.start.saturating_sub(2 * stage).max(MARGIN - self.depth)..self.live.end.min(end)
    }
}

/// The first position of each vector that covers a part of `positions`.
#[inline(always)]
pub fn vectors(positions: Range<usize>, lanes: usize) -> impl Iterator<Item = usize> {
    (positions.start / lanes..positions.end.div_ceil(lanes)).map(move |vector| vector * lanes)
}

/// All ones in the lanes of the vector from `first` that are among `positions`, and zero in the others.
#[inline(always)]
pub fn within<S: Simd>(simd: S, first: usize, positions: &Range<usize>) -> S::u32s {
    let lanes = S::i32s::from_fn(simd, |lane| lane as i32) + first as i32;
    (lanes.simd_ge(positions.start as i32) & lanes.simd_lt(positions.end as i32)).to_vector().bitcast()
}
