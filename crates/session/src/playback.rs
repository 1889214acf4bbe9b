//! Running by the clock, so that speed does not depend on how fast frames are shown.

use std::cmp::Ordering;
use std::collections::VecDeque;
use std::time::Duration;

use teralife_core::error::Result;
use teralife_core::task::Stop;
use teralife_world::{Batch, Goal, World};
use web_time::Instant;

/// Time that was lost to a slow picture is made up by at most this many steps at once, and only by as
/// many as can be computed in `LONGEST_CATCHING_UP`.
const MOST_STEPS_OWED: u32 = 8;
const LONGEST_CATCHING_UP: Duration = Duration::from_millis(50);
const MOST_STEPS_WAITING: u64 = 4;
/// For so long a step gives way to no request and no picture, so that a gun at a step of its period stands still.
const UNBROKEN_STEP: Duration = Duration::from_millis(100);
/// A stop waits so long for the end of a step, and then breaks it off.
pub const PATIENCE: Duration = Duration::from_millis(250);
/// The stepping time between checkpoints, which bounds the wait for a step back.
const REPLAY: Duration = Duration::from_secs(2);
const RATE_PERIOD: Duration = Duration::from_millis(500);
const PLOTTED: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Speed {
    /// The time from the start of one step to that of the next.
    pub interval: Duration,
    /// Generations a step. No batch goes past the end of a step.
    pub stride: u64,
}

impl Speed {
    const FULL: Self = Self { interval: Duration::ZERO, stride: u64::MAX };
}

pub struct Playback {
    pub speed: Speed,
    /// About how long a batch takes, which is how long the front end goes without a look.
    pub batch_time: Duration,
    /// The generation past which the world does not go.
    pub end: Option<u64>,
    /// Whether a world with no live cell has reached its end.
    pub ends_when_dead: bool,
    /// Whether time that was lost is made up by taking several steps at once. A film needs each of them.
    pub(super) catches_up: bool,
    /// The time that the engine has taken, in all.
    pub stepping: Duration,
    pub(super) rates: Rates,
    pub(super) populations: VecDeque<(u64, u128)>,
    run: Option<ActiveRun>,
    /// What `stepping` was at the last checkpoint.
    last_checkpoint: Duration,
}

struct ActiveRun {
    /// `u64::MAX` is as good as no end.
    left: u64,
    /// What `left` was at the start.
    length: u64,
    has_end: bool,
    /// If it goes at full speed, whatever speed is set, this many generations at its end still come one by one.
    hurry: Option<u64>,
    /// The generations that are due already.
    owed: u64,
    last_step: Option<Instant>,
    /// When that step was begun, which can be after its beat.
    begun: Instant,
    /// The time from that step to the next, if it is not that of the speed.
    interval: Option<Duration>,
    measured: Measurement,
}

/// The rates of a run, per second.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub struct Rates {
    pub generations: f64,
    pub updates: f64,
}

/// How far the world has come on its way to a generation.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Journey {
    pub fraction: f64,
    /// This is at the latest rate, once there is one.
    pub seconds_left: Option<f64>,
}

/// The work done since the rates were last worked out.
struct Measurement {
    since: Instant,
    generations: u64,
    updates: u64,
}

impl Measurement {
    fn from_now() -> Self {
        Self { since: Instant::now(), generations: 0, updates: 0 }
    }

    fn rates(&self) -> Rates {
        let seconds = self.since.elapsed().as_secs_f64();
        Rates { generations: self.generations as f64 / seconds, updates: self.updates as f64 / seconds }
    }
}

/// It runs as fast as the machine can, with a look at the clock four times a second.
impl Default for Playback {
    fn default() -> Self {
        Self {
            speed: Speed::FULL,
            batch_time: Duration::from_millis(250),
            end: None,
            ends_when_dead: false,
            catches_up: true,
            stepping: Duration::ZERO,
            rates: Rates::default(),
            populations: VecDeque::new(),
            run: None,
            last_checkpoint: Duration::ZERO,
        }
    }
}

impl Playback {
    pub fn is_running(&self) -> bool {
        self.run.is_some()
    }

    pub(super) fn is_endless(&self) -> bool {
        self.run.as_ref().is_some_and(|run| !run.has_end && run.hurry.is_none())
    }

    pub(super) fn journey(&self) -> Option<Journey> {
        let run = self.run.as_ref().filter(|run| run.hurry.is_some())?;
        let (left, rate) = (run.left as f64, self.rates.generations);
        let fraction = (1.0 - left / run.length as f64).max(0.0);
        Some(Journey { fraction, seconds_left: (rate > 0.0).then(|| left / rate) })
    }

