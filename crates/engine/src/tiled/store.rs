//! What the tile bookkeeping asks of the device that holds the tiles.

use std::collections::BTreeSet;

use teralife_core::digest::Stats;
use teralife_core::error::Result;
use teralife_core::geometry::{Point, Rect, TileCoord};
use teralife_core::pattern::{Block, SIDE};
use teralife_core::soup::Soup;

use super::links::Links;
use crate::{SampleGrid, Samples, StateColours, StepParams};

/// Where a store keeps a tile. Stores hand out small numbers.
pub type Slot = u32;

/// A slot, and the coordinates of its tile in the world.
pub type SlotAndCoord = (Slot, TileCoord);

/// The side of the squares by which an `OccupancyMask` measures.
pub const PATCH: usize = SIDE / 4;

/// Roughly where a tile's cells are: bits 0 to 3 mark its quarters from the left, 4 to 7 from the top.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OccupancyMask(pub u8);

impl OccupancyMask {
    /// The occupancy mask of a box, which is measured from the tile's corner.
    pub fn around(bounds: Option<Rect>) -> Self {
        let ends = |first: i64, end: i64| 1 << (first as usize / PATCH) | 1 << ((end as usize - 1) / PATCH);
        Self(bounds.map_or(0, |Rect { min, max }| ends(min.x, max.x) | ends(min.y, max.y) << 4))
    }

    pub fn bounds(self) -> Option<Rect> {
        let columns = self.0 & 15;
        let rows = self.0 >> 4;
        let last = Point::new(columns.checked_ilog2()?.into(), rows.checked_ilog2()?.into());
        let first = Point::new(columns.trailing_zeros().into(), rows.trailing_zeros().into());
        Some(Rect::new(first * PATCH as i64, (last + 1) * PATCH as i64))
    }
}

/// Where one generation of a tile has live cells, and how many.
#[derive(Clone, Copy, Debug, Default)]
pub struct Occupancy {
    pub occupancy: OccupancyMask,
    pub population: u32,
}

/// What a store tells about a tile after computing or writing it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Report {
    pub occupancy: OccupancyMask,
    /// They go by the store's parity, so that a sleeping oscillator need not be reported again.
    pub populations: [u32; 2],
    /// How many of those cells are dead, and only marked.
    pub marks: [u32; 2],
    /// Rises whenever the tile is computed or written.
    pub version: u32,
}

/// How far a store looks and runs ahead.
#[derive(Clone, Copy, Debug)]
pub struct Lookahead {
    /// The cells around a tile that one pass reads.
    pub margin: i64,
    /// The most generations in one call of `advance` while tiles can appear.
    pub batch: u64,
    /// The most generations by which the cells can be ahead of their reports. Life spreads by at
    /// most a cell a generation, so tiles must exist this far around every reported cell.
    pub reach: i64,
}

/// The generations that a store may compute next.
#[derive(Clone, Copy, Debug)]
pub struct BatchLimits {
    /// The generation that the cells are at.
    pub generation: u64,
    /// How many it may compute before it hears of new tiles.
    pub most: u64,
    /// How many are left in the whole step.
    pub left: u64,
    /// Whether each pass must be of one generation. Across a twisted edge the margin is turned or mirrored, and
    /// unless the rule is isotropic it then evolves otherwise than the cells that it stands for.
    pub is_shallow: bool,
}

/// Which reports to wait for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Collect {
    /// Enough to keep within the reach. They may lack the newest batch, and only their occupancy can be relied on.
    Due,
    /// Those that describe the cells as they are.
    All,
}

/// Holds two generations of each tile, computes one from the other, and lets quiet tiles sleep.
#[expect(async_fn_in_trait, reason = "its futures stay on the thread that steps the world")]
pub trait Store: Send {
    /// An empty tile that the seam should name wherever a tile is missing, if the store needs that.
    const STAND_IN: Option<Slot> = None;

    fn lookahead(&self) -> Lookahead;

    fn pass_depth(&self) -> u64;

    /// See `Engine::configure`.
    fn configure(&mut self, params: &StepParams) -> Result<()>;

