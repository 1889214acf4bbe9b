//! The store's tiles in their pool: the memory of each page, and the links and seams between tiles.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashSet;
use teralife_core::error::Result;
use teralife_core::geometry::Point;
use teralife_core::memory::{Claim, Ledger};
use teralife_core::pattern::{CellFormat, block_rect};
use teralife_engine::tiled::{Links, Slot};

use super::kernel::Kernels;
use super::page::{Capacity, PageBindings, PageMemory, PageSetup, SLOTS_ACROSS, TileKind, most_tiles, planes};
use super::program::{Program, TileJob};
use super::records::{LinkRecord, PASS_STRIDE, Pass, corners};
use super::seam::{GhostLayout, MARGIN, Seam};
use super::{TILE_AREA, TILE_SIDE};
use crate::device::{Gpu, Submission};
use crate::pool::{self, Page};

/// The most passes in a batch.
pub const MOST_PASSES: usize = 256;
/// The array of `Pass` records starts with these, which never change: one for work on each parity
/// between steps, and one for a report of occupancy masks on each parity. A batch's records follow.
pub const FIXED_RECORDS: usize = 4;
/// Ghosts are given memory this many at a time.
const GHOSTS_AT_A_TIME: usize = 8;
/// After linking this many tiles the host waits, so that their records do not pile up on the GPU.
const MANY_LINKS: usize = 1 << 12;

#[derive(Default)]
pub struct PageContents {
    edge_tiles: FxHashSet<u32>,
    seam: Seam,
    pub gathers: Vec<Gather>,
    /// It is absent while the page has no tiles.
    pub memory: Option<PageMemory>,
}

/// The copies from one page into the ghosts of another.
pub struct Gather {
    pub pages: PageBindings,
    /// How many of them a pass of one generation needs, and how many there are.
    pub copies: [usize; 2],
    pub list: wgpu::BindGroup,
}

pub struct BitTiles {
    pub kernels: Arc<Kernels>,
    pub cell_format: CellFormat,
    pub pool: pool::Pool<PageContents>,
    pub ring_depth: usize,
    /// It is present while every page has a second plane of colours.
    second_planes: Option<Claim>,
    passes: wgpu::Buffer,
}

impl Page<PageContents> {
    pub fn tiles_of(&self, kind: TileKind) -> usize {
        match kind {
            TileKind::Inner => self.tiles() - self.contents.edge_tiles.len(),
            TileKind::Edge => self.contents.edge_tiles.len(),
        }
    }
}

impl BitTiles {
    /// A page holds at most `page_tiles`, and fewer if the adapter's limits ask for that.
    pub fn new(kernels: Arc<Kernels>, cell_format: CellFormat, ring_depth: usize, page_tiles: usize) -> Self {
        let pool = pool::Pool::new(most_tiles(&kernels.gpu.device.limits(), cell_format).min(page_tiles));
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let passes = kernels.gpu.buffer("passes", (FIXED_RECORDS + MOST_PASSES) * PASS_STRIDE, usage);
        let tiles = Self { kernels, cell_format, pool, ring_depth, second_planes: None, passes };
        let fixed = |parity, occupancy_only| Pass { parity, occupancy_only, ..Zeroable::zeroed() };
        tiles.write_passes(0, &[fixed(0, 0), fixed(1, 0), fixed(0, 1), fixed(1, 1)]);
        tiles
    }

    pub fn gpu(&self) -> &Gpu {
        &self.kernels.gpu
    }

    pub fn planes(&self) -> usize {
        planes(self.cell_format)
    }

    pub fn ghost_layout(&self) -> GhostLayout {
        GhostLayout { planes: self.planes(), ring_depth: self.ring_depth }
    }

    pub fn write_passes(&self, first: usize, records: &[Pass]) {
        let mut bytes = vec![0; records.len() * PASS_STRIDE];
        for (place, record) in bytes.chunks_mut(PASS_STRIDE).zip(records) {
            place[..size_of::<Pass>()].copy_from_slice(bytemuck::bytes_of(record));
        }
        self.gpu().queue.write_buffer(&self.passes, (first * PASS_STRIDE) as u64, &bytes);
    }

    pub fn count(&self) -> usize {
        self.pool.tiles()
    }

