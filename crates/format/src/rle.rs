//! Run-length encoding, with Golly's extensions.

use std::borrow::Cow;
use std::io::{self, Write};

use teralife_core::error::{Error, Result};
use teralife_core::geometry::{FARTHEST, Grid, Point, Rect};
use teralife_core::pattern::{Pattern, Run};
use teralife_core::rule::Rule;
use teralife_core::task::Task;

use crate::builder::PatternBuilder;
use crate::document::{Cells, Document, Header, Hints, SEVERAL_NOTICE};
use crate::lines::{lines, parse_point, strip_prefix_ignoring_case};
use crate::markup::opens_code;

const LINE_LENGTH: usize = 70;
/// The states that have a letter of their own.
const LETTERS: u8 = 24;

/// The text after `key =`, if `text` starts so.
fn value_of<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let text = text.trim_start_matches(|c: char| c == ',' || c.is_whitespace());
    strip_prefix_ignoring_case(text, key)?.trim_start().strip_prefix('=').map(str::trim_start)
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| c == ',' || c.is_whitespace()).unwrap_or(text.len()))
}

/// The width, the height and the rest of a header line.
fn split_header(line: &str) -> Option<(&str, &str, &str)> {
    let (width, rest) = split_word(value_of(line, "x")?);
    let (height, rest) = split_word(value_of(rest, "y")?);
    Some((width, height, rest))
}

pub fn is_header(line: &str) -> bool {
    split_header(line).is_some()
}

/// Whether a text starts with a header whose sides are numbers, so that it is hardly prose.
pub fn has_size(text: &str) -> bool {
    let is_number = |side: &str| side.starts_with(|digit: char| digit.is_ascii_digit());
    value_of(text, "x").is_some_and(is_number) && split_header(text).is_some_and(|(_, height, _)| is_number(height))
}

/// Whether lines are the body of an RLE file, and could hardly be anything else.
pub fn is_bare<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let mut has_cell = false;
    let mut has_row = false;
    // A picture can have these letters too, so they need a row's end and the pattern's.
    let mut has_states = false;
    for (column, symbol) in lines.flat_map(str::char_indices) {
        match symbol {
            // At the start of a line, it may be a comment under a picture.
            '!' => return has_cell && (has_row || (column > 0 && !has_states)),
            'o' => has_cell = true,
            'A' => (has_cell, has_states) = (true, true),
            '.' => has_states = true,
            '$' => has_row = true,
            'b' | '0'..='9' | ' ' => {}
            _ => return false,
        }
    }
    has_cell && has_row && !has_states
}

/// The header and the lines of cells, up to the end of the pattern.
pub fn cell_lines(text: &str) -> impl Iterator<Item = &str> {
    let header_line = lines(text).position(|(_, line)| is_header(line)).unwrap_or(0);
    let mut has_ended = false;
    let lines = lines(text).skip(header_line).map(|(_, line)| line.trim()).filter(|line| !line.starts_with('#'));
    lines.map_while(move |line| {
        let was_ended = std::mem::replace(&mut has_ended, line.contains('!'));
        line.split('!').next().filter(|_| !was_ended)
    })
}

/// Parts what follows a header's size from any cells that a web page has joined on to it.
fn split_off_cells(rest: &str) -> (&str, &str) {
    let before_end = rest.split('!').next().unwrap_or_default();
    // The names of rules have the letters of other states too, so those count only before a row's end and the pattern's.
    let has_states = before_end.contains('$') && rest.contains('!');
    let is_of_cells = |symbol: char| {
        symbol.is_ascii_digit()
            || "bo.A$ \t".contains(symbol)
            || (has_states && matches!(symbol, 'B'..='X' | 'p'..='y'))
    };
    let last_other = before_end.rfind(|symbol: char| !is_of_cells(symbol));
    let from = last_other.unwrap_or(0);
    // A blank after a comma or an equals sign comes before a value.
    let mut blanks = before_end[from..].match_indices([' ', '\t']).map(|(at, _)| from + at);
    let start = blanks.find(|&at| !rest[..at].trim_end().ends_with(['=', ',']) || rest[..at].trim() == ",");
    match start {
        Some(start) if before_end[start..].contains(['o', 'A', '$']) => rest.split_at(start),
        _ => (rest, ""),
    }
}

