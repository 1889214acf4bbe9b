//! Checking and timing every candidate for the GPU's step kernels at once.

use pollster::FutureExt;
use serde::Serialize;
use teralife_core::colour::Scheme;
use teralife_core::error::Result;
use teralife_core::geometry::Topology;

use teralife_engine::Backend;
use teralife_gpu::{Class, GpuBackend, Variant, Work};

use super::workload::soup;
use super::{generations_to_time, medians, time_step};

/// A small, a medium and a large world.
pub const TUNING_SIDES: [u32; 3] = [1024, 4096, 16384];

#[derive(Serialize)]
pub struct Entrant {
    #[serde(skip)]
    pub variant: Variant,
    pub name: String,
    /// Why it cannot be used. Then it is not timed.
    pub fault: Option<String>,
    /// Its rate for each of `TUNING_SIDES`, or zero where it is no candidate.
    pub cell_updates_per_second: [f64; 3],
}

/// Every candidate for this work, not yet timed.
pub fn entrants(gpu: &GpuBackend, work: Work) -> Result<Vec<Entrant>> {
    let mut entrants: Vec<Entrant> = Vec::new();
    for class in Class::all().filter(|class| class.work == work) {
        for variant in gpu.candidates(class) {
            if entrants.iter().all(|entrant| entrant.variant != variant) {
                let fault = gpu.check_candidate(class, variant).block_on().err().map(|error| error.to_string());
                gpu.gpu().check()?;
                entrants.push(Entrant { variant, name: variant.to_string(), fault, cell_updates_per_second: [0.0; 3] });
            }
        }
    }
    Ok(entrants)
}

/// Times a class's candidates in turns, and gives the fastest, if any is sound.
pub fn race(gpu: &GpuBackend, class: Class, entrants: &mut [Entrant], quick: bool) -> Result<Option<Variant>> {
    let size = class.size as usize;
    let scheme = if class.work == Work::Colours { Scheme::Hybrid } else { Scheme::Black };
    let candidates = gpu.candidates(class);
    let mut runners: Vec<&mut Entrant> = entrants.iter_mut().collect();
    runners.retain(|entrant| entrant.fault.is_none() && candidates.contains(&entrant.variant));

    let new_world = |variant| {
        let mut world = soup(gpu.pinned_to(variant).shared(), TUNING_SIDES[size], Topology::Wrap, scheme)?;
        world.set_rule(class.work.typical_rule().rule()).block_on().map(|_| world)
    };
    let Some(first) = runners.first() else { return Ok(None) };
    // With more, the soup would fall asleep.
    let generations = generations_to_time(&mut new_world(first.variant)?, 2048)?;
    let rates = medians(quick, || {
        let mut rates = Vec::new();
        for entrant in &runners {
            let mut world = new_world(entrant.variant)?;
            let seconds = time_step(&mut world, generations)?;
            rates.push(world.updates() as f64 / seconds);
        }
        Ok(rates)
    })?;
    for (entrant, rate) in runners.iter_mut().zip(rates) {
        entrant.cell_updates_per_second[size] = rate;
    }
    let fastest =
        runners.iter().max_by(|a, b| a.cell_updates_per_second[size].total_cmp(&b.cell_updates_per_second[size]));
    Ok(fastest.map(|entrant| entrant.variant))
}
