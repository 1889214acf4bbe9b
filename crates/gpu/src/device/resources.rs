//! Making buffers, textures and bind groups. Each has a label, which shows in errors and profilers.

use std::ops::Deref;

use bytemuck::Pod;
use glam::UVec2;
use teralife_core::platform::IS_BROWSER;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::gpu::Gpu;

/// A large texture or buffer, whose memory is freed when this is dropped. All work on it must be submitted by then.
/// A browser would keep the memory until it next collects garbage, which a full GPU does not prompt.
#[derive(PartialEq)]
pub struct Owned<T: Resource>(pub T);

pub trait Resource {
    fn free(&self);
}

impl Resource for wgpu::Texture {
    fn free(&self) {
        self.destroy();
    }
}

impl Resource for wgpu::Buffer {
    fn free(&self) {
        self.destroy();
    }
}

impl<T: Resource> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Resource> Drop for Owned<T> {
    fn drop(&mut self) {
        if IS_BROWSER {
            self.0.free();
        }
    }
}

impl Gpu {
    /// Filled with zeros.
    pub fn buffer(&self, label: &str, size: usize, usage: BufferUsages) -> wgpu::Buffer {
        let descriptor =
            wgpu::BufferDescriptor { label: Some(label), size: size as u64, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    pub fn storage(&self, label: &str, size: usize) -> wgpu::Buffer {
        self.buffer(label, size, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
    }

    /// A buffer that shaders can bind as storage or as a uniform.
    pub fn buffer_from<T: Pod>(&self, label: &str, items: &[T]) -> wgpu::Buffer {
        let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let buffer = self.buffer(label, size_of_val(items), usage);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(items));
        buffer
    }

    /// Filled with zeros. Besides `usage`, it can be sampled and copied.
    pub fn texture(&self, label: &str, size: UVec2, format: TextureFormat, usage: TextureUsages) -> wgpu::Texture {
        self.device.create_texture(&texture_descriptor(label, size, format, usage))
    }

    /// A storage texture of one 32-bit word a texel.
    pub fn word_texture(&self, label: &str, size: UVec2) -> wgpu::Texture {
        self.texture(label, size, TextureFormat::R32Uint, TextureUsages::STORAGE_BINDING)
    }

    pub fn write_texture<T: Pod>(&self, texture: &wgpu::Texture, texels: &[T]) {
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(texture.width() * size_of::<T>() as u32),
            ..Default::default()
        };
        self.queue.write_texture(texture.as_image_copy(), bytemuck::cast_slice(texels), layout, texture.size());
    }

    /// Binds resources in the order given.
    pub fn bind(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        resources: &[wgpu::BindingResource<'_>],
    ) -> wgpu::BindGroup {
        let mut entries = Vec::new();
        for (binding, resource) in (0..).zip(resources) {
            entries.push(wgpu::BindGroupEntry { binding, resource: resource.clone() });
        }
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries })
    }
}

pub fn texture_descriptor(
    label: &str,
    size: UVec2,
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST,
        view_formats: &[],
    }
}

pub fn view(label: &str, texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor { label: Some(label), ..Default::default() })
}
