//! Linux, macOS and Windows.

pub mod files;
pub mod memory;
pub mod threads;

use fearless_simd::Level;
use fearless_simd::prelude::*;

pub const IS_BROWSER: bool = false;

/// The instruction sets that `best` includes, the best first.
pub fn instruction_sets(best: Level) -> Vec<(&'static str, Level)> {
    let named = cfg_select! {
        any(target_arch = "x86", target_arch = "x86_64") => [
            ("AVX-512", best.as_avx512().map(Simd::level)),
            ("AVX2", best.as_avx2().map(Simd::level)),
            ("SSE4.2", best.as_sse4_2().map(Simd::level)),
            ("SSE2", best.as_sse2().map(Simd::level)),
        ],
        target_arch = "aarch64" => [("NEON", best.as_neon().map(Simd::level))],
        _ => [("scalar", Some(best))],
    };
    named.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}
