//! The fastest way that the CPU has to compute a rule.

use teralife_core::rule::{Counts, Table, TwoStateRule};

use super::look_up::LookUp;

/// A pair is for the first generation and the second, which then take turns.
#[derive(Clone, Copy)]
pub enum Logic {
    Life,
    Totalistic([Counts; 2]),
    Any([LookUp; 2]),
}

impl Logic {
    pub fn new(rule: TwoStateRule, generation: u64) -> Self {
        let tables = rule.tables_from(generation);
        if tables == [Table::LIFE; 2] {
            return Self::Life;
        }
        match tables.map(Table::counts) {
            [Some(first), Some(second)] => Self::Totalistic([first, second]),
            _ => Self::Any(tables.map(LookUp::new)),
        }
    }
}
