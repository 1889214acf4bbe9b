//! Points, rectangles and grids. x grows rightwards and y downwards.

mod copies;
mod grid;
mod isometry;
mod lattice;
#[cfg(test)]
mod tests;

use std::str::FromStr;

pub use copies::Image;
pub use grid::{Axis, Grid, GridSize, Topology};
pub use isometry::Isometry;
pub use lattice::Lattice;

use crate::error::{Error, Result, refuse};
pub use crate::plane::{FARTHEST, Point, Rect, TileCoord};

impl Rect {
    /// The rectangle with its top left cell at (x, y). It must lie within ±2^60.
    pub fn from_corner(x: i64, y: i64, width: u64, height: u64) -> Result<Self> {
        let rect = Self::new(
            Point::new(x, y),
            Point::new(x.saturating_add_unsigned(width), y.saturating_add_unsigned(height)),
        );
        if !Self::EVERYWHERE.encloses(rect) {
            refuse!("coordinates are limited to ±2^60");
        }
        Ok(rect)
    }
}

impl FromStr for Rect {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers: Result<Vec<i64>, _> = text.split(',').map(|n| n.trim().parse()).collect();
        let Ok(&[x, y, width @ (1..), height @ (1..)]) = numbers.as_deref() else {
            refuse!("expected X,Y,W,H with W and H above 0, such as -50,-50,100,100");
        };
        Self::from_corner(x, y, width as u64, height as u64)
    }
}
