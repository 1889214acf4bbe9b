//! Submitting passes, and getting the tiles' reports back without making the GPU wait.

use std::collections::VecDeque;

use bytemuck::Zeroable;

use super::page::{Capacity, Kind, PASS_STRIDE, PageMemory, Pass, Status};
use super::pool::Pool;
use super::program::{Job, Program};
use super::resources::Readback;
use super::tuning::Variant;
use crate::engine::Law;
use crate::engine::tiled::{Outline, Report, Slot};
use crate::error::Result;
use crate::pattern::{AREA, SIDE};

/// A submission is cut off after this many generations of tiles, or a 16th as many with colour:
/// a fraction of a second even on a slow adapter. Desktops reset a GPU that is busy for two.
const SUBMISSION_WORK: usize = 1 << 18;

/// The statuses of some pages after a batch.
struct Pending {
    readback: Readback,
    /// Each page's number and capacity.
    pages: Vec<(usize, usize)>,
    side: usize,
    /// The mean generations of the batch's passes.
    depth: f64,
}

#[derive(Default)]
pub struct Stepper {
    /// The side that holds the present generation.
    pub side: usize,
    /// What the last pass computed. Tiles may only sleep through more of the same.
    last: Option<(Law, u32)>,
    pending: VecDeque<Pending>,
    /// By page, the sum of its tiles' versions at the last report.
    versions: Vec<u32>,
    pub updates: u64,
}

impl Stepper {
    pub fn advance(&mut self, pool: &mut Pool, law: Law, variant: Variant, generation: u64, count: u64) {
        pool.plan_gathers();
        let (deep, single) = (count / u64::from(variant.depth), count % u64::from(variant.depth));
        let variants: Vec<Variant> = (0..deep).map(|_| variant).chain((0..single).map(|_| variant.single())).collect();
        let passes = (0..).zip(&variants).map(|(index, variant): (usize, &Variant)| Pass {
            side: ((self.side + index) % 2) as u32,
            born: law.colouring.born(generation + 1 + index as u64).unwrap_or_default().0,
            rouse: (self.last.replace((law, variant.depth)) != Some((law, variant.depth))).into(),
            tiles_per_group: variant.workgroup * variant.strip_rows / SIDE as u32,
            ..Zeroable::zeroed()
        });
        let passes: Vec<Pass> = passes.collect();
        pool.gpu.queue.write_buffer(&pool.passes, 2 * PASS_STRIDE as u64, bytemuck::cast_slice(&passes));

        let (mut encoder, mut work) = (pool.gpu.encoder(), 0);
        for (index, &variant) in variants.iter().enumerate() {
            let offset = [((2 + index) * PASS_STRIDE) as u32];
            self.gather(&mut encoder, pool, offset);
            for (number, page, _) in pool.live_pages() {
                self.compute(&mut encoder, pool, number, offset, law, variant);
                work += page.tiles() * if pool.coloured { 16 } else { variant.depth as usize };
                if work >= SUBMISSION_WORK {
                    pool.gpu.submit(std::mem::replace(&mut encoder, pool.gpu.encoder()));
                    work = 0;
                }
            }
            self.side = 1 - self.side;
        }
        self.request_reports(pool, encoder, count as f64 / variants.len() as f64);
    }

    /// Every ghost is filled before any page is stepped, because colours change in place.
    fn gather(&self, encoder: &mut wgpu::CommandEncoder, pool: &Pool, offset: [u32; 1]) {
        let mut gathers = pool.live_pages().flat_map(|(_, page, _)| &page.gathers).peekable();
        if gathers.peek().is_some() {
            let kernel = pool.gpu.kernel(Program::Job(Job::Seam, pool.coloured));
            let mut pass = encoder.begin_compute_pass(&Default::default());
            for gather in gathers {
                pass.set_bind_group(0, &pool.memory(gather.source).sides[self.side], &offset);
                kernel.dispatch(&mut pass, &gather.bindings, gather.copies);
            }
        }
    }

