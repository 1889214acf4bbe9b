//! Vulkan, Metal and DX12.

use teralife_core::error::Result;

/// There may be none.
pub async fn adapters(instance: &wgpu::Instance) -> Result<Vec<wgpu::Adapter>> {
    Ok(instance.enumerate_adapters(wgpu::Backends::PRIMARY).await)
}

/// Call after polling the device, which here has blocked until the work was done.
pub async fn work_done(_: &wgpu::Queue) {}
