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

use pollster::FutureExt;

use self::referee::Referee;
use crate::colour::{Colouring, Rgb};
use crate::digest::Stats;
use crate::engine::{
    AnyEngine, Backend, BlockAccess, Engine, EngineConfig, HashLife, Outlook, SampleGrid, Samples, StepParams, blocks,
};
use crate::error::{Error, Result, refuse};
use crate::format::{Header, Notes, TextFormat};
use crate::geometry::{Grid, Rect, TileCoord};
use crate::pattern::{AREA, Block, CellFormat, FEW_BLOCKS, Pattern, SIDE_SHIFT, block_rect};
use crate::rule::Rule;
use crate::soup::Soup;
use crate::task::{Stop, Task};

/// A world of Life. [`World::builder`] makes one.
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
fn cell_format_under(params: StepParams, own: CellFormat) -> CellFormat {
    match own {
        _ if params.rule.needs_bytes() => CellFormat::States,
        CellFormat::Coloured => own,
        _ => CellFormat::Plain.suiting(params.colouring.scheme),
    }
}

// The public methods block. Each that can wait has an `async` twin below, for use within the crate. `api` has more.
impl World {
    /// Advances by exactly `generations`, and returns when they are computed.
    ///
    /// A world that is interrupted, outgrows its memory, or on HashLife would spread past ±2^60, stops whole at an
    /// earlier generation, with an error.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        let end = self.generation_after(generations)?;
        if self.backend.is_automatic() {
            return self.go_to(end).block_on().map_err(Error::public);
        }
        let progress = self.task.progress.clone();
        while self.generation() < end {
            progress.check()?;
            self.advance(end - self.generation(), &progress.cancel).block_on().map_err(Error::public)?;
        }
        Ok(())
    }

    /// The rule that it runs.
    pub fn rule(&self) -> Rule {
        self.params.rule
    }

    /// The seed of the soup that it began as.
    pub fn seed(&self) -> Option<u64> {
        self.seed
    }

    /// How many generations have passed.
    pub fn generation(&self) -> u64 {
        self.engine.status().generation
    }

    /// How many cells are alive, or `u64::MAX` if there are more. Only HashLife can hold that many.
    ///
    /// Under `History` and `Super` those are the cells in odd states, and under other rules all that are not in state 0.
    pub fn population(&self) -> u64 {
        self.population_u128().try_into().unwrap_or(u64::MAX)
    }

    /// How many cells are alive, however many that is.
    pub fn population_u128(&self) -> u128 {
        self.engine.status().population
    }

    /// The box around the live cells, if there are any.
    pub fn bounds(&mut self) -> Result<Option<Rect>> {
        self.live_bounds().block_on().map_err(Error::public)
    }

    /// A hash of the live cells' positions and their colours or states, in 16 hexadecimal digits. Equal worlds have
    /// equal digests on every engine.
    ///
    /// On HashLife it fails for a world with cells in more than 2^24 blocks of 128×128, which would take too long.
    pub fn digest(&mut self) -> Result<String> {
        let digest = if self.rule().marks().is_some() {
            self.live_stats().block_on().map(|stats| stats.digest)
        } else {
            self.engine.digest().block_on()
        };
        Ok(digest.map_err(Error::public)?.to_string())
    }

    /// The world in the RLE format, which has no colours. It fails where `digest` does, and if the text is past the memory limit.
    pub fn to_rle(&mut self) -> Result<String> {
        let cell_format = if self.cell_format().has_states() { CellFormat::States } else { CellFormat::Plain };
        let cells = self.engine.snapshot(None, cell_format, &self.task).block_on();
        cells.and_then(|cells| TextFormat::Rle.text_within(&self.header(), &cells, &self.task)).map_err(Error::public)
    }
}

impl World {
    pub(crate) fn empty(backend: Backend, config: EngineConfig, params: StepParams, task: Task) -> Result<Self> {
        let config = EngineConfig { cell_format: cell_format_under(params, config.cell_format), ..config };
        backend.supports(params.rule, config.grid, params.colouring.scheme)?;
        let mut engine = backend.engine_for(params.rule, config, &task.ledger)?;
        engine.configure(params, 0);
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
        self.engine.configure(self.params, generation);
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
        self.origin.filter(|options| options.params() == self.params)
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
        self.population().saturating_add(self.engine.status().marks)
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
            rule: Some(self.params.rule),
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

    /// The same without their colours.
    pub(crate) async fn shape(&mut self, area: Option<Rect>) -> Result<Pattern> {
        self.engine.snapshot(area, CellFormat::Plain, &self.task).await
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
            rule: self.params.rule,
            grid: self.config.grid,
            cell_format: self.config.cell_format,
            scheme: self.params.colouring.scheme,
            blocks: self.blocks(),
            generation: self.generation(),
        }
    }
}
