//! What engines are made on.

use std::any::Any;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use teralife_core::colour::Scheme;
use teralife_core::cpu::Cpu;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::Grid;
use teralife_core::memory::Ledger;
use teralife_core::rule::{Rule, investigator};

use super::bytes::ByteRule;
use super::planes::PlaneRule;
use super::{Engine, EngineConfig, StepParams};

/// What computes a world. Every engine gives the same cells and colours.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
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
    /// Gosper's algorithm, which takes a regular world any distance in time. It needs an open grid, a
    /// rule of range 1, and cells of one colour.
    HashLife,
}

/// Which of its two stores of tiles the CPU or a GPU takes for a rule, and the rule as that store's kernels need it.
pub enum Storage {
    Planes(PlaneRule),
    Bytes(ByteRule),
}

impl Storage {
    pub fn of(rule: &Rule) -> Self {
        match rule {
            Rule::TwoState(_) | Rule::Generations { .. } | Rule::Marked { .. } | Rule::WireWorld => {
                Self::Planes(PlaneRule::of(rule).expect("these build on a two-state table"))
            }
            Rule::Range(rule) => Self::Bytes(ByteRule::Range(rule.clone())),
            Rule::File(file) => Self::Bytes(ByteRule::Tree(file.tree.clone())),
            Rule::Investigator(base) => Self::Bytes(ByteRule::Tree(investigator::tree(*base).into())),
            Rule::VonNeumann(form) => Self::Bytes(ByteRule::Tree(form.tree())),
        }
    }
}

pub type SharedBackend = Arc<dyn Backend>;

/// A way to compute worlds, with the hardware that it has opened. It makes any number of engines.
/// It is displayed as its kind and that hardware.
pub trait Backend: fmt::Display + Any + Send + Sync {
    fn kind(&self) -> EngineKind;

    /// Makes an empty engine for a world that has passed `check`. Callers use `engine`.
    fn new_engine(&self, config: EngineConfig, rule: &Rule, ledger: &Ledger) -> Result<Box<dyn Engine>>;

    /// Refuses a world that others can run and its own engines cannot. Callers use `check`.
    fn supports(&self, _grid: Grid, _params: &StepParams) -> Result<()> {
        Ok(())
    }

    /// Whether its engines remember what they have computed, as HashLife does. Such an engine starts slowly and
    /// speeds up, its time has little to do with the number of generations, and it keeps repeated cells only once.
    fn memoises(&self) -> bool {
        false
    }

    /// Whether making an engine ends the one before.
    fn has_one_engine(&self) -> bool {
        false
    }

    /// The name of its GPU, if it has one.
    fn adapter(&self) -> Option<String> {
        None
    }

    /// Whether that GPU is real hardware, and not a driver on the CPU.
    fn has_hardware_gpu(&self) -> bool {
        false
    }

    /// The time that each answer from that GPU takes, however small, if a user would notice it.
    fn lag(&self) -> Option<Duration> {
        None
    }

    /// Whether that GPU has stopped working or is distrusted, so that the cells on it are gone.
    fn is_lost(&self) -> bool {
        false
    }

    /// Takes note that it has computed wrongly, and gives the error that says so.
    fn distrust(&self, evidence: &str) -> Error {
        Error::Gpu(format!("{self} computes wrongly: {evidence}"))
    }

    fn is_distrusted(&self) -> bool {
        false
    }

    /// The threads for the host's own work, such as compressing a file. The reference has none.
    fn cpu(&self) -> Option<Arc<Cpu>>;

    /// Refuses a world that its engines cannot run, with the reason.
    fn check(&self, grid: Grid, params: &StepParams) -> Result<()> {
        let (rule, scheme) = (&params.rule, params.colouring.scheme);
        rule.check_grid(grid)?;
        if scheme != Scheme::Black && !rule.allows_colours() {
            refuse!("the scheme {scheme} is not supported under {rule}: only two-state rules of range 1 have colours");
        }
        self.supports(grid, params)
    }

    /// Makes an empty engine at generation 0.
    fn engine(&self, config: EngineConfig, params: &StepParams, ledger: &Ledger) -> Result<Box<dyn Engine>> {
        self.check(config.grid, params)?;
        let mut engine = self.new_engine(config, &params.rule, ledger)?;
        engine.configure(params, 0)?;
        Ok(engine)
    }

    fn shared(self) -> SharedBackend
    where
        Self: Sized,
    {
        Arc::new(self)
    }
}
