//! Drawing the session's pictures, with `shaders/view/canvas.wgsl`.
//!
//! egui could draw them as images, but on a software driver its general shader would double the time of a frame.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait, RenderState, ScreenDescriptor};
use glam::{Mat2, UVec2, Vec2};
use rustc_hash::FxHashMap;
use teralife_core::geometry::{Grid, Lattice, Point};
use teralife_core::platform::IS_BROWSER;
use teralife_gpu::device;
use teralife_render::view::{Camera, Pixels};
use teralife_session::Picture;
use teralife_shaders as shaders;
use wgpu::util::DeviceExt;

use super::theme::STACK_TINTS;
use crate::editor::{Editor, MOST_SHOWN};

/// Grid lines show once a cell is this many points wide.
const LINED_CELL: f32 = 7.0;
const GOLLYS_LINED_CELL: f32 = 4.0;
/// How grey the edges of hexagons and triangles are.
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
    lines: Lines,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Lines {
    to_cells: [f32; 4],
    cells: [f32; 4],
    corner: Vec2,
    /// It is 0 if there are none.
    pixels_per_cell: f32,
    is_upright: u32,
}

impl Lines {
    fn new(camera: Camera, grid: Grid, origin: Point, corner: UVec2) -> Option<Self> {
        let cells = grid.clip(camera.in_view()).filter(|_| camera.shown_lattice() == Lattice::Square)?;
        let first = cells.min - (cells.min - origin).rem_euclid(Point::splat(10));
        let [min, max] = [cells.min, cells.max].map(|cell| (cell - first).as_vec2());
        Some(Self {
            to_cells: (camera.to_screen() * camera.scale()).inverse().as_mat2().to_cols_array(),
            cells: [min.x, min.y, max.x, max.y],
            corner: (camera.pixel_of(first) + corner.as_dvec2()).as_vec2(),
            pixels_per_cell: camera.scale() as f32,
            is_upright: camera.is_upright().into(),
        })
    }
}

impl Placement {
    /// Whether each pixel lies within one texel.
    fn is_whole_zoom(&self) -> bool {
        let side = self.texels_per_pixel.recip();
        let is_whole = |number: f32| (number - number.round()).abs() < 1e-4;
        Mat2::from_cols_array(&self.to_places) == Mat2::IDENTITY
            && [side, self.corner.x, self.corner.y].into_iter().all(is_whole)
    }
}

/// Each world that is shown has a slot for its picture, and this one is the overview's.
const OVERVIEW_SLOT: usize = MOST_SHOWN;

pub struct Layer {
    slot: usize,
    picture: Option<Arc<Picture>>,
    placement: Placement,
}

/// What one frame draws in one place: a picture, or a stack of them with the uppermost first.
struct Drawing {
    layers: Vec<Layer>,
    /// Whether a stack keeps its own colours, and takes no tints.
    blends: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    pictures: usize,
    has_polygons: bool,
    has_lines: bool,
    is_whole_zoom: bool,
    blends: bool,
}

impl Drawing {
    fn variant(&self) -> Variant {
        let has_polygons = self.layers.iter().any(|layer| layer.placement.lattice != Lattice::Square as u32);
        Variant {
            pictures: self.layers.len(),
            has_polygons,
            has_lines: self.layers[0].placement.lines.pixels_per_cell > 0.0,
            is_whole_zoom: self.layers.iter().all(|layer| layer.placement.is_whole_zoom()),
            blends: self.blends,
        }
    }
}

/// What is kept from frame to frame, among egui's callback resources.
struct Resources {
    /// Each is made when it is first needed.
    pipelines: FxHashMap<Variant, wgpu::RenderPipeline>,
    format: wgpu::TextureFormat,
    layers: [LayerResources; MOST_SHOWN + 1],
}

struct LayerResources {
    /// A picture that was not shaded on this device is sent here.
    texture: wgpu::Texture,
    uploaded: Option<Arc<Picture>>,
    /// They are for the whole drawing of which this is the first layer.
    bindings: Option<wgpu::BindGroup>,
}

/// Call once, before the first frame.
pub fn install(state: &RenderState) {
    let layer = |_| LayerResources { texture: texture(&state.device, UVec2::ONE), uploaded: None, bindings: None };
    let resources =
        Resources { pipelines: Default::default(), format: state.target_format, layers: std::array::from_fn(layer) };
    state.renderer.write().callback_resources.insert(resources);
}

fn pipeline(device: &wgpu::Device, format: wgpu::TextureFormat, variant: Variant) -> wgpu::RenderPipeline {
    let Variant { pictures, has_polygons, has_lines, is_whole_zoom, blends } = variant;
    let mut source =
        format!("{}const LAYERS = {pictures};\nconst HAS_POLYGONS = {has_polygons};\n", shaders::view::CANVAS);
    source +=
        &format!("const HAS_LINES = {has_lines};\nconst IS_WHOLE_ZOOM = {is_whole_zoom};\nconst BLENDS = {blends};\n");
    let mut colours = String::new();
    for layer in 0..pictures {
        source += &format!("@group(0) @binding({}) var picture{layer}: texture_2d<f32>;\n", layer + 1);
        colours += &format!("pixel_of(picture{layer}, placements[{layer}], position), ");
    }
    source += &format!("fn colours_at(position: vec2<f32>) -> array<vec3<f32>, LAYERS> {{ return array({colours}); }}");
    let module = device.create_shader_module(device::shader_descriptor("canvas", source));
    device::triangle_pipeline(device, "canvas", &module, format)
}

/// Fills the area with a world's picture, or with a stack of them.
pub fn paint(ui: &egui::Ui, layers: Vec<Layer>, blends: bool) {
    ui.painter().add(Callback::new_paint_callback(ui.max_rect(), Drawing { layers, blends }));
}

