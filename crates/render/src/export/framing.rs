//! Which part of the world a picture shows, and how large.

use glam::{DVec2, UVec2};
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::{Lattice, Point, Rect};

use crate::view::{Place, Scale, Shot, Viewport, Water, Zoom, sampling, turned_size};

/// The side that a picture fits within unless the user says otherwise.
const DEFAULT_SIDE: u32 = 2048;
/// Cells are not enlarged beyond this side for a picture that should be small.
const SMALL_SIDE: u32 = 512;
const WIDE_SIDE: u32 = 1920;
/// The cells to show of an open world that has none.
const EMPTY_SIDE: i64 = 128;
const LONGEST_SIDE: i64 = 1 << 20;
const MOST_PIXELS: i64 = 1 << 34;
/// In pixels, less than this is a rounding error.
const ROUNDING: f64 = 1e-9;

/// What the user said about the part of the world to show.
#[derive(Clone, Copy, Debug, Default)]
pub struct Framing {
    pub scale: Option<Scale>,
    pub region: Option<Rect>,
    /// It is in the middle of the picture, in place of the region's own middle.
    pub centre: Option<Place>,
    /// See `Viewport::angle`.
    pub angle: f64,
    /// The picture's size, in pixels.
    pub size: Option<UVec2>,
    /// Whether a small world should get a small picture, as in a GIF.
    pub is_thrifty: bool,
    /// Whether a size that nobody chose must be even, as for video.
    pub is_even: bool,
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
        if self.centre.is_none() && self.angle == 0.0 {
            return self.viewport_of(region, lattice);
        }
        let upright = self.viewport_of(Rect::at(region.min, turned_size(region.size(), self.angle)), lattice)?;
        let centre = self.centre.unwrap_or(Place::middle_of(region));
        Ok(Shot { centre, scale: upright.scale(), lattice, angle: self.angle }.sharp_viewport(upright.size))
    }

    fn viewport_of(self, region: Rect, lattice: Lattice) -> Result<Viewport> {
        if let Some(size) = self.size {
            let fitting = Shot::fitting(region, size, lattice, 0.0);
            return Ok(
                Shot { scale: self.scale.map_or(fitting.scale, |scale| scale.0), ..fitting }.sharp_viewport(size)
            );
        }

        let scale = self.scale.map_or_else(|| self.default_zoom(region).scale(), |scale| scale.0);
        if lattice != Lattice::Square {
            let size = (lattice.extent(region.size()) * scale).ceil().min(DVec2::splat(u32::MAX.into())).as_uvec2();
            if lattice.shown(scale, size) == lattice {
                check_size(size.as_i64vec2())?;
                return Ok(
                    Shot { centre: Place::middle_of(region), scale, lattice, angle: 0.0 }.viewport(self.evened(size))
                );
            }
        }
        let (shift, side) = sampling(scale);
        // The picture starts at the corner of a sample.
        let samples = region.coarse(shift);
        let size = (samples.size().as_dvec2() * side - ROUNDING).ceil().as_i64vec2();
        check_size(size)?;
        Ok(Viewport::new(samples.min, shift, side, DVec2::ZERO, self.evened(size.as_uvec2())))
    }

    pub(super) fn evened(self, size: UVec2) -> UVec2 {
        if self.is_even { size + size % 2 } else { size }
    }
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
