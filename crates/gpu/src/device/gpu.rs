//! An open GPU: submitting work, and waiting for it.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use teralife_core::checksum::checksum;
use teralife_core::error::{Error, Result};
use teralife_core::platform::files::cache_folder;

use super::adapter::is_software;
use super::arrays::Spares;
use super::failure::{Failure, failed, one_line};
use super::kernel::Kernel;
use super::pipeline::PipelineCache;
use super::resources::Owned;
use super::submission::{Dispatches, Submission};
use super::timer::Timer;

/// wgpu takes memory from the driver in blocks of this size, and gives larger resources their own.
/// Small blocks waste little of a card that is nearly full.
const MEMORY_BLOCK: u64 = 8 << 20;

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Where to keep what is learnt about this adapter and driver, without an extension.
    pub cache_path: Option<PathBuf>,
    pub(super) pipeline_cache: Option<PipelineCache>,
    /// Staging buffers that have been read, and can be used again.
    pub(super) idle_staging: Mutex<Vec<Owned<wgpu::Buffer>>>,
    pub(super) timer: Mutex<Option<Timer>>,
    pub(super) dispatches: Dispatches,
    pub(super) spare_buffers: Spares<wgpu::Buffer>,
    pub(super) spare_pictures: Spares<wgpu::Texture>,
    /// The compiled `Shader`s, by name.
    pub(super) kernels: Mutex<FxHashMap<&'static str, Kernel>>,
    is_discrete: bool,
    failure: Failure,
    /// Why it is no longer believed, although it still runs.
    fault: OnceLock<String>,
}

impl Gpu {
    /// Opens it with all of the adapter's limits, and the user's cache folder.
    pub async fn open(adapter: wgpu::Adapter) -> Result<Arc<Self>> {
        Self::open_with(full_limits(&adapter), adapter, cache_folder()).await
    }

    /// Takes a device that a window has opened, and that `failure` watches.
    pub fn of_window(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue, failure: Failure) -> Arc<Self> {
        Self::new(adapter, (device, queue), failure, cache_folder())
    }

    pub async fn open_with(
        limits: wgpu::Limits,
        adapter: wgpu::Adapter,
        cache_folder: Option<PathBuf>,
    ) -> Result<Arc<Self>> {
        let info = adapter.get_info();
        let descriptor = device_descriptor(&adapter, limits);
        let opened = adapter
            .request_device(&descriptor)
            .await
            .map_err(|cause| Error::NoAdapter(format!("{} cannot be opened: {cause}", info.name)))?;

        let failure = Failure::default();
        failure.watch(&opened.0);
        Ok(Self::new(adapter, opened, failure, cache_folder))
    }

    fn new(
        adapter: wgpu::Adapter,
        (device, queue): (wgpu::Device, wgpu::Queue),
        failure: Failure,
        cache_folder: Option<PathBuf>,
    ) -> Arc<Self> {
        let info = adapter.get_info();
        log::info!(
            "opened the adapter {} ({:?}, {:?}, driver {} {})",
            info.name,
            info.backend,
            info.device_type,
            info.driver,
            info.driver_info
        );

        let cache_path = cache_folder.map(|folder| folder.join(cache_name(&info)));
        let pipeline_cache = cache_path.as_ref().and_then(|path| PipelineCache::open(&device, path));
        Arc::new(Self {
            dispatches: Dispatches::new(&device),
            adapter,
            device,
            queue,
            cache_path,
            pipeline_cache,
            idle_staging: Mutex::default(),
            timer: Mutex::default(),
            spare_buffers: Spares::default(),
            spare_pictures: Spares::default(),
            kernels: Mutex::default(),
            is_discrete: info.device_type == wgpu::DeviceType::DiscreteGpu,
            failure,
            fault: OnceLock::new(),
        })
    }

    pub fn name(&self) -> String {
        // Browsers give an empty name for the adapter.
        Some(self.adapter.get_info().name).filter(|name| !name.is_empty()).unwrap_or("WebGPU".into())
    }

    pub fn is_software(&self) -> bool {
        is_software(&self.adapter)
    }

