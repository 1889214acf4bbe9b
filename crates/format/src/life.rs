//! Life 1.05, which draws blocks of cells at given places, and Life 1.06, which lists cells.

use std::io::{self, Write};

use teralife_core::error::{Error, Result};
use teralife_core::geometry::Point;
use teralife_core::pattern::Pattern;
use teralife_core::rule::Rule;
use teralife_core::task::Task;

use crate::attachment;
use crate::builder::PatternBuilder;
use crate::document::{Cells, Document, Header, Hints};
use crate::lines::{lines, parse_point, strip_prefix_ignoring_case};

pub fn opens_block(line: &str) -> bool {
    strip_prefix_ignoring_case(line, "#P").is_some_and(|rest| rest.trim().is_empty() || parse_point(rest).is_some())
}

pub fn is_row(line: &str) -> bool {
    line.chars().all(|glyph| ".*Oo".contains(glyph))
}

/// Whether lines are a list of cells, and no picture that is drawn with one digit.
pub fn is_list<'a>(mut lines: impl Iterator<Item = &'a str> + Clone) -> bool {
    let mut digits = lines.clone().flat_map(str::chars).filter(|symbol| !symbol.is_whitespace());
    let first = digits.next();
    lines.all(|line| parse_point(line).is_some()) && digits.any(|digit| Some(digit) != first)
}

pub fn read(text: &str, hints: &Hints, task: &Task) -> Result<Document> {
    let mut header = Header::default();
    let mut builder = PatternBuilder::new(text, task);
    let mut cursor = Point::ZERO;
    // Whether the lines are rows, whether any gives a position, and how far the rows are indented.
    let mut drawing = false;
    let mut placed = false;
    let mut indent = None;
    for (number, whole) in lines(text) {
        let line = whole.trim();
        placed |= opens_block(line) || parse_point(line).is_some();
        let point = |text: &str| {
            parse_point(text).ok_or_else(|| Error::syntax(number, format!("expected X Y within ±2^60, not {text:?}")))
        };
        match line.split_at_checked(2).unwrap_or((line, "")) {
            ("#P" | "#p", "") => (cursor, drawing) = (Point::ZERO, true),
            ("#P" | "#p", corner) => (cursor, drawing) = (point(corner.trim())?, true),
            ("#N", "") => header.rule = Some(Rule::LIFE),
            ("#R" | "#r", rule) => header.adopt_rule(number, rule, hints, task)?,
            ("#D" | "#C", comment) => header.notes.add_labelled(comment),
            _ if line.starts_with('#') => header.notes.add_tagged(line),
            // As in Golly, an empty row needs a dot.
            _ if line.is_empty() => {}
            _ if is_row(line) => {
                let own = whole.find(line);
                if own.is_some_and(|own| *indent.get_or_insert(own) != own) {
                    return Err(Error::syntax(number, "this row is indented unlike the others; a dead cell is a dot"));
                }
                for (x, _) in (0..).zip(line.chars()).filter(|&(_, glyph)| glyph != '.') {
                    builder.add(number, cursor + Point::X * x, 1)?;
                }
                cursor.y += 1;
                drawing = true;
            }
            _ if drawing => return Err(Error::syntax(number, "a row of a Life 1.05 block has only . and *")),
            _ => builder.add(number, point(line)?, 1)?,
        }
    }
    let cells = if placed { Cells::Placed(builder.finish()) } else { Cells::Loose(builder.finish(), None) };
    let is_marked = drawing || lines(text).any(|(_, line)| strip_prefix_ignoring_case(line.trim(), "#Life").is_some());
    let notices = Vec::from_iter((!is_marked).then(|| "read as a list of cells, with X and Y on each line".into()));
    Ok(Document { header, cells, notices })
}

pub fn write_header(output: &mut impl Write, header: &Header) -> io::Result<()> {
    write!(output, "#Life 1.06\n{}", header.notes.labelled_lines("#D "))?;
    let rule = header.rule.clone().unwrap_or_default().without_marks().spelled_with(header.grid.unwrap_or_default());
    if rule != Rule::LIFE.to_string() {
        writeln!(output, "#R {rule}")?;
    }
    attachment::write_as_comments(output, header)
}

pub fn write_cells(output: &mut impl Write, part: &Pattern) -> io::Result<()> {
    part.each_run(|run| {
        for x in run.start.x..run.start.x + run.length {
            writeln!(output, "{x} {}", run.start.y)?;
        }
        Ok(())
    })
}
