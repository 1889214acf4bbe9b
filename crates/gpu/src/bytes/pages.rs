//! The store's tiles in their pool, and the passes over them.
//!
//! A pass is `margin.wgsl` on every page, and then `step.wgsl` on every page.

use std::collections::BTreeSet;

use bytemuck::Zeroable;
use teralife_core::error::Result;
use teralife_core::geometry::Isometry;
use teralife_core::geometry::{Point, Rect};
use teralife_core::pattern::{AREA, SIDE, block_rect};
use teralife_engine::tiled::{Links, Slot};

use super::memory::Memory;
use super::program::{CHUNK, Programs, Sharing, TileLayout};
use super::records::{Clock, Piece, Tally, Tile};
use crate::bits::records::corners;
use crate::device::{Gpu, Kernel, Submission};
use crate::pool::{Page, Pool};

/// Pages grow by this many slots at a time.
const SLOTS_AT_A_TIME: usize = 16;
/// About this many bytes of tiles are emptied at a time, because the zeros are staged outside the ledger.
const EMPTIED_AT_ONCE: usize = 4 << 20;

#[derive(Default)]
pub struct PageContents {
    /// Each tile's links by its index, with the first pass after they were set.
    links: Vec<Option<(Links, u32)>>,
    memory: Option<Memory>,
    /// They are absent whenever the links or any page's memory have changed.
    bindings: Option<PageBindings>,
}

/// Each pair is by the parity that is the present.
struct PageBindings {
    own: [wgpu::BindGroup; 2],
    /// There is a pair for each other page that shows in this one's margins.
    across_pages: Vec<[wgpu::BindGroup; 2]>,
}

pub struct ByteTiles {
    pub pool: Pool<PageContents>,
    pub layout: TileLayout,
    clock: wgpu::Buffer,
    /// The number of the next pass, whose lowest bit is the parity.
    pass: u32,
}

impl ByteTiles {
    pub fn new(gpu: &Gpu, layout: TileLayout, page_tiles: usize) -> Self {
        Self {
            pool: Pool::new(layout.page_tiles().min(page_tiles)),
            layout,
            clock: gpu.storage("clock", size_of::<Clock>()),
            pass: 2,
        }
    }

    pub fn parity(&self) -> usize {
        self.pass as usize % 2
    }

    fn memory(&self, page: usize) -> &Memory {
        self.pool.pages[page].contents.memory.as_ref().expect("a page with linked tiles has memory")
    }

    /// Gives a tile's page, its index there, and the part of it that is on the grid.
    pub fn find(&self, slot: Slot) -> (&Memory, u32, Rect) {
        let (page, index) = self.pool.locate(slot);
        let links = self.pool.pages[page].contents.links.get(index as usize).and_then(Option::as_ref);
        (self.memory(page), index, links.map_or(block_rect(Point::ZERO), |(links, _)| links.cells))
    }

    pub fn link(&mut self, slot: Slot, links: Links) {
        let (page, index) = self.pool.locate(slot);
        self.pool.pages[page].contents.set_links(index, Some((links, self.pass)));
    }

    pub fn release(&mut self, slot: Slot) {
        let (contents, index) = self.pool.release(slot);
        contents.set_links(index, None);
    }

    /// Takes the memory for the slots that were allocated, and empties those that were released.
    pub async fn reserve(&mut self, gpu: &Gpu) -> Result<()> {
        if self.pool.take_empty_pages().iter().any(|contents| contents.memory.is_some()) {
            self.forget_bindings();
        }
        for number in self.pool.pages_in_use() {
            let page = &self.pool.pages[number];
            let old = page.contents.memory.as_ref();
            let has = old.map_or(0, |memory| memory.slots);
            let wanted = self.pool.grown(has, page.indexes(), SLOTS_AT_A_TIME);
            if wanted > has {
                let memory = Memory::new(gpu, self.layout, wanted as u32, self.pool.tiles(), old).await?;
                self.pool.pages[number].contents.memory = Some(memory);
                self.forget_bindings();
            }
            for indexes in self.pool.pages[number].take_vacated(has).chunks(EMPTIED_AT_ONCE / self.layout.bytes()) {
                self.memory(number).clear(gpu, indexes);
                gpu.finish_writing().await?;
            }
        }
        Ok(())
    }

    /// Any page may be bound to memory that has been replaced, and would keep it from being freed.
    fn forget_bindings(&mut self) {
        for page in &mut self.pool.pages {
            page.contents.bindings = None;
        }
    }

    /// The page that a piece of a tile on page `own` comes from, and its index there. Every page has an empty tile
    /// at index 0, so the stand-in for a missing tile is never on another.
    fn source_of(&self, own: usize, source: Slot) -> (usize, u32) {
        if source == 0 { (own, 0) } else { self.pool.locate(source) }
    }

