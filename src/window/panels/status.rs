//! The read-outs, the plot of the population, and messages.

use egui::{Align2, Sense, Ui, pos2, vec2};
use indicatif::HumanCount;

use crate::geometry::Point;
use crate::window::editor::{Editor, Gesture, Playback, Rates};

const PLOT_HEIGHT: f32 = 48.0;

pub fn show(ui: &mut Ui, editor: &Editor, cursor: Option<Point>) {
    let Rates { generations, updates } = editor.playback.rates;
    let world = &editor.world;
    let readouts = [
        (130.0, format!("Generation {}", HumanCount(world.generation()))),
        (150.0, format!("Population {}", HumanCount(world.population()))),
        (80.0, format!("Zoom {}", editor.camera.zoom)),
        (130.0, cursor.map_or(String::new(), |cell| format!("Cell {}, {}", cell.x, cell.y))),
        (120.0, editor.selection.map_or(String::new(), |area| format!("Selected {}×{}", area.width(), area.height()))),
        (
            0.0,
            if generations > 0.0 {
                format!("{} generations/s, {} cell updates/s", brief(generations), brief(updates))
            } else {
                String::new()
            },
        ),
    ];
    ui.horizontal(|ui| {
        // Each has a least width, so that its neighbours stay still as it changes.
        for (width, text) in readouts {
            let used = ui.label(text).rect.width();
            ui.add_space((width - used).max(0.0));
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.add(egui::Label::new(egui::RichText::new(world.backend().to_string()).weak()).truncate());
        });
    });
}

fn brief(number: f64) -> String {
    let units = [(1e12, " T"), (1e9, " G"), (1e6, " M"), (1e3, " k")];
    let (size, unit) = units.into_iter().find(|&(size, _)| number >= size).unwrap_or((1.0, ""));
    format!("{:.*}{unit}", usize::from(number / size < 10.0), number / size)
}

pub fn show_plot(ui: &mut Ui, playback: &Playback) {
    let (frame, _) = ui.allocate_exact_size(vec2(ui.available_width(), PLOT_HEIGHT), Sense::hover());
    ui.painter().rect_filled(frame, 3, ui.visuals().extreme_bg_color);
    let points = &playback.populations;
    let populations = playback.populations.iter().map(|point| point.1);
    let (Some(first), Some(last), Some(least), Some(most)) =
        (points.front(), points.back(), populations.clone().min(), populations.max())
    else {
        return;
    };
    let share =
        |value: u64, from: u64, to: u64| if from == to { 0.5 } else { (value - from) as f32 / (to - from) as f32 };
    let plot = frame.shrink(5.0);
    let text = ui.visuals().weak_text_color();
    let line = points.iter().map(|&(generation, population)| {
        pos2(
            egui::lerp(plot.x_range(), share(generation, first.0, last.0)),
            plot.bottom() - plot.height() * share(population, least, most),
        )
    });
    ui.painter().line(line.collect(), (1.5, ui.visuals().hyperlink_color));
    ui.painter().text(plot.right_top(), Align2::RIGHT_TOP, HumanCount(most), egui::FontId::proportional(10.0), text);
    ui.painter().text(
        plot.left_bottom(),
        Align2::LEFT_BOTTOM,
        HumanCount(least),
        egui::FontId::proportional(10.0),
        text,
    );
}

/// At the foot of the world's view: the last message, or else a hint.
pub fn show_message(ui: &Ui, editor: &mut Editor) {
    let is_blank = editor.world.population() == 0 && !editor.playback.is_running();
    let hint = match editor.gesture {
        Gesture::Pasting => Some("Click to paste. R rotates, F flips, Esc cancels."),
        Gesture::Idle if is_blank => Some("Click or drag to draw, or pick a pattern on the right. F1 shows the keys."),
        _ => None,
    };
    if editor.message.is_none() && hint.is_none() {
        return;
    }
    let area = egui::Area::new(egui::Id::unique("message")).pivot(Align2::CENTER_BOTTOM).fade_in(false);
    let view = ui.max_rect();
    let has_message = editor.message.is_some();
    area.fixed_pos(view.center_bottom() - vec2(0.0, 12.0)).interactable(has_message).show(ui.ctx(), |ui| {
        ui.set_max_width(view.width() - 160.0);
        egui::Frame::popup(ui.style()).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                let Some(message) = &editor.message else {
                    ui.label(hint.unwrap_or_default());
                    return;
                };
                ui.colored_label(
                    if message.is_error { ui.visuals().error_fg_color } else { ui.visuals().strong_text_color() },
                    &message.text,
                );
                if let Some((label, command)) = message.offer.clone()
                    && ui.button(label).clicked()
                {
                    editor.apply(command);
                }
                if ui.small_button("OK").clicked() {
                    editor.message = None;
                }
            });
        });
    });
}
