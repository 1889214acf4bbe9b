//! The quadtree that holds a pattern. Nodes never change, so any number of trees can share one.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::block::{Block, SIDE, SIDE_SHIFT};
use super::cell::{Cell, CellFormat};
use crate::colour::Rgb;
use crate::geometry::{Isometry, Point, Rect};

/// Where the children of a node lie, in units of their side: north-west, north-east, south-west, south-east.
pub const QUARTERS: [Point; 4] = [Point::ZERO, Point::X, Point::Y, Point::ONE];

/// A square with at least one live cell. Positions in it are measured from its corner.
#[derive(Debug)]
pub struct Node {
    /// It is 2^this cells a side.
    level: u32,
    content: Content,
    pub population: u128,
    /// A tree of a few nodes can hold more than 2^64 blocks, so this count saturates.
    pub blocks: u64,
    pub bounds: Rect,
    /// The colour of its cells, if they all have the same and are in state 1.
    pub only_colour: Option<Rgb>,
    pub has_colours: bool,
    pub last_state: u8,
}

#[derive(Debug)]
pub enum Content {
    Leaf(Arc<Block>),
    /// The children are in the order of `QUARTERS`. An empty quarter has no node.
    Branch([Option<Arc<Node>>; 4]),
}

/// What a tree comes to if each shared node is counted once.
#[derive(Clone, Copy, Debug, Default)]
pub struct Distinct {
    pub nodes: u64,
    pub blocks: u64,
    /// The live cells of those blocks.
    pub population: u64,
}

impl Distinct {
    pub fn bytes(self, cell_format: CellFormat) -> u64 {
        cell_format.bytes(self.blocks, self.population) + (self.nodes - self.blocks) * Node::BYTES
    }
}

impl Node {
    /// The memory of one, without its block.
    pub const BYTES: u64 = 128;

    /// Gives nothing for an empty block.
    pub fn leaf(block: impl Into<Arc<Block>>) -> Option<Arc<Self>> {
        let block: Arc<Block> = block.into();
        Some(Arc::new(Self {
            level: SIDE_SHIFT,
            population: block.population().into(),
            has_colours: block.has_colours(),
            last_state: block.last_state(),
            blocks: 1,
            bounds: block.bounds()?,
            only_colour: block.only_colour(),
            content: Content::Leaf(block),
        }))
    }

    /// Joins four squares of one level. Gives nothing if all are empty.
    pub fn branch(children: [Option<Arc<Self>>; 4]) -> Option<Arc<Self>> {
        let first = children.iter().flatten().next()?;
        let child_level = first.level;
        let mut only_colour = first.only_colour;
        let mut population = 0;
        let mut blocks = 0u64;
        let mut boxes = Vec::new();
        for (child, quarter) in children.iter().zip(QUARTERS) {
            let Some(child) = child else { continue };
            debug_assert_eq!(child.level, child_level);
            population += child.population;
            blocks = blocks.saturating_add(child.blocks);
            only_colour = only_colour.filter(|&colour| child.only_colour == Some(colour));
            boxes.push(child.bounds.moved(quarter << child_level));
        }
        let bounds = boxes.into_iter().reduce(Rect::union)?;
        let has_colours = children.iter().flatten().any(|child| child.has_colours);
        let last_state = children.iter().flatten().map(|child| child.last_state).max()?;
        let content = Content::Branch(children);
        Some(Arc::new(Self {
            level: child_level + 1,
            content,
            population,
            blocks,
            bounds,
            only_colour,
            has_colours,
            last_state,
        }))
    }

    pub fn level(&self) -> u32 {
        self.level
    }

    pub fn content(&self) -> &Content {
        &self.content
    }

    /// The tree over `blocks`, whose coordinates must be distinct and not negative.
    pub fn over(blocks: impl Iterator<Item = (Point, Arc<Block>)>) -> Option<Arc<Self>> {
        let mut nodes: Vec<(Point, Arc<Self>)> =
            blocks.filter_map(|(coord, block)| Some((coord, Self::leaf(block)?))).collect();
        // Each round joins the nodes of one level into those of the next.
        while nodes.iter().any(|&(coord, _)| coord != Point::ZERO) {
            let mut parents: FxHashMap<Point, [Option<Arc<Self>>; 4]> = FxHashMap::default();
            for (coord, node) in nodes {
                parents.entry(coord >> 1).or_default()[quarter_index(coord & 1)] = Some(node);
            }
            nodes =
                parents.into_iter().filter_map(|(coord, children)| Some((coord, Self::branch(children)?))).collect();
        }
        nodes.pop().map(|(_, root)| root)
    }

    /// Adds every block to `found` with its corner, given the corner of this node.
    pub fn list_blocks(&self, corner: Point, found: &mut Vec<(Point, Arc<Block>)>) {
        match &self.content {
            Content::Leaf(block) => found.push((corner, block.clone())),
            Content::Branch(children) => {
                for (child, quarter) in children.iter().zip(QUARTERS) {
                    if let Some(child) = child {
                        child.list_blocks(corner + (quarter << child.level), found);
                    }
                }
            }
        }
    }

    /// Adds the nodes to `count`, but not those that are `seen` already.
    pub fn count_distinct(&self, count: &mut Distinct, seen: &mut FxHashSet<*const Self>) {
        count.nodes += 1;
        let Content::Branch(children) = &self.content else {
            count.blocks += 1;
            count.population += self.population as u64;
            return;
        };
        for child in children.iter().flatten() {
            // A node with one parent is met once.
            if Arc::strong_count(child) == 1 || seen.insert(Arc::as_ptr(child)) {
                child.count_distinct(count, seen);
            }
        }
    }

    /// The block under a cell of this square, if there is one.
    pub fn block_at(&self, cell: Point) -> Option<&Block> {
        match &self.content {
            Content::Leaf(block) => Some(block),
            Content::Branch(children) => {
                children[quarter_index((cell >> (self.level - 1)) & 1)].as_ref()?.block_at(cell)
            }
        }
    }

    /// The square turned or mirrored onto itself. `done` holds the nodes met so far, so that what was
    /// shared stays shared.
    pub fn transformed(&self, isometry: Isometry, done: &mut FxHashMap<*const Self, Arc<Self>>) -> Option<Arc<Self>> {
        if let Some(node) = done.get(&std::ptr::from_ref(self)) {
            return Some(node.clone());
        }
        let node = match &self.content {
            Content::Leaf(block) => {
                let turn = |(x, y, cell): (usize, usize, Cell)| {
                    let to = isometry.within_square(Point::new(x as i64, y as i64), SIDE as i64);
                    (to.x as usize, to.y as usize, cell)
                };
                let mut cells: Vec<(usize, usize, Cell)> = block.cells().map(turn).collect();
                if block.has_colours() {
                    cells.sort_unstable_by_key(|&(x, y, _)| y * SIDE + x);
                }
                Self::leaf(Block::from_cells(cells))?
            }
            Content::Branch(children) => {
                let mut turned: [Option<Arc<Self>>; 4] = Default::default();
                for (child, quarter) in children.iter().zip(QUARTERS) {
                    let to = quarter_index(isometry.within_square(quarter, 2));
                    turned[to] = child.as_ref().and_then(|child| child.transformed(isometry, done));
                }
                Self::branch(turned)?
            }
        };
        done.insert(self, node.clone());
        Some(node)
    }
}

/// The inverse of `QUARTERS`.
pub fn quarter_index(quarter: Point) -> usize {
    (2 * quarter.y + quarter.x) as usize
}
