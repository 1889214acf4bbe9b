//! How much memory a tab can count on.

use super::host;

/// WebAssembly has 4 GiB of addresses, never gives any back, and its lists take up to twice what they hold.
const HIGHEST_LIMIT: u64 = 3 << 29;

/// A quarter of the device's. A browser closes a tab that takes too much, without a word.
pub fn default_limit() -> u64 {
    HIGHEST_LIMIT.min((host::device_gibibytes() * f64::from(1 << 28)) as u64)
}

/// A page has no `ulimit -v`.
pub fn address_space_left() -> Option<u64> {
    None
}

/// A page's memory never shrinks.
pub fn release_gaps() {}
