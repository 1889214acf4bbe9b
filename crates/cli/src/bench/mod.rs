//! Benchmarks of this machine, each beside its baselines in the same run.

mod census;
mod film;
mod golly;
mod hashlife;
mod textbook;
mod tune;
mod workload;

use std::time::{Duration, Instant};

pub use census::{CensusTiming, YOUNG_GENERATIONS, census};
pub use film::{FilmTiming, films};
pub use golly::{Loading, loading};
pub use hashlife::{LongRun, LongRunTiming, long_runs};
use pollster::FutureExt;
use serde::Serialize;
use teralife_core::cpu::Cpu;
use teralife_core::error::Result;
use teralife_cpu::CpuBackend;
use teralife_engine::{Backend, SharedBackend};
use teralife_gpu::GpuBackend;
use teralife_gpu::device::Gpu;
use teralife_world::World;
pub use textbook::Textbook;
pub use tune::{Entrant, TUNING_SIDES, entrants, race};
pub use workload::{Tier, Workload, workloads};

use self::golly::Golly;

/// Rounds go on until they have taken this long, within these counts.
const ENOUGH_SECONDS: f64 = 6.0;
const ROUNDS: std::ops::RangeInclusive<usize> = 5..=11;
/// Golly leaves all cores but one idle, and a virtual machine can take this long to get them back.
const WARM_UP: Duration = Duration::from_millis(1500);

/// Benchmarks of a GPU also use its own clock, and run the textbook's shader on it.
pub fn gpu_of(backend: &SharedBackend) -> Option<&GpuBackend> {
    (&**backend as &dyn std::any::Any).downcast_ref()
}

/// Runs rounds, each of which times every contestant once, and gives each contestant's median.
/// Taking turns keeps their ratios fair on a machine whose speed drifts. `quick` runs one round.
fn medians(quick: bool, mut round: impl FnMut() -> Result<Vec<f64>>) -> Result<Vec<f64>> {
    let started = Instant::now();
    let mut rounds = vec![round()?];
    let wants_more = |done: usize| {
        done < *ROUNDS.start() || done < *ROUNDS.end() && started.elapsed().as_secs_f64() < ENOUGH_SECONDS
    };
    while !quick && wants_more(rounds.len()) {
        rounds.push(round()?);
    }
    let median = |contestant: usize| {
        let mut times: Vec<f64> = rounds.iter().map(|round| round[contestant]).collect();
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    };
    Ok((0..rounds[0].len()).map(median).collect())
}

/// The seconds of a step until the engine has finished, without compiling its shaders.
fn time_step(world: &mut World, generations: u64) -> Result<f64> {
    world.warm_up(generations).block_on()?;
    let started = Instant::now();
    world.run_for(generations).block_on()?;
    Ok(started.elapsed().as_secs_f64())
}

/// The share of a step's time for which the GPU is computing, by its own clock if it has one.
/// Reading that clock takes time too, so this is a run of its own.
fn gpu_share(gpu: &Gpu, world: &mut World, generations: u64) -> Result<Option<f64>> {
    world.warm_up(generations).block_on()?;
    let mut whole = 0.0;
    let busy = gpu.busy_seconds(|| {
        let started = Instant::now();
        world.run_for(generations).block_on()?;
        whole = started.elapsed().as_secs_f64();
        Ok(())
    })?;
    Ok(busy.map(|busy| (busy / whole).min(1.0)))
}

/// Steps new worlds until one ends after `warm`, and gives that with its seconds.
fn take_turn(warm: Instant, generations: u64, mut make: impl FnMut() -> Result<World>) -> Result<(World, f64)> {
    loop {
        let mut world = make()?;
        let seconds = time_step(&mut world, generations)?;
        if Instant::now() >= warm {
            return Ok((world, seconds));
        }
    }
}

#[derive(Serialize)]
pub struct Measurement {
    pub workload: String,
    pub engine: String,
    pub generations: u64,
    pub seconds: f64,
    /// The parts of `seconds` in which the GPU was computing, and in which it was not, where it has a clock.
    pub gpu_seconds: Option<f64>,
    pub host_seconds: Option<f64>,
    /// Only cells that were really stepped count.
    pub cell_updates_per_second: f64,
    /// The textbook shader's rate on the same GPU, for a dense workload.
    pub textbook_cell_updates_per_second: Option<f64>,
    /// QuickLife's seconds, or under a rule that it lacks those of Golly's algorithm for that.
    pub quicklife_seconds: Option<f64>,
    pub digest: String,
    /// Whether the digest is the known one, or else the first engine's, and the population is Golly's.
    pub correct: bool,
}

/// A world to time, and what to compare the engines with.
struct Contest<'a> {
    name: &'a str,
    generations: u64,
    digest: Option<&'a str>,
    golly: Option<Golly>,
    textbook: Option<&'a Textbook<'a>>,
}

