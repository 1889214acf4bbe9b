//! The work on tiles between steps: writing, reading, counting and sampling them.

use teralife_core::colour::Rgb;
use teralife_core::digest::{Digest, Stats};
use teralife_core::error::Result;
use teralife_core::geometry::{Point, Rect};
use teralife_core::pattern::{Block, Rows, block_rect, ones};
use teralife_engine::StateColours;
use teralife_engine::tiled::{Slot, SlotAndCoord};

use super::TILE_SIDE;
use super::page::block_bytes;
use super::program::{Program, TileJob};
use super::records::{SampleJob, SampleParams, StatsJob, TileStats};
use super::tiles::BitTiles;
use crate::device::{Owned, Submission};
use crate::samples::Drawing;

/// Blocks go to and from the GPU this many bytes at a time, which bounds the memory for staging them.
const CHUNK_BYTES: usize = 4 << 20;

/// A pool with the parity that holds its present generation.
#[derive(Clone, Copy)]
pub struct Present<'a> {
    pub bit_tiles: &'a BitTiles,
    pub parity: usize,
}

/// One of the tiles that a caller has listed.
#[derive(Clone, Copy)]
pub(super) struct Listed {
    /// Its place in the caller's list.
    pub(super) position: usize,
    /// Its index on its page.
    pub(super) slot: u32,
}

impl Present<'_> {
    /// The tiles on each page that has any, with that page's number.
    pub(super) fn by_page(self, slots: impl Iterator<Item = Slot>) -> Vec<(usize, Vec<Listed>)> {
        let mut pages = vec![Vec::new(); self.bit_tiles.pool.pages.len()];
        for (position, slot) in slots.enumerate() {
            let (page, slot) = self.bit_tiles.pool.locate(slot);
            pages[page].push(Listed { position, slot });
        }
        pages.into_iter().enumerate().filter(|(_, tiles)| !tiles.is_empty()).collect()
    }

    pub(super) fn program(self, job: TileJob) -> Program {
        Program::Job(job, self.bit_tiles.cell_format)
    }

    /// A shader writes to the parity that it does not read, so this is the one to bind for writing.
    pub(super) fn other_parity(self) -> usize {
        1 - self.parity
    }

    fn block_bytes(self) -> usize {
        block_bytes(self.bit_tiles.cell_format)
    }

    pub async fn write(self, tiles: &[(Slot, &Block)]) -> Result<()> {
        let bit_tiles = self.bit_tiles;
        let gpu = self.bit_tiles.gpu();
        let mut in_flight = None;
        for (page, listed) in self.by_page(tiles.iter().map(|tile| tile.0)) {
            for chunk in listed.chunks(CHUNK_BYTES / self.block_bytes()) {
                let mut bytes = vec![0; chunk.len() * self.block_bytes()];
                for (tile, bytes) in chunk.iter().zip(bytes.chunks_mut(self.block_bytes())) {
                    pack(tiles[tile.position].1, bit_tiles.planes(), bytes);
                }
                if let Some(earlier) = in_flight.take() {
                    gpu.wait(earlier).await?;
                }
                let slots: Vec<u32> = chunk.iter().map(|tile| tile.slot).collect();
                let blocks = Owned(gpu.buffer_from("blocks", &bytes));
                let mut submission = bit_tiles.submission("upload");
                let program = self.program(TileJob::Upload);
                let target = (page, self.other_parity());
                bit_tiles.record_jobs(
                    &mut submission,
                    program,
                    target,
                    &slots,
                    TILE_SIDE,
                    &[blocks.as_entire_binding()],
                );
                in_flight = Some(submission.submit());
            }
        }
        Ok(())
    }

    pub async fn read(self, slots: &[Slot]) -> Result<Vec<Block>> {
        let bit_tiles = self.bit_tiles;
        let gpu = self.bit_tiles.gpu();
        let mut blocks = vec![Block::default(); slots.len()];
        for (page, listed) in self.by_page(slots.iter().copied()) {
            for chunk in listed.chunks(CHUNK_BYTES / self.block_bytes()) {
                let slots: Vec<u32> = chunk.iter().map(|tile| tile.slot).collect();
                let output = Owned(gpu.storage("blocks", chunk.len() * self.block_bytes()));
                let mut submission = bit_tiles.submission("download");
                let program = self.program(TileJob::Download);
                let source = (page, self.parity);
                bit_tiles.record_jobs(
                    &mut submission,
                    program,
                    source,
                    &slots,
                    TILE_SIDE,
                    &[output.as_entire_binding()],
                );
                submission
                    .read(&output, |bytes: &[u8]| {
                        for (tile, bytes) in chunk.iter().zip(bytes.chunks(self.block_bytes())) {
                            blocks[tile.position] = unpack(bytes, bit_tiles.planes());
                        }
                    })
                    .await?;
            }
        }
        Ok(blocks)
    }

    pub async fn stats(self, tiles: &[SlotAndCoord]) -> Result<Stats> {
        let bit_tiles = self.bit_tiles;
        let gpu = self.bit_tiles.gpu();
        let mut parts = Vec::new();
        for (page, listed) in self.by_page(tiles.iter().map(|tile| tile.0)) {
            let mut jobs = Vec::new();
            for Listed { position, slot } in listed {
                let Point { x, y } = block_rect(tiles[position].1).min;
                jobs.push(StatsJob { x, y, slot, padding: 0 });
            }
            let output = gpu.storage("stats", jobs.len() * size_of::<TileStats>());
            let mut submission = bit_tiles.submission("stats");
            let program = self.program(TileJob::Stats);
            let source = (page, self.parity);
            bit_tiles.record_jobs(&mut submission, program, source, &jobs, 1, &[output.as_entire_binding()]);
            parts.push(
                submission
                    .read(&output, |results: &[TileStats]| {
                        jobs.iter()
                            .zip(results)
                            .map(|(job, tile)| tile.placed_at(Point::new(job.x, job.y)))
                            .sum::<Stats>()
                    })
                    .await?,
            );
        }
        Ok(parts.into_iter().sum())
    }

    /// Records the sampling of tiles.
    pub fn draw(self, submission: &mut Submission<'_>, drawing: Drawing<'_>, colours: &StateColours) {
        let Drawing { tiles, shift, samples, size } = drawing;
        // An invocation makes a sample in each of a row's four words.
        let each = (TILE_SIDE >> shift).pow(2) / 4;
        let params = SampleParams {
            size: size.into(),
            shift,
            alive_colour: colours.alive().0,
            state_colours: colours.0.map(|colour| colour.0),
        };
        let params = self.bit_tiles.gpu().buffer_from("sample params", &[params]);
        for (page, listed) in self.by_page(tiles.iter().map(|tile| tile.0)) {
            let job = |tile: &Listed| SampleJob { corner: tiles[tile.position].1.into(), slot: tile.slot, padding: 0 };
            let jobs: Vec<SampleJob> = listed.iter().map(job).collect();
            let others = [params.as_entire_binding(), samples.binding()];
            self.bit_tiles.record_jobs(
                submission,
                self.program(TileJob::Sample),
                (page, self.parity),
                &jobs,
                each,
                &others,
            );
        }
    }
}

