//! The soup search, which runs beside the world and lists the rarest of what it has found.

use std::path::Path;
use std::sync::{Arc, Mutex};

use egui::{Button, RichText, Ui};
use teralife_core::count::grouped;
use teralife_core::error::Result;
use teralife_core::geometry::Grid;
use teralife_core::task::{Stop, Task};
use teralife_format::haul::Soups;
use teralife_format::{SoupSymmetry, is_apgcode, read_text};
use teralife_session::{Link, Request, Showing, Start, Traced};
use teralife_world::analysis::search::{Find, SearchOptions, newest_haul};
use teralife_world::{Edges, WorldOptions};

use super::actions::TRACE;
use super::background::Background;
use super::settings::{CONTROL_WIDTH, menu, row};
use super::thumbnails::{Row, Thumbnails};
use super::widgets::{icon, text_field};
#[cfg(target_arch = "wasm32")]
use crate::browser::worker::search;
use crate::editor::{Command, Editor};
#[cfg(not(target_arch = "wasm32"))]
use crate::searching::search;
use crate::searching::{KEEPS_HAULS, Order, Report};

/// A search under some rules finds thousands of kinds.
const MOST_ROWS: usize = 200;

/// A search that goes on until this is dropped.
struct Running {
    stop: Stop,
    newest: Arc<Mutex<Option<Report>>>,
    end: Background<Result<()>>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.stop.request();
    }
}

#[derive(Default)]
pub struct Search {
    /// While it is empty, each search gets a fresh one.
    root: String,
    symmetry: SoupSymmetry,
    running: Option<Running>,
    report: Option<Report>,
    was_shown: bool,
    /// The object that was last clicked, and which of its soups that has opened.
    opened: Option<(String, usize)>,
    thumbnails: Thumbnails,
}

