//! The smallest squares of a forest with states.
//!
//! Such a forest goes down to 4×4 cells at a byte each. Most of its rules are stepped cell by cell, so it pays to
//! remember the results of far smaller squares than with bits. Those 16 bytes take the place of a branch's children.

use super::{EMPTY, Forest, Square};
use crate::error::Result;
use crate::pattern::{QUARTERS, States};

pub const PATCH_LEVEL: u32 = 2;

/// The states of 4×4 cells, row by row.
pub type Patch = [[u8; 4]; 4];

impl Forest {
    #[inline(always)]
    pub fn patch(&self, square: Square) -> Patch {
        bytemuck::cast(self.branches(PATCH_LEVEL).get(square.id))
    }

    pub(super) fn square_of_patch(&mut self, patch: Patch) -> Result<Square> {
        self.claim_now_and_then()?;
        let id = self.branches_mut(PATCH_LEVEL).intern(&bytemuck::cast(patch));
        Ok(Square { level: PATCH_LEVEL, id })
    }

    pub(super) fn patch_from_fn(&mut self, state: impl Fn(usize, usize) -> u8) -> Result<Square> {
        self.square_of_patch(std::array::from_fn(|y| std::array::from_fn(|x| state(x, y))))
    }

    /// Visits the patches that have cells, with their corners. That of `square` is at (x, y).
    pub fn each_patch(&self, square: Square, [x, y]: [usize; 2], visit: &mut impl FnMut([usize; 2], Patch)) {
        if square.is_empty() {
            return;
        }
        if square.level == PATCH_LEVEL {
            return visit([x, y], self.patch(square));
        }
        let half = 1 << (square.level - 1);
        for (index, quarter) in self.quarters(square).into_iter().enumerate() {
            self.each_patch(quarter, [x + index % 2 * half, y + index / 2 * half], visit);
        }
    }

    /// The square of this level whose corner is at (x, y) of a block.
    pub(super) fn square_of_states(&mut self, states: &States, [x, y]: [usize; 2], level: u32) -> Result<Square> {
        let empty = Square { level, id: EMPTY };
        if level == PATCH_LEVEL {
            let patch: Patch = std::array::from_fn(|row| states[y + row].as_chunks().0[x / 4]);
            return if patch == Patch::default() { Ok(empty) } else { self.square_of_patch(patch) };
        }
        let mut quarters = [empty; 4];
        for (quarter, place) in quarters.iter_mut().zip(QUARTERS) {
            let [across, down] = (place << (level - 1)).as_usizevec2().to_array();
            *quarter = self.square_of_states(states, [x + across, y + down], level - 1)?;
        }
        if quarters.iter().all(|quarter| quarter.is_empty()) { Ok(empty) } else { self.join(quarters) }
    }
}
