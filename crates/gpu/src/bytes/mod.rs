//! The store that keeps a byte a cell in a GPU's textures. `engine/bytes.rs` says how it sleeps.
//!
//! A pass is two dispatches over all tiles: `margin.wgsl` and `step.wgsl`. Digests and pictures are made on the host.

mod memory;
mod program;
mod records;

use std::sync::Arc;
use std::time::Duration;

use bytemuck::Zeroable;
pub use program::{Programs, Sharing};
use web_time::Instant;

use self::memory::Memory;
use self::program::{CHUNK, TileLayout};
use self::records::{Clock, Piece, Status, Tally, Tile};
use crate::GpuBackend;
use crate::bits::kernel::dispatch_folded;
use crate::bits::records::corners;
use crate::device::{Gpu, Submission};
use teralife_core::colour::Rgb;
use teralife_core::digest::Stats;
use teralife_core::error::Result;
use teralife_core::geometry::Point;
use teralife_core::pattern::{AREA, Block, SIDE, States, block_rect};
use teralife_core::rule::Rule;
use teralife_core::soup::Soup;
use teralife_engine::bytes::{self};
use teralife_engine::sample::{Thumbnail, thumbnail};
use teralife_engine::tiled::{
    Collect, Links, Lookahead, OccupancyMask, Report, Slot, SlotAndCoord, Slots, Store, Stretch,
};
use teralife_engine::{SampleGrid, Samples, StateColours, StepParams};

/// The host holds this many tiles at a time, outside the ledger, as it reads or writes them.
const TILES_AT_ONCE: usize = 128;
/// A batch should take about this long: a desktop takes a GPU for hung after two seconds.
const BATCH_TIME: Duration = Duration::from_millis(40);
const LONGEST_BATCH: u64 = 512;

/// What the host knows of a slot.
#[derive(Default)]
struct Site {
    /// With the first pass after they were set. A slot that is not in use has none.
    links: Option<(Links, u32)>,
    version: u32,
}

pub struct GpuByteStore {
    backend: GpuBackend,
    rule: Rule,
    layout: TileLayout,
    slots: Slots,
    sites: Vec<Site>,
    /// The slots that may still hold the border of an earlier tile.
    uncleared: Vec<Slot>,
    /// Absent until there is a tile.
    memory: Option<Memory>,
    /// Absent whenever the links or the memory have changed.
    bindings: Option<[wgpu::BindGroup; 2]>,
    /// The number of the next pass, whose lowest bit is the parity.
    pass: u32,
    /// The generations that the next batch may have.
    batch: u64,
    reports: Vec<(Slot, Report)>,
    updates: u64,
}

impl GpuByteStore {
    pub fn new(backend: GpuBackend, rule: &Rule) -> Self {
        Self {
            layout: TileLayout::of(rule, backend.gpu().device.limits().max_texture_dimension_2d),
            backend,
            rule: rule.clone(),
            slots: Slots::default(),
            sites: vec![Site::default()],
            uncleared: Vec::new(),
            memory: None,
            bindings: None,
            pass: 2,
            batch: 1,
            reports: Vec::new(),
            updates: 0,
        }
    }

    fn gpu(&self) -> &Arc<Gpu> {
        self.backend.gpu()
    }

    fn report(&mut self, slot: Slot, report: Report) {
        let version = &mut self.sites[slot as usize].version;
        *version = version.wrapping_add(1);
        self.reports.push((slot, Report { version: *version, ..report }));
    }

    fn records(&self) -> (Vec<Tile>, Vec<Piece>) {
        let mut tiles = Vec::new();
        // A binding cannot be empty.
        let mut pieces = vec![Piece::zeroed()];
        for site in &self.sites[..self.slots.capacity()] {
            let Some((links, linked_at)) = &site.links else {
                tiles.push(Tile::zeroed());
                continue;
            };
            tiles.push(Tile {
                cells: corners(links.cells),
                first_piece: pieces.len() as u32,
                pieces: links.seam.len() as u32,
                linked_at: *linked_at,
                is_in_use: 1,
            });
            pieces.extend(links.seam.iter().map(|piece| Piece {
                area: corners(piece.image.shown),
                to_source: (piece.image.part.min - piece.image.shown.min).as_ivec2().into(),
                source: piece.source,
                padding: 0,
            }));
        }
        (tiles, pieces)
    }

