//! Under `auto`, moving a running world to whichever engine is measured to be the fastest for it.
//!
//! A tile engine shows its speed at once, so it gets a short race on a copy. HashLife starts slowly and speeds up
//! as it learns the world, so it gets a trial: the world moves there, and moves back if too much time is lost.

use std::time::Duration;

use web_time::Instant;

use super::{Pacer, World};
use crate::engine::{EngineKind, HashLife};
use crate::error::{Error, Result};
use crate::geometry::{FARTHEST, Point, Rect};
use crate::pattern::CellFormat;
use crate::task::Stop;

/// Less time than this tells nothing of a speed.
const SHORTEST_MEASURE: Duration = Duration::from_millis(2);
/// In its first trial HashLife may lose this share of what is left, within these seconds. Each later one may lose
/// twice as much as the last.
const FIRST_TRIAL_SHARE: f64 = 1.0 / 64.0;
const FIRST_TRIAL: (f64, f64) = (0.1, 2.0);
/// All trials together lose at most this share of the run.
const TRIAL_SHARE: f64 = 1.0 / 8.0;
/// Races come each time that the stepping time has doubled, and take this share of it.
const RACE_SHARE: f64 = 1.0 / 48.0;
const FIRST_RACE: Duration = Duration::from_millis(100);
const LONGEST_RACE: Duration = Duration::from_millis(200);
/// A race takes memory for a second world, so one of more blocks than this has none.
const MOST_BLOCKS_IN_A_RACE: u64 = 1 << 16;
/// A race is won by being this many times as fast, so that noise does not move a world to and fro.
const MARGIN: f64 = 1.2;
/// Tiles can go past the edge of the plane and HashLife cannot, so a world near the edge stays on tiles.
const FAR_FROM_THE_EDGE: Rect = Rect::new(Point::splat(-FARTHEST / 2), Point::splat(FARTHEST / 2));

/// Some stepping.
#[derive(Clone, Copy, Default)]
pub struct Lap {
    pub generations: u64,
    pub time: Duration,
}

impl Lap {
    fn add(&mut self, other: Self) {
        self.generations = self.generations.saturating_add(other.generations);
        self.time += other.time;
    }

    /// In generations a second.
    fn rate(self) -> f64 {
        self.generations as f64 / self.time.as_secs_f64().max(1e-9)
    }
}

#[derive(Clone, Copy)]
struct Trial {
    /// Where the world came from, and how fast it was there.
    rival: EngineKind,
    rate_to_beat: f64,
    /// The seconds that HashLife may fall behind.
    allowance: f64,
    so_far: Lap,
}

#[derive(Clone, Copy, Default)]
pub struct Referee {
    /// The time that the world has been stepped for while the engine was what held it back.
    stepping: Duration,
    /// The stepping from which the present engine's rate will next be worked out.
    recent: Lap,
    trial: Option<Trial>,
    /// In seconds: what all failed trials have lost, and what the last was allowed to.
    lost: f64,
    last_allowance: f64,
    /// The values of `stepping` before which there is no trial, and no race.
    next_trial: Duration,
    next_race: Duration,
}

impl Referee {
    /// How long the next batch may be, if it is not to put off a decision.
    pub fn longest_batch(&self) -> Duration {
        (self.stepping / 8).max(4 * SHORTEST_MEASURE)
    }

    /// The seconds that a trial may lose now, if the rest of the run would take `left` where it is.
    fn allowance(&self, left: f64, moving_time: f64) -> Option<f64> {
        // The moves there and back must leave HashLife time to learn in.
        let least = SHORTEST_MEASURE.as_secs_f64().max(2.0 * self.last_allowance).max(4.0 * moving_time);
        let wanted = (left * FIRST_TRIAL_SHARE).clamp(FIRST_TRIAL.0, FIRST_TRIAL.1).max(least).max(16.0 * moving_time);
        let allowance = wanted.min(left / 4.0).min((self.stepping.as_secs_f64() + left) * TRIAL_SHARE - self.lost);
        let is_worth_it = allowance >= least;
        (is_worth_it && self.stepping >= self.next_trial).then_some(allowance)
    }

    fn note_failed_trial(&mut self, allowance: f64, lost: f64) {
        self.lost += lost;
        self.last_allowance = allowance;
        self.next_trial = self.stepping + Duration::from_secs_f64(allowance);
    }

    /// What it knows of the last engine's speed does not hold for the next.
    pub fn after_move(self) -> Self {
        Self { recent: Lap::default(), trial: None, ..self }
    }

    fn put_off_race(&mut self) {
        self.next_race = (2 * self.stepping).max(self.stepping + FIRST_RACE);
    }
}

