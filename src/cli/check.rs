//! `teralife check`: compare each engine on this machine with the reference.

use super::Exit;
use super::console::{notice, progress_bar, say};
use crate::engine::check::trial;
use crate::engine::gpu::{self, DRIVER_ADVICE, Gpu, Tuning};
use crate::engine::{Backend, Cpu};
use crate::error::Result;

/// Each of the three topologies, with and without colour, four times.
const TRIALS: u64 = 24;

pub fn check(adapter: Option<&str>) -> Result<Exit> {
    let mut backends = Vec::new();
    for adapter in if adapter.is_some() { vec![gpu::choose(gpu::adapters(), adapter)?] } else { gpu::adapters() } {
        let gpu = Gpu::with_limits(adapter.limits(), adapter)?;
        let tuning = Tuning::for_adapter(&gpu);
        backends.push((String::new(), Backend::Gpu(gpu.clone(), tuning)));
        backends.push((", tiny pages".into(), Backend::Gpu(gpu.clone(), Tuning { page_tiles: 2, ..tuning })));
        // Trials are small worlds, which would not get the variants for large ones.
        for variant in tuning.variants_of_larger_worlds() {
            backends.push((format!(", kernel {variant}"), Backend::Gpu(gpu.clone(), tuning.only(variant))));
        }
    }
    if backends.is_empty() {
        notice(format!("there is no GPU to check: {DRIVER_ADVICE}"));
    }
    backends.extend(Cpu::every_level(None)?.into_iter().map(|cpu| (String::new(), Backend::Cpu(cpu))));

    let mut exit = Exit::Done;
    for (detail, backend) in backends {
        let mut seeds = progress_bar(TRIALS, "trials").wrap_iter(0..TRIALS);
        let difference = seeds.find_map(|seed| trial(&backend, seed).unwrap_or_else(|error| Some(error.to_string())));
        drop(seeds);
        match difference {
            None => say!("ok      {backend}{detail}: {TRIALS} trials equal the reference")?,
            Some(difference) => {
                say!("FAILED  {backend}{detail}: {difference}")?;
                exit = Exit::Failed;
            }
        }
    }
    Ok(exit)
}
