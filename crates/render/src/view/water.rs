//! Shiny Ripples, a stochastic automaton by TRASEVOL_DOG. `shaders/view/water.wgsl` computes the same.
//!
//! The original picks pixels one after another. Here a frame's picks are taken at once, by a hash, and
//! where two write to one pixel the higher priority wins. So a seed gives the same frames everywhere.

use glam::{IVec2, UVec2};
use teralife_core::digest::mix;
use teralife_engine::{Sample, SampleGrid};

use super::sheet::Sheet;

/// Blue and white.
pub const COLOURS: [[u8; 4]; 2] = [[0x29, 0xad, 0xff, 0xff], [0xff, 0xf1, 0xe8, 0xff]];
pub const PICKS: u32 = 700;
pub const PICK_FROM: u32 = 128 * 128;
pub const SPARKLE_ODDS: u32 = 200;

/// One pixel for each sample in view: 0 for blue and 1 for white.
#[derive(Default)]
pub struct Water {
    key: u32,
    frame: u32,
    pub(super) pixels: Sheet<u32>,
}

impl Water {
    /// The largest texture that every adapter allows.
    pub const LONGEST_SIDE: u32 = 8192;

    /// Each sample in view has a pixel of this frame, and room for the next.
    pub const SAMPLE_BYTES: u64 = 8;
    /// It starts blue, and has its usual ripples after this many frames.
    pub const SETTLING_FRAMES: u64 = 48;

    pub fn new(seed: u64) -> Self {
        let key = mix(seed as u32 ^ mix(!(seed >> 32) as u32));
        Self { key, ..Self::default() }
    }

    /// Makes it the size of a view, with blue where it grows. Panning shows a sample more or less, so water
    /// that is larger by one will do.
    pub(super) async fn cover(&mut self, sample_grid: SampleGrid) {
        let old = self.pixels.size;
        let size = UVec2::select((sample_grid.size() + 1).cmpeq(old), old, sample_grid.size());
        if size != old {
            let sources = |axis: usize| (0..size[axis]).map(|place| (place < old[axis]).then_some(place)).collect();
            self.pixels.rearrange(&[0, 1].map(sources)).await;
        }
    }

    /// Call `bring_to_host` first.
    pub(super) fn is_white(&self, x: usize, y: usize) -> bool {
        self.pixels.values[y * self.pixels.size.x as usize + x] != 0
    }

    pub(super) async fn bring_to_host(&mut self, sample_grid: SampleGrid) {
        self.cover(sample_grid).await;
        self.pixels.on_host().await;
    }

    /// Gives the key of the next frame's hashes.
    pub(super) fn next_key(&mut self) -> u32 {
        self.frame = self.frame.wrapping_add(1);
        mix(self.key.wrapping_add(self.frame))
    }

    pub(super) async fn ripple(&mut self, samples: &[Sample], sample_grid: SampleGrid) {
        self.bring_to_host(sample_grid).await;
        let (key, size, sampled) = (self.next_key(), self.pixels.size, sample_grid.size());
        // Each pixel's highest write: its priority above a bit for white.
        let mut writes = vec![0; self.pixels.length()];
        for pixel in (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y))) {
            let hash = mix(mix(key ^ pixel.y << 16 ^ pixel.x).wrapping_add(key));
            if hash % PICK_FROM >= PICKS {
                continue;
            }
            let mut write = |offsets: &[IVec2], white: bool| {
                for to in
                    offsets.iter().map(|&offset| pixel.wrapping_add_signed(offset)).filter(|to| to.cmplt(size).all())
                {
                    let highest = &mut writes[(to.y * size.x + to.x) as usize];
                    *highest = u32::max(*highest, (hash / PICK_FROM + 1) << 1 | u32::from(white));
                }
            };
            let is_live =
                pixel.cmplt(sampled).all() && samples[(pixel.y * sampled.x + pixel.x) as usize].coverage() > 0;
            if is_live || self.is_white(pixel.x as usize, pixel.y as usize) {
                write(&[IVec2::NEG_X, IVec2::X], true);
            } else {
                write(&[IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y], false);
                if mix(hash).is_multiple_of(SPARKLE_ODDS) {
                    write(&[IVec2::NEG_X, IVec2::ZERO, IVec2::X], true);
                }
            }
        }
        for (pixel, write) in self.pixels.values.iter_mut().zip(writes).filter(|&(_, write)| write != 0) {
            *pixel = write & 1;
        }
    }
}