    /// The compute shaders are written to the limits that WebGPU promises everywhere.
    pub fn check_limits(&self) -> Result<()> {
        let mut shortfall = None;
        wgpu::Limits::default().check_limits_with_fail_fn(&self.device.limits(), true, |limit, needed, allowed| {
            shortfall = Some(format!("its {limit} is {allowed}, and WebGPU's default is {needed}"));
        });
        match shortfall {
            Some(shortfall) => Err(Error::NoAdapter(format!("{} is too weak: {shortfall}", self.name()))),
            None => Ok(()),
        }
    }

    /// Whether it is a card, whose memory is not the host's.
    pub fn has_own_memory(&self) -> bool {
        self.is_discrete
    }

    /// Fails if the device has been lost, has refused a command, or has computed wrongly.
    pub fn check(&self) -> Result<()> {
        self.failure.check()?;
        self.fault.get().map_or(Ok(()), |fault| Err(failed(fault)))
    }

    /// Gives the error with which all its work fails from now on.
    pub fn distrust(&self, evidence: &str) -> Error {
        failed(self.fault.get_or_init(|| format!("{} computes wrongly: {evidence}", self.name())))
    }

    pub fn is_distrusted(&self) -> bool {
        self.fault.get().is_some() && self.failure.check().is_ok()
    }

    /// Carries out the writes that are queued. Waiting frees the copies that they are staged in.
    pub async fn finish_writing(&self) -> Result<()> {
        self.wait(Submission::new(self, "write").submit()).await
    }

    /// Everything that waits for the GPU is `async`, because a browser cannot block.
    pub async fn wait(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        self.poll(submission)?;
        super::platform::work_done(&self.queue).await;
        self.check()
    }

    /// On a desktop, this blocks until the submission is done and its callbacks have run. A browser runs them by itself.
    pub(super) fn poll(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        let until_done = wgpu::PollType::Wait { submission_index: Some(submission), timeout: None };
        self.failure.guard(|| self.device.poll(until_done))?.map(drop).map_err(failed)
    }

    /// Runs `create`, and turns its failure, such as a lack of memory, into an error that leaves the device usable.
    pub async fn allocating<T>(&self, create: impl FnOnce() -> T) -> Result<T> {
        let internal = self.device.push_error_scope(wgpu::ErrorFilter::Internal);
        let validation = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let memory = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let created = create();
        let [memory, validation, internal] = [memory.pop(), validation.pop(), internal.pop()];
        let is_full = memory.await.is_some();
        let invalid = validation.await.or(internal.await);
        self.check()?;
        // What is made from a resource that did not fit is invalid too, so memory is the first suspect.
        if is_full {
            return Err(Error::GpuFull(format!("{} has no more", self.name())));
        }
        match invalid {
            Some(error) => Err(failed(one_line(&error.to_string()))),
            None => Ok(created),
        }
    }
}

pub fn full_limits(adapter: &wgpu::Adapter) -> wgpu::Limits {
    let mut limits = adapter.limits();
    // A card can offer more than a 32-bit program can count.
    limits.max_storage_buffer_binding_size = limits.max_storage_buffer_binding_size.min(isize::MAX as u64 & !3);
    limits
}

/// Differs for each model of adapter, API and version of its driver.
fn cache_name(info: &wgpu::AdapterInfo) -> String {
    let identity = format!("{} {} {} {} {}", info.name, info.vendor, info.device, info.driver, info.driver_info);
    format!("gpu-{}-{:08x}", info.backend, checksum(identity.as_bytes()))
}

pub fn device_descriptor(adapter: &wgpu::Adapter, limits: wgpu::Limits) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        label: Some("teralife"),
        required_features: adapter.features() & (wgpu::Features::PIPELINE_CACHE | wgpu::Features::TIMESTAMP_QUERY),
        required_limits: limits,
        memory_hints: wgpu::MemoryHints::Manual { suballocated_device_memory_block_size: MEMORY_BLOCK..MEMORY_BLOCK },
        ..Default::default()
    }
}
