//! Metering, trails, water and shading on a GPU, so that samples that were made there never leave it.
//!
//! The host keeps only what is small: the curve of the exposure, and which samples lie under each column and row.

use std::any::Any;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec4};
use teralife_core::error::Result;
use teralife_engine::{SampleGrid, Samples};
use teralife_gpu::device::{
    Bitmap, Gpu, GpuArray, INPUT, JOB_GROUP, OUTPUT, OUTPUT_PIXELS, Owned, Shader, Submission, UNIFORM, view,
};
use teralife_shaders::{self as shaders, view as files};
use teralife_world::World;

use super::filter::{FINENESS, Taps, WEIGHT_STEPS};
use super::glow::{Blur, REACH};
use super::sheet::{Sheet, Sources};
use super::trails::FADING_BITS;
use super::water::{PICK_FROM, PICKS, SPARKLE_ODDS};
use super::{CellShape, Meter, Renderer, Viewport, Water};

/// An invocation meters this many samples, and adds them to one of so many pairs of sums.
const SAMPLES_EACH: usize = 64;
const METER_PAIRS: usize = 128;

const METER: Shader = Shader {
    name: "meter",
    constants: |prelude| prelude.unsigned("SAMPLES_EACH", SAMPLES_EACH),
    files: &[files::METER],
    bindings: &[INPUT, OUTPUT],
};

const REARRANGE: Shader = Shader {
    name: "rearrange",
    constants: |_| {},
    files: &[files::REARRANGE],
    bindings: &[UNIFORM, INPUT, INPUT, OUTPUT],
};

const TRAILS: Shader = Shader {
    name: "trails",
    constants: |prelude| prelude.unsigned("FADING_BITS", FADING_BITS),
    files: &[files::TRAILS],
    bindings: &[UNIFORM, OUTPUT, OUTPUT],
};

const WATER: Shader = Shader {
    name: "water",
    constants: |prelude| {
        for (name, value) in [("PICKS", PICKS), ("PICK_FROM", PICK_FROM), ("SPARKLE_ODDS", SPARKLE_ODDS)] {
            prelude.unsigned(name, value);
        }
    },
    files: &[shaders::shared::HASH, files::WATER],
    bindings: &[UNIFORM, INPUT, INPUT, OUTPUT],
};

const GATHER: Shader = Shader {
    name: "gather",
    constants: SHADE.constants,
    files: &[files::PIXEL, files::GATHER],
    bindings: &[UNIFORM, INPUT, INPUT, INPUT, INPUT, OUTPUT],
};

const BLUR: Shader = Shader {
    name: "blur",
    constants: |prelude| prelude.unsigned("REACH", REACH),
    files: &[files::BLUR],
    bindings: &[UNIFORM, INPUT, INPUT, OUTPUT],
};

const SHADE: Shader = Shader {
    name: "shade",
    constants: |prelude| prelude.unsigned("FINENESS", FINENESS),
    files: &[files::PIXEL, files::SHADE],
    bindings: &[UNIFORM, INPUT, INPUT, INPUT, INPUT, INPUT, OUTPUT_PIXELS],
};

/// Its twin is in `pixel.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Shading {
    size: UVec2,
    samples_across: u32,
    water_across: u32,
    backgrounds: [[u8; 4]; 2],
    black: [u8; 4],
    side: f32,
    offset: Vec2,
    shaping: f32,
    is_round: u32,
    glow_size: UVec2,
    glow_pitch: u32,
    gap: f32,
}

/// The GPU that a renderer works on. A software driver is slower at that than the CPU's own shading.
#[derive(Clone, Default)]
pub enum Card {
    /// It is the one that made the samples, if that is hardware.
    #[default]
    OfTheSamples,
    /// It is the one that shows the pictures. Samples from elsewhere are sent there.
    OfTheWindow(Arc<Gpu>),
    /// One has failed at it.
    None,
}

impl Card {
    pub fn for_window(gpu: Arc<Gpu>) -> Self {
        if gpu.is_software() || gpu.check_limits().is_err() { Self::OfTheSamples } else { Self::OfTheWindow(gpu) }
    }

    /// Whether a front end can show a picture that it has shaded of these, without a read-back.
    pub(super) fn can_show(&self, samples: &Samples) -> bool {
        match self {
            Self::OfTheSamples => as_array(samples).is_some_and(|own| Bitmap::can_come_from(&own.gpu)),
            Self::OfTheWindow(_) => true,
            Self::None => false,
        }
    }

    /// Whether it takes a picture of a world, in one piece.
    pub(crate) fn takes(&self, world: &World, viewport: Viewport) -> bool {
        const MOST_SAMPLES: u64 = 1 << 25;
        let has_gpu = match self {
            Self::OfTheSamples => world.backend().has_hardware_gpu(),
            Self::OfTheWindow(_) => true,
            Self::None => false,
        };
        has_gpu
            && viewport.is_upright()
            && viewport.size.max_element() <= Water::LONGEST_SIDE
            && viewport.sample_grid.area.area() <= MOST_SAMPLES
    }
}

