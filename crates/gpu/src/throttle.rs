//! How much work the GPU gets at once: enough that the host's share is small, and so little that
//! a desktop never takes it for hung, which it does after about two seconds.

use std::time::Duration;

use web_time::Instant;

const SUBMISSION_TIME: Duration = Duration::from_millis(50);
/// Work is counted in generations of tiles. A submission of plain Life starts at what even a slow adapter does in a
/// fraction of a second, and grows as the adapter shows its speed.
const FIRST_SUBMISSION_WORK: u64 = 1 << 18;
const MOST_SUBMISSION_WORK: u64 = 1 << 26;
const SUBMISSIONS_PER_BATCH: u64 = 8;
/// Submissions shrink once they seem to take this many times too long. Batches overlap, which alone can double a time.
const TOO_SLOW: u32 = 4;
/// That must be so for this many batches in a row, because one pause of the process makes two seem slow.
const SLOW_BATCHES: u32 = 3;
/// A batch is at most this many times the last, because it is planned on reports that may be out of date.
const BATCH_GROWTH: u64 = 4;
/// A batch is dense if at most one tile in this many is asleep.
const DENSE_TILES_PER_SLEEPER: usize = 16;

/// What the host knows of a batch as it begins on it.
#[derive(Clone, Copy)]
pub struct BatchStart {
    pub time: Instant,
    /// Its generations of tiles, if it is dense. Otherwise only the GPU knows them.
    pub work: Option<u64>,
}

pub struct Throttle {
    pub submission_work: u64,
    first_work: u64,
    /// A batch is a multiple of this many generations, unless fewer are wanted.
    unit: u64,
    last_batch: u64,
    slow_batches: u32,
    /// The tiles that slept at the last report on a batch.
    sleeping: Option<usize>,
}

impl Throttle {
    /// `cost` is about how many times as long a generation takes as one of plain Life.
    pub fn new(cost: u64, unit: u64) -> Self {
        let first_work = FIRST_SUBMISSION_WORK / cost;
        Self { submission_work: first_work, first_work, unit, last_batch: 0, slow_batches: 0, sleeping: None }
    }

    /// Call when the work has become another, whose speed is not known.
    pub fn forget_speed(&mut self) {
        self.submission_work = self.submission_work.min(self.first_work);
    }

    /// The generations for the next batch. It is at most `most`, and at most `longest` unless that is under the unit.
    pub fn next_batch(&mut self, most: u64, longest: u64, tiles: usize) -> u64 {
        let by_time = SUBMISSIONS_PER_BATCH * self.submission_work / tiles as u64;
        let longest = longest.min(by_time).min(BATCH_GROWTH * self.last_batch);
        let count = most.min((longest / self.unit).max(1) * self.unit);
        self.last_batch = count;
        count
    }

    /// The generations for a timed batch, of at most `most`: whole passes of any variant, in about a quarter of a submission.
    pub fn timed_batch(&self, most: u64, tiles: usize, pass_depth: u64) -> u64 {
        let longest = self.submission_work / 4 / tiles as u64;
        (longest.min(most) / pass_depth).max(1) * pass_depth
    }

    pub fn awake(&self, tiles: usize) -> usize {
        tiles.saturating_sub(self.sleeping.unwrap_or(0))
    }

    pub fn is_dense(&self, tiles: usize) -> bool {
        self.sleeping.is_some_and(|sleeping| sleeping * DENSE_TILES_PER_SLEEPER <= tiles)
    }

    /// Takes in the report on a batch. Its time includes any waiting, so the speed is never overrated.
    pub fn observe(&mut self, work: u64, time: Duration, sleeping: usize) {
        self.sleeping = Some(sleeping);
        let affordable = work as f64 * SUBMISSION_TIME.div_duration_f64(time);
        // A short batch is mostly overhead, so its low speed is no reason to shrink.
        let submissions = work.div_ceil(self.submission_work).max(1);
        let is_slow = time.div_f64(submissions as f64) > TOO_SLOW * SUBMISSION_TIME;
        self.slow_batches = if is_slow { self.slow_batches + 1 } else { 0 };
        let least = if self.slow_batches >= SLOW_BATCHES { 1 } else { self.submission_work };
        self.submission_work = (affordable as u64).clamp(least, MOST_SUBMISSION_WORK);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_grow_with_the_speed_and_shrink_only_when_they_get_slow() {
        let mut throttle = Throttle::new(1, 32);
        throttle.observe(1 << 22, SUBMISSION_TIME, 0);
        assert_eq!(throttle.submission_work, 1 << 22);
        throttle.observe(100, SUBMISSION_TIME, 0);
        throttle.observe(8 << 22, 16 * SUBMISSION_TIME, 0);
        assert_eq!(throttle.submission_work, 1 << 22);
        for _ in 0..SLOW_BATCHES {
            assert_eq!(throttle.submission_work, 1 << 22);
            throttle.observe(8 << 22, 8 * 8 * SUBMISSION_TIME, 0);
        }
        assert_eq!(throttle.submission_work, 1 << 19);
        throttle.forget_speed();
        assert_eq!(throttle.submission_work, FIRST_SUBMISSION_WORK);
    }
}
