//! Moving a running world to whichever engine is measured to be the fastest for it.
//!
//! A tile engine shows its speed at once, so it gets a short *race* on a copy. HashLife starts slowly and speeds up
//! as it learns the world, so it gets a *trial*: the world moves there, and moves back if too much time is lost.

use std::time::Duration;

use teralife_core::error::Result;
use teralife_core::geometry::{FARTHEST, Point, Rect};
use teralife_core::memory::release_gaps;
use teralife_core::pattern::CellFormat;
use teralife_core::task::Task;
use teralife_engine::SharedBackend;
use web_time::Instant;

use super::Scheduler;
use super::batches::{BatchSizer, Timing};
use super::budget::SHORTEST_MEASURE;
use crate::simulation::Simulation;

/// A race takes memory for a second world, so one of more blocks than this has none.
const MOST_BLOCKS_IN_A_RACE: u64 = 1 << 16;
/// A race is won by being this many times as fast, so that noise does not move a world to and fro.
const MARGIN: f64 = 1.2;
/// The world stands still while a GPU that lags is raced, so it must first have been stepped for so many lags.
const LAGS_BEFORE_A_RACE: u32 = 16;
/// Tiles can go past the edge of the plane and HashLife cannot, so a world near the edge stays on tiles.
const FAR_FROM_THE_EDGE: Rect = Rect::new(Point::splat(-FARTHEST / 2), Point::splat(FARTHEST / 2));

#[derive(Clone)]
pub struct Trial {
    /// Where the world goes if the trial fails, and how fast it was there.
    fallback: SharedBackend,
    rate_to_beat: f64,
    /// The seconds that the world may fall behind that.
    allowance: f64,
    so_far: Timing,
}

/// About how many seconds it takes to move the world to another engine.
fn moving_time(simulation: &Simulation) -> f64 {
    let each_block = if simulation.engine.config().cell_format == CellFormat::Plain { 5e-6 } else { 30e-6 };
    simulation.engine.status().blocks as f64 * each_block
}

pub(super) fn can_race(simulation: &Simulation) -> bool {
    simulation.engine.status().blocks <= MOST_BLOCKS_IN_A_RACE
}

pub(super) async fn is_far_from_the_edge(simulation: &mut Simulation) -> bool {
    simulation.engine.bounds().await.is_ok_and(|bounds| bounds.is_none_or(|bounds| FAR_FROM_THE_EDGE.encloses(bounds)))
}

impl Scheduler {
    /// Hears of a batch, and may move the world. `left` is how many generations the run still has, if it has an end.
    /// The run goes at most `most` at a time.
    pub(super) async fn compare(
        &mut self,
        simulation: &mut Simulation,
        batch: Timing,
        left: Option<u64>,
        most: u64,
        task: &Task,
    ) {
        let lag = simulation.backend.lag();
        // Each picture waits for such a GPU too.
        self.budget.recent.add(Timing { time: batch.time + lag.unwrap_or_default(), ..batch });
        // It has won with long batches, and the user now wants shorter ones.
        if lag.is_some() && self.budget.most_at_race.take_if(|then| most < *then / 2).is_some() {
            self.budget.race_soon();
        }
        if let Some(trial) = &mut self.trial {
            trial.so_far.add(batch);
            let trial = trial.clone();
            return self.judge(simulation, trial, task).await;
        }
        // HashLife moves in long steps, so its rate is taken over all the time from one race to the next.
        let is_race_due = self.budget.is_race_due();
        let memoises = simulation.backend.memoises();
        if self.budget.recent.time < SHORTEST_MEASURE.max(self.budget.stepping / 32) || (memoises && !is_race_due) {
            return;
        }
        let rate = std::mem::take(&mut self.budget.recent).rate();
        // A run with no end, or a series of short runs, is taken to go on for as long again.
        let so_far = self.budget.stepping.as_secs_f64();
        let seconds_left = left.filter(|&left| left > 0).map_or(so_far, |left| left as f64 / rate);

        // HashLife gains nothing on runs that each fit in one batch.
        if !memoises
            && left != Some(0)
            && let Some(allowance) = self.budget.trial_allowance(seconds_left, moving_time(simulation))
            && self.start_trial(simulation, rate, allowance, task).await
        {
            return;
        }
        if is_race_due {
            self.budget.put_off_race();
            if seconds_left > so_far / 4.0 {
                self.race(simulation, rate, seconds_left, most, task).await;
                // The copy is gone.
                release_gaps();
            }
        }
    }

    /// Says whether the world has moved.
    async fn start_trial(
        &mut self,
        simulation: &mut Simulation,
        rate_to_beat: f64,
        allowance: f64,
        task: &Task,
    ) -> bool {
        let Some(backend) = self.memoising(simulation.engine.config().grid, simulation.params()) else { return false };
        let (fallback, started) = (simulation.backend.clone(), Instant::now());
        let reason =
            format!("it is on trial against {rate_to_beat:.0} generations a second, and may lose {allowance:.3} s");
        if !is_far_from_the_edge(simulation).await || self.move_to(simulation, backend, &reason, task).await.is_err() {
            self.budget.note_failed_trial(allowance, started.elapsed().as_secs_f64());
            return false;
        }
        // Moving back will take about as long.
        let so_far = Timing { generations: 0, time: 2 * started.elapsed() };
        self.trial = Some(Trial { fallback, rate_to_beat, allowance, so_far });
        true
    }

