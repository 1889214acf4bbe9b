//! A world: an engine with its rule, grid, colouring and generation.

#[cfg(test)]
mod auto_tests;
mod checkpoint;
mod edit;
mod factory;
mod handover;
mod history;
mod pacer;
mod referee;
mod region;
mod states;
#[cfg(test)]
mod tests;

pub use factory::{Edges, WorldFactory, WorldOptions};
pub use history::{History, Return};
pub use pacer::{Demand, Pacer};
pub use region::PasteMode;
pub use states::{Converted, MarksUse, convert};

use self::referee::Referee;
use crate::colour::{Colouring, Rgb};
use crate::digest::{Digest, Stats};
use crate::engine::{
    AnyEngine, Backend, BlockAccess, Engine, EngineConfig, HashLife, Outlook, SampleGrid, Samples, StepParams, blocks,
};
use crate::error::{Result, refuse};
use crate::format::{Header, Notes};
use crate::geometry::{Grid, Rect, TileCoord};
use crate::pattern::{AREA, Block, CellFormat, FEW_BLOCKS, Pattern, SIDE_SHIFT, block_rect};
use crate::rule::Rule;
use crate::soup::Soup;
use crate::task::{Stop, Task};

pub struct World {
    engine: AnyEngine,
    backend: Backend,
    config: EngineConfig,
    params: StepParams,
    seed: Option<u64>,
    /// Of the soup that it began as.
    density: Option<f64>,
    notes: Notes,
    /// The soup that the cells are, until they change.
    soup: Option<Soup>,
    /// What makes the soup that the cells have evolved from, until they are edited or run under other options.
    origin: Option<WorldOptions>,
    updates: u64,
    referee: Referee,
    task: Task,
}

/// It is short, because JSON readers keep only 53 bits, and people retype seeds.
pub fn fresh_seed() -> u64 {
    fastrand::u32(..).into()
}

/// What an engine must keep of cells that come in this format.
fn cell_format_under(params: &StepParams, own: CellFormat) -> CellFormat {
    match own {
        _ if !params.rule.allows_colours() => CellFormat::States,
        CellFormat::Coloured => own,
        _ => CellFormat::Plain.suiting(params.colouring.scheme),
    }
}

impl World {
    pub fn rule(&self) -> &Rule {
        &self.params.rule
    }

    /// The seed of the soup that it began as.
    pub fn seed(&self) -> Option<u64> {
        self.seed
    }

    /// How many generations have passed.
    pub fn generation(&self) -> u64 {
        self.engine.status().generation
    }

    /// Dead cells that have marks do not count.
    pub fn population(&self) -> u128 {
        self.engine.status().population
    }

    /// Marks play no part in it.
    pub(crate) async fn live_digest(&mut self) -> Result<Digest> {
        if self.rule().marks().is_some() { Ok(self.live_stats().await?.digest) } else { self.engine.digest().await }
    }
    pub(crate) fn empty(backend: Backend, config: EngineConfig, params: StepParams, task: Task) -> Result<Self> {
        let config = EngineConfig { cell_format: cell_format_under(&params, config.cell_format), ..config };
        backend.supports(&params.rule, config.grid, params.colouring.scheme)?;
        let mut engine = backend.engine_for(&params.rule, config, &task.ledger)?;
        engine.configure(&params, 0)?;
        let (notes, referee) = Default::default();
        Ok(Self {
            engine,
            backend,
            config,
            params,
            seed: None,
            density: None,
            notes,
            soup: None,
            origin: None,
            updates: 0,
            referee,
            task,
        })
    }

    /// Takes what a file says of where a world comes from.
    fn resume(&mut self, Header { generation, seed, density, notes, .. }: Header) {
        self.configure(generation);
        (self.seed, self.density, self.notes) = (seed, density, notes);
    }

    fn configure(&mut self, generation: u64) {
        self.engine.configure(&self.params, generation).expect("the engine was made for these");
    }

    /// Advances by `most` generations, or by fewer if a stop is requested.
    pub(crate) async fn advance(&mut self, most: u64, stop: &Stop) -> Result<()> {
        self.generation_after(most)?;
        let before = self.engine.status();
        let outcome = self.engine.advance(most, stop).await;
        let after = self.engine.status();
        if after.generation > before.generation {
            self.soup = None;
            self.origin = self.origin();
        }
        // Engines count whole tiles, which can be larger than the grid.
        let cells = self.grid().rect().map_or(u64::MAX, Rect::area);
        self.updates +=
            (after.updates - before.updates).min(cells.saturating_mul(after.generation - before.generation));
        outcome
    }

