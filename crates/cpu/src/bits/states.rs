//! The planes of a tile's states on their way through a pass. `teralife_engine::planes` has their gates.
//!
//! The kernel steps the live cells as under a two-state rule. The planes then follow, in place like those.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use teralife_engine::planes::{MOST_PLANES, MOST_SIGNALS, PlaneRule, Transition};

use super::active_range::{ActiveRange, vectors};
use super::kernel::InterleavedRows;
use super::padded_tile::{EXTENT, WORDS};

#[derive(Zeroable)]
pub struct InterleavedPlanes {
    pub live: InterleavedRows,
    states: [InterleavedRows; MOST_PLANES],
    signals: [InterleavedRows; MOST_SIGNALS],
}

impl InterleavedPlanes {
    /// Under a two-state rule the live cells are the one plane.
    #[inline(always)]
    pub fn planes(&mut self, transition: Transition) -> &mut [InterleavedRows] {
        if transition == Transition::TwoState {
            std::slice::from_mut(&mut self.live)
        } else {
            &mut self.states[..transition.planes()]
        }
    }

    /// Stage 0 finds the live cells. Each later one changes the states, once the kernel has stepped those.
    ///
    /// Every transition and number of planes gets a loop of its own, so that the planes stay in registers.
    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S, rule: &PlaneRule, rows: &ActiveRange, stage: usize) {
        macro_rules! step {
            ($transition:expr, $planes:literal, $signals:tt) => {
                self.step_planes::<S, $planes, $signals>(simd, $transition, rule.base.neighbours(), rows, stage)
            };
        }
        match rule.transition {
            Transition::TwoState => {}
            Transition::Decay(last @ ..4) => step!(Transition::Decay(last), 2, 0),
            Transition::Decay(last @ 4..8) => step!(Transition::Decay(last), 3, 0),
            Transition::Decay(last @ 8..16) => step!(Transition::Decay(last), 4, 0),
            Transition::Decay(last @ 16..32) => step!(Transition::Decay(last), 5, 0),
            Transition::Decay(last @ 32..64) => step!(Transition::Decay(last), 6, 0),
            Transition::Decay(last @ 64..128) => step!(Transition::Decay(last), 7, 0),
            Transition::Decay(last @ 128..) => step!(Transition::Decay(last), 8, 0),
            Transition::WireWorld => step!(Transition::WireWorld, 2, 0),
            Transition::PassiveMarks => step!(Transition::PassiveMarks, 3, 0),
            Transition::History => step!(Transition::History, 3, 1),
            Transition::Super => step!(Transition::Super, 5, MOST_SIGNALS),
        }
    }

    #[inline(always)]
    fn step_planes<S: Simd, const PLANES: usize, const SIGNALS: usize>(
        &mut self,
        simd: S,
        transition: Transition,
        neighbours: usize,
        rows: &ActiveRange,
        stage: usize,
    ) {
        let Self { live, states, signals } = self;
        let (states, signals) = (&mut states[..PLANES], &mut signals[..SIGNALS]);
        if stage == 0 {
            for row in vectors(0..EXTENT + 2, S::u32s::LEN) {
                for word in 0..WORDS {
                    live.set::<S>(word, row, transition.live(&gather::<S, PLANES>(simd, states, word, row)));
                }
            }
            return;
        }
        let positions = rows.after(stage).start..rows.after(stage).end.min(EXTENT);
        if SIGNALS > 0 {
            for row in vectors(positions.start..positions.end + 2, S::u32s::LEN) {
                for word in 0..WORDS {
                    let mut given = [S::u32s::splat(simd, 0); SIGNALS];
                    transition.signal(&gather::<S, PLANES>(simd, states, word, row), &mut given);
                    scatter::<S>(&given, signals, word, row);
                }
            }
            for signal in signals.iter_mut() {
                signal.spread(simd, neighbours, rows, stage);
            }
        }
        for row in vectors(positions, S::u32s::LEN) {
            for word in 0..WORDS {
                let mut planes = gather::<S, PLANES>(simd, states, word, row + 1);
                let near = gather::<S, SIGNALS>(simd, signals, word, row);
                let next_live = transition.next(&mut planes, live.get(simd, word, row), &near);
                live.set::<S>(word, row, next_live);
                scatter::<S>(&planes, states, word, row);
            }
        }
        for plane in states {
            plane.relay(rows, stage);
        }
    }
}

#[inline(always)]
fn gather<S: Simd, const COUNT: usize>(
    simd: S,
    planes: &[InterleavedRows],
    word: usize,
    row: usize,
) -> [S::u32s; COUNT] {
    let mut words = [S::u32s::splat(simd, 0); COUNT];
    for (cells, plane) in words.iter_mut().zip(planes) {
        *cells = plane.get(simd, word, row);
    }
    words
}

#[inline(always)]
fn scatter<S: Simd>(words: &[S::u32s], planes: &mut [InterleavedRows], word: usize, row: usize) {
    for (&cells, plane) in words.iter().zip(planes) {
        plane.set::<S>(word, row, cells);
    }
}
