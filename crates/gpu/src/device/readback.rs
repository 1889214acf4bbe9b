//! Copying from the GPU to the host, through staging buffers that are used again and again.

use std::ops::Range;

use bytemuck::Pod;
use futures_channel::oneshot::{Receiver, channel};
use teralife_core::error::Result;
use wgpu::BufferUsages;

use super::failure::failed;
use super::gpu::Gpu;
use super::resources::Owned;

const SMALLEST_STAGING: u64 = 64 << 10;
/// The most memory that idle staging buffers keep.
const MOST_IDLE_STAGING: u64 = 8 << 20;

/// A copy that has been submitted, and can be collected later.
pub struct Readback {
    staging: Owned<wgpu::Buffer>,
    bytes: u64,
    pub submission: wgpu::SubmissionIndex,
    mapped: Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Readback {
    /// Submits `encoder`, followed by a copy of some bytes of `source`.
    pub fn of_buffer(gpu: &Gpu, mut encoder: wgpu::CommandEncoder, source: &wgpu::Buffer, range: Range<u64>) -> Self {
        let bytes = range.end - range.start;
        let staging = gpu.staging(bytes);
        encoder.copy_buffer_to_buffer(source, range.start, &staging, 0, bytes);
        Self::start(gpu, encoder, staging, bytes)
    }

    /// Submits `encoder`, which must fill the first `bytes` of `staging`.
    fn start(gpu: &Gpu, encoder: wgpu::CommandEncoder, staging: Owned<wgpu::Buffer>, bytes: u64) -> Self {
        let submission = gpu.submit(encoder);
        let (sender, mapped) = channel();
        staging.map_async(wgpu::MapMode::Read, ..bytes, move |outcome| _ = sender.send(outcome));
        Self { staging, bytes, submission, mapped }
    }

    /// Waits for the copy, and lends it to `read`.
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
        let result = read(bytemuck::cast_slice(&self.staging.get_mapped_range(..self.bytes).map_err(failed)?));
        self.staging.unmap();
        gpu.keep_staging(self.staging);
        Ok(result)
    }
}

impl Gpu {
    /// The smallest idle staging buffer of at least `bytes`, or a new one.
    fn staging(&self, bytes: u64) -> Owned<wgpu::Buffer> {
        let mut idle = self.idle_staging.lock();
        if let Some(position) = idle.iter().position(|buffer| buffer.size() >= bytes) {
            return idle.remove(position);
        }
        // Rounding up lets it serve the next copy, which is often a little larger.
        let size = if bytes <= MOST_IDLE_STAGING { bytes.next_power_of_two().max(SMALLEST_STAGING) } else { bytes };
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

    /// Submits `encoder`, and then reads all of `buffer`.
    pub async fn read_buffer<T: Pod, R>(
        &self,
        encoder: wgpu::CommandEncoder,
        buffer: &wgpu::Buffer,
        read: impl FnOnce(&[T]) -> R,
    ) -> Result<R> {
        Readback::of_buffer(self, encoder, buffer, 0..buffer.size()).finish(self, read).await
    }

    /// The texels row by row, without the padding that a copy needs.
    pub async fn read_texture<T: Pod>(&self, texture: &wgpu::Texture) -> Result<Vec<T>> {
        let width = texture.width() as usize;
        let row_bytes = (width * size_of::<T>()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let bytes = row_bytes as u64 * u64::from(texture.height());
        let staging = self.staging(bytes);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes as u32), ..Default::default() };
        let mut encoder = self.encoder("read texture");
        let destination = wgpu::TexelCopyBufferInfo { buffer: &staging, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        Readback::start(self, encoder, staging, bytes)
            .finish(self, |padded: &[T]| {
                let mut texels = Vec::with_capacity(width * texture.height() as usize);
                for row in padded.chunks(row_bytes / size_of::<T>()) {
                    texels.extend_from_slice(&row[..width]);
                }
                texels
            })
            .await
    }
}
