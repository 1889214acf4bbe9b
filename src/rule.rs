//! Birth and survival rules, and their spellings.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, refuse};
use crate::geometry::{Grid, GridSize};

/// A two-state rule such as `B3/S23`: the neighbour counts at which a cell is born and survives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub struct Rule {
    /// Bit n is set if a dead cell with n neighbours is born. Bit 0 never is.
    birth: u16,
    survival: u16,
}

const NAMES: [(&str, &str); 8] = [
    ("life", "b3/s23"),
    ("conway", "b3/s23"),
    ("conway'slife", "b3/s23"),
    ("highlife", "b36/s23"),
    ("seeds", "b2/s"),
    ("day&night", "b3678/s34678"),
    ("lifewithoutdeath", "b3/s012345678"),
    ("morley", "b368/s245"),
];

impl Rule {
    /// Conway's rule, `B3/S23`.
    pub const LIFE: Self = Self { birth: 0b1000, survival: 0b1100 };

    /// Whether a cell is alive in the next generation.
    pub(crate) fn lives(self, alive: bool, neighbours: u32) -> bool {
        let counts = if alive { self.survival } else { self.birth };
        counts >> neighbours & 1 == 1
    }

    /// The most live neighbours that a born cell can have.
    pub(crate) fn most_parents(self) -> u32 {
        self.birth.checked_ilog2().unwrap_or(0)
    }

    /// Whether no cell is born with another number of live neighbours.
    pub(crate) fn always_has_parents(self, parents: u32) -> bool {
        self.birth & !(1 << parents) == 0
    }

    /// Reads a rule that may end in one of Golly's grids, as `B3/S23:T64,48` does.
    pub(crate) fn parse_with_grid(text: &str) -> Result<(Self, Option<Grid>)> {
        match text.split_once(':') {
            Some((rule, grid)) => Ok((rule.parse()?, parse_grid(grid.trim())?)),
            None => Ok((text.parse()?, None)),
        }
    }

    pub(crate) fn spelled_with(self, grid: Grid) -> String {
        let sides = |size: GridSize| format!("{},{}", size.rect().width(), size.rect().height());
        match grid {
            Grid::Open => self.to_string(),
            Grid::Closed(size) => format!("{self}:P{}", sides(size)),
            Grid::Wrap(size) => format!("{self}:T{}", sides(size)),
        }
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits =
            |alive: bool| -> String { (0..=8).filter(|&n| self.lives(alive, n)).map(|n| n.to_string()).collect() };
        write!(f, "B{}/S{}", digits(false), digits(true))
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain = text.to_lowercase().replace(char::is_whitespace, "");
        let named = NAMES.iter().find(|(name, _)| *name == plain);
        parse_counts(named.map_or(&plain, |(_, counts)| counts))
            .map_err(|cause| Error::Invalid(format!("rule {:?} {cause}", text.trim())))
    }
}

fn parse_counts(text: &str) -> Result<Rule, &'static str> {
    const UNKNOWN: &str = "is not supported: only two-state rules such as B3/S23 are";
    if text.matches('/').count() > 1 {
        return Err("has more than two states, which is not supported");
    }
    let (birth, survival) = split_counts(text).ok_or(UNKNOWN)?;
    let both = [birth, survival].concat();
    if both.trim_start_matches(|c: char| c.is_ascii_digit()).len() == 1 && text.ends_with(['h', 'v']) {
        return Err("has a hexagonal or von Neumann neighbourhood, which is not supported");
    }
    if !both.chars().all(|c| c.is_ascii_digit()) {
        let hensel = both.starts_with(|c: char| c.is_ascii_digit())
            && both.chars().all(|c| c.is_ascii_digit() || "-aceijknqrtwyz".contains(c));
        return Err(if hensel { "is non-totalistic, which is not supported" } else { UNKNOWN });
    }
    if both.contains('9') {
        return Err("counts to 9, but a cell has only 8 neighbours");
    }
    if birth.contains('0') {
        return Err("has B0 (birth with no neighbours), which is not supported");
    }
    let mask = |digits: &str| digits.bytes().fold(0, |mask, digit| mask | 1 << (digit - b'0'));
    Ok(Rule { birth: mask(birth), survival: mask(survival) })
}

/// The birth and survival halves. Without letters, survival comes first.
fn split_counts(text: &str) -> Option<(&str, &str)> {
    fn halves(text: &str, second: char) -> (&str, &str) {
        let (first, second) = text.split_once(second).unwrap_or((text, ""));
        (first.trim_end_matches(['/', '_']), second)
    }
    let (survival, birth) = match (text.strip_prefix('b'), text.strip_prefix('s')) {
        (Some(rest), _) => return Some(halves(rest, 's')),
        (_, Some(rest)) => halves(rest, 'b'),
        _ => text.split_once('/')?,
    };
    Some((birth, survival))
}

fn parse_grid(text: &str) -> Result<Option<Grid>> {
    let unsupported = |kind: &str| refuse!("grid {text:?} is {kind}, which is not supported");
    let mut chars = text.chars();
    let bounded = match chars.next().map(|kind| kind.to_ascii_uppercase()) {
        None => return Ok(None),
        Some('T') => Grid::Wrap,
        Some('P') => Grid::Closed,
        Some('K') => return unsupported("a Klein bottle"),
        Some('C') => return unsupported("a cross-surface"),
        Some('S') => return unsupported("a sphere"),
        Some(_) => return unsupported("neither a torus (T) nor a plane (P)"),
    };
    let sides = chars.as_str();
    if sides.contains(['+', '-']) {
        return unsupported("shifted");
    }
    let (width, height) = sides.split_once(',').unwrap_or((sides, sides));
    match (width.trim().parse(), height.trim().parse()) {
        (Ok(0), Ok(0)) => Ok(Some(Grid::Open)),
        (Ok(0), Ok(_)) | (Ok(_), Ok(0)) => unsupported("endless one way"),
        (Ok(width), Ok(height)) => Ok(Some(bounded(GridSize::new(width, height)?))),
        _ => refuse!("grid {text:?} needs whole numbers for its sides, as in T64,48"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn canonical(text: &str) -> String {
        let (rule, grid) = Rule::parse_with_grid(text).unwrap();
        rule.spelled_with(grid.unwrap_or_default())
    }

    #[test]
    fn every_spelling_has_one_canonical_form() {
        for text in ["B3/S23", "b3s23", "23/3", "S23/B3", "s32b3", "Life", " B3 / S23 ", "B3_S23"] {
            assert_eq!(canonical(text), "B3/S23", "{text}");
        }
        assert_eq!(canonical("HighLife"), "B36/S23");
        assert_eq!(canonical("/2"), "B2/S");
        assert_eq!(canonical("Life:t3"), "B3/S23:T3,3");
        assert_eq!(canonical("23/3:P20, 14"), "B3/S23:P20,14");
    }

    #[test]
    fn what_is_not_supported_is_refused_by_name() {
        for (text, cause) in [
            ("B03/S23", "B0"),
            ("B3/S239", "only 8 neighbours"),
            ("B2-a/S12", "non-totalistic"),
            ("345/2/4", "more than two states"),
            ("B2/S34H", "hexagonal"),
            ("WireWorld", "WireWorld"),
            ("BriansBrain", "only two-state"),
            ("", "only two-state"),
            ("Life:K10*,10", "Klein"),
            ("Life:S30", "sphere"),
            ("Life:T30+5,20", "shifted"),
            ("Life:T0,11", "T0,11"),
            ("Life:T2,9", "2×9"),
        ] {
            let message = Rule::parse_with_grid(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
