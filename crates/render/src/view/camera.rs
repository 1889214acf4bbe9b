//! Panning and zooming.
//!
//! A camera's place is a fixed-point number, and pixels are measured from the cell there, so it is exact
//! anywhere in the world. That cell's corner is on a whole pixel, which keeps cells sharp at whole zooms.
//! A view of hexagons or triangles is that of squares, slanted or narrowed about its middle, and so is a turned one.

use glam::{DMat2, DVec2, IVec2, UVec2};
use teralife_core::geometry::{FARTHEST, Lattice, Point, Rect};

use super::viewport::turned_size;
use super::{Shot, Viewport, Zoom};

/// A camera keeps its place to this many binary digits of a cell.
const FRACTION: u32 = 32;
const CELL: f64 = (1u64 << FRACTION) as f64;
/// Rounding errors are smaller than this, in pixels or as a share of a scale.
const ROUNDING: f64 = 1e-4;
/// The share of the view that a region takes when it fills it.
const FULL: f64 = 0.96;
/// From this many pixels a cell, rounding a scale down to a whole one wastes little of the view.
const ROUNDED_SCALE: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Camera {
    /// Pixels to the side of a cell.
    scale: f64,
    /// The view's size, in pixels. Changing it keeps the centre in place.
    pub size: UVec2,
    /// The centre, in fractions of a cell.
    centre: [i128; 2],
    /// The shape of the cells in a close view.
    pub lattice: Lattice,
    /// The world is turned clockwise by so many degrees, from 0 up to 360.
    angle: f64,
    /// Controls float over this many pixels along the view's edges, so `fill` keeps them clear.
    pub margin: u32,
    /// The screen's pixels to a point.
    pub density: f64,
}

/// The sample at the centre of the view, from which pixels are measured.
struct Anchor {
    square: Point,
    /// The pixel at its corner.
    pixel: DVec2,
    /// A sample's side, in pixels.
    side: f64,
}

fn middle(region: Rect) -> [i128; 2] {
    [0, 1].map(|axis| (i128::from(region.min[axis]) + i128::from(region.max[axis])) << (FRACTION - 1))
}

impl Camera {
    /// The largest scale.
    pub const CLOSEST: f64 = 64.0;

    pub fn new(zoom: Zoom, size: UVec2) -> Self {
        Self {
            scale: zoom.scale(),
            size,
            centre: [0; 2],
            lattice: Lattice::Square,
            angle: 0.0,
            margin: 0,
            density: 1.0,
        }
    }

    /// The shape of the cells at this scale.
    pub fn shown_lattice(&self) -> Lattice {
        self.lattice.shown(self.scale, self.size.max(UVec2::ONE))
    }

    pub fn angle(&self) -> f64 {
        self.angle
    }

    pub fn set_angle(&mut self, degrees: f64) {
        self.angle = degrees.rem_euclid(360.0);
    }

    /// See `Viewport::is_upright`.
    pub fn is_upright(&self) -> bool {
        self.shown_lattice() == Lattice::Square && self.angle == 0.0
    }

    /// Takes a step between places to one on the screen, at one pixel a cell.
    pub fn to_screen(&self) -> DMat2 {
        self.shown_lattice().to_screen_at(self.angle)
    }

    pub fn stand_at(&mut self, Shot { centre, scale, angle, .. }: Shot) {
        self.set_scale(scale);
        self.set_angle(angle);
        self.set_centre(
            [0, 1].map(|axis| (i128::from(centre.cell[axis]) << FRACTION) + (centre.beyond[axis] * CELL) as i128),
        );
    }

    /// Applies a linear map to a pixel, about the middle of the view.
    fn about_middle(&self, map: DMat2, pixel: DVec2) -> DVec2 {
        let middle = self.size.max(UVec2::ONE).as_dvec2() / 2.0;
        if self.is_upright() { pixel } else { middle + map * (pixel - middle) }
    }

    /// Pixels to the side of a cell.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// The power of two that is nearest to the scale. Pictures are sampled for that.
    pub fn zoom(&self) -> Zoom {
        Zoom(self.scale.log2().round() as i32)
    }

    pub fn set_scale(&mut self, scale: f64) {
        self.scale = scale.clamp(Zoom::FARTHEST.scale(), Self::CLOSEST);
        for sharp in [self.scale.round(), self.zoom().scale()] {
            if (self.scale / sharp - 1.0).abs() < ROUNDING {
                self.scale = sharp;
            }
        }
    }

    fn set_centre(&mut self, centre: [i128; 2]) {
        let limit = i128::from(FARTHEST) << FRACTION;
        self.centre = centre.map(|place| place.clamp(-limit, limit));
    }

    /// Shows all of `region` at a power of two, no closer than `closest`.
    pub fn fit(&mut self, region: Rect, closest: Zoom) {
        let zoom = Zoom::fitting(region, self.size, closest);
        self.scale = zoom.scale();
        self.centre = middle(region.coarse(zoom.shift())).map(|place| place << zoom.shift());
    }

    /// Shows all of `region` as large as it fits, up to the scale `closest`.
    pub fn fill(&mut self, region: Rect, closest: f64) {
        let size = self.size.as_dvec2();
        let room = (size - 2.0 * f64::from(self.margin)).clamp(size / 2.0, FULL * size);
        let scale = self.lattice.fitting_scale(turned_size(region.size(), self.angle), room).min(closest);
        self.set_scale(if scale >= ROUNDED_SCALE { scale.floor() } else { scale });
        self.look_at(region);
    }

    /// `round` takes the scale's exponent to a whole one.
    pub fn round_to_power_of_two(&mut self, round: fn(f64) -> f64) {
        self.set_scale(round(self.scale().log2()).exp2());
    }

