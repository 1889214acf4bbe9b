//! The shaders for one rule, and how they lay out a tile.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use glam::UVec2;
use parking_lot::Mutex;
use teralife_core::error::Result;
use teralife_core::pattern::{AREA, SIDE};
use teralife_core::rule::{Rule, RuleTree};
use teralife_engine::bytes::{ByteRule, RESTART_PASSES};
use teralife_engine::sliding::SHORT_RANGE;
use teralife_engine::tiled::Slot;
use teralife_shaders as shaders;

use super::range;

use crate::device::{Gpu, INPUT, Kernel, OUTPUT, Prelude, WORDS, layout};
use crate::pool::LARGEST_PAGE;

pub const CELLS_A_TEXEL: u32 = 4;
/// The cells of a row that an invocation takes at once.
pub const CHUNK: usize = 16;

/// lavapipe silently ends an invocation's loops a little after this.
const MOST_LOOP_TURNS: usize = 60_000;

/// How tiles lie in a texture: in columns, each with room for its margin around it. In a narrow texture a tile's rows
/// are close together in lavapipe's memory.
#[derive(Clone, Copy)]
pub struct TileLayout {
    /// The range, in whole texels.
    pub margin: u32,
    /// The side of the largest texture.
    longest_side: u32,
}

impl TileLayout {
    pub fn of(rule: &Rule, longest_side: u32) -> Self {
        Self { margin: (rule.range() as u32).next_multiple_of(CELLS_A_TEXEL), longest_side }
    }

    /// Those of a tile with its border.
    pub fn texels(self) -> UVec2 {
        let side = SIDE as u32 + 2 * self.margin;
        UVec2::new(side / CELLS_A_TEXEL, side)
    }

    pub fn bytes(self) -> usize {
        self.texels().element_product() as usize * size_of::<u32>()
    }

    /// What a tile takes of `gains_by_cell`.
    pub fn gains_bytes(self) -> usize {
        if self.margin as usize > SHORT_RANGE { AREA * size_of::<u32>() } else { 0 }
    }

    /// The invocations that copy a tile's margin. A long one has many pieces, so each gets a texel of each.
    pub fn margin_lanes(self, workgroup: usize) -> usize {
        let piece_texels = SIDE * (SIDE / CELLS_A_TEXEL as usize + 1);
        if self.margin as usize > SHORT_RANGE { piece_texels.next_multiple_of(workgroup) } else { workgroup }
    }

    /// The slots across and down the largest texture.
    pub fn most_slots(self) -> UVec2 {
        self.longest_side / self.texels()
    }

    /// The most tiles on a page. It is a power of two, so that a grid whose sides are powers of two fills whole pages.
    pub fn page_tiles(self) -> usize {
        /// The gains of so many fit the largest buffer that every adapter allows.
        const MOST_WITH_GAINS: usize = 1024;
        let by_gains = if self.gains_bytes() > 0 { MOST_WITH_GAINS } else { usize::MAX };
        1 << (self.most_slots().element_product() as usize - 1)
            .min(LARGEST_PAGE / (2 * self.bytes()))
            .min(by_gains)
            .ilog2()
    }

    /// The first texel of a slot's border.
    pub fn corner(self, slot: Slot) -> UVec2 {
        UVec2::new(slot / self.most_slots().y, slot % self.most_slots().y) * self.texels()
    }

    /// The first texel of its own cells.
    pub fn inner_corner(self, slot: Slot) -> UVec2 {
        self.corner(slot) + UVec2::new(self.margin / CELLS_A_TEXEL, self.margin)
    }
}

/// How the work on a tile is shared out.
#[derive(Clone, Copy)]
pub struct Sharing {
    pub workgroup: usize,
    /// The rows that an invocation of the step takes.
    pub strip_rows: usize,
}

impl Sharing {
    /// A software driver has few lanes to fill. A strip begins by reading as many rows as its neighbourhood is high,
    /// so a long range needs a long one.
    pub fn of(rule: &Rule, is_software: bool) -> Self {
        let mut sharing = if is_software {
            Self { workgroup: 8, strip_rows: SIDE }
        } else {
            Self { workgroup: 64, strip_rows: (4 * rule.range()).next_power_of_two().min(SIDE / 2) }
        };
        // The loops of other rules stay far below lavapipe's limit.
        if let Rule::Range(rule) = rule {
            let turns = range::loop_turns(rule);
            while sharing.strip_rows > 1 && turns(sharing.strip_rows) > MOST_LOOP_TURNS {
                sharing.strip_rows /= 2;
            }
        }
        sharing
    }
}

pub struct Sources {
    /// The first takes pieces of the tile's own page, and the second those of another.
    pub margins: [String; 2],
    /// `range_parts.wgsl` and its jobs for each tile, if the rule needs it.
    pub parts: Option<(String, usize)>,
    pub step: String,
    pub count: String,
    /// What the step finds in its array `rule`.
    pub rule_words: Vec<u32>,
}

