//! The engine that keeps a world as tiles, on whichever store holds them.

mod links;
mod store;
mod thumbnails;
mod tile_map;

use async_trait::async_trait;
pub use links::{CENTRE, Links, Piece, coords_near, has_edge_tiles};
pub use store::{
    BatchLimits, Collect, Lookahead, Occupancy, OccupancyMask, PATCH, Report, Slot, SlotAndCoord, Slots, Store,
};
use teralife_core::digest::Digest;
use teralife_core::error::{Error, Result};
use teralife_core::geometry::{Rect, TileCoord};
use teralife_core::memory::Ledger;
use teralife_core::pattern::{Block, CellFormat, Pattern, SIDE_SHIFT};
use teralife_core::platform::threads::give_way;
use teralife_core::soup::Soup;
use teralife_core::task::{Stop, Task};

pub use self::thumbnails::HostThumbnails;
use self::thumbnails::ThumbnailVersions;
use self::tile_map::TileMap;
use super::sample::THUMBNAIL_SHIFT;
use super::{Edit, Engine, EngineConfig, SampleGrid, Samples, Status, StepParams, blocks};
use crate::StateColours;

/// A soup is made in parts, so that it can show its progress. A part is at least this many bytes.
const SMALLEST_SOUP_PART: u64 = 64 << 20;
const MOST_SOUP_PARTS: usize = 32;
/// A digest gives way to a stop between parts, so a small world that has been stopped still has one.
const TILES_IN_A_DIGEST_PART: usize = 1 << 13;

/// Between calls, every report has been collected, so the tile map describes the cells as they are.
pub struct Tiled<S> {
    store: S,
    tile_map: TileMap,
    thumbnails: ThumbnailVersions,
    config: EngineConfig,
    /// See `BatchLimits`.
    is_shallow: bool,
    generation: u64,
    /// Whether the last advance ended because the tiles that the cells were about to reach did not fit.
    is_outgrown: bool,
}

impl<S: Store> Tiled<S> {
    pub fn new(store: S, config: EngineConfig, ledger: &Ledger) -> Self {
        Self {
            tile_map: TileMap::new(config, store.lookahead().reach, ledger),
            store,
            thumbnails: ThumbnailVersions::default(),
            config,
            is_shallow: false,
            generation: 0,
            is_outgrown: false,
        }
    }

    async fn collect(&mut self, reports: Collect) -> Result<()> {
        self.tile_map.parity = self.store.parity();
        self.store.collect(reports, |slot, report| self.tile_map.apply_report(slot, report)).await
    }

    async fn run_batches(&mut self, end: u64, stop: &Stop) -> Result<()> {
        let short_batch = self.store.lookahead().batch;
        let mut count = 0;
        while self.generation < end && !stop.is_requested() {
            // A long batch takes the cells beyond the reach of the reports before it.
            if count > short_batch && !self.tile_map.is_synced() {
                self.collect(Collect::All).await?;
            }
            self.tile_map.sync(&mut self.store).await.map_err(Error::while_running)?;
            let left = end - self.generation;
            let most = if self.tile_map.covers_grid() { left } else { left.min(short_batch) };
            let limits = BatchLimits { generation: self.generation, most, left, is_shallow: self.is_shallow };
            count = self.store.advance(limits).await.map_err(Error::while_running)?;
            self.generation += count;
            self.collect(Collect::Due).await?;
            give_way().await;
        }
        Ok(())
    }

    /// Runs `fill` once the tiles for live cells in `areas` exist, or not at all.
    async fn with_room(&mut self, areas: &[Rect], fill: impl AsyncFnOnce(&mut Self) -> Result<()>) -> Result<()> {
        for &area in areas {
            self.tile_map.retain(area);
        }
        let mut outcome = self.tile_map.sync(&mut self.store).await;
        if outcome.is_ok() {
            outcome = fill(self).await;
        }
        for &area in areas {
            self.tile_map.release(area);
        }
        outcome.and(self.collect(Collect::All).await)
    }

    /// Writes the blocks that have tiles. The others must be empty.
    async fn write_tiles(&mut self, blocks: &[(TileCoord, Block)]) -> Result<()> {
        let mut tiles = Vec::new();
        for (coord, block) in blocks {
            tiles.extend(self.tile_map.slot(*coord).map(|slot| (slot, block)));
            self.tile_map.mark_dirty(*coord);
        }
        self.store.write(&tiles).await
    }

    /// Has the store make a soup in place, which is only right in tiles that are new, and so empty and awake.
    async fn fill_random(&mut self, soup: &Soup, task: &Task) -> Result<()> {
        self.tile_map.allow(soup, &self.store)?;
        let fill = async |tiled: &mut Self| {
            let coords = soup.area.coarse(SIDE_SHIFT).points();
            let tiles: Vec<SlotAndCoord> =
                coords.filter_map(|coord| Some((tiled.tile_map.slot(coord)?, coord))).collect();
            let length = (tiles.len() / MOST_SOUP_PARTS)
                .max((SMALLEST_SOUP_PART / tiled.config.cell_format.full_block_bytes()) as usize);
            for (done, part) in (0..).step_by(length).zip(tiles.chunks(length)) {
                give_way().await;
                task.progress.report(done, tiles.len() as u64)?;
                tiled.store.fill_random(soup, part).await?;
                tiled.collect(Collect::All).await?;
            }
            Ok(())
        };
        self.with_room(&[soup.area], fill).await
    }
}

