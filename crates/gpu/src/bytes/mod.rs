//! The store that keeps a byte a cell in a GPU's textures. `teralife_engine::bytes` says how it sleeps.
//!
//! Its soups and digests are made on the host.

mod memory;
mod pages;
mod program;
mod range;
mod records;
mod view;

use std::sync::Arc;

pub use program::ProgramCache;
use teralife_core::cpu::Cpu;
use teralife_core::digest::Stats;
use teralife_core::error::Result;
use teralife_core::geometry::Rect;
use teralife_core::pattern::{AREA, Block, States};
use teralife_core::rule::Rule;
use teralife_core::soup::Soup;
use teralife_engine::bytes::ByteRule;
use teralife_engine::tiled::{
    BatchLimits, Collect, Links, Lookahead, OccupancyMask, Report, Slot, SlotAndCoord, Store,
};
use teralife_engine::{SampleGrid, Samples, StateColours, StepParams, bytes};
use web_time::Instant;

use self::memory::Memory;
use self::pages::ByteTiles;
use self::program::TileLayout;
use self::records::{Piece, Status, Tally, Tile};
use crate::device::Gpu;
use crate::samples;
use crate::throttle::Throttle;
use crate::thumbnails::Thumbnails;

/// The host holds this many tiles at a time, outside the ledger, as it reads or writes them.
const TILES_AT_ONCE: usize = 128;
const LONGEST_BATCH: u64 = 512;
/// A generation at range 1 takes about this many times as long as one of plain Life.
const COST: u64 = 64;
/// A pass looks at the margins of sleeping tiles too. That many of them are counted as one that is computed.
const SLEEPERS_A_TILE: u64 = 64;

pub struct GpuByteStore {
    programs: Arc<ProgramCache>,
    cpu: Arc<Cpu>,
    rule: Rule,
    kernel: ByteRule,
    tiles: ByteTiles,
    throttle: Throttle,
    thumbnails: Thumbnails,
    reports: Vec<(Slot, Report)>,
    /// This counter gives each report a new version.
    version: u32,
    updates: u64,
}

impl GpuByteStore {
    /// A page holds at most `page_tiles`, and fewer if the adapter's limits ask for that.
    pub fn new(programs: Arc<ProgramCache>, cpu: Arc<Cpu>, rule: &Rule, kernel: ByteRule, page_tiles: usize) -> Self {
        let layout = TileLayout::of(rule, programs.gpu.device.limits().max_texture_dimension_2d);
        Self {
            tiles: ByteTiles::new(&programs.gpu, layout, page_tiles),
            programs,
            cpu,
            rule: rule.clone(),
            kernel,
            throttle: Throttle::new(COST * rule.range() as u64, 1),
            reports: Vec::new(),
            thumbnails: Thumbnails::default(),
            version: 0,
            updates: 0,
        }
    }

    fn gpu(&self) -> &Gpu {
        &self.programs.gpu
    }

    fn report(&mut self, slot: Slot, report: Report) {
        self.version = self.version.wrapping_add(1);
        self.reports.push((slot, Report { version: self.version, ..report }));
    }

    /// Replaces each item's tile with the states that `make` gives for it.
    async fn fill<I: Sync>(&mut self, items: &[(Slot, I)], make: impl Fn(&I) -> Box<States> + Sync) -> Result<()> {
        for items in items.chunks(TILES_AT_ONCE) {
            let with_report = |(slot, item): &(Slot, I)| {
                let states = make(item);
                (*slot, bytes::report([&states; 2]), states)
            };
            for (slot, report, states) in self.cpu.map(items, with_report).await {
                let (memory, index, _) = self.tiles.find(slot);
                memory.write(self.gpu(), index, &states);
                self.report(slot, report);
            }
            self.gpu().finish_writing().await?;
        }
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
        for items in items.chunks(TILES_AT_ONCE) {
            let tiles: Vec<_> = items.iter().map(|item| self.tiles.find(slot_of(item))).collect();
            let states = Memory::read(self.gpu(), self.parity(), &tiles).await?;
            let pairs: Vec<_> = items.iter().zip(&states).collect();
            made.extend(self.cpu.map(&pairs, |&(item, states)| make(item, states)).await);
        }
        Ok(made)
    }
}

