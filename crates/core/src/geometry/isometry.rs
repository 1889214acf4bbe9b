//! The eight ways to turn or mirror a square onto itself.

use glam::swizzles::Vec2Swizzles;

use super::Point;

/// First the axes are swapped, and then either is reversed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Isometry {
    pub swaps_axes: bool,
    pub reverses_x: bool,
    pub reverses_y: bool,
}

impl Isometry {
    pub const IDENTITY: Self = Self { swaps_axes: false, reverses_x: false, reverses_y: false };
    pub const MIRRORED: Self = Self { reverses_x: true, ..Self::IDENTITY };
    pub const UPSIDE_DOWN: Self = Self { reverses_y: true, ..Self::IDENTITY };
    pub const HALF_TURN: Self = Self { reverses_x: true, ..Self::UPSIDE_DOWN };
    /// Mirrored in the diagonal that falls to the right.
    pub const DIAGONAL: Self = Self { swaps_axes: true, ..Self::IDENTITY };
    pub const OTHER_DIAGONAL: Self = Self { swaps_axes: true, ..Self::HALF_TURN };
    pub const CLOCKWISE: Self = Self { swaps_axes: true, ..Self::MIRRORED };
    pub const ANTICLOCKWISE: Self = Self { swaps_axes: true, ..Self::UPSIDE_DOWN };
    pub const ALL: [Self; 8] = [
        Self::IDENTITY,
        Self::MIRRORED,
        Self::UPSIDE_DOWN,
        Self::HALF_TURN,
        Self::DIAGONAL,
        Self::OTHER_DIAGONAL,
        Self::CLOCKWISE,
        Self::ANTICLOCKWISE,
    ];

    pub fn inverse(self) -> Self {
        if self.swaps_axes { Self { reverses_x: self.reverses_y, reverses_y: self.reverses_x, ..self } } else { self }
    }

    /// What becomes of the way from one cell to another.
    pub fn of_step(self, step: Point) -> Point {
        self.within_square(step, 1)
    }

    /// Where a cell of the square from 0 up to `side` goes.
    pub fn within_square(self, cell: Point, side: i64) -> Point {
        self.within(cell, Point::splat(side))
    }

    /// The same in a rectangle, which must be square if the axes are swapped.
    pub fn within(self, cell: Point, size: Point) -> Point {
        let Point { x, y } = if self.swaps_axes { cell.yx() } else { cell };
        Point::new(if self.reverses_x { size.x - 1 - x } else { x }, if self.reverses_y { size.y - 1 - y } else { y })
    }
}
