//! The rules that the stores of bits run: a two-state table, and a few gates on the bits of each cell's state.
//!
//! Plane k holds bit k of every state. A generation has three parts. The two-state rule says of each cell whether it
//! *lives*, going by the plane of live cells. Each *signal*, which is a set of states, spreads to the cell's neighbours.
//! Then the *transition* makes the next state from those two and the present one.
//!
//! Like `circuit`, this is written on any word of bits, so the CPU runs it and the GPU gets it as text.

use teralife_core::pattern::CellFormat;
use teralife_core::rule::marks::BOUNDARY;
use teralife_core::rule::{Marks, Rule, TwoStateRule};

use crate::circuit::{Bits, choose};

pub const MOST_PLANES: usize = 8;
pub const MOST_SIGNALS: usize = 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PlaneRule {
    pub base: TwoStateRule,
    pub transition: Transition,
    last_state: u8,
}

/// Each of the three for marks is right as long as no cell is past its `last_state`, and none will then get there.
/// Most worlds need only the first, which is by far the shortest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Transition {
    /// A cell's state is whether it lives.
    TwoState,
    /// Generations, with its last state.
    Decay(u8),
    WireWorld,
    /// The marks that have no effect on other cells.
    PassiveMarks,
    History,
    Super,
}

impl PlaneRule {
    pub const LIFE: Self = Self::two_state(TwoStateRule::LIFE);

    pub const fn two_state(base: TwoStateRule) -> Self {
        Self { base, transition: Transition::TwoState, last_state: 1 }
    }

    /// Gives nothing for a rule that needs a store of bytes.
    pub fn of(rule: &Rule) -> Option<Self> {
        let (base, transition) = match *rule {
            Rule::TwoState(base) | Rule::Generations { base, states: 2 } => (base, Transition::TwoState),
            Rule::Generations { base, .. } => (base, Transition::Decay(rule.last_state())),
            Rule::Marked { base, .. } => (base, Transition::PassiveMarks),
            Rule::WireWorld => (TwoStateRule::WIREWORLD_HEADS, Transition::WireWorld),
            Rule::Investigator(_) | Rule::VonNeumann(_) | Rule::Range(_) | Rule::File(_) => return None,
        };
        Some(Self { base, transition, last_state: rule.last_state() })
    }

    pub fn rule(self) -> Rule {
        let base = self.base;
        match self.transition {
            Transition::TwoState => Rule::TwoState(base),
            Transition::Decay(last_state) => Rule::Generations { base, states: u16::from(last_state) + 1 },
            Transition::WireWorld => Rule::WireWorld,
            Transition::PassiveMarks | Transition::History | Transition::Super => {
                Rule::Marked { base, marks: if self.last_state == BOUNDARY { Marks::History } else { Marks::Super } }
            }
        }
    }

    /// Makes it right for cells in this state too.
    pub fn admit(&mut self, state: u8) {
        if self.has_marks() && state > self.transition.last_state() {
            self.transition =
                if state.min(self.last_state) == BOUNDARY { Transition::History } else { Transition::Super };
        }
    }

    pub fn has_marks(self) -> bool {
        matches!(self.transition, Transition::PassiveMarks | Transition::History | Transition::Super)
    }

    /// The format of its cells, if they have no colours.
    pub fn cell_format(self) -> CellFormat {
        CellFormat::up_to(self.last_state)
    }

    /// The planes that a store keeps. Those that the transition does not use are empty.
    pub fn stored_planes(self) -> usize {
        planes_for(self.last_state)
    }
}

impl Default for PlaneRule {
    fn default() -> Self {
        Self::LIFE
    }
}

#[inline]
pub const fn planes_for(last_state: u8) -> usize {
    last_state.ilog2() as usize + 1
}

impl Transition {
    #[inline]
    pub const fn last_state(self) -> u8 {
        match self {
            Self::TwoState => 1,
            Self::Decay(last_state) => last_state,
            Self::WireWorld => 3,
            Self::PassiveMarks => BOUNDARY - 1,
            Self::History => BOUNDARY,
            Self::Super => 25,
        }
    }

    #[inline]
    pub const fn planes(self) -> usize {
        planes_for(self.last_state())
    }

    #[inline]
    pub const fn signal_count(self) -> usize {
        match self {
            Self::TwoState | Self::Decay(_) | Self::WireWorld | Self::PassiveMarks => 0,
            Self::History => 1,
            Self::Super => MOST_SIGNALS,
        }
    }

    /// The cells that the two-state rule counts.
    #[inline(always)]
    pub fn live<T: Bits>(self, planes: &[T]) -> T {
        match self {
            Self::Decay(_) | Self::WireWorld => planes[0] & !any(&planes[1..]),
            Self::TwoState | Self::PassiveMarks | Self::History | Self::Super => planes[0],
        }
    }

