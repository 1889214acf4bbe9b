//! A world: cells on an engine, with the scheduler that runs them and what is known of where they came from.
//!
//! [`World`] is what every front end and the public library hold. It has its engine as a trait object, and never
//! downcasts it. The [`Scheduler`] chooses engines and sizes batches, so a world behaves the same under the
//! command line, the window and the libraries.
//!
//! A change that needs another engine builds it beside the old one. So an edit that fails or is cancelled leaves the
//! world as it was. [`History`] keeps checkpoints only at edits and every few seconds of a run, and replays the
//! generations between, which works because every engine is exact. [`analysis`] tells what a world's cells are.

pub mod analysis;

mod checkpoint;
mod comparison;
mod edit;
mod factory;
mod history;
mod journal;
mod region;
mod run;
mod scheduler;
mod selection;
mod simulation;
mod spot_check;
mod states;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
#[cfg(test)]
mod tests;
mod timeline;

use std::sync::Arc;

pub use checkpoint::Checkpoint;
pub use comparison::{Comparison, LiveCells};
pub use factory::{Edges, WorldFactory, WorldOptions};
pub use history::{History, Moment, Past, Return, Run};
pub use journal::{Journal, Origin, Patch};
pub use region::PasteMode;
pub use scheduler::{Batch, Goal, Hardware, RunLength, Scheduler, WorldSummary};
pub use states::{Converted, MarksUse, convert};
use teralife_core::colour::{Colouring, Scheme};
use teralife_core::digest::Digest;
use teralife_core::error::Result;
use teralife_core::geometry::{Grid, Rect, TileCoord};
use teralife_core::gradient::Gradient;
use teralife_core::pattern::{Block, CellFormat, Pattern};
use teralife_core::rule::Rule;
use teralife_core::soup::Soup;
use teralife_core::symmetry::Symmetry;
use teralife_core::task::{Progress, Stop, Task};
use teralife_engine::{
    EngineConfig, SampleGrid, Samples, SharedBackend, StateColours, Status, StepParams, Tree, blocks,
};
use teralife_format::{Header, Notes};
pub use timeline::Timeline;

use self::simulation::Simulation;

/// A `WorldFactory` makes one. `run.rs` steps it, and `edit.rs`, `region.rs`, `selection.rs` and `states.rs` change it.
pub struct World {
    simulation: Simulation,
    scheduler: Scheduler,
    provenance: Provenance,
    /// The soup that the cells are, until they change.
    soup: Option<Soup>,
    task: Task,
}

/// Where a world comes from.
#[derive(Clone, Default)]
struct Provenance {
    /// These four describe the soup that it began as.
    seed: Option<u64>,
    density: Option<f64>,
    symmetry: Option<Symmetry>,
    palette: Option<Gradient>,
    notes: Arc<Notes>,
    /// The options that make that soup, until the cells are edited or run under others.
    origin: Option<WorldOptions>,
    /// Whether its file had black cells among colours.
    has_black_cells: bool,
    journal: Option<Journal>,
    stamp: Stamp,
    /// The changes of colouring since the last edit, each with its generation. They are no edits.
    recolourings: Vec<(u64, Colouring)>,
}

/// Numbers by which a session knows a world and its edits again. They stay with it through checkpoints and replays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    pub world: u64,
    pub edit: u64,
}

impl Provenance {
    fn header(&self, config: EngineConfig, params: &StepParams, generation: u64) -> Header {
        Header {
            notes: Notes::clone(&self.notes),
            rule: Some(params.rule.clone()),
            grid: Some(config.grid),
            generation,
            scheme: Some(params.colouring.scheme),
            rgb: Some(params.colouring.rgb),
            seed: self.seed,
            density: self.density,
            symmetry: self.symmetry,
            palette: self.palette,
            cell_format: config.cell_format,
        }
    }
}

/// It is short, because JSON readers keep only 53 bits, and people retype seeds.
pub fn fresh_seed() -> u64 {
    fastrand::u32(..).into()
}

