//! What the window does, with no window: a state machine between the user and a session that runs elsewhere.
//!
//! An `Editor` has one world, and `Tabs` has one for each tab.
//!
//! It never waits for the session beyond a moment. What only changes the view is done at once. Other commands wait their
//! turn in a queue, because what one means can depend on the answer to the last, as Copy does on Select all.

mod answers;
mod browser;
mod command;
mod dispatch;
mod gallery;
mod gesture;
mod link;
mod look;
mod messages;
mod preferences;
mod requests;
mod script;
mod selections;
mod shared;
mod speed;
mod state_colours;
pub mod tabs;
#[cfg(test)]
pub mod tests;
mod tools;
mod view;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

pub use browser::{Browser, Folder};
pub use command::{Command, ViewCommand};
pub use dispatch::Question;
pub use gallery::{SCENES, Scene};
pub use gesture::{Floating, Gesture, Keys, Pointer};
pub use look::{palette_called, usual_palette};
pub use messages::{Message, Weight, sentence};
pub use preferences::{Preferences, SideTab};
pub use shared::{Shared, Wake};
pub use speed::SpeedSetting;
pub use tabs::{Arrangement, Chooser, Label, Launch, Layout, MOST_SHOWN, Prompt, Script, TabCommand, Tabs};
use teralife_core::colour::{Rgb, Scheme};
use teralife_core::error::{Error, Result};
use teralife_core::geometry::{GridSize, Point, Rect};
use teralife_core::gradient::Gradient;
use teralife_core::memory::Ledger;
use teralife_core::platform::IS_BROWSER;
use teralife_core::symmetry::Symmetry;
use teralife_format::{RuleFolders, plain};
use teralife_render::view::{Camera, Palette, PaletteChoice};
use teralife_session::{
    Activity, Busy, Comparing, Findings, Frame, Handle, Request, RequestId, Session, Study, UnsavedEdits,
};
use teralife_world::{PasteMode, WorldOptions};
pub use tools::{Brush, PasteLocation, Stroke, Tool};
use web_time::Instant;

use self::answers::Awaited;
use self::gesture::ToolState;
use self::selections::Selections;
use self::shared::Errand;
use self::tabs::Reopening;
use self::view::ViewState;

/// Work that takes less than this is not worth a progress bar.
pub const NOTICEABLE_WAIT: Duration = Duration::from_millis(60);

/// Half of a frame at 60 Hz.
const BRIEF_WAIT: Duration = Duration::from_millis(8);

/// What a tab starts with.
pub struct Opening {
    pub start: Box<dyn FnOnce(Wake) -> Result<Handle>>,
    /// It counts the rule files that the window reads.
    pub ledger: Ledger,
    /// What the flags and settings say of the world.
    pub options: WorldOptions,
    pub palette: PaletteChoice,
    pub rule_folders: RuleFolders,
    pub generations: Option<u64>,
    pub delay_ms: u16,
    pub paused: bool,
    /// Whether the flags or settings say how long trails are.
    pub has_own_trails: bool,
}

/// What the soups to come are made with.
struct SoupSettings {
    density: f64,
    symmetry: Option<Symmetry>,
    gradient: Option<Gradient>,
    /// The colour that the user has chosen, if any.
    colour: Option<Rgb>,
    /// The size that the grid has, or would have if it were not open.
    grid_size: GridSize,
}

/// Whether a world steps together with another tab's.
#[derive(Clone, Copy, PartialEq)]
enum Pairing {
    Alone,
    Paused,
    Running,
}

pub struct Editor {
    session: Handle,
    /// Each command has the time at which it was given.
    queue: VecDeque<(Command, Instant)>,
    /// What the user last asked of the run, until the session has answered.
    expects_running: Option<bool>,
    /// The name that its tab has in place of this file's.
    given_name: Option<(PathBuf, String)>,
    /// Strokes that were sent, and that no picture has yet.
    sent_strokes: VecDeque<(RequestId, Stroke)>,
    awaited: (RequestId, Awaited),

    view: ViewState,
    rule_folders: RuleFolders,
    ledger: Ledger,
    speed: SpeedSetting,
    chosen_stride: u64,
    limit: Option<u64>,
    /// Whether the user has chosen their length. Until then each world gets what suits it.
    has_own_trails: bool,

