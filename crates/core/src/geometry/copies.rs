//! What lies beyond a grid's edges. Joining them is the same as tiling the plane with copies of the grid.

use super::{Axis, Grid, Isometry, Point, Rect};

/// A part of the grid, and a place where it shows.
#[derive(Clone, Copy, Debug)]
pub struct Image {
    pub part: Rect,
    pub shown: Rect,
    /// Turns a step within `shown` into the step within `part`.
    pub isometry: Isometry,
}

impl Image {
    /// The cell of `part` that shows at the corner of `shown`.
    pub fn first_cell(self) -> Point {
        let Isometry { reverses_x, reverses_y, .. } = self.isometry;
        Point::select([reverses_x, reverses_y].into(), self.part.max - 1, self.part.min)
    }

    /// The cell of `part` that shows at this one.
    pub fn source_of(self, cell: Point) -> Point {
        self.first_cell() + self.isometry.of_step(cell - self.shown.min)
    }

    /// Where a cell of `part` shows.
    pub fn place_of(self, cell: Point) -> Point {
        self.shown.min + self.isometry.inverse().of_step(cell - self.first_cell())
    }

    /// The image of as much of `part` as lies in `area`.
    pub fn cut_to(self, area: Rect) -> Option<Self> {
        let part = self.part.overlap(area)?;
        Some(Self { part, shown: Rect::spanning(self.place_of(part.min), self.place_of(part.max - 1)), ..self })
    }
}

impl Grid {
    /// The parts of the grid that show in `area`. A small grid shows many times.
    pub fn images_in(self, area: Rect) -> Vec<Image> {
        let grid = match self.rect() {
            Some(grid) if !matches!(self, Self::Closed(_)) && !grid.encloses(area) => grid,
            _ => {
                let itself = |part: Rect| Image { part, shown: part, isometry: Isometry::IDENTITY };
                return self.clip(area).map(itself).into_iter().collect();
            }
        };
        let size = grid.size();
        let along = self.sliding_axis() as usize;
        let across = 1 - along;
        let copies_in = |area: Rect, axis: usize| {
            let copy = |point: Point| (point - grid.min)[axis].div_euclid(size[axis]);
            copy(area.min)..=copy(area.max - 1)
        };

        let mut images = Vec::new();
        for line in copies_in(area, across) {
            let slide = Point::AXES[along] * self.slide(line);
            for index in copies_in(area.moved(-slide), along) {
                let copy = Point::AXES[along] * index + Point::AXES[across] * line;
                let whole = Image { part: grid, shown: grid.moved(copy * size + slide), isometry: self.isometry(copy) };
                images.extend(whole.shown.overlap(area).map(|shown| {
                    let part = Rect::spanning(whole.source_of(shown.min), whole.source_of(shown.max - 1));
                    Image { part, shown, ..whole }
                }));
            }
        }
        images
    }

    /// The parts of the grid under a selection or a paste, which may reach across joined edges. An area that reaches
    /// across a closed edge, or so far that it meets itself, is its own one part.
    pub fn parts_under(self, area: Rect) -> Vec<Image> {
        let itself = vec![Image { part: area, shown: area, isometry: Isometry::IDENTITY }];
        if matches!(self, Self::Closed(_)) || self.rect().is_none_or(|grid| area.size().cmpgt(grid.size()).any()) {
            return itself;
        }
        let images = self.images_in(area);
        let meets_later = |(index, image): (usize, &Image)| {
            images[index + 1..].iter().any(|later| later.part.overlap(image.part).is_some())
        };
        if images.is_empty() || images.iter().enumerate().any(meets_later) { itself } else { images }
    }

    /// How far across, and how far down, the tiling repeats itself, if it does both ways.
    pub fn repeat(self) -> Option<Point> {
        let size = self.finite_rect()?.size();
        match self {
            Self::Open | Self::Closed(_) => None,
            Self::Wrap(_) => Some(size),
            Self::Shifted { .. } => size.x.checked_mul(size.y).map(Point::splat),
            Self::Klein { .. } | Self::CrossSurface(_) | Self::Sphere(_) => Some(2 * size),
        }
    }

    /// The copies lie in lines along this axis, which may slide past each other.
    fn sliding_axis(self) -> Axis {
        match self {
            Self::Shifted { along: axis, .. } | Self::Klein { twisted: axis, .. } => axis,
            _ => Axis::X,
        }
    }

    fn slide(self, line: i64) -> i64 {
        match self {
            Self::Shifted { size, along, shift } => {
                let side = size.rect().size()[along as usize];
                (i128::from(-line) * i128::from(shift) % i128::from(side)) as i64
            }
            Self::Klein { is_shifted: true, .. } => -line.rem_euclid(2),
            _ => 0,
        }
    }

    /// How the copy so many across and down is turned.
    fn isometry(self, copy: Point) -> Isometry {
        let [odd_column, odd_row] = copy.to_array().map(|index| index % 2 != 0);
        match self {
            Self::Klein { twisted: Axis::X, .. } if odd_row => Isometry::MIRRORED,
            Self::Klein { twisted: Axis::Y, .. } if odd_column => Isometry::UPSIDE_DOWN,
            Self::CrossSurface(_) => Isometry { swaps_axes: false, reverses_x: odd_row, reverses_y: odd_column },
            Self::Sphere(_) => {
                Isometry { swaps_axes: odd_column != odd_row, reverses_x: odd_row, reverses_y: odd_column }
            }
            _ => Isometry::IDENTITY,
        }
    }
}
