//! The eight ways to turn or mirror a square onto itself.

use glam::swizzles::Vec2Swizzles;

use crate::geometry::Point;

/// First the axes are swapped, and then either is reversed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isometry {
    pub swaps_axes: bool,
    pub reverses_x: bool,
    pub reverses_y: bool,
}

impl Isometry {
    pub const CLOCKWISE: Self = Self { swaps_axes: true, reverses_x: true, reverses_y: false };
    pub const UPSIDE_DOWN: Self = Self { swaps_axes: false, reverses_x: false, reverses_y: true };

    /// Where a cell of the square from 0 up to `side` goes.
    pub fn within_square(self, cell: Point, side: i64) -> Point {
        let Point { x, y } = if self.swaps_axes { cell.yx() } else { cell };
        Point::new(if self.reverses_x { side - 1 - x } else { x }, if self.reverses_y { side - 1 - y } else { y })
    }
}
