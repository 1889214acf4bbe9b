//! The timeline under the world, along which the user drags through the run since the last edit.

use egui::{Margin, Role, Sense, Ui, pos2, vec2};
use teralife_session::Request;
use teralife_world::Timeline;

use super::status::readable;
use super::theme::{panel_frame, tones};
use super::widgets::named;
use crate::editor::{Command, Editor};

const HEIGHT: f32 = 20.0;
const KNOB_RADIUS: f32 = 5.5;
/// The number at each end has this much room, so that the track stays where it is.
const NUMBER_WIDTH: f32 = 74.0;

#[derive(Default)]
pub struct TimelineBar {
    /// The generation at which the user holds the knob.
    held: Option<u64>,
}

impl TimelineBar {
    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let panel = egui::Panel::bottom("timeline").frame(panel_frame(Margin::symmetric(12, 0)));
        panel.exact_size(HEIGHT).resizable(false).show(ui, |ui| self.show_track(ui, editor));
    }

    fn show_track(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let Timeline { first, last, checkpoints } = editor.frame().timeline.clone();
        let sense = if last > first { Sense::DRAG } else { Sense::hover() };
        let (whole, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        let track = whole.shrink2(vec2(NUMBER_WIDTH.min(whole.width() / 5.0), 0.0));
        let response = ui.interact(track.expand2(vec2(KNOB_RADIUS, 0.0)), egui::Id::unique("track"), sense);
        let generation_at = |x: f32| {
            let share = f64::from(((x - track.left()) / track.width()).clamp(0.0, 1.0));
            first + ((share * (last - first) as f64).round() as u64).min(last - first)
        };
        let place_of = |generation: u64| {
            let share = generation.saturating_sub(first) as f64 / (last - first).max(1) as f64;
            pos2(egui::lerp(track.x_range(), share.min(1.0) as f32), track.center().y)
        };

        let pointed = response.interact_pointer_pos().map(|pointer| generation_at(pointer.x));
        if let Some(generation) = pointed.filter(|&generation| self.held != Some(generation)) {
            editor.apply(Command::Send(Request::Seek(generation)));
        }
        if std::mem::replace(&mut self.held, pointed).is_some() && pointed.is_none() {
            editor.apply(Command::EndSeek);
        }

        let (tones, painter) = (tones(ui), ui.painter());
        painter.hline(track.x_range(), track.center().y, (3.0, tones.well));
        if last > first {
            let knob = place_of(self.held.unwrap_or(editor.frame().generation));
            painter.line_segment([track.left_center(), knob], (3.0, tones.accent.gamma_multiply(0.6)));
            for generation in checkpoints.into_iter().filter(|&generation| generation > first) {
                painter.vline(place_of(generation).x, track.shrink(6.0).y_range(), (1.0, tones.rail));
            }
            painter.circle_filled(knob, KNOB_RADIUS, tones.accent);
            let font = egui::TextStyle::Small.resolve(ui.style());
            painter.text(whole.left_center(), egui::Align2::LEFT_CENTER, short(first), font.clone(), tones.weak_text);
            painter.text(whole.right_center(), egui::Align2::RIGHT_CENTER, short(last), font, tones.weak_text);
        }
        let tip = match response.hover_pos().filter(|_| last > first) {
            Some(pointer) => format!("Generation {}", readable(generation_at(pointer.x).into())),
            None => "Drag here through the generations that the world has run".into(),
        };
        named(response, Role::Slider, "Timeline").on_hover_text_at_pointer(tip);
    }
}

fn short(generation: u64) -> String {
    if generation < 100_000_000 { readable(generation.into()) } else { format!("{:.3e}", generation as f64) }
}
