//! The text of each compute shader: a generated prelude, the shared pieces, and its own file.

use teralife_core::colour::{Rgb, Scheme};
use teralife_core::digest::{COLOUR_SALTS, WORD_SALTS};
use teralife_core::pattern::{CellFormat, SIDE_SHIFT};
use teralife_core::rule::TwoStateRule;
use teralife_shaders as shaders;

use super::TILE_SIDE;
use super::page::{PAGE_WIDTH, SLOTS_ACROSS, TileKind};
use super::seam::{DEEPEST_RING, GHOST_ROWS, MARGIN, RING_LINE, RING_START};
use super::stepper::AWAKE_PASSES;
use super::variant::Shape;
use super::wire::{Gates, next_pair};
use crate::device::{INPUT, JOB_GROUP, OUTPUT, OUTPUT_WORDS, Prelude, UNIFORM};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    Wake,
    Link,
    Vacate,
    Report,
    Step(StepKernel),
    Job(TileJob, CellFormat),
}

/// A step kernel. Only one of depth 1 and `DEEP_COLOUR` can paint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StepKernel {
    pub shape: Shape,
    pub kind: TileKind,
    pub rule: TwoStateRule,
    /// Whether it starts at an odd generation of a rule that alternates.
    pub is_odd: bool,
    pub painting: Painting,
}

/// What a step kernel does about the colours of births.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::VariantArray)]
pub enum Painting {
    Nothing,
    /// Every birth of a pass gets the same colour.
    Flat,
    /// A birth gets the mean of its parents.
    Mean,
}

impl Painting {
    pub fn of(cell_format: CellFormat, scheme: Scheme) -> Self {
        if !cell_format.has_colours() {
            Self::Nothing
        } else if scheme == Scheme::Hybrid {
            Self::Mean
        } else {
            Self::Flat
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::VariantArray)]
pub enum TileJob {
    Seam,
    Upload,
    Download,
    Soup,
    PatternedSoup,
    Stats,
    Sample,
}

impl Program {
    pub fn name(self) -> String {
        let name = match self {
            Self::Step(StepKernel { shape, kind, painting: Painting::Nothing, .. }) => format!("step-{kind:?}-{shape}"),
            Self::Step(StepKernel { shape, kind, painting, .. }) => format!("step-{kind:?}-{shape}-{painting:?}"),
            Self::Job(job, CellFormat::Coloured) => format!("{job:?}-coloured"),
            Self::Job(job, CellFormat::Plain | CellFormat::States(_)) => format!("{job:?}"),
            Self::Wake | Self::Link | Self::Vacate | Self::Report => format!("{self:?}"),
        };
        name.to_lowercase()
    }

    /// Its own file, and its bind group 2.
    fn parts(self) -> (&'static [&'static str], &'static [wgpu::BindingType]) {
        match self {
            Self::Wake => (&[shaders::WAKE], &[OUTPUT]),
            Self::Link => (&[shaders::LINK], &[INPUT]),
            Self::Vacate => (&[shaders::VACATE], &[INPUT]),
            Self::Report => (&[shaders::REPORT], &[OUTPUT]),
            Self::Step(step) if step.shape.depth == 1 => {
                (&[shaders::shared::ROWS, shaders::shared::COLOURS, shaders::STEP_ONE], &[])
            }
            Self::Step(step) if step.shape.is_deep_colour() => {
                (&[shaders::shared::ROWS, shaders::shared::COLOURS, shaders::STEP_COLOUR], &[OUTPUT_WORDS])
            }
            Self::Step(_) => (&[shaders::shared::ROWS, shaders::shared::INTERLEAVE, shaders::STEP], &[]),
            Self::Job(TileJob::Seam, _) => (&[shaders::SEAM], &[INPUT]),
            Self::Job(TileJob::Upload, _) => (&[shaders::UPLOAD], &[INPUT, INPUT]),
            Self::Job(TileJob::Download, _) => (&[shaders::DOWNLOAD], &[INPUT, OUTPUT]),
            Self::Job(TileJob::Soup | TileJob::PatternedSoup, _) => (
                &[shaders::shared::HASH, shaders::shared::WIDE, shaders::shared::GRADIENT, shaders::SOUP],
                &[INPUT, INPUT, OUTPUT],
            ),
            Self::Job(TileJob::Stats, _) => (&[shaders::shared::HASH, shaders::STATS], &[INPUT, OUTPUT]),
            Self::Job(TileJob::Sample, _) => (&[shaders::shared::SAMPLE, shaders::SAMPLE], &[INPUT, UNIFORM, OUTPUT]),
        }
    }

    pub fn bindings(self) -> &'static [wgpu::BindingType] {
        self.parts().1
    }

    pub fn source(self, gates: Gates) -> String {
        let workgroup = if let Self::Step(step) = self { step.shape.workgroup as usize } else { JOB_GROUP };
        let mut prelude = Prelude::new(workgroup);
        prelude.geometry();
        let ghost_word = if matches!(self, Self::Job(TileJob::Seam, _)) { "atomic<u32>" } else { "u32" };
        prelude.line(format_args!("alias GhostWord = {ghost_word};"));
        match self {
            Self::Step(step) => prelude.step(step, gates),
            Self::Job(job, cell_format) => prelude.job(job, cell_format),
            Self::Wake | Self::Link | Self::Vacate | Self::Report => {}
        }
        prelude.before(&[&[shaders::shared::PAGE, shaders::shared::BITS], self.parts().0].concat())
    }
}

