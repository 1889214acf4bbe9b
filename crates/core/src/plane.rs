//! Points and rectangles, which even an error can name. `geometry` has the rest.

use std::fmt;

use glam::I64Vec2;

pub type Point = I64Vec2;

/// Where a block or tile of 128×128 cells is, counted in tiles from the origin.
pub type TileCoord = Point;

/// No cell starts further than this from the origin, which leaves room to add and subtract.
pub const FARTHEST: i64 = 1 << 60;

/// A rectangle of cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Rect {
    #[doc(hidden)]
    pub min: Point,
    /// One past the last cell.
    #[doc(hidden)]
    pub max: Point,
}

impl Rect {
    /// The leftmost column.
    #[inline]
    pub fn x(self) -> i64 {
        self.min.x
    }

    /// The top row.
    #[inline]
    pub fn y(self) -> i64 {
        self.min.y
    }

    /// The number of columns.
    #[inline]
    pub fn width(self) -> u64 {
        self.size().x as u64
    }

    /// The number of rows.
    #[inline]
    pub fn height(self) -> u64 {
        self.size().y as u64
    }
}

#[doc(hidden)]
impl Rect {
    /// Wherever a cell may be put.
    pub const EVERYWHERE: Self = Self::new(Point::splat(-FARTHEST), Point::splat(FARTHEST));

    pub const fn new(min: Point, max: Point) -> Self {
        Self { min, max }
    }

    #[inline]
    pub fn at(min: Point, size: Point) -> Self {
        Self::new(min, min + size)
    }

    /// Placed as Golly places a grid: an even side has one more cell before zero than after it.
    #[inline]
    pub fn centred(size: Point) -> Self {
        Self::at(-(size / 2), size)
    }

    /// The smallest rectangle that holds both cells.
    #[inline]
    pub fn spanning(a: Point, b: Point) -> Self {
        Self::new(a.min(b), a.max(b) + 1)
    }

    #[inline]
    pub fn size(self) -> Point {
        self.max - self.min
    }

    #[inline]
    pub fn area(self) -> u64 {
        self.width().saturating_mul(self.height())
    }

    #[inline]
    pub fn contains(self, point: Point) -> bool {
        point.cmpge(self.min).all() && point.cmplt(self.max).all()
    }

    #[inline]
    pub fn encloses(self, other: Self) -> bool {
        self.union(other) == self
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    #[inline]
    pub fn overlap(self, other: Self) -> Option<Self> {
        let both = Self::new(self.min.max(other.min), self.max.min(other.max));
        both.min.cmplt(both.max).all().then_some(both)
    }

    #[inline]
    pub fn moved(self, by: Point) -> Self {
        Self::new(self.min + by, self.max + by)
    }

    #[inline]
    pub fn grown(self, by: i64) -> Self {
        Self::new(self.min - by, self.max + by)
    }

    /// The aligned squares of side 2^`shift` that this touches, each as one point.
    #[inline]
    pub fn coarse(self, shift: u32) -> Self {
        Self::new(self.min >> shift, ((self.max - 1) >> shift) + 1)
    }

    /// Its cells, row by row.
    #[inline]
    pub fn points(self) -> impl Iterator<Item = Point> {
        let columns = self.min.x..self.max.x;
        (self.min.y..self.max.y).flat_map(move |y| columns.clone().map(move |x| Point::new(x, y)))
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}×{} at ({}, {})", self.width(), self.height(), self.x(), self.y())
    }
}
