//! Pattern files: one module a format, and what they all describe.

mod apgcode;
mod detect;
mod index;
mod life;
mod macrocell;
mod notes;
mod picture;
pub mod png;
mod rle;
#[cfg(test)]
mod tests;
mod text;
pub mod tlife;

use std::io::{self, BufRead, BufReader, Cursor, Read};

pub use apgcode::is_apgcode;
pub use index::Listing;
pub use notes::{Notes, plain};
pub use text::TextFormat;

use crate::colour::{Rgb, Scheme};
use crate::error::{Error, Result, refuse};
use crate::geometry::{FARTHEST, Grid, Point, Rect};
use crate::memory::Budget;
use crate::pattern::{Block, BlockMap, CellFormat, Pattern, Run, SIDE};
use crate::rule::Rule;

/// The most bytes of text or PNG in a file, after unpacking.
const LARGEST_FILE: u64 = 1 << 30;
/// Enough to tell gzip, PNG and `.tlife`.
const MAGIC_BYTES: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Format {
    Rle,
    Picture,
    Plaintext,
    Life,
    Macrocell,
    Apgcode,
    Index,
    Png,
    Tlife,
}

/// What a file says besides its cells. What it leaves out is the user's to choose.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    pub notes: Notes,
    pub rule: Option<Rule>,
    pub grid: Option<Grid>,
    pub generation: u64,
    pub scheme: Option<Scheme>,
    pub rgb: Option<Rgb>,
    pub seed: Option<u64>,
    /// `Coloured` if the cells have colours of their own to keep.
    pub cell_format: CellFormat,
}

pub enum Cells {
    /// Where the file puts them.
    Placed(Pattern),
    /// With the file's corner at the origin, and the size that it states.
    Loose(Pattern, Option<Point>),
    /// This many placed blocks, which are read only as they are needed.
    Streamed(u64, Box<dyn Iterator<Item = Result<(Point, Block)>>>),
}

pub struct Document {
    pub header: Header,
    pub cells: Cells,
    /// What the user should know about how it was read.
    pub notices: Vec<String>,
}

pub enum Content {
    Pattern(Box<Document>),
    Index(Listing),
}

impl Document {
    fn new(header: Header, cells: Cells) -> Self {
        Self { header, cells, notices: Vec::new() }
    }
}

impl Cells {
    pub fn block_count(&self) -> u64 {
        match self {
            Self::Placed(pattern) | Self::Loose(pattern, _) => pattern.block_count(),
            Self::Streamed(count, _) => *count,
        }
    }

    /// The cells where they go on `grid`. As in Golly, loose cells are centred on a bounded one.
    pub fn place(self, grid: Grid) -> Result<Pattern> {
        match self {
            Self::Streamed(_, blocks) => blocks.collect(),
            Self::Loose(pattern, stated) if grid != Grid::Open => {
                let Some(bounds) = pattern.bounds() else { return Ok(pattern) };
                let frame = stated.map(|size| Rect::at(Point::ZERO, size)).filter(|frame| frame.encloses(bounds));
                let frame = frame.unwrap_or(bounds);
                Ok(pattern.moved(Rect::centred(frame.size()).min - frame.min))
            }
            Self::Placed(pattern) | Self::Loose(pattern, _) => Ok(pattern),
        }
    }
}

impl Content {
    pub fn into_document(self) -> Result<Document> {
        match self {
            Self::Pattern(document) => Ok(*document),
            Self::Index(_) => refuse!("this is an index of patterns, not a pattern"),
        }
    }
}

/// Reads a file of any format, which its content tells unless `format` does.
pub fn read(source: impl Read + 'static, format: Option<Format>, budget: Budget) -> Result<Content> {
    let (mut magic, mut source) = peek(Box::new(source))?;
    // Twice, as a download can pack a packed file. A file can also unpack to itself, so not forever.
    for _ in 0..2 {
        if magic.starts_with(&[0x1f, 0x8b]) {
            (magic, source) = peek(Box::new(flate2::bufread::MultiGzDecoder::new(source)))?;
        }
    }
    let document = match format.or(detect::by_magic(&magic)) {
        Some(Format::Tlife) => tlife::read(source, budget)?,
        Some(Format::Png) => png::read(&read_all(source, budget)?, budget)?,
        _ => return read_encoded(&read_all(source, budget)?, format, budget),
    };
    Ok(Content::Pattern(Box::new(document)))
}

fn read_encoded(bytes: &[u8], format: Option<Format>, budget: Budget) -> Result<Content> {
    let (text, _, has_faults) = encoding_rs::UTF_8.decode(bytes);
    let mut content = read_text(&text, format, budget)?;
    if has_faults && let Content::Pattern(document) = &mut content {
        document.notices.push("the file is not UTF-8, so some of its letters are read as \u{fffd}".into());
    }
    Ok(content)
}

