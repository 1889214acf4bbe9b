//! `teralife check`: compare each engine on this machine with the reference.

use super::Exit;
use super::console::{notice, progress_bar, say};
use crate::engine::check::trial;
use crate::engine::gpu::GpuBackend;
use crate::engine::{Backend, Cpu};
use crate::error::Result;
use crate::gpu::{self, AdapterChoice, Gpu, driver_advice};

/// Each of the three topologies, with and without colour, four times.
const TRIALS: u64 = 24;

pub fn check(choice: &AdapterChoice) -> Result<Exit> {
    let mut backends = Vec::new();
    for adapter in if choice.is_explicit() { vec![choice.pick(&gpu::adapters())?] } else { gpu::distinct_adapters() } {
        let gpu = GpuBackend::new(Gpu::open(adapter)?)?;
        backends.push((String::new(), Backend::Gpu(gpu.clone())));
        backends.push((", tiny pages".into(), Backend::Gpu(gpu.with_page_tiles(2))));
    }
    if backends.is_empty() {
        notice(format!("there is no GPU to check: {}", driver_advice()));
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
