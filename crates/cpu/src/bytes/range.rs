//! Larger than Life and HROT. A neighbourhood slides down a vector's width of columns at a time, so that its counts
//! stay in registers. `engine/sliding.rs` says how, and `shaders/bytes/range.wgsl` works in the same way.

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u16x32;
use teralife_core::geometry::{Point, Rect};
use teralife_core::rule::{LONGEST_RANGE, RangeRule};
use teralife_engine::sliding::{SHORT_RANGE, Sliding, Term};

use super::counts::{Counts, Counts8, Counts16, Counts32};
use super::output::Output;
use super::padded::{CellVector, Padded, PaddedCells};

const MOST_ROWS: usize = 2 * SHORT_RANGE + 1;
const MOST_COLUMNS: usize = 2 * LONGEST_RANGE as usize + 64;
/// Changes are noted for this many rows at once, which is faster and only keeps a few more rows awake.
const ROWS_A_NOTE: i64 = 8;

thread_local! {
    static WEIGHED: RefCell<Padded> = RefCell::default();
}

pub struct RangeKernel {
    pub range: i64,
    last_state: u8,
    sliding: Sliding,
    state_weights: Option<Box<[u8; 256]>>,
    /// The intervals for birth and for survival, in even generations and in odd ones.
    limits: [[Vec<[u32; 2]>; 2]; 2],
}

/// What becomes of cells. It is copied out of the kernel, so that it stays in registers.
#[derive(Clone, Copy)]
struct Fates<'a> {
    last_state: u8,
    birth: &'a [[u32; 2]],
    survival: &'a [[u32; 2]],
}

/// What each cell adds to a count, before the weight of its place.
#[derive(Clone, Copy)]
struct Values<'a> {
    cells: PaddedCells<'a>,
    /// Whether they are states of which only 1 counts. Otherwise each byte is the value itself.
    has_dying: bool,
}

/// A vector's width of columns, as it is stored row by row.
struct Strip<'a, S: Simd> {
    simd: S,
    x: i64,
    rows: Range<i64>,
    states: PaddedCells<'a>,
    fates: Fates<'a>,
    changes: CellVector<S>,
}

impl RangeKernel {
    pub fn new(rule: &RangeRule, last_state: u8) -> Self {
        let sliding = Sliding::of(rule);
        let limits = [0, 1].map(|generation| rule.fates_at(generation));
        let limits = limits.map(|fates| [sliding.limits(&fates.birth), sliding.limits(&fates.survival)]);
        let state_weights = rule
            .state_weights()
            .map(|weights| Box::new(std::array::from_fn(|state| weights.get(state).copied().unwrap_or(0))));
        Self { range: rule.reach() as i64, last_state, sliding, state_weights, limits }
    }

    #[inline(always)]
    pub fn step<S: Simd>(
        &self,
        simd: S,
        padded: PaddedCells<'_>,
        area: Rect,
        generation: u64,
        output: &mut Output<'_>,
    ) {
        let weighed = self.state_weights.as_ref().map(|weights| {
            let mut weighed = WEIGHED.take();
            weighed.fit(self.range);
            weighed.look_up(area.grown(self.range), padded, weights);
            weighed
        });
        let values = Values {
            cells: weighed.as_ref().map_or(padded, Padded::cells),
            has_dying: self.last_state > 1 && weighed.is_none(),
        };
        let [birth, survival] = &self.limits[(generation % 2) as usize];
        let fates = Fates { last_state: self.last_state, birth, survival };
        let changes = CellVector::splat(simd, 0);
        let width = CellVector::<S>::LEN;
        for x in (area.min.x / width as i64 * width as i64..area.max.x).step_by(width) {
            let strip = Strip { simd, x, rows: area.min.y..area.max.y, states: padded, fates, changes };
            match (self.sliding.is_square, self.sliding.most) {
                (true, _) if self.range > SHORT_RANGE as i64 => self.slide_long_square(strip, output),
                (true, ..0x100) => self.slide_square::<S, Counts8<S>>(strip, values, output),
                (true, _) => self.slide_square::<S, Counts16<S>>(strip, values, output),
                (false, ..0x100) => self.slide::<S, Counts8<S>>(strip, values, output),
                (false, ..0x1_0000) => self.slide::<S, Counts16<S>>(strip, values, output),
                (false, _) => self.slide::<S, Counts32<S>>(strip, values, output),
            }
        }
        if let Some(weighed) = weighed {
            WEIGHED.set(weighed);
        }
    }

    /// A square drops the same row sums that it added earlier, so they are kept.
    #[inline(always)]
    fn slide_square<S: Simd, C: Counts<S>>(
        &self,
        mut strip: Strip<'_, S>,
        values: Values<'_>,
        output: &mut Output<'_>,
    ) {
        let (simd, range, top) = (strip.simd, self.range, strip.rows.start);
        let side = 2 * range as usize + 1;
        let mut gains = [CellVector::splat(simd, 0); MOST_ROWS];
        let mut oldest = 0;
        let mut counts = C::splat(simd, 0);
        for y in top - 2 * range..strip.rows.end {
            let gained = values.sum_along(simd, [strip.x - range, y + range], side);
            counts.add(gained, 1);
            counts.add(std::mem::replace(&mut gains[oldest], gained), -1);
            oldest = if oldest + 1 == side { 0 } else { oldest + 1 };
            if y >= top {
                strip.store(y, &counts, output);
            }
        }
    }

