//! Thumbnails of tiles, kept so that a far view costs only what has changed.

use super::atlas::Atlas;
use super::store::{Placed, Slot, Store};
use crate::colour::Rgb;
use crate::engine::sample::{Thumbnail, sample_thumbnails};
use crate::engine::{Lattice, Sample};
use crate::error::Result;

#[derive(Default)]
pub struct Thumbnails {
    ink: Rgb,
    /// By side, then by slot, each with the version that it shows.
    kept: [Vec<([u32; 2], Thumbnail)>; 2],
}

impl Thumbnails {
    pub fn sample(
        &mut self,
        store: &mut impl Store,
        atlas: &Atlas,
        tiles: &[Placed],
        lattice: Lattice,
        ink: Rgb,
    ) -> Result<Vec<Sample>> {
        if self.ink != ink {
            *self = Self { ink, ..Self::default() };
        }
        let kept = &mut self.kept[store.side()];
        let slots = tiles.iter().map(|&(slot, _)| slot as usize + 1).max().unwrap_or(0);
        kept.resize(kept.len().max(slots), Default::default());

        let slots = tiles.iter().map(|&(slot, _)| slot);
        let stale: Vec<Slot> = slots.filter(|&slot| kept[slot as usize].0 != atlas.version(slot)).collect();
        for (&slot, thumbnail) in stale.iter().zip(store.thumbnails(&stale, ink)?) {
            kept[slot as usize] = (atlas.version(slot), thumbnail);
        }
        Ok(sample_thumbnails(tiles.iter().map(|&(slot, place)| (place, kept[slot as usize].1)), lattice))
    }
}
