//! The list of all actions, in which one is found by typing a part of its name or its tip.

use egui::{Button, Context, Key, Modifiers};

use super::actions::{self, ALL_ACTIONS, Action};
use super::menu::scrolled;
use super::widgets::{Controls, icon, room_on_sheet, sheet, text_field};

const SIZE: egui::Vec2 = egui::vec2(380.0, 340.0);

#[derive(Default)]
pub struct ActionList {
    text: String,
    /// The place among those that match of the one that Enter carries out.
    chosen: usize,
}

impl ActionList {
    /// Gives itself back for as long as it stays open.
    pub fn show(mut self, context: &Context, controls: &mut Controls<'_>) -> Option<Self> {
        let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
            .map(|key| context.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)));
        let shown = sheet(context, "actions").show(context, |ui| {
            let size = SIZE.min(room_on_sheet(context));
            ui.set_width(size.x);
            let field = ui.add(text_field(&mut self.text, f32::INFINITY, "Find an action"));
            context.accesskit_node_builder(field.id, |node| node.set_label("Find an action"));
            field.request_focus();
            let matching = self.matching();
            let from = if field.changed() { 0 } else { self.chosen };
            self.chosen = (from + down).saturating_sub(up).min(matching.len().saturating_sub(1));

            let mut is_clicked = false;
            // Its height is fixed, so that the field stays where it is.
            scrolled(size.y).auto_shrink(false).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 1.0;
                for (index, action) in matching.iter().enumerate() {
                    let button = Button::selectable(index == self.chosen, (icon(action.icon), action.label)).gap(8.0);
                    let button = button.shortcut_text(controls.keys.name(action, context).unwrap_or_default());
                    let response = controls.add(ui, action, button.min_size(egui::vec2(ui.available_width(), 0.0)));
                    is_clicked |= response.clicked();
                    if index == self.chosen && (up + down > 0 || field.changed()) {
                        response.scroll_to_me(None);
                    }
                }
                if matching.is_empty() {
                    ui.weak("No action has those words.");
                }
            });
            let entered = matching.get(self.chosen).filter(|_| enter > 0);
            controls.effects.extend(entered.map(|action| action.effect.clone()));
            is_clicked || entered.is_some()
        });
        (!shown.inner && !shown.should_close()).then_some(self)
    }

    /// Those that have every word in their names come first, and the one of just that name before those.
    fn matching(&self) -> Vec<&'static Action> {
        let wanted = self.text.to_lowercase();
        let has_words = |text: &str| wanted.split_whitespace().all(|word| text.to_lowercase().contains(word));
        let others = actions::all().filter(|&action| *action != ALL_ACTIONS);
        let mut found: Vec<_> = others
            .filter(|action| has_words(&format!("{} {} {}", action.label, action.tip, action.setting())))
            .collect();
        found.sort_by_key(|action| (!has_words(action.label), action.label.to_lowercase() != wanted.trim()));
        found
    }
}
