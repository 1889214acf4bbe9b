//! The text of each compute shader: a generated prelude, the shared pieces, and its own file.

use std::fmt::Write;

use super::kernel::{GROUPS_ACROSS, INPUT, JOB_GROUP, OUTPUT, OUTPUT_WORDS, UNIFORM};
use super::page::{Kind, PAGE_WIDTH, SLOTS_ACROSS};
use super::seam::{GHOST_ROWS, GHOST_WORDS, MARGIN, RING_LINE, RING_START};
use super::tuning::Variant;
use super::wire::next_pair;
use crate::colour::{Rgb, Scheme};
use crate::digest::{COLOUR_SALTS, WORD_SALTS};
use crate::pattern::{Block, SIDE, SIDE_SHIFT};
use crate::rule::Rule;

/// The text of files in `shaders/`, one after another.
macro_rules! shaders {
    ($($name:literal),+) => {
        concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl")), "\n"),+)
    };
}
pub(crate) use shaders;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    Wake,
    Link,
    Vacate,
    Step(Kind, Rule, Variant),
    Paint(Kind, Rule, Scheme),
    /// With whether the page has colours.
    Job(Job, bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::VariantArray)]
pub enum Job {
    Seam,
    Upload,
    Download,
    Soup,
    Census,
    Sample,
}

impl Program {
    pub fn name(self) -> String {
        let words = match self {
            Self::Step(kind, _, variant) => format!("step {kind:?} {variant}"),
            Self::Paint(kind, _, scheme) => format!("paint {kind:?} {scheme}"),
            Self::Job(job, coloured) => format!("{job:?}{}", if coloured { " coloured" } else { "" }),
            _ => format!("{self:?}"),
        };
        words.to_lowercase().replace(' ', "-")
    }

    /// Its own file, and its bind group 1.
    fn parts(self) -> (&'static str, &'static [wgpu::BindingType]) {
        match self {
            Self::Wake => (shaders!("wake"), &[OUTPUT]),
            Self::Link => (shaders!("link"), &[INPUT]),
            Self::Vacate => (shaders!("vacate"), &[INPUT]),
            Self::Step(..) => (shaders!("shared/rows", "shared/ring", "step"), &[]),
            Self::Paint(..) => (shaders!("shared/rows", "paint"), &[]),
            Self::Job(Job::Seam, _) => (shaders!("seam"), &[INPUT, OUTPUT, OUTPUT]),
            Self::Job(Job::Upload, _) => (shaders!("upload"), &[INPUT, INPUT]),
            Self::Job(Job::Download, _) => (shaders!("download"), &[INPUT, OUTPUT]),
            Self::Job(Job::Soup, _) => (shaders!("shared/hash", "soup"), &[INPUT, INPUT]),
            Self::Job(Job::Census, _) => (shaders!("shared/hash", "census"), &[INPUT, OUTPUT]),
            Self::Job(Job::Sample, _) => (shaders!("sample"), &[INPUT, UNIFORM, OUTPUT_WORDS]),
        }
    }

    pub fn bindings(self) -> &'static [wgpu::BindingType] {
        self.parts().1
    }

    pub fn source(self) -> String {
        let mut prelude = Prelude::default();
        prelude.geometry();
        match self {
            Self::Step(kind, rule, variant) => prelude.step(kind, rule, variant),
            Self::Paint(kind, rule, scheme) => prelude.paint(kind, rule, scheme),
            Self::Job(_, coloured) => prelude.job(coloured),
            Self::Wake | Self::Link | Self::Vacate => {}
        }
        prelude.0 + shaders!("shared/page", "shared/bits") + self.parts().0
    }
}

#[derive(Default)]
struct Prelude(String);

impl Prelude {
    fn constant(&mut self, name: &str, value: impl std::fmt::Display) {
        _ = writeln!(self.0, "const {name} = {value};");
    }

    fn unsigned(&mut self, constants: &[(&str, usize)]) {
        constants.iter().for_each(|(name, value)| self.constant(name, format_args!("{value}u")));
    }