struct Reader<'a> {
    hints: &'a Hints,
    task: &'a Task,
    header: Header,
    corner: Option<Point>,
    size: Option<Point>,
    has_header_rule: bool,
    builder: PatternBuilder<'a>,
    /// It is measured from the corner.
    cursor: Point,
    count: Option<i64>,
    /// The first of the two letters of a state above 24.
    prefix: Option<char>,
    /// The first line with a letter after X.
    stray_letter: Option<usize>,
}

pub fn read(text: &str, hints: &Hints, task: &Task) -> Result<Document> {
    let mut reader = Reader {
        hints,
        task,
        header: Header::default(),
        corner: None,
        size: None,
        has_header_rule: false,
        builder: PatternBuilder::new(text, task),
        cursor: Point::ZERO,
        count: None,
        prefix: None,
        stray_letter: None,
    };
    let mut numbered = lines(text).peekable();
    let header_line = numbered.clone().find(|(_, line)| is_header(line.trim())).map_or(0, |(number, _)| number);
    let mut ended = false;
    let mut has_more = false;
    let mut last = 0;
    // The prose around the cells is a file's notes, but not if it is a post that has the pattern in it.
    let is_post = lines(text).take(header_line).any(|(_, line)| opens_code(line));
    let mut is_blank = false;
    while let Some((number, whole)) = numbered.next() {
        let line = whole.trim();
        let follows_gap = std::mem::replace(&mut is_blank, line.is_empty());
        if line.starts_with('#') && ended {
            reader.header.notes.add_tagged(line);
        } else if line.starts_with('#') {
            reader.comment(number, line)?;
        } else if ended || number < header_line {
            has_more |= ended && line.contains('$') && is_bare([line].into_iter());
            if !has_more && !is_post {
                reader.header.notes.add_prose(whole, follows_gap);
            }
        } else if !line.is_empty() {
            let mut line = Cow::Borrowed(line);
            while let Some((_, rest)) =
                numbered.next_if(|(_, next)| number == header_line && is_wrapped(&line, next.trim()))
            {
                line = format!("{line} {}", rest.trim()).into();
            }
            let cells = if number == header_line { reader.header_line(number, &line)? } else { &line };
            ended = reader.body(number, cells)?;
            if let Some((_, after_end)) = cells.split_once('!').filter(|_| !is_post) {
                reader.header.notes.add_prose(after_end.trim_start_matches(['!', ' ', '\t']), false);
            }
            last = number;
        }
    }
    if !ended && (reader.count.is_some() || reader.prefix.is_some()) {
        return Err(Error::syntax(last, "the file ends after a count, so it seems to be cut short"));
    }
    let mut notices = Vec::from_iter(has_more.then(|| SEVERAL_NOTICE.into()));
    if let Some(line) = reader.stray_letter {
        notices
            .push(format!("line {line}: Y and Z are not states, so they are skipped, as in Golly; after X comes pA"));
    }
    let grid_size = reader.header.grid.and_then(Grid::finite_rect).map(Rect::size);
    let rows = reader.cursor.y + 1;
    let pattern = reader.builder.finish();
    // Golly writes no empty rows at the foot of a selection. A margin on another side tells of one.
    let has_margin = pattern.bounds().is_some_and(|bounds| bounds.min != reader.corner.unwrap_or_default());
    // A pattern on a grid often states the grid's size.
    match reader.size.filter(|size| rows < size.y) {
        Some(size) if !ended => {
            notices.push(format!("the pattern may be cut short: it has no `!`, and {rows} of its {} rows", size.y));
        }
        Some(size) if Some(size) != grid_size && !has_margin => {
            notices
                .push(format!("the pattern may have lost a line: it has {rows} of the {} rows that it states", size.y));
        }
        _ => {}
    }
    let frame = reader.size.zip(pattern.bounds()).and_then(|(size, bounds)| frame(size, bounds, reader.header.grid));
    reader.header.cell_format = pattern.cell_format();
    // Triangles point up or down by their places, so they stay where Golly puts them.
    let is_triangular = hints.rule.as_ref().or(reader.header.rule.as_ref()).is_some_and(|rule| rule.is_triangular());
    let is_placed = reader.corner.is_some() || (is_triangular && reader.header.grid.is_none() && !hints.overrides_grid);
    let cells = if is_placed { Cells::Placed(pattern) } else { Cells::Loose(pattern, frame) };
    Ok(Document { header: reader.header, cells, notices })
}

