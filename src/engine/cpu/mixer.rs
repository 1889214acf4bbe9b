//! The arithmetic of colour, on vectors of cells.
//!
//! A cell has a 16-bit lane in each channel, which is zero if it is dead. The sum over a dead cell's 3×3
//! square is then the sum over its parents, with their count above it.

use fearless_simd::prelude::*;

use crate::colour::Rgb;
use crate::rule::Rule;

const COUNT_SHIFT: u32 = 12;
/// What a live cell has on top of its value.
pub const ALIVE: u16 = 1 << COUNT_SHIFT;

/// A way to colour the cells that are born.
pub trait Mixer<S: Simd>: Copy {
    /// What `newborn` needs in every channel. It is zero outside the mask `born`.
    fn weight(self, born: S::u16s, count: S::u8s) -> S::u16s;

    /// Zero where the weight is.
    fn newborn(self, channel: usize, sum: S::u16s, weight: S::u16s) -> S::u16s;
}

/// What becomes of some cells. It is worked out from one channel, and serves all three.
#[derive(Clone, Copy)]
pub struct Fate<S: Simd> {
    kept: S::mask16s,
    weight: S::u16s,
}

impl<S: Simd> Fate<S> {
    #[inline(always)]
    pub fn death(simd: S) -> Self {
        Self { kept: S::mask16s::splat(simd, false), weight: S::u16s::splat(simd, 0) }
    }

    #[inline(always)]
    pub fn next(self, mixer: impl Mixer<S>, channel: usize, sum: S::u16s, cells: S::u16s) -> S::u16s {
        self.kept.select(cells, mixer.newborn(channel, sum, self.weight))
    }
}

/// For a rule, masks by the count of a 3×3 square.
#[derive(Clone, Copy)]
pub struct Fates<S: Simd> {
    born: S::u16s,
    survives: S::u16s,
}

impl<S: Simd> Fates<S> {
    #[inline(always)]
    pub fn new(simd: S, rule: Rule) -> Self {
        let mask = |lives: bool| if lives { u8::MAX } else { 0 };
        let born = table(simd, |count| mask(rule.lives(false, count)));
        Self { born, survives: table(simd, |count| mask(count > 0 && rule.lives(true, count - 1))) }
    }

    #[inline(always)]
    pub fn of(self, mixer: impl Mixer<S>, sum: S::u16s, cells: S::u16s) -> Fate<S> {
        let low_bytes = S::u8s::from_fn(sum.token(), |index| index as u8 & 0b1110);
        let count = (sum >> COUNT_SHIFT).swizzle_dyn_within_blocks(low_bytes).to_bytes();
        let is_dead: S::u16s = cells.simd_eq(0).to_vector().bitcast();
        Fate {
            kept: S::mask16s::from_vector((self.survives.swizzle_dyn_within_blocks(count) & !is_dead).bitcast()),
            weight: mixer.weight(self.born.swizzle_dyn_within_blocks(count) & is_dead, count),
        }
    }
}

/// The same colour for all.
#[derive(Clone, Copy)]
pub struct Fixed(pub Rgb);

impl<S: Simd> Mixer<S> for Fixed {
    #[inline(always)]
    fn weight(self, born: S::u16s, _: S::u8s) -> S::u16s {
        born
    }

    #[inline(always)]
    fn newborn(self, channel: usize, _: S::u16s, born: S::u16s) -> S::u16s {
        born & (u16::from(self.0.channels()[channel]) | ALIVE)
    }
}

/// A third of 2^16, and 8/3 more. A sum of three parents is at least 3 × `ALIVE`, so that excess adds
/// just over a half to the product, and cutting off its fraction then rounds to nearest.
const ROUNDING_THIRD: u16 = ((0x1_0000 + 8) / 3) as u16;

/// `Rgb::mean` where every birth has three parents. A third of their count is the new cell's own.
#[derive(Clone, Copy)]
pub struct MeanOfThree;

impl<S: Simd> Mixer<S> for MeanOfThree {
    #[inline(always)]
    fn weight(self, born: S::u16s, _: S::u8s) -> S::u16s {
        born & ROUNDING_THIRD
    }

    #[inline(always)]
    fn newborn(self, _: usize, sum: S::u16s, third: S::u16s) -> S::u16s {
        scale::<S>(sum, third)
    }
}

/// `Rgb::mean` for any number of parents.
#[derive(Clone, Copy)]
pub struct Mean<S: Simd> {
    /// By the number of parents, the two bytes of half its reciprocal.
    reciprocals: [S::u16s; 2],
}

impl<S: Simd> Mean<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let bytes = |parents: u32| 0x8000u32.div_ceil(parents.max(1)).to_le_bytes();
        Self { reciprocals: [table(simd, |parents| bytes(parents)[0]), table(simd, |parents| bytes(parents)[1])] }
    }
}

impl<S: Simd> Mixer<S> for Mean<S> {
    #[inline(always)]
    fn weight(self, born: S::u16s, count: S::u8s) -> S::u16s {
        let [low, high] = self.reciprocals;
        born & (low.swizzle_dyn_within_blocks(count) & 0xff | high.swizzle_dyn_within_blocks(count) << 8)
    }

    #[inline(always)]
    fn newborn(self, _: usize, sum: S::u16s, reciprocal: S::u16s) -> S::u16s {
        let parents = sum >> COUNT_SHIFT;
        let sum = sum & (ALIVE - 1);
        let floor = scale::<S>(sum + sum, reciprocal);
        let rest = sum - floor * parents;
        let mean = (rest + rest + (floor & 1)).simd_gt(parents).select(floor + 1, floor);
        reciprocal.simd_eq(0).select(reciprocal, mean | ALIVE)
    }
}

/// Sixteen bytes, in each block of a vector.
#[inline(always)]
fn table<S: Simd>(simd: S, entry: impl Fn(u32) -> u8) -> S::u16s {
    S::u8s::block_splat(fearless_simd::u8x16::from_fn(simd, |index| entry(index as u32))).bitcast()
}

/// Multiplies by a fraction of 2^16. The compiler makes one instruction of the loop.
#[inline(always)]
fn scale<S: Simd>(mut lanes: S::u16s, fraction: S::u16s) -> S::u16s {
    for (lane, &fraction) in lanes.as_mut_slice().iter_mut().zip(fraction.as_slice()) {
        *lane = ((u32::from(*lane) * u32::from(fraction)) >> 16) as u16;
    }
    lanes
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    fn child<S: Simd>(simd: S, mixer: impl Mixer<S>, parents: u16, sum: u16) -> u16 {
        let sum = S::u16s::splat(simd, parents * ALIVE + sum);
        let dead = S::u16s::splat(simd, 0);
        Fates::new(simd, "B12345678/S".parse().unwrap()).of(mixer, sum, dead).next(mixer, 0, sum, dead).as_slice()[0]
    }

    #[test]
    fn vectors_give_the_mean_for_every_sum_of_any_parents() {
        for (parents, sum) in (1..=8u16).flat_map(|parents| (0..=255 * parents).map(move |sum| (parents, sum))) {
            let reds = (0..parents).map(|parent| Rgb(sum.saturating_sub(255 * parent).min(255).into()));
            let expected = Rgb::mean(reds).0 as u16 | ALIVE;
            dispatch!(Level::new(), simd => {
                assert_eq!(child(simd, Mean::new(simd), parents, sum), expected);
                assert!(parents != 3 || child(simd, MeanOfThree, parents, sum) == expected);
            });
        }
    }
}