    /// The tiles of a page, with those of their pieces that come from `source_page`.
    fn records(&self, number: usize, source_page: usize) -> (Vec<Tile>, Vec<Piece>) {
        let mut tiles = Vec::new();
        // A binding cannot be empty.
        let mut pieces = vec![Piece::zeroed()];
        for links in &self.pool.pages[number].contents.links {
            let Some((links, linked_at)) = links else {
                tiles.push(Tile::zeroed());
                continue;
            };
            let first_piece = pieces.len() as u32;
            for piece in &links.seam {
                let (page, source) = self.source_of(number, piece.source);
                let Isometry { swaps_axes, reverses_x, reverses_y } = piece.image.isometry;
                pieces.extend((page == source_page).then_some(Piece {
                    area: corners(piece.image.shown),
                    to_source: piece.image.source_of(Point::ZERO).as_ivec2().into(),
                    source,
                    isometry: u32::from(swaps_axes) | u32::from(reverses_x) << 1 | u32::from(reverses_y) << 2,
                }));
            }
            let count = pieces.len() as u32 - first_piece;
            tiles.push(Tile {
                cells: corners(links.cells),
                first_piece,
                pieces: count,
                linked_at: *linked_at,
                is_in_use: 1,
            });
        }
        (tiles, pieces)
    }

    fn bindings(&self, gpu: &Gpu, programs: &Programs, number: usize) -> PageBindings {
        let bind = |source: usize| {
            let other_page = (source != number).then(|| self.memory(source));
            self.memory(number).bindings(gpu, programs, &self.clock, other_page, self.records(number, source))
        };
        let pieces = self.pool.pages[number].contents.links.iter().flatten().flat_map(|(links, _)| &links.seam);
        let mut sources: BTreeSet<usize> = pieces.map(|piece| self.source_of(number, piece.source).0).collect();
        sources.remove(&number);
        PageBindings { own: bind(number), across_pages: sources.into_iter().map(bind).collect() }
    }

    /// Runs passes from this generation on, in submissions of about `submission_work` generations of tiles. Gives a
    /// tally for each tile that was computed.
    pub async fn run(
        &mut self,
        gpu: &Gpu,
        programs: &Programs,
        generation: u64,
        passes: u32,
        submission_work: u64,
    ) -> Result<Vec<(Slot, Tally)>> {
        let numbers = self.pool.pages_in_use();
        let mut submission = Submission::new(gpu, "step bytes");
        for &number in &numbers {
            if self.pool.pages[number].contents.bindings.is_none() {
                let bindings = gpu.allocating(|| self.bindings(gpu, programs, number)).await?;
                self.pool.pages[number].contents.bindings = Some(bindings);
            }
            submission.encoder().clear_buffer(&self.memory(number).tallies, 0, None);
        }
        let clock = Clock { margin_pass: self.pass, step_pass: self.pass, turn: (generation as u32 ^ self.pass) % 2 };
        gpu.queue.write_buffer(&self.clock, 0, bytemuck::bytes_of(&clock));

        let mut unsent = Some(self.record(gpu, programs, submission, passes, submission_work));
        let mut computed = Vec::new();
        for number in numbers {
            let submission = unsent.take().unwrap_or_else(|| Submission::new(gpu, "read tallies"));
            let tallies = submission.read(&self.memory(number).tallies, <[Tally]>::to_vec).await?;
            computed.extend((self.pool.first_slot(number)..).zip(tallies).filter(|(_, tally)| tally.passes > 0));
        }
        self.pass = self.pass.wrapping_add(passes);
        Ok(computed)
    }

    /// Submits all but the end of the passes, and gives the submission that holds the end and the counting.
    fn record<'a>(
        &self,
        gpu: &'a Gpu,
        programs: &Programs,
        mut submission: Submission<'a>,
        passes: u32,
        submission_work: u64,
    ) -> Submission<'a> {
        let Sharing { workgroup, strip_rows } = programs.sharing;
        let pages = || self.pool.pages.iter().filter_map(|page| Some((page, page.contents.bindings.as_ref()?)));
        let dispatch = |submission: &mut Submission<'_>,
                        kernel: &Kernel,
                        page: &Page<PageContents>,
                        bindings: &wgpu::BindGroup,
                        each_tile: usize| {
            submission.bind_shared(bindings, &[]);
            submission.dispatch(kernel, None, (page.indexes() * each_tile).div_ceil(workgroup));
        };
        let lanes = self.layout.margin_lanes(workgroup);
        let mut work = 0;
        for done in 0..passes {
            let parity = self.pass.wrapping_add(done) as usize % 2;
            for (page, bindings) in pages() {
                dispatch(&mut submission, &programs.margin, page, &bindings.own[parity], lanes);
                for across in &bindings.across_pages {
                    dispatch(&mut submission, programs.margin_across_pages(gpu), page, &across[parity], lanes);
                }
            }
            for (page, bindings) in pages() {
                if work >= submission_work {
                    submission.submit();
                    submission = Submission::new(gpu, "step bytes");
                    work = 0;
                }
                work += page.tiles() as u64;
                if let (Some((parts, jobs)), Some(memory)) = (&programs.parts, &page.contents.memory) {
                    submission.encoder().clear_buffer(&memory.gains, 0, None);
                    dispatch(&mut submission, parts, page, &bindings.own[parity], jobs * SIDE / CHUNK);
                }
                dispatch(&mut submission, &programs.step, page, &bindings.own[parity], AREA / CHUNK / strip_rows);
            }
        }
        for (page, bindings) in pages() {
            dispatch(&mut submission, &programs.count, page, &bindings.own[0], AREA / CHUNK / (SIDE / 4));
        }
        submission
    }
}

impl PageContents {
    fn set_links(&mut self, index: u32, links: Option<(Links, u32)>) {
        self.links.resize_with(self.links.len().max(index as usize + 1), || None);
        self.links[index as usize] = links;
        self.bindings = None;
    }
}
