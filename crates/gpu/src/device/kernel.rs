//! Compute shaders as they are dispatched.
//!
//! Bind group 0 is always the count of dispatches. Then comes any group that several kernels share, and then a kernel's own.

use teralife_core::error::Result;
use wgpu::{BindingType, BufferBindingType, StorageTextureAccess, TextureFormat};

use super::gpu::Gpu;
use super::prelude::Prelude;

/// The workgroup size of every shader that works through a list of jobs.
pub const JOB_GROUP: usize = 64;

pub const INPUT: BindingType = buffer(BufferBindingType::Storage { read_only: true });
pub const OUTPUT: BindingType = buffer(BufferBindingType::Storage { read_only: false });
pub const UNIFORM: BindingType = buffer(BufferBindingType::Uniform);
pub const OUTPUT_WORDS: BindingType = storage_texture(TextureFormat::R32Uint, StorageTextureAccess::WriteOnly);
pub const WORDS: BindingType = storage_texture(TextureFormat::R32Uint, StorageTextureAccess::ReadWrite);
pub const OUTPUT_PIXELS: BindingType = storage_texture(TextureFormat::Rgba8Unorm, StorageTextureAccess::WriteOnly);

const fn buffer(ty: BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

pub const fn storage_texture(format: TextureFormat, access: StorageTextureAccess) -> BindingType {
    BindingType::StorageTexture { access, format, view_dimension: wgpu::TextureViewDimension::D2 }
}

pub fn layout(device: &wgpu::Device, label: &str, bindings: &[BindingType]) -> wgpu::BindGroupLayout {
    let mut entries = Vec::new();
    for (binding, &ty) in (0..).zip(bindings) {
        entries.push(wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None });
    }
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
}

#[derive(Clone)]
pub struct Kernel {
    pub(super) pipeline: wgpu::ComputePipeline,
    pub own_layout: wgpu::BindGroupLayout,
    /// The number of its own bind group.
    pub(super) own_group: u32,
}

/// A shader that is the same for every world, and binds only a group of its own. Each GPU compiles it once.
pub struct Shader {
    pub name: &'static str,
    /// Adds its constants to a prelude whose groups have `JOB_GROUP` invocations.
    pub constants: fn(&mut Prelude),
    pub files: &'static [&'static str],
    pub bindings: &'static [BindingType],
}

impl Shader {
    pub fn source(&self) -> String {
        let mut prelude = Prelude::new(JOB_GROUP);
        (self.constants)(&mut prelude);
        prelude.before(self.files)
    }
}

impl Gpu {
    pub fn compile(
        &self,
        label: &str,
        source: String,
        shared: Option<&wgpu::BindGroupLayout>,
        own: &[BindingType],
    ) -> Kernel {
        let own_layout = layout(&self.device, label, own);
        let groups = [Some(&self.dispatches.layout), shared, (!own.is_empty()).then_some(&own_layout)];
        let groups: Vec<_> = groups.into_iter().filter(Option::is_some).collect();
        let whole = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(label),
            bind_group_layouts: &groups,
            ..Default::default()
        });
        let own_group = if shared.is_some() { 2 } else { 1 };
        Kernel { pipeline: self.compute_pipeline(label, source, &whole), own_layout, own_group }
    }

    /// Runs calls of `compile`, perhaps twice. If the driver refuses a shader, the device stays usable.
    pub async fn compiling<T>(&self, compile: impl Fn() -> T) -> Result<T> {
        super::platform::compiling(self, compile).await
    }

    /// Compiles those that are not yet.
    pub async fn prepare(&self, shaders: &[&Shader]) -> Result<()> {
        for shader in shaders {
            if !self.kernels.lock().contains_key(shader.name) {
                let kernel = self.compiling(|| self.compile_shader(shader)).await?;
                self.kernels.lock().insert(shader.name, kernel);
            }
        }
        Ok(())
    }

    pub(super) fn kernel_of(&self, shader: &Shader) -> Kernel {
        self.kernels.lock().entry(shader.name).or_insert_with(|| self.compile_shader(shader)).clone()
    }

    fn compile_shader(&self, shader: &Shader) -> Kernel {
        self.compile(shader.name, shader.source(), None, shader.bindings)
    }
}
