//! Larger than Life and HROT. A neighbourhood slides down a vector's width of columns at a time, so that its counts
//! stay in registers. `shaders/bytes/range.wgsl` works in the same way.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::u16x32;
use teralife_core::geometry::Rect;
use teralife_core::rule::{LONGEST_RANGE, RangeRule};

use super::output::Output;
use super::padded::{CellVector, Padded};

const MOST_ROWS: usize = 2 * LONGEST_RANGE as usize + 1;
/// Changes are noted for this many rows at once, which is faster and only keeps a few more rows awake.
const ROWS_A_NOTE: i64 = 8;

pub struct RangeKernel {
    pub range: i64,
    last_state: u8,
    strips: Vec<Strip>,
    birth: Vec<RangeInclusive<u16>>,
    survival: Vec<RangeInclusive<u16>>,
}

/// Which cells are alive, and what becomes of them.
#[derive(Clone, Copy)]
struct Fates<'a> {
    last_state: u8,
    birth: &'a [RangeInclusive<u16>],
    survival: &'a [RangeInclusive<u16>],
}

/// Columns of a neighbourhood that lie side by side, and reach equally far up and down.
#[derive(Clone, Copy)]
struct Strip {
    left: i64,
    width: usize,
    reach: i64,
}

/// The live cells that each of a vector of cells can see.
trait Counts<S: Simd> {
    fn zero(simd: S) -> Self;

    fn change(&mut self, gained: CellVector<S>, lost: CellVector<S>);

    /// 1 for each cell whose count is in the interval, and otherwise 0.
    fn are_in(&self, simd: S, first: u16, last: u16) -> CellVector<S>;

    #[inline(always)]
    fn are_in_any(&self, simd: S, intervals: &[RangeInclusive<u16>]) -> CellVector<S> {
        let mut flags = CellVector::splat(simd, 0);
        for interval in intervals {
            flags |= self.are_in(simd, *interval.start(), *interval.end());
        }
        flags
    }
}

/// The counts for a neighbourhood of fewer than 255 cells.
struct NarrowCounts<S: Simd>(CellVector<S>);

/// These take 16 bits, so the even and the odd cells' are apart.
struct WideCounts<S: Simd> {
    even: u16x32<S>,
    odd: u16x32<S>,
}

impl<S: Simd> Counts<S> for NarrowCounts<S> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self(CellVector::splat(simd, 0))
    }

    #[inline(always)]
    fn change(&mut self, gained: CellVector<S>, lost: CellVector<S>) {
        self.0 += gained - lost;
    }

    #[inline(always)]
    fn are_in(&self, simd: S, first: u16, last: u16) -> CellVector<S> {
        (self.0 - first as u8)
            .simd_le((last - first) as u8)
            .select(CellVector::splat(simd, 1), CellVector::splat(simd, 0))
    }
}

impl<S: Simd> Counts<S> for WideCounts<S> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self { even: u16x32::splat(simd, 0), odd: u16x32::splat(simd, 0) }
    }

    #[inline(always)]
    fn change(&mut self, gained: CellVector<S>, lost: CellVector<S>) {
        let gained: u16x32<S> = gained.bitcast();
        let lost: u16x32<S> = lost.bitcast();
        self.even += (gained & 0xff) - (lost & 0xff);
        self.odd += (gained >> 8) - (lost >> 8);
    }

    #[inline(always)]
    fn are_in(&self, simd: S, first: u16, last: u16) -> CellVector<S> {
        let zero = u16x32::splat(simd, 0);
        let even = (self.even - first).simd_le(last - first).select(u16x32::splat(simd, 1), zero);
        let odd = (self.odd - first).simd_le(last - first).select(u16x32::splat(simd, 1 << 8), zero);
        (even | odd).bitcast()
    }
}

impl RangeKernel {
    pub fn new(rule: &RangeRule, last_state: u8) -> Self {
        let range = i64::from(rule.range);
        let mut strips = Vec::new();
        let mut left = -range;
        for columns in rule.reaches().chunk_by(|one, next| one == next) {
            strips.push(Strip { left, width: columns.len(), reach: columns[0] as i64 });
            left += columns.len() as i64;
        }
        Self { range, last_state, strips, birth: rule.birth.clone(), survival: rule.survival() }
    }

