//! One world across the ranks of an MPI job, each of which holds a band of rows. The ranks can also share a soup search.
//!
//! Rank 0 runs the program as usual, on an engine that passes each call on to every rank, itself too. So no crate but
//! `cli` knows of ranks. Each rank runs an ordinary engine on its band, and halos go between them as blocks.
#![cfg(feature = "mpi")]

mod band;
mod job;
mod message;
mod search;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
pub use job::MpiJob;
use rustc_hash::FxHashMap;
pub use search::SharedSearch;
use teralife_core::cpu::Cpu;
use teralife_core::digest::Digest;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::{Grid, Rect, TileCoord};
use teralife_core::memory::Ledger;
use teralife_core::pattern::{Block, CellFormat, Pattern};
use teralife_core::rule::Rule;
use teralife_core::task::{Stop, Task};
use teralife_engine::planes::PlaneRule;
use teralife_engine::{
    Backend, Edit, Engine, EngineConfig, EngineKind, ReferenceBackend, SampleGrid, Samples, SharedBackend,
    StateColours, Status, StepParams, blocks,
};
use teralife_world::analysis::search::Searcher;
use teralife_world::{Hardware, Scheduler};

use self::band::{Band, Bands, HALO};
use self::message::{Call, Reply, Request, pack, unpack};

/// Has every rank open its own hardware. Gives a backend for worlds across them all, and rank 0's notices.
pub fn open(hardware: &Hardware) -> Result<(SharedBackend, Vec<String>)> {
    if hardware.engine == EngineKind::HashLife {
        return Err(Error::unsupported("HashLife", "it cannot share one among the ranks of an MPI job"));
    }
    let ((own, notices), _) = job::call(|_| Request::Open(hardware.clone()), |_| open_own(hardware.clone()))?;
    Ok((ClusterBackend { own }.shared(), notices))
}

fn open_own(mut hardware: Hardware) -> Result<(SharedBackend, Vec<String>)> {
    hardware.adapter.turn = job::rank_on_host();
    let scheduler = Scheduler::new(hardware)?;
    Ok((pollster::block_on(scheduler.best_backend())?, scheduler.take_notices()))
}

struct ClusterBackend {
    /// What rank 0 runs its own band on.
    own: SharedBackend,
}

impl Backend for ClusterBackend {
    fn kind(&self) -> EngineKind {
        self.own.kind()
    }

    fn new_engine(&self, config: EngineConfig, rule: &Rule, ledger: &Ledger) -> Result<Box<dyn Engine>> {
        Ok(Box::new(Cluster::new(&*self.own, config, rule, ledger)?))
    }

    fn supports(&self, grid: Grid, StepParams { rule, .. }: &StepParams) -> Result<()> {
        if PlaneRule::of(rule).is_none() {
            refuse!(
                "{rule} is not supported across ranks, which run two-state rules of range 1, Generations, marks and WireWorld"
            );
        }
        Bands::new(grid, job::size()).map(drop)
    }

    fn has_one_engine(&self) -> bool {
        true
    }

    fn adapter(&self) -> Option<String> {
        self.own.adapter()
    }

    fn cpu(&self) -> Option<Arc<Cpu>> {
        self.own.cpu()
    }
}

impl fmt::Display for ClusterBackend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, on each of {} ranks", self.own, job::size())
    }
}

/// Any rank but 0 calls this, to do what rank 0 asks until it ends.
pub fn follow() {
    let mut backend = ReferenceBackend.shared();
    let mut band = None;
    let mut searcher = None;
    job::serve(|request| {
        match (request, &mut band) {
            (Request::Open(hardware), _) => backend = open_own(hardware)?.0,
            (Request::Make { config, rule, memory_limits }, _) => {
                band = Some(Band::new(&*backend, config, &rule, memory_limits)?);
            }
            (Request::Call(call), Some(band)) => return band.serve(call),
            (Request::Call(_), None) => refuse!("it has no world yet"),
            (Request::Search { soups, threads, numbers }, _) => {
                let own = searcher.take().map_or_else(|| Searcher::new(soups, Cpu::open(threads)?), Ok)?;
                let (_, tally) = pollster::block_on(searcher.insert(own).tally(numbers, Duration::MAX));
                return Ok(Reply { tally, ..Reply::default() });
            }
        }
        Ok(Reply::default())
    });
}

/// Rank 0's handle on a world. The other ranks hold one world at a time: that of the newest of these.
/// Only the main thread may use it, because only that may call MPI.
struct Cluster {
    /// Rank 0's own.
    band: Band,
    bands: Bands,
    params: StepParams,
    /// The sum of all ranks, as of their last replies.
    status: Status,
}

impl Cluster {
    /// Has every rank make its band. Each keeps a ledger of its own, with an equal share of this one's limit.
    fn new(own: &dyn Backend, config: EngineConfig, rule: &Rule, ledger: &Ledger) -> Result<Self> {
        let bands = Bands::new(config.grid, job::size())?;
        let memory_limits = [ledger.limit(), ledger.card().limit()].map(|limit| limit / job::size() as u64);
        let (band, _) = job::call(
            |_| Request::Make { config, rule: rule.clone(), memory_limits },
            |_| Band::new(own, config, rule, memory_limits),
        )?;
        let status = Status { pass_depth: HALO, ..Status::default() };
        Ok(Self { band, bands, params: StepParams::default(), status })
    }

