//! The next generation of a row of states, for each kind of rule of range 1.
//!
//! The plain loops over a row are written so that the compiler turns them into vector instructions.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::prelude::*;
use teralife_core::pattern::{SIDE, StateRow};
use teralife_core::rule::marks::{self, BOUNDARY};
use teralife_core::rule::{Rule, RuleTree, TwoStateRule, investigator};

use super::output::Output;
use super::padded::{Padded, load, store};
use super::range::RangeKernel;
use crate::look_up::LookUp;

/// The rows that start at each cell of a 3×3 square, so that one index into them all gives the square of a cell.
type Square<'a> = [&'a StateRow; 9];
const CENTRE: usize = 4;

pub enum Kernel {
    Near(NearKernel),
    Tree(Arc<RuleTree>),
    Range(RangeKernel),
}

/// The kernel for the rules that build on a two-state table.
pub struct NearKernel {
    transition: Transition,
    /// The cells of a square that count as neighbours.
    neighbours: usize,
    /// The first is for even generations, and the second for odd ones.
    look_ups: [LookUp; 2],
}

/// How a cell's next state follows from its present one and the table's verdict.
#[derive(Clone, Copy)]
enum Transition {
    Decay { last_state: u8 },
    Marks,
    WireWorld,
}

impl Kernel {
    pub fn new(rule: &Rule) -> Self {
        let near = |base: TwoStateRule, transition: Transition| {
            Self::Near(NearKernel {
                transition,
                neighbours: base.neighbours(),
                look_ups: base.tables_from(0).map(LookUp::new),
            })
        };
        match rule {
            Rule::TwoState(base) | Rule::Generations { base, .. } => {
                near(*base, Transition::Decay { last_state: rule.last_state() })
            }
            Rule::Marked { base, .. } => near(*base, Transition::Marks),
            Rule::WireWorld => near(TwoStateRule::WIREWORLD_HEADS, Transition::WireWorld),
            Rule::Range(range) => Self::Range(RangeKernel::new(range, rule.last_state())),
            Rule::File(file) => Self::Tree(file.tree.clone()),
            Rule::Investigator(base) => Self::Tree(investigator::tree(*base).into()),
            Rule::VonNeumann(form) => Self::Tree(form.tree()),
        }
    }

    #[inline(always)]
    pub fn range(&self) -> i64 {
        match self {
            Self::Near(_) | Self::Tree(_) => 1,
            Self::Range(kernel) => kernel.range,
        }
    }
}

/// Steps a row as in Generations. `lives` is 1 where the counts allow a live cell, and otherwise 0.
#[inline(always)]
fn live_or_decay(states: &StateRow, lives: &StateRow, last_state: u8) -> StateRow {
    let mut next = [0; SIDE];
    for x in 0..SIDE {
        let state = states[x];
        let older = if state == 0 || state == last_state { 0 } else { state.wrapping_add(1) };
        next[x] = if (state <= 1) & (lives[x] == 1) { 1 } else { older };
    }
    next
}

impl NearKernel {
    /// Each transition gets a loop of its own, because one loop for all of them runs out of registers.
    #[inline(always)]
    pub fn step<S: Simd>(&self, simd: S, padded: &Padded, rows: Range<i64>, generation: u64, output: &mut Output<'_>) {
        let kernel = |transition: Transition| RowKernel {
            transition,
            neighbours: self.neighbours,
            look_up: &self.look_ups[(generation % 2) as usize],
        };
        match self.transition {
            Transition::Decay { last_state } => {
                kernel(Transition::Decay { last_state }).step(simd, padded, rows, output);
            }
            Transition::Marks => kernel(Transition::Marks).step(simd, padded, rows, output),
            Transition::WireWorld => kernel(Transition::WireWorld).step(simd, padded, rows, output),
        }
    }
}

/// A `NearKernel` for one generation.
struct RowKernel<'a> {
    transition: Transition,
    neighbours: usize,
    look_up: &'a LookUp,
}

