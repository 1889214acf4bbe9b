//! The list of what the mouse and the keys do, in which the keys can be changed.

use egui::{Button, Context, Event, Key, KeyboardShortcut, Modifiers, RichText, Role, Ui, vec2};
use teralife_core::error::Result;

use super::actions::{ALL_ACTIONS, ARROWS, Action, GROUPS};
use super::keys::{KeySet, Keymap, pressed, printed};
use super::widgets::{choice, heading, named, room_on_sheet, sheet, title};
use crate::editor::sentence;

const COLUMN_WIDTH: f32 = 390.0;
const KEYS_WIDTH: f32 = 122.0;
/// Keys with more letters than this get a line each.
const MOST_ON_A_LINE: usize = 16;
const LINE_HEIGHT: f32 = 19.0;
const MOST_COLUMNS: usize = 3;

const WITH_SHIFT: &str = "Shift + drag";
const GOLLYS_SHIFT: &str = "Pick a state, or stretch the selection";
/// What no action's line tells.
const MOUSE: [(&str, &str); 9] = [
    ("Click, drag", "Use the tool"),
    (WITH_SHIFT, "Erase, or stretch the selection"),
    ("Ctrl + drag", "Select, with any tool"),
    ("Right click", "A menu of what can be done there"),
    ("Right drag", "Pan; so does the middle button"),
    ("Wheel, pinch", "Zoom at the cursor"),
    ("Two fingers", "Pan and zoom, on a touch screen"),
    ("Drop a file", "Load it into the buffer; several open in tabs"),
    ("Ctrl+V", "Paste the clipboard, in any text format"),
];

#[derive(Default)]
pub struct Help {
    /// The action that is to get the next key.
    waiting: Option<&'static Action>,
    /// What came of the last change, and whether that is an error.
    outcome: Option<(String, bool)>,
}

impl Help {
    /// Gives itself back for as long as it stays open.
    pub fn show(mut self, context: &Context, keys: &mut Keymap) -> Option<Self> {
        self.take_key(context, keys);
        let room = room_on_sheet(context);
        let count = ((room.x / COLUMN_WIDTH) as usize).clamp(1, MOST_COLUMNS);
        let shown = sheet(context, "help").show(context, |ui| {
            ui.set_width(room.x.min(count as f32 * COLUMN_WIDTH));
            let is_closed = title(ui, "Keys and mouse");
            let head = ui.horizontal_wrapped(|ui| self.show_head(ui, keys)).response.rect;
            let height = room.y - head.height();
            egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                ui.columns(count, |columns| self.show_columns(columns, keys));
            });
            is_closed
        });
        (!shown.inner && !shown.should_close()).then_some(self)
    }

    /// Takes the key before anything else sees it.
    fn take_key(&mut self, context: &Context, keys: &mut Keymap) {
        let Some(action) = self.waiting else { return };
        let key_of = |event: &Event| match *event {
            Event::Key { key, modifiers, pressed: true, .. } => pressed(modifiers, key),
            Event::Copy => pressed(Modifiers::COMMAND, Key::C),
            Event::Paste(_) => pressed(Modifiers::COMMAND, Key::V),
            Event::Cut => pressed(Modifiers::COMMAND, Key::X),
            _ => None,
        };
        let Some(key) = context.input(|input| input.events.iter().find_map(key_of)) else { return };
        context.input_mut(|input| input.events.clear());
        context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        self.waiting = None;
        if key != KeyboardShortcut::new(Modifiers::NONE, Key::Escape) {
            let holder = keys.action_for(key.modifiers, key.logical_key, false);
            let holder = holder.filter(|&other| other != action && keys.keys_of(other).any(|bound| bound == key));
            self.outcome = holder.map(|other| (format!("That was the key of {:?}.", other.label), false));
            self.change(keys.with_keys(action, Some(&[key])), keys);
        }
    }

    fn change(&mut self, changed: Result<Keymap>, keys: &mut Keymap) {
        self.waiting = None;
        match changed {
            Ok(changed) => *keys = changed,
            Err(error) => self.outcome = Some((sentence(&error.to_string()), true)),
        }
    }

    fn show_head(&mut self, ui: &mut Ui, keys: &mut Keymap) {
        if let Some(action) = self.waiting {
            ui.strong(format!("Press the key for {:?}, or Esc.", action.label));
            if ui.button("No key").clicked() {
                self.change(keys.with_keys(action, Some(&[])), keys);
            }
            if ui.button("The usual key").clicked() {
                self.change(keys.with_keys(action, None), keys);
            }
            return;
        }
        ui.label("The keys of");
        if let Some(set) = choice(ui, keys.set()) {
            self.outcome = None;
            self.change(keys.with_set(set), keys);
        }
        ui.add_space(12.0);
        let finder = keys.name(&ALL_ACTIONS, ui.ctx()).map(|key| format!(" {key} finds any action by its name."));
        match &self.outcome {
            Some((text, true)) => ui.colored_label(ui.visuals().error_fg_color, text),
            Some((text, false)) => ui.strong(text),
            None => ui.weak(format!("Click a key to change it.{}", finder.unwrap_or_default())),
        };
    }

    /// Each group goes to the column that is shortest so far.
    fn show_columns(&mut self, columns: &mut [Ui], keys: &Keymap) {
        heading(&mut columns[0], "Mouse");
        for (how, what) in MOUSE {
            let what = if how == WITH_SHIFT && keys.set() == KeySet::Golly { GOLLYS_SHIFT } else { what };
            show_line(&mut columns[0], what, |ui| _ = ui.strong(how));
        }
        let arrows = ARROWS.each_ref();
        for (name, actions) in GROUPS.iter().copied().chain([("Arrows", &arrows[..])]) {
            let shortest = columns.iter_mut().min_by_key(|column| column.cursor().top() as i32);
            let Some(ui) = shortest else { return };
            heading(ui, name);
            for &action in actions.iter().filter(|action| action.is_offered()) {
                show_line(ui, action.tip, |ui| self.show_keys(ui, action, keys));
            }
        }
    }

    fn show_keys(&mut self, ui: &mut Ui, action: &'static Action, keys: &Keymap) {
        let names: Vec<String> = keys.keys_of(action).map(|key| printed(key, ui.ctx())).collect();
        let text = if names.is_empty() {
            RichText::new("none").weak()
        } else {
            RichText::new(names.join(if names.concat().len() > MOST_ON_A_LINE { "\n" } else { "   " })).strong()
        };
        ui.spacing_mut().button_padding = vec2(0.0, 0.0);
        let button = ui.add(
            Button::selectable(self.waiting == Some(action), (text, egui::Atom::grow()))
                .wrap()
                .min_size(vec2(KEYS_WIDTH, 0.0)),
        );
        let button = named(button, Role::Button, &format!("Key for {}", action.label));
        if button.on_hover_text(format!("In the settings, this is {}.", action.setting())).clicked() {
            (self.waiting, self.outcome) = (Some(action), None);
        }
    }
}

fn show_line(ui: &mut Ui, what: &str, show_how: impl FnOnce(&mut Ui)) {
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.spacing_mut().interact_size = vec2(0.0, LINE_HEIGHT);
    ui.horizontal(|ui| {
        ui.allocate_ui(vec2(KEYS_WIDTH, LINE_HEIGHT), |ui| {
            ui.set_width(KEYS_WIDTH);
            show_how(ui);
        });
        ui.add(egui::Label::new(what).wrap());
    });
}
