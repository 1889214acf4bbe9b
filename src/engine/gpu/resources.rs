//! Making buffers and textures, and reading them back.

use std::sync::mpsc::{Receiver, channel};

use bytemuck::Pod;
use glam::UVec2;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::device::{Gpu, failed};
use crate::error::Result;

/// A copy on its way to the host.
pub struct Readback {
    staging: wgpu::Buffer,
    submission: wgpu::SubmissionIndex,
    mapped: Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Readback {
    /// Submits `encoder`, which must fill `staging`.
    pub fn start(gpu: &Gpu, encoder: wgpu::CommandEncoder, staging: wgpu::Buffer) -> Self {
        let submission = gpu.submit(encoder);
        let (sender, mapped) = channel();
        staging.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
        Self { staging, submission, mapped }
    }

    pub fn finish<T: Pod, R>(self, gpu: &Gpu, read: impl FnOnce(&[T]) -> R) -> Result<R> {
        gpu.wait(self.submission)?;
        self.mapped.recv().map_err(failed)?.map_err(failed)?;
        let bytes = self.staging.get_mapped_range(..).map_err(failed)?;
        Ok(read(bytemuck::cast_slice(&bytes)))
    }
}

impl Gpu {
    /// Filled with zeros.
    pub fn buffer(&self, size: usize, usage: BufferUsages) -> wgpu::Buffer {
        let descriptor = wgpu::BufferDescriptor { label: None, size: size as u64, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    pub fn storage(&self, size: usize) -> wgpu::Buffer {
        self.buffer(size, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
    }

    pub fn staging(&self, size: usize) -> wgpu::Buffer {
        self.buffer(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST)
    }

    /// A buffer that shaders can bind as storage or as a uniform.
    pub fn filled<T: Pod>(&self, items: &[T]) -> wgpu::Buffer {
        let buffer =
            self.buffer(size_of_val(items), BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(items));
        buffer
    }

    /// Filled with zeros. Shaders can read and write it, or with `RENDER_ATTACHMENT` draw on it.
    pub fn texture(&self, size: UVec2, format: TextureFormat, usage: TextureUsages) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST,
            view_formats: &[],
        })
    }

    /// A texture of one word a texel.
    pub fn words(&self, size: UVec2) -> wgpu::Texture {
        self.texture(size, TextureFormat::R32Uint, TextureUsages::STORAGE_BINDING)
    }

    pub fn words_from<T: Pod>(&self, size: UVec2, texels: &[T]) -> wgpu::Texture {
        let texture = self.words(size);
        self.write_texture(&texture, texels);
        texture
    }

    pub fn write_texture<T: Pod>(&self, texture: &wgpu::Texture, texels: &[T]) {
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(texture.width() * size_of::<T>() as u32),
            ..Default::default()
        };
        self.queue.write_texture(texture.as_image_copy(), bytemuck::cast_slice(texels), layout, texture.size());
    }

    /// Submits `encoder`, and then reads `buffer`.
    pub fn read_buffer<T: Pod, R>(
        &self,
        mut encoder: wgpu::CommandEncoder,
        buffer: &wgpu::Buffer,
        read: impl FnOnce(&[T]) -> R,
    ) -> Result<R> {
        let staging = self.staging(buffer.size() as usize);
        encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, None);
        Readback::start(self, encoder, staging).finish(self, read)
    }

    /// The texels row by row, without the padding that a copy needs.
    pub fn read_texture<T: Pod>(&self, texture: &wgpu::Texture) -> Result<Vec<T>> {
        let width = texture.width() as usize;
        let padded = (width * size_of::<T>()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let staging = self.staging(padded * texture.height() as usize);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded as u32), ..Default::default() };
        let mut encoder = self.encoder();
        let destination = wgpu::TexelCopyBufferInfo { buffer: &staging, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        Readback::start(self, encoder, staging).finish(self, |texels: &[T]| {
            texels.chunks(padded / size_of::<T>()).map(|row| &row[..width]).collect::<Vec<_>>().concat()
        })
    }

    /// Binds resources in the order given.
    pub fn bind(&self, layout: &wgpu::BindGroupLayout, resources: &[wgpu::BindingResource<'_>]) -> wgpu::BindGroup {
        let entry = |(binding, resource): (u32, &_)| wgpu::BindGroupEntry { binding, resource: Clone::clone(resource) };
        let entries: Vec<_> = (0..).zip(resources).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// Compiles one of our own shaders. `TERALIFE_SHADERS` names a folder to leave the whole text in.
    pub fn shader(&self, name: &str, source: String) -> wgpu::ShaderModule {
        if let Some(folder) = std::env::var_os("TERALIFE_SHADERS") {
            _ = std::fs::write(std::path::Path::new(&folder).join(format!("{name}.wgsl")), &source);
        }
        let descriptor =
            wgpu::ShaderModuleDescriptor { label: Some(name), source: wgpu::ShaderSource::Wgsl(source.into()) };
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
        // SAFETY: every loop in these shaders ends, by a constant count or by running out of set bits.
        unsafe { self.device.create_shader_module_trusted(descriptor, checks) }
    }

    /// With no layout, the shader's own bindings make one.
    pub fn compute_pipeline(
        &self,
        name: &str,
        source: String,
        layout: Option<&wgpu::PipelineLayout>,
    ) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(name),
            layout,
            module: &self.shader(name, source),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    }
}

pub fn view(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&Default::default())
}
