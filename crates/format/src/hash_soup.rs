//! The soups of apgsearch and Catagolue, which are the 256 bits of a seed's SHA-256.
//!
//! As a pattern, one is written `soup:SEED` or `soup:SYMMETRY:SEED`.

use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};
use strum::VariantArray;
use teralife_core::error::{Error, Result, shortened};
use teralife_core::geometry::{Point, Rect};
use teralife_core::pattern::{Cell, reading_order};
use teralife_core::symmetry::Symmetry;

use crate::document::{Cells, Document, Header};
use crate::lines::{first_after_comments, strip_prefix_ignoring_case};

const PREFIX: &str = "soup:";
const BITS: i64 = 256;
const SIDE: i64 = 16;

/// How the bits are laid out. apgsearch calls each of these a symmetry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum SoupSymmetry {
    /// A square of 16×16, and its images above and left of the origin.
    Square(Symmetry),
    /// A rectangle of so many rows.
    Strip(u8),
}

impl Default for SoupSymmetry {
    fn default() -> Self {
        Self::Square(Symmetry::C1)
    }
}

impl SoupSymmetry {
    pub fn all() -> impl Iterator<Item = Self> {
        // These names leave it open where the centre is.
        let vague = [Symmetry::C2, Symmetry::C4, Symmetry::D2, Symmetry::D4, Symmetry::D8];
        let squares = Symmetry::VARIANTS.iter().copied().filter(move |symmetry| !vague.contains(symmetry));
        squares.map(Self::Square).chain([8, 4, 2, 1].map(Self::Strip))
    }

    /// The live cells of a seed's soup, in reading order.
    pub fn cells(self, seed: &str) -> Vec<Point> {
        let hash = Sha256::digest(seed);
        let bits = (0..BITS).filter(|&bit| hash[bit as usize / 8] << (bit % 8) >= 0x80);
        let in_rows_of = |width: i64| bits.map(move |bit| Point::new(bit % width, bit / width));
        match self {
            Self::Square(Symmetry::C1) => in_rows_of(SIDE).collect(),
            Self::Square(symmetry) => with_images(in_rows_of(SIDE), symmetry, seed),
            Self::Strip(rows) => in_rows_of(BITS / i64::from(rows)).collect(),
        }
    }

    /// The text that opens a seed's soup as a pattern.
    pub fn pattern(self, seed: &str) -> String {
        format!("{PREFIX}{self}:{seed}")
    }
}

fn with_images(square: impl Iterator<Item = Point>, symmetry: Symmetry, seed: &str) -> Vec<Point> {
    let area: Rect = symmetry.area_within(Point::splat(2 * SIDE));
    let mut cells = Vec::new();
    for Point { x, y } in square {
        // A diagonal mirror cuts the square, so one half is left out, or put beside the other diagonal.
        let originals = match symmetry {
            Symmetry::D2X | Symmetry::D8_1 | Symmetry::D8_4 => [(x >= y).then_some([x, y]), None],
            Symmetry::D4X1 | Symmetry::D4X4 => {
                [(x >= y).then_some([x, y]), (x <= y).then_some([area.min.x + SIDE - 1 - x, y])]
            }
            Symmetry::C2_2 if !seed.starts_with("l_") => [Some([y, x]), None],
            _ => [Some([x, y]), None],
        };
        for cell in originals.into_iter().flatten().map(Point::from) {
            let images = symmetry.isometries().iter().map(|isometry| isometry.within(cell - area.min, area.size()));
            cells.extend(images.map(|image| area.min + image).chain([cell]));
        }
    }
    cells.sort_unstable_by_key(reading_order);
    cells.dedup();
    cells
}

impl fmt::Display for SoupSymmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Square(symmetry) => symmetry.fmt(f),
            Self::Strip(rows) => write!(f, "{rows}x{}", BITS / i64::from(rows)),
        }
    }
}

impl FromStr for SoupSymmetry {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::all().find(|symmetry| symmetry.to_string().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            let names: Vec<String> = Self::all().map(|symmetry| symmetry.to_string()).collect();
            Error::Invalid(format!("a seed's soup has no symmetry {:?}, but {}", shortened(name), names.join(", ")))
        })
    }
}

pub fn is_soup(text: &str) -> bool {
    strip_prefix_ignoring_case(text, PREFIX).is_some()
}

pub fn read(text: &str) -> Result<Document> {
    let (number, line) = first_after_comments(text);
    let rest = strip_prefix_ignoring_case(line, PREFIX).unwrap_or(line).trim_start();
    let (symmetry, seed) = match rest.split_once(':') {
        Some((symmetry, seed)) => (symmetry.parse()?, seed.trim_start()),
        None => (SoupSymmetry::default(), rest),
    };
    if seed.is_empty() {
        return Err(Error::syntax(number, "a soup needs a seed, as in soup:k_abc123"));
    }
    let mut header = Header::default();
    header.notes.name = Some(symmetry.pattern(seed));
    let cells = symmetry.cells(seed).into_iter().map(|cell| (cell, Cell::ALIVE)).collect();
    Ok(Document::new(header, Cells::Loose(cells, None)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each is the population and a sum over the cells, from lifelib's soup seen in a mirror.
    #[test]
    fn a_seed_gives_apgsearchs_soup_in_every_symmetry() {
        #[rustfmt::skip]
        let expected = [
            ("C1", 126, 11_107), ("8x32", 126, 45_695), ("4x64", 126, 165_442), ("2x128", 126, 662_849),
            ("1x256", 126, 2_811_843), ("C2_1", 252, 80_766), ("C2_2", 252, 86_858), ("C2_4", 252, 86_744),
            ("C4_1", 492, 158_452), ("C4_4", 504, 173_728), ("D2_+1", 244, 23_383), ("D2_+2", 252, 24_192),
            ("D2_x", 129, 10_860), ("D4_+1", 478, 154_166), ("D4_+2", 488, 167_904), ("D4_+4", 504, 173_488),
            ("D4_x1", 492, 158_452), ("D4_x4", 504, 173_728), ("D8_1", 484, 154_674), ("D8_4", 516, 175_536),
        ];
        assert_eq!(SoupSymmetry::all().count(), expected.len());
        for (name, population, sum) in expected {
            let cells = name.parse::<SoupSymmetry>().unwrap().cells("k_teralife0");
            let corner = cells.iter().copied().reduce(Point::min).unwrap();
            let found: i64 = cells.iter().map(|&cell| cell - corner).map(|cell| cell.x * cell.x + cell.y).sum();
            assert_eq!((cells.len(), found), (population, sum), "{name}");
        }
    }
}
