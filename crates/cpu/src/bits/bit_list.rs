//! Listing the set bits of a mask, with no branch that depends on them.
//!
//! A loop over each word's live cells would be mispredicted about once a cell, which costs more than painting it.

use fearless_simd::prelude::*;
use fearless_simd::u16x8;

/// More than a tile and its margin have cells.
const LONGEST: usize = 1 << 15;

/// A list is written eight at a time, and so needs room past its end.
pub type Space = [u16; LONGEST + 8];

/// For each byte, the positions of its set bits.
static SET_BITS: [[u16; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let mut left: usize = byte;
        let mut count = 0;
        while left != 0 {
            table[byte][count] = left.trailing_zeros() as u16;
            left &= left - 1;
            count += 1;
        }
        byte += 1;
    }
    table
};

pub struct BitList<'a> {
    space: &'a mut Space,
    length: usize,
}

impl<'a> BitList<'a> {
    #[inline(always)]
    pub fn new(space: &'a mut Space) -> Self {
        Self { space, length: 0 }
    }

    /// Adds `first` plus the number of each set bit, among the lowest `bits` of `mask`.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, mask: u64, bits: usize, first: u16) {
        let mut first = u16x8::splat(simd, first);
        for byte in 0..bits.div_ceil(8) {
            let byte = (mask >> (8 * byte)) as u8;
            let found = u16x8::from_slice(simd, &SET_BITS[byte as usize]) + first;
            found.store_slice(&mut self.space[self.length % LONGEST..][..8]);
            self.length += byte.count_ones() as usize;
            first += 8;
        }
    }

    #[inline(always)]
    pub fn finish(self) -> &'a [u16] {
        &self.space[..self.length]
    }
}
