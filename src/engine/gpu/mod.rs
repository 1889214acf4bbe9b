//! The store that keeps tiles in textures and steps them with compute shaders.

mod device;
mod kernel;
mod page;
mod pool;
mod program;
mod resources;
mod seam;
mod stepper;
mod transfer;
mod tuning;
mod wire;

use std::sync::Arc;

pub use device::{DRIVER_ADVICE, Gpu, adapters, choose, hardware_is_present, instance};
pub(crate) use program::shaders;
pub use resources::view;
pub use tuning::{Tuning, Variant};

use self::pool::{BATCH, Pool};
use self::stepper::Stepper;
use self::transfer::Present;
use super::sample::Thumbnail;
use super::tiled::{Links, Pace, Placed, Report, Slot, Store};
use super::{Lattice, Law, Layout, Samples};
use crate::colour::Rgb;
use crate::digest::Census;
use crate::error::Result;
use crate::pattern::Block;
use crate::soup::Soup;

pub struct GpuStore {
    pool: Pool,
    stepper: Stepper,
    tuning: Tuning,
}

impl GpuStore {
    pub fn new(gpu: Arc<Gpu>, layout: Layout, tuning: Tuning) -> Self {
        Self { pool: Pool::new(gpu, layout.coloured, tuning.page_tiles), stepper: Stepper::default(), tuning }
    }

    fn present(&self) -> Present<'_> {
        Present(&self.pool, self.stepper.side)
    }

    /// Colours are updated in place, so they allow only one generation a pass.
    fn variant(&self) -> Variant {
        let variant = self.tuning.variant(self.pool.tiles());
        if self.pool.coloured { variant.single() } else { variant }
    }

    fn report_on(&mut self, change: Result<()>) -> Result<()> {
        self.stepper.request_reports(&self.pool, self.pool.gpu.encoder(), 0.0);
        change
    }
}

impl Store for GpuStore {
    /// One batch runs while the host reads the reports on the one before.
    fn pace(&self) -> Pace {
        let margin = if self.pool.coloured { 2 } else { seam::MARGIN as i64 };
        Pace { margin, batch: BATCH as u64, reach: 2 * BATCH as i64 }
    }

    fn pass_depth(&self) -> u64 {
        self.variant().depth.into()
    }

    fn tile_bytes(&self) -> u64 {
        Block::bytes(self.pool.coloured)
            + Block::bytes(false)
            + (size_of::<page::LinkRecord>() + size_of::<page::Status>()) as u64
    }

    fn allocate(&mut self, near: Option<Slot>) -> Slot {
        self.pool.allocate(near)
    }

    fn release(&mut self, slot: Slot) {
        self.pool.release(slot);
    }

    fn can_link(&self, a: Slot, b: Slot) -> bool {
        self.pool.locate(a).0 == self.pool.locate(b).0
    }

    fn reserve(&mut self) -> Result<()> {
        self.pool.reserve()
    }

    fn link(&mut self, tiles: Vec<(Slot, Links)>) -> Result<()> {
        self.pool.link(tiles)
    }

    fn warm_up(&self, law: Law, count: u64) {
        stepper::warm_up(&self.pool, law, self.variant(), count);
    }

    fn advance(&mut self, law: Law, generation: u64, count: u64) -> Result<()> {
        let variant = self.variant();
        self.stepper.advance(&mut self.pool, law, variant, generation, count);
        self.pool.gpu.check()
    }

    fn collect(&mut self, wait: bool, visit: impl FnMut(Slot, Report)) -> Result<()> {
        self.stepper.collect(&self.pool, wait, visit)
    }

    fn side(&self) -> usize {
        self.stepper.side
    }

    fn sow(&mut self, soup: &Soup, tiles: &[Placed]) -> Result<()> {
        self.report_on(self.present().sow(soup, tiles))
    }

    fn write(&mut self, tiles: &[(Slot, &Block)]) -> Result<()> {
        self.report_on(self.present().write(tiles))
    }

    fn read(&mut self, slots: &[Slot]) -> Result<Vec<Block>> {
        self.present().read(slots)
    }

    fn census(&mut self, tiles: &[Placed]) -> Result<Census> {
        self.present().census(tiles)
    }

    fn sample(&mut self, tiles: &[Placed], lattice: Lattice, ink: Rgb) -> Result<Samples> {
        let texture = self.present().sample(tiles, lattice, ink);
        self.pool.gpu.check().map(|()| Samples::Device(texture))
    }

    fn thumbnails(&mut self, slots: &[Slot], ink: Rgb) -> Result<Vec<Thumbnail>> {
        self.present().thumbnails(slots, ink)
    }

    fn updates(&self) -> u64 {
        self.stepper.updates
    }
}
