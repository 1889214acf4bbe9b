//! The colour of a cell that is born.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, u8x16, u16x8, u32x4};
use teralife_core::colour::Rgb;

use super::canvas::{STRIDE, TO_BLACK};

pub trait Mixer: Copy {
    /// `canvas` starts at the corner of the 3×3 square around the birth. `square` has its live cells, row by row.
    fn newborn<S: Simd>(self, simd: S, canvas: &[Rgb], square: usize) -> Rgb;
}

/// For each square, the positions of its live cells from its corner. After the last, they lead to black.
static PARENTS: [[u16; 8]; 512] = {
    let mut table = [[TO_BLACK; 8]; 512];
    let mut square = 0;
    while square < 512 {
        let mut count = 0;
        let mut left: usize = square & 0o757;
        while left != 0 {
            let cell = left.trailing_zeros() as usize;
            table[square][count] = (cell / 3 * STRIDE + cell % 3) as u16;
            count += 1;
            left &= left - 1;
        }
        square += 1;
    }
    table
};

/// The same colour for all.
#[derive(Clone, Copy)]
pub struct Fixed(pub Rgb);

impl Mixer for Fixed {
    #[inline(always)]
    fn newborn<S: Simd>(self, _: S, _: &[Rgb], _: usize) -> Rgb {
        self.0
    }
}

/// `Rgb::mean` where every birth has three parents.
#[derive(Clone, Copy)]
pub struct MeanOfThree;

impl Mixer for MeanOfThree {
    #[inline(always)]
    fn newborn<S: Simd>(self, simd: S, canvas: &[Rgb], square: usize) -> Rgb {
        /// A third, in 2^16ths. It is near enough for every sum, and a third never ends on a tie.
        const THIRD: u32 = 0x1_0000 / 3 + 1;
        let mut channels = sum(simd, canvas, &PARENTS[square][..3]) + 1;
        // The compiler makes one instruction of this.
        for channel in channels.as_mut_slice() {
            *channel = ((u32::from(*channel) * THIRD) >> 16) as u16;
        }
        colour_of(channels)
    }
}

/// `Rgb::mean` for any number of parents.
#[derive(Clone, Copy)]
pub struct Mean;

impl Mixer for Mean {
    #[inline(always)]
    fn newborn<S: Simd>(self, simd: S, canvas: &[Rgb], square: usize) -> Rgb {
        /// A float of this size has no fraction. So adding it rounds, ties to even, into the lowest bits.
        const NO_FRACTION: f32 = (1 << 23) as f32;
        let sums: f32x4<S> = sum(simd, canvas, &PARENTS[square]).widen().0.to_float();
        let channels: u32x4<S> = (sums / square.count_ones() as f32 + NO_FRACTION).bitcast::<u32x4<S>>() & 0xff;
        colour_of(channels.relaxed_narrow(channels))
    }
}

/// A channel a lane.
#[inline(always)]
fn sum<S: Simd>(simd: S, canvas: &[Rgb], positions: &[u16]) -> u16x8<S> {
    let mut sums = u16x8::splat(simd, 0);
    for &position in positions {
        let colour: u8x16<S> = u32x4::simd_from(simd, [canvas[position as usize].0, 0, 0, 0]).bitcast();
        sums += colour.widen().0;
    }
    sums
}

#[inline(always)]
fn colour_of<S: Simd>(channels: u16x8<S>) -> Rgb {
    Rgb(channels.relaxed_narrow(channels).bitcast::<u32x4<S>>()[0])
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn vectors_give_the_mean_for_every_sum_of_any_parents() {
        let mut canvas = vec![Rgb::BLACK; 1 << 16];
        for square in (1..512usize).filter(|square| square & 0o020 == 0) {
            let cells = (0..9).filter(|cell| square >> cell & 1 == 1).map(|cell| cell / 3 * STRIDE + cell % 3);
            for sum in 0..=255 * square.count_ones() {
                for (parent, cell) in (0..).zip(cells.clone()) {
                    let red = sum.saturating_sub(255 * parent).min(255) as u8;
                    canvas[cell] = Rgb::new([red, !red, red / 3]);
                }
                let expected = Rgb::mean(cells.clone().map(|cell| canvas[cell]));
                dispatch!(Level::new(), simd => {
                    assert_eq!(Mean.newborn(simd, &canvas, square), expected);
                    assert!(square.count_ones() != 3 || MeanOfThree.newborn(simd, &canvas, square) == expected);
                });
            }
        }
    }
}
