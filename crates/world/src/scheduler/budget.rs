//! How much time may go into finding a faster engine, and when.

use std::time::Duration;

use super::batches::Timing;

/// Less time than this tells nothing of a speed.
pub const SHORTEST_MEASURE: Duration = Duration::from_millis(2);
/// The first trial may lose this share of the rest of the run, within the two bounds in seconds.
const FIRST_TRIAL_SHARE: f64 = 1.0 / 64.0;
const SHORTEST_FIRST_TRIAL: f64 = 0.1;
const LONGEST_FIRST_TRIAL: f64 = 2.0;
/// All trials together lose at most this share of the run.
const TRIAL_SHARE: f64 = 1.0 / 8.0;
/// Races come each time that the stepping time has doubled, and take this share of it.
const RACE_SHARE: f64 = 1.0 / 48.0;
const FIRST_RACE: Duration = Duration::from_millis(100);
const LONGEST_RACE: Duration = Duration::from_millis(200);

#[derive(Clone, Default)]
pub struct Budget {
    /// The time that the world has been stepped for while the engine was what held it back.
    pub stepping: Duration,
    /// The stepping from which the present engine's rate will next be worked out.
    pub recent: Timing,
    pub has_ended_a_run: bool,
    /// The generations that a batch could have at the last race.
    pub most_at_race: Option<u64>,
    /// The seconds that all failed trials have lost.
    lost: f64,
    /// The seconds that the last trial was allowed to lose.
    last_allowance: f64,
    /// There is no trial, and no race, until `stepping` has reached these.
    next_trial: Duration,
    next_race: Duration,
}

impl Budget {
    /// How long the next batch may be, if it is not to put off a decision.
    pub fn longest_batch(&self) -> Duration {
        (self.stepping / 8).max(4 * SHORTEST_MEASURE)
    }

    /// The seconds that a trial may lose now, if one is worth making. The rest of the run would take `seconds_left`
    /// where it is, and a move takes `moving_time`.
    pub fn trial_allowance(&self, seconds_left: f64, moving_time: f64) -> Option<f64> {
        // It must be longer than the last, and the moves there and back must leave time to learn in.
        let least = SHORTEST_MEASURE.as_secs_f64().max(2.0 * self.last_allowance).max(4.0 * moving_time);
        let usual = (seconds_left * FIRST_TRIAL_SHARE).clamp(SHORTEST_FIRST_TRIAL, LONGEST_FIRST_TRIAL);
        let wanted = usual.max(least).max(16.0 * moving_time);

        let unspent = (self.stepping.as_secs_f64() + seconds_left) * TRIAL_SHARE - self.lost;
        let allowance = wanted.min(seconds_left / 4.0).min(unspent);
        (allowance >= least && self.stepping >= self.next_trial).then_some(allowance)
    }

    pub fn note_failed_trial(&mut self, allowance: f64, lost: f64) {
        self.lost += lost;
        self.last_allowance = allowance;
        self.next_trial = self.stepping + Duration::from_secs_f64(allowance);
    }

    pub fn end_trials(&mut self) {
        self.next_trial = Duration::MAX;
    }

    pub fn is_race_due(&self) -> bool {
        self.stepping >= self.next_race.max(FIRST_RACE)
    }

    /// How long a race may take, if the copy that it needs is worth its `moving_time`.
    pub fn race_time(&self, moving_time: f64) -> Option<Duration> {
        let share = self.stepping.mul_f64(RACE_SHARE);
        (moving_time <= share.as_secs_f64()).then(|| share.clamp(2 * SHORTEST_MEASURE, LONGEST_RACE))
    }

    pub fn put_off_race(&mut self) {
        self.next_race = (2 * self.stepping).max(self.stepping + FIRST_RACE);
    }

    pub fn race_soon(&mut self) {
        self.next_race = Duration::ZERO;
    }
}