    /// A long row would take too many additions for each cell. So this keeps the sums of columns, and runs along those.
    #[inline(always)]
    fn slide_long_square<S: Simd>(&self, mut strip: Strip<'_, S>, output: &mut Output<'_>) {
        let (range, states, left) = (self.range, strip.states, strip.x - self.range);
        let mut counts = [0; 64];
        let mut columns = [0u16; MOST_COLUMNS];
        let columns = &mut columns[..2 * range as usize + counts.len()];
        let width = columns.len();
        for y in strip.rows.start - 2 * range..strip.rows.end {
            for (sum, &state) in columns.iter_mut().zip(states.stretch(left, y + range, width)) {
                *sum += u16::from(state == 1);
            }
            if y < strip.rows.start {
                continue;
            }
            let (first, gained) = columns.split_at(2 * range as usize);
            let mut running: u32 = first.iter().map(|&sum| u32::from(sum)).sum();
            for ((count, &gained), &dropped) in counts.iter_mut().zip(gained).zip(first) {
                *count = running + u32::from(gained);
                running = *count - u32::from(dropped);
            }
            strip.store(y, &Counts32::of(strip.simd, &counts), output);
            for (sum, &state) in columns.iter_mut().zip(states.stretch(left, y - range, width)) {
                *sum -= u16::from(state == 1);
            }
        }
    }

    #[inline(always)]
    fn slide<S: Simd, C: Counts<S>>(&self, mut strip: Strip<'_, S>, values: Values<'_>, output: &mut Output<'_>) {
        let Sliding { stride, ref whole, ref change, bias, .. } = self.sliding;
        let mut counts = C::splat(strip.simd, bias);
        let mut others = counts;
        for y in strip.rows.clone() {
            if stride == 2 {
                std::mem::swap(&mut counts, &mut others);
            }
            for term in if y < strip.rows.start + stride { whole } else { change } {
                counts.add(values.sum(strip.simd, [strip.x, y], term), term.weight);
            }
            strip.store(y, &counts, output);
        }
    }
}

impl Values<'_> {
    /// Adds up, for each cell of the vector at (x, y), the `length` cells from there rightwards.
    #[inline(always)]
    fn sum_along<S: Simd>(self, simd: S, [x, y]: [i64; 2], length: usize) -> CellVector<S> {
        self.total(simd, self.cells.stretch(x, y, length + CellVector::<S>::LEN - 1).windows(CellVector::<S>::LEN))
    }

    #[inline(always)]
    fn sum<S: Simd>(self, simd: S, [x, y]: [i64; 2], term: &Term) -> CellVector<S> {
        let cells_at = |offset: &Point| self.cells.stretch(x + offset.x, y + offset.y, CellVector::<S>::LEN);
        let sum = self.total(simd, term.offsets.iter().map(cells_at));
        // The vector begins in an even column.
        let Some(parity) = term.parity else { return sum };
        let pairs: u16x32<S> = sum.bitcast();
        (pairs & (0xffu16 << (8 * ((y + parity) & 1)))).bitcast()
    }

    /// The compiler would not take the test out of the loop.
    #[inline(always)]
    fn total<'a, S: Simd>(self, simd: S, vectors: impl Iterator<Item = &'a [u8]>) -> CellVector<S> {
        let mut sum = CellVector::splat(simd, 0);
        if self.has_dying {
            for cells in vectors {
                // A true comparison is all ones, or −1, so subtracting it adds 1.
                let is_live = CellVector::from_slice(simd, cells).simd_eq(1);
                sum -= is_live.select(CellVector::splat(simd, u8::MAX), CellVector::splat(simd, 0));
            }
        } else {
            for cells in vectors {
                sum += CellVector::from_slice(simd, cells);
            }
        }
        sum
    }
}

impl<S: Simd> Strip<'_, S> {
    #[inline(always)]
    fn store(&mut self, y: i64, counts: &impl Counts<S>, output: &mut Output<'_>) {
        let Self { simd, x, .. } = *self;
        self.changes |=
            output.replace(simd, x as usize, y, self.fates.next(simd, self.states.vector(simd, x, y), counts));
        if (y + 1) % ROWS_A_NOTE == 0 || y + 1 == self.rows.end {
            output.note(simd, x as usize, (y - y % ROWS_A_NOTE).max(self.rows.start)..y + 1, self.changes);
            self.changes = CellVector::splat(simd, 0);
        }
    }
}

impl Fates<'_> {
    #[inline(always)]
    fn next<S: Simd>(self, simd: S, states: CellVector<S>, counts: &impl Counts<S>) -> CellVector<S> {
        let is_dead = states.simd_eq(0);
        if self.last_state == 1 {
            return is_dead.select(counts.are_in_any(simd, self.birth), counts.are_in_any(simd, self.survival));
        }
        let older = states.simd_eq(self.last_state).select(CellVector::<S>::splat(simd, 0), states + 1);
        let survives = (states.simd_eq(1) & counts.are_in_any(simd, self.survival).simd_eq(1)).select(states, older);
        is_dead.select(counts.are_in_any(simd, self.birth), survives)
    }
}
