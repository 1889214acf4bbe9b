//! At the bottom right of the world: the zoom, and the overview map.

use std::sync::Arc;

use egui::{Align2, Button, Role, Sense, StrokeKind, Ui, vec2};
use glam::{DVec2, Vec2};
use teralife_session::Picture;

use super::actions::{AUTO_FIT, FIT, FOLLOW, PLAY_SCRIPT, ZOOM_IN, ZOOM_OUT};
use super::theme::{INSET, tones};
use super::widgets::{Controls, ICON_BUTTON, card, divider, named};
use crate::editor::{Command, Editor, ViewCommand};

const MAP_HEIGHT: f32 = 132.0;
/// The frame that shows the view is never smaller, so that it can be found.
const SMALLEST_FRAME: f32 = 5.0;
const SHARP_SCALES: [f64; 9] = [64.0, 32.0, 16.0, 8.0, 4.0, 2.0, 1.0, 0.25, 0.0625];

/// Such as `8:1`, `2.5:1` or `1:16`.
fn scale_text(scale: f64) -> String {
    let number = |value: f64| match value {
        1e6.. => format!("{value:.0e}"),
        10.0.. => format!("{value:.0}"),
        _ => ((10.0 * value).round() / 10.0).to_string(),
    };
    if scale >= 1.0 { format!("{}:1", number(scale)) } else { format!("1:{}", number(1.0 / scale)) }
}

pub fn show(ui: &Ui, controls: &mut Controls<'_>) {
    let corner = ui.max_rect().shrink(INSET).right_bottom();
    let bar = card(ui, "zoom", Align2::RIGHT_BOTTOM, corner, |ui| {
        ui.spacing_mut().interact_size.y = ICON_BUTTON.y;
        ui.horizontal(|ui| {
            controls.icons(ui, &[&ZOOM_OUT]);
            show_scale(ui, controls.editor);
            controls.icons(ui, &[&ZOOM_IN]);
            divider(ui);
            controls.icons(ui, &[&FIT, &AUTO_FIT, &FOLLOW]);
            if controls.editor.frame().stage.is_some() {
                controls.icons(ui, &[&PLAY_SCRIPT]);
            }
        });
    });
    // It would be in the way of a paste.
    let is_wanted = !controls.editor.preferences().hides_overview && controls.editor.floating().is_none();
    if let Some(overview) = controls.editor.frame().overview.clone().filter(|_| is_wanted) {
        let bar = bar.response.rect;
        card(ui, "overview", Align2::RIGHT_BOTTOM, bar.right_top() - vec2(0.0, 6.0), |ui| {
            show_map(ui, controls.editor, &overview, Vec2::new(bar.width() - 10.0, MAP_HEIGHT));
        });
    }
}

fn show_map(ui: &mut Ui, editor: &mut Editor, overview: &Arc<Picture>, largest: Vec2) {
    let pixels = overview.viewport.size.as_vec2();
    let size = pixels * (largest / pixels).min_element();
    // A long, thin world still gets a map that can be clicked.
    let (frame, response) = ui.allocate_exact_size(vec2(size.x, size.y).max(ICON_BUTTON), Sense::click_and_drag());
    let map = egui::Rect::from_center_size(frame.center(), vec2(size.x, size.y).max(egui::Vec2::splat(1.0)));
    super::world_picture::paint_overview(ui, frame, map, overview);

    let samples = overview.viewport.sample_grid;
    let cells_a_sample = (1u64 << samples.shift) as f64;
    let first_cell = samples.area.min.as_dvec2() * cells_a_sample;
    let cells_a_point = cells_a_sample * f64::from(pixels.x / size.x);
    let on_map = |cell: DVec2| map.min + egui::Vec2::from(((cell - first_cell) / cells_a_point).as_vec2().to_array());
    let seen = editor.camera().in_view();
    let seen =
        egui::Rect::from_min_max(frame.clamp(on_map(seen.min.as_dvec2())), frame.clamp(on_map(seen.max.as_dvec2())));
    let seen = egui::Rect::from_center_size(seen.center(), seen.size().max(egui::Vec2::splat(SMALLEST_FRAME)));
    ui.painter().rect_stroke(seen, 0, (3.5, tones(ui).card), StrokeKind::Middle);
    ui.painter().rect_stroke(seen, 0, (1.5, tones(ui).strong_text), StrokeKind::Middle);

    if let Some(pointer) = named(response, Role::Image, "Overview").interact_pointer_pos() {
        let within = map.clamp(pointer) - map.min;
        let cell = first_cell + DVec2::new(within.x.into(), within.y.into()) * cells_a_point;
        editor.apply(Command::View(ViewCommand::LookAt(cell.as_i64vec2())));
    }
}

fn show_scale(ui: &mut Ui, editor: &mut Editor) {
    let text = scale_text(editor.camera().scale());
    let button = Button::new((egui::Atom::grow(), &text, egui::Atom::grow())).gap(0.0).frame_when_inactive(false);
    let button = named(ui.add(button.min_size(vec2(54.0, 0.0))), Role::Button, &format!("Zoom {text}"));
    super::menu::popup(&button.on_hover_text("Pixels to cells")).show(|ui| {
        for scale in SHARP_SCALES {
            if ui.button(scale_text(scale)).clicked() {
                editor.apply(Command::View(ViewCommand::SetScale(scale)));
            }
        }
    });
}
