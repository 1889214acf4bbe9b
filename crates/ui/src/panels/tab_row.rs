//! The row of tabs, which is there once two worlds are open.

use egui::{Button, Margin, RichText, Role, Sense, Ui, vec2};
use teralife_format::plain;

use super::actions::{
    ALL_TABS, BLEND, CLONE, CLOSE_OTHER_TABS, CLOSE_TAB, DUPLICATE, Effect, LINE_UP, LINK_VIEWS, RENAME, SIDE_BY_SIDE,
    STACK, STEP_TOGETHER,
};
use super::icon::Icon;
use super::menu;
use super::theme::{STACK_TINTS, panel_frame, tones};
use super::widgets::{Controls, ICON_BUTTON, divider, icon, icon_button, named};
use crate::editor::{Label, Layout, TabCommand};

/// Names get shorter as the tabs get more, but for that of the present one.
const NAME_WIDTHS: egui::Rangef = egui::Rangef { min: 56.0, max: 200.0 };
/// The room beside a name, for its badge and its cross.
const PADDING: f32 = 52.0;
/// More tabs than this have their names cut, and so get a list.
const MOST_UNLISTED: usize = 5;

#[derive(Default)]
pub struct TabRow {
    /// The present tab of the last frame, and the widths of all the tabs and of the row. A change scrolls it into view.
    last_shown: (usize, f32, f32),
}

impl TabRow {
    pub fn show(&mut self, ui: &mut Ui, controls: &mut Controls<'_>, labels: &[Label]) {
        if labels.len() < 2 {
            return;
        }
        egui::Panel::top("tabs").frame(panel_frame(Margin::symmetric(10, 3))).show(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.spacing_mut().interact_size.y = ICON_BUTTON.y;
            let right_to_left = egui::Layout::right_to_left(egui::Align::Center);
            ui.allocate_ui_with_layout(vec2(ui.available_width(), ICON_BUTTON.y), right_to_left, |ui| {
                if labels.len() > 2 {
                    controls.icons(ui, &[&ALL_TABS]);
                }
                controls.icons(ui, &[&STACK, &SIDE_BY_SIDE]);
                if controls.shown.len() > 1 {
                    divider(ui);
                    controls.icons(ui, &[&LINE_UP, &STEP_TOGETHER]);
                }
                if controls.shown.len() > 1 || controls.arrangement.carries_view {
                    let is_stacked = controls.arrangement.layout == Layout::Stacked;
                    controls.icons(ui, &[if is_stacked { &BLEND } else { &LINK_VIEWS }]);
                }
                if labels.len() > MOST_UNLISTED {
                    show_list(ui, controls, labels);
                }
                ui.style_mut().always_scroll_the_only_direction = true;
                let hidden = egui::scroll_area::ScrollBarVisibility::AlwaysHidden;
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    egui::ScrollArea::horizontal()
                        .scroll_bar_visibility(hidden)
                        .show(ui, |ui| self.show_tabs(ui, controls, labels));
                });
            });
        });
    }

    fn show_tabs(&mut self, ui: &mut Ui, controls: &mut Controls<'_>, labels: &[Label]) {
        let current = controls.arrangement.current;
        let width = (ui.clip_rect().width() / labels.len() as f32 - PADDING).clamp(NAME_WIDTHS.min, NAME_WIDTHS.max);
        let places: Vec<egui::Rect> =
            labels.iter().enumerate().map(|(place, label)| show_tab(ui, controls, place, label, width)).collect();
        let shown = (current, ui.min_rect().width().round(), ui.clip_rect().width().round());
        if std::mem::replace(&mut self.last_shown, shown) != shown {
            ui.scroll_to_rect(places[current], None);
        }
        // A drag begins on the present tab, because a press shows one.
        let is_dragging = ui.ctx().drag_stopped_id().is_some_and(|id| id == id_of(current));
        if let Some(pointer) = ui.ctx().pointer_latest_pos().filter(|_| is_dragging) {
            let place = places.iter().filter(|place| place.right() < pointer.x).count();
            controls.effects.push(Effect::Tabs(TabCommand::MoveTo(place)));
        }
    }
}

fn id_of(place: usize) -> egui::Id {
    egui::Id::unique(("tab", place))
}

