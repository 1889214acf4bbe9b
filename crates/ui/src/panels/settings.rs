//! The world's rule and grid, and the soups to come, all of which can change while it runs.

use std::sync::LazyLock;

use egui::{Button, ComboBox, Ui};
use teralife_core::count::parse_count;
use teralife_core::error::Error;
use teralife_core::geometry::{Grid, GridSize, Topology};
use teralife_core::rule::{NAMED_RULES, Rule};
use teralife_session::Request;

use super::actions::{CLEAR_HISTORY, COPY_SEED, MARKS, RANDOM_FILL};
use super::icon::Icon;
use super::widgets::{Controls, Field, choice, heading, icon, icon_button, named_choice};
use crate::editor::{Command, Editor};

const LABEL_WIDTH: f32 = 64.0;
pub const CONTROL_WIDTH: f32 = 182.0;

/// Each under its usual name.
static RULES: LazyLock<Vec<(&str, Rule)>> = LazyLock::new(|| {
    let mut rules: Vec<(&str, Rule)> = Vec::new();
    for &(name, spelling) in NAMED_RULES {
        rules.extend(spelling.parse().ok().map(|rule| (name, rule)));
    }
    rules.dedup_by(|(_, one), (_, other)| one == other);
    let with_marks = ["LifeHistory", "LifeSuper"].into_iter().filter_map(|name| Some((name, name.parse().ok()?)));
    rules.splice(1..1, with_marks);
    rules
});

/// The heading that a rule stands under in the menu.
fn family(rule: &Rule) -> &'static str {
    match rule {
        _ if rule.without_marks() == Rule::LIFE => "Conway's",
        Rule::TwoState(_) | Rule::Marked { .. } => "Two states",
        Rule::Generations { .. } => "Generations",
        Rule::Range(_) => "Larger than Life",
        Rule::WireWorld | Rule::VonNeumann(_) | Rule::Investigator(_) | Rule::File(_) => "Wires and machines",
    }
}

/// Flags call these by a word, which does not say as much.
fn edges_name(topology: Topology) -> String {
    match topology {
        Topology::Wrap => "wrap, a torus".into(),
        Topology::Klein => "Klein bottle".into(),
        _ => topology.to_string(),
    }
}

#[derive(Default)]
pub struct Settings {
    sides: [Field; 2],
    rule: Field,
    seed: Field,
}

pub fn row(ui: &mut Ui, label: &str, show: impl FnOnce(&mut Ui, egui::Id)) {
    ui.horizontal(|ui| {
        let label = ui.label(label);
        ui.add_space(LABEL_WIDTH - label.rect.width());
        show(ui, label.id);
    });
}

/// Gives what `options` gives while it is open.
pub fn menu<T>(ui: &mut Ui, label: egui::Id, now: &str, options: impl FnOnce(&mut Ui) -> Option<T>) -> Option<T> {
    let shown = ComboBox::from_id_salt(label).width(CONTROL_WIDTH).selected_text(now).show_ui(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        options(ui)
    });
    shown.response.labelled_by(label);
    shown.inner.flatten()
}

fn show_rule_menu(ui: &mut Ui, editor: &mut Editor, label: egui::Id) {
    let now = &editor.frame().rule;
    let name = RULES.iter().find(|&(_, rule)| rule == now).map_or("Another rule", |&(name, _)| name);
    let chosen = menu(ui, label, name, |ui| {
        let mut chosen = None;
        for rules in RULES.chunk_by(|(_, one), (_, other)| family(one) == family(other)) {
            heading(ui, family(&rules[0].1));
            for &(name, ref rule) in rules {
                if ui.selectable_label(rule == now, name).on_hover_text(rule.to_string()).clicked() {
                    chosen = Some(rule);
                }
            }
        }
        chosen
    });
    if let Some(rule) = chosen {
        editor.apply(Command::Send(Request::SetRule(rule.clone())));
    }
}

