//! Drawing the session's pictures, with `shaders/view/canvas.wgsl`.
//!
//! egui could draw them as images, but on a software driver its general shader would double the time of a frame.

use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait, RenderState, ScreenDescriptor};
use egui::Color32;
use glam::{UVec2, Vec2};
use image::RgbaImage;
use teralife_gpu::device;
use teralife_render::view::{Camera, Pixels};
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
    /// In a stack, this is the colour of the cells that only this picture has.
    tint: [u8; 4],
    padding: [u32; 2],
}

/// The pictures that a frame can have.
#[derive(Clone, Copy)]
pub enum Role {
    Present,
    /// The world beside the present one, or under it.
    Partner,
    Overview,
}

struct Layer {
    role: Role,
    picture: Option<Arc<Picture>>,
    placement: Placement,
}

/// What one frame draws in one place: a picture, or a stack of two.
struct Drawing(Vec<Layer>);

/// What is kept from frame to frame, among egui's callback resources.
struct Resources {
    /// They are for one picture and for two. Each is made when it is first needed.
    pipelines: [OnceLock<wgpu::RenderPipeline>; 2],
    format: wgpu::TextureFormat,
    layers: [LayerResources; 3],
}

struct LayerResources {
    /// A picture that was shaded on the CPU is sent here.
    texture: wgpu::Texture,
    uploaded: Option<Arc<Picture>>,
    bindings: Option<wgpu::BindGroup>,
}

/// Call once, before the first frame.
pub fn install(state: &RenderState) {
    let layer = |_| LayerResources { texture: texture(&state.device, UVec2::ONE), uploaded: None, bindings: None };
    let resources =
        Resources { pipelines: Default::default(), format: state.target_format, layers: std::array::from_fn(layer) };
    state.renderer.write().callback_resources.insert(resources);
}

fn pipeline(device: &wgpu::Device, format: wgpu::TextureFormat, pictures: usize) -> wgpu::RenderPipeline {
    let last_part = if pictures == 1 { shaders::view::CANVAS_SINGLE } else { shaders::view::CANVAS_STACKED };
    let source = wgpu::ShaderSource::Wgsl([shaders::view::CANVAS, last_part].concat().into());
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("canvas"), source });
    device::triangle_pipeline(device, "canvas", &module, format)
}

/// Fills the canvas, whose corner is the window's pixel `corner`.
pub fn paint(ui: &egui::Ui, corner: UVec2, editor: &Editor, picture: Option<Arc<Picture>>, role: Role) {
    let placement = placement(ui, corner, editor, editor.camera(), picture.as_deref());
    ui.painter().add(Callback::new_paint_callback(ui.max_rect(), Drawing(vec![Layer { role, picture, placement }])));
}

/// The same for the present world and the one under it, both through the present one's camera.
pub fn paint_stacked(ui: &egui::Ui, corner: UVec2, worlds: [(&Editor, Option<Arc<Picture>>); 2], tints: [Color32; 2]) {
    let camera = worlds[0].0.camera();
    let layers =
        worlds.into_iter().zip([Role::Present, Role::Partner]).zip(tints).map(|(((editor, picture), role), tint)| {
            let placement =
                Placement { tint: tint.to_array(), ..placement(ui, corner, editor, camera, picture.as_deref()) };
            Layer { role, picture, placement }
        });
    ui.painter().add(Callback::new_paint_callback(ui.max_rect(), Drawing(layers.collect())));
}

/// The picture goes where its cells are now, so a pan or a zoom shows before the session has drawn it.
fn placement(ui: &egui::Ui, corner: UVec2, editor: &Editor, camera: Camera, picture: Option<&Picture>) -> Placement {
    let mut placement = Placement { texels_per_pixel: 1.0, background: editor.background(), ..Zeroable::zeroed() };
    if let Some(picture) = picture {
        let samples = picture.viewport.sample_grid;
        placement.corner = (camera.pixel_of_square(samples.area.min, samples.shift) + corner.as_dvec2()).as_vec2();
        placement.texels_per_pixel = (picture.viewport.scale() / camera.scale()) as f32;
        placement.size = picture.viewport.size.as_vec2();
        placement.lattice = camera.shown_lattice() as u32;
        placement.parity = (samples.area.min.element_sum() & 1) as u32;
        placement.to_places = camera.shown_lattice().to_places().as_mat2().to_cols_array();
        placement.line_strength = if has_lines(editor, ui.pixels_per_point()) { LINE_STRENGTH } else { 0.0 };
    }
    placement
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
    let drawing = Drawing(vec![Layer { role: Role::Overview, picture: Some(overview.clone()), placement }]);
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
        let Some(Resources { pipelines, format, layers }) = resources.get_mut() else { return Vec::new() };
        let pipeline = pipelines[self.0.len() - 1].get_or_init(|| pipeline(device, *format, self.0.len()));
        for (group, Layer { role, picture, placement }) in (0..).zip(&self.0) {
            let layer = &mut layers[*role as usize];
            let texture = match picture {
                Some(picture) => layer.texture_of(device, queue, picture),
                None => &layer.texture,
            };
            let picture = device::view("picture", texture);
            let placement = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("placement"),
                contents: bytemuck::bytes_of(placement),
                usage: wgpu::BufferUsages::UNIFORM,
            });
            layer.bindings = Some(device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("canvas"),
                layout: &pipeline.get_bind_group_layout(group),
                entries: &[
                    wgpu::BindGroupEntry { binding: 0, resource: placement.as_entire_binding() },
                    wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::TextureView(&picture) },
                ],
            }));
        }
        Vec::new()
    }

    fn paint(&self, _: egui::PaintCallbackInfo, pass: &mut wgpu::RenderPass<'static>, resources: &CallbackResources) {
        if let Some(Resources { pipelines, layers, .. }) = resources.get()
            && let Some(pipeline) = pipelines[self.0.len() - 1].get()
        {
            pass.set_pipeline(pipeline);
            for (group, layer) in (0..).zip(&self.0) {
                pass.set_bind_group(group, layers[layer.role as usize].bindings.as_ref(), &[]);
            }
            pass.draw(0..3, 0..1);
        }
    }
}
