//! Learning what has become of the tiles, without making the GPU wait for the host.
//!
//! `shaders/report.wgsl` lists the tiles that have news. A report is asked for with a batch and collected
//! later, while the next batch runs, so there are two lists that take turns.

use std::collections::VecDeque;

use teralife_core::error::{Error, Result};
use teralife_engine::tiled::{OccupancyMask, Report, Slot};

use super::program::Program;
use super::records::{Change, Changes};
use super::tiles::BitTiles;
use crate::device::{Readback, Submission};
use crate::throttle::BatchStart;

/// The length of a list is not known when its copy is recorded, so the copy takes twice as many changes
/// as last time, within these bounds. A longer list costs further copies.
const CHANGES_COPIED: std::ops::RangeInclusive<usize> = 1 << 12..=1 << 18;

/// How much a report must tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Everything that has changed, as is needed after a step or an edit.
    Full,
    /// Only changed occupancy masks, which are enough to make and free tiles in the middle of a step.
    Occupancy,
}

#[derive(Clone)]
struct ChangeList {
    buffer: wgpu::Buffer,
    bindings: wgpu::BindGroup,
    capacity: usize,
}

struct Pending {
    readback: Readback,
    list: ChangeList,
    detail: Detail,
    batch: Option<BatchStart>,
}

/// What a report tells of the whole pool.
#[derive(Clone, Copy)]
pub struct PoolReport {
    pub sleeping: usize,
    /// The work of the batch that it followed.
    pub tile_generations: u64,
    /// It is absent if it followed an edit.
    pub batch: Option<BatchStart>,
}

#[derive(Default)]
pub struct Reports {
    /// The next to be filled is at the front.
    lists: VecDeque<ChangeList>,
    pending: VecDeque<Pending>,
    /// The length of the last report at each detail.
    last_lengths: [usize; 2],
    /// Whether the newest report left news out.
    is_partial: bool,
}

fn list_bytes(changes: usize) -> usize {
    size_of::<Changes>() + changes * size_of::<Change>()
}

impl Reports {
    /// Makes room for news of every tile in the pool.
    pub async fn reserve(&mut self, bit_tiles: &BitTiles) -> Result<()> {
        if self.lists.front().is_some_and(|list| list.capacity >= bit_tiles.count()) {
            return Ok(());
        }
        let gpu = bit_tiles.gpu();
        let largest = gpu.device.limits().max_storage_buffer_binding_size as usize;
        let most = (largest - size_of::<Changes>()) / size_of::<Change>();
        if bit_tiles.count() > most {
            return Err(Error::GpuFull(format!("{} can keep track of at most {most} tiles", gpu.name())));
        }
        let capacity = (bit_tiles.count() * 5 / 4).clamp(*CHANGES_COPIED.start(), most);
        let layout = bit_tiles.kernels.get(Program::Report(bit_tiles.planes())).own_layout;
        let list = || {
            let buffer = gpu.storage("changes", list_bytes(capacity));
            ChangeList { bindings: gpu.bind("report", &layout, &[buffer.as_entire_binding()]), buffer, capacity }
        };
        self.lists = gpu.allocating(|| [list(), list()]).await?.into();
        Ok(())
    }

    /// Begins a submission that `request` can end.
    pub fn begin<'a>(&self, bit_tiles: &'a BitTiles, label: &'static str) -> Submission<'a> {
        let mut submission = bit_tiles.submission(label);
        if let Some(list) = self.lists.front() {
            submission.encoder().clear_buffer(&list.buffer, 0, Some(size_of::<Changes>() as u64));
        }
        submission
    }

    /// Adds a report on `parity` to `submission`, and submits it.
    pub fn request(
        &mut self,
        bit_tiles: &BitTiles,
        mut submission: Submission<'_>,
        parity: usize,
        detail: Detail,
        batch: Option<BatchStart>,
    ) {
        debug_assert!(self.pending.len() < 2, "a list must be collected before it is filled again");
        let Some(list) = self.lists.front().cloned() else { return };
        self.lists.rotate_left(1);
        let kernel = bit_tiles.kernels.get(Program::Report(bit_tiles.planes()));
        for (_, memory) in bit_tiles.live_pages() {
            memory.bindings.set(&mut submission, parity, 2 * detail as usize + parity);
            submission.dispatch_jobs(&kernel, &list.bindings, memory.capacity.slots);
        }
        let expected = (2 * self.last_lengths[detail as usize]).clamp(*CHANGES_COPIED.start(), *CHANGES_COPIED.end());
        let bytes = list_bytes(expected.min(list.capacity)) as u64;
        let readback = submission.request(&list.buffer, 0..bytes);
        self.pending.push_back(Pending { readback, list, detail, batch });
        self.is_partial = detail == Detail::Occupancy;
    }

    pub fn pending(&self) -> usize {
        self.pending.len()
    }

    pub fn is_partial(&self) -> bool {
        self.is_partial
    }

    /// Waits until the GPU has done all that it was given.
    pub async fn wait(&self, bit_tiles: &BitTiles) -> Result<()> {
        match self.pending.back() {
            Some(newest) => bit_tiles.gpu().wait(newest.readback.submission.clone()).await,
            None => Ok(()),
        }
    }

    /// Waits for the oldest report, if there is one, and passes on its news.
    pub async fn collect(
        &mut self,
        bit_tiles: &BitTiles,
        visit: &mut impl FnMut(Slot, Report),
    ) -> Result<Option<PoolReport>> {
        let Some(Pending { readback, list, detail, batch }) = self.pending.pop_front() else { return Ok(None) };
        let gpu = bit_tiles.gpu();
        let mut pass_on = |changes: &[Change]| {
            for &Change { slot, count, marks, version } in changes {
                let occupancy = OccupancyMask(count as u8);
                visit(slot, Report { occupancy, populations: [count >> 8; 2], marks: [marks; 2], version });
            }
            changes.len()
        };
        let (head, mut done) = readback
            .finish(gpu, |bytes: &[u8]| {
                let (head, changes) = bytes.split_at(size_of::<Changes>());
                let head: Changes = *bytemuck::from_bytes(head);
                let changes: &[Change] = bytemuck::cast_slice(changes);
                (head, pass_on(&changes[..changes.len().min(head.length as usize)]))
            })
            .await?;

        let length = (head.length as usize).min(list.capacity);
        while done < length {
            let end = length.min(done + CHANGES_COPIED.end());
            let range = list_bytes(done) as u64..list_bytes(end) as u64;
            done += bit_tiles.submission("more changes").request(&list.buffer, range).finish(gpu, &mut pass_on).await?;
        }
        self.last_lengths[detail as usize] = length;
        Ok(Some(PoolReport { sleeping: head.sleeping as usize, tile_generations: head.tile_generations.into(), batch }))
    }
}
