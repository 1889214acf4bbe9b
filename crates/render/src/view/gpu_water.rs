//! The water while it is on the GPU that its world is on.

use std::sync::Arc;

use glam::UVec2;
use teralife_core::error::Result;
use teralife_engine::Samples;
use teralife_gpu::GpuSamples;
use teralife_gpu::device::{Gpu, Kernel, OUTPUT_WORDS, Prelude, Submission, UNIFORM, WORDS, view};
use teralife_shaders as shaders;

use super::water::{PICK_FROM, PICKS, SPARKLE_ODDS};

pub fn on_gpu(samples: &Samples) -> Option<&GpuSamples> {
    let Samples::Device(samples) = samples else { return None };
    (&**samples as &dyn std::any::Any).downcast_ref()
}

#[derive(Default)]
pub struct GpuWater {
    /// If present, they hold the water: this frame, and room for the next.
    textures: Option<(Arc<Gpu>, [wgpu::Texture; 2])>,
    pipeline: Option<Kernel>,
}

impl GpuWater {
    /// Leaves `pixels` as they are unless it holds the water.
    pub async fn copy_to(&self, pixels: &mut Vec<u32>) -> Result<()> {
        if let Some((gpu, [now, _])) = &self.textures {
            *pixels = gpu.read_texture(now).await?;
        }
        Ok(())
    }

    /// The same, and then it holds none.
    pub async fn move_to(&mut self, pixels: &mut Vec<u32>) -> Result<()> {
        self.copy_to(pixels).await?;
        self.textures = None;
        Ok(())
    }

    /// It starts from `pixels` unless it holds the water already.
    pub async fn ripple(
        &mut self,
        gpu: &Arc<Gpu>,
        key: u32,
        samples: &wgpu::Texture,
        size: UVec2,
        pixels: &[u32],
    ) -> Result<()> {
        let pipeline = self.pipeline.get_or_insert_with(|| {
            let mut prelude = Prelude::new(8);
            prelude.unsigned("PICKS", PICKS);
            prelude.unsigned("PICK_FROM", PICK_FROM);
            prelude.unsigned("SPARKLE_ODDS", SPARKLE_ODDS);
            gpu.compile(
                "water",
                prelude.before(&[shaders::shared::HASH, shaders::WATER]),
                None,
                &[UNIFORM, WORDS, WORDS, OUTPUT_WORDS],
            )
        });
        let texture = || gpu.word_texture_from("water", size, pixels);
        let (_, textures) = self.textures.get_or_insert_with(|| (gpu.clone(), [texture(), texture()]));
        let key = gpu.buffer_from("water key", &[key; 4]);
        let views = [samples, &textures[0], &textures[1]].map(|texture| view("water", texture));
        let [samples, before, after] = views.each_ref().map(wgpu::BindingResource::TextureView);
        let bindings = gpu.bind("water", &pipeline.own_layout, &[key.as_entire_binding(), samples, before, after]);

        let mut submission = Submission::new(gpu, "water");
        submission.dispatch_grid(pipeline, Some(&bindings), [size.x.div_ceil(8), size.y.div_ceil(8)]);
        textures.reverse();
        gpu.wait(submission.submit()).await
    }
}
