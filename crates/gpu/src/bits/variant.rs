//! The variants of the step kernels, and which of them are worth trying on an adapter.
//! Every variant gives the same cells.

use std::array::from_fn;
use std::fmt;
use std::ops::{Index, IndexMut};

use strum::VariantArray;
use teralife_core::pattern::CellFormat;
use teralife_engine::planes::PlaneRule;

use super::program::Painting;
use crate::device::{AMD, Gpu, INTEL};

/// What is compiled into a step kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    /// Generations a pass: up to 16 for `shaders/step.wgsl`, or 1 for `shaders/step_one.wgsl`. See also `DEEP_COLOUR`.
    pub depth: u32,
    /// Rows for each turn of the loop. More make longer code, which repeats less work and needs more registers.
    pub rows: u32,
    pub workgroup: u32,
}

/// A kernel, and how it is dispatched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variant {
    pub shape: Shape,
    /// Rows of a tile for each invocation. Fewer fill a GPU with a smaller world, and repeat more work.
    pub strip_rows: u32,
}

const fn variant(depth: u32, rows: u32, strip_rows: u32, workgroup: u32) -> Variant {
    Variant { shape: Shape { depth, rows, workgroup }, strip_rows }
}

/// `shaders/step_colour.wgsl`, in which a whole workgroup takes a strip. It needs a second plane of colours.
pub const DEEP_COLOUR: Variant = variant(8, 32, 32, 256);
/// The workgroup memory that it takes. WebGPU promises half of that.
pub const DEEP_COLOUR_BYTES: u32 = 32 << 10;

impl Shape {
    pub fn is_deep_colour(self) -> bool {
        self == DEEP_COLOUR.shape
    }

    /// Deep passes in colour come in pairs, so that the colours end up in the first plane.
    pub fn passes_at_a_time(self) -> u64 {
        if self.is_deep_colour() { 2 } else { 1 }
    }

    pub fn group_strips(self) -> u32 {
        if self.is_deep_colour() { 1 } else { self.workgroup }
    }
}

impl Variant {
    /// Whether worlds of this kind can run it, and without waiting minutes for its compiler.
    pub fn suits(self, work: Work) -> bool {
        let is_offered = |family: &Family| family.variants_for(work).iter().any(|offered| offered.shape == self.shape);
        self.shape.depth == 1 || Family::VARIANTS.iter().any(is_offered)
    }

    /// Every variant that any adapter may get.
    #[cfg(any(test, feature = "testing"))]
    pub fn all() -> Vec<Self> {
        let mut all: Vec<Self> = Family::VARIANTS.iter().flat_map(|family| family.variants()).collect();
        all.sort();
        all.dedup();
        all
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "d{}-r{}-w{}", self.depth, self.rows, self.workgroup)
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Shape { depth, rows, workgroup } = self.shape;
        write!(f, "d{depth}-r{rows}-s{}-w{workgroup}", self.strip_rows)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Size {
    Small,
    Medium,
    Large,
}

impl Size {
    pub fn of(tiles: usize) -> Self {
        match tiles {
            ..256 => Self::Small,
            256..8192 => Self::Medium,
            8192.. => Self::Large,
        }
    }
}

/// What a step kernel spends its time on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Work {
    /// Life, or another totalistic rule.
    Sums,
    /// A rule that is not totalistic, or that alternates. Its circuit is several times Life's, so the longest
    /// kernels would take minutes to compile.
    LongCircuit,
    /// A short circuit with up to three planes of states. Each plane adds to the registers of every stage.
    States,
    /// Any other rule with states.
    ManyStates,
    Colours,
}

impl Work {
    pub(crate) fn of(PlaneRule { base, transition, .. }: PlaneRule, painting: Painting) -> Self {
        let is_long = base.alternates() || !base.is_totalistic() || transition.signal_count() > 0;
        match painting {
            Painting::Flat | Painting::Mean => Self::Colours,
            Painting::Nothing => match (transition.planes(), is_long) {
                (1, false) => Self::Sums,
                (1, true) => Self::LongCircuit,
                (2 | 3, false) => Self::States,
                _ => Self::ManyStates,
            },
        }
    }