/// What an engine must keep, under these rule and colouring, of cells that come in the format `own`.
fn engine_config(grid: Grid, params: &StepParams, own: CellFormat) -> EngineConfig {
    let cell_format = match own {
        _ if !params.rule.allows_colours() => CellFormat::up_to(params.rule.last_state()),
        CellFormat::Coloured => own,
        CellFormat::Plain | CellFormat::States(_) => CellFormat::Plain.suiting(params.colouring.scheme),
    };
    EngineConfig { grid, cell_format }
}

/// What it is.
impl World {
    fn empty(summary: WorldSummary, scheduler: &Scheduler, provenance: Provenance, task: Task) -> Result<Self> {
        let simulation = scheduler.start(summary, &task)?;
        Ok(Self { simulation, scheduler: scheduler.for_another_world(), provenance, soup: None, task })
    }

    /// Makes a copy on the same backend, which shares its memory limit.
    pub async fn duplicate(&mut self) -> Result<Self> {
        let copy = self.duplicate_on(self.backend().clone()).await?;
        Ok(Self { scheduler: self.scheduler.for_another_world(), ..copy })
    }

    /// Makes a copy that stays on another backend.
    pub async fn duplicate_on(&mut self, backend: SharedBackend) -> Result<Self> {
        let simulation = self.simulation.copy_to(backend.clone(), &self.task).await?;
        let (provenance, task) = (self.provenance.clone(), self.task.clone());
        Ok(Self { simulation, scheduler: Scheduler::fixed(backend), provenance, soup: self.soup, task })
    }

    pub fn status(&self) -> Status {
        self.simulation.engine.status()
    }

    pub fn generation(&self) -> u64 {
        self.status().generation
    }

    /// Dead cells that have marks do not count.
    pub fn population(&self) -> u128 {
        self.status().population
    }

    pub fn rule(&self) -> &Rule {
        &self.simulation.params().rule
    }

    pub fn colouring(&self) -> Colouring {
        self.simulation.params().colouring
    }

    pub fn grid(&self) -> Grid {
        self.simulation.engine.config().grid
    }

    pub fn cell_format(&self) -> CellFormat {
        self.simulation.engine.config().cell_format
    }

    /// The backend that it is on at present.
    pub fn backend(&self) -> &SharedBackend {
        &self.simulation.backend
    }

    pub fn scheduler(&self) -> &Scheduler {
        &self.scheduler
    }

    pub fn task(&self) -> &Task {
        &self.task
    }

    /// From now on its work, but for stepping in batches, is cancelled by this stop.
    pub fn answer_to(&mut self, stop: &Stop) {
        self.task.progress = Progress::until(stop);
    }

    /// The cell updates that have been computed for it.
    pub fn updates(&self) -> u64 {
        self.simulation.updates
    }

    /// The seed of the soup that it began as.
    pub fn seed(&self) -> Option<u64> {
        self.provenance.seed
    }

    pub fn soup_palette(&self) -> Option<Gradient> {
        self.provenance.palette
    }

    /// Takes `chosen` as the seed, or else the one it has, or else a fresh one.
    pub fn seed_or(&mut self, chosen: Option<u64>) -> u64 {
        *self.provenance.seed.insert(chosen.or(self.seed()).unwrap_or_else(fresh_seed))
    }

    /// Colours glow on a dark ground. Plain Life is black on white, and stays so when some colour is added to it.
    pub fn suits_dark_ground(&self) -> bool {
        self.colouring().scheme != Scheme::Black && !self.provenance.has_black_cells
    }

    pub fn notes(&self) -> &Arc<Notes> {
        &self.provenance.notes
    }

    /// The options from which a soup and its generation would give this very world, if any would.
    pub fn origin(&self) -> Option<WorldOptions> {
        self.provenance.origin.clone().filter(|options| options.params() == *self.simulation.params())
    }

