//! Cutting a long run into batches of about the same time, so that it can be shown and stopped.

use std::time::Duration;

use teralife_core::error::Result;
use teralife_core::task::Stop;
use web_time::Instant;

use crate::simulation::Simulation;

/// A batch is at most this many times the last, because a world can wake up.
const MOST_GROWTH: u64 = 4;
/// On a GPU that lags, a batch must be long enough for the wait to be the smaller part.
const LAGS_A_BATCH: u32 = 4;

/// Some generations, and the time that they took.
#[derive(Clone, Copy, Default)]
pub struct Timing {
    pub generations: u64,
    pub time: Duration,
}

impl Timing {
    pub fn add(&mut self, other: Self) {
        self.generations = self.generations.saturating_add(other.generations);
        self.time += other.time;
    }

    /// The generations a second.
    pub fn rate(self) -> f64 {
        self.generations as f64 / self.time.as_secs_f64().max(1e-6)
    }
}

#[derive(Clone, Default)]
pub struct BatchSizer {
    /// The generations a second in the last batch.
    rate: f64,
    /// The generations that the last batch was allowed.
    last_length: u64,
}

impl BatchSizer {
    pub fn generations_in(&self, time: Duration) -> u64 {
        (self.rate * time.as_secs_f64()) as u64
    }

    /// Steps by at most `most` generations, and for about `time` if that is given.
    pub async fn run(
        &mut self,
        simulation: &mut Simulation,
        most: u64,
        time: Option<Duration>,
        stop: &Stop,
    ) -> Result<Timing> {
        let started = Instant::now();
        let before = simulation.generation();
        match time {
            None => simulation.advance(most, stop).await?,
            // Such an engine takes up again what it is stopped in.
            Some(time) if simulation.backend.memoises() => {
                simulation.advance(most, &stop.until(started + time)).await?;
            }
            Some(time) => {
                let time = time.max(LAGS_A_BATCH * simulation.backend.lag().unwrap_or_default());
                let length = self.next_length(simulation.engine.status().pass_depth, most, time);
                simulation.advance(length, stop).await?;
            }
        }
        let timing = Timing { generations: simulation.generation() - before, time: started.elapsed() };
        if timing.generations > 0 {
            self.rate = timing.rate();
        }
        Ok(timing)
    }

    /// A batch is made of whole passes, which are fastest.
    fn next_length(&mut self, depth: u64, most: u64, time: Duration) -> u64 {
        let affordable = self.generations_in(time).min(self.last_length.saturating_mul(MOST_GROWTH));
        let length = ((affordable / depth).max(1) * depth).min(most);
        self.last_length = length.max(depth);
        length
    }
}
