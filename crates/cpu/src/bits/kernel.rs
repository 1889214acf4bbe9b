//! The vector kernel that steps cells, written once for every instruction set and rule.
//!
//! A lane holds a row, so the cells above and below a vector are the loads before and after it. A row's
//! 160 cells are interleaved in its five words in turn, so those left and right of a word are other words.
//! Only the step from the last word round to the first moves bits.
//!
//! ```text
//! bit      0   5  10 ... 30   3   8 ... 27
//! word 0   0   5  10 ... 30  35  40 ... 155      The cells left of all those in word 2 are word 1, and
//! word 1   1   6  11 ... 31  36  41 ... 156      those right of them word 3, bit for bit. The cells right
//! word 2   2   7  12 ... 32  37  42 ... 157      of word 4 are in word 0, a column further on: there
//! word 3   3   8  13 ... 33  38  43 ... 158      it takes a rotation by five bits.
//! word 4   4   9  14 ... 34  39  44 ... 159
//! ```

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use teralife_engine::circuit::{Bits, Circuit, Sum};

use super::TILE_SIDE;
use super::active_range::{ActiveRange, vectors};
use super::padded_tile::{EXTENT, MARGIN, PaddedTile, WORDS};
use super::tile_bits::TileBits;
use crate::look_up::LookUp;

/// The vectors that a circuit runs on.
pub trait Lanes: Copy {
    type Words: Bits;
    const LEN: usize;

    /// These two take the first `LEN` words.
    fn load(self, words: &[u32]) -> Self::Words;
    fn store(vector: Self::Words, words: &mut [u32]);
    fn rotate_left(vector: Self::Words, by: u32) -> Self::Words;
}

impl<S: Simd> Lanes for S {
    type Words = S::u32s;
    const LEN: usize = S::u32s::LEN;

    #[inline(always)]
    fn load(self, words: &[u32]) -> S::u32s {
        S::u32s::from_slice(self, &words[..S::u32s::LEN])
    }

    #[inline(always)]
    fn store(vector: S::u32s, words: &mut [u32]) {
        vector.store_slice(&mut words[..S::u32s::LEN]);
    }

    #[inline(always)]
    fn rotate_left(vector: S::u32s, by: u32) -> S::u32s {
        if by.is_multiple_of(32) { vector } else { vector << by | vector >> (32 - by) }
    }
}

/// A row with its margins is a ring of 160 cells, as `PaddedTile` says. Cell x of it is in word x mod 5,
/// at bit (x − x mod 5) mod 32. No two cells share that place,
/// because 5 and 32 have no common factor, and interleaving takes only masks and a rotation.
#[derive(Zeroable)]
#[repr(align(64))]
pub struct InterleavedRows {
    /// Each has room for a vector past its end.
    columns: [[u32; EXTENT + 32]; WORDS],
    /// The first rows of each generation of the last tile.
    relay: [[[u32; 2]; WORDS]; MARGIN],
}

/// The bits of a plain word whose cells go to an interleaved one.
const fn share(plain: usize, interleaved: usize) -> u32 {
    const EVERY_FIFTH: u32 = 0x4210_8421;
    // Each plain word starts 32 cells on, which moves the pattern by −32 mod 5 = 3.
    EVERY_FIFTH << ((interleaved + 3 * plain) % WORDS)
}

impl InterleavedRows {
    #[inline(always)]
    pub fn load<S: Simd>(&mut self, simd: S, from: &PaddedTile, rows: &ActiveRange) {
        if !rows.is_full() {
            self.columns.as_flattened_mut().fill(0);
        }
        for row in vectors(rows.after(0), S::u32s::LEN) {
            let plain = load_row(simd, &from.0, row);
            for (word, column) in self.columns.iter_mut().enumerate() {
                let mut cells = S::u32s::splat(simd, 0);
                for (source, plain) in plain.iter().copied().enumerate() {
                    cells |= plain & share(source, word);
                }
                S::rotate_left(cells, 32 - word as u32).store_slice(&mut column[row..][..S::u32s::LEN]);
            }
        }
    }

    /// Computes the generation of this `stage`, from 1, under a totalistic rule.
    #[inline(always)]
    pub fn step<L: Lanes>(&mut self, lanes: L, circuit: impl Circuit<L::Words>, rows: &ActiveRange, stage: usize) {
        for row in vectors(rows.after(stage).start..rows.after(stage).end.min(EXTENT), L::LEN) {
            let next = self.next_words(lanes, circuit, row);
            for (column, cells) in self.columns.iter_mut().zip(&next) {
                L::store(*cells, &mut column[row..]);
            }
        }
    }

