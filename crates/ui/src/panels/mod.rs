//! The controls around and over the world. They read the editor, and turn input into its commands.
//!
//! ```text
//!   +------------------------------------------+
//!   | toolbar, with the menu                   |
//!   +--------------------------------+---------+
//!   | tabs                           | library |
//!   +--------------------------------+ settings|
//!   | tools     their options        | analysis|
//!   | colours                        | search  |
//!   |            canvas              +---------+
//!   |           messages   navigator | buffer  |
//!   +--------------------------------+         |
//!   | timeline                       |         |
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
mod captions;
mod colours;
mod comments;
mod dialogs;
mod export;
mod fingers;
mod gallery;
mod help;
mod icon;
mod keys;
mod library;
mod look;
mod menu;
mod messages;
mod navigator;
mod overlay;
mod preview;
mod python;
mod question;
mod search;
mod settings;
mod shortcuts;
mod side;
mod states;
mod status;
mod tab_row;
#[cfg(test)]
mod tests;
pub mod theme;
mod thumbnails;
mod timeline;
mod toolbar;
mod tools;
mod widgets;
pub mod world_picture;

use std::path::PathBuf;

use egui::Ui;
pub use keys::{KeepKeys, KeySet, KeySettings, Keymap};
use teralife_core::platform::IS_BROWSER;
use teralife_format::library::Location;
use teralife_session::Request;
use web_time::Instant;

use self::action_list::ActionList;
use self::actions::{Effect, HIDE_CONTROLS};
use self::canvas::Canvas;
use self::colours::Colours;
use self::comments::Comments;
use self::dialogs::{Dialog, Outcome, Purpose, is_script};
use self::help::Help;
use self::python::PromptDialog;
use self::shortcuts::ClipboardUse;
use self::side::Side;
use self::tab_row::TabRow;
use self::thumbnails::Thumbnails;
use self::timeline::TimelineBar;
use self::widgets::{Controls, Field, is_low};
use super::editor::{Arrangement, Command, Editor, Layout, SideTab, TabCommand, Tabs};
use crate::dialogs::{copy_text, request_paste, toggle_full_screen};

pub struct Panels {
    keys: Keymap,
    canvas: Canvas,
    tab_row: TabRow,
    timeline: TimelineBar,
    side: Side,
    colours: Colours,
    limit: Field,
    /// Those of the gallery and of the unsaved worlds.
    thumbnails: Thumbnails,
    sheet: Option<Sheet>,
    comments: Option<Comments>,
    /// A dialog whose answer the session has yet to take or refuse, and the place of its tab.
    answered: Option<(Dialog, usize)>,
    /// Then there is only the world, and any message.
    are_hidden: bool,
    /// Whether a text field had the focus in the last frame.
    was_typing: bool,
    clipboard_use: Option<ClipboardUse>,
    /// The frame in which a script asked for it.
    script_asked_in: Option<u64>,
}

/// What lies over the whole window, and takes all input.
enum Sheet {
    Dialog(Dialog),
    Gallery,
    Help(Help),
    Actions(ActionList),
    Prompt(PromptDialog),
    Traceback(String),
}

impl Panels {
    pub fn new(keys: Keymap) -> Self {
        let (canvas, tab_row, timeline, side, colours, limit, thumbnails) = Default::default();
        let (sheet, answered, are_hidden, was_typing, clipboard_use) = Default::default();
        Self {
            keys,
            canvas,
            tab_row,
            timeline,
            side,
            colours,
            limit,
            thumbnails,
            sheet,
            answered,
            are_hidden,
            was_typing,
            clipboard_use,
            script_asked_in: None,
            comments: None,
        }
    }

