//! The plain values that every other crate of Teralife works with. Nothing here steps a world or reads a pattern file.
//!
//! # Cells
//!
//! A [`pattern::Cell`] has a state and a colour. Cells move between layers as [`pattern::Block`]s of 128×128, which
//! keep bit planes of state, and a list of colours only if some cell has one. So plain Life costs a bit a cell, and
//! files, edits and history have one path for all rules. A [`pattern::Pattern`] is a quadtree of shared blocks, so that
//! a vast
//! pattern is as cheap to clone, move and measure as a small one. A [`forest::Forest`] finds the equal parts of such trees.
//!
//! # Limits
//!
//! Within coordinates of ±2⁶⁰, memory is the only limit on a world. Whatever takes much of it first takes a
//! [`memory::Claim`] on a ledger, so that
//! too large a request is an error and not a crash. Long work answers to a [`task::Task`], through which it is cancelled.
//!
//! # What must not change
//!
//! Users keep seeds and digests, so `soup`, `gradient` and `digest` must give the same results in every release.

pub mod checksum;
pub mod colour;
pub mod count;
pub mod cpu;
pub mod digest;
pub mod error;
pub mod forest;
pub mod geometry;
pub mod gradient;
pub mod memory;
pub mod pattern;
mod plane;
pub mod platform;
pub mod rule;
pub mod soup;
pub mod symmetry;
pub mod task;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
