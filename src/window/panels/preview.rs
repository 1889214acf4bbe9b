//! A picture of the buffer, redrawn only when it changes.

use egui::{Color32, ColorImage, Painter, TextureHandle, TextureOptions, pos2};
use glam::Vec2;

use crate::view::{self, Paint, Palette, Viewport, Zoom};
use crate::window::editor::Buffer;

const LARGEST_SIDE: f32 = 2048.0;

#[derive(Default)]
pub struct Preview(Option<((u64, Zoom, Palette), TextureHandle)>);

impl Preview {
    /// Stretches the buffer's live cells over `place`.
    pub fn paint(&mut self, painter: &Painter, place: egui::Rect, buffer: &Buffer, palette: Palette) {
        let pixels = Vec2::new(place.width(), place.height()) * painter.pixels_per_point();
        let zoom =
            Zoom::fitting(buffer.bounds, pixels.ceil().clamp(Vec2::ONE, Vec2::splat(LARGEST_SIDE)).as_uvec2(), Zoom(0));
        let subject = (buffer.serial, zoom, palette);
        let kept = self.0.take().filter(|(kept, _)| *kept == subject);
        let (_, texture) = self.0.insert(kept.unwrap_or_else(|| {
            let clear = Palette { dead: Paint::Transparent, ..palette };
            let image = view::image_of_pattern(&buffer.cells, Viewport::of_region(buffer.bounds, zoom), clear);
            let image = ColorImage::from_rgba_unmultiplied([image.width() as usize, image.height() as usize], &image);
            (subject, painter.ctx().load_texture("buffer", image, TextureOptions::NEAREST))
        }));
        painter.image(texture.id(), place, egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
    }
}
