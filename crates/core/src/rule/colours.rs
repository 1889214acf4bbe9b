//! The colours and the names of states.

use super::ramp::{GROUND, cooling};
use super::{Marks, Rule};
use crate::colour::Rgb;

/// Users know these by their colours, so they are Golly's.
const HISTORY: [u32; 7] = [GROUND, 0x00ff00, 0x000080, 0xd8ffd8, 0xff0000, 0xffff00, 0x606060];
const SUPER: [u32; 26] = [
    GROUND, 0x00ff00, 0x0000a0, 0xffd8ff, 0xff0000, 0xffff00, 0x606060, 0xff69b4, 0x800080, 0x00bfff, 0x004080,
    0x40e0d0, 0x008040, 0xffffff, 0xff6347, 0xfa8072, 0xdb7093, 0xffa500, 0xf5deb3, 0x00ffff, 0xc0c0c0, 0xc0ff80,
    0xffb6c1, 0x00ff7f, 0x010101, 0xff007f,
];
const WIREWORLD: [u32; 4] = [GROUND, 0x0080ff, 0xffffff, 0xff8000];

/// The names go from state 1.
const MARK_NAMES: [&str; 25] = [
    "alive",
    "once alive",
    "marked, alive",
    "marked, dead",
    "alive from the start",
    "boundary",
    "end of trails, alive",
    "end of trails, dead",
    "second kind, alive",
    "second kind, once alive",
    "third kind, alive",
    "third kind, once alive",
    "no trail",
    "vanishing label",
    "no trail",
    "removable label",
    "no trail",
    "cycling label",
    "no trail",
    "cycling label",
    "no trail",
    "cycling label",
    "no trail",
    "hidden label",
    "no trail",
];
const WIREWORLD_NAMES: [&str; 3] = ["electron's head", "electron's tail", "wire"];

impl Rule {
    pub fn state_name(&self, state: u8) -> Option<&'static str> {
        let index = usize::from(state).checked_sub(1)?;
        match self {
            Self::File(_) => None,
            Self::Marked { .. } => MARK_NAMES.get(index).copied(),
            Self::WireWorld => WIREWORLD_NAMES.get(index).copied(),
            Self::TwoState(_) | Self::Generations { .. } | Self::Range(_) => {
                Some(if state == 1 { "alive" } else { "dying" })
            }
        }
    }

    /// A colour for each state, from 0. A rule that has only live and dead cells has none, and looks as Life does.
    pub fn state_colours(&self) -> Option<Vec<Rgb>> {
        let listed: &[u32] = match self {
            Self::File(file) => return Some(file.colours.clone()),
            Self::Marked { marks: Marks::History, .. } => &HISTORY,
            Self::Marked { marks: Marks::Super, .. } => &SUPER,
            Self::WireWorld => &WIREWORLD,
            Self::TwoState(_) | Self::Generations { .. } | Self::Range(_) => {
                return (self.states() > 2).then(|| cooling(self.states()));
            }
        };
        Some(listed.iter().map(|&colour| Rgb::of_hex(colour)).collect())
    }
}
