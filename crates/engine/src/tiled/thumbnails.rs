//! Thumbnails of tiles, kept so that a far view costs only what has changed.

use teralife_core::error::Result;

use super::store::{Slot, SlotAndCoord, Store};
use super::tile_map::TileMap;
use crate::sample::{Thumbnail, sample_thumbnails};
use crate::{SampleGrid, Samples, StateColours};

/// What the thumbnails that a store keeps show.
#[derive(Default)]
pub struct ThumbnailVersions {
    colours: Option<StateColours>,
    /// They go by parity, and then by slot.
    versions: [Vec<[u32; 2]>; 2],
}

impl ThumbnailVersions {
    /// Has the store renew those of these tiles' thumbnails that are out of date.
    pub async fn renew(
        &mut self,
        store: &mut impl Store,
        tile_map: &TileMap,
        tiles: &[SlotAndCoord],
        colours: &StateColours,
    ) -> Result<()> {
        if self.colours.as_ref() != Some(colours) {
            *self = Self { colours: Some(colours.clone()), ..Self::default() };
        }
        let versions = &mut self.versions[store.parity()];
        let slots = tiles.iter().map(|&(slot, _)| slot);
        make_room(versions, slots.clone());
        let stale: Vec<Slot> = slots.filter(|&slot| versions[slot as usize] != tile_map.version(slot)).collect();
        store.renew_thumbnails(&stale, colours).await?;
        for slot in stale {
            versions[slot as usize] = tile_map.version(slot);
        }
        Ok(())
    }
}

/// The thumbnails of a store in main memory. They go by parity, and then by slot.
#[derive(Default)]
pub struct HostThumbnails([Vec<Thumbnail>; 2]);

impl HostThumbnails {
    pub fn keep(&mut self, parity: usize, slots: &[Slot], thumbnails: Vec<Thumbnail>) {
        make_room(&mut self.0[parity], slots.iter().copied());
        for (&slot, thumbnail) in slots.iter().zip(thumbnails) {
            self.0[parity][slot as usize] = thumbnail;
        }
    }

    pub fn sample(&self, parity: usize, tiles: &[SlotAndCoord], sample_grid: SampleGrid) -> Samples {
        let thumbnails = tiles.iter().map(|&(slot, coord)| (coord, self.0[parity][slot as usize]));
        Samples::Host(sample_thumbnails(thumbnails, sample_grid))
    }
}

fn make_room<T: Clone + Default>(by_slot: &mut Vec<T>, slots: impl Iterator<Item = Slot>) {
    let needed = slots.max().map_or(0, |slot| slot as usize + 1);
    by_slot.resize(by_slot.len().max(needed), T::default());
}
