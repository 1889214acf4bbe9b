//! What the dialog for a picture or a film asks besides its name.

use std::path::PathBuf;

use egui::Ui;
use glam::UVec2;
use teralife_core::error::Result;
use teralife_core::geometry::Rect;
use teralife_render::export::parse_size;
use teralife_session::{Export, Request, Subject};

use super::widgets::{is_entered, text_field};
use crate::editor::{Command, Editor};

pub struct ExportChoices {
    subject: Subject,
    selection: Option<Rect>,
    /// The size, as it is typed.
    size: String,
    has_water: bool,
    /// Whether a film is of the world's script, if it has one.
    plays_script: Option<bool>,
}

impl ExportChoices {
    pub fn new(editor: &Editor) -> Self {
        let selection = editor.selection();
        let subject = selection.map_or(Subject::World, Subject::Area);
        let plays_script = editor.frame().stage.as_ref().map(|stage| stage.end().is_some());
        Self { subject, selection, size: String::new(), has_water: editor.frame().has_water, plays_script }
    }

    /// Says whether the size has just been entered.
    pub fn show(&mut self, ui: &mut Ui) -> bool {
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut self.subject, Subject::World, "The whole world");
            ui.selectable_value(&mut self.subject, Subject::View, "This view");
            if let Some(area) = self.selection {
                ui.selectable_value(&mut self.subject, Subject::Area(area), "The selection");
            }
        });
        ui.horizontal_wrapped(|ui| {
            let is_entered = self.show_size(ui, "automatic, or as 1920x1080");
            ui.checkbox(&mut self.has_water, "On water");
            is_entered
        })
        .inner
    }

    /// The same for a film.
    pub fn show_for_film(&mut self, ui: &mut Ui) -> bool {
        let is_entered = ui.horizontal_wrapped(|ui| self.show_size(ui, "the view's, or as 1920x1080")).inner;
        if let Some(plays_script) = &mut self.plays_script {
            ui.checkbox(plays_script, "Play the script from its start");
        }
        if self.plays_script != Some(true) {
            ui.weak("Each step adds a frame, and the film plays 30 a second.");
        }
        is_entered
    }

    fn show_size(&mut self, ui: &mut Ui, hint: &str) -> bool {
        let label = ui.label("Size in pixels");
        let size = ui.add(text_field(&mut self.size, 190.0, hint)).labelled_by(label.id);
        is_entered(ui, &size)
    }

    fn size(&self) -> Result<Option<UVec2>> {
        Some(self.size.trim()).filter(|text| !text.is_empty()).map(parse_size).transpose()
    }

    pub fn export(&self, path: PathBuf) -> Result<Export> {
        Ok(Export { path, subject: self.subject, size: self.size()?, has_water: self.has_water })
    }

    pub fn film(&self, path: PathBuf) -> Result<Command> {
        let size = self.size()?;
        Ok(if self.plays_script == Some(true) {
            Command::FilmScript(path, size)
        } else {
            Command::Send(Request::Record(path, size))
        })
    }
}
