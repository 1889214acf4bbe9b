//! The small window in which a world's name, author and comments are read and edited.

use std::sync::Arc;

use egui::{Context, TextEdit, Ui};
use teralife_format::{Notes, plain};
use teralife_session::Request;

use super::menu::scrolled;
use super::settings::row;
use super::theme::INSET;
use super::widgets::{is_entered, room_on_sheet, text_field, title};
use crate::editor::{Command, Editor};

const SIZE: egui::Vec2 = egui::vec2(660.0, 220.0);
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
    /// What `before` was made of.
    notes: Arc<Notes>,
}

impl Comments {
    pub fn new(editor: &Editor) -> Self {
        let Notes { name, author, comments, .. } = &*editor.frame().notes;
        let [name, author] = [name, author].map(|text| text.as_deref().map(plain).unwrap_or_default());
        let typed = Texts { name, author, comments: comments.join("\n") };
        Self { before: typed.clone(), typed, notes: editor.frame().notes.clone() }
    }

    /// Until they are applied or cancelled, nothing else can be done, so that they stay with their world.
    pub fn is_edited(&self) -> bool {
        self.typed != self.before
    }

    /// Gives itself back for as long as it stays open. `room` is the world's view.
    pub fn show(mut self, context: &Context, room: egui::Rect, editor: &mut Editor) -> Option<Self> {
        if !self.is_edited() && editor.is_idle() && !Arc::ptr_eq(&self.notes, &editor.frame().notes) {
            self = Self::new(editor);
        }
        let size = SIZE.min(room_on_sheet(context) - egui::vec2(0.0, OTHER_HEIGHT));
        let frame = egui::Frame::popup(&context.global_style()).inner_margin(18);
        let area = egui::Area::new(egui::Id::unique("comments")).order(egui::Order::Foreground).movable(true);
        let area = area.pivot(egui::Align2::RIGHT_TOP).default_pos(room.shrink(INSET).right_top());
        // The row of tabs can appear later, and must not be covered.
        let area = area.constrain_to(context.content_rect().with_min_y(room.top()));
        let contents = |ui: &mut Ui| {
            ui.set_width(size.x);
            let is_closed = title(ui, "Comments");
            let is_entered = self.show_fields(ui, size);
            let [is_applied, is_cancelled] = ui
                .horizontal(|ui| {
                    let apply = ui.add_enabled(self.is_edited(), egui::Button::new("Apply"));
                    [apply.on_hover_text("They are saved with the world").clicked(), ui.button("Cancel").clicked()]
                })
                .inner;
            // Undo takes them back, so only Cancel throws away what was typed.
            if is_applied || is_entered || is_closed {
                self.apply(editor);
            }
            is_closed || is_applied || is_entered || is_cancelled
        };
        let is_closed = area.show(context, |ui| frame.show(ui, contents).inner).inner;
        (!is_closed).then_some(self)
    }

    /// Says whether the name or the author has been left with Enter.
    fn show_fields(&mut self, ui: &mut Ui, size: egui::Vec2) -> bool {
        let mut is_done = false;
        for (label, text) in [("Name", &mut self.typed.name), ("Author", &mut self.typed.author)] {
            row(ui, label, |ui, label| {
                let field = ui.add(text_field(text, f32::INFINITY, "")).labelled_by(label);
                is_done |= is_entered(ui, &field);
            });
        }
        // Comments are often laid out in columns.
        let field = TextEdit::multiline(&mut self.typed.comments).font(egui::TextStyle::Monospace).margin(7);
        let field = field.hint_text("There are no comments yet.").desired_width(f32::INFINITY);
        let resize = egui::Resize::default().resizable([false, true]).with_stroke(false).default_size(size);
        resize.min_width(size.x).max_size([size.x, room_on_sheet(ui.ctx()).y - OTHER_HEIGHT]).show(ui, |ui| {
            let height = ui.available_height();
            scrolled(height).show(ui, |ui| {
                let id = ui.add(field.min_size(egui::vec2(0.0, height))).id;
                ui.ctx().accesskit_node_builder(id, |node| node.set_label("The comments"));
            });
        });
        is_done
    }

    pub fn apply(&mut self, editor: &mut Editor) {
        if self.is_edited() {
            editor.apply(Command::Send(Request::SetNotes(self.notes())));
            self.before = self.typed.clone();
        }
    }

    fn notes(&self) -> Notes {
        let Texts { name, author, comments } = &self.typed;
        let [name, author] = [name, author].map(|text| Some(text.trim().to_string()).filter(|text| !text.is_empty()));
        Notes::new(name, author, comments.trim_end().lines().map(String::from).collect())
    }
}
