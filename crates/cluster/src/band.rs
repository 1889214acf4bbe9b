//! One rank's part of a world.
//!
//! Its engine has the whole grid, but only the cells of its band, so only tiles there. Before each
//! stretch of generations it takes a halo from its neighbours and steps that too. The halo goes
//! wrong from the outside in, a row a generation, and is dropped before that reaches the band.

use std::ops::Range;

use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::{Grid, Point, Rect, TileCoord};
use teralife_core::memory::{Claim, Ledger, SMALL_BYTES};
use teralife_core::pattern::{Block, SIDE_SHIFT, reading_order};
use teralife_core::rule::Rule;
use teralife_core::soup::Soup;
use teralife_core::task::{Progress, Stop, Task};
use teralife_engine::{Backend, Edit, Engine, EngineConfig, StateColours, StepParams};

use super::job;
use super::message::{Call, Reply, pack, unpack};

/// The rows of a halo, and so the generations that one exchange serves.
pub const HALO: u64 = 64;

/// Bands are cut at multiples of this many rows, so that each block has one owner.
const BAND_UNIT: u64 = 1 << SIDE_SHIFT;

/// A grid cut into one band of whole rows of blocks for each rank.
#[derive(Clone, Copy)]
pub struct Bands {
    grid: Grid,
    cells: Rect,
    ranks: usize,
}

impl Bands {
    pub fn new(grid: Grid, ranks: usize) -> Result<Self> {
        let Some(cells) = grid.rect() else {
            refuse!("an open world cannot be cut into bands for {ranks} ranks; give it a grid that wraps or is closed");
        };
        if grid.finite_rect().is_none() || !matches!(grid, Grid::Closed(_) | Grid::Wrap(_)) {
            refuse!("only a finite closed grid or a plain torus can be cut into bands for ranks, not a {grid}");
        }
        let most = cells.coarse(SIDE_SHIFT).height();
        if ranks as u64 > most {
            refuse!(
                "a grid {} high has bands for at most {most} ranks, not {ranks}: they are cut at multiples of {BAND_UNIT} rows",
                cells.height()
            );
        }
        Ok(Self { grid, cells, ranks })
    }

    /// The rows of blocks.
    fn rows(self, rank: usize) -> Range<i64> {
        let coords = self.cells.coarse(SIDE_SHIFT);
        let first =
            |rank: usize| coords.min.y + (u128::from(coords.height()) * rank as u128 / self.ranks as u128) as i64;
        first(rank)..first(rank + 1)
    }

    pub fn owns(self, rank: usize, coord: TileCoord) -> bool {
        self.rows(rank).contains(&coord.y)
    }

    fn band(self, rank: usize) -> Rect {
        let Rect { min, max } = self.cells;
        let rows = self.rows(rank);
        Rect::new(min.with_y(min.y.max(rows.start << SIDE_SHIFT)), max.with_y(max.y.min(rows.end << SIDE_SHIFT)))
    }

    /// The parts of the grid that lie within so many rows above and below a rank's band.
    fn beside(self, rank: usize, rows: u64) -> Vec<Rect> {
        let Rect { min, max } = self.band(rank);
        let rows = Point::Y * rows as i64;
        let strips = [Rect::new(min - rows, max.with_y(min.y)), Rect::new(min.with_y(max.y), max + rows)];
        strips.into_iter().flat_map(|strip| self.grid.images_in(strip)).map(|image| image.part).collect()
    }
}

pub struct Band {
    pub engine: Box<dyn Engine>,
    bands: Bands,
    task: Task,
    /// Memory beyond the limit. A band that outgrows that takes this to keep up with the others until they all stop.
    reserve: Option<Vec<Claim>>,
}

fn reserve_for(limit: u64) -> u64 {
    SMALL_BYTES + limit / 10
}

impl Band {
    pub fn new(backend: &dyn Backend, config: EngineConfig, rule: &Rule, memory_limits: [u64; 2]) -> Result<Self> {
        let [on_host, on_card] = memory_limits.map(|limit| limit.saturating_add(reserve_for(limit)));
        let task = Task { ledger: Ledger::with_card(on_host, on_card), progress: Progress::default() };
        let mut reserve = Vec::new();
        for (ledger, limit) in [task.ledger.clone(), task.ledger.card()].into_iter().zip(memory_limits) {
            reserve.push(ledger.claim(reserve_for(limit), 1, "the reserve")?);
        }
        Ok(Self {
            reserve: Some(reserve),
            engine: backend.engine(
                config,
                &StepParams { rule: rule.clone(), ..StepParams::default() },
                &task.ledger,
            )?,
            bands: Bands::new(config.grid, job::size())?,
            task,
        })
    }

