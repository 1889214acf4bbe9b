//! How large cells are shown.

use std::fmt;
use std::str::FromStr;

use glam::UVec2;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::{Point, Rect};

/// There are 2^this pixels to the side of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Zoom(pub i32);

impl Zoom {
    pub const CLOSEST: Self = Self(11);
    /// Far enough to show any world in a few pixels.
    pub const FARTHEST: Self = Self(-60);

    /// Pixels to the side of a cell.
    pub fn scale(self) -> f64 {
        2f64.powi(self.0)
    }

    /// A sample is 2^this pixels a side.
    pub fn magnify(self) -> u32 {
        self.0.max(0).unsigned_abs()
    }

    /// A sample is 2^this cells a side.
    pub fn shift(self) -> u32 {
        self.0.min(0).unsigned_abs()
    }

    /// The pixels that `region` takes, up to `i64::MAX`.
    pub fn pixels(self, region: Rect) -> Point {
        region.coarse(self.shift()).size().saturating_mul(Point::splat(1 << self.magnify()))
    }

    /// The closest zoom, up to `closest`, at which `region` fits.
    pub fn fitting(region: Rect, pixels: UVec2, closest: Self) -> Self {
        let mut zooms = (Self::FARTHEST.0..=closest.0).rev().map(Self);
        zooms.find(|zoom| zoom.pixels(region).cmple(pixels.as_i64vec2()).all()).unwrap_or(Self::FARTHEST)
    }
}

/// Any number of pixels to the side of a cell, as the user reads and types it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale(pub f64);

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (prefix, number) = if self.0 < 1.0 { ("1/", 1.0 / self.0) } else { ("", self.0) };
        let digits = format!("{number:.2}");
        write!(f, "{prefix}{}", digits.trim_end_matches('0').trim_end_matches('.'))
    }
}

impl FromStr for Scale {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |text: &str| text.trim().parse::<f64>().ok().filter(|&number| number > 0.0);
        let (pixels, cells) = text.split_once('/').unwrap_or((text, "1"));
        match number(pixels).zip(number(cells)).map(|(pixels, cells)| pixels / cells) {
            Some(scale) if (Zoom::FARTHEST.scale()..=Zoom::CLOSEST.scale()).contains(&scale) => Ok(Self(scale)),
            _ => refuse!("expected pixels a cell, from 1/2^60 to 2048, such as 4, 2.5 or 1/16"),
        }
    }
}
