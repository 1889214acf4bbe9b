//! Cells as a value, apart from any world.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use teralife_core::colour::Scheme;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::{Grid, Isometry, Point, Rect};
use teralife_core::pattern::{self, Cell, CellFormat, FEW_BLOCKS, reading_order};
use teralife_core::rule::Rule;
use teralife_core::task::Task;
use teralife_format::library::{self, Saved};
use teralife_format::{Document, Header, Hints, TextFormat};

/// A set of cells, with their colours or states, and the rule that they came with. Cloning it takes no time.
///
/// ```
/// use teralife::{Kind, Pattern, Transform, World};
///
/// let glider: Pattern = "bo$2bo$3o!".parse()?;
/// let mut both = glider.transformed(Transform::HalfTurn)?.moved(10, 10)?;
/// both.paste(&glider)?;
/// assert_eq!(both.population(), 10);
/// assert_ne!(World::builder().pattern(&both)?.identify(1000)?.kind, Kind::Spaceship);
/// # Ok::<(), teralife::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Pattern {
    pub(super) cells: pattern::Pattern,
    pub(super) cell_format: CellFormat,
    pub(super) rule: Option<Rule>,
    /// See `Rule::is_odd`.
    pub(super) is_odd: bool,
}

/// A way to turn or mirror a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Transform {
    /// Leaves it as it is.
    Identity,
    /// A quarter turn to the right.
    Clockwise,
    /// Two quarter turns.
    HalfTurn,
    /// A quarter turn to the left.
    Anticlockwise,
    /// Swaps left and right.
    FlipLeftRight,
    /// Swaps top and bottom.
    FlipTopBottom,
    /// Swaps x and y.
    Transpose,
    /// Mirrors it in the other diagonal.
    AntiTranspose,
}

impl Transform {
    /// All eight.
    pub const ALL: [Self; 8] = [
        Self::Identity,
        Self::Clockwise,
        Self::HalfTurn,
        Self::Anticlockwise,
        Self::FlipLeftRight,
        Self::FlipTopBottom,
        Self::Transpose,
        Self::AntiTranspose,
    ];

    fn isometry(self) -> Isometry {
        match self {
            Self::Identity => Isometry::IDENTITY,
            Self::Clockwise => Isometry::CLOCKWISE,
            Self::HalfTurn => Isometry::HALF_TURN,
            Self::Anticlockwise => Isometry::ANTICLOCKWISE,
            Self::FlipLeftRight => Isometry::MIRRORED,
            Self::FlipTopBottom => Isometry::UPSIDE_DOWN,
            Self::Transpose => Isometry::DIAGONAL,
            Self::AntiTranspose => Isometry::OTHER_DIAGONAL,
        }
    }
}

/// The one cell at (x, y).
pub(super) fn cell_at(x: i64, y: i64) -> Result<Rect> {
    Rect::from_corner(x, y, 1, 1)
}

/// A tree that shares its parts can stand for more than any memory holds.
fn check_room(count: u64, bytes_each: u64, what: &str) -> Result<()> {
    /// Less than this is not worth asking the system about.
    const LITTLE: u64 = 64 << 20;
    if count.saturating_mul(bytes_each) > LITTLE {
        Task::on_this_machine().ledger.claim(count, bytes_each, what)?;
    }
    Ok(())
}

impl Pattern {
    /// Makes one of live cells, as (x, y) within ±2^60, in any order.
    pub fn from_cells(cells: impl IntoIterator<Item = (i64, i64)>) -> Result<Self> {
        let black = cells.into_iter().map(|(x, y)| Ok((cell_at(x, y)?.min, Cell::ALIVE)));
        Ok(Self { cells: black.collect::<Result<_>>()?, ..Self::default() })
    }

    /// Reads a file in any format, a pattern of the library, or an apgcode.
    pub fn open(name: impl AsRef<Path>) -> Result<Self> {
        let task = Task::on_this_machine();
        let document = library::find(name.as_ref(), &Hints::of_this_user(), &task, &Saved::of_this_user());
        document.and_then(|document| Self::of_document(document, &task))
    }

    fn of_document(Document { header, cells, .. }: Document, task: &Task) -> Result<Self> {
        let is_odd = header.is_odd();
        Ok(Self { cells: cells.place(Grid::Open, task)?, cell_format: header.cell_format, rule: header.rule, is_odd })
    }