    pub fn show(&mut self, ui: &mut Ui, tabs: &mut Tabs) {
        tabs.editor().set_gollys_habits(self.keys.set() == KeySet::Golly);
        tabs.update();
        theme::apply(ui, tabs.editor().preferences().is_dark);
        self.answered.take_if(|&mut (_, place)| place != tabs.arrangement().current);
        if let Some((dialog, _)) =
            self.answered.take_if(|_| tabs.editor().is_idle() && tabs.editor().question().is_none())
        {
            self.sheet = self.sheet.take().or_else(|| dialog.settle(tabs.editor_mut()).map(Sheet::Dialog));
        }
        self.attend_to_script(ui, tabs);
        let is_modal = self.sheet.is_some() || self.has_typed_comments() || tabs.editor().question().is_some();
        // A click that closes a menu does nothing else, even though the menu is gone before the canvas sees it.
        let takes_pointer = !is_modal && !egui::Popup::is_any_open(ui.ctx());
        if !is_modal {
            self.take_files(
                tabs,
                ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().into()).collect()),
            );
            self.take_shortcuts(ui, tabs);
        }

        if self.has_typed_comments() {
            ui.disable();
        }
        let mut effects = Vec::new();
        if !self.are_hidden {
            self.show_bars(ui, tabs, &mut effects);
        }
        egui::CentralPanel::no_frame().show(ui, |ui| {
            // These come first, so that a colour that is typed is set before a stroke that leaves its field.
            if !self.are_hidden && tabs.editor().is_open() {
                let mut controls = Controls::new(tabs, &self.keys, &mut effects);
                tools::show(ui, &mut controls, &mut self.colours);
                let area = canvas::navigator_area(ui, &controls);
                navigator::show(&ui.new_child(egui::UiBuilder::new().max_rect(area)), &mut controls);
            }
            // A finger has no key by which to bring them back.
            if self.are_hidden && ui.input(|input| input.has_touch_screen()) {
                tools::show_way_back(ui, &mut Controls::new(tabs, &self.keys, &mut effects));
            }
            let canvas = self.canvas.show(ui, tabs, takes_pointer);
            // By itself a menu closes on a click, but would outlast a drag.
            if canvas.contains_pointer() && ui.input(|input| input.pointer.any_pressed()) {
                egui::Popup::close_all(ui.ctx());
            }
            self.show_comments(ui, tabs.editor_mut());
            // This comes after them, so that they have what was typed in this frame.
            let is_asking = self.sheet.is_some() || tabs.editor().question().is_some();
            if self.comments.is_some() && !is_asking && self.is_save_pressed(ui) {
                self.finish_typing(tabs);
                effects.push(Effect::Save);
            }
            if let Some(script) = &tabs.script {
                effects.extend(messages::show_script(ui, script, tabs.editor()).map(Effect::Do));
            } else {
                let mut controls = Controls::new(tabs, &self.keys, &mut effects);
                menu::show_for_world(&canvas, &mut controls);
                messages::show(ui, &mut controls);
            }
        });
        let next_sheet = question::show(ui.ctx(), tabs.editor_mut()).map(Sheet::Dialog);
        let answered = self.show_sheet(ui.ctx(), tabs, &mut effects);
        self.sheet = self.sheet.take().or(next_sheet);

        for effect in effects {
            self.carry_out(ui, tabs, effect);
            ui.ctx().request_repaint();
        }
        self.answered = answered.map(|dialog| (dialog, tabs.arrangement().current)).or(self.answered.take());
        tabs.is_pinned = self.sheet.is_some() || self.has_typed_comments() || self.answered.is_some();
        self.was_typing = ui.ctx().text_edit_focused();
        tabs.send();
        if let Some(due) = tabs.due() {
            ui.ctx().request_repaint_after(due.saturating_duration_since(Instant::now()));
        }
        if let Some(text) = tabs.take_clipboard() {
            copy_text(ui.ctx(), text);
        }
    }

    fn show_comments(&mut self, ui: &Ui, editor: &mut Editor) {
        let comments = self.comments.take();
        if editor.preferences().shows_comments {
            self.comments = comments.unwrap_or_else(|| Comments::new(editor)).show(ui.ctx(), ui.max_rect(), editor);
            editor.prefer(|preferences| preferences.shows_comments = self.comments.is_some());
        }
    }

    fn has_typed_comments(&self) -> bool {
        self.comments.as_ref().is_some_and(Comments::is_edited)
    }

    fn show_bars(&mut self, ui: &mut Ui, tabs: &mut Tabs, effects: &mut Vec<Effect>) {
        let labels = tabs.labels();
        let Arrangement { current, layout, .. } = tabs.arrangement();
        // More than two that are side by side have their own.
        let are_named = layout == Layout::SideBySide && tabs.shown().len() > 2;
        let others = tabs.shown_editors().into_iter().filter(|&(place, _)| place != current && !are_named);
        let others: Vec<_> = others.map(|(_, editor)| (editor.frame().generation, editor.frame().population)).collect();
        let drafts = tabs.drafts();
        let data_folder = tabs.data_folder().map(PathBuf::from);
        let mut controls = Controls::new(tabs, &self.keys, effects);
        toolbar::show(ui, &mut controls, &mut self.limit, &drafts, &mut self.thumbnails);
        status::show(ui, &mut controls, self.canvas.cursor, &others);
        self.side.show(ui, &mut controls, data_folder.as_deref());
        self.tab_row.show(ui, &mut controls, &labels);
        if !is_low(ui.ctx()) {
            self.timeline.show(ui, controls.editor);
        }
    }

    /// Why the dialog that is open has refused its last answer. A page tells screen readers of it.
    #[cfg(target_arch = "wasm32")]
    pub fn fault(&self) -> Option<&String> {
        if let Some(Sheet::Dialog(dialog)) = &self.sheet { dialog.fault.as_ref() } else { None }
    }

    /// Call before a save or a quit, so that comments which are being typed are kept with their world.
    pub fn finish_typing(&mut self, tabs: &mut Tabs) {
        if let Some(comments) = &mut self.comments {
            comments.apply(tabs.editor_mut());
        }
    }

    /// Takes what the user has dropped on the window. One file goes into the buffer, or runs if it is a script, and each of several into a tab.
    pub fn take_files(&mut self, tabs: &mut Tabs, paths: Vec<PathBuf>) {
        let is_alone = paths.len() == 1;
        for path in paths {
            if path.is_dir() {
                self.open(SideTab::Patterns, tabs.editor());
                tabs.editor_mut().apply(Command::AddFolder(path));
            } else if is_alone && is_script(&path) {
                tabs.editor_mut().apply(Command::RunScript(Some(path)));
            } else if is_alone {
                self.are_hidden = false;
                side::set_open(tabs.editor(), true);
                tabs.editor_mut().apply(Command::Send(Request::Load(Location::Disk(path))));
            } else {
                tabs.apply(TabCommand::Open(Location::Disk(path)));
            }
        }
    }

    /// Gives a dialog that has just been answered.
    fn show_sheet(&mut self, context: &egui::Context, tabs: &mut Tabs, effects: &mut Vec<Effect>) -> Option<Dialog> {
        let mut answered = None;
        self.sheet = match self.sheet.take()? {
            Sheet::Dialog(dialog) => match dialog.show(context, &mut Controls::new(tabs, &self.keys, effects)) {
                Outcome::Open(dialog) => Some(Sheet::Dialog(dialog)),
                Outcome::Answered(dialog) => {
                    answered = Some(dialog);
                    None
                }
                Outcome::Closed => None,
            },
            Sheet::Prompt(dialog) => {
                tabs.script.as_mut().and_then(|script| dialog.show(context, script)).map(Sheet::Prompt)
            }
            Sheet::Traceback(text) => python::show_traceback(context, &text).then_some(Sheet::Traceback(text)),
            Sheet::Gallery => gallery::show(context, tabs.editor_mut(), &mut self.thumbnails).then_some(Sheet::Gallery),
            Sheet::Help(help) => help.show(context, &mut self.keys).map(Sheet::Help),
            Sheet::Actions(list) => {
                list.show(context, &mut Controls::new(tabs, &self.keys, effects)).map(Sheet::Actions)
            }
        };
        if self.sheet.is_none() {
            context.request_repaint();
        }
        answered
    }

    fn carry_out(&mut self, ui: &Ui, tabs: &mut Tabs, effect: Effect) {
        let editor = tabs.editor_mut();
        match effect {
            Effect::Do(command) => {
                if matches!(command, Command::Identify | Command::TakeCensus | Command::Trace) {
                    self.open(SideTab::Analysis, editor);
                }
                editor.apply(command);
            }
            Effect::Tabs(command) => {
                self.answered = None;
                tabs.apply(command);
            }
            Effect::Ask(purpose) => self.sheet = Some(Sheet::Dialog(Dialog::new(purpose, editor).repeating(ui.ctx()))),
            Effect::Save => self.sheet = dialogs::save(Purpose::Save, editor).map(Sheet::Dialog),
            Effect::Gallery => self.sheet = Some(Sheet::Gallery),
            Effect::Comments => editor.prefer(|preferences| preferences.shows_comments ^= true),
            Effect::Help => self.sheet = Some(Sheet::Help(Help::default())),
            Effect::ChooseKeys(set) => {
                editor.prefer(|preferences| {
                    preferences.has_chosen_keys = true;
                    // Golly's ground is dark under every world.
                    preferences.is_dark = preferences.is_dark.or(set.map(|_| true));
                });
                match set.map(|set| self.keys.with_set(set)) {
                    Some(Ok(keys)) => self.keys = keys,
                    Some(Err(error)) => editor.report(&error),
                    None => {}
                }
            }
            Effect::ListActions => self.sheet = Some(Sheet::Actions(ActionList::default())),
            // A browser may first ask the user, for any length of time.
            Effect::PasteClipboard if IS_BROWSER => request_paste(ui.ctx()),
            Effect::PasteClipboard => self.carry_out(ui, tabs, Effect::UseClipboard(Command::PasteText)),
            Effect::UseClipboard(command) => {
                self.clipboard_use = Some(ClipboardUse { asked_in: ui.ctx().cumulative_frame_nr(), command });
                request_paste(ui.ctx());
            }
            Effect::Browse(by) => {
                self.open(SideTab::Patterns, editor);
                self.side.library.browse(by, editor);
            }
            Effect::Find => {
                self.open(SideTab::Patterns, editor);
                self.side.library.wants_focus = true;
            }
            Effect::ToggleRecording if editor.frame().recorded.is_some() => {
                editor.apply(Command::Send(Request::StopRecording));
            }
            Effect::ToggleRecording => self.sheet = Some(Sheet::Dialog(Dialog::new(Purpose::Record, editor))),
            Effect::ToggleColours => self.colours.is_open = !self.colours.is_open,
            Effect::ToggleSide => side::set_open(editor, !side::is_open(ui, editor)),
            Effect::TogglePanels => {
                self.are_hidden = !self.are_hidden;
                editor.apply(Command::DismissMessage);
                if self.are_hidden && !ui.input(|input| input.has_touch_screen()) {
                    let key = self.keys.name(&HIDE_CONTROLS, ui.ctx()).unwrap_or("Esc".into());
                    editor.remark(&format!("{key} brings the controls back."));
                }
            }
            Effect::ToggleFullScreen => toggle_full_screen(ui.ctx()),
        }
    }

    fn open(&mut self, tab: SideTab, editor: &Editor) {
        self.are_hidden = false;
        editor.prefer(|preferences| (preferences.shows_side, preferences.side_tab) = (Some(true), tab));
    }
}
