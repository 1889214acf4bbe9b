//! Sorting the cells of two patterns by whether they are alike.

use rustc_hash::FxHashMap;

use super::{Block, Pattern};
use crate::colour::Rgb;
use crate::error::Result;
use crate::forest::{Forest, Operation};
use crate::task::Task;

impl Block {
    /// See `Pattern::compared`. The cells that it gives are all in state 1.
    fn compared(&self, other: &Self) -> [Self; 3] {
        let plane = |block: &Self, bit: usize, y: usize| block.planes().get(bit).map_or(0, |plane| plane[y]);
        let bits = 0..self.planes().len().max(other.planes().len());
        let unlike = |y: usize| {
            bits.clone().fold(!other.rows()[y], |unlike, bit| unlike | plane(self, bit, y) ^ plane(other, bit, y))
        };
        let block = |row: &dyn Fn(usize) -> u128| Self::plain(Box::new(std::array::from_fn(row)));
        [
            block(&|y| self.rows()[y] & !unlike(y)),
            block(&|y| self.rows()[y] & unlike(y)),
            block(&|y| other.rows()[y] & !self.rows()[y]),
        ]
    }
}

impl Pattern {
    /// Gives its cells that have the same state in `other`, its other cells, and the cells that only `other` has. They
    /// have no colours, and may have lost their states.
    pub fn compared(&self, other: &Self, Task { ledger, progress }: &Task) -> Result<[Self; 3]> {
        if self.is_repetitive() || other.is_repetitive() {
            let mut forest = Forest::new(ledger, self.last_state().max(other.last_state()) > 1);
            let [own, other] = [forest.plant(self, progress)?, forest.plant(other, progress)?];
            let unlike = forest.combine(Operation::Unlike, own, other)?;
            let [alike, added] = [
                forest.combine(Operation::Difference, own, unlike)?,
                forest.combine(Operation::Difference, other, own)?,
            ];
            let mut pattern = |plane| forest.pattern(plane, Rgb::BLACK, progress);
            return Ok([pattern(alike)?, pattern(unlike)?, pattern(added)?]);
        }
        let (mut others, nothing): (FxHashMap<_, _>, _) = (other.blocks().into_iter().collect(), Block::default());
        let mut parts: [Vec<_>; 3] = Default::default();
        let mut add = |coord, own: &Block, other: &Block| {
            for (part, block) in parts.iter_mut().zip(own.compared(other)) {
                part.push((coord, block));
            }
        };
        for (coord, block) in self.blocks() {
            progress.check()?;
            add(coord, &block, others.remove(&coord).as_deref().unwrap_or(&nothing));
        }
        for (coord, block) in others {
            add(coord, &nothing, &block);
        }
        Ok(parts.map(Self::from_iter))
    }
}
