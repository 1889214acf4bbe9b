//! The size of a world, and how its edges are joined.

use std::fmt;
use std::str::FromStr;

use super::{FARTHEST, Point, Rect};
use crate::count::parse_count;
use crate::error::{Error, Result, refuse};

/// Stands for a side with no end. It is longer than any other, by more than cells could ever spread on tiles.
const ENDLESS: i64 = 2 * (FARTHEST + (1 << 40));

/// What lies beyond the edges of a world.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    serde::Serialize,
    serde::Deserialize,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Topology {
    /// No cell.
    Closed,
    /// The opposite edge: the world is a torus.
    Wrap,
    /// There are no edges.
    Open,
    /// The opposite edge, which for left and right is upside down: the world is a Klein bottle.
    Klein,
    /// The opposite edge, reversed.
    CrossSurface,
    /// The top edge is joined to the left one, and the bottom edge to the right one. The grid must be square.
    Sphere,
    /// The top edge is joined to the bottom one, and the width is endless.
    Tube,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Axis {
    X,
    Y,
}

/// The sides of a grid or a soup, each at least 3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct GridSize(Point);

impl GridSize {
    pub const DEFAULT: Self = Self::square(2048);

    pub const fn square(side: u32) -> Self {
        assert!(side >= 3);
        Self(Point::splat(side as i64))
    }

    pub fn new(width: u64, height: u64) -> Result<Self> {
        if width.min(height) < 3 {
            return Err(Error::GridTooSmall { width, height });
        }
        if width.max(height) > 2 * FARTHEST as u64 {
            refuse!("a {width}×{height} grid is too large: a side is limited to 2^61 cells");
        }
        Ok(Self(Point::new(width as i64, height as i64)))
    }

    /// Only a closed grid and a plain torus can have such a size.
    pub fn endless_where_zero(width: u64, height: u64) -> Result<Self> {
        Ok(match (width, height) {
            (0, side) => Self(Self::new(side, side)?.0.with_x(ENDLESS)),
            (side, 0) => Self(Self::new(side, side)?.0.with_y(ENDLESS)),
            _ => Self::new(width, height)?,
        })
    }

    pub fn rect(self) -> Rect {
        Rect::centred(self.0)
    }

    fn is_finite(self) -> bool {
        self.0.max_element() != ENDLESS
    }

    /// Gives it with the sides of `other`, except where its own are endless.
    fn resized(self, other: Self) -> Self {
        Self(Point::select(self.0.cmpeq(Point::splat(ENDLESS)), self.0, other.0))
    }
}

impl fmt::Display for GridSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height] = self.0.to_array().map(|side| if side == ENDLESS { "∞".into() } else { side.to_string() });
        write!(f, "{width}×{height}")
    }
}

impl FromStr for GridSize {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        match (parse_count(width), parse_count(height)) {
            (Ok(width), Ok(height)) => Self::new(width, height),
            _ => refuse!("expected a whole number N or WxH, such as 1920x1080"),
        }
    }
}

/// A topology with its size, where it has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Grid {
    #[default]
    Open,
    Closed(GridSize),
    /// A torus, or with an endless side a tube.
    Wrap(GridSize),
    /// A torus on which the two edges that run `along` an axis have slid past each other.
    Shifted {
        size: GridSize,
        along: Axis,
        shift: i64,
    },
    /// The two edges that run along the axis `twisted` are reversed, and may have slid by a cell.
    Klein {
        size: GridSize,
        twisted: Axis,
        is_shifted: bool,
    },
    CrossSurface(GridSize),
    Sphere(GridSize),
}

impl Grid {
    pub fn new(topology: Topology, size: GridSize) -> Result<Self> {
        Ok(match topology {
            Topology::Open => Self::Open,
            Topology::Closed => Self::Closed(size),
            Topology::Wrap => Self::Wrap(size),
            Topology::Klein => Self::klein(size, Axis::Y, false),
            Topology::CrossSurface => Self::CrossSurface(size),
            Topology::Sphere => Self::sphere(size)?,
            Topology::Tube => Self::Wrap(GridSize(size.0.with_x(ENDLESS))),
        })
    }

    /// At most one axis may have a shift.
    pub fn torus(size: GridSize, shift: Point) -> Self {
        match (shift % size.0).to_array() {
            [0, 0] => Self::Wrap(size),
            [0, shift] => Self::Shifted { size, along: Axis::Y, shift },
            [shift, _] => Self::Shifted { size, along: Axis::X, shift },
        }
    }

