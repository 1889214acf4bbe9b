//! The store that keeps tiles in main memory and steps them with vector instructions on every core.

mod kernel;
mod machine;
mod paint;
mod pass;
mod sleep;
mod surroundings;

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

pub use machine::Cpu;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::pass::{Desk, Job, Pass, report};
use self::sleep::Wakefulness;
use self::surroundings::MARGIN;
use super::sample::{Thumbnail, sample_block, thumbnail};
use super::tiled::{Links, Pace, Placed, Report, Slot, Slots, Store};
use super::{Lattice, Law, Layout, Samples};
use crate::colour::Rgb;
use crate::digest::Census;
use crate::error::Result;
use crate::pattern::{AREA, Block, Rows, SIDE};
use crate::soup::Soup;

/// With fewer tiles than this, handing them to other threads costs more than it saves.
const FEWEST_SHARED: usize = 24;

static NO_ROWS: Rows = [0; SIDE];
static NO_COLOURS: Plane = [const { AtomicU32::new(0) }; AREA];

thread_local! {
    static DESK: RefCell<Box<Desk>> = RefCell::new(Box::new(Desk::EMPTY));
}

type Plane = [AtomicU32; AREA];

/// A slot that is not in use has no links.
#[derive(Default)]
struct Tile {
    /// Absent until the side is first written, and while a pass is writing it.
    sides: [Option<Box<Rows>>; 2],
    colours: Option<Box<Plane>>,
    links: Option<Links>,
    reports: [Report; 2],
    version: u32,
    /// The last pass in which its cells changed.
    changed_in: u64,
}

/// The present generation, as threads share it.
struct Tiles<'a> {
    tiles: &'a [Tile],
    side: usize,
    coloured: bool,
}

impl Tiles<'_> {
    fn rows(&self, slot: Slot) -> &Rows {
        self.tiles[slot as usize].sides[self.side].as_deref().unwrap_or(&NO_ROWS)
    }

    fn colours(&self, slot: Slot) -> &Plane {
        self.tiles[slot as usize].colours.as_deref().unwrap_or(&NO_COLOURS)
    }

    fn links(&self, slot: Slot) -> &Links {
        self.tiles[slot as usize].links.as_ref().expect("only linked tiles are stepped")
    }

    fn coloured(&self) -> bool {
        self.coloured
    }

    fn block(&self, slot: Slot) -> Block {
        let mut block = Block { rows: Box::new(*self.rows(slot)), colours: None };
        if self.coloured {
            let plane = self.colours(slot);
            (0..SIDE).for_each(|y| block.add_row(y, block.rows[y], |x| Rgb(plane[y * SIDE + x].load(Relaxed))));
        }
        block
    }
}

impl Tile {
    fn fill(&mut self, side: usize, block: &Block) {
        if let Some(plane) = &self.colours {
            block.cells().for_each(|(x, y, colour)| plane[y * SIDE + x].store(colour.0, Relaxed));
        }
        self.sides[side] = Some(block.rows.clone());
        self.record(side, report(&block.rows));
    }

    fn record(&mut self, side: usize, report: Report) {
        self.reports[side] = report;
        self.version = self.version.wrapping_add(1);
    }
}

pub struct CpuStore {
    cpu: Arc<Cpu>,
    coloured: bool,
    slots: Slots,
    /// By slot. Slot 0 stays empty.
    tiles: Vec<Tile>,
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
        let (slots, wakefulness, seamed, unreported) = Default::default();
        let (coloured, tiles) = (layout.coloured, vec![Tile::default()]);
        Self {
            cpu,
            coloured,
            slots,
            tiles,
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

    fn run(&mut self, pass: Pass) {
        if self.last.replace((pass.law, pass.depth)) != Some((pass.law, pass.depth)) {
            self.in_use().into_iter().for_each(|slot| self.wakefulness.stir(slot));
        }
        let mut jobs = self.take_jobs();
        // Going to and fro starts each pass on the tiles that are still in the cache.
        if self.side == 1 {
            jobs.reverse();
        }
        let tiles = self.present();
        let work = |jobs: &mut [Job]| {
            DESK.with_borrow_mut(|desk| jobs.iter_mut().for_each(|job| pass.run(self.cpu.level, &tiles, desk, job)));
        };
        if jobs.len() < FEWEST_SHARED {
            work(&mut jobs);
        } else {
            self.cpu.threads.install(|| jobs.par_chunks_mut(4).for_each(work));
        }
        self.updates += (jobs.len() * pass.depth * AREA) as u64;
        self.finish(jobs);
    }

    fn take_jobs(&mut self) -> Vec<Job> {
        let jobs = self.wakefulness.next_pass().into_iter().filter_map(|slot| {
            let tile = Some(&mut self.tiles[slot as usize]).filter(|tile| tile.links.is_some())?;
            let output = tile.sides[1 - self.side].take().unwrap_or_else(bytemuck::zeroed_box);
            Some(Job { slot, output, report: Report::default(), watchers: 0 })
        });
        jobs.collect()
    }

    fn finish(&mut self, jobs: Vec<Job>) {
        (self.side, self.passes) = (1 - self.side, self.passes + 1);
        for Job { slot, output, report, watchers } in jobs {
            let tile = &mut self.tiles[slot as usize];
            tile.sides[self.side] = Some(output);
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
        Pace { margin: self.pass_depth().max(2) as i64, batch: MARGIN as u64, reach: MARGIN as i64 }
    }

    /// Colours are updated in place, so they allow only one generation a pass.
    fn pass_depth(&self) -> u64 {
        if self.coloured { 1 } else { MARGIN as u64 }
    }

    fn tile_bytes(&self) -> u64 {
        Block::bytes(self.coloured) + Block::bytes(false) + size_of::<Tile>() as u64
    }

    fn allocate(&mut self, _near: Option<Slot>) -> Slot {
        let slot = self.slots.allocate();
        self.tiles.resize_with(self.slots.capacity(), Tile::default);
        self.tiles[slot as usize].colours = self.coloured.then(bytemuck::zeroed_box);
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

    fn advance(&mut self, law: Law, mut generation: u64, count: u64) -> Result<()> {
        let (end, side) = (generation + count, self.side);
        let (cpu, is_shared) = (self.cpu.clone(), self.wakefulness.count() >= FEWEST_SHARED);
        let mut run_passes = || {
            while generation < end {
                let depth = (self.pass_depth().min(end - generation) & !1).max(1);
                generation += depth;
                self.run(Pass { law, depth: depth as usize, generation });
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
        Ok(())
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
