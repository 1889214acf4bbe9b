//! One rank's part of a world.
//!
//! Its engine has the whole grid, but only the cells of its band, so only tiles there. Before each
//! stretch of generations it takes a halo from its neighbours and steps that too. The halo goes
//! wrong from the outside in, a row a generation, and is dropped before that reaches the band.

use std::ops::Range;

use super::job;
use super::message::{Reply, Request, Wish, encode_stats, pack, unpack};
use crate::engine::{Backend, Engine, EngineConfig, Outlook, StepParams};
use crate::error::{Error, Result, refuse};
use crate::geometry::{Grid, Point, Rect, TileCoord};
use crate::pattern::{Block, CellFormat, SIDE, SIDE_SHIFT};
use crate::soup::Soup;

/// The rows of a halo, and so the generations that one exchange serves.
pub const HALO: u64 = 64;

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
            refuse!(
                "an open world cannot be cut into bands for {ranks} ranks; give it a grid with -g and --topology wrap or closed"
            );
        };
        let most = cells.coarse(SIDE_SHIFT).height();
        if ranks as u64 > most {
            refuse!(
                "a grid {} high has bands for at most {most} ranks, not {ranks}: they are cut at multiples of {SIDE} rows",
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

    /// The coordinates of the blocks that a rank's band and halo touch.
    fn reach(self, rank: usize) -> Vec<Rect> {
        let band = self.band(rank);
        let halo = Point::Y * HALO as i64;
        self.grid
            .parts_in(Rect::new(band.min - halo, band.max + halo))
            .map(|(part, _)| part.coarse(SIDE_SHIFT))
            .collect()
    }
}

#[derive(Default)]
pub struct Member {
    backend: Option<Backend>,
    /// Why `auto` settled for the CPU on this rank.
    pub no_gpu: Option<Error>,
    band: Option<Band>,
}

struct Band {
    engine: Box<dyn Engine>,
    bands: Bands,
    cell_format: CellFormat,
}

impl Member {
    pub fn backend(&self) -> Backend {
        self.backend.clone().unwrap_or(Backend::Reference)
    }

    pub fn serve(&mut self, request: Request) -> Result<Reply> {
        let wish = request.into_wish()?;
        let backend = self.backend();
        let body = match (wish, &mut self.band) {
            (Wish::Open(mut hardware), _) => {
                hardware.adapter.turn = job::rank_on_host();
                let opened = hardware.open_for(Outlook::UNKNOWN, None)?;
                self.backend = Some(opened.backend);
                self.no_gpu = opened.no_gpu;
                Vec::new()
            }
            (Wish::Make(config), _) => {
                self.band = Some(Band::new(&backend, config)?);
                Vec::new()
            }
            (wish, Some(band)) => band.serve(wish, &backend)?,
            (_, None) => refuse!("rank {} has no world yet", job::rank()),
        };
        let totals = |Band { engine, .. }: &Band| [engine.population(), engine.memory(), engine.updates()];
        Ok(Reply { totals: self.band.as_ref().map_or([0; 3], totals), body })
    }
}

impl Band {
    fn new(backend: &Backend, config: EngineConfig) -> Result<Self> {
        Ok(Self {
            engine: backend.engine(config),
            bands: Bands::new(config.grid, job::size())?,
            cell_format: config.cell_format,
        })
    }

    fn serve(&mut self, wish: Wish, backend: &Backend) -> Result<Vec<u8>> {
        match wish {
            // The others wait for this rank in every exchange, so it cannot merely report a failure.
            Wish::Step(params, generation, count) => self.step(params, generation, count).unwrap_or_else(job::abort),
            Wish::FillRandom(soup) => {
                let own = soup.area.overlap(self.bands.band(job::rank()));
                own.map_or(Ok(()), |area| self.engine.fill_random(&Soup { area, ..soup }))?;
            }
            Wish::Write(bytes) => self.engine.write(&unpack(&bytes, self.cell_format)?)?,
            Wish::Occupied => return Ok(bytemuck::cast_slice(&self.engine.occupied()).into()),
            Wish::Read(coords) => return self.read(&coords),
            Wish::Stats => return Ok(encode_stats(self.engine.stats()?)),
            Wish::Sample(sample_grid, alive_colour) => {
                let samples =
                    self.engine.sample(sample_grid, alive_colour)?.into_host(backend.gpu().map(|gpu| &**gpu))?;
                return Ok(bytemuck::cast_slice(&samples).into());
            }
            Wish::Open(_) | Wish::Make(_) => {}
        }
        Ok(Vec::new())
    }

    fn read(&mut self, coords: &[TileCoord]) -> Result<Vec<u8>> {
        let blocks: Vec<(TileCoord, Block)> = coords.iter().copied().zip(self.engine.read(coords)?).collect();
        Ok(pack(blocks.iter(), self.cell_format))
    }

    fn step(&mut self, params: StepParams, mut generation: u64, count: u64) -> Result<()> {
        let end = generation + count;
        while generation < end {
            self.take_halo()?;
            let stretch = HALO.min(end - generation);
            self.engine.step(params, &mut generation, stretch)?;
            let foreign = self.engine.occupied().into_iter().filter(|&coord| !self.bands.owns(job::rank(), coord));
            self.engine.write(&foreign.map(|coord| (coord, Block::default())).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    fn take_halo(&mut self) -> Result<()> {
        let occupied = self.engine.occupied();
        let bands = self.bands;
        let share = |rank: usize| {
            let reach = if rank == job::rank() { Vec::new() } else { bands.reach(rank) };
            self.read(
                &occupied
                    .iter()
                    .copied()
                    .filter(|&coord| reach.iter().any(|part| part.contains(coord)))
                    .collect::<Vec<_>>(),
            )
        };
        let received = job::exchange(&(0..job::size()).map(share).collect::<Result<Vec<_>>>()?)?;
        self.engine.write(&unpack(&received, self.cell_format)?)
    }
}
