//! Copying from the GPU to the host, through staging buffers that are used again and again.

use std::ops::Range;
use std::time::Duration;

use bytemuck::Pod;
use futures_channel::oneshot::{Receiver, channel};
use glam::UVec2;
use teralife_core::error::Result;
use web_time::Instant;
use wgpu::BufferUsages;

use super::failure::failed;
use super::gpu::Gpu;
use super::resources::Owned;
use super::submission::Submission;

const SMALLEST_STAGING: u64 = 64 << 10;
/// The most memory that idle staging buffers keep. A frame of a film of 1920×1080 fits.
const MOST_IDLE_STAGING: u64 = 9 << 20;

/// The count of dispatches follows the copy.
const COUNT_BYTES: u64 = size_of::<u32>() as u64;

/// A copy that has been submitted, and can be collected later.
pub struct Readback {
    staging: Owned<wgpu::Buffer>,
    bytes: u64,
    dispatches_sent: u32,
    pub submission: wgpu::SubmissionIndex,
    mapped: Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Submission<'_> {
    /// Submits it, followed by a copy of some bytes of `source`.
    pub fn request(self, source: &wgpu::Buffer, range: Range<u64>) -> Readback {
        let bytes = range.end - range.start;
        self.staged(bytes, |encoder, staging| encoder.copy_buffer_to_buffer(source, range.start, staging, 0, bytes))
    }

    /// Submits it, and then reads all of `buffer`.
    pub async fn read<T: Pod, R>(self, buffer: &wgpu::Buffer, read: impl FnOnce(&[T]) -> R) -> Result<R> {
        let gpu = self.gpu;
        self.request(buffer, 0..buffer.size()).finish(gpu, read).await
    }

    /// Submits it, waits, and fails unless all the work so far has run.
    pub async fn prove(self) -> Result<()> {
        let gpu = self.gpu;
        self.staged(0, |_, _| {}).finish(gpu, |_: &[u32]| {}).await
    }

    /// `fill` must record the copy of `bytes` to the start of a staging buffer.
    fn staged(mut self, bytes: u64, fill: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer)) -> Readback {
        // This also makes the count differ from any that the staging buffer holds already.
        self.tick();
        log::trace!("reading back {bytes} bytes after \"{}\"", self.label);
        let gpu = self.gpu;
        let staging = gpu.staging(bytes + COUNT_BYTES);
        fill(self.encoder(), &staging);
        self.encoder().copy_buffer_to_buffer(&gpu.dispatches.run, 0, &staging, bytes, COUNT_BYTES);
        let (submission, dispatches_sent) = self.send();
        let (sender, mapped) = channel();
        staging.map_async(wgpu::MapMode::Read, ..bytes + COUNT_BYTES, move |outcome| _ = sender.send(outcome));
        Readback { staging, bytes, dispatches_sent, submission, mapped }
    }
}

impl Readback {
    /// Waits for the copy, and lends it to `read`. Fails if any work before it has not run.
    pub async fn finish<T: Pod, R>(mut self, gpu: &Gpu, read: impl FnOnce(&[T]) -> R) -> Result<R> {
        let outcome = match self.mapped.try_recv().map_err(failed)? {
            Some(outcome) => outcome,
            None => {
                gpu.poll(self.submission)?;
                self.mapped.await.map_err(failed)?
            }
        };
        gpu.check()?;
        outcome.map_err(failed)?;
        let mapped = self.staging.get_mapped_range(..self.bytes + COUNT_BYTES).map_err(failed)?;
        let (copy, count) = mapped.split_at(self.bytes as usize);
        let result = (count == self.dispatches_sent.to_le_bytes()).then(|| read(bytemuck::cast_slice(copy)));
        drop(mapped);
        self.staging.unmap();
        gpu.keep_staging(self.staging);
        result.ok_or_else(|| gpu.distrust("it has dropped some of its work"))
    }
}

impl Gpu {
    /// The time that even an empty read-back takes, if that is more than a frame or two. In Firefox it is 100 ms.
    pub async fn lag(&self) -> Result<Option<Duration>> {
        const NOTICEABLE: Duration = Duration::from_millis(40);
        let mut shortest = Duration::MAX;
        // The first also compiles a shader.
        for _ in 0..4 {
            let started = Instant::now();
            Submission::new(self, "lag").prove().await?;
            shortest = shortest.min(started.elapsed());
            if shortest < NOTICEABLE {
                return Ok(None);
            }
        }
        Ok(Some(shortest))
    }

    /// The smallest idle staging buffer of at least `bytes`, or a new one.
    fn staging(&self, bytes: u64) -> Owned<wgpu::Buffer> {
        let mut idle = self.idle_staging.lock();
        if let Some(position) = idle.iter().position(|buffer| buffer.size() >= bytes) {
            return idle.remove(position);
        }
        // Rounding up lets it serve the next copy, which is often a little larger.
        let size = if bytes <= MOST_IDLE_STAGING {
            (bytes - COUNT_BYTES).next_power_of_two().max(SMALLEST_STAGING) + COUNT_BYTES
        } else {
            bytes
        };
        Owned(self.buffer("staging", size as usize, BufferUsages::MAP_READ | BufferUsages::COPY_DST))
    }

    fn keep_staging(&self, buffer: Owned<wgpu::Buffer>) {
        let mut idle = self.idle_staging.lock();
        idle.push(buffer);
        idle.sort_by_key(|buffer| buffer.size());
        while idle.iter().map(|buffer| buffer.size()).sum::<u64>() > MOST_IDLE_STAGING {
            idle.pop();
        }
    }

    /// The texels of a texture's corner, row by row, without the padding that a copy needs.
    pub async fn read_texture<T: Pod>(&self, texture: &wgpu::Texture, size: UVec2) -> Result<Vec<T>> {
        let width = size.x as usize;
        let row_bytes = (width * size_of::<T>()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let bytes = row_bytes as u64 * u64::from(size.y);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes as u32), ..Default::default() };
        Submission::new(self, "read texture")
            .staged(bytes, |encoder, buffer| {
                let destination = wgpu::TexelCopyBufferInfo { buffer, layout };
                encoder.copy_texture_to_buffer(
                    texture.as_image_copy(),
                    destination,
                    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
                );
            })
            .finish(self, |padded: &[T]| {
                let mut texels = Vec::with_capacity(width * size.y as usize);
                for row in padded.chunks(row_bytes / size_of::<T>()) {
                    texels.extend_from_slice(&row[..width]);
                }
                texels
            })
            .await
    }
}
