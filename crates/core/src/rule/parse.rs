//! Reading a rule: by name, as counts with or without Hensel's letters, as a MAP, or as one of Wolfram's numbers.
//! Those can have a number of states, or marks, after them.

use std::str::FromStr;

use base64::Engine;

use super::reader::Reader;
use super::spelling::{BASE64, map_index, map_length};
use super::two_state::Neighbourhood;
use super::{CENTRE, Marks, Rule, SQUARES, Table, TwoStateRule, investigator, names, range};
use crate::error::{Error, Result};

/// The births or the survivals of a rule, indexed by the square of live neighbours.
type Half = [bool; SQUARES];

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let whole = parse_unmarked(text);
        // A MAP can end in any letters, so these are a suffix only if the whole is no rule.
        let suffixes = [Some(Marks::History), Some(Marks::Super), None];
        for marks in suffixes.into_iter().filter(|_| whole.is_err()) {
            let suffix = marks.map_or(investigator::NAME.into(), |marks| marks.to_string());
            let refusal =
                |needed: &str| Reader::new(text, 0).refusal(format!("is not supported: {suffix} needs {needed}"));
            if let Some(base) = without_suffix(text, &suffix) {
                return match (parse_unmarked(base), marks) {
                    (Ok(Self::TwoState(base)), Some(marks)) => {
                        Ok(Self::Marked { base: base.in_other_map_order(), marks })
                    }
                    (Ok(Self::TwoState(base)), None) if base.alternates() => {
                        Err(refusal("a full plane to survive under B0"))
                    }
                    (Ok(Self::TwoState(base)), None) => Ok(Self::Investigator(base.in_other_map_order())),
                    (Ok(_), _) => Err(refusal("a two-state rule")),
                    (Err(_), _) if !base.contains('/') => whole,
                    (Err(error), _) => Err(error),
                };
            }
        }
        whole.map_err(|error| match unsupported_family(text) {
            Some(family) => Reader::new(text, 0).refusal(format!("is {family}, which is not supported")),
            None => error,
        })
    }
}

/// Names the family of a rule that Golly or LifeViewer has, and Teralife has not.
fn unsupported_family(text: &str) -> Option<&'static str> {
    let text = text.to_lowercase();
    if text.starts_with('m') && text.matches([',', ';']).count() >= 15 {
        Some("a Margolus rule")
    } else if text.contains('/') && !text.starts_with("map") && text.trim_end_matches(['e', 'v']).ends_with('l') {
        Some("a triangular rule without a range")
    } else {
        None
    }
}

fn without_suffix<'a>(text: &'a str, suffix: &str) -> Option<&'a str> {
    let (base, end) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then(|| base.trim_end())
}

fn parse_unmarked(text: &str) -> Result<Rule> {
    let text = names::rule_named(text).unwrap_or(text);
    if let Ok(form) = text.parse() {
        return Ok(Rule::VonNeumann(form));
    }
    let reader = Reader::new(text, 0);
    let plain = text.to_lowercase().replace(char::is_whitespace, "");
    let has_leading_number = plain.chars().nth(1).is_some_and(|symbol| symbol.is_ascii_digit());
    let with_range = || Ok(Rule::Range(range::parse(reader)?.into()));
    match reader.peek() {
        _ if text == names::WIREWORLD => Ok(Rule::WireWorld),
        _ if text.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("map")) => parse_map_with_states(text),
        Some('w') if has_leading_number => parse_wolfram(reader),
        Some('r') if has_leading_number => with_range(),
        Some('0'..='9') if plain.contains(',') && !plain.contains('/') => with_range(),
        _ if plain.contains('/') || has_leading_number => parse_counts(reader),
        _ => parse_counts(reader).map_err(|_| unknown(reader)),
    }
}

fn unknown(reader: Reader<'_>) -> Error {
    let advice = match names::nearest(reader.rest()) {
        Some(name) => format!("the nearest name is {name:?}"),
        None => "a rule is counts of neighbours, as in B3/S23, or a name such as HighLife".into(),
    };
    reader.refusal(format!("is unknown or not supported: {advice}"))
}

pub fn parse_states(reader: &mut Reader<'_>, fewest: u16) -> Result<u16> {
    let at_number = *reader;
    let states = reader.number().and_then(|states| u16::try_from(states).ok());
    let states = states.filter(|states| (fewest..=256).contains(states));
    states.ok_or_else(|| at_number.error("the number of states is from 2 to 256"))
}

