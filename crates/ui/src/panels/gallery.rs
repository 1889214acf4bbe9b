//! The gallery: a card for each scene.

use egui::epaint::RectShape;
use egui::{Color32, Context, RichText, Role, Sense, StrokeKind, Ui, Vec2, vec2};
use glam::UVec2;

use super::preview::WHOLE_TEXTURE;
use super::theme::{RADIUS, tones};
use super::thumbnails::Thumbnails;
use super::widgets::{named, room_on_sheet, sheet, title};
use crate::editor::{Command, Editor, SCENES, Scene};

const PICTURE: Vec2 = vec2(240.0, 128.0);
const CAPTION_HEIGHT: f32 = 60.0;
const GAP: f32 = 14.0;
const MOST_COLUMNS: usize = 3;

/// Says whether it stays open.
pub fn show(context: &Context, editor: &mut Editor, thumbnails: &mut Thumbnails) -> bool {
    let room = room_on_sheet(context);
    let columns = ((room.x / (PICTURE.x + GAP)) as usize).clamp(1, MOST_COLUMNS);
    let mut chosen = None;
    let shown = sheet(context, "gallery").show(context, |ui| {
        ui.set_width(columns as f32 * (PICTURE.x + GAP) - GAP + ui.spacing().scroll.allocated_width());
        let is_closed = title(ui, "Gallery");
        ui.add_space(4.0);
        egui::ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| {
            ui.spacing_mut().item_spacing = vec2(GAP, 6.0);
            for row in SCENES.chunks(columns) {
                ui.horizontal(|ui| {
                    for scene in row {
                        if show_card(ui, scene, thumbnails).clicked() {
                            chosen = Some(scene);
                        }
                    }
                });
            }
        });
        is_closed
    });
    if let Some(scene) = chosen {
        editor.apply(Command::Show(scene));
    }
    chosen.is_none() && !shown.inner && !shown.should_close()
}

fn show_card(ui: &mut Ui, scene: &'static Scene, thumbnails: &mut Thumbnails) -> egui::Response {
    let (place, response) = ui.allocate_exact_size(PICTURE + vec2(0.0, CAPTION_HEIGHT), Sense::click());
    let picture = egui::Rect::from_min_size(place.min, PICTURE);
    let tones = tones(ui);
    let draw = async || scene.thumbnail(UVec2::new(PICTURE.x as u32, PICTURE.y as u32)).await.ok();
    let shape = match thumbnails.get(ui.ctx(), egui::Id::unique(scene.title), draw) {
        Some(texture) => RectShape::filled(picture, RADIUS, Color32::WHITE).with_texture(texture.id(), WHOLE_TEXTURE),
        None => RectShape::filled(picture, RADIUS, tones.well),
    };
    ui.painter().add(shape);
    let edge = if response.hovered() || response.has_focus() { (2.0, tones.accent) } else { (1.0, tones.line) };
    ui.painter().rect_stroke(picture, RADIUS, edge, StrokeKind::Inside);

    let mut corner = picture.left_bottom() + vec2(0.0, 6.0);
    for text in [RichText::new(scene.title).size(14.5).strong(), RichText::new(scene.description).size(12.0).weak()] {
        let wrap = Some(egui::TextWrapMode::Wrap);
        let galley = egui::WidgetText::from(text).into_galley(ui, wrap, PICTURE.x, egui::TextStyle::Body);
        let height = galley.size().y;
        ui.painter().galley(corner, galley, tones.text);
        corner.y += height + 1.0;
    }
    named(response, Role::Button, scene.title).on_hover_cursor(egui::CursorIcon::PointingHand)
}