pub fn read_text(text: &str, format: Option<Format>, budget: Budget) -> Result<Content> {
    let document = match format.map_or_else(|| detect::by_text(text), Ok)? {
        Format::Index => return Ok(Content::Index(index::read(text))),
        Format::Rle => rle::read(text, budget)?,
        Format::Life => life::read(text, budget)?,
        Format::Macrocell => macrocell::read(text, budget)?,
        Format::Apgcode => apgcode::read(text, budget)?,
        Format::Plaintext => picture::read(text, picture::Dialect::Plaintext, budget)?,
        Format::Picture | Format::Png | Format::Tlife => picture::read(text, picture::Dialect::Picture, budget)?,
    };
    Ok(Content::Pattern(Box::new(document)))
}

fn peek(mut source: Box<dyn Read>) -> Result<(Vec<u8>, Box<dyn BufRead>)> {
    let mut magic = Vec::new();
    source.by_ref().take(MAGIC_BYTES).read_to_end(&mut magic).map_err(unreadable)?;
    Ok((magic.clone(), Box::new(BufReader::new(Cursor::new(magic).chain(source)))))
}

fn read_all(source: impl Read, budget: Budget) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let limit = LARGEST_FILE.min(budget.0 / 2);
    if source.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 > limit {
        refuse!("it unpacks to more than the {} that a pattern file may have", bytesize::ByteSize(limit));
    }
    Ok(bytes)
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("the file is damaged: {cause}"))
}

fn unreadable(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof => Error::Invalid("the file is cut short".into()),
        io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput => damaged(cause),
        _ => Error::Invalid(cause.to_string()),
    }
}

/// The lines with their numbers, whatever ends them.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    // DOS ended a file with Ctrl-Z, and converting line ends twice gives \r\r\n.
    (1..).zip(text.trim_end_matches('\x1a').lines().flat_map(|line| line.trim_end_matches('\r').split('\r')))
}

fn strip_prefix_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}

/// Two whole numbers within the limit on coordinates, parted by blanks or a comma.
fn parse_point(text: &str) -> Option<Point> {
    let mut numbers = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|part| !part.is_empty());
    let point = Point::new(numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?);
    (numbers.next().is_none() && Rect::EVERYWHERE.contains(point)).then_some(point)
}

/// Collects a file's cells, and refuses them before they outgrow the budget.
struct PatternBuilder {
    blocks: BlockMap,
    budget: Budget,
}

impl PatternBuilder {
    fn new(budget: Budget) -> Self {
        Self { blocks: BlockMap::default(), budget }
    }

    fn finish(self) -> Pattern {
        self.blocks.into()
    }

    /// An engine keeps two generations of each block.
    fn allow(budget: Budget, blocks: u64, cell_format: CellFormat) -> Result<()> {
        budget.allow(blocks, cell_format.block_bytes() + CellFormat::Plain.block_bytes(), "the pattern")
    }

    #[inline]
    fn add(&mut self, line: usize, start: Point, length: i64) -> Result<()> {
        if !Rect::EVERYWHERE.contains(start) || length > FARTHEST - start.x {
            return Err(Error::syntax(line, "coordinates are limited to ±2^60"));
        }
        Self::allow(self.budget, self.blocks.block_count() + length as u64 / SIDE as u64, CellFormat::Plain)
            .map_err(|error| Error::syntax(line, error))?;
        self.blocks.add_run(Run { start, length });
        Ok(())
    }
}

impl Header {
    /// Takes a file's rule. Returns whether it is `LifeHistory`, whose odd states are alive in Life.
    fn adopt_rule(&mut self, line: usize, text: &str) -> Result<bool> {
        let history = strip_prefix_ignoring_case(text.trim(), "LifeHistory")
            .filter(|rest| rest.is_empty() || rest.starts_with(':'));
        let text = history.map_or(text.into(), |grid| format!("Life{grid}"));
        let (rule, grid) = Rule::parse_with_grid(&text).map_err(|error| match error {
            Error::GridTooSmall { .. } => error,
            _ => Error::syntax(line, error),
        })?;
        self.rule = Some(rule);
        self.grid = grid;
        Ok(history.is_some())
    }

    fn rule_with_grid(&self) -> String {
        self.rule.unwrap_or_default().spelled_with(self.grid.unwrap_or_default())
    }
}

const HISTORY_NOTICE: &str = "LifeHistory is read as Life: its live states are kept and its marks are not";