    #[inline(always)]
    fn next_words<L: Lanes>(&self, lanes: L, circuit: impl Circuit<L::Words>, row: usize) -> [L::Words; WORDS] {
        let [(sum0, cells0), (sum1, cells1), (sum2, cells2), (sum3, cells3), (sum4, cells4)] = [
            self.count(lanes, circuit, 0, row),
            self.count(lanes, circuit, 1, row),
            self.count(lanes, circuit, 2, row),
            self.count(lanes, circuit, 3, row),
            self.count(lanes, circuit, 4, row),
        ];
        // The ring closes: left of word 0 is word 4, and right of word 4 is word 0, each a rotation away.
        let before = rotate_sum::<L>(sum4, 5);
        let after = rotate_sum::<L>(sum0, 32 - 5);
        // A circuit takes three sums in a line, and does not mind that these are columns and not rows.
        let [first, second] = circuit.next([before, sum0, sum1, sum2], [cells0, cells1]);
        let [third, fourth] = circuit.next([sum1, sum2, sum3, sum4], [cells2, cells3]);
        let [fifth, _] = circuit.next([sum3, sum4, after, after], [cells4, cells4]);
        [first, second, third, fourth, fifth]
    }

    /// Like `step`, but these squares get the opposite fate. See `NearlyTotalistic`.
    #[inline(always)]
    pub fn step_but_for<S: Simd>(
        &mut self,
        simd: S,
        circuit: impl Circuit<S::u32s>,
        exceptions: &[[u8; 3]],
        rows: &ActiveRange,
        stage: usize,
    ) {
        // For each of the eight columns of three cells, where it is in each word of the ring.
        let mut found = [[S::u32s::splat(simd, 0); WORDS + 2]; 8];
        for row in vectors(rows.after(stage).start..rows.after(stage).end.min(EXTENT), S::u32s::LEN) {
            for (word, &[above, cells, below]) in self.ring(simd, row).iter().enumerate() {
                for (pair, &upper) in
                    [!(above | cells), above & !cells, cells & !above, above & cells].iter().enumerate()
                {
                    found[pair][word] = upper & !below;
                    found[pair + 4][word] = upper & below;
                }
            }
            let mut next = self.next_words(simd, circuit, row);
            for &[west, own, east] in exceptions {
                let (west, own, east) =
                    (&found[west as usize % 8], &found[own as usize % 8], &found[east as usize % 8]);
                for (word, cells) in next.iter_mut().enumerate() {
                    *cells ^= west[word] & own[word + 1] & east[word + 2];
                }
            }
            for (column, cells) in self.columns.iter_mut().zip(&next) {
                S::store(*cells, &mut column[row..]);
            }
        }
    }

    /// Words -1 to 5 of the ring, each in three rows.
    #[inline(always)]
    fn ring<S: Simd>(&self, simd: S, row: usize) -> [[S::u32s; 3]; WORDS + 2] {
        let (first, last) = (self.read(simd, 0, row), self.read(simd, 4, row));
        [
            rotate_three::<S>(last, 5),
            first,
            self.read(simd, 1, row),
            self.read(simd, 2, row),
            self.read(simd, 3, row),
            last,
            rotate_three::<S>(first, 32 - 5),
        ]
    }

    /// The same under any rule.
    #[inline(always)]
    pub fn step_by_look_up<S: Simd>(&mut self, simd: S, look_up: &LookUp, rows: &ActiveRange, stage: usize) {
        self.step_squares(
            simd,
            rows,
            stage,
            #[inline(always)]
            |square| look_up.next(simd, square),
        );
    }

    /// The same under the rule by which a cell lives if any of these cells of its square does.
    #[inline(always)]
    pub fn spread<S: Simd>(&mut self, simd: S, neighbours: usize, rows: &ActiveRange, stage: usize) {
        self.step_squares(
            simd,
            rows,
            stage,
            #[inline(always)]
            |square| {
                let mut any = S::u32s::splat(simd, 0);
                for (place, &cells) in square.iter().enumerate() {
                    any |= cells & (neighbours as u32 >> place & 1).wrapping_neg();
                }
                any
            },
        );
    }

