//! A colour for every cell of one tile and its margin, for as long as a pass takes.
//!
//! Only those of live cells mean anything. A birth writes a dead cell and reads live ones, so all generations are
//! painted in place, and a cell that has just died still has its colour.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use teralife_core::colour::Rgb;
use teralife_core::geometry::{Point, Rect};
use teralife_core::pattern::{ones, span};
use teralife_engine::tiled::{CENTRE, Links, Piece};

use super::TILE_SIDE;
use super::active_range::{vectors, within};
use super::bit_list::{self, BitList};
use super::padded_tile::MARGIN;
use super::phase::{Phase, STRIP, STRIPS, TileColours};
use super::tile::Tiles;
use super::tile_bits::TileBits;

/// A row has a whole strip of each neighbour, because a part of one would take longer to pick out.
pub const STRIDE: usize = TILE_SIDE + 2 * STRIP;
/// Added to any position, this leads to a colour that is always black.
pub const TO_BLACK: u16 = 1 << 15;

#[derive(Zeroable)]
pub struct Canvas {
    /// So long that a 16-bit position and a 16-bit offset need no check of bounds. Only the start is ever written.
    pub colours: [Rgb; 1 << 17],
    pub lists: [bit_list::Space; 2],
}

/// The position of a cell, which is measured from the tile's corner.
#[inline(always)]
pub const fn position(x: i64, y: i64) -> usize {
    (y + MARGIN as i64) as usize * STRIDE + (x + STRIP as i64) as usize
}

impl Canvas {
    /// Spreads out the colours of all cells within `reach` of a tile.
    #[inline(always)]
    pub fn load<S: Simd>(&mut self, simd: S, tiles: &Tiles<'_>, links: &Links, reach: usize) {
        let rows = [TILE_SIDE - reach..TILE_SIDE, 0..TILE_SIDE, 0..reach];
        let strips = [STRIPS - 1..STRIPS, 0..STRIPS, 0..1];
        for (direction, slot) in links.around.iter().enumerate() {
            let Some(slot) = slot.filter(|_| reach > 0 || direction == CENTRE) else { continue };
            let corner = (Point::new(direction as i64 % 3, direction as i64 / 3) - 1) * TILE_SIDE as i64;
            for strip in strips[direction % 3].clone() {
                self.load_strip(simd, tiles.phase(slot), strip, rows[direction / 3].clone(), corner);
            }
        }
        for piece in &links.seam {
            self.load_piece(piece, tiles.phase(piece.source));
        }
    }

    /// `rows` must reach the top or the bottom of the tile, whose corner is at `corner`.
    #[inline(always)]
    fn load_strip<S: Simd>(&mut self, simd: S, phase: &Phase, strip: usize, rows: Range<usize>, corner: Point) {
        let colours = phase.colours.strip(strip);
        if colours.is_empty() {
            return;
        }
        let positions = list_strip(simd, &mut self.lists, &phase.bits().0[strip], rows.clone());
        let colours = if rows.start == 0 { colours } else { &colours[colours.len() - positions.len()..] };
        // The top of the tile above is off the canvas, so this wraps.
        let start = (position(corner.x + (strip * STRIP) as i64, 0) as i64 + corner.y * STRIDE as i64) as u16;
        for (&position, &colour) in positions.iter().zip(colours) {
            self.colours[start.wrapping_add(position) as usize] = colour;
        }
    }

    fn load_piece(&mut self, &Piece { image, .. }: &Piece, phase: &Phase) {
        let Rect { min, max } = image.part;
        let columns = span(min.x, max.x);
        let rows = min.y as usize..max.y as usize;
        for strip in min.x as usize / STRIP..(max.x as usize).div_ceil(STRIP) {
            let mut colours = phase.colours.strip(strip).iter();
            for (y, &word) in phase.bits().0[strip][..rows.end].iter().enumerate() {
                for (x, &colour) in ones(u128::from(word) << (strip * STRIP)).zip(&mut colours) {
                    if y >= rows.start && columns >> x & 1 == 1 {
                        let cell = image.place_of(Point::new(x as i64, y as i64));
                        self.colours[position(cell.x, cell.y)] = colour;
                    }
                }
            }
        }
    }

    /// Picks up the colours of a tile's live cells, of which there are `population`.
    #[inline(always)]
    pub fn unload<S: Simd>(&mut self, simd: S, cells: &TileBits, population: usize) -> TileColours {
        let mut colours = Vec::with_capacity(population);
        let mut starts = [0; STRIPS + 1];
        for strip in 0..STRIPS {
            let positions = list_strip(simd, &mut self.lists, &cells.0[strip], 0..TILE_SIDE);
            let canvas = &self.colours[position((strip * STRIP) as i64, 0)..][..1 << 16];
            colours.extend(positions.iter().map(|&position| canvas[position as usize]));
            starts[strip + 1] = colours.len() as u16;
        }
        TileColours { colours: colours.into(), starts }
    }
}

/// The positions of a strip's live cells in reading order, from that of its corner.
#[inline(always)]
fn list_strip<'a, S: Simd>(
    simd: S,
    [for_bytes, for_cells]: &'a mut [bit_list::Space; 2],
    strip: &[u32; TILE_SIDE],
    rows: Range<usize>,
) -> &'a [u16] {
    const BYTES: usize = 4 * TILE_SIDE;
    static BYTE_POSITIONS: [u16; BYTES] = {
        let mut positions = [0; BYTES];
        let mut byte = 0;
        while byte < BYTES {
            positions[byte] = (byte / 4 * STRIDE + byte % 4 * 8) as u16;
            byte += 1;
        }
        positions
    };

    let mut bytes = BitList::new(for_bytes);
    for y in vectors(rows.clone(), S::u32s::LEN) {
        let words = S::u32s::from_slice(simd, &strip[y..][..S::u32s::LEN]) & within(simd, y, &rows);
        bytes.add(simd, words.bitcast::<S::u8s>().simd_ne(0).to_bitmask(), S::u8s::LEN, 4 * y as u16);
    }
    let cells_of_byte: &[u8; BYTES] = bytemuck::cast_ref(strip);
    let mut cells = BitList::new(for_cells);
    for &byte in bytes.finish() {
        let byte = byte as usize % BYTES;
        cells.add(simd, cells_of_byte[byte].into(), 8, BYTE_POSITIONS[byte]);
    }
    cells.finish()
}
