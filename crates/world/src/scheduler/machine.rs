//! The hardware that the user has asked for, and opening it.

use std::sync::{Arc, Mutex, MutexGuard};

use serde::{Deserialize, Serialize};
use teralife_core::cpu::Cpu;
use teralife_core::error::{Error, Result};
use teralife_engine::{EngineKind, SharedBackend};
#[cfg(feature = "gpu")]
use teralife_gpu::{
    GpuBackend,
    device::{Adapter, AdapterChoice, Gpu},
};

use super::summary::WorldSummary;

/// What the user has asked to run on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hardware {
    pub engine: EngineKind,
    #[cfg(feature = "gpu")]
    pub adapter: AdapterChoice,
    pub threads: Option<usize>,
}

impl Hardware {
    /// Whether the choice of engine is left to the program.
    pub fn is_automatic(&self) -> bool {
        #[cfg(feature = "gpu")]
        if self.adapter.is_explicit() {
            return false;
        }
        self.engine == EngineKind::Auto
    }
}

/// The hardware that a scheduler and its clones share. The GPU is opened once, when a world first needs it.
pub struct Machine {
    pub hardware: Hardware,
    pub cpu: Arc<Cpu>,
    gpu: Arc<Mutex<GpuState>>,
    #[cfg(feature = "gpu")]
    pub window_gpu: std::sync::OnceLock<Arc<Gpu>>,
    notices: Mutex<Vec<String>>,
}

#[derive(Clone)]
enum GpuState {
    Unopened,
    Open(SharedBackend),
    Unusable,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics while it holds the lock")
}

impl Machine {
    pub fn new(hardware: Hardware) -> Result<Self> {
        let cpu = Cpu::open(hardware.threads)?;
        log::info!("the CPU runs {cpu}");
        Ok(Self {
            hardware,
            cpu,
            gpu: Arc::new(Mutex::new(GpuState::Unopened)),
            #[cfg(feature = "gpu")]
            window_gpu: Default::default(),
            notices: Mutex::default(),
        })
    }

    /// The same hardware, for a user who has asked for another engine. A GPU that was given up gets another try.
    pub fn for_engine(&self, engine: EngineKind) -> Self {
        let mut hardware = self.hardware.clone();
        hardware.engine = engine;
        let gpu = match lock(&self.gpu).clone() {
            GpuState::Open(gpu) if gpu.has_hardware_gpu() || !hardware.is_automatic() => GpuState::Open(gpu),
            _ => GpuState::Unopened,
        };
        Self {
            hardware,
            cpu: self.cpu.clone(),
            gpu: Arc::new(Mutex::new(gpu)),
            #[cfg(feature = "gpu")]
            window_gpu: self.window_gpu.clone(),
            notices: Mutex::default(),
        }
    }

    /// The same hardware, with another set of threads.
    pub fn on_other_threads(&self) -> Result<Self> {
        Ok(Self {
            cpu: Cpu::open(self.hardware.threads)?,
            gpu: self.gpu.clone(),
            ..self.for_engine(self.hardware.engine)
        })
    }

    /// Gives the GPU, which is checked on a world like this one if it has to be opened. If the CPU may stand in, a GPU
    /// that is missing or faulty gives a notice in place of an error.
    pub async fn gpu(&self, world: &WorldSummary) -> Result<Option<SharedBackend>> {
        let state = lock(&self.gpu).clone();
        match state {
            GpuState::Open(gpu) => Ok(Some(gpu)),
            GpuState::Unusable => Ok(None),
            GpuState::Unopened => match self.open_gpu(world).await {
                Ok(gpu) => {
                    *lock(&self.gpu) = GpuState::Open(gpu.clone());
                    Ok(Some(gpu))
                }
                Err(cause) if self.hardware.engine == EngineKind::Auto && !cause.is_bad_input() => {
                    self.give_up_gpu(&cause);
                    Ok(None)
                }
                Err(error) => Err(error),
            },
        }
    }

    pub fn give_up_gpu(&self, cause: &Error) {
        log::info!("no GPU is used: {cause}");
        *lock(&self.gpu) = GpuState::Unusable;
        lock(&self.notices).push(format!("{cause}, so this runs on the CPU"));
    }

    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.notices))
    }

    #[cfg(not(feature = "gpu"))]
    async fn open_gpu(&self, _: &WorldSummary) -> Result<SharedBackend> {
        Err(Error::NoAdapter("this build lacks the gpu feature".into()))
    }

    #[cfg(feature = "gpu")]
    async fn open_gpu(&self, world: &WorldSummary) -> Result<SharedBackend> {
        use teralife_gpu::device;

        /// Drivers and their compilers take many addresses, and abort when they get none.
        const DRIVER_ADDRESS_SPACE: u64 = 2 << 30;
        if teralife_core::memory::address_space_left().is_some_and(|left| left < DRIVER_ADDRESS_SPACE) {
            return Err(Error::NoAdapter("`ulimit -v` leaves less than the 2 GiB that a GPU's driver may need".into()));
        }
        let adapters = device::find_adapters().await?;
        if self.hardware.is_automatic() && adapters.iter().all(device::is_software) {
            let mut message = String::from("no hardware GPU was found");
            if adapters.is_empty() || device::has_card_without_driver() {
                message += &format!(" (to use one, {})", device::driver_advice());
            }
            return Err(Error::NoAdapter(message));
        }
        let mut adapters = self.hardware.adapter.in_order(&adapters)?.into_iter().peekable();
        loop {
            let outcome = self.open_adapter(adapters.next().expect("there is a first"), world).await;
            match (outcome, adapters.peek()) {
                (Err(cause), Some(next)) => {
                    lock(&self.notices).push(format!("{cause}, so {} is tried", next.get_info().name));
                }
                (outcome, _) => return outcome,
            }
        }
    }

    #[cfg(feature = "gpu")]
    async fn open_adapter(&self, adapter: Adapter, world: &WorldSummary) -> Result<SharedBackend> {
        use teralife_core::platform::IS_BROWSER;
        use teralife_core::platform::threads::Job;

        let gpu = match self.window_gpu.get().filter(|gpu| gpu.adapter.get_info() == adapter.get_info()) {
            Some(shared) => shared.clone(),
            None => Gpu::open(adapter).await?,
        };
        gpu.check()?;
        let mut backend = GpuBackend::new(gpu, self.cpu.clone())?;
        if IS_BROWSER {
            backend.lag = backend.gpu().lag().await?;
        }
        let (checked, config, params) = (backend.clone(), world.config, world.params.clone());
        let check = async move || checked.self_check(config, &params).await;
        if backend.lag.is_some() && self.hardware.is_automatic() {
            // The check would take seconds, and worlds start on the CPU. A GPU that fails it can win no race.
            Job::start("check", check)?;
        } else {
            check().await?;
        }
        Ok(Arc::new(backend))
    }
}
