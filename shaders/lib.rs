//! Teralife's shaders, as WGSL text. They are a crate so that a package of the library holds them.
//!
//! No file is a whole shader. WGSL has no imports, so the code that compiles one puts a generated prelude and the
//! pieces of `shared` before it. The prelude holds the constants, which so are written only once, in Rust.

pub const DOWNLOAD: &str = include_str!("download.wgsl");
pub const FAR: &str = include_str!("far.wgsl");
pub const FAR_TALLIES: &str = include_str!("far_tallies.wgsl");
pub const LINK: &str = include_str!("link.wgsl");
pub const REPORT: &str = include_str!("report.wgsl");
pub const SAMPLE: &str = include_str!("sample.wgsl");
pub const SEAM: &str = include_str!("seam.wgsl");
pub const SOUP: &str = include_str!("soup.wgsl");
pub const STATS: &str = include_str!("stats.wgsl");
pub const STEP: &str = include_str!("step.wgsl");
pub const STEP_COLOUR: &str = include_str!("step_colour.wgsl");
pub const STEP_ONE: &str = include_str!("step_one.wgsl");
pub const TEXTBOOK: &str = include_str!("textbook.wgsl");
pub const TICK: &str = include_str!("tick.wgsl");
pub const UPLOAD: &str = include_str!("upload.wgsl");
pub const VACATE: &str = include_str!("vacate.wgsl");
pub const WAKE: &str = include_str!("wake.wgsl");

/// The pieces that several shaders include.
pub mod shared {
    pub const BITS: &str = include_str!("shared/bits.wgsl");
    pub const COLOURS: &str = include_str!("shared/colours.wgsl");
    pub const DISPATCH: &str = include_str!("shared/dispatch.wgsl");
    pub const FAR: &str = include_str!("shared/far.wgsl");
    pub const GRADIENT: &str = include_str!("shared/gradient.wgsl");
    pub const HASH: &str = include_str!("shared/hash.wgsl");
    pub const INTERLEAVE: &str = include_str!("shared/interleave.wgsl");
    pub const PAGE: &str = include_str!("shared/page.wgsl");
    pub const ROWS: &str = include_str!("shared/rows.wgsl");
    pub const SAMPLE: &str = include_str!("shared/sample.wgsl");
    pub const STATES: &str = include_str!("shared/states.wgsl");
    pub const WIDE: &str = include_str!("shared/wide.wgsl");
}

/// The shaders of the store that keeps a byte a cell.
pub mod bytes {
    pub const BOUNDS: &str = include_str!("bytes/bounds.wgsl");
    pub const COUNT: &str = include_str!("bytes/count.wgsl");
    pub const JOB: &str = include_str!("bytes/job.wgsl");
    pub const MARGIN: &str = include_str!("bytes/margin.wgsl");
    pub const RANGE: &str = include_str!("bytes/range.wgsl");
    pub const RANGE_PARTS: &str = include_str!("bytes/range_parts.wgsl");
    pub const SAMPLE: &str = include_str!("bytes/sample.wgsl");
    pub const STEP: &str = include_str!("bytes/step.wgsl");
    pub const TILES: &str = include_str!("bytes/tiles.wgsl");
    pub const TREE: &str = include_str!("bytes/tree.wgsl");
}

/// The shaders that take samples to the screen.
pub mod view {
    pub const BLUR: &str = include_str!("view/blur.wgsl");
    pub const CANVAS: &str = include_str!("view/canvas.wgsl");
    pub const GATHER: &str = include_str!("view/gather.wgsl");
    pub const METER: &str = include_str!("view/meter.wgsl");
    pub const PIXEL: &str = include_str!("view/pixel.wgsl");
    pub const REARRANGE: &str = include_str!("view/rearrange.wgsl");
    pub const SHADE: &str = include_str!("view/shade.wgsl");
    pub const TRAILS: &str = include_str!("view/trails.wgsl");
    pub const WATER: &str = include_str!("view/water.wgsl");
}
