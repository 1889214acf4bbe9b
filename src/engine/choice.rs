//! Choosing what a world runs on.

use std::sync::Arc;

use super::auto::Choices;
use super::cpu::{Cpu, CpuByteStore, CpuStore};
#[cfg(feature = "gpu")]
use super::gpu::{GpuBackend, GpuByteStore, GpuStore};
use super::hashlife::HashLife;
use super::reference::Reference;
use super::tiled::Tiled;
use super::{AnyEngine, EngineConfig};
use crate::colour::Scheme;
use crate::error::{Error, Result, refuse};
use crate::geometry::Grid;
#[cfg(feature = "gpu")]
use crate::gpu::{self, AdapterChoice, Gpu};
use crate::memory::Ledger;
use crate::pattern::CellFormat;
use crate::rule::Rule;

/// What computes a world. Every engine gives the same cells and colours.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    serde::Serialize,
    serde::Deserialize,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum EngineKind {
    /// Whichever proves the fastest for the world as it runs: a hardware GPU that computes correctly, the CPU or HashLife.
    #[default]
    Auto,
    /// A GPU, even one that is done in software.
    Gpu,
    /// The vector units of every core.
    Cpu,
    /// A slow and simple engine, against which the others are checked.
    Reference,
    /// Gosper's algorithm, which takes a regular world any distance in time. It needs an open grid, a two-state
    /// rule of range 1, and cells of one colour.
    HashLife,
}

/// What the user asked to run on.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Hardware {
    pub engine: EngineKind,
    #[cfg(feature = "gpu")]
    pub adapter: AdapterChoice,
    pub threads: Option<usize>,
}

/// An opened device, on which any number of engines can be made.
#[derive(Clone)]
pub enum Backend {
    #[cfg(feature = "gpu")]
    Gpu(GpuBackend),
    Cpu(Arc<Cpu>),
    HashLife(Arc<Cpu>),
    Reference,
    /// One of several, among which its worlds may move.
    Auto(Box<Choices>),
    /// This many ranks of an MPI job, of which this one runs on the backend given.
    #[cfg(feature = "mpi")]
    Cluster(Box<Backend>, usize),
}

/// What is known of a world before there is an engine to hold it.
#[derive(Clone, Debug)]
pub struct Outlook {
    pub rule: Rule,
    pub grid: Grid,
    pub cell_format: CellFormat,
    pub scheme: Scheme,
    /// About how many blocks have live cells.
    pub blocks: u64,
    pub generation: u64,
}

impl Outlook {
    pub const UNKNOWN: Self = Self {
        rule: Rule::LIFE,
        grid: Grid::Open,
        cell_format: CellFormat::Plain,
        scheme: Scheme::Black,
        blocks: u64::MAX,
        generation: 0,
    };

    /// Whether the CPU would be through with this many generations in about ten milliseconds, if the
    /// world does not grow. Opening a GPU takes longer than that.
    pub fn is_brief(&self, generations: u64) -> bool {
        const BRIEF_BLOCK_GENERATIONS: u64 = 1 << 16;
        /// Making a block and taking its digest cost as much as this many generations.
        const SETTING_UP: u64 = 64;
        const COLOUR_COST: u64 = 16;
        let each = generations.saturating_add(SETTING_UP).saturating_mul(if self.cell_format != CellFormat::Plain {
            COLOUR_COST
        } else {
            1
        });
        self.blocks.saturating_mul(each) < BRIEF_BLOCK_GENERATIONS
    }
}

/// A backend, and if `auto` had to settle for the CPU, the reason.
pub struct Opened {
    pub backend: Backend,
    pub no_gpu: Option<Error>,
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

    pub fn open(&self) -> Result<Backend> {
        let backend = pollster::block_on(self.open_for(&Outlook::UNKNOWN))?.backend;
        Ok(if self.is_automatic() { backend.automatic() } else { backend })
    }

