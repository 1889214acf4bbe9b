//! The store that keeps a byte a cell in main memory. `engine/bytes.rs` says how it sleeps.

mod counts;
mod kernel;
mod output;
mod padded;
mod pass;
mod range;

use std::sync::Arc;

use teralife_core::cpu::Cpu;
use teralife_core::digest::Stats;
use teralife_core::error::Result;
use teralife_core::geometry::Rect;
use teralife_core::pattern::{Block, SIDE, States};
use teralife_core::rule::Rule;
use teralife_core::soup::Soup;
use teralife_engine::bytes::{self, ByteRule, RESTART_PASSES};
use teralife_engine::sample::thumbnail;
use teralife_engine::tiled::{
    BatchLimits, Collect, HostThumbnails, Links, Lookahead, Report, Slot, SlotAndCoord, Slots, Store,
};
use teralife_engine::{SampleGrid, Samples, StateColours, StepParams};

use self::kernel::Kernel;
use self::pass::{Pass, TileJob};

/// With fewer rows to compute than this, handing them to other threads costs more than it saves.
const FEWEST_SHARED_ROWS: u64 = 12 * SIDE as u64;
const TILES_A_TURN: usize = 4;

/// A slot that is not in use has no links.
#[derive(Default)]
struct Tile {
    /// They go by parity. A pass borrows the one that is not the present.
    phases: [Option<Box<States>>; 2],
    links: Option<Links>,
    /// The part that the next pass must compute.
    due: Option<Rect>,
    /// How many passes must still compute all of it.
    restarts: u8,
    version: u32,
    is_unreported: bool,
}

impl Tile {
    fn phase(&self, parity: usize) -> &States {
        static EMPTY: States = [[0; SIDE]; SIDE];
        self.phases[parity].as_deref().unwrap_or(&EMPTY)
    }
}

pub struct CpuByteStore {
    cpu: Arc<Cpu>,
    rule: Rule,
    kernel: Kernel,
    slots: Slots,
    /// The tiles, by slot. Slot 0 stays empty.
    tiles: Vec<Tile>,
    parity: usize,
    /// The tiles that have a part due.
    awake: Vec<Slot>,
    unreported: Vec<Slot>,
    thumbnails: HostThumbnails,
    updates: u64,
}

impl CpuByteStore {
    pub fn new(cpu: Arc<Cpu>, rule: &Rule, kernel: ByteRule) -> Self {
        Self {
            cpu,
            rule: rule.clone(),
            kernel: Kernel::new(kernel),
            slots: Slots::default(),
            tiles: vec![Tile::default()],
            parity: 0,
            awake: Vec::new(),
            unreported: Vec::new(),
            thumbnails: HostThumbnails::default(),
            updates: 0,
        }
    }

    fn present(&self, slot: Slot) -> &States {
        self.tiles[slot as usize].phase(self.parity)
    }

    /// Has the next pass compute as much of `area` as is the tile's.
    fn wake(&mut self, slot: Slot, area: Rect) {
        let tile = &mut self.tiles[slot as usize];
        let Some(area) = tile.links.as_ref().and_then(|links| links.cells.overlap(area)) else { return };
        if tile.due.is_none() {
            self.awake.push(slot);
        }
        tile.due = Some(tile.due.map_or(area, |due| due.union(area)));
    }

    fn note_new_version(&mut self, slot: Slot) {
        let tile = &mut self.tiles[slot as usize];
        tile.version = tile.version.wrapping_add(1);
        if !std::mem::replace(&mut tile.is_unreported, true) {
            self.unreported.push(slot);
        }
    }

    fn take_jobs(&mut self) -> Vec<TileJob> {
        self.awake.sort_unstable();
        let mut jobs = Vec::with_capacity(self.awake.len());
        for slot in self.awake.drain(..) {
            let tile = &mut self.tiles[slot as usize];
            // A tile can be released while it is awake.
            if let Some(area) = tile.due.take() {
                let output = tile.phases[1 - self.parity].take().unwrap_or_else(bytemuck::zeroed_box);
                jobs.push(TileJob { slot, area, output, changed: None });
            }
        }
        jobs
    }

    async fn run_pass(&mut self, generation: u64) {
        let mut jobs = self.take_jobs();
        let pass =
            Pass { level: self.cpu.level(), kernel: &self.kernel, tiles: &self.tiles, parity: self.parity, generation };
        if jobs.iter().map(|job| job.area.height()).sum::<u64>() < FEWEST_SHARED_ROWS {
            pass.run(&mut jobs);
        } else {
            self.cpu.share(jobs.chunks_mut(TILES_A_TURN), |jobs| pass.run(jobs)).await;
        }
        self.parity = 1 - self.parity;
        for TileJob { slot, area, output, changed } in jobs {
            self.updates += area.area();
            let tile = &mut self.tiles[slot as usize];
            tile.phases[self.parity] = Some(output);
            tile.restarts = tile.restarts.saturating_sub(1);
            if tile.restarts > 0 {
                self.wake(slot, Rect::EVERYWHERE);
            }
            if let Some(changed) = changed {
                self.note_new_version(slot);
                self.wake_around(slot, changed.grown(self.rule.range() as i64));
            }
        }
    }