    /// The generation that the world is hurrying to.
    pub(super) fn goal(&self, world: &World) -> Option<u64> {
        self.run.as_ref().filter(|run| run.hurry.is_some()).map(|run| world.generation().saturating_add(run.left))
    }

    /// Whether the world has reached its end, so that it neither runs nor steps.
    pub fn is_finished(&self, world: &World) -> bool {
        self.end == Some(world.generation()) || (self.ends_when_dead && world.population() == 0)
    }

    /// Starts a run of `limit` generations, or to the end.
    pub fn start(&mut self, world: &World, limit: Option<u64>) {
        let to_end = self.end.map_or(u64::MAX, |end| end - world.generation());
        let left = limit.unwrap_or(u64::MAX).min(to_end);
        let has_end = left < u64::MAX - world.generation();
        let run = ActiveRun {
            left,
            length: left,
            has_end,
            hurry: None,
            owed: 0,
            last_step: None,
            begun: Instant::now(),
            interval: None,
            measured: Measurement::from_now(),
        };
        self.run = (left > 0 && !self.is_finished(world)).then_some(run);
    }

    /// Takes a request for one step into the present run, and says whether there is one.
    pub(super) fn add_step(&mut self, stride: u64) -> bool {
        let Some(run) = self.run.as_mut().filter(|run| run.hurry.is_none()) else { return false };
        run.left = with_another_step(run.left, stride).unwrap_or(if run.owed > 0 { run.owed } else { stride });
        run.has_end = true;
        true
    }

    /// Lets the present run go at full speed, but for single steps through its last generations.
    pub(super) fn hurry(&mut self, last_generations: u64) {
        if let Some(run) = &mut self.run {
            run.hurry = Some(last_generations);
        }
    }

    /// Lets the present run end where it would have, after the world has fallen back by so many generations.
    pub(super) fn make_up(&mut self, generations: u64) {
        if let Some(run) = &mut self.run {
            run.left = run.left.saturating_add(generations);
        }
    }

    pub(super) fn stop(&mut self) {
        self.run = None;
        self.rates = Rates::default();
    }

    /// Forgets what it knew about another world.
    pub(super) fn restart(&mut self, world: &World) {
        self.populations.clear();
        self.record(world);
    }

    /// When there is more to compute, if the world is running.
    pub fn due(&self) -> Option<Instant> {
        let run = self.run.as_ref()?;
        Some(match run.last_step {
            None => run.measured.since,
            Some(last) if run.owed > 0 || run.hurry.is_some() => last,
            Some(last) => last + run.interval.unwrap_or(self.speed.interval),
        })
    }

