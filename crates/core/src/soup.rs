//! Random soups, as a hash of (seed, x, y). `shaders/soup.wgsl` computes the same.
//!
//! A seed must give the same cells in every release, so nothing here may change its result.

use std::ops::Range;

use crate::colour::Rgb;
use crate::digest::mix;
use crate::error::{Result, refuse};
use crate::geometry::{Point, Rect, TileCoord};
use crate::gradient::Gradient;
use crate::pattern::{Block, Cell, SIDE, block_rect, ones, span};
use crate::symmetry::Symmetry;

pub fn parse_density(text: &str) -> Result<f64> {
    match text.trim().parse() {
        Ok(density @ 0.0..=1.0) => Ok(density),
        _ => refuse!("expected a number from 0 to 1, such as 0.35"),
    }
}

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Soup {
    pub area: Rect,
    pub keys: [u32; 2],
    /// The chance that a cell is alive, in 2^31ths.
    pub chance: u32,
    /// Patches are triangles, cut from squares of side 2^this.
    pub patch_shift: u32,
    /// The colour of every cell, or else they come in patches.
    pub colour: Option<Rgb>,
    /// It colours the cells in place of the patches.
    pub gradient: Option<Gradient>,
    /// If this is above 1, each cell gets a state from 1 to this, and no colour.
    pub last_state: u8,
    pub symmetry: Symmetry,
    /// The area that has the symmetry, of which `area` may be only a part.
    pub whole: Rect,
}

impl Soup {
    pub fn new(area: Rect, seed: u64, density: f64, colour: Option<Rgb>) -> Self {
        let first = mix(seed as u32 ^ mix((seed >> 32) as u32 ^ 0x7e4a_11fe));
        let keys = [first, mix(!first ^ (seed >> 32) as u32)];
        let chance = (density * f64::from(1u32 << 31)).round() as u32;
        let patch_shift = (area.size().max_element().ilog2().max(8) - 4).min(10);
        Self {
            area,
            keys,
            chance,
            patch_shift,
            colour,
            gradient: None,
            last_state: 1,
            symmetry: Symmetry::C1,
            whole: area,
        }
    }

    #[inline]
    fn hash(&self, x: u32, y: u32) -> u32 {
        mix(mix(x ^ self.keys[0]).wrapping_add(mix(y ^ self.keys[1])))
    }

    /// The 32 cells from (x, y) rightwards. Each binary digit of the chance, lowest first, halves
    /// the odds of being dead (1) or alive (0) with a fresh random word.
    #[inline]
    fn word(&self, x: u32, y: u32) -> u32 {
        let base = self.hash(x, y);
        let certain = if self.chance >> 31 == 1 { u32::MAX } else { 0 };
        (self.chance.trailing_zeros()..31).fold(certain, |word, digit| {
            let random = mix(base.wrapping_add(digit.wrapping_mul(0x9e37_79b9)));
            if self.chance >> digit & 1 == 1 { word | random } else { word & random }
        })
    }

    /// Whether a cell is alive before any symmetry.
    #[inline]
    pub fn is_alive(&self, cell: Point) -> bool {
        let [x, y] = cell.as_uvec2().to_array();
        self.word(x & !31, y) >> (x % 32) & 1 == 1
    }

    #[inline]
    pub fn noise_key(&self) -> u32 {
        self.keys[0] ^ mix(self.keys[1])
    }

    #[inline]
    fn colour_at(&self, cell: Point) -> Rgb {
        match &self.gradient {
            Some(gradient) => gradient.colour_at(cell, self.whole, self.noise_key()),
            None => self.patch(cell.x as u32, cell.y as u32),
        }
    }

    #[inline]
    fn state_at(&self, cell: Point) -> u8 {
        let [x, y] = self.symmetry.original(cell, self.whole).as_uvec2().to_array();
        1 + (mix(self.hash(!x, y)) % u32::from(self.last_state)) as u8
    }

