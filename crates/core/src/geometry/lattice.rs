//! The shapes in which cells are drawn.
//!
//! Every rule runs on rows and columns. A *place* is measured along those, in cells. Hexagons come from sliding each
//! row half a cell to the left of the one above, and triangles from cells that point down and up in turn.

use glam::{DMat2, DVec2, UVec2, dvec2};

use super::{Point, Rect};

const ROOT_3: f64 = 1.732_050_807_568_877_2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lattice {
    #[default]
    Square,
    Hexagonal,
    Triangular,
}

impl Lattice {
    /// From this many pixels a cell, the pixel at a cell's middle lies wholly within it.
    pub const SMALLEST_CELL: f64 = 4.0;

    /// What a picture of this size shows at `scale` pixels a cell. One that is very narrow would slant across far more
    /// columns than it shows.
    pub fn shown(self, scale: f64, pixels: UVec2) -> Self {
        if scale >= Self::SMALLEST_CELL && pixels.y / 16 <= pixels.x { self } else { Self::Square }
    }

    /// Takes a step between places to one on the screen, at one pixel a cell. `shaders/view/canvas.wgsl` is given the inverse.
    pub fn to_screen(self) -> DMat2 {
        match self {
            Self::Square => DMat2::IDENTITY,
            Self::Hexagonal => DMat2::from_cols(DVec2::X, dvec2(-0.5, ROOT_3 / 2.0)),
            Self::Triangular => DMat2::from_diagonal(dvec2(1.0 / ROOT_3, 1.0)),
        }
    }

    /// The same for a world that is turned clockwise by so many degrees.
    pub fn to_screen_at(self, angle: f64) -> DMat2 {
        DMat2::from_angle(angle.to_radians()) * self.to_screen()
    }

    pub fn to_places(self) -> DMat2 {
        self.to_screen().inverse()
    }

    /// How far a cell's corners reach beyond its row and column.
    pub fn overhang(self) -> DVec2 {
        match self {
            Self::Square => DVec2::ZERO,
            Self::Hexagonal => DVec2::splat(1.0 / 6.0),
            Self::Triangular => dvec2(0.5, 0.0),
        }
    }

    /// The size on the screen of so many columns and rows, at one pixel a cell.
    pub fn extent(self, cells: Point) -> DVec2 {
        self.to_screen().abs() * (cells.as_dvec2() + 2.0 * self.overhang())
    }

    /// The largest scale at which so many columns and rows fit these pixels.
    pub fn fitting_scale(self, cells: Point, pixels: DVec2) -> f64 {
        let [own, as_squares] = [self, Self::Square].map(|lattice| (pixels / lattice.extent(cells)).min_element());
        if self == Self::Square || own >= Self::SMALLEST_CELL { own } else { as_squares.min(Self::SMALLEST_CELL - 1.0) }
    }

    /// A cell's corners, as places from the start of its row and column.
    pub fn corners(self, cell: Point) -> Vec<DVec2> {
        let in_sixths: &[[i8; 2]] = match self {
            Self::Square => &[[0, 0], [6, 0], [6, 6], [0, 6]],
            Self::Hexagonal => &[[1, -1], [5, 1], [7, 5], [5, 7], [1, 5], [-1, 1]],
            Self::Triangular if points_down(cell) => &[[-3, 0], [9, 0], [3, 6]],
            Self::Triangular => &[[3, 0], [9, 6], [-3, 6]],
        };
        in_sixths.iter().map(|corner| DVec2::from(corner.map(f64::from)) / 6.0).collect()
    }

    /// The place of a cell's middle, from the start of its row and column.
    pub fn middle(self, cell: Point) -> DVec2 {
        match self {
            Self::Square | Self::Hexagonal => DVec2::splat(0.5),
            Self::Triangular => dvec2(0.5, if points_down(cell) { 1.0 / 3.0 } else { 2.0 / 3.0 }),
        }
    }

    /// The cell at a place that is measured from `origin`. `shaders/view/canvas.wgsl` computes the same.
    #[inline]
    pub fn cell_at(self, origin: Point, place: DVec2) -> Point {
        let split = |place: DVec2| (origin + place.floor().as_i64vec2(), place - place.floor());
        match self {
            Self::Square => split(place).0,
            Self::Hexagonal => {
                // The place lies among the middles of four cells, and belongs to the nearest.
                let (first, within) = split(place - 0.5);
                let distance = |step: &Point| {
                    let way = within - step.as_dvec2();
                    way.length_squared() - way.x * way.y
                };
                let across = if within.x > within.y { Point::X } else { Point::Y };
                first
                    + [Point::ZERO, across, Point::ONE]
                        .into_iter()
                        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                        .unwrap_or_default()
            }
            Self::Triangular => {
                let (left, within) = split(place - dvec2(0.5, 0.0));
                let edge = if points_down(left) { 1.0 - within.y } else { within.y };
                if within.x < edge { left } else { left + Point::X }
            }
        }
    }

    /// A box around the cells that show in a rectangle of the screen. Both are measured from the same origin, and the
    /// rectangle at one pixel a cell.
    pub fn cells_under(self, angle: f64, corner: DVec2, size: DVec2) -> Rect {
        let to_places = self.to_screen_at(angle).inverse();
        let middle = to_places * (corner + size / 2.0);
        let reach = to_places.abs() * size / 2.0 + self.overhang();
        Rect::new((middle - reach).floor().as_i64vec2(), (middle + reach).floor().as_i64vec2() + 1)
    }
}

fn points_down(cell: Point) -> bool {
    (cell.x ^ cell.y) & 1 == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_a_regular_polygon_that_holds_the_places_just_inside_its_corners() {
        for lattice in [Lattice::Square, Lattice::Hexagonal, Lattice::Triangular] {
            for cell in Rect::centred(Point::splat(4)).moved(Point::new(-1, 1) << 59).points() {
                let (corners, middle) = (lattice.corners(cell), lattice.middle(cell));
                let radius = |corner: DVec2| (lattice.to_screen() * (corner - middle)).length();
                for &corner in &corners {
                    assert!((radius(corner) - radius(corners[0])).abs() < 1e-9);
                    assert_eq!(lattice.cell_at(cell - 3, corner.lerp(middle, 0.01) + 3.0), cell);
                    assert_ne!(lattice.cell_at(cell, corner.lerp(middle, -0.01)), cell);
                }
            }
        }
    }
}
