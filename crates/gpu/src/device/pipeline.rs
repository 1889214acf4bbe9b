//! Compiling shaders, and keeping the driver's compiled code from one run to the next.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use teralife_core::checksum::checksum;
use teralife_core::platform::files::write_cache;

use super::gpu::Gpu;

/// Every rule adds to the cache, so beyond this size it starts again.
const LARGEST_CACHE: u64 = 64 << 20;

/// Only Vulkan has one. It is written back when it is dropped, if it has grown.
pub struct PipelineCache {
    cache: wgpu::PipelineCache,
    path: PathBuf,
    stored_bytes: usize,
}

impl PipelineCache {
    pub fn open(device: &wgpu::Device, cache_path: &Path) -> Option<Self> {
        if !device.features().contains(wgpu::Features::PIPELINE_CACHE) {
            return None;
        }
        let path = cache_path.with_extension("pipelines");
        let stored = read(&path);
        let descriptor =
            wgpu::PipelineCacheDescriptor { label: Some("pipelines"), data: stored.as_deref(), fallback: true };
        // SAFETY: the data came from `get_data`, and gzip's checksum shows that it is as it was written.
        let cache = unsafe { device.create_pipeline_cache(&descriptor) };
        Some(Self { cache, path, stored_bytes: stored.map_or(0, |data| data.len()) })
    }
}

fn read(path: &Path) -> Option<Vec<u8>> {
    let mut data = Vec::new();
    GzDecoder::new(std::fs::File::open(path).ok()?).take(LARGEST_CACHE).read_to_end(&mut data).ok()?;
    Some(data).filter(|data| (data.len() as u64) < LARGEST_CACHE)
}

impl Drop for PipelineCache {
    fn drop(&mut self) {
        let Some(data) = self.cache.get_data().filter(|data| data.len() > self.stored_bytes) else { return };
        write_cache(&self.path, |file| {
            let mut packed = GzEncoder::new(file, Compression::fast());
            packed.write_all(&data)?;
            packed.try_finish()
        });
    }
}

/// Makes a pipeline for a shader that covers its target with one triangle, and computes each pixel by itself.
pub fn triangle_pipeline(
    device: &wgpu::Device,
    label: &str,
    module: &wgpu::ShaderModule,
    format: wgpu::TextureFormat,
) -> wgpu::RenderPipeline {
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(label),
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

/// `TERALIFE_SHADERS` names a folder to leave each whole text in.
pub fn shader_descriptor(label: &str, source: String) -> wgpu::ShaderModuleDescriptor<'_> {
    log::debug!("compiling the shader {label}");
    if let Some(folder) = std::env::var_os("TERALIFE_SHADERS") {
        _ = std::fs::write(
            Path::new(&folder).join(format!("{label}-{:08x}.wgsl", checksum(source.as_bytes()))),
            &source,
        );
    }
    wgpu::ShaderModuleDescriptor { label: Some(label), source: wgpu::ShaderSource::Wgsl(source.into()) }
}

impl Gpu {
    /// Translates one of our own shaders.
    fn shader(&self, label: &str, source: String) -> wgpu::ShaderModule {
        let descriptor = shader_descriptor(label, source);
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
        // SAFETY: every loop in these shaders ends, by a bounded count or by running out of set bits.
        unsafe { self.device.create_shader_module_trusted(descriptor, checks) }
    }

    pub(super) fn compute_pipeline(
        &self,
        label: &str,
        source: String,
        layout: &wgpu::PipelineLayout,
    ) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(label),
            layout: Some(layout),
            module: &self.shader(label, source),
            entry_point: None,
            // Our shaders write their workgroup memory before they read it, and clearing it can take longer than they do.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: self.pipeline_cache(),
        })
    }

    fn pipeline_cache(&self) -> Option<&wgpu::PipelineCache> {
        self.pipeline_cache.as_ref().map(|kept| &kept.cache)
    }
}
