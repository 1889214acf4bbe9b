//! The text of each compute shader: a generated prelude, the shared pieces, and its own file.

use teralife_core::colour::{Rgb, Scheme};
use teralife_core::digest::{COLOUR_SALTS, WORD_SALTS};
use teralife_core::pattern::{CellFormat, SIDE_SHIFT};
use teralife_engine::planes::{PlaneRule, Transition};
use teralife_shaders as shaders;

use super::TILE_SIDE;
use super::page::{PAGE_WIDTH, SLOTS_ACROSS, TileKind, block_bytes, planes};
use super::seam::{DEEPEST_RING, GHOST_ROWS, MARGIN, RING_LINE, ring_start};
use super::stepper::AWAKE_PASSES;
use super::variant::Shape;
use super::wire::{Gates, change_states, find_live, next_pair};
use crate::device::{INPUT, JOB_GROUP, OUTPUT, OUTPUT_WORDS, Prelude, UNIFORM};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    Wake,
    /// These three are for tiles of so many planes.
    Link(usize),
    Vacate(usize),
    Report(usize),
    Step(StepKernel),
    Job(TileJob, CellFormat),
}

/// A step kernel. Only one of depth 1 and `DEEP_COLOUR` can paint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StepKernel {
    pub shape: Shape,
    pub kind: TileKind,
    pub rule: PlaneRule,
    /// Whether it starts at an odd generation of a rule that alternates.
    pub is_odd: bool,
    pub painting: Painting,
}

impl StepKernel {
    /// Its own, and under a rule that alternates, that for odd generations.
    pub fn programs(self) -> impl Iterator<Item = Program> {
        let odd = self.rule.base.alternates().then_some(Self { is_odd: true, ..self });
        [self].into_iter().chain(odd).map(Program::Step)
    }

    /// Whether it is `shaders/step_one.wgsl`, which knows only two states.
    fn looks_ahead(self) -> bool {
        self.shape.depth == 1 && self.rule.transition == Transition::TwoState
    }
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
    /// All but the step kernels and the soups'.
    pub fn of_every_world(cell_format: CellFormat) -> impl Iterator<Item = Self> {
        let jobs = [TileJob::Seam, TileJob::Upload, TileJob::Download, TileJob::Stats, TileJob::Sample];
        let of_planes = [Self::Link, Self::Vacate, Self::Report].map(|program| program(planes(cell_format)));
        [Self::Wake].into_iter().chain(of_planes).chain(jobs.map(|job| Self::Job(job, cell_format)))
    }

    pub fn name(self) -> String {
        let name = match self {
            Self::Step(StepKernel { shape, kind, painting: Painting::Nothing, .. }) => format!("step-{kind:?}-{shape}"),
            Self::Step(StepKernel { shape, kind, painting, .. }) => format!("step-{kind:?}-{shape}-{painting:?}"),
            Self::Job(job, CellFormat::Coloured) => format!("{job:?}-coloured"),
            Self::Job(job, CellFormat::Plain | CellFormat::States(_)) => format!("{job:?}"),
            Self::Wake => "wake".into(),
            Self::Link(_) => "link".into(),
            Self::Vacate(_) => "vacate".into(),
            Self::Report(_) => "report".into(),
        };
        match self.planes() {
            1 => name.to_lowercase(),
            planes => format!("{}-{planes}-planes", name.to_lowercase()),
        }
    }

    fn planes(self) -> usize {
        match self {
            Self::Wake => 1,
            Self::Link(planes) | Self::Vacate(planes) | Self::Report(planes) => planes,
            Self::Step(step) => step.rule.stored_planes(),
            Self::Job(_, cell_format) => planes(cell_format),
        }
    }