    pub fn tiles_of(&self, kind: TileKind) -> usize {
        self.pool.pages.iter().map(|page| page.tiles_of(kind)).sum()
    }

    /// The kinds of tile that it has.
    pub fn kinds(&self) -> Vec<TileKind> {
        TileKind::BOTH.into_iter().filter(|&kind| self.tiles_of(kind) > 0).collect()
    }

    /// The pages that have memory.
    pub fn live_pages(&self) -> impl Iterator<Item = (&Page<PageContents>, &PageMemory)> {
        self.pool.pages.iter().filter_map(|page| Some((page, page.contents.memory.as_ref()?)))
    }

    fn memory(&self, page: usize) -> &PageMemory {
        self.pool.pages[page].contents.memory.as_ref().expect("a page with linked tiles has memory")
    }

    pub fn page_setup(&self, page: usize) -> PageSetup<'_> {
        let first_slot = self.pool.first_slot(page);
        PageSetup {
            kernels: &self.kernels,
            cell_format: self.cell_format,
            ghost: self.ghost_layout(),
            passes: &self.passes,
            first_slot,
            pool_tiles: self.count(),
        }
    }

    pub fn release(&mut self, slot: Slot) {
        let (contents, index) = self.pool.release(slot);
        contents.edge_tiles.remove(&index);
        contents.seam.remove(index);
    }

    /// Empties the slots that were released, and takes the memory for those that were allocated.
    pub async fn reserve(&mut self) -> Result<()> {
        if self.pool.take_empty_pages().iter().any(|contents| contents.memory.is_some()) {
            self.forget_gathers();
        }
        for number in self.pool.pages_in_use() {
            self.grow(number).await?;
            let slots = self.memory(number).capacity.slots;
            let vacated = self.pool.pages[number].take_vacated(slots);
            if !vacated.is_empty() {
                let mut submission = self.submission("vacate");
                for parity in 0..2 {
                    self.record_jobs(
                        &mut submission,
                        Program::Vacate(self.planes()),
                        (number, parity),
                        &vacated,
                        TILE_SIDE,
                        &[],
                    );
                }
                submission.submit();
            }
        }
        Ok(())
    }

    /// Gives a page the memory that its tiles and ghosts need.
    async fn grow(&mut self, number: usize) -> Result<()> {
        let page = &self.pool.pages[number];
        let has = page.contents.memory.as_ref().map(|memory| memory.capacity).unwrap_or_default();
        let capacity = Capacity {
            slots: self.pool.grown(has.slots, page.indexes(), SLOTS_ACROSS),
            ghosts: self.pool.grown(has.ghosts, page.contents.seam.capacity(), GHOSTS_AT_A_TIME),
        };
        if capacity != has {
            self.drop_second_planes();
            let old = self.pool.pages[number].contents.memory.as_ref();
            let memory = PageMemory::new(self.page_setup(number), capacity, old).await?;
            self.pool.pages[number].contents.memory = Some(memory);
            self.forget_gathers();
        }
        Ok(())
    }

    pub fn has_second_planes(&self) -> bool {
        self.second_planes.is_some()
    }

    /// Gives every page a second plane of colours, if that leaves as much again of the limit. Says whether it has.
    pub async fn add_second_planes(&mut self, ledger: &Ledger) -> Result<bool> {
        let slots: usize = self.live_pages().map(|(_, memory)| memory.capacity.slots).sum();
        let bytes = (slots * TILE_AREA * size_of::<u32>()) as u64;
        if ledger.free() < 2 * bytes {
            return Ok(false);
        }
        self.second_planes = Some(ledger.claim(bytes, 1, "a second plane of colours")?);
        self.forget_gathers();
        for number in 0..self.pool.pages.len() {
            let Some(mut memory) = self.pool.pages[number].contents.memory.take() else { continue };
            let outcome = memory.add_second_plane(self.page_setup(number)).await;
            self.pool.pages[number].contents.memory = Some(memory);
            if let Err(error) = outcome {
                self.drop_second_planes();
                return if error.is_out_of_memory() { Ok(false) } else { Err(error) };
            }
        }
        Ok(true)
    }

    pub fn drop_second_planes(&mut self) {
        if self.second_planes.take().is_some() {
            for memory in self.pool.pages.iter_mut().filter_map(|page| page.contents.memory.as_mut()) {
                memory.drop_second_plane();
            }
            self.forget_gathers();
        }
    }

    /// Any page's gathers may be bound to memory that has been replaced, and would keep it from being freed.
    fn forget_gathers(&mut self) {
        for page in &mut self.pool.pages {
            page.contents.gathers.clear();
            page.contents.seam.changed = true;
        }
    }

    pub async fn link(&mut self, tiles: &[(Slot, Links)]) -> Result<()> {
        let mut records = vec![Vec::new(); self.pool.pages.len()];
        for (slot, links) in tiles {
            records[self.pool.locate(*slot).0].push(self.link_record(*slot, links));
        }
        let pages: Vec<usize> = (0..records.len()).filter(|&page| !records[page].is_empty()).collect();
        for &page in &pages {
            self.grow(page).await?;
        }
        let mut submission = self.submission("link");
        for page in pages {
            self.record_jobs(&mut submission, Program::Link(self.planes()), (page, 0), &records[page], 1, &[]);
        }
        let submitted = submission.submit();
        if tiles.len() >= MANY_LINKS { self.gpu().wait(submitted).await } else { Ok(()) }
    }

    fn link_record(&mut self, slot: Slot, links: &Links) -> LinkRecord {
        let (number, index) = self.pool.locate(slot);
        let (locate, layout) = (self.pool.locator(), self.ghost_layout());
        let page = &mut self.pool.pages[number];
        let kind = if links.is_edge() { TileKind::Edge } else { TileKind::Inner };
        match kind {
            TileKind::Edge => page.contents.edge_tiles.insert(index),
            TileKind::Inner => page.contents.edge_tiles.remove(&index),
        };
        LinkRecord {
            around: links.around.map(|slot| slot.map_or(0, |slot| locate(slot).1)),
            kind: kind as u32,
            ghost: page.contents.seam.set(index, links, layout, locate),
            seamed: links.seam.iter().fold(0, |directions, piece| directions | 1 << piece.direction),
            cells: corners(links.cells),
            walls: corners(links.walls.unwrap_or(block_rect(Point::ZERO).grown(MARGIN as i64))),
        }
    }

    /// Brings each page's `gathers` up to date with its links. If they do not fit, no cell is lost.
    pub async fn plan_gathers(&mut self) -> Result<()> {
        for number in 0..self.pool.pages.len() {
            if !self.pool.pages[number].contents.seam.changed {
                continue;
            }
            let mut gathers = Vec::new();
            for (source, copies) in self.pool.pages[number].contents.seam.copies_by_source_page() {
                let gpu = self.gpu();
                let layout = self.kernels.get(Program::Job(TileJob::Seam, self.cell_format)).own_layout;
                let list = gpu.allocating(|| gpu.buffer_from("seam copies", &copies.concat())).await?;
                gathers.push(Gather {
                    pages: self.memory(number).bindings_reading(self.page_setup(number), self.memory(source)),
                    copies: [copies[0].len(), copies[0].len() + copies[1].len()],
                    list: gpu.bind("seam", &layout, &[list.as_entire_binding()]),
                });
            }
            self.pool.pages[number].contents.gathers = gathers;
            self.pool.pages[number].contents.seam.changed = false;
        }
        Ok(())
    }

    pub fn submission(&self, label: &'static str) -> Submission<'_> {
        Submission::new(self.gpu(), label)
    }

    /// Records a program that takes `each` invocations for each of `jobs`, on a page with one of its
    /// parities to be read. `others` are its bindings after the list of jobs.
    pub fn record_jobs<T: Pod>(
        &self,
        submission: &mut Submission<'_>,
        program: Program,
        (page, parity): (usize, usize),
        jobs: &[T],
        each: usize,
        others: &[wgpu::BindingResource<'_>],
    ) {
        let kernel = self.kernels.get(program);
        let list = self.gpu().buffer_from("jobs", jobs);
        let own = self.gpu().bind("jobs", &kernel.own_layout, &[&[list.as_entire_binding()], others].concat());
        self.memory(page).bindings.set(submission, parity, parity);
        submission.dispatch_jobs(&kernel, &own, jobs.len() * each);
    }
}
