//! What every engine shares: the traits, the bookkeeping of tiles, sampling for pictures, and the reference.
//!
//! An [`Engine`] holds one world's cells and evolves them. A [`Backend`] stands for opened hardware, and makes engines.
//! Both are trait objects, so no layer above depends on an engine's type. It asks what an engine can do, and an engine
//! refuses the rest with `Error::Unsupported`.
//!
//! [`tiled::Tiled`] is the engine for anything that computes every generation. It decides which tiles exist and what
//! lies around each, and leaves keeping and stepping them to a [`tiled::Store`], of which the CPU and the GPU each have
//! two. That way edges, growth and memory limits are written once.
//!
//! The reference is a hash map of cells, stepped by the definition of each rule. It shares no stepping code with the
//! others, and [`trials`] compares every one of them with it.
#![warn(clippy::wildcard_enum_match_arm)]

mod backend;
pub mod blocks;
pub mod bytes;
pub mod circuit;
pub mod planes;
mod reference;
pub mod sample;
pub mod sample_tree;
pub mod sliding;
pub mod tiled;
pub mod trials;

use async_trait::async_trait;
pub use backend::{Backend, EngineKind, SharedBackend, Storage};
pub use reference::ReferenceBackend;
pub use sample::{DeviceSamples, Sample, SampleGrid, Samples, StateColours, sample_pattern};
use teralife_core::colour::{Colouring, Rgb, Scheme};
use teralife_core::digest::Digest;
use teralife_core::error::{Error, Result};
use teralife_core::forest::{Forest, Square};
use teralife_core::geometry::{Grid, Rect, TileCoord};
use teralife_core::pattern::{AREA, Block, CellFormat, Pattern, SIDE_SHIFT, reading_order};
use teralife_core::rule::Rule;
use teralife_core::soup::Soup;
use teralife_core::task::{Stop, Task};

use self::planes::{PlaneRule, Transition};

/// What decides the next generation.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct StepParams {
    pub rule: Rule,
    pub colouring: Colouring,
}

/// The same for the kernels that work on planes of bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PlaneParams {
    pub rule: PlaneRule,
    pub colouring: Colouring,
}

impl PlaneParams {
    /// Gives what a store that has run these is to run next. Its cells keep their states, so the new rule must have as many.
    pub fn followed_by(self, params: &StepParams) -> Result<Self> {
        let has_same_states = |rule: &PlaneRule| rule.cell_format() == self.rule.cell_format();
        let Some(mut rule) = PlaneRule::of(&params.rule).filter(has_same_states) else {
            return Err(Error::unsupported("this store of bits", format!("it cannot change to {}", params.rule)));
        };
        if rule.transition != Transition::TwoState && params.colouring.scheme != Scheme::Black {
            return Err(Error::unsupported("this store of bits", format!("it has no colours under {}", params.rule)));
        }
        rule.admit(self.rule.transition.last_state());
        Ok(Self { rule, colouring: params.colouring })
    }
}

/// What is fixed for an engine's life. To change it, move the cells to a new engine.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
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
    /// At least the number of blocks that have cells, in an engine that keeps blocks. It saturates.
    pub blocks: u64,
    /// How many of those take no memory, because the engine keeps equal blocks only once.
    pub repeated_blocks: u64,
    /// The bytes that the cells take.
    pub memory: u64,
    /// The cell updates computed so far. Sleeping cells add none.
    pub updates: u64,
    /// Advancing by a multiple of this is fastest.
    pub pass_depth: u64,
}

impl Status {
    /// The live cells, and the dead ones that have marks. The count saturates.
    pub fn cell_count(&self) -> u64 {
        u64::try_from(self.population).unwrap_or(u64::MAX).saturating_add(self.marks)
    }
}

/// Cells of one colour or none, as a plane in a forest.
pub struct Tree<'a> {
    pub forest: &'a Forest,
    pub plane: Square,
    pub colour: Rgb,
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

/// Holds a world's cells and evolves them.
///
/// What may wait for a GPU is `async`, because a browser cannot block.
#[async_trait(?Send)]
pub trait Engine: Send {
    fn config(&self) -> EngineConfig;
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

    async fn digest(&mut self, task: &Task) -> Result<Digest>;

    /// These two go by the cells in odd states, which are the live ones under a rule with marks.
    async fn live_bounds(&mut self, task: &Task) -> Result<Option<Rect>> {
        Ok(blocks::live_stats(self, task).await?.bounds)
    }

    async fn live_digest(&mut self, task: &Task) -> Result<Digest> {
        Ok(blocks::live_stats(self, task).await?.digest)
    }

    /// The cells in `area`, or all of them, with their states, and with their colours if `cell_format` has those.
    async fn snapshot(&mut self, area: Option<Rect>, cell_format: CellFormat, task: &Task) -> Result<Pattern>;

    /// The most memory that such a snapshot takes.
    fn snapshot_bytes(&self, area: Option<Rect>, cell_format: CellFormat) -> u64 {
        let blocks = self.occupied_in(area).len() as u64;
        cell_format.bytes(blocks, self.status().cell_count().min(blocks * AREA as u64))
    }

    /// At least `snapshot_bytes` of the whole world, but found at once, without a look at each block.
    fn rough_snapshot_bytes(&self, cell_format: CellFormat) -> u64 {
        match self.status() {
            Status { blocks: 0, .. } => self.snapshot_bytes(None, cell_format),
            status => cell_format.bytes(status.blocks, status.cell_count()),
        }
    }

    /// Fails with `Error::Unsupported` if the engine cannot hold what an edit would make.
    fn check_edit(&self, _edit: &Edit) -> Result<()> {
        Ok(())
    }

    /// An edit that fails, or is cancelled, changes nothing.
    async fn edit(&mut self, edit: Edit, task: &Task) -> Result<()>;

    /// What lies under each point of the sample grid, with cells that have no colour of their own in `colours`.
    async fn sample(&mut self, sample_grid: SampleGrid, colours: &StateColours) -> Result<Samples>;

    /// The coordinates of the blocks that have cells, in no order. Look at `Status::repeated_blocks` first, because
    /// there can be more than any list can hold.
    fn occupied(&self) -> Vec<TileCoord>;

    /// Those of `occupied` that are among `coords`. An engine may find a few without looking at all.
    fn occupied_among(&self, coords: Rect) -> Vec<TileCoord> {
        self.occupied().into_iter().filter(|&coord| coords.contains(coord)).collect()
    }

    /// Those that `area` touches, in reading order.
    fn occupied_in(&self, area: Option<Rect>) -> Vec<TileCoord> {
        let mut coords = area.map_or_else(|| self.occupied(), |area| self.occupied_among(area.coarse(SIDE_SHIFT)));
        coords.sort_unstable_by_key(reading_order);
        coords
    }

    /// World files and the halos of a cluster are streams of blocks, so that no world is held twice.
    async fn read(&mut self, coords: &[TileCoord]) -> Result<Vec<Block>>;

    /// Replaces whole blocks, at distinct coordinates and with all their cells on the grid. If they do
    /// not fit in memory, nothing changes.
    async fn write(&mut self, blocks: &[(TileCoord, Block)]) -> Result<()>;

    /// The cells as a tree, if it has one that is better written as it is than block by block.
    fn tree(&self) -> Option<Tree<'_>> {
        None
    }

    /// Gives up any memory that holds no cells.
    fn collect_garbage(&mut self) {}
}
