//! The question before something is lost for good.

use egui::{Context, Event, Key};

use super::dialogs::{Dialog, Purpose, WIDTH, buttons, save};
use super::widgets::{room_on_sheet, sheet};
use crate::editor::Editor;

/// Gives the dialog that the user's answer leads to, if any.
pub fn show(context: &Context, editor: &mut Editor) -> Option<Dialog> {
    let question = editor.question()?;
    let mut saves_first = false;
    let modal = sheet(context, "question").show(context, |ui| {
        // Its buttons stay where they are from one tab's question to the next.
        ui.set_width(WIDTH.min(room_on_sheet(context).x));
        ui.label(&question.text);
        ui.add_space(8.0);
        let answers = ui.horizontal(|ui| {
            saves_first = question.is_about_closing() && ui.button("Save").clicked();
            buttons(ui, question.yes, true)
        });
        answers.inner
    });
    // A key that is still down from the last dialog answers nothing.
    let is_enter = |event: &Event| matches!(event, Event::Key { key: Key::Enter, pressed: true, repeat: false, .. });
    let is_entered = question.is_about_replacing()
        && context.memory(|memory| memory.focused().is_none())
        && context.input(|input| input.events.iter().any(is_enter));
    let yes = modal.inner.or(is_entered.then_some(true)).or((saves_first || modal.should_close()).then_some(false))?;
    editor.confirm(yes);
    context.request_repaint();
    saves_first.then(|| save(Purpose::SaveAndClose, editor))?
}