    pub(crate) fn generation_after(&self, generations: u64) -> Result<u64> {
        match self.generation().checked_add(generations) {
            Some(generation) => Ok(generation),
            None => refuse!("{generations} generations after {} is beyond the limit of 2^64 − 1", self.generation()),
        }
    }

    pub(crate) fn backend(&self) -> &Backend {
        &self.backend
    }

    pub(crate) fn grid(&self) -> Grid {
        self.config.grid
    }

    pub(crate) fn task(&self) -> &Task {
        &self.task
    }

    pub(crate) fn cell_format(&self) -> CellFormat {
        self.config.cell_format
    }

    pub(crate) fn is_coloured(&self) -> bool {
        self.config.cell_format.has_colours()
    }

    pub(crate) fn colouring(&self) -> Colouring {
        self.params.colouring
    }

    pub(crate) fn notes(&self) -> &Notes {
        &self.notes
    }

    /// The options from which a soup and its generation would give this very world, if any would.
    pub(crate) fn origin(&self) -> Option<WorldOptions> {
        self.origin.clone().filter(|options| options.params() == self.params)
    }

    /// For after an edit that has changed nothing.
    pub(crate) fn keep_origin(&mut self, origin: Option<WorldOptions>) {
        self.origin = origin;
    }

    /// Takes `chosen` as the seed, or else the one it has, or else a fresh one.
    pub(crate) fn seed_or(&mut self, chosen: Option<u64>) -> u64 {
        *self.seed.insert(chosen.or(self.seed).unwrap_or_else(fresh_seed))
    }

    /// Does the set-up that the first step would, so that it is not counted as stepping.
    pub(crate) async fn warm_up(&mut self, generations: u64) -> Result<()> {
        self.engine.warm_up(generations).await
    }

    /// Steps of a multiple of this many generations run fastest.
    pub(crate) fn pass_depth(&self) -> u64 {
        self.engine.status().pass_depth
    }

    pub(crate) fn memory(&self) -> u64 {
        self.engine.status().memory
    }

    pub(crate) fn updates(&self) -> u64 {
        self.updates
    }

    pub(crate) async fn live_bounds(&mut self) -> Result<Option<Rect>> {
        if self.engine.status().marks > 0 { Ok(self.live_stats().await?.bounds) } else { self.engine.bounds().await }
    }

    pub(crate) async fn bounds_with_marks(&mut self) -> Result<Option<Rect>> {
        self.engine.bounds().await
    }

    /// The live cells, and the dead ones that have marks.
    pub(crate) fn cell_count(&self) -> u64 {
        u64::try_from(self.population()).unwrap_or(u64::MAX).saturating_add(self.engine.status().marks)
    }

    /// Of a world with marks, as if it had none.
    async fn live_stats(&mut self) -> Result<Stats> {
        let mut parts = Vec::new();
        let add = |coord: TileCoord, block: Block| {
            parts.push(Stats::of(coord, &block.without_marks()));
            Ok(())
        };
        self.read_each(&self.occupied(None), add).await?;
        Ok(parts.into_iter().sum())
    }

    pub(crate) async fn sample(&mut self, sample_grid: SampleGrid, alive_colour: Rgb) -> Result<Samples> {
        self.engine.sample(sample_grid, alive_colour).await
    }

    /// The grid, and where that is endless the box around the cells.
    pub(crate) async fn find_extent(&mut self) -> Result<Option<Rect>> {
        match self.grid().finite_rect() {
            Some(grid) => Ok(Some(grid)),
            None => Ok(self.bounds_with_marks().await?.map(|cells| self.grid().frame(cells))),
        }
    }

    /// What a file needs to hold besides the cells.
    pub(crate) fn header(&self) -> Header {
        Header {
            notes: self.notes.clone(),
            rule: Some(self.params.rule.clone()),
            grid: Some(self.config.grid),
            generation: self.generation(),
            scheme: Some(self.params.colouring.scheme),
            rgb: Some(self.params.colouring.rgb),
            seed: self.seed,
            density: self.density,
            cell_format: self.config.cell_format,
        }
    }

