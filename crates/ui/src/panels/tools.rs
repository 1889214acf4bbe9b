//! The tools at the left of the world, and the bars above it that come and go with what is in hand.

use egui::{Align2, Button, Ui, vec2};

use super::actions::*;
use super::colours::{Colours, paint_swatch};
use super::theme::{INSET, opaque};
use super::widgets::{Controls, ICON_BUTTON, card, choice, divider, icon_button, is_narrow};
use crate::editor::{Brush, Command, Editor, Gesture, Tool};

/// In seconds.
const REPEAT_DELAY: f64 = 0.3;
const REPEATS_A_SECOND: f64 = 20.0;

type Bar = fn(&mut Ui, &mut Controls<'_>);

pub fn show(ui: &Ui, controls: &mut Controls<'_>, colours: &mut Colours) {
    let view = ui.max_rect().shrink(INSET);
    let rail = card(ui, "tools", Align2::LEFT_TOP, view.left_top(), |ui| {
        controls.icons(ui, &[&DRAW, &BRUSH, &SELECT, &PAN, &EYEDROPPER]);
        let well = controls.add(ui, &COLOURS, Button::selectable(colours.is_open, "").min_size(ICON_BUTTON));
        paint_swatch(ui, well.rect.shrink(6.0), opaque(controls.editor.drawing_colour()));
    });
    let rail = rail.response.rect;
    colours.show(ui, controls.editor, rail.right_top() + vec2(6.0, rail.height() - ICON_BUTTON.y - 10.0));

    let editor = &*controls.editor;
    let is_selected = editor.selection().is_some() && !matches!(editor.gesture(), Gesture::Selecting { .. });
    let mut bars: Vec<(&str, Bar)> = Vec::new();
    if editor.floating().is_some() {
        bars.push(("paste bar", show_paste_bar));
    } else if is_selected {
        bars.push(("selection bar", show_selection_bar));
    }
    match editor.tool() {
        Tool::Brush => bars.push(("brush bar", |ui, controls| show_brush_bar(ui, controls.editor))),
        Tool::Pan => bars.push(("pan bar", show_pan_bar)),
        Tool::Draw | Tool::Select | Tool::Eyedropper => {}
    }
    let mut top = view.with_min_x(rail.right()).center_top();
    for (name, show_bar) in bars {
        let bar = card(ui, name, Align2::CENTER_TOP, top, |ui| {
            ui.spacing_mut().interact_size.y = ICON_BUTTON.y;
            if is_narrow(ui.ctx()) {
                ui.set_max_width(view.right() - rail.right() - 2.0 * INSET);
                ui.horizontal_wrapped(|ui| show_bar(ui, controls));
            } else {
                ui.horizontal(|ui| show_bar(ui, controls));
            }
        });
        top.y = bar.response.rect.bottom() + 6.0;
    }
}

fn show_selection_bar(ui: &mut Ui, controls: &mut Controls<'_>) {
    controls.icons(ui, &[&CUT, &COPY]);
    divider(ui);
    controls.icons(ui, &[&ROTATE_ANTICLOCKWISE, &ROTATE_CLOCKWISE, &FLIP_HORIZONTALLY, &FLIP_VERTICALLY, &ADVANCE]);
    divider(ui);
    controls.icons(ui, &[&SHRINK, &RECOLOUR, &CLEAR, &CLEAR_OUTSIDE]);
    if controls.editor.frame().rule.marks().is_some() {
        divider(ui);
        controls.icons(ui, &[&MARK, &CLEAR_HISTORY]);
    }
}

fn show_paste_bar(ui: &mut Ui, controls: &mut Controls<'_>) {
    if let Some(mode) = choice(ui, controls.editor.paste_mode()) {
        controls.editor.apply(Command::SetPasteMode(mode));
    }
    divider(ui);
    controls.icons(ui, &[&ROTATE_ANTICLOCKWISE, &ROTATE_CLOCKWISE, &FLIP_HORIZONTALLY, &FLIP_VERTICALLY, &ADVANCE]);
    divider(ui);
    controls.icons(ui, &[&PASTE_LOCATION, &DESELECT]);
}

fn show_brush_bar(ui: &mut Ui, editor: &mut Editor) {
    let Brush { mut size, spray } = editor.brush();
    let mut percent = (100.0 * spray).round() as u32;
    ui.spacing_mut().slider_width = if is_narrow(ui.ctx()) { 44.0 } else { 84.0 };
    ui.spacing_mut().interact_size.y = 22.0;
    ui.spacing_mut().item_spacing.x = 6.0;
    ui.add_space(6.0);
    let label = ui.weak("Size");
    let sizes = egui::Slider::new(&mut size, 1..=Brush::LARGEST_SIZE).logarithmic(true);
    let is_resized = ui.add(sizes).labelled_by(label.id).changed();
    ui.add_space(6.0);
    let label = ui.weak("Spray");
    let is_thinned = ui.add(egui::Slider::new(&mut percent, 1..=100).suffix("%")).labelled_by(label.id).changed();
    if is_resized || is_thinned {
        editor.apply(Command::SetBrush(Brush { size, spray: f64::from(percent) / 100.0 }));
    }
}

fn show_pan_bar(ui: &mut Ui, controls: &mut Controls<'_>) {
    for action in &ARROWS[4..] {
        let button = icon_button(ui, action.icon, false);
        if controls.add(ui, action, button).is_pointer_button_down_on() {
            controls.effects.extend(ui.input(is_repeat_due).then(|| action.effect.clone()));
            ui.ctx().request_repaint();
        }
    }
}

/// A button that is held repeats, as a key does.
fn is_repeat_due(input: &egui::InputState) -> bool {
    let Some(pressed) = input.pointer.press_start_time() else { return false };
    let repeats = |time: f64| ((time - pressed - REPEAT_DELAY) * REPEATS_A_SECOND) as u32;
    repeats(input.time) > repeats(input.time - f64::from(input.unstable_dt))
}

/// Shows the one button that is left while the controls are hidden.
pub fn show_way_back(ui: &Ui, controls: &mut Controls<'_>) {
    let area = egui::Area::new(egui::Id::unique("way back")).fixed_pos(ui.max_rect().min + egui::Vec2::splat(8.0));
    area.show(ui.ctx(), |ui| controls.toggle(ui, &super::actions::HIDE_CONTROLS, true));
}
