//! The pool of tiles: its pages, their growth, and the links and seams between tiles.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::device::Gpu;
use super::page::{Capacity, Kind, LinkRecord, PASS_STRIDE, PageMemory, Pass, SLOTS_ACROSS, most_slots};
use super::program::{Job, Program};
use super::seam::{MARGIN, Seam};
use crate::engine::tiled::{Links, Slot, Slots};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::pattern::{SIDE, block_rect};

/// The most passes in a batch. Their records follow two that only name a side.
pub const BATCH: usize = 32;

#[derive(Default)]
pub struct Page {
    slots: Slots,
    /// Released, but not yet emptied.
    vacated: Vec<u32>,
    pub edge_tiles: FxHashSet<u32>,
    seam: Seam,
    pub gathers: Vec<Gather>,
    /// Absent while the page has no tiles.
    pub memory: Option<PageMemory>,
}

/// The copies from one page into the ghosts of another.
pub struct Gather {
    pub source: usize,
    pub copies: usize,
    pub bindings: wgpu::BindGroup,
}

pub struct Pool {
    pub gpu: Arc<Gpu>,
    pub coloured: bool,
    pub pages: Vec<Page>,
    /// Slot s is at index s % this of page s / this.
    pub page_slots: usize,
    pub passes: wgpu::Buffer,
}

impl Page {
    pub fn tiles(&self) -> usize {
        self.slots.in_use()
    }

    pub fn has(&self, kind: Kind) -> bool {
        match kind {
            Kind::Inner => self.tiles() > self.edge_tiles.len(),
            Kind::Edge => !self.edge_tiles.is_empty(),
        }
    }
}

impl Pool {
    pub fn new(gpu: Arc<Gpu>, coloured: bool, page_tiles: usize) -> Self {
        let page_slots = most_slots(&gpu.device.limits(), coloured).min(page_tiles + 1);
        let mut passes: [Pass; 2 + BATCH] = bytemuck::Zeroable::zeroed();
        passes[1].side = 1;
        Self { passes: gpu.filled(&passes), gpu, coloured, pages: Vec::new(), page_slots }
    }

    pub fn locate(&self, slot: Slot) -> (usize, u32) {
        (slot as usize / self.page_slots, slot % self.page_slots as u32)
    }

    pub fn tiles(&self) -> usize {
        self.pages.iter().map(Page::tiles).sum()
    }

    /// The pages that have memory, with their numbers.
    pub fn live_pages(&self) -> impl Iterator<Item = (usize, &Page, &PageMemory)> {
        self.pages.iter().enumerate().filter_map(|(number, page)| Some((number, page, page.memory.as_ref()?)))
    }

    pub fn memory(&self, page: usize) -> &PageMemory {
        self.pages[page].memory.as_ref().expect("a page with linked tiles has memory")
    }

    pub fn allocate(&mut self, near: Option<Slot>) -> Slot {
        let mut candidates = near.map(|slot| self.locate(slot).0).into_iter().chain(0..self.pages.len());
        let number = candidates.find(|&page| self.pages[page].tiles() + 1 < self.page_slots).unwrap_or_else(|| {
            self.pages.push(Page::default());
            self.pages.len() - 1
        });
        (number * self.page_slots) as Slot + self.pages[number].slots.allocate()
    }

    pub fn release(&mut self, slot: Slot) {
        let (page, index) = self.locate(slot);
        let page = &mut self.pages[page];
        page.slots.release(index);
        page.vacated.push(index);
        page.edge_tiles.remove(&index);
        page.seam.remove(index);
    }

    pub fn reserve(&mut self) -> Result<()> {
        for number in 0..self.pages.len() {
            if self.pages[number].tiles() == 0 {
                self.pages[number] = Page::default();
                continue;
            }
            self.grow(number)?;
            let vacated = std::mem::take(&mut self.pages[number].vacated);
            if !vacated.is_empty() {
                let (slots, mut encoder) = (self.gpu.filled(&vacated), self.gpu.encoder());
                for side in 0..2 {
                    self.run(
                        &mut encoder,
                        Program::Vacate,
                        (number, side),
                        &[slots.as_entire_binding()],
                        vacated.len() * SIDE,
                    );
                }
                self.gpu.submit(encoder);
            }
        }
        Ok(())
    }

