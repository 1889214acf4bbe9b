//! Reading and writing the rules that have a range.

use std::fmt;
use std::ops::RangeInclusive;

use super::{Fates, Intervals, LONGEST_RANGE, Neighbourhood, RangeRule};
use crate::error::Result;
use crate::rule::parse::parse_states;
use crate::rule::reader::Reader;

/// Every cell is tested against each of them.
const MOST_INTERVALS: usize = 12_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Notation {
    LargerThanLife { counts_middle: bool },
    Hrot,
}

impl Notation {
    pub fn counts_middle(self) -> bool {
        self == Self::LargerThanLife { counts_middle: true }
    }
}

/// Reads `R5,C0,M1,S34..58,B34..45,NM`, or `R5,C2,S33-57,B34-45`, or Kellie Evans's `5,34,45,34,58`.
pub fn parse(mut reader: Reader<'_>) -> Result<RangeRule> {
    let has_letters = reader.take("r").is_some();
    let range = number(&mut reader, "a range")?.try_into().unwrap_or(u16::MAX);
    if !(1..=LONGEST_RANGE).contains(&range) {
        return Err(reader.refusal(format!("has a range that is not supported: it is from 1 to {LONGEST_RANGE}")));
    }
    let mut rule = if has_letters { parse_fields(&mut reader, range)? } else { parse_numbers(&mut reader, range)? };
    if reader.peek().is_some() {
        return Err(reader.error("the rule should end there"));
    }

    let Fates { birth, survival } = &rule.written;
    let most = *rule.possible_counts().end() - rule.neighbourhood.survival_shift(rule.notation.counts_middle()).min(0);
    if birth.iter().chain(survival).any(|counts| *counts.end() > most) {
        return Err(reader.refusal(format!("has a count above the {most} cells of its neighbourhood")));
    }
    rule.written = Fates { birth: merged(rule.written.birth), survival: merged(rule.written.survival) };
    if rule.written.birth.len() + rule.written.survival.len() > MOST_INTERVALS {
        return Err(reader.refusal(format!("has more than {MOST_INTERVALS} intervals of counts")));
    }
    match obstacle_to_b0(&rule) {
        Some(obstacle) if rule.has_b0() || rule.written.lives(false, rule.count_amid(0)) => {
            Err(reader.refusal(format!("has B0, which is not supported with {obstacle}")))
        }
        _ => Ok(rule),
    }
}

/// With these, inverting the cells either cannot keep the background dead, or gives other cells than in Golly.
fn obstacle_to_b0(rule: &RangeRule) -> Option<&'static str> {
    if rule.states > 2 {
        Some("more than two states")
    } else if rule.state_weights().is_some() {
        Some("weights for the states")
    } else if *rule.possible_counts().start() < 0 {
        Some("negative weights")
    } else {
        rule.notation.counts_middle().then_some("M1: write M0, and one less in the counts for survival")
    }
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
        written: Fates { birth: vec![limits[0]..=limits[1]], survival: vec![limits[2]..=limits[3]] },
        neighbourhood: Neighbourhood::moore(range),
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
    let neighbourhood = if take_field(reader, "n") {
        Neighbourhood::parse(reader, range, states)?
    } else {
        Neighbourhood::moore(range)
    };
    Ok(RangeRule { range, states, written: Fates { birth, survival }, neighbourhood, notation })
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

/// One that is too large for 31 bits comes as the largest.
fn number(reader: &mut Reader<'_>, what: &str) -> Result<i32> {
    let number = reader.number().ok_or_else(|| reader.error(format!("{what} was expected")))?;
    Ok(number.try_into().unwrap_or(i32::MAX))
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

fn parse_interval(reader: &mut Reader<'_>) -> Result<RangeInclusive<i32>> {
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
        let Self { range, states, .. } = *self;
        let shape = &self.neighbourhood.spelling;
        let spelled = |counts: &RangeInclusive<i32>| match self.notation {
            Notation::LargerThanLife { .. } => format!("{}..{}", counts.start(), counts.end()),
            Notation::Hrot if counts.start() == counts.end() => counts.start().to_string(),
            Notation::Hrot => format!("{}-{}", counts.start(), counts.end()),
        };
        let list = |intervals: &Intervals| intervals.iter().map(spelled).collect::<Vec<_>>().join(",");
        let counts = format!("S{},B{}", list(&self.written.survival), list(&self.written.birth));
        match self.notation {
            Notation::LargerThanLife { counts_middle } => {
                let states = if states == 2 { 0 } else { states };
                write!(f, "R{range},C{states},M{},{counts},N{shape}", u8::from(counts_middle))
            }
            Notation::Hrot if shape == "M" => write!(f, "R{range},C{states},{counts}"),
            Notation::Hrot => write!(f, "R{range},C{states},{counts},N{shape}"),
        }
    }
}
