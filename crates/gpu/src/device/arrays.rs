//! Large buffers and textures that are wanted for every frame. Making them anew would take longer than filling them.

use std::sync::Arc;

use bytemuck::Pod;
use glam::UVec2;
use parking_lot::Mutex;
use teralife_core::error::{Error, Result};
use wgpu::{TextureFormat, TextureUsages};

use super::gpu::Gpu;
use super::resources::{Owned, Resource};
use super::submission::Submission;

/// Sizes are rounded up, so that what was made for one view serves the next.
const PICTURE_STEP: u32 = 256;
const ARRAY_STEP: u64 = 256 << 10;

/// One is idle when nobody else holds it. Work is done in order, so it can then be used again at once.
pub(super) struct Spares<T: Resource>(Mutex<Vec<Arc<Owned<T>>>>);

impl<T: Resource> Default for Spares<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Resource> Spares<T> {
    /// `size_if_fit` gives the size of one that would do. The smallest such is taken, or else a new one is made.
    async fn take(
        &self,
        gpu: &Gpu,
        size_if_fit: impl Fn(&T) -> Option<u64>,
        make: impl FnOnce() -> T,
    ) -> Result<Arc<Owned<T>>> {
        {
            let mut all = self.0.lock();
            let idle = all.iter().filter(|spare| Arc::strong_count(spare) == 1);
            let fit = idle.filter_map(|spare| Some((size_if_fit(spare)?, spare))).min_by_key(|&(size, _)| size);
            if let Some((_, spare)) = fit {
                return Ok(spare.clone());
            }
            all.retain(|spare| Arc::strong_count(spare) > 1);
        }
        let new = Arc::new(gpu.allocating(|| Owned(make())).await?);
        self.0.lock().push(new.clone());
        Ok(new)
    }
}

/// Values in a GPU's memory.
pub struct GpuArray {
    pub gpu: Arc<Gpu>,
    buffer: Arc<Owned<wgpu::Buffer>>,
    bytes: u64,
}

impl GpuArray {
    /// It may hold anything at first.
    pub async fn new<T: Pod>(gpu: &Arc<Gpu>, length: usize) -> Result<Self> {
        let bytes = length as u64 * size_of::<T>() as u64;
        let limits = gpu.device.limits();
        let largest = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        if bytes > largest {
            return Err(Error::GpuFull(format!("{} has no buffer of {bytes} bytes", gpu.name())));
        }
        let size_if_fit = |buffer: &wgpu::Buffer| Some(buffer.size()).filter(|&size| size >= bytes);
        let make = || gpu.storage("array", bytes.max(1).next_multiple_of(ARRAY_STEP).min(largest) as usize);
        Ok(Self { buffer: gpu.spare_buffers.take(gpu, size_if_fit, make).await?, gpu: gpu.clone(), bytes })
    }

    pub async fn of<T: Pod>(gpu: &Arc<Gpu>, values: &[T]) -> Result<Self> {
        let array = Self::new::<T>(gpu, values.len()).await?;
        gpu.queue.write_buffer(&array.buffer, 0, bytemuck::cast_slice(values));
        Ok(array)
    }

    pub fn clear(&self, submission: &mut Submission<'_>) {
        submission.encoder().clear_buffer(&self.buffer, 0, Some(self.bytes));
    }

    /// Fills its start from a shorter one.
    pub fn copy_from(&self, other: &Self, submission: &mut Submission<'_>) {
        submission.encoder().copy_buffer_to_buffer(&other.buffer, 0, &self.buffer, 0, other.bytes);
    }

    pub fn length<T>(&self) -> usize {
        self.bytes as usize / size_of::<T>()
    }

    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        let size = wgpu::BufferSize::new(self.bytes);
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.buffer, offset: 0, size })
    }

    pub async fn to_host<T: Pod>(&self) -> Result<Vec<T>> {
        Submission::new(&self.gpu, "read array")
            .request(&self.buffer, 0..self.bytes)
            .finish(&self.gpu, <[T]>::to_vec)
            .await
    }
}

impl Gpu {
    /// An `Rgba8Unorm` storage texture of at least this size, which may hold anything.
    pub async fn picture(&self, size: UVec2) -> Result<Arc<Owned<wgpu::Texture>>> {
        let size_if_fit = |texture: &wgpu::Texture| {
            let own = UVec2::new(texture.width(), texture.height());
            own.cmpge(size).all().then(|| own.as_u64vec2().element_product())
        };
        let longest = self.device.limits().max_texture_dimension_2d;
        let rounded = size.map(|side| side.next_multiple_of(PICTURE_STEP).min(longest).max(side));
        let make = || self.texture("picture", rounded, TextureFormat::Rgba8Unorm, TextureUsages::STORAGE_BINDING);
        self.spare_pictures.take(self, size_if_fit, make).await
    }
}
