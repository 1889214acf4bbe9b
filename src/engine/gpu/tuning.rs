//! The variants of the step kernel, and which suits an adapter and a world.

use std::fmt;

use super::device::Gpu;

/// One shape of `shaders/step.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// Generations a pass: 1, or an even number up to 16.
    pub depth: u32,
    /// Pairs of rows for each turn of the loop. More make longer code that moves less between registers.
    pub pairs: u32,
    /// Rows of a tile for each invocation. Fewer fill a GPU with a smaller world, and repeat more work.
    pub strip_rows: u32,
    pub workgroup: u32,
}

impl Variant {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self { depth: 8, pairs: 2, strip_rows: 128, workgroup: 64 }].into_iter()
    }

    /// The variant for one generation at a time.
    pub fn single(self) -> Self {
        Self { depth: 1, pairs: 1, ..self }
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "d{} p{} s{} w{}", self.depth, self.pairs, self.strip_rows, self.workgroup)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub variant: Variant,
    /// The most tiles on a page, where the adapter's limits allow that many.
    pub page_tiles: usize,
}

impl Tuning {
    pub fn for_adapter(_gpu: &Gpu) -> Self {
        let n: Vec<u32> =
            std::env::var("V").unwrap_or("8,2,128,16".into()).split(',').map(|n| n.parse().unwrap()).collect();
        Self { variant: Variant { depth: n[0], pairs: n[1], strip_rows: n[2], workgroup: n[3] }, page_tiles: 32767 }
    }

    pub fn variant(&self, _tiles: u64) -> Variant {
        self.variant
    }
}
