//! A Python script's dialogs and traceback, and the keys and clicks that go to it.

use std::path::{Path, PathBuf};

use egui::{Context, Event, Key, Modifiers, PointerButton, Ui};
use teralife_core::geometry::Point;
use teralife_format::plain;

use super::actions::{Effect, QUIT};
use super::background::Background;
use super::dialogs::{Choosing, WIDTH, browse_button, first_field, start_choosing, typed_path};
use super::shortcuts::CLIPBOARD_FRAMES;
use super::widgets::{room_on_sheet, sheet};
use super::{Panels, Sheet, keys};
use crate::dialogs::request_paste;
use crate::editor::{Chooser, Command, Prompt, Script, Tabs};

const TRACEBACK_WIDTH: f32 = 760.0;

pub struct PromptDialog {
    prompt: Prompt,
    typed: String,
    is_new: bool,
    /// The file that the user has been told is there already.
    warned_of: Option<PathBuf>,
    chooser: Option<Choosing>,
}

impl PromptDialog {
    fn new(prompt: Prompt) -> Self {
        Self { typed: prompt.field.clone().unwrap_or_default(), prompt, is_new: true, warned_of: None, chooser: None }
    }

    /// Gives itself back while it is open.
    pub fn show(mut self, context: &Context, script: &mut Script) -> Option<Self> {
        script.prompt()?;
        if let Some(chosen) = self.chooser.as_mut().and_then(Background::take) {
            self.chooser = None;
            // Where the system has no such dialog, the path is typed.
            if let Ok(Ok([path])) = chosen.as_ref().map(|chosen| chosen.as_deref()) {
                self.typed = path.to_string_lossy().into();
            }
        }
        let modal = sheet(context, "prompt").show(context, |ui| self.show_contents(ui, &script.name));
        let dismissal = self.prompt.cancel.as_ref().or(self.prompt.buttons.last()).cloned().unwrap_or_default();
        let is_escaped = context.input(|input| input.key_pressed(Key::Escape));
        let Some(button) = modal.inner.or(is_escaped.then_some(dismissal)) else { return Some(self) };
        if self.prompt.chooser.is_some() {
            let path = typed_path(&self.typed);
            let is_saving = self.prompt.chooser == Some(Chooser::Save) && self.prompt.cancel.as_ref() != Some(&button);
            if is_saving && path.exists() && self.warned_of.replace(path.clone()).as_ref() != Some(&path) {
                return Some(Self { is_new: true, ..self });
            }
            self.typed = path.to_string_lossy().into();
        }
        script.answer([button, self.typed]);
        None
    }

    /// Gives the label of the button that is pressed.
    fn show_contents(&mut self, ui: &mut Ui, script: &str) -> Option<String> {
        let room = room_on_sheet(ui.ctx());
        ui.set_width((1.25 * WIDTH).min(room.x));
        let title = if self.prompt.title.is_empty() { script } else { &self.prompt.title };
        ui.label(egui::RichText::new(plain(title)).size(15.0).strong());
        let text = egui::ScrollArea::vertical().max_height(room.y - 60.0).show(ui, |ui| ui.label(&self.prompt.text));
        let is_entered = match self.prompt.field {
            Some(_) => ui.horizontal(|ui| self.show_field(ui, text.inner.id)).inner,
            // The key that has opened it must not close it too.
            None => !std::mem::take(&mut self.is_new) && ui.input(|input| input.key_pressed(Key::Enter)),
        };
        if let Some(path) = &self.warned_of {
            ui.colored_label(ui.visuals().error_fg_color, format!("{} exists. OK replaces it.", path.display()));
        }
        ui.add_space(8.0);
        let labels = self.prompt.buttons.iter().chain(&self.prompt.cancel);
        let clicked = ui.horizontal(|ui| labels.filter(|&label| ui.button(label).clicked()).collect::<Vec<_>>()).inner;
        clicked.first().copied().or(self.prompt.buttons.first().filter(|_| is_entered)).cloned()
    }

    fn show_field(&mut self, ui: &mut Ui, label: egui::Id) -> bool {
        let is_entered = first_field(ui, &mut self.typed, label, &mut self.is_new, self.prompt.chooser.is_some());
        if let Some(kind) = self.prompt.chooser
            && browse_button(ui, self.chooser.as_ref())
        {
            let path = Path::new(&self.typed);
            let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
            self.chooser = Some(start_choosing(ui.ctx(), kind, folder, path));
        }
        is_entered
    }
}

/// Says whether it stays open.
pub fn show_traceback(context: &Context, traceback: &str) -> bool {
    let modal = sheet(context, "traceback").show(context, |ui| {
        let room = room_on_sheet(context);
        ui.set_width(TRACEBACK_WIDTH.min(room.x));
        ui.label(egui::RichText::new("The script has failed").size(15.0).strong());
        ui.weak("Undo takes back any change that it has made.");
        egui::ScrollArea::vertical()
            .max_height(room.y - 60.0)
            .stick_to_bottom(true)
            .show(ui, |ui| ui.monospace(traceback));
        ui.horizontal(|ui| {
            if ui.button("Copy").clicked() {
                context.copy_text(traceback.into());
            }
            ui.button("Close").clicked()
        })
        .inner
    });
    !modal.inner && !modal.should_close()
}