fn show_edges(ui: &mut Ui, editor: &mut Editor, label: egui::Id) {
    let now = editor.frame().grid.topology();
    match menu(ui, label, &edges_name(now), |ui| named_choice(ui, now, edges_name))
        .map(|new| Grid::new(new, editor.grid_size()))
    {
        Some(Ok(grid)) => editor.apply(Command::Send(Request::SetGrid(grid))),
        Some(Err(error)) => editor.report(&error),
        None => {}
    }
}

fn show_soup(ui: &mut Ui, controls: &mut Controls<'_>, field: &mut Field) {
    row(ui, "Symmetry", |ui, label| {
        let now = controls.editor.symmetry();
        if let Some(symmetry) = menu(ui, label, &now.to_string(), |ui| choice(ui, now)) {
            controls.editor.apply(Command::SetSymmetry(symmetry));
        }
    });
    row(ui, "Density", |ui, label| {
        let mut density = controls.editor.density();
        if ui.add(egui::DragValue::new(&mut density).range(0.0..=1.0).speed(0.005)).labelled_by(label).changed() {
            controls.editor.apply(Command::SetDensity(density));
        }
        controls.add(ui, &RANDOM_FILL, Button::new((icon(RANDOM_FILL.icon), RANDOM_FILL.label)));
    });
    row(ui, "Seed", |ui, _| {
        let seed = controls.editor.frame().seed.map_or(String::new(), |seed| seed.to_string());
        let typed = field.show(ui, "The seed of a soup to make", &seed, CONTROL_WIDTH - 38.0, "Type one");
        match typed.filter(|text| !text.trim().is_empty()).map(|text| parse_count(&text)) {
            Some(Ok(seed)) => controls.editor.apply(Command::SoupOf(seed)),
            Some(Err(error)) => controls.editor.report(&error),
            None => {}
        }
        let copy = icon_button(ui, Icon::Copy, false);
        controls.add(ui, &COPY_SEED, copy);
    });
}

impl Settings {
    pub fn show(&mut self, ui: &mut Ui, controls: &mut Controls<'_>) {
        let editor = &mut *controls.editor;
        row(ui, "Rule", |ui, label| show_rule_menu(ui, editor, label));
        row(ui, "", |ui, _| self.show_rule(ui, editor));
        row(ui, "", |ui, _| {
            for (action, label) in [(&MARKS, "Marks"), (&CLEAR_HISTORY, "Clear")] {
                controls.add(ui, action, Button::new((icon(action.icon), label)).selected(action.is_on(controls)));
            }
        });
        let editor = &mut *controls.editor;
        row(ui, "Edges", |ui, label| show_edges(ui, editor, label));
        row(ui, "Size", |ui, _| self.show_size(ui, editor));

        super::look::show(ui, controls);

        heading(ui, "Soup");
        show_soup(ui, controls, &mut self.seed);
    }

    fn show_size(&mut self, ui: &mut Ui, editor: &mut Editor) {
        for (axis, name) in ["Width", "Height"].into_iter().enumerate() {
            let sides = editor.grid_size().rect().size().as_u64vec2();
            let grid = editor.frame().grid;
            if grid != Grid::Open && grid.sides()[axis].is_none() {
                ui.label("endless");
                continue;
            }
            let Some(text) = self.sides[axis].show(ui, name, &sides[axis].to_string(), (CONTROL_WIDTH - 6.0) / 2.0, "")
            else {
                continue;
            };
            let with = |side: u64| match axis {
                _ if matches!(grid, Grid::Sphere(_)) => GridSize::new(side, side).ok(),
                0 => GridSize::new(side, sides.y).ok(),
                _ => GridSize::new(sides.x, side).ok(),
            };
            match parse_count(&text).ok().and_then(with) {
                Some(size) => editor.apply(Command::SetSize(size)),
                None => {
                    let cause = format!("{name} must be a whole number from 3 to 2^61, so it stays {}.", sides[axis]);
                    editor.report(&Error::Invalid(cause));
                }
            }
        }
    }

    fn show_rule(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let now = editor.frame().rule.to_string();
        let typed = self.rule.show(ui, "Rule, such as B36/S23", &now, CONTROL_WIDTH, "");
        if let Some(text) = typed.filter(|text| *text != now) {
            editor.apply(Command::SetRule(text, None));
        }
    }
}
