//! A rule of range 1 as a tree of decisions, which is how engines run rule files and rules of many cases.

use rustc_hash::FxHashMap;

/// From the root, each cell of a neighbourhood picks an entry of a node. That leads to the next node, or after the
/// last cell is the new state.
#[derive(PartialEq, Eq, Hash)]
pub struct RuleTree {
    pub states: u16,
    /// The cells in the order that they are asked, by their places in the 3×3 square.
    pub places: Vec<usize>,
    /// A node is known by the index of its first entry.
    pub entries: Vec<u32>,
    pub root: u32,
}

impl RuleTree {
    /// `square` has the states row by row.
    pub fn next(&self, square: [u8; 9]) -> u8 {
        let mut at = self.root;
        for &place in &self.places {
            at = self.entries[at as usize + usize::from(square[place])];
        }
        at as u8
    }

    /// The tree of `next`. There are too many squares to ask it about each, so `look` tells what a cell in some state
    /// makes of the state at a neighbour's place. Of the states that look alike, only one is tried.
    pub(super) fn of_function<L: PartialEq>(
        states: u16,
        neighbours: &[usize],
        look: impl Fn(u8, usize, u8) -> L,
        next: impl Fn([u8; 9]) -> u8,
    ) -> Self {
        let all_states = || (0..states).map(|state| state as u8);
        let mut builder = Builder { next, entries: Vec::new(), nodes: FxHashMap::default() };
        let mut branches = Vec::new();
        for centre in all_states() {
            let level = |&place: &usize| {
                let looks: Vec<L> = all_states().map(|state| look(centre, place, state)).collect();
                let first_alike = looks.iter().map(|own| looks.iter().take_while(|&other| other != own).count());
                Level { place, first_alike: first_alike.collect() }
            };
            let levels: Vec<Level> = neighbours.iter().map(level).collect();
            branches.push(builder.branch(&levels, [0, 0, 0, 0, centre, 0, 0, 0, 0]));
        }
        let root = builder.node(branches);
        Self { states, places: [&[4], neighbours].concat(), entries: builder.entries, root }
    }
}

struct Level {
    place: usize,
    /// For each state, the lowest that looks the same.
    first_alike: Vec<usize>,
}

struct Builder<F> {
    next: F,
    entries: Vec<u32>,
    nodes: FxHashMap<Vec<u32>, u32>,
}

impl<F: Fn([u8; 9]) -> u8> Builder<F> {
    /// The entry for a square of which only these levels are still open.
    fn branch(&mut self, levels: &[Level], mut square: [u8; 9]) -> u32 {
        let Some((level, below)) = levels.split_first() else { return (self.next)(square).into() };
        let mut entries = Vec::with_capacity(level.first_alike.len());
        for (state, &first) in level.first_alike.iter().enumerate() {
            square[level.place] = state as u8;
            entries.push(if first < state { entries[first] } else { self.branch(below, square) });
        }
        self.node(entries)
    }

    fn node(&mut self, entries: Vec<u32>) -> u32 {
        *self.nodes.entry(entries).or_insert_with_key(|entries| {
            self.entries.extend(entries);
            (self.entries.len() - entries.len()) as u32
        })
    }
}
