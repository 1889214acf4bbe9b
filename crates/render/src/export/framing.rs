//! Which part of the world a picture shows, and how large.

use glam::{DVec2, UVec2};
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::{Lattice, Point, Rect};

use crate::view::{Scale, Viewport, Water, Zoom};

/// The side that a picture fits within unless the user says otherwise.
const DEFAULT_SIDE: u32 = 2048;
/// Cells are not enlarged beyond this side for a picture that should be small.
const SMALL_SIDE: u32 = 512;
const WIDE_SIDE: u32 = 1920;
/// The cells to show of an open world that has none.
const EMPTY_SIDE: i64 = 128;
const LONGEST_SIDE: i64 = 1 << 20;
const MOST_PIXELS: i64 = 1 << 34;
/// In pixels or as an exponent, less than this is a rounding error.
const ROUNDING: f64 = 1e-9;

/// What the user said about the part of the world to show.
#[derive(Clone, Copy, Debug, Default)]
pub struct Framing {
    pub scale: Option<Scale>,
    pub region: Option<Rect>,
    /// The picture's size, in pixels.
    pub size: Option<UVec2>,
    /// Whether a small world should get a small picture, as in a GIF.
    pub is_thrifty: bool,
    /// Whether a size that nobody chose must be even, as for video.
    pub is_even: bool,
}

/// A point of the world, to a fraction of a cell wherever it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    cell: Point,
    /// It is measured in cells.
    beyond: DVec2,
}

impl Place {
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

/// Where a camera stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    pub centre: Place,
    /// Pixels to the side of a cell.
    pub scale: f64,
    pub lattice: Lattice,
}

impl Shot {
    /// All of `region`, as large as it fits.
    pub fn fitting(region: Rect, size: UVec2, lattice: Lattice) -> Self {
        let scale =
            lattice.fitting_scale(region.size(), size.as_dvec2()).clamp(Zoom::FARTHEST.scale(), Zoom::CLOSEST.scale());
        Self { centre: Place::middle_of(region), scale, lattice }
    }

    pub fn viewport(self, size: UVec2) -> Viewport {
        let (shift, side) = sampling(self.scale);
        let square = self.centre.cell >> shift;
        let within = (self.centre.cell - (square << shift)).as_dvec2() + self.centre.beyond;
        Viewport::new(square, shift, side, within * self.scale - size.as_dvec2() / 2.0, size).on(self.lattice)
    }
}

impl Framing {
    pub fn region(self, extent: Option<Rect>) -> Rect {
        self.region.or(extent).unwrap_or(Rect::centred(Point::splat(EMPTY_SIDE)))
    }

    /// The size for a camera that has no region to take its shape from.
    pub fn wide_size(self) -> UVec2 {
        let width = if self.is_thrifty { SMALL_SIDE } else { WIDE_SIDE };
        self.size.unwrap_or(UVec2::new(width, width * 9 / 16))
    }

    fn default_zoom(self, region: Rect) -> Zoom {
        let fitting = |side: u32| Zoom::fitting(region, UVec2::splat(side), Zoom::CLOSEST);
        if self.is_thrifty {
            fitting(DEFAULT_SIDE).min(fitting(SMALL_SIDE).max(Zoom(0)))
        } else {
            fitting(DEFAULT_SIDE)
        }
    }

    /// `extent` is what to show if no region was given.
    pub fn viewport(self, extent: Option<Rect>, lattice: Lattice) -> Result<Viewport> {
        let region = self.region(extent);
        if let Some(size) = self.size {
            let fitting = Shot::fitting(region, size, lattice);
            let viewport = Shot { scale: self.scale.map_or(fitting.scale, |scale| scale.0), ..fitting }.viewport(size);
            if viewport.lattice != Lattice::Square {
                return Ok(viewport);
            }
            let Viewport { sample_grid, side, offset, .. } = viewport;
            // At a whole zoom, the offset is rounded to a pixel so that cells stay sharp.
            let offset = if side.fract() == 0.0 { offset.round() } else { offset };
            return Ok(Viewport::new(sample_grid.area.min, sample_grid.shift, side, offset, size));
        }

        let scale = self.scale.map_or_else(|| self.default_zoom(region).scale(), |scale| scale.0);
        if lattice != Lattice::Square {
            let size = (lattice.extent(region.size()) * scale).ceil().min(DVec2::splat(u32::MAX.into())).as_uvec2();
            if lattice.shown(scale, size) == lattice {
                check_size(size.as_i64vec2())?;
                return Ok(Shot { centre: Place::middle_of(region), scale, lattice }.viewport(self.evened(size)));
            }
        }
        let (shift, side) = sampling(scale);
        // The picture starts at the corner of a sample.
        let samples = region.coarse(shift);
        let size = (samples.size().as_dvec2() * side - ROUNDING).ceil().as_i64vec2();
        check_size(size)?;
        Ok(Viewport::new(samples.min, shift, side, DVec2::ZERO, self.evened(size.as_uvec2())))
    }

    fn evened(self, size: UVec2) -> UVec2 {
        if self.is_even { size + size % 2 } else { size }
    }
}

/// The shift and the side in pixels of the largest samples that are no larger than pixels, or else of cells.
fn sampling(scale: f64) -> (u32, f64) {
    let shift = (-scale.log2() + ROUNDING).floor().max(0.0) as u32;
    (shift, scale * Zoom(shift as i32).scale())
}

/// Reads `1920x1080`.
pub fn parse_size(text: &str) -> Result<UVec2> {
    let side = |text: &str| text.trim().parse::<u32>().ok().filter(|&side| side > 0);
    let Some((Some(width), Some(height))) =
        text.split_once(['x', 'X', '×']).map(|(width, height)| (side(width), side(height)))
    else {
        refuse!("a size is a width and a height in pixels, such as 1920x1080");
    };
    let size = UVec2::new(width, height);
    check_size(size.as_i64vec2()).map(|()| size)
}

pub fn check_size(Point { x: width, y: height }: Point) -> Result<()> {
    if width.max(height) > LONGEST_SIDE || width * height > MOST_PIXELS {
        return Err(Error::PictureTooLarge(format!(
            "a picture of {width}×{height} pixels is beyond the limit of 2^20 a side and 2^34 in all"
        )));
    }
    Ok(())
}

/// Water and trails have a limit of their own, because they are kept for the whole picture.
pub fn check_remembered(viewport: Viewport) -> Result<()> {
    let UVec2 { x: width, y: height } = viewport.sample_grid.size();
    let limit = Water::LONGEST_SIDE;
    if width.max(height) > limit {
        let message = format!(
            "water or trails for {width}×{height} cells or groups of them are beyond the limit of {limit} a side"
        );
        return Err(Error::PictureTooLarge(message));
    }
    Ok(())
}
