//! Sampling a world for a picture. The samples stay on the GPU, where they can be shaded.

use std::sync::Arc;

use async_trait::async_trait;
use glam::{IVec2, UVec2};
use teralife_core::error::Result;
use teralife_core::geometry::TileCoord;
use teralife_core::pattern::block_rect;
use teralife_engine::tiled::{Slot, SlotAndCoord};
use teralife_engine::{DeviceSamples, Sample, SampleGrid, Samples};

use crate::device::{Gpu, GpuArray, Submission};

#[async_trait(?Send)]
impl DeviceSamples for GpuArray {
    async fn read(&self) -> Result<Vec<Sample>> {
        self.to_host().await
    }
}

/// What a store is asked to sample.
pub struct Drawing<'a> {
    /// Each comes with the place of its first sample, which may be outside.
    pub tiles: Vec<(Slot, IVec2)>,
    /// A sample stands for a square of 2^this cells a side.
    pub shift: u32,
    /// They lie row by row.
    pub samples: &'a GpuArray,
    pub size: UVec2,
}

/// The place in a grid of the sample that has a tile's first cell.
pub fn corner(sample_grid: SampleGrid, coord: TileCoord) -> IVec2 {
    ((block_rect(coord).min >> sample_grid.shift) - sample_grid.area.min).as_ivec2()
}

/// Gives empty samples, and the submission that empties them.
pub async fn blank(gpu: &Arc<Gpu>, sample_grid: SampleGrid) -> Result<(GpuArray, Submission<'_>)> {
    let samples = GpuArray::new::<Sample>(gpu, sample_grid.area.area() as usize).await?;
    let mut submission = Submission::new(gpu, "sample");
    samples.clear(&mut submission);
    Ok((samples, submission))
}

/// See `Store::sample`. `draw` records the store's own shader.
pub async fn sample(
    gpu: &Arc<Gpu>,
    tiles: &[SlotAndCoord],
    sample_grid: SampleGrid,
    draw: impl FnOnce(&mut Submission<'_>, Drawing<'_>),
) -> Result<Samples> {
    let (samples, mut submission) = blank(gpu, sample_grid).await?;
    let tiles = tiles.iter().map(|&(slot, coord)| (slot, corner(sample_grid, coord))).collect();
    draw(&mut submission, Drawing { tiles, shift: sample_grid.shift, samples: &samples, size: sample_grid.size() });
    submission.submit();
    Ok(Samples::Device(Box::new(samples)))
}
