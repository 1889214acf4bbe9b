//! Turning a batch of generations into passes, and those into dispatches.
//!
//! A pass fills the ghosts, lists the awake tiles, and steps them. While nearly every tile is awake
//! the batch is *dense*: one list of all tiles serves many passes, which then take one dispatch each.

use bytemuck::Zeroable;
use teralife_core::colour::Scheme;
use teralife_core::error::Result;
use teralife_engine::PlaneParams;

use super::TILE_SIDE;
use super::page::{Capacity, PageMemory, TileKind};
use super::program::{Painting, Program, StepKernel, TileJob};
use super::records::Pass;
use super::tiles::{BitTiles, FIXED_RECORDS, PageContents};
use super::variant::{Shape, Variant};
use crate::device::{Kernel, Submission};
use crate::pool::Page;

/// A change keeps the tiles that see it awake for this many passes, which brings both of their generations up to date.
pub const AWAKE_PASSES: usize = 2;

/// Passes that follow each other with the same kernels.
pub struct Passes {
    pub shape: Shape,
    /// The rows of a strip, by kind of tile.
    pub strip_rows: [u32; 2],
    pub count: usize,
}

impl Passes {
    pub fn of(variant: Variant, count: usize) -> Self {
        Self { shape: variant.shape, strip_rows: [variant.strip_rows; 2], count }
    }
}

pub struct Batch {
    pub params: PlaneParams,
    /// The generation that it starts from.
    pub generation: u64,
    pub passes: Vec<Passes>,
    pub is_dense: bool,
    /// Whether no tile may sleep, because its look ahead across the seam cannot be trusted.
    pub is_sleepless: bool,
    /// A submission is cut off after this many generations of tiles.
    pub submission_work: u64,
}

#[derive(Default)]
pub struct Stepper {
    /// The parity that holds the present generation.
    pub parity: usize,
    /// The list of tiles that was made last.
    list: u32,
    /// The rule, colouring and depth of the last pass, and whether passes from parity 0 start on an odd table.
    /// Tiles may only sleep through more of the same.
    last: Option<(PlaneParams, u32, bool)>,
}

impl Stepper {
    pub fn last_depth(&self) -> Option<u32> {
        self.last.map(|(_, depth, _)| depth)
    }

    /// Has the next pass wake every tile.
    pub fn forget_sleep(&mut self) {
        self.last = None;
    }

    /// Submits all but the end of a batch, and gives the submission that holds the end.
    pub fn record<'a>(
        &mut self,
        bit_tiles: &'a BitTiles,
        batch: &Batch,
        mut submission: Submission<'a>,
    ) -> Submission<'a> {
        let records = self.plan(batch);
        bit_tiles.write_passes(FIXED_RECORDS, &records);
        let mut records = (FIXED_RECORDS..).zip(&records);

        let wake = bit_tiles.kernels.get(Program::Wake);
        let has_seam = bit_tiles.pool.pages.iter().any(|page| !page.contents.gathers.is_empty());
        let seam = has_seam.then(|| bit_tiles.kernels.get(Program::Job(TileJob::Seam, bit_tiles.cell_format)));
        let mut work = 0;
        let mut generation = batch.generation;
        for passes in &batch.passes {
            let mut steps = Vec::new();
            for (done, (index, record)) in records.by_ref().take(passes.count).enumerate() {
                let plane = done % passes.shape.passes_at_a_time() as usize;
                if steps.is_empty() || batch.params.rule.base.alternates() {
                    steps = step_kernels(bit_tiles, batch.params, passes.shape, generation);
                }
                generation += u64::from(passes.shape.depth);
                if let Some(seam) = &seam {
                    fill_ghosts(&mut submission, bit_tiles, seam, plane, index, record);
                }
                for (page, memory) in bit_tiles.live_pages() {
                    if work >= batch.submission_work {
                        submission.submit();
                        submission = bit_tiles.submission("step");
                        work = 0;
                    }
                    work += page.tiles() as u64 * u64::from(passes.shape.depth);
                    memory.bindings.set_with_plane(&mut submission, plane, record.parity as usize, index);
                    if record.listed_passes > 0 {
                        submission.dispatch_jobs(&wake, &memory.waking, memory.capacity.slots);
                    }
                    let output = memory.colour_output(plane).filter(|_| passes.shape.is_deep_colour());
                    step_page(&mut submission, page, memory, &steps, output, record);
                }
            }
        }
        submission
    }

    /// Gives a record for each pass, and moves on to the state after them.
    fn plan(&mut self, batch: &Batch) -> Vec<Pass> {
        let mut records = Vec::new();
        let mut generation = batch.generation;
        for passes in &batch.passes {
            let depth = passes.shape.depth;
            for sharing in list_lengths(passes.count, batch.is_dense) {
                // The pass before started from the other parity, `depth` generations ago.
                let at_parity_0 = generation.wrapping_sub(self.parity as u64 * u64::from(depth));
                let is_odd = batch.params.rule.base.is_odd(at_parity_0);
                let now = (batch.params, depth, is_odd);
                let wakes_all = self.last.replace(now) != Some(now) || batch.is_sleepless;
                self.list = 1 - self.list;
                for position in 0..sharing {
                    let born = |step: usize| batch.params.colouring.born(generation.wrapping_add(step as u64 + 1));
                    let born =
                        std::array::from_fn(|step| born(step).filter(|_| step < depth as usize).unwrap_or_default().0);
                    generation += u64::from(depth);
                    let listed_passes = if position == 0 { sharing as u32 } else { 0 };
                    records.push(Pass {
                        parity: self.parity as u32,
                        list: self.list,
                        strip_shifts: passes.strip_rows.map(|rows| (TILE_SIDE as u32 / rows).ilog2()),
                        group_strips: passes.shape.group_strips(),
                        depth,
                        born,
                        hue_moves: (batch.params.colouring.scheme == Scheme::Rainbow).into(),
                        wakes_all: wakes_all.into(),
                        lists_all: batch.is_dense.into(),
                        listed_passes,
                        listed_generations: listed_passes * depth,
                        ..Zeroable::zeroed()
                    });
                    self.parity = 1 - self.parity;
                }
            }
        }
        records
    }
}

