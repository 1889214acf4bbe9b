//! The row above the world: the menu, running, and the speed.

use egui::{Button, Margin, RichText, Role, Ui, vec2};
use teralife_core::count::{grouped, parse_count};
use teralife_session::Draft;

use super::actions::{
    BACK, COMMENTS, COPY_LINK, EVOLVE, FASTER, GALLERY, HELP, NEW_TAB, RECORD, REDO, RESET, SIDE_PANEL, SLOWER, STEP,
    UNDO,
};
use super::icon::Icon;
use super::status::brief;
use super::theme::{panel_frame, tones};
use super::thumbnails::Thumbnails;
use super::widgets::{Controls, Field, ICON_BUTTON, divider, icon, is_narrow, named};
use crate::editor::{Command, Editor, SpeedSetting};

/// The slider's longest step. Keys and the text field can set longer ones.
const LONGEST_STRIDE_ON_SLIDER: u64 = 1 << 40;
/// The field grows with its text, up to the longest count.
const LIMIT_WIDTHS: std::ops::RangeInclusive<f32> = 72.0..=220.0;
/// A narrower window has only Faster and Slower, in the menu.
const ROOM_FOR_SPEED: f32 = 350.0;

pub fn show(
    ui: &mut Ui,
    controls: &mut Controls<'_>,
    limit: &mut Field,
    drafts: &[Draft],
    thumbnails: &mut Thumbnails,
) {
    egui::Panel::top("toolbar").frame(panel_frame(Margin::symmetric(10, 6))).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = ICON_BUTTON.y;
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.horizontal(|ui| {
            super::menu::show(ui, controls, drafts, thumbnails);
            if is_narrow(ui.ctx()) {
                show_fewest(ui, controls);
            } else {
                show_all(ui, controls, limit);
            }
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                controls.toggle(ui, &SIDE_PANEL, super::side::is_open(ui, controls.editor));
                show_right_end(ui, controls);
            });
        });
    });
}

fn show_all(ui: &mut Ui, controls: &mut Controls<'_>, limit: &mut Field) {
    divider(ui);
    show_evolve(ui, controls);
    ui.add_space(4.0);
    show_limit(ui, controls.editor, limit);
    ui.add_space(4.0);
    controls.icons(ui, &[&RESET, &BACK, &STEP]);
    divider(ui);
    controls.icons(ui, &[&SLOWER]);
    show_speed(ui, controls.editor);
    controls.icons(ui, &[&FASTER]);
    divider(ui);
    controls.icons(ui, &[&UNDO, &REDO]);
}

/// The menu has the others.
fn show_fewest(ui: &mut Ui, controls: &mut Controls<'_>) {
    show_evolve(ui, controls);
    controls.icons(ui, &[&STEP]);
    if ui.ctx().content_rect().width() >= ROOM_FOR_SPEED {
        show_speed(ui, controls.editor);
    }
    controls.icons(ui, &[&UNDO]);
}

fn show_right_end(ui: &mut Ui, controls: &mut Controls<'_>) {
    let recorded = controls.editor.frame().recorded;
    if is_narrow(ui.ctx()) {
        return controls.icons(ui, &[if recorded.is_some() { &RECORD } else { &GALLERY }]);
    }
    controls.icons(ui, &[&HELP]);
    if let Some(frames) = recorded {
        let stop = icon(Icon::CircleStop).color(ui.visuals().error_fg_color);
        controls.add(ui, &RECORD, Button::new((stop, format!("{} frames", grouped(frames.into())))));
    } else {
        let gallery = Button::new((icon(GALLERY.icon).color(tones(ui).accent), GALLERY.label));
        controls.add(ui, &GALLERY, gallery.frame_when_inactive(false));
    }
    controls.icons(ui, &[&COMMENTS, &NEW_TAB]);
    if COPY_LINK.is_offered() {
        controls.icons(ui, &[&COPY_LINK]);
    }
}