    pub async fn open_for(&self, outlook: &Outlook) -> Result<Opened> {
        let open_gpu = async || -> Result<Backend> {
            cfg_select! {
                feature = "gpu" => self.open_gpu(outlook).await,
                _ => Err(Error::NoAdapter("this build lacks the gpu feature".into())),
            }
        };
        let backend = match self.engine {
            EngineKind::Reference => Backend::Reference,
            EngineKind::Cpu => self.open_cpu()?,
            EngineKind::HashLife => Backend::HashLife(Cpu::open(self.threads)?),
            EngineKind::Gpu => open_gpu().await?,
            EngineKind::Auto => match open_gpu().await {
                Err(cause) if !cause.is_bad_input() => {
                    return Ok(Opened { backend: self.open_cpu()?, no_gpu: Some(cause) });
                }
                Ok(gpu) if gpu.supports(&outlook.rule, outlook.grid, outlook.scheme).is_err() => self.open_cpu()?,
                outcome => outcome?,
            },
        };
        Ok(Opened { backend, no_gpu: None })
    }

    pub fn open_cpu(&self) -> Result<Backend> {
        Ok(Backend::Cpu(Cpu::open(self.threads)?))
    }
}

#[cfg(feature = "gpu")]
impl Hardware {
    async fn open_gpu(&self, outlook: &Outlook) -> Result<Backend> {
        /// Drivers and their compilers take many addresses, and abort when they get none.
        const DRIVER_ADDRESS_SPACE: u64 = 2 << 30;
        if crate::memory::address_space_left().is_some_and(|left| left < DRIVER_ADDRESS_SPACE) {
            return Err(Error::NoAdapter("`ulimit -v` leaves less than the 2 GiB that a GPU's driver may need".into()));
        }
        let adapters = gpu::find_adapters().await?;
        if self.is_automatic() && adapters.iter().all(gpu::is_software) {
            let mut message = String::from("no hardware GPU was found");
            if adapters.is_empty() || gpu::has_card_without_driver() {
                message += &format!(" (to use one, {})", gpu::driver_advice());
            }
            return Err(Error::NoAdapter(message));
        }
        let backend = GpuBackend::new(Gpu::open(self.adapter.pick(&adapters)?).await?, Cpu::open(self.threads)?)?;
        if !outlook.rule.allows_colours() {
            let gpu = Backend::Gpu(backend.clone());
            super::check_bytes::self_check(&gpu, &Backend::Cpu(backend.cpu.clone()), &outlook.rule).await?;
        } else {
            backend.self_check(outlook.grid, outlook.cell_format, outlook.scheme).await?;
        }
        Ok(Backend::Gpu(backend))
    }
}

impl Backend {
    /// Refuses a world that its engines cannot run, with the reason. `auto` then takes another backend.
    pub fn supports(&self, rule: &Rule, grid: Grid, scheme: Scheme) -> Result<()> {
        rule.check_grid(grid)?;
        if !rule.allows_colours() && scheme != Scheme::Black {
            refuse!("the scheme {scheme} is not supported under {rule}: only two-state rules of range 1 have colours");
        }
        match self {
            #[cfg(feature = "mpi")]
            Self::Cluster(..) if !rule.allows_colours() => {
                refuse!("{rule} is not supported across ranks, which run only two-state rules of range 1")
            }
            #[cfg(feature = "mpi")]
            Self::Cluster(_, ranks) => super::cluster::Bands::new(grid, *ranks).map(drop),
            Self::HashLife(_) => HashLife::supports(rule, grid, scheme),
            Self::Auto(choices) => choices.present.supports(rule, grid, scheme),
            _ => Ok(()),
        }
    }

