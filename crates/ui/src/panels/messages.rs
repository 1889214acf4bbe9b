//! At the foot of the world's view: what the user is waiting for, or else the last message, or else a hint.

use std::time::Duration;

use egui::{Align2, Ui, vec2};
use teralife_core::error::shortened;
use teralife_core::platform::IS_BROWSER;
use teralife_format::plain;
use teralife_session::Busy;
use web_time::Instant;

use super::actions::{Effect, HELP, PUT_DOWN};
use super::keys::KeySet;
use super::widgets::{Controls, is_narrow};
use crate::editor::{Command, Editor, Gesture, Message, NOTICEABLE_WAIT, Script, Weight};

const PROGRESS_PERIOD: Duration = Duration::from_millis(200);
const FADING: Duration = Duration::from_millis(400);
/// It stays clear of the zoom buttons.
const RAISED: f32 = 58.0;

pub fn show(ui: &Ui, controls: &mut Controls<'_>) {
    let editor = &*controls.editor;
    let busy = editor.busy();
    if let Some(busy) = busy {
        ui.ctx().request_repaint_after(NOTICEABLE_WAIT.checked_sub(busy.since.elapsed()).unwrap_or(PROGRESS_PERIOD));
    }
    // Those who come by a link have come to see a world.
    let offers_keys =
        !IS_BROWSER && !is_narrow(ui.ctx()) && !controls.keys.is_chosen() && !editor.preferences().has_chosen_keys;
    let is_low = |pointer: egui::Pos2| pointer.y > ui.max_rect().bottom() - 2.5 * RAISED;
    // A hint must not hide the paste that it is about.
    let is_paste_low = editor.floating().is_some() && ui.ctx().pointer_hover_pos().is_some_and(is_low);
    let effect = if let Some(busy) = busy.filter(|busy| busy.since.elapsed() >= NOTICEABLE_WAIT) {
        show_popup(ui, busy.activity.can_be_cancelled(), |ui| show_progress(ui, busy)).map(Effect::Do)
    } else if let Some(message) = editor.message() {
        show_message(ui, message, editor.floating().is_some()).map(Effect::Do)
    } else if offers_keys && editor.is_open() && editor.floating().is_none() {
        show_popup(ui, true, show_offer_of_keys).map(Effect::ChooseKeys)
    } else if let Some(hint) = hint(ui, controls).filter(|_| !is_paste_low) {
        show_popup(ui, false, |ui| {
            ui.label(hint);
            None
        })
    } else {
        None
    };
    controls.effects.extend(effect);
}

/// Shows the script's last message, and any of the window's own. Gives what a click asks for.
pub fn show_script(ui: &Ui, script: &Script, editor: &Editor) -> Option<Command> {
    show_popup(ui, true, |ui| {
        match &script.message {
            Some((text, true)) => ui.colored_label(ui.visuals().error_fg_color, shortened(text)),
            Some((text, false)) => ui.strong(shortened(text)),
            None => ui.label(format!("{} is running…", plain(&script.name))),
        };
        if let Some(message) = editor.message().filter(|message| message.end().is_none_or(|end| Instant::now() < end)) {
            ui.weak(&message.text);
        }
        ui.button("Stop").on_hover_text("Esc").clicked().then_some(Command::Escape)
    })
}

