//! Rules. However a two-state rule is spelled, it is a table with a fate for each 3×3 square. The other kinds
//! take a byte a cell, and some of them build on such a table.

mod colours;
mod file;
pub mod hensel;
mod interned;
pub mod marks;
mod names;
mod parse;
mod range;
mod reader;
mod spelling;
mod suffix;
mod table;
#[cfg(test)]
mod tests;

pub use file::{LARGEST_RULE_FILE, RuleFile, RuleSource, RuleTree};
pub use interned::Interned;
pub use marks::Marks;
pub use names::{NAMED_RULES, rule_named};
pub use range::{LONGEST_RANGE, RangeRule};
pub use suffix::parse_grid;
pub use table::{CENTRE, Counts, SQUARES, Table};

use crate::error::{Result, refuse};
use crate::geometry::{Grid, Isometry};

/// A rule, parsed from one of Golly's notations or from a name, and displayed as Golly spells it.
///
/// ```
/// for (text, spelling) in [("HighLife", "B36/S23"), ("b2cekin_s12", "B2-a/S12"), ("B2/S345/C4", "345/2/4")] {
///     assert_eq!(text.parse::<teralife::Rule>()?.to_string(), spelling);
/// }
/// # Ok::<(), teralife::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Rule {
    table: Table,
    neighbourhood: Neighbourhood,
    /// Whether it is spelled as a MAP. As in Golly, it stays one even if it has a shorter name.
    is_map: bool,
    /// Ranks share only rules of the plain kind.
    #[cfg_attr(feature = "mpi", serde(skip))]
    kind: RuleKind,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum RuleKind {
    /// The table is all there is to it, so a cell is a bit.
    #[default]
    Plain,
    /// The table counts cells in state 1. One that dies goes through the other states before it is 0 again.
    Generations {
        states: u16,
    },
    /// The table counts cells in odd states.
    Marked(Marks),
    /// The table counts electrons' heads, and says whether a wire becomes one.
    WireWorld,
    /// These two have no use for the table.
    Range(Interned<RangeRule>),
    File(Interned<RuleFile>),
}

/// The cells that a rule looks at, and that a born cell takes its colour from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
enum Neighbourhood {
    Moore,
    /// All but the north-east and the south-west.
    Hexagonal,
    VonNeumann,
    /// The three cells above. In Wolfram's rules each generation adds a row, and no cell dies.
    Wolfram,
}

impl Neighbourhood {
    /// As a square.
    const fn cells(self) -> usize {
        match self {
            Self::Moore => 0o757,
            Self::Hexagonal => 0o653,
            Self::VonNeumann => 0o252,
            Self::Wolfram => 0o007,
        }
    }
}

impl Rule {
    /// Conway's rule, `B3/S23`.
    pub const LIFE: Self = Self::plain(Table::LIFE, Neighbourhood::Moore);

    const fn plain(table: Table, neighbourhood: Neighbourhood) -> Self {
        Self { table, neighbourhood, is_map: false, kind: RuleKind::Plain }
    }

    pub(crate) fn kind(self) -> RuleKind {
        self.kind
    }

    /// Whether it takes a byte a cell, and so has a store of its own.
    pub(crate) fn needs_bytes(self) -> bool {
        self.kind != RuleKind::Plain
    }

    /// From 2 to 256.
    pub(crate) fn states(self) -> u16 {
        match self.kind {
            RuleKind::Plain => 2,
            RuleKind::Generations { states } => states,
            RuleKind::Marked(marks) => marks.states(),
            RuleKind::WireWorld => 4,
            RuleKind::Range(rule) => rule.states,
            RuleKind::File(file) => file.tree.states,
        }
    }

    pub(crate) fn last_state(self) -> u8 {
        (self.states() - 1) as u8
    }

    /// How far a cell sees, and so how far anything can spread in a generation.
    pub(crate) fn range(self) -> usize {
        if let RuleKind::Range(rule) = self.kind { rule.range.into() } else { 1 }
    }

    pub(crate) fn marks(self) -> Option<Marks> {
        if let RuleKind::Marked(marks) = self.kind { Some(marks) } else { None }
    }

    pub(crate) fn without_marks(self) -> Self {
        if self.marks().is_some() { Self { kind: RuleKind::Plain, ..self } } else { self }
    }

