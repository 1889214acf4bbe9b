//! What a reader is told, and what it gives.

use std::io::{self};

use teralife_core::colour::{Rgb, Scheme};
use teralife_core::error::{Error, Result};
use teralife_core::geometry::{Grid, Point, Rect};
use teralife_core::gradient::Gradient;
use teralife_core::pattern::{Block, CellFormat, Pattern};
use teralife_core::rule::{Rule, parse_grid};
use teralife_core::symmetry::Symmetry;
use teralife_core::task::Task;

use crate::archive::Archive;
use crate::builder::collect_blocks;
use crate::notes::Notes;
use crate::raster::Thinning;
use crate::rule_folders::RuleFolders;

/// The most bytes of text or PNG in a file, after unpacking.
pub(crate) const LARGEST_FILE: u64 = 1 << 30;
pub(crate) const SEVERAL_NOTICE: &str = "the file holds more than one pattern, and only the first was read";

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Format {
    Rle,
    Picture,
    Plaintext,
    Life,
    Macrocell,
    Mcell,
    Apgcode,
    Soup,
    Dblife,
    Index,
    Png,
    Jpeg,
    Webp,
    Npy,
    Tlife,
    Zip,
}

/// What the user has said that bears on reading a file.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// It is used in place of detection.
    pub format: Option<Format>,
    /// The rule that overrides the file's, and whether a grid does. Then the file's need not be one that is supported.
    pub rule: Option<Rule>,
    pub overrides_grid: bool,
    pub rule_folders: RuleFolders,
    /// The rule file that has come in one text with the pattern.
    pub attached_rule: Option<Rule>,
    /// The archive that the file is in. Its rule files come before those of any folder.
    pub archive: Option<Archive>,
    /// An image that has this colour as its background is dead there.
    pub dead_colour: Option<[u8; 4]>,
    /// It is for an image. Other formats ignore it.
    pub thinning: Option<Thinning>,
}

impl Hints {
    /// None but where this user keeps rule files.
    pub fn of_this_user() -> Self {
        Self { rule_folders: RuleFolders::of_this_user(&[]), ..Self::default() }
    }
}

impl From<Format> for Hints {
    fn from(format: Format) -> Self {
        Self { format: Some(format), ..Self::default() }
    }
}

/// What a file says besides its cells. What it leaves out is the user's to choose.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Header {
    pub notes: Notes,
    pub rule: Option<Rule>,
    pub grid: Option<Grid>,
    pub generation: u64,
    pub scheme: Option<Scheme>,
    pub rgb: Option<Rgb>,
    /// These four describe the soup that the world began as.
    pub seed: Option<u64>,
    pub density: Option<f64>,
    pub symmetry: Option<Symmetry>,
    pub palette: Option<Gradient>,
    /// `Coloured` if the cells have colours of their own to keep, and `States` if they can be in other states than 1.
    pub cell_format: CellFormat,
}

pub enum Cells {
    /// The cells are where the file puts them.
    Placed(Pattern),
    /// The cells come with the file's corner at the origin, and the size that it states.
    Loose(Pattern, Option<Point>),
    /// A soup that was made of an image, centred on the origin.
    Thinned(Pattern),
    /// This many placed blocks, which are read only as they are needed.
    Streamed(u64, Box<dyn Iterator<Item = Result<(Point, Block)>>>),
}

pub struct Document {
    pub header: Header,
    pub cells: Cells,
    /// What the user should know about how it was read.
    pub notices: Vec<String>,
}

impl Document {
    pub fn new(header: Header, cells: Cells) -> Self {
        Self { header, cells, notices: Vec::new() }
    }
}

impl Cells {
    pub fn block_count(&self) -> u64 {
        match self {
            Self::Placed(pattern) | Self::Thinned(pattern) | Self::Loose(pattern, _) => pattern.block_count(),
            Self::Streamed(count, _) => *count,
        }
    }

    pub fn is_repetitive(&self) -> bool {
        match self {
            Self::Placed(pattern) | Self::Thinned(pattern) | Self::Loose(pattern, _) => pattern.is_repetitive(),
            Self::Streamed(..) => false,
        }
    }

    /// All the cells, which are read now if they have not been.
    pub fn pattern(&mut self, task: &Task) -> Result<&mut Pattern> {
        if let Self::Streamed(_, blocks) = self {
            *self = Self::Placed(collect_blocks(blocks, task)?);
        }
        match self {
            Self::Placed(pattern) | Self::Thinned(pattern) | Self::Loose(pattern, _) => Ok(pattern),
            Self::Streamed(..) => unreachable!("they have just been read"),
        }
    }

    /// The cells where they go on `grid`. As in Golly, loose cells are centred on a bounded one.
    pub fn place(self, grid: Grid, task: &Task) -> Result<Pattern> {
        match self {
            Self::Streamed(_, blocks) => collect_blocks(blocks, task),
            Self::Loose(pattern, stated) if grid != Grid::Open => {
                let Some(bounds) = pattern.bounds() else { return Ok(pattern) };
                let frame = stated.map_or(bounds, |size| Rect::at(Point::ZERO, size));
                Ok(pattern.moved(Rect::centred(frame.size()).min - frame.min))
            }
            Self::Placed(pattern) | Self::Thinned(pattern) | Self::Loose(pattern, _) => Ok(pattern),
        }
    }
}

impl Header {
    /// Takes a file's rule, with its grid.
    pub(crate) fn adopt_rule(&mut self, line: usize, text: &str, hints: &Hints, task: &Task) -> Result<()> {
        let name = text.split_once(':').map_or(text, |(rule, _)| rule).trim();
        let attached = hints.attached_rule.clone().filter(|rule| rule.to_string() == name).map(Ok);
        let nearby = attached.or_else(|| hints.archive.as_ref()?.rule(name, task));
        self.rule = match nearby.unwrap_or_else(|| hints.rule_folders.rule(name, &task.ledger)) {
            Err(_) if hints.rule.is_some() => None,
            rule => Some(rule.map_err(|error| error.on_line(line))?),
        };
        self.grid = match parse_grid(text) {
            Err(_) if hints.overrides_grid => None,
            Err(error @ Error::GridTooSmall { .. }) => return Err(error),
            grid => grid.map_err(|error| error.on_line(line))?,
        };
        Ok(())
    }

    /// The highest state that the file's cells may have.
    pub(crate) fn last_state(&self, hints: &Hints) -> u8 {
        [&self.rule, &hints.rule].into_iter().flatten().map(Rule::last_state).max().unwrap_or(1)
    }

    /// See `Rule::is_odd`.
    pub fn is_odd(&self) -> bool {
        self.rule.as_ref().is_some_and(|rule| rule.is_odd(self.generation))
    }

    /// Whether files should give each cell's state.
    pub(crate) fn has_many_states(&self) -> bool {
        self.rule.as_ref().is_some_and(|rule| rule.states() > 2)
    }

    /// Those of its cells that are alive, for a format that has no states.
    pub fn live_cells(&self, cells: Pattern) -> Pattern {
        let has_marks = self.cell_format.has_states() && self.rule.as_ref().and_then(Rule::marks).is_some();
        if has_marks { cells.without_marks() } else { cells }
    }

    pub(crate) fn rule_with_grid(&self) -> String {
        self.rule.clone().unwrap_or_default().spelled_with(self.grid.unwrap_or_default())
    }
}

pub(crate) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("the file is damaged: {cause}"))
}

pub(crate) fn unreadable(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof => Error::Invalid("the file is cut short".into()),
        io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput => damaged(cause),
        _ => Error::Invalid(cause.to_string()),
    }
}