    async fn judge(&mut self, simulation: &mut Simulation, trial: Trial, task: &Task) {
        let behind = trial.so_far.time.as_secs_f64() - trial.so_far.generations as f64 / trial.rate_to_beat;
        if behind > trial.allowance {
            self.budget.note_failed_trial(trial.allowance, behind);
            // A world that no longer fits on tiles stays.
            self.move_to(simulation, trial.fallback, &format!("the trial has lost {behind:.3} s"), task).await.ok();
        } else if behind < 0.0 {
            log::info!("the world stays on {}: it has caught up in its trial", simulation.backend);
        } else {
            return;
        }
        self.trial = None;
        self.budget.put_off_race();
    }

    /// Runs a copy on each other tile engine, and gives way to the first that is clearly faster.
    async fn race(
        &mut self,
        simulation: &mut Simulation,
        rate_to_beat: f64,
        seconds_left: f64,
        most: u64,
        task: &Task,
    ) {
        let Some(time) = self.budget.race_time(moving_time(simulation)).filter(|_| can_race(simulation)) else {
            return;
        };
        let present = simulation.backend.kind();
        self.budget.most_at_race = Some(most);
        for rival in self.backends.clone().into_iter().filter(|rival| !rival.memoises() && rival.kind() != present) {
            let rate = match rival.lag() {
                Some(lag) if self.budget.stepping < LAGS_BEFORE_A_RACE * lag => continue,
                Some(lag) => rate_despite_lag(simulation, rival.clone(), lag, most, rate_to_beat, task).await,
                None => rate_on(simulation, rival.clone(), most, time, task).await,
            };
            let Ok(rate) = rate else { continue };
            let result = format!("it has raced at {rate:.0} generations a second, against {rate_to_beat:.0}");
            if rate <= MARGIN * rate_to_beat {
                log::info!("the world does not move to {rival}: {result}");
                continue;
            }
            // HashLife may still be learning, and would forget it all. So it goes on trial, if the run can afford that.
            let allowance = self.budget.trial_allowance(seconds_left * rate_to_beat / rate, moving_time(simulation));
            if let Some(allowance) = allowance.filter(|_| simulation.backend.memoises()) {
                log::info!("{} is on trial against {rival}: {result}", simulation.backend);
                self.trial = Some(Trial { fallback: rival, rate_to_beat: rate, allowance, so_far: Timing::default() });
            } else {
                self.move_to(simulation, rival, &result, task).await.ok();
            }
            return;
        }
    }
}

/// Steps a copy for about `time`, and gives its rate once its tiles have had time to fall asleep.
async fn rate_on(
    simulation: &mut Simulation,
    backend: SharedBackend,
    most: u64,
    time: Duration,
    task: &Task,
) -> Result<f64> {
    let stop = &task.progress.cancel;
    let mut copy = simulation.copy_to(backend, task).await?;
    copy.engine.warm_up(most).await?;
    let mut batches = BatchSizer::default();
    let mut second_half = Timing::default();
    let started = Instant::now();
    while second_half.time < time / 2 && !stop.is_requested() && copy.generation() < u64::MAX {
        let is_warm = started.elapsed() > time / 2;
        let most = most.min(u64::MAX - copy.generation());
        let timing = batches.run(&mut copy, most, Some(time / 4), stop).await?;
        if is_warm {
            second_half.add(timing);
        }
    }
    Ok(second_half.rate())
}

/// A GPU that lags can win only with long batches. So it gets one that would make it twice as fast as `rate_to_beat`, if
/// the run allows that, and it is charged for a picture too.
async fn rate_despite_lag(
    simulation: &mut Simulation,
    backend: SharedBackend,
    lag: Duration,
    most: u64,
    rate_to_beat: f64,
    task: &Task,
) -> Result<f64> {
    let waits = 2 * lag;
    let wanted = (2.0 * rate_to_beat * waits.as_secs_f64()).ceil() as u64;
    let at_best = Timing { generations: wanted.min(most).min(u64::MAX - simulation.generation()), time: waits };
    if at_best.rate() <= MARGIN * rate_to_beat {
        return Ok(at_best.rate());
    }
    let mut copy = simulation.copy_to(backend, task).await?;
    copy.engine.warm_up(most).await?;
    let stop = task.progress.cancel.until(Instant::now() + 2 * waits);
    let batch = BatchSizer::default().run(&mut copy, at_best.generations, None, &stop).await?;
    Ok(Timing { time: batch.time + lag, ..batch }.rate())
}
