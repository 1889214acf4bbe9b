//! Drawing the session's picture on the canvas, with `shaders/canvas.wgsl`.
//!
//! egui could draw it as an image, but on a software driver its general shader would double the time of a frame.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait, RenderState, ScreenDescriptor};
use glam::{UVec2, Vec2};
use teralife_gpu::device::{self};
use teralife_session::Picture;
use teralife_shaders as shaders;
use wgpu::util::DeviceExt;

use crate::editor::Editor;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Placement {
    corner: Vec2,
    texels_per_pixel: f32,
    background: [u8; 4],
}

/// What one frame draws.
struct Drawing {
    picture: Option<Arc<Picture>>,
    placement: Placement,
}

/// What is kept from frame to frame, among egui's callback resources.
struct Resources {
    pipeline: wgpu::RenderPipeline,
    texture: wgpu::Texture,
    /// What the texture holds.
    picture: Option<Arc<Picture>>,
    bindings: Option<wgpu::BindGroup>,
}

/// Call once, before the first frame.
pub fn install(state: &RenderState) {
    let source = wgpu::ShaderSource::Wgsl(shaders::CANVAS.into());
    let module = state.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("canvas"), source });
    let pipeline = device::triangle_pipeline(&state.device, "canvas", &module, state.target_format);
    let resources = Resources { pipeline, texture: texture(&state.device, UVec2::ONE), picture: None, bindings: None };
    state.renderer.write().callback_resources.insert(resources);
}

/// Fills the canvas, whose corner is the window's pixel `corner`. The picture goes where its cells are now,
/// so a pan or a zoom shows before the session has drawn it.
pub fn paint(ui: &egui::Ui, corner: UVec2, editor: &Editor) {
    let camera = editor.camera();
    let picture = editor.frame().picture.clone();
    // With no picture, every pixel lies before its corner.
    let mut placement = Placement { corner: Vec2::splat(1e9), texels_per_pixel: 1.0, background: editor.background() };
    if let Some(picture) = &picture {
        let samples = picture.viewport.sample_grid;
        placement.corner = (camera.pixel_of_square(samples.area.min, samples.shift) + corner.as_dvec2()).as_vec2();
        placement.texels_per_pixel = (picture.viewport.scale() / camera.scale()) as f32;
    }
    ui.painter().add(Callback::new_paint_callback(ui.max_rect(), Drawing { picture, placement }));
}

fn texture(device: &wgpu::Device, size: UVec2) -> wgpu::Texture {
    device.create_texture(&device::texture_descriptor(
        "picture",
        size,
        wgpu::TextureFormat::Rgba8Unorm,
        wgpu::TextureUsages::empty(),
    ))
}

impl Resources {
    fn upload(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, picture: &Arc<Picture>) {
        let size = picture.viewport.size;
        if size != UVec2::new(self.texture.width(), self.texture.height()) {
            self.texture = texture(device, size);
        }
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * size.x), ..Default::default() };
        queue.write_texture(self.texture.as_image_copy(), &picture.image, layout, self.texture.size());
        self.picture = Some(picture.clone());
    }
}

impl CallbackTrait for Drawing {
    fn prepare(
        &self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        _: &ScreenDescriptor,
        _: &mut wgpu::CommandEncoder,
        resources: &mut CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        let Some(resources) = resources.get_mut::<Resources>() else { return Vec::new() };
        if let Some(picture) = &self.picture
            && resources.picture.as_ref().is_none_or(|uploaded| !Arc::ptr_eq(uploaded, picture))
        {
            resources.upload(device, queue, picture);
        }
        let placement = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("placement"),
            contents: bytemuck::bytes_of(&self.placement),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let picture = device::view("picture", &resources.texture);
        resources.bindings = Some(device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("canvas"),
            layout: &resources.pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: placement.as_entire_binding() },
                wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::TextureView(&picture) },
            ],
        }));
        Vec::new()
    }

    fn paint(&self, _: egui::PaintCallbackInfo, pass: &mut wgpu::RenderPass<'static>, resources: &CallbackResources) {
        if let Some(Resources { pipeline, bindings: Some(bindings), .. }) = resources.get() {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bindings, &[]);
            pass.draw(0..3, 0..1);
        }
    }
}
