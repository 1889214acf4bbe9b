//! The buttons, fields and frames that the panels are made of.

use std::fmt::Display;

use egui::{Align2, Button, Pos2, Response, RichText, Role, Ui, Vec2, WidgetInfo, vec2};
use strum::VariantArray;

use super::actions::{Action, Effect};
use super::icon::Icon;
use super::keys::Keymap;
use super::theme::tones;
use crate::editor::{Arrangement, Editor, Tabs};

pub const ICON_BUTTON: Vec2 = Vec2::splat(30.0);

/// Whether the window is as narrow as a phone held upright. One on a desktop cannot be.
pub fn is_narrow(context: &egui::Context) -> bool {
    context.content_rect().width() < 760.0
}

/// The same for a phone on its side.
pub fn is_low(context: &egui::Context) -> bool {
    context.content_rect().height() < 460.0
}

/// The most that fits within a sheet, under its title.
pub fn room_on_sheet(context: &egui::Context) -> Vec2 {
    context.content_rect().size() - vec2(70.0, 120.0)
}

/// What a panel works with while it is shown.
pub struct Controls<'a> {
    pub editor: &'a mut Editor,
    pub arrangement: Arrangement,
    /// See `Tabs::shown`.
    pub shown: Vec<usize>,
    pub keys: &'a Keymap,
    pub effects: &'a mut Vec<Effect>,
}

impl<'a> Controls<'a> {
    pub fn new(tabs: &'a mut Tabs, keys: &'a Keymap, effects: &'a mut Vec<Effect>) -> Self {
        Self { arrangement: tabs.arrangement(), shown: tabs.shown(), editor: tabs.editor_mut(), keys, effects }
    }

    /// Any button, which does an action, is named after it, and has its tip.
    pub fn add(&mut self, ui: &mut Ui, action: &Action, button: Button<'_>) -> Response {
        let is_enabled = action.is_possible(self.editor);
        let tip =
            self.keys.with_key(action.present_label(self.editor).as_deref().unwrap_or(action.tip), action, ui.ctx());
        let response = ui.add_enabled(is_enabled, button).on_hover_text(&tip).on_disabled_hover_text(&tip);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, is_enabled, action.label));
        if response.clicked() {
            self.effects.push(action.effect.clone());
        }
        response
    }

    pub fn toggle(&mut self, ui: &mut Ui, action: &Action, is_on: bool) {
        let button = icon_button(ui, action.icon, is_on);
        self.add(ui, action, button);
    }

    pub fn icons(&mut self, ui: &mut Ui, actions: &[&Action]) {
        for action in actions {
            self.toggle(ui, action, action.is_on(self));
        }
    }
}

pub fn icon(icon: Icon) -> RichText {
    RichText::new(icon.unicode()).size(16.0)
}

pub fn icon_button(ui: &mut Ui, glyph: Icon, is_on: bool) -> Button<'static> {
    ui.spacing_mut().button_padding.x = 7.0;
    Button::selectable(is_on, icon(glyph)).min_size(ICON_BUTTON)
}

/// Gives a widget its name for screen readers, where it shows none.
pub fn named(response: Response, role: Role, name: &str) -> Response {
    response.widget_info(|| WidgetInfo::labeled(role, true, name));
    response
}

/// A short line between groups of buttons in a row.
pub fn divider(ui: &mut Ui) {
    let (place, _) = ui.allocate_exact_size(vec2(9.0, 18.0), egui::Sense::hover());
    ui.painter().vline(place.center().x, place.y_range(), (1.0, tones(ui).line));
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(6.0);
    ui.label(RichText::new(text.to_uppercase()).small().weak().extra_letter_spacing(1.0));
}

/// A card over the world, with its point `pivot` at `position`.
pub fn card<T>(
    ui: &Ui,
    name: &str,
    pivot: Align2,
    position: Pos2,
    contents: impl FnOnce(&mut Ui) -> T,
) -> egui::InnerResponse<T> {
    let area = egui::Area::new(egui::Id::unique(name)).pivot(pivot).fixed_pos(position).fade_in(false);
    area.constrain_to(ui.max_rect()).show(ui.ctx(), |ui| {
        ui.spacing_mut().item_spacing = Vec2::splat(2.0);
        egui::Frame::popup(ui.style()).inner_margin(4).show(ui, contents).inner
    })
}

/// A sheet over the whole window.
pub fn sheet(context: &egui::Context, name: &str) -> egui::Modal {
    egui::Modal::new(egui::Id::unique(name)).frame(egui::Frame::popup(&context.global_style()).inner_margin(18))
}

/// The head of a sheet. Says whether its cross was clicked.
pub fn title(ui: &mut Ui, text: &str) -> bool {
    let cross = |ui: &mut Ui| {
        let button = icon_button(ui, Icon::X, false);
        named(ui.add(button), Role::Button, "Close").clicked()
    };
    egui::Sides::new().show(ui, |ui| ui.label(RichText::new(text).heading().strong()), cross).1
}

/// All the options side by side. Gives one other than `now`, if the user chooses it.
pub fn choice<T: VariantArray + Display + PartialEq + Copy>(ui: &mut Ui, now: T) -> Option<T> {
    named_choice(ui, now, |option| option.to_string())
}

pub fn named_choice<T: VariantArray + PartialEq + Copy>(ui: &mut Ui, now: T, name: impl Fn(T) -> String) -> Option<T> {
    let mut chosen = None;
    for &option in T::VARIANTS {
        if ui.selectable_label(option == now, name(option)).clicked() && option != now {
            chosen = Some(option);
        }
    }
    chosen
}

pub fn text_field<'a>(text: &'a mut String, width: f32, hint: &'a str) -> egui::TextEdit<'a> {
    egui::TextEdit::singleline(text)
        .desired_width(width)
        .hint_text(hint)
        .margin(vec2(7.0, 5.0))
        .align(Align2::LEFT_CENTER)
}

pub fn is_entered(ui: &Ui, field: &Response) -> bool {
    field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
}

/// A line of text that shows a value, and gives what was typed over it when the user leaves it.
#[derive(Default)]
pub struct Field {
    typed: Option<String>,
    /// Whether the user has just left it with Enter.
    pub is_entered: bool,
}

impl Field {
    /// What it shows, if it has this value.
    pub fn text<'a>(&'a self, value: &'a str) -> &'a str {
        self.typed.as_deref().unwrap_or(value)
    }

    pub fn show(&mut self, ui: &mut Ui, name: &str, value: &str, width: f32, hint: &str) -> Option<String> {
        let mut text = self.typed.take().unwrap_or_else(|| value.into());
        let response = ui.add(text_field(&mut text, width, hint)).on_hover_text(name);
        ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(name));
        self.is_entered = is_entered(ui, &response);
        if response.has_focus() {
            self.typed = Some(text);
            return None;
        }
        (text != value && !ui.input(|input| input.key_pressed(egui::Key::Escape))).then_some(text)
    }
}

/// Gives a field the focus. What it offers is selected, so that typing replaces that.
pub fn select_all(ui: &Ui, field: &mut egui::text_edit::TextEditOutput) {
    field.response.request_focus();
    field.state.cursor.set_char_range(Some(egui::text::CCursorRange::select_all(&field.galley)));
    field.state.clone().store(ui.ctx(), field.response.id);
}
