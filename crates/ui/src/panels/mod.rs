//! The controls around and over the world. They read the editor, and turn input into its commands.
//!
//! ```text
//!   +------------------------------------------+
//!   | toolbar, with the menu                   |
//!   +--------------------------------+---------+
//!   | tools     their options        | buffer  |
//!   | colours                        +---------+
//!   |            canvas              | library |
//!   |                                | settings|
//!   |           messages   navigator | analysis|
//!   +--------------------------------+---------+
//!   | status                                   |
//!   +------------------------------------------+
//! ```

mod action_list;
mod actions;
mod analysis;
mod background;
mod buffer;
mod canvas;
mod colours;
mod dialogs;
mod export;
mod fingers;
mod gallery;
mod help;
mod icon;
mod library;
mod menu;
mod messages;
mod navigator;
mod overlay;
mod preview;
mod search;
mod settings;
mod side;
mod states;
mod status;
#[cfg(test)]
mod tests;
pub mod theme;
mod thumbnails;
mod toolbar;
mod tools;
mod widgets;
pub mod world_picture;

use egui::{Event, Key, Ui};
use teralife_format::library::Location;
use teralife_session::Request;

use self::action_list::ActionList;
use self::actions::Effect;
use self::canvas::Canvas;
use self::colours::Colours;
use self::dialogs::{Dialog, Purpose};
use self::side::{Side, Tab};
use self::thumbnails::Thumbnails;
use self::widgets::{Controls, Field};
use super::editor::{Command, Editor};
use crate::dialogs::toggle_full_screen;

#[derive(Default)]
pub struct Panels {
    canvas: Canvas,
    side: Side,
    colours: Colours,
    limit: Field,
    gallery: Thumbnails,
    sheet: Option<Sheet>,
    /// Then there is only the world, and any message.
    are_hidden: bool,
    /// Whether a text field had the focus in the last frame.
    was_typing: bool,
}

/// What lies over the whole window, and takes all input.
enum Sheet {
    Dialog(Dialog),
    Gallery,
    Help,
    Actions(ActionList),
}