    /// It ends in a space, unless it is empty.
    pub fn adjective(self) -> &'static str {
        match self {
            Self::Sums => "",
            Self::LongCircuit => "isotropic ",
            Self::States => "few-state ",
            Self::ManyStates => "many-state ",
            Self::Colours => "coloured ",
        }
    }

    pub fn cell_format(self) -> CellFormat {
        if self == Self::Colours { CellFormat::Coloured } else { self.typical_rule().cell_format() }
    }

    /// The rule under which its candidates are checked and timed, where there is no world to do that on.
    pub fn typical_rule(self) -> PlaneRule {
        let name = match self {
            Self::Sums | Self::Colours => "B3/S23",
            Self::LongCircuit => "B3/S2-i34q",
            Self::States => "345/2/4",
            Self::ManyStates => "345/2/25",
        };
        name.parse().ok().and_then(|rule| PlaneRule::of(&rule)).expect("these are rules for planes")
    }
}

/// The worlds that share a best variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class {
    pub size: Size,
    pub work: Work,
}

impl Class {
    pub fn all() -> impl Iterator<Item = Self> {
        Work::VARIANTS.iter().flat_map(|&work| Size::VARIANTS.iter().map(move |&size| Self { size, work }))
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{} {}", self.size, self.work.adjective()).trim_end())
    }
}

/// A value for each class.
#[derive(Clone, Default)]
pub struct ByClass<T>([[T; Size::VARIANTS.len()]; Work::VARIANTS.len()]);

impl<T> ByClass<T> {
    pub fn from_fn(value: impl Fn(Class) -> T) -> Self {
        Self(from_fn(|work| from_fn(|size| value(Class { size: Size::VARIANTS[size], work: Work::VARIANTS[work] }))))
    }
}

impl<T> Index<Class> for ByClass<T> {
    type Output = T;

    fn index(&self, class: Class) -> &T {
        &self.0[class.work as usize][class.size as usize]
    }
}

impl<T> IndexMut<Class> for ByClass<T> {
    fn index_mut(&mut self, class: Class) -> &mut T {
        &mut self.0[class.work as usize][class.size as usize]
    }
}

/// The adapters that try the same variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Family {
    /// An invocation may have about 256 registers, as with NVIDIA and AMD.
    ManyRegisters,
    /// It may have about 128, as with Apple and Intel.
    FewRegisters,
    /// DX12 with the compiler FXC, which takes minutes over a long kernel.
    SlowCompiler,
    /// A driver on the CPU. It has few lanes to fill and loads them one by one, so long strips and deep passes win.
    Software,
    /// WebGPU does not say what the card or the compiler is. So the shortest kernel runs until a deeper one beats it.
    Browser,
}

impl Family {
    pub fn of(gpu: &Gpu) -> Self {
        let info = gpu.adapter.get_info();
        let is_integrated = info.device_type == wgpu::DeviceType::IntegratedGpu;
        if info.backend == wgpu::Backend::BrowserWebGpu {
            Self::Browser
        } else if crate::device::has_fxc(&gpu.adapter) {
            Self::SlowCompiler
        } else if gpu.is_software() {
            Self::Software
        } else if info.vendor == INTEL || (is_integrated && info.vendor != AMD) {
            Self::FewRegisters
        } else {
            Self::ManyRegisters
        }
    }

    /// Whether short kernels compile quickly, and long ones too once the driver has cached them.
    pub fn compiles_quickly(self) -> bool {
        matches!(self, Self::ManyRegisters | Self::FewRegisters)
    }

    /// The strip that keeps a typical adapter busy with this many tiles, in a pass of several generations.
    pub fn default_strip(self, size: Size) -> u32 {
        match size {
            _ if self == Self::Software => 128,
            Size::Small => 8,
            Size::Medium => 16,
            Size::Large => 128,
        }
    }

    /// About how many tiles could be stepped in the time that starting a pass takes.
    pub fn pass_overhead(self) -> u64 {
        if self == Self::Software { 8 } else { 256 }
    }

    /// The variant for one generation a pass. With two rows each, neighbouring invocations load neighbouring texels.
    pub fn single(self, work: Work) -> Variant {
        match self {
            Self::Software if work == Work::Colours => variant(1, 2, 8, 32),
            Self::Software => variant(1, 2, 128, 8),
            Self::ManyRegisters | Self::FewRegisters | Self::SlowCompiler | Self::Browser => variant(1, 2, 2, 64),
        }
    }

    /// What a world starts on, because it compiles quickly.
    pub fn starter(self, class: Class) -> Variant {
        let strip = self.default_strip(class.size);
        match self {
            _ if class.work == Work::Colours => self.single(class.work),
            Self::Software if class.work == Work::LongCircuit => variant(8, 2, strip, 8),
            Self::Software if class.work == Work::States => variant(4, 2, strip, 8),
            Self::Software if class.work == Work::ManyStates => variant(2, 2, strip, 8),
            Self::Software => variant(4, 4, strip, 8),
            _ if matches!(class.work, Work::States | Work::ManyStates) => variant(2, 2, strip, 64),
            Self::SlowCompiler | Self::Browser => variant(2, 2, strip, 64),
            Self::ManyRegisters | Self::FewRegisters => variant(4, 4, strip, 64),
        }
    }

