//! Pictures of a world: what is in view, and in which colours.

mod camera;
mod caption;
mod exposure;
mod filter;
mod glow;
#[cfg(feature = "gpu")]
mod gpu;
mod icons;
mod look;
mod palette;
mod pixels;
mod shade;
mod sheet;
mod shot;
mod stage;
#[cfg(test)]
mod tests;
mod trails;
mod viewport;
mod water;
mod zoom;

use std::sync::Arc;

pub use camera::Camera;
pub use caption::Caption;
pub use exposure::{Exposure, Meter};
pub(crate) use glow::Glow;
#[cfg(feature = "gpu")]
pub use gpu::{Card, GpuPixels};
use image::RgbaImage;
pub use look::{CellShape, Look};
pub use palette::{Paint, Palette, PaletteChoice};
pub use pixels::Pixels;
pub use shade::{Pixel, Shading};
pub(crate) use shot::sampling;
pub use shot::{Place, Shot};
pub use stage::Stage;
use teralife_core::error::Result;
use teralife_core::pattern::Pattern;
use teralife_core::rule::Rule;
use teralife_engine::{Sample, SampleGrid, Samples, sample_pattern};
use teralife_world::{Comparison, World};
pub use trails::Trails;
pub use viewport::Viewport;
pub(crate) use viewport::turned_size;
pub use water::Water;
pub use zoom::{Scale, Zoom};

/// How a world looks: its colours and exposure, and any water and trails.
pub struct Renderer {
    pub palette: Palette,
    pub look: Look,
    pub exposure: Exposure,
    pub water: Option<Water>,
    pub trails: Option<Trails>,
    /// Whether close views show a rule file's icons.
    pub shows_icons: bool,
    /// Pictures show this in place of the world. It comes with whether the world has the second of the two colours.
    pub comparison: Option<(Arc<Comparison>, bool)>,
    /// They are drawn over exports, each letter in the first of these TrueType fonts that has it.
    pub captions: Vec<Caption>,
    pub fonts: &'static [&'static [u8]],
    /// The pixels to an inch that a still states, for print.
    pub dpi: Option<u16>,
    #[cfg(feature = "gpu")]
    pub card: Card,
}

impl Renderer {
    pub fn new(palette: Palette, water: Option<Water>) -> Self {
        Self {
            palette,
            look: Look::default(),
            exposure: Exposure::default(),
            water,
            trails: None,
            shows_icons: false,
            comparison: None,
            captions: Vec::new(),
            fonts: &[],
            dpi: None,
            #[cfg(feature = "gpu")]
            card: Card::default(),
        }
    }

    /// Makes one that works in the same place and has the same colours, but nothing else.
    pub fn plain(&self) -> Self {
        Self {
            #[cfg(feature = "gpu")]
            card: self.card.clone(),
            fonts: self.fonts,
            ..Self::new(self.palette, None)
        }
    }

    /// Takes a copy of another's look, exposure, captions and trails, to draw what comes after that one's last picture.
    pub async fn go_on_from(&mut self, other: &mut Self) {
        (self.look, self.exposure, self.shows_icons) = (other.look, other.exposure, other.shows_icons);
        self.captions.clone_from(&other.captions);
        self.trails = match &mut other.trails {
            Some(trails) => Some(trails.copy().await),
            None => None,
        };
    }

    /// Whether a picture depends on the generations before it, which must then be shown to `observe`.
    pub fn has_memory(&self) -> bool {
        self.water.is_some() || self.trails.is_some()
    }

    pub async fn sample(&self, world: &mut World, sample_grid: SampleGrid) -> Result<Samples> {
        match &self.comparison {
            Some((comparison, is_second)) => {
                Ok(Samples::Host(comparison.sample(sample_grid, self.palette.of_comparison(*is_second))))
            }
            None => world.sample(sample_grid, &self.palette.states_at(world.rule(), sample_grid.shift)).await,
        }
    }

    /// See `Trails::drop_if_blurred`.
    pub fn keep_trails_sharp(&mut self, scale: f64) {
        if let Some(trails) = &mut self.trails {
            trails.drop_if_blurred(scale);
        }
    }

    /// Shows `observe` a world as it is.
    pub async fn observe_world(&mut self, world: &mut World, viewport: Viewport) -> Result<()> {
        self.observe(self.sample(world, viewport.sample_grid).await?, viewport.sample_grid, world.generation()).await
    }

