//! HashLife's base case: the middle of four leaves, up to 16 generations on, computed in vector registers.

use fearless_simd::prelude::*;
use fearless_simd::{Level, u32x4, u32x8, u32x16, u64x8};
use teralife_core::forest::Leaf;
use teralife_core::rule::TwoStateRule;

use crate::logic::Logic;
use crate::square::{Evolve, Rows, SquareLoop};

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
        Middles { fours, generations, middles }.dispatch(self.level, &self.logic[usize::from(is_odd)]);
    }
}

struct Middles<'a> {
    fours: &'a [[Leaf; 4]],
    generations: u32,
    middles: &'a mut Vec<Leaf>,
}

impl SquareLoop for Middles<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S, rule: &impl Evolve<S>) {
        for four in self.fours {
            self.middles.push(middle(simd, rule, four, self.generations));
        }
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
    let rows = rule.after(simd, rows, generations);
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
