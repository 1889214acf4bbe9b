//! Quadtrees in which equal squares are one node, so that a regular world of any size is small.
//! HashLife steps them, and the files that hold trees are written from them.

mod collect;
mod combine;
mod convert;
mod leaf;
mod measure;
mod set;
mod shared;
mod states;
#[cfg(test)]
mod tests;

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;
pub use collect::{Keep, Renumbering};
pub use combine::Operation;
pub use leaf::{LEAF_LEVEL, LEAF_SIDE, Leaf};
pub use measure::{Cells, Counts, Memo};
pub use set::{Id, Item, Set, prefetch};
pub use shared::{Access, SharedForest};
pub use states::{PATCH_LEVEL, Patch};

use parking_lot::Mutex;

use self::shared::Reserved;
use crate::error::{Error, Result};
use crate::geometry::{FARTHEST, Point};
use crate::memory::{Claim, Ledger};

/// The square with no live cell, at every level.
pub const EMPTY: Id = 0;
/// This stands in place of a result that has not been computed.
pub const UNKNOWN: Id = Id::MAX;

/// A square of this level, with its corner at `PLANE_CORNER`, holds every cell that a world can have.
pub const PLANE_LEVEL: u32 = FARTHEST.ilog2() + 1;
pub const PLANE_CORNER: Point = Point::splat(-FARTHEST);
/// HashLife puts two borders round the plane.
pub const HIGHEST_LEVEL: u32 = PLANE_LEVEL + 2;

/// No square has this level. Its branches have the results of steps that are shorter than their squares allow. In
/// place of children, each has the square's id, its level, and two numbers that tell steps apart.
pub const SHORT_STEPS: u32 = 0;

/// A node with its share of a table that has just grown.
const BRANCH_BYTES: u64 = size_of::<StoredBranch>() as u64 + 15;
const LEAF_BYTES: u64 = size_of::<Leaf>() as u64 + 15;
/// Within this, no level runs out of ids.
const MOST_BYTES: u64 = BRANCH_BYTES << 30;

/// A square of 2^`level` cells a side. Each level numbers its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Square {
    pub level: u32,
    pub id: Id,
}

impl Square {
    pub const EMPTY_PLANE: Self = Self { level: PLANE_LEVEL, id: EMPTY };

    pub fn is_empty(self) -> bool {
        self.id == EMPTY
    }
}

/// The quarters of a square above the leaves, in the order of `QUARTERS`.
pub type Branch = [Id; 4];

#[derive(Zeroable)]
pub struct StoredBranch {
    children: [AtomicU32; 4],
    /// HashLife keeps here the middle of the square, as many generations on as a quarter of its side.
    pub result: AtomicU32,
}

impl Item for Branch {
    type Stored = StoredBranch;

    #[inline(always)]
    fn load(stored: &StoredBranch) -> Self {
        std::array::from_fn(|index| stored.children[index].load(Relaxed))
    }

    #[inline(always)]
    fn store(&self, stored: &StoredBranch) {
        for (child, &id) in stored.children.iter().zip(self) {
            child.store(id, Relaxed);
        }
        stored.result.store(UNKNOWN, Relaxed);
    }

    #[inline(always)]
    fn hash(&self) -> u32 {
        (mix(*self).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
    }

    #[inline(always)]
    fn is_same(&self, stored: &StoredBranch) -> bool {
        *self == Self::load(stored)
    }
}

/// Mixes four words with one wide multiplication.
#[inline(always)]
fn mix(words: [u32; 4]) -> u64 {
    let [low, high]: [u64; 2] = bytemuck::cast(words);
    let product = u128::from(low ^ 0xa076_1d64_78bd_642f) * u128::from(high ^ 0xe703_7ed1_a0b4_28db);
    product as u64 ^ (product >> 64) as u64
}

pub struct Forest {
    pub leaves: Set<Leaf>,
    /// The branches by level.
    branches: Vec<Set<Branch>>,
    /// What the threads that have added to it have left over.
    reserved: Mutex<Vec<Reserved>>,
    /// Whether its cells have states. Then it has patches in place of leaves.
    has_states: bool,
    claim: Claim,
    /// The nodes added by `join` and `leaf` since the claim was last brought up to date.
    unclaimed: u32,
}

impl Forest {
    pub fn new(ledger: &Ledger, has_states: bool) -> Self {
        Self {
            leaves: Set::default(),
            branches: (0..=HIGHEST_LEVEL).map(|_| Set::default()).collect(),
            reserved: Mutex::default(),
            has_states,
            claim: ledger.empty_claim(),
            unclaimed: 0,
        }
    }

