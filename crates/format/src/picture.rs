//! Patterns drawn with characters: pictures, and plaintext, which adds `!` comments.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};

use teralife_core::error::{Result, refuse};
use teralife_core::geometry::{Point, Rect};
use teralife_core::pattern::Pattern;
use teralife_core::task::Task;
use unicode_width::UnicodeWidthChar;

use crate::builder::PatternBuilder;
use crate::document::{Cells, Document, Format, Header, Hints, LARGEST_FILE};
use crate::lines::{lines, strip_prefix_ignoring_case};
use crate::notes::has_words;

/// What people draw live cells with, also several of them in one picture.
const LIVE_MARKS: &str = "Oo*Xx@+█■●";
/// What they draw dead cells with, where they use no dots. The first that a picture has counts.
const DEAD_MARKS: &str = "-_·∙░□◻⬜○,~0";
/// What they put between the cells of a row.
const SEPARATORS: [char; 4] = [' ', ',', '\t', '|'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Picture,
    /// A picture with `!` comment lines.
    Plaintext,
}

/// How a picture is drawn, where that is not simply with blanks and dots for dead cells.
#[derive(Default)]
struct Style {
    dead_mark: Option<char>,
    separator: Option<char>,
    /// The characters that are live cells.
    live: BTreeSet<char>,
}

/// The characters of a line that stand for cells.
fn glyphs(line: &str) -> impl Iterator<Item = char> + Clone {
    let row = line.split('#').next().unwrap_or_default();
    row.trim_end().chars().filter(|glyph| glyph.width() != Some(0))
}

fn rows(text: &str, dialect: Dialect) -> impl Iterator<Item = &str> + Clone {
    lines(text)
        .map(|(_, line)| line)
        .filter(move |line| dialect == Dialect::Picture || !line.trim_start().starts_with('!'))
}

impl Style {
    fn literal(text: &str, dialect: Dialect) -> Self {
        let mut live = BTreeSet::new();
        live.extend(rows(text, dialect).flat_map(glyphs).filter(|&glyph| glyph != '.' && !glyph.is_whitespace()));
        Self { live, ..Self::default() }
    }

    fn guessed(text: &str, dialect: Dialect) -> Self {
        let mut style = Self::literal(text, dialect);
        let rows = rows(text, dialect).map(str::trim).filter(|row| glyphs(row).next().is_some());
        let has_dots = rows.clone().any(|row| glyphs(row).any(|glyph| glyph == '.'));
        let parts_cells = |separator: char| {
            let alternates = |row: &str| {
                glyphs(row)
                    .zip([false, true].into_iter().cycle())
                    .all(|(glyph, is_between)| (glyph == separator) == is_between)
            };
            rows.clone().all(alternates) && rows.clone().any(|row| glyphs(row).nth(2).is_some())
        };
        let separator = SEPARATORS.into_iter().find(|&separator| parts_cells(separator));
        let mut marks = style.live.clone();
        marks.retain(|&mark| Some(mark) != separator);
        if !has_dots && marks.len() == 2 {
            // A zero is dead only beside a one, because it also passes for an O.
            style.dead_mark =
                DEAD_MARKS.chars().find(|&mark| marks.contains(&mark) && (mark != '0' || marks.contains(&'1')));
        }
        // Where blanks are the only dead cells, they are no separators.
        style.separator = separator.filter(|_| has_dots || style.dead_mark.is_some());
        style.live.retain(|&glyph| ![style.dead_mark, style.separator].contains(&Some(glyph)));
        style
    }

    fn is_plain(&self) -> bool {
        self.live.len() == 1 || (!self.live.is_empty() && self.live.iter().all(|&glyph| LIVE_MARKS.contains(glyph)))
    }

    fn notices(&self) -> Vec<String> {
        let mut notices = Vec::new();
        notices.extend(self.dead_mark.map(|mark| format!("read as a picture in which {mark:?} is a dead cell")));
        notices.extend(self.separator.map(|mark| format!("read as a picture in which {mark:?} parts the cells")));
        if self.live.len() > 4 {
            notices
                .push(format!("read as a picture, in which {} different characters are live cells", self.live.len()));
        } else if !self.live.is_empty()
            && (!self.is_plain() || self.live.iter().any(|&glyph| DEAD_MARKS.contains(glyph)))
        {
            let live: String = self.live.iter().collect();
            notices.push(format!(
                "read as a picture, in which each of {live:?} is a live cell: only blanks and dots are dead"
            ));
        }
        notices
    }
}

/// Whether a text is drawn as pictures of patterns are, with one kind of live cell or a few usual ones.
pub fn is_plain(text: &str) -> bool {
    let style = Style::guessed(text, Dialect::Plaintext);
    style.is_plain() && !style.live.contains(&'…')
}

/// Whether a text has several rows, and only the usual marks. Less than that is easily found in prose by chance.
pub fn is_unmistakable(text: &str) -> bool {
    let style = Style::guessed(text, Dialect::Plaintext);
    filled_rows(text).nth(1).is_some()
        && style.live.iter().all(|&glyph| LIVE_MARKS.contains(glyph) || "01⬛".contains(glyph))
}

/// Whether a text can be meant as a picture. One with unusual marks needs several rows, and more dots than prose has.
pub fn may_be_picture(text: &str) -> bool {
    let style = Style::guessed(text, Dialect::Plaintext);
    let all = || filled_rows(text).flat_map(glyphs).filter(|glyph| !glyph.is_whitespace());
    let is_dotted = || 3 * all().filter(|&glyph| glyph == '.').count() >= all().count();
    style.live.is_empty() || style.is_plain() || (filled_rows(text).nth(1).is_some() && is_dotted())
}

