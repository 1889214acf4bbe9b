//! The store that keeps tiles in main memory and steps them with vector instructions on every core.

mod active_range;
#[cfg(target_arch = "x86_64")]
pub mod avx512;
mod births;
mod bit_list;
mod canvas;
mod kernel;
mod mixer;
mod padded_tile;
mod painter;
mod pass;
mod phase;
mod sleep;
mod states;
mod tile;
mod tile_bits;

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use fearless_simd::dispatch;
use teralife_core::cpu::Cpu;
use teralife_core::digest::Stats;
use teralife_core::error::{Error, Result};
use teralife_core::memory::{Claim, Ledger, release_gaps};
use teralife_core::pattern::{Block, CellFormat};
use teralife_core::rule::Table;
use teralife_core::soup::Soup;
use teralife_engine::planes::PlaneRule;
use teralife_engine::sample::{sample_block, thumbnail};
use teralife_engine::tiled::{
    BatchLimits, Collect, HostThumbnails, Links, Lookahead, PATCH, Report, Slot, SlotAndCoord, Slots, Store,
};
use teralife_engine::{EngineConfig, PlaneParams, SampleGrid, Samples, StateColours, StepParams};

use self::padded_tile::MARGIN;
use self::pass::{Pass, Scratch, TileJob};
use self::phase::{COLOUR_BYTES, Phase};
use self::sleep::AwakeTiles;
use self::tile::{Tile, Tiles};
use crate::logic::Logic;

/// A tile with its margin fits the first-level cache, and a row of it is four words.
const TILE_SIDE: usize = 128;
const _: () = assert!(TILE_SIDE == teralife_core::pattern::SIDE, "a tile is read and written as one block");

/// With fewer tiles than this, handing them to other threads costs more than it saves.
const FEWEST_SHARED: usize = 24;
/// This many tiles are held twice, old and new, outside the ledger.
const WRITTEN_AT_ONCE: usize = 64;

thread_local! {
    static SCRATCH: RefCell<Box<Scratch>> = RefCell::new(bytemuck::zeroed_box());
}

pub struct CpuStore {
    cpu: Arc<Cpu>,
    cell_format: CellFormat,
    params: PlaneParams,
    slots: Slots,
    /// The tiles, by slot. Slot 0 stays empty.
    tiles: Vec<Tile>,
    /// It is for the colours, whose size follows the population. The tile map claims the rest.
    colour_claim: Claim,
    /// Changes with every generation.
    parity: usize,
    awake: AwakeTiles,
    /// What the last pass computed, with the table of parity 0. Tiles may only sleep through more of the same.
    last: Option<(PlaneParams, Table)>,
    /// How to compute that, at each parity.
    logic: [Logic; 2],
    always_has_three_parents: bool,
    unreported: Vec<Slot>,
    thumbnails: HostThumbnails,
    updates: u64,
}

impl CpuStore {
    pub fn new(cpu: Arc<Cpu>, config: EngineConfig, rule: PlaneRule, ledger: &Ledger) -> Self {
        Self {
            cpu,
            cell_format: if config.cell_format.has_colours() { config.cell_format } else { rule.cell_format() },
            params: PlaneParams { rule, ..PlaneParams::default() },
            slots: Slots::default(),
            tiles: vec![Tile::default()],
            colour_claim: ledger.empty_claim(),
            parity: 0,
            awake: AwakeTiles::default(),
            last: None,
            logic: [Logic::Life; 2],
            always_has_three_parents: true,
            unreported: Vec::new(),
            thumbnails: HostThumbnails::default(),
            updates: 0,
        }
    }

