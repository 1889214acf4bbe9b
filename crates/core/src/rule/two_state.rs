//! Rules of two states and range 1, such as Life.

use super::{CENTRE, Counts, SQUARES, Table, hensel};
use crate::geometry::Isometry;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TwoStateRule {
    pub(super) table: Table,
    pub(super) neighbourhood: Neighbourhood,
    /// Whether it is spelled as a MAP. As in Golly, it stays one even if it has a shorter name.
    pub(super) is_map: bool,
}

/// The cells that a rule looks at, and that a born cell takes its colour from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Neighbourhood {
    Moore,
    /// All but the north-east and the south-west.
    Hexagonal,
    VonNeumann,
    /// The three cells above. In Wolfram's rules each generation adds a row, and no cell dies.
    Wolfram,
}

impl Neighbourhood {
    /// Its cells, as the nine bits of a square.
    pub(super) const fn cells(self) -> usize {
        match self {
            Self::Moore => 0o757,
            Self::Hexagonal => 0o653,
            Self::VonNeumann => 0o252,
            Self::Wolfram => 0o007,
        }
    }

    /// The letters for the arrangements of so many neighbours, each with one of its squares.
    pub(super) fn letters(self, count: u32) -> Vec<(char, usize)> {
        match self {
            Self::Moore => hensel::letters(count).collect(),
            Self::Hexagonal => hensel::hexagonal_letters(count).collect(),
            Self::VonNeumann | Self::Wolfram => Vec::new(),
        }
    }

    /// Every way to turn or mirror an arrangement of neighbours.
    pub(super) fn images(self, square: usize) -> Vec<usize> {
        if self == Self::Hexagonal { hensel::hexagonal_images(square).collect() } else { hensel::images(square).into() }
    }
}

impl TwoStateRule {
    pub const LIFE: Self = Self::new(Table::LIFE, Neighbourhood::Moore);
    /// In WireWorld, a wire becomes an electron's head where `B12/S` gives a birth among the heads.
    pub const WIREWORLD_HEADS: Self = Self::new(Counts { birth: 0b110, survival: 0 }.table(), Neighbourhood::Moore);

    pub(super) const fn new(table: Table, neighbourhood: Neighbourhood) -> Self {
        Self { table, neighbourhood, is_map: false }
    }

    /// The table that takes this generation to the next, as both are shown.
    ///
    /// Under B0 the empty plane comes alive. As in Golly, such a generation is shown inverted, so that the background
    /// is always dead. If the full plane lives on, that is every generation, and otherwise the odd ones.
    #[inline]
    pub fn table_at(self, generation: u64) -> Table {
        match (self.table.lives(0), self.table.lives(SQUARES - 1)) {
            (false, _) => self.table,
            (true, true) => self.table.with_inverted_squares().with_inverted_fates(),
            (true, false) if generation.is_multiple_of(2) => self.table.with_inverted_fates(),
            (true, false) => self.table.with_inverted_squares(),
        }
    }

    /// The tables of this generation and the next, which then take turns.
    #[inline]
    pub fn tables_from(self, generation: u64) -> [Table; 2] {
        [self.table_at(generation), self.table_at(generation ^ 1)]
    }

    /// Whether the empty plane comes alive.
    pub fn has_b0(self) -> bool {
        self.table.lives(0)
    }

    /// Whether even and odd generations have tables of their own.
    #[inline]
    pub fn alternates(self) -> bool {
        self.table.lives(0) && !self.table.lives(SQUARES - 1)
    }

    /// Whether this generation has the second of two tables that take turns.
    #[inline]
    pub fn is_odd(self, generation: u64) -> bool {
        self.alternates() && !generation.is_multiple_of(2)
    }

    /// The cells of a square that count as neighbours.
    #[inline]
    pub fn neighbours(self) -> usize {
        self.neighbourhood.cells()
    }

    /// Whether only the number of a cell's eight neighbours matters.
    #[inline]
    pub fn is_totalistic(self) -> bool {
        self.table.counts().is_some()
    }

    /// Whether a world that is turned or mirrored evolves in the same way, colours included.
    #[inline]
    pub fn is_isotropic(self) -> bool {
        matches!(self.neighbourhood, Neighbourhood::Moore | Neighbourhood::VonNeumann) && self.table.is_isotropic()
    }

    /// The ways to turn or mirror a pattern after which its cells evolve in the same way.
    #[inline]
    pub fn isometries(self) -> Vec<Isometry> {
        Isometry::ALL.into_iter().filter(|&isometry| self == Self::LIFE || self.table.is_kept_by(isometry)).collect()
    }

    /// The rules of its notation with the fewest and the most births and survivals, among those that give these squares
    /// and the empty one the fates that it does. Wolfram's rules have none.
    pub fn range_that_agrees_on(self, squares: impl Iterator<Item = usize>) -> Option<[Self; 2]> {
        let seen = self.neighbours() | CENTRE;
        let mut is_used = [false; SQUARES];
        for square in squares.chain([0]) {
            is_used[square & seen] = true;
        }
        let count = |square: usize| (square & CENTRE, (square & self.neighbours()).count_ones());
        let is_fixed = |square: usize| match self.neighbourhood {
            _ if self.is_map => is_used[square],
            Neighbourhood::VonNeumann => (0..SQUARES).any(|used| is_used[used] && count(used) == count(square)),
            own => own.images(square & !CENTRE).into_iter().any(|image| is_used[image | square & CENTRE]),
        };
        let with_others = |live: bool| {
            let table = Table::from_fn(|square| if is_fixed(square & seen) { self.table.lives(square) } else { live });
            Self { table, ..self }
        };
        (self.neighbourhood != Neighbourhood::Wolfram).then(|| [false, true].map(with_others))
    }

    /// Bit n is set if a cell can be born with n live neighbours. As shown, none is born with none.
    #[inline]
    pub fn parent_counts(self) -> u16 {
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
}

impl Default for TwoStateRule {
    fn default() -> Self {
        Self::LIFE
    }
}
