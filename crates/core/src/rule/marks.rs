//! `History` and `Super`, which add marks to a two-state rule. Odd states are alive and even ones dead.
//!
//! `History` has the first seven of `Super`'s states. The engine's `planes` module computes the same with gates.

/// A dead cell that has been alive.
pub const TRAIL: u8 = 2;
/// A live cell that is marked. The mark stays on its place when it dies.
pub const MARKED: u8 = 3;
/// A dead cell that never comes alive, and kills the cells beside it. No other mark changes how a pattern evolves.
pub const BOUNDARY: u8 = 6;

/// Sets of states, with a bit for each.
const ALIVE: u32 = 0x2aa_aaaa;
/// The live states from 13 up, which leave no trail.
const TRAILLESS: u32 = ALIVE & !0x1fff;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
pub enum Marks {
    History,
    Super,
}

impl Marks {
    pub fn states(self) -> u16 {
        match self {
            Self::History => 7,
            Self::Super => 26,
        }
    }
}

/// The next state of a cell. `lives` is what the two-state rule says, and `around` has a bit for each neighbour's state.
pub fn next(state: u8, lives: bool, around: u32) -> u8 {
    let is_alive = state % 2 == 1;
    if around & 1 << BOUNDARY != 0 {
        match state {
            7 | 8 | 13.. => return 0,
            _ if is_alive => return after_death(state),
            _ => {}
        }
    }
    match (is_alive, lives) {
        (true, true) => state,
        (true, false) => after_death(state),
        (false, true) => after_birth(state, around & ALIVE),
        (false, false) => label(state, around),
    }
}

fn after_death(state: u8) -> u8 {
    match state {
        5 => 4,
        13.. => 0,
        _ => state + 1,
    }
}

/// A cell takes its parents' state if they agree. Parents in the marked states 3 and 7 go along with some others.
fn after_birth(state: u8, parents: u32) -> u8 {
    let but_for_3 = parents & !(1 << 3);
    let but_for_7 = parents & !(1 << 7);
    match state {
        4 | 8 => state - 1,
        BOUNDARY => BOUNDARY,
        _ if but_for_3.is_power_of_two() && but_for_3 & TRAILLESS != 0 => but_for_3.ilog2() as u8,
        _ if but_for_7 == 1 << 9 || but_for_7 == 1 << 11 => but_for_7.ilog2() as u8,
        _ if parents != 0 && but_for_7 & !TRAILLESS == 0 => 13,
        _ => 1,
    }
}

/// Labels are dead cells that vanish, appear or cycle when something touches them.
fn label(state: u8, around: u32) -> u8 {
    match state {
        14 => 0,
        16 if around & (ALIVE | 1 << 14) != 0 => 14,
        18 if around & 1 << 22 != 0 => 22,
        20 if around & 1 << 18 != 0 => 18,
        22 if around & 1 << 20 != 0 => 20,
        24 if around & (ALIVE | 1 << 14 | 1 << 18) != 0 => 18,
        _ => state,
    }
}
