//! Random soups, as a hash of (seed, x, y). `shaders/soup.wgsl` computes the same.
//!
//! A seed must give the same cells in every release, so nothing here may change its result.

use crate::colour::Rgb;
use crate::digest::mix;
use crate::geometry::{Rect, TileCoord};
use crate::pattern::{Block, SIDE, block_rect, span};

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub struct Soup {
    pub area: Rect,
    pub keys: [u32; 2],
    /// The chance that a cell is alive, in 2^31ths.
    pub chance: u32,
    /// Patches are triangles, cut from squares of side 2^this.
    pub patch_shift: u32,
    /// The colour of every cell, or else they come in patches.
    pub colour: Option<Rgb>,
}

impl Soup {
    pub fn new(area: Rect, seed: u64, density: f64, colour: Option<Rgb>) -> Self {
        let first = mix(seed as u32 ^ mix((seed >> 32) as u32 ^ 0x7e4a_11fe));
        let keys = [first, mix(!first ^ (seed >> 32) as u32)];
        let chance = (density * f64::from(1u32 << 31)).round() as u32;
        let patch_shift = (area.size().max_element().ilog2().max(8) - 4).min(10);
        Self { area, keys, chance, patch_shift, colour }
    }

    fn hash(&self, x: u32, y: u32) -> u32 {
        mix(mix(x ^ self.keys[0]).wrapping_add(mix(y ^ self.keys[1])))
    }

    /// The 32 cells from (x, y) rightwards. Each binary digit of the chance, lowest first, halves
    /// the odds of being dead (1) or alive (0) with a fresh random word.
    fn word(&self, x: u32, y: u32) -> u32 {
        let base = self.hash(x, y);
        let certain = if self.chance >> 31 == 1 { u32::MAX } else { 0 };
        (self.chance.trailing_zeros()..31).fold(certain, |word, digit| {
            let random = mix(base.wrapping_add(digit.wrapping_mul(0x9e37_79b9)));
            if self.chance >> digit & 1 == 1 { word | random } else { word & random }
        })
    }

    fn patch(&self, x: u32, y: u32) -> Rgb {
        let shift = self.patch_shift;
        let square = self.hash(x >> shift, !(y >> shift));
        let diamond = self.hash(x.wrapping_add(y) >> shift, x.wrapping_sub(y) >> shift);
        Rgb::hue(mix(square ^ diamond) % Rgb::HUES)
    }

    /// The part of the soup in the block at `coord`.
    pub fn block(&self, coord: TileCoord) -> Block {
        let mut block = Block::default();
        let corner = block_rect(coord).min;
        let Some(part) = self.area.overlap(block_rect(coord)) else { return block };
        let part = part.moved(-corner);
        let left = corner.x as u32;
        for y in part.min.y..part.max.y {
            let world_y = (corner.y + y) as u32;
            let words = (0..SIDE as u32).step_by(32).map(|x| u128::from(self.word(left + x, world_y)) << x);
            let row = words.sum::<u128>() & span(part.min.x, part.max.x);
            let colour = |x: usize| self.colour.unwrap_or_else(|| self.patch(left + x as u32, world_y));
            match self.colour {
                Some(Rgb::BLACK) => block.rows[y as usize] = row,
                _ => block.add_row(y as usize, row, colour),
            }
        }
        block
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Point;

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