    tools: ToolState,
    selection: Option<Rect>,
    selections: Selections,

    shared: Rc<Shared>,
    errands: Vec<Errand>,
    pairing: Pairing,
    /// What the session was last told of its part in a comparison.
    comparing: Comparing,
    /// Whether the session has been told that it runs unseen.
    runs_hidden: bool,
    /// What it is to bring back from an earlier run, until it has.
    reopening: Option<Reopening>,
    /// Whether it offers the newest draft once it is open.
    offers_draft: bool,

    study: Option<Study>,
    soups: SoupSettings,
    message: Option<Message>,
    question: Option<Question>,
    /// What its tab was called when that was last to be closed.
    closing_label: Option<String>,
    clipboard: Option<String>,
    link: Option<String>,
    is_closed: bool,
    unsaved_edits: UnsavedEdits,
    /// Why the world cannot go on.
    failure: Option<Error>,
}

impl Editor {
    pub fn new(opening: Opening, shared: Rc<Shared>) -> Result<Self> {
        let Opening { start, ledger, options, palette, rule_folders, generations, delay_ms, paused, has_own_trails } =
            opening;
        let Preferences { density, symmetry, .. } = *shared.preferences.borrow();
        let mut editor = Self {
            session: start(shared.wake.clone())?,
            queue: VecDeque::new(),
            expects_running: None,
            given_name: None,
            sent_strokes: VecDeque::new(),
            awaited: (0, Awaited::Nothing),
            view: ViewState::new(palette),
            rule_folders,
            ledger,
            speed: SpeedSetting { delay_ms, stride: 1 },
            chosen_stride: 1,
            limit: generations,
            has_own_trails,
            tools: ToolState::default(),
            selection: None,
            selections: Selections::default(),
            study: None,
            shared,
            errands: Vec::new(),
            pairing: Pairing::Alone,
            comparing: Comparing::Not,
            runs_hidden: false,
            reopening: None,
            offers_draft: false,
            soups: SoupSettings {
                symmetry: options.symmetry.or(symmetry),
                gradient: options.gradient.or(usual_palette().filter(|_| options.seed.is_none())),
                colour: options.rgb,
                density: options.density.or(density).unwrap_or(0.5),
                grid_size: options.size.unwrap_or(GridSize::DEFAULT),
            },
            message: None,
            question: None,
            closing_label: None,
            clipboard: None,
            link: None,
            is_closed: false,
            unsaved_edits: UnsavedEdits::Keep,
            failure: None,
        };
        editor.choose_palette(options.scheme.is_some_and(|scheme| scheme != Scheme::Black));
        editor.set_speed(editor.speed);
        if !paused {
            editor.apply(Command::ToggleRun);
        }
        Ok(editor)
    }

    pub fn wait_until_open(&self, longest: Duration) {
        self.session.wait_until_open(longest);
    }

    /// Gives a session that is at rest a moment to answer, so that a key shows in its own frame and not the next.
    pub fn wait_briefly(&mut self) {
        // A page hears nothing from its worker while it waits.
        if !IS_BROWSER && !self.session.has_answered() && !self.frame().is_running {
            self.session.wait_for_answers(BRIEF_WAIT);
            self.update();
        }
    }

    /// Takes in what the session has answered, and sends it what can go now.
    pub fn update(&mut self) {
        // The view cannot be fitted to the world before its size is known.
        if self.view.pixels_per_point.is_some() {
            self.follow_theme();
            self.take_listings();
            self.take_answers();
            self.send();
        }
    }

    /// Tells the session of any change to the view, and of the commands whose turn has come.
    pub fn send(&mut self) {
        if !self.is_open() {
            return;
        }
        // A new world is seen before it runs. At other times the view goes last, so that the queue does not wait for it.
        if self.view.sent_look.is_none() {
            self.send_look();
        }
        self.work_through_queue();
        self.send_look();
        self.ask_for_overlap();
        if self.busy().is_none() {
            self.expects_running = None;
        }
    }

    fn set_shown(&mut self, is_shown: bool) {
        let runs_hidden = !is_shown && self.is_running();
        if std::mem::replace(&mut self.runs_hidden, runs_hidden) != runs_hidden {
            self.session.send(Request::SetHidden(runs_hidden));
        }
    }

