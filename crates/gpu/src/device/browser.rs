//! WebGPU.

use futures_channel::oneshot;
use teralife_core::error::{Error, Result};
use teralife_core::platform::host;

/// A browser offers at most one adapter. If there is none that the shaders can run on, the error says why.
pub async fn adapters(instance: &wgpu::Instance) -> Result<Vec<wgpu::Adapter>> {
    if let Some(lack) = host::web_gpu_lack() {
        return Err(Error::NoAdapter(lack));
    }
    let wish =
        wgpu::RequestAdapterOptions { power_preference: wgpu::PowerPreference::HighPerformance, ..Default::default() };
    match instance.request_adapter(&wish).await {
        Ok(adapter) => Ok(vec![adapter]),
        Err(_) => Err(Error::NoAdapter("this browser has no WebGPU on this device".into())),
    }
}

/// A page cannot wait for one submission, so this waits for all that were made so far.
pub async fn work_done(queue: &wgpu::Queue) {
    let (sender, done) = oneshot::channel();
    queue.on_submitted_work_done(move || _ = sender.send(()));
    _ = done.await;
}