    fn geometry(&mut self) {
        self.unsigned(&[("SIDE", SIDE), ("SIDE_SHIFT", SIDE_SHIFT as usize), ("MARGIN", MARGIN)]);
        self.unsigned(&[
            ("PAGE_WIDTH", PAGE_WIDTH),
            ("SLOTS_ACROSS", SLOTS_ACROSS),
            ("EDGE_TILE", Kind::Edge as usize),
        ]);
        self.unsigned(&[("JOB_GROUP", JOB_GROUP), ("GROUPS_ACROSS", GROUPS_ACROSS)]);
        self.unsigned(&[("GHOST_ROWS", GHOST_ROWS), ("GHOST_WORDS", GHOST_WORDS)]);
        self.unsigned(&[("RING_START", RING_START), ("RING_LINE", RING_LINE)]);
    }

    fn rows(&mut self, kind: Kind, rule: Rule) {
        self.unsigned(&[("KIND", kind as usize)]);
        self.0 += &next_pair(rule);
    }

    /// The loops within a turn are written out as calls: drivers do not unroll loops of this size, and
    /// an array that is indexed by a variable leaves the registers.
    fn step(&mut self, kind: Kind, rule: Rule, Variant { depth, rows, strip_rows, workgroup }: Variant) {
        self.rows(kind, rule);
        self.constant("DEPTH", depth);
        self.constant("ROWS", rows);
        self.unsigned(&[("STRIP_ROWS", strip_rows as usize), ("WORKGROUP", workgroup as usize)]);
        let stages = depth.max(2);
        self.each("load_rows(y: i32)", 0..rows, |row| format!("load({row}, y);"));
        self.each("step_pairs(stage: i32, word: i32, y: i32)", (0..rows).step_by(2), |row| {
            format!("step_pair(stage, word, {row}, y);")
        });
        self.each("step_stages(y: i32)", 0..stages, |stage| format!("step_stage({stage}, y);"));
        self.each("finish_rows(y: i32)", 0..rows, |row| format!("finish({row}, y);"));
        self.each("carry_stages()", 0..stages, |stage| format!("carry({stage});"));
    }

    fn each(&mut self, signature: &str, indexes: impl Iterator<Item = u32>, statement: impl Fn(u32) -> String) {
        _ = writeln!(self.0, "fn {signature} {{ {} }}", indexes.map(statement).collect::<Vec<_>>().join(" "));
    }

    fn paint(&mut self, kind: Kind, rule: Rule, scheme: Scheme) {
        self.rows(kind, rule);
        self.constant("MIXES", scheme == Scheme::Hybrid);
        self.constant("SHIFTS", scheme == Scheme::Rainbow);
        self.constant("ALWAYS_MOST_PARENTS", rule.always_has_parents(rule.most_parents()));
        self.unsigned(&[("MOST_PARENTS", rule.most_parents() as usize)]);
    }

    fn job(&mut self, coloured: bool) {
        self.constant("COLOURED", coloured);
        self.unsigned(&[("BLOCK_WORDS", Block::bytes(coloured) as usize / 4), ("HUES", Rgb::HUES as usize)]);
        for (name, [first, second]) in [("WORD_SALTS", WORD_SALTS), ("COLOUR_SALTS", COLOUR_SALTS)] {
            self.constant(name, format_args!("vec2({first}u, {second}u)"));
        }
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;
    use wgpu::naga;

    use super::*;

    #[test]
    fn every_program_is_valid_wgsl() {
        let mut programs = vec![Program::Wake, Program::Link, Program::Vacate];
        programs.extend(Job::VARIANTS.iter().flat_map(|&job| [Program::Job(job, false), Program::Job(job, true)]));
        for (kind, rule) in
            [(Kind::Inner, "B3/S23"), (Kind::Edge, "B3/S23"), (Kind::Inner, "B/S"), (Kind::Edge, "B148/S0")]
        {
            let rule = rule.parse().unwrap();
            programs.extend(
                Variant::all().flat_map(|deep| [deep, deep.single()]).map(|variant| Program::Step(kind, rule, variant)),
            );
            programs.extend(Scheme::VARIANTS.iter().map(|&scheme| Program::Paint(kind, rule, scheme)));
        }
        for program in programs {
            let source = program.source();
            let module =
                naga::front::wgsl::parse_str(&source).unwrap_or_else(|e| panic!("{}", e.emit_to_string(&source)));
            let mut validator = naga::valid::Validator::new(Default::default(), naga::valid::Capabilities::empty());
            validator.validate(&module).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        }
    }
}
