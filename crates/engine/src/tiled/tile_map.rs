//! Which tiles exist: those near live cells, and no others.

use rustc_hash::{FxHashMap, FxHashSet};
use teralife_core::error::Result;
use teralife_core::geometry::{Point, Rect, TileCoord};
use teralife_core::memory::{Claim, Ledger};
use teralife_core::pattern::{SIDE_SHIFT, block_rect};
use teralife_core::soup::Soup;

use super::links::{Links, coords_near};
use super::store::{OccupancyMask, Report, Slot, SlotAndCoord, Store};
use crate::EngineConfig;

/// Tiles are made and linked this many at a time, which bounds the memory for doing so.
const CHUNK: usize = 1 << 12;
/// What a tile takes outside its store: its site, its thumbnails, and its places in lists.
const BOOKKEEPING_BYTES: u64 = 384;

#[derive(Default)]
struct Site {
    /// How many areas of live cells are within reach.
    references: u32,
    slot: Option<Slot>,
}

#[derive(Clone, Copy, Default)]
struct Tile {
    coord: TileCoord,
    /// Tells this tile from the others that its slot has held.
    serial: u32,
    /// All zero for a slot that is not in use.
    report: Report,
    seam_bytes: u32,
}

pub struct TileMap {
    config: EngineConfig,
    reach: i64,
    sites: FxHashMap<TileCoord, Site>,
    /// The tiles, by slot.
    tiles: Vec<Tile>,
    /// The store's parity at the last reports.
    pub parity: usize,
    /// The populations, by parity.
    populations: [u64; 2],
    marks: [u64; 2],
    /// Sites whose references have reached or left zero since the last `sync`.
    unsynced: Vec<TileCoord>,
    /// Sites around which tiles have changed.
    dirty: Vec<TileCoord>,
    retained: u64,
    seam_bytes: u64,
    /// These are for the tiles that the store holds and their seams, in the host's memory and in any card's.
    claim: Claim,
    card_claim: Claim,
}

/// What a tile takes of the host's memory, and of a card's.
fn tile_bytes(store: &impl Store) -> [u64; 2] {
    let on_card = if store.is_on_a_card() { store.tile_bytes() } else { 0 };
    [BOOKKEEPING_BYTES + store.tile_bytes() - on_card, on_card]
}

impl TileMap {
    pub fn new(config: EngineConfig, reach: i64, ledger: &Ledger) -> Self {
        Self {
            config,
            reach,
            sites: FxHashMap::default(),
            tiles: Vec::new(),
            parity: 0,
            populations: [0; 2],
            marks: [0; 2],
            unsynced: Vec::new(),
            dirty: Vec::new(),
            retained: 0,
            seam_bytes: 0,
            claim: ledger.empty_claim(),
            card_claim: ledger.card().empty_claim(),
        }
    }

    pub fn population(&self) -> u64 {
        self.populations[self.parity] - self.marks()
    }

    pub fn marks(&self) -> u64 {
        self.marks[self.parity]
    }

    pub fn tile_count(&self) -> u64 {
        self.retained
    }

    /// Whether it has never had a tile.
    pub fn is_new(&self) -> bool {
        self.tiles.is_empty()
    }

    pub fn slot(&self, coord: TileCoord) -> Option<Slot> {
        self.sites.get(&coord)?.slot
    }

    /// Stays the same for as long as the cells in a slot do.
    pub fn version(&self, slot: Slot) -> [u32; 2] {
        let tile = &self.tiles[slot as usize];
        [tile.serial, tile.report.version]
    }

    /// The slot at `coord`, if it has live cells.
    pub fn occupant(&self, coord: TileCoord) -> Option<Slot> {
        self.slot(coord).filter(|&slot| self.tiles[slot as usize].report.populations[self.parity] > 0)
    }

    pub fn occupied(&self) -> impl Iterator<Item = SlotAndCoord> {
        (0..)
            .zip(&self.tiles)
            .filter(|(_, tile)| tile.report.populations[self.parity] > 0)
            .map(|(slot, tile)| (slot, tile.coord))
    }

