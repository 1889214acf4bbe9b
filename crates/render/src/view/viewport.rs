//! Which cells a rectangle of pixels shows.

use std::ops::Range;

use glam::{DMat2, DVec2, UVec2};
use teralife_core::geometry::{Lattice, Point, Rect};
use teralife_engine::SampleGrid;

use super::{Place, Shot, Zoom};

/// Less of a sample than this is a rounding error.
const SLIVER: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Viewport {
    /// The samples in view.
    pub sample_grid: SampleGrid,
    /// The side of a sample, in pixels. It is at least a half.
    pub side: f64,
    /// The picture's corner, in pixels from that of the first sample.
    pub offset: DVec2,
    pub size: UVec2,
    pub lattice: Lattice,
    /// The world is turned clockwise by so many degrees.
    pub angle: f64,
}

/// The columns and rows of an upright box around so many that are turned.
pub fn turned_size(cells: Point, angle: f64) -> Point {
    if angle == 0.0 {
        return cells;
    }
    (Lattice::Square.to_screen_at(angle).abs() * cells.as_dvec2() - SLIVER)
        .ceil()
        .as_i64vec2()
        .min(Point::splat(1 << 61))
}

impl Viewport {
    /// Its corner is `offset` pixels, which may be many or negative, from that of the sample `square`.
    pub fn new(square: Point, shift: u32, side: f64, offset: DVec2, size: UVec2) -> Self {
        let skipped = (offset / side + SLIVER).floor();
        let offset = (offset - skipped * side).max(DVec2::ZERO);
        let count = ((offset + size.as_dvec2()) / side - SLIVER).ceil().as_i64vec2();
        let area = Rect::at(square + skipped.as_i64vec2(), count);
        Self { sample_grid: SampleGrid { area, shift }, side, offset, size, lattice: Lattice::Square, angle: 0.0 }
    }

    /// Turns an upright view about its middle, and makes it one of this lattice if it is close enough to show that.
    pub fn on(self, lattice: Lattice, angle: f64) -> Self {
        let new = Self { lattice: lattice.shown(self.scale(), self.size), angle: angle.rem_euclid(360.0), ..self };
        if new.is_upright() {
            return self;
        }
        let half = self.size.as_dvec2() / 2.0;
        let offset = new.to_screen() * (self.offset + half) - half;
        let area = new.lattice.cells_under(new.angle, offset / self.side, self.size.as_dvec2() / self.side);
        Self {
            sample_grid: SampleGrid { area: area.moved(self.sample_grid.area.min), ..self.sample_grid },
            offset: offset - new.to_screen() * area.min.as_dvec2() * self.side,
            ..new
        }
    }

    /// `zoom.pixels(region)` must fit in 32 bits.
    pub fn of_region(region: Rect, zoom: Zoom) -> Self {
        let side = zoom.max(Zoom(0)).scale();
        Self::new(region.min >> zoom.shift(), zoom.shift(), side, DVec2::ZERO, zoom.pixels(region).as_uvec2())
    }

    /// Pixels to the side of a cell.
    pub fn scale(self) -> f64 {
        self.side / Zoom(self.sample_grid.shift as i32).scale()
    }

    /// Whether its cells are squares, in rows and columns that follow those of the pixels.
    pub fn is_upright(self) -> bool {
        self.lattice == Lattice::Square && self.angle == 0.0
    }

    pub fn to_screen(self) -> DMat2 {
        self.lattice.to_screen_at(self.angle)
    }

    /// Whether each pixel lies within one sample.
    pub fn is_sharp(self) -> bool {
        self.is_upright() && self.side.fract() == 0.0 && self.offset.fract() == DVec2::ZERO
    }

    /// The same samples, as squares of so many pixels a side.
    pub fn magnified(self, side: u32) -> Self {
        Self {
            side: side.into(),
            offset: DVec2::ZERO,
            size: self.sample_grid.size() * side,
            lattice: Lattice::Square,
            angle: 0.0,
            ..self
        }
    }

    /// Samples that are enough for these rows of pixels, unless the world is turned.
    pub fn samples_under(self, rows: Range<u32>) -> SampleGrid {
        let Rect { min, max } = self.sample_grid.area;
        let (height, overhang) = (self.side * self.lattice.to_screen().y_axis.y, self.lattice.overhang().y);
        let row_at = |pixel: u32, beyond: f64| min.y + ((f64::from(pixel) + self.offset.y) / height + beyond) as i64;
        let area = Rect::new(
            min.with_y(row_at(rows.start, -overhang)),
            max.with_y((row_at(rows.end, overhang) + 1).min(max.y)),
        );
        SampleGrid { area, ..self.sample_grid }
    }

    /// Where a camera stands that sees this.
    pub fn shot(self) -> Shot {
        let corner = Place::at(self.sample_grid.area.min.saturating_mul(Point::splat(1 << self.sample_grid.shift)));
        let way = self.to_screen().inverse() * (self.offset + self.size.as_dvec2() / 2.0) / self.scale();
        Shot { centre: corner.moved(way), scale: self.scale(), lattice: self.lattice, angle: self.angle }
    }

    /// The first cell in view.
    pub fn corner(self) -> Point {
        self.sample_grid.area.min << self.sample_grid.shift
    }
}
