mod colour;
mod digest;
mod engine;
mod error;
mod geometry;
mod memory;
mod pattern;
mod rule;
mod soup;
#[cfg(test)]
mod testing;
