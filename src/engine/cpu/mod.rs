//! The store that keeps tiles in main memory and steps them with vector instructions on every core.

mod canvas;
mod cells;
mod cone;
mod kernel;
mod machine;
mod mixer;
mod pass;
mod plane;
mod sleep;
mod surroundings;
mod tile;

use std::cell::RefCell;
use std::sync::Arc;

pub use machine::Cpu;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::pass::{Desk, Job, Pass};
use self::plane::{Plane, Spares};
use self::sleep::Wakefulness;
use self::surroundings::MARGIN;
use self::tile::{Tile, Tiles};
use super::sample::{Thumbnail, sample_block, thumbnail};
use super::tiled::{Links, PATCH, Pace, Placed, Report, Slot, Slots, Store, Stretch};
use super::{Lattice, Law, Layout, Samples};
use crate::colour::Rgb;
use crate::digest::Census;
use crate::error::Result;
use crate::pattern::{Block, SIDE};
use crate::soup::Soup;

/// With fewer tiles than this, handing them to other threads costs more than it saves.
const FEWEST_SHARED: usize = 24;

thread_local! {
    static DESK: RefCell<Box<Desk>> = RefCell::new(bytemuck::zeroed_box());
}

pub struct CpuStore {
    cpu: Arc<Cpu>,
    coloured: bool,
    slots: Slots,
    /// By slot. Slot 0 stays empty.
    tiles: Vec<Tile>,
    spares: Spares,
    side: usize,
    passes: u64,
    wakefulness: Wakefulness,
    /// The tiles that read pieces of others, which do not know to wake them.
    seamed: FxHashSet<Slot>,
    /// What the last pass computed. Tiles may only sleep through more of the same.
    last: Option<(Law, usize)>,
    unreported: Vec<Slot>,
    updates: u64,
}

impl CpuStore {
    pub fn new(cpu: Arc<Cpu>, layout: Layout) -> Self {
        let (slots, spares, wakefulness, seamed, unreported) = Default::default();
        let (coloured, tiles) = (layout.coloured, vec![Tile::default()]);
        Self {
            cpu,
            coloured,
            slots,
            tiles,
            spares,
            side: 0,
            passes: 0,
            wakefulness,
            seamed,
            last: None,
            unreported,
            updates: 0,
        }
    }

    fn present(&self) -> Tiles<'_> {
        Tiles { tiles: &self.tiles, side: self.side, coloured: self.coloured }
    }

    fn in_use(&self) -> Vec<Slot> {
        (0..).zip(&self.tiles).filter(|(_, tile)| tile.links.is_some()).map(|(slot, _)| slot).collect()
    }

    /// Makes something of each item's tile, on all threads.
    fn each<I: Sync, T: Send>(
        &self,
        items: &[I],
        slot: fn(&I) -> Slot,
        make: impl Fn(&I, Block) -> T + Sync,
    ) -> Vec<T> {
        let tiles = self.present();
        self.cpu.threads.install(|| items.par_iter().map(|item| make(item, tiles.block(slot(item)))).collect())
    }

    fn run(&mut self, law: Law, generation: u64, depth: usize) {
        if self.last.replace((law, depth)) != Some((law, depth)) {
            self.in_use().into_iter().for_each(|slot| self.wakefulness.stir(slot));
        }
        let mut jobs = self.take_jobs();
        let pass = Pass { level: self.cpu.level, tiles: &self.present(), spares: &self.spares, law, depth, generation };
        let work = |jobs: &mut [Job]| DESK.with_borrow_mut(|desk| pass.run(desk, jobs));
        if jobs.len() < FEWEST_SHARED {
            work(&mut jobs);
        } else {
            // Longer runs relay more, and shorter ones are shared out more evenly.
            let run = (jobs.len() / (8 * self.cpu.threads.current_num_threads())).clamp(4, 16);
            self.cpu.threads.install(|| jobs.par_chunks_mut(run).for_each(work));
        }
        self.updates += jobs.iter().map(|job| (job.rows * SIDE * depth) as u64).sum::<u64>();
        self.spares.keep(jobs.len());
        self.finish(jobs);
    }

    fn take_jobs(&mut self) -> Vec<Job> {
        let jobs = self.wakefulness.next_pass().into_iter().filter_map(|slot| {
            let links = self.tiles[slot as usize].links.as_ref()?;
            let sources = links.around.into_iter().chain(links.seam.iter().map(|piece| Some(piece.source)));
            let planes = sources.map(|slot| self.tiles[slot? as usize].colours.clone());
            let sources = if self.coloured { planes.collect() } else { Vec::new() };
            let output = self.tiles[slot as usize].sides[1 - self.side].take();
            Some(Job { slot, output, sources, colours: None, report: Report::default(), watchers: 0, rows: 0 })
        });
        let jobs: Vec<Job> = jobs.collect();
        jobs.iter().for_each(|job| self.tiles[job.slot as usize].colours = None);
        jobs
    }

    fn finish(&mut self, jobs: Vec<Job>) {
        (self.side, self.passes) = (1 - self.side, self.passes + 1);
        for Job { slot, output, colours, report, watchers, .. } in jobs {
            let tile = &mut self.tiles[slot as usize];
            (tile.sides[self.side], tile.colours) = (output, colours);
            tile.record(self.side, report);
            self.unreported.push(slot);
            if watchers != 0 {
                tile.changed_in = self.passes;
                let around = tile.links.iter().flat_map(|links| links.around).enumerate();
                let watching = around.filter_map(|(direction, slot)| slot.filter(|_| watchers >> direction & 1 == 1));
                watching.for_each(|slot| self.wakefulness.stir(slot));
            }
        }
        for &slot in &self.seamed {
            let mut pieces = self.tiles[slot as usize].links.iter().flat_map(|links| &links.seam);
            if pieces.any(|piece| self.tiles[piece.source as usize].changed_in == self.passes) {
                self.wakefulness.stir(slot);
            }
        }
    }
}