/// A picture in the corner of a texture.
pub struct GpuPixels {
    gpu: Arc<Gpu>,
    pub texture: Arc<Owned<wgpu::Texture>>,
    size: UVec2,
}

impl GpuPixels {
    /// See `Bitmap::send`.
    pub(super) fn send(&self) -> Option<u32> {
        Bitmap::send(&self.gpu, &self.texture, self.size)
    }

    /// Red, green, blue and alpha, row by row.
    pub async fn to_host(&self) -> Result<Vec<u8>> {
        Ok(self.gpu.read_texture::<[u8; 4]>(&self.texture, self.size).await?.into_flattened())
    }
}

fn as_array(samples: &Samples) -> Option<&GpuArray> {
    let Samples::Device(samples) = samples else { return None };
    (&**samples as &dyn Any).downcast_ref()
}

impl<T: Pod + Default> Sheet<T> {
    async fn on_gpu(&mut self, gpu: &Arc<Gpu>) -> Result<&mut GpuArray> {
        let array = match self.on_gpu.take_if(|array| Arc::ptr_eq(&array.gpu, gpu)) {
            Some(array) => array,
            None if self.on_gpu.is_none() && self.values.is_empty() => {
                let blank = GpuArray::new::<T>(gpu, self.length()).await?;
                let mut submission = Submission::new(gpu, "blank sheet");
                blank.clear(&mut submission);
                submission.submit();
                blank
            }
            None => GpuArray::of(gpu, self.on_host().await).await?,
        };
        self.values = Vec::new();
        Ok(self.on_gpu.insert(array))
    }
}

/// See `Sheet::rearrange`.
pub(super) async fn rearranged<T: Pod>(before: &GpuArray, old_width: u32, sources: &Sources) -> Result<GpuArray> {
    let gpu = &before.gpu;
    let after = GpuArray::new::<T>(gpu, sources[0].len() * sources[1].len()).await?;
    let words = size_of::<T>() / size_of::<u32>();
    let how = gpu.buffer_from("rearrangement", &[old_width, sources[0].len() as u32, words as u32]);
    let sources: Vec<u32> = sources.iter().flatten().map(|source| source.unwrap_or(u32::MAX)).collect();
    let sources = gpu.buffer_from("sources", &sources);
    let mut submission = Submission::new(gpu, "rearrange");
    let resources = [how.as_entire_binding(), sources.as_entire_binding(), before.binding(), after.binding()];
    submission.run(&REARRANGE, &resources, after.length::<u32>());
    submission.submit();
    Ok(after)
}

impl Renderer {
    /// Does `work` with the samples on its GPU, if it has one. If that fails, the CPU takes over for good.
    pub(super) async fn try_on_gpu<T>(
        &mut self,
        samples: &Samples,
        work: impl AsyncFnOnce(&mut Self, &GpuArray) -> Result<T>,
    ) -> Option<T> {
        let own = as_array(samples);
        let gpu = match &self.card {
            Card::OfTheSamples => own.map(|own| own.gpu.clone()).filter(|gpu| !gpu.is_software())?,
            Card::OfTheWindow(gpu) => gpu.clone(),
            Card::None => return None,
        };
        let attempt = async {
            gpu.check()?;
            gpu.prepare(&[&METER, &REARRANGE, &TRAILS, &WATER, &SHADE]).await?;
            match (own.filter(|own| Arc::ptr_eq(&own.gpu, &gpu)), samples) {
                (Some(own), _) => work(self, own).await,
                (None, Samples::Host(samples)) => work(self, &GpuArray::of(&gpu, samples).await?).await,
                (None, Samples::Device(samples)) => {
                    work(self, &GpuArray::of(&gpu, &samples.read().await?).await?).await
                }
            }
        };
        let outcome = attempt.await;
        if let Err(cause) = &outcome {
            log::info!("the CPU shades the pictures from now on: {cause}");
            self.card = Card::None;
        }
        outcome.ok()
    }

    /// See `observe`.
    pub(super) async fn observe_on_gpu(
        &mut self,
        samples: &GpuArray,
        sample_grid: SampleGrid,
        generation: u64,
    ) -> Result<()> {
        let gpu = &samples.gpu;
        if let Some(water) = &mut self.water {
            water.cover(sample_grid).await;
            let (size, sampled) = (water.pixels.size, sample_grid.size());
            let after = GpuArray::new::<u32>(gpu, water.pixels.length()).await?;
            let ripple = gpu.buffer_from("ripple", &[size.x, size.y, sampled.x, sampled.y, water.next_key(), 0]);
            let pixels = water.pixels.on_gpu(gpu).await?;
            let mut submission = Submission::new(gpu, "water");
            let resources = [ripple.as_entire_binding(), samples.binding(), pixels.binding(), after.binding()];
            submission.run(&WATER, &resources, after.length::<u32>());
            submission.submit();
            *pixels = after;
        }
        self.blend_on_gpu(samples, sample_grid, generation).await
    }

