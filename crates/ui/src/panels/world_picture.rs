//! Drawing the session's pictures, with `shaders/view/canvas.wgsl`.
//!
//! egui could draw them as images, but on a software driver its general shader would double the time of a frame.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait, RenderState, ScreenDescriptor};
use glam::{UVec2, Vec2};
use image::RgbaImage;
use teralife_gpu::device::{self};
use teralife_render::view::Pixels;
use teralife_session::Picture;
use teralife_shaders as shaders;
use wgpu::util::DeviceExt;

use super::overlay::has_lines;
use crate::editor::Editor;

/// How grey the edges of hexagons and triangles are. The overlay draws those of squares.
const LINE_STRENGTH: f32 = 0.16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Placement {
    corner: Vec2,
    texels_per_pixel: f32,
    background: [u8; 4],
    size: Vec2,
    /// The `Lattice`, by its number.
    lattice: u32,
    /// Whether the picture's first cell has an odd x + y.
    parity: u32,
    to_places: [f32; 4],
    line_strength: f32,
    padding: [u32; 3],
}

/// The pictures that a frame can have.
#[derive(Clone, Copy)]
enum Layer {
    World,
    Overview,
}

/// What one frame draws of one layer.
struct Drawing {
    layer: Layer,
    picture: Option<Arc<Picture>>,
    placement: Placement,
}

/// What is kept from frame to frame, among egui's callback resources.
struct Resources {
    pipeline: wgpu::RenderPipeline,
    layers: [LayerResources; 2],
}

struct LayerResources {
    /// A picture that was shaded on the CPU is sent here.
    texture: wgpu::Texture,
    uploaded: Option<Arc<Picture>>,
    bindings: Option<wgpu::BindGroup>,
}

/// Call once, before the first frame.
pub fn install(state: &RenderState) {
    let source = wgpu::ShaderSource::Wgsl(shaders::view::CANVAS.into());
    let module = state.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("canvas"), source });
    let pipeline = device::triangle_pipeline(&state.device, "canvas", &module, state.target_format);
    let layer = || LayerResources { texture: texture(&state.device, UVec2::ONE), uploaded: None, bindings: None };
    state.renderer.write().callback_resources.insert(Resources { pipeline, layers: [layer(), layer()] });
}

/// Fills the canvas, whose corner is the window's pixel `corner`. The picture goes where its cells are now,
/// so a pan or a zoom shows before the session has drawn it.
pub fn paint(ui: &egui::Ui, corner: UVec2, editor: &Editor) {
    let camera = editor.camera();
    let picture = editor.frame().picture.clone();
    let mut placement = Placement { texels_per_pixel: 1.0, background: editor.background(), ..Zeroable::zeroed() };
    if let Some(picture) = &picture {
        let samples = picture.viewport.sample_grid;
        placement.corner = (camera.pixel_of_square(samples.area.min, samples.shift) + corner.as_dvec2()).as_vec2();
        placement.texels_per_pixel = (picture.viewport.scale() / camera.scale()) as f32;
        placement.size = picture.viewport.size.as_vec2();
        placement.lattice = camera.shown_lattice() as u32;
        placement.parity = (samples.area.min.element_sum() & 1) as u32;
        placement.to_places = camera.shown_lattice().to_places().as_mat2().to_cols_array();
        placement.line_strength = if has_lines(camera, ui.pixels_per_point()) { LINE_STRENGTH } else { 0.0 };
    }
    ui.painter().add(Callback::new_paint_callback(ui.max_rect(), Drawing { layer: Layer::World, picture, placement }));
}

/// Fills `frame` with the overview's background, and `map` within that with its picture.
pub fn paint_overview(ui: &egui::Ui, frame: egui::Rect, map: egui::Rect, overview: &Arc<Picture>) {
    let (map, size) = (map * ui.ctx().pixels_per_point(), overview.viewport.size.as_vec2());
    let placement = Placement {
        corner: Vec2::new(map.min.x, map.min.y),
        texels_per_pixel: size.max_element() / map.size().max_elem(),
        background: overview.background,
        size,
        ..Zeroable::zeroed()
    };
    let drawing = Drawing { layer: Layer::Overview, picture: Some(overview.clone()), placement };
    ui.painter().add(Callback::new_paint_callback(frame, drawing));
}

fn texture(device: &wgpu::Device, size: UVec2) -> wgpu::Texture {
    device.create_texture(&device::texture_descriptor(
        "picture",
        size,
        wgpu::TextureFormat::Rgba8Unorm,
        wgpu::TextureUsages::empty(),
    ))
}

impl LayerResources {
    fn texture_of<'a>(
        &'a mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        picture: &'a Arc<Picture>,
    ) -> &'a wgpu::Texture {
        match &picture.pixels {
            Pixels::Gpu(pixels) => return &pixels.texture,
            Pixels::Host(_) if self.uploaded.as_ref().is_some_and(|uploaded| Arc::ptr_eq(uploaded, picture)) => {}
            Pixels::Host(image) => {
                self.upload(device, queue, image);
                self.uploaded = Some(picture.clone());
            }
        }
        &self.texture
    }

    fn upload(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, image: &RgbaImage) {
        if image.dimensions() != (self.texture.width(), self.texture.height()) {
            self.texture = texture(device, image.dimensions().into());
        }
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * image.width()), ..Default::default() };
        queue.write_texture(self.texture.as_image_copy(), image, layout, self.texture.size());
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
        let Some(Resources { pipeline, layers }) = resources.get_mut() else { return Vec::new() };
        let layer = &mut layers[self.layer as usize];
        let texture = match &self.picture {
            Some(picture) => layer.texture_of(device, queue, picture),
            None => &layer.texture,
        };
        let picture = device::view("picture", texture);
        let placement = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("placement"),
            contents: bytemuck::bytes_of(&self.placement),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        layer.bindings = Some(device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("canvas"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: placement.as_entire_binding() },
                wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::TextureView(&picture) },
            ],
        }));
        Vec::new()
    }

    fn paint(&self, _: egui::PaintCallbackInfo, pass: &mut wgpu::RenderPass<'static>, resources: &CallbackResources) {
        if let Some(Resources { pipeline, layers }) = resources.get()
            && let Some(bindings) = &layers[self.layer as usize].bindings
        {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bindings, &[]);
            pass.draw(0..3, 0..1);
        }
    }
}