impl Sources {
    pub fn of(rule: &ByteRule, tile: TileLayout, sharing: Sharing) -> Self {
        let mut prelude = Prelude::new(sharing.workgroup);
        prelude.unsigned("SIDE", SIDE);
        prelude.unsigned("MARGIN", tile.margin);
        prelude.unsigned("SLOTS_DOWN", tile.most_slots().y);
        prelude.unsigned("RESTART_PASSES", RESTART_PASSES);
        let margins = [false, true].map(|across| {
            let mut prelude = prelude.clone();
            prelude.constant("ACROSS_PAGES", across);
            prelude.unsigned("LANES", tile.margin_lanes(sharing.workgroup));
            prelude.before(&[shaders::bytes::TILES, shaders::bytes::MARGIN])
        });
        let count = prelude.clone().before(&[shaders::bytes::TILES, shaders::bytes::COUNT]);

        prelude.unsigned("STRIP_ROWS", sharing.strip_rows);
        let ((rule_words, jobs), own) = match rule {
            ByteRule::Range(rule) => (range::words(rule, &mut prelude), shaders::bytes::RANGE),
            ByteRule::Tree(tree) => ((tree_words(tree, &mut prelude), None), shaders::bytes::TREE),
        };
        let with_main = |main: &str| prelude.clone().before(&[shaders::bytes::TILES, main, own]);
        let parts = jobs.map(|jobs| (with_main(shaders::bytes::RANGE_PARTS), jobs));
        Self { margins, parts, step: with_main(shaders::bytes::STEP), count, rule_words }
    }
}

/// Adds what `tree.wgsl` needs, and gives the words of its array `rule`.
fn tree_words(tree: &RuleTree, prelude: &mut Prelude) -> Vec<u32> {
    prelude.unsigned("ROOT", tree.root);
    let descend = |inner: String, place: &usize| format!("descend({inner}, {place}u, byte)");
    let descents = tree.places.iter().fold("root".into(), descend);
    prelude.line(format_args!("fn descend_all(root: vec4<u32>, byte: u32) -> vec4<u32> {{ return {descents}; }}"));
    tree.entries.clone()
}

/// A rule's compiled shaders.
pub struct Programs {
    /// The layout of `tiles.wgsl`.
    pub layout: wgpu::BindGroupLayout,
    /// See `Sources::margins`. Most worlds have one page, so the second is compiled when it is first needed.
    pub margin: Kernel,
    margin_across_pages: OnceLock<Kernel>,
    margin_across_pages_source: String,
    pub parts: Option<(Kernel, usize)>,
    pub step: Kernel,
    pub count: Kernel,
    pub rule: wgpu::Buffer,
    pub sharing: Sharing,
}

impl Programs {
    pub fn new(gpu: &Gpu, rule: &Rule, kernel: &ByteRule, sharing: Sharing) -> Self {
        let sources = Sources::of(kernel, TileLayout::of(rule, gpu.device.limits().max_texture_dimension_2d), sharing);
        let layout = layout(&gpu.device, "bytes", &[WORDS, WORDS, OUTPUT, INPUT, INPUT, OUTPUT, OUTPUT, INPUT, OUTPUT]);
        let rule = gpu.storage("rule", size_of_val(sources.rule_words.as_slice()));
        gpu.queue.write_buffer(&rule, 0, bytemuck::cast_slice(&sources.rule_words));
        let [margin, margin_across_pages_source] = sources.margins;
        Self {
            margin: gpu.compile("bytes-margin", margin, Some(&layout), &[]),
            margin_across_pages: OnceLock::new(),
            margin_across_pages_source,
            parts: sources.parts.map(|(source, jobs)| (gpu.compile("bytes-parts", source, Some(&layout), &[]), jobs)),
            step: gpu.compile("bytes-step", sources.step, Some(&layout), &[]),
            count: gpu.compile("bytes-count", sources.count, Some(&layout), &[]),
            layout,
            rule,
            sharing,
        }
    }

    pub fn margin_across_pages(&self, gpu: &Gpu) -> &Kernel {
        let source = || self.margin_across_pages_source.clone();
        self.margin_across_pages
            .get_or_init(|| gpu.compile("bytes-margin-across-pages", source(), Some(&self.layout), &[]))
    }
}

/// The programs of the rules that a GPU has run last. A rule file's hold its tree, so only a few are kept.
pub struct ProgramCache {
    pub gpu: Arc<Gpu>,
    is_software: bool,
    /// The newest come first.
    kept: Mutex<VecDeque<(Rule, Arc<Programs>)>>,
}

impl ProgramCache {
    const LENGTH: usize = 8;

    pub fn new(gpu: Arc<Gpu>, is_software: bool) -> Self {
        Self { gpu, is_software, kept: Mutex::default() }
    }

    pub async fn get(&self, rule: &Rule, kernel: &ByteRule) -> Result<Arc<Programs>> {
        if let Some((_, programs)) = self.kept.lock().iter().find(|(known, _)| known == rule) {
            return Ok(programs.clone());
        }
        let sharing = Sharing::of(rule, self.is_software);
        let programs = Arc::new(self.gpu.compiling(|| Programs::new(&self.gpu, rule, kernel, sharing)).await?);
        let mut kept = self.kept.lock();
        kept.push_front((rule.clone(), programs.clone()));
        kept.truncate(Self::LENGTH);
        Ok(programs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bits::records::assert_twins;
    use crate::bytes::records::LAYOUTS;

    #[test]
    fn every_record_is_laid_out_as_its_twin() {
        let rule: &Rule = &"Bosco".parse().unwrap();
        let Rule::Range(range) = rule.clone() else { panic!() };
        let source = Sources::of(&ByteRule::Range(range), TileLayout::of(rule, 8192), Sharing::of(rule, false)).margins
            [0]
        .clone();
        let sources = [source, crate::bytes::view::SAMPLE.source()];
        assert_twins(LAYOUTS, &sources.map(|source| wgpu::naga::front::wgsl::parse_str(&source).unwrap()));
    }
}