impl Prelude {
    fn geometry(&mut self) {
        self.unsigned("SIDE", TILE_SIDE);
        self.unsigned("SIDE_SHIFT", SIDE_SHIFT);
        self.unsigned("MARGIN", MARGIN);
        self.unsigned("AWAKE_PASSES", AWAKE_PASSES);
        self.unsigned("PAGE_WIDTH", PAGE_WIDTH);
        self.unsigned("SLOTS_ACROSS", SLOTS_ACROSS);
        self.unsigned("EDGE_TILE", TileKind::Edge as u32);
        self.unsigned("GHOST_ROWS", GHOST_ROWS);
        self.unsigned("RING_START", RING_START);
        self.unsigned("RING_LINE", RING_LINE);
        self.unsigned("DEEPEST_RING", DEEPEST_RING);
    }

    fn step(&mut self, StepKernel { shape, kind, rule, is_odd, painting }: StepKernel, gates: Gates) {
        self.constant("TERNARY_GATES", gates == Gates::Ternary);
        self.unsigned("KIND", kind as u32);
        self.line(next_pair(rule.tables_from(is_odd.into()), gates));
        if shape.depth == 1 || shape.is_deep_colour() {
            self.unsigned("DEPTH", shape.depth);
            self.unsigned("ROWS", shape.rows);
            self.constant("COLOURED", painting != Painting::Nothing);
            self.constant("MIXES", painting == Painting::Mean);
            self.unsigned("NEIGHBOURS", rule.neighbours());
            self.unsigned("MOST_PARENTS", rule.parent_counts().checked_ilog2().unwrap_or(0));
            self.constant("ALWAYS_MOST_PARENTS", rule.parent_counts().count_ones() <= 1);
        } else {
            self.unrolled_loops(shape);
        }
    }

    /// The loops within a turn are written out as calls: drivers do not unroll loops of this size, and
    /// an array that is indexed by a variable leaves the registers.
    fn unrolled_loops(&mut self, Shape { depth, rows, .. }: Shape) {
        self.constant("DEPTH", depth);
        self.constant("ROWS", rows);
        self.unrolled("load_rows(y: i32)", 0..rows, |row| format!("load({row}, y);"));
        self.unrolled("step_pairs(stage: i32, word: i32, y: i32)", (0..rows).step_by(2), |row| {
            format!("step_pair(stage, word, {row}, y);")
        });
        self.unrolled("step_stages(y: i32)", 0..depth, |stage| format!("step_stage({stage}, y);"));
        self.unrolled("finish_rows(y: i32)", 0..rows, |row| format!("finish({row}, y);"));
        self.unrolled("carry_stages()", 0..depth, |stage| format!("carry({stage});"));
    }

    fn unrolled(&mut self, signature: &str, indexes: impl Iterator<Item = u32>, statement: impl Fn(u32) -> String) {
        let statements: Vec<String> = indexes.map(statement).collect();
        self.line(format_args!("fn {signature} {{ {} }}", statements.join(" ")));
    }

    fn job(&mut self, job: TileJob, cell_format: CellFormat) {
        self.constant("PATTERNED", job == TileJob::PatternedSoup);
        self.unsigned("DARKEST", Rgb::DARKEST.0);
        self.gradient();
        self.constant("COLOURED", cell_format.has_colours());
        self.unsigned("BLOCK_WORDS", cell_format.full_block_bytes() / 4);
        self.unsigned("HUES", Rgb::HUES);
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
    use crate::bits::records::{LAYOUTS, assert_twins};
    use crate::bits::variant::Variant;

    fn housekeeping_programs() -> Vec<Program> {
        let mut programs = vec![Program::Wake, Program::Link, Program::Vacate, Program::Report];
        programs.extend(
            TileJob::VARIANTS
                .iter()
                .flat_map(|&job| [Program::Job(job, CellFormat::Plain), Program::Job(job, CellFormat::Coloured)]),
        );
        programs
    }

    fn parse(source: &str) -> naga::Module {
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)))
    }

    #[test]
    fn every_program_is_valid_wgsl() {
        let mut programs = housekeeping_programs();
        for (kind, rule) in [
            (TileKind::Inner, "B3/S23"),
            (TileKind::Edge, "B3/S23"),
            (TileKind::Inner, "B/S"),
            (TileKind::Edge, "B0148/S0"),
            (TileKind::Inner, "B2-a/S12"),
        ] {
            for Variant { shape, .. } in Variant::all() {
                let paintings =
                    if shape.depth == 1 || shape.is_deep_colour() { Painting::VARIANTS } else { &[Painting::Nothing] };
                for &painting in paintings {
                    programs.push(Program::Step(StepKernel {
                        shape,
                        kind,
                        rule: teralife_core::testing::two_state(rule),
                        is_odd: false,
                        painting,
                    }));
                }
            }
        }
        let sources =
            programs.into_iter().flat_map(|program| [Gates::Binary, Gates::Ternary].map(|gates| program.source(gates)));
        for source in sources {
            let mut validator = naga::valid::Validator::new(Default::default(), naga::valid::Capabilities::empty());
            validator.validate(&parse(&source)).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        }
    }

    #[test]
    fn every_record_is_laid_out_as_its_twin() {
        let modules: Vec<_> =
            housekeeping_programs().iter().map(|program| parse(&program.source(Gates::Binary))).collect();
        assert_twins(LAYOUTS, &modules);
    }
}
