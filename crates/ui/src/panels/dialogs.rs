//! The windows over the world: paths, names and places to type.

use std::path::{Path, PathBuf};

use egui::{Context, Role, Ui};
use teralife_core::colour::Scheme;
use teralife_core::count::parse_count;
use teralife_core::error::{Result, refuse, shortened};
use teralife_core::geometry::{Grid, Point, Rect};
use teralife_core::platform::IS_BROWSER;
use teralife_format::library::Location;
use teralife_session::{Request, WorldFile};

use super::actions::Effect;
use super::background::Background;
use super::buffer::show_square;
use super::export::ExportChoices;
use super::preview::Preview;
use super::widgets::{Controls, is_entered, named, room_on_sheet, select_all, sheet, text_field};
use crate::dialogs::{choose_folder, choose_to_open, choose_to_save};
use crate::editor::{Chooser, Command, Editor, TabCommand, ViewCommand, sentence};

pub const WIDTH: f32 = 420.0;
const BROWSE_WIDTH: f32 = 84.0;
const DESCRIPTION_HEIGHT: f32 = 160.0;
/// Some system allows none of these in the name of a file.
const NOT_IN_NAMES: [char; 9] = ['/', '\\', ':', '*', '?', '"', '<', '>', '|'];
const MOST_CELLS_FOR_RLE: u128 = 10_000_000;
const USUAL_FILM: &str = if IS_BROWSER { "gif" } else { "mp4" };

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Open,
    OpenInTab,
    Load,
    RunScript,
    AddFolder,
    Save,
    SaveAndClose,
    Export,
    Record,
    ExportSaved,
    /// Keeps the buffer in Saved Patterns.
    Keep,
    GoToGeneration,
    SetGeneration,
    SetRule,
    Rename,
    GoToCell,
    Move,
}

impl Purpose {
    fn reads_file(self) -> bool {
        matches!(self, Self::Open | Self::OpenInTab | Self::Load | Self::RunScript)
    }

    fn is_only_path(self) -> bool {
        self.reads_file() || matches!(self, Self::Save | Self::SaveAndClose | Self::AddFolder)
    }
}

/// The system's dialog, and the paths that it will give.
pub type Choosing = Background<Result<Vec<PathBuf>>>;

pub struct Dialog {
    purpose: Purpose,
    /// A path, a pattern's name, or a place.
    text: String,
    /// A path that is not absolute begins here.
    folder: PathBuf,
    description: String,
    export: ExportChoices,
    /// A picture of the buffer that is to be kept.
    preview: Box<Preview>,
    is_new: bool,
    /// Why the last answer was not taken.
    pub fault: Option<String>,
    /// The system's dialog, while it is open.
    chooser: Option<Choosing>,
    has_browsed: bool,
    /// Whether the system's dialog is yet to open by itself, because the user chose the last file there.
    browses_first: bool,
}

pub enum Outcome {
    Open(Dialog),
    /// The session may yet find fault with the answer. Call `Dialog::settle` once it has had its say.
    Answered(Dialog),
    Closed,
}

impl Dialog {
    pub fn new(purpose: Purpose, editor: &Editor) -> Self {
        let notes = editor.frame().buffer.as_ref().map(|buffer| buffer.header.notes.clone()).unwrap_or_default();
        let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into();
        let text = match purpose {
            Purpose::Open | Purpose::OpenInTab | Purpose::Load | Purpose::AddFolder => String::new(),
            Purpose::GoToGeneration | Purpose::GoToCell | Purpose::Move => String::new(),
            Purpose::RunScript => {
                editor.preferences().recent_scripts.first().cloned().unwrap_or_default().to_string_lossy().into()
            }
            Purpose::SetGeneration => "0".into(),
            Purpose::Rename => editor.tab_name().unwrap_or_default(),
            Purpose::SetRule => editor.frame().rule.spelled_with(editor.frame().grid),
            Purpose::Save | Purpose::SaveAndClose => match &editor.frame().file {
                Some(file) if file.takes_saves => name_of(&file.path),
                Some(file) => name_of(&file.path.with_extension("tlife")),
                None => format!(
                    "{}.{}",
                    editor.name().unwrap_or("world".into()).replace(NOT_IN_NAMES, "-"),
                    usual_format(editor)
                ),
            },
            Purpose::Export => "world.png".into(),
            Purpose::ExportSaved => "saved-patterns.zip".into(),
            Purpose::Record => format!("world.{USUAL_FILM}"),
            Purpose::Keep => notes.name.unwrap_or_default(),
        };
        Self {
            purpose,
            text,
            folder: editor.folder(),
            description: notes.comments.join("\n"),
            export: ExportChoices::new(editor),
            preview: Box::default(),
            is_new: true,
            fault: None,
            chooser: None,
            has_browsed: false,
            browses_first: editor.preferences().browses && purpose.is_only_path() && !IS_BROWSER,
        }
    }