    /// Shows as much of `region` as leaves nothing else in view.
    pub fn cover(&mut self, region: Rect) {
        self.set_scale((self.size.as_dvec2() / region.size().as_dvec2()).max_element());
        self.look_at(region);
    }

    pub fn look_at(&mut self, region: Rect) {
        self.set_centre(middle(region));
    }

    /// Looks at a point of a cell, which is given in shares of its side.
    pub fn look_within(&mut self, cell: Point, point: [f64; 2]) {
        let fraction = |axis: usize| (point[axis].clamp(0.0, 1.0) * CELL) as i128;
        self.set_centre([0, 1].map(|axis| (i128::from(cell[axis]) << FRACTION) + fraction(axis)));
    }

    /// Where in the central cell the centre is, as `look_within` takes it.
    pub fn within_cell(&self) -> [f64; 2] {
        self.centre.map(|place| place.rem_euclid(1 << FRACTION) as f64 / CELL)
    }

    /// Moves as little as brings the middle of `region` within `slack` cells of the centre.
    pub fn trail(&mut self, region: Rect, slack: i64) {
        let target = middle(region);
        let slack = i128::from(slack) << FRACTION;
        self.set_centre([0, 1].map(|axis| self.centre[axis].clamp(target[axis] - slack, target[axis] + slack)));
    }

    /// Moves by `shift` for each `period` in `generations`. On a torus, `wraps` is the grid.
    pub fn travel(&mut self, shift: Point, period: u64, generations: i128, wraps: Option<Rect>) {
        let place = |axis: usize| {
            let moved = self.centre[axis] + ((generations * i128::from(shift[axis])) << FRACTION) / i128::from(period);
            let Some(grid) = wraps else { return moved };
            let edge = i128::from(grid.min[axis]) << FRACTION;
            edge + (moved - edge).rem_euclid(i128::from(grid.size()[axis]) << FRACTION)
        };
        self.set_centre([0, 1].map(place));
    }

    /// Moves the view, so that the world seems to go the other way.
    pub fn pan(&mut self, pixels: IVec2) {
        let fractions = (self.to_screen().inverse() * pixels.as_dvec2() * CELL / self.scale).round();
        self.set_centre([0, 1].map(|axis| self.centre[axis] + fractions[axis] as i128));
    }

    /// Multiplies the scale, and keeps what is under the pixel `fixed` there.
    pub fn zoom_at(&mut self, factor: f64, fixed: IVec2) {
        let from_centre = fixed - (self.size / 2).as_ivec2();
        self.pan(from_centre);
        self.set_scale(self.scale * factor);
        self.pan(-from_centre);
    }

    /// Zooms in by 2^`steps`.
    pub fn zoom_by(&mut self, steps: i32) {
        self.set_scale(self.scale * Zoom(steps).scale());
    }

    fn anchor(&self) -> Anchor {
        let shift = self.zoom().shift();
        let bits = FRACTION + shift;
        let side = self.scale * Zoom(shift as i32).scale();
        let within = DVec2::from(self.centre.map(|place| place.rem_euclid(1 << bits) as f64 / (1i128 << bits) as f64));
        Anchor {
            square: self.centre.map(|place| (place >> bits) as i64).into(),
            pixel: (self.size / 2).as_dvec2() - (within * side + ROUNDING).floor(),
            side,
        }
    }

    /// What it sees. There are at most √2 samples for each pixel of a side.
    pub fn viewport(&self) -> Viewport {
        let Anchor { square, pixel, side } = self.anchor();
        Viewport::new(square, self.zoom().shift(), side, -pixel, self.size.max(UVec2::ONE)).on(self.lattice, self.angle)
    }

    pub fn central_cell(&self) -> Point {
        self.centre.map(|place| ((place >> FRACTION) as i64).min(FARTHEST - 1)).into()
    }

    /// The cells in view, as far as there can be any.
    pub fn in_view(&self) -> Rect {
        if !self.is_upright() {
            let area = self.viewport().sample_grid.area;
            let [min, max] =
                [area.min, area.max].map(|square| square.saturating_mul(Point::splat(1 << self.zoom().shift())));
            let area = Rect::new(min, max);
            return area.overlap(Rect::EVERYWHERE).unwrap_or(area);
        }
        Rect::spanning(self.cell_at(IVec2::ZERO), self.cell_at(self.size.as_ivec2() - 1))
    }

    /// The cell under a pixel: zoomed out, the first of those.
    pub fn cell_at(&self, pixel: IVec2) -> Point {
        let anchor = self.anchor();
        let lattice = self.shown_lattice();
        let among_squares = self.about_middle(self.to_screen().inverse(), pixel.as_dvec2() + 0.5);
        let square = lattice.cell_at(anchor.square, (among_squares - anchor.pixel) / anchor.side);
        let cell = |axis: usize| i128::from(square[axis]) << self.zoom().shift();
        [0, 1].map(|axis| cell(axis).clamp((-FARTHEST).into(), (FARTHEST - 1).into()) as i64).into()
    }

    /// Where a cell's row and column start, in pixels. For a square, that is its top left corner.
    pub fn pixel_of(&self, cell: Point) -> DVec2 {
        self.pixel_of_square(cell, 0)
    }

    /// The same for a square of 2^`shift` cells a side. Its cells may lie beyond the 64-bit coordinates.
    pub fn pixel_of_square(&self, square: Point, shift: u32) -> DVec2 {
        let anchor = self.anchor();
        let cells_away = |axis: usize| {
            (i128::from(square[axis]) << shift) - (i128::from(anchor.square[axis]) << self.zoom().shift())
        };
        let among_squares = anchor.pixel + DVec2::from([0, 1].map(|axis| cells_away(axis) as f64)) * self.scale;
        self.about_middle(self.to_screen(), among_squares)
    }
}
