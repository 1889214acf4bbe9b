//! HashLife's base case: the middle of four leaves, up to 16 generations on, computed in vector registers.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x4, u32x8, u32x16, u64x8};
use teralife_core::forest::Leaf;
use teralife_core::rule::TwoStateRule;
use teralife_engine::circuit::{Circuit, Life, Multiplexer, Sum, add};

use crate::logic::Logic;
use crate::look_up::LookUp;

/// The 64 rows of four leaves. Lane `b` of vector `a` is row `8b + a`.
type Rows<S> = [u64x8<S>; 8];

pub struct BitKernel {
    level: Level,
    /// The first is for steps that start from an even generation.
    logic: [Logic; 2],
}

impl BitKernel {
    pub fn new(level: Level, rule: TwoStateRule) -> Self {
        Self { level, logic: [0, 1].map(|generation| Logic::new(rule, generation)) }
    }

    /// Puts in `middles` what the middle of each four leaves becomes.
    pub fn run(&self, fours: &[[Leaf; 4]], generations: u32, is_odd: bool, middles: &mut Vec<Leaf>) {
        middles.clear();
        match &self.logic[usize::from(is_odd)] {
            Logic::Life => dispatch!(self.level, simd => run(simd, &Life, fours, generations, middles)),
            Logic::Totalistic(counts) => dispatch!(self.level, simd => {
                let none = u64x8::splat(simd, 0);
                let circuits = [Multiplexer::new(counts[0], none), Multiplexer::new(counts[1], none)];
                run(simd, &circuits, fours, generations, middles);
            }),
            Logic::Any(tables, _) => {
                dispatch!(self.level, simd => run(simd, tables, fours, generations, middles));
            }
        }
    }
}

/// The cells at the edges come out wrong, and the harm spreads by one cell a generation. It never reaches the middle.
trait Evolve<S: Simd> {
    /// `turn` is 0 for the first generation, and then 1 and 0 in turn.
    fn next_generation(&self, simd: S, rows: Rows<S>, turn: usize) -> Rows<S>;
}

#[inline(always)]
fn run<S: Simd>(simd: S, rule: &impl Evolve<S>, fours: &[[Leaf; 4]], generations: u32, middles: &mut Vec<Leaf>) {
    for four in fours {
        middles.push(middle(simd, rule, four, generations));
    }
}

#[inline(always)]
fn middle<S: Simd>(simd: S, rule: &impl Evolve<S>, four: &[Leaf; 4], generations: u32) -> Leaf {
    let [north_west, north_east, south_west, south_east] = four;
    let (west, east) = ([north_west, south_west], [north_east, south_east]);
    let mut rows: Rows<S> = [u64x8::splat(simd, 0); 8];
    for (group, row) in rows.iter_mut().enumerate() {
        let (west, east) = (column(simd, west, group), column(simd, east, group));
        *row = west.zip_low(east).combine(west.zip_high(east)).bitcast();
    }
    for generation in 0..generations as usize {
        rows = rule.next_generation(simd, rows, generation % 2);
    }
    let mut leaf = Leaf::default();
    for (group, row) in leaf.0.iter_mut().zip(&rows) {
        let halves: u32x16<S> = (*row >> 16).bitcast();
        group.copy_from_slice(&halves.unzip_low(halves).as_slice()[2..6]);
    }
    leaf
}

/// One group of rows of two leaves, the one above the other.
#[inline(always)]
fn column<S: Simd>(simd: S, [north, south]: [&Leaf; 2], group: usize) -> u32x8<S> {
    u32x4::from_slice(simd, &north.0[group]).combine(u32x4::from_slice(simd, &south.0[group]))
}

impl<S: Simd> Evolve<S> for Life {
    #[inline(always)]
    fn next_generation(&self, _: S, rows: Rows<S>, _: usize) -> Rows<S> {
        by_circuit(Life, rows)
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
    let mut above = sum(rows[7].rotate_elements_right::<1>());
    let mut first = sum(rows[0]);
    for group in [0, 2, 4, 6] {
        let second = sum(rows[group + 1]);
        let below = sum(if group < 6 { rows[group + 2] } else { rows[0].rotate_elements_left::<1>() });
        [next[group], next[group + 1]] = circuit.next([above, first, second, below], [rows[group], rows[group + 1]]);
        (above, first) = (second, below);
    }
    next
}

#[inline(always)]
fn sum<S: Simd>(row: u64x8<S>) -> Sum<u64x8<S>> {
    add(row << 1, row, row >> 1)
}
