//! The CPU as a backend, which picks the store that suits a rule.

use std::fmt;
use std::sync::Arc;

use teralife_core::cpu::Cpu;
use teralife_core::error::Result;
use teralife_core::memory::Ledger;
use teralife_core::rule::Rule;
use teralife_engine::tiled::Tiled;
use teralife_engine::{Backend, Engine, EngineConfig, EngineKind, Storage};

use super::bytes::CpuByteStore;
use crate::bits::CpuStore;

pub struct CpuBackend(pub Arc<Cpu>);

impl Backend for CpuBackend {
    fn kind(&self) -> EngineKind {
        EngineKind::Cpu
    }

    fn new_engine(&self, config: EngineConfig, rule: &Rule, ledger: &Ledger) -> Result<Box<dyn Engine>> {
        let cpu = self.0.clone();
        Ok(match Storage::of(rule) {
            Storage::Planes(rule) => Box::new(Tiled::new(CpuStore::new(cpu, config, rule, ledger), config, ledger)),
            Storage::Bytes(kernel) => Box::new(Tiled::new(CpuByteStore::new(cpu, rule, kernel), config, ledger)),
        })
    }

    fn cpu(&self) -> Option<Arc<Cpu>> {
        Some(self.0.clone())
    }
}

impl fmt::Display for CpuBackend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cpu: {}", self.0)
    }
}