    pub(crate) fn check_analysis(self) -> Result<()> {
        if self.needs_bytes() {
            refuse!("analysis is not supported under {self}: it knows only two-state rules of range 1");
        }
        Ok(())
    }

    /// The last of the states that its soups draw from. Under most rules, cells begin alive and get their other
    /// states by dying.
    pub(crate) fn last_soup_state(self) -> u8 {
        if matches!(self.kind, RuleKind::WireWorld | RuleKind::File(_)) { self.last_state() } else { 1 }
    }

    /// Refuses a grid that it cannot run on.
    pub(crate) fn check_grid(self, grid: Grid) -> Result<()> {
        if self.needs_bytes() && grid.is_twisted() {
            refuse!("{self} on a twisted grid is not supported: only two-state rules of range 1 run there");
        }
        let shortest = 2 * self.range() as u64;
        if grid.sides().into_iter().flatten().any(|side| side < shortest) {
            refuse!(
                "a {grid} grid is too small for {self}: each side needs {shortest} cells, which is twice the range"
            );
        }
        Ok(())
    }

    /// The table that takes this generation to the next, as both are shown.
    ///
    /// Under B0 the empty plane comes alive. As in Golly, such a generation is shown inverted, so that the background
    /// is always dead. If the full plane lives on, that is every generation, and otherwise the odd ones.
    pub(crate) fn table_at(self, generation: u64) -> Table {
        match (self.table.lives(0), self.table.lives(SQUARES - 1)) {
            (false, _) => self.table,
            (true, true) => self.table.with_inverted_squares().with_inverted_fates(),
            (true, false) if generation.is_multiple_of(2) => self.table.with_inverted_fates(),
            (true, false) => self.table.with_inverted_squares(),
        }
    }

    /// The tables of this generation and the next, which then take turns.
    pub(crate) fn tables_from(self, generation: u64) -> [Table; 2] {
        [self.table_at(generation), self.table_at(generation ^ 1)]
    }

    /// Whether even and odd generations have tables of their own.
    pub(crate) fn alternates(self) -> bool {
        self.table.lives(0) && !self.table.lives(SQUARES - 1)
    }

    /// Whether this generation has the second of two tables that take turns.
    pub(crate) fn is_odd(self, generation: u64) -> bool {
        self.alternates() && !generation.is_multiple_of(2)
    }

    /// The cells of a square that count as neighbours.
    pub(crate) fn neighbours(self) -> usize {
        self.neighbourhood.cells()
    }

    /// Whether only the number of a cell's eight neighbours matters.
    pub(crate) fn is_totalistic(self) -> bool {
        self.table.counts().is_some()
    }

    /// Whether a world that is turned or mirrored evolves in the same way, colours included.
    pub(crate) fn is_isotropic(self) -> bool {
        matches!(self.neighbourhood, Neighbourhood::Moore | Neighbourhood::VonNeumann) && self.table.is_isotropic()
    }

    /// The ways to turn or mirror a pattern after which its cells evolve in the same way.
    pub(crate) fn isometries(self) -> Vec<Isometry> {
        Isometry::ALL.into_iter().filter(|&isometry| self == Self::LIFE || self.table.is_kept_by(isometry)).collect()
    }

    /// Bit n is set if a cell can be born with n live neighbours. As shown, none is born with none.
    pub(crate) fn parent_counts(self) -> u16 {
        if self == Self::LIFE {
            return 1 << 3;
        }
        let mut counts = 0;
        for table in self.tables_from(0) {
            for square in (0..SQUARES).filter(|&square| square & CENTRE == 0 && table.lives(square)) {
                counts |= 1 << (square & self.neighbours()).count_ones();
            }
        }
        counts
    }

    /// Reads a rule that may end in one of Golly's grids, as `B3/S23:T64,48` does.
    pub(crate) fn parse_with_grid(text: &str) -> Result<(Self, Option<Grid>)> {
        let rule = text.split_once(':').map_or(text, |(rule, _)| rule);
        Ok((rule.parse()?, parse_grid(text)?))
    }

    pub(crate) fn spelled_with(self, grid: Grid) -> String {
        format!("{self}{}", suffix::spelled(grid))
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}
