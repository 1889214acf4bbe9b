//! The statistics of a world, with the digest that tells equal worlds. `shaders/stats.wgsl` computes the same.
//!
//! Equal worlds must give equal digests in every release, so nothing here may change its result.

use std::fmt;

use fearless_simd::{Level, dispatch};

use crate::geometry::{Point, Rect, TileCoord};
use crate::pattern::{Block, SIDE, block_rect, ones};

pub const WORD_SALTS: [u32; 2] = [0x243f_6a88, 0x85a3_08d3];
pub const COLOUR_SALTS: [u32; 2] = [0x1319_8a2e, 0x0370_7344];

/// A permutation of the 32-bit numbers in which every bit affects every other.
#[inline(always)]
pub fn mix(value: u32) -> u32 {
    let value = (value ^ value >> 16).wrapping_mul(0x85eb_ca6b);
    let value = (value ^ value >> 13).wrapping_mul(0xc2b2_ae35);
    value ^ value >> 16
}

/// Two wrapping sums over every non-empty, aligned word of 32 cells, and every cell that is not black or is in a state
/// above 1. Sums can be taken in any order, so they do not depend on how a world is cut up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Digest(pub [u32; 2]);

impl Digest {
    /// The sum for some of a row's words or cells. `start` and each of `columns` from it are in one block, so
    /// all but the last two parts of the hash are shared.
    #[inline(always)]
    fn of_row(salts: [u32; 2], start: Point, columns: &[u32], values: &[u32]) -> Self {
        let mut sums = [0u32; 2];
        for (sum, salt) in sums.iter_mut().zip(salts) {
            let shared = mix(mix(mix(salt ^ (start.x >> 32) as u32) ^ (start.y >> 32) as u32) ^ start.y as u32);
            for (&column, &value) in columns.iter().zip(values) {
                let hash = mix(mix(shared ^ (start.x as u32 + column)) ^ value);
                // An empty word, a black cell and a cell in state 1 add nothing.
                *sum = sum.wrapping_add(if value == 0 { 0 } else { hash });
            }
        }
        Self(sums)
    }

    #[inline(always)]
    fn of_block(corner: Point, block: &Block) -> Self {
        let mut digest = Self::default();
        let mut colours: &[u32] = bytemuck::cast_slice(block.colours());
        let mut columns = [0; SIDE];
        for (y, &row) in (corner.y..).zip(block.rows()) {
            if row == 0 {
                continue;
            }
            let start = Point::new(corner.x, y);
            let firsts = [0, 32, 64, 96];
            digest.add(Self::of_row(WORD_SALTS, start, &firsts, &firsts.map(|x| (row >> x) as u32)));
            if block.has_states() {
                let states = block.state_row((y - corner.y) as usize);
                let mut above_first = [0; SIDE];
                for ((column, value), x) in columns.iter_mut().zip(&mut above_first).zip(ones(row)) {
                    (*column, *value) = (x as u32, u32::from(states[x] - 1));
                }
                digest.add(Self::of_row(COLOUR_SALTS, start, &columns, &above_first[..row.count_ones() as usize]));
            }
            if block.has_colours() {
                for (column, x) in columns.iter_mut().zip(ones(row)) {
                    *column = x as u32;
                }
                let (of_row, rest) = colours.split_at(row.count_ones() as usize);
                digest.add(Self::of_row(COLOUR_SALTS, start, &columns, of_row));
                colours = rest;
            }
        }
        digest
    }

    pub fn add(&mut self, other: Self) {
        self.0 = [0, 1].map(|i| self.0[i].wrapping_add(other.0[i]));
    }
}

/// What a block adds to a digest, listed so that it is quickly summed at each of the many places where it may lie.
pub struct Terms {
    words: Vec<Lanes>,
    cells: Vec<Lanes>,
}

/// The columns, rows and values of a vector's worth of terms. A value of 0 adds nothing.
type Lanes = [[u32; LANES]; 3];
const LANES: usize = 16;

impl Terms {
    pub fn of(block: &Block) -> Self {
        let rows = (0..).zip(block.rows());
        let words = rows.flat_map(|(y, row)| [0, 32, 64, 96].map(|x| [x, y, (row >> x) as u32]));
        let cells = block.cells().take_while(|_| block.has_colours() || block.has_states());
        let cells = cells.map(|(x, y, cell)| [x as u32, y as u32, cell.colour.0 + u32::from(cell.state - 1)]);
        Self { words: in_lanes(words), cells: in_lanes(cells) }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.words[..]) + size_of_val(&self.cells[..])
    }

    /// It equals the digest in `Stats::of`.
    pub fn digest_at(&self, coord: TileCoord, level: Level) -> Digest {
        let corner = block_rect(coord).min;
        dispatch!(level, _ => {
            let mut digest = sum_of(WORD_SALTS, corner, &self.words);
            digest.add(sum_of(COLOUR_SALTS, corner, &self.cells));
            digest
        })
    }
}

fn in_lanes(terms: impl Iterator<Item = [u32; 3]>) -> Vec<Lanes> {
    let terms: Vec<[u32; 3]> = terms.filter(|&[.., value]| value != 0).collect();
    let lanes = |terms: &[[u32; 3]]| {
        [0, 1, 2].map(|part| std::array::from_fn(|lane| terms.get(lane).map_or(0, |term| term[part])))
    };
    terms.chunks(LANES).map(lanes).collect()
}

#[inline(always)]
fn sum_of(salts: [u32; 2], corner: Point, terms: &[Lanes]) -> Digest {
    let mut digest = Digest::default();
    for (total, salt) in digest.0.iter_mut().zip(salts).take_while(|_| !terms.is_empty()) {
        let shared = mix(mix(salt ^ (corner.x >> 32) as u32) ^ (corner.y >> 32) as u32);
        let mut sums = [0u32; LANES];
        for [columns, rows, values] in terms {
            for lane in 0..LANES {
                let row = mix(shared ^ (corner.y as u32 | rows[lane]));
                let hash = mix(mix(row ^ (corner.x as u32 | columns[lane])) ^ values[lane]);
                sums[lane] = sums[lane].wrapping_add(if values[lane] == 0 { 0 } else { hash });
            }
        }
        *total = sums.iter().fold(0, |total, &sum| total.wrapping_add(sum));
    }
    digest
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}{:08x}", self.0[0], self.0[1])
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    pub population: u64,
    pub bounds: Option<Rect>,
    pub digest: Digest,
}

impl Stats {
    pub fn of(coord: TileCoord, block: &Block) -> Self {
        let corner = block_rect(coord).min;
        // The compiler vectorises the hash, if it may use this machine's instructions.
        let digest = dispatch!(Level::new(), _ => Digest::of_block(corner, block));
        let bounds = block.bounds().map(|bounds| bounds.moved(corner));
        Self { population: block.population(), bounds, digest }
    }
}

impl std::iter::Sum for Stats {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |mut whole, part| {
            whole.population += part.population;
            whole.bounds = whole.bounds.into_iter().chain(part.bounds).reduce(Rect::union);
            whole.digest.add(part.digest);
            whole
        })
    }
}