    /// What a class races. The first is the best guess, and is used until another beats it.
    pub fn candidates(self, class: Class) -> Vec<Variant> {
        if class.work == Work::Colours {
            // lavapipe ends an invocation's loops after 65,535 turns, which the births in a longer strip could take.
            let others = match self {
                Self::Software => &[variant(1, 2, 32, 32)][..],
                Self::SlowCompiler => &[variant(1, 2, 4, 64), variant(1, 2, 8, 64)],
                Self::ManyRegisters | Self::FewRegisters | Self::Browser => &[
                    DEEP_COLOUR,
                    variant(1, 2, 4, 64),
                    variant(1, 2, 8, 64),
                    variant(1, 2, 2, 128),
                    variant(1, 2, 32, 64),
                ],
            };
            return [&[self.single(class.work)], others].concat();
        }
        // Depth, rows and workgroup.
        let shapes: &[[u32; 3]] = match self {
            Self::ManyRegisters if class.work == Work::States => &[[4, 4, 64], [4, 2, 64], [2, 2, 64]],
            Self::Software if class.work == Work::States => &[[16, 4, 16], [4, 2, 8]],
            Self::Software if class.work == Work::ManyStates => &[[4, 2, 8], [2, 2, 8]],
            _ if matches!(class.work, Work::States | Work::ManyStates) => &[[2, 2, 64], [4, 2, 64]],
            Self::ManyRegisters if class.work == Work::LongCircuit => &[[4, 4, 64], [8, 2, 64], [4, 2, 64]],
            Self::FewRegisters if class.work == Work::LongCircuit => &[[4, 4, 64], [4, 2, 64], [2, 4, 64]],
            Self::SlowCompiler | Self::Browser if class.work == Work::LongCircuit => &[[2, 2, 64], [4, 2, 64]],
            Self::Software if class.work == Work::LongCircuit => &[[8, 2, 8], [4, 4, 8]],
            Self::ManyRegisters if class.size == Size::Small => &[[8, 8, 64], [8, 4, 64], [4, 8, 64], [4, 4, 64]],
            Self::ManyRegisters => &[[8, 8, 64], [8, 4, 64], [8, 8, 32]],
            Self::FewRegisters => &[[4, 4, 64], [4, 2, 64], [2, 4, 64], [4, 8, 64], [8, 4, 64]],
            Self::SlowCompiler => &[[4, 4, 64], [2, 2, 64]],
            Self::Browser => &[[2, 2, 64], [4, 2, 64], [4, 4, 64], [8, 4, 64]],
            Self::Software if class.size == Size::Small => &[[4, 4, 8], [16, 8, 16]],
            Self::Software => &[[16, 8, 16], [4, 4, 8]],
        };
        let strips: &[u32] = match class.size {
            _ if self == Self::Software => &[128],
            Size::Small => &[8, 16],
            Size::Medium => &[16, 8, 32, 128],
            Size::Large => &[128, 32],
        };
        let mut candidates = Vec::new();
        for &[depth, rows, workgroup] in shapes {
            candidates.extend(strips.iter().map(|&strip| variant(depth, rows, strip, workgroup)));
        }
        candidates
    }

    fn variants_for(self, work: Work) -> Vec<Variant> {
        let mut variants = vec![self.single(work)];
        for class in Class::all().filter(|class| class.work == work) {
            variants.push(self.starter(class));
            variants.extend(self.candidates(class));
        }
        variants
    }

    /// Every variant that such an adapter may get.
    pub fn variants(self) -> Vec<Variant> {
        let mut variants: Vec<Variant> = Work::VARIANTS.iter().flat_map(|&work| self.variants_for(work)).collect();
        variants.sort();
        variants.dedup();
        variants
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// FXC takes 9 s over 4 generations of 4 rows, and 140 s over 8 of 8.
    #[test]
    fn dx12_gets_only_short_kernels() {
        assert!(Family::SlowCompiler.variants().iter().all(|variant| variant.shape.depth * variant.shape.rows <= 16));
    }

    #[test]
    fn every_variant_fits_its_strips_and_batches() {
        for Variant { shape, strip_rows } in Variant::all() {
            assert!(strip_rows.is_power_of_two() && strip_rows.is_multiple_of(shape.rows) && 16 % shape.depth == 0);
            assert!(shape.is_deep_colour() || shape.rows <= Family::ManyRegisters.default_strip(Size::Small));
        }
    }
}
