//! Writing a macrocell file, block by block or from a tree.

use std::collections::BTreeMap;
use std::io::{self, Write};

use rustc_hash::FxHashMap;
use teralife_core::colour::Rgb;
use teralife_core::error::Result;
use teralife_core::forest::{Forest, Memo, Square};
use teralife_core::geometry::Point;
use teralife_core::memory::{Claim, Ledger};
use teralife_core::pattern::{Block, Pattern, QUARTERS, SIDE_SHIFT, States};
use teralife_core::rule::Rule;
use teralife_core::task::Task;

use super::{CENTRE, HIGHEST_LEVEL, LEAF_LEVEL};
use crate::attachment;
use crate::document::Header;

/// What the table of written lines takes for each, at the moment when it has just grown.
const KNOWN_LINE_BYTES: u64 = 176;
/// The table may always have this many.
const FEWEST_KNOWN: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Line {
    /// A byte a row.
    Leaf([u8; 8]),
    Branch(u32, [u64; 4]),
}

pub struct Writer {
    /// The numbers of the nodes that were written. If memory is short they are forgotten, and the file is longer.
    known: FxHashMap<Line, u64>,
    claim: Claim,
    written: u64,
    /// Golly has a form of its own for the rules that its two-state algorithms lack, in which nodes go down to single states.
    lists_states: bool,
    /// The node of each block that has cells, by (y, x).
    blocks: BTreeMap<(i64, i64), u64>,
}

impl Writer {
    pub fn new(output: &mut impl Write, header: &Header, ledger: &Ledger) -> io::Result<Self> {
        writeln!(output, "[M2] (Teralife)\n#R {}\n#G {}", header.rule_with_grid(), header.generation)?;
        write!(output, "{}", header.notes.lines(["#N ", "#O ", "#C "]))?;
        attachment::write_as_comments(output, header)?;
        // The rest is for the parts that are still to come.
        let claim = ledger.part(ledger.free() / 2).empty_claim();
        let lists_states = header.rule.as_ref().is_some_and(|rule| !matches!(rule, Rule::TwoState(_)));
        Ok(Self { known: FxHashMap::default(), claim, written: 0, lists_states, blocks: BTreeMap::new() })
    }

    pub fn add(&mut self, output: &mut impl Write, part: Pattern) -> io::Result<()> {
        for (coord, block) in part.moved(-CENTRE).into_blocks() {
            let node = self.block(output, &block)?;
            self.blocks.insert((coord.y, coord.x), node);
        }
        Ok(())
    }

    /// Writes all of a pattern, in place of any parts, without expanding what it shares.
    pub fn add_tree(&mut self, output: &mut impl Write, pattern: Pattern, task: &Task) -> Result<()> {
        let mut forest = Forest::new(&task.ledger, pattern.last_state() > 1);
        let root = forest.plant_in(HIGHEST_LEVEL, &pattern.moved(-CENTRE), &task.progress)?;
        let root = forest.trimmed(root)?;
        self.tree(output, &forest, root, &mut Memo::default())?;
        Ok(())
    }

    fn tree(
        &mut self,
        output: &mut impl Write,
        forest: &Forest,
        square: Square,
        done: &mut Memo<u64>,
    ) -> io::Result<u64> {
        if let Some(&number) = done.get(&square).or(square.is_empty().then_some(&0)) {
            return Ok(number);
        }
        let number = if square.level == SIDE_SHIFT {
            self.block(output, &forest.block(square, Rgb::BLACK))?
        } else {
            let mut children = [0; 4];
            for (child, quarter) in children.iter_mut().zip(forest.quarters(square)) {
                *child = self.tree(output, forest, quarter, done)?;
            }
            self.number(output, Line::Branch(square.level, children))?
        };
        done.insert(square, number);
        Ok(number)
    }

    fn block(&mut self, output: &mut impl Write, block: &Block) -> io::Result<u64> {
        let known = self.known.len();
        if known > FEWEST_KNOWN && self.claim.resize(known as u64, KNOWN_LINE_BYTES, "").is_err() {
            self.known.clear();
        }
        if self.lists_states {
            self.square_of_states(output, &block.states(), Point::ZERO, SIDE_SHIFT)
        } else {
            self.square(output, block, Point::ZERO, SIDE_SHIFT)
        }
    }

    /// Joins the blocks, level by level.
    pub fn finish(mut self, output: &mut impl Write) -> io::Result<()> {
        let mut squares = std::mem::take(&mut self.blocks);
        for level in SIDE_SHIFT + 1.. {
            // Once only the four squares around the centre are left, they make the root.
            let is_root = squares.keys().all(|&(y, x)| matches!((y, x), (-1..=0, -1..=0)));
            let mut parents: BTreeMap<(i64, i64), [u64; 4]> = BTreeMap::new();
            for ((y, x), node) in std::mem::take(&mut squares) {
                let y = y + i64::from(is_root);
                let x = x + i64::from(is_root);
                parents.entry((y >> 1, x >> 1)).or_default()[((y & 1) * 2 + (x & 1)) as usize] = node;
            }
            for (square, children) in parents {
                squares.insert(square, self.number(output, Line::Branch(level, children))?);
            }
            if is_root {
                break;
            }
        }
        Ok(())
    }

    /// Writes a square of a block, and gives its node.
    fn square(&mut self, output: &mut impl Write, block: &Block, corner: Point, level: u32) -> io::Result<u64> {
        if level == LEAF_LEVEL {
            let rows = std::array::from_fn(|row| (block.rows()[corner.y as usize + row] >> corner.x) as u8);
            return if rows == [0; 8] { Ok(0) } else { self.number(output, Line::Leaf(rows)) };
        }
        let mut children = [0; 4];
        for (child, quarter) in children.iter_mut().zip(QUARTERS) {
            *child = self.square(output, block, corner + (quarter << (level - 1)), level - 1)?;
        }
        if children == [0; 4] { Ok(0) } else { self.number(output, Line::Branch(level, children)) }
    }

    /// The same, but a single cell gives its state.
    fn square_of_states(
        &mut self,
        output: &mut impl Write,
        states: &States,
        corner: Point,
        level: u32,
    ) -> io::Result<u64> {
        if level == 0 {
            return Ok(states[corner.y as usize][corner.x as usize].into());
        }
        let mut children = [0; 4];
        for (child, quarter) in children.iter_mut().zip(QUARTERS) {
            *child = self.square_of_states(output, states, corner + (quarter << (level - 1)), level - 1)?;
        }
        if children == [0; 4] { Ok(0) } else { self.number(output, Line::Branch(level, children)) }
    }

    /// The number of a node, which is written if it is new.
    fn number(&mut self, output: &mut impl Write, line: Line) -> io::Result<u64> {
        if let Some(&number) = self.known.get(&line) {
            return Ok(number);
        }
        match line {
            Line::Leaf(rows) => writeln!(output, "{}", leaf_line(rows))?,
            Line::Branch(level, [nw, ne, sw, se]) => writeln!(output, "{level} {nw} {ne} {sw} {se}")?,
        }
        self.written += 1;
        self.known.insert(line, self.written);
        Ok(self.written)
    }
}

fn leaf_line(rows: [u8; 8]) -> String {
    let glyphs = |row: u8| (0..8 - row.leading_zeros()).map(move |x| if row >> x & 1 == 1 { '*' } else { '.' });
    let line: String = rows.into_iter().flat_map(|row| glyphs(row).chain(['$'])).collect();
    line.trim_end_matches('$').to_string() + "$"
}
