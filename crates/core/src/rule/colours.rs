//! The colours and the names of states.

use super::ramp::{GROUND, cooling};
use super::{Marks, Rule, von_neumann};
use crate::colour::Rgb;

/// Users know these by their colours, so they are Golly's.
const HISTORY: [u32; 7] = [GROUND, 0x00ff00, 0x000080, 0xd8ffd8, 0xff0000, 0xffff00, 0x606060];
const SUPER: [u32; 26] = [
    GROUND, 0x00ff00, 0x0000a0, 0xffd8ff, 0xff0000, 0xffff00, 0x606060, 0xff69b4, 0x800080, 0x00bfff, 0x004080,
    0x40e0d0, 0x008040, 0xffffff, 0xff6347, 0xfa8072, 0xdb7093, 0xffa500, 0xf5deb3, 0x00ffff, 0xc0c0c0, 0xc0ff80,
    0xffb6c1, 0x00ff7f, 0x010101, 0xff007f,
];
const WIREWORLD: [u32; 4] = [GROUND, 0x0080ff, 0xffffff, 0xff8000];

const INVESTIGATOR: [u32; 21] = [
    GROUND, 0x00ec5b, 0x00c0fe, 0xfe0000, 0xfefefe, 0x4b4b4b, 0xef29fe, 0x400080, 0xfee600, 0x968000, 0x82c800,
    0x007828, 0xfe8c00, 0x8c4600, 0x0000fe, 0xc0c0c0, 0x808080, 0xfe708c, 0xae00a8, 0x00987f, 0x00493b,
];
const VON_NEUMANN: [u32; 32] = [
    GROUND, 0xff0000, 0xff7d00, 0xff9619, 0xffaf32, 0xffc84b, 0xffe164, 0xfffa7d, 0xfbff00, 0x5959ff, 0x6a6aff,
    0x7a7aff, 0x8b8bff, 0x1bb01b, 0x24c824, 0x49ff49, 0x6aff6a, 0xeb2424, 0xff3838, 0xff4949, 0xff5959, 0xb938ff,
    0xbf49ff, 0xc559ff, 0xcb6aff, 0x00ff80, 0xff8040, 0xffff80, 0x21d7d7, 0x1bb0b0, 0x189c9c, 0x158989,
];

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

const INVESTIGATOR_NAMES: [&str; 20] = [
    "alive",
    "kills, counts",
    "kills",
    "counts",
    "inert",
    "kills, counts, blinks",
    "kills, blinks",
    "gives birth, counts",
    "gives birth",
    "counts, blinks",
    "blinks",
    "gives birth, counts, blinks",
    "gives birth, blinks",
    "kills and gives birth",
    "catalyst",
    "catalyst that kills",
    "counts for birth",
    "counts for survival",
    "counts for birth, blinks",
    "counts for survival, blinks",
];

impl Rule {
    /// Whether its states above 1 are the steps by which a cell dies.
    pub fn has_dying_states(&self) -> bool {
        matches!(self, Self::Generations { .. } | Self::Range(_)) && self.states() > 2
    }

    pub fn state_name(&self, state: u8) -> Option<String> {
        let index = usize::from(state).checked_sub(1)?;
        let listed: &[&str] = match self {
            Self::File(file) => return file.state_names.get(index + 1).filter(|name| !name.is_empty()).cloned(),
            Self::VonNeumann(_) => return Some(von_neumann::state_name(state)),
            Self::Marked { .. } => &MARK_NAMES,
            Self::Investigator(_) => &INVESTIGATOR_NAMES,
            Self::WireWorld => &WIREWORLD_NAMES,
            Self::TwoState(_) | Self::Generations { .. } | Self::Range(_) => {
                return Some(if state == 1 { "alive" } else { "dying" }.into());
            }
        };
        listed.get(index).map(|&name| name.into())
    }

    /// A colour for each state, from 0. A rule that has only live and dead cells has none, and looks as Life does.
    pub fn state_colours(&self) -> Option<Vec<Rgb>> {
        let listed: &[u32] = match self {
            Self::File(file) => return Some(file.colours.clone()),
            Self::Marked { marks: Marks::History, .. } => &HISTORY,
            Self::Marked { marks: Marks::Super, .. } => &SUPER,
            Self::Investigator(_) => &INVESTIGATOR,
            Self::VonNeumann(form) => &VON_NEUMANN[..form.states().into()],
            Self::WireWorld => &WIREWORLD,
            Self::TwoState(_) | Self::Generations { .. } | Self::Range(_) => {
                return (self.states() > 2).then(|| cooling(self.states()));
            }
        };
        Some(listed.iter().map(|&colour| Rgb::of_hex(colour)).collect())
    }
}
