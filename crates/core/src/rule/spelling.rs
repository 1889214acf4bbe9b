//! Writing a rule as Golly does.

use std::fmt;

use base64::Engine;
use base64::engine::{GeneralPurpose, general_purpose};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::names::WIREWORLD;
use super::two_state::Neighbourhood;
use super::{CENTRE, Rule, RuleSource, SQUARES, Table, TwoStateRule, investigator};
use crate::memory::{Ledger, default_limit};

pub const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, general_purpose::NO_PAD.with_decode_allow_trailing_bits(true));

/// The bytes of a MAP, which has a bit for each state of a cell and its neighbours.
pub fn map_length(neighbourhood: Neighbourhood) -> usize {
    (2 << neighbourhood.cells().count_ones()) / 8
}

/// A square's place in a MAP, or in the bits of Wolfram's number. It is a binary number with a cell for each digit.
pub fn map_index(square: usize, neighbourhood: Neighbourhood) -> usize {
    let digits: &[usize] = match neighbourhood {
        Neighbourhood::Moore => &[0, 1, 2, 3, 4, 5, 6, 7, 8],
        // Golly takes these rows from the bottom up.
        Neighbourhood::Hexagonal => &[7, 8, 3, 4, 5, 0, 1],
        Neighbourhood::VonNeumann => &[1, 3, 4, 5, 7],
        Neighbourhood::Wolfram => &[0, 1, 2],
    };
    let mut index = 0;
    for cell in digits {
        index = 2 * index + (square >> cell & 1);
    }
    index
}

impl TwoStateRule {
    fn suffix(self) -> &'static str {
        match self.neighbourhood {
            Neighbourhood::Moore | Neighbourhood::Wolfram => "",
            Neighbourhood::Hexagonal => "H",
            Neighbourhood::VonNeumann => "V",
        }
    }

    /// With more states, Golly lists the cells of a hexagonal MAP from the top down. This converts either way.
    pub(super) fn in_other_map_order(self) -> Self {
        if !self.is_map || self.neighbourhood != Neighbourhood::Hexagonal {
            return self;
        }
        let swapped = |square: usize| square & 0o070 | (square & 0o003) << 7 | (square >> 7) & 0o003;
        Self { table: Table::from_fn(|square| self.table.lives(swapped(square))), ..self }
    }

    fn live_squares(self) -> impl Iterator<Item = usize> {
        (0..SQUARES).filter(move |&square| self.table.lives(square))
    }

    fn map(self) -> String {
        let mut bytes = vec![0u8; map_length(self.neighbourhood)];
        for index in self.live_squares().map(|square| map_index(square, self.neighbourhood)) {
            bytes[index / 8] |= 0x80 >> (index % 8);
        }
        BASE64.encode(bytes)
    }

    fn wolfram_number(self) -> u32 {
        let births = self.live_squares().filter(|square| square & !self.neighbours() == 0);
        births.map(|square| 1 << map_index(square, self.neighbourhood)).sum()
    }

    /// The births, or with `CENTRE` the survivals.
    fn half(self, centre: usize) -> String {
        let mut text = String::new();
        for count in 0..=8 {
            let has_count =
                |square: usize| square & CENTRE == centre && (square & self.neighbours()).count_ones() == count;
            if self.live_squares().any(has_count) {
                text += &count.to_string();
                text += &self.letters(count, centre);
            }
        }
        text
    }

    /// Those that a count has or, if that is shorter, a minus and those that it lacks.
    fn letters(self, count: u32, centre: usize) -> String {
        let (mut present, mut absent) = (String::new(), String::from("-"));
        for (letter, square) in self.neighbourhood.letters(count) {
            let list = if self.table.lives(square | centre) { &mut present } else { &mut absent };
            list.push(letter);
        }
        match absent.len() {
            1 => String::new(),
            length if length < present.len() => absent,
            _ => present,
        }
    }
}

impl fmt::Display for TwoStateRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_map {
            write!(f, "MAP{}", self.map())
        } else if self.neighbourhood == Neighbourhood::Wolfram {
            write!(f, "W{}", self.wolfram_number())
        } else {
            write!(f, "B{}/S{}{}", self.half(0), self.half(CENTRE), self.suffix())
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TwoState(rule) => rule.fmt(f),
            Self::Generations { base, states } if base.is_map => write!(f, "{}/{states}", base.in_other_map_order()),
            Self::Generations { base, states } => {
                write!(f, "{}/{}/{states}{}", base.half(CENTRE), base.half(0), base.suffix())
            }
            Self::Marked { base: TwoStateRule::LIFE, marks } => write!(f, "Life{marks}"),
            Self::Marked { base, marks } => write!(f, "{}{marks}", base.in_other_map_order()),
            Self::Investigator(TwoStateRule::LIFE) => write!(f, "Life{}", investigator::NAME),
            Self::Investigator(base) => write!(f, "{}{}", base.in_other_map_order(), investigator::NAME),
            Self::VonNeumann(form) => form.fmt(f),
            Self::WireWorld => f.write_str(WIREWORLD),
            Self::Range(rule) => rule.fmt(f),
            Self::File(file) => f.write_str(&file.name),
        }
    }
}

/// A rule as it is sent to another process: its spelling, and the text of any rule file.
#[derive(Serialize, Deserialize)]
struct Spelling {
    name: String,
    file: Option<(String, RuleSource)>,
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let file = if let Self::File(file) = self { Some((file.text.clone(), file.source)) } else { None };
        Spelling { name: self.to_string(), file }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Spelling { name, file } = Spelling::deserialize(deserializer)?;
        file.map_or_else(
            || name.parse(),
            |(text, source)| Self::from_file(&name, &text, 1, source, &Ledger::new(default_limit())),
        )
        .map_err(serde::de::Error::custom)
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
    }
}