    /// Gives a page the memory that its tiles and ghosts need, with a quarter to spare if it had some.
    fn grow(&mut self, number: usize) -> Result<()> {
        let page = &mut self.pages[number];
        let has = page.memory.as_ref().map_or(Capacity { slots: 0, ghosts: 0 }, |memory| memory.capacity);
        let enough = |has: usize, needs: usize, unit: usize| {
            if needs <= has { has } else { needs.max(has + has / 4).next_multiple_of(unit).min(self.page_slots) }
        };
        let slots = enough(has.slots, page.slots.capacity(), SLOTS_ACROSS);
        let capacity = Capacity { slots, ghosts: enough(has.ghosts, page.seam.capacity(), 8) };
        if capacity != has {
            page.memory =
                Some(PageMemory::new(&self.gpu, capacity, self.coloured, &self.passes, page.memory.as_ref())?);
            page.seam.changed = true;
        }
        Ok(())
    }

    pub fn link(&mut self, tiles: Vec<(Slot, Links)>) -> Result<()> {
        let mut records = vec![Vec::new(); self.pages.len()];
        for (slot, links) in tiles {
            records[self.locate(slot).0].push(self.record(slot, &links));
        }
        let mut encoder = self.gpu.encoder();
        for (number, records) in records.iter().enumerate().filter(|(_, records)| !records.is_empty()) {
            self.grow(number)?;
            let jobs = self.gpu.filled(records);
            self.run(&mut encoder, Program::Link, (number, 0), &[jobs.as_entire_binding()], records.len());
        }
        self.gpu.submit(encoder);
        Ok(())
    }

    fn record(&mut self, slot: Slot, links: &Links) -> LinkRecord {
        let ((number, index), page_slots) = (self.locate(slot), self.page_slots as u32);
        let page = &mut self.pages[number];
        let kind = if links.is_edge() { Kind::Edge } else { Kind::Inner };
        match kind {
            Kind::Edge => page.edge_tiles.insert(index),
            Kind::Inner => page.edge_tiles.remove(&index),
        };
        LinkRecord {
            around: links.around.map(|slot| slot.unwrap_or(0) % page_slots),
            kind: kind as u32,
            ghost: page.seam.set(index, links, self.coloured, |slot| ((slot / page_slots) as usize, slot % page_slots)),
            seamed: links.seam.iter().fold(0, |directions, piece| directions | 1 << piece.direction),
            cells: corners(links.cells),
            walls: corners(links.walls.unwrap_or(block_rect(Point::ZERO).grown(MARGIN as i64))),
        }
    }

    /// Brings each page's `gathers` up to date with its links.
    pub fn plan_gathers(&mut self) {
        for page in self.pages.iter_mut().filter(|page| page.seam.changed) {
            let Some(memory) = &page.memory else { continue };
            let gather = |(source, copies): (usize, Vec<_>)| {
                let (layout, list) =
                    (self.gpu.kernel(Program::Job(Job::Seam, self.coloured)).layout, self.gpu.filled(&copies));
                let bindings = self
                    .gpu
                    .bind(&layout, &[&list, &memory.ghosts, &memory.status].map(wgpu::Buffer::as_entire_binding));
                Gather { source, copies: copies.len(), bindings }
            };
            page.gathers = page.seam.copies_by_source_page().into_iter().map(gather).collect();
            page.seam.changed = false;
        }
    }

    /// Runs a program outside stepping, on a page with one of its sides to be read.
    pub fn run(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        program: Program,
        (page, side): (usize, usize),
        resources: &[wgpu::BindingResource<'_>],
        invocations: usize,
    ) {
        let kernel = self.gpu.kernel(program);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &self.memory(page).sides[side], &[(side * PASS_STRIDE) as u32]);
        kernel.dispatch(&mut pass, &self.gpu.bind(&kernel.layout, resources), invocations);
    }
}

pub fn corners(rect: Rect) -> [i32; 4] {
    [rect.min.x, rect.min.y, rect.max.x, rect.max.y].map(|coordinate| coordinate as i32)
}
