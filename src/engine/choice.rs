//! Choosing what a world runs on.

use std::sync::Arc;

use super::cpu::{Cpu, CpuStore};
use super::gpu::GpuBackend;
use super::reference::Reference;
use super::tiled::Tiled;
use super::{Engine, Layout};
use crate::error::Result;
use crate::gpu::{self, AdapterChoice, Gpu};

/// What computes a world. Every engine gives the same cells and colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum EngineKind {
    /// A hardware GPU if there is one, else the CPU.
    #[default]
    Auto,
    /// A GPU, even one that is done in software.
    Gpu,
    /// The vector units of every core.
    Cpu,
    /// A slow and simple engine, against which the others are checked.
    Reference,
}

/// What the user asked to run on.
#[derive(Clone, Debug, Default)]
pub struct Hardware {
    pub engine: EngineKind,
    pub adapter: AdapterChoice,
    pub threads: Option<usize>,
}

/// An opened device, on which any number of engines can be made.
#[derive(Clone)]
pub enum Backend {
    Gpu(GpuBackend),
    Cpu(Arc<Cpu>),
    Reference,
    /// This many ranks of an MPI job, of which this one runs on the backend given.
    #[cfg(feature = "mpi")]
    Cluster(Box<Backend>, usize),
}

impl Hardware {
    pub fn open(&self) -> Result<Backend> {
        self.open_with(
            || Gpu::open(self.adapter.pick(&gpu::adapters())?),
            || gpu::adapters().first().is_some_and(|best| !gpu::is_software(best)),
        )
    }

    /// Chooses between the CPU and a GPU that is open already.
    pub fn open_beside(&self, gpu: &Arc<Gpu>) -> Result<Backend> {
        self.open_with(|| Ok(gpu.clone()), || !gpu.is_software())
    }

    fn open_with(&self, gpu: impl Fn() -> Result<Arc<Gpu>>, is_hardware: impl Fn() -> bool) -> Result<Backend> {
        Ok(match self.engine {
            EngineKind::Reference => Backend::Reference,
            EngineKind::Gpu => Backend::Gpu(GpuBackend::new(gpu()?)?),
            EngineKind::Auto if self.adapter.is_explicit() || is_hardware() => Backend::Gpu(GpuBackend::new(gpu()?)?),
            EngineKind::Auto | EngineKind::Cpu => Backend::Cpu(Cpu::open(self.threads)?),
        })
    }
}

impl Backend {
    pub fn engine(&self, layout: Layout) -> Box<dyn Engine> {
        match self {
            Self::Gpu(gpu) => gpu.engine(layout),
            Self::Cpu(cpu) => Box::new(Tiled::new(CpuStore::new(cpu.clone(), layout), layout)),
            Self::Reference => Box::new(Reference::new(layout)),
            #[cfg(feature = "mpi")]
            Self::Cluster(..) => Box::new(super::cluster::Cluster::new(layout)),
        }
    }

    pub fn kind(&self) -> EngineKind {
        match self {
            Self::Gpu(..) => EngineKind::Gpu,
            Self::Cpu(_) => EngineKind::Cpu,
            Self::Reference => EngineKind::Reference,
            #[cfg(feature = "mpi")]
            Self::Cluster(own, _) => own.kind(),
        }
    }

    pub fn adapter(&self) -> Option<String> {
        match self {
            #[cfg(feature = "mpi")]
            Self::Cluster(own, _) => own.adapter(),
            _ => self.gpu().map(|gpu| gpu.name()),
        }
    }

    /// The GPU that holds the whole world, if one does.
    pub fn gpu(&self) -> Option<&Arc<Gpu>> {
        match self {
            Self::Gpu(backend) => Some(backend.gpu()),
            _ => None,
        }
    }
}

impl std::fmt::Display for Backend {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Gpu(backend) => write!(f, "gpu: {}", backend.gpu().name()),
            Self::Cpu(cpu) => write!(f, "cpu: {cpu}"),
            Self::Reference => write!(f, "reference"),
            #[cfg(feature = "mpi")]
            Self::Cluster(own, ranks) => write!(f, "{own}, on each of {ranks} ranks"),
        }
    }
}
