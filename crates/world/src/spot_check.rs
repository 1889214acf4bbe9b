//! Comparing a tile of a world that is on a GPU with what the CPU makes of it.
//!
//! The GPU's count of dispatches shows that its work has run. This shows that the work is right, on the world's own
//! cells and under its own rule. It is a sample, so it finds a card that has gone wrong, and not a single flipped bit.

use std::time::Duration;

use teralife_core::digest::Stats;
use teralife_core::error::{Error, Result};
use teralife_core::geometry::TileCoord;
use teralife_core::memory::Ledger;
use teralife_core::pattern::{SIDE, block_rect};
use teralife_core::soup::Soup;
use teralife_core::task::{Stop, Task};
use teralife_cpu::CpuBackend;
use teralife_engine::tiled::coords_near;
use teralife_engine::{Backend, Edit, SharedBackend};
use web_time::Instant;

use super::simulation::Simulation;

/// A check spans at most this many generations, which fill the deepest passes.
const LONGEST: u64 = 32;
/// The next check comes after this much stepping, or after this many times as long as the last one took.
const PERIOD: Duration = Duration::from_secs(1);
const REST: u32 = 200;

/// By default a check is due.
#[derive(Default)]
pub struct SpotChecks {
    stepping_left: Duration,
    /// The length of the last advance, unless `vouch` has been called since.
    unvouched: Option<u64>,
}

impl SpotChecks {
    /// Call when the rule has changed, because other kernels run then.
    pub fn restart(&mut self) {
        self.stepping_left = Duration::ZERO;
    }
}

impl Simulation {
    /// The CPU to compare with, if the world is on a GPU.
    fn oracle(&self) -> Option<SharedBackend> {
        self.backend.adapter().and(self.backend.cpu()).map(|cpu| CpuBackend(cpu).shared())
    }

    /// Advances the engine, and checks the first generations if that is due.
    pub(super) async fn advance_checked(&mut self, most: u64, stop: &Stop) -> Result<()> {
        let Some(oracle) = self.oracle().filter(|_| most > 0) else { return self.engine.advance(most, stop).await };
        let end = self.generation() + most;
        self.spot_checks.unvouched = Some(most);
        while self.generation() < end && !stop.is_requested() {
            if self.spot_checks.stepping_left.is_zero() {
                let cost = match self.random_tile() {
                    Some(tile) => self.check_tile(tile, end - self.generation(), oracle.clone(), stop).await?,
                    None => Duration::ZERO,
                };
                self.spot_checks.stepping_left = PERIOD.max(REST * cost);
                continue;
            }
            let started = Instant::now();
            self.engine.advance(end - self.generation(), &stop.until(started + self.spot_checks.stepping_left)).await?;
            self.spot_checks.stepping_left = self.spot_checks.stepping_left.saturating_sub(started.elapsed());
        }
        Ok(())
    }

    /// Fails if the GPU that has stepped the world computes wrongly now. The check runs on a copy of a few tiles.
    pub async fn vouch(&mut self) -> Result<()> {
        let (Some(most), Some(oracle)) = (self.spot_checks.unvouched, self.oracle()) else { return Ok(()) };
        if !self.backend.has_one_engine() {
            match self.check_copy(most, oracle).await {
                // A world that has filled the card must still be saved.
                Ok(()) | Err(Error::GpuFull(_)) => {}
                Err(error) => return Err(error),
            }
        }
        self.spot_checks.unvouched = None;
        Ok(())
    }

    async fn check_copy(&mut self, most: u64, oracle: SharedBackend) -> Result<()> {
        let tile = self.random_tile();
        let mut copy = self.copy_around(tile.unwrap_or_default(), self.backend.clone()).await?;
        if tile.is_none() {
            // A GPU that has gone wrong may have wiped the world out, so a soup stands in for it.
            let area =
                self.engine.config().grid.clip(block_rect(TileCoord::ZERO)).unwrap_or(block_rect(TileCoord::ZERO));
            let soup = Soup::new(area, 1, 0.4, self.params().colouring.born(0));
            copy.engine.edit(Edit::Soup(soup), &Task::unlimited()).await?;
        }
        copy.check_tile(tile.unwrap_or_default(), most, oracle, &Stop::default()).await.map(drop)
    }

    fn random_tile(&self) -> Option<TileCoord> {
        fastrand::choice(self.engine.occupied())
    }

    /// Within so many generations, only a few tiles can have an effect on one.
    fn longest_check(&self) -> u64 {
        ((SIDE / self.params().rule.range()) as u64).clamp(1, LONGEST)
    }