fn hint(ui: &Ui, Controls { editor, keys, shown, .. }: &Controls<'_>) -> Option<String> {
    let is_blank = editor.frame().population == 0
        && !editor.frame().has_run
        && shown.len() == 1
        && !editor.is_running()
        && editor.is_idle();
    let has_touch = ui.input(|input| input.has_touch_screen());
    Some(match editor.gesture() {
        _ if editor.floating().is_some() && has_touch => "Tap where it is to go.".into(),
        Gesture::Idle if is_blank && has_touch => "Draw with a finger, and pan and zoom with two.".into(),
        _ if editor.floating().is_some() => {
            let key = keys.name(&PUT_DOWN, ui.ctx()).map_or(String::new(), |key| format!(" or {key}"));
            let arrows = if editor.has_gollys_habits() { "Shift with the arrows nudges" } else { "the arrows nudge" };
            format!("A click{key} puts it down, and {arrows} it.")
        }
        Gesture::Idle if is_blank => {
            let help = keys.name(&HELP, ui.ctx()).map_or(String::new(), |key| format!(" {key} shows the keys."));
            format!("Draw some cells, pick a pattern, or try the gallery.{help}")
        }
        _ => return None,
    })
}

/// Gives what any button in it that was clicked stands for. With no buttons, it lets clicks through to the world.
fn show_popup<T>(ui: &Ui, has_buttons: bool, contents: impl FnOnce(&mut Ui) -> Option<T>) -> Option<T> {
    show_fading(ui, has_buttons, 1.0, contents)
}

fn show_fading<T>(ui: &Ui, has_buttons: bool, opacity: f32, contents: impl FnOnce(&mut Ui) -> Option<T>) -> Option<T> {
    let view = ui.max_rect();
    let area = egui::Area::new(egui::Id::unique("message")).pivot(Align2::CENTER_BOTTOM).fade_in(false);
    let area = area
        .fixed_pos(view.center_bottom() - vec2(0.0, RAISED))
        .interactable(has_buttons)
        .order(egui::Order::Foreground);
    let shown = area.show(ui.ctx(), |ui| {
        ui.set_opacity(opacity);
        ui.set_max_width((view.width() - 60.0).min(640.0));
        ui.spacing_mut().interact_size.y = 22.0;
        egui::Frame::popup(ui.style())
            .inner_margin(egui::Margin::symmetric(12, 5))
            .show(ui, |ui| ui.horizontal_wrapped(contents).inner)
            .inner
    });
    shown.inner
}

fn show_message(ui: &Ui, message: &Message, is_floating: bool) -> Option<Command> {
    // A paste can be put down under a message that offers nothing.
    let has_buttons = message.offer.is_some() || !is_floating;
    let Some(end) = message.end() else { return show_popup(ui, has_buttons, |ui| show_text(ui, message, has_buttons)) };
    let left = end.saturating_duration_since(Instant::now());
    ui.ctx().request_repaint_after(left.saturating_sub(FADING));
    show_fading(ui, false, left.div_duration_f32(FADING).min(1.0), |ui| {
        ui.strong(&message.text);
        left.is_zero().then_some(Command::DismissMessage)
    })
}

/// Gives the answer, which is a set or none.
fn show_offer_of_keys(ui: &mut Ui) -> Option<Option<KeySet>> {
    ui.label("Are you used to Golly?");
    let is_taken = ui.button("Use Golly's keys").on_hover_text("The help can change any key, at any time").clicked();
    (ui.button("No thanks").clicked() || is_taken).then_some(is_taken.then_some(KeySet::Golly))
}

fn show_progress(ui: &mut Ui, busy: Busy) -> Option<Command> {
    ui.label(format!("{}…", busy.activity));
    if !busy.activity.can_be_cancelled() {
        return None;
    }
    ui.add(egui::ProgressBar::new(busy.share).desired_width(160.0).desired_height(8.0));
    ui.button("Cancel").on_hover_text("Esc").clicked().then_some(Command::Escape)
}

fn show_text(ui: &mut Ui, message: &Message, has_buttons: bool) -> Option<Command> {
    let colour =
        if message.weight == Weight::Error { ui.visuals().error_fg_color } else { ui.visuals().strong_text_color() };
    ui.colored_label(colour, &message.text);
    if let Some((label, command)) = &message.offer
        && ui.button(label).clicked()
    {
        return Some(command.clone());
    }
    (has_buttons && ui.button("OK").clicked()).then_some(Command::DismissMessage)
}