    #[inline]
    fn patch(&self, x: u32, y: u32) -> Rgb {
        let shift = self.patch_shift;
        let square = self.hash(x >> shift, !(y >> shift));
        let diamond = self.hash(x.wrapping_add(y) >> shift, x.wrapping_sub(y) >> shift);
        Rgb::hue(mix(square ^ diamond) % Rgb::HUES)
    }

    /// The part of the soup in the block at `coord`.
    #[inline]
    pub fn block(&self, coord: TileCoord) -> Block {
        let corner = block_rect(coord).min;
        let Some(part) = self.area.overlap(block_rect(coord)) else { return Block::default() };
        let part = part.moved(-corner);
        let left = corner.x as u32;
        let mut rows = Box::new([0; SIDE]);
        let mut colours = Vec::new();
        // This has the last square of a palette that each column of squares has met, with its colour.
        let mut squares = [None; SIDE];
        for y in part.min.y..part.max.y {
            let world_y = (corner.y + y) as u32;
            if self.symmetry != Symmetry::C1 {
                rows[y as usize] = self.symmetric_row(corner + Point::Y * y, part.min.x..part.max.x, &mut colours);
                continue;
            }
            let words = (0..SIDE as u32).step_by(32).map(|x| u128::from(self.word(left + x, world_y)) << x);
            let row = words.sum::<u128>() & span(part.min.x, part.max.x);
            rows[y as usize] = row;
            match (self.colour, self.gradient) {
                (Some(_), _) => {}
                (None, Some(gradient)) => {
                    let grain = gradient.grain_shift();
                    colours.extend(ones(row).map(|x| {
                        let cell = corner + Point::new(x as i64, y);
                        let square = (cell - self.whole.min) >> grain;
                        let known = &mut squares[square.x as usize % SIDE];
                        known.take_if(|&mut (met, _)| met != square);
                        known.get_or_insert_with(|| (square, self.colour_at(cell))).1
                    }));
                }
                (None, None) => self.paint_row(row, left, world_y, &mut colours),
            }
        }
        let mut block = Block::new(rows, colours);
        if self.last_state > 1 {
            let state_at = |x: usize, y: usize| self.state_at(corner + Point::new(x as i64, y as i64));
            return Block::from_cells(block.cells().map(|(x, y, _)| (x, y, Cell::in_state(state_at(x, y)))));
        }
        if let Some(colour) = self.colour {
            block.paint(colour);
        }
        block
    }

    /// Each of these columns takes what the plain soup has at its original. Any patches' colours are added too.
    #[inline]
    fn symmetric_row(&self, start: Point, columns: Range<i64>, colours: &mut Vec<Rgb>) -> u128 {
        let mut row = 0;
        for column in columns {
            let original = self.symmetry.original(start + Point::X * column, self.whole);
            let is_alive = self.is_alive(original);
            row |= u128::from(is_alive) << column;
            if is_alive && self.colour.is_none() {
                colours.push(self.colour_at(original));
            }
        }
        row
    }

    /// Adds the colours of a row's live cells, a patch at a time.
    #[inline]
    fn paint_row(&self, row: u128, left: u32, y: u32, colours: &mut Vec<Rgb>) {
        let side = 1 << self.patch_shift;
        let mut start = 0;
        while start < SIDE as u32 {
            let x = left + start;
            let length = side - (x % side).max(x.wrapping_add(y) % side).max(x.wrapping_sub(y) % side);
            let count = (row & span(start.into(), (start + length).into())).count_ones();
            colours.resize(colours.len() + count as usize, self.patch(x, y));
            start += length;
        }
    }

    /// About how many cells it has.
    pub fn population(&self) -> u64 {
        ((u128::from(self.area.area()) * u128::from(self.chance)) >> 31) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_soup_has_the_density_asked_for() {
        let area = Rect::at(Point::ZERO, Point::splat(128));
        let population = |density| Soup::new(area, 7, density, None).block(Point::ZERO).population();
        assert_eq!([population(0.0), population(1.0)], [0, 16384]);
        for density in [0.01, 0.3, 0.5, 0.9] {
            assert!((population(density) as f64 / 16384.0 - density).abs() < 0.012, "{density}");
        }
    }
}
