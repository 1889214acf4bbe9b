//! David Bell's dblife: rows of `.` and `O`, each with an optional count, and `!` comments.

use teralife_core::error::{Error, Result};
use teralife_core::geometry::{FARTHEST, Point};
use teralife_core::task::Task;

use crate::builder::PatternBuilder;
use crate::document::{Cells, Document, Header};
use crate::lines::lines;

/// Such as `2k7h@!`, which moves dblife's cursor. As in Golly, the pattern is placed without it.
fn is_offset(line: &str) -> bool {
    let moves = line.strip_suffix("@!").or(line.strip_suffix('@'));
    moves.is_some_and(|moves| moves.chars().all(|symbol| symbol.is_ascii_digit() || "hjkl".contains(symbol)))
        && line != "@"
}

/// Whether lines are dblife, and are no mere plaintext.
pub fn is_dblife<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let mut has_comment = false;
    let mut has_offset = false;
    let mut has_count = false;
    let mut has_cell = false;
    for line in lines {
        if line.starts_with('!') {
            has_comment = true;
        } else if is_offset(line) {
            has_offset = true;
        } else if line.chars().all(|symbol| symbol.is_ascii_digit() || ".O".contains(symbol)) {
            has_count |= line.contains(['2', '3', '4', '5', '6', '7', '8', '9', '1']);
            has_cell |= line.contains('O');
        } else {
            return false;
        }
    }
    has_cell && (has_offset || (has_comment && has_count))
}

pub fn read(text: &str, task: &Task) -> Result<Document> {
    let mut header = Header::default();
    let mut builder = PatternBuilder::new(text, task);
    let mut y = 0;
    for (number, line) in lines(text).map(|(number, line)| (number, line.trim())) {
        if let Some(comment) = line.strip_prefix('!') {
            header.notes.add_labelled(comment);
            continue;
        }
        if line.starts_with('#') {
            header.notes.add_tagged(line);
            continue;
        }
        if is_offset(line) {
            continue;
        }
        let mut x = 0;
        let mut count = 0i64;
        for symbol in line.chars() {
            if let Some(digit) = symbol.to_digit(10) {
                count = count.saturating_mul(10).saturating_add(digit.into());
                continue;
            }
            // The count is clamped so that it cannot overflow, but is still past the limit on coordinates.
            let length = std::mem::take(&mut count).clamp(1, 2 * FARTHEST);
            match symbol {
                'O' => builder.add(number, Point::new(x, y), length)?,
                '.' => {}
                _ => {
                    return Err(Error::syntax(
                        number,
                        format!("{symbol:?} has no meaning in dblife; expected a count, . or O"),
                    ));
                }
            }
            x = (x + length).min(2 * FARTHEST);
        }
        y += 1;
    }
    Ok(Document::new(header, Cells::Loose(builder.finish(), None)))
}
