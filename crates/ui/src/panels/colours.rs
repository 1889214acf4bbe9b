//! Choosing the colour of new cells, or of a state. It is no popup, so it stays open while the user draws.

use egui::ecolor::HsvaGamma;
use egui::{Align2, Color32, Pos2, Role, Sense, StrokeKind, Ui, Vec2, vec2};
use teralife_core::colour::{Rgb, Scheme};
use teralife_core::error::Error;
use teralife_render::view::Paint;

use super::theme::{INSET, tones};
use super::widgets::{Field, card, named};
use crate::editor::{Command, Editor, ViewCommand};

pub const SWATCH: f32 = 24.0;
pub const SWATCHES_A_ROW: usize = 8;
const GAP: f32 = 4.0;
pub const WIDTH: f32 = SWATCHES_A_ROW as f32 * (SWATCH + GAP) - GAP;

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
    picked: HsvaGamma,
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
            super::states::show(ui, editor);
            return self.show_state_colour(ui, editor);
        }
        let swatches = SWATCHES.map(Rgb::of_hex);
        let mut chosen = show_swatches(ui, &swatches, now);

        let recent = editor.preferences().recent_colours.clone().into_iter().map(Rgb::new);
        let recent: Vec<Rgb> = recent.filter(|colour| !swatches.contains(colour)).take(SWATCHES_A_ROW).collect();
        if !recent.is_empty() {
            ui.label(egui::RichText::new("Recent").small().weak());
            chosen = chosen.or(show_swatches(ui, &recent, now));
        }
        ui.add_space(GAP);
        chosen = self.show_hex(ui, editor, now).or(chosen);
        egui::CollapsingHeader::new("Mix a colour").show_unindented(ui, |ui| {
            chosen = chosen.or(self.show_picker(ui, now, editor.is_idle()));
        });
        if let Some(colour) = chosen {
            editor.apply(Command::SetColour(colour));
        }
    }

    fn show_state_colour(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let state = editor.frame().state;
        let paint = editor.palette().paints(&editor.frame().rule).nth(state.into());
        let [red, green, blue, _] = paint.map(Paint::rgba).unwrap_or_default();
        let now = Rgb::new([red, green, blue]);
        egui::CollapsingHeader::new("Change its colour").show_unindented(ui, |ui| {
            if let Some(colour) = self.show_hex(ui, editor, now).or(self.show_picker(ui, now, true)) {
                editor.apply(Command::View(ViewCommand::SetStateColour(state, colour)));
            }
            if ui.add_enabled(editor.has_chosen_state_colours(), egui::Button::new("The rule's own colours")).clicked()
            {
                editor.apply(Command::View(ViewCommand::ForgetStateColours));
            }
        });
    }

    fn show_hex(&mut self, ui: &mut Ui, editor: &mut Editor, now: Rgb) -> Option<Rgb> {
        parse(&self.hex.show(ui, "Colour in hex", &now.hex(), WIDTH, "")?)
            .inspect_err(|error| editor.report(error))
            .ok()
    }

    /// `now` is out of date unless the editor is idle.
    fn show_picker(&mut self, ui: &mut Ui, now: Rgb, is_idle: bool) -> Option<Rgb> {
        let channels = |colour: HsvaGamma| egui::ecolor::Hsva::from(colour).to_srgb();
        if is_idle && !self.is_picking && channels(self.picked) != now.channels() {
            self.picked = egui::ecolor::Hsva::from_srgb(now.channels()).into();
        }
        let old = HsvaGamma { a: 1.0, ..self.picked };
        let shade = |place: Vec2| HsvaGamma { s: place.x, v: 1.0 - place.y, ..old };
        let hue = |place: Vec2| HsvaGamma { h: place.x, s: 1.0, v: 1.0, a: 1.0 };
        let shaded = show_field(ui, "Shade", WIDTH * 0.6, vec2(old.s, 1.0 - old.v), shade).map(shade);
        let turned = show_field(ui, "Hue", 16.0, vec2(old.h, 0.5), hue).map(|place| HsvaGamma { h: place.x, ..old });
        self.picked = shaded.or(turned).unwrap_or(old);
        self.is_picking |= shaded.or(turned).is_some();
        let is_released = self.is_picking && !ui.input(|input| input.pointer.any_down());
        self.is_picking &= !is_released;
        is_released.then(|| Rgb::new(channels(self.picked)))
    }
}

/// A field of colours with a ring at `now`. Places go from 0 to 1 both ways. Gives the one that is being pressed.
fn show_field(ui: &mut Ui, name: &str, height: f32, now: Vec2, colour_at: impl Fn(Vec2) -> HsvaGamma) -> Option<Vec2> {
    const STEPS: u32 = 12;
    let (field, response) = ui.allocate_exact_size(vec2(WIDTH, height), Sense::click_and_drag());
    let mut mesh = egui::Mesh::default();
    for index in 0..(STEPS + 1).pow(2) {
        let (x, y) = (index % (STEPS + 1), index / (STEPS + 1));
        let place = vec2(x as f32, y as f32) / STEPS as f32;
        mesh.colored_vertex(field.lerp_inside(place), colour_at(place).into());
        if x < STEPS && y < STEPS {
            mesh.add_triangle(index, index + 1, index + STEPS + 1);
            mesh.add_triangle(index + 1, index + STEPS + 1, index + STEPS + 2);
        }
    }
    ui.painter().add(mesh);
    for stroke in [(3.5, Color32::BLACK), (1.5, Color32::WHITE)] {
        ui.painter().circle_stroke(field.lerp_inside(now), 5.0, stroke);
    }
    named(response, Role::Slider, name)
        .interact_pointer_pos()
        .map(|pointer| (field.clamp(pointer) - field.min) / field.size())
}
