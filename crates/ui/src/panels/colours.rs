//! Choosing the colour of new cells. It is no popup, so it stays open while the user draws.

use egui::ecolor::Hsva;
use egui::{Align2, Color32, Pos2, Role, Sense, StrokeKind, Ui, Vec2};
use teralife_core::colour::{Rgb, Scheme};
use teralife_core::error::Error;

use super::theme::{INSET, tones};
use super::widgets::{Field, card, named};
use crate::editor::{Command, Editor};

pub const SWATCH: f32 = 24.0;
pub const SWATCHES_A_ROW: usize = 8;
const GAP: f32 = 4.0;
const WIDTH: f32 = SWATCHES_A_ROW as f32 * (SWATCH + GAP) - GAP;

/// Each shows on both backgrounds, but for white and black.
const SWATCHES: [u32; 16] = [
    0xff0000, 0xff7a1a, 0xffc400, 0x7ed321, 0x00c853, 0x00c9b7, 0x00a8ff, 0x2f5bff, 0x7c4dff, 0xd13bff, 0xff4fa3,
    0xff8a80, 0xa1704a, 0x8a94a6, 0xffffff, 0x000000,
];

#[derive(Default)]
pub struct Colours {
    pub is_open: bool,
    hex: Field,
    /// The picker's own value, which keeps a hue that a gray has lost.
    picked: Hsva,
    /// Whether that is yet to be set. A drag is one edit, made on release.
    is_picking: bool,
}

pub fn paint_swatch(ui: &Ui, place: egui::Rect, colour: Color32) {
    ui.painter().rect(place, 5, colour, (1.0, tones(ui).weak_text.gamma_multiply(0.4)), StrokeKind::Inside);
}

/// Reads a colour as CSS has it, with or without the `#`, or else as R,G,B.
fn parse(text: &str) -> Result<Rgb, Error> {
    match Color32::from_hex(&format!("#{}", text.trim().trim_start_matches('#'))) {
        Ok(colour) if colour.is_opaque() => Ok(Rgb::new([colour.r(), colour.g(), colour.b()])),
        _ => text.parse().map_err(|_| Error::Invalid("A colour is like #ff8800, #f80 or 255,136,0.".into())),
    }
}

/// Gives the one that was clicked.
fn show_swatches(ui: &mut Ui, colours: &[Rgb], now: Rgb) -> Option<Rgb> {
    let mut clicked = None;
    for row in colours.chunks(SWATCHES_A_ROW) {
        ui.horizontal(|ui| {
            for &colour in row {
                let (place, response) = ui.allocate_exact_size(Vec2::splat(SWATCH), Sense::click());
                let [red, green, blue] = colour.channels();
                paint_swatch(ui, place, Color32::from_rgb(red, green, blue));
                if colour == now {
                    ui.painter().rect_stroke(place, 5, (2.0, tones(ui).strong_text), StrokeKind::Outside);
                }
                if named(response, Role::Button, &colour.hex()).clicked() {
                    clicked = Some(colour);
                }
            }
        });
    }
    clicked
}

impl Colours {
    pub fn show(&mut self, ui: &Ui, editor: &mut Editor, corner: Pos2) {
        if self.is_open {
            let height = ui.max_rect().height() - 2.0 * INSET;
            let contents = |ui: &mut Ui| {
                let scrolled =
                    egui::ScrollArea::vertical().content_margin(6).max_height(height).min_scrolled_height(height);
                scrolled.show(ui, |ui| self.show_contents(ui, editor));
            };
            card(ui, "colours", Align2::LEFT_TOP, corner, contents);
        }
    }

    fn show_contents(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let colouring = editor.frame().colouring;
        let now =
            if colouring.scheme == Scheme::Black || colouring.rgb == Rgb::DARKEST { Rgb::BLACK } else { colouring.rgb };
        ui.spacing_mut().item_spacing = Vec2::splat(GAP);
        ui.spacing_mut().interact_size.y = SWATCH;
        if editor.frame().rule.states() > 2 {
            return super::states::show(ui, editor);
        }
        let swatches = SWATCHES.map(Rgb::of_hex);
        let mut chosen = show_swatches(ui, &swatches, now);

        let recent = editor.preferences().recent_colours.iter().map(|&channels| Rgb::new(channels));
        let recent: Vec<Rgb> = recent.filter(|colour| !swatches.contains(colour)).take(SWATCHES_A_ROW).collect();
        if !recent.is_empty() {
            ui.label(egui::RichText::new("Recent").small().weak());
            chosen = chosen.or(show_swatches(ui, &recent, now));
        }
        ui.add_space(GAP);
        match self.hex.show(ui, "Colour in hex", &now.hex(), WIDTH, "").map(|text| parse(&text)) {
            Some(Ok(colour)) => chosen = Some(colour),
            Some(Err(error)) => editor.report(&error),
            None => {}
        }
        egui::CollapsingHeader::new("Mix a colour").show_unindented(ui, |ui| {
            chosen = chosen.or(self.show_picker(ui, now, editor.is_idle()));
        });
        if let Some(colour) = chosen {
            editor.apply(Command::SetColour(colour));
        }
    }

    /// `now` is out of date unless the editor is idle.
    fn show_picker(&mut self, ui: &mut Ui, now: Rgb, is_idle: bool) -> Option<Rgb> {
        if is_idle && !self.is_picking && self.picked.to_srgb() != now.channels() {
            self.picked = Hsva::from_srgb(now.channels());
        }
        ui.spacing_mut().slider_width = WIDTH;
        ui.spacing_mut().button_padding.x = 3.0;
        self.is_picking |=
            egui::color_picker::color_picker_hsva_2d(ui, &mut self.picked, egui::color_picker::Alpha::Opaque);
        let is_released = self.is_picking && !ui.input(|input| input.pointer.any_down());
        self.is_picking &= !is_released;
        is_released.then(|| Rgb::new(self.picked.to_srgb()))
    }
}
