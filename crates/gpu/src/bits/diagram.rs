//! Any table as a circuit: its binary decision diagram, in which each node is a multiplexer.

use rustc_hash::FxHashMap;
use teralife_core::rule::{SQUARES, Table};
use teralife_engine::circuit::Bits;

/// Nodes are numbered after these two.
const DEAD: usize = 0;
const ALIVE: usize = 1;

/// It looks at one cell of the square, and goes on to one of two earlier nodes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    cell: usize,
    if_dead: usize,
    if_alive: usize,
}

pub struct Diagram {
    nodes: Vec<Node>,
    root: usize,
}

impl Diagram {
    /// Its size depends on the order in which it looks at the cells. This swaps pairs of them while that helps.
    pub fn new(table: Table) -> Self {
        let mut order: [usize; 9] = std::array::from_fn(|cell| cell);
        let mut best = Self::in_order(table, order);
        loop {
            let before = best.gates();
            for (first, second) in (0..9).flat_map(|first| (0..first).map(move |second| (first, second))) {
                order.swap(first, second);
                let other = Self::in_order(table, order);
                if other.gates() < best.gates() {
                    best = other;
                } else {
                    order.swap(first, second);
                }
            }
            if best.gates() == before {
                return best;
            }
        }
    }

    /// Builds it from the leaves up, so the first cell of `order` is the last that it looks at.
    fn in_order(table: Table, order: [usize; 9]) -> Self {
        let square = |index: usize| (0..9).map(|place| (index >> place & 1) << order[place]).sum();
        let mut level: Vec<usize> = (0..SQUARES).map(|index| usize::from(table.lives(square(index)))).collect();
        let mut nodes = Vec::new();
        let mut numbers: FxHashMap<Node, usize> = FxHashMap::default();
        for cell in order {
            let number_of = |&[if_dead, if_alive]: &[usize; 2]| {
                if if_dead == if_alive {
                    return if_dead;
                }
                *numbers.entry(Node { cell, if_dead, if_alive }).or_insert_with_key(|&node| {
                    nodes.push(node);
                    ALIVE + nodes.len()
                })
            };
            level = level.as_chunks().0.iter().map(number_of).collect();
        }
        Self { nodes, root: level[0] }
    }

    fn gates(&self) -> usize {
        self.nodes.iter().map(|node| if node.if_dead.min(node.if_alive) <= ALIVE { 1 } else { 3 }).sum()
    }

    /// `square` has the nine cells row by row, and `none` no bit set.
    pub fn next<T: Bits>(&self, square: [T; 9], none: T) -> T {
        let mut values = vec![none, !none];
        for &Node { cell, if_dead, if_alive } in &self.nodes {
            let cell = square[cell];
            values.push(match (if_dead, if_alive) {
                (DEAD, ALIVE) => cell,
                (ALIVE, DEAD) => !cell,
                (DEAD, other) => cell & values[other],
                (ALIVE, other) => !cell | values[other],
                (other, DEAD) => !cell & values[other],
                (other, ALIVE) => cell | values[other],
                // GPUs fuse this form better than the one with exclusive ors.
                _ => (cell & values[if_alive]) | (!cell & values[if_dead]),
            });
        }
        values[self.root]
    }
}

#[cfg(test)]
mod tests {
    use teralife_core::testing::{random_rule, seeds};

    use super::*;

    #[test]
    fn a_diagram_is_right_on_every_square() {
        for table in seeds(100).map(|mut random| random_rule(&mut random).for_analysis().unwrap().table_at(0)) {
            let diagram = Diagram::new(table);
            let cells = |square: usize| std::array::from_fn(|cell| square >> cell & 1 == 1);
            assert_eq!(Table::from_fn(|square| diagram.next(cells(square), false)), table);
        }
    }
}
