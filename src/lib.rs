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
#![warn(missing_docs)]

mod bench;
mod cli;
mod colour;
mod digest;
mod engine;
mod error;
mod export;
mod file;
mod format;
mod geometry;
mod gpu;
mod library;
mod memory;
mod pattern;
mod rule;
mod soup;
mod terminal;
#[cfg(test)]
mod testing;
mod view;
mod window;
mod world;

#[doc(hidden)]
pub use cli::main;
pub use colour::Scheme;
pub use engine::EngineKind;
pub use error::Error;
pub use geometry::{Rect, Topology};
pub use rule::Rule;
pub use world::{World, WorldBuilder};
