//! Small pieces that the readers of text share.

use teralife_core::geometry::{Point, Rect};

/// The lines with their numbers, whatever ends them, and without invisible characters at either end.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    // DOS ended a file with Ctrl-Z, and converting line ends twice gives \r\r\n.
    let lines = text.trim_end_matches('\x1a').lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
    (1..).zip(lines.map(|line| line.trim_matches(is_invisible)))
}

/// The first line that is neither blank nor a `#` comment, trimmed and with its number. It is empty if there is none.
pub(crate) fn first_after_comments(text: &str) -> (usize, &str) {
    let mut trimmed = lines(text).map(|(number, line)| (number, line.trim()));
    trimmed.find(|(_, line)| !line.is_empty() && !line.starts_with('#')).unwrap_or((1, ""))
}

/// The soft hyphen, spaces of no width, marks of direction, and the byte-order mark.
pub(crate) fn is_invisible(symbol: char) -> bool {
    matches!(symbol, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

pub(crate) fn strip_prefix_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}

/// Two whole numbers within the limit on coordinates, parted by blanks or a comma, in brackets or not.
pub(crate) fn parse_point(text: &str) -> Option<Point> {
    let parts = text.split(|symbol: char| ",()".contains(symbol) || symbol.is_whitespace());
    let mut numbers = parts.filter(|part| !part.is_empty()).map(|part| match part.strip_prefix(['−', '–']) {
        Some(size) => size.parse::<i64>().ok()?.checked_neg(),
        None => part.parse().ok(),
    });
    let point = Point::new(numbers.next()??, numbers.next()??);
    (numbers.next().is_none() && Rect::EVERYWHERE.contains(point)).then_some(point)
}
