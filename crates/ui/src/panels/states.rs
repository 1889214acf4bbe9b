//! Choosing the state to draw in, under a rule that has more than two.

use egui::{Role, Sense, StrokeKind, Ui, Vec2};
use teralife_session::Request;

use super::colours::{SWATCH, SWATCHES_A_ROW, paint_swatch};
use super::theme::{opaque, tones};
use super::widgets::named;
use crate::editor::{Command, Editor};

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let rule = editor.frame().rule.clone();
    let now = editor.frame().state;
    let title = |state: u8| match rule.state_name(state) {
        Some(name) => format!("State {state}: {name}"),
        None => format!("State {state}"),
    };
    ui.label(title(now));
    let states: Vec<(u8, [u8; 4])> = (1..=u8::MAX).zip(editor.state_colours()).collect();
    for row in states.chunks(SWATCHES_A_ROW) {
        ui.horizontal(|ui| {
            for &(state, colour) in row {
                let (place, response) = ui.allocate_exact_size(Vec2::splat(SWATCH), Sense::click());
                paint_swatch(ui, place, opaque(colour));
                if state == now {
                    ui.painter().rect_stroke(place, 5, (2.0, tones(ui).strong_text), StrokeKind::Outside);
                }
                if named(response, Role::Button, &format!("State {state}")).on_hover_text(title(state)).clicked() {
                    editor.apply(Command::Send(Request::SetState(state)));
                }
            }
        });
    }
}