/// The Generations rule that builds on a two-state one.
fn with_states(base: TwoStateRule, states: u16, reader: Reader<'_>) -> Result<Rule> {
    match states {
        2 => Ok(Rule::TwoState(base)),
        _ if base.table.lives(0) => Err(reader.refusal("has B0, which is not supported with more than two states")),
        _ => Ok(Rule::Generations { base, states }),
    }
}

/// Either half may come first. Where neither has its letter, survival does. A number of states comes last, or as in
/// `g4b2s345` first.
fn parse_counts(mut reader: Reader<'_>) -> Result<Rule> {
    let rest = reader.rest().to_lowercase();
    let neighbourhood = match rest.chars().rfind(|&symbol| symbol.is_alphabetic() && !"cg".contains(symbol)) {
        Some('h') => Neighbourhood::Hexagonal,
        Some('v') => Neighbourhood::VonNeumann,
        _ => Neighbourhood::Moore,
    };
    if let Some((counts, states)) = reader.rest().trim().rsplit_once('C')
        && counts.ends_with(|symbol: char| symbol.is_ascii_digit())
        && !counts.contains(|symbol: char| symbol.is_ascii_uppercase() && !"BS".contains(symbol))
        && states.parse::<u16>().is_ok()
    {
        return Err(reader.refusal(format!("is ambiguous: write /C{states} for states, or c for Hensel's letter")));
    }
    let mut states = None;
    if reader.take("g").is_some() {
        states = Some(parse_states(&mut reader, 2)?);
        reader.take("/_");
    }
    let first_letter = reader.take("bs");
    let first = parse_half(&mut reader, neighbourhood)?;
    let is_divided = reader.take("/_").is_some();
    // Before a letter, a second slash is a slip. In `23//3` there are no births.
    let mut ahead = reader;
    while ahead.take("/_").is_some() {}
    if matches!(ahead.peek(), Some('b' | 's')) {
        reader = ahead;
    }
    if first_letter.is_some() && first_letter == reader.peek() {
        return Err(reader.error("a rule has only one B and one S"));
    }
    let second_letter = reader.take("bs");
    if first_letter.is_none() && !is_divided {
        return Err(reader.error("counts need a B or an S before them, or a / between them"));
    }
    let second = parse_half(&mut reader, neighbourhood)?;

    let at_suffix = reader;
    let has_suffix = reader.take("hv").is_some();
    if states.is_none() && reader.take("/_g").is_some() {
        reader.take("cg");
        let is_misplaced = |error: Error| if has_suffix { at_suffix.error("an H or a V comes last") } else { error };
        states = Some(parse_states(&mut reader, 2).map_err(is_misplaced)?);
        if !has_suffix {
            reader.take("hv");
        }
    }
    match reader.peek() {
        None => {}
        Some(_) if has_suffix => return Err(at_suffix.error("an H or a V comes last")),
        Some('b' | 's') => return Err(reader.error("a B or an S comes once, before its counts")),
        Some(_) if states.is_some() => return Err(reader.error("the rule should end there")),
        Some(_) => return Err(reader.error("a count of neighbours was expected")),
    }
    let is_birth_first = first_letter == Some('b') || second_letter == Some('s');
    let (birth, survival) = if is_birth_first { (first, second) } else { (second, first) };
    let table = Table::from_fn(|square| {
        let half = if square & CENTRE == 0 { &birth } else { &survival };
        half[square & neighbourhood.cells()]
    });
    with_states(TwoStateRule::new(table, neighbourhood), states.unwrap_or(2), reader)
}

