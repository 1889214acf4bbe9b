//! The panel at the right: one of four tabs, and under it the buffer, if that has anything.

use std::path::Path;

use egui::{Button, Margin, Ui, vec2};
use strum::VariantArray;

use super::analysis;
use super::library::Library;
use super::preview::Preview;
use super::search::Search;
use super::settings::Settings;
use super::theme::panel_frame;
use super::thumbnails::Thumbnails;
use super::widgets::{Controls, is_low, is_narrow};
use crate::editor::{Editor, SideTab};

const WIDTH: f32 = 288.0;
/// In a narrow window it is under the world, and takes this share of the height.
const SHARE_BELOW: f32 = 0.6;

#[derive(Default)]
pub struct Side {
    preview: Preview,
    has_shown_buffer: bool,
    pub library: Library,
    settings: Settings,
    /// The thumbnails of the objects in a census.
    objects: Thumbnails,
    search: Search,
}

pub fn is_open(ui: &Ui, editor: &Editor) -> bool {
    editor.preferences().shows_side.unwrap_or(!is_narrow(ui.ctx()) && !is_low(ui.ctx()))
}

pub fn set_open(editor: &Editor, is_open: bool) {
    editor.prefer(|preferences| preferences.shows_side = Some(is_open));
}

impl Side {
    /// Searches are kept in `data_folder`.
    pub fn show(&mut self, ui: &mut Ui, controls: &mut Controls<'_>, data_folder: Option<&Path>) {
        if !is_open(ui, controls.editor) {
            return;
        }
        let frame = panel_frame(Margin { left: 12, right: 12, top: 8, bottom: 4 });
        let panel = if is_narrow(ui.ctx()) && !is_low(ui.ctx()) {
            egui::Panel::bottom("below").exact_size((SHARE_BELOW * ui.available_height()).round())
        } else {
            egui::Panel::right("side").exact_size(WIDTH)
        };
        panel.frame(frame).resizable(false).show(ui, |ui| {
            self.show_buffer(ui, controls);
            let tab = show_tabs(ui, controls.editor);
            ui.add_space(2.0);
            let scrolled = egui::ScrollArea::vertical().id_salt(tab as u8).auto_shrink(false);
            match tab {
                SideTab::Patterns => self.library.show(ui, controls),
                _ if !controls.editor.is_open() => {}
                SideTab::World => _ = scrolled.show(ui, |ui| self.settings.show(ui, controls)),
                SideTab::Analysis => _ = scrolled.show(ui, |ui| analysis::show(ui, controls, &mut self.objects)),
                SideTab::Search => _ = scrolled.show(ui, |ui| self.search.show(ui, controls.editor, data_folder)),
            }
        });
    }

    fn show_buffer(&mut self, ui: &mut Ui, controls: &mut Controls<'_>) {
        let Some(buffer) = controls.editor.frame().buffer.clone() else { return };
        // It must not come between the two clicks of a double click on a pattern.
        let double_click = ui.ctx().options(|options| options.input_options.max_double_click_delay) as f32;
        let wait = double_click - ui.input(|input| input.pointer.time_since_last_click());
        self.has_shown_buffer |= wait <= 0.0;
        if !self.has_shown_buffer {
            return ui.ctx().request_repaint_after_secs(wait);
        }
        let frame = panel_frame(Margin { top: 10, bottom: 4, ..Margin::ZERO });
        egui::Panel::bottom("buffer").frame(frame).resizable(false).show(ui, |ui| {
            super::buffer::show(ui, controls, &buffer, &mut self.preview);
        });
    }
}

/// Gives the chosen one.
fn show_tabs(ui: &mut Ui, editor: &Editor) -> SideTab {
    let chosen = editor.preferences().side_tab;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        let size = vec2(ui.available_width() / SideTab::VARIANTS.len() as f32, 28.0);
        for &tab in SideTab::VARIANTS {
            if ui.add_sized(size, Button::selectable(tab == chosen, tab.to_string())).clicked() {
                editor.prefer(|preferences| preferences.side_tab = tab);
            }
        }
    });
    editor.preferences().side_tab
}
