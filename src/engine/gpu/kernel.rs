//! A compiled program. Each takes a page as bind group 0, and its own inputs and outputs as group 1.

use wgpu::{BindingType, BufferBindingType, StorageTextureAccess, TextureFormat};

use super::device::Gpu;
use super::program::Program;

/// The workgroup size of every program that works through a list of jobs.
pub const JOB_GROUP: usize = 64;
/// A dispatch is limited to 65,535 groups a dimension, so a longer one is folded at this width.
pub const GROUPS_ACROSS: usize = 1 << 15;

pub const INPUT: BindingType = buffer(BufferBindingType::Storage { read_only: true }, false);
pub const OUTPUT: BindingType = buffer(BufferBindingType::Storage { read_only: false }, false);
pub const UNIFORM: BindingType = buffer(BufferBindingType::Uniform, false);
pub const OUTPUT_WORDS: BindingType = storage_texture(TextureFormat::R32Uint, StorageTextureAccess::WriteOnly);

const fn buffer(ty: BufferBindingType, has_dynamic_offset: bool) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None }
}

const fn storage_texture(format: TextureFormat, access: StorageTextureAccess) -> BindingType {
    BindingType::StorageTexture { access, format, view_dimension: wgpu::TextureViewDimension::D2 }
}

fn layout(device: &wgpu::Device, bindings: &[BindingType]) -> wgpu::BindGroupLayout {
    let visibility = wgpu::ShaderStages::COMPUTE;
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(bindings).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

/// As in `shaders/shared/page.wgsl`.
pub fn page_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    // As a sampled texture, lavapipe would look up a mip level for every load.
    let source = storage_texture(TextureFormat::Rgba32Uint, StorageTextureAccess::ReadOnly);
    let destination = storage_texture(TextureFormat::Rgba32Uint, StorageTextureAccess::WriteOnly);
    let colours = storage_texture(TextureFormat::R32Uint, StorageTextureAccess::ReadWrite);
    let pass = buffer(BufferBindingType::Uniform, true);
    layout(device, &[pass, source, destination, colours, OUTPUT, OUTPUT, OUTPUT, OUTPUT])
}

#[derive(Clone)]
pub struct Kernel {
    pub pipeline: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
}

impl Kernel {
    pub fn new(gpu: &Gpu, program: Program) -> Self {
        let layout = layout(&gpu.device, program.bindings());
        let groups = [Some(&gpu.page_layout), Some(&layout)];
        let whole = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: if program.bindings().is_empty() { &groups[..1] } else { &groups },
            ..Default::default()
        });
        Self { pipeline: gpu.compute_pipeline(&program.name(), program.source(), Some(&whole)), layout }
    }

    /// Runs at least `invocations`, on the page that is bound.
    pub fn dispatch(&self, pass: &mut wgpu::ComputePass<'_>, own: &wgpu::BindGroup, invocations: usize) {
        let groups = invocations.div_ceil(JOB_GROUP);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(1, own, &[]);
        pass.dispatch_workgroups(groups.min(GROUPS_ACROSS) as u32, groups.div_ceil(GROUPS_ACROSS) as u32, 1);
    }
}