    async fn blend_on_gpu(&mut self, samples: &GpuArray, sample_grid: SampleGrid, generation: u64) -> Result<()> {
        let Some(trails) = &mut self.trails else { return Ok(()) };
        let gpu = &samples.gpu;
        let fading = gpu.buffer_from("fading", &[trails.move_to(sample_grid, generation).await]);
        let traces = trails.traces.on_gpu(gpu).await?;
        let mut submission = Submission::new(gpu, "trails");
        submission.run(
            &TRAILS,
            &[fading.as_entire_binding(), samples.binding(), traces.binding()],
            samples.length::<u32>(),
        );
        submission.submit();
        Ok(())
    }

    /// Meters the samples, adds any trails to them, and shades them.
    pub(super) async fn shade_on_gpu(
        &mut self,
        samples: &GpuArray,
        viewport: Viewport,
        generation: u64,
    ) -> Result<GpuPixels> {
        let (gpu, Viewport { size, sample_grid, .. }) = (&samples.gpu, viewport);
        let texture = gpu.picture(size).await?;
        if self.exposure.needs_meter(viewport) {
            self.exposure.adapt(&meter(samples).await?, generation);
        }
        self.blend_on_gpu(samples, sample_grid, generation).await?;

        let mut shading = Shading {
            size,
            samples_across: sample_grid.size().x,
            backgrounds: self.backgrounds(),
            black: self.palette.black_sample(),
            side: viewport.side as f32,
            offset: viewport.offset.as_vec2(),
            shaping: self.look.shaping(viewport.scale()),
            is_round: (self.look.cells == CellShape::Round).into(),
            gap: CellShape::gap(viewport.side as f32),
            ..Zeroable::zeroed()
        };
        let mut glow = None;
        if self.look.glow > 0.0 {
            gpu.prepare(&[&GATHER, &BLUR]).await?;
            let blur = Blur::new(self.look.glow, viewport);
            (shading.glow_size, shading.glow_pitch) = (blur.size, blur.pitch);
            let copy = || GpuArray::new::<Vec4>(gpu, blur.size.element_product() as usize);
            glow = Some((blur, copy().await?, copy().await?));
        }
        let mut strengths = self.exposure.strengths(viewport);
        strengths.resize(strengths.len().next_multiple_of(size_of::<u32>()), 0);
        // Without water its binding is not read, and anything will do.
        let mut water_pixels = samples;
        if let Some(water) = &mut self.water {
            water.cover(sample_grid).await;
            shading.water_across = water.pixels.size.x;
            water_pixels = water.pixels.on_gpu(gpu).await?;
        }
        let buffers = [
            gpu.buffer_from("shading", &[shading]),
            gpu.buffer_from("taps", &taps(viewport)),
            gpu.buffer_from("strengths", &strengths),
        ];
        let [shading, taps, strengths] = buffers.each_ref().map(wgpu::Buffer::as_entire_binding);
        let picture = wgpu::BindingResource::TextureView(&view("picture", &texture));
        let mut submission = Submission::new(gpu, "shade");
        let inputs = [shading, samples.binding(), water_pixels.binding(), taps, strengths];
        if let Some((Blur { size, weights, .. }, light, across)) = &glow {
            let (squares, weights) = (light.length::<Vec4>(), gpu.buffer_from("weights", weights));
            submission.run(&GATHER, &[&inputs[..], &[light.binding()]].concat(), squares);
            for (way, from, to) in [(UVec2::X, light, across), (UVec2::Y, across, light)] {
                let how = gpu.buffer_from("blur", &[*size, way]);
                submission.run(
                    &BLUR,
                    &[how.as_entire_binding(), weights.as_entire_binding(), from.binding(), to.binding()],
                    squares,
                );
            }
        }
        // Without a glow too, any binding will do.
        let light = glow.as_ref().map_or(inputs[4].clone(), |(_, light, _)| light.binding());
        let resources = [&inputs[..], &[light, picture]].concat();
        submission.run(&SHADE, &resources, size.as_usizevec2().element_product());
        submission.prove().await?;
        Ok(GpuPixels { gpu: gpu.clone(), texture, size })
    }
}

async fn meter(samples: &GpuArray) -> Result<Meter> {
    let sums = samples.gpu.storage("meter", METER_PAIRS * size_of::<[u32; 2]>());
    let mut submission = Submission::new(&samples.gpu, "meter");
    let groups = samples.length::<u32>().div_ceil(JOB_GROUP * SAMPLES_EACH);
    submission.run(&METER, &[samples.binding(), sums.as_entire_binding()], groups * JOB_GROUP);
    let mut meter = Meter::default();
    for pair in submission.read(&sums, <[[u32; 2]]>::to_vec).await? {
        meter.add_sums(pair);
    }
    Ok(meter)
}

/// Those of the columns and then those of the rows, as `pixel.wgsl` has them.
fn taps(viewport: Viewport) -> Vec<[u32; 2]> {
    let packed = |Taps { first, weights }: Taps| {
        let steps = weights.map(|weight| (f64::from(weight) * WEIGHT_STEPS) as u32);
        [first as u32, steps[0] | steps[1] << 10 | steps[2] << 20]
    };
    let along = |axis: usize| (0..viewport.size[axis]).map(move |pixel| packed(Taps::new(viewport, axis, pixel)));
    along(0).chain(along(1)).collect()
}
