//! The buffer, with its square at the top right and its description.

use egui::{RichText, Role, Sense, Ui, Vec2};
use teralife_core::count::grouped;
use teralife_format::plain;
use teralife_session::Request;

use super::actions::{FLIP, KEEP, OPEN_BUFFER, PASTE, ROTATE};
use super::preview::{Preview, centred};
use super::theme::{RADIUS, opaque, tones};
use super::widgets::{Controls, is_low, named};
use crate::editor::{Command, Editor};

const SQUARE: f32 = 84.0;
const DESCRIPTION_HEIGHT: f32 = 52.0;
/// Some files carry whole essays.
const LONGEST_DESCRIPTION: usize = 4000;

pub fn show(ui: &mut Ui, controls: &mut Controls<'_>, preview: &mut Preview) {
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Min), |ui| {
        show_square(ui, controls.editor, preview);
        ui.vertical(|ui| show_facts(ui, controls));
    });
    if is_low(ui.ctx()) {
        return;
    }
    let description = match &controls.editor.frame().buffer {
        Some(buffer) => buffer.header.notes.description().chars().take(LONGEST_DESCRIPTION).collect(),
        None => "Pick a pattern below, or select cells and copy them.".to_string(),
    };
    // Its height is fixed, so that the list below stays under the pointer for a double click.
    let scrolled = egui::ScrollArea::vertical().id_salt("description").auto_shrink(false);
    scrolled.max_height(DESCRIPTION_HEIGHT).min_scrolled_height(DESCRIPTION_HEIGHT).show(ui, |ui| {
        ui.label(RichText::new(description).size(12.5).weak());
    });
}

fn show_square(ui: &mut Ui, editor: &mut Editor, preview: &mut Preview) {
    let (square, response) = ui.allocate_exact_size(Vec2::splat(SQUARE), Sense::click());
    let edge = if response.hovered() { tones(ui).accent } else { tones(ui).line };
    ui.painter().rect(square, RADIUS, opaque(editor.palette().dead.rgba()), (1.0, edge), egui::StrokeKind::Inside);
    if let Some(buffer) = &editor.frame().buffer {
        let cells = buffer.bounds().size().as_vec2();
        let place = centred(ui, square.shrink(6.0), Vec2::new(cells.x, cells.y));
        preview.paint(ui.painter(), place, 0.0, buffer, editor.palette());
    }
    let response = named(response, Role::Button, "Buffer preview");
    if response.on_hover_text("Click to copy the buffer to the clipboard as a picture").clicked() {
        editor.apply(Command::Send(Request::CopyBufferAsPicture));
    }
}

fn show_facts(ui: &mut Ui, controls: &mut Controls<'_>) {
    let buffer = controls.editor.frame().buffer.clone();
    let name = buffer.as_ref().and_then(|buffer| buffer.header.notes.name.as_deref()).unwrap_or("Buffer");
    ui.add(egui::Label::new(RichText::new(plain(name)).size(16.0).strong()).truncate());
    let Some(buffer) = buffer else {
        ui.weak("Empty");
        return;
    };
    let bounds = buffer.bounds();
    let cells = grouped(buffer.population);
    ui.add(
        egui::Label::new(RichText::new(format!("{}×{}, {cells} alive", bounds.width(), bounds.height())).weak())
            .truncate(),
    );
    ui.add_space(6.0);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        controls.icons(ui, &[&PASTE, &ROTATE, &FLIP, &OPEN_BUFFER, &KEEP]);
    });
}
