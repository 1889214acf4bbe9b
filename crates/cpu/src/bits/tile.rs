//! What the CPU store keeps of a tile.

use teralife_core::pattern::CellFormat;
use teralife_engine::tiled::{Links, OccupancyMask, Report, Slot};

use super::phase::Phase;
use super::tile_bits::TileBits;

/// A slot that is not in use has no links.
#[derive(Default)]
pub struct Tile {
    /// They go by the parity of the generation. A pass borrows the one that is not the present, to write its result to.
    pub phases: [Phase; 2],
    /// Whether the other phase is the generation before the present one. It is, in a tile that sleeps.
    pub has_previous: bool,
    /// Whether its last pass changed it on every side.
    pub is_busy: bool,
    pub links: Option<Links>,
    pub version: u32,
}

impl Tile {
    /// Replaces the present generation, and drops the one before.
    pub fn fill(&mut self, parity: usize, phase: Phase) {
        self.phases = Default::default();
        self.phases[parity] = phase;
        self.has_previous = false;
        self.version = self.version.wrapping_add(1);
    }

    pub fn colour_bytes(&self) -> u64 {
        self.phases[0].colours.bytes() + self.phases[1].colours.bytes()
    }

    pub fn report(&self, parity: usize) -> Report {
        let [even, odd] = if self.has_previous { [0, 1] } else { [parity; 2] }.map(|parity| &self.phases[parity]);
        Report {
            occupancy: OccupancyMask(even.census.occupancy.0 | odd.census.occupancy.0),
            populations: [even.census.population, odd.census.population],
            marks: [even.marks, odd.marks],
            version: self.version,
        }
    }
}

/// The present generation, as threads share it.
pub struct Tiles<'a> {
    pub tiles: &'a [Tile],
    pub parity: usize,
    pub cell_format: CellFormat,
}

impl Tiles<'_> {
    #[inline(always)]
    pub fn phase(&self, slot: Slot) -> &Phase {
        &self.tiles[slot as usize].phases[self.parity]
    }

    pub fn links(&self, slot: Slot) -> &Links {
        self.tiles[slot as usize].links.as_ref().expect("only linked tiles are stepped")
    }
}

/// One plane of all the tiles.
#[derive(Clone, Copy)]
pub struct TilePlanes<'a> {
    pub tiles: &'a Tiles<'a>,
    pub plane: usize,
}

impl<'a> TilePlanes<'a> {
    #[inline(always)]
    pub fn cells(self, slot: Slot) -> &'a TileBits {
        self.tiles.phase(slot).planes.get(self.plane).unwrap_or(&TileBits::EMPTY)
    }
}
