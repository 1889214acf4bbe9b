//! An opened device that worlds share.

use std::fmt;

use teralife_core::error::Result;
use teralife_core::memory::default_limit;
use teralife_engine::EngineKind;
use teralife_world::{Hardware, Scheduler};

/// The threads, and any GPU with its compiled shaders, that worlds run on. Its clones are the same backend.
///
/// A world that is not given one opens its own, which can take far longer than a small world runs.
///
/// ```
/// use teralife::{Backend, EngineKind, World};
///
/// let backend = Backend::open(EngineKind::Cpu)?;
/// let soups = World::builder().backend(&backend).grid_size(64, 64);
/// for seed in 0..100 {
///     soups.clone().soup(0.5, seed)?.step(100)?;
/// }
/// # Ok::<(), teralife::Error>(())
/// ```
#[derive(Clone)]
pub struct Backend {
    pub(super) scheduler: Scheduler,
    name: String,
    /// It is found once, because asking the system takes longer than making a small world.
    pub(super) memory_limit: u64,
}

impl Backend {
    /// Opens an engine, with a thread for each core.
    pub fn open(engine: EngineKind) -> Result<Self> {
        Self::with_threads(engine, 0)
    }

    /// The same with this many threads for the CPU, or with 0 one for each core.
    pub fn with_threads(engine: EngineKind, threads: u16) -> Result<Self> {
        let scheduler = scheduler(engine, threads)?;
        let name = pollster::block_on(scheduler.best_backend())?.to_string();
        Ok(Self { scheduler, name, memory_limit: default_limit() })
    }
}

pub(super) fn scheduler(engine: EngineKind, threads: u16) -> Result<Scheduler> {
    let mut hardware = Hardware { engine, ..Hardware::default() };
    hardware.threads = (threads > 0).then_some(threads.into());
    Scheduler::new(hardware)
}

/// Names the engine that large worlds start on, and its hardware.
impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Backend({self})")
    }
}
