//! The backends among which `auto` moves a world. `world::referee` decides when.

use std::sync::Arc;

use super::{Backend, Cpu, EngineConfig, EngineKind, HashLife, StepParams};
use crate::colour::Rgb;
use crate::pattern::Pattern;

#[derive(Clone)]
pub struct Choices {
    /// The one that the world is on.
    pub present: Backend,
    pub cpu: Arc<Cpu>,
    gpu: Option<Backend>,
    /// Whether the GPU gets a world only by winning a race.
    starts_on_cpu: bool,
}

impl Backend {
    /// The same, with leave to move its worlds to the CPU, to HashLife, and back.
    pub fn automatic(self) -> Self {
        let Some(cpu) = self.cpu() else { return self };
        let gpu = (self.kind() == EngineKind::Gpu).then(|| self.clone());
        Self::Auto(Box::new(Choices { present: self, cpu, gpu, starts_on_cpu: false }))
    }

    pub fn is_automatic(&self) -> bool {
        matches!(self, Self::Auto(_))
    }

    /// With one more choice, if it has any.
    pub fn with_gpu(self, gpu: Self) -> Self {
        match self {
            Self::Auto(choices) => Self::Auto(Box::new(Choices { gpu: Some(gpu), ..*choices })),
            _ => self,
        }
    }

    /// The same choices, for a world that is too small to keep a GPU busy.
    pub fn starting_on_cpu(self) -> Self {
        match self {
            Self::Auto(choices) => Self::Auto(Box::new(Choices { starts_on_cpu: true, ..*choices })),
            _ => self,
        }
    }

    /// The same choices, with another of them taken, if it is among them.
    pub fn switched_to(&self, kind: EngineKind) -> Option<Self> {
        let Self::Auto(choices) = self else { return None };
        let present = match kind {
            EngineKind::Cpu => Self::Cpu(choices.cpu.clone()),
            EngineKind::HashLife => Self::HashLife(choices.cpu.clone()),
            EngineKind::Gpu => choices.gpu.clone()?,
            EngineKind::Auto | EngineKind::Reference => return None,
        };
        Some(Self::Auto(Box::new(Choices { present, ..*choices.clone() })))
    }

    /// The choice that can run any world, and is the likeliest to be fast.
    pub fn on_tiles(&self) -> Self {
        let starts_on_cpu = matches!(self, Self::Auto(choices) if choices.starts_on_cpu);
        let gpu = self.switched_to(EngineKind::Gpu).filter(|_| !starts_on_cpu);
        gpu.or_else(|| self.switched_to(EngineKind::Cpu)).unwrap_or_else(|| self.clone())
    }

    /// The choice on which to start these cells, which get `paint` if there is any. Cells that mostly repeat
    /// may fit nowhere but on HashLife.
    pub fn for_cells(&self, cells: &Pattern, paint: Option<Rgb>, config: EngineConfig, params: &StepParams) -> Self {
        let colouring = params.colouring;
        let is_one_colour =
            paint.or(cells.only_colour()).is_some_and(|colour| colouring.born(0).is_none_or(|born| born == colour));
        match self.switched_to(EngineKind::HashLife) {
            Some(hashlife)
                if HashLife::supports(&params.rule, config.grid, colouring.scheme).is_ok()
                    && is_one_colour
                    && cells.is_repetitive() =>
            {
                hashlife
            }
            _ => self.on_tiles(),
        }
    }
}
