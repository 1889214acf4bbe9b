//! The counts of a vector of cells, in lanes of 8, 16 or 32 bits. They wrap, so a negative weight needs no care.

use fearless_simd::prelude::*;
use fearless_simd::{u16x32, u32x16};

use super::padded::CellVector;

pub trait Counts<S: Simd>: Copy {
    fn splat(simd: S, count: i32) -> Self;

    fn add(&mut self, cells: CellVector<S>, weight: i32);

    /// 1 for each cell whose count is in the interval, and otherwise 0.
    fn are_in(&self, simd: S, first: u32, last: u32) -> CellVector<S>;

    #[inline(always)]
    fn are_in_any(&self, simd: S, intervals: &[[u32; 2]]) -> CellVector<S> {
        let mut flags = CellVector::splat(simd, 0);
        for &[first, last] in intervals {
            flags |= self.are_in(simd, first, last);
        }
        flags
    }
}

#[derive(Clone, Copy)]
pub struct Counts8<S: Simd>(CellVector<S>);

impl<S: Simd> Counts<S> for Counts8<S> {
    #[inline(always)]
    fn splat(simd: S, count: i32) -> Self {
        Self(CellVector::splat(simd, count as u8))
    }

    /// No processor multiplies bytes, so the usual weights go without.
    #[inline(always)]
    fn add(&mut self, cells: CellVector<S>, weight: i32) {
        match weight {
            1 => self.0 += cells,
            -1 => self.0 -= cells,
            _ => self.0 += cells * weight as u8,
        }
    }

    #[inline(always)]
    fn are_in(&self, simd: S, first: u32, last: u32) -> CellVector<S> {
        (self.0 - first as u8)
            .simd_le((last - first) as u8)
            .select(CellVector::splat(simd, 1), CellVector::splat(simd, 0))
    }
}

/// Each vector has the counts of the cells that one byte of its lanes would hold.
macro_rules! wide_counts {
    ($name:ident, $vector:ident, $lane:ty) => {
        #[derive(Clone, Copy)]
        pub struct $name<S: Simd>([$vector<S>; size_of::<$lane>()]);

        impl<S: Simd> Counts<S> for $name<S> {
            #[inline(always)]
            fn splat(simd: S, count: i32) -> Self {
                Self([$vector::splat(simd, count as $lane); size_of::<$lane>()])
            }

            #[inline(always)]
            fn add(&mut self, cells: CellVector<S>, weight: i32) {
                let cells: $vector<S> = cells.bitcast();
                for byte in 0..size_of::<$lane>() {
                    self.0[byte] += ((cells >> (8 * byte as u32)) & 0xff) * weight as $lane;
                }
            }

            #[inline(always)]
            fn are_in(&self, simd: S, first: u32, last: u32) -> CellVector<S> {
                let zero = $vector::splat(simd, 0);
                let mut flags = zero;
                for byte in 0..size_of::<$lane>() {
                    let is_in = (self.0[byte] - first as $lane).simd_le((last - first) as $lane);
                    flags |= is_in.select($vector::splat(simd, 1 << (8 * byte)), zero);
                }
                flags.bitcast()
            }
        }
    };
}

wide_counts!(Counts16, u16x32, u16);
wide_counts!(Counts32, u32x16, u32);

impl<S: Simd> Counts32<S> {
    #[inline(always)]
    pub fn of(simd: S, counts: &[u32; 64]) -> Self {
        let mut vectors = Self::splat(simd, 0);
        for (byte, vector) in vectors.0.iter_mut().enumerate() {
            *vector = u32x16::from_fn(simd, |lane| counts[4 * lane + byte]);
        }
        vectors
    }
}
