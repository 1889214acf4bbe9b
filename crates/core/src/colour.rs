//! The colours of cells, and the schemes that hand them out.

use std::fmt;
use std::str::FromStr;

use bytemuck::{Pod, Zeroable};

use crate::error::{Error, Result, refuse};

/// An 8-bit colour, packed with red in the low byte as the shaders have it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable, serde::Serialize, serde::Deserialize)]
#[repr(transparent)]
pub struct Rgb(pub u32);

impl Rgb {
    pub const BLACK: Self = Self::new([0, 0, 0]);
    /// A black cell has no colour of its own, so this is the darkest that a soup can give one.
    pub const DARKEST: Self = Self::new([1, 1, 1]);
    pub const RED: Self = Self::new([255, 0, 0]);
    /// The steps round the colour wheel: 255 between each pair of its six corners.
    pub const HUES: u32 = 6 * 255;

    #[inline]
    pub const fn new([red, green, blue]: [u8; 3]) -> Self {
        Self(u32::from_le_bytes([red, green, blue, 0]))
    }

    /// Takes a colour that is written as 0xRRGGBB.
    pub const fn of_hex(rgb: u32) -> Self {
        Self(rgb.swap_bytes() >> 8)
    }

    #[inline]
    pub fn channels(self) -> [u8; 3] {
        let [red, green, blue, _] = self.0.to_le_bytes();
        [red, green, blue]
    }

    /// Writes it as `#rrggbb`.
    pub fn hex(self) -> String {
        let [red, green, blue] = self.channels();
        format!("#{red:02x}{green:02x}{blue:02x}")
    }

    /// The fully saturated colour `step` steps round the wheel from red.
    #[inline]
    pub fn hue(step: u32) -> Self {
        Self::new([0, 1020, 510].map(|turn: u32| {
            let from_opposite = ((step + turn) % Self::HUES).abs_diff(765);
            (from_opposite.clamp(255, 510) - 255) as u8
        }))
    }

    /// The mean of each channel. Ties go to even, so that a world neither darkens nor brightens.
    #[inline]
    pub fn mean(colours: impl IntoIterator<Item = Self>) -> Self {
        let mut sums = [0; 3];
        let mut count = 0;
        for channels in colours.into_iter().map(Self::channels) {
            sums = [0, 1, 2].map(|i| sums[i] + u32::from(channels[i]));
            count += 1;
        }
        Self::new(sums.map(|sum: u32| {
            let floor = sum / count;
            (floor + u32::from(2 * (sum % count) + floor % 2 > count)) as u8
        }))
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.channels();
        write!(f, "{red},{green},{blue}")
    }
}

impl FromStr for Rgb {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers: Result<Vec<_>, _> = text.split(',').map(|n| n.trim().parse::<u8>()).collect();
        match numbers.as_deref() {
            Ok(&[red, green, blue]) => Ok(Self::new([red, green, blue])),
            _ => refuse!("expected R,G,B, each from 0 to 255, such as 255,128,0"),
        }
    }
}

/// How cells get the colour that they then keep for life.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    serde::Serialize,
    serde::Deserialize,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Scheme {
    /// Every new cell is black.
    #[default]
    Black,
    /// A new cell takes the hue of its generation.
    Rainbow,
    /// A new cell takes one chosen colour.
    Rgb,
    /// A born cell takes the mean colour of its parents.
    Hybrid,
}

/// A scheme with its chosen colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Colouring {
    pub scheme: Scheme,
    pub rgb: Rgb,
}

impl Default for Colouring {
    fn default() -> Self {
        Self { scheme: Scheme::Black, rgb: Rgb::RED }
    }
}

impl Colouring {
    /// The colour of a cell that is put into `generation`.
    #[inline]
    pub fn inserted(self, generation: u64) -> Rgb {
        match self.scheme {
            Scheme::Black => Rgb::BLACK,
            Scheme::Rainbow => Rgb::hue((generation % 255) as u32 * 6),
            Scheme::Rgb | Scheme::Hybrid => self.rgb,
        }
    }

    /// The colour of a cell that is born into `generation`, unless its parents decide.
    #[inline]
    pub fn born(self, generation: u64) -> Option<Rgb> {
        (self.scheme != Scheme::Hybrid).then(|| self.inserted(generation))
    }
}

/// Rounds a number from 0 to 2^23. Unlike a cast, this becomes vector instructions.
#[inline(always)]
pub fn rounded(number: f32) -> u32 {
    const FIRST_WHOLE: f32 = (1 << 23) as f32;
    (number + FIRST_WHOLE).to_bits() - FIRST_WHOLE.to_bits()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mean(reds: &[u8]) -> u8 {
        Rgb::mean(reds.iter().map(|&red| Rgb::new([red, 0, 0]))).channels()[0]
    }

    #[test]
    fn a_mean_rounds_to_nearest_and_ties_to_even() {
        assert_eq!([mean(&[0, 0, 1]), mean(&[0, 1, 1]), mean(&[255; 3])], [0, 1, 255]);
        assert_eq!([mean(&[0, 1]), mean(&[1, 2]), mean(&[2, 3]), mean(&[3, 4])], [0, 2, 2, 4]);
    }

    #[test]
    fn the_wheel_passes_its_six_corners() {
        let corners = [[255, 0, 0], [255, 255, 0], [0, 255, 0], [0, 255, 255], [0, 0, 255], [255, 0, 255]];
        assert_eq!([0, 1, 2, 3, 4, 5].map(|i| Rgb::hue(i * 255).channels()), corners);
    }
}
