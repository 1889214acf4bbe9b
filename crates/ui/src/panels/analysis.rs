//! The plot of the population, and what an identification, a census or a trace has found.

use egui::{RichText, Ui};
use egui_plot::{AxisHints, GridInput, GridMark, HoverPosition, Line, Plot, PlotPoints, PlotUi, Points};
use teralife_core::count::grouped;
use teralife_format::{Format, Header, TextFormat};
use teralife_session::{Findings, Request, Traced};
use teralife_world::analysis::{CensusRow, Identity, Reaction, Target};

use super::actions::{CENSUS, IDENTIFY, TRACE};
use super::status::readable;
use super::theme::tones;
use super::thumbnails::{Row, Thumbnails};
use super::widgets::{Controls, heading, icon};
use crate::editor::{Command, Editor};

const PLOT_HEIGHT: f32 = 120.0;
const MOST_MARKS: f64 = 4.0;
/// A soup under some rules has thousands of kinds.
const MOST_ROWS: usize = 200;

pub fn show(ui: &mut Ui, controls: &mut Controls<'_>, thumbnails: &mut Thumbnails) {
    heading(ui, "Population");
    show_plot(ui, &controls.editor.frame().populations);
    heading(ui, "The selection, or else the world");
    ui.horizontal(|ui| {
        for action in [&IDENTIFY, &CENSUS] {
            controls.add(ui, action, egui::Button::new((icon(action.icon), action.label)));
        }
    });
    controls.add(ui, &TRACE, egui::Button::new((icon(TRACE.icon), TRACE.label)));
    let editor = &*controls.editor;
    let Some(study) = editor.study() else { return };
    let subject = study.area.map_or("The world".into(), |area| format!("{}×{} cells", area.width(), area.height()));
    let since = if editor.is_study_old() { ", before the last change" } else { "" };
    ui.weak(format!("{subject} at generation {}{since}", readable(study.generation.into())));
    let command = match &study.findings {
        Findings::Identity(identity) => {
            show_identity(ui, identity);
            None
        }
        Findings::Origin(reaction) => show_origin(ui, editor, reaction),
        Findings::Census { rows, unsettled } => show_census(ui, editor, rows, *unsettled, thumbnails),
    };
    if let Some(command) = command {
        controls.editor.apply(command);
    }
}

fn show_plot(ui: &mut Ui, populations: &[(u64, u128)]) {
    let accent = tones(ui).accent;
    let show_stretches = |plot: &mut PlotUi<'_>| {
        for stretch in stretches(populations) {
            let points: PlotPoints<'_> =
                stretch.iter().map(|&(generation, cells)| [generation as f64, cells as f64]).collect();
            if stretch.len() > 1 {
                plot.line(Line::new("Population", points).color(accent).width(1.5));
            } else {
                plot.points(Points::new("Population", points).color(accent).radius(1.5));
            }
        }
    };
    let labelled = |axis: AxisHints<'static>| vec![axis.formatter(|mark, _| tick(mark.value)).label_spacing(1.0..=2.0)];
    Plot::new("population")
        .height(PLOT_HEIGHT)
        .custom_x_axes(labelled(AxisHints::new_x()))
        .custom_y_axes(labelled(AxisHints::new_y().min_thickness(36.0)))
        .x_grid_spacer(marks)
        .y_grid_spacer(marks)
        .label_formatter(|position| match position {
            HoverPosition::NearDataPoint { position, .. } => {
                let &(generation, cells) =
                    populations.iter().find(|&&(generation, _)| generation as f64 >= position.x)?;
                Some(format!("{} at generation {}", readable(cells), readable(generation.into())))
            }
            HoverPosition::Elsewhere { .. } => None,
        })
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .show_background(false)
        .grid_color(tones(ui).hovered)
        .show(ui, show_stretches);
}

/// A line across a wide gap would show a rise or a fall that was never seen, so only close samples are joined.
fn stretches(populations: &[(u64, u128)]) -> impl Iterator<Item = &[(u64, u128)]> {
    const FEWEST_GAPS: u64 = 50;
    let span = populations.last().zip(populations.first()).map_or(0, |(last, first)| last.0 - first.0);
    populations.chunk_by(move |before, after| after.0 - before.0 <= (span / FEWEST_GAPS).max(1))
}