    /// Runs passes from this generation on, and gives a tally for each slot.
    async fn run(&mut self, generation: u64, passes: u32) -> Result<Vec<Tally>> {
        let Some(memory) = &self.memory else { return Ok(Vec::new()) };
        let gpu = self.backend.gpu();
        let programs = self.backend.byte_programs(&self.rule).await?;
        let bindings = if let Some(bindings) = &self.bindings {
            bindings
        } else {
            let (tiles, pieces) = self.records();
            self.bindings.insert(gpu.allocating(|| memory.bindings(gpu, &programs, &tiles, &pieces)).await?)
        };
        let clock = Clock { margin_pass: self.pass, step_pass: self.pass, turn: (generation as u32 ^ self.pass) % 2 };
        gpu.queue.write_buffer(&memory.clock, 0, bytemuck::bytes_of(&clock));

        let mut encoder = gpu.encoder("step bytes");
        encoder.clear_buffer(&memory.tallies, 0, None);
        let mut submission = Submission::continuing(gpu, "step bytes", encoder);
        let Sharing { workgroup, strip_rows } = programs.sharing;
        let mut dispatch = |pipeline: &wgpu::ComputePipeline, parity: u32, invocations_a_tile: usize| {
            submission.pass.set_pipeline(pipeline);
            submission.pass.set_bind_group(0, &bindings[parity as usize], &[]);
            dispatch_folded(&mut submission.pass, (self.slots.capacity() * invocations_a_tile).div_ceil(workgroup));
        };
        for done in 0..passes {
            let parity = self.pass.wrapping_add(done) % 2;
            dispatch(&programs.margin, parity, workgroup);
            dispatch(&programs.step, parity, AREA / CHUNK / strip_rows);
        }
        dispatch(&programs.count, 0, AREA / CHUNK / (SIDE / 4));
        let tallies = gpu.read_buffer(submission.into_encoder(), &memory.tallies, <[Tally]>::to_vec).await?;
        self.pass = self.pass.wrapping_add(passes);
        Ok(tallies)
    }

    /// Waiting frees the copies that writes are staged in.
    async fn finish_writing(&self) -> Result<()> {
        self.gpu().wait(self.gpu().submit(self.gpu().encoder("write tiles"))).await
    }

    /// Replaces each item's tile with the states that `make` gives for it.
    async fn fill<I: Sync>(&mut self, items: &[(Slot, I)], make: impl Fn(&I) -> Box<States> + Sync) -> Result<()> {
        let rule = &self.rule.clone();
        for items in items.chunks(TILES_AT_ONCE) {
            let with_report = |(slot, item): &(Slot, I)| {
                let states = make(item);
                (*slot, bytes::report([&states; 2], rule), states)
            };
            for (slot, report, states) in self.backend.cpu.map(items, with_report).await {
                if let Some(memory) = &self.memory {
                    memory.write(self.gpu(), slot, &states);
                }
                self.report(slot, report);
            }
            self.finish_writing().await?;
        }
        // Tiles that slept may now have much to do.
        self.batch = 1;
        Ok(())
    }

    /// Reads each item's tile, and makes something of it.
    async fn each<I: Sync, T: Send>(
        &self,
        items: &[I],
        slot_of: fn(&I) -> Slot,
        make: impl Fn(&I, &States) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut made = Vec::new();
        let Some(memory) = &self.memory else { return Ok(made) };
        for items in items.chunks(TILES_AT_ONCE) {
            let with_cells = |slot: Slot| {
                let links = self.sites[slot as usize].links.as_ref();
                (slot, links.map_or(block_rect(Point::ZERO), |(links, _)| links.cells))
            };
            let tiles: Vec<_> = items.iter().map(slot_of).map(with_cells).collect();
            let states = memory.read(self.gpu(), self.parity(), &tiles).await?;
            let pairs: Vec<_> = items.iter().zip(&states).collect();
            made.extend(self.backend.cpu.map(&pairs, |&(item, states)| make(item, states)).await);
        }
        Ok(made)
    }
}

impl Store for GpuByteStore {
    const STAND_IN: Option<Slot> = Some(0);

    fn lookahead(&self) -> Lookahead {
        bytes::lookahead(&self.rule, self.layout.margin as usize)
    }

    fn configure(&mut self, params: &StepParams) -> Result<()> {
        bytes::check_params(&self.rule, params)
    }

    fn pass_depth(&self) -> u64 {
        1
    }

    fn tile_bytes(&self) -> u64 {
        let records = size_of::<Site>() + size_of::<Tile>() + size_of::<Status>() + size_of::<Tally>();
        (2 * self.layout.bytes() + records) as u64
    }

    fn seam_bytes(&self, links: &Links) -> u64 {
        (size_of_val(links.seam.as_slice()) + links.seam.len() * size_of::<Piece>()) as u64
    }

    fn allocate(&mut self, _near: Option<Slot>) -> Slot {
        let slot = self.slots.allocate();
        if (slot as usize) < self.sites.len() {
            self.uncleared.push(slot);
        } else {
            self.sites.push(Site::default());
        }
        slot
    }