    /// Has each rank serve the call that is given for it.
    fn call(&mut self, call: impl Fn(usize) -> Call) -> Result<Vec<Reply>> {
        let (own, mut replies) = job::call(|rank| Request::Call(call(rank)), |rank| self.band.serve(call(rank)))?;
        replies.insert(0, own);
        self.status.population = replies.iter().map(|reply| reply.status.population).sum();
        self.status.marks = replies.iter().map(|reply| reply.status.marks).sum();
        self.status.blocks = replies.iter().map(|reply| reply.status.blocks).sum();
        self.status.memory = replies.iter().map(|reply| reply.status.memory).sum();
        self.status.updates = replies.iter().map(|reply| reply.status.updates).sum();
        Ok(replies)
    }
}

#[async_trait(?Send)]
impl Engine for Cluster {
    fn config(&self) -> EngineConfig {
        self.band.engine.config()
    }

    fn configure(&mut self, params: &StepParams, generation: u64) -> Result<()> {
        self.band.engine.configure(params, generation)?;
        self.params = params.clone();
        self.status.generation = generation;
        Ok(())
    }

    async fn advance(&mut self, most: u64, stop: &Stop) -> Result<()> {
        let params = self.params.clone();
        let end = self.status.generation + most;
        // Only rank 0 knows of a stop, so the ranks hear from it before each exchange of halos.
        while self.status.generation < end && !stop.is_requested() {
            let generation = self.status.generation;
            let count = HALO.min(end - generation);
            let replies = self.call(|_| Call::Step { params: params.clone(), generation, count })?;
            self.status.generation += count;
            if let Some((rank, cause)) =
                replies.into_iter().enumerate().find_map(|(rank, reply)| Some((rank, reply.outgrown?)))
            {
                return Err(Error::OutOfMemory(format!("on rank {rank}, {cause}")));
            }
        }
        Ok(())
    }

    fn status(&self) -> Status {
        self.status
    }

    async fn bounds(&mut self) -> Result<Option<Rect>> {
        Ok(self.call(|_| Call::Bounds)?.iter().filter_map(|reply| reply.bounds).reduce(Rect::union))
    }

    async fn digest(&mut self, _: &Task) -> Result<Digest> {
        let mut digest = Digest::default();
        for reply in self.call(|_| Call::Digest)? {
            digest.add(reply.digest);
        }
        Ok(digest)
    }

    async fn snapshot(&mut self, area: Option<Rect>, cell_format: CellFormat, task: &Task) -> Result<Pattern> {
        blocks::snapshot(self, area, cell_format, task).await
    }

    async fn edit(&mut self, edit: Edit, task: &Task) -> Result<()> {
        match edit {
            // Each rank makes its own part, so that the cells need not travel.
            Edit::Soup(soup) if self.status.cell_count() == 0 => {
                let outcome = self.call(|_| Call::FillRandom(soup)).map(drop);
                blocks::empty_unless_done(self, outcome).await
            }
            edit => blocks::edit(self, edit, task).await,
        }
    }

    async fn sample(&mut self, sample_grid: SampleGrid, colours: &StateColours) -> Result<Samples> {
        let mut samples = sample_grid.blank();
        for reply in self.call(|_| Call::Sample { sample_grid, colours: colours.0.into() })? {
            for (sample, part) in samples.iter_mut().zip(reply.samples) {
                *sample = sample.joined(part);
            }
        }
        Ok(Samples::Host(samples))
    }

    fn occupied(&self) -> Vec<TileCoord> {
        let outcome = job::call(|_| Request::Call(Call::Occupied), |_| Ok(self.band.engine.occupied()));
        let (mut coords, replies) = outcome.unwrap_or_else(job::abort);
        for reply in replies {
            coords.extend(reply.occupied);
        }
        coords
    }

    async fn read(&mut self, coords: &[TileCoord]) -> Result<Vec<Block>> {
        let bands = self.bands;
        let owned_by = |rank: usize| coords.iter().copied().filter(|&coord| bands.owns(rank, coord)).collect();
        let mut found = FxHashMap::default();
        for reply in self.call(|rank| Call::Read(owned_by(rank)))? {
            found.extend(unpack(&reply.blocks, self.config().cell_format)?);
        }
        Ok(coords.iter().map(|coord| found.remove(coord).unwrap_or_default()).collect())
    }

    async fn write(&mut self, blocks: &[(TileCoord, Block)]) -> Result<()> {
        let bands = self.bands;
        let cell_format = self.config().cell_format;
        self.call(|rank| Call::Write(pack(blocks.iter().filter(|(coord, _)| bands.owns(rank, *coord)), cell_format)))?;
        Ok(())
    }
}