impl Search {
    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, data_folder: Option<&Path>) {
        if KEEPS_HAULS
            && !std::mem::replace(&mut self.was_shown, true)
            && let Some(haul) = data_folder.and_then(newest_haul)
        {
            (self.symmetry, self.report) = (haul.soups.symmetry, Some(haul.into()));
        }
        self.take_news(editor);
        ui.weak("Runs random 16×16 soups under the world's rule, and counts what they leave.");
        ui.add_enabled_ui(self.running.is_none(), |ui| self.show_options(ui));
        let rule = &editor.frame().rule.without_marks();
        let is_same = |Soups { root, rule: own, symmetry }: &Soups| {
            (own, *symmetry) == (rule, self.symmetry) && [root.as_str(), ""].contains(&self.root.trim())
        };
        let earlier = self.report.as_ref().map(|report| &report.haul).filter(|haul| is_same(&haul.soups));
        let label = match (&self.running, earlier) {
            (Some(_), _) => "Stop searching",
            (None, Some(_)) => "Search on",
            (None, None) => "Start searching",
        };
        if ui.add_sized([ui.available_width(), 28.0], Button::new(label)).clicked() {
            if let Some(running) = &self.running {
                running.stop.request();
            } else {
                let root = Some(self.root.trim().to_string()).filter(|root| !root.is_empty());
                let options = SearchOptions { root, rule: Some(rule.clone()), symmetry: Some(self.symmetry) };
                let order = Order { options, earlier: earlier.cloned(), data_folder: data_folder.map(Into::into) };
                self.running = Some(Running::start(ui.ctx(), order));
            }
        }
        for command in self.show_finds(ui, editor).unwrap_or_default() {
            editor.apply(command);
        }
    }

    fn take_news(&mut self, editor: &mut Editor) {
        let Some(running) = &mut self.running else { return };
        let end = running.end.take();
        self.report = running.newest.lock().expect("nothing panics with it").take().or(self.report.take());
        if let Some(end) = end {
            self.running = None;
            if let Err(error) = end.unwrap_or_else(|error| Err(error.into())) {
                editor.report(&error);
            }
        }
    }

    fn show_options(&mut self, ui: &mut Ui) {
        row(ui, "Root", |ui, label| {
            let field = ui.add(text_field(&mut self.root, CONTROL_WIDTH, "A fresh one"));
            field.labelled_by(label).on_hover_text("Each soup's seed is this text and its number.");
        });
        row(ui, "Symmetry", |ui, label| {
            let options = |ui: &mut Ui| {
                SoupSymmetry::all()
                    .filter(|&one| ui.selectable_label(one == self.symmetry, one.to_string()).clicked())
                    .last()
            };
            self.symmetry = menu(ui, label, &self.symmetry.to_string(), options).unwrap_or(self.symmetry);
        });
    }

    /// Gives the commands for an object that was clicked.
    fn show_finds(&mut self, ui: &mut Ui, editor: &Editor) -> Option<Vec<Command>> {
        let Report { haul, rarest_first, soups_a_second } = self.report.as_ref()?;
        let Soups { root, rule, symmetry } = &haul.soups;
        ui.strong(format!("Soups: {}. Kinds: {}.", grouped(haul.searched.into()), haul.objects.len()));
        let rate = soups_a_second.map(|rate| format!(", {} a second", grouped(rate as u128))).unwrap_or_default();
        ui.add(egui::Label::new(RichText::new(format!("{root}, {rule}{rate}")).weak()).selectable(true));
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut command = None;
        for Find { apgcode, name, count, seeds, .. } in rarest_first.iter().take(MOST_ROWS) {
            let opened = self.opened.as_ref().filter(|(code, _)| code == apgcode).map(|&(_, index)| index);
            let next = opened.map_or(0, |index| (index + 1) % seeds.len());
            let detail = RichText::new(grouped((*count).into())).strong();
            let row =
                Row { label: name.unwrap_or(apgcode), detail, is_chosen: opened.is_some(), palette: editor.palette() };
            // A class has no shape, so its soup stands for it.
            let text = if is_apgcode(apgcode) { apgcode.clone() } else { symmetry.pattern(&seeds[0]) };
            let subject = egui::Id::unique(&text);
            let read = move |task: &Task| read_text(&text, &Default::default(), task)?.into_document();
            let response = self.thumbnails.show_row(ui, row, subject, read);
            let response = response.on_hover_text(format!("{apgcode}\nClick to open the soup {}", seeds[next]));
            let traces =
                opened.is_some() && is_apgcode(apgcode) && ui.button((icon(TRACE.icon), TRACE.label)).clicked();
            if response.clicked() || traces {
                let next = opened.filter(|_| traces).unwrap_or(next);
                let edges = Some(Edges::Like(Grid::Open));
                let options = WorldOptions { rule: Some(rule.clone()), edges, ..WorldOptions::default() };
                // A soup that is to be traced must not run.
                let showing = Showing { generation: traces.then_some(0), ..Showing::default() };
                let link = Link { start: Start::Pattern(symmetry.pattern(&seeds[next])), options, showing };
                let trace = traces.then(|| Command::Send(Request::Trace(Traced::InAsh(apgcode.clone()))));
                command = Some([Command::OpenLink(link.to_string())].into_iter().chain(trace).collect());
                self.opened = Some((apgcode.clone(), next));
            }
        }
        if rarest_first.len() > MOST_ROWS {
            ui.weak(format!("{} commoner kinds are left out.", grouped((rarest_first.len() - MOST_ROWS) as u128)));
        }
        command
    }
}

impl Running {
    fn start(context: &egui::Context, order: Order) -> Self {
        let (stop, newest) = (Stop::default(), Arc::<Mutex<Option<Report>>>::default());
        let (own_stop, mailbox, window) = (stop.clone(), newest.clone(), context.clone());
        let tell = move |report| {
            *mailbox.lock().expect("nothing panics with it") = Some(report);
            window.request_repaint();
        };
        let end = Background::start(context, async move || search(order, own_stop, tell).await);
        Self { stop, newest, end }
    }
}
