//! The buffer, with its picture and its description.

use std::sync::Arc;

use egui::{RichText, Role, Sense, Ui, Vec2};
use teralife_core::count::grouped;
use teralife_format::plain;
use teralife_render::view::Palette;
use teralife_session::{Buffer, Request};

use super::actions::{FLIP_BUFFER, OPEN_BUFFER, PASTE, ROTATE_BUFFER, SAVE_PATTERN};
use super::preview::{Preview, centred};
use super::theme::{RADIUS, opaque, tones};
use super::widgets::{Controls, is_low, is_narrow, named};
use crate::editor::Command;

const SQUARE: f32 = 84.0;
const DESCRIPTION_HEIGHT: f32 = 52.0;
/// Some files carry whole essays.
const LONGEST_DESCRIPTION: usize = 4000;

pub fn show(ui: &mut Ui, controls: &mut Controls<'_>, buffer: &Arc<Buffer>, preview: &mut Preview) {
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Min), |ui| {
        let square = named(show_square(ui, buffer, controls.editor.palette(), preview), Role::Button, "Buffer preview");
        if square.on_hover_text("Click to copy the buffer to the clipboard as a picture").clicked() {
            controls.editor.apply(Command::Send(Request::CopyBufferAsPicture));
        }
        ui.vertical(|ui| show_facts(ui, controls, buffer));
    });
    if is_low(ui.ctx()) || is_narrow(ui.ctx()) {
        return;
    }
    let description: String = buffer.header.notes.description().chars().take(LONGEST_DESCRIPTION).collect();
    // Its height is fixed, so that it does not cover a pattern between the two clicks of a double click.
    let scrolled = egui::ScrollArea::vertical().id_salt("description").auto_shrink(false);
    scrolled.max_height(DESCRIPTION_HEIGHT).min_scrolled_height(DESCRIPTION_HEIGHT).show(ui, |ui| {
        ui.label(RichText::new(description).size(12.5).weak());
    });
}

pub fn show_square(ui: &mut Ui, buffer: &Arc<Buffer>, palette: Palette, preview: &mut Preview) -> egui::Response {
    let (square, response) = ui.allocate_exact_size(Vec2::splat(SQUARE), Sense::click());
    let edge = if response.hovered() { tones(ui).accent } else { tones(ui).line };
    ui.painter().rect(square, RADIUS, opaque(palette.dead.rgba()), (1.0, edge), egui::StrokeKind::Inside);
    let cells = buffer.bounds().size().as_vec2();
    let place = centred(ui, square.shrink(6.0), Vec2::new(cells.x, cells.y));
    let corners = [place.left_top(), place.right_top(), place.left_bottom()];
    preview.paint(ui.painter(), buffer.bounds(), |_| corners, buffer, palette);
    response
}

fn show_facts(ui: &mut Ui, controls: &mut Controls<'_>, buffer: &Buffer) {
    let name = buffer.header.notes.name.as_deref().unwrap_or("Buffer");
    ui.add(egui::Label::new(RichText::new(plain(name)).size(16.0).strong()).truncate());
    let bounds = buffer.bounds();
    let cells = grouped(buffer.population);
    ui.add(
        egui::Label::new(RichText::new(format!("{}×{}, {cells} alive", bounds.width(), bounds.height())).weak())
            .truncate(),
    );
    ui.add_space(6.0);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        controls.icons(ui, &[&PASTE, &ROTATE_BUFFER, &FLIP_BUFFER, &OPEN_BUFFER, &SAVE_PATTERN]);
    });
}
