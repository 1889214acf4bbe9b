//! The read-outs under the world.

use egui::{Button, Label, Margin, RichText, Role, Sense, Ui};
use teralife_core::count::grouped;
use teralife_core::geometry::{Grid, Point};
use teralife_engine::EngineKind;
use teralife_format::plain;
use teralife_session::{Frame, Journey, Rates, Request};

use super::actions::{Action, COPY_SEED, GO_TO_CELL, GO_TO_GENERATION, SET_RULE};
use super::theme::panel_frame;
use super::widgets::{Controls, is_narrow, named};
use crate::editor::Command;

const TEXT_SIZE: f32 = 12.5;
/// The rule is shown if it is this short, and the window this wide.
const LONGEST_RULE: usize = 28;
const WIDE: f32 = 1000.0;
const ENGINES: [(EngineKind, &str, &str); 4] = [
    (EngineKind::Auto, "Automatic", "Whichever proves the fastest as the world runs"),
    (EngineKind::Gpu, "GPU", "Best for large, busy worlds"),
    (EngineKind::Cpu, "CPU", "Best for small or quiet worlds"),
    (EngineKind::HashLife, "HashLife", "Takes a regular pattern any distance in time"),
];

struct Readout {
    name: &'static str,
    value: Option<String>,
    /// It is at least this wide, so that its neighbours stay still as it changes.
    width: f32,
    on_click: Option<&'static Action>,
}

/// `others` has the generation and the population of each further world that is shown.
pub fn show(ui: &mut Ui, controls: &mut Controls<'_>, cursor: Option<Point>, others: &[(u64, u128)]) {
    let frame = controls.editor.frame();
    let selection = controls.editor.selection().map(|area| format!("{}×{}", area.width(), area.height()));
    let overlap = Some(controls.editor.overlap().len()).filter(|&count| count > 0).map(|count| readable(count as u128));
    let written = |cell: Point| (cell - controls.editor.origin()).to_array().map(|value| value.to_string()).join(", ");
    let paste = controls.editor.floating().zip(frame.buffer.as_ref()).map(|(floating, buffer)| {
        written(controls.editor.origin_when_held_at(floating.held_at) + buffer.cutout.area.min)
    });
    // The paste's corner says more than the cell under the pointer does, and there is room for only one.
    let (place_name, place) = if paste.is_some() { ("Corner", paste) } else { ("Cell", cursor.map(written)) };
    let others = others.iter().map(|&(generation, population)| match generation {
        _ if generation == frame.generation || controls.editor.runs_together() => readable(population),
        _ if others.len() > 1 => format!("{} at {}", readable(population), readable(generation.into())),
        _ => format!("{} at generation {}", readable(population), readable(generation.into())),
    });
    let others: Vec<String> = others.collect();
    // A soup's seed takes the room that its grid would.
    let rule = frame.rule.spelled_with(if frame.seed.is_some() { Grid::Open } else { frame.grid });
    let rule = Some(rule).filter(|rule| rule.len() <= LONGEST_RULE && ui.available_width() >= WIDE);
    let readouts = [
        Readout {
            name: "Generation",
            value: Some(readable(frame.generation.into())),
            width: 112.0,
            on_click: Some(&GO_TO_GENERATION),
        },
        Readout { name: "Population", value: Some(readable(frame.population)), width: 130.0, on_click: None },
        Readout {
            name: if others.len() == 1 { "Other" } else { "Others" },
            value: (!others.is_empty()).then(|| others.join(" · ")),
            width: 100.0,
            on_click: None,
        },
        Readout { name: "Difference", value: frame.difference.map(readable), width: 110.0, on_click: None },
        Readout { name: "Rule", value: rule.map(|rule| plain(&rule)), width: 0.0, on_click: Some(&SET_RULE) },
        Readout {
            name: "Seed",
            value: frame.seed.map(|seed| seed.to_string()),
            width: 0.0,
            on_click: Some(&COPY_SEED),
        },
        Readout { name: "Selected", value: selection, width: 100.0, on_click: None },
        Readout { name: "Overlap", value: overlap, width: 0.0, on_click: None },
        Readout { name: place_name, value: place, width: 100.0, on_click: Some(&GO_TO_CELL) },
    ];
    let engine = match frame.journey.filter(|_| !controls.editor.runs_together()) {
        Some(journey) => format!("{}  ·  {}", progress(journey), frame.engine_kind),
        None if is_narrow(ui.ctx()) => frame.engine_kind.to_string(),
        None => engine_and_rates(frame),
    };
    egui::Panel::bottom("status").frame(panel_frame(Margin::symmetric(12, 3))).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = 20.0;
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 14.0;
            let count = if is_narrow(ui.ctx()) { 2 } else { readouts.len() };
            for readout in readouts.into_iter().take(count) {
                readout.show(ui, controls);
            }
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                show_engine(ui, controls, engine);
            });
        });
    });
}