/// Cuts passes into the groups that share a list of tiles.
fn list_lengths(passes: usize, is_dense: bool) -> Vec<usize> {
    match passes {
        0 => Vec::new(),
        _ if !is_dense => vec![1; passes],
        // A tile counts as awake if it was woken at any time since the last list was made. So a long
        // batch ends on a fresh list, and its report tells how many tiles are awake now.
        64.. => vec![passes - AWAKE_PASSES, AWAKE_PASSES],
        _ => vec![passes],
    }
}

/// The kernel for each kind of tile that the pool has.
fn step_kernels(bit_tiles: &BitTiles, params: PlaneParams, shape: Shape, generation: u64) -> Vec<(TileKind, Kernel)> {
    let painting = Painting::of(bit_tiles.cell_format, params.colouring.scheme);
    let (rule, is_odd) = (params.rule, params.rule.base.is_odd(generation));
    let kernel =
        |kind| (kind, bit_tiles.kernels.get(Program::Step(StepKernel { shape, kind, rule, is_odd, painting })));
    bit_tiles.kinds().into_iter().map(kernel).collect()
}

/// Every ghost is filled before any page is stepped, because colours change in place.
fn fill_ghosts(
    submission: &mut Submission<'_>,
    bit_tiles: &BitTiles,
    seam: &Kernel,
    plane: usize,
    index: usize,
    record: &Pass,
) {
    for gather in bit_tiles.pool.pages.iter().flat_map(|page| &page.contents.gathers) {
        gather.pages.set_with_plane(submission, plane, record.parity as usize, index);
        submission.dispatch_jobs(seam, &gather.list, gather.copies[usize::from(record.depth > 1)]);
    }
}

fn step_page(
    submission: &mut Submission<'_>,
    page: &Page<PageContents>,
    memory: &PageMemory,
    steps: &[(TileKind, Kernel)],
    colour_output: Option<&wgpu::BindGroup>,
    record: &Pass,
) {
    for (kind, kernel) in steps {
        let tiles = page.tiles_of(*kind);
        if tiles == 0 {
            continue;
        }
        if record.lists_all == 1 {
            let strips = tiles << record.strip_shifts[*kind as usize];
            submission.dispatch(kernel, colour_output, strips.div_ceil(record.group_strips as usize));
        } else {
            submission.dispatch_indirect(
                kernel,
                colour_output,
                &memory.dispatches,
                PageMemory::dispatch_offset(record.list, *kind),
            );
        }
    }
}

/// Compiles the kernels of these passes. Some drivers finish that only at a kernel's first dispatch,
/// so each gets one, on a page with no tiles.
pub async fn warm_up(bit_tiles: &BitTiles, params: PlaneParams, passes: &[Passes]) -> Result<()> {
    let mut empty = PageMemory::new(bit_tiles.page_setup(0), Capacity { slots: 1, ghosts: 1 }, None).await?;
    if passes.iter().any(|passes| passes.shape.is_deep_colour()) {
        empty.add_second_plane(bit_tiles.page_setup(0)).await?;
    }
    let mut submission = bit_tiles.submission("warm up");
    empty.bindings.set(&mut submission, 0, 0);
    submission.dispatch_jobs(&bit_tiles.kernels.get(Program::Wake), &empty.waking, 1);
    for &Passes { shape, .. } in passes {
        for (_, kernel) in step_kernels(bit_tiles, params, shape, 0) {
            submission.dispatch(&kernel, empty.colour_output(0).filter(|_| shape.is_deep_colour()), 1);
        }
    }
    bit_tiles.gpu().wait(submission.submit()).await
}
