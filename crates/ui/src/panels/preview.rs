//! A picture of the buffer, redrawn only when it changes.

use std::sync::{Arc, Weak};

use egui::{Color32, ColorImage, Painter, TextureHandle, TextureOptions, Ui};
use glam::Vec2;
use image::RgbaImage;
use teralife_core::geometry::Rect;
use teralife_core::pattern::Pattern;
use teralife_core::rule::Rule;
use teralife_format::Header;
use teralife_render::view::{self, Paint, Palette, Viewport, Zoom};
use teralife_session::Buffer;

use super::background::Background;

pub const WHOLE_TEXTURE: egui::Rect = egui::Rect::from_min_max(egui::pos2(0.0, 0.0), egui::pos2(1.0, 1.0));
const LARGEST_SIDE: f32 = 4096.0;
/// The picture of a buffer with more blocks than this takes longer than a frame.
const MOST_QUICK_BLOCKS: u64 = 64;
/// A tiny pattern is no clearer for filling its square, so a cell gets at most this many points.
const LARGEST_CELL: f32 = 7.0;

/// What a picture shows.
struct Subject {
    buffer: Weak<Buffer>,
    part: Rect,
    zoom: Zoom,
    palette: Palette,
}

#[derive(Default)]
pub struct Preview {
    subject: Option<Subject>,
    /// Each comes with the part that it shows.
    texture: Option<(TextureHandle, Rect)>,
    drawing: Option<Background<(ColorImage, Rect)>>,
}

impl Preview {
    /// Paints a part of the buffer. `corners` gives where the top left, top right and bottom left corners of any part go.
    pub fn paint(
        &mut self,
        painter: &Painter,
        part: Rect,
        corners: impl Fn(Rect) -> [egui::Pos2; 3],
        buffer: &Arc<Buffer>,
        palette: Palette,
    ) {
        let [first, right, lower] = corners(part);
        let pixels = Vec2::new(first.distance(right), first.distance(lower)) * painter.pixels_per_point();
        let largest = LARGEST_SIDE.min(painter.ctx().input(|input| input.max_texture_side) as f32);
        let zoom = Zoom::fitting(part, pixels.ceil().clamp(Vec2::ONE, Vec2::splat(largest)).as_uvec2(), Zoom(0));
        let is_same_buffer = self.subject.as_ref().is_some_and(|old| old.buffer.as_ptr() == Arc::as_ptr(buffer));
        if !is_same_buffer {
            *self = Self::default();
        }

        let mut image = None;
        if let Some(drawn) = self.drawing.as_mut().and_then(Background::take) {
            image = drawn.ok();
            self.drawing = None;
        }
        let is_current =
            self.subject.as_ref().is_some_and(|old| (old.part, old.zoom, old.palette) == (part, zoom, palette));
        if !is_current && self.drawing.is_none() {
            self.subject = Some(Subject { buffer: Arc::downgrade(buffer), part, zoom, palette });
            if buffer.cutout.cells.block_count() <= MOST_QUICK_BLOCKS {
                image = Some(draw(buffer, part, zoom, palette));
            } else {
                let buffer = buffer.clone();
                self.drawing = Some(Background::start(painter.ctx(), async move || draw(&buffer, part, zoom, palette)));
            }
        }
        if let Some((image, part)) = image {
            self.texture = Some((painter.ctx().load_texture("buffer", image, TextureOptions::NEAREST), part));
        }
        if let Some((texture, part)) = &self.texture {
            let [first, right, lower] = corners(*part);
            let mut mesh = egui::Mesh::with_texture(texture.id());
            mesh.add_rect_with_uv(WHOLE_TEXTURE, WHOLE_TEXTURE, Color32::WHITE);
            for corner in &mut mesh.vertices {
                corner.pos = first + (right - first) * corner.uv.x + (lower - first) * corner.uv.y;
            }
            painter.add(mesh);
        }
    }
}

fn draw(buffer: &Buffer, part: Rect, zoom: Zoom, palette: Palette) -> (ColorImage, Rect) {
    (colour_image(&image_of_cells(&buffer.cutout.cells, &buffer.header, part, zoom, palette)), part)
}

/// Dead cells are clear.
pub fn image_of_cells(cells: &Pattern, header: &Header, bounds: Rect, zoom: Zoom, palette: Palette) -> RgbaImage {
    view::image_of_pattern(
        cells,
        header.rule.as_ref().unwrap_or(&Rule::LIFE),
        Viewport::of_region(bounds, zoom),
        Palette { dead: Paint::Transparent, ..palette },
    )
}

pub fn colour_image(image: &RgbaImage) -> ColorImage {
    ColorImage::from_rgba_unmultiplied([image.width() as usize, image.height() as usize], image)
}

/// Where a picture of so many cells goes in a square. Whole pixels to a cell keep small patterns even.
pub fn centred(ui: &Ui, square: egui::Rect, cells: egui::Vec2) -> egui::Rect {
    let density = ui.pixels_per_point();
    let scale = (square.width() / cells.max_elem()).min(LARGEST_CELL) * density;
    let pixels = (cells * if scale >= 1.0 { scale.floor() } else { scale }).max(egui::Vec2::splat(1.0));
    egui::Rect::from_min_size((square.center() * density - pixels / 2.0).round() / density, pixels / density)
}
