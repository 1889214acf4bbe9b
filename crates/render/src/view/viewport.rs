//! Which cells a rectangle of pixels shows.

use std::ops::Range;

use glam::{DVec2, UVec2};
use teralife_core::geometry::{Lattice, Point, Rect};
use teralife_engine::SampleGrid;

use super::Zoom;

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
}

impl Viewport {
    /// Its corner is `offset` pixels, which may be many or negative, from that of the sample `square`.
    pub fn new(square: Point, shift: u32, side: f64, offset: DVec2, size: UVec2) -> Self {
        let skipped = (offset / side + SLIVER).floor();
        let offset = (offset - skipped * side).max(DVec2::ZERO);
        let count = ((offset + size.as_dvec2()) / side - SLIVER).ceil().as_i64vec2();
        let area = Rect::at(square + skipped.as_i64vec2(), count);
        Self { sample_grid: SampleGrid { area, shift }, side, offset, size, lattice: Lattice::Square }
    }

    /// Makes a view of squares one of this lattice, with the same middle, if it is close enough to show that.
    pub fn on(self, lattice: Lattice) -> Self {
        let lattice = lattice.shown(self.scale(), self.size);
        if lattice == Lattice::Square {
            return self;
        }
        let half = self.size.as_dvec2() / 2.0;
        let offset = lattice.to_screen() * (self.offset + half) - half;
        let cells = lattice.cells_under(offset / self.side, self.size.as_dvec2() / self.side);
        Self {
            sample_grid: SampleGrid { area: cells.moved(self.corner()), shift: 0 },
            offset: offset - lattice.to_screen() * cells.min.as_dvec2() * self.side,
            lattice,
            ..self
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

    /// Whether each pixel lies within one sample.
    pub fn is_sharp(self) -> bool {
        self.lattice == Lattice::Square && self.side.fract() == 0.0 && self.offset.fract() == DVec2::ZERO
    }

    /// The same samples, as squares of so many pixels a side.
    pub fn magnified(self, side: u32) -> Self {
        Self {
            side: side.into(),
            offset: DVec2::ZERO,
            size: self.sample_grid.size() * side,
            lattice: Lattice::Square,
            ..self
        }
    }

    /// Samples that are enough for these rows of pixels.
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

    /// The first cell in view.
    pub fn corner(self) -> Point {
        self.sample_grid.area.min << self.sample_grid.shift
    }
}
