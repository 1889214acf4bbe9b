//! What the library offers, on top of the layers that the program uses. All that is public here is kept for ever.

mod arrays;
mod backend;
mod builder;
mod pattern;
mod rule;
#[cfg(test)]
mod tables;
mod world;

pub use backend::Backend;
pub use builder::WorldBuilder;
pub use pattern::{Pattern, Transform};

pub use world::World;

pub use rule::Rule;
