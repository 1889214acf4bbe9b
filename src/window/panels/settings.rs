//! The world's grid, rule, colours and speed, all of which can change while it runs.

use std::fmt::Display;

use egui::Ui;
use strum::VariantArray;

use super::actions::{DARK, FASTER, RANDOM, SLOWER, WATER};
use super::{Controls, Field, heading, status};
use crate::colour::{Colouring, Rgb, Scheme};
use crate::error::Error;
use crate::geometry::{Grid, GridSize};
use crate::rule::Rule;
use crate::window::editor::{Command, Editor, Playback};

#[derive(Default)]
pub struct Settings {
    sides: [Field; 2],
    rule: Field,
    /// The colour under the picker while it is dragged. It is one edit, made on release.
    picked: Option<Rgb>,
}

/// Gives a choice other than `now`, if the user makes one.
fn choice<T: VariantArray + Display + PartialEq + Copy>(ui: &mut Ui, now: T) -> Option<T> {
    ui.spacing_mut().item_spacing.x = 2.0;
    let mut chosen = None;
    for &option in T::VARIANTS {
        if ui.selectable_label(option == now, option.to_string()).clicked() && option != now {
            chosen = Some(option);
        }
    }
    chosen
}

fn row(ui: &mut Ui, label: &str, show: impl FnOnce(&mut Ui, egui::Id)) {
    let label = ui.label(label).id;
    ui.horizontal(|ui| show(ui, label));
    ui.end_row();
}

impl Settings {
    pub fn show(&mut self, ui: &mut Ui, controls: &mut Controls<'_>) {
        heading(ui, "World");
        egui::Grid::new("world").num_columns(2).min_col_width(48.0).show(ui, |ui| {
            let editor = &mut *controls.editor;
            row(ui, "Edges", |ui, _| {
                if let Some(topology) = choice(ui, editor.world.grid().topology()) {
                    editor.apply(Command::SetGrid(Grid::new(topology, editor.grid_size)));
                }
            });
            row(ui, "Size", |ui, _| self.show_size(ui, editor));
            row(ui, "Rule", |ui, _| self.show_rule(ui, editor));
            row(ui, "Scheme", |ui, _| {
                if let Some(scheme) = choice(ui, editor.world.colouring().scheme) {
                    editor.apply(Command::SetColouring(Colouring { scheme, ..editor.world.colouring() }));
                }
            });
            row(ui, "Colour", |ui, _| {
                self.show_picker(ui, controls.editor);
                let is_dark = controls.editor.renderer.palette.is_dark();
                let has_water = controls.editor.renderer.water.is_some();
                controls.widget(ui, &DARK, true, egui::Checkbox::new(&mut { is_dark }, DARK.label));
                controls.widget(ui, &WATER, true, egui::Checkbox::new(&mut { has_water }, WATER.label));
            });
            row(ui, "Density", |ui, label| {
                ui.add(egui::DragValue::new(&mut controls.editor.density).range(0.0..=1.0).speed(0.005))
                    .labelled_by(label);
                controls.button(ui, &RANDOM, true);
            });
        });

        heading(ui, "Speed");
        egui::Grid::new("speed").num_columns(2).min_col_width(48.0).show(ui, |ui| {
            let playback = &mut controls.editor.playback;
            ui.spacing_mut().slider_width = 110.0;
            row(ui, "Delay", |ui, label| {
                let slider = egui::Slider::new(&mut playback.delay_ms, 0..=60_000)
                    .logarithmic(true)
                    .smallest_positive(10.0)
                    .suffix(" ms");
                ui.add(slider)
                    .labelled_by(label)
                    .on_hover_text(format!("The time between steps. {}", SLOWER.tooltip(ui)));
            });
            row(ui, "A step", |ui, label| {
                let spelled =
                    |count: f64, _| if count as u64 == Playback::UNLIMITED { "max".into() } else { count.to_string() };
                let slider = egui::Slider::new(&mut playback.stride, 1..=Playback::UNLIMITED)
                    .logarithmic(true)
                    .custom_formatter(spelled);
                ui.add(slider)
                    .labelled_by(label)
                    .on_hover_text(format!("The generations in a step. {}", FASTER.tooltip(ui)));
            });
        });
        heading(ui, "Population");
        status::show_plot(ui, &controls.editor.playback);
    }

    fn show_size(&mut self, ui: &mut Ui, editor: &mut Editor) {
        for (axis, name) in ["Width", "Height"].into_iter().enumerate() {
            let sides = editor.grid_size.rect().size().as_u64vec2();
            let Some(text) = self.sides[axis].show(ui, name, sides[axis].to_string(), 76.0, "") else { continue };
            let with =
                |side: u64| if axis == 0 { GridSize::new(side, sides.y) } else { GridSize::new(sides.x, side) }.ok();
            let typed = text.trim().parse().ok().and_then(with);
            let default = GridSize::DEFAULT.rect().width();
            let size = typed.or(with(default)).unwrap_or(GridSize::DEFAULT);
            match editor.world.grid() {
                Grid::Open => editor.grid_size = size,
                _ if size == editor.grid_size => editor.message = None,
                grid => editor.apply(Command::SetGrid(Grid::new(grid.topology(), size))),
            }
            if typed.is_none() {
                let also = editor.message.take().map_or(String::new(), |message| message.text);
                editor.report(Err(Error::Invalid(format!(
                    "{name} must be a whole number from 3 to 2^61, so it is {default} again. {also}"
                ))));
            }
        }
    }

    fn show_rule(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let typed = self.rule.show(ui, "Rule, such as B36/S23", editor.world.rule().to_string(), 168.0, "");
        match typed.map(|text| Rule::parse_with_grid(&text)) {
            Some(Ok((rule, grid))) => {
                editor.apply(Command::SetRule(rule));
                if let Some(grid) = grid {
                    editor.apply(Command::SetGrid(grid));
                }
            }
            Some(Err(error)) => editor.report(Err(error)),
            None => {}
        }
    }

    fn show_picker(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let now = editor.world.colouring();
        let mut channels = self.picked.unwrap_or(now.rgb).channels();
        if ui.color_edit_button_srgb(&mut channels).on_hover_text("The colour of new cells").changed() {
            self.picked = Some(Rgb::new(channels));
        }
        if let Some(rgb) = self.picked.take_if(|_| !ui.input(|input| input.pointer.any_down())) {
            let scheme = if now.scheme == Scheme::Black { Scheme::Rgb } else { now.scheme };
            editor.apply(Command::SetColouring(Colouring { scheme, rgb }));
        }
    }
}
