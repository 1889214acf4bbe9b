//! The formats that are written as text, and what each can hold.

use std::io::{self, Write};

use teralife_core::error::{Result, refuse};
use teralife_core::geometry::{Grid, Point, Rect};
use teralife_core::memory::Ledger;
use teralife_core::pattern::{MOST_EXPANDED_BLOCKS, Pattern};
use teralife_core::rule::Rule;
use teralife_core::task::{ClaimedBytes, Task};

use crate::document::{Format, Header};
use crate::notes::Notes;
use crate::picture::Dialect;
use crate::{life, macrocell, picture, rle};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum TextFormat {
    Rle,
    Picture,
    Plaintext,
    Life,
    Macrocell,
}

/// Takes a pattern in parts from the top down, so that a world is never held twice.
pub struct TextWriter<W> {
    output: W,
    body: Body,
}

enum Body {
    Rle(rle::Writer),
    Picture(picture::Writer),
    Life,
    Macrocell(macrocell::Writer),
}

impl<W: Write> TextWriter<W> {
    pub fn add(&mut self, part: Pattern) -> io::Result<()> {
        match &mut self.body {
            Body::Rle(writer) => writer.add(&mut self.output, &part),
            Body::Picture(writer) => writer.add(&mut self.output, &part),
            Body::Life => life::write_cells(&mut self.output, &part),
            Body::Macrocell(writer) => writer.add(&mut self.output, part),
        }
    }

    /// Takes the whole pattern at once. A macrocell keeps it as a tree.
    pub fn add_all(&mut self, pattern: Pattern, task: &Task) -> Result<()> {
        match &mut self.body {
            Body::Macrocell(writer) => writer.add_tree(&mut self.output, pattern, task),
            _ => Ok(self.add(pattern)?),
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        match self.body {
            Body::Rle(writer) => writer.finish(&mut self.output),
            Body::Picture(writer) => writer.finish(&mut self.output),
            Body::Life => Ok(()),
            Body::Macrocell(writer) => writer.finish(&mut self.output),
        }
    }
}

impl TextFormat {
    /// A part must begin this many rows below the top of a block, which is where a macrocell's squares do.
    pub const FIRST_ROW: i64 = macrocell::CENTRE.y;

    /// Writes the header. `bounds` is the box around the cells of all the parts.
    pub fn writer<W: Write>(
        self,
        mut output: W,
        header: &Header,
        bounds: Option<Rect>,
        ledger: &Ledger,
    ) -> Result<TextWriter<W>> {
        let body = match self {
            Self::Rle => Body::Rle(rle::Writer::new(&mut output, header, bounds)?),
            Self::Picture => Body::Picture(picture::Writer::new(&mut output, header, bounds, Dialect::Picture)?),
            Self::Plaintext => Body::Picture(picture::Writer::new(&mut output, header, bounds, Dialect::Plaintext)?),
            Self::Life => life::write_header(&mut output, header).map(|()| Body::Life)?,
            Self::Macrocell => Body::Macrocell(macrocell::Writer::new(&mut output, header, ledger)?),
        };
        Ok(TextWriter { output, body })
    }

    pub fn text(self, header: &Header, pattern: &Pattern) -> Result<String> {
        self.text_within(header, pattern, &Task::unlimited())
    }

    pub fn text_within(self, header: &Header, pattern: &Pattern, task: &Task) -> Result<String> {
        self.framed_text(header, pattern, None, task)
    }

    /// Writes `frame` with its empty margins, or else the box around the cells.
    pub fn framed_text(self, header: &Header, pattern: &Pattern, frame: Option<Rect>, task: &Task) -> Result<String> {
        self.can_list(pattern.block_count())?;
        let pattern = if self.has_states() { pattern.clone() } else { header.live_cells(pattern.clone()) };
        let _claim = task.ledger.claim(pattern.block_count(), 32, "the list of its blocks")?;
        let mut text = ClaimedBytes::new(task);
        let mut writer = self.writer(&mut text, header, frame.or(pattern.bounds()), &task.ledger)?;
        writer.add(pattern).and_then(|()| writer.finish()).map_err(|error| ClaimedBytes::cause(error.into()))?;
        Ok(String::from_utf8(text.into_bytes()).expect("the writers write text"))
    }

    /// Whether it has a character for every cell, and nothing but the cells.
    pub fn is_drawn(self) -> bool {
        matches!(self, Self::Picture | Self::Plaintext)
    }

    pub fn has_states(self) -> bool {
        match self {
            Self::Rle | Self::Macrocell => true,
            Self::Picture | Self::Plaintext | Self::Life => false,
        }
    }

    pub fn has_generation(self) -> bool {
        match self {
            Self::Rle | Self::Macrocell => true,
            Self::Picture | Self::Plaintext | Self::Life => false,
        }
    }

    /// The format that it is read as.
    pub fn read_as(self) -> Format {
        match self {
            Self::Rle => Format::Rle,
            Self::Picture => Format::Picture,
            Self::Plaintext => Format::Plaintext,
            Self::Life => Format::Life,
            Self::Macrocell => Format::Macrocell,
        }
    }

    /// Refuses a tree whose text would be as good as endless.
    pub fn can_list(self, blocks: u64) -> Result<()> {
        if self != Self::Macrocell && blocks > MOST_EXPANDED_BLOCKS {
            refuse!("a world with cells in more than 2^24 blocks of 128×128 can be written only as .mc or .tlife");
        }
        Ok(())
    }

    pub fn can_draw(bounds: Rect) -> Result<()> {
        picture::check_area(bounds)
    }

    /// What will go wrong if a file of this format, with cells within `bounds`, is read again.
    pub fn caution(self, header: &Header, bounds: Rect, is_packed: bool) -> Option<&'static str> {
        let fits_32_bits =
            Rect::centred(Point::splat(1 << 32)).encloses(bounds) && bounds.size().max_element() < 1 << 31;
        let has_rule_file = header.rule.as_ref().and_then(Rule::attached_file).is_some();
        match self {
            Self::Rle | Self::Life | Self::Macrocell if !Rect::EVERYWHERE.encloses(bounds) => {
                Some("has cells past ±2^60, which Teralife reads again only from a .tlife file")
            }
            Self::Rle | Self::Life | Self::Macrocell if has_rule_file && (is_packed || self != Self::Rle) => {
                Some("has its rule file within it, which Golly finds only in an .rle file that is not packed")
            }
            Self::Rle | Self::Life if !fits_32_bits => {
                Some("has coordinates past 2^31, which Golly misreads; it can read them from a .mc file")
            }
            Self::Picture if header.notes != Notes::default() => {
                Some("has comments, which Golly takes for cells; it can read them in a .cells file")
            }
            _ => None,
        }
    }

    /// What of a world this format cannot hold.
    pub fn losses(self, header: &Header) -> Vec<String> {
        let only_cells = self.is_drawn();
        let rule = header.rule.clone().unwrap_or_default();
        let states = match &rule {
            _ if self.has_states() || rule.states() == 2 => None,
            Rule::Marked { .. } => Some("the marks"),
            _ => Some("the states"),
        };
        let rule = (only_cells && rule.without_marks() != Rule::LIFE).then(|| format!("the rule {rule}"));
        let grid = header.grid.filter(|&grid| only_cells && grid != Grid::Open).map(|grid| format!("the {grid} grid"));
        let colours = header.cell_format.has_colours().then_some("the colours");
        let generation = (header.generation > 0 && !self.has_generation()).then(|| "the generation".into());
        [rule, grid, states.or(colours).map(String::from), generation].into_iter().flatten().collect()
    }
}
