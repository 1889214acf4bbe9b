//! Turning a list of transitions into a tree.
//!
//! Once some cells are known, what is left of a transition is a *remainder*: the states that the other cells must
//! have. A node of the tree stands for the remainders that can still match, and equal lists of them share a node.

use std::collections::hash_map::Entry;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::RuleTree;
use super::tree::MOST_ENTRIES;
use crate::error::{Result, refuse};
use crate::memory::{Claim, Ledger};

/// These bound the time, to some seconds.
const MOST_STEPS: usize = 1 << 22;
const MOST_TRANSITIONS: usize = 1 << 22;
const MOST_LISTED: usize = 1 << 25;
const MOST_WORK: usize = 1 << 30;

const TOO_MANY: &str = "the table's variables and symmetries make more than the 2^22 transitions that are supported";
const TOO_LARGE: &str = "the table tells too many cases apart: as a decision tree, it is past the limit of 2^24 entries or of the work for them";

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct StateSet([u64; 4]);

impl StateSet {
    pub fn of(states: &[u8]) -> Self {
        let mut set = Self::default();
        for &state in states {
            set.insert(state);
        }
        set
    }

    /// Says whether it was new.
    pub fn insert(&mut self, state: u8) -> bool {
        let is_new = !self.contains(state);
        self.0[usize::from(state / 64)] |= 1 << (state % 64);
        is_new
    }

    /// Those of its states that are in `divider` if `state` is, and otherwise those that are not.
    fn on_the_side_of(self, state: u8, divider: Self) -> Self {
        let flip = if divider.contains(state) { 0 } else { u64::MAX };
        Self(std::array::from_fn(|word| self.0[word] & (divider.0[word] ^ flip)))
    }

    fn contains(&self, state: u8) -> bool {
        self.0[usize::from(state / 64)] >> (state % 64) & 1 == 1
    }
}

/// How a transition's neighbours may match a cell's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    AsListed,
    Any,
}

/// Sets and remainders go by their indexes. Those of remainders rise with the transitions, so the lowest comes first.
type SetId = u32;
type RemainderId = u32;

/// If the next cell's state is in `set`, then `rest` is left.
struct Branch {
    set: SetId,
    rest: RemainderId,
}

struct Remainder {
    /// One, or where the order is free, one for each different set that is left.
    steps: Range<u32>,
    /// Whether it matches whatever comes, so that no later one matters.
    is_certain: bool,
    new_state: u8,
}

/// The set of all states.
const ANY: SetId = 0;

pub struct Expansion {
    tree: RuleTree,
    order: Order,
    sets: Vec<StateSet>,
    set_ids: FxHashMap<StateSet, SetId>,
    steps: Vec<Branch>,
    remainders: Vec<Remainder>,
    /// The whole transitions.
    starts: Vec<RemainderId>,
    /// Those of the latest transitions that all give one state. Their order does not matter, so they can share.
    recent: FxHashMap<Vec<SetId>, RemainderId>,
    /// The node for each list of remainders, and for each list of entries.
    nodes_by_remainders: FxHashMap<Vec<RemainderId>, u32>,
    nodes_by_entries: FxHashMap<Vec<u32>, u32>,
    listed: usize,
    work: usize,
    /// The memory of the table's variables.
    variable_bytes: usize,
    claim: Claim,
}

impl Expansion {
    /// The centre comes first in `places`.
    pub fn new(states: u16, places: &[usize], order: Order, ledger: &Ledger) -> Self {
        let all = StateSet::of(&(0..=(states - 1) as u8).collect::<Vec<_>>());
        Self {
            tree: RuleTree { states, places: places.into(), entries: Vec::new(), root: 0 },
            order,
            sets: vec![all],
            set_ids: FxHashMap::from_iter([(all, ANY)]),
            steps: Vec::new(),
            remainders: Vec::new(),
            starts: Vec::new(),
            recent: FxHashMap::default(),
            nodes_by_remainders: FxHashMap::default(),
            nodes_by_entries: FxHashMap::default(),
            listed: 0,
            work: 0,
            variable_bytes: 0,
            claim: ledger.empty_claim(),
        }
    }

    /// Fails once the table has taken too much work or memory.
    fn check_limits(&mut self) -> Result<()> {
        /// What a key that is a list takes in a hash table, besides its items, at the moment when that grows.
        const KEY_BYTES: usize = 136;
        if self.listed > MOST_LISTED || self.work > MOST_WORK || self.tree.entries.len() > MOST_ENTRIES {
            refuse!("{TOO_LARGE}");
        }
        let keys = self.recent.len() + self.nodes_by_remainders.len() + self.nodes_by_entries.len();
        let words = self.recent.len() * self.tree.places.len() + self.listed + self.tree.entries.len();
        let lists = size_of_val(&self.steps[..])
            + size_of_val(&self.remainders[..])
            + size_of_val(&self.starts[..])
            + size_of_val(&self.tree.entries[..]);
        let sets = self.sets.len() * (KEY_BYTES + size_of::<StateSet>());
        // A list is copied as it grows.
        let bytes = keys * KEY_BYTES + 4 * words + 2 * lists + sets + self.variable_bytes;
        self.claim.resize_unless_small(bytes as u64, "turning the rule's table into a tree")
    }

    /// Counts a variable of so many states, for which so many were gone through.
    pub fn count_variable(&mut self, states: usize, work: usize) -> Result<()> {
        const BYTES: usize = 128;
        self.variable_bytes += states + BYTES;
        self.work += work;
        self.check_limits()
    }

