//! Listing the cells that a generation brings to life, each with the live cells around it.
//!
//! A loop over each word's births would be mispredicted about once a birth. So the words that have any are packed
//! into vectors. Each round takes one birth from every word, and keeps the words that have more.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use teralife_core::geometry::Rect;

use super::active_range::{ActiveRange, vectors, within};
use super::canvas::{STRIDE, position};
use super::kernel::InterleavedRows;
use super::padded_tile::{EXTENT, MARGIN, WORDS};

/// A row is cut into words that overlap, so that each cell has its neighbours left and right in its own word.
/// Window w starts at column `WINDOW_STEP` × w of the padded tile, and answers for the cells from its second on.
const WINDOWS: usize = 6;
const WINDOW_STEP: usize = 27;
/// A list is written a vector at a time, and so needs this much room past its end.
const MOST_LANES: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Birth {
    /// The position on the canvas of the first cell of `square`.
    pub corner: u16,
    /// The live cells among the 3×3 around the birth, row by row.
    pub square: u16,
}

/// For each window, a word for each of the kernel's positions.
#[derive(Zeroable)]
#[repr(align(64))]
struct Windows([[u32; EXTENT + MOST_LANES]; WINDOWS]);

/// The words that have births still to list. `BIRTHS` and the rest name its columns.
#[derive(Zeroable)]
#[repr(align(64))]
struct Queue([[u32; WINDOWS * EXTENT + MOST_LANES]; COLUMNS]);

/// Each birth's bit is in the column of its left neighbour.
const BIRTHS: usize = 0;
/// The position on the canvas of the first bit of `ABOVE`.
const CORNER: usize = 1;
/// Three rows of the generation before.
const ABOVE: usize = 2;
const BESIDE: usize = 3;
const BELOW: usize = 4;
const COLUMNS: usize = 5;

#[derive(Zeroable)]
pub struct Births {
    /// The cells of the last stage and of this one, in turns.
    windows: [Windows; 2],
    queue: Queue,
    /// Each is a `Birth`.
    list: [u32; EXTENT * EXTENT + MOST_LANES],
}

impl Births {
    /// Takes note of a stage's cells. Call it for the cells that a pass starts from, which are stage 0.
    #[inline(always)]
    pub fn cut_windows<S: Simd>(&mut self, simd: S, cells: &InterleavedRows, rows: &ActiveRange, stage: usize) {
        let windows = &mut self.windows[stage % 2].0;
        for row in vectors(rows_read_after(rows, stage), S::u32s::LEN) {
            let row = row.min(EXTENT - S::u32s::LEN);
            let plain = cells.plain_words(simd, row);
            for (window, words) in windows.iter_mut().enumerate() {
                cut_window::<S>(&plain, window).store_slice(&mut words[row..][..S::u32s::LEN]);
            }
        }
    }

    /// The births of a stage within `needed`, which is measured from the tile's corner.
    #[inline(always)]
    pub fn list<S: Simd>(
        &mut self,
        simd: S,
        cells: &InterleavedRows,
        rows: &ActiveRange,
        stage: usize,
        needed: Rect,
    ) -> &[Birth] {
        self.cut_windows(simd, cells, rows, stage);
        let mut queued = self.queue_words(simd, rows, stage, needed);
        let mut listed = 0;
        while queued > 0 {
            let with_more = self.list_round(simd, queued, listed);
            listed += queued;
            queued = with_more;
        }
        bytemuck::cast_slice(&self.list[..listed])
    }