    /// The tiles with live cells among `coords`, at the cost of the smaller of the two.
    pub fn occupied_in(&self, coords: Rect) -> Vec<SlotAndCoord> {
        if coords.area() < self.retained {
            coords.points().filter_map(|coord| Some((self.occupant(coord)?, coord))).collect()
        } else {
            self.occupied().filter(|&(_, coord)| coords.contains(coord)).collect()
        }
    }

    /// Asks for the tiles within reach of `area`, until `release`.
    pub fn retain(&mut self, area: Rect) {
        for coord in coords_near(self.config.grid, area, self.reach) {
            let site = self.sites.entry(coord).or_default();
            site.references += 1;
            if site.references == 1 {
                self.retained += 1;
                self.unsynced.push(coord);
            }
        }
    }

    pub fn release(&mut self, area: Rect) {
        for coord in coords_near(self.config.grid, area, self.reach) {
            let site = self.sites.entry(coord).or_default();
            site.references -= 1;
            if site.references == 0 {
                self.retained -= 1;
                self.unsynced.push(coord);
            }
        }
    }

    /// The cells that an occupancy mask stands for.
    pub fn occupied_area(coord: TileCoord, occupancy: OccupancyMask) -> Option<Rect> {
        Some(occupancy.bounds()?.moved(block_rect(coord).min))
    }

    #[inline]
    pub fn apply_report(&mut self, slot: Slot, report: Report) {
        let Some(tile) = self.tiles.get_mut(slot as usize) else { return };
        let coord = tile.coord;
        let old = std::mem::replace(&mut tile.report, report);
        for parity in 0..2 {
            self.populations[parity] += u64::from(report.populations[parity]);
            self.populations[parity] -= u64::from(old.populations[parity]);
            self.marks[parity] += u64::from(report.marks[parity]);
            self.marks[parity] -= u64::from(old.marks[parity]);
        }
        if report.occupancy != old.occupancy {
            if let Some(area) = Self::occupied_area(coord, report.occupancy) {
                self.retain(area);
            }
            if let Some(area) = Self::occupied_area(coord, old.occupancy) {
                self.release(area);
            }
        }
    }

    /// Has the tiles around `coord` linked again, and so woken, by the next `sync`.
    pub fn mark_dirty(&mut self, coord: TileCoord) {
        self.dirty.push(coord);
    }

    pub fn is_synced(&self) -> bool {
        self.unsynced.is_empty() && self.dirty.is_empty()
    }

    /// Whether every tile of a bounded grid exists, so that no other can be needed.
    pub fn covers_grid(&self) -> bool {
        self.config.grid.rect().is_some_and(|grid| grid.coarse(SIDE_SHIFT).area() == self.retained)
    }

    /// Makes the store hold exactly the tiles that are asked for. After an error, no cell is lost,
    /// but nothing may be stepped until this has succeeded.
    pub async fn sync(&mut self, store: &mut impl Store) -> Result<()> {
        if self.is_synced() {
            return Ok(());
        }
        if self.claim_tiles(store).is_err() {
            store.collect_garbage();
            self.claim_tiles(store)?;
        }
        let mut coords = std::mem::take(&mut self.unsynced);
        // Squares of 64×64 tiles, so that a page gets a compact region and a short seam. Within them,
        // columns from the bottom up, in which order the CPU steps tiles fastest.
        coords.sort_unstable_by_key(|coord| (coord.y >> 6, coord.x >> 6, coord.x, -coord.y));
        coords.dedup();
        let (mut wanted, unwanted): (Vec<_>, Vec<_>) =
            coords.into_iter().partition(|coord| self.sites[coord].references > 0);
        for coord in unwanted {
            self.remove(coord, store);
        }
        wanted.retain(|&coord| self.slot(coord).is_none());
        for &coord in &wanted {
            self.add(coord, store);
        }
        if let Err(error) = store.reserve().await {
            // Otherwise the store would ask for as much next time, even if a refused edit is all that needed it.
            for &coord in &wanted {
                if let Some(slot) = self.sites.get_mut(&coord).and_then(|site| site.slot.take()) {
                    store.release(slot);
                }
            }
            self.unsynced = wanted;
            return Err(error);
        }
        self.link(store).await
    }

