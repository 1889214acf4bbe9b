//! Mirek's Cellebration's format, which is only read.

use teralife_core::error::{Error, Result};
use teralife_core::geometry::{FARTHEST, Grid, GridSize, Point, Rect};
use teralife_core::pattern::Pattern;
use teralife_core::task::Task;

use crate::builder::PatternBuilder;
use crate::document::{Cells, Document, Header, Hints};
use crate::lines::lines;
use crate::notes::Notes;

/// The games whose rules are spelled as Golly spells them.
const GAMES: [&str; 3] = ["Life", "Generations", "Larger than Life"];
/// How the table of MCell's HistoricalLife begins. Its states are those of `LifeHistory`.
const HISTORICAL_LIFE: &str = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";

/// Life, as one of MCell's tables.
const LIFE_TABLE: &str = "1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1";

/// The number of each line that has this keyword, and what follows that.
fn fields<'a>(text: &'a str, keyword: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    lines(text).filter_map(move |(number, line)| {
        let line = line.trim();
        let (first, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        first.eq_ignore_ascii_case(keyword).then_some((number, rest))
    })
}

pub fn read(text: &str, hints: &Hints, task: &Task) -> Result<Document> {
    let mut header = Header::default();
    let field = |keyword: &'static str| fields(text, keyword).next().map(|(number, rest)| (number, rest.trim()));
    let game = field("#GAME").filter(|(_, game)| !GAMES.iter().any(|known| known.eq_ignore_ascii_case(game)));
    match (field("#GOLLY"), field("#RULE"), game) {
        (Some((number, rule)), ..) | (_, Some((number, rule)), None) => header.adopt_rule(number, rule, hints, task)?,
        (_, Some((number, HISTORICAL_LIFE)), _) => header.adopt_rule(number, "LifeHistory", hints, task)?,
        (_, Some((number, LIFE_TABLE)), _) => header.adopt_rule(number, "Life", hints, task)?,
        (.., Some((number, game))) if hints.rule.is_none() => {
            return Err(Error::syntax(number, format!("MCell's game {game:?} is not supported")));
        }
        _ => {}
    }
    let name = field("#N").map(|(_, name)| name.into());
    header.notes = Notes::limited(name, None, fields(text, "#D").map(|(_, comment)| comment));

    let mut pattern = read_cells(text, header.last_state(hints), task)?;
    header.cell_format = pattern.cell_format();
    let Some((number, board)) = field("#BOARD") else { return Ok(Document::new(header, Cells::Loose(pattern, None))) };
    let size: GridSize = board.parse().map_err(|error: Error| error.on_line(number))?;
    let wraps = field("#WRAP").is_some_and(|(_, flag)| flag != "0");
    header.grid = Some(if wraps { Grid::Wrap(size) } else { Grid::Closed(size) });
    if let Some(bounds) = pattern.bounds() {
        pattern = pattern.moved(to_middle(bounds, size.rect()));
    }
    Ok(Document::new(header, Cells::Placed(pattern)))
}

/// As in Golly, any blank rows and columns before the cells take them that far off centre, if they still fit.
fn to_middle(cells: Rect, board: Rect) -> Point {
    let spare = board.size() - cells.size();
    let by = board.min + (spare + 1) / 2;
    if board.encloses(cells.moved(by)) { by } else { by - cells.min }
}

fn read_cells(text: &str, last_state: u8, task: &Task) -> Result<Pattern> {
    let mut builder = PatternBuilder::new(text, task);
    let mut cursor = Point::ZERO;
    let mut count = 0i64;
    // The letters a to j add 24 each to the state that follows.
    let mut prefix = 0;
    for (number, line) in fields(text, "#L") {
        for symbol in line.chars().filter(|symbol| !symbol.is_whitespace()) {
            let length = count.clamp(1, FARTHEST + 1);
            match symbol {
                '0'..='9' if prefix == 0 => {
                    count = count.saturating_mul(10).saturating_add(symbol as i64 - '0' as i64);
                    continue;
                }
                'a'..='j' if prefix == 0 => {
                    prefix = 24 * (symbol as u32 - 'a' as u32 + 1);
                    continue;
                }
                'A'..='X' => {
                    // MCell also keeps the ages of live cells, as states that the rule does not have.
                    let state = u8::try_from(prefix + symbol as u32 - 'A' as u32 + 1).ok();
                    builder.add_state(
                        number,
                        cursor,
                        length,
                        state.filter(|&state| state <= last_state).unwrap_or(1),
                    )?;
                    cursor.x += length;
                }
                _ if prefix > 0 => {
                    return Err(Error::syntax(number, "a letter from a to j needs one from A to X after it"));
                }
                '.' => cursor.x += length,
                '$' => cursor = Point::new(0, cursor.y + length),
                _ => return Err(Error::syntax(number, format!("{symbol:?} has no meaning among MCell's cells"))),
            }
            cursor = cursor.min(Point::splat(2 * FARTHEST));
            (count, prefix) = (0, 0);
        }
    }
    Ok(builder.finish())
}