    /// Queues the words that have births, and gives their number.
    #[inline(always)]
    fn queue_words<S: Simd>(&mut self, simd: S, rows: &ActiveRange, stage: usize, Rect { min, max }: Rect) -> usize {
        let lanes = S::u32s::LEN;
        let top = (MARGIN - stage) as i64;
        let stepped = rows.after(stage);
        let rows = stepped.start.max((min.y + top) as usize)..stepped.end.min((max.y + top) as usize);
        let mut needed_columns = [0; WINDOWS];
        for (window, columns) in needed_columns.iter_mut().enumerate() {
            let first = (window * WINDOW_STEP + 1) as i64 - MARGIN as i64;
            let from = |x: i64| u32::MAX << (x - first).clamp(0, WINDOW_STEP as i64);
            *columns = from(min.x) & !from(max.x);
        }
        let down_the_lanes = S::u32s::from_fn(simd, |lane| (lane * STRIDE) as u32);

        let [before, now] = [stage - 1, stage].map(|number| &self.windows[number % 2].0);
        let mut queued = 0;
        for row in vectors(rows.clone(), lanes) {
            let row = row.min(EXTENT - lanes);
            let needed_rows = within(simd, row, &rows);
            let corners = down_the_lanes + position(-(MARGIN as i64), row as i64 - top - 1) as u32;
            for window in 0..WINDOWS {
                let mut words = [corners + (window * WINDOW_STEP) as u32; COLUMNS];
                // Each stage lies a position before the last.
                for (down, column) in [ABOVE, BESIDE, BELOW].into_iter().enumerate() {
                    words[column] = S::u32s::from_slice(simd, &before[window][row + down..][..lanes]);
                }
                let cells = S::u32s::from_slice(simd, &now[window][row..][..lanes]);
                words[BIRTHS] = (cells & !words[BESIDE]) >> 1 & needed_rows & needed_columns[window];
                queued = self.queue.keep::<S>(words, queued);
            }
        }
        queued
    }

    /// Adds the first birth of each queued word to the list. Gives the number of words that have more.
    #[inline(always)]
    fn list_round<S: Simd>(&mut self, simd: S, queued: usize, listed: usize) -> usize {
        let lanes = S::u32s::LEN;
        self.queue.0[BIRTHS][queued..][..lanes].fill(0);
        let mut kept = 0;
        for first in vectors(0..queued, lanes) {
            let mut words = [S::u32s::splat(simd, 0); COLUMNS];
            for (word, column) in words.iter_mut().zip(&self.queue.0) {
                *word = S::u32s::from_slice(simd, &column[first..][..lanes]);
            }
            let others = words[BIRTHS] & (words[BIRTHS] - 1);
            let bit = bit_number::<S>(words[BIRTHS] ^ others);
            let square = words[ABOVE] >> bit & 7 | (words[BESIDE] >> bit & 7) << 3 | (words[BELOW] >> bit & 7) << 6;
            ((words[CORNER] + bit) | square << 16).store_slice(&mut self.list[listed + first..][..lanes]);
            words[BIRTHS] = others;
            kept = self.queue.keep::<S>(words, kept);
        }
        kept
    }
}

impl Queue {
    /// Puts the words that have births after the first `length`, and gives the new length.
    #[inline(always)]
    fn keep<S: Simd>(&mut self, mut words: [S::u32s; COLUMNS], length: usize) -> usize {
        let has_births = words[BIRTHS].simd_ne(0);
        // Packing all before any is stored lets them share one shuffle mask.
        for word in &mut words {
            *word = word.compress(has_births);
        }
        let end = length.min(WINDOWS * EXTENT);
        for (column, word) in self.0.iter_mut().zip(&words) {
            word.store_slice(&mut column[end..][..S::u32s::LEN]);
        }
        length + has_births.to_bitmask().count_ones() as usize
    }
}

/// Gives the number of a lane's one set bit. Few instruction sets count zeros, but all convert to a float, whose
/// exponent says it.
#[inline(always)]
fn bit_number<S: Simd>(bit: S::u32s) -> S::u32s {
    let float: S::f32s = bit.bitcast::<S::i32s>().to_float();
    ((float.bitcast::<S::u32s>() >> 23) - 127) & 31
}

/// The positions of a stage that have cells, or that the next stage's births look at.
#[inline(always)]
fn rows_read_after(rows: &ActiveRange, stage: usize) -> Range<usize> {
    rows.after(stage + 1).start..(rows.after(stage).end + 2).min(EXTENT)
}

/// `plain` is a ring, which starts at the tile's first column.
#[inline(always)]
fn cut_window<S: Simd>(plain: &[S::u32s; WORDS], window: usize) -> S::u32s {
    let start = (window * WINDOW_STEP + EXTENT - MARGIN) % EXTENT;
    let shift = (start % 32) as u32;
    plain[start / 32] >> shift | plain[(start / 32 + 1) % WORDS] << (32 - shift)
}