    pub fn show(mut self, context: &Context, controls: &mut Controls<'_>) -> Outcome {
        let (title, verb) = match self.purpose {
            Purpose::Open => ("Open a world or a pattern", "Open"),
            Purpose::OpenInTab => ("Open a world or a pattern in a new tab", "Open"),
            Purpose::AddFolder => ("List a folder of patterns in the Patterns tab", "Add"),
            Purpose::SetGeneration => ("Give the world as it is another generation's number", "Set"),
            Purpose::Rename => ("Give the tab a name", "Rename"),
            Purpose::SetRule => ("Set the rule, such as B36/S23, LifeHistory or B3/S23:T100,80", "Set"),
            Purpose::RunScript => ("Run a Python script, which can do all that any program can", "Run"),
            Purpose::Load => ("Load a pattern or an index", "Load"),
            Purpose::Save | Purpose::SaveAndClose => {
                ("Save the world as .tlife, .rle, .mc, .cells, .lif or .txt", "Save")
            }
            Purpose::Export => ("Export a picture as .png or .svg", "Export"),
            Purpose::Record if IS_BROWSER => ("Record the view as .gif or .apng", "Record"),
            Purpose::Record => ("Record the view as .mp4, .webm, .gif, .apng or %05d.png", "Record"),
            Purpose::ExportSaved => ("Write all Saved Patterns as one .zip, which opens as a list", "Export"),
            Purpose::Keep => ("Keep the buffer in Saved Patterns", "Save"),
            Purpose::GoToGeneration => ("Go to a generation, such as 5000, 2^40, +100 or -1", "Go"),
            Purpose::GoToCell => ("Go to a cell, such as 120, -45", "Go"),
            Purpose::Move => ("Move it so many cells to the right and down, such as 120, -45", "Move"),
        };
        if std::mem::take(&mut self.browses_first) {
            self.browse(context);
        }
        let chosen = match self.take_choice() {
            Ok(chosen) => chosen,
            Err(error) => {
                controls.editor.report(&error);
                return Outcome::Closed;
            }
        };
        let modal = sheet(context, "dialog").show(context, |ui| {
            ui.set_width(WIDTH.min(room_on_sheet(context).x));
            ui.label(egui::RichText::new(title).size(15.0).strong());
            ui.add_space(4.0);
            if IS_BROWSER && self.purpose.reads_file() {
                return self.show_picker(ui);
            }
            let is_entered = self.show_fields(ui, controls.editor);
            if let Some(fault) = &self.fault {
                ui.colored_label(ui.visuals().error_fg_color, fault);
            }
            ui.add_space(8.0);
            buttons(ui, verb, !self.text.trim().is_empty()).or(is_entered.then_some(true))
        });
        if let Some(first) = chosen.first() {
            self.text = first.to_string_lossy().into();
        }
        let answer = (!chosen.is_empty()).then_some(true).or(modal.inner).or(modal.should_close().then_some(false));
        if answer == Some(true) && self.purpose.is_only_path() {
            controls.editor.prefer(|preferences| preferences.browses = !chosen.is_empty());
        }
        match answer {
            None => Outcome::Open(self),
            Some(false) => Outcome::Closed,
            Some(true) if chosen.len() > 1 && self.purpose != Purpose::RunScript => {
                controls
                    .effects
                    .extend(chosen.into_iter().map(|path| Effect::Tabs(TabCommand::Open(Location::Disk(path)))));
                Outcome::Closed
            }
            Some(true) => match self.effect(controls.editor) {
                Ok(effect) => {
                    controls.effects.push(effect);
                    context.data_mut(|data| data.insert_temp(self.id_of_answer(), self.text.clone()));
                    Outcome::Answered(self)
                }
                Err(error) => {
                    context.request_repaint();
                    Outcome::Open(self.with_fault(sentence(&shortened(&error.to_string()))))
                }
            },
        }
    }

