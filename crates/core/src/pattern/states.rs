//! Blocks and patterns whose cells have more than two states.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cell::state_planes;
use super::{Block, Cell, Content, Node, Pattern, Rows, Run, SIDE, reading_order};
use crate::geometry::Point;

pub type StateRow = [u8; SIDE];
/// A block at a byte a cell.
pub type States = [StateRow; SIDE];

/// A bit for each cell that is not in state 0.
#[inline(always)]
pub fn pack_row(states: &StateRow) -> u128 {
    let flags = states.map(|state| u8::from(state != 0));
    let mut bytes = [0; SIDE / 8];
    for (byte, eight) in bytes.iter_mut().zip(flags.as_chunks::<8>().0) {
        // The multiplication gathers the lowest bits of eight bytes in the top one.
        *byte = (u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    }
    u128::from_le_bytes(bytes)
}

/// State 1 for each bit that is set.
#[inline(always)]
pub fn unpack_row(row: u128) -> StateRow {
    let mut states = [0; SIDE];
    for (eight, byte) in states.as_chunks_mut::<8>().0.iter_mut().zip(row.to_le_bytes()) {
        // Each of eight copies of the byte keeps another bit.
        let bits = (u64::from(byte) * 0x0101_0101_0101_0101) & 0x8040_2010_0804_0201;
        *eight = bits.to_le_bytes();
    }
    states.map(|bit| u8::from(bit != 0))
}

impl Block {
    #[inline(always)]
    pub fn from_states(states: &States) -> Self {
        let last_state = states.as_flattened().iter().fold(0, |last, &state| state.max(last));
        let mut rows = Box::new([0; SIDE]);
        let mut planes: Vec<Rows> = vec![[0; SIDE]; state_planes(last_state)];
        for (y, states) in states.iter().enumerate().filter(|(_, states)| **states != [0; SIDE]) {
            rows[y] = pack_row(states);
            for (bit, plane) in planes.iter_mut().enumerate() {
                plane[y] = pack_row(&states.map(|state| state.saturating_sub(1) & 1 << bit));
            }
        }
        Self::with_planes(rows, planes, Vec::new())
    }

    #[inline(always)]
    pub fn state_row(&self, y: usize) -> StateRow {
        let mut states = unpack_row(self.rows()[y]);
        for (bit, plane) in self.planes().iter().enumerate() {
            for (state, is_set) in states.iter_mut().zip(unpack_row(plane[y])) {
                *state = state.wrapping_add(is_set << bit);
            }
        }
        states
    }

    pub fn states(&self) -> Box<States> {
        let mut states: Box<States> = bytemuck::zeroed_box();
        for y in (0..SIDE).filter(|&y| self.rows()[y] != 0) {
            states[y] = self.state_row(y);
        }
        states
    }

    /// Plane k has bit k of each cell's state. The block's own planes count from state 1, so this adds one.
    pub fn state_bits(&self) -> impl Iterator<Item = Rows> {
        let mut carries = *self.rows();
        (0..).map(move |bit: usize| {
            let plane = self.planes().get(bit).unwrap_or(&[0; SIDE]);
            let sums = std::array::from_fn(|y| plane[y] ^ carries[y]);
            carries = std::array::from_fn(|y| plane[y] & carries[y]);
            sums
        })
    }

    pub fn from_state_bits(mut planes: Vec<Rows>) -> Self {
        let rows: Rows = std::array::from_fn(|y| planes.iter().fold(0, |any, plane| any | plane[y]));
        let mut borrows = rows;
        for plane in &mut planes {
            for (row, borrow) in plane.iter_mut().zip(&mut borrows) {
                (*row, *borrow) = (*row ^ *borrow, !*row & *borrow);
            }
        }
        Self::with_planes(Box::new(rows), planes, Vec::new())
    }

    /// Each cell becomes what `change` gives for it, or dies if that is nothing.
    pub fn map(&self, mut change: impl FnMut(Cell) -> Option<Cell>) -> Self {
        Self::from_cells(self.cells().filter_map(|(x, y, cell)| Some((x, y, change(cell)?))))
    }

    /// Under a rule with marks the live cells are those in odd states, which the lowest plane tells.
    pub fn without_marks(&self) -> Self {
        let even = self.planes().first().unwrap_or(&[0; SIDE]);
        Self::plain(Box::new(std::array::from_fn(|y| self.rows()[y] & !even[y])))
    }
}

type Done = FxHashMap<*const Node, Option<Arc<Node>>>;

fn map_blocks(node: &Node, change: &mut impl FnMut(&Block) -> Block, done: &mut Done) -> Option<Arc<Node>> {
    if let Some(known) = done.get(&(node as *const Node)) {
        return known.clone();
    }
    let changed = match node.content() {
        Content::Leaf(block) => Node::leaf(change(block)),
        Content::Branch(children) => {
            Node::branch(children.each_ref().map(|child| map_blocks(child.as_ref()?, change, done)))
        }
    };
    done.insert(node, changed.clone());
    changed
}

impl Pattern {
    /// What the tree shares stays shared, and is changed only once.
    fn map_blocks(&self, mut change: impl FnMut(&Block) -> Block) -> Self {
        let root = self.root.as_ref().and_then(|root| map_blocks(root, &mut change, &mut Done::default()));
        Self { root, origin: self.origin }
    }

    /// See `Block::map`.
    pub fn map(&self, mut change: impl FnMut(Cell) -> Option<Cell>) -> Self {
        self.map_blocks(|block| block.map(&mut change))
    }

    /// The cells that both have, each in the state that `combine` gives for its two. State 0 leaves no cell.
    pub fn combined(&self, other: &Self, combine: impl Fn(u8, u8) -> u8) -> Self {
        let others: FxHashMap<_, _> = other.blocks().into_iter().collect();
        let combine_block = |(coord, block): (_, Arc<Block>)| {
            let (theirs, mut states) = (others.get(&coord)?.states(), block.states());
            for (own, &theirs) in states.as_flattened_mut().iter_mut().zip(theirs.as_flattened()) {
                *own = if *own > 0 && theirs > 0 { combine(*own, theirs) } else { 0 };
            }
            Some((coord, Block::from_states(&states))).filter(|(_, block)| block.population() > 0)
        };
        self.blocks().into_iter().filter_map(combine_block).collect()
    }

    pub fn without_marks(&self) -> Self {
        self.map_blocks(Block::without_marks)
    }

    pub fn has_black_cells(&self) -> bool {
        let mut is_found = false;
        self.map_blocks(|block| {
            is_found |= block.has_black_cells();
            Block::default()
        });
        is_found
    }

    /// The states that its cells have, in order.
    pub fn states_present(&self) -> Vec<u8> {
        let mut is_present = [false; 256];
        self.map(|cell| {
            is_present[usize::from(cell.state)] = true;
            None
        });
        (1..=u8::MAX).filter(|&state| is_present[usize::from(state)]).collect()
    }

    /// Visits each longest run of cells in one state, in reading order.
    pub fn each_state_run<E>(&self, mut visit: impl FnMut(Run, u8) -> Result<(), E>) -> Result<(), E> {
        let mut blocks = self.clone().into_leaves();
        blocks.sort_unstable_by_key(|(corner, _)| reading_order(corner));
        // The last run that was found, which may go on.
        let mut open: Option<(Run, u8)> = None;
        for band in blocks.chunk_by(|(a, _), (b, _)| a.y == b.y) {
            let mut cursors: Vec<_> = band.iter().map(|(corner, block)| (corner, block.cells().peekable())).collect();
            for row in 0..SIDE {
                for (corner, cells) in &mut cursors {
                    while let Some((x, y, cell)) = cells.next_if(|&(_, y, _)| y == row) {
                        let start = **corner + Point::new(x as i64, y as i64);
                        if let Some((run, state)) = &mut open
                            && (run.start + Point::X * run.length, *state) == (start, cell.state)
                        {
                            run.length += 1;
                        } else if let Some((run, state)) = open.replace((Run { start, length: 1 }, cell.state)) {
                            visit(run, state)?;
                        }
                    }
                }
            }
        }
        open.map_or(Ok(()), |(run, state)| visit(run, state))
    }
}