    /// At least as many as have live cells. The count saturates.
    pub(crate) fn blocks(&self) -> u64 {
        self.engine.status().blocks
    }

    /// Whether it is on HashLife, with so many blocks that they should not be gone through one by one.
    pub(crate) fn is_large_tree(&self) -> bool {
        self.engine.hashlife().is_some() && self.blocks() > FEW_BLOCKS
    }

    pub(crate) fn hashlife(&self) -> Option<&HashLife> {
        self.engine.hashlife()
    }

    /// If less than this is free, gives up the memory that holds no cells.
    pub(crate) fn make_room_for(&mut self, bytes: u64) {
        if self.task.ledger.free() < bytes {
            self.engine.collect_garbage();
        }
    }

    /// The coordinates of the blocks with live cells that `area` touches, in reading order. See `is_large_tree`.
    pub(crate) fn occupied(&self, area: Option<Rect>) -> Vec<TileCoord> {
        self.engine.occupied_in(area)
    }

    /// The most memory that `cells` can give for `area`, but for the blocks of a tree that its edges cut.
    pub(crate) fn bytes_of_copy(&self, area: Option<Rect>) -> u64 {
        if self.engine.hashlife().is_some() {
            let blocks = area.map_or(u64::MAX, |area| area.coarse(SIDE_SHIFT).area());
            return self.rough_bytes_of_copy().min(blocks.saturating_mul(self.cell_format().full_block_bytes()));
        }
        let blocks = self.occupied(area).len() as u64;
        self.cell_format().bytes(blocks, self.cell_count().min(blocks * AREA as u64))
    }

    /// At least `bytes_of_copy` for the whole world, and known at once.
    pub(crate) fn rough_bytes_of_copy(&self) -> u64 {
        self.bytes_in(self.cell_format())
    }

    /// The same for `shape`.
    pub(crate) fn bytes_of_shape(&self) -> u64 {
        self.bytes_in(CellFormat::Plain)
    }

    fn bytes_in(&self, cell_format: CellFormat) -> u64 {
        match self.engine.hashlife() {
            Some(hashlife) => hashlife.census().distinct.bytes(cell_format),
            None => cell_format.bytes(self.blocks(), self.cell_count()),
        }
    }

    /// Hands on blocks as they are read, so that they are never all held.
    pub(crate) async fn read_each(
        &mut self,
        coords: &[TileCoord],
        visit: impl FnMut(TileCoord, Block) -> Result<()>,
    ) -> Result<()> {
        blocks::read_each(&mut self.engine, coords, &self.task, visit).await
    }

    /// The cells in `area`, or all of them.
    pub(crate) async fn cells(&mut self, area: Option<Rect>) -> Result<Pattern> {
        self.engine.snapshot(area, self.config.cell_format, &self.task).await
    }

    /// The same with their states, but without their colours.
    pub(crate) async fn uncoloured_cells(&mut self, area: Option<Rect>) -> Result<Pattern> {
        let cell_format = if self.is_coloured() { CellFormat::Plain } else { self.cell_format() };
        self.engine.snapshot(area, cell_format, &self.task).await
    }

    /// Writes blocks where there are no cells yet, without their cells that are off the grid. Gives the box
    /// around all their cells.
    pub(crate) async fn fill(
        &mut self,
        blocks: impl Iterator<Item = Result<(TileCoord, Block)>>,
    ) -> Result<Option<Rect>> {
        let grid = self.grid().rect();
        let mut bounds = None::<Rect>;
        let cropped = blocks.map(|block| {
            let (coord, mut block) = block?;
            let corner = block_rect(coord).min;
            bounds = bounds.into_iter().chain(block.bounds().map(|own| own.moved(corner))).reduce(Rect::union);
            if let Some(grid) = grid {
                block.crop(grid.moved(-corner));
            }
            Ok((coord, block))
        });
        blocks::write_each(&mut self.engine, cropped).await?;
        Ok(bounds)
    }

    pub(crate) fn outlook(&self) -> Outlook {
        Outlook {
            rule: self.params.rule.clone(),
            grid: self.config.grid,
            cell_format: self.config.cell_format,
            scheme: self.params.colouring.scheme,
            blocks: self.blocks(),
            generation: self.generation(),
        }
    }
}
