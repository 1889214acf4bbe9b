//! The worlds that a window has open, each with an editor and a session of its own.
//!
//! They draw on one ledger, so they share the memory limit. Each has its own threads, so a large world in one tab does not
//! hold up another. The editors know nothing of each other, and leave errands for what concerns more than one.

mod clones;
mod closing;
mod comparing;
mod drafts;
mod kept;
mod python;
#[cfg(test)]
pub mod tests;
mod together;

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

pub(super) use kept::Reopening;
pub use python::{Chooser, Prompt, Script};
use serde::{Deserialize, Serialize};
use teralife_core::error::Result;
use teralife_core::platform::files;
use teralife_format::library::Location;
use teralife_session::{Buffers, Request};

use self::closing::Closing;
use self::kept::Store;
use self::together::JointRun;
use super::dispatch::SCRIPT_RUNS;
use super::shared::Errand;
use super::view::Viewpoint;
use super::{Command, Editor, Opening, Shared, Tool};

/// So many worlds can be shown at once. More tabs than that are shown ten by ten.
pub const MOST_SHOWN: usize = 10;

/// What a window starts with.
pub struct Launch {
    pub first: Opening,
    /// Whether the user has asked for that world. If not, it opens only where no tab comes back.
    pub is_asked_for: bool,
    /// Gives what a new tab starts with: an empty, open world on the same ledger.
    pub blank: Box<dyn Fn() -> Opening>,
    /// The data folder, if the tabs are to be kept there from one run to the next.
    pub kept_in: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TabCommand {
    New,
    Open(Location),
    Duplicate,
    /// Adds another view of the present world.
    Clone,
    /// Stacks a duplicate on the world, to be edited and compared with it.
    WhatIf,
    /// Brings `Tabs::drafts` up to date.
    ListDrafts,
    Show(usize),
    /// Shows the tab so many after the present one, going round.
    Cycle(isize),
    /// Moves the present tab to this place.
    MoveTo(usize),
    /// Closes this tab, or else the present one.
    Close(Option<usize>),
    CloseOthers,
    /// Changes to a layout, or back from it to a single world.
    Toggle(Layout),
    ToggleAllTabs,
    ToggleBlending,
    ToggleLinkedViews,
    ToggleSteppingTogether,
    LineUp,
    Quit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Layout {
    #[default]
    Single,
    SideBySide,
    Stacked,
}

/// Which tabs are shown, and how.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Arrangement {
    pub current: usize,
    /// The tab that was the present one before it. It is the other one where two are shown.
    previous: usize,
    pub layout: Layout,
    /// Whether the layout has all the tabs, and not only those two.
    pub shows_all: bool,
    /// Whether stacked worlds keep their own colours, and are not compared.
    pub blends: bool,
    pub links_views: bool,
    /// Whether the view goes along from tab to tab, while only one is shown.
    pub carries_view: bool,
    pub steps_together: bool,
}

impl Default for Arrangement {
    fn default() -> Self {
        Self {
            current: 0,
            previous: 0,
            layout: Layout::Single,
            shows_all: false,
            blends: false,
            links_views: true,
            carries_view: false,
            steps_together: true,
        }
    }
}

/// What the row of tabs shows of one.
#[derive(Default)]
pub struct Label {
    pub name: String,
    /// It tells tabs of one name apart, from 2 on.
    pub number: Option<usize>,
    pub path: Option<PathBuf>,
    pub has_unsaved_edits: bool,
    pub is_running: bool,
    /// Whether another tab shows the same world.
    pub has_clones: bool,
}

impl std::fmt::Display for Label {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)?;
        self.number.map_or(Ok(()), |number| write!(f, " ({number})"))
    }
}

struct Tab {
    content: Content,
    /// Clones have the same number here.
    world: u64,
    /// The name that it last had, with its number among the tabs of that name. That stays as other tabs come and go.
    numbered: (String, usize),
    /// Whether it was the first of this run.
    is_first: bool,
}

enum Content {
    Open(Box<Editor>),
    /// It is from an earlier run, and opens once it is shown.
    Kept(Box<Reopening>),
    /// Another tab has its world.
    Clone(Box<Viewpoint>),
}

