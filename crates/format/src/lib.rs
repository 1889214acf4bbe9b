//! Pattern files: a module for each format, and the `library` of built-in and saved patterns.
//!
//! Every reader gives a [`Document`], which is a header and cells, and knows nothing of engines. What a file leaves out
//! stays `None` in the header, so that the user's flags and settings can fill it in.
//!
//! Users paste patterns from forums and mail, and rename files. So [`read`] tells a format by content, in `detect.rs`,
//! after `markup.rs` has undone what such places do to text. Files come from anyone, so each reader claims memory before
//! it takes any, and bad input gives an error that names its line.

mod apgcode;
mod builder;
mod dblife;
mod detect;
mod gzip;
mod index;
pub mod library;
mod life;
mod macrocell;
mod markup;
mod mcell;
mod notes;
pub mod npy;
mod picture;
pub mod png;
mod raster;
mod rle;
mod rule_folders;
#[cfg(test)]
mod tests;
mod text;
pub mod tlife;

use std::io::{self, BufRead, BufReader, Cursor, Read};

pub use apgcode::{is_apgcode, wechsler};
pub use index::Listing;
pub use notes::{Notes, plain};
pub use raster::Thinning;
pub use rule_folders::RuleFolders;
use teralife_core::colour::{Rgb, Scheme};
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::{Grid, Point, Rect};
use teralife_core::memory::Claim;
use teralife_core::pattern::{Block, CellFormat, Pattern};
use teralife_core::rule::{Rule, parse_grid};
use teralife_core::task::Task;
pub use text::TextFormat;

use self::builder::{PatternBuilder, check_size, collect_blocks};
use self::rule_folders::Attachment;

/// The most bytes of text or PNG in a file, after unpacking.
const LARGEST_FILE: u64 = 1 << 30;
/// Enough to tell gzip, images, NumPy's arrays and `.tlife`.
const MAGIC_BYTES: u64 = 12;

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
    Dblife,
    Index,
    Png,
    Jpeg,
    Webp,
    Npy,
    Tlife,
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
    /// The seed of the soup that the world began as.
    pub seed: Option<u64>,
    pub density: Option<f64>,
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

pub enum Content {
    Pattern(Box<Document>),
    Index(Listing),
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
                let frame = stated.map(|size| Rect::at(Point::ZERO, size)).filter(|frame| frame.encloses(bounds));
                let frame = frame.unwrap_or(bounds);
                Ok(pattern.moved(Rect::centred(frame.size()).min - frame.min))
            }
            Self::Placed(pattern) | Self::Thinned(pattern) | Self::Loose(pattern, _) => Ok(pattern),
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

/// Reads a file of any format, which its content tells unless the hints do.
pub fn read(source: impl Read + 'static, hints: &Hints, task: &Task) -> Result<Content> {
    let (mut magic, mut source) = peek(Box::new(source))?;
    // Twice, as a download can pack a packed file. A file can also unpack to itself, so not forever.
    for _ in 0..2 {
        if magic.starts_with(&[0x1f, 0x8b]) {
            (magic, source) = peek(Box::new(flate2::bufread::MultiGzDecoder::new(source)))?;
        }
    }
    let format = if hints.format.is_some() { hints.format } else { detect::by_magic(&magic)? };
    if format == Some(Format::Tlife) {
        return Ok(Content::Pattern(Box::new(tlife::read(source, task)?)));
    }
    let (bytes, _claim) = read_all(source, task)?;
    match format {
        Some(Format::Png) => Ok(Content::Pattern(Box::new(png::read(&bytes, hints, task)?))),
        Some(Format::Jpeg) => {
            Ok(Content::Pattern(Box::new(raster::read(&bytes, image::ImageFormat::Jpeg, hints, task)?)))
        }
        Some(Format::Webp) => {
            Ok(Content::Pattern(Box::new(raster::read(&bytes, image::ImageFormat::WebP, hints, task)?)))
        }
        Some(Format::Npy) => Ok(Content::Pattern(Box::new(npy::read(&bytes, hints, task)?))),
        _ => read_encoded(&bytes, hints, task),
    }
}

fn read_encoded(bytes: &[u8], hints: &Hints, task: &Task) -> Result<Content> {
    // Text that is not UTF-8 is decoded into a copy, in which a byte can become three.
    let copy_bytes = if str::from_utf8(bytes).is_ok() { 0 } else { 3 };
    let _claim = task.ledger.claim(bytes.len() as u64, copy_bytes, "decoding the file")?;
    let (text, _, has_faults) = encoding_rs::UTF_8.decode(bytes);
    let mut content = read_text(&text, hints, task)?;
    if has_faults && let Content::Pattern(document) = &mut content {
        document.notices.push("the file is not UTF-8, so some of its letters are read as \u{fffd}".into());
    }
    Ok(content)
}

