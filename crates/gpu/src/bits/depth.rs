//! Whether deep passes are worth waking the world for.
//!
//! A pass writes the other texture, whatever its depth. So a blinker that sleeps through deep passes has one phase
//! in both textures, and through passes of one generation a phase in each. A change of depth must therefore wake
//! every tile, and a step that deep passes do not fill changes depth twice. Where few tiles are awake, it is
//! cheaper to stay with single generations.

use super::stepper::AWAKE_PASSES;

/// Costs are counted in passes of a tile.
pub struct DepthChoice {
    /// What a pass costs with no tiles.
    pass_overhead: u64,
    /// What deep passes would have saved since the last step that they did not fill.
    forgone: u64,
}

/// The rest of a step, and the world that it is for.
#[derive(Clone, Copy)]
pub struct Remainder {
    pub generations: u64,
    /// The generations of a deep pass.
    pub depth: u64,
    pub awake: u64,
    pub sleeping: u64,
}

impl DepthChoice {
    pub fn new(pass_overhead: u64) -> Self {
        Self { pass_overhead, forgone: 0 }
    }

    /// Decides it for a world whose last pass was of one generation.
    pub fn stays_single(&self, remainder: Remainder) -> bool {
        let waking = 2 * AWAKE_PASSES as u64 * remainder.sleeping;
        self.forgone.saturating_add(self.saving(remainder)) < waking
    }

    /// Takes note of a batch of single generations. While batches are multiples of the depth, it adds up what deep
    /// passes would have saved.
    pub fn record_single(&mut self, batch: Remainder) {
        let is_filled = batch.generations.is_multiple_of(batch.depth);
        self.forgone = if is_filled { self.forgone + self.saving(batch) } else { 0 };
    }

    pub fn record_deep(&mut self) {
        self.forgone = 0;
    }

    fn saving(&self, remainder: Remainder) -> u64 {
        let passes = remainder.generations / remainder.depth * (remainder.depth - 1);
        passes.saturating_mul(remainder.awake + self.pass_overhead)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ASH: Remainder = Remainder { generations: 25, depth: 8, awake: 10, sleeping: 1000 };

    #[test]
    fn a_busy_world_and_a_long_step_go_deep_at_once() {
        let choice = DepthChoice::new(10);
        assert!(!choice.stays_single(Remainder { awake: 1000, ..ASH }));
        assert!(!choice.stays_single(Remainder { generations: u64::MAX, ..ASH }));
    }

    #[test]
    fn odd_steps_stay_single_and_even_ones_go_deep_in_time() {
        let single_steps = |step: Remainder| {
            let mut choice = DepthChoice::new(10);
            let mut steps = 0;
            while steps < 100 && choice.stays_single(step) {
                choice.record_single(step);
                steps += 1;
            }
            steps
        };
        assert_eq!(single_steps(ASH), 100);
        assert_eq!(single_steps(Remainder { generations: 24, ..ASH }), 9);
    }
}