    /// Closes the session, and gives it back unless it has failed or is a worker's. Unsaved edits are kept for the next start, unless
    /// the user has agreed to lose them.
    pub fn finish(mut self) -> impl AsyncFnOnce() -> Result<Option<Session>> {
        self.cancel_what_would_be_lost();
        let is_work = |(command, _): &(Command, _)| {
            command.is_drawing() || matches!(command, Command::Send(Request::SetNotes(_)))
        };
        for (command, _) in std::mem::take(&mut self.queue).into_iter().filter(is_work) {
            self.perform(command);
        }
        let Self { session, unsaved_edits, failure, .. } = self;
        async move || {
            let closed = session.close(unsaved_edits).await;
            failure.map_or(closed, Err)
        }
    }

    /// There is no use in loading or replaying a world that is about to be closed.
    fn cancel_what_would_be_lost(&self) {
        if self.session.busy().is_some_and(|busy| matches!(busy.activity, Activity::Loading | Activity::Replaying)) {
            self.session.cancel();
        }
    }
}

/// What the panels show.
impl Editor {
    pub fn frame(&self) -> &Frame {
        &self.session.frame
    }

    /// The name of its file, or else its own.
    pub fn name(&self) -> Option<String> {
        let Frame { file, notes, name_of_draft, .. } = self.frame();
        let file_name = file.as_ref().and_then(|file| file.path.file_name()).map(|name| name.to_string_lossy());
        file_name.as_deref().or(notes.name.as_deref()).or(name_of_draft.as_deref()).map(plain)
    }

    /// What its tab shows.
    pub fn tab_name(&self) -> Option<String> {
        let file = self.frame().file.as_ref().map(|file| &file.path);
        let given = self.given_name.as_ref().filter(|(path, _)| Some(path) == file);
        given.map(|(_, name)| plain(name)).or_else(|| self.name())
    }

    /// A world with no file has nothing else to go by, so it takes the name itself.
    fn rename(&mut self, name: String) {
        match &self.frame().file {
            Some(file) => self.given_name = (!name.is_empty()).then(|| (file.path.clone(), name)),
            None => self.apply(Command::Send(Request::SetNotes(self.frame().notes.with_name(name)))),
        }
    }

    /// Where a dialog looks for files: beside the world's own, or else beside the last one that was used. Nobody's work
    /// belongs among Golly's patterns.
    pub fn folder(&self) -> PathBuf {
        let preferences = self.preferences();
        let mut files = self.frame().file.iter().map(|file| &file.path).chain(&preferences.recent_files);
        let last = files.find(|file| self.browser().folder_of(file).is_none_or(|folder| !folder.is_of_golly));
        last.and_then(|file| file.parent())
            .filter(|folder| !IS_BROWSER && folder.is_dir())
            .map(PathBuf::from)
            .unwrap_or_default()
    }

    pub fn title(&self) -> String {
        let name = self.name().map_or(String::new(), |name| name + " – ");
        format!("{}{name}Teralife", if self.frame().has_unsaved_edits { "*" } else { "" })
    }

    /// Whether there is a world yet.
    pub fn is_open(&self) -> bool {
        self.session.is_open()
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed || self.session.has_ended()
    }

