//! The part of the World tab that says how the world is drawn.

use egui::{Button, Slider, SliderClamping, Ui};
use teralife_core::colour::{Rgb, Scheme};
use teralife_core::gradient::Gradient;
use teralife_render::view::Look;
use teralife_session::Request;

use super::actions::{APPLY_PALETTE, DARK, WATER};
use super::settings::{menu, row};
use super::widgets::{Controls, choice, heading, icon};
use crate::editor::{Command, Editor, ViewCommand, palette_called};

const SLIDER_WIDTH: f32 = 130.0;
const LONGEST_TRAILS_ON_SLIDER: u32 = 500;
/// The gain from which the user sets the exposure.
const USUAL_GAIN: f64 = 16.0;

pub fn show(ui: &mut Ui, controls: &mut Controls<'_>) {
    ui.spacing_mut().slider_width = SLIDER_WIDTH;
    heading(ui, "Colours");
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        if let Some(scheme) = choice::<Scheme>(ui, controls.editor.frame().colouring.scheme) {
            controls.editor.apply(Command::SetScheme(scheme));
        }
    });
    row(ui, "Palette", |ui, label| show_palettes(ui, controls.editor, label));
    row(ui, "", |ui, _| {
        controls.add(ui, &APPLY_PALETTE, Button::new((icon(APPLY_PALETTE.icon), APPLY_PALETTE.label)));
    });
    row(ui, "Ground", |ui, label| {
        let [red, green, blue, _] = controls.editor.palette().dead.rgba();
        let mut ground = [red, green, blue];
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().interact_size.x = 26.0;
        if ui.color_edit_button_srgb(&mut ground).labelled_by(label).changed() {
            controls.editor.apply(Command::View(ViewCommand::SetGround(Rgb::new(ground))));
        }
        for (action, is_on) in [(&DARK, controls.editor.is_dark()), (&WATER, controls.editor.frame().has_water)] {
            controls.add(ui, action, Button::new((icon(action.icon), action.label)).selected(is_on));
        }
    });

    heading(ui, "Look");
    let editor = &mut *controls.editor;
    let before = (editor.frame().look, editor.frame().exposure);
    let (mut look, mut exposure) = before;
    row(ui, "Cells", |ui, _| {
        ui.spacing_mut().item_spacing.x = 2.0;
        look.cells = choice(ui, look.cells).unwrap_or(look.cells);
    });
    row(ui, "Glow", |ui, label| {
        ui.add(Slider::new(&mut look.glow, 0.0..=Look::STRONGEST_GLOW).max_decimals(1).clamping(SliderClamping::Edits))
            .labelled_by(label);
    });
    row(ui, "Trails", |ui, label| show_trails(ui, editor, label));
    row(ui, "Exposure", |ui, label| show_exposure(ui, &mut exposure, label));
    if (look, exposure) != before {
        editor.apply(Command::Send(Request::SetLook(look, exposure)));
    }
    row(ui, "Angle", |ui, label| {
        let mut angle = (editor.camera().angle() + 180.0) % 360.0 - 180.0;
        let slider =
            Slider::new(&mut angle, -180.0..=179.0).max_decimals(0).suffix("°").clamping(SliderClamping::Edits);
        if ui.add(slider).labelled_by(label).changed() {
            editor.apply(Command::View(ViewCommand::SetAngle(angle)));
        }
    });
}

fn show_trails(ui: &mut Ui, editor: &mut Editor, label: egui::Id) {
    let mut length = editor.frame().trails;
    let slider =
        Slider::new(&mut length, 0..=LONGEST_TRAILS_ON_SLIDER).logarithmic(true).clamping(SliderClamping::Edits);
    if ui.add(slider).labelled_by(label).on_hover_text("The generations over which a dead cell fades").changed() {
        editor.apply(Command::Send(Request::SetTrails(length)));
    }
}

fn show_exposure(ui: &mut Ui, exposure: &mut Option<f64>, label: egui::Id) {
    let tip = "How much sparse cells are brightened when zoomed out";
    if ui.selectable_label(exposure.is_none(), "auto").on_hover_text(tip).clicked() {
        *exposure = exposure.is_none().then_some(USUAL_GAIN);
    }
    let mut gain = exposure.unwrap_or(USUAL_GAIN);
    let slider =
        Slider::new(&mut gain, 0.1..=1000.0).logarithmic(true).show_value(false).clamping(SliderClamping::Edits);
    if ui.add(slider).labelled_by(label).on_hover_text(tip).changed() {
        *exposure = Some(gain);
    }
}

fn show_palettes(ui: &mut Ui, editor: &mut Editor, label: egui::Id) {
    let now = editor.gradient().map_or("patches", |gradient| gradient.name().unwrap_or("your own"));
    let chosen = menu(ui, label, now, |ui| {
        let names = ["patches"].into_iter().chain(Gradient::all_named().map(|(name, _)| name));
        names.filter(|&name| ui.selectable_label(name == now, name).clicked()).last()
    });
    if let Some(name) = chosen {
        editor.apply(Command::SetGradient(palette_called(name)));
    }
}