pub fn read_text(text: &str, hints: &Hints, task: &Task) -> Result<Content> {
    if hints.format == Some(Format::Picture) {
        return parse(text, Format::Picture, hints, task);
    }
    if let Some(attachment) = Attachment::of(text) {
        let attached_rule = if hints.rule.is_some() { attachment.rule().ok() } else { Some(attachment.rule()?) };
        return read_text(attachment.pattern, &Hints { attached_rule, ..hints.clone() }, task);
    }
    if hints.format.is_none() {
        detect::refuse_programs(text)?;
    }
    // Markup is taken off in copies of the text. A text that has no room for them is no snippet from a forum.
    let copies = task.ledger.claim(text.len() as u64, markup::MOST_COPIES, "");
    let (text, mut notices) = if copies.is_ok() && text.len() <= markup::LARGEST_TEXT {
        markup::remove(text)
    } else {
        (text.into(), Vec::new())
    };
    drop(copies);
    let format = hints.format.unwrap_or_else(|| detect::by_marks(&text));
    if hints.format.is_none() && matches!(format, Format::Picture | Format::Plaintext) && !picture::is_plain(&text) {
        detect::refuse_documents(&text)?;
    }
    let (first, has_more) = detect::first_pattern(&text, format);
    notices.extend(has_more.then(|| SEVERAL_NOTICE.into()));

    let mut content = parse(first, format, hints, task)?;
    if let Content::Pattern(document) = &mut content {
        document.notices.append(&mut notices);
    }
    Ok(content)
}

fn parse(text: &str, format: Format, hints: &Hints, task: &Task) -> Result<Content> {
    let mut document = match format {
        Format::Index => return Ok(Content::Index(index::read(text))),
        Format::Rle => rle::read(text, hints, task)?,
        Format::Life => life::read(text, hints, task)?,
        Format::Macrocell => macrocell::read(text, hints, task)?,
        Format::Mcell => mcell::read(text, hints, task)?,
        Format::Apgcode => apgcode::read(text, task)?,
        Format::Dblife => dblife::read(text, task)?,
        Format::Plaintext => picture::read(text, picture::Dialect::Plaintext, hints, task)?,
        Format::Picture | Format::Png | Format::Jpeg | Format::Webp | Format::Npy | Format::Tlife => {
            picture::read(text, picture::Dialect::Picture, hints, task)?
        }
    };
    document.notices.extend(document.header.notes.notice());
    Ok(Content::Pattern(Box::new(document)))
}

fn peek(mut source: Box<dyn Read>) -> Result<(Vec<u8>, Box<dyn BufRead>)> {
    let mut magic = Vec::new();
    source.by_ref().take(MAGIC_BYTES).read_to_end(&mut magic).map_err(unreadable)?;
    Ok((magic.clone(), Box::new(BufReader::new(Cursor::new(magic).chain(source)))))
}

/// The bytes, with the claim on their memory.
fn read_all(mut source: impl Read, task: &Task) -> Result<(Vec<u8>, Claim)> {
    const PIECE: u64 = 1 << 20;
    // The other half is for the cells.
    let limit = LARGEST_FILE.min(task.ledger.free() / 2);
    let mut bytes = Vec::new();
    while source.by_ref().take(PIECE).read_to_end(&mut bytes).map_err(unreadable)? > 0 {
        if bytes.len() as u64 > limit {
            refuse!("it unpacks to more than the {} that a pattern file may have", bytesize::ByteSize(limit));
        }
        task.progress.report(0, 1)?;
    }
    let claim = task.ledger.claim(bytes.len() as u64, 1, "the file")?;
    Ok((bytes, claim))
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

/// The lines with their numbers, whatever ends them, and without invisible characters at either end.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    // DOS ended a file with Ctrl-Z, and converting line ends twice gives \r\r\n.
    let lines = text.trim_end_matches('\x1a').lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
    (1..).zip(lines.map(|line| line.trim_matches(is_invisible)))
}

/// The soft hyphen, spaces of no width, marks of direction, and the byte-order mark.
fn is_invisible(symbol: char) -> bool {
    matches!(symbol, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

fn strip_prefix_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}

/// Two whole numbers within the limit on coordinates, parted by blanks or a comma, in brackets or not.
fn parse_point(text: &str) -> Option<Point> {
    let parts = text.split(|symbol: char| ",()".contains(symbol) || symbol.is_whitespace());
    let mut numbers = parts.filter(|part| !part.is_empty()).map(|part| match part.strip_prefix(['−', '–']) {
        Some(size) => size.parse::<i64>().ok()?.checked_neg(),
        None => part.parse().ok(),
    });
    let point = Point::new(numbers.next()??, numbers.next()??);
    (numbers.next().is_none() && Rect::EVERYWHERE.contains(point)).then_some(point)
}

impl Header {
    /// Takes a file's rule, with its grid.
    fn adopt_rule(&mut self, line: usize, text: &str, hints: &Hints) -> Result<()> {
        let name = text.split_once(':').map_or(text, |(rule, _)| rule).trim();
        let attached = hints.attached_rule.clone().filter(|rule| rule.to_string() == name);
        self.rule = match attached.map_or_else(|| hints.rule_folders.rule(name), Ok) {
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
    fn last_state(&self, hints: &Hints) -> u8 {
        [&self.rule, &hints.rule].into_iter().flatten().map(Rule::last_state).max().unwrap_or(1)
    }

    /// Whether files should give each cell's state.
    fn has_many_states(&self) -> bool {
        self.rule.as_ref().is_some_and(|rule| rule.states() > 2)
    }

    /// Those of its cells that are alive, for a format that has no states.
    pub fn live_cells(&self, cells: Pattern) -> Pattern {
        let has_marks = self.cell_format.has_states() && self.rule.as_ref().and_then(Rule::marks).is_some();
        if has_marks { cells.without_marks() } else { cells }
    }

    fn rule_with_grid(&self) -> String {
        self.rule.clone().unwrap_or_default().spelled_with(self.grid.unwrap_or_default())
    }
}

const SEVERAL_NOTICE: &str = "the file holds more than one pattern, and only the first was read";
