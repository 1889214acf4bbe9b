//! One generation of a tile, as the CPU store keeps it.

use std::array::from_fn;
use std::ops::Range;

use teralife_core::colour::Rgb;
use teralife_core::pattern::{Block, CellFormat};
use teralife_engine::planes::{MOST_PLANES, PlaneRule};
use teralife_engine::tiled::Occupancy;

use super::TILE_SIDE;
use super::padded_tile::MARGIN;
use super::tile_bits::{TileBits, watchers_of, words};

/// A strip is a tile's column of words.
pub const STRIP: usize = 32;
pub const STRIPS: usize = TILE_SIDE / STRIP;

/// A colour, and a quarter more for the gaps that the allocator leaves as lists grow and shrink.
pub const COLOUR_BYTES: u64 = 5;

#[derive(Default)]
pub struct Phase {
    /// Plane k has bit k of each cell's state. There are none if there are no cells near.
    pub planes: Box<[TileBits]>,
    /// There are none in a world without colours.
    pub colours: TileColours,
    pub census: Occupancy,
    /// How many of the cells in the census are dead, and only marked.
    pub marks: u32,
}

/// The colours of the live cells, strip by strip and in each in reading order. So what a neighbour needs
/// for its margin is always the start or the end of a strip.
#[derive(Default, PartialEq)]
pub struct TileColours {
    pub colours: Box<[Rgb]>,
    /// Where each strip starts, and then where the last ends.
    pub starts: [u16; STRIPS + 1],
}

impl TileColours {
    #[inline(always)]
    pub fn strip(&self, strip: usize) -> &[Rgb] {
        &self.colours[self.starts[strip] as usize..self.starts[strip + 1] as usize]
    }

    pub fn bytes(&self) -> u64 {
        self.colours.len() as u64 * COLOUR_BYTES
    }

    /// Works like `TileBits::watchers`, with each list's own cells. It goes by whole strips, so it may name too many.
    #[inline(always)]
    pub fn watchers(&self, bits: &TileBits, other: &Self, other_bits: &TileBits) -> u16 {
        let population = |words: &[u32]| words.iter().map(|word| word.count_ones() as usize).sum();
        let mut watchers = 0;
        for (strip, (words, other_words)) in bits.0.iter().zip(&other_bits.0).enumerate() {
            let [colours, other_colours] = [self.strip(strip), other.strip(strip)];
            if words == other_words && colours == other_colours {
                continue;
            }
            let x = if strip == 0 { 0 } else { strip * STRIP + STRIP - 1 };
            watchers |= watchers_of(x, TILE_SIDE / 2);
            let top = &words[..MARGIN];
            if !other_words.starts_with(top) || !other_colours.starts_with(&colours[..population(top)]) {
                watchers |= watchers_of(x, 0);
            }
            let bottom = &words[TILE_SIDE - MARGIN..];
            let bottom_colours = &colours[colours.len() - population(bottom)..];
            if !other_words.ends_with(bottom) || !other_colours.ends_with(bottom_colours) {
                watchers |= watchers_of(x, TILE_SIDE - 1);
            }
        }
        watchers
    }

    fn of(block: &Block, bits: &TileBits) -> Self {
        let mut starts = [0; STRIPS + 1];
        for (strip, words) in bits.0.iter().enumerate() {
            starts[strip + 1] = starts[strip] + words.iter().map(|word| word.count_ones() as u16).sum::<u16>();
        }
        let mut colours = vec![Rgb::BLACK; starts[STRIPS] as usize];
        if block.has_colours() {
            each_word(block.rows(), starts, |in_block, in_tile, count| {
                copy_start(&block.colours()[in_block..], &mut colours[in_tile], count);
            });
        }
        Self { colours: colours.into(), starts }
    }
}

/// Visits words with where their colours start in a block, the rest of their strip in a tile, and their population.
#[inline(always)]
fn each_word(rows: &[u128], starts: [u16; STRIPS + 1], mut visit: impl FnMut(usize, Range<usize>, usize)) {
    let mut in_block = 0;
    let mut strips: [Range<usize>; STRIPS] = from_fn(|strip| starts[strip].into()..starts[strip + 1].into());
    for &row in rows.iter().filter(|&&row| row != 0) {
        for (word, in_tile) in words(row).into_iter().zip(&mut strips) {
            let count = word.count_ones() as usize;
            visit(in_block, in_tile.clone(), count);
            in_block += count;
            in_tile.start += count;
        }
    }
}

/// Copies at least the first `count` colours. A fixed number takes two instructions, and any other a call.
#[inline(always)]
fn copy_start(from: &[Rgb], to: &mut [Rgb], count: usize) {
    const FEW: usize = 8;
    match (from.first_chunk::<FEW>(), to.first_chunk_mut::<FEW>()) {
        (Some(from), Some(to)) if count <= FEW => *to = *from,
        _ => to[..count].copy_from_slice(&from[..count]),
    }
}

impl Phase {
    pub fn of(block: &Block, cell_format: CellFormat, rule: &PlaneRule) -> Self {
        let planes: Box<[TileBits]> = if cell_format.has_states() {
            block.state_bits().take(rule.stored_planes()).map(|rows| TileBits::from_rows(&rows)).collect()
        } else {
            Box::new([TileBits::from_rows(block.rows())])
        };
        let colours =
            if cell_format.has_colours() { TileColours::of(block, &planes[0]) } else { TileColours::default() };
        let mut phase = Self { planes, colours, ..Self::default() };
        phase.count(rule);
        phase
    }

    /// The first plane, which is the only one in a world with colours.
    #[inline(always)]
    pub fn bits(&self) -> &TileBits {
        &self.planes(1)[0]
    }

    #[inline(always)]
    pub fn planes(&self, count: usize) -> &[TileBits] {
        static EMPTY: [TileBits; MOST_PLANES] = [TileBits::EMPTY; _];
        self.planes.get(..count).unwrap_or(&EMPTY[..count])
    }

    /// Brings the census and the count of marks up to date.
    #[inline(always)]
    pub fn count(&mut self, rule: &PlaneRule) {
        let [first, others @ ..] = self.planes(rule.transition.planes()) else { return };
        if others.is_empty() {
            self.census = first.census();
            return;
        }
        let mut occupied = first.clone();
        for plane in others {
            occupied.add(plane);
        }
        let census = occupied.census();
        self.marks = if rule.has_marks() { census.population - first.census().population } else { 0 };
        self.census = census;
    }

    #[inline(always)]
    pub fn block(&self) -> Block {
        if self.planes.len() > 1 {
            return Block::from_state_bits(self.planes.iter().map(TileBits::rows).collect());
        }
        let rows = Box::new(self.bits().rows());
        let TileColours { colours: own, starts } = &self.colours;
        let mut colours = vec![Rgb::BLACK; own.len()];
        if !own.is_empty() {
            each_word(&*rows, *starts, |in_block, in_tile, count| {
                copy_start(&own[in_tile], &mut colours[in_block..], count);
            });
        }
        Block::new(rows, colours)
    }
}
