//! What the tests of several crates share.

use std::sync::LazyLock;

use pollster::FutureExt;
use teralife_core::cpu::Cpu;

use crate::GpuBackend;
use crate::bits::variant::DEEP_COLOUR_BYTES;
use crate::device::{AdapterChoice, Gpu, adapters};

/// The machine's adapter, with no cache. Without one, the test fails. It is held to WebGPU's default limits, but for the
/// workgroup memory of one candidate.
pub fn open_gpu() -> GpuBackend {
    let adapter = AdapterChoice::default().pick(&adapters()).unwrap();
    assert_ne!(adapter.get_info().backend, wgpu::Backend::Gl);
    let limits = wgpu::Limits { max_compute_workgroup_storage_size: DEEP_COLOUR_BYTES, ..Default::default() };
    let gpu = Gpu::open_with(limits, adapter, None).block_on().unwrap();
    GpuBackend::new(gpu, Cpu::open(None).unwrap()).unwrap()
}

pub fn shared_gpu() -> GpuBackend {
    static GPU: LazyLock<GpuBackend> = LazyLock::new(open_gpu);
    GPU.clone()
}
