//! Pictures of a world: what is in view, and in which colours.

mod camera;
mod exposure;
mod filter;
#[cfg(feature = "gpu")]
mod gpu_water;
mod palette;
mod shade;
#[cfg(test)]
mod tests;
mod trails;
mod viewport;
mod water;
mod zoom;

pub use camera::Camera;
pub use exposure::{Exposure, Meter};
use image::RgbaImage;
pub use palette::{Paint, Palette, PaletteChoice};
pub use shade::{Pixel, Shading};
use teralife_core::error::Result;
use teralife_core::pattern::Pattern;
use teralife_core::rule::Rule;
use teralife_engine::{Sample, SampleGrid, Samples, StateColours, sample_pattern};
pub use trails::Trails;
pub use viewport::Viewport;
pub use water::Water;
pub use zoom::{Scale, Zoom};

/// How a world looks: its colours and exposure, and any water and trails.
pub struct Renderer {
    pub palette: Palette,
    pub exposure: Exposure,
    pub water: Option<Water>,
    pub trails: Option<Trails>,
}

impl Renderer {
    pub fn new(palette: Palette, water: Option<Water>) -> Self {
        Self { palette, exposure: Exposure::default(), water, trails: None }
    }

    /// Whether a picture depends on the generations before it, which must then be shown to `observe`.
    pub fn has_memory(&self) -> bool {
        self.water.is_some() || self.trails.is_some()
    }

    /// Moves any water on by a frame under the cells in view, and lengthens any trails.
    pub async fn observe(&mut self, mut samples: Samples, sample_grid: SampleGrid, generation: u64) -> Result<()> {
        if let Some(trails) = &mut self.trails {
            let mut on_host = samples.into_host().await?;
            samples = Samples::Host(if self.water.is_some() { on_host.clone() } else { Vec::new() });
            trails.blend(&mut on_host, sample_grid, generation);
        }
        match &mut self.water {
            Some(water) => water.ripple(sample_grid, samples).await,
            None => Ok(()),
        }
    }

    /// The colours of dead cells.
    pub fn backgrounds(&self) -> [[u8; 4]; 2] {
        if self.water.is_some() { water::COLOURS } else { [self.palette.dead.rgba(); 2] }
    }

    /// Gets ready to shade a picture, and adds any trails to all its samples.
    pub async fn prepare(&mut self, samples: &mut [Sample], viewport: Viewport, generation: u64) -> Result<()> {
        self.meter(samples, viewport, generation);
        if let Some(trails) = &mut self.trails {
            trails.blend(samples, viewport.sample_grid, generation);
        }
        match &mut self.water {
            Some(water) => water.bring_to_host(viewport.sample_grid).await,
            None => Ok(()),
        }
    }

    fn meter(&mut self, samples: &[Sample], viewport: Viewport, generation: u64) {
        if self.exposure.needs_meter(viewport) {
            let mut meter = Meter::default();
            meter.add(samples);
            self.exposure.adapt(&meter, generation);
        }
    }

    pub async fn image(&mut self, samples: Samples, viewport: Viewport, generation: u64) -> Result<RgbaImage> {
        let mut samples = samples.into_host().await?;
        self.prepare(&mut samples, viewport, generation).await?;
        Ok(self.shade(&samples, viewport))
    }

    fn shade(&self, samples: &[Sample], viewport: Viewport) -> RgbaImage {
        let mut pixels = bytemuck::zeroed_vec::<Pixel>(viewport.size.as_usizevec2().element_product());
        Shading::new(self, viewport).shade(0, &mut pixels, samples, viewport.sample_grid);
        RgbaImage::from_raw(viewport.size.x, viewport.size.y, pixels.into_flattened()).expect("each place has a pixel")
    }
}

pub fn image_of_pattern(pattern: &Pattern, rule: &Rule, viewport: Viewport, palette: Palette) -> RgbaImage {
    let samples = sample_pattern(pattern, viewport.sample_grid, &StateColours::of(rule, palette.alive_colour()));
    let mut renderer = Renderer::new(palette, None);
    renderer.meter(&samples, viewport, 0);
    renderer.shade(&samples, viewport)
}
