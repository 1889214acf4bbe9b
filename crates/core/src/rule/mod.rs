//! Rules: what decides each cell's next state.
//!
//! However a two-state rule of range 1 is spelled, it is a table with a fate for each 3×3 square. Generations,
//! `History`, `Super` and `Investigator` build on such a rule. The other kinds have definitions of their own.

mod colours;
mod file;
pub mod hensel;
pub mod investigator;
pub mod marks;
mod names;
mod parse;
mod ramp;
pub mod random;
mod range;
mod reader;
mod spelling;
mod suffix;
mod table;
#[cfg(test)]
mod tests;
mod tree;
mod two_state;
mod von_neumann;

use std::sync::Arc;

pub use file::{IconSet, Icons, LARGEST_RULE_FILE, RuleFile, RuleSource};
pub use marks::Marks;
pub use names::{NAMED_RULES, rule_named};
pub use range::{Fates, Intervals, LONGEST_RANGE, RangeRule};
pub use suffix::parse_grid;
pub use table::{CENTRE, Counts, SQUARES, Table};
pub use tree::RuleTree;
pub use two_state::TwoStateRule;
pub use von_neumann::VonNeumann;

use crate::error::{Result, refuse};
use crate::geometry::{Grid, Isometry, Lattice};
use crate::memory::Ledger;

/// A rule of any kind. It is parsed from one of Golly's notations or a name, and displayed as Golly spells it.
/// Cloning it is cheap, because the large kinds are shared.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Rule {
    TwoState(TwoStateRule),
    /// `base` counts the cells in state 1. A cell that dies goes through the other states before it is 0 again.
    Generations {
        base: TwoStateRule,
        states: u16,
    },
    /// `base` counts the cells in odd states.
    Marked {
        base: TwoStateRule,
        marks: Marks,
    },
    /// A two-state rule with fixed cells that act on it.
    Investigator(TwoStateRule),
    WireWorld,
    VonNeumann(VonNeumann),
    /// Larger than Life and HROT.
    Range(Arc<RangeRule>),
    File(Arc<RuleFile>),
}

impl Rule {
    /// Reads the text of a rule file, which begins on line `first_line` of whatever holds it.
    pub fn from_file(name: &str, text: &str, first_line: usize, source: RuleSource, ledger: &Ledger) -> Result<Self> {
        Ok(Self::File(RuleFile::read(name, text, first_line, source, ledger)?.into()))
    }

    /// The rule file that must go with a pattern, because its name would not find it again, or would find a built-in rule.
    pub fn attached_file(&self) -> Option<&RuleFile> {
        let Self::File(file) = self else { return None };
        (file.source == RuleSource::Attached || file.name.parse::<Self>().is_ok()).then_some(file)
    }

    /// Whether this is a rule file that says what a built-in rule does. It is compared on every square of 3×3, so only
    /// rules of few states can be recognised.
    pub fn is_file_of(&self, built_in: &Self) -> bool {
        const MOST_STATES: u16 = 5;
        let Self::File(file) = self else { return false };
        let base = match built_in {
            Self::TwoState(base) | Self::Generations { base, .. } => *base,
            Self::WireWorld => TwoStateRule::WIREWORLD_HEADS,
            Self::Marked { .. } | Self::Investigator(_) | Self::VonNeumann(_) | Self::Range(_) | Self::File(_) => {
                return false;
            }
        };
        let states = built_in.states();
        let agrees = |number: u32| {
            let square: [u8; 9] =
                std::array::from_fn(|place| (number / u32::from(states).pow(place as u32) % u32::from(states)) as u8);
            let lives = base.table.lives((0..9).map(|place| usize::from(square[place] == 1) << place).sum());
            let next = match (built_in, square[4]) {
                (Self::WireWorld, 3) => {
                    if lives {
                        1
                    } else {
                        3
                    }
                }
                (Self::WireWorld, 0) => 0,
                (Self::WireWorld, state) => state + 1,
                (_, 0 | 1) if lives => 1,
                (_, 0) => 0,
                (_, state) => (state + 1) % states as u8,
            };
            file.tree.next(square) == next
        };
        file.tree.states == states && states <= MOST_STATES && (0..u32::from(states).pow(9)).all(agrees)
    }

    /// Conway's rule, `B3/S23`.
    pub const LIFE: Self = Self::TwoState(TwoStateRule::LIFE);

    /// The number of states, from 2 to 256.
    pub fn states(&self) -> u16 {
        match self {
            Self::TwoState(_) => 2,
            Self::Generations { states, .. } => *states,
            Self::Marked { marks, .. } => marks.states(),
            Self::Investigator(_) => investigator::STATES,
            Self::WireWorld => 4,
            Self::VonNeumann(form) => form.states(),
            Self::Range(rule) => rule.states,
            Self::File(file) => file.tree.states,
        }
    }

    pub fn last_state(&self) -> u8 {
        (self.states() - 1) as u8
    }

    /// The highest state that its soups have. Under most rules, cells begin alive and get other states by dying.
    pub fn last_soup_state(&self) -> u8 {
        match self {
            Self::TwoState(_)
            | Self::Generations { .. }
            | Self::Marked { .. }
            | Self::Investigator(_)
            | Self::Range(_) => 1,
            Self::WireWorld | Self::VonNeumann(_) | Self::File(_) => self.last_state(),
        }
    }