impl Tab {
    fn new(content: Content, is_first: bool) -> Self {
        static WORLDS: AtomicU64 = AtomicU64::new(0);
        let numbered = if let Content::Kept(kept) = &content { kept.numbered() } else { Default::default() };
        Self { content, world: WORLDS.fetch_add(1, Ordering::Relaxed), numbered, is_first }
    }

    fn is_clone(&self) -> bool {
        matches!(self.content, Content::Clone(_))
    }

    fn editor(&self) -> Option<&Editor> {
        if let Content::Open(editor) = &self.content { Some(editor) } else { None }
    }

    fn editor_mut(&mut self) -> Option<&mut Editor> {
        if let Content::Open(editor) = &mut self.content { Some(editor) } else { None }
    }
}

fn label_of(editor: &Editor) -> Label {
    let frame = editor.frame();
    let unnamed = || frame.seed.map_or("Untitled".into(), |seed| format!("Soup {seed}"));
    Label {
        name: editor.tab_name().unwrap_or_else(unnamed),
        number: None,
        path: frame.file.as_ref().map(|file| file.path.clone()),
        has_unsaved_edits: frame.has_unsaved_edits,
        is_running: editor.is_running(),
        has_clones: false,
    }
}

pub struct Tabs {
    /// There is always one, and the present one is open.
    tabs: Vec<Tab>,
    arrangement: Arrangement,
    shared: Rc<Shared>,
    blank: Box<dyn Fn() -> Opening>,
    /// The newest, for the tabs to come.
    buffers: Buffers,
    run: Option<JointRun>,
    /// The generations of the worlds that step together, when they all last stood still. They keep as far apart.
    stood_at: Vec<u64>,
    /// The same before the last Reset, which may have brought them together.
    stood_before_reset: Vec<u64>,
    /// Whether the others are yet to follow an undo of the present world.
    are_others_following: bool,
    closing: Closing,
    store: Option<Store>,
    is_first_asked_for: bool,
    /// The tab whose place the first has taken. It comes back if the first fails.
    replaced: Option<Reopening>,
    /// While the user works on a sheet, nothing but the user changes the present tab.
    pub is_pinned: bool,
    pub script: Option<Script>,
    /// That of the last script, until the panels show it.
    pub traceback: Option<String>,
}

impl Tabs {
    pub fn new(Launch { first, is_asked_for, blank, kept_in }: Launch, shared: Rc<Shared>) -> Result<Self> {
        let mut store = kept_in.map(Store::new);
        let (kept, arrangement) = store.as_mut().map(Store::take).unwrap_or_default();
        let mut tabs = Self {
            tabs: kept::tabs_of(kept),
            arrangement,
            shared,
            blank,
            buffers: Buffers::default(),
            run: None,
            stood_at: Vec::new(),
            stood_before_reset: Vec::new(),
            are_others_following: false,
            closing: Closing::default(),
            store,
            is_first_asked_for: is_asked_for,
            replaced: None,
            is_pinned: false,
            script: None,
            traceback: None,
        };
        if is_asked_for || tabs.tabs.is_empty() {
            let editor = Editor::new(first, tabs.shared.clone())?;
            tabs.add_first(Tab::new(Content::Open(editor.into()), true));
        } else {
            tabs.move_editor_to(arrangement.current);
            tabs.open_kept(arrangement.current, None)?;
        }
        tabs.editor_mut().offers_draft = true;
        if let Some(buffer) = tabs.store.as_ref().map(Store::buffer).filter(|path| files::is_file(path)) {
            tabs.editor_mut().session.send(Request::Load(Location::Disk(buffer)));
        }
        Ok(tabs)
    }

    pub fn editor(&self) -> &Editor {
        self.tabs[self.arrangement.current].editor().expect("the present tab is open")
    }

    pub fn editor_mut(&mut self) -> &mut Editor {
        self.tabs[self.arrangement.current].editor_mut().expect("the present tab is open")
    }

    /// The places of the tabs that are shown, in their order. A stack has each world once.
    pub fn shown(&self) -> Vec<usize> {
        let is_stack = self.arrangement.layout == Layout::Stacked;
        self.in_layout().into_iter().filter(|&place| !(is_stack && self.tabs[place].is_clone())).collect()
    }

