//! One world across the ranks of an MPI job, each of which holds a band of rows.
//!
//! Rank 0 runs the program as usual, on an engine that passes each call on to every rank, itself too.

mod band;
mod job;
mod message;

pub use band::Bands;
pub use job::MpiJob;
use rustc_hash::FxHashMap;

use self::band::{Band, HALO};
use self::message::{Call, Reply, Request, pack, unpack};
use super::{
    Backend, BlockAccess, Edit, Engine, EngineConfig, EngineKind, Hardware, Opened, Outlook, SampleGrid, Samples,
    Status, StepParams, blocks,
};
use crate::colour::Rgb;
use crate::digest::Digest;
use crate::error::{Error, Result, refuse};
use crate::geometry::{Rect, TileCoord};
use crate::memory::Ledger;
use crate::pattern::{Block, CellFormat, Pattern};
use crate::task::{Stop, Task};

/// Has every rank open its own hardware. Gives a backend for worlds across them all.
pub fn open(hardware: &Hardware) -> Result<Opened> {
    if hardware.engine == EngineKind::HashLife {
        return Err(Error::Unsupported {
            engine: "HashLife".into(),
            cause: "it cannot share one among the ranks of an MPI job".into(),
        });
    }
    let (own, _) = job::call(|_| Request::Open(hardware.clone()), |_| open_own(hardware.clone()))?;
    Ok(Opened { backend: Backend::Cluster(Box::new(own.backend), job::size()), ..own })
}

fn open_own(mut hardware: Hardware) -> Result<Opened> {
    hardware.adapter.turn = job::rank_on_host();
    pollster::block_on(hardware.open_for(&Outlook::UNKNOWN))
}

/// On any rank but 0: does what rank 0 asks, until it ends.
pub fn follow() {
    let mut backend = Backend::Reference;
    let mut band = None;
    job::serve(|request| {
        match (request, &mut band) {
            (Request::Open(hardware), _) => backend = open_own(hardware)?.backend,
            (Request::Make { config, memory_limit }, _) => band = Some(Band::new(&backend, config, memory_limit)?),
            (Request::Call(call), Some(band)) => return band.serve(call),
            (Request::Call(_), None) => refuse!("it has no world yet"),
        }
        Ok(Reply::default())
    });
}

/// Rank 0's handle on a world. The other ranks hold one world at a time: that of the newest of these.
/// Only the main thread may use it, because only that may call MPI.
pub struct Cluster {
    /// Rank 0's own.
    band: Band,
    bands: Bands,
    params: StepParams,
    /// Of all ranks, as of their last replies.
    status: Status,
}

impl Cluster {
    /// Has every rank make its band. Each keeps a ledger of its own, with an equal share of this one's limit.
    pub fn new(own: &Backend, config: EngineConfig, ledger: &Ledger) -> Result<Self> {
        let bands = Bands::new(config.grid, job::size())?;
        let memory_limit = ledger.limit() / job::size() as u64;
        let (band, _) =
            job::call(|_| Request::Make { config, memory_limit }, |_| Band::new(own, config, memory_limit))?;
        let status = Status { pass_depth: HALO, ..Status::default() };
        Ok(Self { band, bands, params: StepParams::default(), status })
    }

    /// Has each rank serve the call that is given for it.
    fn call(&mut self, call: impl Fn(usize) -> Call) -> Result<Vec<Reply>> {
        let (own, mut replies) = job::call(|rank| Request::Call(call(rank)), |rank| self.band.serve(call(rank)))?;
        replies.insert(0, own);
        self.status.population = replies.iter().map(|reply| reply.status.population).sum();
        self.status.blocks = replies.iter().map(|reply| reply.status.blocks).sum();
        self.status.memory = replies.iter().map(|reply| reply.status.memory).sum();
        self.status.updates = replies.iter().map(|reply| reply.status.updates).sum();
        Ok(replies)
    }
}

impl Engine for Cluster {
    fn configure(&mut self, params: &StepParams, generation: u64) -> Result<()> {
        params.two_state("a world across ranks")?;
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
            self.call(|_| Call::Step { params: params.clone(), generation, count })?;
            self.status.generation += count;
        }
        Ok(())
    }

    fn status(&self) -> Status {
        self.status
    }

    async fn bounds(&mut self) -> Result<Option<Rect>> {
        Ok(self.call(|_| Call::Bounds)?.iter().filter_map(|reply| reply.bounds).reduce(Rect::union))
    }

    async fn digest(&mut self) -> Result<Digest> {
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
            Edit::Soup(soup) if self.status.population == 0 => {
                let outcome = self.call(|_| Call::FillRandom(soup)).map(drop);
                blocks::empty_unless_done(self, outcome).await
            }
            edit => blocks::edit(self, edit, task).await,
        }
    }

    async fn sample(&mut self, sample_grid: SampleGrid, alive_colour: Rgb) -> Result<Samples> {
        let mut samples = sample_grid.blank();
        for reply in self.call(|_| Call::Sample { sample_grid, alive_colour })? {
            for (sample, part) in samples.iter_mut().zip(reply.samples) {
                *sample = sample.joined(part);
            }
        }
        Ok(Samples::Host(samples))
    }
}

impl BlockAccess for Cluster {
    fn cell_format(&self) -> CellFormat {
        self.band.engine.cell_format()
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
            found.extend(unpack(&reply.blocks, self.cell_format())?);
        }
        Ok(coords.iter().map(|coord| found.remove(coord).unwrap_or_default()).collect())
    }

    async fn write(&mut self, blocks: &[(TileCoord, Block)]) -> Result<()> {
        let bands = self.bands;
        let cell_format = self.cell_format();
        self.call(|rank| Call::Write(pack(blocks.iter().filter(|(coord, _)| bands.owns(rank, *coord)), cell_format)))?;
        Ok(())
    }
}