    /// Moves any water on by a frame under the cells in view, and lengthens any trails.
    pub async fn observe(&mut self, samples: Samples, sample_grid: SampleGrid, generation: u64) -> Result<()> {
        #[cfg(feature = "gpu")]
        if self
            .try_on_gpu(&samples, async |own, samples| own.observe_on_gpu(samples, sample_grid, generation).await)
            .await
            .is_some()
        {
            return Ok(());
        }
        let mut samples = samples.into_host().await?;
        if let Some(water) = &mut self.water {
            water.ripple(&samples, sample_grid).await;
        }
        if let Some(trails) = &mut self.trails {
            trails.blend(&mut samples, sample_grid, generation).await;
        }
        Ok(())
    }

    /// The colours of dead cells.
    pub fn backgrounds(&self) -> [[u8; 4]; 2] {
        if self.water.is_some() { water::COLOURS } else { [self.palette.dead.rgba(); 2] }
    }

    /// Gives an empty one, unless there is to be none.
    pub(crate) fn glow(&self, viewport: Viewport) -> Option<Glow> {
        (self.look.glow > 0.0).then(|| Glow::new(self.look.glow, viewport, self.backgrounds()[0]))
    }

    /// Gets ready to shade a picture on the CPU, and adds any trails to all its samples.
    pub async fn prepare(&mut self, samples: &mut [Sample], viewport: Viewport, generation: u64) {
        self.meter(samples, viewport, generation);
        if let Some(trails) = &mut self.trails {
            trails.blend(samples, viewport.sample_grid, generation).await;
        }
        if let Some(water) = &mut self.water {
            water.bring_to_host(viewport.sample_grid).await;
        }
    }

    fn meter(&mut self, samples: &[Sample], viewport: Viewport, generation: u64) {
        if self.exposure.needs_meter(viewport) {
            let mut meter = Meter::default();
            meter.add(samples);
            self.exposure.adapt(&meter, generation);
        }
    }

    /// Shades a picture for a front end. It stays on the GPU if that is the window's, or a browser can hand it over.
    pub async fn pixels(&mut self, samples: Samples, viewport: Viewport, generation: u64) -> Result<Pixels> {
        #[cfg(feature = "gpu")]
        if self.card.can_show(&samples)
            && viewport.is_upright()
            && let Some(pixels) = self
                .try_on_gpu(&samples, async |own, samples| own.shade_on_gpu(samples, viewport, generation).await)
                .await
        {
            return Ok(Pixels::Gpu(pixels));
        }
        self.image(samples, viewport, generation).await.map(Pixels::Host)
    }

    /// Shades a frame of a film on the GPU, if there is one for that. Gives red, green, blue and alpha, row by row.
    #[cfg(feature = "gpu")]
    pub async fn frame_on_gpu(&mut self, world: &mut World, viewport: Viewport) -> Result<Option<Vec<u8>>> {
        if !self.card.takes(world, viewport) || self.draws_icons(world.rule(), viewport) {
            return Ok(None);
        }
        let samples = match self.sample(world, viewport.sample_grid).await {
            Err(error) if error.is_out_of_memory() => return Ok(None),
            samples => samples?,
        };
        let shade = async |own: &mut Self, samples: &_| {
            own.shade_on_gpu(samples, viewport, world.generation()).await?.to_host().await
        };
        let mut pixels = self.try_on_gpu(&samples, shade).await;
        if let Some(pixels) = &mut pixels {
            self.add_captions(viewport.size.x, 0, pixels.as_chunks_mut().0);
        }
        Ok(pixels)
    }

    /// Shades a picture on the CPU.
    pub async fn image(&mut self, samples: Samples, viewport: Viewport, generation: u64) -> Result<RgbaImage> {
        let mut samples = samples.into_host().await?;
        self.prepare(&mut samples, viewport, generation).await;
        Ok(self.shade(&samples, viewport))
    }

    fn shade(&self, samples: &[Sample], viewport: Viewport) -> RgbaImage {
        let mut pixels = bytemuck::zeroed_vec::<Pixel>(viewport.size.as_usizevec2().element_product());
        Shading::new(self, viewport).shade(0, &mut pixels, samples, viewport.sample_grid);
        if let Some(mut glow) = self.glow(viewport) {
            glow.gather(0, &pixels);
            glow.spread();
            glow.add_to(0, &mut pixels);
        }
        RgbaImage::from_raw(viewport.size.x, viewport.size.y, pixels.into_flattened()).expect("each place has a pixel")
    }
}

pub fn image_of_pattern(pattern: &Pattern, rule: &Rule, viewport: Viewport, palette: Palette) -> RgbaImage {
    let samples = sample_pattern(pattern, viewport.sample_grid, &palette.states_at(rule, viewport.sample_grid.shift));
    let mut renderer = Renderer::new(palette, None);
    renderer.meter(&samples, viewport, 0);
    renderer.shade(&samples, viewport)
}
