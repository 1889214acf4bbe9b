//! The tree form of a `.tlife` file's cells. It has one colour or none, and each shared node is written once.

use std::io::{self, Read, Write};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use teralife_core::colour::Rgb;
use teralife_core::error::Result;
use teralife_core::forest::{Forest, Memo, PLANE_CORNER, Square};
use teralife_core::geometry::FARTHEST;
use teralife_core::pattern::{CellFormat, Node, Pattern, SIDE_SHIFT};
use teralife_core::task::Task;

use super::{read_cells, take, write_cells};
use crate::document::damaged;

/// A tree of this level holds the whole plane, wherever its corner is.
const HIGHEST_LEVEL: u32 = FARTHEST.ilog2() + 2;

/// What the file's header says of its tree.
#[derive(Serialize, Deserialize)]
pub struct TreeFacts {
    nodes: u64,
    corner: [i64; 2],
    colour: [u8; 3],
}

/// The distinct squares of a plane, down to blocks, each after its quarters. They are numbered from 1, and 0 is empty.
pub struct Listing<'a> {
    forest: &'a Forest,
    squares: Vec<Square>,
    numbers: Memo<u64>,
}

impl<'a> Listing<'a> {
    pub fn of(forest: &'a Forest, plane: Square) -> Self {
        let mut listing = Self { forest, squares: Vec::new(), numbers: Memo::default() };
        listing.add(plane);
        listing
    }

    fn add(&mut self, square: Square) {
        if square.is_empty() || self.numbers.contains_key(&square) {
            return;
        }
        if square.level > SIDE_SHIFT {
            for quarter in self.forest.quarters(square) {
                self.add(quarter);
            }
        }
        self.squares.push(square);
        self.numbers.insert(square, self.squares.len() as u64);
    }

    pub fn blocks(&self) -> u64 {
        self.squares.iter().filter(|square| square.level == SIDE_SHIFT).count() as u64
    }

    pub fn facts(&self, colour: Rgb) -> TreeFacts {
        TreeFacts { nodes: self.squares.len() as u64, corner: PLANE_CORNER.into(), colour: colour.channels() }
    }

    pub fn write(&self, output: &mut impl Write, cell_format: CellFormat) -> io::Result<()> {
        for &square in &self.squares {
            output.write_all(&[square.level as u8])?;
            if square.level == SIDE_SHIFT {
                write_cells(output, &self.forest.block(square, Rgb::BLACK), uncoloured(cell_format))?;
                continue;
            }
            for quarter in self.forest.quarters(square) {
                output.write_all(&self.numbers.get(&quarter).unwrap_or(&0).to_le_bytes())?;
            }
        }
        Ok(())
    }
}

/// The colour stands in the header, and not with each block.
fn uncoloured(cell_format: CellFormat) -> CellFormat {
    if cell_format.has_colours() { CellFormat::Plain } else { cell_format }
}

pub fn read(source: &mut impl Read, facts: &TreeFacts, cell_format: CellFormat, task: &Task) -> Result<Pattern> {
    if facts.corner.iter().any(|coordinate| coordinate.unsigned_abs() >= 1 << HIGHEST_LEVEL) {
        return Err(damaged("its tree is out of range"));
    }
    let mut claim = task.ledger.claim(facts.nodes, Node::BYTES, "the tree of the pattern")?;
    let mut nodes: Vec<Option<Arc<Node>>> = vec![None];
    for done in 0..facts.nodes {
        task.progress.report(done, facts.nodes)?;
        let [level] = take(source)?;
        let node = if u32::from(level) == SIDE_SHIFT {
            let mut block = read_cells(source, uncoloured(cell_format))?;
            block.paint(Rgb::new(facts.colour));
            claim.resize(claim.bytes() + block.bytes(), 1, "the tree of the pattern")?;
            Node::leaf(block)
        } else {
            read_branch(source, level.into(), &nodes)?
        };
        nodes.push(Some(node.ok_or_else(|| damaged("a node has no live cell"))?));
    }
    Ok(Pattern::from_tree(nodes.pop().flatten(), facts.corner.into()))
}

fn read_branch(source: &mut impl Read, level: u32, nodes: &[Option<Arc<Node>>]) -> Result<Option<Arc<Node>>> {
    let mut children: [Option<Arc<Node>>; 4] = Default::default();
    for child in &mut children {
        let number = usize::try_from(u64::from_le_bytes(take(source)?)).unwrap_or(usize::MAX);
        *child = nodes.get(number).ok_or_else(|| damaged("a node names one that has not come yet"))?.clone();
    }
    if level > HIGHEST_LEVEL || children.iter().flatten().any(|child| child.level() + 1 != level) {
        return Err(damaged("a node has the wrong level"));
    }
    Ok(Node::branch(children))
}
