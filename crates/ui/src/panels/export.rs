//! What the dialog for a picture asks besides its name.

use std::path::PathBuf;

use egui::Ui;
use teralife_core::error::Result;
use teralife_core::geometry::Rect;
use teralife_render::export::parse_size;
use teralife_session::{Export, Subject};

use super::widgets::{is_entered, text_field};
use crate::editor::Editor;

pub struct ExportChoices {
    subject: Subject,
    selection: Option<Rect>,
    /// The size, as it is typed.
    size: String,
    has_water: bool,
}

impl ExportChoices {
    pub fn new(editor: &Editor) -> Self {
        let selection = editor.selection();
        let subject = selection.map_or(Subject::World, Subject::Area);
        Self { subject, selection, size: String::new(), has_water: editor.frame().has_water }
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
            let label = ui.label("Size in pixels");
            let size = ui.add(text_field(&mut self.size, 190.0, "automatic, or as 1920x1080")).labelled_by(label.id);
            ui.checkbox(&mut self.has_water, "On water");
            is_entered(ui, &size)
        })
        .inner
    }

    pub fn export(&self, path: PathBuf) -> Result<Export> {
        let size = Some(self.size.trim()).filter(|text| !text.is_empty()).map(parse_size).transpose()?;
        Ok(Export { path, subject: self.subject, size, has_water: self.has_water })
    }
}