    /// It blocks, as MPI does.
    pub fn serve(&mut self, call: Call) -> Result<Reply> {
        pollster::block_on(self.answer(call))
    }

    async fn answer(&mut self, call: Call) -> Result<Reply> {
        let mut reply = Reply::default();
        match call {
            Call::Step { params, generation, count } => {
                self.engine.configure(&params, generation)?;
                // The others wait for this rank in every exchange, so it cannot merely report a failure.
                reply.outgrown = self.step(count).await.unwrap_or_else(job::abort);
            }
            Call::FillRandom(soup) => {
                if let Some(area) = soup.area.overlap(self.bands.band(job::rank())) {
                    self.engine.edit(Edit::Soup(Soup { area, ..soup }), &self.task).await?;
                }
            }
            Call::Write(bytes) => self.write(&bytes).await?,
            Call::Occupied => reply.occupied = self.engine.occupied(),
            Call::Read(coords) => reply.blocks = self.read(&coords).await?,
            Call::Bounds => reply.bounds = self.engine.bounds().await?,
            Call::Digest => reply.digest = self.engine.digest(&self.task).await?,
            Call::Sample { sample_grid, colours } => {
                let colours = StateColours(std::array::from_fn(|state| colours[state]));
                reply.samples = self.engine.sample(sample_grid, &colours).await?.into_host().await?;
            }
        }
        reply.status = self.engine.status();
        Ok(reply)
    }

    async fn read(&mut self, coords: &[TileCoord]) -> Result<Vec<u8>> {
        let blocks: Vec<(TileCoord, Block)> = coords.iter().copied().zip(self.engine.read(coords).await?).collect();
        Ok(pack(blocks.iter(), self.engine.config().cell_format))
    }

    async fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.engine.write(&unpack(bytes, self.engine.config().cell_format)?).await
    }

    /// If the band has outgrown its memory on the way, gives the cause.
    async fn step(&mut self, count: u64) -> Result<Option<String>> {
        debug_assert!(count <= HALO);
        let end = self.engine.status().generation + count;
        let mut halo = Some(self.exchange_halos().await?);
        let mut outgrown = None;
        loop {
            let attempt = async {
                if let Some(blocks) = &halo {
                    self.write(blocks).await?;
                    halo = None;
                }
                self.engine.advance(end - self.engine.status().generation, &Stop::default()).await
            };
            match attempt.await.map_err(Error::while_running) {
                Err(Error::OutOfMemory(cause)) if self.reserve.take().is_some() => outgrown = Some(cause),
                outcome => break outcome?,
            }
        }
        self.drop_halo().await.map(|()| outgrown)
    }

    /// The blocks with live cells that some areas touch, each once. It looks at no others, as a band has millions.
    fn occupied_in(&self, areas: impl Iterator<Item = Rect>) -> Vec<TileCoord> {
        let mut coords: Vec<TileCoord> = areas.flat_map(|area| self.engine.occupied_in(Some(area))).collect();
        coords.sort_unstable_by_key(reading_order);
        coords.dedup();
        coords
    }

    async fn exchange_halos(&mut self) -> Result<Vec<u8>> {
        let own = self.bands.band(job::rank());
        let mut parts = vec![Vec::new(); job::size()];
        for other in (0..job::size()).filter(|&rank| rank != job::rank()) {
            let needed =
                self.occupied_in(self.bands.beside(other, HALO).into_iter().filter_map(|part| part.overlap(own)));
            parts[other] = self.read(&needed).await?;
        }
        job::exchange(&parts)
    }

    async fn drop_halo(&mut self) -> Result<()> {
        // A halo comes in whole blocks, and its cells have spread since.
        let mut foreign = self.occupied_in(self.bands.beside(job::rank(), HALO + BAND_UNIT + HALO).into_iter());
        foreign.retain(|&coord| !self.bands.owns(job::rank(), coord));
        let emptied: Vec<(TileCoord, Block)> = foreign.into_iter().map(|coord| (coord, Block::default())).collect();
        self.engine.write(&emptied).await
    }
}