/// See `block_bytes`. `bytes` start as zeros.
fn pack(block: &Block, planes: usize, bytes: &mut [u8]) {
    let (rows, colours) = bytes.split_at_mut(planes * size_of::<Rows>());
    for (bytes, plane) in rows.chunks_mut(size_of::<Rows>()).zip(block.state_bits()) {
        bytes.copy_from_slice(bytemuck::bytes_of(&plane));
    }
    if block.has_colours() && !colours.is_empty() {
        let colours: &mut [[u8; 4]] = colours.as_chunks_mut().0;
        for (x, y, cell) in block.cells() {
            colours[y * TILE_SIDE + x] = cell.colour.0.to_le_bytes();
        }
    }
}

fn unpack(bytes: &[u8], planes: usize) -> Block {
    if planes > 1 {
        return Block::from_state_bits(bytes.chunks(size_of::<Rows>()).map(bytemuck::pod_read_unaligned).collect());
    }
    let (rows, colours) = bytes.split_at(size_of::<Rows>());
    let rows: Box<Rows> = Box::new(bytemuck::pod_read_unaligned(rows));
    let mut live_colours = Vec::new();
    for (&row, colours) in rows.iter().zip(colours.as_chunks().0.chunks(TILE_SIDE)) {
        live_colours.extend(ones(row).map(|x| Rgb(u32::from_le_bytes(colours[x]))));
    }
    Block::new(rows, live_colours)
}

impl TileStats {
    fn placed_at(&self, corner: Point) -> Stats {
        let columns: u128 = bytemuck::cast(self.columns);
        let first = Point::new(columns.trailing_zeros().into(), self.top.into());
        let last = columns.checked_ilog2().map(|right| Point::new(right.into(), self.bottom.into()));
        let bounds = last.map(|last| Rect::spanning(corner + first, corner + last));
        Stats { population: self.population.into(), bounds, digest: Digest(self.digest) }
    }
}
