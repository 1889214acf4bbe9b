//! The fate of a cell for each 3×3 square that it can be the centre of.
//!
//! A *square* is nine bits, row by row from the north-west. In octal each digit is a row, the last digit the top one.

use crate::geometry::{Isometry, Point};

pub const SQUARES: usize = 512;
pub const CENTRE: usize = 0o020;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Table([u64; SQUARES / 64]);

/// A table that goes by the number of live neighbours. Bit n is set if a cell with n of them will be alive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub birth: u16,
    pub survival: u16,
}

impl Counts {
    pub const LIFE: Self = Self { birth: 0b1000, survival: 0b1100 };
    pub const fn lives(self, is_alive: bool, neighbours: u32) -> bool {
        let counts = if is_alive { self.survival } else { self.birth };
        counts >> neighbours & 1 == 1
    }

    pub(super) const fn table(self) -> Table {
        let mut words = [0; SQUARES / 64];
        let mut square = 0;
        while square < SQUARES {
            let lives = self.lives(square & CENTRE != 0, (square & !CENTRE).count_ones());
            words[square / 64] |= (lives as u64) << (square % 64);
            square += 1;
        }
        Table(words)
    }
}

impl Table {
    pub const LIFE: Self = Counts::LIFE.table();

    pub fn from_fn(mut lives: impl FnMut(usize) -> bool) -> Self {
        let mut words = [0; SQUARES / 64];
        for square in 0..SQUARES {
            words[square / 64] |= u64::from(lives(square)) << (square % 64);
        }
        Self(words)
    }

    pub fn lives(&self, square: usize) -> bool {
        self.0[square / 64] >> (square % 64) & 1 == 1
    }

    pub fn with_inverted_fates(self) -> Self {
        Self(self.0.map(|word| !word))
    }

    /// Each square gets the fate of the one that has its dead cells alive, and its live cells dead.
    pub fn with_inverted_squares(mut self) -> Self {
        self.0.reverse();
        Self(self.0.map(u64::reverse_bits))
    }

    /// The same fates as counts, if they depend on nothing else.
    pub fn counts(self) -> Option<Counts> {
        let mut counts = Counts::default();
        let mut square = 0;
        for (neighbours, next_cell) in [0o001, 0o002, 0o004, 0o010, 0o040, 0o100, 0o200, 0o400, 0].iter().enumerate() {
            counts.birth |= u16::from(self.lives(square)) << neighbours;
            counts.survival |= u16::from(self.lives(square | CENTRE)) << neighbours;
            square |= next_cell;
        }
        (counts.table() == self).then_some(counts)
    }

    pub fn is_isotropic(self) -> bool {
        // These two make all the others.
        self.is_kept_by(Isometry::CLOCKWISE) && self.is_kept_by(Isometry::UPSIDE_DOWN)
    }

    pub fn is_kept_by(self, isometry: Isometry) -> bool {
        self == Self::from_fn(|square| self.lives(transformed(square, isometry)))
    }
}

pub fn transformed(square: usize, isometry: Isometry) -> usize {
    let mut result = 0;
    for cell in 0..9 {
        let to = isometry.within_square(Point::new(cell % 3, cell / 3), 3);
        result |= (square >> cell & 1) << (3 * to.y + to.x);
    }
    result
}
