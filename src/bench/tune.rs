//! Checking and timing one variant of the GPU kernel.

use std::sync::Arc;

use serde::Serialize;

use super::workload::soup;
use super::{medians, time_step};
use crate::colour::Scheme;
use crate::engine::Backend;
use crate::engine::check::trial;
use crate::engine::gpu::{Gpu, Tuning, Variant};
use crate::error::Result;
use crate::geometry::Topology;

/// A small, a medium and a large world.
pub const TUNING_SIDES: [u32; 3] = [1024, 4096, 16384];
/// Each topology twice with no colour, and once with it.
const TRIALS: u64 = 9;

#[derive(Serialize)]
pub struct Entrant {
    #[serde(skip)]
    pub variant: Variant,
    pub name: String,
    /// How it differs from the reference. Then it is not timed.
    pub fault: Option<String>,
    /// For each of `TUNING_SIDES`.
    pub cell_updates_per_second: Vec<f64>,
}

pub fn race(gpu: &Arc<Gpu>, variant: Variant, quick: bool) -> Result<Entrant> {
    let backend = Backend::Gpu(gpu.clone(), Tuning::for_adapter(gpu).only(variant));
    let fault = (0..TRIALS).find_map(|seed| trial(&backend, seed).transpose()).transpose()?;
    let generations = if gpu.is_software() { [256, 64, 16] } else { [1024, 1024, 256] };
    let rate = |size: usize| {
        let mut world = soup(backend.clone(), TUNING_SIDES[size], Topology::Wrap, Scheme::Black)?;
        time_step(&mut world, generations[size]).map(|seconds| world.updates() as f64 / seconds)
    };
    let rates = if fault.is_none() { medians(quick, || (0..3).map(rate).collect())? } else { vec![0.0; 3] };
    Ok(Entrant { variant, name: variant.to_string(), fault, cell_updates_per_second: rates })
}