/// Whether a mail client has broken a header in or before `rule =`.
fn is_wrapped(header: &str, next: &str) -> bool {
    let before_value = header.trim_end_matches(['=', ' ']);
    let is_key = |end: &str| end.eq_ignore_ascii_case("rule");
    let ends_in_key =
        before_value.rsplit([' ', ',']).next().is_some_and(is_key) && before_value.matches('=').count() == 2;
    (ends_in_key && !next.is_empty()) || (header.matches('=').count() == 2 && value_of(next, "rule").is_some())
}

/// The size of the rectangle that is centred on a grid, with the pattern at its corner.
///
/// On the file's own grid, Golly goes by the stated size even if that is too small, and by the grid's if it is none or
/// too large. Gives nothing where that would lose cells, so that the cells themselves are centred.
fn frame(stated: Point, cells: Rect, grid: Option<Grid>) -> Option<Point> {
    let Some(grid) = grid.filter(|&grid| grid != Grid::Open) else {
        return Rect::at(Point::ZERO, stated).encloses(cells).then_some(stated);
    };
    let sides = Point::from(grid.sides().map(|side| side.unwrap_or(0) as i64));
    let fits = (0..2).all(|axis| stated[axis] > 0 && (stated[axis] <= sides[axis] || sides[axis] == 0));
    let size = if fits { stated } else { sides };
    grid.admit(cells.moved(Rect::centred(size).min)).is_ok().then_some(size)
}