    /// Refuses this many more transitions before they are made.
    pub fn allow(&self, count: usize) -> Result<()> {
        let is_too_many = self.starts.len().saturating_add(count) > MOST_TRANSITIONS || self.steps.len() > MOST_STEPS;
        if is_too_many { refuse!("{TOO_MANY}") } else { Ok(()) }
    }

    /// Adds a transition that counts only where no earlier one matches.
    pub fn add(&mut self, centre: StateSet, ring: impl Iterator<Item = StateSet>, new_state: u8) -> Result<()> {
        self.allow(1)?;
        if self.remainders.last().is_some_and(|last| last.new_state != new_state) {
            self.recent = FxHashMap::default();
        }
        let mut sets: Vec<SetId> = [centre].into_iter().chain(ring).map(|set| self.set_id(set)).collect();
        if self.order == Order::Any {
            sets[1..].sort_unstable();
        }
        let start = self.remainder(sets, new_state);
        self.starts.push(start);
        self.check_limits()
    }

    fn set_id(&mut self, set: StateSet) -> SetId {
        *self.set_ids.entry(set).or_insert_with(|| {
            self.sets.push(set);
            self.sets.len() as SetId - 1
        })
    }

    fn remainder(&mut self, sets: Vec<SetId>, new_state: u8) -> RemainderId {
        if let Some(&known) = self.recent.get(&sets) {
            return known;
        }
        let is_at_centre = sets.len() == self.tree.places.len();
        let choices = if self.order == Order::Any && !is_at_centre { sets.len() } else { sets.len().min(1) };
        let mut steps = Vec::new();
        for choice in (0..choices).filter(|&choice| choice == 0 || sets[choice] != sets[choice - 1]) {
            let mut others = sets.clone();
            let set = others.remove(choice);
            steps.push(Branch { set, rest: self.remainder(others, new_state) });
        }
        let first = self.steps.len() as u32;
        self.steps.extend(steps);
        let is_certain = sets.iter().all(|&set| set == ANY);
        self.remainders.push(Remainder { steps: first..self.steps.len() as u32, is_certain, new_state });
        let id = self.remainders.len() as RemainderId - 1;
        self.recent.insert(sets, id);
        id
    }

    pub fn into_tree(mut self) -> Result<RuleTree> {
        // A cell that no transition matches stays as it is.
        for state in 0..=(self.tree.states - 1) as u8 {
            let ring = std::iter::repeat_n(self.sets[ANY as usize], self.tree.places.len() - 1);
            self.add(StateSet::of(&[state]), ring, state)?;
        }
        let starts = std::mem::take(&mut self.starts);
        self.tree.root = self.node(starts)?;
        Ok(self.tree)
    }

    /// The node for these remainders, or once all cells are known, the new state.
    fn node(&mut self, mut remainders: Vec<RemainderId>) -> Result<u32> {
        remainders.sort_unstable();
        remainders.dedup();
        if let Some(certain) = remainders.iter().position(|&id| self.remainders[id as usize].is_certain) {
            remainders.truncate(certain + 1);
        }
        let first = &self.remainders[remainders[0] as usize];
        if first.steps.is_empty() {
            return Ok(first.new_state.into());
        }
        if let Some(&known) = self.nodes_by_remainders.get(&remainders) {
            return Ok(known);
        }

        let mut sets: Vec<SetId> = self.steps_of(&remainders).map(|step| step.set).collect();
        sets.sort_unstable();
        sets.dedup();
        let mut entries = vec![0; self.tree.states.into()];
        let mut done = StateSet::default();
        for state in 0..=(self.tree.states - 1) as u8 {
            if done.contains(state) {
                continue;
            }
            let matching = self.after(&remainders, state);
            let entry = self.node(matching)?;
            // The states that are in just the same sets lead to the same node.
            let alike = sets
                .iter()
                .fold(self.sets[ANY as usize], |alike, &set| alike.on_the_side_of(state, self.sets[set as usize]));
            for other in (state..=u8::MAX).take(entries.len()).filter(|&other| alike.contains(other)) {
                done.insert(other);
                entries[usize::from(other)] = entry;
            }
        }
        let node = match self.nodes_by_entries.entry(entries) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let node = self.tree.entries.len() as u32;
                self.tree.entries.extend(new.key());
                *new.insert(node)
            }
        };
        // A list takes about this many words besides its own.
        const OVERHEAD: usize = 16;
        self.listed += remainders.len() + OVERHEAD;
        self.check_limits()?;
        remainders.shrink_to_fit();
        self.nodes_by_remainders.insert(remainders, node);
        Ok(node)
    }

    fn steps_of(&self, remainders: &[RemainderId]) -> impl Iterator<Item = &Branch> {
        remainders.iter().flat_map(|&id| {
            let Range { start, end } = self.remainders[id as usize].steps;
            &self.steps[start as usize..end as usize]
        })
    }

    /// What is left of these remainders if the next cell has this state.
    fn after(&mut self, remainders: &[RemainderId], state: u8) -> Vec<RemainderId> {
        let steps = self.steps_of(remainders).filter(|step| self.sets[step.set as usize].contains(state));
        let matching: Vec<RemainderId> = steps.map(|step| step.rest).collect();
        // Sorting and finding a list cost several times as much as making it.
        self.work += remainders.len() + 8 * matching.len();
        matching
    }
}