    /// Offers the last answer again, if it asks for a distance or a place.
    pub fn repeating(self, context: &Context) -> Self {
        let is_repeated = matches!(self.purpose, Purpose::GoToGeneration | Purpose::GoToCell | Purpose::Move);
        let last = context.data(|data| data.get_temp(self.id_of_answer())).filter(|_| is_repeated);
        Self { text: last.unwrap_or(self.text), ..self }
    }

    fn id_of_answer(&self) -> egui::Id {
        egui::Id::unique(("answer", self.purpose as u8))
    }

    fn with_fault(self, fault: String) -> Self {
        Self { fault: Some(fault), is_new: true, ..self }
    }

    /// Gives itself back if the session has refused the answer.
    pub fn settle(self, editor: &mut Editor) -> Option<Self> {
        // There is nothing to correct in a file that was picked.
        if !(IS_BROWSER && self.purpose.reads_file())
            && let Some(fault) = editor.take_error()
        {
            // The new tab is there by now.
            let purpose = if self.purpose == Purpose::OpenInTab { Purpose::Open } else { self.purpose };
            return Some(Self { purpose, ..self.with_fault(fault) });
        }
        if self.purpose == Purpose::SaveAndClose {
            editor.apply(Command::Close);
        }
        None
    }

    /// A page can read only what the user picks, so there is no path to type. Gives false once that is cancelled.
    fn show_picker(&mut self, ui: &mut Ui) -> Option<bool> {
        // A browser may refuse a picker that does not follow a click at once, so there is a button too.
        let [is_asked_for, is_cancelled] =
            ui.horizontal(|ui| [ui.button("Choose a file…").clicked(), ui.button("Cancel").clicked()]).inner;
        if std::mem::take(&mut self.is_new) || is_asked_for {
            self.browse(ui.ctx());
        }
        (is_cancelled || self.has_browsed).then_some(false)
    }

    /// Returns whether the user has finished.
    fn show_fields(&mut self, ui: &mut Ui, editor: &Editor) -> bool {
        let name = match self.purpose {
            Purpose::Keep | Purpose::Rename => "Name",
            Purpose::GoToGeneration | Purpose::SetGeneration => "Generation",
            Purpose::AddFolder => "Folder",
            Purpose::SetRule => "Rule",
            Purpose::GoToCell => "Cell",
            Purpose::Move => "Distance",
            _ => "File",
        };
        // A browser puts a download where it likes.
        let can_browse = matches!(name, "File" | "Folder") && !IS_BROWSER;
        let first = ui.horizontal(|ui| {
            let label = ui.label(name).id;
            let is_entered = first_field(ui, &mut self.text, label, &mut self.is_new, can_browse);
            if can_browse && browse_button(ui, self.chooser.as_ref()) {
                self.browse(ui.ctx());
            }
            is_entered
        });
        if can_browse && typed_path(&self.text).is_relative() {
            let folder: PathBuf = std::env::current_dir().unwrap_or_default().join(&self.folder);
            ui.weak(format!("In {}", folder.display()));
        }
        if self.has_browsed {
            ui.weak("If no file chooser appeared, this desktop has none: type the path.");
        }
        let is_size_entered = match self.purpose {
            Purpose::Export => self.export.show(ui),
            Purpose::Record => self.export.show_for_film(ui),
            _ => false,
        };
        if self.purpose == Purpose::Keep {
            let label = ui.label("Description, if you like");
            ui.horizontal_top(|ui| {
                if let Some(buffer) = &editor.frame().buffer {
                    named(show_square(ui, buffer, editor.palette(), &mut self.preview), Role::Image, "What is kept");
                }
                let description = egui::TextEdit::multiline(&mut self.description);
                egui::ScrollArea::vertical().max_height(DESCRIPTION_HEIGHT).show(ui, |ui| {
                    ui.add(description.desired_width(f32::INFINITY).desired_rows(5)).labelled_by(label.id);
                });
            });
        }
        // Enter has taken the focus from a field that is still to be filled.
        self.is_new |= first.inner && self.text.trim().is_empty();
        (first.inner || is_size_entered) && !self.text.trim().is_empty()
    }