impl RowKernel<'_> {
    #[inline(always)]
    fn step<S: Simd>(&self, simd: S, padded: &Padded, rows: Range<i64>, output: &mut Output<'_>) {
        let mut above = self.triples(simd, padded, rows.start - 1);
        let mut middle = self.triples(simd, padded, rows.start);
        for y in rows {
            let below = self.triples(simd, padded, y + 1);
            let lives = self.lives(simd, [&above, &middle, &below]);
            output.store_row(simd, y, &self.next_row(padded, y, &lives));
            above = middle;
            middle = below;
        }
    }

    /// Says, for each cell of row `y`, whether its west neighbour, itself and its east neighbour count as alive, as
    /// three bits.
    #[inline(always)]
    fn triples<S: Simd>(&self, simd: S, padded: &Padded, y: i64) -> StateRow {
        let bits_that_matter = if matches!(self.transition, Transition::Marks) { 1 } else { u8::MAX };
        let zero = S::u8s::splat(simd, 0);
        let mut triples = [0; SIDE];
        for x in (0..SIDE).step_by(S::u8s::LEN) {
            let mut triple = zero;
            for across in 0..3 {
                let is_alive = (load::<S, S::u8s>(simd, padded.row(across - 1, y), x) & bits_that_matter).simd_eq(1);
                triple |= is_alive.select(S::u8s::splat(simd, 1 << across), zero);
            }
            store(triple, &mut triples, x);
        }
        triples
    }

    /// Takes the triples of three rows, and gives 1 for each cell that the table says will be alive, and otherwise 0.
    #[inline(always)]
    fn lives<S: Simd>(&self, simd: S, [above, middle, below]: [&StateRow; 3]) -> StateRow {
        let mut lives = [0; SIDE];
        for x in (0..SIDE).step_by(S::u8s::LEN) {
            let triples = [load(simd, above, x), load(simd, middle, x), load(simd, below, x)];
            store(self.look_up.next_bytes(simd, triples), &mut lives, x);
        }
        lives
    }

    #[inline(always)]
    fn next_row(&self, padded: &Padded, y: i64, lives: &StateRow) -> StateRow {
        match self.transition {
            Transition::Marks => self.marked(padded.square(y), lives),
            Transition::WireWorld => wireworld(padded.row(0, y), lives),
            Transition::Decay { last_state } => live_or_decay(padded.row(0, y), lives, last_state),
        }
    }

    /// States 0 to 5, the usual ones, need only the table's result. Cells near a higher state are then done one by one.
    #[inline(always)]
    fn marked(&self, square: Square<'_>, lives: &StateRow) -> StateRow {
        let states = square[CENTRE];
        let mut next = [0; SIDE];
        for x in 0..SIDE {
            let state = states[x];
            let if_alive = if state == 4 {
                3
            } else if state & 1 == 1 {
                state
            } else {
                1
            };
            let if_dead = if state == 5 { 4 } else { state.wrapping_add(state & 1) };
            next[x] = if lives[x] == 1 { if_alive } else { if_dead };
        }

        let mut highest = [0; SIDE];
        for row in square {
            for x in 0..SIDE {
                highest[x] = row[x].max(highest[x]);
            }
        }
        if highest.iter().fold(0, |most, &state| state.max(most)) >= BOUNDARY {
            for x in (0..SIDE).filter(|&x| highest[x] >= BOUNDARY) {
                let mut around = 0;
                for (place, row) in square.iter().enumerate() {
                    around |= (self.neighbours as u32 >> place & 1) << (row[x] % 32);
                }
                next[x] = marks::next(states[x], lives[x] == 1, around);
            }
        }
        next
    }
}

#[inline(always)]
fn wireworld(states: &StateRow, lives: &StateRow) -> StateRow {
    const WIRE: u8 = 3;
    let mut next = [0; SIDE];
    for x in 0..SIDE {
        let state = states[x];
        let unexcited = if state == 0 { 0 } else { state.wrapping_add(1).min(WIRE) };
        next[x] = if (state == WIRE) & (lives[x] == 1) { 1 } else { unexcited };
    }
    next
}

/// All the cells go down a level before any goes further, so that their look-ups overlap.
#[inline(always)]
pub fn walk_tree(tree: &RuleTree, square: Square<'_>, columns: Range<usize>) -> StateRow {
    let mut nodes = [tree.root; SIDE];
    for &place in &tree.places {
        for (node, &state) in nodes[columns.clone()].iter_mut().zip(&square[place][columns.clone()]) {
            *node = tree.entries[*node as usize + usize::from(state)];
        }
    }
    let mut next = [0; SIDE];
    for x in 0..SIDE {
        next[x] = nodes[x] as u8;
    }
    next
}
