//! Compiled programs. Each takes a page as bind group 1, and its own inputs and outputs as group 2.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use teralife_core::error::Result;
use teralife_core::platform::IS_BROWSER;
use wgpu::{BindingType, BufferBindingType, StorageTextureAccess, TextureFormat};

use super::program::Program;
use super::variant::{Class, DEEP_COLOUR, DEEP_COLOUR_BYTES, Family, Variant};
use super::wire::Gates;
use crate::device::{Gpu, Kernel, OUTPUT, WORDS, layout, storage_texture};

/// The kernels of one GPU, each compiled when it is first needed.
pub struct Kernels {
    pub gpu: Arc<Gpu>,
    gates: Gates,
    /// The layout of `shaders/shared/page.wgsl`.
    pub page_layout: wgpu::BindGroupLayout,
    compiled: Mutex<FxHashMap<Program, Arc<OnceLock<Kernel>>>>,
}

impl Kernels {
    pub fn new(gpu: Arc<Gpu>, gates: Gates) -> Self {
        let pass =
            BindingType::Buffer { ty: BufferBindingType::Uniform, has_dynamic_offset: true, min_binding_size: None };
        // As a sampled texture, lavapipe would look up a mip level for every load.
        let source = storage_texture(TextureFormat::Rgba32Uint, StorageTextureAccess::ReadOnly);
        let destination = storage_texture(TextureFormat::Rgba32Uint, StorageTextureAccess::WriteOnly);
        Self {
            page_layout: layout(
                &gpu.device,
                "page",
                &[pass, source, destination, WORDS, OUTPUT, OUTPUT, OUTPUT, OUTPUT],
            ),
            compiled: Mutex::default(),
            gates,
            gpu,
        }
    }

    /// What a class races on this adapter, within its limits.
    pub fn candidates(&self, family: Family, class: Class) -> Vec<Variant> {
        let has_room = self.gpu.device.limits().max_compute_workgroup_storage_size >= DEEP_COLOUR_BYTES;
        family.candidates(class).into_iter().filter(|&variant| has_room || variant != DEEP_COLOUR).collect()
    }

    /// Compiling one kernel does not hold up a thread that wants another.
    pub fn get(&self, program: Program) -> Kernel {
        self.place_of(program).get_or_init(|| self.compile(program)).clone()
    }

    /// Compiles one ahead of its use. See `Gpu::compiling`.
    pub async fn prepare(&self, program: Program) -> Result<()> {
        let place = self.place_of(program);
        if place.get().is_none() {
            _ = place.set(self.gpu.compiling(|| self.compile(program)).await?);
        }
        Ok(())
    }

    /// In a browser, `get` would stop the page for these. Elsewhere it does no harm to wait until each is needed.
    pub async fn prepare_in_browser(&self, programs: impl IntoIterator<Item = Program>) -> Result<()> {
        for program in programs.into_iter().take_while(|_| IS_BROWSER) {
            self.prepare(program).await?;
        }
        Ok(())
    }

    fn place_of(&self, program: Program) -> Arc<OnceLock<Kernel>> {
        self.compiled.lock().entry(program).or_default().clone()
    }

    fn compile(&self, program: Program) -> Kernel {
        self.gpu.compile(&program.name(), program.source(self.gates), Some(&self.page_layout), program.bindings())
    }
}
