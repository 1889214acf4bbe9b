//! At the foot of the world's view: what the user is waiting for, or else the last message, or else a hint.

use std::time::Duration;

use egui::{Align2, Ui, vec2};
use teralife_session::Busy;

use crate::editor::{Command, Editor, Gesture, Message, NOTICEABLE_WAIT};

const PROGRESS_PERIOD: Duration = Duration::from_millis(200);
/// It stays clear of the zoom buttons.
const RAISED: f32 = 58.0;

pub fn show(ui: &Ui, editor: &mut Editor) {
    let busy = editor.busy();
    if let Some(busy) = busy {
        ui.ctx().request_repaint_after(NOTICEABLE_WAIT.checked_sub(busy.since.elapsed()).unwrap_or(PROGRESS_PERIOD));
    }
    let is_blank = editor.frame().population == 0 && !editor.is_running() && editor.is_idle();
    let has_touch = ui.input(|input| input.has_touch_screen());
    let hint = match editor.gesture() {
        _ if editor.floating().is_some() && has_touch => Some("Tap where it is to go."),
        Gesture::Idle if is_blank && has_touch => Some("Draw with a finger, and pan and zoom with two."),
        _ if editor.floating().is_some() => Some("Click or Enter puts it down, and the arrows nudge it."),
        Gesture::Idle if is_blank => Some("Draw some cells, pick a pattern, or try the gallery. F1 shows the keys."),
        _ => None,
    };
    let command = if let Some(busy) = busy.filter(|busy| busy.since.elapsed() >= NOTICEABLE_WAIT) {
        show_popup(ui, busy.activity.can_be_cancelled(), |ui| show_progress(ui, busy))
    } else if let Some(message) = editor.message() {
        show_popup(ui, true, |ui| show_text(ui, message))
    } else if let Some(hint) = hint {
        show_popup(ui, false, |ui| {
            ui.label(hint);
            None
        })
    } else {
        None
    };
    if let Some(command) = command {
        editor.apply(command);
    }
}

/// Gives the command of any button in it that was clicked. With no buttons, it lets clicks through to the world.
fn show_popup(ui: &Ui, has_buttons: bool, contents: impl FnOnce(&mut Ui) -> Option<Command>) -> Option<Command> {
    let view = ui.max_rect();
    let area = egui::Area::new(egui::Id::unique("message")).pivot(Align2::CENTER_BOTTOM).fade_in(false);
    let area = area
        .fixed_pos(view.center_bottom() - vec2(0.0, RAISED))
        .interactable(has_buttons)
        .order(egui::Order::Foreground);
    let shown = area.show(ui.ctx(), |ui| {
        ui.set_max_width((view.width() - 60.0).min(640.0));
        ui.spacing_mut().interact_size.y = 22.0;
        egui::Frame::popup(ui.style())
            .inner_margin(egui::Margin::symmetric(12, 5))
            .show(ui, |ui| ui.horizontal_wrapped(contents).inner)
            .inner
    });
    shown.inner
}

fn show_progress(ui: &mut Ui, busy: Busy) -> Option<Command> {
    ui.label(format!("{}…", busy.activity));
    if !busy.activity.can_be_cancelled() {
        return None;
    }
    ui.add(egui::ProgressBar::new(busy.share).desired_width(160.0).desired_height(8.0));
    ui.button("Cancel").on_hover_text("Esc").clicked().then_some(Command::Escape)
}

fn show_text(ui: &mut Ui, message: &Message) -> Option<Command> {
    let colour = if message.is_error { ui.visuals().error_fg_color } else { ui.visuals().strong_text_color() };
    ui.colored_label(colour, &message.text);
    if let Some((label, command)) = &message.offer
        && ui.button(label).clicked()
    {
        return Some(command.clone());
    }
    ui.button("OK").clicked().then_some(Command::DismissMessage)
}
