//! The trails that dead cells leave, which fade in their own colours. `shaders/view/trails.wgsl` computes the same.

use bytemuck::{Pod, Zeroable};
use teralife_core::geometry::Point;
use teralife_engine::{Sample, SampleGrid};

use super::sheet::Sheet;

/// Fading is done in whole numbers with this many bits after the point, so that every GPU gives the same.
pub const FADING_BITS: u32 = 14;

/// A trace that stands for several cells may be up to so many pixels wide.
const WIDEST_BLUR: f64 = 3.0;

/// What a sample last had of live cells.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Trace {
    sample: Sample,
    /// Its age, in generations.
    age: u32,
}

/// How the traces fade in one step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Fading {
    /// The generations since the step before.
    passed: u32,
    length: u32,
    /// One over the length, with twice `FADING_BITS`.
    step: u32,
}

impl Fading {
    /// A cell shows at three fifths as it dies, so that live ones stand out, and fades by the square of its time left.
    fn faded(self, coverage: u32, age: u32) -> u32 {
        if age == 0 || age > self.length {
            return 0;
        }
        let left = ((self.length + 1 - age) * self.step) >> FADING_BITS;
        (coverage * ((left * left) >> FADING_BITS) * 3 / 5 + (1 << (FADING_BITS - 1))) >> FADING_BITS
    }
}

pub struct Trails {
    /// The generations for which a dead cell shows.
    pub length: u32,
    /// The samples that `traces` are for, and their generation.
    seen: Option<(SampleGrid, u64)>,
    /// Until this generation it lacks some traces, or has them only roughly, because the view or the world has changed.
    torn_until: u64,
    /// Some traces may be from samples with this shift, until that generation.
    coarse: (u32, u64),
    pub(super) traces: Sheet<Trace>,
}

impl Trails {
    pub const LONGEST: u32 = 10_000;
    pub const SAMPLE_BYTES: u64 = size_of::<Trace>() as u64;

    /// Gives nothing for a length of 0.
    pub fn new(length: u32) -> Option<Self> {
        (length > 0).then(|| Self { length, seen: None, torn_until: 0, coarse: (0, 0), traces: Sheet::default() })
    }

    /// Whether a replay of the last generations would give better ones.
    pub fn are_torn(&self) -> bool {
        self.seen.is_some_and(|(_, generation)| generation < self.torn_until)
    }

    /// Call once they have seen all those generations, or never will.
    pub fn take_as_whole(&mut self) {
        self.torn_until = 0;
    }

    /// Call before a picture at this scale. Traces from a view that was much further out would show as blocks.
    pub fn drop_if_blurred(&mut self, scale: f64) {
        let shift = self.coarsest_shift();
        if shift > 0 && scale * f64::from(shift).exp2() > WIDEST_BLUR {
            self.seen = None;
        }
    }

    fn coarsest_shift(&self) -> u32 {
        let (shift, until) = self.coarse;
        self.seen.map_or(0, |(seen, generation)| seen.shift.max(if generation < until { shift } else { 0 }))
    }

    pub(super) async fn copy(&mut self) -> Self {
        let Some((sample_grid, _)) = self.seen else { return Self { traces: Sheet::default(), ..*self } };
        let mut traces = Sheet::blank(sample_grid.size());
        traces.on_host().await.copy_from_slice(self.traces.on_host().await);
        Self { traces, ..*self }
    }

    /// Takes note of a generation's samples, and adds the trails to them.
    pub(super) async fn blend(&mut self, samples: &mut [Sample], sample_grid: SampleGrid, generation: u64) {
        let fading = self.move_to(sample_grid, generation).await;
        for (trace, sample) in self.traces.on_host().await.iter_mut().zip(samples) {
            trace.age = trace.age.saturating_add(fading.passed);
            let faded = fading.faded(trace.sample.coverage(), trace.age);
            if faded > sample.coverage() {
                *sample = trace.sample.with_coverage(faded);
            } else {
                *trace = Trace { sample: *sample, age: 0 };
            }
        }
    }

    /// Keeps the traces over their cells if the view has changed.
    pub(super) async fn move_to(&mut self, new: SampleGrid, generation: u64) -> Fading {
        let fading = Fading { passed: 0, length: self.length, step: (1u32 << (2 * FADING_BITS)).div_ceil(self.length) };
        let (coarsest, whole_at) = (self.coarsest_shift(), generation.saturating_add(self.length.into()));
        // A world that has gone back has no trails yet.
        let Some((old, before)) = self.seen.replace((new, generation)).filter(|&(_, before)| before <= generation)
        else {
            (self.traces, self.torn_until, self.coarse) = (Sheet::blank(new.size()), whole_at, (0, 0));
            return fading;
        };
        // After a leap, they have nothing of the generations between.
        if old != new || generation - before > 1 {
            self.torn_until = whole_at;
        }
        if old.shift > new.shift {
            self.coarse = (coarsest, whole_at);
        }
        if old != new {
            self.traces.rearrange(&[0, 1].map(|axis| sources_along(axis, old, new))).await;
        }
        Fading { passed: (generation - before).try_into().unwrap_or(u32::MAX), ..fading }
    }
}

/// For each new square along an axis, the old one that has its first cell.
fn sources_along(axis: usize, old: SampleGrid, new: SampleGrid) -> Vec<Option<u32>> {
    let along = |from: Point, to: Point| from[axis]..to[axis];
    let old_squares = along(old.area.min, old.area.max);
    let source = |square: i64| {
        let old_square = square.saturating_mul(1 << new.shift) >> old.shift;
        old_squares.contains(&old_square).then(|| (old_square - old_squares.start) as u32)
    };
    along(new.area.min, new.area.max).map(source).collect()
}