    pub(super) fn header(&self) -> Header {
        let scheme = self.cell_format.has_colours().then_some(Scheme::Hybrid);
        Header {
            rule: self.rule.clone(),
            generation: self.is_odd.into(),
            cell_format: self.cell_format,
            scheme,
            ..Header::default()
        }
    }

    /// The cells that are not in state 0, as (x, y), row by row from the top.
    pub fn to_cells(&self) -> Result<Vec<(i64, i64)>> {
        check_room(self.cells.cell_count(), size_of::<Point>() as u64, "a list of the cells")?;
        let mut cells: Vec<Point> = self.cells.cells().map(|(cell, _)| cell).collect();
        cells.sort_unstable_by_key(reading_order);
        Ok(cells.into_iter().map(Into::into).collect())
    }

    /// Gives the pattern as RLE, which has positions and states but no colours.
    pub fn to_rle(&self) -> Result<String> {
        let task = if self.cells.block_count() > FEW_BLOCKS { Task::on_this_machine() } else { Task::unlimited() };
        TextFormat::Rle.text_within(&self.header(), &self.cells, &task)
    }

    /// How many cells are not in state 0.
    pub fn population(&self) -> u128 {
        self.cells.population()
    }

    /// The box around those cells, if there are any.
    pub fn bounds(&self) -> Option<Rect> {
        self.cells.bounds()
    }

    /// The state of a cell.
    pub fn get(&self, x: i64, y: i64) -> u8 {
        self.cells.get(Point::new(x, y)).map_or(0, |cell| cell.state)
    }

    /// It, moved right and down by so many cells. They must stay within ±2^60.
    pub fn moved(&self, right: i64, down: i64) -> Result<Self> {
        let Some(bounds) = self.bounds() else { return Ok(self.clone()) };
        let corner = bounds.min.saturating_add(Point::new(right, down));
        Rect::from_corner(corner.x, corner.y, bounds.width(), bounds.height())?;
        Ok(Self { cells: self.cells.clone().placed_at(corner), ..self.clone() })
    }

    /// It, turned or mirrored. The top left corner of its box stays where it is, and its cells must stay within ±2^60.
    pub fn transformed(&self, transform: Transform) -> Result<Self> {
        Self { cells: self.cells.transformed(transform.isometry()), ..self.clone() }.moved(0, 0)
    }

    /// Adds the cells of `other`, in their colours or states, and erases none. It keeps its own rule, unless it has none
    /// or only the other's has states.
    pub fn paste(&mut self, other: &Self) -> Result<()> {
        if self.rule == other.rule && self.is_odd != other.is_odd {
            refuse!("under B0, cells of an odd generation and of an even one cannot be in one pattern");
        }
        let (cell_format, rule) = match (self.cell_format, other.cell_format) {
            (CellFormat::States(_), CellFormat::Coloured) | (CellFormat::Coloured, CellFormat::States(_)) => {
                refuse!("cells with colours and cells with states cannot be in one pattern")
            }
            (CellFormat::States(_), CellFormat::States(_)) if self.rule != other.rule => {
                refuse!("the states of two different rules cannot be in one pattern")
            }
            (CellFormat::States(own), CellFormat::States(others)) => {
                (CellFormat::States(own.max(others)), self.rule.clone())
            }
            (CellFormat::Plain, CellFormat::States(_)) => (other.cell_format, other.rule.clone()),
            (CellFormat::Plain, cell_format) | (cell_format, _) => {
                (cell_format, self.rule.clone().or(other.rule.clone()))
            }
        };
        let blocks = self.cells.block_count().saturating_add(other.cells.block_count());
        let population = self.cells.cell_count().saturating_add(other.cells.cell_count());
        check_room(cell_format.bytes(blocks, population), 1, "the pattern")?;
        self.cells.paste(&other.cells);
        if rule != self.rule {
            self.is_odd = other.is_odd;
        }
        (self.cell_format, self.rule) = (cell_format, rule);
        Ok(())
    }
}

/// Reads RLE, a text picture such as `".O\n..O\nOOO"`, or any other text format.
impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let task = Task::on_this_machine();
        let document = teralife_format::read_text(text, &Hints::of_this_user(), &task)
            .and_then(teralife_format::Content::into_document);
        document.and_then(|document| Self::of_document(document, &task))
    }
}

/// Patterns are equal if they have the same cells in the same places, colours and states, whatever their rules.
impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.population() == other.population() && self.cells == other.cells
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pattern").field("population", &self.population()).field("bounds", &self.bounds()).finish()
    }
}