    fn browse(&mut self, context: &Context) {
        let kind = match self.purpose {
            Purpose::AddFolder => Chooser::Folder,
            purpose if purpose.reads_file() => Chooser::Open,
            _ => Chooser::Save,
        };
        self.chooser = Some(start_choosing(context, kind, &self.folder, &self.path()));
    }

    /// Gives the paths that the system's dialog has just given. It gives none where there is no such dialog,
    /// which is why a path can be typed too.
    fn take_choice(&mut self) -> Result<Vec<PathBuf>> {
        let Some(chosen) = self.chooser.as_mut().and_then(Background::take) else { return Ok(Vec::new()) };
        self.chooser = None;
        self.has_browsed = true;
        chosen?
    }

    fn path(&self) -> PathBuf {
        self.folder.join(typed_path(&self.text))
    }

    fn effect(&self, editor: &Editor) -> Result<Effect> {
        let path = self.path();
        let or_with =
            |extension: &str| if path.extension().is_some() { path.clone() } else { path.with_extension(extension) };
        Ok(Effect::Do(match self.purpose {
            Purpose::Open if is_script(&path) && editor.has_gollys_habits() => Command::RunScript(Some(path)),
            Purpose::Open | Purpose::OpenInTab if is_script(&path) && !IS_BROWSER => {
                refuse!("That is a script. The File menu can run it.")
            }
            Purpose::Open => Command::Open(Location::Disk(path)),
            Purpose::OpenInTab => return Ok(Effect::Tabs(TabCommand::Open(Location::Disk(path)))),
            Purpose::AddFolder => Command::AddFolder(path),
            Purpose::SetGeneration => {
                Command::Send(Request::SetGeneration(parse_generation(&self.text, editor.frame().generation)?))
            }
            // It shows the grid, so a rule without one asks for the plane, as in Golly.
            Purpose::SetRule => Command::SetRule(self.text.clone(), Some(Grid::Open)),
            Purpose::Rename => Command::Rename(self.text.trim().into()),
            Purpose::RunScript => Command::RunScript(Some(path)),
            Purpose::Load => Command::Send(Request::Load(Location::Disk(path))),
            Purpose::Save | Purpose::SaveAndClose => Command::Save(or_with(usual_format(editor))),
            Purpose::Export => Command::Send(Request::Export(self.export.export(or_with("png"))?)),
            Purpose::Record => self.export.film(or_with(USUAL_FILM))?,
            Purpose::ExportSaved => Command::ExportSaved(or_with("zip")),
            Purpose::Keep => Command::SavePattern { name: self.text.clone(), description: self.description.clone() },
            Purpose::GoToGeneration => {
                Command::Send(Request::GoTo(parse_generation(&self.text, editor.frame().generation)?))
            }
            Purpose::GoToCell => Command::View(ViewCommand::GoToCell(parse_cell(&self.text)?)),
            Purpose::Move => Command::Move(parse_cell(&self.text)?),
        }))
    }
}

/// Golly's users get a file that Golly opens, unless that would lose colours or be vast.
fn usual_format(editor: &Editor) -> &'static str {
    let frame = editor.frame();
    let suits_rle = frame.colouring.scheme == Scheme::Black && frame.population <= MOST_CELLS_FOR_RLE;
    if editor.has_gollys_habits() && suits_rle { "rle" } else { "tlife" }
}

