//! The selector that loads patterns into the buffer.

use egui::{Button, RichText, Ui};
use teralife_core::error::Error;
use teralife_format::library::{Entry, Index, Location};
use teralife_format::{Hints, plain};
use teralife_session::Request;

use super::actions::{ADD_FOLDER, Effect, FIND, LOAD};
use super::icon::Icon;
use super::thumbnails::{ROW_HEIGHT, Row, Thumbnails};
use super::widgets::{Controls, icon, is_entered, text_field};
use crate::editor::{Command, Editor, Folder, TabCommand};

#[derive(Default)]
pub struct Library {
    pub wants_focus: bool,
    search: String,
    /// What the search has found, with the text and the revision of the indexes for which it did.
    found: (Vec<(String, Entry)>, String, u64),
    /// The pattern that was last clicked.
    chosen: Option<Location>,
    /// The row that is to be scrolled into view.
    wanted_row: Option<usize>,
    thumbnails: Thumbnails,
}

impl Library {
    pub fn show(&mut self, ui: &mut Ui, controls: &mut Controls<'_>) {
        self.show_search(ui, controls);
        let is_searching = !self.search.trim().is_empty();
        if !is_searching && controls.editor.browser().can_go_up() {
            show_index_head(ui, controls.editor);
        }
        let found = std::mem::take(&mut self.found.0);
        let browser = controls.editor.browser();
        let entries = if is_searching { &found } else { &browser.index().entries };
        if entries.is_empty() {
            ui.weak(if is_searching { "No pattern has that name." } else { "Nothing is here yet." });
        }

        ui.spacing_mut().item_spacing.y = 0.0;
        let list = egui::ScrollArea::vertical().id_salt((&browser.index().title, &self.search)).auto_shrink(false);
        list.show_rows(ui, ROW_HEIGHT, entries.len(), |ui, rows| {
            if let Some(row) = self.wanted_row.take() {
                let top = ui.max_rect().top() + (row as f32 - rows.start as f32) * ROW_HEIGHT;
                ui.scroll_to_rect(ui.max_rect().with_min_y(top).with_max_y(top + ROW_HEIGHT), None);
            }
            for place in rows {
                controls.effects.extend(self.show_entry(ui, controls.editor, place, &entries[place]));
            }
        });
        self.found.0 = found;
    }

    /// Opens the pattern so many after the chosen one, of those in the list that is shown, or else its first.
    pub fn browse(&mut self, by: isize, editor: &mut Editor) {
        let browser = editor.browser();
        let entries = if self.search.trim().is_empty() { &browser.index().entries } else { &self.found.0 };
        let location_of = |(row, (_, entry)): (usize, &(String, Entry))| match entry {
            Entry::Pattern(location) => Some((row, location.clone())),
            Entry::Index(_) => None,
        };
        let patterns: Vec<(usize, Location)> = entries.iter().enumerate().filter_map(location_of).collect();
        drop(browser);
        let now = patterns.iter().position(|(_, location)| Some(location) == self.chosen.as_ref());
        let Some((row, location)) =
            now.map_or(Some(0), |now| now.checked_add_signed(by)).and_then(|next| patterns.get(next))
        else {
            return editor.remark("The list has no further pattern.");
        };
        (self.wanted_row, self.chosen) = (Some(*row), Some(location.clone()));
        editor.apply(Command::Open(location.clone()));
    }

