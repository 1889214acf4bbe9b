//! The menu, which has every action.

use std::path::PathBuf;

use egui::{Button, Role, Ui};
use teralife_core::platform::IS_BROWSER;
use teralife_format::library::Location;
use teralife_format::{Hints, plain};
use teralife_session::{Draft, Request};

use super::actions::{Action, Effect, GROUPS};
use super::icon::Icon;
use super::thumbnails::{ROW_HEIGHT, Row, Thumbnails};
use super::widgets::{Controls, icon, icon_button, is_narrow, named};
use crate::editor::{Command, TabCommand};

const WIDTH: f32 = 230.0;
const DRAFTS_WIDTH: f32 = 340.0;

pub fn show(ui: &mut Ui, controls: &mut Controls<'_>, drafts: &[Draft], thumbnails: &mut Thumbnails) {
    let button = icon_button(ui, Icon::Menu, false);
    let button = named(ui.add(button), Role::Button, "Menu");
    if button.clicked() {
        controls.effects.push(Effect::Tabs(TabCommand::ListDrafts));
    }
    popup(&button).show(|ui| {
        // On a phone, a group must fit beside the menu.
        let [width, group_width] = if is_narrow(ui.ctx()) { [108.0, 0.0] } else { [140.0, WIDTH] };
        ui.set_width(width);
        for &(name, actions) in GROUPS {
            ui.menu_button(name, |ui| {
                ui.set_min_width(group_width);
                scrolled(ui.ctx().content_rect().height() - 20.0).show(ui, |ui| show_group(ui, controls, actions));
            });
        }
        let has_drafts = !drafts.is_empty();
        if has_drafts || !IS_BROWSER {
            ui.separator();
        }
        // A page cannot open a file again by its name.
        if !IS_BROWSER {
            ui.menu_button("Recent files", |ui| {
                let files = controls.editor.preferences().recent_files.clone();
                show_recent(ui, controls, files, |path| Command::Open(Location::Disk(path)));
            });
            if !controls.editor.preferences().recent_scripts.is_empty() {
                ui.menu_button("Recent scripts", |ui| {
                    let scripts = controls.editor.preferences().recent_scripts.clone();
                    show_recent(ui, controls, scripts, |path| Command::RunScript(Some(path)));
                });
            }
        }
        if has_drafts {
            ui.menu_button("Unsaved worlds", |ui| show_drafts(ui, controls, drafts, thumbnails));
        }
    });
}

/// egui would let a menu grow to only 400 points.
pub fn scrolled(height: f32) -> egui::ScrollArea {
    egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height)
}

fn show_group(ui: &mut Ui, controls: &mut Controls<'_>, actions: &[&Action]) {
    for action in actions.iter().filter(|action| action.is_offered()) {
        let keys = controls.keys.name(action, ui.ctx()).filter(|_| !is_narrow(ui.ctx())).unwrap_or_default();
        let label = action.present_label(controls.editor).unwrap_or_else(|| action.label.into());
        let item = Button::new((icon(action.icon), label)).gap(8.0).shortcut_text(keys);
        controls.add(ui, action, item.selected(action.is_on(controls)));
    }
}

/// The menu that a right click opens, with a line between the groups.
pub fn show_context(clicked: &egui::Response, controls: &mut Controls<'_>, groups: &[&[&Action]]) {
    roomy(egui::Popup::context_menu(clicked)).show(|ui| {
        ui.set_min_width(WIDTH);
        for (index, actions) in groups.iter().enumerate() {
            if index > 0 {
                ui.separator();
            }
            show_group(ui, controls, actions);
        }
    });
}

/// What can be done with the paste, the selection or the world that has been clicked.
pub fn show_for_world(clicked: &egui::Response, controls: &mut Controls<'_>) {
    use super::actions::*;
    let turns: &[&Action] = &[&ROTATE_CLOCKWISE, &ROTATE_ANTICLOCKWISE, &FLIP_HORIZONTALLY, &FLIP_VERTICALLY, &ADVANCE];
    let groups: &[&[&Action]] = if controls.editor.floating().is_some() {
        &[&[&PUT_DOWN, &PASTE_MODE, &DESELECT], turns]
    } else if controls.editor.selection().is_some() {
        &[
            &[&CUT, &COPY, &PASTE, &CLEAR, &CLEAR_OUTSIDE],
            turns,
            &[&MOVE, &SHRINK, &FIT_SELECTION, &MARK, &IDENTIFY, &TRACE, &DESELECT],
        ]
    } else {
        &[
            &[&UNDO, &PASTE, &SELECT_ALL],
            &[&FIT, &RESET, &WHAT_IF, &SET_GENERATION],
            &[&MARKS, &CLEAR_HISTORY],
            &[&COMMENTS, &DUPLICATE],
        ]
    };
    show_context(clicked, controls, groups);
}

/// A menu under a button.
pub fn popup(button: &egui::Response) -> egui::Popup<'_> {
    roomy(egui::Popup::menu(button))
}

/// Gives a menu more room than egui does.
fn roomy(menu: egui::Popup<'_>) -> egui::Popup<'_> {
    let style = |style: &mut egui::Style| {
        egui::containers::menu::menu_style(style);
        style.spacing.button_padding = egui::vec2(8.0, 3.0);
        style.spacing.item_spacing.y = 1.0;
    };
    let config = egui::containers::menu::MenuConfig::new().style(style);
    let info = egui::UiStackInfo::new(egui::UiKind::Menu);
    let tag = egui::containers::menu::MenuConfig::MENU_CONFIG_TAG;
    menu.style(style).info(info.with_tag_value(tag, config))
}

fn show_recent(ui: &mut Ui, controls: &mut Controls<'_>, files: Vec<PathBuf>, command: fn(PathBuf) -> Command) {
    if files.is_empty() {
        ui.add_enabled(false, Button::new("None yet"));
    }
    for path in files {
        let name = plain(&path.file_name().unwrap_or_default().to_string_lossy());
        if ui.button(name).on_hover_text(plain(&path.to_string_lossy())).clicked() {
            controls.editor.apply(command(path));
        }
    }
}

fn show_drafts(ui: &mut Ui, controls: &mut Controls<'_>, drafts: &[Draft], thumbnails: &mut Thumbnails) {
    ui.set_width(if is_narrow(ui.ctx()) { WIDTH } else { DRAFTS_WIDTH });
    scrolled(ui.ctx().content_rect().height() / 2.0).show(ui, |ui| {
        for draft in drafts {
            // A label is read from the disk, so only those in view get one.
            let place = ui.cursor().with_max_y(ui.cursor().top() + ROW_HEIGHT);
            let (label, changed) =
                if ui.is_rect_visible(place) { (plain(&draft.label()), draft.changed()) } else { Default::default() };
            let whole = Location::Disk(draft.whole());
            let row = Row { label: &label, detail: "".into(), is_chosen: false, palette: controls.editor.palette() };
            let subject = egui::Id::unique((draft, changed));
            if thumbnails.show_row(ui, row, subject, move |task| whole.document(&Hints::default(), task)).clicked() {
                controls.editor.apply(Command::RestoreInTab(draft.clone()));
            }
        }
    });
    ui.separator();
    if ui.button("Discard them all…").clicked() {
        controls.editor.apply(Command::Send(Request::DiscardDrafts));
    }
}