/// The label is a menu of the engines.
fn show_engine(ui: &mut Ui, controls: &mut Controls<'_>, text: String) {
    let label = ui.add(Label::new(RichText::new(text).size(TEXT_SIZE).weak()).truncate().selectable(false));
    // Its place among the read-outs changes, and its text, so the menu has an id of its own and keeps to the right.
    let label = ui.interact(label.rect, egui::Id::unique("engine"), Sense::click());
    let label = named(label, Role::Button, "Engine").on_hover_cursor(egui::CursorIcon::PointingHand);
    super::menu::popup(&label).align(egui::RectAlign::TOP_END).show(|ui| {
        for (engine, name, tip) in ENGINES {
            let is_chosen = engine == controls.editor.frame().chosen_engine;
            if ui.add(Button::selectable(is_chosen, name)).on_hover_text(tip).clicked() {
                controls.editor.apply(Command::Send(Request::SetEngine(engine)));
            }
        }
    });
}

impl Readout {
    fn show(self, ui: &mut Ui, controls: &mut Controls<'_>) {
        let Some(value) = self.value else { return };
        let mut text = egui::text::LayoutJob::default();
        for part in [RichText::new(format!("{} ", self.name)).weak(), RichText::new(value).strong()] {
            part.size(TEXT_SIZE).append_to(&mut text, ui.style(), egui::FontSelection::Default, egui::Align::Center);
        }
        let response =
            ui.add(Label::new(text).sense(if self.on_click.is_some() { Sense::click() } else { Sense::hover() }));
        ui.add_space((self.width - response.rect.width()).max(0.0));
        if let Some(action) = self.on_click
            && response
                .on_hover_text(controls.keys.tooltip(action, ui.ctx()))
                .on_hover_cursor(egui::CursorIcon::PointingHand)
                .clicked()
        {
            controls.effects.push(action.effect.clone());
        }
    }
}

/// The rates come first, because a narrow window cuts off the end.
fn engine_and_rates(frame: &Frame) -> String {
    let Rates { generations, updates } = frame.rates;
    match frame.engine_kind {
        _ if generations == 0.0 => frame.engine.clone(),
        // HashLife skips most updates, and a world that sleeps has none.
        kind if kind == EngineKind::HashLife || updates == 0.0 => {
            format!("{} generations/s  ·  {}", brief(generations), frame.engine)
        }
        _ => format!("{} generations/s  ·  {} cell updates/s  ·  {}", brief(generations), brief(updates), frame.engine),
    }
}

fn progress(Journey { fraction, seconds_left }: Journey) -> String {
    const UNITS: [(f64, &str); 4] = [(31_557_600.0, "years"), (86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")];
    let done = format!("{}% of the way", (100.0 * fraction).floor());
    let Some(seconds) = seconds_left else { return done };
    let (unit, name) = UNITS.into_iter().find(|(unit, _)| seconds >= 2.0 * unit).unwrap_or((1.0, "s"));
    format!("{done}, about {} {name} left", readable((seconds / unit).ceil() as u128))
}

/// Writes a count in full, unless that would crowd out the other read-outs.
pub fn readable(count: u128) -> String {
    if count < 10u128.pow(21) { grouped(count) } else { format!("{:.6e}", count as f64) }
}

pub fn brief(number: f64) -> String {
    if number >= 1e15 {
        return format!("{number:.1e}");
    }
    let units = [(1e12, " T"), (1e9, " G"), (1e6, " M"), (1e3, " k")];
    let (size, unit) = units.into_iter().find(|&(size, _)| number >= size).unwrap_or((1.0, ""));
    format!("{:.*}{unit}", usize::from(number / size < 10.0), number / size)
}
