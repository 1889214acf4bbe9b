//! The generations of a run, and those at which it takes frames.

use teralife_core::error::{Result, refuse};

#[derive(Clone, Copy)]
pub struct Schedule {
    pub start: u64,
    /// `u64::MAX` if only the clock ends the run.
    pub end: u64,
    /// It is absent if nothing takes frames.
    pub frames: Option<Frames>,
}

#[derive(Clone, Copy)]
pub enum Frames {
    /// `first` is earlier than the start if they go on from an earlier run's.
    Every {
        generations: u64,
        first: u64,
    },
    Ramp(Ramp),
}

/// Frames at gaps that begin at one generation, and grow by the same factor each time.
#[derive(Clone, Copy)]
pub struct Ramp {
    pub frames: u64,
    generations: u64,
    /// That factor, less 1.
    growth: f64,
}

/// The first number below `end` for which something holds, or `end`. Once it holds, it must for all later ones.
fn first_with(end: u64, holds: impl Fn(u64) -> bool) -> u64 {
    let mut range = 0..end;
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        range = if holds(middle) { range.start..middle } else { middle + 1..range.end };
    }
    range.start
}

/// The sum of so many gaps.
fn span(growth: f64, gaps: u64) -> f64 {
    if growth == 0.0 { gaps as f64 } else { (gaps as f64 * growth.ln_1p()).exp_m1() / growth }
}

impl Ramp {
    /// There must be at least two frames.
    pub fn new(frames: u64, generations: u64) -> Result<Self> {
        if frames - 1 > generations {
            refuse!("--ramp {frames} needs at least {} generations, and the run has {generations}", frames - 1);
        }
        // Positive floats are in the order of their bits.
        let is_enough = |bits: u64| span(f64::from_bits(bits), frames - 1) >= generations as f64;
        let growth = f64::from_bits(first_with((generations as f64).to_bits(), is_enough));
        Ok(Self { frames, generations, growth })
    }

    /// The generations from the first frame to this one.
    fn offset(self, frame: u64) -> u64 {
        let gaps_left = self.frames - 1 - frame;
        // The whole number of gaps is added apart, so that rounding cannot make two frames fall together.
        let widening = (span(self.growth, frame) - frame as f64).round() as u64;
        if gaps_left == 0 { self.generations } else { frame.saturating_add(widening).min(self.generations - gaps_left) }
    }

    /// How many frames there are up to this many generations after the first.
    fn frames_within(self, generations: u64) -> u64 {
        first_with(self.frames, |frame| self.offset(frame) > generations)
    }
}

impl Schedule {
    pub fn is_frame(self, generation: u64) -> bool {
        match self.frames {
            None => false,
            Some(Frames::Every { generations, first }) => (generation - first).is_multiple_of(generations),
            Some(Frames::Ramp(ramp)) => {
                ramp.offset(ramp.frames_within(generation - self.start) - 1) == generation - self.start
            }
        }
    }

    pub fn to_next_frame(self, generation: u64) -> u64 {
        match self.frames {
            None => u64::MAX,
            Some(Frames::Every { generations, first }) => generations - (generation - first) % generations,
            Some(Frames::Ramp(ramp)) => match ramp.frames_within(generation - self.start) {
                next if next < ramp.frames => ramp.offset(next) - (generation - self.start),
                _ => u64::MAX,
            },
        }
    }

    /// The number of the last frame, if the first is 0.
    pub fn last_frame(self) -> u64 {
        match self.frames {
            None => 0,
            Some(Frames::Every { generations, first }) => {
                (self.end - first) / generations - (self.start - first) / generations
            }
            Some(Frames::Ramp(ramp)) => ramp.frames - 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn generations(frames: u64, span: u64) -> Vec<u64> {
        let schedule =
            Schedule { start: 7, end: 7 + span, frames: Some(Frames::Ramp(Ramp::new(frames, span).unwrap())) };
        let next = |&generation: &u64| generation.checked_add(schedule.to_next_frame(generation));
        let all: Vec<u64> = std::iter::successors(Some(7), next).collect();
        assert!(all.iter().all(|&generation| schedule.is_frame(generation)));
        all.into_iter().map(|generation| generation - 7).collect()
    }

    #[test]
    fn a_ramp_has_as_many_frames_as_asked_and_its_gaps_grow_geometrically() {
        assert_eq!(generations(6, 31), [0, 1, 3, 7, 15, 31]);
        assert_eq!(generations(4, 3), [0, 1, 2, 3]);
        for (frames, span) in [(2, 1), (2, 1 << 60), (3, 9), (100, 100), (300, 1_000_000_000), (5000, u64::MAX - 8)] {
            let all = generations(frames, span);
            assert_eq!((all.len() as u64, all.last()), (frames, Some(&span)));
        }
        assert!(Ramp::new(5, 3).is_err());
    }
}
