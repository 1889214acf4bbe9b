//! A whole world, kept apart from any engine.

use std::io::Write;
use std::sync::Arc;

use teralife_core::error::Result;
use teralife_core::geometry::Rect;
use teralife_core::memory::Claim;
use teralife_core::pattern::{Pattern, SIDE_SHIFT};
use teralife_core::soup::Soup;
use teralife_core::task::Task;
use teralife_engine::{Edit, EngineConfig, StepParams};
use teralife_format::tlife;

use super::{Provenance, Scheduler, Stamp, World, WorldSummary};

/// What a block costs in a tree that shares it.
const SHARED_BLOCK_BYTES: u64 = 256;

pub struct Checkpoint {
    cells: Source,
    config: EngineConfig,
    params: StepParams,
    pub generation: u64,
    provenance: Provenance,
}

#[derive(Clone)]
enum Source {
    /// It comes with the claims on its blocks: that of a whole copy, and those of any patches since.
    Pattern(Pattern, Vec<Arc<Claim>>),
    /// It is made again from its seed, so it takes no memory, however large it is.
    Soup(Soup),
}

/// How a checkpoint of a world will get its cells.
pub enum Plan {
    Soup(Soup),
    Copy,
    /// Copies the blocks in `area`, and shares the others with an earlier checkpoint.
    Patch {
        earlier: Pattern,
        claims: Vec<Arc<Claim>>,
        area: Rect,
    },
}

/// A checkpoint keeps the claims of all those that it shares blocks with, back to a whole copy. The chain
/// ends before the patches come to as much as that copy, so that history always has room for the next one.
fn is_short_chain(claims: &[Arc<Claim>]) -> bool {
    let patches: u64 = claims[1..].iter().map(|claim| claim.bytes()).sum();
    patches < claims[0].bytes() / 2
}

impl Plan {
    /// The cheapest. `edited` is an earlier checkpoint, with an area outside which no cell has been edited since.
    pub fn new(world: &World, edited: Option<&(Arc<Checkpoint>, Rect)>) -> Self {
        if let Some(soup) = world.soup {
            return Self::Soup(soup);
        }
        if let Some((checkpoint, area)) = edited
            && let Source::Pattern(earlier, claims) = &checkpoint.cells
            && !earlier.is_repetitive()
            && checkpoint.generation == world.generation()
            && checkpoint.config.cell_format == world.cell_format()
            && is_short_chain(claims)
            && area.coarse(SIDE_SHIFT).area() <= earlier.block_count() / 4
        {
            let blocks = area.coarse(SIDE_SHIFT);
            let area = Rect::new(blocks.min << SIDE_SHIFT, blocks.max << SIDE_SHIFT);
            return Self::Patch { earlier: earlier.clone(), claims: claims.clone(), area };
        }
        Self::Copy
    }

    /// The most memory that the checkpoint will add.
    pub fn bytes(&self, world: &World) -> u64 {
        match self {
            Self::Soup(_) => 0,
            Self::Copy => world.bytes_of_copy(None),
            Self::Patch { earlier, area, .. } => {
                world.bytes_of_copy(Some(*area)) + earlier.block_count() * SHARED_BLOCK_BYTES
            }
        }
    }
}

impl Checkpoint {
    /// `claim` must cover the plan's bytes.
    pub async fn take(world: &mut World, plan: Plan, mut claim: Claim) -> Result<Self> {
        world.vouch().await?;
        let cells = match plan {
            Plan::Soup(soup) => Source::Soup(soup),
            Plan::Copy => Source::Pattern(world.cells(None).await?, vec![Arc::new(claim)]),
            Plan::Patch { earlier, mut claims, area } => {
                let patch = world.cells(Some(area)).await?;
                claim.resize(patch.bytes() + earlier.block_count() * SHARED_BLOCK_BYTES, 1, "a checkpoint")?;
                claims.push(Arc::new(claim));
                Source::Pattern(earlier.with_blocks_of(&patch, area.coarse(SIDE_SHIFT)), claims)
            }
        };
        let (config, params) = (world.simulation.engine.config(), world.simulation.params().clone());
        Ok(Self { cells, config, params, generation: world.generation(), provenance: world.provenance.clone() })
    }

    pub fn stamp(&self) -> Stamp {
        self.provenance.stamp
    }

    /// The same cells, as the past of a copy of its world. Before the copy's last edit, only its name is the copy's.
    pub(super) fn for_copy(&self, copy: &World, stamp: Stamp) -> Self {
        let mut notes = if stamp == copy.stamp() { &copy.provenance } else { &self.provenance }.notes.clone();
        if notes.name.is_none() {
            Arc::make_mut(&mut notes).name.clone_from(&copy.notes().name);
        }
        let provenance = Provenance { notes, stamp, journal: None, ..self.provenance.clone() };
        Self { cells: self.cells.clone(), params: self.params.clone(), provenance, ..*self }
    }

    /// The same with the notes that a world has now. If those are other ones, that is an edit, and has this stamp.
    pub(super) fn with_notes_of(&self, world: &World, edit: u64) -> Self {
        let stamp = if self.provenance.notes == *world.notes() { self.stamp() } else { Stamp { edit, ..self.stamp() } };
        let provenance = Provenance { notes: world.notes().clone(), stamp, journal: None, ..self.provenance.clone() };
        Self { cells: self.cells.clone(), params: self.params.clone(), provenance, ..*self }
    }

    /// The box around its cells.
    pub fn bounds(&self) -> Option<Rect> {
        match &self.cells {
            Source::Pattern(cells, _) => cells.bounds(),
            Source::Soup(soup) => Some(soup.area),
        }
    }

    /// About the memory that its cells take as a list of blocks, with repeated ones counted once.
    pub fn bytes(&self) -> u64 {
        match &self.cells {
            Source::Pattern(cells, _) => cells.bytes(),
            Source::Soup(soup) => self.config.cell_format.bytes(soup.area.coarse(SIDE_SHIFT).area(), soup.population()),
        }
    }

    /// Writes it as a `.tlife` file. That needs no engine, so any thread can.
    pub fn write(&self, output: &mut impl Write) -> Result<()> {
        let header = self.provenance.header(self.config, &self.params, self.generation);
        match &self.cells {
            Source::Pattern(cells, _) => tlife::write(output, &header, cells),
            Source::Soup(soup) => {
                let coords = soup.area.coarse(SIDE_SHIFT);
                let mut writer = tlife::Writer::new(output, &header, coords.area() as usize, None)?;
                for coord in coords.points() {
                    writer.add(coord, &soup.block(coord))?;
                }
                writer.finish()
            }
        }
    }

    pub async fn restore(&self, scheduler: &Scheduler, task: Task) -> Result<World> {
        let (config, params, generation) = (self.config, self.params.clone(), self.generation);
        let (summary, cells) = match &self.cells {
            Source::Pattern(cells, _) => (
                WorldSummary::of_cells(config, params, generation, cells, None),
                Edit::Paste { cells: cells.clone(), colour: None },
            ),
            Source::Soup(soup) => (
                WorldSummary::of_blocks(config, params, generation, soup.area.coarse(SIDE_SHIFT).area()),
                Edit::Soup(*soup),
            ),
        };
        let mut world = World::empty(summary, scheduler, Provenance::default(), task)?;
        world.edit(cells).await?;
        world.provenance = self.provenance.clone();
        Ok(world)
    }
}