    #[inline(always)]
    pub fn has_states(&self) -> bool {
        self.has_states
    }

    /// The level of its smallest squares.
    #[inline(always)]
    pub fn lowest_level(&self) -> u32 {
        if self.has_states { PATCH_LEVEL } else { LEAF_LEVEL }
    }

    #[inline(always)]
    pub fn branches(&self, level: u32) -> &Set<Branch> {
        &self.branches[level as usize]
    }

    #[inline(always)]
    fn branches_mut(&mut self, level: u32) -> &mut Set<Branch> {
        &mut self.branches[level as usize]
    }

    /// Gives them in the order of `QUARTERS`.
    pub fn quarters(&self, Square { level, id }: Square) -> [Square; 4] {
        self.branches(level).get(id).map(|id| Square { level: level - 1, id })
    }

    pub fn leaf(&mut self, leaf: &Leaf) -> Result<Square> {
        self.claim_now_and_then()?;
        Ok(Square { level: LEAF_LEVEL, id: self.leaves.intern(leaf) })
    }

    /// The square that four of one level make up.
    pub fn join(&mut self, quarters: [Square; 4]) -> Result<Square> {
        self.claim_now_and_then()?;
        let level = quarters[0].level + 1;
        Ok(Square { level, id: self.branches_mut(level).intern(&quarters.map(|quarter| quarter.id)) })
    }

    /// The square of twice the side that has this one in its middle.
    pub fn with_border(&mut self, square: Square) -> Result<Square> {
        let mut quarters = self.quarters(square);
        for (index, quarter) in quarters.iter_mut().enumerate() {
            let mut parts = [Square { id: EMPTY, ..*quarter }; 4];
            parts[3 - index] = *quarter;
            *quarter = self.join(parts)?;
        }
        self.join(quarters)
    }

    /// The opposite of `with_border`. It gives nothing if there are live cells in the border.
    pub fn without_border(&mut self, square: Square) -> Result<Option<Square>> {
        let mut middle = self.quarters(square);
        for (index, quarter) in middle.iter_mut().enumerate() {
            let parts = self.quarters(*quarter);
            if (0..4).any(|part| part != 3 - index && !parts[part].is_empty()) {
                return Ok(None);
            }
            *quarter = parts[3 - index];
        }
        self.join(middle).map(Some)
    }

    /// Forgets what every square becomes.
    pub fn clear_results(&mut self) {
        for branches in &self.branches {
            for id in 1..branches.count() {
                branches.stored(id as Id).result.store(UNKNOWN, Relaxed);
            }
        }
    }

    pub fn bytes(&self) -> u64 {
        let branches: usize = self.branches.iter().map(Set::count).sum();
        branches as u64 * BRANCH_BYTES + self.leaves.count() as u64 * LEAF_BYTES
    }

    /// The most that `bytes` can come to.
    pub fn most_bytes(&self) -> u64 {
        self.claim.most().min(MOST_BYTES)
    }

    /// Tells the ledger of the nodes there are now. Counting each as it is added would take longer than adding it.
    pub fn claim(&mut self) -> Result<()> {
        const WHAT: &str = "the world's tree";
        self.unclaimed = 0;
        match self.bytes() {
            needed if needed > MOST_BYTES => Err(Error::TooLarge { what: WHAT.into(), needed, allowed: MOST_BYTES }),
            bytes => self.claim.resize(bytes, 1, WHAT),
        }
    }

    /// Refuses `what` if it would not fit even with no garbage.
    pub fn allow(&self, bytes: u64, what: impl ToString) -> Result<()> {
        self.claim.allow(bytes, 1, what)
    }

    fn claim_now_and_then(&mut self) -> Result<()> {
        const NODES_BETWEEN_CLAIMS: u32 = 1024;
        self.unclaimed += 1;
        if self.unclaimed < NODES_BETWEEN_CLAIMS { Ok(()) } else { self.claim() }
    }
}
