//! The engines that run on the CPU. They build without wgpu.
//!
//! | Module | Is | Runs |
//! |---|---|---|
//! | `bits` | A store of tiles as planes of bits, 16 generations a pass | Two-state rules of range 1, with or without colours, and Generations, marks and WireWorld |
//! | `bytes` | A store of tiles at a byte a cell, a generation a pass | Every other rule |
//! | `hashlife` | Gosper's algorithm | Every rule of range 1 on the open plane, with states or in one colour |
//! | `universe` | A small world on one thread, which is no engine | The soups of a search |
//!
//! The kernels are written once, on `fearless_simd`, and get their instruction set by being inlined into `dispatch!`.
//! That is why so much here is `#[inline(always)]`. `logic` picks the fastest way to compute a two-state rule, for
//! all but `bytes`. Every match on a rule is exhaustive, so that the compiler leads a new kind to its kernels.
#![warn(clippy::wildcard_enum_match_arm)]

mod backend;
mod bits;
mod bytes;
mod hashlife;
mod logic;
mod look_up;
mod square;
mod universe;

pub use backend::CpuBackend;
pub use hashlife::HashLifeBackend;
pub use universe::{Part, Universe};
