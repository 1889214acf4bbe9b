//! `teralife adapters`: list the GPUs and their limits.

use bytesize::ByteSize;
use teralife_core::error::Result;
use teralife_gpu::device::{self, driver_advice, has_card_without_driver};

use super::Exit;
use super::console::{notice, say};

pub fn adapters() -> Result<Exit> {
    let adapters = device::adapters();
    if adapters.is_empty() {
        notice(format!("no GPU adapter was found, so worlds run on the CPU; to use a GPU, {}", driver_advice()));
    } else if adapters.iter().all(device::is_software) && has_card_without_driver() {
        notice(format!("this machine has a graphics card that is not listed; to use it, {}", driver_advice()));
    }
    for (index, adapter) in adapters.iter().enumerate() {
        let info = adapter.get_info();
        let limits = adapter.limits();
        let kind = match info.device_type {
            wgpu::DeviceType::DiscreteGpu => "discrete GPU",
            wgpu::DeviceType::IntegratedGpu => "integrated GPU",
            wgpu::DeviceType::VirtualGpu => "virtual GPU",
            wgpu::DeviceType::Cpu => "software, used only with --engine gpu",
            wgpu::DeviceType::Other => "unknown",
        };
        say!("{}", info.name)?;
        say!("  Index            {index}")?;
        say!("  Kind             {kind}")?;
        say!("  Driver           {} {} on {:?}", info.driver, info.driver_info, info.backend)?;
        say!("  Largest texture  {0}×{0}", limits.max_texture_dimension_2d)?;
        say!(
            "  Largest buffer   {}, bound {} at a time",
            ByteSize(limits.max_buffer_size),
            ByteSize(limits.max_storage_buffer_binding_size)
        )?;
    }
    Ok(Exit::Done)
}
