//! The fastest way that the CPU has to compute a rule.

use teralife_core::rule::{CENTRE, Counts, SQUARES, Table, TwoStateRule};

use super::look_up::LookUp;

/// With more than this many, looking each square up is faster.
const MOST_EXCEPTIONS: usize = 16;

/// A pair is for the first generation and the second, which then take turns.
#[derive(Clone, Copy)]
pub enum Logic {
    Life,
    Totalistic([Counts; 2]),
    /// Tiles take the second way where there is one.
    Any([LookUp; 2], Option<NearlyTotalistic>),
}

/// A totalistic rule, and a few squares whose fate is the opposite. Most of the isotropic rules that people study are such.
#[derive(Clone, Copy)]
pub struct NearlyTotalistic {
    pub counts: Counts,
    /// Each square is given as its three columns, with a bit for each row.
    exceptions: [[u8; 3]; MOST_EXCEPTIONS],
    length: usize,
}

impl NearlyTotalistic {
    fn of(table: Table) -> Option<Self> {
        let neighbours = |square: usize| (square & !CENTRE).count_ones();
        let mut votes = [[0; 9]; 2];
        for square in 0..SQUARES {
            votes[usize::from(square & CENTRE != 0)][neighbours(square) as usize] +=
                if table.lives(square) { 1 } else { -1 };
        }
        let [birth, survival] = votes.map(|votes| (0..9).map(|count| u16::from(votes[count] > 0) << count).sum());
        let mut rule = Self { counts: Counts { birth, survival }, exceptions: Default::default(), length: 0 };
        for square in 0..SQUARES {
            if table.lives(square) != rule.counts.lives(square & CENTRE != 0, neighbours(square)) {
                let column = |x: usize| (0..3).map(|y| (square >> (3 * y + x) & 1) << y).sum::<usize>() as u8;
                *rule.exceptions.get_mut(rule.length)? = [0, 1, 2].map(column);
                rule.length += 1;
            }
        }
        Some(rule)
    }

    #[inline(always)]
    pub fn exceptions(&self) -> &[[u8; 3]] {
        &self.exceptions[..self.length]
    }
}

impl Logic {
    pub fn new(rule: TwoStateRule, generation: u64) -> Self {
        let tables = rule.tables_from(generation);
        if tables == [Table::LIFE; 2] {
            return Self::Life;
        }
        match tables.map(Table::counts) {
            [Some(first), Some(second)] => Self::Totalistic([first, second]),
            _ => Self::Any(tables.map(LookUp::new), NearlyTotalistic::of(tables[0]).filter(|_| !rule.alternates())),
        }
    }
}