fn show_tab(ui: &mut Ui, controls: &mut Controls<'_>, place: usize, label: &Label, width: f32) -> egui::Rect {
    let arrangement = controls.arrangement;
    let (is_present, slot) = (place == arrangement.current, controls.shown.iter().position(|&shown| shown == place));
    let name = format!("{}{}", if label.has_unsaved_edits { "*" } else { "" }, label);
    let ink = if is_present { tones(ui).strong_text } else { tones(ui).text };
    let galley = |text: &str, width: f32| {
        let text = egui::WidgetText::from(RichText::new(text).color(ink));
        text.into_galley(ui, Some(egui::TextWrapMode::Truncate), width, egui::TextStyle::Body)
    };
    // The number is never cut off.
    let (start, number) = name.split_at(label.name.len() + usize::from(label.has_unsaved_edits));
    let number = galley(number, width);
    let text = galley(start, if is_present { NAME_WIDTHS.max } else { width } - number.size().x);
    let (whole, _) = ui.allocate_exact_size(vec2(text.size().x + number.size().x + PADDING, 26.0), Sense::hover());
    let tab = named(ui.interact(whole, id_of(place), Sense::click_and_drag()), Role::Tab, &name);
    if slot.is_some() || tab.hovered() {
        let fill = if is_present { tones(ui).tint } else { tones(ui).well };
        ui.painter().rect_filled(whole, super::theme::RADIUS, fill);
    }
    let badge = whole.left_center() + vec2(13.0, 0.0);
    if let Some(slot) = slot.filter(|_| arrangement.layout == Layout::Stacked && controls.shown.len() > 1) {
        ui.painter().circle_filled(badge, 4.5, STACK_TINTS[slot]);
    } else {
        let at_rest = if label.has_clones { Icon::Eye } else { Icon::File };
        let (glyph, colour) =
            if label.is_running { (Icon::Play, tones(ui).accent) } else { (at_rest, tones(ui).weak_text) };
        ui.painter().text(
            badge,
            egui::Align2::CENTER_CENTER,
            glyph.unicode(),
            egui::FontId::proportional(12.0),
            colour,
        );
    }
    let corner = whole.left_center() + vec2(24.0, -text.size().y / 2.0);
    ui.painter().galley(corner + vec2(text.size().x, 0.0), number, ink);
    ui.painter().galley(corner, text, ink);

    let cross = egui::Rect::from_center_size(whole.right_center() - vec2(14.0, 0.0), egui::Vec2::splat(20.0));
    let mut cross_ui = ui.new_child(egui::UiBuilder::new().max_rect(cross).id_salt(place));
    cross_ui.spacing_mut().button_padding = vec2(0.0, 0.0);
    cross_ui.spacing_mut().interact_size = cross.size();
    let cross = cross_ui.put(cross, Button::new(icon(Icon::X).size(12.0).weak()).frame_when_inactive(false));
    let command = if named(cross, Role::Button, &format!("Close {name}")).clicked() || tab.middle_clicked() {
        Some(TabCommand::Close(Some(place)))
    } else {
        (tab.clicked() || tab.secondary_clicked() || tab.drag_started()).then_some(TabCommand::Show(place))
    };
    controls.effects.extend(command.map(Effect::Tabs));
    menu::show_context(
        &tab,
        controls,
        &[&[&DUPLICATE, &CLONE, &SIDE_BY_SIDE, &STACK, &ALL_TABS], &[&RENAME, &CLOSE_TAB, &CLOSE_OTHER_TABS]],
    );
    tab.on_hover_text(label.path.as_ref().map_or(name, |path| plain(&path.to_string_lossy())));
    whole
}

fn show_list(ui: &mut Ui, controls: &mut Controls<'_>, labels: &[Label]) {
    let button = icon_button(ui, Icon::ChevronDown, false);
    let button = named(ui.add(button), Role::Button, "List the tabs").on_hover_text("List the tabs");
    menu::popup(&button).show(|ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        menu::scrolled(ui.ctx().content_rect().bottom() - button.rect.bottom() - 20.0).show(ui, |ui| {
            for (place, label) in labels.iter().enumerate() {
                let name = format!("{}{label}", if label.has_unsaved_edits { "*" } else { "" });
                if ui.add(Button::selectable(place == controls.arrangement.current, name)).clicked() {
                    controls.effects.push(Effect::Tabs(TabCommand::Show(place)));
                }
            }
        });
    });
}
