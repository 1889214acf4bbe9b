//! Cutting a long run into batches of about the same time, so that it can be shown and stopped.

use std::time::Duration;

use web_time::Instant;

use super::World;
use super::referee::Lap;
use crate::error::Result;
use crate::task::{Progress, Stop};

const MOST_GROWTH: u64 = 4;
/// With nobody to show it to, how long `auto` goes without a look at whether another engine would be faster.
const LONG_BATCH: Duration = Duration::from_secs(1);

/// What is known of a run beyond its next batch, from which `auto` tells what a faster engine would be worth.
#[derive(Clone, Copy)]
pub enum Demand {
    /// The engine keeps up with the speed that is asked for.
    Met,
    /// These many generations are left, and wanted as soon as can be.
    Left(u64),
    Endless,
}

#[derive(Default)]
pub struct Pacer {
    /// Generations a second in the last batch.
    rate: f64,
    /// The generations that the last batch was allowed.
    batch: u64,
}

impl Pacer {
    /// At the rate of the last batch.
    pub fn generations_in(&self, time: Duration) -> u64 {
        (self.rate * time.as_secs_f64()) as u64
    }

    /// Steps for about `time`, by at most `most` generations. Under `auto`, the world may end on another engine.
    pub async fn step(
        &mut self,
        world: &mut World,
        most: u64,
        demand: Demand,
        time: Duration,
        stop: &Stop,
    ) -> Result<()> {
        if !world.backend.is_automatic() {
            return self.run_batch(world, most, time, stop).await.map(drop);
        }
        let engine = world.backend.kind();
        let time = if matches!(demand, Demand::Met) { time } else { time.min(world.referee.longest_batch()) };
        match (self.run_batch(world, most, time, stop).await, demand) {
            (Ok(_), Demand::Met) => {}
            (Ok(lap), Demand::Left(left)) => world.review(lap, Some(left - lap.generations), most, stop).await,
            (Ok(lap), Demand::Endless) => world.review(lap, None, most, stop).await,
            (Err(error), _) => world.recover_from(error, stop).await?,
        }
        if world.backend.kind() != engine {
            *self = Self::default();
        }
        Ok(())
    }

    pub(super) async fn run_batch(&mut self, world: &mut World, most: u64, time: Duration, stop: &Stop) -> Result<Lap> {
        // With no generation left, asking for one more gives the error that says so.
        let most = most.min((u64::MAX - world.generation()).max(1));
        let started = Instant::now();
        let before = world.generation();
        if world.engine.hashlife().is_some() {
            // Its time has little to do with the count, and what it is stopped in it takes up again.
            world.advance(most, &stop.until(started + time)).await?;
        } else {
            let count = self.next_batch(world.pass_depth(), most, time);
            world.advance(count, stop).await?;
        }
        let lap = Lap { generations: world.generation() - before, time: started.elapsed() };
        if lap.generations > 0 {
            self.rate = lap.generations as f64 / lap.time.as_secs_f64().max(1e-6);
        }
        Ok(lap)
    }

    /// A batch grows only so much, because a world can wake up. It is made of whole passes, which are fastest.
    fn next_batch(&mut self, depth: u64, most: u64, time: Duration) -> u64 {
        let batch = self.generations_in(time).min(self.batch.saturating_mul(MOST_GROWTH));
        let count = ((batch / depth).max(1) * depth).min(most);
        self.batch = count.max(depth);
        count
    }
}

impl World {
    /// Runs to a generation in batches, and reports its progress after each.
    pub(super) async fn run_to(&mut self, end: u64, batch_time: Duration) -> Result<()> {
        self.run_watched(end, batch_time, &self.task.progress.clone()).await
    }

    pub(crate) async fn run_for(&mut self, generations: u64) -> Result<()> {
        self.go_to(self.generation_after(generations)?).await
    }

    pub(crate) async fn go_to(&mut self, end: u64) -> Result<()> {
        self.run_to(end, LONG_BATCH).await
    }

    /// The same, but it answers to this progress and not the world's own.
    pub(crate) async fn go_to_within(&mut self, end: u64, progress: &Progress) -> Result<()> {
        self.run_watched(end, LONG_BATCH, progress).await
    }

    async fn run_watched(&mut self, end: u64, batch_time: Duration, progress: &Progress) -> Result<()> {
        let start = self.generation();
        let mut pacer = Pacer::default();
        while self.generation() < end {
            progress.report(self.generation() - start, end - start)?;
            let left = end - self.generation();
            pacer.step(self, left, Demand::Left(left), batch_time, &progress.cancel).await?;
        }
        Ok(())
    }
}
