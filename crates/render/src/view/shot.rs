//! Where a camera stands, to a fraction of a pixel, so that a film can glide.

use std::fmt;
use std::str::FromStr;

use glam::{DVec2, UVec2};
use serde::{Deserialize, Serialize};
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::{Lattice, Point, Rect};

use super::viewport::turned_size;
use super::{Viewport, Zoom};

/// As an exponent, less than this is a rounding error.
const ROUNDING: f64 = 1e-9;
/// A place is written to this many decimals.
const DECIMALS: usize = 6;

/// A point of the world, to a fraction of a cell wherever it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub(super) cell: Point,
    /// It is measured in cells, from that one's top left corner.
    pub(super) beyond: DVec2,
}

impl Place {
    /// The top left corner of a cell.
    pub fn at(cell: Point) -> Self {
        Self { cell, beyond: DVec2::ZERO }
    }

    pub fn middle_of(region: Rect) -> Self {
        Self { cell: region.min + region.size() / 2, beyond: (region.size() % 2).as_dvec2() / 2.0 }
    }

    pub fn moved(self, cells: DVec2) -> Self {
        let beyond = self.beyond + cells;
        // There is room for the samples around it.
        let limit = Point::splat(1 << 62);
        Self {
            cell: self.cell.saturating_add(beyond.floor().as_i64vec2()).clamp(-limit, limit),
            beyond: beyond - beyond.floor(),
        }
    }

    pub fn way_to(self, other: Self) -> DVec2 {
        other.cell.saturating_sub(self.cell).as_dvec2() + other.beyond - self.beyond
    }
}

/// It is written as `--centre` takes it, and exactly however far out it is.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let one = 10i128.pow(DECIMALS as u32);
        let [x, y] = [0, 1].map(|axis| {
            let parts = i128::from(self.cell[axis]) * one + (self.beyond[axis] * one as f64).round() as i128;
            let digits =
                format!("{}{}.{:0DECIMALS$}", if parts < 0 { "-" } else { "" }, parts.abs() / one, parts.abs() % one);
            digits.trim_end_matches('0').trim_end_matches('.').to_string()
        });
        write!(f, "{x},{y}")
    }
}

impl FromStr for Place {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let coordinate = |text: &str| {
            let (whole, decimals) = text.trim().split_once('.').unwrap_or((text.trim(), ""));
            let fraction: f64 = format!("0.{decimals}").parse().ok().filter(|&fraction| fraction <= 1.0)?;
            Some((whole.parse().ok()?, if whole.starts_with('-') { -fraction } else { fraction }))
        };
        match text.split_once(',').and_then(|(x, y)| coordinate(x).zip(coordinate(y))) {
            Some(((x, right), (y, down))) if Rect::EVERYWHERE.contains(Point::new(x, y)) => {
                Ok(Self::at(Point::new(x, y)).moved(DVec2::new(right, down)))
            }
            _ => refuse!("a place is two numbers within ±2^60, such as 120,-45.5"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shot {
    pub centre: Place,
    /// Pixels to the side of a cell.
    pub scale: f64,
    pub lattice: Lattice,
    /// See `Viewport::angle`.
    pub angle: f64,
}

impl Shot {
    /// All of `region`, as large as it fits.
    pub fn fitting(region: Rect, size: UVec2, lattice: Lattice, angle: f64) -> Self {
        let scale = lattice.fitting_scale(turned_size(region.size(), angle), size.as_dvec2());
        let scale = scale.clamp(Zoom::FARTHEST.scale(), Zoom::CLOSEST.scale());
        Self { centre: Place::middle_of(region), scale, lattice, angle }
    }

    pub fn viewport(self, size: UVec2) -> Viewport {
        let (shift, side) = sampling(self.scale);
        let square = self.centre.cell >> shift;
        let within = (self.centre.cell - (square << shift)).as_dvec2() + self.centre.beyond;
        let offset = within * self.scale - size.as_dvec2() / 2.0;
        Viewport::new(square, shift, side, offset, size).on(self.lattice, self.angle)
    }

    /// The same, but at a whole zoom it is rounded to a pixel, so that cells stay sharp.
    pub fn sharp_viewport(self, size: UVec2) -> Viewport {
        match self.viewport(size) {
            viewport @ Viewport { sample_grid, side, offset, .. } if viewport.is_upright() && side.fract() == 0.0 => {
                Viewport::new(sample_grid.area.min, sample_grid.shift, side, offset.round(), size)
            }
            viewport => viewport,
        }
    }

    /// Where a place shows in a picture of this size.
    pub fn pixel_of(self, place: Place, size: UVec2) -> DVec2 {
        let to_screen = self.lattice.shown(self.scale, size).to_screen_at(self.angle);
        to_screen * self.centre.way_to(place) * self.scale + size.as_dvec2() / 2.0
    }
}

/// The shift and the side in pixels of the largest samples that are no larger than pixels, or else of cells.
pub fn sampling(scale: f64) -> (u32, f64) {
    let shift = (-scale.log2() + ROUNDING).floor().max(0.0) as u32;
    (shift, scale * Zoom(shift as i32).scale())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_read_and_written_exactly_however_far_out_it_is() {
        for text in ["0,0", "-0.25,10", "1152921504606846000.125,-1152921504606846000.75"] {
            assert_eq!(text.parse::<Place>().unwrap().to_string(), text);
        }
        assert_eq!(" -1.5, 2.".parse::<Place>().unwrap(), Place::at(Point::new(-1, 2)).moved(DVec2::new(-0.5, 0.0)));
        for text in ["1", "1,2,3", "1.5e3,0", "1.-5,0", "9999999999999999999,0", "nan,0"] {
            assert!(text.parse::<Place>().is_err(), "{text}");
        }
    }
}
