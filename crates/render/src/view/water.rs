//! Shiny Ripples, a stochastic automaton by TRASEVOL_DOG. `shaders/water.wgsl` computes the same.
//!
//! The original picks pixels one after another. Here a frame's picks are taken at once, by a hash, and
//! where two write to one pixel the higher priority wins. So a seed gives the same frames everywhere.

use glam::{IVec2, UVec2};
use teralife_core::digest::mix;
use teralife_core::error::Result;
use teralife_engine::{Sample, SampleGrid, Samples};
#[cfg(feature = "gpu")]
use teralife_gpu::GpuSamples;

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
    size: UVec2,
    pixels: Vec<u32>,
    /// While this holds the water, `pixels` are out of date.
    #[cfg(feature = "gpu")]
    on_gpu: super::gpu_water::GpuWater,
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

    /// Goes on from the last frame that the host has, because the GPU that had it is lost.
    pub fn give_up_gpu(&mut self) {
        *self = Self {
            key: self.key,
            frame: self.frame,
            size: self.size,
            pixels: std::mem::take(&mut self.pixels),
            ..Self::default()
        };
    }

    /// Makes it the size of a view, with blue where it grows. Panning shows a sample more or less, so water
    /// that is larger by one will do.
    async fn cover(&mut self, sample_grid: SampleGrid) -> Result<()> {
        let size = UVec2::select((sample_grid.size() + 1).cmpeq(self.size), self.size, sample_grid.size());
        if size != self.size {
            #[cfg(feature = "gpu")]
            self.on_gpu.move_to(&mut self.pixels).await?;
            let mut pixels = vec![0; size.element_product() as usize];
            let kept = size.x.min(self.size.x) as usize;
            for (new, old) in pixels.chunks_mut(size.x as usize).zip(self.pixels.chunks(self.size.x.max(1) as usize)) {
                new[..kept].copy_from_slice(&old[..kept]);
            }
            self.pixels = pixels;
            self.size = size;
        }
        Ok(())
    }

    pub(super) fn is_white(&self, x: usize, y: usize) -> bool {
        self.pixels[y * self.size.x as usize + x] != 0
    }

    /// Makes `is_white` answer for a view.
    pub(super) async fn bring_to_host(&mut self, sample_grid: SampleGrid) -> Result<()> {
        self.cover(sample_grid).await?;
        #[cfg(feature = "gpu")]
        self.on_gpu.copy_to(&mut self.pixels).await?;
        Ok(())
    }

    /// The water goes to where the samples are.
    pub(super) async fn ripple(&mut self, sample_grid: SampleGrid, samples: Samples) -> Result<()> {
        self.cover(sample_grid).await?;
        self.frame = self.frame.wrapping_add(1);
        let key = mix(self.key.wrapping_add(self.frame));
        #[cfg(feature = "gpu")]
        {
            if let Some(GpuSamples { gpu, texture }) = super::gpu_water::on_gpu(&samples) {
                return self.on_gpu.ripple(gpu, key, texture, self.size, &self.pixels).await;
            }
            self.on_gpu.move_to(&mut self.pixels).await?;
        }
        self.ripple_here(key, &samples.into_host().await?, sample_grid.size());
        Ok(())
    }

    fn ripple_here(&mut self, key: u32, samples: &[Sample], sampled: UVec2) {
        let size = self.size;
        // Each pixel's highest write: its priority above a bit for white.
        let mut writes = vec![0; self.pixels.len()];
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
        for (pixel, write) in self.pixels.iter_mut().zip(writes).filter(|&(_, write)| write != 0) {
            *pixel = write & 1;
        }
    }
}