    #[inline(always)]
    fn step_squares<S: Simd>(
        &mut self,
        simd: S,
        rows: &ActiveRange,
        stage: usize,
        next: impl Fn([S::u32s; 9]) -> S::u32s,
    ) {
        for row in vectors(rows.after(stage).start..rows.after(stage).end.min(EXTENT), S::u32s::LEN) {
            let ring = self.ring(simd, row);
            for (column, [west, own, east]) in self.columns.iter_mut().zip(ring.array_windows()) {
                let square = [west[0], own[0], east[0], west[1], own[1], east[1], west[2], own[2], east[2]];
                next(square).store_slice(&mut column[row..][..S::u32s::LEN]);
            }
        }
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, word: usize, row: usize) -> S::u32s {
        simd.load(&self.columns[word][row..])
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, word: usize, row: usize, cells: S::u32s) {
        S::store(cells, &mut self.columns[word][row..]);
    }

    /// Takes the rows that the tile below has left for this stage, and leaves those for the tile above.
    #[inline(always)]
    pub fn relay(&mut self, rows: &ActiveRange, stage: usize) {
        for (column, relay) in self.columns.iter_mut().zip(&mut self.relay[stage - 1]) {
            if rows.is_relayed {
                column[TILE_SIDE..][..2].copy_from_slice(relay);
            }
            relay.copy_from_slice(&column[..2]);
        }
    }

    /// The cells of `row` and of the two rows after it.
    #[inline(always)]
    fn read<L: Lanes>(&self, lanes: L, word: usize, row: usize) -> [L::Words; 3] {
        let rows = &self.columns[word][row..][..L::LEN + 2];
        [lanes.load(rows), lanes.load(&rows[1..]), lanes.load(&rows[2..])]
    }

    /// Each cell of the row after `row` counted with its neighbours above and below, and those cells.
    #[inline(always)]
    fn count<L: Lanes>(
        &self,
        lanes: L,
        circuit: impl Circuit<L::Words>,
        word: usize,
        row: usize,
    ) -> (Sum<L::Words>, L::Words) {
        let [above, cells, below] = self.read(lanes, word, row);
        (circuit.add(above, below, cells), cells)
    }

    /// Kills the cells of this `stage` that `allowed` did not have at the start.
    #[inline(always)]
    pub fn keep_within(&mut self, allowed: &Self, stage: usize) {
        for (column, allowed) in self.columns.iter_mut().zip(&allowed.columns) {
            for (cells, allowed) in column[..EXTENT].iter_mut().zip(&allowed[stage..][..EXTENT]) {
                *cells &= allowed;
            }
        }
    }

    /// Writes out the tile's own cells of this `stage`.
    #[inline(always)]
    pub fn unload<S: Simd>(&self, simd: S, rows: &ActiveRange, stage: usize, to: &mut TileBits) {
        if !rows.is_full() {
            *to = TileBits::EMPTY;
        }
        let rows = rows.after(stage);
        let top = MARGIN - stage;
        for y in vectors(rows.start.saturating_sub(top)..rows.end.saturating_sub(top).min(TILE_SIDE), S::u32s::LEN) {
            for (column, cells) in to.0.iter_mut().zip(&self.plain_words(simd, top + y)) {
                cells.store_slice(&mut column[y..][..S::u32s::LEN]);
            }
        }
    }

    /// A vector of rows from this position on, as `PaddedTile` has them.
    #[inline(always)]
    pub fn plain_words<S: Simd>(&self, simd: S, row: usize) -> [S::u32s; WORDS] {
        let mut interleaved = load_row(simd, &self.columns, row);
        for (word, cells) in interleaved.iter_mut().enumerate() {
            *cells = S::rotate_left(*cells, word as u32);
        }
        let mut plain = [S::u32s::splat(simd, 0); WORDS];
        for (word, cells) in plain.iter_mut().enumerate() {
            for (source, interleaved) in interleaved.iter().copied().enumerate() {
                *cells |= interleaved & share(word, source);
            }
        }
        plain
    }
}

#[inline(always)]
fn load_row<S: Simd, const ROWS: usize>(simd: S, columns: &[[u32; ROWS]; WORDS], row: usize) -> [S::u32s; WORDS] {
    let mut words = [S::u32s::splat(simd, 0); WORDS];
    for (word, column) in words.iter_mut().zip(columns) {
        *word = S::u32s::from_slice(simd, &column[row..][..S::u32s::LEN]);
    }
    words
}

#[inline(always)]
fn rotate_sum<L: Lanes>(Sum { ones, twos }: Sum<L::Words>, by: u32) -> Sum<L::Words> {
    Sum { ones: L::rotate_left(ones, by), twos: L::rotate_left(twos, by) }
}

#[inline(always)]
fn rotate_three<S: Simd>([above, cells, below]: [S::u32s; 3], by: u32) -> [S::u32s; 3] {
    [S::rotate_left(above, by), S::rotate_left(cells, by), S::rotate_left(below, by)]
}