/// Lua is among them, so that it is refused with its reason.
pub fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["py", "lua"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// File managers copy a path in quotes, and people type `~`.
pub fn typed_path(text: &str) -> PathBuf {
    let typed = PathBuf::from(text.trim().trim_matches('"'));
    typed.strip_prefix("~").ok().zip(std::env::home_dir()).map_or(typed.clone(), |(rest, home)| home.join(rest))
}

/// With a sign, it counts from the present one.
fn parse_generation(text: &str, now: u64) -> Result<u64> {
    Ok(match text.trim() {
        text if let Some(count) = text.strip_prefix('+') => now.saturating_add(parse_count(count.trim())?),
        text if let Some(count) = text.strip_prefix(['-', '−']) => now.saturating_sub(parse_count(count.trim())?),
        text => parse_count(text)?,
    })
}

/// Reads `120, -45`, `(120,-45)` or `1e9 -1e9`.
fn parse_cell(text: &str) -> Result<Point> {
    let coordinate = |word: &str| {
        let (sign, digits) = word.strip_prefix(['-', '−']).map_or((1, word), |digits| (-1, digits));
        Some(sign * i64::try_from(parse_count(digits).ok()?).ok()?)
    };
    let words = text.split([',', ' ', '(', ')']).filter(|word| !word.is_empty());
    match words.map(coordinate).collect::<Vec<_>>()[..] {
        [Some(x), Some(y)] if Rect::EVERYWHERE.contains(Point::new(x, y)) => Ok(Point::new(x, y)),
        _ => refuse!("This takes two whole numbers within ±2^60, such as 120, -45."),
    }
}

/// The field that has the focus when its dialog is new. Says whether it has been left with Enter.
pub fn first_field(ui: &mut Ui, text: &mut String, label: egui::Id, is_new: &mut bool, can_browse: bool) -> bool {
    let mut field = text_field(text, ui.available_width() - if can_browse { BROWSE_WIDTH } else { 0.0 }, "").show(ui);
    if !ui.is_sizing_pass() && std::mem::take(is_new) {
        select_all(ui, &mut field);
    }
    is_entered(ui, &field.response.response.labelled_by(label))
}

pub fn browse_button(ui: &mut Ui, chooser: Option<&Choosing>) -> bool {
    ui.add_enabled(chooser.is_none(), egui::Button::new("Browse…")).clicked()
}

/// Opens the system's dialog in a folder, or for a save at the path that it offers.
pub fn start_choosing(context: &Context, kind: Chooser, folder: &Path, offered: &Path) -> Choosing {
    match kind {
        Chooser::Open => Background::awaiting(context, choose_to_open(folder)),
        Chooser::Folder => Background::awaiting(context, choose_folder(folder)),
        Chooser::Save | Chooser::SaveUnasked => Background::awaiting(context, choose_to_save(offered)),
    }
}

pub fn buttons(ui: &mut Ui, yes: &str, enabled: bool) -> Option<bool> {
    let clicked =
        ui.horizontal(|ui| [ui.add_enabled(enabled, egui::Button::new(yes)).clicked(), ui.button("Cancel").clicked()]);
    clicked.inner.contains(&true).then_some(clicked.inner[0])
}

/// Saves the world to its file, or else gives the dialog that asks for one. A page cannot write to a file again.
pub fn save(purpose: Purpose, editor: &mut Editor) -> Option<Dialog> {
    // A pattern must not be replaced unasked by what a run has made of it, and nor must what another has saved.
    let is_of_now =
        |file: &WorldFile| file.generation == editor.frame().generation && !editor.frame().has_file_changed();
    // In Golly every save asks, so its users press the key to save a variant under another name.
    let is_meant = |file: &WorldFile| file.was_saved || !editor.has_gollys_habits();
    let Some(file) = editor
        .frame()
        .file
        .as_ref()
        .filter(|file| file.takes_saves && is_of_now(file) && is_meant(file) && !IS_BROWSER)
    else {
        return Some(Dialog::new(purpose, editor));
    };
    editor.apply(Command::Send(Request::Save { path: file.path.clone(), region: None }));
    if purpose == Purpose::SaveAndClose {
        editor.apply(Command::Close);
    }
    None
}