    fn in_layout(&self) -> Vec<usize> {
        let Arrangement { current, previous, layout, shows_all, .. } = self.arrangement;
        match layout {
            Layout::Single => vec![current],
            _ if shows_all => (current - current % MOST_SHOWN..self.tabs.len()).take(MOST_SHOWN).collect(),
            _ => (0..self.tabs.len()).filter(|place| [current, previous].contains(place)).collect(),
        }
    }

    /// The editors of the worlds that are shown. One of an earlier run has none until the present tab is open.
    pub fn shown_editors(&mut self) -> Vec<(usize, &mut Editor)> {
        let shown = self.shown();
        let tabs = self.tabs.iter_mut().enumerate().filter(|(place, _)| shown.contains(place));
        tabs.filter_map(|(place, tab)| Some((place, tab.editor_mut()?))).collect()
    }

    pub fn editors(&self) -> impl Iterator<Item = &Editor> {
        self.tabs.iter().filter_map(Tab::editor)
    }

    fn editors_mut(&mut self) -> impl Iterator<Item = &mut Editor> {
        self.tabs.iter_mut().filter_map(Tab::editor_mut)
    }

    /// Each comes with whether it is shown.
    fn editors_as_shown(&mut self) -> impl Iterator<Item = (&mut Editor, bool)> {
        let shown = self.shown();
        let tabs = self.tabs.iter_mut().enumerate();
        tabs.filter_map(move |(place, tab)| Some((tab.editor_mut()?, shown.contains(&place))))
    }

    pub fn arrangement(&self) -> Arrangement {
        self.arrangement
    }

    pub fn labels(&self) -> Vec<Label> {
        (0..self.tabs.len()).map(|place| self.label(place)).collect()
    }

    fn label(&self, place: usize) -> Label {
        let label = match &self.tabs[self.holder_of(place)].content {
            Content::Open(editor) => editor.reopening.as_ref().map_or_else(|| label_of(editor), Reopening::label),
            Content::Kept(kept) => kept.label(),
            Content::Clone(_) => Label::default(),
        };
        let number = Some(self.tabs[place].numbered.1).filter(|&number| number > 1);
        Label { number, has_clones: self.clones_of(place).next().is_some(), ..label }
    }

    /// Gives a tab whose name is new, or taken, the lowest number that is free.
    fn number_namesakes(&mut self) {
        for place in 0..self.tabs.len() {
            let (name, tabs) = (self.label(place).name, &mut self.tabs);
            if tabs[place].numbered.0 != name || tabs[..place].iter().any(|tab| tab.numbered == tabs[place].numbered) {
                let is_free =
                    |&number: &usize| tabs.iter().all(|tab| (&tab.numbered.0, tab.numbered.1) != (&name, number));
                let number = (1..=tabs.len() + 1).find(is_free).unwrap_or(1);
                tabs[place].numbered = (name, number);
            }
        }
    }

    /// Text that is to go to the clipboard.
    pub fn take_clipboard(&mut self) -> Option<String> {
        self.editors_mut().find_map(|editor| editor.clipboard.take())
    }

    /// Takes in what the sessions have answered, and sends them what can go now.
    pub fn update(&mut self) {
        for (editor, is_shown) in self.editors_as_shown() {
            // A session makes no new picture until its last is taken, so a hidden world runs without any.
            if is_shown || editor.session.has_news() {
                editor.update();
            }
        }
        self.send();
    }

    /// Call after commands have been given to any editor.
    pub fn send(&mut self) {
        if let Err(error) = self.run_errands().and_then(|()| self.go_on_closing()) {
            self.editor_mut().report(&error);
        }
        self.serve_script();
        self.link_views();
        self.number_namesakes();
        self.keep_clones_pictured();
        self.keep_comparing();
        self.keep_in_step();
        for (editor, is_shown) in self.editors_as_shown() {
            editor.set_shown(is_shown);
            editor.send();
        }
    }

    /// Makes the other worlds that are shown look where the present one does, if the views are linked. One that the
    /// user has not worked in meanwhile gets its own view back afterwards.
    pub fn link_views(&mut self) {
        let Arrangement { current, layout, links_views, .. } = self.arrangement;
        let (camera, shown) = (self.editor().camera(), self.shown());
        for (place, tab) in self.tabs.iter_mut().enumerate() {
            match tab.editor_mut() {
                Some(editor) if place == current => editor.keep_view(),
                Some(editor) if shown.contains(&place) && (links_views || layout == Layout::Stacked) => {
                    editor.link_to(camera);
                }
                Some(editor) => editor.unlink(),
                None => {}
            }
        }
    }

