//! The render pass that shades samples, on screen and off.

use glam::UVec2;

use super::shade::{FADE, Shading};
use crate::gpu::{Gpu, shaders, view};

/// A texture, and the pixel at which a viewport starts on it.
pub type Target<'a> = (&'a wgpu::Texture, UVec2);

pub struct ShadePass {
    /// It must not be an sRGB one, or the pixels would differ from the CPU's.
    pub format: wgpu::TextureFormat,
    pipeline: wgpu::RenderPipeline,
}

impl ShadePass {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let module = &gpu.shader("shade", format!("const FADE = {FADE}u;\n{}", shaders!("shade")));
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("shade"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: gpu.pipeline_cache(),
        });
        Self { format, pipeline }
    }

    /// `textures` are the samples and the water.
    pub fn record(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        (target, corner): Target<'_>,
        size: UVec2,
        shading: Shading,
        textures: [&wgpu::Texture; 2],
    ) {
        let uniform = gpu.buffer_from("shading", &[shading.drawn_at(corner)]);
        let views = textures.map(|texture| view("shade input", texture));
        let [samples, water] = views.each_ref().map(wgpu::BindingResource::TextureView);
        let bindings =
            gpu.bind("shade", &self.pipeline.get_bind_group_layout(0), &[uniform.as_entire_binding(), samples, water]);
        let attachment = wgpu::RenderPassColorAttachment {
            view: &view("shade target", target),
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("shade"),
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        // A window can shrink between the layout of its panels and their drawing.
        let whole = UVec2::new(target.width(), target.height());
        let (corner, size) = (corner.min(whole), size.min(whole.saturating_sub(corner)));
        pass.set_scissor_rect(corner.x, corner.y, size.x, size.y);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.draw(0..3, 0..1);
    }
}
