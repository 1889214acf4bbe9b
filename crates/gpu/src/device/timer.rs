//! Measuring, by the GPU's own clock, how long it spends in compute passes.

use pollster::FutureExt;
use teralife_core::error::Result;
use wgpu::BufferUsages;

use super::gpu::Gpu;
use super::submission::Submission;

/// Each pass takes two timestamps, and a query set holds a limited number.
const PASSES_PER_SET: u32 = 256;

#[derive(Default)]
pub struct Timer {
    sets: Vec<wgpu::QuerySet>,
    passes: u32,
}

impl Gpu {
    /// Runs `work`, and gives the time that the GPU spent on its compute passes, if the GPU has a clock.
    pub fn busy_seconds(&self, work: impl FnOnce() -> Result<()>) -> Result<Option<f64>> {
        if self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            *self.timer.lock() = Some(Timer::default());
        }
        let outcome = work();
        let timer = self.timer.lock().take();
        outcome?;
        let Some(timer) = timer else { return Ok(None) };
        let nanoseconds = timer.ticks(self)? as f64 * f64::from(self.queue.get_timestamp_period());
        Ok(Some(nanoseconds / 1e9))
    }
}

impl Timer {
    pub fn next_pass(&mut self, device: &wgpu::Device) -> wgpu::ComputePassTimestampWrites<'_> {
        let first = 2 * (self.passes % PASSES_PER_SET);
        if first == 0 {
            self.sets.push(device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("timestamps"),
                ty: wgpu::QueryType::Timestamp,
                count: 2 * PASSES_PER_SET,
            }));
        }
        self.passes += 1;
        wgpu::ComputePassTimestampWrites {
            query_set: &self.sets[self.sets.len() - 1],
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        }
    }

    fn ticks(&self, gpu: &Gpu) -> Result<u64> {
        let mut total = 0;
        for (earlier_sets, set) in (0..).zip(&self.sets) {
            let timestamps = 2 * PASSES_PER_SET.min(self.passes - earlier_sets * PASSES_PER_SET);
            let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
            let resolved = gpu.buffer("timestamps", timestamps as usize * size_of::<u64>(), usage);
            let mut submission = Submission::new(gpu, "resolve timestamps");
            submission.encoder().resolve_query_set(set, 0..timestamps, &resolved, 0);
            total += submission
                .read(&resolved, |passes: &[[u64; 2]]| {
                    passes.iter().map(|[start, end]| end.saturating_sub(*start)).sum::<u64>()
                })
                .block_on()?;
        }
        Ok(total)
    }
}
