//! Larger than Life and HROT: rules that count the live cells within a range.

use std::fmt;
use std::ops::RangeInclusive;

use super::parse::parse_states;
use super::reader::Reader;
use crate::error::Result;

pub const LONGEST_RANGE: u16 = 50;

/// Golly's other neighbourhoods, by their letters.
const UNSUPPORTED_SHAPES: [(char, &str); 14] = [
    ('2', "Euclidean"),
    ('b', "checkerboard"),
    ('d', "aligned checkerboard"),
    ('+', "cross"),
    ('x', "saltire"),
    ('*', "star"),
    ('#', "hash"),
    ('h', "hexagonal"),
    ('a', "asterisk"),
    ('3', "tripod"),
    ('l', "triangular"),
    ('w', "weighted"),
    ('g', "Gaussian"),
    ('@', "custom"),
];

/// Counts of neighbours, in order, and with gaps between the intervals.
type Intervals = Vec<RangeInclusive<u16>>;

#[derive(PartialEq, Eq, Hash)]
pub struct RangeRule {
    pub range: u16,
    /// With more than two, a cell that dies goes through the others, as in Generations.
    pub states: u16,
    pub birth: Intervals,
    survival: Intervals,
    shape: Shape,
    notation: Notation,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, strum::Display)]
enum Shape {
    #[strum(to_string = "M")]
    Moore,
    #[strum(to_string = "N")]
    VonNeumann,
    #[strum(to_string = "C")]
    Circular,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Notation {
    LargerThanLife { counts_middle: bool },
    Hrot,
}

impl RangeRule {
    /// Says, for each column of the neighbourhood, from the left, how far it reaches up and down.
    pub fn reaches(&self) -> Vec<usize> {
        let range = usize::from(self.range);
        let reach = |column: usize| {
            let across = column.abs_diff(range);
            match self.shape {
                Shape::Moore => range,
                Shape::VonNeumann => range - across,
                // The circle's radius is half a cell more than the range.
                Shape::Circular => (range * range + range - across * across).isqrt(),
            }
        };
        (0..=2 * range).map(reach).collect()
    }

