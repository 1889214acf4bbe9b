//! Pictures of a world: what is in view, in which colours, and drawn by the GPU or the CPU alike.

mod camera;
mod palette;
mod pass;
mod shade;
#[cfg(test)]
mod tests;
mod viewport;
mod water;

pub use camera::Camera;
use glam::UVec2;
use image::RgbaImage;
pub use palette::{Paint, Palette, PaletteChoice};
pub use viewport::{Viewport, Zoom};
pub use water::Water;

use self::pass::{ShadePass, Target};
use self::shade::Shading;
use crate::engine::sample_pattern;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::pattern::Pattern;
use crate::world::World;

/// How a world looks: its colours, and any water under it.
pub struct Renderer {
    pub palette: Palette,
    pub water: Option<Water>,
    pass: Option<ShadePass>,
}

impl Renderer {
    pub fn new(palette: Palette, water: Option<Water>) -> Self {
        Self { palette, water, pass: None }
    }

    /// Moves any water on by a frame, under the cells in view.
    pub fn ripple(&mut self, world: &mut World, viewport: Viewport) -> Result<()> {
        if let Some(water) = &mut self.water {
            let samples = world.sample(viewport.sample_grid, self.palette.alive_colour())?;
            water.ripple(viewport.sample_grid, samples, world.backend())?;
        }
        Ok(())
    }

    /// The colours of dead cells.
    pub fn backgrounds(&self) -> [[u8; 4]; 2] {
        if self.water.is_some() { water::COLOURS } else { [self.palette.dead.rgba(); 2] }
    }

    fn shading(&mut self, whole: Viewport, part: Viewport) -> Shading {
        if let Some(water) = &mut self.water {
            water.cover(whole.sample_grid);
        }
        let water_offset = (part.sample_grid.area.min - whole.sample_grid.area.min).as_uvec2();
        Shading::new(part, water_offset, self.palette.alive.rgba(), self.backgrounds())
    }

    pub fn image(&mut self, world: &mut World, viewport: Viewport) -> Result<RgbaImage> {
        self.image_of_part(world, viewport, viewport)
    }

    /// Through a render pass if the world is on a GPU. The pixels are the same either way.
    pub fn image_of_part(&mut self, world: &mut World, whole: Viewport, part: Viewport) -> Result<RgbaImage> {
        let shading = self.shading(whole, part);
        let size = part.size;
        let pixels = match world.backend().gpu().cloned() {
            Some(gpu) => {
                let target = gpu.texture(
                    "picture",
                    size,
                    wgpu::TextureFormat::Rgba8Unorm,
                    wgpu::TextureUsages::RENDER_ATTACHMENT,
                );
                let mut encoder = gpu.encoder("picture");
                self.record(&gpu, &mut encoder, (&target, UVec2::ZERO), world, part, shading)?;
                gpu.submit(encoder);
                gpu.read_texture(&target)?
            }
            None => {
                let samples =
                    world.sample(part.sample_grid, self.palette.alive_colour())?.into_host(world.backend())?;
                shading.pixels(part, &samples, self.water.as_ref())
            }
        };
        Ok(image(size, pixels))
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        target: Target<'_>,
        world: &mut World,
        viewport: Viewport,
    ) -> Result<()> {
        let shading = self.shading(viewport, viewport);
        self.record(gpu, encoder, target, world, viewport, shading)
    }

    fn record(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        target: Target<'_>,
        world: &mut World,
        viewport: Viewport,
        shading: Shading,
    ) -> Result<()> {
        let samples = world.sample(viewport.sample_grid, self.palette.alive_colour())?;
        let samples = samples.into_texture(gpu, viewport.sample_grid);
        let water = self.water.as_mut().map_or_else(|| samples.clone(), |water| water.texture(gpu));
        let pass = self.pass.take().filter(|pass| pass.format == target.0.format());
        let pass = self.pass.insert(pass.unwrap_or_else(|| ShadePass::new(gpu, target.0.format())));
        pass.record(gpu, encoder, target, viewport.size, shading, [&samples, &water]);
        Ok(())
    }
}

pub fn image_of_pattern(pattern: &Pattern, viewport: Viewport, palette: Palette) -> RgbaImage {
    let samples = sample_pattern(pattern, viewport.sample_grid, palette.alive_colour());
    image(viewport.size, Renderer::new(palette, None).shading(viewport, viewport).pixels(viewport, &samples, None))
}

fn image(size: UVec2, pixels: Vec<[u8; 4]>) -> RgbaImage {
    RgbaImage::from_raw(size.x, size.y, pixels.into_flattened()).expect("there is a pixel for each place")
}
