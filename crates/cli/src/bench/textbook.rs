//! The textbook shader, which is the baseline for a GPU.

use std::time::Instant;

use glam::UVec2;
use pollster::FutureExt;
use teralife_core::error::Result;
use teralife_gpu::device::{Gpu, Kernel, OUTPUT_PIXELS, Prelude, Submission, view};
use teralife_shaders as shaders;
use wgpu::BindingResource::TextureView;

const SIDE: u32 = 4096;
const GROUP_SIDE: u32 = 8;
const INPUT_PIXELS: wgpu::BindingType = wgpu::BindingType::Texture {
    sample_type: wgpu::TextureSampleType::Float { filterable: false },
    view_dimension: wgpu::TextureViewDimension::D2,
    multisampled: false,
};

pub struct Textbook<'a> {
    gpu: &'a Gpu,
    kernel: Kernel,
    textures: [wgpu::Texture; 2],
    side: u32,
}

impl<'a> Textbook<'a> {
    /// Sets it up on a 4096² soup, with its shader compiled.
    pub fn on(gpu: &'a Gpu) -> Result<Self> {
        let textbook = Self::new(gpu, SIDE, &random_cells(SIDE));
        textbook.run(1).map(|()| textbook)
    }

    /// Cell updates a second, over a short run.
    pub fn rate(&self) -> Result<f64> {
        let rounds = if self.gpu.is_software() { 1 } else { 25 };
        let started = Instant::now();
        self.run(rounds)?;
        Ok(f64::from(self.side * self.side) * f64::from(2 * rounds) / started.elapsed().as_secs_f64())
    }

    fn new(gpu: &'a Gpu, side: u32, cells: &[[u8; 4]]) -> Self {
        let mut prelude = Prelude::new(GROUP_SIDE);
        prelude.unsigned("SIDE", side);
        let kernel =
            gpu.compile("textbook", prelude.before(&[shaders::TEXTBOOK]), None, &[INPUT_PIXELS, OUTPUT_PIXELS]);
        let textures = [(); 2].map(|()| {
            gpu.texture(
                "textbook",
                UVec2::splat(side),
                wgpu::TextureFormat::Rgba8Unorm,
                wgpu::TextureUsages::STORAGE_BINDING,
            )
        });
        gpu.write_texture(&textures[0], cells);
        Self { gpu, kernel, textures, side }
    }

    /// Two generations a round, so that the result is in the first texture.
    fn run(&self, rounds: u32) -> Result<()> {
        let views = self.textures.each_ref().map(|texture| view("textbook", texture));
        let bindings = [0, 1].map(|from| {
            self.gpu.bind(
                "textbook",
                &self.kernel.own_layout,
                &[TextureView(&views[from]), TextureView(&views[1 - from])],
            )
        });
        let mut submission = Submission::new(self.gpu, "textbook");
        for bindings in (0..rounds).flat_map(|_| &bindings) {
            submission.dispatch_grid(&self.kernel, Some(bindings), [self.side / GROUP_SIDE; 2]);
        }
        submission.prove().block_on()
    }
}

fn random_cells(side: u32) -> Vec<[u8; 4]> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..side * side).map(|_| if random.bool() { [random.u8(..), 0, 0, 255] } else { [0; 4] }).collect()
}

#[cfg(test)]
mod tests {
    use teralife_core::colour::{Colouring, Rgb, Scheme};
    use teralife_core::geometry::{Grid, GridSize};
    use teralife_core::pattern::Pattern;
    use teralife_world::testing::{shared_gpu, world_of};

    use super::*;

    #[test]
    fn the_baseline_computes_the_same_life() {
        let gpu = shared_gpu().gpu().clone();
        let size = GridSize::square(64);
        let start = random_cells(64);
        let pattern = |texels: &[[u8; 4]]| -> Pattern {
            size.rect()
                .points()
                .zip(texels)
                .filter(|(_, texel)| texel[3] > 0)
                .map(|(cell, texel)| (cell, teralife_core::pattern::Cell::in_colour(Rgb(texel[0].into()))))
                .collect()
        };
        let mut world = world_of(
            &teralife_engine::Backend::shared(teralife_engine::ReferenceBackend),
            Grid::Wrap(size),
            pattern(&start),
        );
        world.set_colouring(Colouring { scheme: Scheme::Hybrid, rgb: Rgb::RED }).block_on().unwrap();
        world.run_for(10).block_on().unwrap();
        let textbook = Textbook::new(&gpu, 64, &start);
        textbook.run(5).unwrap();
        assert_eq!(
            pattern(&gpu.read_texture(&textbook.textures[0], UVec2::splat(64)).block_on().unwrap()),
            world.cells(None).block_on().unwrap()
        );
    }
}
