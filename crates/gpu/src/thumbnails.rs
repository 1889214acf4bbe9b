//! The thumbnails of a store's tiles, which are kept on the GPU, and the far views that are made of them.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, UVec2};
use rustc_hash::FxHashMap;
use teralife_core::error::Result;
use teralife_core::pattern::SIDE_SHIFT;
use teralife_engine::sample::{THUMBNAIL_SHIFT, THUMBNAIL_SIDE, Thumbnail};
use teralife_engine::tiled::{Slot, SlotAndCoord};
use teralife_engine::{SampleGrid, Samples};
use teralife_shaders::{self as shaders, shared};

use crate::bits::records::records;
use crate::device::{Gpu, GpuArray, INPUT, OUTPUT, Shader, Submission, UNIFORM};
use crate::samples::{Drawing, blank, corner};

const _: () = assert!(THUMBNAIL_SIDE == 4, "far.wgsl counts on it");

const FAR: Shader = Shader {
    name: "far",
    constants: |_| {},
    files: &[shared::SAMPLE, shared::FAR, shaders::FAR],
    bindings: &[UNIFORM, OUTPUT, OUTPUT, INPUT, INPUT],
};

const FAR_TALLIES: Shader = Shader {
    name: "far-tallies",
    constants: |_| {},
    files: &[shared::SAMPLE, shared::FAR, shared::WIDE, shaders::FAR_TALLIES],
    bindings: &[UNIFORM, OUTPUT, OUTPUT],
};

records! {
    FarParams {
        size: [u32; 2],
        /// A sample stands for a square of 2^this of a thumbnail's samples a side.
        shift: u32,
        padding: u32,
    }

    FarJob {
        /// Where the tile's first sample goes.
        corner: [i32; 2],
        slot: u32,
        tally: u32,
    }

    /// Red, green and blue, each times the coverage, and that. A sum has two words.
    FarTally {
        /// The index of the sample that it is for.
        sample: u32,
        low: [u32; 4],
        high: [u32; 4],
    }
}

/// They go by parity, and then by slot.
#[derive(Default)]
pub struct Thumbnails([Option<GpuArray>; 2]);

impl Thumbnails {
    /// See `Store::renew_thumbnails`. `draw` records the store's own shader.
    pub async fn renew(
        &mut self,
        gpu: &Arc<Gpu>,
        parity: usize,
        slots: &[Slot],
        draw: impl FnOnce(&mut Submission<'_>, Drawing<'_>),
    ) -> Result<()> {
        let Some(needed) = slots.iter().max().map(|&slot| slot as usize + 1) else { return Ok(()) };
        let mut submission = Submission::new(gpu, "thumbnails");
        let kept = &mut self.0[parity];
        // The old ones must outlive the submission that copies them.
        let mut old = None;
        if kept.as_ref().is_none_or(|kept| kept.length::<Thumbnail>() < needed) {
            let grown = GpuArray::new::<Thumbnail>(gpu, needed + needed / 4).await?;
            if let Some(kept) = kept {
                grown.copy_from(kept, &mut submission);
            }
            old = kept.replace(grown);
        }
        if let Some(samples) = kept {
            // They lie one below the other, as in a picture that is a thumbnail wide.
            let side = THUMBNAIL_SIDE as u32;
            let tiles = slots.iter().map(|&slot| (slot, IVec2::Y * (slot * side) as i32)).collect();
            let size = UVec2::new(side, needed as u32 * side);
            draw(&mut submission, Drawing { tiles, shift: THUMBNAIL_SHIFT, samples, size });
        }
        submission.submit();
        drop(old);
        Ok(())
    }

    /// See `Store::sample_thumbnails`.
    pub async fn sample(
        &self,
        gpu: &Arc<Gpu>,
        parity: usize,
        tiles: &[SlotAndCoord],
        sample_grid: SampleGrid,
    ) -> Result<Samples> {
        let (samples, mut submission) = blank(gpu, sample_grid).await?;
        if let Some(thumbnails) = self.0[parity].as_ref().filter(|_| !tiles.is_empty()) {
            let (jobs, tallies) = plan(tiles, sample_grid);
            let params =
                FarParams { size: sample_grid.size().into(), shift: sample_grid.shift - THUMBNAIL_SHIFT, padding: 0 };
            let buffers = [
                gpu.buffer_from("far", &[params]),
                gpu.buffer_from("tallies", &tallies),
                gpu.buffer_from("jobs", &jobs),
            ];
            let [params, tally_list, job_list] = buffers.each_ref().map(wgpu::Buffer::as_entire_binding);
            let resources = [params, samples.binding(), tally_list, job_list, thumbnails.binding()];
            submission.run(&FAR, &resources, jobs.len() << (2 * SIDE_SHIFT.saturating_sub(sample_grid.shift)));
            submission.run(&FAR_TALLIES, &resources[..3], tallies.len());
        }
        submission.submit();
        Ok(Samples::Device(Box::new(samples)))
    }
}

/// Gives each square that spans several tiles a tally. The first tally is for none, because a binding cannot be empty.
fn plan(tiles: &[SlotAndCoord], sample_grid: SampleGrid) -> (Vec<FarJob>, Vec<FarTally>) {
    let mut jobs = Vec::with_capacity(tiles.len());
    let mut tallies = vec![FarTally::zeroed()];
    let mut numbers = FxHashMap::default();
    let size = sample_grid.size();
    for &(slot, coord) in tiles {
        let corner = corner(sample_grid, coord);
        let mut tally = 0;
        if sample_grid.shift > SIDE_SHIFT {
            let sample = corner.y as u32 * size.x + corner.x as u32;
            tally = *numbers.entry(sample).or_insert_with(|| {
                tallies.push(FarTally { sample, ..Zeroable::zeroed() });
                tallies.len() as u32 - 1
            });
        }
        jobs.push(FarJob { corner: corner.into(), slot, tally });
    }
    (jobs, tallies)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bits::records::assert_twins;

    #[test]
    fn every_record_is_laid_out_as_its_twin() {
        assert_twins(LAYOUTS, &[wgpu::naga::front::wgsl::parse_str(&FAR.source()).unwrap()]);
    }
}
