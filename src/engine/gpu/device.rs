//! Finding an adapter, opening it, and learning of its failures.

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::kernel::{Kernel, page_layout};
use super::program::Program;
use crate::error::{Error, Result};

pub const DRIVER_ADVICE: &str = "install a Vulkan driver (on Debian and Ubuntu, mesa-vulkan-drivers)";

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub(super) page_layout: wgpu::BindGroupLayout,
    kernels: Mutex<FxHashMap<Program, Kernel>>,
    /// The first thing that went wrong. Nothing computed after it can be trusted.
    failure: Arc<OnceLock<String>>,
}

pub fn instance() -> &'static wgpu::Instance {
    static INSTANCE: OnceLock<wgpu::Instance> = OnceLock::new();
    INSTANCE.get_or_init(|| {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        // Our own shader sizes the indirect dispatches, and checking each would cost another.
        descriptor.flags = wgpu::InstanceFlags::empty();
        wgpu::Instance::new(descriptor.with_env())
    })
}

/// The best first.
pub fn adapters() -> Vec<wgpu::Adapter> {
    use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu, Other, VirtualGpu};
    let mut adapters = pollster::block_on(instance().enumerate_adapters(wgpu::Backends::PRIMARY));
    let ranking = [DiscreteGpu, IntegratedGpu, VirtualGpu, Other, Cpu];
    adapters.sort_by_key(|adapter| ranking.iter().position(|&kind| kind == adapter.get_info().device_type));
    adapters
}

fn is_software(adapter: &wgpu::Adapter) -> bool {
    adapter.get_info().device_type == wgpu::DeviceType::Cpu
}

pub fn hardware_is_present() -> bool {
    adapters().first().is_some_and(|best| !is_software(best))
}

/// The best of `adapters` whose name holds `name`.
pub fn choose(adapters: Vec<wgpu::Adapter>, name: Option<&str>) -> Result<wgpu::Adapter> {
    let names: Vec<String> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    if names.is_empty() {
        return Err(Error::NoAdapter(format!("no GPU adapter was found: {DRIVER_ADVICE}")));
    }
    let name = name.unwrap_or_default();
    let found = names.iter().position(|known| known.to_lowercase().contains(&name.to_lowercase()));
    let missing = || Error::Invalid(format!("no adapter is called {name:?}; this machine has {}", names.join(", ")));
    found.map(|index| adapters[index].clone()).ok_or_else(missing)
}

impl Gpu {
    /// Where several adapters are like the best, `turn` counts round them.
    pub fn open(name: Option<&str>, turn: usize) -> Result<Arc<Self>> {
        let model = |adapter: &wgpu::Adapter| (adapter.get_info().name, adapter.get_info().backend);
        let (mut alike, best) = (adapters(), choose(adapters(), name)?);
        alike.retain(|adapter| model(adapter) == model(&best));
        let adapter = alike.into_iter().cycle().nth(turn).unwrap_or(best);
        Self::with_limits(adapter.limits(), adapter)
    }

    pub fn with_limits(limits: wgpu::Limits, adapter: wgpu::Adapter) -> Result<Arc<Self>> {
        if !wgpu::Limits::default().check_limits(&limits) {
            let name = adapter.get_info().name;
            return Err(Error::NoAdapter(format!("{name} is below WebGPU's default limits; use --engine cpu")));
        }
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(failed)?;

        let failure: Arc<OnceLock<String>> = Arc::default();
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |_, cause| _ = on_loss.set(format!("the device was lost. {cause}")));
        let page_layout = page_layout(&device);
        Ok(Arc::new(Self { adapter, device, queue, page_layout, kernels: Mutex::default(), failure }))
    }

    pub fn name(&self) -> String {
        self.adapter.get_info().name
    }

    pub fn is_software(&self) -> bool {
        is_software(&self.adapter)
    }

    /// Compiled when it is first needed.
    pub(super) fn kernel(&self, program: Program) -> Kernel {
        let mut kernels = self.kernels.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        kernels.entry(program).or_insert_with(|| Kernel::new(self, program)).clone()
    }

    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |cause| Err(failed(cause.split_whitespace().collect::<Vec<_>>().join(" "))))
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> wgpu::SubmissionIndex {
        self.queue.submit([encoder.finish()])
    }

    pub fn wait(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        let polled = self.device.poll(wgpu::PollType::Wait { submission_index: Some(submission), timeout: None });
        self.check().and(polled.map(drop).map_err(failed))
    }

    /// Runs `create`, and turns a lack of memory during it into an error that leaves the device usable.
    pub fn allocating<T>(&self, create: impl FnOnce() -> T) -> Result<T> {
        let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory];
        let [invalid, exhausted] = scopes.map(|filter| self.device.push_error_scope(filter));
        let created = create();
        match [exhausted, invalid].map(|scope| pollster::block_on(scope.pop())) {
            [Some(_), _] => Err(Error::OutOfMemory(format!("{} has no more", self.name()))),
            [None, Some(error)] => Err(failed(error)),
            [None, None] => Ok(created),
        }
    }
}

pub(super) fn failed(cause: impl ToString) -> Error {
    Error::Gpu(cause.to_string())
}