    /// Finds the cells that give each signal.
    #[inline(always)]
    pub fn signal<T: Bits>(self, planes: &[T], signals: &mut [T]) {
        match self {
            Self::TwoState | Self::Decay(_) | Self::WireWorld | Self::PassiveMarks => {}
            Self::History => signals[0] = planes[1] & planes[2],
            Self::Super => signals.copy_from_slice(&super_signals(planes)),
        }
    }

    /// Takes the planes to the next generation, and gives its live cells. `near` has the signals of the neighbours.
    #[inline(always)]
    pub fn next<T: Bits>(self, planes: &mut [T], lives: T, near: &[T]) -> T {
        match self {
            Self::TwoState => planes[0] = lives,
            Self::Decay(last_state) => return decay(planes, lives, last_state),
            Self::WireWorld => return wireworld(planes, lives),
            Self::PassiveMarks => passive_marks(planes, lives),
            Self::History => {
                let is_boundary = planes[1] & planes[2];
                passive_marks(planes, lives & !is_boundary & !(planes[0] & near[0]));
                planes[1] = planes[1] | is_boundary;
            }
            Self::Super => super_marks(planes, lives, near),
        }
        planes[0]
    }
}

#[inline(always)]
fn any<T: Bits>(words: &[T]) -> T {
    let mut any = words[0];
    for &word in &words[1..] {
        any = any | word;
    }
    any
}

#[inline(always)]
fn decay<T: Bits>(planes: &mut [T], lives: T, last_state: u8) -> T {
    let is_dying = any(&planes[1..]);
    let live = lives & !is_dying;
    // No other state has all the bits of the last one.
    let mut is_last = planes[planes.len() - 1];
    for (bit, &plane) in planes[..planes.len() - 1].iter().enumerate() {
        if last_state >> bit & 1 == 1 {
            is_last = is_last & plane;
        }
    }
    let ages = !(is_last | live);
    let mut carry = planes[0] | is_dying;
    for plane in planes.iter_mut() {
        (*plane, carry) = ((*plane ^ carry) & ages, *plane & carry);
    }
    planes[0] = planes[0] | live;
    live
}

/// State 1 is a head, 2 a tail and 3 a wire.
#[inline(always)]
fn wireworld<T: Bits>(planes: &mut [T], lives: T) -> T {
    let heads = planes[0] & planes[1] & lives;
    (planes[0], planes[1]) = (planes[1], (planes[0] | planes[1]) & !heads);
    heads
}

/// States 0 to 2 live as 1 and die as 2, but for 0. States 3 and 4 live as 3, and 5 as itself. All three die as 4.
#[inline(always)]
fn passive_marks<T: Bits>(planes: &mut [T], lives: T) {
    let is_marked = planes[2] | (planes[0] & planes[1]);
    let is_five = planes[0] & planes[2];
    planes[1] = choose(lives, (planes[0] | planes[1]) & !is_marked, is_marked & !is_five);
    planes[2] = choose(lives, is_marked, is_five);
    planes[0] = lives;
}

/// The compiler shares the gates among the states.
#[inline(always)]
fn is_state<T: Bits>(planes: &[T], state: u8) -> T {
    let mut is_state = if state & 16 == 0 { !planes[4] } else { planes[4] };
    for bit in [3, 2, 1, 0] {
        is_state = is_state & if state >> bit & 1 == 0 { !planes[bit] } else { planes[bit] };
    }
    is_state
}

#[inline(always)]
fn is_from_13<T: Bits>(planes: &[T]) -> T {
    planes[4] | (planes[3] & planes[2] & (planes[1] | planes[0]))
}

/// The last eight tell whether the trailless parents agree. For each plane above the first, there are those that have
/// its bit and those that lack it.
#[inline(always)]
fn super_signals<T: Bits>(planes: &[T]) -> [T; MOST_SIGNALS] {
    let one_or_five = is_state(planes, 1) | is_state(planes, 5);
    let mut signals = [planes[0]; MOST_SIGNALS];
    for (signal, state) in signals[1..8].iter_mut().zip([BOUNDARY, 9, 11, 14, 18, 20, 22]) {
        *signal = is_state(planes, state);
    }
    signals[8] = one_or_five | is_state(planes, 3);
    signals[9] = one_or_five | is_state(planes, 7);
    let is_trailless = planes[0] & is_from_13(planes);
    for bit in 1..5 {
        signals[9 + bit] = is_trailless & planes[bit];
        signals[13 + bit] = is_trailless & !planes[bit];
    }
    signals
}