impl Store for GpuByteStore {
    const STAND_IN: Option<Slot> = Some(0);

    fn lookahead(&self) -> Lookahead {
        bytes::lookahead(&self.rule, self.tiles.layout.margin as usize)
    }

    fn configure(&mut self, params: &StepParams) -> Result<()> {
        bytes::check_params(&self.rule, params)
    }

    fn pass_depth(&self) -> u64 {
        1
    }

    fn tile_bytes(&self) -> u64 {
        let records = size_of::<Links>() + size_of::<Tile>() + size_of::<Status>() + size_of::<Tally>();
        (2 * self.tiles.layout.bytes() + self.tiles.layout.gains_bytes() + records) as u64
    }

    fn seam_bytes(&self, links: &Links) -> u64 {
        (size_of_val(links.seam.as_slice()) + links.seam.len() * size_of::<Piece>()) as u64
    }

    fn is_on_a_card(&self) -> bool {
        self.gpu().has_own_memory()
    }

    fn allocate(&mut self, near: Option<Slot>) -> Slot {
        self.tiles.pool.allocate(near)
    }

    fn release(&mut self, slot: Slot) {
        self.tiles.release(slot);
    }

    fn can_link(&self, _: Slot, _: Slot) -> bool {
        false
    }

    async fn reserve(&mut self) -> Result<()> {
        self.tiles.reserve(&self.programs.gpu).await
    }

    async fn link(&mut self, tiles: Vec<(Slot, Links)>) -> Result<()> {
        for (slot, links) in tiles {
            self.tiles.link(slot, links);
        }
        Ok(())
    }

    async fn warm_up(&mut self, _count: u64) -> Result<()> {
        self.programs.get(&self.rule, &self.kernel).await.map(drop)
    }

    async fn advance(&mut self, limits: BatchLimits) -> Result<u64> {
        let tiles = self.tiles.pool.tiles();
        if tiles == 0 {
            return Ok(limits.most);
        }
        let programs = self.programs.get(&self.rule, &self.kernel).await?;
        let count = self.throttle.next_batch(limits.most, LONGEST_BATCH, tiles);
        let started = Instant::now();
        let tallies = self
            .tiles
            .run(&self.programs.gpu, &programs, limits.generation, count as u32, self.throttle.submission_work)
            .await?;
        let work: u64 = tallies.iter().map(|(_, tally)| u64::from(tally.passes)).sum();
        self.throttle.observe(work + count * tiles as u64 / SLEEPERS_A_TILE, started.elapsed(), tiles - tallies.len());
        self.updates += work * AREA as u64;
        for (slot, tally) in tallies {
            let occupancy = OccupancyMask(tally.occupancy as u8);
            self.report(slot, Report { occupancy, populations: tally.cells, ..Report::default() });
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
        self.tiles.parity()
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

    async fn bounds(&mut self, tiles: &[SlotAndCoord]) -> Result<Option<Rect>> {
        self.tiles.bounds(self.gpu(), tiles).await
    }

    async fn sample(
        &mut self,
        tiles: &[SlotAndCoord],
        sample_grid: SampleGrid,
        colours: &StateColours,
    ) -> Result<Samples> {
        samples::sample(&self.programs.gpu, tiles, sample_grid, |submission, drawing| {
            self.tiles.draw(submission, drawing, colours);
        })
        .await
    }

    async fn renew_thumbnails(&mut self, slots: &[Slot], colours: &StateColours) -> Result<()> {
        let tiles = &self.tiles;
        self.thumbnails
            .renew(&self.programs.gpu, tiles.parity(), slots, |submission, drawing| {
                tiles.draw(submission, drawing, colours);
            })
            .await
    }

    async fn sample_thumbnails(&mut self, tiles: &[SlotAndCoord], sample_grid: SampleGrid) -> Result<Samples> {
        self.thumbnails.sample(&self.programs.gpu, self.parity(), tiles, sample_grid).await
    }

    fn updates(&self) -> u64 {
        self.updates
    }
}
