//! Which tiles exist: those near live cells, and no others.

use rustc_hash::{FxHashMap, FxHashSet};

use super::links::{Links, places_near};
use super::store::{Outline, Placed, Report, Slot, Store};
use crate::engine::Layout;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::pattern::{SIDE_SHIFT, block_rect};

/// Tiles are made and linked this many at a time, which bounds the memory for doing so.
const CHUNK: usize = 1 << 14;

#[derive(Default)]
struct Site {
    /// How many areas of live cells are within reach.
    holds: u32,
    slot: Option<Slot>,
}

#[derive(Clone, Copy, Default)]
struct Tile {
    place: Point,
    /// Tells this tile from the others that its slot has held.
    serial: u32,
    /// All zero for a slot that is not in use.
    report: Report,
}

pub struct Atlas {
    layout: Layout,
    reach: i64,
    sites: FxHashMap<Point, Site>,
    /// By slot.
    tiles: Vec<Tile>,
    population: u64,
    /// Sites whose holds have reached or left zero since the last `settle`.
    unsettled: Vec<Point>,
    /// Sites around which tiles have changed.
    unlinked: Vec<Point>,
    held: u64,
}

impl Atlas {
    pub fn new(layout: Layout, reach: i64) -> Self {
        let (sites, tiles, unsettled, unlinked) = Default::default();
        Self { layout, reach, sites, tiles, population: 0, unsettled, unlinked, held: 0 }
    }

    pub fn population(&self) -> u64 {
        self.population
    }

    pub fn tile_count(&self) -> u64 {
        self.held
    }

    pub fn slot(&self, place: Point) -> Option<Slot> {
        self.sites.get(&place)?.slot
    }

    /// Stays the same for as long as the cells in a slot do.
    pub fn version(&self, slot: Slot) -> [u32; 2] {
        let tile = &self.tiles[slot as usize];
        [tile.serial, tile.report.version]
    }

    /// The slot at `place`, if it has live cells.
    pub fn occupant(&self, place: Point) -> Option<Slot> {
        self.slot(place).filter(|&slot| self.tiles[slot as usize].report.population > 0)
    }

    pub fn occupied(&self) -> impl Iterator<Item = Placed> {
        (0..).zip(&self.tiles).filter(|(_, tile)| tile.report.population > 0).map(|(slot, tile)| (slot, tile.place))
    }

    /// The tiles with live cells among `places`, at the cost of the smaller of the two.
    pub fn occupied_in(&self, places: Rect) -> Vec<Placed> {
        if places.area() < self.held {
            places.points().filter_map(|place| Some((self.occupant(place)?, place))).collect()
        } else {
            self.occupied().filter(|&(_, place)| places.contains(place)).collect()
        }
    }

    /// Asks for the tiles within reach of `area`, until `let_go`.
    pub fn hold(&mut self, area: Rect) {
        for place in places_near(self.layout.grid, area, self.reach) {
            let site = self.sites.entry(place).or_default();
            site.holds += 1;
            if site.holds == 1 {
                self.held += 1;
                self.unsettled.push(place);
            }
        }
    }

    pub fn let_go(&mut self, area: Rect) {
        for place in places_near(self.layout.grid, area, self.reach) {
            let site = self.sites.entry(place).or_default();
            site.holds -= 1;
            if site.holds == 0 {
                self.held -= 1;
                self.unsettled.push(place);
            }
        }
    }

    /// The cells that an outline stands for.
    pub fn outlined(place: Point, outline: Outline) -> Option<Rect> {
        Some(outline.bounds()?.moved(block_rect(place).min))
    }

    #[inline]
    pub fn absorb(&mut self, slot: Slot, report: Report) {
        let Some(tile) = self.tiles.get_mut(slot as usize) else { return };
        let (place, old) = (tile.place, std::mem::replace(&mut tile.report, report));
        self.population = self.population + u64::from(report.population) - u64::from(old.population);
        if report.outline != old.outline {
            Self::outlined(place, report.outline).into_iter().for_each(|area| self.hold(area));
            Self::outlined(place, old.outline).into_iter().for_each(|area| self.let_go(area));
        }
    }

    /// Has the tiles around `place` linked again, and so woken, by the next `settle`.
    pub fn disturb(&mut self, place: Point) {
        self.unlinked.push(place);
    }

    pub fn is_settled(&self) -> bool {
        self.unsettled.is_empty() && self.unlinked.is_empty()
    }

    /// Whether every tile of a bounded grid exists, so that no other can be needed.
    pub fn covers_grid(&self) -> bool {
        self.layout.grid.rect().is_some_and(|grid| grid.coarse(SIDE_SHIFT).area() == self.held)
    }

    /// Makes the store hold exactly the tiles that are asked for. After an error, no cell is lost,
    /// but nothing may be stepped until this has succeeded.
    pub fn settle(&mut self, store: &mut impl Store) -> Result<()> {
        if self.is_settled() {
            return Ok(());
        }
        self.layout.budget.allow(self.held, store.tile_bytes(), "the world")?;
        let mut places = std::mem::take(&mut self.unsettled);
        // Squares of 64×64 tiles, so that a page gets a compact region and a short seam. Within them,
        // columns from the bottom up, in which order the CPU steps tiles fastest.
        places.sort_unstable_by_key(|place| (place.y >> 6, place.x >> 6, place.x, -place.y));
        places.dedup();
        let (wanted, unwanted): (Vec<_>, Vec<_>) = places.into_iter().partition(|place| self.sites[place].holds > 0);
        unwanted.into_iter().for_each(|place| self.remove(place, store));
        wanted.into_iter().for_each(|place| self.add(place, store));
        store.reserve()?;
        self.link(store)
    }

    fn remove(&mut self, place: Point, store: &mut impl Store) {
        if let Some(slot) = self.sites.remove(&place).and_then(|site| site.slot) {
            store.release(slot);
            self.disturb(place);
        }
    }

    fn add(&mut self, place: Point, store: &mut impl Store) {
        if self.slot(place).is_none() {
            let slot =
                store.allocate(Point::AXES.iter().flat_map(|&a| [place - a, place + a]).find_map(|p| self.slot(p)));
            self.sites.entry(place).or_default().slot = Some(slot);
            self.tiles.resize(self.tiles.len().max(slot as usize + 1), Tile::default());
            let tile = &mut self.tiles[slot as usize];
            *tile = Tile { place, serial: tile.serial.wrapping_add(1), report: Report::default() };
            self.disturb(place);
        }
    }

    fn link<S: Store>(&mut self, store: &mut S) -> Result<()> {
        let (grid, margin) = (self.layout.grid, store.pace().margin);
        let near = self.unlinked.iter().flat_map(|&place| places_near(grid, block_rect(place), margin));
        let near: FxHashSet<Point> = near.collect();
        let tiles: Vec<Placed> = near.into_iter().filter_map(|place| Some((self.slot(place)?, place))).collect();
        for chunk in tiles.chunks(CHUNK) {
            let links = |&(slot, place): &Placed| {
                (slot, Links::new(grid, place, margin, |place| self.slot(place), |other| store.can_link(slot, other)))
            };
            store.link(chunk.iter().map(links).collect())?;
        }
        self.unlinked.clear();
        Ok(())
    }

    /// The number of tiles that holding `area` takes, without taking them.
    pub fn tiles_for(&self, area: Rect) -> u64 {
        self.layout.grid.clip(area.grown(self.reach)).map_or(0, |area| area.coarse(SIDE_SHIFT).area())
    }
}