/// Finds how many generations of a user's world are enough to time on a backend.
pub fn generations_for(world: &mut World, backend: &SharedBackend) -> Result<u64> {
    generations_to_time(&mut world.duplicate_on(backend.clone()).block_on()?, 1 << 20)
}

/// Times a user's world on each backend.
pub fn measure_world(
    name: &str,
    world: &mut World,
    generations: u64,
    backends: &[SharedBackend],
    quick: bool,
) -> Result<Vec<Measurement>> {
    let copy = |backend: &SharedBackend| world.duplicate_on(backend.clone()).block_on();
    Contest { name, generations, digest: None, golly: None, textbook: None }.measure(backends, quick, copy)
}

/// Enough for a tenth of a second, or else `most`.
fn generations_to_time(world: &mut World, most: u64) -> Result<u64> {
    let mut generations = world.status().pass_depth;
    while generations < most && time_step(world, generations)? < 0.1 {
        generations *= 2;
    }
    Ok(generations)
}

impl Workload {
    /// The world at the generation where the clock starts. A software driver would take minutes to reach it.
    fn origin(&self, backends: &[SharedBackend]) -> Result<World> {
        let hardware =
            backends.iter().find(|backend| gpu_of(backend).map(GpuBackend::gpu).is_some_and(|gpu| !gpu.is_software()));
        let mut origin =
            self.world(hardware.cloned().map_or_else(|| Cpu::open(None).map(|cpu| CpuBackend(cpu).shared()), Ok)?)?;
        origin.run_for(self.from).block_on()?;
        Ok(origin)
    }

    pub fn measure(
        &self,
        backends: &[SharedBackend],
        textbook: Option<&Textbook<'_>>,
        quick: bool,
    ) -> Result<Vec<Measurement>> {
        let mut origin = (self.beside_golly || self.from > 0).then(|| self.origin(backends)).transpose()?;
        let golly = origin.as_mut().filter(|_| self.beside_golly).map(Golly::on).transpose()?.flatten();
        let mut origin = origin.filter(|_| self.from > 0);
        let textbook = textbook.filter(|_| self.is_dense());

        let contest =
            Contest { name: self.name, generations: self.generations, digest: Some(self.digest), golly, textbook };
        contest.measure(backends, quick, |backend| match &mut origin {
            Some(origin) => origin.duplicate_on(backend.clone()).block_on(),
            None => self.world(backend.clone()),
        })
    }
}

impl Contest<'_> {
    fn measure(
        &self,
        backends: &[SharedBackend],
        quick: bool,
        mut new_world: impl FnMut(&SharedBackend) -> Result<World>,
    ) -> Result<Vec<Measurement>> {
        let Self { golly, textbook, .. } = self;
        let mut expected = self.digest.map(String::from);

        // A round gives the seconds of each engine, then those of QuickLife, then the textbook's rate.
        let mut ends = vec![Default::default(); backends.len()];
        let mut correct = vec![true; backends.len()];
        let medians = medians(quick, || {
            let quicklife = golly.as_ref().map(|golly| golly.run(self.generations)).transpose()?;
            let warm = Instant::now() + if quicklife.is_some() && !quick { WARM_UP } else { Duration::ZERO };
            let mut times = Vec::new();
            for (index, backend) in backends.iter().enumerate() {
                let (mut world, seconds) = take_turn(warm, self.generations, || new_world(backend))?;
                times.push(seconds);
                let digest = world.live_digest().block_on().map(|digest| digest.to_string())?;
                correct[index] &= digest == *expected.get_or_insert_with(|| digest.clone())
                    && quicklife.is_none_or(|run| run.population == world.status().cell_count());
                ends[index] = (world.updates(), digest);
            }
            times.extend([quicklife.map_or(0.0, |run| run.stepping), textbook.map_or(Ok(0.0), Textbook::rate)?]);
            Ok(times)
        })?;

        let [quicklife, textbook_rate] =
            [0, 1].map(|baseline| Some(medians[backends.len() + baseline]).filter(|&value| value > 0.0));
        let mut rows = Vec::new();
        for (index, (backend, (updates, digest))) in backends.iter().zip(ends).enumerate() {
            let seconds = medians[index];
            let share = match gpu_of(backend).map(GpuBackend::gpu) {
                Some(gpu) => gpu_share(gpu, &mut new_world(backend)?, self.generations)?,
                None => None,
            };
            rows.push(Measurement {
                workload: self.name.into(),
                engine: backend.to_string(),
                generations: self.generations,
                seconds,
                gpu_seconds: share.map(|share| seconds * share),
                host_seconds: share.map(|share| seconds * (1.0 - share)),
                cell_updates_per_second: updates as f64 / seconds,
                textbook_cell_updates_per_second: textbook_rate
                    .filter(|_| gpu_of(backend).map(GpuBackend::gpu).is_some()),
                quicklife_seconds: quicklife,
                digest,
                correct: correct[index],
            });
        }
        Ok(rows)
    }
}