    /// How far a cell sees, and so how far anything can spread in a generation.
    pub fn range(&self) -> usize {
        if let Self::Range(rule) = self { rule.reach() } else { 1 }
    }

    /// Whether a pattern evolves otherwise if it is moved by one cell.
    pub fn is_triangular(&self) -> bool {
        matches!(self, Self::Range(rule) if rule.is_triangular())
    }

    /// The shape of its cells. A rule file's icons are made for squares.
    pub fn lattice(&self) -> Lattice {
        let is_hexagonal = match self {
            Self::Range(rule) => return rule.lattice(),
            Self::File(file) => file.icons.is_none() && file.tree.places.len() == 7,
            _ => self.base().is_some_and(|base| base.neighbourhood == two_state::Neighbourhood::Hexagonal),
        };
        if is_hexagonal { Lattice::Hexagonal } else { Lattice::Square }
    }

    pub fn icons(&self) -> Option<&Icons> {
        match self {
            Self::File(file) => file.icons.as_ref(),
            Self::VonNeumann(_) => Some(&von_neumann::ICONS),
            _ => None,
        }
    }

    /// Whether cells can have colours of their own. Mixing them needs each birth to have parents.
    pub fn allows_colours(&self) -> bool {
        matches!(self, Self::TwoState(_))
    }

    pub fn marks(&self) -> Option<Marks> {
        if let Self::Marked { marks, .. } = self { Some(*marks) } else { None }
    }

    /// Its `History` form, if it is a two-state rule.
    pub fn with_history(&self) -> Option<Self> {
        if let Self::TwoState(base) = self { Some(Self::Marked { base: *base, marks: Marks::History }) } else { None }
    }

    pub fn without_marks(&self) -> Self {
        if let Self::Marked { base, .. } = self { Self::TwoState(*base) } else { self.clone() }
    }

    /// The two-state rule that it is, or builds on.
    fn base(&self) -> Option<&TwoStateRule> {
        match self {
            Self::TwoState(base)
            | Self::Generations { base, .. }
            | Self::Marked { base, .. }
            | Self::Investigator(base) => Some(base),
            Self::WireWorld | Self::VonNeumann(_) | Self::Range(_) | Self::File(_) => None,
        }
    }

    /// See `TwoStateRule::alternates`.
    pub fn alternates(&self) -> bool {
        self.base().is_some_and(|base| base.alternates()) || matches!(self, Self::Range(rule) if rule.alternates())
    }

    /// Whether cells mean something else at this generation than at an even one.
    pub fn is_odd(&self, generation: u64) -> bool {
        !generation.is_multiple_of(2) && self.alternates()
    }

    /// Whether it is known that a world that is turned or mirrored evolves in the same way.
    pub fn is_isotropic(&self) -> bool {
        match self {
            Self::TwoState(base)
            | Self::Generations { base, .. }
            | Self::Marked { base, .. }
            | Self::Investigator(base) => base.is_isotropic(),
            Self::WireWorld => true,
            Self::Range(rule) => rule.is_isotropic(),
            Self::VonNeumann(_) | Self::File(_) => false,
        }
    }

    /// The ways to turn or mirror a pattern after which it is known to evolve in the same way.
    pub fn isometries(&self) -> Vec<Isometry> {
        let all = if self.is_isotropic() { &Isometry::ALL[..] } else { &[Isometry::IDENTITY] };
        self.base().map_or_else(|| all.into(), |base| base.isometries())
    }

    /// The rule as analysis needs it, which goes by the live cells alone.
    pub fn for_analysis(&self) -> Result<TwoStateRule> {
        let (Self::TwoState(rule) | Self::Marked { base: rule, .. }) = self else {
            refuse!(
                "analysis is not supported under {self}: finding objects needs two states, and the notation of B/S or MAP"
            );
        };
        Ok(*rule)
    }

    /// Refuses a grid that it cannot run on.
    pub fn check_grid(&self, grid: Grid) -> Result<()> {
        if grid.is_twisted() && matches!(self, Self::Range(_)) {
            refuse!("{self} on a twisted grid is not supported: rules with a range do not run there");
        }
        // Golly counts from the grid's corner, and the engines from its centre.
        if self.is_triangular() && grid.finite_rect().is_some_and(|cells| cells.min.element_sum() % 2 != 0) {
            refuse!(
                "{self} on a {grid} grid is not supported: for triangles, half its width and half its height must have an even sum"
            );
        }
        let shortest = 2 * self.range() as u64;
        if grid.sides().into_iter().flatten().any(|side| side < shortest) {
            refuse!(
                "a {grid} grid is too small for {self}: each side needs {shortest} cells, which is twice the range"
            );
        }
        Ok(())
    }

    /// Reads a rule that may end in one of Golly's grids, as `B3/S23:T64,48` does.
    pub fn parse_with_grid(text: &str) -> Result<(Self, Option<Grid>)> {
        let rule = text.split_once(':').map_or(text, |(rule, _)| rule);
        Ok((rule.parse()?, parse_grid(text)?))
    }

    pub fn spelled_with(&self, grid: Grid) -> String {
        format!("{self}{}", suffix::spelled(grid))
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}