    /// Whether every command has been carried out.
    pub fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.session.has_answered()
    }

    /// Says what it is doing, in a word.
    pub fn state(&self) -> &'static str {
        match () {
            () if !self.is_open() => "opening",
            () if self.is_running() => "running",
            () if !self.is_idle() => "busy",
            () => "paused",
        }
    }

    /// It runs as the user has asked, even if the session has yet to hear of that.
    pub fn is_running(&self) -> bool {
        self.runs_together() || self.expects_running.unwrap_or(self.frame().is_running)
    }

    pub fn steps_together(&self) -> bool {
        self.pairing != Pairing::Alone
    }

    /// Whether it runs in step with another tab's world.
    pub fn runs_together(&self) -> bool {
        self.pairing == Pairing::Running
    }

    /// What the user is waiting for.
    pub fn busy(&self) -> Option<Busy> {
        let waiting = self.queue.front().filter(|_| self.question.is_none());
        self.session.busy().or(waiting.map(|&(_, since)| Busy { activity: Activity::Working, since, share: 0.0 }))
    }

    /// The strokes that the picture lacks, oldest first.
    pub fn pending_strokes(&self) -> Vec<&Stroke> {
        let mut strokes: Vec<&Stroke> = self.sent_strokes.iter().map(|(_, stroke)| stroke).collect();
        for (command, _) in &self.queue {
            if let Command::Stroke(stroke) = command {
                strokes.push(stroke);
            }
        }
        strokes
    }

    pub fn camera(&self) -> Camera {
        self.view.camera
    }

    /// How a cell would show if it were drawn now.
    pub fn drawing_colour(&self) -> [u8; 4] {
        match self.frame().state {
            0 => self.background(),
            1 => self.drawing_palette().alive.rgba(),
            state => self.state_colours()[usize::from(state) - 1],
        }
    }

    /// The colour of dead cells, or of the water.
    pub fn background(&self) -> [u8; 4] {
        match &self.frame().picture {
            Some(picture) if self.frame().has_water => picture.background,
            _ => self.palette().dead.rgba(),
        }
    }

    pub fn speed(&self) -> SpeedSetting {
        self.speed
    }

    /// How many generations a run lasts.
    pub fn limit(&self) -> Option<u64> {
        self.limit
    }

    pub fn tool(&self) -> Tool {
        self.preferences().hand.tool
    }

    pub fn brush(&self) -> Brush {
        self.preferences().hand.brush
    }

    pub fn floating(&self) -> Option<Floating> {
        self.tools.floating
    }

    /// The cells at which a floating paste lies on live ones.
    pub fn overlap(&self) -> &[Point] {
        if self.tools.floating.is_some() { &self.tools.overlap } else { &[] }
    }

    pub fn paste_location(&self) -> PasteLocation {
        let usual = if self.has_gollys_habits() { PasteLocation::TopLeft } else { PasteLocation::Middle };
        self.preferences().paste_location.unwrap_or(usual)
    }

    /// Where the buffer's origin is while the pointer holds it at this cell.
    pub fn origin_when_held_at(&self, cell: Point) -> Point {
        cell - self
            .frame()
            .buffer
            .as_ref()
            .map_or(Point::ZERO, |buffer| self.paste_location().cell_of(buffer.cutout.area))
    }

    /// The cell that the user counts from.
    pub fn origin(&self) -> Point {
        self.view.origin
    }

    pub fn paste_mode(&self) -> PasteMode {
        self.preferences().paste_mode
    }

    /// The cells that the last traced object came from, while the world is at their generation.
    pub fn origin_cells(&self) -> &[Point] {
        match &self.study {
            Some(Study { findings: Findings::Origin(reaction), generation, .. })
                if *generation == self.frame().generation =>
            {
                &reaction.cells
            }
            _ => &[],
        }
    }

    /// Whether the world has been edited, or has gone back, since the study.
    pub fn is_study_old(&self) -> bool {
        self.study.as_ref().is_some_and(|study| study.revision != self.frame().revision)
    }

    /// The last identification, census or trace.
    pub fn study(&self) -> Option<&Study> {
        self.study.as_ref()
    }

    /// The palette in which cells that have no colour of their own would show if they were put down now.
    pub fn drawing_palette(&self) -> Palette {
        let frame = self.frame();
        match frame.colouring.inserted(frame.generation) {
            Rgb::BLACK => self.palette(),
            colour => Palette { alive: colour.into(), ..self.palette() },
        }
    }

    pub fn gesture(&self) -> Gesture {
        self.tools.gesture
    }

    /// The newest selection, even if it is still queued. Earlier commands use the earlier selection.
    pub fn selection(&self) -> Option<Rect> {
        for (command, _) in self.queue.iter().rev() {
            match command {
                Command::Select(selection) => return *selection,
                Command::Escape | Command::SelectNothing => return None,
                _ => {}
            }
        }
        self.selection
    }

    pub fn symmetry(&self) -> Symmetry {
        self.soups.symmetry.unwrap_or_default()
    }

    /// The density of a random fill.
    pub fn density(&self) -> f64 {
        self.soups.density
    }

    /// The palette of the soups to come.
    pub fn gradient(&self) -> Option<Gradient> {
        self.soups.gradient
    }

    /// The size that the grid has, or would have if it were not open.
    pub fn grid_size(&self) -> GridSize {
        self.soups.grid_size
    }

    pub fn question(&self) -> Option<&Question> {
        self.question.as_ref()
    }
}
