//! Stepping 64×64 cells in vector registers, under any two-state rule.
//!
//! The cells at the edges come out wrong, and the harm spreads by one cell a generation.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x8};
use teralife_engine::circuit::{Circuit, Life, Multiplexer, Sum};

#[cfg(target_arch = "x86_64")]
use crate::bits::avx512::FusedLife;
use crate::logic::Logic;
use crate::look_up::LookUp;

/// Lane `b` of vector `a` is row `8b + a`, so rows that touch are in the same lane of different vectors.
pub type Rows<S> = [u64x8<S>; 8];

pub trait Evolve<S: Simd> {
    /// `turn` is 0 for the first generation, and then 1 and 0 in turn.
    fn next_generation(&self, simd: S, rows: Rows<S>, turn: usize) -> Rows<S>;

    #[inline(always)]
    fn after(&self, simd: S, mut rows: Rows<S>, generations: u32) -> Rows<S> {
        for generation in 0..generations as usize {
            rows = self.next_generation(simd, rows, generation % 2);
        }
        rows
    }
}

/// A loop over squares, which is compiled for each instruction set and kind of logic.
pub trait SquareLoop: Sized {
    /// It must be `#[inline(always)]`.
    fn run<S: Simd>(self, simd: S, rule: &impl Evolve<S>);

    fn dispatch(self, level: Level, logic: &Logic) {
        #[cfg(target_arch = "x86_64")]
        if let (Logic::Life, Some(simd)) = (logic, level.as_avx512()) {
            return simd.vectorize(
                #[inline(always)]
                || self.run(simd, &FusedLife(simd)),
            );
        }
        match logic {
            Logic::Life => dispatch!(level, simd => self.run(simd, &Life)),
            Logic::Totalistic(counts) => dispatch!(level, simd => {
                let none = u64x8::splat(simd, 0);
                self.run(simd, &[Multiplexer::new(counts[0], none), Multiplexer::new(counts[1], none)]);
            }),
            Logic::Any(tables, _) => dispatch!(level, simd => self.run(simd, tables)),
        }
    }
}

impl<S: Simd> Evolve<S> for Life {
    #[inline(always)]
    fn next_generation(&self, _: S, rows: Rows<S>, _: usize) -> Rows<S> {
        by_circuit(Life, rows)
    }
}

#[cfg(target_arch = "x86_64")]
impl Evolve<fearless_simd::Avx512> for FusedLife {
    #[inline(always)]
    fn next_generation(
        &self,
        _: fearless_simd::Avx512,
        rows: Rows<fearless_simd::Avx512>,
        _: usize,
    ) -> Rows<fearless_simd::Avx512> {
        by_circuit(*self, rows)
    }
}

impl<S: Simd> Evolve<S> for [Multiplexer<u64x8<S>>; 2] {
    #[inline(always)]
    fn next_generation(&self, _: S, rows: Rows<S>, turn: usize) -> Rows<S> {
        by_circuit(&self[turn], rows)
    }
}

impl<S: Simd> Evolve<S> for [LookUp; 2] {
    #[inline(always)]
    fn next_generation(&self, simd: S, mut rows: Rows<S>, turn: usize) -> Rows<S> {
        // Groups -1 to 8, each as the cells to the west, its own, and those to the east.
        let mut groups = [[[0u32; 16]; 3]; 10];
        for (group, lines) in groups.iter_mut().enumerate() {
            let row = match group {
                0 => rows[7].rotate_elements_right::<1>(),
                9 => rows[0].rotate_elements_left::<1>(),
                _ => rows[group - 1],
            };
            *lines = bytemuck::cast([*(row << 1), *row, *(row >> 1)]);
        }
        for (row, three_groups) in rows.iter_mut().zip(groups.array_windows::<3>()) {
            let next: &mut [u32] = bytemuck::cast_slice_mut(row.as_mut_slice());
            for start in (0..next.len()).step_by(S::u32s::LEN) {
                let mut square = [S::u32s::splat(simd, 0); 9];
                for (cells, line) in square.iter_mut().zip(three_groups.as_flattened()) {
                    *cells = S::u32s::from_slice(simd, &line[start..][..S::u32s::LEN]);
                }
                self[turn].next(simd, square).store_slice(&mut next[start..][..S::u32s::LEN]);
            }
        }
        rows
    }
}

#[inline(always)]
fn by_circuit<S: Simd>(circuit: impl Circuit<u64x8<S>>, rows: Rows<S>) -> Rows<S> {
    let mut next = rows;
    let mut above = sum(circuit, rows[7].rotate_elements_right::<1>());
    let mut first = sum(circuit, rows[0]);
    for group in [0, 2, 4, 6] {
        let second = sum(circuit, rows[group + 1]);
        let below = sum(circuit, if group < 6 { rows[group + 2] } else { rows[0].rotate_elements_left::<1>() });
        [next[group], next[group + 1]] = circuit.next([above, first, second, below], [rows[group], rows[group + 1]]);
        (above, first) = (second, below);
    }
    next
}

#[inline(always)]
fn sum<S: Simd>(circuit: impl Circuit<u64x8<S>>, row: u64x8<S>) -> Sum<u64x8<S>> {
    circuit.add(row << 1, row, row >> 1)
}
