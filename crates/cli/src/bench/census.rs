//! The census of a settled soup, beside the stepping of a young one.

use std::time::Instant;

use pollster::FutureExt;
use serde::Serialize;
use teralife_core::colour::Scheme;
use teralife_core::error::Result;
use teralife_core::geometry::Topology;
use teralife_engine::SharedBackend;
use teralife_world::analysis::Census;

use super::workload::soup;
use super::{medians, time_step};

pub const YOUNG_GENERATIONS: u64 = 2000;
/// By then hardly an island is active.
const SETTLED_GENERATION: u64 = 20_000;

#[derive(Serialize)]
pub struct CensusTiming {
    pub side: u32,
    pub objects: u64,
    pub seconds: f64,
    /// The seconds for `YOUNG_GENERATIONS` of the same soup.
    pub stepping_seconds: f64,
}

pub fn census(backend: &SharedBackend, side: u32, quick: bool) -> Result<CensusTiming> {
    let young = || soup(backend.clone(), side, Topology::Wrap, Scheme::Black);
    let mut settled = young()?;
    settled.run_for(SETTLED_GENERATION).block_on()?;
    let mut objects = 0;
    let seconds = medians(quick, || {
        let started = Instant::now();
        objects = Census::of(&mut settled, None).block_on()?.objects();
        Ok(vec![started.elapsed().as_secs_f64(), time_step(&mut young()?, YOUNG_GENERATIONS)?])
    })?;
    Ok(CensusTiming { side, objects, seconds: seconds[0], stepping_seconds: seconds[1] })
}
