//! Taking the keys that stand for actions out of a frame's input.

use egui::{Event, FocusDirection, Key, Modifiers, Ui};
use glam::IVec2;
use teralife_core::platform::IS_BROWSER;

use super::Panels;
use super::actions::{Effect, PASTE, SAVE};
use crate::editor::{Command, Editor, Tabs, ViewCommand};

/// The clipboard that was asked for comes as a paste within this many frames, unless it is empty.
pub const CLIPBOARD_FRAMES: u64 = 3;

/// What is to be done with the clipboard in place of a paste, and the frame in which it was asked for.
#[derive(Clone, Copy)]
pub struct ClipboardUse {
    pub asked_in: u64,
    pub command: fn(String) -> Command,
}

impl Panels {
    /// Takes the keys before any widget sees them, or a focused button would take Space as a click.
    pub(super) fn take_shortcuts(&mut self, ui: &Ui, tabs: &mut Tabs) {
        if ui.ctx().text_edit_focused() {
            return;
        }
        let mut events = ui.input_mut(|input| std::mem::take(&mut input.events));
        let (count, mut follows_shortcut) = (events.len(), false);
        events.retain(|event| {
            // A key that opens a field is not typed into it too.
            if std::mem::take(&mut follows_shortcut) && matches!(event, Event::Text(_)) {
                return false;
            }
            let Some(effect) = self.effect_of(event, ui, tabs.editor()) else { return true };
            // Tab and the arrows would also move the focus, and from a field no key would come here again.
            ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
            self.clipboard_use.take_if(|_| matches!(event, Event::Paste(_)));
            self.carry_out(ui, tabs, effect);
            follows_shortcut = true;
            false
        });
        if events.len() < count {
            tabs.editor_mut().wait_briefly();
        }
        ui.input_mut(|input| input.events = events);
        let now = ui.ctx().cumulative_frame_nr();
        if self.clipboard_use.take_if(|asked| now == asked.asked_in + CLIPBOARD_FRAMES).is_some() {
            let key = self.keys.name(&PASTE, ui.ctx()).filter(|_| tabs.editor().frame().buffer.is_some());
            let advice = key.map_or(String::new(), |key| format!(" {key} pastes the buffer."));
            tabs.editor_mut().remark(&format!("The clipboard has no text.{advice}"));
        } else if self.clipboard_use.is_some_and(|asked| now < asked.asked_in + CLIPBOARD_FRAMES) {
            ui.ctx().request_repaint();
        }
    }

    /// A key that could be typed into a field does not count.
    pub(super) fn is_save_pressed(&self, ui: &Ui) -> bool {
        let saves = |event: &Event| match *event {
            Event::Key { key, modifiers, pressed: true, .. } if modifiers.command => {
                self.keys.action_for(modifiers, key, false) == Some(&SAVE)
            }
            _ => false,
        };
        ui.input(|input| input.events.iter().any(saves))
    }

    fn effect_of(&self, event: &Event, ui: &Ui, editor: &Editor) -> Option<Effect> {
        let bound = |modifiers: Modifiers, key: Key| {
            self.keys.action_for(modifiers, key, editor.floating().is_some()).map(|action| action.effect.clone())
        };
        match *event {
            // A menu closes itself when it sees this.
            Event::Key { key: Key::Escape, .. } if egui::Popup::is_any_open(ui.ctx()) => None,
            // A field has lost the focus by now, and must still learn why.
            Event::Key { key: Key::Escape, .. } if self.was_typing => None,
            Event::Key { key: Key::Escape, pressed: true, .. } if self.are_hidden && !editor.can_escape() => {
                Some(Effect::TogglePanels)
            }
            Event::Key { key: Key::Escape, pressed: true, .. } if self.comments.is_some() && !editor.can_escape() => {
                Some(Effect::Comments)
            }
            Event::Key { key: Key::Escape, pressed: true, .. } if self.colours.is_open && !self.are_hidden => {
                Some(Effect::ToggleColours)
            }
            Event::Key { key: Key::Escape, pressed: true, .. }
                if ui.input(|input| input.viewport().fullscreen == Some(true)) && !editor.can_escape() =>
            {
                Some(Effect::ToggleFullScreen)
            }
            // A browser tells of these twice, and a desktop only by the events below.
            Event::Key { key: Key::C | Key::X, modifiers, .. } if IS_BROWSER && modifiers.command => None,
            Event::Key { key, modifiers, pressed: true, repeat, .. }
                if let Some(path) = self.keys.script_for(modifiers, key) =>
            {
                (!repeat).then_some(Effect::Do(Command::RunScript(Some(path))))
            }
            // Of two arrows that are held, only the last repeats.
            Event::Key { key, modifiers, pressed: true, repeat: true, .. }
                if let Some(Effect::Do(command)) = bound(modifiers, key)
                    && way_of(&command).is_some() =>
            {
                let held = ui.input(|input| input.keys_down.clone()).into_iter().filter(|&other| other != key);
                let others = held.filter_map(|other| match bound(modifiers, other)? {
                    Effect::Do(command) => way_of(&command),
                    _ => None,
                });
                let way = others.chain(way_of(&command)).sum();
                Some(Effect::Do(match command {
                    Command::Nudge(_) => Command::Nudge(way),
                    _ => Command::View(ViewCommand::Pan(way)),
                }))
            }
            Event::Key { key, modifiers, pressed: true, .. } => bound(modifiers, key),
            Event::Copy => bound(Modifiers::COMMAND, Key::C),
            Event::Cut => bound(Modifiers::COMMAND, Key::X),
            Event::Paste(ref text)
                if let Some(ClipboardUse { asked_in, command }) = self.clipboard_use
                    && ui.ctx().cumulative_frame_nr() <= asked_in + CLIPBOARD_FRAMES =>
            {
                Some(Effect::Do(command(text.clone())))
            }
            Event::Paste(ref text) => Some(Effect::Do(Command::PasteText(text.clone()))),
            _ => None,
        }
    }
}

fn way_of(command: &Command) -> Option<IVec2> {
    match *command {
        Command::Nudge(way) | Command::View(ViewCommand::Pan(way)) => Some(way),
        _ => None,
    }
}