fn modifiers_word(held: Modifiers) -> String {
    let names = [(held.alt, "alt"), (held.mac_cmd, "cmd"), (held.ctrl, "ctrl"), (held.shift, "shift")];
    let word: String = names.into_iter().filter_map(|(is_held, name)| is_held.then_some(name)).collect();
    if word.is_empty() { "none".into() } else { word }
}

pub fn click_event(cell: Point, button: PointerButton, held: Modifiers, is_pressed: bool) -> String {
    let button = match button {
        PointerButton::Primary => "left",
        PointerButton::Secondary => "right",
        _ => "middle",
    };
    if is_pressed {
        format!("click {} {} {button} {}", cell.x, cell.y, modifiers_word(held))
    } else {
        format!("mup {button}")
    }
}

fn key_event(event: &Event, next: Option<&Event>) -> Option<String> {
    let (key, held, is_pressed) = match *event {
        Event::Key { key: Key::Escape, .. } => return None,
        Event::Key { key, modifiers, pressed, .. } => (keys::pressed(modifiers, key)?.logical_key, modifiers, pressed),
        Event::Copy => (Key::C, Modifiers::CTRL, true),
        Event::Cut => (Key::X, Modifiers::CTRL, true),
        Event::Paste(_) => (Key::V, Modifiers::CTRL, true),
        _ => return None,
    };
    let (name, held) = match (key, next) {
        // Shift is part of how a sign is typed.
        (_, Some(Event::Text(sign))) if is_pressed && sign.chars().all(|sign| sign.is_ascii_punctuation()) => {
            (sign.clone(), Modifiers { shift: false, ..held })
        }
        (Key::Enter, _) => ("return".into(), held),
        (Key::Backspace, _) => ("delete".into(), held),
        _ => (keys::name_of(key).to_lowercase(), held),
    };
    Some(if is_pressed { format!("key {name} {}", modifiers_word(held)) } else { format!("kup {name}") })
}

impl Panels {
    /// Opens the script's dialogs, and hands it the input that it has asked for.
    pub(super) fn attend_to_script(&mut self, ui: &Ui, tabs: &mut Tabs) {
        if self.sheet.is_none() {
            let prompt = tabs.script.as_ref().and_then(Script::prompt).cloned().map(PromptDialog::new);
            self.sheet = tabs.traceback.take().map(Sheet::Traceback).or(prompt.map(Sheet::Prompt));
        }
        let Some(script) = &mut tabs.script else { return };
        if script.wants_clipboard() {
            self.read_clipboard(ui, script);
        }
        if script.takes_events() && self.sheet.is_none() && !ui.ctx().text_edit_focused() {
            let events = ui.input_mut(|input| std::mem::take(&mut input.events));
            for (index, event) in events.iter().enumerate() {
                let quits = matches!(*event, Event::Key { key, modifiers, .. } if self.keys.action_for(modifiers, key, false) == Some(&QUIT));
                match key_event(event, events.get(index + 1)).filter(|_| !quits) {
                    Some(words) => script.give_event(words),
                    None => ui.input_mut(|input| input.events.push(event.clone())),
                }
            }
        }
        for event in script.take_keys() {
            self.take_key_from_script(&event, tabs);
        }
    }

    fn read_clipboard(&mut self, ui: &Ui, script: &mut Script) {
        let now = ui.ctx().cumulative_frame_nr();
        let pasted = ui.input_mut(|input| input.events.extract_if(.., |event| matches!(event, Event::Paste(_))).last());
        match (pasted, self.script_asked_in.take()) {
            (Some(Event::Paste(text)), _) => script.answer(text),
            (_, Some(asked)) if now > asked + CLIPBOARD_FRAMES => script.answer(""),
            (_, asked) => {
                if asked.is_none() {
                    request_paste(ui.ctx());
                }
                self.script_asked_in = asked.or(Some(now));
                ui.ctx().request_repaint();
            }
        }
    }

    fn take_key_from_script(&self, event: &str, tabs: &mut Tabs) {
        let ["key", name, held] = event.split(' ').collect::<Vec<_>>()[..] else { return };
        let Ok(mut key) = keys::parse(if name == "return" { "enter" } else { name }) else { return };
        key.modifiers.alt |= held.contains("alt");
        key.modifiers.shift |= held.contains("shift");
        key.modifiers.command |= held.contains("ctrl") || held.contains("cmd");
        match self.keys.action_for(key.modifiers, key.logical_key, false).map(|action| action.effect.clone()) {
            Some(Effect::Do(command)) if command.changes_no_world() => tabs.editor_mut().apply(command),
            Some(Effect::Do(command @ Command::Nudge(_))) => tabs.editor_mut().apply(command),
            _ => {}
        }
    }
}