    /// On a side of odd length a shift would only move the mirror, so Golly has none there.
    pub fn klein(size: GridSize, twisted: Axis, is_shifted: bool) -> Self {
        Self::Klein { size, twisted, is_shifted: is_shifted && size.0[twisted as usize] % 2 == 0 }
    }

    pub fn sphere(size: GridSize) -> Result<Self> {
        if size.0.x != size.0.y {
            refuse!("a sphere needs a square grid, not one of {size}");
        }
        Ok(Self::Sphere(size))
    }

    /// Resizes it with the same twists, shifts and endless sides.
    pub fn resized(self, size: GridSize) -> Result<Self> {
        Ok(match self {
            Self::Closed(own) => Self::Closed(own.resized(size)),
            Self::Wrap(own) => Self::Wrap(own.resized(size)),
            Self::Shifted { along, shift, .. } => Self::torus(size, Point::AXES[along as usize] * shift),
            Self::Klein { twisted, is_shifted, .. } => Self::klein(size, twisted, is_shifted),
            Self::Open | Self::CrossSurface(_) | Self::Sphere(_) => Self::new(self.topology(), size)?,
        })
    }

    pub fn topology(self) -> Topology {
        match self {
            Self::Open => Topology::Open,
            Self::Closed(_) => Topology::Closed,
            Self::Wrap(size) if !size.is_finite() => Topology::Tube,
            Self::Wrap(_) | Self::Shifted { .. } => Topology::Wrap,
            Self::Klein { .. } => Topology::Klein,
            Self::CrossSurface(_) => Topology::CrossSurface,
            Self::Sphere(_) => Topology::Sphere,
        }
    }

    /// Whether what crosses an edge can come back turned or mirrored.
    pub fn is_twisted(self) -> bool {
        matches!(self, Self::Klein { .. } | Self::CrossSurface(_) | Self::Sphere(_))
    }

    /// Where cells can be. Along an endless side it reaches past the limit of coordinates.
    pub fn rect(self) -> Option<Rect> {
        match self {
            Self::Open => None,
            Self::Closed(size) | Self::Wrap(size) | Self::CrossSurface(size) | Self::Sphere(size) => Some(size.rect()),
            Self::Shifted { size, .. } | Self::Klein { size, .. } => Some(size.rect()),
        }
    }

    /// The same, if no side is endless.
    pub fn finite_rect(self) -> Option<Rect> {
        self.rect().filter(|rect| GridSize(rect.size()).is_finite())
    }

    /// The width and the height, unless they are endless.
    pub fn sides(self) -> [Option<u64>; 2] {
        let size = self.rect().map_or(Point::splat(ENDLESS), Rect::size);
        size.to_array().map(|side| (side != ENDLESS).then_some(side as u64))
    }

    /// Its size, with the sides of `otherwise` for those that are endless.
    pub fn size_or(self, otherwise: GridSize) -> GridSize {
        let [width, height] = self.sides().map(|side| side.map(|side| side as i64));
        GridSize(Point::new(width.unwrap_or(otherwise.0.x), height.unwrap_or(otherwise.0.y)))
    }

    /// What a picture of the whole world shows: the grid, and along an endless side the box around the cells.
    pub fn frame(self, cells: Rect) -> Rect {
        let Some(grid) = self.rect() else { return cells };
        let is_endless = grid.size().cmpeq(Point::splat(ENDLESS));
        Rect::new(Point::select(is_endless, cells.min, grid.min), Point::select(is_endless, cells.max, grid.max))
    }

    /// The part of `area` that lies on the grid, without wrapping.
    pub fn clip(self, area: Rect) -> Option<Rect> {
        self.rect().map_or(Some(area), |grid| grid.overlap(area))
    }

    /// Refuses cells that do not all lie on the grid.
    pub fn admit(self, cells: Rect) -> Result<()> {
        match self.frame(Rect::EVERYWHERE) {
            grid if grid.encloses(cells) => Ok(()),
            grid => Err(Error::CellsOutsideGrid { cells, grid }),
        }
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Open => write!(f, "open"),
            Self::Closed(size) => write!(f, "closed {size}"),
            Self::Wrap(size) if size.is_finite() => write!(f, "{size} torus"),
            Self::Wrap(size) => write!(f, "{size} tube"),
            Self::Shifted { size, .. } => write!(f, "{size} shifted torus"),
            Self::Klein { size, .. } => write!(f, "{size} Klein bottle"),
            Self::CrossSurface(size) => write!(f, "{size} cross-surface"),
            Self::Sphere(size) => write!(f, "{size} sphere"),
        }
    }
}
