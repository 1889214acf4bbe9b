//! Life's inner loop on AVX-512's foundation.
//!
//! `fearless_simd` takes AVX-512 only with Ice Lake's extensions, and leaves it to the compiler to find gates of three
//! inputs. The loop needs neither, so it has vectors of its own, which Skylake and Cascade Lake get too.

use std::arch::x86_64::{
    __m512i, _mm512_and_si512, _mm512_or_si512, _mm512_rolv_epi32, _mm512_set1_epi32, _mm512_ternarylogic_epi32,
    _mm512_xor_si512,
};
use std::ops::{BitAnd, BitOr, BitXor, Not};

use fearless_simd::{Avx512, SimdFrom, u64x8};
use teralife_core::cpu::Avx512F;
use teralife_engine::circuit::{Circuit, Sum, Ternary, TernaryLife};

use super::active_range::ActiveRange;
use super::kernel::{InterleavedRows, Lanes};

/// Making one takes a proof that the processor has AVX-512.
#[derive(Clone, Copy)]
pub struct Vector(__m512i);

macro_rules! operator {
    ($operator:ident, $method:ident, $instruction:ident) => {
        impl $operator for Vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: a `Vector` exists.
                Self(unsafe { $instruction(self.0, other.0) })
            }
        }
    };
}

operator!(BitAnd, bitand, _mm512_and_si512);
operator!(BitOr, bitor, _mm512_or_si512);
operator!(BitXor, bitxor, _mm512_xor_si512);

impl Not for Vector {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        // SAFETY: a `Vector` exists.
        self ^ Self(unsafe { _mm512_set1_epi32(-1) })
    }
}

impl Ternary for Vector {
    #[inline(always)]
    fn fused<const TABLE: i32>([x, y, z]: [Self; 3], _: impl FnOnce() -> Self) -> Self {
        // SAFETY: a `Vector` exists.
        Self(unsafe { _mm512_ternarylogic_epi32::<TABLE>(z.0, y.0, x.0) })
    }
}

/// `TernaryLife` on the vectors of `fearless_simd`.
#[derive(Clone, Copy)]
pub struct FusedLife(pub Avx512);

impl Circuit<u64x8<Avx512>> for FusedLife {
    #[inline(always)]
    fn add(self, a: u64x8<Avx512>, b: u64x8<Avx512>, c: u64x8<Avx512>) -> Sum<u64x8<Avx512>> {
        let Sum { ones, twos } = TernaryLife.add(Vector(a.into()), Vector(b.into()), Vector(c.into()));
        Sum { ones: u64x8::simd_from(self.0, ones.0), twos: u64x8::simd_from(self.0, twos.0) }
    }

    #[inline(always)]
    fn next(self, sums: [Sum<u64x8<Avx512>>; 4], cells: [u64x8<Avx512>; 2]) -> [u64x8<Avx512>; 2] {
        let own = |Sum { ones, twos }: Sum<u64x8<Avx512>>| Sum { ones: Vector(ones.into()), twos: Vector(twos.into()) };
        let sums = [own(sums[0]), own(sums[1]), own(sums[2]), own(sums[3])];
        let [first, second] = TernaryLife.next(sums, [Vector(cells[0].into()), Vector(cells[1].into())]);
        [u64x8::simd_from(self.0, first.0), u64x8::simd_from(self.0, second.0)]
    }
}

#[derive(Clone, Copy)]
struct Foundation(Avx512F);

impl Lanes for Foundation {
    type Words = Vector;
    const LEN: usize = 16;

    #[inline(always)]
    fn load(self, words: &[u32]) -> Vector {
        Vector(bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words[..Self::LEN])))
    }

    #[inline(always)]
    fn store(vector: Vector, words: &mut [u32]) {
        words[..Self::LEN].copy_from_slice(&bytemuck::cast::<_, [u32; Self::LEN]>(vector.0));
    }

    #[inline(always)]
    fn rotate_left(vector: Vector, by: u32) -> Vector {
        // SAFETY: a `Vector` exists.
        Vector(unsafe { _mm512_rolv_epi32(vector.0, _mm512_set1_epi32(by as i32)) })
    }
}

/// See `InterleavedRows::step`.
#[inline(always)]
pub fn step_life(proof: Avx512F, cells: &mut InterleavedRows, rows: &ActiveRange, stage: usize) {
    #[target_feature(enable = "avx512f")]
    #[inline]
    fn step(proof: Avx512F, cells: &mut InterleavedRows, rows: &ActiveRange, stage: usize) {
        cells.step(Foundation(proof), TernaryLife, rows, stage);
    }
    // SAFETY: `proof` says that the processor has the feature.
    unsafe { step(proof, cells, rows, stage) }
}