    fn present(&self) -> Tiles<'_> {
        Tiles { tiles: &self.tiles, parity: self.parity, cell_format: self.cell_format }
    }

    /// Makes something of each item's tile, on all threads.
    async fn each<I: Sync, T: Send>(
        &self,
        items: &[I],
        slot: fn(&I) -> Slot,
        make: impl Fn(&I, Block) -> T + Sync,
    ) -> Vec<T> {
        let tiles = self.present();
        self.cpu.map(items, |item| make(item, tiles.phase(slot(item)).block())).await
    }

    /// Takes up a new rule or colouring, if there is one.
    fn prepare(&mut self, generation: u64) {
        let params = self.params;
        let at_parity_0 = generation ^ self.parity as u64;
        let now = (params, params.rule.base.table_at(at_parity_0));
        if self.last.replace(now) != Some(now) {
            self.logic = [0, 1].map(|parity| Logic::new(params.rule.base, at_parity_0 ^ parity));
            self.always_has_three_parents = params.rule.base.parent_counts() == 1 << 3;
            for (slot, _) in (0..).zip(&self.tiles).filter(|(_, tile)| tile.links.is_some()) {
                self.awake.restart(slot);
            }
        }
    }

    /// Runs one pass. If its colours do not fit, the world stays as it was.
    async fn run(&mut self, generation: u64, depth: usize) -> Result<()> {
        let mut jobs = self.take_jobs();
        let bytes_before = self.colour_claim.bytes();
        let colour_bytes = AtomicU64::new(bytes_before);
        let pass = Pass {
            level: self.cpu.level(),
            avx512: self.cpu.avx512(),
            tiles: &self.present(),
            params: &self.params,
            logic: &self.logic[self.parity],
            always_has_three_parents: self.always_has_three_parents,
            depth,
            generation,
            colour_bytes: &colour_bytes,
            most_colour_bytes: self.colour_claim.most(),
        };
        let work = |jobs: &mut [TileJob]| SCRATCH.with_borrow_mut(|scratch| pass.run(scratch, jobs));
        if jobs.len() < FEWEST_SHARED {
            work(&mut jobs);
        } else {
            // Longer runs of tiles reuse more rows from the tile below. Shorter ones balance the threads better.
            let run = (jobs.len() / (8 * self.cpu.threads().current_num_threads())).clamp(4, 16);
            self.cpu.share(jobs.chunks_mut(run), work).await;
        }
        let most = pass.most_colour_bytes;
        let needed = colour_bytes.into_inner();
        if jobs.iter().any(|job| !job.is_done) || self.colour_claim.resize(needed, 1, "").is_err() {
            self.abandon(jobs);
            return Err(Error::TooLarge { what: "the colours".into(), needed: needed.max(most + 1), allowed: most });
        }
        self.finish(jobs, depth);
        // While the population grows fast, the next lists of colours are too long for the gaps that the last have left.
        if self.colour_claim.bytes() > bytes_before + (bytes_before / 8).max(1 << 20) {
            release_gaps();
        }
        Ok(())
    }

    fn take_jobs(&mut self) -> Vec<TileJob> {
        let slots = self.awake.next_pass();
        let mut jobs = Vec::with_capacity(slots.len());
        for slot in slots {
            let tile = &mut self.tiles[slot as usize];
            // A tile can be released while it is awake.
            if tile.links.is_some() {
                jobs.push(TileJob::new(slot, std::mem::take(&mut tile.phases[1 - self.parity])));
            }
        }
        jobs
    }

    fn abandon(&mut self, jobs: Vec<TileJob>) {
        for job in jobs {
            self.tiles[job.slot as usize].has_previous = false;
            self.awake.restart(job.slot);
        }
        self.colour_claim.shrink_to(self.tiles.iter().map(Tile::colour_bytes).sum());
    }

    fn finish(&mut self, jobs: Vec<TileJob>, depth: usize) {
        let other = 1 - self.parity;
        self.parity = (self.parity + depth) % 2;
        let mut colour_bytes = self.colour_claim.bytes();
        for TileJob { slot, output, repeats, is_busy, watchers, rows, .. } in jobs {
            let tile = &mut self.tiles[slot as usize];
            tile.phases[other] = output;
            if !repeats {
                tile.phases.swap(other, self.parity);
                colour_bytes -= std::mem::take(&mut tile.phases[1 - self.parity].colours).bytes();
            }
            tile.has_previous = repeats;
            tile.is_busy = is_busy;
            tile.version = tile.version.wrapping_add(1);
            self.unreported.push(slot);
            self.updates += (rows * TILE_SIDE * depth) as u64;
            if let Some(links) = tile.links.as_ref().filter(|_| watchers != 0) {
                self.awake.wake_watchers(links, watchers);
            }
        }
        self.colour_claim.shrink_to(colour_bytes);
    }
}

impl Store for CpuStore {
    fn lookahead(&self) -> Lookahead {
        // Occupancy masks are so coarse that a shorter reach would save no tiles.
        Lookahead { margin: MARGIN as i64, batch: PATCH as u64, reach: PATCH as i64 }
    }

    fn configure(&mut self, params: &StepParams) -> Result<()> {
        self.params = self.params.followed_by(params)?;
        Ok(())
    }

    fn pass_depth(&self) -> u64 {
        MARGIN as u64
    }

    fn tile_bytes(&self) -> u64 {
        CellFormat::Plain.bytes(2 * self.params.rule.stored_planes() as u64, 0) + size_of::<Tile>() as u64
    }

    fn colour_bytes(&self) -> u64 {
        self.colour_claim.bytes()
    }

    fn live_cell_bytes(&self) -> u64 {
        // A pass holds the old colours and the new.
        if self.cell_format.has_colours() { 2 * COLOUR_BYTES } else { 0 }
    }

    fn seam_bytes(&self, links: &Links) -> u64 {
        size_of_val(links.seam.as_slice()) as u64
    }

    fn allocate(&mut self, _near: Option<Slot>) -> Slot {
        let slot = self.slots.allocate();
        self.tiles.resize_with(self.tiles.len().max(self.slots.capacity()), Tile::default);
        slot
    }

    fn release(&mut self, slot: Slot) {
        let tile = std::mem::take(&mut self.tiles[slot as usize]);
        self.colour_claim.shrink_to(self.colour_claim.bytes() - tile.colour_bytes());
        self.slots.release(slot);
    }

    fn can_link(&self, _: Slot, _: Slot) -> bool {
        true
    }

    async fn reserve(&mut self) -> Result<()> {
        Ok(())
    }

