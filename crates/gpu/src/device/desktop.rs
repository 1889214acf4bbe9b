//! Vulkan, Metal and DX12.

use glam::UVec2;
use teralife_core::error::Result;

use super::gpu::Gpu;

/// There may be none.
pub async fn adapters(instance: &wgpu::Instance) -> Result<Vec<wgpu::Adapter>> {
    Ok(instance.enumerate_adapters(wgpu::Backends::PRIMARY).await)
}

/// Call after polling the device, which here has blocked until the work was done.
pub async fn work_done(_: &wgpu::Queue) {}

/// A driver holds up only the thread that compiles.
pub async fn compiling<T>(gpu: &Gpu, compile: impl Fn() -> T) -> Result<T> {
    gpu.allocating(compile).await
}

/// Only a browser sends pictures from one device to another.
pub enum Bitmap {}

impl Bitmap {
    pub fn can_come_from(_: &Gpu) -> bool {
        false
    }

    pub fn send(_: &Gpu, _: &wgpu::Texture, _: UVec2) -> Option<u32> {
        None
    }

    pub fn take(_: u32) -> Option<Self> {
        None
    }

    pub fn copy_to(&self, _: &wgpu::Queue, _: &wgpu::Texture) {
        match *self {}
    }
}
