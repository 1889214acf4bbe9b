//! The selector that loads patterns into the buffer.

use egui::{Button, RichText, Ui};
use teralife_core::error::Error;
use teralife_format::library::Entry;
use teralife_format::{Hints, plain};
use teralife_session::Request;

use super::actions::{FIND, LOAD};
use super::icon::Icon;
use super::thumbnails::{ROW_HEIGHT, Row, Thumbnails};
use super::widgets::{Controls, ICON_BUTTON, icon, is_entered, text_field};
use crate::editor::{Command, Editor};

#[derive(Default)]
pub struct Library {
    pub wants_focus: bool,
    search: String,
    thumbnails: Thumbnails,
}

impl Library {
    pub fn show(&mut self, ui: &mut Ui, controls: &mut Controls<'_>) {
        self.show_search(ui, controls);
        let editor = &mut *controls.editor;
        let is_searching = !self.search.trim().is_empty();
        if !is_searching && editor.browser().can_go_up() {
            show_index_head(ui, editor);
        }
        let browser = editor.browser();
        let mut found = Vec::new();
        if is_searching {
            for (label, location) in browser.search(&self.search) {
                found.push((label.into(), Entry::Pattern(location.clone())));
            }
        }
        let entries = if is_searching { &found } else { &browser.index().entries };
        if entries.is_empty() {
            ui.weak(if is_searching { "No pattern has that name." } else { "Nothing is here yet." });
        }

        let mut command = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        let list = egui::ScrollArea::vertical().id_salt((&browser.index().title, &self.search)).auto_shrink(false);
        list.show_rows(ui, ROW_HEIGHT, entries.len(), |ui, rows| {
            for (label, entry) in &entries[rows] {
                command = self.show_entry(ui, editor, label, entry).or(command.take());
            }
        });
        if let Some(command) = command {
            editor.apply(command);
        }
    }

    fn show_search(&mut self, ui: &mut Ui, controls: &mut Controls<'_>) {
        ui.horizontal(|ui| {
            let width = ui.available_width() - ICON_BUTTON.x - ui.spacing().item_spacing.x;
            let response = ui.add(text_field(&mut self.search, width, "Find: snark, lwss, p30…"));
            let response = response.on_hover_text(FIND.tooltip(ui.ctx()));
            ui.ctx().accesskit_node_builder(response.id, |node| node.set_label("Find a pattern"));
            if std::mem::take(&mut self.wants_focus) {
                self.search.clear();
                response.request_focus();
            }
            if is_entered(ui, &response) && !self.search.trim().is_empty() {
                let best =
                    controls.editor.browser().search(&self.search).first().map(|&(_, location)| location.clone());
                if let Some(location) = best {
                    controls.editor.apply(Command::Send(Request::Load(location)));
                    self.search.clear();
                }
            }
            controls.icons(ui, &[&LOAD]);
        });
    }

    /// Gives what a click on it asks for.
    fn show_entry(&mut self, ui: &mut Ui, editor: &Editor, label: &str, entry: &Entry) -> Option<Command> {
        let is_loaded = loaded_name(editor) == Some(label) && matches!(entry, Entry::Pattern(_));
        let (pictured, detail) = match entry {
            Entry::Pattern(location) => (Some(location.clone()), String::new()),
            Entry::Index(index) => {
                let patterns = index.patterns();
                let first = patterns.first().map(|&(_, location)| location.clone());
                (first, format!("{}  {}", patterns.len(), Icon::ChevronRight.unicode()))
            }
        };
        let label = plain(label.trim_end_matches("..."));
        let row = Row {
            label: &label,
            detail: RichText::new(detail).weak(),
            is_chosen: is_loaded,
            palette: editor.palette(),
        };
        let subject = egui::Id::unique((format!("{pictured:?}"), editor.browser().revision));
        let read = |task: &_| pictured.ok_or(Error::NoLiveCells)?.document(&Hints::of_this_user(), task);
        let response = self.thumbnails.show_row(ui, row, subject, read);
        match entry {
            Entry::Index(index) => response.clicked().then(|| Command::EnterIndex(index.clone())),
            // The first click's pattern may still be loading.
            Entry::Pattern(_) if response.double_clicked() && (is_loaded || !editor.is_idle()) => {
                Some(Command::Send(Request::OpenBuffer))
            }
            Entry::Pattern(location) => {
                let response = response.on_hover_text("Click to load into the buffer, double-click to open as a world");
                response.clicked().then(|| Command::Send(Request::Load(location.clone())))
            }
        }
    }
}

fn loaded_name(editor: &Editor) -> Option<&str> {
    editor.frame().buffer.as_ref()?.header.notes.name.as_deref()
}

/// The way up, and in Saved Patterns the way to delete the one that is loaded.
fn show_index_head(ui: &mut Ui, editor: &mut Editor) {
    let browser = editor.browser();
    let is_listed = |name: &&str| browser.index().entries.iter().any(|(label, _)| label == name);
    let deletable = loaded_name(editor).filter(|_| browser.is_in_saved()).filter(is_listed).map(String::from);
    let title = RichText::new(plain(&browser.index().title)).strong();
    ui.horizontal(|ui| {
        let up = ui.add(Button::new((icon(Icon::ChevronLeft), title)).frame_when_inactive(false).truncate());
        if super::widgets::named(up, egui::Role::Button, "Up").clicked() {
            editor.apply(Command::LeaveIndex);
        }
        if let Some(name) = deletable
            && ui.button("Delete this pattern").clicked()
        {
            editor.apply(Command::DeleteSaved(name));
        }
    });
}