    fn compute(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pool: &Pool,
        page: usize,
        offset: [u32; 1],
        law: Law,
        variant: Variant,
    ) {
        let memory = pool.memory(page);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &memory.sides[self.side], &offset);
        pool.gpu.kernel(Program::Wake).dispatch(&mut pass, &memory.waking, memory.capacity.slots);
        for (kind, program) in programs(pool, page, law, variant) {
            let offset = PageMemory::dispatch_offset(self.side, kind, matches!(program, Program::Paint(..)));
            pass.set_pipeline(&pool.gpu.kernel(program).pipeline);
            pass.dispatch_workgroups_indirect(&memory.dispatches, offset);
        }
    }

    /// Submits `encoder`, followed by a copy of every status.
    pub fn request_reports(&mut self, pool: &Pool, mut encoder: wgpu::CommandEncoder, depth: f64) {
        let pages: Vec<_> = pool.live_pages().map(|(number, _, memory)| (number, memory.capacity.slots)).collect();
        let staging =
            pool.gpu.staging(pages.iter().map(|&(_, slots)| slots).sum::<usize>().max(1) * size_of::<Status>());
        let mut offset = 0;
        for (_, _, memory) in pool.live_pages() {
            encoder.copy_buffer_to_buffer(&memory.status, 0, &staging, offset, memory.status.size());
            offset += memory.status.size();
        }
        let readback = Readback::start(&pool.gpu, encoder, staging);
        self.pending.push_back(Pending { readback, pages, side: self.side, depth });
    }

    /// Unless told to wait, leaves the newest batch running.
    pub fn collect(&mut self, pool: &Pool, wait: bool, mut visit: impl FnMut(Slot, Report)) -> Result<()> {
        self.versions.resize(pool.pages.len(), 0);
        let due = self.pending.len().saturating_sub(usize::from(!wait));
        for Pending { readback, pages, side, depth } in self.pending.drain(..due) {
            readback.finish(&pool.gpu, |mut statuses: &[Status]| {
                let mut versions = vec![0u32; pool.pages.len()];
                for (number, slots) in pages {
                    let page = statuses.split_off(..slots).unwrap_or_default();
                    for (slot, status) in ((number * pool.page_slots) as Slot..).zip(page) {
                        let (packed, version) = (status.reports[side], status.version);
                        visit(slot, Report { outline: Outline(packed as u8), population: packed >> 8, version });
                        versions[number] = versions[number].wrapping_add(version);
                    }
                    let passes = versions[number].wrapping_sub(self.versions[number]).cast_signed().max(0);
                    self.updates += (f64::from(passes) * depth) as u64 * AREA as u64;
                }
                self.versions = versions;
            })?;
        }
        Ok(())
    }
}

/// What a pass runs on a page's awake tiles.
fn programs(pool: &Pool, page: usize, law: Law, variant: Variant) -> impl Iterator<Item = (Kind, Program)> {
    let kinds = [Kind::Inner, Kind::Edge].into_iter().filter(move |&kind| pool.pages[page].has(kind));
    kinds.flat_map(move |kind| {
        let paint = pool.coloured.then_some(Program::Paint(kind, law.rule, law.colouring.scheme));
        [Program::Step(kind, law.rule, variant)].into_iter().chain(paint).map(move |program| (kind, program))
    })
}

/// Compiles the kernels for a step of `count` generations. Some drivers finish that only at a kernel's
/// first dispatch, so each gets one on a queue that is empty.
pub fn warm_up(pool: &Pool, law: Law, variant: Variant, count: u64) {
    let depth = u64::from(variant.depth);
    let variants = [(variant, count >= depth), (variant.single(), !count.is_multiple_of(depth))];
    let Ok(idle) = PageMemory::new(&pool.gpu, Capacity { slots: 1, ghosts: 1 }, pool.coloured, &pool.passes, None)
    else {
        return;
    };
    let mut encoder = pool.gpu.encoder();
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_bind_group(0, &idle.sides[0], &[0]);
    pool.gpu.kernel(Program::Wake).dispatch(&mut pass, &idle.waking, 1);
    for (variant, _) in variants.into_iter().filter(|&(_, is_needed)| is_needed) {
        for (_, program) in pool.live_pages().flat_map(|(page, ..)| programs(pool, page, law, variant)) {
            pass.set_pipeline(&pool.gpu.kernel(program).pipeline);
            pass.dispatch_workgroups(1, 1, 1);
        }
    }
    drop(pass);
    // A failure here will show again in the step.
    _ = pool.gpu.wait(pool.gpu.submit(encoder));
}