    /// The counts at which a cell survives, with the cell itself counted.
    pub fn survival(&self) -> Intervals {
        let middle = u16::from(self.notation != Notation::LargerThanLife { counts_middle: true });
        self.survival.iter().map(|counts| counts.start() + middle..=counts.end() + middle).collect()
    }
}

/// Reads `R5,C0,M1,S34..58,B34..45,NM`, or `R5,C2,S33-57,B34-45`, or Kellie Evans's `5,34,45,34,58`.
pub fn parse(mut reader: Reader<'_>) -> Result<RangeRule> {
    let has_letters = reader.take("r").is_some();
    let range = number(&mut reader, "a range")?;
    if !(1..=LONGEST_RANGE).contains(&range) {
        return Err(reader.refusal(format!("has a range that is not supported: it is from 1 to {LONGEST_RANGE}")));
    }
    let mut rule = if has_letters { parse_fields(&mut reader, range)? } else { parse_numbers(&mut reader, range)? };
    if reader.peek().is_some() {
        return Err(reader.error("the rule should end there"));
    }

    let cells: usize = rule.reaches().iter().map(|reach| 2 * reach + 1).sum();
    if rule.birth.iter().chain(&rule.survival).any(|counts| usize::from(*counts.end()) > cells) {
        return Err(reader.refusal(format!("has a count above the {cells} cells of its neighbourhood")));
    }
    rule.birth = merged(rule.birth);
    rule.survival = merged(rule.survival);
    if rule.birth.iter().any(|counts| counts.contains(&0)) {
        return Err(reader.refusal("has B0, which is not supported with a range"));
    }
    Ok(rule)
}

fn parse_numbers(reader: &mut Reader<'_>, range: u16) -> Result<RangeRule> {
    let mut limits = [0; 4];
    for limit in &mut limits {
        reader.take(",").ok_or_else(|| reader.error("a range is followed by four limits, as in 5,34,45,34,58"))?;
        *limit = number(reader, "a limit")?;
    }
    if limits[0] > limits[1] || limits[2] > limits[3] {
        return Err(reader.refusal("has a lower limit above its upper one"));
    }
    Ok(RangeRule {
        range,
        states: 2,
        birth: vec![limits[0]..=limits[1]],
        survival: vec![limits[2]..=limits[3]],
        shape: Shape::Moore,
        notation: Notation::LargerThanLife { counts_middle: true },
    })
}

fn parse_fields(reader: &mut Reader<'_>, range: u16) -> Result<RangeRule> {
    expect_field(reader, "c")?;
    // C0 and C1 mean two states.
    let states = parse_states(reader, 0)?.max(2);
    let mut notation = Notation::Hrot;
    if take_field(reader, "m") {
        let middle = reader.take("01").ok_or_else(|| reader.error("M is 0 or 1"))?;
        notation = Notation::LargerThanLife { counts_middle: middle == '1' };
    }
    let survival = parse_intervals(reader, "s", notation)?;
    let birth = parse_intervals(reader, "b", notation)?;
    let shape = if take_field(reader, "n") { parse_shape(reader)? } else { Shape::Moore };
    Ok(RangeRule { range, states, birth, survival, shape, notation })
}

/// Takes a comma and this letter, or else nothing.
fn take_field(reader: &mut Reader<'_>, letter: &str) -> bool {
    let mut ahead = *reader;
    let is_there = ahead.take(",").is_some() && ahead.take(letter).is_some();
    if is_there {
        *reader = ahead;
    }
    is_there
}

fn expect_field(reader: &mut Reader<'_>, letter: &str) -> Result<()> {
    if take_field(reader, letter) {
        return Ok(());
    }
    reader.take(",");
    Err(reader.error(format!("a comma and {} come next, as in R5,C2,S33-57,B34-45", letter.to_uppercase())))
}

/// One that is too large for 16 bits comes as the largest.
fn number(reader: &mut Reader<'_>, what: &str) -> Result<u16> {
    let number = reader.number().ok_or_else(|| reader.error(format!("{what} was expected")))?;
    Ok(number.try_into().unwrap_or(u16::MAX))
}

fn parse_intervals(reader: &mut Reader<'_>, letter: &str, notation: Notation) -> Result<Intervals> {
    expect_field(reader, letter)?;
    let is_at_digit = |reader: Reader<'_>| reader.peek().is_some_and(|symbol| symbol.is_ascii_digit());
    if notation != Notation::Hrot {
        return Ok(vec![parse_interval(reader)?]);
    }
    let mut intervals = Vec::new();
    let mut ahead = *reader;
    while is_at_digit(ahead) {
        intervals.push(parse_interval(&mut ahead)?);
        *reader = ahead;
        if ahead.take(",").is_none() {
            break;
        }
    }
    Ok(intervals)
}

fn parse_interval(reader: &mut Reader<'_>) -> Result<RangeInclusive<u16>> {
    let first = number(reader, "a count")?;
    let mut is_interval = false;
    while reader.take(".-").is_some() {
        is_interval = true;
    }
    let at_last = *reader;
    let last = if is_interval { number(reader, "an upper limit")? } else { first };
    if last < first {
        return Err(at_last.error("an upper limit is at least the lower one"));
    }
    Ok(first..=last)
}

fn parse_shape(reader: &mut Reader<'_>) -> Result<Shape> {
    match reader.take("mnc") {
        Some('m') => Ok(Shape::Moore),
        Some('n') => Ok(Shape::VonNeumann),
        Some(_) => Ok(Shape::Circular),
        None => Err(match UNSUPPORTED_SHAPES.iter().find(|&&(letter, _)| Some(letter) == reader.peek()) {
            Some((_, name)) => {
                reader.refusal(format!("has the {name} neighbourhood, which is not supported; NM, NN and NC are"))
            }
            None => reader.error("a neighbourhood is NM, NN or NC"),
        }),
    }
}

fn merged(mut intervals: Intervals) -> Intervals {
    intervals.sort_by_key(|counts| *counts.start());
    let mut merged: Intervals = Vec::new();
    for counts in intervals {
        match merged.last_mut() {
            Some(last) if *counts.start() <= last.end() + 1 => *last = *last.start()..=*last.end().max(counts.end()),
            _ => merged.push(counts),
        }
    }
    merged
}

impl fmt::Display for RangeRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { range, states, shape, .. } = *self;
        let spelled = |counts: &RangeInclusive<u16>| match self.notation {
            Notation::LargerThanLife { .. } => format!("{}..{}", counts.start(), counts.end()),
            Notation::Hrot if counts.start() == counts.end() => counts.start().to_string(),
            Notation::Hrot => format!("{}-{}", counts.start(), counts.end()),
        };
        let list = |intervals: &Intervals| intervals.iter().map(spelled).collect::<Vec<_>>().join(",");
        let counts = format!("S{},B{}", list(&self.survival), list(&self.birth));
        match self.notation {
            Notation::LargerThanLife { counts_middle } => {
                let states = if states == 2 { 0 } else { states };
                write!(f, "R{range},C{states},M{},{counts},N{shape}", u8::from(counts_middle))
            }
            Notation::Hrot if shape == Shape::Moore => write!(f, "R{range},C{states},{counts}"),
            Notation::Hrot => write!(f, "R{range},C{states},{counts},N{shape}"),
        }
    }
}