    /// Copies all that can have an effect on a tile during a check. That is too little to count against the limit.
    async fn copy_around(&mut self, tile: TileCoord, backend: SharedBackend) -> Result<Self> {
        let config = self.engine.config();
        let reach = self.longest_check() as i64 * self.params().rule.range() as i64;
        let mut coords: Vec<TileCoord> = coords_near(config.grid, block_rect(tile), reach).collect();
        coords.sort_unstable_by_key(|coord| coord.to_array());
        coords.dedup();
        let blocks = self.engine.read(&coords).await?;
        let mut copy = Self::empty(backend, config, self.params().clone(), self.generation(), &Ledger::new(u64::MAX))?;
        copy.fill(coords.into_iter().zip(blocks).map(Ok)).await?;
        Ok(copy)
    }

    /// Advances by at most `most` generations, and compares the tile. Gives the time that this has added.
    async fn check_tile(&mut self, tile: TileCoord, most: u64, oracle: SharedBackend, stop: &Stop) -> Result<Duration> {
        let started = Instant::now();
        let mut expected = self.copy_around(tile, oracle).await?;
        let copying = started.elapsed();
        self.engine.advance(most.min(self.longest_check()), stop).await?;

        let started = Instant::now();
        expected.engine.advance(self.generation() - expected.generation(), &Stop::default()).await?;
        let mut digests = Vec::new();
        for engine in [&mut self.engine, &mut expected.engine] {
            digests.extend(engine.read(&[tile]).await?.iter().map(|block| Stats::of(tile, block).digest));
        }
        if digests[0] != digests[1] {
            let evidence = format!("at generation {} a tile differs from the CPU's", self.generation());
            return Err(self.backend.distrust(&evidence));
        }
        let cost = copying + started.elapsed();
        log::debug!("a tile equals the CPU's at generation {}, in {cost:?}", self.generation());
        Ok(cost)
    }
}

#[cfg(test)]
mod tests {
    use std::fmt;
    use std::sync::Arc;

    use pollster::FutureExt;
    use teralife_core::cpu::Cpu;
    use teralife_core::geometry::{Grid, GridSize, Topology};
    use teralife_core::pattern::CellFormat;
    use teralife_core::rule::Rule;
    use teralife_core::testing::plenty;
    use teralife_engine::{Engine, EngineConfig, EngineKind, StepParams};

    use super::*;
    use crate::testing::cpu;

    /// The CPU, passing for a GPU so that it is checked.
    struct Card;

    impl fmt::Display for Card {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("card")
        }
    }

    impl Backend for Card {
        fn kind(&self) -> EngineKind {
            EngineKind::Gpu
        }

        fn new_engine(&self, config: EngineConfig, rule: &Rule, ledger: &Ledger) -> Result<Box<dyn Engine>> {
            cpu().new_engine(config, rule, ledger)
        }

        fn adapter(&self) -> Option<String> {
            Some(self.to_string())
        }

        fn cpu(&self) -> Option<Arc<Cpu>> {
            cpu().cpu()
        }
    }

    fn soup(rule: &str, topology: Topology, size: GridSize) -> Simulation {
        let params = StepParams { rule: rule.parse().unwrap(), ..StepParams::default() };
        let cell_format = CellFormat::up_to(params.rule.last_state());
        let config = EngineConfig { grid: Grid::new(topology, size).unwrap(), cell_format };
        let mut soup = Simulation::empty(Card.shared(), config, params, 0, &plenty().ledger).unwrap();
        let cells = Soup::new(size.rect(), 1, 0.4, Some(Default::default()));
        soup.engine.edit(Edit::Soup(cells), &plenty()).block_on().unwrap();
        soup
    }

    #[test]
    fn every_tile_of_a_sound_engine_passes_on_every_grid() {
        for &topology in <Topology as strum::VariantArray>::VARIANTS {
            for (rule, side) in [("B3/S23", 530), ("B2-a/S12", 260), ("B2/S", 20), ("345/2/4", 300), ("Bosco", 530)] {
                let size = GridSize::square(side);
                if rule.parse::<Rule>().unwrap().check_grid(Grid::new(topology, size).unwrap()).is_err() {
                    continue;
                }
                let mut soup = soup(rule, topology, size);
                for tile in soup.engine.occupied().into_iter().step_by(5) {
                    soup.check_tile(tile, LONGEST, cpu(), &Stop::default()).block_on().expect(rule);
                }
            }
        }
    }

    #[test]
    fn an_engine_that_runs_another_rule_fails_its_first_check() {
        let mut soup = soup("B3/S23", Topology::Wrap, GridSize::square(512));
        let wrong = StepParams { rule: "B36/S23".parse().unwrap(), ..StepParams::default() };
        soup.engine.configure(&wrong, 0).unwrap();
        let error = soup.advance(1000, &Stop::default()).block_on().unwrap_err();
        assert!(matches!(error, Error::Gpu(_)) && soup.generation() == LONGEST, "{error}");
    }
}
