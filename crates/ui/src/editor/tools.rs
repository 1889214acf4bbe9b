//! The tools, and the cells that the pencil and the brush touch.

use serde::{Deserialize, Serialize};
use teralife_core::error::{Result, refuse};
use teralife_core::geometry::{Point, Rect};
use teralife_core::pattern::{Cell, Pattern};
use teralife_session::Ink;

/// Far out, a small move of the hand crosses more cells than anyone means to draw.
const MOST_STROKE_CELLS: i64 = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tool {
    Draw,
    Brush,
    Select,
    Pan,
    Eyedropper,
}

impl Tool {
    /// They go round in Golly's order.
    pub(super) fn next(self) -> Self {
        match self {
            Self::Draw | Self::Brush => Self::Eyedropper,
            Self::Eyedropper => Self::Select,
            Self::Select => Self::Pan,
            Self::Pan => Self::Draw,
        }
    }
}

/// What the user holds, in every tab.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hand {
    pub tool: Tool,
    /// The pencil or the brush, whichever was used last. The eyedropper hands back to it.
    pub drawing_tool: Tool,
    pub brush: Brush,
}

impl Default for Hand {
    fn default() -> Self {
        Self { tool: Tool::Draw, drawing_tool: Tool::Draw, brush: Brush::DEFAULT }
    }
}

impl Hand {
    pub(super) fn take(&mut self, tool: Tool) {
        self.tool = tool;
        if matches!(tool, Tool::Draw | Tool::Brush) {
            self.drawing_tool = tool;
        }
    }
}

/// The cell by which the pointer holds a floating paste, in Golly's order.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display, strum::VariantArray)]
pub enum PasteLocation {
    #[strum(to_string = "top left corner")]
    TopLeft,
    #[strum(to_string = "top right corner")]
    TopRight,
    #[strum(to_string = "bottom right corner")]
    BottomRight,
    #[strum(to_string = "bottom left corner")]
    BottomLeft,
    #[strum(to_string = "middle")]
    Middle,
}

impl PasteLocation {
    /// The buffer's rectangle has its origin at about its middle.
    pub fn cell_of(self, Rect { min, max }: Rect) -> Point {
        match self {
            Self::TopLeft => min,
            Self::TopRight => min.with_x(max.x - 1),
            Self::BottomRight => max - 1,
            Self::BottomLeft => min.with_y(max.y - 1),
            Self::Middle => Point::ZERO,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Brush {
    /// Its diameter, in cells.
    pub size: i64,
    /// The share of the cells under it that come alive.
    pub spray: f64,
}

/// A piece of a line that the user has drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Stroke {
    pub cells: Vec<Point>,
    pub ink: Ink,
}

impl Stroke {
    pub(super) fn pattern(&self) -> Pattern {
        self.cells.iter().map(|&cell| (cell, Cell::ALIVE)).collect()
    }
}

impl Brush {
    pub const PENCIL: Self = Self { size: 1, spray: 1.0 };
    /// About the density at which a soup is liveliest.
    pub const DEFAULT: Self = Self { size: 16, spray: 0.35 };
    pub const LARGEST_SIZE: i64 = 256;

    /// The square around its disc, with the pointer on `cell`.
    pub fn square_at(self, cell: Point) -> Rect {
        Rect::centred(Point::splat(self.size)).moved(cell)
    }

    /// Whether it touches the cell that is this far from the pointer.
    fn covers(self, offset: Point) -> bool {
        let square = self.square_at(Point::ZERO);
        // This is in half cells, so that the middle of an even square is a whole number.
        let from_middle = 2 * offset + 1 - (square.min + square.max);
        from_middle.length_squared() <= self.size * self.size
    }

    /// The cells that it newly touches on the way to `to`. With no `from`, that is all that lie under it there.
    pub(super) fn sweep(self, from: Option<Point>, to: Point, ink: Ink) -> Result<Vec<Point>> {
        let disc = self.square_at(Point::ZERO).points().filter(|&offset| self.covers(offset));
        let mut cells: Vec<Point> = Vec::new();
        if let Some(from) = from {
            let steps = (to - from).abs().max_element();
            if steps > MOST_STROKE_CELLS / self.size {
                refuse!("That line would cross {steps} cells. Zoom in to draw.");
            }
            // Only cells on its rim can be new after a step.
            let is_on_rim =
                |&offset: &Point| Rect::spanning(offset, offset).grown(1).points().any(|near| !self.covers(near));
            let rim: Vec<Point> = disc.filter(is_on_rim).collect();
            let nearest = |step: i64| from + ((to - from) * 2 * step + steps).div_euclid(Point::splat(2 * steps));
            for step in 1..=steps {
                let here = nearest(step);
                let moved = here - nearest(step - 1);
                cells.extend(rim.iter().filter(|&&offset| !self.covers(offset + moved)).map(|&offset| here + offset));
            }
        } else {
            cells.extend(disc.map(|offset| to + offset));
        }
        if ink == Ink::Draw {
            cells.retain(|_| fastrand::f64() < self.spray);
        }
        Ok(cells)
    }
}
