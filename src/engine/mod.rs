//! The engines that hold a world's cells and evolve them.

pub mod check;
mod choice;
mod circuit;
#[cfg(feature = "mpi")]
pub mod cluster;
mod cpu;
pub mod gpu;
mod reference;
mod sample;
#[cfg(test)]
mod tests;
mod tiled;

pub use choice::{Backend, EngineKind, Hardware, Opened, Outlook};
pub use cpu::Cpu;
pub use sample::{Lattice, Sample, Samples, sample_pattern};

use crate::colour::{Colouring, Rgb};
use crate::digest::Census;
use crate::error::Result;
use crate::geometry::{Grid, Point};
use crate::memory::Budget;
use crate::pattern::Block;
use crate::rule::Rule;
use crate::soup::Soup;

/// What decides the next generation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Law {
    pub rule: Rule,
    pub colouring: Colouring,
}

/// What is fixed for an engine's life. To change it, move the cells to a new engine.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub grid: Grid,
    /// If not, every cell is black.
    pub coloured: bool,
    pub budget: Budget,
}

pub trait Engine: Send {
    /// Advances `generation` by `count`, and returns when that is done. On an error, `generation`
    /// says how far the cells came.
    fn step(&mut self, law: Law, generation: &mut u64, count: u64) -> Result<()>;

    /// Prepares what a step of `count` generations will need, such as its shaders.
    fn warm_up(&mut self, _law: Law, _count: u64) -> Result<()> {
        Ok(())
    }

    /// Counts that are multiples of this run fastest.
    fn pass_depth(&self) -> u64;

    /// Fills an empty engine with a soup that lies on its grid.
    fn sow(&mut self, soup: &Soup) -> Result<()>;

    /// Replaces whole blocks, at distinct places and with all their cells on the grid. If they do
    /// not fit in memory, nothing changes.
    fn write(&mut self, blocks: &[(Point, Block)]) -> Result<()>;

    /// The places of the blocks with live cells, in no order.
    fn occupied(&self) -> Vec<Point>;

    fn read(&mut self, places: &[Point]) -> Result<Vec<Block>>;

    fn population(&self) -> u64;

    fn census(&mut self) -> Result<Census>;

    /// What lies under each point of the lattice, with black cells counted as `ink`.
    fn sample(&mut self, lattice: Lattice, ink: Rgb) -> Result<Samples>;

    /// The bytes that the cells take now.
    fn memory(&self) -> u64;

    /// The cell updates computed so far. Sleeping tiles add none.
    fn updates(&self) -> u64;
}
