//! Samples that stay on the GPU until they are needed.

use std::sync::Arc;

use async_trait::async_trait;
use teralife_core::error::Result;
use teralife_engine::{DeviceSamples, Sample};

use crate::device::{Gpu, Owned};

pub struct GpuSamples {
    pub gpu: Arc<Gpu>,
    /// Its format is `R32Uint`.
    pub texture: Owned<wgpu::Texture>,
}

#[async_trait(?Send)]
impl DeviceSamples for GpuSamples {
    async fn read(&self) -> Result<Vec<Sample>> {
        self.gpu.read_texture(&self.texture).await
    }
}
