//! The variants of the step kernel, and which suits an adapter and a world.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use super::device::Gpu;
use crate::error::{Result, refuse};
use crate::file::Draft;

/// One shape of `shaders/step.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// Generations a pass: 1, or an even number up to 16.
    pub depth: u32,
    /// Rows for each turn of the loop: an even number that divides twice the depth. More make longer code that repeats less work.
    pub rows: u32,
    /// Rows of a tile for each invocation. Fewer fill a GPU with a smaller world, and repeat more work.
    pub strip_rows: u32,
    pub workgroup: u32,
}

const fn variant(depth: u32, rows: u32, strip_rows: u32, workgroup: u32) -> Variant {
    Variant { depth, rows, strip_rows, workgroup }
}

/// For small, medium and large worlds. On a software driver, compiling takes longer than a small world's run.
const SOFTWARE: [Variant; 3] = [variant(4, 4, 128, 8), variant(16, 8, 128, 16), variant(16, 8, 128, 16)];
const HARDWARE: [Variant; 3] = [variant(8, 8, 8, 64), variant(8, 8, 16, 64), variant(8, 8, 128, 64)];
const OTHERS: [Variant; 7] = [
    variant(4, 4, 8, 64),
    variant(4, 8, 32, 64),
    variant(4, 8, 128, 128),
    variant(8, 4, 32, 32),
    variant(8, 4, 128, 64),
    variant(8, 8, 64, 128),
    variant(16, 4, 128, 32),
];

/// The tiles from which a world is medium, and large.
const SIZE_STEPS: [usize; 2] = [256, 8192];

impl Variant {
    pub fn all() -> impl Iterator<Item = Self> {
        SOFTWARE[..2].iter().chain(&HARDWARE).chain(&OTHERS).copied()
    }

    /// The variant for one generation at a time.
    pub fn single(self) -> Self {
        Self { depth: 1, rows: 4, ..self }
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "d{}-r{}-s{}-w{}", self.depth, self.rows, self.strip_rows, self.workgroup)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// For small, medium and large worlds.
    pub variants: [Variant; 3],
    /// The most tiles on a page, where the adapter's limits allow that many.
    pub page_tiles: usize,
}

/// The names of the variants that `bench --tune` found best, by adapter.
type Winners = BTreeMap<String, [String; 3]>;

fn winners_path() -> Option<PathBuf> {
    directories::BaseDirs::new().map(|folders| folders.cache_dir().join("teralife/kernels.json"))
}

/// A cache that is missing or of another release costs only speed.
fn winners() -> Winners {
    winners_path().and_then(|path| serde_json::from_slice(&std::fs::read(path).ok()?).ok()).unwrap_or_default()
}

fn key(gpu: &Gpu) -> String {
    format!("{} on {:?}", gpu.name(), gpu.adapter.get_info().backend)
}

impl Tuning {
    pub fn for_adapter(gpu: &Gpu) -> Self {
        let (usual, kept) =
            (if gpu.is_software() { SOFTWARE } else { HARDWARE }, winners().remove(&key(gpu)).unwrap_or_default());
        let variants = [0, 1, 2]
            .map(|size| Variant::all().find(|variant| variant.to_string() == kept[size]).unwrap_or(usual[size]));
        // A painting dispatches a group for each tile, and a dispatch has at most 65,535.
        Self { variants, page_tiles: (1 << 16) - 1 }
    }

    /// Makes these variants the adapter's from now on, and says where that is kept.
    pub fn keep(self, gpu: &Gpu) -> Result<PathBuf> {
        let Some(path) = winners_path() else { refuse!("this user has no cache folder to keep the result in") };
        let mut winners = winners();
        winners.insert(key(gpu), self.variants.map(|variant| variant.to_string()));
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        Draft::new(&path)?
            .fill(|file| Ok(serde_json::to_writer_pretty(file, &winners).map_err(std::io::Error::from)?))?
            .finish()?;
        Ok(path)
    }

    pub fn only(self, variant: Variant) -> Self {
        Self { variants: [variant; 3], ..self }
    }

    pub fn variant(self, tiles: usize) -> Variant {
        self.variants[SIZE_STEPS.partition_point(|&step| step <= tiles)]
    }

    /// Those that a small world does not get.
    pub fn variants_of_larger_worlds(self) -> impl Iterator<Item = Variant> {
        (1..3)
            .filter(move |&size| !self.variants[..size].contains(&self.variants[size]))
            .map(move |size| self.variants[size])
    }
}
