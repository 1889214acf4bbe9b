//! Compiled programs. Each takes a page as bind group 0, and its own inputs and outputs as group 1.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use wgpu::{BindingType, BufferBindingType, StorageTextureAccess, TextureFormat};

use super::program::Program;
use crate::device::Gpu;

/// The workgroup size of every program that works through a list of jobs.
pub const JOB_GROUP: usize = 64;
/// A dispatch is limited to 65,535 groups a dimension, so a longer one is folded at this width.
pub const GROUPS_ACROSS: usize = 1 << 15;

pub const INPUT: BindingType = buffer(BufferBindingType::Storage { read_only: true });
pub const OUTPUT: BindingType = buffer(BufferBindingType::Storage { read_only: false });
pub const UNIFORM: BindingType = buffer(BufferBindingType::Uniform);
pub const OUTPUT_WORDS: BindingType = storage_texture(TextureFormat::R32Uint, StorageTextureAccess::WriteOnly);
pub const WORDS: BindingType = storage_texture(TextureFormat::R32Uint, StorageTextureAccess::ReadWrite);

const fn buffer(ty: BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

const fn storage_texture(format: TextureFormat, access: StorageTextureAccess) -> BindingType {
    BindingType::StorageTexture { access, format, view_dimension: wgpu::TextureViewDimension::D2 }
}

pub fn layout(gpu: &Gpu, label: &str, bindings: &[BindingType]) -> wgpu::BindGroupLayout {
    let mut entries = Vec::new();
    for (binding, &ty) in (0..).zip(bindings) {
        entries.push(wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None });
    }
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
}

/// The kernels of one GPU, each compiled when it is first needed.
pub struct Kernels {
    pub gpu: Arc<Gpu>,
    /// The layout of `shaders/shared/page.wgsl`.
    pub page_layout: wgpu::BindGroupLayout,
    compiled: Mutex<FxHashMap<Program, Arc<OnceLock<Kernel>>>>,
}

impl Kernels {
    pub fn new(gpu: Arc<Gpu>) -> Self {
        let pass =
            BindingType::Buffer { ty: BufferBindingType::Uniform, has_dynamic_offset: true, min_binding_size: None };
        // As a sampled texture, lavapipe would look up a mip level for every load.
        let source = storage_texture(TextureFormat::Rgba32Uint, StorageTextureAccess::ReadOnly);
        let destination = storage_texture(TextureFormat::Rgba32Uint, StorageTextureAccess::WriteOnly);
        Self {
            page_layout: layout(&gpu, "page", &[pass, source, destination, WORDS, OUTPUT, OUTPUT, OUTPUT, OUTPUT]),
            compiled: Mutex::default(),
            gpu,
        }
    }

    /// Compiling one kernel does not hold up a thread that wants another.
    pub fn get(&self, program: Program) -> Kernel {
        let kernel = self.compiled.lock().entry(program).or_default().clone();
        kernel.get_or_init(|| self.compile(program)).clone()
    }

    fn compile(&self, program: Program) -> Kernel {
        let name = program.name();
        let own_layout = layout(&self.gpu, &name, program.bindings());
        let mut groups = vec![Some(&self.page_layout)];
        if !program.bindings().is_empty() {
            groups.push(Some(&own_layout));
        }
        let whole = self.gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(&name),
            bind_group_layouts: &groups,
            ..Default::default()
        });
        Kernel { pipeline: self.gpu.compute_pipeline(&name, program.source(), Some(&whole)), own_layout }
    }
}

#[derive(Clone)]
pub struct Kernel {
    pub pipeline: wgpu::ComputePipeline,
    pub own_layout: wgpu::BindGroupLayout,
}

impl Kernel {
    /// Runs at least `invocations` of a program that works through jobs, on the page that is bound.
    pub fn dispatch(&self, pass: &mut wgpu::ComputePass<'_>, own: &wgpu::BindGroup, invocations: usize) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(1, own, &[]);
        dispatch_folded(pass, invocations.div_ceil(JOB_GROUP));
    }
}

pub fn dispatch_folded(pass: &mut wgpu::ComputePass<'_>, groups: usize) {
    pass.dispatch_workgroups(groups.min(GROUPS_ACROSS) as u32, groups.div_ceil(GROUPS_ACROSS) as u32, 1);
}
