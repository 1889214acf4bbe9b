//! The formats that are written as text, and what each can hold.

use std::io::Write;

use super::{Header, LARGEST_FILE, life, macrocell, picture, rle};
use crate::error::{Result, refuse};
use crate::geometry::{Grid, Rect};
use crate::pattern::Pattern;
use crate::rule::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum TextFormat {
    Rle,
    Picture,
    Plaintext,
    Life,
    Macrocell,
}

impl TextFormat {
    pub fn write(self, output: &mut impl Write, header: &Header, pattern: &Pattern) -> Result<()> {
        match self {
            Self::Rle => rle::write(output, header, pattern)?,
            Self::Picture => picture::write(output, header, pattern, picture::Dialect::Picture)?,
            Self::Plaintext => picture::write(output, header, pattern, picture::Dialect::Plaintext)?,
            Self::Life => life::write(output, header, pattern)?,
            Self::Macrocell => macrocell::write(output, header, pattern)?,
        }
        Ok(())
    }

    pub fn text(self, header: &Header, pattern: &Pattern) -> Result<String> {
        let mut bytes = Vec::new();
        self.write(&mut bytes, header, pattern)?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }

    /// Whether it has a character for every cell, and nothing but the cells.
    pub fn is_drawn(self) -> bool {
        matches!(self, Self::Picture | Self::Plaintext)
    }

    pub fn can_draw(bounds: Rect) -> Result<()> {
        if bounds.area() > LARGEST_FILE {
            refuse!("a text picture of {bounds} is beyond the limit of 2^30 characters; write RLE instead");
        }
        Ok(())
    }

    /// What of a world this format cannot hold.
    pub fn losses(self, header: &Header) -> Vec<String> {
        let only_cells = self.is_drawn();
        let rule = header.rule.filter(|&rule| only_cells && rule != Rule::LIFE).map(|rule| format!("the rule {rule}"));
        let grid = header.grid.filter(|&grid| only_cells && grid != Grid::Open).map(|grid| format!("the {grid} grid"));
        [rule, grid, header.cell_format.has_colours().then(|| "the colours".into())].into_iter().flatten().collect()
    }
}
