//! A tile's cells together with the margin that a pass reads.

use std::ops::Range;

use super::Tiles;
use crate::engine::tiled::{Links, Piece};
use crate::pattern::{SIDE, span};

/// The deepest margin that a row's fifth word can hold.
pub const MARGIN: usize = 16;
pub const HEIGHT: usize = SIDE + 2 * MARGIN;

/// Row y of the tile is at index y + `MARGIN`.
pub struct Surroundings {
    pub cells: [u128; HEIGHT],
    /// 16 cells from the east below 16 from the west, which closes each row into a ring.
    pub margins: [u32; HEIGHT],
}

fn shifted(bits: u128, left: i64) -> u128 {
    if left < 0 { bits.unbounded_shr(-left as u32) } else { bits.unbounded_shl(left as u32) }
}

/// The cells and the fifth word of a row that holds `bits` from column `x` on.
fn spread(bits: u128, x: i64) -> (u128, u32) {
    let (east, west) = (shifted(bits, x - SIDE as i64) as u16, shifted(bits, x + MARGIN as i64) as u16);
    (shifted(bits, x), u32::from(east) | u32::from(west) << 16)
}

impl Surroundings {
    pub const EMPTY: Self = Self { cells: [0; HEIGHT], margins: [0; HEIGHT] };

    #[inline(always)]
    pub fn gather(&mut self, tiles: &Tiles<'_>, links: &Links) {
        let bands = [(0, SIDE - MARGIN..SIDE), (MARGIN, 0..SIDE), (MARGIN + SIDE, 0..MARGIN)];
        for ((start, rows), slots) in bands.into_iter().zip(links.around.chunks(3)) {
            let column = |column: usize| &tiles.rows(slots[column].unwrap_or(0))[rows.clone()];
            let (west, middle, east) = (column(0), column(1), column(2));
            self.cells[start..][..rows.len()].copy_from_slice(middle);
            for ((margin, west), east) in self.margins[start..].iter_mut().zip(west).zip(east) {
                *margin = *east as u32 & 0xffff | (west >> 96) as u32 & 0xffff_0000;
            }
        }
        links.seam.iter().for_each(|piece| self.add(tiles, piece));
    }

    fn add(&mut self, tiles: &Tiles<'_>, &Piece { source, from, to, .. }: &Piece) {
        for (y, row) in (to.min.y..to.max.y).zip(&tiles.rows(source)[from.y as usize..]) {
            let (cells, margin) = spread(row >> from.x & span(0, to.size().x), to.min.x);
            self.cells[(y + MARGIN as i64) as usize] |= cells;
            self.margins[(y + MARGIN as i64) as usize] |= margin;
        }
    }

    /// The rows that matter over `depth` generations: those that the tile sees, and life can reach.
    #[inline(always)]
    pub fn busy_rows(&self, depth: usize) -> Option<Range<usize>> {
        let seen = MARGIN - depth..HEIGHT - MARGIN + depth;
        let is_live = |&row: &usize| self.cells[row] != 0 || self.margins[row] != 0;
        let (first, last) = (seen.clone().find(is_live)?, seen.clone().rfind(is_live)?);
        Some(first.saturating_sub(depth).max(seen.start)..(last + 1 + depth).min(seen.end))
    }

    /// The cells in columns x − 1 to x + 1 of the row at an index.
    #[inline(always)]
    pub fn three_at(&self, x: usize, row: usize) -> u32 {
        match x {
            0 => self.margins[row] >> 31 | (self.cells[row] as u32 & 3) << 1,
            127 => (self.cells[row] >> 126) as u32 | (self.margins[row] & 1) << 2,
            _ => (self.cells[row] >> (x - 1)) as u32 & 7,
        }
    }

    /// The 3×3 cells from a place in the tile's plane of colours, which must all be in the tile.
    #[inline(always)]
    pub fn square_from(&self, corner: usize) -> u32 {
        let bytes = &bytemuck::bytes_of(&self.cells)[(MARGIN * SIDE + corner) / 8..][..2 * SIDE / 8 + 2];
        let two = |row: usize| u64::from(u16::from_ne_bytes([bytes[row * SIDE / 8], bytes[row * SIDE / 8 + 1]]));
        let threes = (two(0) | two(1) << 16 | two(2) << 32) >> (corner % 8) & 0x7_0007_0007;
        (threes | threes >> 13 | threes >> 26) as u32 & 0o777
    }

    /// Alive exactly within a rectangle that is measured from the tile's corner.
    pub fn filled(area: crate::geometry::Rect) -> Self {
        let (left, right) = (area.min.x, area.max.x);
        let margin = spread(span(left + 16, right + 16), -16).1 | spread(span(left - 16, right - 16), 16).1;
        let mut filled = Self::EMPTY;
        for row in (area.min.y..area.max.y).map(|y| (y + MARGIN as i64) as usize) {
            (filled.cells[row], filled.margins[row]) = (span(left, right), margin);
        }
        filled
    }
}