    fn release(&mut self, slot: Slot) {
        self.sites[slot as usize].links = None;
        self.slots.release(slot);
        self.bindings = None;
    }

    fn can_link(&self, _: Slot, _: Slot) -> bool {
        false
    }

    async fn reserve(&mut self) -> Result<()> {
        let needed = self.slots.capacity();
        if self.memory.as_ref().is_none_or(|memory| memory.slots < needed) {
            self.memory = Some(Memory::new(self.gpu(), self.layout, needed, self.memory.as_ref()).await?);
            self.bindings = None;
        }
        // Those from a request that failed have been released again.
        let mut slots = std::mem::take(&mut self.uncleared);
        slots.retain(|&slot| (slot as usize) < needed);
        if let Some(memory) = &self.memory {
            for slots in slots.chunks(TILES_AT_ONCE) {
                memory.clear(self.gpu(), slots);
                self.finish_writing().await?;
            }
        }
        Ok(())
    }

    async fn link(&mut self, tiles: Vec<(Slot, Links)>) -> Result<()> {
        for (slot, links) in tiles {
            self.sites[slot as usize].links = Some((links, self.pass));
            self.bindings = None;
        }
        Ok(())
    }

    async fn warm_up(&mut self, _count: u64) -> Result<()> {
        self.backend.byte_programs(&self.rule).await.map(drop)
    }

    async fn advance(&mut self, stretch: Stretch) -> Result<u64> {
        let count = stretch.most.min(self.batch);
        let started = Instant::now();
        let tallies = self.run(stretch.generation, count as u32).await?;
        let affordable = count as f64 * BATCH_TIME.div_duration_f64(started.elapsed());
        self.batch = (affordable as u64).clamp(1, LONGEST_BATCH.min(4 * self.batch));

        for (slot, tally) in (0..).zip(tallies).filter(|(_, tally)| tally.passes > 0) {
            self.updates += u64::from(tally.passes) * AREA as u64;
            let marks = [0, 1].map(|parity| tally.cells[parity] - tally.odd_cells[parity]);
            let report = Report {
                occupancy: OccupancyMask(tally.occupancy as u8),
                populations: tally.cells,
                marks: if self.rule.marks().is_some() { marks } else { [0; 2] },
                version: 0,
            };
            self.report(slot, report);
        }
        Ok(count)
    }

    async fn collect(&mut self, _: Collect, mut visit: impl FnMut(Slot, Report)) -> Result<()> {
        for (slot, report) in self.reports.drain(..) {
            visit(slot, report);
        }
        self.gpu().check()
    }

    fn parity(&self) -> usize {
        self.pass as usize % 2
    }

    async fn fill_random(&mut self, soup: &Soup, tiles: &[SlotAndCoord]) -> Result<()> {
        self.fill(tiles, |&coord| soup.block(coord).states()).await
    }

    async fn write(&mut self, tiles: &[(Slot, &Block)]) -> Result<()> {
        self.fill(tiles, |block| block.states()).await
    }

    async fn read(&mut self, slots: &[Slot]) -> Result<Vec<Block>> {
        self.each(slots, |&slot| slot, |_, states| bytes::block(states)).await
    }

    async fn stats(&mut self, tiles: &[SlotAndCoord]) -> Result<Stats> {
        let stats = |&(_, coord): &SlotAndCoord, states: &States| Stats::of(coord, &bytes::block(states));
        Ok(self.each(tiles, |tile| tile.0, stats).await?.into_iter().sum())
    }

    async fn sample(&mut self, tiles: &[SlotAndCoord], sample_grid: SampleGrid, alive_colour: Rgb) -> Result<Samples> {
        let colours = &StateColours::of(&self.rule, alive_colour);
        let sample_alone = |&(_, coord): &SlotAndCoord, states: &States| {
            let own = SampleGrid { area: sample_grid.under(coord)?, ..sample_grid };
            let mut samples = own.blank();
            bytes::sample(coord, states, own, colours, &mut samples);
            Some((own.area, samples))
        };
        let mut samples = sample_grid.blank();
        for (area, own) in self.each(tiles, |tile| tile.0, sample_alone).await?.into_iter().flatten() {
            for (y, row) in (area.min.y..).zip(own.chunks(area.width() as usize)) {
                samples[sample_grid.index(area.min.with_y(y))..][..row.len()].copy_from_slice(row);
            }
        }
        Ok(Samples::Host(samples))
    }

    async fn thumbnails(&mut self, slots: &[Slot], alive_colour: Rgb) -> Result<Vec<Thumbnail>> {
        let colours = &StateColours::of(&self.rule, alive_colour);
        self.each(slots, |&slot| slot, |_, states| thumbnail(&bytes::block(states), colours)).await
    }

    fn updates(&self) -> u64 {
        self.updates
    }
}
