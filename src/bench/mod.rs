//! Benchmarks of this machine, each beside its baselines in the same run.

mod golly;
mod textbook;
mod tune;
mod workload;

use std::time::Instant;

pub use golly::loading;
use serde::Serialize;
pub use textbook::textbook_rate;
pub use tune::{Entrant, TUNING_SIDES, race};
pub use workload::{Workload, workloads};

use crate::engine::{Backend, Cpu};
use crate::error::Result;
use crate::world::World;

/// A measurement is repeated until it has taken this long, within these counts.
const ENOUGH_SECONDS: f64 = 1.5;
const REPEATS: std::ops::RangeInclusive<usize> = 3..=15;

/// The median of some runs, each of which gives its seconds and something else. `quick` makes one do.
fn median<T>(quick: bool, mut run: impl FnMut() -> Result<(f64, T)>) -> Result<(f64, T)> {
    let (mut runs, started) = (vec![run()?], Instant::now());
    while !quick
        && (runs.len() < *REPEATS.start()
            || runs.len() < *REPEATS.end() && started.elapsed().as_secs_f64() < ENOUGH_SECONDS)
    {
        runs.push(run()?);
    }
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(runs.swap_remove(runs.len() / 2))
}

/// The seconds of a step until the engine has finished, without compiling its shaders.
fn time_step(world: &mut World, generations: u64) -> Result<f64> {
    world.warm_up(generations);
    let started = Instant::now();
    world.step(generations)?;
    Ok(started.elapsed().as_secs_f64())
}

#[derive(Serialize)]
pub struct Measurement {
    pub workload: &'static str,
    pub engine: String,
    pub generations: u64,
    pub seconds: f64,
    /// Only cells that were really stepped count.
    pub cell_updates_per_second: f64,
    pub quicklife_seconds: Option<f64>,
    pub digest: String,
    /// Whether the digest is the known one, and the population is Golly's.
    pub correct: bool,
}

impl Workload {
    pub fn measure(&self, backends: &[Backend], quick: bool) -> Result<Vec<Measurement>> {
        // A software driver would take minutes to reach the start.
        let hardware = backends.iter().find(|backend| backend.gpu().is_some_and(|gpu| !gpu.is_software()));
        let mut origin = self.world(hardware.cloned().map_or_else(|| Cpu::open(None).map(Backend::Cpu), Ok)?)?;
        origin.step(self.from)?;
        let golly = if self.beside_golly { golly::step(&mut origin, self.generations, quick)? } else { None };
        let mut origin = self.is_slow_to_make().then_some(origin);

        let measure = |backend: &Backend| {
            let (seconds, (updates, census)) = median(quick, || {
                let mut world = origin
                    .as_mut()
                    .map_or_else(|| self.world(backend.clone()), |origin| origin.duplicate_on(backend.clone()))?;
                Ok((time_step(&mut world, self.generations)?, (world.updates(), world.census()?)))
            })?;
            let digest = census.digest.to_string();
            Ok(Measurement {
                workload: self.name,
                engine: backend.to_string(),
                generations: self.generations,
                seconds,
                cell_updates_per_second: updates as f64 / seconds,
                quicklife_seconds: golly.map(|(seconds, _)| seconds),
                correct: digest == self.digest && golly.is_none_or(|(_, population)| population == census.population),
                digest,
            })
        };
        backends.iter().map(measure).collect()
    }
}
