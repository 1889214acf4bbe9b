//! John von Neumann's automaton of 29 states, and the forms that Renato Nobili and Tim Hutton gave it.
//!
//! Arrows carry signals. A signal that runs into empty ground *sensitises* a cell, and the next three or four bits say
//! what that becomes. Ordinary and special arrows destroy each other. A confluent cell is an AND gate, a fork and a
//! delay, and in the later forms also a crossing. The states have the numbers that Golly gives them.

mod hutton;

use std::sync::{Arc, LazyLock, OnceLock};

use super::{Icons, RuleTree};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
pub enum VonNeumann {
    JvN29,
    Nobili32,
    Hutton32,
}

/// Quarter turns to the left, from the east.
type Heading = u8;
/// The place in a 3×3 square that lies at each heading.
const PLACES: [usize; 4] = [5, 1, 3, 7];

const GROUND: u8 = 0;
const SENSITISED: u8 = 1;
const FIRST_ARROW: u8 = 9;
/// Adding 1 means a signal that has just come in, and adding 2 one that is going out.
const CONFLUENT: u8 = 25;
/// Adding 1 means a signal along the row, and adding 2 one along the column. With neither, a crossing is `CONFLUENT`.
const CROSSING: u8 = 28;

#[derive(Clone, Copy, PartialEq)]
struct Arrow {
    heading: Heading,
    is_excited: bool,
    is_special: bool,
}

impl Arrow {
    fn of(state: u8) -> Option<Self> {
        let bits = state.checked_sub(FIRST_ARROW).filter(|_| state < CONFLUENT)?;
        Some(Self { heading: bits % 4, is_excited: bits & 4 != 0, is_special: bits & 8 != 0 })
    }

    const fn ordinary(heading: Heading) -> Self {
        Self { heading: heading % 4, is_excited: false, is_special: false }
    }

    const fn special(heading: Heading) -> Self {
        Self { is_special: true, ..Self::ordinary(heading) }
    }

    const fn excited(self, is_excited: bool) -> Self {
        Self { is_excited, ..self }
    }

    const fn state(self) -> u8 {
        FIRST_ARROW + self.heading + 4 * self.is_excited as u8 + 8 * self.is_special as u8
    }
}

/// The colours of the four headings are nearly the same, so an arrow must show where it points.
pub(super) static ICONS: LazyLock<Icons> =
    LazyLock::new(|| Icons::drawn((1..=CROSSING + 3).map(|state| move |x, y| is_in_icon(state, x, y))));

fn is_in_icon(state: u8, x: i32, y: i32) -> bool {
    const RADIUS: i32 = Icons::RADIUS;
    match Arrow::of(state) {
        Some(Arrow { heading, .. }) => {
            let (along, across) = [(x, y), (-y, x), (-x, y), (y, x)][usize::from(heading)];
            across.abs() <= if along < 0 { RADIUS / 3 } else { RADIUS - along }
        }
        None if state < FIRST_ARROW => x * x + y * y < RADIUS * RADIUS,
        None if state <= CROSSING => x.abs() + y.abs() <= RADIUS,
        None => x.abs().min(y.abs()) <= RADIUS / 3,
    }
}

/// What a cell makes of its neighbour on one side.
#[derive(Clone, Copy, PartialEq)]
enum Neighbour {
    Inert,
    /// A confluent cell that has a signal for this side.
    Pulse,
    Inward(Arrow),
    /// An arrow that points elsewhere.
    Outward,
}

impl Neighbour {
    fn of(state: u8, side: Heading) -> Self {
        match (Arrow::of(state), state) {
            (Some(arrow), _) if arrow.heading == (side + 2) % 4 => Self::Inward(arrow),
            (Some(_), _) => Self::Outward,
            (_, CONFLUENT..=CROSSING) if (state - CONFLUENT) & 2 != 0 => Self::Pulse,
            _ if state.saturating_sub(CROSSING) >> (side % 2) & 1 == 1 => Self::Pulse,
            _ => Self::Inert,
        }
    }
}

/// A cell's neighbours, by their headings from it.
#[derive(Clone, Copy)]
struct Sides([Neighbour; 4]);

impl Sides {
    fn inputs(self) -> impl Iterator<Item = Arrow> {
        self.0.into_iter().filter_map(|side| if let Neighbour::Inward(arrow) = side { Some(arrow) } else { None })
    }

    fn ordinary_inputs(self) -> impl Iterator<Item = Arrow> {
        self.inputs().filter(|arrow| !arrow.is_special)
    }

    /// Whether an arrow of this kind brings a signal.
    fn has_signal(self, is_special: bool) -> bool {
        self.inputs().any(|arrow| arrow.is_excited && arrow.is_special == is_special)
    }