fn show_evolve(ui: &mut Ui, controls: &mut Controls<'_>) {
    let (glyph, label) = if controls.editor.is_running() { (Icon::Pause, "Stop") } else { (Icon::Play, EVOLVE.label) };
    let ink = tones(ui).panel;
    let button = Button::new((icon(glyph).color(ink), RichText::new(label).color(ink))).gap(6.0);
    let response = controls.add(ui, &EVOLVE, button.fill(tones(ui).accent).min_size(vec2(88.0, 0.0)));
    named(response, Role::Button, label);
}

fn show_limit(ui: &mut Ui, editor: &mut Editor, field: &mut Field) {
    let shown = editor.limit().map_or(String::new(), spelled);
    let font = egui::TextStyle::Body.resolve(ui.style());
    let text = ui.painter().layout_no_wrap(field.text(&shown).into(), font, egui::Color32::PLACEHOLDER);
    // There is room for the margins, and for the next digit.
    let width = (text.size().x + 26.0).clamp(*LIMIT_WIDTHS.start(), *LIMIT_WIDTHS.end());
    match field.show(ui, "Generations to evolve", &shown, width, "no end").as_deref().map(str::trim) {
        Some("") => editor.apply(Command::SetLimit(None)),
        Some(text) => match parse_count(text) {
            Ok(limit) => editor.apply(Command::SetLimit(Some(limit))),
            Err(error) => return editor.report(&error),
        },
        None => {}
    }
    if field.is_entered {
        editor.apply(Command::Start);
    }
}

fn show_speed(ui: &mut Ui, editor: &mut Editor) {
    let speed = editor.speed();
    let rate = brief(speed.generations_a_second());
    let is_step = editor.has_gollys_habits() && speed.delay_ms == 0;
    let text = if is_step { format!("Step {}", spelled(speed.stride)) } else { format!("{rate}/s") };
    let button = Button::new((egui::Atom::grow(), text, egui::Atom::grow()));
    let button = ui.add(button.gap(0.0).frame_when_inactive(false).min_size(vec2(62.0, 0.0)));
    let button =
        named(button, Role::Button, "Speed").on_hover_text(format!("{rate} generations a second, if the machine can"));
    let popup = egui::Popup::from_toggle_button_response(&button);
    popup.close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        ui.spacing_mut().slider_width = if is_narrow(ui.ctx()) { 100.0 } else { 170.0 };
        egui::Grid::new("speed").num_columns(2).show(ui, |ui| show_sliders(ui, editor));
        if ui.input(|input| input.key_pressed(egui::Key::Enter)) {
            ui.close();
        }
    });
}

fn show_sliders(ui: &mut Ui, editor: &mut Editor) {
    let SpeedSetting { mut delay_ms, mut stride } = editor.speed();
    let label = ui.label("Delay between steps");
    let slider = egui::Slider::new(&mut delay_ms, 0..=60_000).logarithmic(true).smallest_positive(10.0).suffix(" ms");
    if ui.add(slider).labelled_by(label.id).changed() {
        editor.apply(Command::SetDelay(delay_ms));
    }
    ui.end_row();

    let label = ui.label("Generations a step");
    let slider = egui::Slider::new(&mut stride, 1..=LONGEST_STRIDE_ON_SLIDER)
        .logarithmic(true)
        .clamping(egui::SliderClamping::Never)
        .custom_formatter(|count: f64, _| spelled(count as u64))
        .custom_parser(|text| parse_count(text).ok().map(|count| count as f64));
    if ui.add(slider).labelled_by(label.id).changed() {
        editor.apply(Command::SetStride(stride.max(1)));
    }
    ui.end_row();
}

/// Short, and in a form that can be typed again.
fn spelled(count: u64) -> String {
    match count {
        ..1_000_000 => count.to_string(),
        _ if count.is_power_of_two() => format!("2^{}", count.ilog2()),
        _ => std::cmp::min_by_key(count.to_string(), format!("{count:e}"), String::len),
    }
}