    /// Its own file, and its bind group 2.
    fn parts(self) -> (&'static [&'static str], &'static [wgpu::BindingType]) {
        match self {
            Self::Wake => (&[shaders::WAKE], &[OUTPUT]),
            Self::Link(_) => (&[shaders::LINK], &[INPUT]),
            Self::Vacate(_) => (&[shaders::VACATE], &[INPUT]),
            Self::Report(_) => (&[shaders::shared::STATES, shaders::REPORT], &[OUTPUT]),
            Self::Step(step) if step.looks_ahead() => {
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
            Self::Job(TileJob::Stats, _) => {
                (&[shaders::shared::HASH, shaders::shared::STATES, shaders::STATS], &[INPUT, OUTPUT])
            }
            Self::Job(TileJob::Sample, _) => {
                (&[shaders::shared::SAMPLE, shaders::shared::STATES, shaders::SAMPLE], &[INPUT, UNIFORM, OUTPUT])
            }
        }
    }

    pub fn bindings(self) -> &'static [wgpu::BindingType] {
        self.parts().1
    }

    pub fn source(self, gates: Gates) -> String {
        let workgroup = if let Self::Step(step) = self { step.shape.workgroup as usize } else { JOB_GROUP };
        let mut prelude = Prelude::new(workgroup);
        prelude.geometry(self.planes());
        let ghost_word = if matches!(self, Self::Job(TileJob::Seam, _)) { "atomic<u32>" } else { "u32" };
        prelude.line(format_args!("alias GhostWord = {ghost_word};"));
        match self {
            Self::Step(step) => prelude.step(step, gates),
            Self::Job(job, cell_format) => prelude.job(job, cell_format),
            Self::Wake | Self::Link(_) | Self::Vacate(_) | Self::Report(_) => {}
        }
        prelude.before(&[&[shaders::shared::PAGE, shaders::shared::BITS], self.parts().0].concat())
    }
}

impl Prelude {
    fn geometry(&mut self, planes: usize) {
        self.unsigned("PLANES", planes);
        self.unsigned("SIDE", TILE_SIDE);
        self.unsigned("SIDE_SHIFT", SIDE_SHIFT);
        self.unsigned("MARGIN", MARGIN);
        self.unsigned("AWAKE_PASSES", AWAKE_PASSES);
        self.unsigned("PAGE_WIDTH", PAGE_WIDTH);
        self.unsigned("SLOTS_ACROSS", SLOTS_ACROSS);
        self.unsigned("EDGE_TILE", TileKind::Edge as u32);
        self.unsigned("GHOST_ROWS", GHOST_ROWS);
        self.unsigned("RING_START", ring_start(planes));
        self.unsigned("RING_LINE", RING_LINE);
        self.unsigned("DEEPEST_RING", DEEPEST_RING);
    }

    fn step(&mut self, step: StepKernel, gates: Gates) {
        let StepKernel { shape, kind, rule: PlaneRule { base: rule, .. }, is_odd, painting } = step;
        self.constant("TERNARY_GATES", gates == Gates::Ternary);
        self.unsigned("KIND", kind as u32);
        self.line(next_pair(rule.tables_from(is_odd.into()), gates));
        if step.looks_ahead() || shape.is_deep_colour() {
            self.unsigned("DEPTH", shape.depth);
            self.unsigned("ROWS", shape.rows);
            self.constant("COLOURED", painting != Painting::Nothing);
            self.constant("MIXES", painting == Painting::Mean);
            self.unsigned("NEIGHBOURS", rule.neighbours());
            self.unsigned("MOST_PARENTS", rule.parent_counts().checked_ilog2().unwrap_or(0));
            self.constant("ALWAYS_MOST_PARENTS", rule.parent_counts().count_ones() <= 1);
        } else {
            self.unrolled_loops(shape, step.rule);
        }
    }

