//! The kernels of the store of bytes.

use std::ops::Range;
use std::sync::Arc;

use teralife_core::pattern::{SIDE, StateRow};
use teralife_core::rule::RuleTree;
use teralife_engine::bytes::ByteRule;

use super::range::RangeKernel;

/// The rows that start at each cell of a 3×3 square, so that one index into them all gives the square of a cell.
type Square<'a> = [&'a StateRow; 9];

pub enum Kernel {
    Tree(Arc<RuleTree>),
    Range(RangeKernel),
}

impl Kernel {
    pub fn new(rule: ByteRule) -> Self {
        match rule {
            ByteRule::Tree(tree) => Self::Tree(tree),
            ByteRule::Range(rule) => Self::Range(RangeKernel::new(&rule, (rule.states - 1) as u8)),
        }
    }

    #[inline(always)]
    pub fn range(&self) -> i64 {
        match self {
            Self::Tree(_) => 1,
            Self::Range(kernel) => kernel.range,
        }
    }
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
