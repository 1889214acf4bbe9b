//! Small pictures for lists, each made in the background when it is first in view.

use egui::{Color32, RichText, Role, Sense, TextureHandle, TextureOptions, Ui, vec2};
use glam::UVec2;
use image::RgbaImage;
use rustc_hash::FxHashMap;
use teralife_core::error::Result;
use teralife_core::geometry::Grid;
use teralife_core::task::Task;
use teralife_format::Document;
use teralife_render::view::{Palette, Zoom};

use super::background::Background;
use super::preview::{WHOLE_TEXTURE, centred, colour_image, image_of_cells};
use super::theme::{RADIUS, opaque, tones};
use super::widgets::named;

pub const ROW_HEIGHT: f32 = 46.0;
const SQUARE: f32 = 42.0;
/// A pattern that takes more memory to read goes without a picture.
const MOST_BYTES: u64 = 32 << 20;
/// Beyond this many, they are all forgotten, and those in view are made again.
const MOST_KEPT: usize = 1000;

const MOST_AT_ONCE: usize = 8;

enum Thumbnail {
    Drawing(Background<Option<RgbaImage>>),
    Done(Option<TextureHandle>),
}

#[derive(Default)]
pub struct Thumbnails(FxHashMap<egui::Id, Thumbnail>);

/// A line of a list, with a picture of a pattern.
pub struct Row<'a> {
    pub label: &'a str,
    /// It is shown at its right end.
    pub detail: RichText,
    pub is_chosen: bool,
    pub palette: Palette,
}

impl Thumbnails {
    /// Gives nothing until it is drawn, or if it cannot be. `subject` must differ for each picture.
    pub fn get(
        &mut self,
        context: &egui::Context,
        subject: egui::Id,
        draw: impl AsyncFnOnce() -> Option<RgbaImage> + Send + 'static,
    ) -> Option<&TextureHandle> {
        if self.0.len() > MOST_KEPT {
            self.0.clear();
        }
        // A list that is scrolled fast would otherwise start a thread for each of its rows.
        let is_drawing =
            |thumbnail: &&Thumbnail| matches!(thumbnail, Thumbnail::Drawing(drawing) if !drawing.is_done());
        if !self.0.contains_key(&subject) && self.0.values().filter(is_drawing).count() >= MOST_AT_ONCE {
            return None;
        }
        let thumbnail = self.0.entry(subject).or_insert_with(|| Thumbnail::Drawing(Background::start(context, draw)));
        if let Thumbnail::Drawing(drawing) = thumbnail
            && let Some(drawn) = drawing.take()
        {
            let image = drawn.ok().flatten();
            let options = TextureOptions { minification: egui::TextureFilter::Linear, ..TextureOptions::NEAREST };
            *thumbnail =
                Thumbnail::Done(image.map(|image| context.load_texture("thumbnail", colour_image(&image), options)));
        }
        let Thumbnail::Done(texture) = thumbnail else { return None };
        texture.as_ref()
    }

    pub fn show_row(
        &mut self,
        ui: &mut Ui,
        row: Row<'_>,
        subject: egui::Id,
        read: impl FnOnce(&Task) -> Result<Document> + Send + 'static,
    ) -> egui::Response {
        let (place, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
        if ui.is_rect_visible(place) {
            let tones = tones(ui);
            if row.is_chosen || response.hovered() || response.has_focus() {
                ui.painter().rect_filled(place, RADIUS, if row.is_chosen { tones.tint } else { tones.well });
            }
            let square =
                egui::Rect::from_center_size(place.left_center() + vec2(ROW_HEIGHT / 2.0, 0.0), vec2(SQUARE, SQUARE));
            ui.painter().rect_filled(square, RADIUS - 1, opaque(row.palette.dead.rgba()));
            let pixels = ((SQUARE - 4.0) * ui.pixels_per_point()) as u32;
            let subject = subject.with((row.palette.alive.rgba(), pixels));
            if let Some(texture) = self.get(ui.ctx(), subject, async move || draw_pattern(read, pixels, row.palette)) {
                let picture = centred(ui, square.shrink(2.0), texture.resolution_vec2());
                ui.painter().image(texture.id(), picture, WHOLE_TEXTURE, Color32::WHITE);
            }
            paint_texts(ui, place.with_min_x(square.right()).shrink2(vec2(9.0, 0.0)), row.label, row.detail);
        }
        named(response, Role::Button, row.label)
    }
}

fn paint_texts(ui: &Ui, place: egui::Rect, label: &str, detail: RichText) {
    let galley = |text: RichText, width: f32| {
        egui::WidgetText::from(text).into_galley(ui, Some(egui::TextWrapMode::Truncate), width, egui::TextStyle::Body)
    };
    let detail = galley(detail, place.width());
    let label = galley(label.into(), place.width() - detail.size().x - 6.0);
    ui.painter().galley(place.left_center() - vec2(0.0, label.size().y / 2.0), label, tones(ui).text);
    ui.painter().galley(place.right_center() - detail.size() * vec2(1.0, 0.5), detail, tones(ui).weak_text);
}

fn draw_pattern(read: impl FnOnce(&Task) -> Result<Document>, pixels: u32, palette: Palette) -> Option<RgbaImage> {
    let task = Task::within(MOST_BYTES);
    let Document { header, cells, .. } = read(&task).ok()?;
    let cells = cells.place(Grid::Open, &task).ok()?;
    let bounds = cells.bounds()?;
    // It is drawn at up to twice the size, which is then smoothed down.
    Some(image_of_cells(&cells, &header, bounds, Zoom::fitting(bounds, UVec2::splat(2 * pixels), Zoom(0)), palette))
}
