//! What the tests of several crates share.

use std::sync::LazyLock;

use pollster::FutureExt;
use teralife_core::cpu::Cpu;

use crate::GpuBackend;
use crate::device::{AdapterChoice, Gpu, adapters};

/// The machine's adapter, held to WebGPU's default limits, with no cache. Without one, the test fails.
pub fn open_gpu() -> GpuBackend {
    let adapter = AdapterChoice::default().pick(&adapters()).unwrap();
    assert_ne!(adapter.get_info().backend, wgpu::Backend::Gl);
    let gpu = Gpu::open_with(wgpu::Limits::default(), adapter, None).block_on().unwrap();
    GpuBackend::new(gpu, Cpu::open(None).unwrap()).unwrap()
}

pub fn shared_gpu() -> GpuBackend {
    static GPU: LazyLock<GpuBackend> = LazyLock::new(open_gpu);
    GPU.clone()
}
