//! Any rule at all on the CPU's vectors, by looking each cell's square up with byte shuffles.
//!
//! The table is 64 bytes. The top and middle rows of a square pick a byte, and its bottom row a bit of that.
//! AVX-512 shuffles all 64 at once. Elsewhere a shuffle has 16, so four cells are its index, and two more choose
//! among four shuffles.

use fearless_simd::prelude::*;
use fearless_simd::u8x16;
use teralife_core::rule::{SQUARES, Table};
use teralife_engine::circuit::choose;

const SINGLE_BITS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];

/// A table in the form that the shuffles take.
#[derive(Clone, Copy)]
pub struct LookUp([[u8; 16]; 4]);

impl LookUp {
    pub fn new(table: Table) -> Self {
        let mut quarters = [[0; 16]; 4];
        for square in 0..SQUARES {
            quarters.as_flattened_mut()[square % 64] |= u8::from(table.lives(square)) << (square / 64);
        }
        Self(quarters)
    }

    /// The next generation of a vector of cells. `square` has the nine cells around each, row by row, at its bit.
    #[inline(always)]
    pub fn next<S: Simd>(&self, simd: S, square: [S::u32s; 9]) -> S::u32s {
        let [north_west, north, north_east, west, centre, east, south_west, south, south_east] = square;
        let indexes = nibbles::<S>([north_west, north, north_east, west]);
        let none = S::u32s::splat(simd, 0);
        let quarters = nibbles::<S>([centre, east, none, none]);
        let bottoms = nibbles::<S>([south_west, south, south_east, none]);

        // Each turn does one of the eight cells of every byte.
        let mut next = S::u8s::splat(simd, 0);
        for bit in 0..8 {
            let fates = if S::u8s::LEN == 64 {
                let whole_index = two_nibbles::<S>(&indexes, &quarters, bit);
                S::u8s::from_slice(simd, self.0.as_flattened()).swizzle_dyn(whole_index)
            } else {
                let index = nibble::<S>(&indexes, bit);
                let is_alive = is_set::<S>(centre, bit);
                let without_east = is_alive.select(shuffle(simd, &self.0[1], index), shuffle(simd, &self.0[0], index));
                let with_east = is_alive.select(shuffle(simd, &self.0[3], index), shuffle(simd, &self.0[2], index));
                is_set::<S>(east, bit).select(with_east, without_east)
            };
            let fate = fates & shuffle(simd, &SINGLE_BITS, nibble::<S>(&bottoms, bit));
            next = fate.simd_eq(0).select(S::u8s::splat(simd, 0), S::u8s::splat(simd, 1 << bit)) | next;
        }
        next.bitcast()
    }
}

#[inline(always)]
fn shuffle<S: Simd>(simd: S, bytes: &[u8; 16], indexes: S::u8s) -> S::u8s {
    S::u8s::block_splat(u8x16::from_slice(simd, bytes)).swizzle_dyn_within_blocks(indexes)
}

/// A blend goes by the top bit of a byte, so this is only a shift.
#[inline(always)]
fn is_set<S: Simd>(cells: S::u32s, bit: u32) -> S::mask8s {
    (cells << (7 - bit)).bitcast::<S::i8s>().simd_lt(0)
}

/// Transposes each 4×4 bits. Afterwards, a nibble of word n has bit n of that nibble in each of the four words.
#[inline(always)]
fn nibbles<S: Simd>([a, b, c, d]: [S::u32s; 4]) -> [S::u32s; 4] {
    let (a, b) = swap_bits::<S>(a, b, 1, 0x5555_5555);
    let (c, d) = swap_bits::<S>(c, d, 1, 0x5555_5555);
    let (a, c) = swap_bits::<S>(a, c, 2, 0x3333_3333);
    let (b, d) = swap_bits::<S>(b, d, 2, 0x3333_3333);
    [a, b, c, d]
}

/// Exchanges the bits of `second` that are in `mask` with those of `first` that lie `distance` higher.
#[inline(always)]
fn swap_bits<S: Simd>(first: S::u32s, second: S::u32s, distance: u32, mask: u32) -> (S::u32s, S::u32s) {
    if S::u8s::LEN == 64 {
        // With AVX-512, a bitwise select is one instruction.
        let mask = S::u32s::splat(first.token(), mask);
        return (choose(mask, second << distance, first), choose(mask, second, first >> distance));
    }
    let differences = (first >> distance ^ second) & mask;
    (first ^ differences << distance, second ^ differences)
}

/// In each byte, the four cells that were at this bit of it.
#[inline(always)]
fn nibble<S: Simd>(nibbles: &[S::u32s; 4], bit: u32) -> S::u8s {
    (nibbles[bit as usize % 4] >> (bit / 4 * 4) & 0x0f0f_0f0f).bitcast()
}

/// The same for eight cells, of which `high` has the last four.
#[inline(always)]
fn two_nibbles<S: Simd>(low: &[S::u32s; 4], high: &[S::u32s; 4], bit: u32) -> S::u8s {
    let (first, second) = swap_bits::<S>(low[bit as usize % 4], high[bit as usize % 4], 4, 0x0f0f_0f0f);
    if bit < 4 { first.bitcast() } else { second.bitcast() }
}
