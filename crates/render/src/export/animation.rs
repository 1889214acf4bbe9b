//! Films, written a frame at a time. One thread encodes a frame while another draws the next.

use std::io;
use std::path::{Path, PathBuf};

use glam::UVec2;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::memory::Claim;
use teralife_core::platform::threads::Worker;
use teralife_world::World;

use super::encoder::{Encoder, FrameRate};
use super::still::{each_strip, legend};
use super::{Output, OutputKind};
use crate::view::{Paint, Renderer, Viewport};

/// A pixel is held in the frame that is drawn, and in the one that is encoded with its packed form and the encoder's
/// copy.
const PIXEL_BYTES: u64 = 16;

pub struct Animation {
    path: PathBuf,
    size: UVec2,
    frames: u32,
    encoder: Worker<Encoder>,
    _claim: Claim,
}

impl Animation {
    /// `viewport` is that of the first frame.
    pub fn new(
        output: &Output,
        world: &World,
        renderer: &Renderer,
        viewport: Viewport,
        rate: FrameRate,
    ) -> Result<Self> {
        let path = output.path.clone().unwrap_or_default();
        let size = viewport.size;
        let what = format!("a frame of {}×{} pixels", size.x, size.y);
        let claim = world.task().ledger.claim(size.as_u64vec2().element_product(), PIXEL_BYTES, what)?;
        let encoder = match output.kind {
            OutputKind::Video(_) if [renderer.palette.alive, renderer.palette.dead].contains(&Paint::Transparent) => {
                refuse!("{} cannot be transparent; an .apng or a .gif can", path.display())
            }
            OutputKind::Video(codec) => Encoder::video(&path, size, rate, codec)?,
            OutputKind::Gif => Encoder::gif(&path, size, rate)?,
            _ => Encoder::apng(&path, size, rate, &world.header(), legend(world, renderer, viewport))?,
        };
        Ok(Self { path, size, frames: 0, encoder: Worker::start("encoder", encoder)?, _claim: claim })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn size(&self) -> UVec2 {
        self.size
    }

    pub fn frames(&self) -> u32 {
        self.frames
    }

    pub async fn add_frame(&mut self, world: &mut World, renderer: &mut Renderer, viewport: Viewport) -> Result<()> {
        self.add_pixels(draw_frame(world, renderer, viewport).await?)
    }

    /// An error may be that of an earlier frame.
    pub fn add_pixels(&mut self, pixels: Vec<u8>) -> Result<()> {
        self.frames += 1;
        self.encoder.run(|encoder| encoder.add(pixels)).map_err(|error| error.in_file(self.path.display()))
    }

    /// A film whose failure has been reported is over, and gives no further error.
    pub fn finish(mut self) -> Result<()> {
        if self.frames == 0 {
            let error: Error = io::Error::other("it was not written, as it has no frame").into();
            return Err(error.in_file(self.path.display()));
        }
        let outcome = self.encoder.finish().and_then(|encoder| encoder.map_or(Ok(()), Encoder::finish));
        outcome.map_err(|error| error.in_file(self.path.display()))
    }
}

/// Red, green, blue and alpha, row by row.
pub async fn draw_frame(world: &mut World, renderer: &mut Renderer, viewport: Viewport) -> Result<Vec<u8>> {
    #[cfg(feature = "gpu")]
    if let Some(pixels) = renderer.frame_on_gpu(world, viewport).await? {
        return Ok(pixels);
    }
    let mut strips = Vec::new();
    let keep = |strip: Vec<u8>| {
        strips.push(strip);
        Ok(())
    };
    each_strip(world, renderer, viewport, keep).await?;
    Ok(if strips.len() == 1 { strips.remove(0) } else { strips.concat() })
}

/// Takes a frame this share of the way to a later one. What is transparent in either has no colour to mix in.
pub fn cross_fade(pixels: &mut [u8], later: &[u8], share: f64) {
    let weight = (256.0 * share).round() as u32;
    for (pixel, later) in pixels.as_chunks_mut::<4>().0.iter_mut().zip(later.as_chunks::<4>().0) {
        let [own, other] = [u32::from(pixel[3]) * (256 - weight), u32::from(later[3]) * weight];
        let whole = (own + other).max(1);
        for channel in 0..3 {
            pixel[channel] =
                ((u32::from(pixel[channel]) * own + u32::from(later[channel]) * other + whole / 2) / whole) as u8;
        }
        pixel[3] = ((own + other + 128) / 256) as u8;
    }
}