#[async_trait(?Send)]
impl<S: Store> Engine for Tiled<S> {
    fn config(&self) -> EngineConfig {
        self.config
    }

    fn configure(&mut self, params: &StepParams, generation: u64) -> Result<()> {
        self.store.configure(params)?;
        self.is_shallow = self.config.grid.is_twisted() && !params.rule.is_isotropic();
        self.generation = generation;
        Ok(())
    }

    async fn warm_up(&mut self, count: u64) -> Result<()> {
        self.store.warm_up(count).await
    }

    async fn advance(&mut self, most: u64, stop: &Stop) -> Result<()> {
        let outcome = self.run_batches(self.generation + most, stop).await;
        self.is_outgrown = outcome.as_ref().is_err_and(Error::is_out_of_memory);
        self.collect(Collect::All).await.and(outcome)
    }

    fn status(&self) -> Status {
        Status {
            generation: self.generation,
            population: self.tile_map.population().into(),
            marks: self.tile_map.marks(),
            blocks: self.tile_map.tile_count(),
            repeated_blocks: 0,
            memory: self.tile_map.tile_count() * self.store.tile_bytes() + self.store.colour_bytes(),
            updates: self.store.updates(),
            pass_depth: self.store.pass_depth(),
        }
    }

    /// The outermost cells are in the outermost tiles, so only those are read.
    async fn bounds(&mut self) -> Result<Option<Rect>> {
        let mut tiles: Vec<SlotAndCoord> = self.tile_map.occupied().collect();
        let Some(all) = tiles.iter().map(|&(_, coord)| Rect::spanning(coord, coord)).reduce(Rect::union) else {
            return Ok(None);
        };
        tiles.retain(|&(_, coord)| !all.grown(-1).contains(coord));
        self.store.bounds(&tiles).await
    }

    async fn digest(&mut self, task: &Task) -> Result<Digest> {
        let tiles: Vec<SlotAndCoord> = self.tile_map.occupied().collect();
        let mut digest = Digest::default();
        for (index, part) in tiles.chunks(TILES_IN_A_DIGEST_PART).enumerate() {
            if index > 0 {
                task.progress.check()?;
            }
            digest.add(self.store.stats(part).await?.digest);
        }
        Ok(digest)
    }

    async fn snapshot(&mut self, area: Option<Rect>, cell_format: CellFormat, task: &Task) -> Result<Pattern> {
        blocks::snapshot(self, area, cell_format, task).await
    }

    async fn edit(&mut self, edit: Edit, task: &Task) -> Result<()> {
        if let Edit::Soup(soup) = edit
            && self.tile_map.is_new()
        {
            let outcome = self.fill_random(&soup, task).await;
            return blocks::empty_unless_done(self, outcome).await;
        }
        blocks::edit(self, edit, task).await
    }

    async fn sample(&mut self, sample_grid: SampleGrid, colours: &StateColours) -> Result<Samples> {
        let tiles = self.tile_map.occupied_in(sample_grid.coords());
        if sample_grid.shift < THUMBNAIL_SHIFT {
            return self.store.sample(&tiles, sample_grid, colours).await;
        }
        self.thumbnails.renew(&mut self.store, &self.tile_map, &tiles, colours).await?;
        self.store.sample_thumbnails(&tiles, sample_grid).await
    }

    fn collect_garbage(&mut self) {
        self.store.collect_garbage();
    }

    fn occupied(&self) -> Vec<TileCoord> {
        self.tile_map.occupied().map(|(_, coord)| coord).collect()
    }

    fn occupied_among(&self, coords: Rect) -> Vec<TileCoord> {
        self.tile_map.occupied_in(coords).into_iter().map(|(_, coord)| coord).collect()
    }

    async fn read(&mut self, coords: &[TileCoord]) -> Result<Vec<Block>> {
        let slots: Vec<Option<Slot>> = coords.iter().map(|&coord| self.tile_map.occupant(coord)).collect();
        let mut found = self.store.read(&slots.iter().flatten().copied().collect::<Vec<_>>()).await?.into_iter();
        Ok(slots.iter().map(|slot| slot.and_then(|_| found.next()).unwrap_or_default()).collect())
    }

    async fn write(&mut self, blocks: &[(TileCoord, Block)]) -> Result<()> {
        // A world that has no room to go on can still be cut back, because that needs no new tile.
        let has_place =
            |(coord, block): &(TileCoord, Block)| self.tile_map.slot(*coord).is_some() || block.population() == 0;
        if self.is_outgrown && blocks.iter().all(has_place) {
            self.write_tiles(blocks).await?;
            self.collect(Collect::All).await?;
            self.is_outgrown = self.tile_map.sync(&mut self.store).await.is_err();
            return Ok(());
        }
        let occupied_area =
            |(coord, block): &(TileCoord, Block)| TileMap::occupied_area(*coord, OccupancyMask::around(block.bounds()));
        let areas: Vec<Rect> = blocks.iter().filter_map(occupied_area).collect();
        self.with_room(&areas, async |tiled| tiled.write_tiles(blocks).await).await
    }
}
