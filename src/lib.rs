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
//! | Step it, get and set cells, save it, draw it, compare it, identify it, count and trace its objects | [`World`] |
//! | Build, turn and combine cells apart from any world | [`Pattern`] |
//! | Search soups for rare objects | [`Search`] |
//! | Make many worlds quickly, on one device | [`Backend`] |
//! | Bound memory or time | [`WorldBuilder::memory_limit`], [`WorldBuilder::interrupt_when`] |
//!
//! x grows rightwards and y downwards, and a grid is centred on (0, 0). A cell's state is 0 if it is dead and 1 if it
//! is alive, and some rules have more. `examples/ash_density.rs` is a whole experiment.
//!
//! The features `gpu`, `cli` and `window` are on by default, and each needs those before it. With
//! none of them, worlds run on the CPU.
#![warn(missing_docs)]

// This crate is the public face of those in `crates/`. What is public here must be kept, so it wraps their types, and
// re-exports only plain values.

mod arrays;
mod backend;
mod builder;
mod pattern;
mod rule;
mod search;
mod world;

pub use backend::Backend;
pub use builder::WorldBuilder;
/// The crate whose buffer [`World::picture`] gives.
pub use image;
pub use pattern::{Pattern, Transform};
pub use rule::Rule;
pub use search::{Search, SearchBuilder};
pub use teralife_core::colour::Scheme;
pub use teralife_core::error::Error;
pub use teralife_core::geometry::{Rect, Topology};
pub use teralife_engine::EngineKind;
pub use teralife_world::analysis::search::Find;
pub use teralife_world::analysis::{Census, CensusRow, Identity, Kind};
pub use world::{Reaction, World};