/// A few round, whole numbers. egui's own powers of ten can leave a plot this small without any.
fn marks(GridInput { bounds: (least, most), .. }: GridInput) -> Vec<GridMark> {
    let shortest = ((most - least) / MOST_MARKS).max(1.0);
    let decade = 10f64.powf(shortest.log10().floor());
    let steps = [1.0, 2.0, 5.0].map(|digit| digit * decade);
    let step_size = steps.into_iter().find(|&step| step >= shortest).unwrap_or(10.0 * decade);
    let first = (least.max(0.0) / step_size).ceil();
    let values = (0..=MOST_MARKS as u32).map(|index| (first + f64::from(index)) * step_size);
    values.filter(|&value| value <= most).map(|value| GridMark { value, step_size }).collect()
}

/// Ticks can be close together far from zero, so this keeps up to seven digits.
fn tick(value: f64) -> String {
    if value < 1e5 {
        return value.to_string();
    }
    // A product of large floats ends in noise.
    let rounded: f64 = format!("{value:.6e}").parse().unwrap_or(value);
    format!("{rounded:e}")
}

fn show_identity(ui: &mut Ui, identity: &Identity) {
    egui::Grid::new("identity").num_columns(2).min_row_height(20.0).show(ui, |ui| {
        for (label, text) in identity.facts() {
            ui.weak(label);
            ui.add(egui::Label::new(RichText::new(text).strong()).selectable(true).truncate());
            ui.end_row();
        }
    });
    if identity.generation.is_none() {
        ui.weak("It neither settles nor grows steadily in the time that was tried.");
    }
}

/// Gives the command for a button that was clicked.
fn show_origin(ui: &mut Ui, editor: &Editor, reaction: &Reaction) -> Option<Command> {
    let lead = reaction.formed - reaction.generation;
    ui.label(reaction.to_string());
    let [goes_back, copies] =
        ui.horizontal(|ui| ["Further back", "Copy as RLE"].map(|label| ui.button(label).clicked())).inner;
    if copies {
        let rule = editor.frame().rule.without_marks();
        let header =
            Header { generation: rule.is_odd(reaction.generation).into(), rule: Some(rule), ..Header::default() };
        crate::dialogs::copy_text(ui.ctx(), TextFormat::Rle.text(&header, &reaction.pattern()).ok()?);
    }
    goes_back.then(|| Command::Send(Request::Trace(Traced::Again((lead + 1 + lead / 2).min(Target::LONGEST_LEAD)))))
}

/// Gives the command for an object that was clicked.
fn show_census(
    ui: &mut Ui,
    editor: &Editor,
    rows: &[CensusRow],
    unsettled: u64,
    thumbnails: &mut Thumbnails,
) -> Option<Command> {
    let objects: u64 = rows.iter().map(|row| row.count).sum();
    ui.strong(format!("Objects: {}. Unsettled islands: {}.", grouped(objects.into()), grouped(unsettled.into())));
    ui.spacing_mut().item_spacing.y = 0.0;
    let mut command = None;
    for CensusRow { apgcode, name, count, .. } in rows.iter().take(MOST_ROWS) {
        let detail = RichText::new(grouped((*count).into())).strong();
        let row = Row { label: name.unwrap_or(apgcode), detail, is_chosen: false, palette: editor.palette() };
        let code = apgcode.clone();
        let read = move |task: &_| teralife_format::read_text(&code, &Format::Apgcode.into(), task)?.into_document();
        let response = thumbnails.show_row(ui, row, egui::Id::unique(apgcode), read);
        let response =
            response.on_hover_text(format!("{apgcode}\nClick to go to the next, or right-click to paste one"));
        if response.clicked() {
            command = Some(Command::FindObject(apgcode.to_string()));
        } else if response.secondary_clicked() {
            command = Some(Command::PasteText(apgcode.to_string()));
        }
    }
    if rows.len() > MOST_ROWS {
        ui.weak(format!("{} rarer kinds are left out.", grouped((rows.len() - MOST_ROWS) as u128)));
    }
    command
}

#[cfg(test)]
mod tests {
    #[test]
    fn far_samples_are_not_joined() {
        let populations = [(0, 7), (1, 8), (2, 10), (5000, 800), (5001, 801), (90_000, 633)];
        assert_eq!(Vec::from_iter(super::stretches(&populations).map(<[_]>::len)), [3, 2, 1]);
    }
}
