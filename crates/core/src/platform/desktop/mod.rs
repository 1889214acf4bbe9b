//! Linux, macOS and Windows.

pub mod files;
pub mod memory;
pub mod threads;

use fearless_simd::Level;
use fearless_simd::prelude::*;

use crate::cpu::{Avx512F, InstructionSet};

pub const IS_BROWSER: bool = false;

/// The instruction sets that this processor has, the best first. There is at least one.
pub fn instruction_sets() -> Vec<InstructionSet> {
    let (best, avx512) = (Level::new(), Avx512F::detect());
    let named = cfg_select! {
        any(target_arch = "x86", target_arch = "x86_64") => [
            ("AVX-512", best.as_avx512().map(Simd::level)),
            ("AVX-512F", avx512.and(best.as_avx2()).map(Simd::level)),
            ("AVX2", best.as_avx2().map(Simd::level)),
            ("SSE4.2", best.as_sse4_2().map(Simd::level)),
            ("SSE2", best.as_sse2().map(Simd::level)),
        ],
        target_arch = "aarch64" => [("NEON", best.as_neon().map(Simd::level))],
        _ => [("scalar", Some(best))],
    };
    let set = |(name, level): (&'static str, Option<Level>)| {
        Some(InstructionSet { name, level: level?, avx512: avx512.filter(|_| name.starts_with("AVX-512")) })
    };
    named.into_iter().filter_map(set).collect()
}