fn filled_rows(text: &str) -> impl Iterator<Item = &str> {
    rows(text, Dialect::Plaintext).filter(|row| glyphs(row).next().is_some())
}

pub fn read(text: &str, dialect: Dialect, hints: &Hints, task: &Task) -> Result<Document> {
    let is_literal = hints.format == Some(Format::Picture);
    let style = if is_literal { Style::literal(text, dialect) } else { Style::guessed(text, dialect) };
    let mut header = Header::default();
    let mut builder = PatternBuilder::new(text, task);
    let mut cut_row = None;
    let mut y = 0;
    for (number, line) in lines(text) {
        if let Some(comment) = line.trim_start().strip_prefix('!').filter(|_| dialect == Dialect::Plaintext) {
            if !header.adopt_labelled_rule(number, comment, hints, task)? {
                header.notes.add_labelled(comment);
            }
            continue;
        }
        let (row, comment) = line.split_once('#').unwrap_or((line, ""));
        let comment = comment.trim();
        if row.trim().is_empty() {
            if let Some(description) = strip_prefix_ignoring_case(comment, "description:") {
                header.notes.add_comment(description);
            } else if ["name:", "author:"].iter().any(|label| strip_prefix_ignoring_case(comment, label).is_some()) {
                header.notes.add_labelled(comment);
            } else if (is_literal || !header.adopt_labelled_rule(number, comment, hints, task)?) && has_words(comment) {
                header.notes.add_comment(comment);
            }
        }
        // A `#` with only cells after it was probably meant as a cell.
        let is_among_cells = line.len() > row.len()
            && comment.chars().all(|glyph| glyph == '.' || glyph == '#' || style.live.contains(&glyph));
        if is_among_cells && line.chars().any(|glyph| glyph != '#' && !glyph.is_whitespace()) {
            cut_row.get_or_insert(number);
        }

        let cells = glyphs(if style.separator.is_some() { line.trim_start() } else { line });
        for (x, glyph) in (0..).zip(cells.filter(|&glyph| Some(glyph) != style.separator)) {
            if glyph != '.' && !glyph.is_whitespace() && Some(glyph) != style.dead_mark {
                builder.add(number, Point::new(x, y), 1)?;
            }
        }
        y += i64::from(!line.starts_with('#'));
    }
    let pattern = builder.finish();
    if pattern.is_empty() && dialect == Dialect::Picture {
        refuse!("the picture has no live cell: spaces and dots are dead, and # starts a comment");
    }
    let mut notices = style.notices();
    notices.extend(cut_row.map(|line| format!("on line {line}, # starts a comment and is not a live cell")));
    Ok(Document { header, cells: Cells::Loose(pattern, None), notices })
}

impl Header {
    /// Takes the rule from a comment such as `Rule: B36/S23`, and says whether it was one.
    fn adopt_labelled_rule(&mut self, line: usize, comment: &str, hints: &Hints, task: &Task) -> Result<bool> {
        let Some(rest) = strip_prefix_ignoring_case(comment.trim(), "rule") else { return Ok(false) };
        let Some(rule) = rest.trim_start().strip_prefix([':', '=']) else { return Ok(false) };
        // A remark in brackets may follow it.
        self.adopt_rule(line, rule.split('(').next().unwrap_or_default(), hints, task)?;
        Ok(true)
    }
}

pub fn check_area(bounds: Rect) -> Result<()> {
    if bounds.area() > LARGEST_FILE {
        refuse!("a text picture of {bounds} is beyond the limit of 2^30 characters; write RLE instead");
    }
    Ok(())
}

pub struct Writer {
    bounds: Option<Rect>,
    /// The cell after the last run.
    cursor: Point,
}

impl Writer {
    pub fn new(output: &mut impl Write, header: &Header, bounds: Option<Rect>, dialect: Dialect) -> Result<Self> {
        let plaintext = dialect == Dialect::Plaintext;
        let notes = if plaintext {
            header.notes.labelled_lines("!")
        } else {
            header.notes.lines(["# name: ", "# author: ", "# description: "])
        };
        // Other programs know plaintext by its first character.
        write!(output, "{}", if plaintext && notes.is_empty() { "!\n" } else { &notes })?;
        bounds.map_or(Ok(()), check_area)?;
        Ok(Self { bounds, cursor: bounds.map_or(Point::ZERO, |bounds| bounds.min) })
    }

    pub fn add(&mut self, output: &mut impl Write, part: &Pattern) -> io::Result<()> {
        let Self { bounds: Some(bounds), cursor } = self else { return Ok(()) };
        let mut repeat = |text: u8, count: i64| io::copy(&mut io::repeat(text).take(count as u64), output).map(drop);
        part.each_run(|run| {
            for y in cursor.y..run.start.y {
                // A dot keeps an empty row from being lost when the text is pasted.
                repeat(b'.', (y > cursor.y).into())?;
                repeat(b'\n', 1)?;
                cursor.x = bounds.x();
            }
            repeat(b'.', run.start.x - cursor.x)?;
            *cursor = run.start + Point::X * run.length;
            repeat(b'O', run.length)
        })
    }

    pub fn finish(self, output: &mut impl Write) -> io::Result<()> {
        if self.bounds.is_some() { writeln!(output) } else { Ok(()) }
    }
}