    fn run_errands(&mut self) -> Result<()> {
        for place in 0..self.tabs.len() {
            let Some(editor) = self.tabs[place].editor_mut() else { continue };
            let (errands, view) = (std::mem::take(&mut editor.errands), editor.place());
            let mut postponed = Vec::new();
            for errand in errands {
                match errand {
                    Errand::ShareBuffers(buffers) => self.share(buffers, place),
                    Errand::OpenCopy { .. } if self.is_pinned => postponed.push(errand),
                    Errand::OpenCopy { copy, is_stacked } => {
                        let selections = self.tabs[place].editor().map(|editor| editor.selections.clone());
                        self.add()?;
                        self.move_to(place + 1);
                        self.editor_mut().open_in_place(Request::OpenCopy(copy), view);
                        self.editor_mut().selections = selections.unwrap_or_default();
                        if is_stacked {
                            self.arrangement = Arrangement {
                                layout: Layout::Stacked,
                                shows_all: false,
                                blends: false,
                                steps_together: true,
                                ..self.arrangement
                            };
                            self.editor_mut().apply(Command::SetTool(Tool::Draw));
                            self.editor_mut()
                                .remark("Draw a change, and run. What differs from the first world shows in colour.");
                        }
                    }
                    Errand::Restore(draft) => self.restore(draft)?,
                    Errand::DiscardDrafts => self.send_to_all(&Request::DiscardDrafts),
                    Errand::RunScript(path) if self.script.is_none() => self.start_script(path)?,
                    Errand::RunText(text) if self.script.is_none() => self.start_text(&text)?,
                    Errand::StopScript if let Some(script) = &mut self.script => script.stop(),
                    Errand::RunScript(_) | Errand::RunText(_) | Errand::StopScript => {}
                    Errand::Together(command) => self.do_together(command),
                }
            }
            if let Some(editor) = self.tabs[place].editor_mut() {
                editor.errands.append(&mut postponed);
            }
        }
        self.move_editors_into_view();
        // Two sessions that open at once would each open the GPU.
        if self.editor().is_open() {
            for place in self.shown() {
                self.open_kept(place, Some(self.arrangement.current))?;
            }
        }
        Ok(())
    }

    fn share(&mut self, buffers: Buffers, from: usize) {
        let others = self.tabs.iter_mut().enumerate().filter(|&(place, _)| place != from);
        for editor in others.filter_map(|(_, tab)| tab.editor_mut()) {
            editor.session.send(Request::SetBuffers(buffers.clone()));
        }
        self.buffers.take_if_newer(buffers);
    }

    pub fn apply(&mut self, command: TabCommand) {
        if let Err(error) = self.perform(command) {
            self.editor_mut().report(&error);
        }
        self.send();
    }

