//! The engines that hold a world's cells and evolve them.

mod any;
mod auto;
pub mod blocks;
mod bytes;
pub mod check;
pub mod check_bytes;
mod choice;
mod circuit;
#[cfg(feature = "mpi")]
pub mod cluster;
mod cpu;
#[cfg(feature = "gpu")]
pub mod gpu;
mod hashlife;
mod logic;
mod look_up;
mod reference;
mod sample;
#[cfg(test)]
mod tests;
mod tiled;

pub use any::AnyEngine;
pub use blocks::BlockAccess;
pub use bytes::StateColours;
pub use choice::{Backend, EngineKind, Hardware, Opened, Outlook};
pub use cpu::Cpu;
pub use hashlife::HashLife;
pub use sample::{Sample, SampleGrid, Samples, sample_pattern};

use crate::colour::{Colouring, Rgb};
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::geometry::{Grid, Rect};
use crate::pattern::{CellFormat, Pattern};
use crate::rule::{Rule, TwoStateRule};
use crate::soup::Soup;
use crate::task::{Stop, Task};

/// What decides the next generation.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct StepParams {
    pub rule: Rule,
    pub colouring: Colouring,
}

/// The same for the kernels that keep a bit a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TwoStateParams {
    pub rule: TwoStateRule,
    pub colouring: Colouring,
}

impl StepParams {
    /// Refuses any other kind of rule, in the name of `engine`.
    pub fn two_state(&self, engine: &str) -> Result<TwoStateParams> {
        let Rule::TwoState(rule) = self.rule else {
            return Err(Error::unsupported(
                engine,
                format!("{} is not supported, only two-state rules of range 1", self.rule),
            ));
        };
        Ok(TwoStateParams { rule, colouring: self.colouring })
    }
}

/// What is fixed for an engine's life. To change it, move the cells to a new engine.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct EngineConfig {
    pub grid: Grid,
    pub cell_format: CellFormat,
}

/// What an engine can tell at no cost.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Status {
    pub generation: u64,
    pub population: u128,
    /// The dead cells that carry a mark. They are no part of the population.
    pub marks: u64,
    /// At least as many as have live cells, in an engine that keeps blocks.
    pub blocks: u64,
    /// The bytes that the cells take.
    pub memory: u64,
    /// The cell updates computed so far. Sleeping cells add none.
    pub updates: u64,
    /// Advancing by a multiple of this is fastest.
    pub pass_depth: u64,
}

/// A change to the cells. Those that it adds must lie on the grid.
#[derive(Clone)]
pub enum Edit {
    /// Adds cells and erases none. Given a colour, the new cells take that, and those already alive keep theirs.
    Paste {
        cells: Pattern,
        colour: Option<Rgb>,
    },
    Erase(Pattern),
    Clear(Rect),
    /// Replaces what is in the soup's area.
    Soup(Soup),
}

/// Holds a world's cells and evolves them. It says nothing of how they are kept.
///
/// What may wait for a GPU is `async`, because a browser cannot block. An `async` trait cannot be `dyn`,
/// so `AnyEngine` stands in for that.
pub trait Engine {
    /// Sets what decides the generations to come, and the number of the present one.
    ///
    /// An engine that cannot run them on its present cells fails with `Error::Unsupported`, and changes nothing.
    fn configure(&mut self, params: &StepParams, generation: u64) -> Result<()>;

    /// Prepares what advancing by `count` generations will need, such as its shaders.
    async fn warm_up(&mut self, _count: u64) -> Result<()> {
        Ok(())
    }

    /// Computes `most` generations, or fewer if a stop is requested. Then, as after an error, the cells are
    /// at a whole generation, which `status` gives.
    async fn advance(&mut self, most: u64, stop: &Stop) -> Result<()>;

    fn status(&self) -> Status;

    /// The box around the live cells and any marks.
    async fn bounds(&mut self) -> Result<Option<Rect>>;

    async fn digest(&mut self) -> Result<Digest>;

    /// The cells in `area`, or all of them, with their colours if `cell_format` has those.
    async fn snapshot(&mut self, area: Option<Rect>, cell_format: CellFormat, task: &Task) -> Result<Pattern>;

    /// An edit that fails, or is cancelled, changes nothing.
    async fn edit(&mut self, edit: Edit, task: &Task) -> Result<()>;

    /// What lies under each point of the sample grid, with black cells counted as `alive_colour`.
    async fn sample(&mut self, sample_grid: SampleGrid, alive_colour: Rgb) -> Result<Samples>;
}
