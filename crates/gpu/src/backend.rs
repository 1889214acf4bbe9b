//! A GPU that is ready to hold worlds.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use teralife_core::colour::Scheme;
use teralife_core::cpu::Cpu;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::memory::Ledger;
use teralife_core::rule::Rule;
use teralife_cpu::CpuBackend;
use teralife_engine::planes::PlaneRule;
use teralife_engine::tiled::{Tiled, has_edge_tiles};
use teralife_engine::{Backend, Engine, EngineConfig, EngineKind, StepParams, Storage, trials};

use crate::bits::kernel::Kernels;
use crate::bits::page::TileKind;
use crate::bits::program::Painting;
use crate::bits::variant::{ByClass, Class, Family, Size, Variant};
use crate::bits::wire::Gates;
use crate::bytes::{GpuByteStore, ProgramCache};
use crate::device::Gpu;
use crate::store::GpuStore;
use crate::tuning::{Adapter, KernelRequest, Tuner, TunerMay, VariantChoice};

#[derive(Clone)]
pub struct GpuBackend {
    pub(super) kernels: Arc<Kernels>,
    pub(super) family: Family,
    /// It does the host's share of the work.
    pub cpu: Arc<Cpu>,
    tuning: Tuning,
    /// The most tiles on a page, where the adapter's limits allow that many.
    pub(super) page_tiles: usize,
    byte_programs: Arc<ProgramCache>,
    /// See `Backend::lag`.
    pub lag: Option<Duration>,
}

#[derive(Clone)]
enum Tuning {
    Automatic(Arc<Tuner>),
    /// These variants run from the start, with no self-check and no race, as tests and benchmarks need.
    Pinned(Box<ByClass<Variant>>),
}

impl GpuBackend {
    /// Fails if the adapter is too weak.
    pub fn new(gpu: Arc<Gpu>, cpu: Arc<Cpu>) -> Result<Self> {
        gpu.check_limits()?;
        let family = Family::of(&gpu);
        log::info!("{} gets the kernels of the family {family:?}", gpu.name());
        let tuning = Tuning::Pinned(ByClass::from_fn(|class| family.starter(class)).into());
        let byte_programs = Arc::new(ProgramCache::new(gpu.clone(), family == Family::Software));
        let kernels = Arc::new(Kernels::new(gpu.clone(), Gates::of(&gpu)));
        let pinned =
            Self { kernels: kernels.clone(), family, cpu, tuning, page_tiles: usize::MAX, byte_programs, lag: None };
        let for_checks = pinned.clone();
        let oracle = CpuBackend(pinned.cpu.clone()).shared();
        let adapter = Adapter {
            kernels,
            family,
            oracle,
            pinned_to: Arc::new(move |variant| for_checks.pinned_to(variant).shared()),
        };
        Ok(Self { tuning: Tuning::Automatic(Arc::new(Tuner::new(adapter))), ..pinned })
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.kernels.gpu
    }

    /// Shares out the work on tiles of bytes as a graphics card would get it, so that tests can try that.
    pub fn as_a_card(&self) -> Self {
        Self { byte_programs: Arc::new(ProgramCache::new(self.gpu().clone(), false)), ..self.clone() }
    }

    /// Gives it the circuits that NVIDIA's cards get, so that tests can try them.
    pub fn with_ternary_gates(&self) -> Self {
        Self { kernels: Arc::new(Kernels::new(self.gpu().clone(), Gates::Ternary)), ..self.pinned_to_starters() }
    }

    /// Fails if the kernels that such a world starts on compute wrongly. The tuner checks its other candidates as they
    /// come into use.
    pub async fn self_check(&self, config: EngineConfig, params: &StepParams) -> Result<()> {
        let Some(rule) = PlaneRule::of(&params.rule) else {
            return trials::self_check(self, &CpuBackend(self.cpu.clone()), &params.rule).await;
        };
        let kinds = if has_edge_tiles(config.grid) { &TileKind::BOTH[..] } else { &[TileKind::Inner] };
        self.check_starters(kinds, rule, Painting::of(config.cell_format, params.colouring.scheme)).await?;
        // Where compiling is quick, the most used kernels are checked whatever the world.
        if self.family.compiles_quickly() {
            for painting in [Painting::Nothing, Painting::Mean] {
                self.check_starters(&[TileKind::Inner], PlaneRule::LIFE, painting).await?;
            }
        }
        Ok(())
    }

    async fn check_starters(&self, kinds: &[TileKind], rule: PlaneRule, painting: Painting) -> Result<()> {
        let request = KernelRequest::new(Size::Small, kinds.into(), rule, painting);
        self.check(&request, self.family.starter(request.class)).await?;
        self.check(&request, self.family.single(request.class.work)).await
    }

