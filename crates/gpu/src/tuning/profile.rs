//! What is known of one adapter and driver, as it is kept in the user's cache folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use teralife_core::checksum::checksum;
use teralife_core::platform::files::write_cache;
use teralife_shaders as shaders;

#[derive(Default, Serialize, Deserialize)]
pub struct Profile {
    /// A checksum of the release's kernels. What is known of other kernels is of no use.
    kernels: u32,
    /// The step kernels for Life that have passed the self-check, by name.
    pub checked: BTreeSet<String>,
    /// The shapes that the driver compiles wrongly.
    pub faulty: BTreeSet<String>,
    /// How often a run began to compile and check each shape, and came to no verdict. The shape may be
    /// what ended those runs.
    pub attempts: BTreeMap<String, u32>,
    /// The races, by class of world.
    pub races: BTreeMap<String, Standing>,
}

/// A race goes on from run to run, until the champion has met every candidate.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Standing {
    pub champion: String,
    pub beaten: BTreeSet<String>,
}

impl Profile {
    /// A file that is missing, damaged or of another release costs only time.
    pub fn load(path: Option<&Path>) -> Self {
        let kernels = kernels_checksum();
        let stored: Option<Self> = path.and_then(|path| serde_json::from_slice(&std::fs::read(path).ok()?).ok());
        stored.filter(|profile| profile.kernels == kernels).unwrap_or(Self { kernels, ..Self::default() })
    }

    pub fn save(&self, path: Option<&Path>) {
        if let Some(path) = path {
            write_cache(path, |file| Ok(serde_json::to_writer_pretty(file, self)?));
        }
    }
}

fn kernels_checksum() -> u32 {
    let kernels = &[
        shaders::shared::PAGE,
        shaders::shared::ROWS,
        shaders::shared::INTERLEAVE,
        shaders::shared::COLOURS,
        shaders::STEP_COLOUR,
        shaders::STEP,
        shaders::STEP_ONE,
    ]
    .concat();
    checksum([env!("CARGO_PKG_VERSION"), kernels].concat().as_bytes())
}