    #[inline(always)]
    pub fn step<S: Simd>(&self, simd: S, padded: &Padded, area: Rect, output: &mut Output<'_>) {
        let cells: usize = self.strips.iter().map(|strip| strip.width * (2 * strip.reach as usize + 1)).sum();
        if cells < u8::MAX.into() {
            self.step_with::<S, NarrowCounts<S>>(simd, padded, area, output);
        } else {
            self.step_with::<S, WideCounts<S>>(simd, padded, area, output);
        }
    }

    #[inline(always)]
    fn step_with<S: Simd, C: Counts<S>>(&self, simd: S, padded: &Padded, area: Rect, output: &mut Output<'_>) {
        let zero = CellVector::<S>::splat(simd, 0);
        // The neighbourhood comes in from above the first row that it needs. Any higher rows count as empty.
        let top = area.min.y - self.range;
        // A square neighbourhood drops the same row sums that it added earlier, so they are kept.
        let mut gains = [zero; MOST_ROWS];
        // What the loop reads of the rule is copied out, so that it stays in registers.
        let square = if let [strip] = self.strips[..] { Some(strip) } else { None };
        let fates = Fates { last_state: self.last_state, birth: &self.birth, survival: &self.survival };
        let first_column = area.min.x as usize / CellVector::<S>::LEN * CellVector::<S>::LEN;
        for x in (first_column..area.max.x as usize).step_by(CellVector::<S>::LEN) {
            let mut counts = C::zero(simd);
            let mut oldest = 0;
            let mut changes = zero;
            for y in top - self.range..area.max.y {
                if let Some(Strip { left, width, reach }) = square {
                    let gained = fates.count_along(simd, padded, [x as i64 + left, y + reach], width);
                    counts.change(gained, if y - reach > top { gains[oldest] } else { zero });
                    gains[oldest] = gained;
                    oldest = if oldest + 1 == width { 0 } else { oldest + 1 };
                } else {
                    self.slide(simd, fates, &mut counts, padded, [x as i64, y], top);
                }
                if y >= area.min.y {
                    changes |= output.replace(simd, x, y, fates.next(simd, padded.vector(simd, x as i64, y), &counts));
                    if (y + 1) % ROWS_A_NOTE == 0 || y + 1 == area.max.y {
                        output.note(simd, x, (y - y % ROWS_A_NOTE).max(area.min.y)..y + 1, changes);
                        changes = zero;
                    }
                }
            }
        }
    }

    /// Takes the counts from the row above `y` to that row. Each column of the neighbourhood gains a cell at its foot,
    /// and loses one at its head.
    #[inline(always)]
    fn slide<S: Simd>(
        &self,
        simd: S,
        fates: Fates<'_>,
        counts: &mut impl Counts<S>,
        padded: &Padded,
        [x, y]: [i64; 2],
        top: i64,
    ) {
        // The widest neighbourhood has 101 columns, so these fit their bytes.
        let mut gained = CellVector::<S>::splat(simd, 0);
        let mut lost = gained;
        for &Strip { left, width, reach } in &self.strips {
            if y + reach >= top {
                gained += fates.count_along(simd, padded, [x + left, y + reach], width);
            }
            if y - reach > top {
                lost += fates.count_along(simd, padded, [x + left, y - reach - 1], width);
            }
        }
        counts.change(gained, lost);
    }
}

impl Fates<'_> {
    /// Counts, for each cell of the vector at (x, y), how many of `length` cells from there rightwards are alive.
    #[inline(always)]
    fn count_along<S: Simd>(self, simd: S, padded: &Padded, [x, y]: [i64; 2], length: usize) -> CellVector<S> {
        let zero = CellVector::splat(simd, 0);
        let mut counts = zero;
        let vectors = padded.stretch(x, y, length + CellVector::<S>::LEN - 1).windows(CellVector::<S>::LEN);
        if self.last_state == 1 {
            for cells in vectors {
                counts += CellVector::from_slice(simd, cells);
            }
        } else {
            for cells in vectors {
                // A true comparison is all ones, or −1, so subtracting it adds 1.
                counts -= CellVector::from_slice(simd, cells).simd_eq(1).select(CellVector::splat(simd, u8::MAX), zero);
            }
        }
        counts
    }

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