impl Reader<'_> {
    fn comment(&mut self, number: usize, line: &str) -> Result<()> {
        if let Some(fields) = strip_prefix_ignoring_case(line, "#CXRLE") {
            let fields = fields.to_ascii_lowercase();
            let field = |key: &str| value_of(&fields[fields.find(key)?..], key);
            if let Some(position) = field("pos") {
                let corner = parse_point(position.split(char::is_alphabetic).next().unwrap_or_default());
                self.corner = Some(corner.ok_or_else(|| Error::syntax(number, "Pos needs X,Y within ±2^60"))?);
            }
            if let Some(generation) = field("gen") {
                // A comma may part its thousands, or come before `pos`.
                let generation = generation.split([' ', '\t', 'p']).next().unwrap_or_default().replace(',', "").parse();
                self.header.generation =
                    generation.map_err(|_| Error::syntax(number, "Gen needs a whole number under 2^64"))?;
            }
        } else if let Some(rule) = line.strip_prefix("#r").filter(|rest| rest.starts_with(char::is_whitespace)) {
            if !self.has_header_rule {
                self.header.adopt_rule(number, rule, self.hints, self.task)?;
            }
        } else {
            self.header.notes.add_tagged(line);
        }
        Ok(())
    }

    /// Gives any cells that are on the same line.
    fn header_line<'l>(&mut self, number: usize, line: &'l str) -> Result<&'l str> {
        let (width, height, rest) = split_header(line).unwrap_or_default();
        let (Ok(width), Ok(height)) = (width.parse::<u64>(), height.parse::<u64>()) else {
            return Err(Error::syntax(number, format!("the size {width:?} by {height:?} is not two whole numbers")));
        };
        self.size = Some(Point::from([width, height].map(|side| side.min(FARTHEST as u64) as i64)));
        let (mut fields, cells) = split_off_cells(rest);
        let expected_rule =
            |found: &str| Error::syntax(number, format!("expected `rule = …` after the size, not {found:?}"));
        loop {
            fields = fields.trim_matches([',', ' ', '\t']);
            let Some((key, after)) = fields.split_once('=') else {
                return if fields.is_empty() { Ok(cells.trim()) } else { Err(expected_rule(fields)) };
            };
            // A value can hold commas and blanks, so it ends at the word before the next equals sign.
            // Two of those together are the padding of a MAP rule.
            let unpadded = after.replace("==", "++");
            let next_key = unpadded.split_once('=').and_then(|(before, _)| before.trim_end().rfind([',', ' ', '\t']));
            let (value, further) = after.split_at(next_key.unwrap_or(after.len()));
            let value = value.trim_matches([',', ' ', '\t']);
            if key.trim().eq_ignore_ascii_case("rule") {
                self.header.adopt_rule(number, value, self.hints, self.task)?;
                self.has_header_rule = true;
            } else if !self.has_header_rule && self.hints.rule.is_none() && may_be_rule(key, value) {
                return Err(expected_rule(&fields[..fields.len() - further.len()]));
            }
            fields = further;
        }
    }

    /// Returns whether the pattern has ended. A count may go on into the next line.
    fn body(&mut self, number: usize, line: &str) -> Result<bool> {
        let last_state = self.header.last_state(self.hints);
        for symbol in line.chars() {
            if self.prefix.is_some() && !matches!(symbol, 'A'..='X') {
                return Err(Error::syntax(number, "a letter from p to y needs one from A to X after it"));
            }
            if matches!(symbol, 'p'..='y') && last_state > LETTERS {
                self.prefix = Some(symbol);
                continue;
            }
            if let Some(digit) = symbol.to_digit(10) {
                self.count = Some(self.count.unwrap_or(0).saturating_mul(10).saturating_add(digit.into()));
                continue;
            }
            let count = self.count.take();
            // The count is clamped so that it cannot overflow, but is still past the limit on coordinates.
            let length = count.unwrap_or(1).clamp(1, 2 * FARTHEST + 1);
            let state = match symbol {
                'o' => 1,
                'b' | '.' => 0,
                '$' => {
                    self.cursor = Point::new(0, (self.cursor.y + length).min(3 * FARTHEST));
                    continue;
                }
                '!' => return Ok(true),
                'A'..='X' => {
                    state_of(self.prefix.take(), symbol, last_state).map_err(|cause| Error::syntax(number, cause))?
                }
                'Y' | 'Z' if last_state > LETTERS => {
                    self.stray_letter.get_or_insert(number);
                    continue;
                }
                // Old files mark some live cells with these.
                'x' | 'y' | 'z' if last_state == 1 => 1,
                _ if symbol.is_whitespace() && count.is_none() => continue,
                _ => return Err(Error::syntax(number, fault(symbol))),
            };
            if state > 0 {
                self.builder.add_state(number, self.corner.unwrap_or_default() + self.cursor, length, state)?;
            }
            self.cursor.x = (self.cursor.x + length).min(3 * FARTHEST);
        }
        Ok(false)
    }
}

/// Whether a field of a header could be the rule under a misspelt key.
fn may_be_rule(key: &str, value: &str) -> bool {
    key.to_ascii_lowercase().contains("rul") || value.contains('/') || value.parse::<Rule>().is_ok()
}

