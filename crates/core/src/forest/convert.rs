//! Between squares and patterns. What is shared stays shared. Colours are left out, and so are states unless the forest has them.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use rustc_hash::FxHashMap;

use super::{EMPTY, Forest, LEAF_LEVEL, LEAF_SIDE, Leaf, Memo, Operation, PLANE_CORNER, PLANE_LEVEL, Square};
use crate::colour::Rgb;
use crate::error::Result;
use crate::geometry::{Point, Rect, TileCoord};
use crate::pattern::{Block, Content, Node, Pattern, QUARTERS, Rows, SIDE, SIDE_SHIFT, States, quarter_index};
use crate::task::Progress;

impl Forest {
    /// The plane with the cells of a pattern, which must all lie on it.
    pub fn plant(&mut self, pattern: &Pattern, progress: &Progress) -> Result<Square> {
        self.plant_in(PLANE_LEVEL, pattern, progress)
    }

    /// The same in the square of this level that has the origin at its centre.
    pub fn plant_in(&mut self, level: u32, pattern: &Pattern, progress: &Progress) -> Result<Square> {
        let Some((root, origin)) = pattern.tree() else { return Ok(Square { level, id: EMPTY }) };
        let mut square = self.square_of_node(root, &mut FxHashMap::default(), progress)?;
        while square.level < level {
            let empty = Square { id: EMPTY, ..square };
            square = self.join([square, empty, empty, empty])?;
        }
        // Rolling takes positions modulo the side of the square, so the quarters of a larger tree can be stacked.
        while square.level > level {
            let [first, others @ ..] = self.quarters(square);
            square = first;
            for other in others {
                square = self.combine(Operation::Union, square, other)?;
            }
        }
        self.rolled(square, origin + (1 << (level - 1)))
    }

    fn square_of_node(
        &mut self,
        node: &Node,
        done: &mut FxHashMap<*const Node, Square>,
        progress: &Progress,
    ) -> Result<Square> {
        if let Some(&square) = done.get(&std::ptr::from_ref(node)) {
            return Ok(square);
        }
        progress.check()?;
        let square = match node.content() {
            Content::Leaf(block) => self.square_of_block(block)?,
            Content::Branch(children) => {
                let mut quarters = [Square { level: node.level() - 1, id: EMPTY }; 4];
                for (quarter, child) in quarters.iter_mut().zip(children) {
                    if let Some(child) = child {
                        *quarter = self.square_of_node(child, done, progress)?;
                    }
                }
                self.join(quarters)?
            }
        };
        done.insert(node, square);
        Ok(square)
    }

    /// The square with some of its blocks replaced. Their coordinates must be distinct, and on the plane.
    pub fn with_blocks(&mut self, square: Square, blocks: &mut [(TileCoord, Square)]) -> Result<Square> {
        match blocks {
            [] => return Ok(square),
            [(_, block), ..] if square.level == SIDE_SHIFT => return Ok(*block),
            _ => {}
        }
        let quarter_of = |&(coord, _): &(TileCoord, Square)| {
            quarter_index(((coord - (PLANE_CORNER >> SIDE_SHIFT)) >> (square.level - 1 - SIDE_SHIFT)) & 1)
        };
        blocks.sort_unstable_by_key(quarter_of);
        let mut quarters = self.quarters(square);
        for group in blocks.chunk_by_mut(|a, b| quarter_of(a) == quarter_of(b)) {
            let quarter = &mut quarters[quarter_of(&group[0])];
            *quarter = self.with_blocks(*quarter, group)?;
        }
        self.join(quarters)
    }

    pub fn square_of_block(&mut self, block: &Block) -> Result<Square> {
        if self.has_states {
            return self.square_of_states(&block.states(), [0, 0], SIDE_SHIFT);
        }
        self.square_of_rows(block.rows(), Point::ZERO, SIDE_SHIFT)
    }

    fn square_of_rows(&mut self, rows: &Rows, corner: Point, level: u32) -> Result<Square> {
        if level == LEAF_LEVEL {
            return self.leaf(&Leaf::from_rows(|y| (rows[corner.y as usize + y] >> corner.x) as u32));
        }
        let mut quarters = [Square::EMPTY_PLANE; 4];
        for (quarter, place) in quarters.iter_mut().zip(QUARTERS) {
            *quarter = self.square_of_rows(rows, corner + (place << (level - 1)), level - 1)?;
        }
        self.join(quarters)
    }

    /// A square of the size of a block, as one.
    pub fn block(&self, square: Square, colour: Rgb) -> Block {
        if self.has_states {
            let mut states: Box<States> = bytemuck::zeroed_box();
            self.each_patch(square, [0, 0], &mut |[x, y], patch| {
                for (row, cells) in states[y..].iter_mut().zip(patch) {
                    row.as_chunks_mut().0[x / 4] = cells;
                }
            });
            return dispatch!(Level::new(), _ => Block::from_states(&states));
        }
        let mut rows = Box::new([0; SIDE]);
        self.each_part(square, Point::ZERO, LEAF_LEVEL, Rect::EVERYWHERE, &mut |place, part| {
            let leaf = self.leaves.get(part.id);
            let corner = place << LEAF_LEVEL;
            for y in 0..LEAF_SIDE {
                rows[corner.y as usize + y] |= u128::from(leaf.row(y)) << corner.x;
            }
        });
        let mut block = Block::plain(rows);
        block.paint(colour);
        block
    }

    /// The cells of a plane, all in one colour.
    pub fn pattern(&mut self, plane: Square, colour: Rgb, progress: &Progress) -> Result<Pattern> {
        let square = self.trimmed(plane)?;
        let corner = Point::splat(-1 << (square.level - 1));
        Ok(Pattern::from_tree(self.node(square, colour, &mut Memo::default(), progress)?, corner))
    }

    /// The smallest square with the same centre, the same cells and the same blocks.
    pub fn trimmed(&mut self, mut square: Square) -> Result<Square> {
        while square.level > SIDE_SHIFT + 1
            && let Some(middle) = self.without_border(square)?
        {
            square = middle;
        }
        Ok(square)
    }

    fn node(
        &self,
        square: Square,
        colour: Rgb,
        done: &mut Memo<Option<Arc<Node>>>,
        progress: &Progress,
    ) -> Result<Option<Arc<Node>>> {
        if square.is_empty() {
            return Ok(None);
        }
        if let Some(node) = done.get(&square) {
            return Ok(node.clone());
        }
        progress.check()?;
        let node = if square.level == SIDE_SHIFT {
            Node::leaf(self.block(square, colour))
        } else {
            let mut children: [Option<Arc<Node>>; 4] = Default::default();
            for (child, quarter) in children.iter_mut().zip(self.quarters(square)) {
                *child = self.node(quarter, colour, done, progress)?;
            }
            Node::branch(children)
        };
        done.insert(square, node.clone());
        Ok(node)
    }
}