    fn perform(&mut self, command: TabCommand) -> Result<()> {
        let (current, count) = (self.arrangement.current, self.tabs.len());
        match command {
            TabCommand::ListDrafts => self.send_to_all(&Request::ListDrafts),
            _ if self.script.is_some() && command != TabCommand::Quit => self.editor_mut().remark(SCRIPT_RUNS),
            TabCommand::New => {
                let mut editor = self.new_editor(Some(current))?;
                editor.begin_empty_like(self.editor());
                self.add_with(editor)?;
            }
            TabCommand::Open(location) => {
                self.add()?;
                self.editor_mut().apply(Command::Open(location));
            }
            TabCommand::Duplicate => self.editor_mut().apply(Command::Send(Request::Duplicate)),
            TabCommand::WhatIf => {
                self.editor_mut().apply(Command::Send(Request::Pause));
                self.editor_mut().apply(Command::WhatIf);
            }
            TabCommand::Clone => {
                self.add_clone()?;
                self.set_layout(Layout::SideBySide);
            }
            TabCommand::Show(place) => self.show(place)?,
            TabCommand::Cycle(by) => self.show((current as isize + by).rem_euclid(count as isize) as usize)?,
            TabCommand::MoveTo(place) => self.move_to(place.min(count - 1)),
            TabCommand::Close(place) => self.close(place.unwrap_or(current))?,
            TabCommand::CloseOthers => self.close_others(),
            TabCommand::Toggle(layout) if layout == self.arrangement.layout => self.arrangement.layout = Layout::Single,
            TabCommand::Toggle(layout) => {
                self.set_layout(layout);
                self.choose_second()?;
            }
            TabCommand::ToggleAllTabs => {
                if self.arrangement.layout == Layout::Single {
                    self.set_layout(Layout::SideBySide);
                }
                self.arrangement.shows_all ^= true;
                if self.arrangement.shows_all && count > MOST_SHOWN {
                    self.editor_mut()
                        .remark(&format!("Tabs show {MOST_SHOWN} at a time. Go to another to see its group."));
                }
                self.choose_second()?;
            }
            TabCommand::ToggleBlending => self.arrangement.blends ^= true,
            TabCommand::ToggleLinkedViews if self.arrangement.layout == Layout::Single => {
                self.arrangement.carries_view ^= true;
            }
            TabCommand::ToggleLinkedViews => self.arrangement.links_views ^= true,
            TabCommand::ToggleSteppingTogether => self.arrangement.steps_together ^= true,
            TabCommand::LineUp => self.line_up(),
            TabCommand::Quit => self.quit(),
        }
        Ok(())
    }

    /// From a single world it begins with two, whatever it had before.
    fn set_layout(&mut self, layout: Layout) {
        self.arrangement.shows_all &= self.arrangement.layout != Layout::Single;
        self.arrangement.layout = layout;
    }

    /// Makes sure that the layout has a second world. One that is alone is compared with its duplicate.
    fn choose_second(&mut self) -> Result<()> {
        let Arrangement { current, previous, .. } = self.arrangement;
        if self.tabs.len() == 1 {
            self.perform(TabCommand::Duplicate)?;
        } else if previous == current {
            self.arrangement.previous = (current + 1) % self.tabs.len();
        }
        Ok(())
    }

    /// Makes the editor of an empty world, whose view has the size of that of the tab `like`.
    fn new_editor(&self, like: Option<usize>) -> Result<Box<Editor>> {
        let mut editor = Editor::new((self.blank)(), self.shared.clone())?;
        editor.session.send(Request::SetBuffers(self.buffers.clone()));
        if let Some(other) = like.and_then(|place| self.tabs[place].editor())
            && let Some(pixels_per_point) = other.view.pixels_per_point
        {
            editor.resize_view(other.camera().size, pixels_per_point as f32);
        }
        Ok(editor.into())
    }

    /// Adds a tab with an empty world at the end, and shows it.
    fn add(&mut self) -> Result<()> {
        self.add_with(self.new_editor(Some(self.arrangement.current))?)
    }

    fn add_with(&mut self, editor: Box<Editor>) -> Result<()> {
        self.tabs.push(Tab::new(Content::Open(editor), false));
        self.show(self.tabs.len() - 1)
    }

    fn show(&mut self, place: usize) -> Result<()> {
        let current = self.arrangement.current;
        if place == current || place >= self.tabs.len() {
            return Ok(());
        }
        if self.holder_of(place) == current {
            self.editor_mut().end_gesture();
        }
        self.move_editor_to(place);
        self.open_kept(place, Some(current))?;
        (self.arrangement.previous, self.arrangement.current) = (current, place);
        if let Ok([left, entered]) = self.tabs.get_disjoint_mut([current, place])
            && let (Some(left), Some(entered)) = (left.editor_mut(), entered.editor_mut())
        {
            entered.take_paste_from(left);
            entered.update();
            if self.arrangement.carries_view && self.arrangement.layout == Layout::Single {
                entered.look_like(left.camera());
            }
        }
        Ok(())
    }

    fn move_to(&mut self, place: usize) {
        let Arrangement { current, previous, .. } = self.arrangement;
        let tab = self.tabs.remove(current);
        self.tabs.insert(place, tab);
        let without = previous - usize::from(previous > current);
        self.arrangement.previous = if previous == current { place } else { without + usize::from(without >= place) };
        self.arrangement.current = place;
        self.run = None;
    }
}
