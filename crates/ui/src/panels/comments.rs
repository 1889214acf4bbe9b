//! The sheet on which a world's name, author and comments are read and edited.

use egui::{Context, TextEdit, Ui};
use teralife_format::{Notes, plain};
use teralife_session::Request;

use super::settings::row;
use super::widgets::{room_on_sheet, sheet, text_field, title};
use crate::editor::{Command, Editor};

const SIZE: egui::Vec2 = egui::vec2(760.0, 440.0);
/// The title, the two fields and the buttons take this much of the sheet.
const OTHER_HEIGHT: f32 = 120.0;

/// They are as they are typed.
#[derive(Clone, PartialEq)]
struct Texts {
    name: String,
    author: String,
    comments: String,
}

pub struct Comments {
    typed: Texts,
    before: Texts,
}

impl Comments {
    pub fn new(editor: &Editor) -> Self {
        let Notes { name, author, comments, .. } = &*editor.frame().notes;
        let [name, author] = [name, author].map(|text| text.as_deref().map(plain).unwrap_or_default());
        let typed = Texts { name, author, comments: comments.join("\n") };
        Self { before: typed.clone(), typed }
    }

    /// Gives itself back for as long as it stays open.
    pub fn show(mut self, context: &Context, editor: &mut Editor) -> Option<Self> {
        let size = SIZE.min(room_on_sheet(context) - egui::vec2(0.0, OTHER_HEIGHT));
        let shown = sheet(context, "comments").show(context, |ui| {
            ui.set_width(size.x);
            let is_closed = title(ui, "Comments");
            self.show_fields(ui, size.y);
            let [is_applied, is_cancelled] = ui
                .horizontal(|ui| {
                    let apply = ui.add_enabled(self.typed != self.before, egui::Button::new("Apply"));
                    [apply.on_hover_text("They are saved with the world").clicked(), ui.button("Cancel").clicked()]
                })
                .inner;
            if is_applied {
                self.apply(editor);
            }
            is_closed || is_applied || is_cancelled
        });
        // A stray click must not lose what was typed.
        let is_dismissed = shown.should_close() && self.typed == self.before;
        (!shown.inner && !is_dismissed).then_some(self)
    }

    fn show_fields(&mut self, ui: &mut Ui, height: f32) {
        for (label, text) in [("Name", &mut self.typed.name), ("Author", &mut self.typed.author)] {
            row(ui, label, |ui, label| _ = ui.add(text_field(text, f32::INFINITY, "")).labelled_by(label));
        }
        // Comments are often laid out in columns.
        let field = TextEdit::multiline(&mut self.typed.comments).font(egui::TextStyle::Monospace).margin(7);
        let field = field
            .hint_text("There are no comments yet.")
            .desired_width(f32::INFINITY)
            .min_size(egui::vec2(0.0, height));
        egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            let id = ui.add(field).id;
            ui.ctx().accesskit_node_builder(id, |node| node.set_label("The comments"));
        });
    }

    pub fn apply(&self, editor: &mut Editor) {
        if self.typed != self.before {
            editor.apply(Command::Send(Request::SetNotes(self.notes())));
        }
    }

    fn notes(&self) -> Notes {
        let Texts { name, author, comments } = &self.typed;
        let [name, author] = [name, author].map(|text| Some(text.trim().to_string()).filter(|text| !text.is_empty()));
        Notes::new(name, author, comments.trim_end().lines().map(String::from).collect())
    }
}
