//! The trails that dead cells leave, which fade in their own colours.

use teralife_engine::{Sample, SampleGrid};

/// How strongly a cell shows as it dies, so that live ones stand out.
const FIRST_STRENGTH: f32 = 0.6;

/// What a sample last had of live cells.
#[derive(Clone, Copy, Default)]
struct Trace {
    sample: Sample,
    /// Its age, in generations.
    age: u32,
}

pub struct Trails {
    /// The generations for which a dead cell shows.
    pub length: u32,
    /// The samples that `traces` are for, and their generation.
    seen: Option<(SampleGrid, u64)>,
    traces: Vec<Trace>,
}

impl Trails {
    pub const LONGEST: u32 = 10_000;
    pub const SAMPLE_BYTES: u64 = size_of::<Trace>() as u64;

    /// Gives nothing for a length of 0.
    pub fn new(length: u32) -> Option<Self> {
        (length > 0).then_some(Self { length, seen: None, traces: Vec::new() })
    }

    /// Takes note of a generation's samples, and adds the trails to them.
    pub(super) fn blend(&mut self, samples: &mut [Sample], sample_grid: SampleGrid, generation: u64) {
        let passed = self.move_to(sample_grid, generation);
        let strength = |age: u32| FIRST_STRENGTH * (1.0 - (age - 1) as f32 / self.length as f32).powi(2);
        for (trace, sample) in self.traces.iter_mut().zip(samples) {
            trace.age = trace.age.saturating_add(passed);
            let mut faded = 0;
            if (1..=self.length).contains(&trace.age) {
                faded = (trace.sample.coverage() as f32 * strength(trace.age)).round() as u32;
            }
            if faded > sample.coverage() {
                *sample = trace.sample.with_coverage(faded);
            } else {
                *trace = Trace { sample: *sample, age: 0 };
            }
        }
    }

    /// Keeps the traces over their cells if the view has changed. Gives the generations that have passed.
    fn move_to(&mut self, new: SampleGrid, generation: u64) -> u32 {
        // A world that has gone back has no trails yet.
        let Some((old, before)) = self.seen.replace((new, generation)).filter(|&(_, before)| before <= generation)
        else {
            self.traces = vec![Trace::default(); new.area.area() as usize];
            return 0;
        };
        if old != new {
            let trace_at = |square| {
                let square = new.square_in(old, square)?;
                Some(self.traces[old.index(square)])
            };
            self.traces = new.area.points().map(|square| trace_at(square).unwrap_or_default()).collect();
        }
        (generation - before).try_into().unwrap_or(u32::MAX)
    }
}