    /// Whether a step has been begun, and needs more batches.
    pub(super) fn is_within_step(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.owed > 0 && run.hurry.is_none())
    }

    /// Says whether a checkpoint is due, and if so starts the time until the next.
    pub(super) fn take_due_checkpoint(&mut self) -> bool {
        let is_due = self.stepping >= self.last_checkpoint + REPLAY;
        if is_due {
            self.last_checkpoint = self.stepping;
        }
        is_due
    }

    /// Computes one batch, and then the rest of its step if that is quick.
    pub(super) async fn advance(&mut self, world: &mut World, now: Instant, stop: &Stop) -> Result<()> {
        let Some(run) = &mut self.run else { return Ok(()) };
        let speed =
            run.hurry.map_or(self.speed, |last| Speed { stride: run.left.saturating_sub(last).max(1), ..Speed::FULL });
        let affordable =
            if self.catches_up { world.scheduler().generations_in(LONGEST_CATCHING_UP) / speed.stride } else { 1 };
        run.take_due_steps(speed, now, affordable.clamp(1, MOST_STEPS_OWED.into()) as u32);
        run.interval = None;
        let deadline = run.begun + UNBROKEN_STEP;
        self.compute(world, speed, u64::MAX, stop).await?;
        self.finish_step(world, deadline).await
    }

    /// Ends the run, if it can at the end of a step, so that the world is in the phase that the user has chosen.
    pub(super) async fn pause(&mut self, world: &mut World) -> Result<()> {
        let outcome = self.finish_step(world, Instant::now() + PATIENCE).await;
        self.stop();
        outcome
    }

    async fn finish_step(&mut self, world: &mut World, deadline: Instant) -> Result<()> {
        let stop = Stop::default().until(deadline);
        while self.rest_of_step() > 0 && !stop.is_requested() {
            self.compute(world, self.speed, self.rest_of_step(), &stop).await?;
        }
        Ok(())
    }

    /// A run has no steps to keep whole if it goes at full speed, or at a script's.
    fn rest_of_step(&self) -> u64 {
        let is_paced = |run: &&ActiveRun| run.hurry.is_none() && run.interval.is_none();
        let run = self.run.as_ref().filter(is_paced).filter(|_| !self.speed.interval.is_zero());
        run.map_or(0, |run| run.owed % self.speed.stride)
    }

    /// The same for a step that something else has measured out, with its time and how long it lasts. It may be empty.
    pub(super) async fn advance_by(
        &mut self,
        world: &mut World,
        stride: u64,
        (now, interval): (Instant, Duration),
        stop: &Stop,
    ) -> Result<()> {
        let Some(run) = &mut self.run else { return Ok(()) };
        (run.owed, run.last_step, run.interval) = (stride, Some(now), Some(interval));
        if stride > 0 { self.compute(world, Speed { interval, stride }, stride, stop).await } else { Ok(()) }
    }

    async fn compute(&mut self, world: &mut World, speed: Speed, most: u64, stop: &Stop) -> Result<()> {
        let Some(run) = &mut self.run else { return Ok(()) };
        let generation = world.generation();
        let updates = world.updates();
        let started = Instant::now();
        let goal = match run.left {
            _ if world.scheduler().generations_in(speed.interval) >= speed.stride => Goal::KeepPace,
            left if run.has_end => Goal::Finish(left),
            _ => Goal::Endless,
        };
        // Several steps at once could go past the one in which the last cell dies.
        let most = most.min(run.owed).min(run.left).min(if self.ends_when_dead { speed.stride } else { u64::MAX });
        let outcome = world.run_batch(Batch { most, time: Some(self.batch_time), goal }, stop).await;
        self.stepping += started.elapsed();
        let done = world.generation() - generation;
        run.owed -= done;
        run.left -= done;

        run.measured.generations += done;
        run.measured.updates += world.updates() - updates;
        // A step of HashLife's can last many periods.
        if done > 0 && run.measured.since.elapsed() >= RATE_PERIOD {
            self.rates = run.measured.rates();
            run.measured = Measurement::from_now();
        }
        if run.left == 0 || self.is_finished(world) {
            self.stop();
        }
        self.record(world);
        outcome
    }

    /// Adds the world to the plot, in place of anything from its generation on.
    pub(super) fn record(&mut self, world: &World) {
        while self.populations.back().is_some_and(|&(generation, _)| generation >= world.generation()) {
            self.populations.pop_back();
        }
        self.populations.push_back((world.generation(), world.population()));
        if self.populations.len() > PLOTTED {
            self.populations.pop_front();
        }
    }
}

/// The generations that a run has left once the user has asked for one more step. A key that is held must not pile up
/// more than a few. Gives nothing for a long run, which that ends.
pub fn with_another_step(left: u64, stride: u64) -> Option<u64> {
    match (left / stride.max(1)).cmp(&MOST_STEPS_WAITING) {
        _ if left > u64::MAX / 2 => None,
        Ordering::Less => Some(left.saturating_add(stride)),
        Ordering::Equal => Some(left),
        Ordering::Greater => None,
    }
}

impl ActiveRun {
    /// If nothing is owed, takes on the steps that have fallen due, but no more than `most`.
    fn take_due_steps(&mut self, speed: Speed, now: Instant, most: u32) {
        if self.owed == 0 {
            let mut steps = 1;
            let mut step_time = now;
            if let Some(last) = self.last_step.filter(|_| !speed.interval.is_zero()) {
                let due = (now - last).div_duration_f64(speed.interval).max(1.0) as u32;
                steps = due.min(most);
                // Steps keep to the beat, unless some had to be left out.
                if due == steps {
                    step_time = last + speed.interval * steps;
                }
            }
            (self.last_step, self.begun) = (Some(step_time), now);
            self.owed = speed.stride.saturating_mul(steps.into());
        }
        // A change of speed takes effect at once, but a run that keeps a beat leaves out only whole steps.
        let rest = if speed.interval.is_zero() { 0 } else { self.owed % speed.stride };
        self.owed = self.owed.min(speed.stride.saturating_mul(most.into()).saturating_add(rest));
    }
}