/// States go from A to X, and then from pA to yO.
fn state_of(prefix: Option<char>, letter: char, last_state: u8) -> Result<u8, String> {
    let before = prefix.map_or(0, |prefix| u32::from(LETTERS) * (prefix as u32 - 'p' as u32 + 1));
    let state = before + letter as u32 - 'A' as u32 + 1;
    match u8::try_from(state) {
        Ok(state) if state <= last_state => Ok(state),
        _ if last_state == 1 => {
            Err(format!("{letter:?} is a state that a two-state rule does not have; cells are b and o"))
        }
        _ => {
            Err(format!("{}{letter} is state {state}, and the rule's last is {last_state}", String::from_iter(prefix)))
        }
    }
}

fn fault(symbol: char) -> String {
    match symbol {
        _ if symbol.is_whitespace() => "a blank follows a count; b, o or $ must".into(),
        _ => format!("{symbol:?} has no meaning in RLE; expected a count, b, o, $ or !"),
    }
}

pub struct Writer {
    rule: Rule,
    has_many_states: bool,
    left: i64,
    /// The last of the rows that the header states.
    last_row: i64,
    /// The cell after the last run.
    cursor: Point,
    /// The characters on the present line.
    column: usize,
}

impl Writer {
    pub fn new(output: &mut impl Write, header: &Header, bounds: Option<Rect>) -> io::Result<Self> {
        let bounds = bounds.unwrap_or(Rect::at(Point::ZERO, Point::ZERO));
        writeln!(output, "#CXRLE Pos={},{} Gen={}", bounds.x(), bounds.y(), header.generation)?;
        write!(output, "{}", header.notes.lines(["#N ", "#O ", "#C "]))?;
        writeln!(output, "x = {}, y = {}, rule = {}", bounds.width(), bounds.height(), header.rule_with_grid())?;
        let rule = header.rule.clone().unwrap_or_default();
        Ok(Self {
            rule,
            has_many_states: header.has_many_states(),
            left: bounds.x(),
            last_row: bounds.max.y - 1,
            cursor: bounds.min,
            column: 0,
        })
    }

    pub fn add(&mut self, output: &mut impl Write, part: &Pattern) -> io::Result<()> {
        if !self.has_many_states {
            return part.each_run(|run| self.put_run(output, run, b"b", b"o"));
        }
        part.each_state_run(|run, state| {
            let letter = b'A' + (state - 1) % LETTERS;
            match (state - 1) / LETTERS {
                0 => self.put_run(output, run, b".", &[letter]),
                round => self.put_run(output, run, b".", &[b'p' + round - 1, letter]),
            }
        })
    }

    pub fn finish(mut self, output: &mut impl Write) -> io::Result<()> {
        // Without its empty rows, a pattern with a margin would seem to have lost some.
        self.put(output, (self.last_row - self.cursor.y).max(0), b"$")?;
        self.put(output, 1, b"!")?;
        writeln!(output)?;
        self.rule.attached_file().map_or(Ok(()), |file| write!(output, "\n{}", file.text))
    }

    #[inline]
    fn put_run(&mut self, output: &mut impl Write, run: Run, gap: &[u8], symbol: &[u8]) -> io::Result<()> {
        let from = if run.start.y == self.cursor.y { self.cursor.x } else { self.left };
        self.put(output, run.start.y - self.cursor.y, b"$")?;
        self.put(output, run.start.x - from, gap)?;
        self.cursor = run.start + Point::X * run.length;
        self.put(output, run.length, symbol)
    }

    #[inline]
    fn put(&mut self, output: &mut impl Write, count: i64, symbol: &[u8]) -> io::Result<()> {
        let length = match count {
            0 => return Ok(()),
            1 => symbol.len(),
            _ => count.ilog10() as usize + 1 + symbol.len(),
        };
        self.column += length;
        if self.column > LINE_LENGTH {
            self.column = length;
            output.write_all(b"\n")?;
        }
        if count > 1 {
            write!(output, "{count}")?;
        }
        output.write_all(symbol)
    }
}
