//! What a cell holds, and how much of that a world or a file keeps.

use serde::{Deserialize, Serialize};

use super::block::{AREA, Rows};
use crate::colour::{Rgb, Scheme};

/// A cell that is not in state 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    /// Under a two-state rule it is always 1.
    pub state: u8,
    /// A black cell has no colour of its own, and is drawn in that of its state.
    pub colour: Rgb,
}

impl Cell {
    pub const ALIVE: Self = Self::in_state(1);

    #[inline]
    pub const fn in_state(state: u8) -> Self {
        Self { state, colour: Rgb::BLACK }
    }

    #[inline]
    pub const fn in_colour(colour: Rgb) -> Self {
        Self { state: 1, colour }
    }
}

/// What is kept for each cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CellFormat {
    /// Whether it is alive.
    #[default]
    Plain,
    /// Whether it is alive, and its colour.
    Coloured,
    /// Its state, which is at most this.
    States(u8),
}

impl CellFormat {
    /// The formats of two-state rules.
    pub const BITS: [Self; 2] = [Self::Plain, Self::Coloured];

    /// The format of cells without colours, whose highest state is `last_state`.
    pub fn up_to(last_state: u8) -> Self {
        if last_state > 1 { Self::States(last_state) } else { Self::Plain }
    }

    #[inline]
    pub fn has_colours(self) -> bool {
        self == Self::Coloured
    }

    #[inline]
    pub fn has_states(self) -> bool {
        matches!(self, Self::States(_))
    }

    /// This format, or a richer one if the scheme needs that.
    pub fn suiting(self, scheme: Scheme) -> Self {
        if scheme == Scheme::Black { self } else { Self::Coloured }
    }

    /// The memory that blocks take, with this many cells among them.
    pub const fn bytes(self, blocks: u64, population: u64) -> u64 {
        let (planes, colours) = match self {
            Self::Plain => (1, 0),
            Self::Coloured => (1, population.saturating_mul(size_of::<Rgb>() as u64)),
            Self::States(last_state) => (1 + state_planes(last_state) as u64, 0),
        };
        blocks.saturating_mul(planes * size_of::<Rows>() as u64).saturating_add(colours)
    }

    /// The memory that a block takes if none of its cells is in state 0.
    pub const fn full_block_bytes(self) -> u64 {
        self.bytes(1, AREA as u64)
    }
}

/// The bits that tell the states from 1 to `last_state` apart.
#[inline]
pub const fn state_planes(last_state: u8) -> usize {
    (u8::BITS - last_state.saturating_sub(1).leading_zeros()) as usize
}
