//! The engine that keeps a world as tiles, on whichever store holds them.

mod atlas;
mod links;
mod store;
mod thumbnails;

pub use links::{CENTRE, Links, Piece, has_edge_tiles};
pub use store::{Outline, PATCH, Pace, Placed, Report, Slot, Slots, Store, Stretch};

use self::atlas::Atlas;
use self::thumbnails::Thumbnails;
use super::sample::THUMBNAIL_SHIFT;
use super::{Engine, Lattice, Law, Layout, Samples};
use crate::colour::Rgb;
use crate::digest::Census;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::memory::Budget;
use crate::pattern::{Block, SIDE_SHIFT};
use crate::soup::Soup;

/// Between calls, every report has been collected, so the atlas describes the cells as they are.
pub struct Tiled<S> {
    store: S,
    atlas: Atlas,
    thumbnails: Thumbnails,
    budget: Budget,
}

impl<S: Store> Tiled<S> {
    pub fn new(store: S, layout: Layout) -> Self {
        let atlas = Atlas::new(layout, store.pace().reach);
        Self { store, atlas, thumbnails: Thumbnails::default(), budget: layout.budget }
    }

    fn collect(&mut self, wait: bool) -> Result<()> {
        self.store.collect(wait, |slot, report| self.atlas.absorb(slot, report))
    }

    fn run_batches(&mut self, law: Law, generation: &mut u64, end: u64) -> Result<()> {
        let short_batch = self.store.pace().batch;
        let mut count = 0;
        while *generation < end {
            // A long batch takes the cells beyond the reach of the reports before it.
            if count > short_batch && !self.atlas.is_settled() {
                self.collect(true)?;
            }
            self.atlas.settle(&mut self.store).map_err(|error| match error {
                Error::TooLarge { .. } => Error::OutOfMemory(error.to_string()),
                error => error,
            })?;
            let left = end - *generation;
            let most = if self.atlas.covers_grid() { left } else { left.min(short_batch) };
            count = self.store.advance(law, Stretch { generation: *generation, most, left })?;
            *generation += count;
            self.collect(false)?;
        }
        Ok(())
    }

    /// Runs `fill` once the tiles for live cells in `areas` exist, or not at all.
    fn with_room(&mut self, areas: &[Rect], fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        areas.iter().for_each(|&area| self.atlas.hold(area));
        let outcome = self.atlas.settle(&mut self.store).and_then(|()| fill(self));
        areas.iter().for_each(|&area| self.atlas.let_go(area));
        outcome.and(self.collect(true))
    }
}

impl<S: Store> Engine for Tiled<S> {
    fn step(&mut self, law: Law, generation: &mut u64, count: u64) -> Result<()> {
        let outcome = self.run_batches(law, generation, *generation + count);
        self.collect(true).and(outcome)
    }

    fn warm_up(&mut self, law: Law, count: u64) -> Result<()> {
        self.store.warm_up(law, count)
    }

    fn pass_depth(&self) -> u64 {
        self.store.pass_depth()
    }

    fn sow(&mut self, soup: &Soup) -> Result<()> {
        let what = format!("a {}×{} soup", soup.area.width(), soup.area.height());
        self.budget.allow(self.atlas.tiles_for(soup.area), self.store.tile_bytes(), what)?;
        self.with_room(&[soup.area], |Self { store, atlas, .. }| {
            let places = soup.area.coarse(SIDE_SHIFT).points();
            store.sow(soup, &places.filter_map(|place| Some((atlas.slot(place)?, place))).collect::<Vec<_>>())
        })
    }

    fn write(&mut self, blocks: &[(Point, Block)]) -> Result<()> {
        let outlined = |(place, block): &(Point, Block)| Atlas::outlined(*place, Outline::around(block.bounds()));
        let areas: Vec<Rect> = blocks.iter().filter_map(outlined).collect();
        self.with_room(&areas, |Self { store, atlas, .. }| {
            let tiles: Vec<_> = blocks.iter().filter_map(|(place, block)| Some((atlas.slot(*place)?, block))).collect();
            blocks.iter().for_each(|&(place, _)| atlas.disturb(place));
            store.write(&tiles)
        })
    }

    fn occupied(&self) -> Vec<Point> {
        self.atlas.occupied().map(|(_, place)| place).collect()
    }

    fn read(&mut self, places: &[Point]) -> Result<Vec<Block>> {
        let slots: Vec<Option<Slot>> = places.iter().map(|&place| self.atlas.occupant(place)).collect();
        let mut found = self.store.read(&slots.iter().flatten().copied().collect::<Vec<_>>())?.into_iter();
        Ok(slots.iter().map(|slot| slot.and_then(|_| found.next()).unwrap_or_default()).collect())
    }

    fn population(&self) -> u64 {
        self.atlas.population()
    }

    fn census(&mut self) -> Result<Census> {
        self.store.census(&self.atlas.occupied().collect::<Vec<_>>())
    }

    fn sample(&mut self, lattice: Lattice, ink: Rgb) -> Result<Samples> {
        let tiles = self.atlas.occupied_in(lattice.places());
        if lattice.shift < THUMBNAIL_SHIFT {
            return self.store.sample(&tiles, lattice, ink);
        }
        self.thumbnails.sample(&mut self.store, &self.atlas, &tiles, lattice, ink).map(Samples::Host)
    }

    fn memory(&self) -> u64 {
        self.atlas.tile_count() * self.store.tile_bytes()
    }

    fn updates(&self) -> u64 {
        self.store.updates()
    }
}
