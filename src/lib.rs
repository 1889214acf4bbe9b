//! Conway's Life, in colour, on very large grids, on the GPU or on every core of the CPU.
//!
//! ```
//! use teralife::{Scheme, Topology, World};
//!
//! let mut acorn = World::builder().open("acorn")?;
//! acorn.step(5206)?;
//! assert_eq!(acorn.population(), 633);
//!
//! let soup = World::builder().grid_size(640, 480).topology(Topology::Closed).scheme(Scheme::Hybrid);
//! let mut soup = soup.soup(0.5, 7)?;
//! soup.step(100)?;
//! println!("{} cells, digest {}", soup.population(), soup.digest()?);
//! # Ok::<(), teralife::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Make a world: empty, or of a soup, a file, a pattern or an array | [`WorldBuilder`] |
//! | Step it, get and set cells, save it, draw it, identify it, count its objects | [`World`] |
//! | Build, turn and combine cells apart from any world | [`Pattern`] |
//! | Make many worlds quickly, on one device | [`Backend`] |
//! | Bound memory or time | [`WorldBuilder::memory_limit`], [`WorldBuilder::interrupt_when`] |
//!
//! x grows rightwards and y downwards, and a grid is centred on (0, 0). A cell's state is 0 if it is dead and 1 if it
//! is alive, and some rules have more. `examples/ash_density.rs` is a whole experiment.
//!
//! The features `gpu`, `cli` and `window` are on by default, and each needs those before it. With
//! none of them, worlds run on the CPU.
#![warn(missing_docs)]
#![cfg_attr(not(feature = "window"), allow(dead_code, unused_imports, reason = "only the window uses all of the rest"))]

mod analysis;
mod api;
#[cfg(feature = "cli")]
mod bench;
mod checksum;
#[cfg(feature = "cli")]
mod cli;
mod colour;
mod count;
mod cpu;
mod digest;
mod engine;
mod error;
mod export;
mod forest;
mod format;
mod geometry;
#[cfg(feature = "gpu")]
mod gpu;
mod gradient;
mod library;
mod memory;
mod pattern;
mod plane;
mod platform;
mod rule;
#[cfg(any(feature = "cli", feature = "gui"))]
mod session;
mod soup;
mod symmetry;
mod task;
#[cfg(feature = "cli")]
mod terminal;
#[cfg(test)]
mod testing;
mod view;
#[cfg(feature = "gui")]
mod window;
mod world;

pub use analysis::{Census, CensusRow, Identity, Kind};
pub use api::{Backend, Pattern, Rule, Transform, World, WorldBuilder};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;
pub use colour::Scheme;
pub use engine::EngineKind;
pub use error::Error;
pub use geometry::{Rect, Topology};
/// The crate whose buffer [`World::picture`] gives.
pub use image;
