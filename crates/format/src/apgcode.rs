//! The codes that Catagolue gives to still lifes (`xs`), oscillators (`xp`) and spaceships (`xq`).
//!
//! After the `_`, each character is a column of five cells, `w`, `x` and `y` skip columns, and `z`
//! starts the next five rows.

use teralife_core::error::{Error, Result};
use teralife_core::geometry::Point;
use teralife_core::task::Task;

use crate::builder::PatternBuilder;
use crate::document::{Cells, Document, Header};
use crate::lines::first_after_comments;

fn body(text: &str) -> Option<&str> {
    let (kind, body) = text.split_once('_')?;
    let number = ["xs", "xp", "xq"].iter().find_map(|prefix| kind.strip_prefix(prefix))?;
    (!number.is_empty() && number.bytes().all(|digit| digit.is_ascii_digit())).then_some(body)
}

pub fn is_apgcode(text: &str) -> bool {
    body(&text.to_ascii_lowercase()).is_some()
}

pub fn read(text: &str, task: &Task) -> Result<Document> {
    let (number, code) = first_after_comments(text);
    let code = code.to_ascii_lowercase();
    let fault = |cause: String| Error::syntax(number, cause);
    let body = body(&code).ok_or_else(|| fault("an apgcode starts with xs, xp or xq, a number and _".into()))?;
    let mut digits =
        body.chars().map(|c| c.to_digit(36).ok_or_else(|| fault(format!("{c:?} has no meaning in an apgcode"))));

    let mut builder = PatternBuilder::new(text, task);
    let mut cursor = Point::ZERO;
    while let Some(digit) = digits.next().transpose()? {
        match char::from_digit(digit, 36) {
            Some('w') => cursor.x += 2,
            Some('x') => cursor.x += 3,
            Some('y') => {
                cursor.x += 4 + i64::from(digits.next().ok_or_else(|| fault("the apgcode ends after a y".into()))??);
            }
            Some('z') => cursor = Point::new(0, cursor.y + 5),
            _ => {
                for y in (0..5).filter(|y| digit >> y & 1 == 1) {
                    builder.add(number, cursor + Point::Y * y, 1)?;
                }
                cursor.x += 1;
            }
        }
    }
    let mut header = Header::default();
    header.notes.name = Some(code.clone());
    Ok(Document::new(header, Cells::Loose(builder.finish(), None)))
}

/// What follows the `_`, for cells that lie right of the origin and below it. This is Wechsler's format.
pub fn wechsler(cells: &[Point]) -> String {
    let size = cells.iter().fold(Point::ZERO, |size, &cell| size.max(cell + 1));
    let mut strips = vec![vec![0; size.x as usize]; (size.y as usize).div_ceil(5)];
    for cell in cells {
        strips[cell.y as usize / 5][cell.x as usize] |= 1 << (cell.y % 5);
    }
    let digit = |value: u32| char::from_digit(value, 36).expect("a column has five cells, and a gap at most 39");
    let spell = |strip: Vec<u32>| {
        let mut text = String::new();
        let mut gap = 0;
        for column in strip {
            if column == 0 {
                gap += 1;
                continue;
            }
            while gap > 0 {
                let part = gap.min(39);
                gap -= part;
                match part {
                    1 => text.push('0'),
                    2 => text.push('w'),
                    3 => text.push('x'),
                    _ => text.extend(['y', digit(part - 4)]),
                }
            }
            text.push(digit(column));
        }
        text
    };
    strips.into_iter().map(spell).collect::<Vec<_>>().join("z")
}