    fn claim_tiles(&mut self, store: &impl Store) -> Result<()> {
        let [on_host, on_card] = tile_bytes(store);
        self.card_claim.allow(self.retained, on_card, "the world")?;
        self.claim.resize(self.retained.saturating_mul(on_host).saturating_add(self.seam_bytes), 1, "the world")?;
        self.card_claim.resize(self.retained, on_card, "the world")
    }

    /// On a narrow torus, a tile's seam can take more than its cells.
    fn claim_seam(&mut self, slot: Slot, bytes: u64, store: &impl Store) -> Result<()> {
        let before = u64::from(self.tiles[slot as usize].seam_bytes);
        if bytes == before {
            return Ok(());
        }
        self.claim.allow(self.claim.bytes() + bytes - before, 1, "the world so far")?;
        self.tiles[slot as usize].seam_bytes = bytes as u32;
        self.seam_bytes = self.seam_bytes + bytes - before;
        self.claim_tiles(store)
    }

    fn remove(&mut self, coord: TileCoord, store: &mut impl Store) {
        if let Some(slot) = self.sites.remove(&coord).and_then(|site| site.slot) {
            self.seam_bytes -= u64::from(std::mem::take(&mut self.tiles[slot as usize].seam_bytes));
            store.release(slot);
            self.mark_dirty(coord);
        }
    }

    fn add(&mut self, coord: TileCoord, store: &mut impl Store) {
        let neighbours = [-Point::X, Point::X, -Point::Y, Point::Y].map(|step| coord + step);
        let slot = store.allocate(neighbours.into_iter().find_map(|neighbour| self.slot(neighbour)));
        self.sites.entry(coord).or_default().slot = Some(slot);
        self.tiles.resize(self.tiles.len().max(slot as usize + 1), Tile::default());
        let tile = &mut self.tiles[slot as usize];
        *tile = Tile { coord, serial: tile.serial.wrapping_add(1), ..Tile::default() };
        self.mark_dirty(coord);
    }

    async fn link<S: Store>(&mut self, store: &mut S) -> Result<()> {
        let grid = self.config.grid;
        let margin = store.lookahead().margin;
        let near = self.dirty.iter().flat_map(|&coord| coords_near(grid, block_rect(coord), margin));
        let near: FxHashSet<TileCoord> = near.collect();
        let tiles: Vec<SlotAndCoord> = near.into_iter().filter_map(|coord| Some((self.slot(coord)?, coord))).collect();
        for chunk in tiles.chunks(CHUNK) {
            let mut linked = Vec::with_capacity(chunk.len());
            for &(slot, coord) in chunk {
                let find = |coord: TileCoord| self.slot(coord).or(S::STAND_IN);
                let links = Links::new(grid, coord, margin, find, |other| store.can_link(slot, other));
                self.claim_seam(slot, store.seam_bytes(&links), store)?;
                linked.push((slot, links));
            }
            store.link(linked).await?;
        }
        self.dirty.clear();
        Ok(())
    }

    /// Refuses a soup at once if it could not be stepped within the limit.
    pub fn allow(&self, soup: &Soup, store: &impl Store) -> Result<()> {
        let tiles = self.config.grid.clip(soup.area.grown(self.reach)).map_or(0, |area| area.coarse(SIDE_SHIFT).area());
        let [on_host, on_card] = tile_bytes(store);
        let for_cells = soup.population().saturating_mul(store.live_cell_bytes());
        let what = format!("a {}×{} soup", soup.area.width(), soup.area.height());
        self.card_claim.allow(tiles, on_card, &what)?;
        self.claim.allow(tiles.saturating_mul(on_host).saturating_add(for_cells), 1, what)
    }
}
