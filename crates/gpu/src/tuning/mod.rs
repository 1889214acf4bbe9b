//! Fitting the engine to an adapter that it has never met: which kernels to trust, and which are fastest.
//!
//! A world starts on a kernel that compiles quickly. If it runs for long, better ones are compiled and
//! checked in the background, and then raced on the world itself, which is safe because all give the
//! same cells. What is learnt is kept for the next run.

mod comparison;
mod profile;
mod self_check;
mod tuner;

pub use comparison::TimedBatch;
pub use self_check::Adapter;
pub use tuner::{KernelRequest, Tuner, TunerMay, VariantChoice};
