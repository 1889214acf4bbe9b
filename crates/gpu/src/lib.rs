//! The engines that run on a GPU, through wgpu.
//!
//! | Module | Is |
//! |---|---|
//! | `device` | The GPU itself, with nothing about Life: adapters, resources, read-back and failures. Drawing uses it too. |
//! | `pool`, `throttle` | Where tiles go and how much work is sent at once, for both stores |
//! | `bits`, `store` | The store of two-state rules, which steps up to 16 generations a pass in registers |
//! | `tuning` | Checking and racing that store's kernels on the adapter at hand |
//! | `samples`, `thumbnails` | Sampling either store for a picture, without leaving the GPU |
//! | `bytes` | The store of every other rule, at a byte a cell |
//!
//! Tiles live in ping-pong pairs of storage textures, and the GPU decides by itself which of them sleep, so the host
//! only reads a short report on each batch. Shaders are generated for each rule, and kept to WebGPU's default limits.
//! Drivers differ widely and some compile wrongly, so a kernel must agree with the CPU before it gets a world.
//! Every match on a rule is exhaustive, so that the compiler leads a new kind to its kernels.
#![warn(clippy::wildcard_enum_match_arm)]

mod backend;
mod bits;
mod bytes;
pub mod device;
mod pool;
mod samples;
mod store;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
mod throttle;
mod thumbnails;
mod tuning;

pub use backend::GpuBackend;
pub use bits::variant::{Class, DEEP_COLOUR, Variant, Work};
