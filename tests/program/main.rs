//! Tests of the `teralife` program, as a user runs it.

mod analysis;
mod causes;
mod checkpoints;
mod exports;
mod files;
mod films;
mod flags;
mod golly;
#[cfg(target_os = "linux")]
mod gpus;
mod hashlife;
#[cfg(target_os = "linux")]
mod memory;
#[cfg(target_os = "linux")]
mod mishaps;
#[cfg(target_os = "linux")]
mod mock_gpu;
mod overwriting;
#[cfg(unix)]
mod ranks;
mod released;
mod rules;
mod run;
mod sandbox;
#[cfg(target_os = "linux")]
mod screens;
mod scripts;
mod search;
mod settings;
mod states;
#[cfg(unix)]
mod terminal;
#[cfg(target_os = "linux")]
mod window;