    /// An arrow takes no signal from the cell that it points at.
    fn behind(mut self, arrow: Arrow) -> Self {
        self.0[usize::from(arrow.heading)] = Neighbour::Inert;
        self
    }

    fn excite(self, arrow: Arrow) -> bool {
        let behind = self.behind(arrow);
        behind.has_signal(arrow.is_special) || behind.0.contains(&Neighbour::Pulse)
    }

    /// The next state of a confluent cell that is no crossing. It takes a signal that all its inputs have.
    fn confluent(self, state: u8) -> u8 {
        let takes = self.has_signal(false) && self.ordinary_inputs().all(|arrow| arrow.is_excited);
        CONFLUENT + u8::from(takes) + 2 * ((state - CONFLUENT) & 1)
    }

    fn crossing(self) -> u8 {
        let signals = self.ordinary_inputs().filter(|arrow| arrow.is_excited);
        match signals.fold(0, |axes, arrow| axes | 1 << (arrow.heading % 2)) {
            0 => CONFLUENT,
            axes => CROSSING + axes,
        }
    }

    /// Whether both the row and the column have an ordinary input, and an output.
    fn cross(self) -> bool {
        (0..2).all(|axis: u8| {
            self.ordinary_inputs().any(|arrow| arrow.heading % 2 == axis)
                && [axis, axis + 2].iter().any(|&side| self.0[usize::from(side)] == Neighbour::Outward)
        })
    }
}

impl VonNeumann {
    pub const ALL: [Self; 3] = [Self::JvN29, Self::Nobili32, Self::Hutton32];

    pub fn states(self) -> u16 {
        if self == Self::JvN29 { 29 } else { 32 }
    }

    /// `square` has the states row by row.
    pub fn next(self, square: [u8; 9]) -> u8 {
        let state = square[4];
        let sides = Sides([0, 1, 2, 3].map(|side: u8| Neighbour::of(square[PLACES[usize::from(side)]], side)));
        if self == Self::Hutton32 {
            return hutton::next(square, sides);
        }
        match Arrow::of(state) {
            Some(arrow) if sides.has_signal(!arrow.is_special) => GROUND,
            Some(arrow) => arrow.excited(sides.excite(arrow)).state(),
            None if state < FIRST_ARROW => built(state, sides.has_signal(false) || sides.has_signal(true)),
            None if sides.has_signal(true) => GROUND,
            None if self == Self::JvN29 => sides.confluent(state),
            None if sides.cross() => sides.crossing(),
            None => {
                let state = if state > CROSSING { CONFLUENT } else { state };
                let next = sides.confluent(state);
                // With no output, Nobili's cell is a memory: it keeps its state until a signal comes in.
                let takes = (next - CONFLUENT) & 1 == 1;
                if takes || sides.0.contains(&Neighbour::Outward) { next } else { state }
            }
        }
    }

    pub fn tree(self) -> Arc<RuleTree> {
        static TREES: [OnceLock<Arc<RuleTree>>; 3] = [const { OnceLock::new() }; 3];
        let look = |centre: u8, place: usize, state: u8| {
            let side = PLACES.iter().take_while(|&&other| other != place).count() as Heading;
            let is_ahead = Arrow::of(centre).is_some_and(|arrow| arrow.heading == side);
            (Neighbour::of(state, side), (self == Self::Hutton32 && is_ahead).then_some(state))
        };
        let build = || RuleTree::of_function(self.states(), &PLACES, look, |square| self.next(square)).into();
        TREES[self as usize].get_or_init(build).clone()
    }
}

/// What ground or a sensitised cell becomes with one more bit. Its state is the bits so far, as a binary number.
fn built(state: u8, bit: bool) -> u8 {
    match 2 * state + u8::from(bit) {
        bits @ ..FIRST_ARROW => bits,
        bits @ 0b1001..=0b1010 => Arrow::ordinary(bits - 0b1001 + 2).state(),
        bits @ 0b1011..=0b1110 => Arrow::special(bits - 0b1011).state(),
        0b1111 => CONFLUENT,
        bits => Arrow::ordinary(bits - 0b10000).state(),
    }
}

pub(super) fn state_name(state: u8) -> String {
    match Arrow::of(state) {
        Some(Arrow { heading, is_excited, is_special }) => format!(
            "{} arrow to the {}{}",
            if is_special { "special" } else { "ordinary" },
            ["east", "north", "west", "south"][usize::from(heading)],
            if is_excited { ", excited" } else { "" }
        ),
        None if state < FIRST_ARROW => format!("sensitised by {state:b}"),
        None if state <= CROSSING => format!("confluent, holding {:02b}", state - CONFLUENT),
        None => format!("crossing, excited {}", ["across", "down", "both ways"][usize::from(state - CROSSING - 1) % 3]),
    }
}
