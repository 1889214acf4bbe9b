//! WebGPU. `web/site/gpu.js` has what wgpu lacks of it.

use futures_channel::oneshot;
use glam::UVec2;
use teralife_core::error::{Error, Result};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::ImageBitmap;
use web_sys::js_sys::Promise;
use wgpu::webgpu::{GpuDevice, GpuTexture};

use super::failure::{failed, one_line};
use super::gpu::Gpu;

#[wasm_bindgen(raw_module = "./gpu.js")]
extern "C" {
    #[wasm_bindgen(js_name = webGpuLack)]
    fn web_gpu_lack() -> Option<String>;
    #[wasm_bindgen(js_name = divertPipelines)]
    fn divert_pipelines(device: &GpuDevice);
    #[wasm_bindgen(js_name = divertedPipelines)]
    fn diverted_pipelines(device: &GpuDevice) -> Promise;
    #[wasm_bindgen(js_name = supplyPipelines)]
    fn supply_pipelines(device: &GpuDevice, pipelines: &JsValue);
    #[wasm_bindgen(js_name = canSendPictures)]
    fn can_send_pictures(device: &GpuDevice) -> bool;
    #[wasm_bindgen(js_name = sendPicture)]
    fn send_picture(device: &GpuDevice, texture: &GpuTexture, width: u32, height: u32) -> u32;
    #[wasm_bindgen(js_name = takePicture)]
    fn take_picture(number: u32) -> Option<ImageBitmap>;
}

/// A browser offers at most one adapter. If there is none that the shaders can run on, the error says why.
pub async fn adapters(instance: &wgpu::Instance) -> Result<Vec<wgpu::Adapter>> {
    if let Some(lack) = web_gpu_lack() {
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

/// A browser draws no page while it makes a pipeline in wgpu's way. So `compile` is run twice: once to learn which
/// pipelines it wants, which are then compiled in the background, and once more to be handed those.
pub async fn compiling<T>(gpu: &Gpu, compile: impl Fn() -> T) -> Result<T> {
    let Some(device) = gpu.device.as_webgpu() else { return gpu.allocating(compile).await };
    let mut pipelines = None;
    gpu.allocating(|| {
        divert_pipelines(device);
        compile();
        pipelines = Some(JsFuture::from(diverted_pipelines(device)));
    })
    .await?;
    let pipelines = pipelines.expect("it was set above").await;
    let pipelines =
        pipelines.map_err(|thrown| failed(one_line(&teralife_core::platform::host::failed(thrown).to_string())))?;
    gpu.allocating(|| {
        supply_pipelines(device, &pipelines);
        compile()
    })
    .await
}

/// A picture that has come from the worker's device to the page, without leaving the card.
pub struct Bitmap(ImageBitmap);

impl Bitmap {
    pub fn can_come_from(gpu: &Gpu) -> bool {
        gpu.device.as_webgpu().is_some_and(can_send_pictures)
    }

    /// Posts the corner of a texture to the page, and gives the number by which that must `take` it.
    pub fn send(gpu: &Gpu, texture: &wgpu::Texture, size: UVec2) -> Option<u32> {
        Some(send_picture(gpu.device.as_webgpu()?, texture.as_webgpu()?, size.x, size.y))
    }

    pub fn take(number: u32) -> Option<Self> {
        take_picture(number).map(Self)
    }

    /// The texture must have its size, and be a render attachment.
    pub fn copy_to(&self, queue: &wgpu::Queue, texture: &wgpu::Texture) {
        let source = wgpu::ExternalImageSource::ImageBitmap(self.0.clone());
        queue.copy_external_image_to_texture(
            &wgpu::CopyExternalImageSourceInfo { source, origin: wgpu::Origin2d::ZERO, flip_y: false },
            texture.as_image_copy().to_tagged(wgpu::PredefinedColorSpace::Srgb, false),
            texture.size(),
        );
    }
}

impl Drop for Bitmap {
    fn drop(&mut self) {
        self.0.close();
    }
}
