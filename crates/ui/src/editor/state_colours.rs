//! The colours of a rule's states, which the user or a Python script can change.

use teralife_core::colour::Rgb;
use teralife_core::rule::Rule;
use teralife_render::view::{Paint, Palette};

use super::Editor;

/// All rules with the same marks share their colours.
fn family_of(rule: &Rule) -> String {
    rule.marks().map_or_else(|| rule.to_string(), |marks| marks.to_string())
}

impl Editor {
    pub fn palette(&self) -> Palette {
        let rule = &self.frame().rule;
        let chosen = || self.preferences().state_colours.get(&family_of(rule)).cloned().unwrap_or_default();
        let palette = self.view.chosen_palette.for_states_of(rule).map(|palette| palette.with(chosen()));
        palette.unwrap_or(self.view.palette).with(self.view.scripted_colours.clone())
    }

    /// How each of the rule's states shows, from state 1 on.
    pub fn state_colours(&self) -> Vec<[u8; 4]> {
        self.palette().paints(&self.frame().rule).skip(1).map(Paint::rgba).collect()
    }

    pub fn has_chosen_state_colours(&self) -> bool {
        self.preferences().state_colours.contains_key(&family_of(&self.frame().rule))
            || !self.view.scripted_colours.is_empty()
    }

    pub(super) fn set_state_colour(&mut self, state: u8, colour: Rgb) {
        let family = family_of(&self.frame().rule);
        self.view.scripted_colours.retain(|&(other, _)| other != state);
        self.prefer(|preferences| {
            preferences.state_colours.entry(family).or_default().insert(state, colour.channels());
        });
    }

    pub(super) fn forget_state_colours(&mut self) {
        let family = family_of(&self.frame().rule);
        self.view.scripted_colours.clear();
        self.prefer(|preferences| _ = preferences.state_colours.remove(&family));
    }
}