    async fn check(&self, request: &KernelRequest, variant: Variant) -> Result<()> {
        let Some(tuner) = self.tuner() else { return Ok(()) };
        tuner.check(request, variant.shape).await
    }

    pub(super) fn tuner(&self) -> Option<&Tuner> {
        match &self.tuning {
            Tuning::Automatic(tuner) => Some(tuner),
            Tuning::Pinned(_) => None,
        }
    }

    pub(super) fn choose(&self, request: &KernelRequest, may: TunerMay) -> Result<VariantChoice> {
        match &self.tuning {
            Tuning::Automatic(tuner) => tuner.choose(request, may),
            Tuning::Pinned(variants) => Ok(VariantChoice { variant: variants[request.class], is_timed: false }),
        }
    }

    /// The variants that a long run ends up on, as far as is known.
    pub fn champions(&self) -> ByClass<Variant> {
        match &self.tuning {
            Tuning::Automatic(tuner) => tuner.champions(),
            Tuning::Pinned(variants) => (**variants).clone(),
        }
    }

    pub fn candidates(&self, class: Class) -> Vec<Variant> {
        self.kernels.candidates(self.family, class)
    }

    /// Whether a class runs on this variant, or may come to.
    pub(super) fn may_run(&self, class: Class, variant: Variant) -> bool {
        match &self.tuning {
            Tuning::Automatic(tuner) => tuner.is_contender(class, variant),
            Tuning::Pinned(variants) => variants[class] == variant,
        }
    }

    pub fn pinned_to_champions(&self) -> Self {
        Self { tuning: Tuning::Pinned(self.champions().into()), ..self.clone() }
    }

    pub fn pinned_to_starters(&self) -> Self {
        Self { tuning: Tuning::Pinned(ByClass::from_fn(|class| self.family.starter(class)).into()), ..self.clone() }
    }

    /// Every world that can run `variant` does, whatever its size.
    pub fn pinned_to(&self, variant: Variant) -> Self {
        let suited = |class: Class| {
            if variant.suits(class.work) { variant } else { self.family.starter(class) }
        };
        Self { tuning: Tuning::Pinned(ByClass::from_fn(suited).into()), ..self.clone() }
    }

    /// Tiny pages let a small world test the seam.
    pub fn with_page_tiles(&self, page_tiles: usize) -> Self {
        Self { page_tiles, ..self.clone() }
    }

    /// Fails if a candidate computes wrongly on any kind of tile.
    pub async fn check_candidate(&self, class: Class, variant: Variant) -> Result<()> {
        let painting = Painting::of(class.work.cell_format(), Scheme::Hybrid);
        self.check(&KernelRequest::new(class.size, TileKind::BOTH.into(), class.work.typical_rule(), painting), variant)
            .await
    }

    /// Ends the races, and says where their winners are kept.
    pub fn keep_winners(&self, winners: &ByClass<Variant>) -> Result<PathBuf> {
        let Some((tuner, path)) = self.tuner().and_then(|tuner| Some((tuner, tuner.path()?))) else {
            refuse!("this user has no cache folder to keep the result in");
        };
        for class in Class::all() {
            tuner.keep_winner(class, winners[class]);
        }
        if !path.exists() {
            return Err(std::io::Error::other(format!("{} cannot be written", path.display())).into());
        }
        Ok(path.clone())
    }
}

impl Backend for GpuBackend {
    fn kind(&self) -> EngineKind {
        EngineKind::Gpu
    }

    fn new_engine(&self, config: EngineConfig, rule: &Rule, ledger: &Ledger) -> Result<Box<dyn Engine>> {
        Ok(match Storage::of(rule) {
            Storage::Planes(rule) => {
                Box::new(Tiled::new(GpuStore::new(self.clone(), config, rule, ledger), config, ledger))
            }
            Storage::Bytes(kernel) => {
                let store =
                    GpuByteStore::new(self.byte_programs.clone(), self.cpu.clone(), rule, kernel, self.page_tiles);
                Box::new(Tiled::new(store, config, ledger))
            }
        })
    }

    fn adapter(&self) -> Option<String> {
        Some(self.gpu().name())
    }

    fn has_hardware_gpu(&self) -> bool {
        !self.gpu().is_software()
    }

    fn lag(&self) -> Option<Duration> {
        self.lag
    }

    fn distrust(&self, evidence: &str) -> Error {
        self.gpu().distrust(evidence)
    }

    fn is_distrusted(&self) -> bool {
        self.gpu().is_distrusted()
    }

    fn is_lost(&self) -> bool {
        self.gpu().check().is_err()
    }

    fn cpu(&self) -> Option<Arc<Cpu>> {
        Some(self.cpu.clone())
    }
}

impl fmt::Display for GpuBackend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "gpu: {}", self.gpu().name())
    }
}