    /// Puts back what `origin` gave before an edit that has changed nothing.
    pub fn keep_origin(&mut self, origin: Option<WorldOptions>) {
        self.provenance.origin = origin;
    }

    /// What a file needs to hold besides the cells.
    pub fn header(&self) -> Header {
        self.provenance.header(self.simulation.engine.config(), self.simulation.params(), self.generation())
    }

    pub fn stamp(&self) -> Stamp {
        self.provenance.stamp
    }

    pub fn set_stamp(&mut self, stamp: Stamp) {
        self.provenance.stamp = stamp;
        self.provenance.recolourings.clear();
    }

    /// The colourings that a run from the last edit must take on the way, to come to this very world.
    pub fn recolourings(&self) -> &[(u64, Colouring)] {
        &self.provenance.recolourings
    }
}

/// Reading its cells.
impl World {
    pub async fn live_bounds(&mut self) -> Result<Option<Rect>> {
        if self.status().marks > 0 {
            self.simulation.engine.live_bounds(&self.task).await
        } else {
            self.bounds_with_marks().await
        }
    }

    pub async fn bounds_with_marks(&mut self) -> Result<Option<Rect>> {
        self.simulation.engine.bounds().await
    }

    /// The grid, and where that is endless the box around the cells.
    pub async fn find_extent(&mut self) -> Result<Option<Rect>> {
        match self.grid().finite_rect() {
            Some(grid) => Ok(Some(grid)),
            None => Ok(self.bounds_with_marks().await?.map(|cells| self.grid().frame(cells))),
        }
    }

    /// Marks play no part in it.
    pub async fn live_digest(&mut self) -> Result<Digest> {
        if self.rule().marks().is_some() {
            self.simulation.engine.live_digest(&self.task).await
        } else {
            self.simulation.engine.digest(&self.task).await
        }
    }

    pub async fn sample(&mut self, sample_grid: SampleGrid, colours: &StateColours) -> Result<Samples> {
        self.simulation.engine.sample(sample_grid, colours).await
    }

    /// The cells in `area`, or all of them.
    pub async fn cells(&mut self, area: Option<Rect>) -> Result<Pattern> {
        self.simulation.engine.snapshot(area, self.cell_format(), &self.task).await
    }

    /// The most memory that `cells` can give.
    pub fn bytes_of_copy(&self, area: Option<Rect>) -> u64 {
        self.simulation.engine.snapshot_bytes(area, self.cell_format())
    }

    /// The cells with their states, but without their colours.
    pub async fn uncoloured_cells(&mut self, area: Option<Rect>) -> Result<Pattern> {
        self.simulation.engine.snapshot(area, CellFormat::Plain, &self.task).await
    }

    /// The most memory that `uncoloured_cells` can give for the whole world.
    pub fn bytes_of_uncoloured_copy(&self) -> u64 {
        self.simulation.engine.rough_snapshot_bytes(CellFormat::up_to(self.rule().last_state()))
    }

    /// If less than this is free, gives up the memory that holds no cells.
    pub fn make_room_for(&mut self, bytes: u64) {
        if self.task.ledger.free() < bytes {
            self.simulation.engine.collect_garbage();
        }
    }

    /// See `Engine::occupied_in`.
    pub fn occupied(&self, area: Option<Rect>) -> Vec<TileCoord> {
        self.simulation.engine.occupied_in(area)
    }

    /// Hands on blocks as they are read, so that they are never all held.
    pub async fn read_each(
        &mut self,
        coords: &[TileCoord],
        visit: impl FnMut(TileCoord, Block) -> Result<()>,
    ) -> Result<()> {
        blocks::read_each(&mut *self.simulation.engine, coords, &self.task, visit).await
    }

    /// Call before cells are kept in place of older ones. Fails if the GPU that has stepped them computes wrongly.
    pub async fn vouch(&mut self) -> Result<()> {
        self.simulation.vouch().await
    }

    /// See `Engine::tree`.
    pub fn tree(&self) -> Option<Tree<'_>> {
        self.simulation.engine.tree()
    }
}