/// `rule::marks::next` defines this.
#[inline(always)]
fn super_marks<T: Bits>(planes: &mut [T], lives: T, near: &[T]) {
    let &[by_live, by_boundary, by_9, by_11, by_14, by_18, by_20, by_22, by_1_3_5, by_1_5_7, ref by_trailless @ ..] =
        near
    else {
        unreachable!("Super has {MOST_SIGNALS} signals");
    };
    let old = [planes[0], planes[1], planes[2], planes[3], planes[4]];
    macro_rules! is {
        ($($state:expr),+) => { $(is_state(&old, $state))|+ };
    }
    let is_spared = !(by_boundary & (is!(7, 8) | is_from_13(&old)));
    let survives = old[0] & lives & !by_boundary;
    let dies = old[0] & !survives & is_spared;
    let is_born = !old[0] & lives & is_spared & !is!(BOUNDARY);
    let is_idle = !old[0] & !is_born & is_spared;

    let inherits = is_born & !is!(4, 8);
    let (with_bit, without_bit) = by_trailless.split_at(4);
    let by_any_trailless = with_bit[0] | without_bit[0];
    let mut disagree = by_1_5_7 | by_9 | by_11;
    for bit in 0..4 {
        disagree = disagree | (with_bit[bit] & without_bit[bit]);
    }
    let copies = inherits & by_any_trailless & !disagree;
    let takes_9_or_11 = inherits & (by_9 ^ by_11) & !(by_1_3_5 | by_any_trailless);

    let to_14 = is_idle & is!(16) & (by_live | by_14);
    let to_18 = is_idle & ((is!(20) & by_18) | (is!(24) & (by_live | by_14 | by_18)));
    let to_20 = is_idle & is!(22) & by_20;
    let to_22 = is_idle & is!(18) & by_22;
    let stays = survives | (is_idle & !(is!(14) | to_14 | to_18 | to_20 | to_22));
    let changes = [
        (2, dies & is!(1)),
        (3, is_born & is!(4)),
        (4, dies & is!(3, 5)),
        (7, is_born & is!(8)),
        (8, dies & is!(7)),
        (9, takes_9_or_11 & by_9),
        (10, dies & is!(9)),
        (11, takes_9_or_11 & by_11),
        (12, dies & is!(11)),
        (13, inherits & by_live & !(by_1_3_5 | by_9 | by_11 | copies)),
        (14, to_14),
        (18, to_18),
        (20, to_20),
        (22, to_22),
    ];
    planes[0] = survives | is_born;
    for bit in 1..5 {
        planes[bit] = (stays & old[bit]) | (copies & with_bit[bit - 1]);
        for &(state, cells) in &changes {
            if state >> bit & 1 == 1 {
                planes[bit] = planes[bit] | cells;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use teralife_core::rule::marks;

    use super::*;

    fn bits(transition: Transition, state: u8) -> Vec<bool> {
        (0..transition.planes()).map(|bit| state >> bit & 1 == 1).collect()
    }

    fn next(transition: Transition, state: u8, lives: bool, neighbours: &[u8]) -> u8 {
        let mut near = vec![false; transition.signal_count()];
        for &neighbour in neighbours {
            let mut signals = near.clone();
            transition.signal(&bits(transition, neighbour), &mut signals);
            near = near.iter().zip(signals).map(|(near, signal)| near | signal).collect();
        }
        let mut planes = bits(transition, state);
        assert_eq!(transition.next(&mut planes, lives, &near), transition.live(&planes));
        planes.iter().rev().fold(0, |high, &bit| high << 1 | u8::from(bit))
    }

    #[test]
    fn every_state_of_every_generations_rule_ages() {
        for last in 2..=u8::MAX {
            for (state, lives) in (0..=last).flat_map(|state| [(state, false), (state, true)]) {
                let older = if state == 0 || state == last { 0 } else { state + 1 };
                assert_eq!(
                    next(Transition::Decay(last), state, lives, &[]),
                    if lives && state < 2 { 1 } else { older }
                );
            }
        }
    }

    #[test]
    fn marks_follow_their_definition_among_any_three_states() {
        for transition in [Transition::PassiveMarks, Transition::History, Transition::Super] {
            let last = transition.last_state();
            let triples = (0..=last).flat_map(|a| (0..=a).flat_map(move |b| (0..=b).map(move |c| [a, b, c])));
            for neighbours in triples {
                let around = neighbours.iter().fold(0, |around, state| around | 1 << state);
                for (state, lives) in (0..=last).flat_map(|state| [(state, false), (state, true)]) {
                    let expected = marks::next(state, lives, around);
                    assert_eq!(
                        next(transition, state, lives, &neighbours),
                        expected,
                        "{state}, {lives}, {neighbours:?}"
                    );
                }
            }
        }
    }
}
