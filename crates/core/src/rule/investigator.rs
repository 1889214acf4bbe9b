//! `Investigator`, which adds fixed cells to a two-state rule: ones that count as alive, kill or give birth.
//!
//! States 0 and 1 are the rule's own. The others stay as they are, or blink between two.

use super::{CENTRE, RuleTree, TwoStateRule};

pub const NAME: &str = "Investigator";
pub const STATES: u16 = 21;

/// What a dead or a live cell makes of a neighbour.
#[derive(Clone, Copy, PartialEq)]
enum Neighbour {
    Dead,
    Alive,
    /// It counts as alive.
    Fixed,
    /// It counts as alive, but gives no birth without a live cell's help.
    Catalyst,
    /// It kills a live cell, or gives birth, whatever else is there.
    Decisive,
}

impl Neighbour {
    fn of(state: u8, centre: u8) -> Self {
        match (centre, state) {
            (0, 8 | 9 | 12..=14) | (1, 2 | 3 | 6 | 7 | 14 | 16) => Self::Decisive,
            (0, 15 | 16) => Self::Catalyst,
            (0 | 1, 1) => Self::Alive,
            (0, 2 | 4 | 6 | 10 | 17 | 19) | (1, 4 | 8 | 10 | 12 | 15 | 18 | 20) => Self::Fixed,
            _ => Self::Dead,
        }
    }
}

fn places(base: TwoStateRule) -> impl Iterator<Item = usize> {
    (0..9).filter(move |place| base.neighbours() >> place & 1 == 1)
}

/// `square` has the states row by row.
pub fn next(base: TwoStateRule, square: [u8; 9]) -> u8 {
    let state = square[4];
    let neighbour = |place: usize| Neighbour::of(square[place], state);
    let has = |kind: Neighbour| places(base).any(|place| neighbour(place) == kind);
    match state {
        6 | 10 | 12 | 19 => state + 1,
        7 | 11 | 13 | 20 => state - 1,
        2.. => state,
        _ if has(Neighbour::Decisive) => 1 - state,
        _ if has(Neighbour::Catalyst) && !has(Neighbour::Alive) => 0,
        _ => {
            let counted: usize =
                places(base).map(|place| usize::from(neighbour(place) != Neighbour::Dead) << place).sum();
            base.table_at(0).lives(counted + CENTRE * usize::from(state)).into()
        }
    }
}

pub fn tree(base: TwoStateRule) -> RuleTree {
    let places: Vec<usize> = places(base).collect();
    let look = |centre: u8, _: usize, state: u8| Neighbour::of(state, centre);
    RuleTree::of_function(STATES, &places, look, |square| next(base, square))
}
