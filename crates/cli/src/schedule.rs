//! The generations of a run, and those at which it takes frames.

use std::ops::Range;

use teralife_core::error::{Result, refuse};
use teralife_format::script::Script;

#[derive(Clone, Copy)]
pub struct Schedule<'a> {
    pub start: u64,
    /// `u64::MAX` if only the clock ends the run.
    pub end: u64,
    /// No frame comes before this generation.
    pub first_frame: u64,
    /// It is absent if nothing takes frames.
    pub frames: Option<Frames<'a>>,
}

#[derive(Clone, Copy)]
pub enum Frames<'a> {
    /// `first` is earlier than the first frame if they go on from an earlier run's.
    Every {
        generations: u64,
        first: u64,
    },
    Ramp(Ramp),
    /// Frames that need not fall on whole generations. The first is frame 0.
    Paced {
        clock: Clock<'a>,
        last: u64,
    },
}

#[derive(Clone, Copy)]
pub enum Clock<'a> {
    Even(Pace),
    /// The first frame is at the script's time `start`, and each takes `step` seconds.
    Script {
        script: &'a Script,
        start: f64,
        step: f64,
    },
}

impl Clock<'_> {
    /// The generations from the first frame to this one: the whole ones, and the share of the next that shows. Only slow
    /// motion fades.
    fn time_of(self, frame: u64) -> (u64, f64) {
        let ((generations, share), is_slow) = match self {
            Self::Even(pace) => (pace.time_of(frame), pace.is_slow()),
            Self::Script { script, start, step } => {
                let time = start + frame as f64 * step;
                let (generation, share) = script.generation_at(time);
                ((generation - script.generation_at(start).0, share), script.rate_at(time) * step < 1.0)
            }
        };
        (generations, if is_slow { share } else { 0.0 })
    }
}

/// So many generations pass in so many frames.
#[derive(Clone, Copy)]
pub struct Pace {
    pub generations: u64,
    pub frames: u64,
}

impl Pace {
    fn time_of(self, frame: u64) -> (u64, f64) {
        let (time, frames) = (u128::from(frame) * u128::from(self.generations), u128::from(self.frames));
        ((time / frames) as u64, (time % frames) as f64 / frames as f64)
    }

    /// The last frame that is no later than so many generations after the first.
    pub fn last_within(self, generations: u64) -> u64 {
        (u128::from(generations) * u128::from(self.frames) / u128::from(self.generations))
            .try_into()
            .unwrap_or(u64::MAX - 1)
            .min(u64::MAX - 1)
    }

    /// Whether a generation lasts for several frames.
    pub fn is_slow(self) -> bool {
        self.generations < self.frames
    }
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

impl Schedule<'_> {
    pub fn is_frame(self, generation: u64) -> bool {
        let Some(passed) = generation.checked_sub(self.first_frame) else { return false };
        match self.frames {
            None => false,
            Some(Frames::Every { generations, first }) => (generation - first).is_multiple_of(generations),
            Some(Frames::Ramp(ramp)) => ramp.offset(ramp.frames_within(passed) - 1) == passed,
            Some(Frames::Paced { .. }) => self.paced_frames_at(generation).is_some_and(|frames| !frames.is_empty()),
        }
    }

    /// The numbers of the frames from this generation until the next, if they go by a pace.
    pub fn paced_frames_at(self, generation: u64) -> Option<Range<u64>> {
        let Some(Frames::Paced { clock, last }) = self.frames else { return None };
        let passed = generation.checked_sub(self.first_frame)?;
        let first_after = |holds: &dyn Fn(u64) -> bool| first_with(last + 1, |frame| holds(clock.time_of(frame).0));
        Some(first_after(&|time| time >= passed)..first_after(&|time| time > passed))
    }

    /// How far a frame has faded from its generation into the next.
    pub fn fade_of(self, frame: u64) -> f64 {
        match self.frames {
            Some(Frames::Paced { clock, .. }) => clock.time_of(frame).1,
            _ => 0.0,
        }
    }

    /// A frame's time in the script, if the frames go by that.
    pub fn script_time(self, frame: u64) -> Option<f64> {
        let Some(Frames::Paced { clock: Clock::Script { start, step, .. }, .. }) = self.frames else { return None };
        Some(start + frame as f64 * step)
    }

    pub fn to_next_frame(self, generation: u64) -> u64 {
        let Some(passed) = generation.checked_sub(self.first_frame) else { return self.first_frame - generation };
        match self.frames {
            None => u64::MAX,
            Some(Frames::Every { generations, first }) => generations - (generation - first) % generations,
            Some(Frames::Ramp(ramp)) => match ramp.frames_within(passed) {
                next if next < ramp.frames => ramp.offset(next) - passed,
                _ => u64::MAX,
            },
            Some(Frames::Paced { clock, last }) => {
                let next = self.paced_frames_at(generation).map(|frames| frames.end).filter(|&next| next <= last);
                next.map_or(u64::MAX, |next| clock.time_of(next).0 - passed)
            }
        }
    }

    /// The number of the last frame, if the first is 0.
    pub fn last_frame(self) -> u64 {
        match self.frames {
            None => 0,
            Some(Frames::Every { generations, first }) => {
                self.end.saturating_sub(first) / generations - (self.first_frame - first) / generations
            }
            Some(Frames::Ramp(ramp)) => ramp.frames - 1,
            Some(Frames::Paced { last, .. }) => last,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn generations(frames: u64, span: u64) -> Vec<u64> {
        let schedule = Schedule {
            start: 7,
            first_frame: 7,
            end: 7 + span,
            frames: Some(Frames::Ramp(Ramp::new(frames, span).unwrap())),
        };
        let next = |&generation: &u64| generation.checked_add(schedule.to_next_frame(generation));
        let all: Vec<u64> = std::iter::successors(Some(7), next).collect();
        assert!(all.iter().all(|&generation| schedule.is_frame(generation)));
        all.into_iter().map(|generation| generation - 7).collect()
    }

    #[test]
    fn paced_frames_are_each_taken_once_at_the_generation_before_their_time() {
        let times = |generations, frames, last| {
            let paced = Frames::Paced { clock: Clock::Even(Pace { generations, frames }), last };
            let schedule = Schedule { start: 0, first_frame: 5, end: 99, frames: Some(paced) };
            let next = |&generation: &u64| generation.checked_add(schedule.to_next_frame(generation));
            let visited = std::iter::successors(Some(0), next).filter(|&generation| schedule.is_frame(generation));
            let at = |generation| {
                schedule
                    .paced_frames_at(generation)
                    .unwrap()
                    .map(move |frame| generation as f64 + schedule.fade_of(frame))
            };
            visited.flat_map(at).collect::<Vec<_>>()
        };
        assert_eq!(times(3, 4, 4), [5.0, 5.75, 6.5, 7.25, 8.0]);
        assert_eq!(times(10, 4, 4), [5.0, 7.0, 10.0, 12.0, 15.0]);
        assert_eq!(times(0, 2, 2), [5.0; 3]);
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
