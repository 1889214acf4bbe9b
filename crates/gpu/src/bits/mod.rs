//! The parts of the store of bits: its pages, its shaders, and the passes that it records.

pub mod depth;
mod diagram;
pub mod kernel;
pub mod page;
pub mod program;
pub mod records;
pub mod reports;
pub mod seam;
mod soup;
pub mod stepper;
pub mod tiles;
pub mod transfer;
pub mod variant;
pub mod wire;

/// A row of a tile is one texel.
pub const TILE_SIDE: usize = 128;
pub const TILE_AREA: usize = TILE_SIDE * TILE_SIDE;
const _: () = assert!(TILE_SIDE == teralife_core::pattern::SIDE, "a tile is read and written as one block");
