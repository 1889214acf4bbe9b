//! A world as its origin and its edits, for when it is too large to copy.
//!
//! The origin is a soup or a file. The edits are kept as the blocks that they left, in a patch for each generation that
//! had any. Every engine is exact, so making the origin again and running it from patch to patch gives the same world.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use teralife_core::error::{Result, refuse};
use teralife_core::geometry::{GridSize, Rect, TileCoord};
use teralife_core::memory::{Claim, Ledger};
use teralife_core::pattern::{Block, Pattern, SIDE, SIDE_SHIFT};
use teralife_core::task::Task;
use teralife_engine::{Edit, EngineConfig};
use teralife_format::library::Location;
use teralife_format::{Header, Hints, Notes};

use super::{Scheduler, World, WorldFactory, WorldOptions};

/// A world whose edits have changed more blocks than this has no journal any more.
const MOST_BLOCKS: u64 = 1 << 12;

#[derive(Clone)]
pub struct Journal {
    pub origin: Origin,
    /// The world as the origin gave it, but with its latest notes. The population tells whether a file is still the same.
    pub start: Arc<Header>,
    pub population: u128,
    pub patches: Vec<Arc<Patch>>,
    /// The blocks that have been edited since the last patch, if anything has.
    changed: Option<FxHashSet<TileCoord>>,
}

#[derive(Clone, PartialEq)]
pub enum Origin {
    Soup(GridSize),
    File(PathBuf),
}

pub struct Patch {
    /// It has the generation, and the rule, grid and colouring from there on.
    pub header: Header,
    /// Each replaces the world's block, also if it is empty.
    pub blocks: FxHashMap<TileCoord, Arc<Block>>,
    _claim: Claim,
}

impl Patch {
    pub fn new(header: Header, blocks: FxHashMap<TileCoord, Arc<Block>>, ledger: &Ledger) -> Result<Self> {
        let claim = ledger.claim(blocks.values().map(|block| block.bytes()).sum(), 1, "the edits")?;
        Ok(Self { header, blocks, _claim: claim })
    }

    async fn apply(&self, world: &mut World) -> Result<()> {
        world.go_to(self.header.generation, &world.task.progress.clone()).await?;
        let config = EngineConfig { grid: self.header.grid.unwrap_or_default(), cell_format: self.header.cell_format };
        world.reconfigure(config, WorldOptions::of_file(&self.header).params()).await?;
        let full = self.blocks.keys().map(|&coord| (coord, Block::plain(Box::new([u128::MAX; SIDE]))));
        world.edit(Edit::Erase(full.collect())).await?;
        let cells: Pattern = self.blocks.iter().map(|(&coord, block)| (coord, Block::clone(block))).collect();
        world.edit(Edit::Paste { cells, colour: None }).await
    }
}

impl Journal {
    pub fn new(origin: Origin, start: Header, population: u128, patches: Vec<Arc<Patch>>) -> Self {
        Self { origin, start: Arc::new(start), population, patches, changed: None }
    }

    /// The generation that `replay` comes to.
    pub fn generation(&self) -> u64 {
        self.patches.last().map_or(&*self.start, |patch| &patch.header).generation
    }

    /// Makes the world as it was after its last patch.
    pub async fn replay(&self, scheduler: &Scheduler, task: Task) -> Result<World> {
        let Header { density, symmetry, palette, .. } = *self.start;
        let options = WorldOptions::of_file(&self.start);
        let mut factory = WorldFactory::new(scheduler.for_another_world(), task, options.clone());
        let mut world = match &self.origin {
            &Origin::Soup(size) => {
                factory.flags = WorldOptions { size: Some(size), density, symmetry, gradient: palette, ..options };
                factory.soup().await?
            }
            Origin::File(path) => {
                let hints = Hints { rule: options.rule, overrides_grid: true, ..Hints::of_this_user() };
                let world = factory.load(Location::Disk(path.clone()).document(&hints, &factory.task)?).await?;
                if (world.generation(), world.population()) != (self.start.generation, self.population) {
                    refuse!("the world began as {}, which has changed since", path.display());
                }
                world
            }
        };
        for patch in &self.patches {
            patch.apply(&mut world).await?;
        }
        world.provenance.notes = Arc::new(self.start.notes.clone());
        world.provenance.journal = Some(Self { changed: None, ..self.clone() });
        Ok(world)
    }
}

impl World {
    /// Starts a journal in place of any other. The world must be as `file` has it, or else a new soup. Any other gets none.
    pub fn start_journal(&mut self, file: Option<&Path>) {
        let soup = self.origin().filter(|_| self.generation() == 0).and_then(|options| options.size).map(Origin::Soup);
        let origin = soup.or_else(|| std::path::absolute(file?).ok().map(Origin::File));
        self.provenance.journal =
            origin.map(|origin| Journal::new(origin, self.header(), self.population(), Vec::new()));
    }

    /// It lacks the edits since the last `close_patch`.
    pub fn journal(&self) -> Option<&Journal> {
        self.provenance.journal.as_ref()
    }

    /// Puts the latest edits in a patch. That must be done before anything else changes their blocks.
    pub async fn close_patch(&mut self) -> Result<()> {
        let Some(changed) = self.journal().and_then(|journal| journal.changed.as_ref()) else { return Ok(()) };
        let coords: Vec<TileCoord> = changed.iter().copied().collect();
        let read = self.simulation.engine.read(&coords).await?;
        let header = Header { notes: Notes::default(), ..self.header() };
        let Some(mut journal) = self.provenance.journal.take() else { return Ok(()) };
        let earlier = journal.patches.pop_if(|patch| patch.header == header);
        let mut blocks = earlier.map(|patch| patch.blocks.clone()).unwrap_or_default();
        blocks.extend(coords.into_iter().zip(read.into_iter().map(Arc::new)));
        // The world itself needs the memory more than its journal does.
        if let Ok(patch) = Patch::new(header, blocks, &self.task.ledger) {
            journal.patches.push(Arc::new(patch));
            self.provenance.journal = Some(Journal { changed: None, ..journal });
        }
        Ok(())
    }

    /// Gives nothing if there are too many, or there is no journal to note them in.
    pub(super) fn blocks_changed_by(&self, edit: &Edit) -> Option<Vec<TileCoord>> {
        self.journal()?;
        let under = |area: Rect| area.coarse(SIDE_SHIFT);
        match edit {
            Edit::Paste { cells, .. } | Edit::Erase(cells) => (cells.block_count() <= MOST_BLOCKS)
                .then(|| cells.blocks().into_iter().map(|(coord, _)| coord).collect()),
            Edit::Clear(area) => {
                (under(*area).area().min(self.status().blocks) <= MOST_BLOCKS).then(|| self.occupied(Some(*area)))
            }
            Edit::Soup(soup) => (under(soup.area).area() <= MOST_BLOCKS).then(|| under(soup.area).points().collect()),
        }
    }

    pub(super) fn note_changed(&mut self, blocks: Option<Vec<TileCoord>>) {
        self.provenance.journal = self.provenance.journal.take().zip(blocks).and_then(|(mut journal, blocks)| {
            let changed = journal.changed.get_or_insert_default();
            changed.extend(blocks);
            let count = changed.len() + journal.patches.iter().map(|patch| patch.blocks.len()).sum::<usize>();
            (count as u64 <= MOST_BLOCKS).then_some(journal)
        });
    }
}