impl Store for CpuStore {
    fn pace(&self) -> Pace {
        // Outlines are so coarse that a shorter reach would save no tiles.
        Pace { margin: MARGIN as i64, batch: PATCH as u64, reach: PATCH as i64 }
    }

    fn pass_depth(&self) -> u64 {
        MARGIN as u64
    }

    fn tile_bytes(&self) -> u64 {
        // With a third more colours, for the tiles that a pass has two planes of.
        let colours = if self.coloured { size_of::<Plane>() * 4 / 3 } else { 0 };
        2 * Block::bytes(false) + (colours + size_of::<Tile>()) as u64
    }

    fn allocate(&mut self, _near: Option<Slot>) -> Slot {
        let slot = self.slots.allocate();
        self.tiles.resize_with(self.slots.capacity(), Tile::default);
        slot
    }

    fn release(&mut self, slot: Slot) {
        self.tiles[slot as usize] = Tile::default();
        self.seamed.remove(&slot);
        self.slots.release(slot);
    }

    fn can_link(&self, _: Slot, _: Slot) -> bool {
        true
    }

    fn reserve(&mut self) -> Result<()> {
        Ok(())
    }

    fn link(&mut self, tiles: Vec<(Slot, Links)>) -> Result<()> {
        for (slot, links) in tiles {
            _ = if links.seam.is_empty() { self.seamed.remove(&slot) } else { self.seamed.insert(slot) };
            self.tiles[slot as usize].links = Some(links);
            self.wakefulness.stir(slot);
        }
        Ok(())
    }

    fn advance(&mut self, law: Law, stretch: Stretch) -> Result<u64> {
        let count = stretch.most.min(self.pace().batch);
        let mut generation = stretch.generation;
        let (end, side) = (generation + count, self.side);
        let (cpu, is_shared) = (self.cpu.clone(), self.wakefulness.count() >= FEWEST_SHARED);
        let mut run_passes = || {
            while generation < end {
                let depth = (self.pass_depth().min(end - generation) & !1).max(1);
                self.run(law, generation, depth as usize);
                generation += depth;
            }
        };
        // Entering the pool once saves waking its threads for every pass.
        if is_shared {
            cpu.threads.install(run_passes)
        } else {
            run_passes()
        }
        // A sleeping blinker has another report on its other side.
        if self.side != side && self.last == Some((law, 1)) {
            self.unreported = self.in_use();
        }
        Ok(count)
    }

    fn collect(&mut self, _wait: bool, mut visit: impl FnMut(Slot, Report)) -> Result<()> {
        for slot in self.unreported.drain(..) {
            let tile = &self.tiles[slot as usize];
            visit(slot, Report { version: tile.version, ..tile.reports[self.side] });
        }
        Ok(())
    }

    fn side(&self) -> usize {
        self.side
    }

    fn sow(&mut self, soup: &Soup, tiles: &[Placed]) -> Result<()> {
        let mut places = vec![None; self.tiles.len()];
        tiles.iter().for_each(|&(slot, place)| places[slot as usize] = Some(place));
        let sown = self.tiles.par_iter_mut().zip(places).filter_map(|(tile, place)| Some((tile, place?)));
        self.cpu.threads.install(|| sown.for_each(|(tile, place)| tile.fill(self.side, &soup.block(place))));
        self.unreported.extend(tiles.iter().map(|&(slot, _)| slot));
        Ok(())
    }

    fn write(&mut self, tiles: &[(Slot, &Block)]) -> Result<()> {
        for &(slot, block) in tiles {
            self.tiles[slot as usize].fill(self.side, block);
            self.unreported.push(slot);
        }
        Ok(())
    }

    fn read(&mut self, slots: &[Slot]) -> Result<Vec<Block>> {
        Ok(self.each(slots, |&slot| slot, |_, block| block))
    }

    fn census(&mut self, tiles: &[Placed]) -> Result<Census> {
        Ok(self.each(tiles, |tile| tile.0, |tile, block| Census::of(tile.1, &block)).into_iter().sum())
    }

    fn sample(&mut self, tiles: &[Placed], lattice: Lattice, ink: Rgb) -> Result<Samples> {
        let (present, mut samples) = (self.present(), lattice.blank());
        let bands: Vec<_> = lattice.bands(&mut samples).collect();
        self.cpu.threads.install(|| {
            bands.into_par_iter().for_each(|(band, samples)| {
                for &(slot, place) in tiles.iter().filter(|tile| tile.1.y == band.places().min.y) {
                    sample_block(place, &present.block(slot), band, ink, samples);
                }
            });
        });
        Ok(Samples::Host(samples))
    }

    fn thumbnails(&mut self, slots: &[Slot], ink: Rgb) -> Result<Vec<Thumbnail>> {
        Ok(self.each(slots, |&slot| slot, |_, block| thumbnail(&block, ink)))
    }

    fn updates(&self) -> u64 {
        self.updates
    }
}