    /// An empty engine, at generation 0 of Life.
    pub fn engine(&self, config: EngineConfig, ledger: &Ledger) -> Result<AnyEngine> {
        self.supports(&Rule::LIFE, config.grid, Scheme::Black)?;
        Ok(match self {
            #[cfg(feature = "gpu")]
            Self::Gpu(gpu) => AnyEngine::Gpu(Box::new(Tiled::new(GpuStore::new(gpu.clone(), config), config, ledger))),
            Self::Cpu(cpu) => {
                AnyEngine::Cpu(Box::new(Tiled::new(CpuStore::new(cpu.clone(), config, ledger), config, ledger)))
            }
            Self::HashLife(cpu) => AnyEngine::HashLife(Box::new(HashLife::new(cpu.clone(), config, ledger))),
            Self::Auto(choices) => choices.present.engine(config, ledger)?,
            Self::Reference => AnyEngine::Reference(Box::new(Reference::new(config, ledger))),
            #[cfg(feature = "mpi")]
            Self::Cluster(own, _) => AnyEngine::Cluster(Box::new(super::cluster::Cluster::new(own, config, ledger)?)),
        })
    }

    /// The same for any rule, which it must then be configured with.
    pub fn engine_for(&self, rule: &Rule, config: EngineConfig, ledger: &Ledger) -> Result<AnyEngine> {
        self.supports(rule, config.grid, Scheme::Black)?;
        Ok(match self {
            #[cfg(feature = "gpu")]
            Self::Gpu(gpu) if !rule.allows_colours() => {
                AnyEngine::GpuBytes(Box::new(Tiled::new(GpuByteStore::new(gpu.clone(), rule), config, ledger)))
            }
            Self::Cpu(cpu) if !rule.allows_colours() => {
                AnyEngine::CpuBytes(Box::new(Tiled::new(CpuByteStore::new(cpu.clone(), rule), config, ledger)))
            }
            Self::Auto(choices) => choices.present.engine_for(rule, config, ledger)?,
            _ => self.engine(config, ledger)?,
        })
    }

    /// Threads for the host's own work, such as compressing a file. The reference engine has none.
    pub fn cpu(&self) -> Option<Arc<Cpu>> {
        match self {
            #[cfg(feature = "gpu")]
            Self::Gpu(gpu) => Some(gpu.cpu.clone()),
            Self::Cpu(cpu) | Self::HashLife(cpu) => Some(cpu.clone()),
            Self::Auto(choices) => Some(choices.cpu.clone()),
            Self::Reference => None,
            #[cfg(feature = "mpi")]
            Self::Cluster(own, _) => own.cpu(),
        }
    }

    pub fn kind(&self) -> EngineKind {
        match self {
            #[cfg(feature = "gpu")]
            Self::Gpu(..) => EngineKind::Gpu,
            Self::Cpu(_) => EngineKind::Cpu,
            Self::HashLife(_) => EngineKind::HashLife,
            Self::Auto(choices) => choices.present.kind(),
            Self::Reference => EngineKind::Reference,
            #[cfg(feature = "mpi")]
            Self::Cluster(own, _) => own.kind(),
        }
    }

    pub fn adapter(&self) -> Option<String> {
        match self {
            #[cfg(feature = "mpi")]
            Self::Cluster(own, _) => own.adapter(),
            #[cfg(feature = "gpu")]
            Self::Gpu(backend) => Some(backend.gpu().name()),
            Self::Auto(choices) => choices.present.adapter(),
            Self::Cpu(_) | Self::HashLife(_) | Self::Reference => None,
        }
    }

    /// The GPU that holds the whole world, if one does.
    #[cfg(feature = "gpu")]
    pub fn gpu(&self) -> Option<&Arc<Gpu>> {
        match self {
            Self::Gpu(backend) => Some(backend.gpu()),
            Self::Auto(choices) => choices.present.gpu(),
            _ => None,
        }
    }
}

impl std::fmt::Display for Backend {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            #[cfg(feature = "gpu")]
            Self::Gpu(backend) => write!(f, "gpu: {}", backend.gpu().name()),
            Self::Cpu(cpu) => write!(f, "cpu: {cpu}"),
            Self::HashLife(cpu) => write!(f, "hashlife: {}", cpu.instruction_set()),
            Self::Auto(choices) => choices.present.fmt(f),
            Self::Reference => write!(f, "reference"),
            #[cfg(feature = "mpi")]
            Self::Cluster(own, ranks) => write!(f, "{own}, on each of {ranks} ranks"),
        }
    }
}
