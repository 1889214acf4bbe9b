//! Thumbnails of tiles, kept so that a far view costs only what has changed.

use teralife_core::colour::Rgb;
use teralife_core::error::Result;

use super::store::{Slot, SlotAndCoord, Store};
use super::tile_map::TileMap;
use crate::sample::{Thumbnail, sample_thumbnails};
use crate::{Sample, SampleGrid};

#[derive(Default)]
pub struct Thumbnails {
    alive_colour: Rgb,
    /// By parity, then by slot, each with the version that it shows.
    kept: [Vec<([u32; 2], Thumbnail)>; 2],
}

impl Thumbnails {
    pub async fn sample(
        &mut self,
        store: &mut impl Store,
        tile_map: &TileMap,
        tiles: &[SlotAndCoord],
        sample_grid: SampleGrid,
        alive_colour: Rgb,
    ) -> Result<Vec<Sample>> {
        if self.alive_colour != alive_colour {
            *self = Self { alive_colour, ..Self::default() };
        }
        let kept = &mut self.kept[store.parity()];
        let slots = tiles.iter().map(|&(slot, _)| slot as usize + 1).max().unwrap_or(0);
        kept.resize(kept.len().max(slots), Default::default());

        let slots = tiles.iter().map(|&(slot, _)| slot);
        let stale: Vec<Slot> = slots.filter(|&slot| kept[slot as usize].0 != tile_map.version(slot)).collect();
        for (&slot, thumbnail) in stale.iter().zip(store.thumbnails(&stale, alive_colour).await?) {
            kept[slot as usize] = (tile_map.version(slot), thumbnail);
        }
        Ok(sample_thumbnails(tiles.iter().map(|&(slot, coord)| (coord, kept[slot as usize].1)), sample_grid))
    }
}