fn parse_half(reader: &mut Reader<'_>, neighbourhood: Neighbourhood) -> Result<Half> {
    let most = neighbourhood.cells().count_ones();
    let mut half = [false; SQUARES];
    // This says of each count that has come whether it had letters, and whether a minus.
    let mut seen: [Option<(bool, bool)>; 9] = [None; 9];
    loop {
        let at_count = *reader;
        let Some(count) = reader.digit() else { return Ok(half) };
        if count > most {
            return Err(at_count.error(format!("a cell has only {most} neighbours")));
        }
        let has_letters = reader.peek().is_some_and(|symbol| "-aceijkmnopqrtwyz".contains(symbol));
        if has_letters && neighbourhood == Neighbourhood::VonNeumann {
            return Err(reader.error("letters are not supported with V"));
        }
        let has_minus = reader.take("-").is_some();
        match seen[count as usize].replace((has_letters, has_minus)) {
            Some((_, had_minus)) if had_minus || has_minus => {
                return Err(at_count.error("a count with a minus comes only once"));
            }
            Some((had_letters, _)) if had_letters != has_letters => {
                return Err(at_count.error("a count comes with letters or without, not both"));
            }
            _ => {}
        }
        let listed = parse_letters(reader, count, neighbourhood)?;
        for square in (0..SQUARES).filter(|square| square.count_ones() == count) {
            half[square] |= listed.is_empty() || listed.contains(&square) != has_minus;
        }
    }
}

/// Gives all the squares that the letters stand for.
fn parse_letters(reader: &mut Reader<'_>, count: u32, neighbourhood: Neighbourhood) -> Result<Vec<usize>> {
    let letters = neighbourhood.letters(count);
    let mut squares = Vec::new();
    while let Some(symbol) = reader.peek().filter(|&symbol| symbol.is_alphabetic() && !"bshvg".contains(symbol)) {
        let Some(&(_, square)) = letters.iter().find(|&&(letter, _)| letter == symbol) else {
            let letters: String = letters.iter().map(|(letter, _)| letter).collect();
            let allowed = if letters.is_empty() { "no letters".into() } else { format!("only the letters {letters}") };
            return Err(reader.error(format!("{count} takes {allowed}")));
        };
        reader.take(&symbol.to_string());
        if !squares.contains(&square) {
            squares.extend(neighbourhood.images(square));
        }
    }
    Ok(squares)
}

/// A slash is also one of a MAP's digits, so it comes before a number of states only if the whole is no MAP.
fn parse_map_with_states(text: &str) -> Result<Rule> {
    parse_map(text).map(Rule::TwoState).or_else(|error| {
        let Some((Ok(rule), states)) = text.rsplit_once('/').map(|(map, states)| (parse_map(map), states)) else {
            return Err(error);
        };
        let mut reader = Reader::new(text, text.len() - states.len());
        let states = parse_states(&mut reader, 2)?;
        if reader.peek().is_some() { Err(error) } else { with_states(rule.in_other_map_order(), states, reader) }
    })
}

fn parse_map(text: &str) -> Result<TwoStateRule> {
    let reader = Reader::new(text, "MAP".len());
    let digits = reader.rest().trim_end_matches('=');
    if let Some(wrong) = digits.find(|symbol: char| !symbol.is_ascii_alphanumeric() && !"+/".contains(symbol)) {
        let at_wrong = Reader::new(text, text.len() - reader.rest().len() + wrong);
        return Err(at_wrong.error("a MAP is only letters, digits, + and /, with no blanks"));
    }
    let bytes = BASE64.decode(digits).unwrap_or_default();
    let neighbourhoods = [Neighbourhood::Moore, Neighbourhood::Hexagonal, Neighbourhood::VonNeumann];
    let Some(neighbourhood) = neighbourhoods.into_iter().find(|&kind| map_length(kind) == bytes.len()) else {
        return Err(reader.refusal(format!("has {} characters after MAP, and needs 86, 22 or 6", digits.len())));
    };
    let table = Table::from_fn(|square| {
        let index = map_index(square, neighbourhood);
        bytes[index / 8] & (0x80 >> (index % 8)) != 0
    });
    Ok(TwoStateRule { is_map: true, ..TwoStateRule::new(table, neighbourhood) })
}

fn parse_wolfram(mut reader: Reader<'_>) -> Result<Rule> {
    reader.take("w");
    let at_number = reader;
    let number = reader.number().unwrap_or_default();
    if reader.peek().is_some() {
        return Err(reader.error("only a number comes after W"));
    }
    if number > 254 || !number.is_multiple_of(2) {
        return Err(at_number.error("the number after W must be even, and at most 254"));
    }
    let neighbourhood = Neighbourhood::Wolfram;
    let table = Table::from_fn(|square| square & CENTRE != 0 || number >> map_index(square, neighbourhood) & 1 == 1);
    Ok(Rule::TwoState(TwoStateRule::new(table, neighbourhood)))
}
