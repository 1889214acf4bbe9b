//! The rows, or the columns, that matter in a pass.
//!
//! Both kernels step in place, by writing each cell over the first of the cells that it is made from.
//! So every generation lies one place before the last, and those are the places meant here.

use std::ops::Range;

use super::halo_tile::MARGIN;
use crate::pattern::SIDE;

#[derive(Clone)]
pub struct ActiveRange {
    /// Where the live cells are at the start.
    pub live: Range<usize>,
    /// The generations that will be stepped.
    pub depth: usize,
    /// The places from `SIDE` on are the first of the next tile. If that has just been stepped, it relays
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

    /// The places that life can have reached after `stage` generations, and the tile can still see.
    #[inline(always)]
    pub fn after(&self, stage: usize) -> Range<usize> {
        let end = match (self.is_relayed, stage) {
            (true, 0) => SIDE + 2,
            (true, _) => SIDE,
            (false, _) => MARGIN + SIDE + self.depth - 2 * stage,
        };
        self.live.start.saturating_sub(2 * stage).max(MARGIN - self.depth)..self.live.end.min(end)
    }
}

/// The first place of each vector that covers a part of `places`.
#[inline(always)]
pub fn vectors(places: Range<usize>, lanes: usize) -> impl Iterator<Item = usize> {
    (places.start / lanes..places.end.div_ceil(lanes)).map(move |vector| vector * lanes)
}
