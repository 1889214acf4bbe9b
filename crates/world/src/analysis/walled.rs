//! The period of a pattern that has boundary cells.
//!
//! The other proofs step live cells alone, so they do not hold here. But boundary cells never change, and so the pattern is
//! periodic once its live cells recur in place.

use teralife_core::error::Result;
use teralife_core::memory::Claim;
use teralife_core::pattern::Pattern;

use super::identity::{Effort, Identity, Kind};
use crate::World;

struct Seen {
    generation: u64,
    population: u128,
    live: Pattern,
    _claim: Claim,
}

impl Seen {
    async fn now(world: &mut World) -> Result<Self> {
        let claim = world.task().ledger.claim(world.bytes_of_copy(None), 1, "a copy of the world")?;
        let live = world.cells(None).await?.without_marks();
        Ok(Self { generation: world.generation(), population: world.population(), live, _claim: claim })
    }

    async fn recurs_in(&self, world: &mut World) -> Result<bool> {
        let is_alike = world.population() == self.population
            && world.rule().is_odd(world.generation()) == world.rule().is_odd(self.generation);
        Ok(is_alike && Self::now(world).await?.live == self.live)
    }
}

/// Compares each generation with the first, and with one that moves on at each power of two, as Brent's method does.
pub(super) async fn identify(world: &mut World, mut effort: Effort) -> Result<Identity> {
    let (start, mut later) = (Seen::now(world).await?, None);
    for steps in 1..=effort.generations {
        world.run_for(1).await?;
        if world.population() == 0 {
            return Ok(Identity { kind: Kind::Dies, generation: Some(world.generation()), ..Identity::default() });
        }
        for seen in [&start].into_iter().chain(&later) {
            if seen.recurs_in(world).await? {
                let period = world.generation() - seen.generation;
                let kind = if period == 1 { Kind::StillLife } else { Kind::Oscillator };
                // A later one shows only that the cycle had begun by then.
                let generation = (seen.generation == start.generation).then_some(seen.generation);
                return Ok(Identity { kind, period: Some(period), generation, ..Identity::default() });
            }
        }
        effort.cells = effort.cells.saturating_sub(world.population());
        if effort.cells == 0 {
            break;
        }
        if steps.is_power_of_two() {
            later = Some(Seen::now(world).await?);
        }
    }
    Ok(Identity::default())
}
