//! A page in a browser, or its worker. Each has one thread, because sharing memory would need headers that a static
//! site cannot set.

pub mod files;
pub mod host;
pub mod memory;
pub mod threads;

use fearless_simd::Level;

use crate::cpu::InstructionSet;

pub const IS_BROWSER: bool = true;

/// WebAssembly cannot ask at run time, so the site is built for the one that every current browser has.
pub fn instruction_sets() -> Vec<InstructionSet> {
    let name = if cfg!(target_feature = "simd128") { "WebAssembly SIMD" } else { "scalar" };
    vec![InstructionSet { name, level: Level::new(), avx512: None }]
}
