//! The vector kernel, written once for every instruction set and rule.
//!
//! The rows are cut into as many bands as a vector has lanes, and each lane steps one band. The cells
//! above and below a word are then in other vectors, and only the ends of bands cross lanes.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::surroundings::{HEIGHT, MARGIN, Surroundings};
use crate::engine::circuit::{Circuit, Sum, add};
use crate::pattern::{Rows, SIDE};

/// Four words of cells and the margin.
const WORDS: usize = 5;
const MOST_LANES: usize = 16;

/// One word of each row: vector by vector, with one more above and below for the neighbouring bands.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Column([u32; HEIGHT + 2 * MOST_LANES]);

type Columns = [Column; WORDS];

/// Small enough to stay in the first-level cache through all the generations of a pass.
pub struct Bands {
    generations: [Columns; 2],
    present: usize,
    walls: Columns,
    walled: bool,
    /// The index in the `Surroundings` of the first row, the rows in each band, and the bands.
    first: usize,
    height: usize,
    lanes: usize,
    /// The columns that life can reach in this pass.
    busy: [bool; WORDS],
}

impl Bands {
    pub const EMPTY: Self = {
        let columns = [Column([0; _]); WORDS];
        let generations = [columns; 2];
        Self { generations, present: 0, walls: columns, walled: false, first: 0, height: 0, lanes: 0, busy: [false; _] }
    };

    #[inline(always)]
    pub fn load<S: Simd>(&mut self, from: &Surroundings, rows: Range<usize>, walls: Option<&Surroundings>) {
        self.lanes = S::u32s::LEN;
        self.height = rows.len().div_ceil(self.lanes).next_multiple_of(2);
        self.first = rows.start.min(HEIGHT - self.height * self.lanes);
        (self.present, self.walled) = (0, walls.is_some());
        let any = transpose::<S>(from, self.first, self.height, &mut self.generations[0]);
        if let Some(walls) = walls {
            transpose::<S>(walls, self.first, self.height, &mut self.walls);
        }
        for word in 0..WORDS {
            let near = any[(word + WORDS - 1) % WORDS] >> MARGIN | any[(word + 1) % WORDS] << MARGIN;
            self.busy[word] = any[word] | near != 0;
            if !self.busy[word] {
                self.generations[1][word].0[..(self.height + 2) * S::u32s::LEN].fill(0);
            }
        }
    }

    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S, circuit: impl Circuit<S::u32s>) {
        let (lanes, height) = (S::u32s::LEN, self.height);
        let [even, odd] = &mut self.generations;
        let (now, next) = if self.present == 0 { (even, odd) } else { (odd, even) };
        for Column(words) in now.iter_mut() {
            let first = S::u32s::from_slice(simd, &words[lanes..][..lanes]);
            let last = S::u32s::from_slice(simd, &words[height * lanes..][..lanes]);
            last.shift_elements_right::<1>(0).store_slice(&mut words[..lanes]);
            first.shift_elements_left::<1>(0).store_slice(&mut words[(height + 1) * lanes..][..lanes]);
        }
        for word in (0..WORDS).filter(|&word| self.busy[word]) {
            let column = |offset: usize| &now[(word + offset) % WORDS].0[..(height + 2) * lanes];
            let output = &mut next[word].0[lanes..][..height * lanes];
            step_column(simd, circuit, [column(WORDS - 1), column(0), column(1)], output);
            if self.walled {
                output.iter_mut().zip(&self.walls[word].0[lanes..]).for_each(|(cells, wall)| *cells &= wall);
            }
        }
        self.present = 1 - self.present;
    }

    /// Writes out the tile's own rows.
    #[inline(always)]
    pub fn unload(&self, rows: &mut Rows) {
        let (top, bottom) = (self.first, self.first + self.height * self.lanes);
        rows[..top.clamp(MARGIN, MARGIN + SIDE) - MARGIN].fill(0);
        rows[bottom.clamp(MARGIN, MARGIN + SIDE) - MARGIN..].fill(0);
        let columns = &self.generations[self.present];
        for lane in 0..self.lanes {
            let top = self.first + lane * self.height;
            for row in top.max(MARGIN)..(top + self.height).min(MARGIN + SIDE) {
                let at = (row - top + 1) * self.lanes + lane;
                rows[row - MARGIN] =
                    bytemuck::cast([columns[0].0[at], columns[1].0[at], columns[2].0[at], columns[3].0[at]]);
            }
        }
    }
}

/// Deals rows out to lanes, and gives the union of each column's words.
#[inline(always)]
fn transpose<S: Simd>(from: &Surroundings, first: usize, height: usize, columns: &mut Columns) -> [u32; WORDS] {
    let lanes = S::u32s::LEN;
    let (mut any_cells, mut any_margin) = (0, 0);
    for lane in 0..lanes {
        let band = first + lane * height..first + (lane + 1) * height;
        for (vector, (&cells, &margin)) in (1..).zip(from.cells[band.clone()].iter().zip(&from.margins[band])) {
            for (column, word) in columns.iter_mut().zip(words(cells, margin)) {
                column.0[vector * lanes + lane] = word;
            }
            (any_cells, any_margin) = (any_cells | cells, any_margin | margin);
        }
    }
    words(any_cells, any_margin)
}

#[inline(always)]
fn words(cells: u128, margin: u32) -> [u32; WORDS] {
    [cells as u32, (cells >> 32) as u32, (cells >> 64) as u32, (cells >> 96) as u32, margin]
}

#[inline(always)]
fn step_column<S: Simd>(
    simd: S,
    circuit: impl Circuit<S::u32s>,
    [west, middle, east]: [&[u32]; 3],
    output: &mut [u32],
) {
    let two = 2 * S::u32s::LEN;
    let [(above, _), (level, cells)] = read_pair(simd, [&west[..two], &middle[..two], &east[..two]]);
    let (mut above, mut level, mut cells) = (above, level, cells);
    let pairs = west[two..].chunks_exact(two).zip(middle[two..].chunks_exact(two)).zip(east[two..].chunks_exact(two));
    for (((west, middle), east), output) in pairs.zip(output.chunks_exact_mut(two)) {
        let [upper, lower] = read_pair(simd, [west, middle, east]);
        let next = circuit.next([above, level, upper.0, lower.0], [cells, upper.1]);
        next[0].store_slice(&mut output[..two / 2]);
        next[1].store_slice(&mut output[two / 2..]);
        (above, level, cells) = (upper.0, lower.0, lower.1);
    }
}

#[inline(always)]
fn read_pair<S: Simd>(simd: S, columns: [&[u32]; 3]) -> [(Sum<S::u32s>, S::u32s); 2] {
    [read_row(simd, columns, 0), read_row(simd, columns, S::u32s::LEN)]
}

/// Each cell counted with its left and right neighbours, and the cells themselves.
#[inline(always)]
fn read_row<S: Simd>(simd: S, [west, middle, east]: [&[u32]; 3], at: usize) -> (Sum<S::u32s>, S::u32s) {
    let west = S::u32s::from_slice(simd, &west[at..][..S::u32s::LEN]);
    let cells = S::u32s::from_slice(simd, &middle[at..][..S::u32s::LEN]);
    let east = S::u32s::from_slice(simd, &east[at..][..S::u32s::LEN]);
    (add(cells << 1 | west >> 31, cells >> 1 | east << 31, cells), cells)
}