impl Layer {
    /// The picture goes where its cells are now, so a pan or a zoom shows before the session has drawn it. The
    /// view's corner is the window's pixel `corner`.
    pub fn new(ui: &egui::Ui, corner: UVec2, editor: &Editor, picture: Option<Arc<Picture>>, slot: usize) -> Self {
        let (camera, background, tint) = (editor.camera(), editor.background(), STACK_TINTS[slot].to_array());
        let lined_cell = if editor.has_gollys_habits() { GOLLYS_LINED_CELL } else { LINED_CELL };
        let has_lines = camera.scale() as f32 >= lined_cell * ui.pixels_per_point()
            && !editor.preferences().hides_lines
            && editor.frame().look.is_plain(camera.scale());
        let lines =
            Lines::new(camera, editor.frame().grid, editor.origin(), corner).filter(|_| has_lines && editor.is_open());
        let lines = lines.unwrap_or(Zeroable::zeroed());
        let mut placement = Placement { texels_per_pixel: 1.0, background, tint, lines, ..Zeroable::zeroed() };
        if let Some(picture) = &picture {
            let (viewport, samples) = (picture.viewport, picture.viewport.sample_grid);
            let texels_per_pixel = viewport.scale() / camera.scale();
            // A picture that has its cells' shapes and angle already needs only what has changed since.
            let to_places = viewport.to_screen() * camera.to_screen().inverse();
            let first_cell = camera.pixel_of_square(samples.area.min, samples.shift) + corner.as_dvec2();
            placement.corner = (first_cell + to_places.inverse() * viewport.offset / texels_per_pixel).as_vec2();
            placement.texels_per_pixel = texels_per_pixel as f32;
            placement.size = viewport.size.as_vec2();
            if viewport.lattice == Lattice::Square {
                placement.lattice = camera.shown_lattice() as u32;
            }
            placement.parity = (samples.area.min.element_sum() & 1) as u32;
            placement.to_places = to_places.as_mat2().to_cols_array();
            placement.line_strength = if has_lines { LINE_STRENGTH } else { 0.0 };
        }
        Self { slot, picture, placement }
    }
}

/// Fills `frame` with the overview's background, and `map` within that with its picture.
pub fn paint_overview(ui: &egui::Ui, frame: egui::Rect, map: egui::Rect, overview: &Arc<Picture>) {
    let (map, size) = (map * ui.ctx().pixels_per_point(), overview.viewport.size.as_vec2());
    let placement = Placement {
        corner: Vec2::new(map.min.x, map.min.y),
        texels_per_pixel: size.max_element() / map.size().max_elem(),
        background: overview.background,
        size,
        to_places: Mat2::IDENTITY.to_cols_array(),
        ..Zeroable::zeroed()
    };
    let drawing = Drawing {
        layers: vec![Layer { slot: OVERVIEW_SLOT, picture: Some(overview.clone()), placement }],
        blends: false,
    };
    ui.painter().add(Callback::new_paint_callback(frame, drawing));
}

fn texture(device: &wgpu::Device, size: UVec2) -> wgpu::Texture {
    device.create_texture(&device::texture_descriptor(
        "picture",
        size,
        wgpu::TextureFormat::Rgba8Unorm,
        if IS_BROWSER { wgpu::TextureUsages::RENDER_ATTACHMENT } else { wgpu::TextureUsages::empty() },
    ))
}

impl LayerResources {
    fn texture_of<'a>(
        &'a mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        picture: &'a Arc<Picture>,
    ) -> &'a wgpu::Texture {
        if let Pixels::Gpu(pixels) = &picture.pixels {
            return &pixels.texture;
        }
        if self.uploaded.replace(picture.clone()).is_some_and(|uploaded| Arc::ptr_eq(&uploaded, picture)) {
            return &self.texture;
        }
        let size = picture.viewport.size;
        if size != UVec2::new(self.texture.width(), self.texture.height()) {
            self.texture = texture(device, size);
        }
        match &picture.pixels {
            Pixels::Host(image) => {
                let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * size.x), ..Default::default() };
                queue.write_texture(self.texture.as_image_copy(), image, layout, self.texture.size());
            }
            Pixels::Bitmap(bitmap) => bitmap.copy_to(queue, &self.texture),
            Pixels::Gpu(_) => {}
        }
        &self.texture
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
        let pipeline = pipelines.entry(self.variant()).or_insert_with(|| pipeline(device, *format, self.variant()));
        let view = |Layer { slot, picture, .. }: &Layer| match picture {
            Some(picture) => device::view("picture", layers[*slot].texture_of(device, queue, picture)),
            None => device::view("picture", &layers[*slot].texture),
        };
        let views: Vec<wgpu::TextureView> = self.layers.iter().map(view).collect();
        let placements = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("placements"),
            contents: bytemuck::cast_slice(&self.layers.iter().map(|layer| layer.placement).collect::<Vec<_>>()),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let resources =
            [placements.as_entire_binding()].into_iter().chain(views.iter().map(wgpu::BindingResource::TextureView));
        let entries = (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        layers[self.layers[0].slot].bindings = Some(device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("canvas"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries.collect::<Vec<_>>(),
        }));
        Vec::new()
    }

    fn paint(&self, _: egui::PaintCallbackInfo, pass: &mut wgpu::RenderPass<'static>, resources: &CallbackResources) {
        if let Some(Resources { pipelines, layers, .. }) = resources.get()
            && let Some(pipeline) = pipelines.get(&self.variant())
        {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, layers[self.layers[0].slot].bindings.as_ref(), &[]);
            pass.draw(0..3, 0..1);
        }
    }
}