    /// The loops within a turn are written out as calls: drivers do not unroll loops of this size, and
    /// an array that is indexed by a variable leaves the registers.
    fn unrolled_loops(&mut self, Shape { depth, rows, .. }: Shape, rule: PlaneRule) {
        let planes = rule.transition.planes() as u32;
        let has_states = rule.transition != Transition::TwoState;
        let live = if has_states { planes } else { 0 };
        self.constant("DEPTH", depth);
        self.constant("ROWS", rows);
        self.unsigned("LIVE", live);
        let (mut after_loads, mut after_stage) = ("", "");
        if has_states {
            self.line(find_live(rule.transition));
            self.line(change_states(rule));
            self.unrolled("find_all_live()", pairs(5, rows), |(word, row)| format!("find_live({word}, {row});"));
            self.unrolled("change_all_states(stage: i32)", pairs(5, rows), |(word, row)| {
                format!("change_states(stage, {word}, {row});")
            });
            (after_loads, after_stage) = ("find_all_live();", "change_all_states(stage);");
        }
        let loads: String = pairs(rows, planes).map(|(row, plane)| format!("load({plane}u, {row}, y); ")).collect();
        self.line(format_args!("fn load_rows(y: i32) {{ {loads}{after_loads} }}"));
        self.unrolled("step_pairs(stage: i32, word: i32, y: i32)", (0..rows).step_by(2), |row| {
            format!("step_pair(stage, word, {row}, y);")
        });
        self.line(format_args!("fn end_stage(stage: i32) {{ {after_stage} }}"));
        self.unrolled("step_stages(y: i32)", 0..depth, |stage| format!("step_stage({stage}, y);"));
        self.unrolled("finish_rows(y: i32)", pairs(rows, planes), |(row, plane)| {
            format!("finish({plane}u, {row}, y);")
        });
        self.unrolled("carry_stages()", pairs(depth, live + 1), |(stage, plane)| format!("carry({stage}, {plane}u);"));
    }

    fn unrolled<I>(&mut self, signature: &str, indexes: impl Iterator<Item = I>, statement: impl Fn(I) -> String) {
        let statements: Vec<String> = indexes.map(statement).collect();
        self.line(format_args!("fn {signature} {{ {} }}", statements.join(" ")));
    }

    fn job(&mut self, job: TileJob, cell_format: CellFormat) {
        self.constant("PATTERNED", job == TileJob::PatternedSoup);
        self.unsigned("DARKEST", Rgb::DARKEST.0);
        self.gradient();
        self.constant("COLOURED", cell_format.has_colours());
        self.unsigned("BLOCK_WORDS", block_bytes(cell_format) / 4);
        self.unsigned("HUES", Rgb::HUES);
        for (name, [first, second]) in [("WORD_SALTS", WORD_SALTS), ("COLOUR_SALTS", COLOUR_SALTS)] {
            self.constant(name, format_args!("vec2({first}u, {second}u)"));
        }
    }
}

fn pairs(outer: u32, inner: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..outer).flat_map(move |first| (0..inner).map(move |second| (first, second)))
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;
    use wgpu::naga;

    use super::*;
    use crate::bits::records::{LAYOUTS, assert_twins};
    use crate::bits::variant::{Variant, Work};

    fn housekeeping_programs() -> Vec<Program> {
        let mut programs =
            vec![Program::Wake, Program::Link(1), Program::Vacate(3), Program::Report(1), Program::Report(8)];
        programs.extend(TileJob::VARIANTS.iter().flat_map(|&job| {
            [CellFormat::Plain, CellFormat::Coloured, CellFormat::States(6)].map(|cells| Program::Job(job, cells))
        }));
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
            (TileKind::Edge, "B2/S/200"),
            (TileKind::Inner, "LifeSuper"),
        ] {
            let mut rule = PlaneRule::of(&rule.parse().unwrap()).unwrap();
            rule.admit(u8::MAX);
            let has_states = rule.transition != Transition::TwoState;
            let work = Work::of(rule, Painting::Nothing);
            for Variant { shape, .. } in Variant::all().into_iter().filter(|variant| !has_states || variant.suits(work))
            {
                let paintings = if !has_states && (shape.depth == 1 || shape.is_deep_colour()) {
                    Painting::VARIANTS
                } else {
                    &[Painting::Nothing]
                };
                for &painting in paintings {
                    programs.push(Program::Step(StepKernel { shape, kind, rule, is_odd: false, painting }));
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