    fn tile_bytes(&self) -> u64;

    /// Whether `tile_bytes` are in a card's memory, and not the host's.
    fn is_on_a_card(&self) -> bool {
        false
    }

    /// Gives up any memory that only makes it faster.
    fn collect_garbage(&mut self) {}

    /// The bytes for each live cell while the world runs, on top of `tile_bytes`.
    fn live_cell_bytes(&self) -> u64 {
        0
    }

    /// What the live cells take at present. The store claims that itself.
    fn colour_bytes(&self) -> u64 {
        0
    }

    /// The bytes for the seam of a tile with these links, on top of `tile_bytes`.
    fn seam_bytes(&self, links: &Links) -> u64;

    /// A slot for an empty tile, if possible one that can be linked to `near`. It must be linked before use.
    fn allocate(&mut self, near: Option<Slot>) -> Slot;

    /// Takes back the slot of an empty tile.
    fn release(&mut self, slot: Slot);

    /// Whether two tiles can read each other without the seam.
    fn can_link(&self, a: Slot, b: Slot) -> bool;

    /// Takes the memory for the slots allocated so far. If that fails, the older tiles stay whole.
    async fn reserve(&mut self) -> Result<()>;

    /// Tells tiles what is around them, and wakes them.
    async fn link(&mut self, tiles: Vec<(Slot, Links)>) -> Result<()>;

    async fn warm_up(&mut self, _count: u64) -> Result<()> {
        Ok(())
    }

    /// Starts to compute a batch of at least one generation, and says how many. After an error, there were none.
    async fn advance(&mut self, limits: BatchLimits) -> Result<u64>;

    /// Passes on the reports that have changed, oldest first.
    async fn collect(&mut self, reports: Collect, visit: impl FnMut(Slot, Report)) -> Result<()>;

    /// Which of its two generations each tile shows. A sleeping blinker has a phase in each.
    fn parity(&self) -> usize;

    async fn fill_random(&mut self, soup: &Soup, tiles: &[SlotAndCoord]) -> Result<()>;

    /// Replaces the tiles' cells without waking any. The tile map wakes them and their neighbours by linking them again.
    async fn write(&mut self, tiles: &[(Slot, &Block)]) -> Result<()>;

    async fn read(&mut self, slots: &[Slot]) -> Result<Vec<Block>>;

    async fn stats(&mut self, tiles: &[SlotAndCoord]) -> Result<Stats>;

    async fn bounds(&mut self, tiles: &[SlotAndCoord]) -> Result<Option<Rect>> {
        Ok(self.stats(tiles).await?.bounds)
    }

    /// Samples tiles for squares under thumbnail size.
    async fn sample(
        &mut self,
        tiles: &[SlotAndCoord],
        sample_grid: SampleGrid,
        colours: &StateColours,
    ) -> Result<Samples>;

    /// Makes thumbnails of tiles as they are. It keeps them by slot, apart for each parity.
    async fn renew_thumbnails(&mut self, slots: &[Slot], colours: &StateColours) -> Result<()>;

    /// Samples tiles from those, for squares of thumbnail size or more.
    async fn sample_thumbnails(&mut self, tiles: &[SlotAndCoord], sample_grid: SampleGrid) -> Result<Samples>;

    fn updates(&self) -> u64;
}

/// Hands out the lowest free number, from 1. Number 0 is left for a shared empty item.
#[derive(Default)]
pub struct Slots {
    highest: u32,
    free: BTreeSet<u32>,
}

impl Slots {
    pub fn allocate(&mut self) -> u32 {
        self.free.pop_first().unwrap_or_else(|| {
            self.highest += 1;
            self.highest
        })
    }

    pub fn release(&mut self, slot: u32) {
        self.free.insert(slot);
        while self.free.remove(&self.highest) {
            self.highest -= 1;
        }
    }

    pub fn in_use(&self) -> usize {
        self.highest as usize - self.free.len()
    }

    /// The length of an array that has a place for each number in use.
    pub fn capacity(&self) -> usize {
        self.highest as usize + 1
    }
}
