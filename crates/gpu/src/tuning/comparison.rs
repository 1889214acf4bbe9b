//! Deciding which of two variants is faster, while they take turns at a running world.
//!
//! The world changes as it runs, and so does the machine's speed. So each timed batch of the challenger is
//! compared only with the champion's timed batch just before it, and the median of those comparisons decides.

use std::time::Duration;

use crate::bits::variant::{Class, Variant};

const FEWEST_ROUNDS: usize = 5;
const MOST_ROUNDS: usize = 49;
/// Short timed batches are noisy, so rounds go on until they have taken this long.
const ENOUGH_TIME: Duration = Duration::from_millis(100);
/// The challenger must be this much faster, so that noise does not change the champion.
const WINNING_SPEED: f64 = 1.03;
/// One that is slower than this in its first three rounds has lost.
const HOPELESS_SPEED: f64 = 0.7;

/// One timed batch, in which every tile was computed.
#[derive(Clone, Copy)]
pub struct TimedBatch {
    pub variant: Variant,
    pub generations: u64,
    pub tiles: usize,
    pub time: Duration,
}

pub struct Comparison {
    pub class: Class,
    pub champion: Variant,
    pub challenger: Variant,
    /// The champion's timed batch of the present round.
    opening: Option<TimedBatch>,
    /// The challenger's speed over the champion's, in each round.
    speeds: Vec<f64>,
    time: Duration,
}

impl Comparison {
    pub fn new(class: Class, champion: Variant, challenger: Variant) -> Self {
        Self { class, champion, challenger, opening: None, speeds: Vec::new(), time: Duration::ZERO }
    }

    pub fn whose_turn(&self) -> Variant {
        if self.opening.is_some() { self.challenger } else { self.champion }
    }

    /// Gives the winner, once there is one.
    pub fn record(&mut self, batch: TimedBatch) -> Option<Variant> {
        if batch.variant == self.champion {
            self.opening = Some(batch);
            return None;
        }
        // Each timed batch has a fixed cost, which would count against a shorter one.
        let opening = self.opening.take().filter(|opening| opening.generations == batch.generations)?;
        let rate = |batch: TimedBatch| batch.tiles as f64 / batch.time.as_secs_f64();
        self.speeds.push(rate(batch) / rate(opening));
        self.speeds.sort_by(f64::total_cmp);
        self.time += opening.time + batch.time;

        let rounds = self.speeds.len();
        let is_hopeless = rounds == 3 && self.speeds[2] < HOPELESS_SPEED;
        let is_over = is_hopeless || rounds >= MOST_ROUNDS || (rounds >= FEWEST_ROUNDS && self.time >= ENOUGH_TIME);
        let median = self.speeds[(rounds - 1) / 2];
        is_over.then_some(if median > WINNING_SPEED { self.challenger } else { self.champion })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bits::variant::{Family, Size, Work};

    /// Runs a comparison in which `milliseconds` gives the time of each turn's timed batch. Says whether the
    /// challenger won, and after how many timed batches.
    fn outcome(milliseconds: impl Fn(u64) -> u64) -> (bool, u64) {
        let class = Class { size: Size::Large, work: Work::Sums };
        let candidates = Family::ManyRegisters.candidates(class);
        let mut comparison = Comparison::new(class, candidates[0], candidates[1]);
        for turn in 0..1000 {
            let time = Duration::from_millis(milliseconds(turn));
            if let Some(winner) =
                comparison.record(TimedBatch { variant: comparison.whose_turn(), generations: 32, tiles: 9000, time })
            {
                return (winner == candidates[1], turn + 1);
            }
        }
        panic!("the comparison never ended");
    }

    #[test]
    fn the_faster_variant_wins_whatever_drifts_or_stalls() {
        let steady = |champion, challenger| move |turn| if turn % 2 == 0 { champion } else { challenger };
        assert_eq!(outcome(steady(100, 90)), (true, 10));
        assert_eq!(outcome(steady(100, 99)), (false, 10));
        assert_eq!(outcome(steady(100, 200)), (false, 6));
        assert_eq!(outcome(steady(2, 1)), (true, 68));
        // The machine slows down threefold, and the challenger's first timed batch waits for the compiler.
        assert!(outcome(|turn| steady(100, 90)(turn) * (1 + turn / 4) + if turn == 1 { 5000 } else { 0 }).0);
        assert!(!outcome(|turn| steady(90, 100)(turn) + if turn == 4 { 5000 } else { 0 }).0);
    }
}