    async fn link(&mut self, tiles: Vec<(Slot, Links)>) -> Result<()> {
        for (slot, links) in tiles {
            self.tiles[slot as usize].links = Some(links);
            self.awake.restart(slot);
        }
        Ok(())
    }

    async fn advance(&mut self, limits: BatchLimits) -> Result<u64> {
        let count = limits.most.min(self.lookahead().batch);
        let deepest = if limits.is_shallow { 1 } else { self.pass_depth() };
        self.prepare(limits.generation);
        let mut done = 0;
        while done < count {
            let left = count - done;
            // A shallow pass costs far more for each generation than a deep one, so they are made equal.
            let depth = left.div_ceil(left.div_ceil(deepest));
            match self.run(limits.generation + done, depth as usize).await {
                Ok(()) => done += depth,
                Err(error) if done == 0 => return Err(error),
                // The next call will fail in the same way.
                Err(_) => break,
            }
        }
        Ok(done)
    }

    async fn collect(&mut self, _: Collect, mut visit: impl FnMut(Slot, Report)) -> Result<()> {
        for slot in self.unreported.drain(..) {
            visit(slot, self.tiles[slot as usize].report(self.parity));
        }
        Ok(())
    }

    fn parity(&self) -> usize {
        self.parity
    }

    async fn fill_random(&mut self, soup: &Soup, tiles: &[SlotAndCoord]) -> Result<()> {
        self.params.rule.admit(soup.last_state);
        let (cell_format, rule) = (self.cell_format, self.params.rule);
        let make = |&(_, coord): &SlotAndCoord| Phase::of(&soup.block(coord), cell_format, &rule);
        let phases: Vec<Phase> = self.cpu.map(tiles, make).await;
        self.colour_claim.resize(
            self.colour_bytes() + phases.iter().map(|phase| phase.colours.bytes()).sum::<u64>(),
            1,
            "the colours",
        )?;
        for (&(slot, _), phase) in tiles.iter().zip(phases) {
            self.tiles[slot as usize].fill(self.parity, phase);
            self.unreported.push(slot);
        }
        Ok(())
    }

    async fn write(&mut self, tiles: &[(Slot, &Block)]) -> Result<()> {
        if self.cell_format.has_colours() {
            let old: u64 = tiles.iter().map(|&(slot, _)| self.tiles[slot as usize].colour_bytes()).sum();
            let new: u64 = tiles.iter().map(|(_, block)| block.population() * COLOUR_BYTES).sum();
            self.colour_claim.resize(self.colour_bytes() - old + new, 1, "the colours")?;
        }
        self.params.rule.admit(tiles.iter().map(|(_, block)| block.last_state()).max().unwrap_or(1));
        let (cell_format, rule) = (self.cell_format, self.params.rule);
        let make = |&(_, block): &(Slot, &Block)| Phase::of(block, cell_format, &rule);
        for part in tiles.chunks(WRITTEN_AT_ONCE) {
            let phases: Vec<Phase> = self.cpu.map(part, make).await;
            for (&(slot, _), phase) in part.iter().zip(phases) {
                self.tiles[slot as usize].fill(self.parity, phase);
                self.unreported.push(slot);
            }
        }
        Ok(())
    }

    async fn read(&mut self, slots: &[Slot]) -> Result<Vec<Block>> {
        Ok(self.each(slots, |&slot| slot, |_, block| block).await)
    }

    async fn stats(&mut self, tiles: &[SlotAndCoord]) -> Result<Stats> {
        Ok(self.each(tiles, |tile| tile.0, |tile, block| Stats::of(tile.1, &block)).await.into_iter().sum())
    }

    async fn sample(
        &mut self,
        tiles: &[SlotAndCoord],
        sample_grid: SampleGrid,
        colours: &StateColours,
    ) -> Result<Samples> {
        let present = self.present();
        let mut samples = sample_grid.blank();
        let bands: Vec<_> = sample_grid.bands(&mut samples).collect();
        let level = self.cpu.level();
        self.cpu
            .share(bands.into_iter(), |(band, samples)| {
                let row = band.coords().min.y;
                for &(slot, coord) in tiles.iter().filter(|tile| tile.1.y == row) {
                    // This gives it the processor's instructions for counting bits.
                    dispatch!(level, _ => sample_block(coord, &present.phase(slot).block(), band, colours, samples));
                }
            })
            .await;
        Ok(Samples::Host(samples))
    }

    async fn sample_thumbnails(&mut self, tiles: &[SlotAndCoord], sample_grid: SampleGrid) -> Result<Samples> {
        Ok(self.thumbnails.sample(self.parity, tiles, sample_grid))
    }

    async fn renew_thumbnails(&mut self, slots: &[Slot], colours: &StateColours) -> Result<()> {
        let thumbnails = self.each(slots, |&slot| slot, |_, block| thumbnail(&block, colours)).await;
        self.thumbnails.keep(self.parity, slots, thumbnails);
        Ok(())
    }

    fn updates(&self) -> u64 {
        self.updates
    }
}