    fn show_search(&mut self, ui: &mut Ui, controls: &mut Controls<'_>) {
        let right_to_left = egui::Layout::right_to_left(egui::Align::Center);
        let size = egui::vec2(ui.available_width(), super::widgets::ICON_BUTTON.y);
        ui.allocate_ui_with_layout(size, right_to_left, |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            if ADD_FOLDER.is_offered() {
                controls.icons(ui, &[&ADD_FOLDER]);
            }
            controls.icons(ui, &[&LOAD]);
            let response = ui.add(text_field(&mut self.search, ui.available_width(), "Find: snark, lwss, p30…"));
            let response = response.on_hover_text(controls.keys.tooltip(&FIND, ui.ctx()));
            ui.ctx().accesskit_node_builder(response.id, |node| node.set_label("Find a pattern"));
            let is_wanted = std::mem::take(&mut self.wants_focus);
            if is_wanted {
                self.search.clear();
                response.request_focus();
            }
            // Another program may have added files meanwhile.
            let is_back = ui.input(|input| input.events.contains(&egui::Event::WindowFocused(true)));
            if is_wanted || response.gained_focus() || is_back {
                controls.editor.apply(Command::ListFolders);
            }
            self.find(controls.editor);
            if let Some((_, Entry::Pattern(best))) = self.found.0.first().filter(|_| is_entered(ui, &response)) {
                controls.editor.apply(Command::Send(Request::Load(best.clone())));
                self.search.clear();
            }
        });
    }

    /// A folder can have too many patterns to search them in each frame.
    fn find(&mut self, editor: &Editor) {
        let (browser, text) = (editor.browser(), self.search.trim());
        if (self.found.1.as_str(), self.found.2) != (text, browser.revision) {
            let found = if text.is_empty() { Vec::new() } else { browser.search(text) };
            let entries = found.into_iter().map(|(label, location)| (label.into(), Entry::Pattern(location.clone())));
            self.found = (entries.collect(), text.into(), browser.revision);
        }
    }

    /// Gives what a click on it asks for.
    fn show_entry(
        &mut self,
        ui: &mut Ui,
        editor: &Editor,
        place: usize,
        (label, entry): &(String, Entry),
    ) -> Option<Effect> {
        let (pictured, detail) = match entry {
            // A folder can have one pattern in several formats.
            Entry::Pattern(location @ Location::Disk(path)) if !editor.browser().is_in_saved() => {
                (Some(location.clone()), plain(&path.extension().unwrap_or_default().to_string_lossy()))
            }
            Entry::Pattern(location) => (Some(location.clone()), String::new()),
            Entry::Index(index) => {
                let (first, count) = first_and_count(index);
                (first.cloned(), format!("{count}  {}", Icon::ChevronRight.unicode()))
            }
        };
        let is_chosen = matches!(entry, Entry::Pattern(location) if self.chosen.as_ref() == Some(location));
        let label = plain(label.trim_end_matches("..."));
        let row = Row { label: &label, detail: RichText::new(detail).weak(), is_chosen, palette: editor.palette() };
        let subject = egui::Id::unique((format!("{pictured:?}"), editor.browser().revision));
        let read = |task: &_| pictured.ok_or(Error::NoLiveCells)?.document(&Hints::of_this_user(), task);
        let response = self.thumbnails.show_row(ui, row, subject, read);
        let Entry::Pattern(location) = entry else {
            return response.clicked().then_some(Effect::Do(Command::EnterIndex(place)));
        };
        let response = response
            .on_hover_text("Click to load it into the buffer, double-click to open it, middle-click for a new tab");
        if response.middle_clicked() {
            Some(Effect::Tabs(TabCommand::Open(location.clone())))
        } else if response.double_clicked() && is_chosen {
            Some(Effect::Do(Command::Open(location.clone())))
        } else if response.clicked() {
            self.chosen = Some(location.clone());
            Some(Effect::Do(Command::Send(Request::Load(location.clone()))))
        } else {
            None
        }
    }
}

/// An index's first pattern and the number of them. Listing them all would be too slow for each frame.
fn first_and_count(index: &Index) -> (Option<&Location>, usize) {
    let of_each = index.entries.iter().map(|(_, entry)| match entry {
        Entry::Pattern(location) => (Some(location), 1),
        Entry::Index(inner) => first_and_count(inner),
    });
    of_each.fold((None, 0), |(first, count), (next, more)| (first.or(next), count + more))
}

/// The way up, and the way to delete the saved pattern that is loaded or to remove the folder that is shown.
fn show_index_head(ui: &mut Ui, editor: &mut Editor) {
    let browser = editor.browser();
    let loaded = editor.frame().buffer.as_ref().and_then(|buffer| buffer.header.notes.name.clone());
    let is_listed =
        |name: &String| browser.is_in_saved() && browser.index().entries.iter().any(|(label, _)| label == name);
    let offer = match browser.folder() {
        Some(Folder { path, is_of_golly: false }) => Some(("Unlist", Command::RemoveFolder(path.clone()))),
        _ => loaded.filter(is_listed).map(|name| ("Delete this pattern", Command::DeleteSaved(name))),
    };
    let title = RichText::new(plain(&browser.index().title)).strong();
    drop(browser);
    let show_up = |ui: &mut Ui| {
        let up = ui.add(Button::new((icon(Icon::ChevronLeft), title)).frame_when_inactive(false).truncate());
        super::widgets::named(up, egui::Role::Button, "Up").clicked().then_some(Command::LeaveIndex)
    };
    let show_offer = |ui: &mut Ui| offer.and_then(|(label, command)| ui.button(label).clicked().then_some(command));
    let (up, offered) = egui::Sides::new().shrink_left().show(ui, show_up, show_offer);
    if let Some(command) = up.or(offered) {
        editor.apply(command);
    }
}
