//! Choosing the state to draw in, under a rule that has more than two.

use egui::{Color32, Role, Sense, StrokeKind, Ui, Vec2};
use glam::DVec2;
use teralife_core::colour::Rgb;
use teralife_core::rule::Icons;
use teralife_session::Request;

use super::colours::{SWATCH, SWATCHES_A_ROW, WIDTH, paint_swatch};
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
    // A name that wrapped would move the swatches under the pointer.
    ui.set_width(WIDTH);
    ui.add(egui::Label::new(title(now)).truncate());
    let states: Vec<(u8, [u8; 4])> =
        (0..=u8::MAX).zip([editor.background()].into_iter().chain(editor.state_colours())).collect();
    for row in states.chunks(SWATCHES_A_ROW) {
        ui.horizontal(|ui| {
            for &(state, colour) in row {
                let (place, response) = ui.allocate_exact_size(Vec2::splat(SWATCH), Sense::click());
                match rule.icons().filter(|_| editor.frame().shows_icons && state > 0) {
                    Some(icons) => {
                        paint_swatch(ui, place, opaque(editor.background()));
                        paint_icon(ui, place.shrink(2.0), icons, state, colour);
                    }
                    None => paint_swatch(ui, place, opaque(colour)),
                }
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

fn paint_icon(ui: &Ui, place: egui::Rect, icons: &Icons, state: u8, [red, green, blue, _]: [u8; 4]) {
    const SIDE: u8 = 15;
    let (icons, size) = (icons.for_side(SIDE.into()), place.size() / f32::from(SIDE));
    let mut mesh = egui::Mesh::default();
    for (x, y) in (0..SIDE).flat_map(|y| (0..SIDE).map(move |x| (x, y))) {
        let middle = (DVec2::new(x.into(), y.into()) + 0.5) / f64::from(SIDE);
        let (colour, opacity) = icons.at(state, middle, Rgb::new([red, green, blue]));
        let [red, green, blue] = colour.channels();
        let pixel = egui::Rect::from_min_size(place.min + size * Vec2::new(x.into(), y.into()), size);
        mesh.add_colored_rect(pixel, Color32::from_rgba_unmultiplied(red, green, blue, opacity));
    }
    ui.painter().add(mesh);
}