impl Panels {
    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor) {
        editor.update();
        theme::apply(ui, editor.palette());
        let is_modal = self.sheet.is_some() || editor.question().is_some();
        // A click that closes a menu does nothing else, even though the menu is gone before the canvas sees it.
        let takes_pointer = !is_modal && !egui::Popup::is_any_open(ui.ctx());
        let effects = if is_modal { Vec::new() } else { self.take_shortcuts(ui, editor) };
        let mut controls = Controls { editor, effects };
        self.carry_out(ui, &mut controls);

        if !self.are_hidden {
            toolbar::show(ui, &mut controls, &mut self.limit, self.side.is_open(ui));
            status::show(ui, &mut controls, self.canvas.cursor);
            self.side.show(ui, &mut controls);
        }
        egui::CentralPanel::no_frame().show(ui, |ui| {
            // These come first, so that a colour that is typed is set before a stroke that leaves its field.
            if !self.are_hidden && controls.editor.is_open() {
                tools::show(ui, &mut controls, &mut self.colours);
                navigator::show(ui, &mut controls);
            }
            self.canvas.show(ui, controls.editor, takes_pointer);
            messages::show(ui, controls.editor);
        });
        let next_sheet = dialogs::show_question(ui.ctx(), controls.editor).map(Sheet::Dialog);
        self.sheet = self.show_sheet(ui.ctx(), &mut controls).or(next_sheet);

        if !controls.effects.is_empty() {
            self.carry_out(ui, &mut controls);
            ui.ctx().request_repaint();
        }
        self.was_typing = ui.ctx().text_edit_focused();
        editor.send();
        if let Some(text) = editor.take_clipboard() {
            ui.ctx().copy_text(text);
        }
    }

    /// Gives the sheet back for as long as it stays open.
    fn show_sheet(&mut self, context: &egui::Context, controls: &mut Controls<'_>) -> Option<Sheet> {
        let editor = &mut *controls.editor;
        let sheet = match self.sheet.take()? {
            Sheet::Dialog(dialog) => dialog.show(context, editor).map(Sheet::Dialog),
            Sheet::Gallery => gallery::show(context, editor, &mut self.gallery).then_some(Sheet::Gallery),
            Sheet::Help => help::show(context).then_some(Sheet::Help),
            Sheet::Actions(list) => list.show(context, controls).map(Sheet::Actions),
        };
        if sheet.is_none() {
            context.request_repaint();
        }
        sheet
    }

    fn carry_out(&mut self, ui: &Ui, controls: &mut Controls<'_>) {
        for effect in std::mem::take(&mut controls.effects) {
            match effect {
                Effect::Do(command) => {
                    if matches!(command, Command::Identify | Command::TakeCensus) {
                        self.open(Tab::Analysis);
                    }
                    controls.editor.apply(command);
                }
                Effect::Ask(purpose) => self.sheet = Some(Sheet::Dialog(Dialog::new(purpose, controls.editor))),
                Effect::Save => self.sheet = dialogs::save(Purpose::Save, controls.editor).map(Sheet::Dialog),
                Effect::Gallery => self.sheet = Some(Sheet::Gallery),
                Effect::Help => self.sheet = Some(Sheet::Help),
                Effect::ListActions => self.sheet = Some(Sheet::Actions(ActionList::default())),
                Effect::Find => {
                    self.open(Tab::Patterns);
                    self.side.library.wants_focus = true;
                }
                Effect::ToggleRecording if controls.editor.frame().recorded.is_some() => {
                    controls.editor.apply(Command::Send(Request::StopRecording));
                }
                Effect::ToggleRecording => {
                    self.sheet = Some(Sheet::Dialog(Dialog::new(Purpose::Record, controls.editor)));
                }
                Effect::ToggleColours => self.colours.is_open = !self.colours.is_open,
                Effect::ToggleSide => self.side.toggle(ui),
                Effect::TogglePanels => {
                    self.are_hidden = !self.are_hidden;
                    if self.are_hidden {
                        controls.editor.hint("H brings the controls back.");
                    } else {
                        controls.editor.apply(Command::DismissMessage);
                    }
                }
                Effect::ToggleFullScreen => toggle_full_screen(ui.ctx()),
            }
        }
    }

    fn open(&mut self, tab: Tab) {
        self.are_hidden = false;
        self.side.open(tab);
    }

    /// Takes the keys before any widget sees them, or a focused button would take Space as a click.
    fn take_shortcuts(&self, ui: &Ui, editor: &Editor) -> Vec<Effect> {
        let is_typing = ui.ctx().text_edit_focused();
        let has_menu = egui::Popup::is_any_open(ui.ctx());
        ui.input_mut(|input| {
            let dropped = input
                .raw
                .dropped_files
                .iter()
                .map(|file| Command::Send(Request::Load(Location::Disk(file.path().into()))));
            let mut effects: Vec<Effect> = dropped.map(Effect::Do).collect();
            for event in std::mem::take(&mut input.events) {
                let effect = match &event {
                    _ if is_typing => None,
                    // A menu closes itself when it sees this.
                    Event::Key { key: Key::Escape, .. } if has_menu => None,
                    // A field has lost the focus by now, and must still learn why.
                    Event::Key { key: Key::Escape, .. } if self.was_typing => None,
                    Event::Key { key: Key::Escape, pressed: true, .. } if self.are_hidden && !editor.can_escape() => {
                        Some(Effect::TogglePanels)
                    }
                    Event::Key { key: Key::Escape, pressed: true, .. } if self.colours.is_open && !self.are_hidden => {
                        Some(Effect::ToggleColours)
                    }
                    // Otherwise it presses the button that has the focus.
                    Event::Key { key: Key::Enter, modifiers, .. }
                        if modifiers.is_none() && editor.floating().is_none() =>
                    {
                        None
                    }
                    Event::Key { key, modifiers, pressed: true, .. } => {
                        actions::for_key(*modifiers, *key).map(|action| action.effect.clone())
                    }
                    Event::Copy => Some(actions::COPY.effect.clone()),
                    Event::Cut => Some(actions::CUT.effect.clone()),
                    Event::Paste(text) => Some(Effect::Do(Command::PasteText(text.clone()))),
                    _ => None,
                };
                match effect {
                    Some(effect) => effects.push(effect),
                    // A key that opens a field is not typed into it too.
                    None if matches!((&event, effects.last()), (Event::Text(_), Some(Effect::ListActions))) => {}
                    None => input.events.push(event),
                }
            }
            effects
        })
    }
}