impl World {
    /// Hears of a batch, and may move the world. `left` is how many generations the run still has, if it has an end.
    /// It goes at most `most` at a time.
    pub(super) async fn review(&mut self, batch: Lap, left: Option<u64>, most: u64, stop: &Stop) {
        let referee = &mut self.referee;
        referee.stepping += batch.time;
        referee.recent.add(batch);
        if left == Some(0) || stop.is_requested() {
            return;
        }
        if let Some(trial) = &mut referee.trial {
            trial.so_far.add(batch);
            let trial = *trial;
            return self.judge(trial, stop).await;
        }
        // HashLife moves in long steps, so its rate is taken over all the time from one race to the next.
        let is_race_due = referee.stepping >= referee.next_race.max(FIRST_RACE);
        let is_on_hashlife = self.engine.hashlife().is_some();
        if referee.recent.time < SHORTEST_MEASURE.max(referee.stepping / 32) || (is_on_hashlife && !is_race_due) {
            return;
        }
        let rate = std::mem::take(&mut referee.recent).rate();
        // A run with no end is taken to go on for as long again.
        let so_far = referee.stepping.as_secs_f64();
        let seconds_left = left.map_or(so_far, |left| left as f64 / rate);
        if !is_on_hashlife
            && let Some(allowance) = self.referee.allowance(seconds_left, self.moving_time())
            && self.start_trial(rate, allowance, stop).await
        {
            return;
        }
        if is_race_due {
            self.referee.put_off_race();
            if seconds_left > so_far / 4.0 {
                self.race(rate, seconds_left, most, stop).await;
            }
        }
    }

    /// Moves a world that has outgrown its memory on HashLife to tiles, which may need less. Any other error,
    /// and that one if the move fails, is given back.
    pub(super) async fn recover_from(&mut self, error: Error, stop: &Stop) -> Result<()> {
        if !error.is_out_of_memory() || self.engine.hashlife().is_none() {
            return self.leave_hashlife(error).await;
        }
        self.switch_to(self.backend.on_tiles().kind(), stop).await.map_err(|_| error)?;
        self.referee.next_trial = Duration::MAX;
        Ok(())
    }

    pub(super) async fn is_far_from_the_edge(&mut self) -> bool {
        self.live_bounds().await.is_ok_and(|bounds| bounds.is_none_or(|bounds| FAR_FROM_THE_EDGE.encloses(bounds)))
    }

    /// About how many seconds it takes to move the world to another engine.
    fn moving_time(&self) -> f64 {
        let each_block = if self.cell_format() == CellFormat::Plain { 5e-6 } else { 30e-6 };
        self.blocks() as f64 * each_block
    }

    /// Says whether the world has moved to HashLife.
    async fn start_trial(&mut self, rate_to_beat: f64, allowance: f64, stop: &Stop) -> bool {
        if HashLife::supports(self.rule(), self.grid(), self.colouring().scheme).is_err() {
            return false;
        }
        let (rival, started) = (self.backend.kind(), Instant::now());
        if !self.is_far_from_the_edge().await || self.switch_to(EngineKind::HashLife, stop).await.is_err() {
            self.referee.note_failed_trial(allowance, started.elapsed().as_secs_f64());
            return false;
        }
        // Moving back will take about as long.
        let so_far = Lap { generations: 0, time: 2 * started.elapsed() };
        self.referee.trial = Some(Trial { rival, rate_to_beat, allowance, so_far });
        true
    }

    async fn judge(&mut self, Trial { rival, rate_to_beat, allowance, so_far }: Trial, stop: &Stop) {
        let behind = so_far.time.as_secs_f64() - so_far.generations as f64 / rate_to_beat;
        if behind > allowance {
            self.referee.note_failed_trial(allowance, behind);
            // A world that no longer fits on tiles stays.
            self.switch_to(rival, stop).await.ok();
        }
        if !(0.0..=allowance).contains(&behind) {
            self.referee.trial = None;
            self.referee.put_off_race();
        }
    }

    /// Runs a copy on each other tile engine, and gives way to the first that is clearly faster.
    async fn race(&mut self, rate_to_beat: f64, seconds_left: f64, most: u64, stop: &Stop) {
        let time = self.referee.stepping.mul_f64(RACE_SHARE).clamp(2 * SHORTEST_MEASURE, LONGEST_RACE);
        if self.blocks() > MOST_BLOCKS_IN_A_RACE
            || self.moving_time() > self.referee.stepping.as_secs_f64() * RACE_SHARE
        {
            return;
        }
        for kind in [EngineKind::Gpu, EngineKind::Cpu] {
            if kind == self.backend.kind() {
                continue;
            }
            if let Ok(rate) = self.rate_on(kind, most, time, stop).await
                && rate > MARGIN * rate_to_beat
            {
                return self.give_way_to(kind, rate, seconds_left * rate_to_beat / rate, stop).await;
            }
        }
    }

    /// HashLife may still be learning, and would forget it all. So it goes on trial, if the run can afford that.
    async fn give_way_to(&mut self, rival: EngineKind, rate_to_beat: f64, seconds_left: f64, stop: &Stop) {
        if self.engine.hashlife().is_some()
            && let Some(allowance) = self.referee.allowance(seconds_left, self.moving_time())
        {
            self.referee.trial = Some(Trial { rival, rate_to_beat, allowance, so_far: Lap::default() });
        } else {
            self.switch_to(rival, stop).await.ok();
        }
    }

    /// Steps a copy for about `time`, and gives its rate once its tiles have had time to fall asleep.
    async fn rate_on(&mut self, kind: EngineKind, most: u64, time: Duration, stop: &Stop) -> Result<f64> {
        let mut copy = self.copy_on(kind, stop).await?;
        copy.warm_up(most).await?;
        let mut pacer = Pacer::default();
        let mut second_half = Lap::default();
        let started = Instant::now();
        while second_half.time < time / 2 && !stop.is_requested() {
            let is_warm = started.elapsed() > time / 2;
            let lap = pacer.run_batch(&mut copy, most, time / 4, stop).await?;
            if is_warm {
                second_half.add(lap);
            }
        }
        Ok(second_half.rate())
    }
}