    /// Wakes the cells in an area that is measured from a tile, and may reach into its margin.
    fn wake_around(&mut self, slot: Slot, area: Rect) {
        self.wake(slot, area);
        let links = self.tiles[slot as usize].links.take();
        let pieces = links.iter().flat_map(|links| &links.seam);
        let seen: Vec<(Slot, Rect)> = pieces
            .filter_map(|piece| {
                let shown = piece.image.shown.overlap(area)?;
                Some((
                    piece.source,
                    Rect::spanning(piece.image.source_of(shown.min), piece.image.source_of(shown.max - 1)),
                ))
            })
            .collect();
        self.tiles[slot as usize].links = links;
        for (source, area) in seen {
            self.wake(source, area);
        }
    }

    fn fill(&mut self, slot: Slot, states: Box<States>) {
        self.tiles[slot as usize].phases = [Some(states.clone()), Some(states)];
        self.note_new_version(slot);
    }
}

impl Store for CpuByteStore {
    const STAND_IN: Option<Slot> = Some(0);

    fn lookahead(&self) -> Lookahead {
        bytes::lookahead(&self.rule, self.rule.range().next_multiple_of(padded::CHUNK))
    }

    fn configure(&mut self, params: &StepParams) -> Result<()> {
        bytes::check_params(&self.rule, params)
    }

    fn pass_depth(&self) -> u64 {
        1
    }

    fn tile_bytes(&self) -> u64 {
        (2 * size_of::<States>() + size_of::<Tile>()) as u64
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
        self.tiles[slot as usize] = Tile::default();
        self.slots.release(slot);
    }

    fn can_link(&self, _: Slot, _: Slot) -> bool {
        false
    }

    async fn reserve(&mut self) -> Result<()> {
        Ok(())
    }

    async fn link(&mut self, tiles: Vec<(Slot, Links)>) -> Result<()> {
        for (slot, links) in tiles {
            let tile = &mut self.tiles[slot as usize];
            tile.links = Some(links);
            tile.restarts = RESTART_PASSES;
            self.wake(slot, Rect::EVERYWHERE);
        }
        Ok(())
    }

    async fn advance(&mut self, limits: BatchLimits) -> Result<u64> {
        let count = limits.most.min(self.lookahead().batch);
        for done in 0..count {
            self.run_pass(limits.generation + done).await;
        }
        Ok(count)
    }

    async fn collect(&mut self, _: Collect, mut visit: impl FnMut(Slot, Report)) -> Result<()> {
        let slots = std::mem::take(&mut self.unreported);
        let report = |&slot: &Slot| {
            let tile = &self.tiles[slot as usize];
            Report { version: tile.version, ..bytes::report([tile.phase(0), tile.phase(1)]) }
        };
        let reports = self.cpu.map(&slots, report).await;
        for (slot, report) in slots.into_iter().zip(reports) {
            self.tiles[slot as usize].is_unreported = false;
            visit(slot, report);
        }
        Ok(())
    }

    fn parity(&self) -> usize {
        self.parity
    }

    async fn fill_random(&mut self, soup: &Soup, tiles: &[SlotAndCoord]) -> Result<()> {
        let filled = self.cpu.map(tiles, |&(_, coord)| soup.block(coord).states()).await;
        for (&(slot, _), states) in tiles.iter().zip(filled) {
            self.fill(slot, states);
        }
        Ok(())
    }

    async fn write(&mut self, tiles: &[(Slot, &Block)]) -> Result<()> {
        for &(slot, block) in tiles {
            self.fill(slot, block.states());
        }
        Ok(())
    }

    async fn read(&mut self, slots: &[Slot]) -> Result<Vec<Block>> {
        Ok(self.cpu.map(slots, |&slot| bytes::block(self.present(slot))).await)
    }

    async fn stats(&mut self, tiles: &[SlotAndCoord]) -> Result<Stats> {
        let of_tile = |&(slot, coord): &SlotAndCoord| Stats::of(coord, &bytes::block(self.present(slot)));
        Ok(self.cpu.map(tiles, of_tile).await.into_iter().sum())
    }

    async fn sample(
        &mut self,
        tiles: &[SlotAndCoord],
        sample_grid: SampleGrid,
        colours: &StateColours,
    ) -> Result<Samples> {
        let mut samples = sample_grid.blank();
        let bands: Vec<_> = sample_grid.bands(&mut samples).collect();
        self.cpu
            .share(bands.into_iter(), |(band, samples)| {
                for &(slot, coord) in tiles.iter().filter(|tile| tile.1.y == band.coords().min.y) {
                    bytes::sample(coord, self.present(slot), band, colours, samples);
                }
            })
            .await;
        Ok(Samples::Host(samples))
    }

    async fn sample_thumbnails(&mut self, tiles: &[SlotAndCoord], sample_grid: SampleGrid) -> Result<Samples> {
        Ok(self.thumbnails.sample(self.parity, tiles, sample_grid))
    }

    async fn renew_thumbnails(&mut self, slots: &[Slot], colours: &StateColours) -> Result<()> {
        let thumbnails = self.cpu.map(slots, |&slot| thumbnail(&bytes::block(self.present(slot)), colours)).await;
        self.thumbnails.keep(self.parity, slots, thumbnails);
        Ok(())
    }

    fn updates(&self) -> u64 {
        self.updates
    }
}
