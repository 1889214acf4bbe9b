//! A tile's cells together with the margin that a pass reads.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use teralife_core::geometry::{Image, Point, Rect};
use teralife_core::pattern::span;
use teralife_engine::tiled::{Links, Piece};

use super::TILE_SIDE;
use super::tile::TilePlanes;
use super::tile_bits::words;

/// The deepest margin that a row's fifth word can hold.
pub const MARGIN: usize = 16;
/// The side of a tile with its margins.
pub const EXTENT: usize = TILE_SIDE + 2 * MARGIN;
pub const WORDS: usize = 5;

/// Columns of words, with row y of the tile at index y + `MARGIN`. The fifth has 16 cells from the east
/// below 16 from the west, which closes each row into a ring.
#[derive(Zeroable)]
#[repr(align(64))]
pub struct PaddedTile(pub [[u32; EXTENT]; WORDS]);

fn shifted(bits: u128, left: i64) -> u128 {
    if left < 0 { bits.unbounded_shr(-left as u32) } else { bits.unbounded_shl(left as u32) }
}

/// The words of a row that holds `bits` from column `x` on.
fn spread(bits: u128, x: i64) -> [u32; WORDS] {
    let east = shifted(bits, x - TILE_SIDE as i64) as u16;
    let west = shifted(bits, x + MARGIN as i64) as u16;
    let own = words(shifted(bits, x));
    [own[0], own[1], own[2], own[3], u32::from(east) | u32::from(west) << 16]
}

impl PaddedTile {
    #[inline(always)]
    pub fn gather(&mut self, tiles: TilePlanes<'_>, links: &Links) {
        self.gather_rows::<MARGIN>(tiles, &links.around[..3], TILE_SIDE - MARGIN, 0);
        self.gather_rows::<TILE_SIDE>(tiles, &links.around[3..6], 0, MARGIN);
        self.gather_rows::<MARGIN>(tiles, &links.around[6..], 0, MARGIN + TILE_SIDE);
        for piece in &links.seam {
            self.add_piece(tiles, piece);
        }
    }

    #[inline(always)]
    fn gather_rows<const ROWS: usize>(&mut self, tiles: TilePlanes<'_>, slots: &[Option<u32>], from: usize, to: usize) {
        let tile = |side: usize| &tiles.cells(slots[side].unwrap_or(0)).0;
        let west = tile(0);
        let middle = tile(1);
        let east = tile(2);
        for (column, source) in self.0.iter_mut().zip(middle) {
            column[to..][..ROWS].copy_from_slice(&source[from..][..ROWS]);
        }
        let sides = west[3][from..][..ROWS].iter().zip(&east[0][from..][..ROWS]);
        for (margin, (west, east)) in self.0[4][to..][..ROWS].iter_mut().zip(sides) {
            *margin = east & 0xffff | west & 0xffff_0000;
        }
    }

    fn add_piece(&mut self, tiles: TilePlanes<'_>, &Piece { source, image, .. }: &Piece) {
        let source = tiles.cells(source);
        let Image { part, shown, isometry } = image;
        let width = shown.size().x;
        for y in shown.min.y..shown.max.y {
            let first = image.source_of(shown.min.with_y(y));
            let row = if isometry.swaps_axes {
                let down = isometry.of_step(Point::X).y;
                (0..width).map(|x| (source.row((first.y + down * x) as usize) >> first.x & 1) << x).sum()
            } else if isometry.reverses_x {
                source.row(first.y as usize).reverse_bits() >> (TILE_SIDE as i64 - part.max.x)
            } else {
                source.row(first.y as usize) >> part.min.x
            };
            self.add(y, spread(row & span(0, width), shown.min.x));
        }
    }

    fn add(&mut self, y: i64, words: [u32; WORDS]) {
        for (column, word) in self.0.iter_mut().zip(words) {
            column[(y + MARGIN as i64) as usize] |= word;
        }
    }

    /// Alive exactly within a rectangle that is measured from the tile's corner.
    pub fn filled(Rect { min, max }: Rect) -> Self {
        let [west, east] = [-16, 16].map(|x| spread(span(min.x - x, max.x - x), x));
        let row = std::array::from_fn(|word| west[word] | east[word]);
        let mut filled = Self::zeroed();
        for y in min.y..max.y {
            filled.add(y, row);
        }
        filled
    }

    /// Gives the rows from the first row with a live cell to the last.
    #[inline(always)]
    pub fn live_rows<S: Simd>(&self, simd: S) -> Option<Range<usize>> {
        let mut top = 0;
        let mut bottom = EXTENT;
        while self.live_from(simd, top) == 0 {
            top = Some(top + S::u32s::LEN).filter(|&top| top < EXTENT)?;
        }
        while self.live_from(simd, bottom - S::u32s::LEN) == 0 {
            bottom -= S::u32s::LEN;
        }
        let last = bottom - S::u32s::LEN + self.live_from(simd, bottom - S::u32s::LEN).ilog2() as usize;
        Some(top + self.live_from(simd, top).trailing_zeros() as usize..last + 1)
    }

    /// A bit for each of a vector's rows that has a live cell.
    #[inline(always)]
    fn live_from<S: Simd>(&self, simd: S, row: usize) -> u64 {
        let mut any = S::u32s::splat(simd, 0);
        for column in &self.0 {
            any |= S::u32s::from_slice(simd, &column[row..][..S::u32s::LEN]);
        }
        any.simd_ne(0).to_bitmask()
    }
}
