//! One world across the ranks of an MPI job, each of which holds a band of rows.
//!
//! Rank 0 runs the program as usual, on an engine that passes each call on to every rank, itself too.

mod band;
mod job;
mod message;

use std::cell::RefCell;

pub use job::MpiJob;
use rustc_hash::FxHashMap;

use self::band::{Bands, HALO, Member};
use self::message::{Reply, Request, pack, unpack};
use super::{Backend, Engine, EngineConfig, Hardware, Opened, Sample, SampleGrid, Samples, StepParams};
use crate::colour::Rgb;
use crate::digest::Stats;
use crate::error::Result;
use crate::geometry::{Point, TileCoord};
use crate::memory::Budget;
use crate::pattern::Block;
use crate::soup::Soup;

thread_local! {
    /// This rank's part. Only the main thread may call MPI.
    static MEMBER: RefCell<Member> = RefCell::default();
}

/// Has every rank open its own hardware. Gives a backend for worlds across them all.
pub fn open(hardware: &Hardware) -> Result<Opened> {
    job::call(|_| Request::open(hardware))?;
    let (own, no_gpu) = MEMBER.with_borrow_mut(|member| (member.backend(), member.no_gpu.take()));
    Ok(Opened { backend: Backend::Cluster(Box::new(own), job::size()), no_gpu })
}

/// The ranks hold one world at a time: that of the newest of these.
pub struct Cluster {
    /// Its budget is that of all ranks together.
    config: EngineConfig,
    is_made: bool,
    /// The population, memory and updates of all ranks, as of their last replies.
    totals: [u64; 3],
}

impl Cluster {
    pub fn new(config: EngineConfig) -> Self {
        Self { config, is_made: false, totals: [0; 3] }
    }

    fn bands(&self) -> Result<Bands> {
        Bands::new(self.config.grid, job::size())
    }

    fn call(&mut self, request: impl Fn(usize) -> Request) -> Result<Vec<Vec<u8>>> {
        if !self.is_made {
            self.bands()?;
            job::call(|_| {
                Request::make(EngineConfig { budget: Budget(self.config.budget.0 / job::size() as u64), ..self.config })
            })?;
            self.is_made = true;
        }
        let replies = job::call(request)?;
        self.totals = [0, 1, 2].map(|total| replies.iter().map(|reply| reply.totals[total]).sum());
        Ok(replies.into_iter().map(|Reply { body, .. }| body).collect())
    }
}

impl Engine for Cluster {
    fn step(&mut self, params: StepParams, generation: &mut u64, count: u64) -> Result<()> {
        self.call(|_| Request::step(params, *generation, count))?;
        *generation += count;
        Ok(())
    }

    fn pass_depth(&self) -> u64 {
        HALO
    }

    fn fill_random(&mut self, soup: &Soup) -> Result<()> {
        self.call(|_| Request::fill_random(soup)).map(drop)
    }

    fn write(&mut self, blocks: &[(TileCoord, Block)]) -> Result<()> {
        let bands = self.bands()?;
        let cell_format = self.config.cell_format;
        self.call(|rank| Request::Write(pack(blocks.iter().filter(|(coord, _)| bands.owns(rank, *coord)), cell_format)))
            .map(drop)
    }

    fn occupied(&self) -> Vec<TileCoord> {
        let replies =
            if self.is_made { job::call(|_| Request::Occupied).unwrap_or_else(job::abort) } else { Vec::new() };
        replies.iter().flat_map(|reply| bytemuck::pod_collect_to_vec::<u8, Point>(&reply.body)).collect()
    }

    fn read(&mut self, coords: &[TileCoord]) -> Result<Vec<Block>> {
        let bands = self.bands()?;
        let mut found = FxHashMap::default();
        let own = |rank: usize| coords.iter().filter(|&&coord| bands.owns(rank, coord)).map(Point::to_array).collect();
        for body in self.call(|rank| Request::Read(own(rank)))? {
            found.extend(unpack(&body, self.config.cell_format)?);
        }
        Ok(coords.iter().map(|coord| found.remove(coord).unwrap_or_default()).collect())
    }

    fn population(&self) -> u64 {
        self.totals[0]
    }

    fn stats(&mut self) -> Result<Stats> {
        self.call(|_| Request::Stats)?.iter().map(|body| message::decode_stats(body)).sum()
    }

    fn sample(&mut self, sample_grid: SampleGrid, alive_colour: Rgb) -> Result<Samples> {
        let mut samples = sample_grid.blank();
        for body in self.call(|_| Request::sample(sample_grid, alive_colour))? {
            let band: Vec<Sample> = bytemuck::pod_collect_to_vec(&body);
            for (sample, part) in samples.iter_mut().zip(band) {
                *sample = sample.joined(part);
            }
        }
        Ok(Samples::Host(samples))
    }

    fn memory(&self) -> u64 {
        self.totals[1]
    }

    fn updates(&self) -> u64 {
        self.totals[2]
    }
}
