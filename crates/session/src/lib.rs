//! A session: a world in use, with its history, playback and buffer, and the loop that runs it.
//!
//! The loop takes turns. In each it carries out a [`Request`] or computes a batch of generations, and then lets its
//! [`FrontEnd`] look at the result. So the world is never shared, and a request always meets it at a whole generation.
//!
//! `teralife run` is a front end on the loop's own thread. The window and the terminal must stay responsive, so they
//! keep the session on another thread, and speak the protocol of `protocol.rs` with it through a [`Handle`]. In a
//! browser the session is in a worker (`worker.rs`), and the same messages go there as bytes (`wire.rs`).

mod buffer;
mod calls;
mod command_line;
mod comparing;
mod drafts;
mod edit;
mod files;
mod filming;
mod frame;
mod handle;
mod kept;
mod link;
mod marks;
mod overview;
mod paste;
mod playback;
mod protocol;
mod recording;
mod recovery;
mod rule_files;
mod script;
mod selection;
mod sharing;
mod start;
mod study;
#[cfg(test)]
mod tests;
mod thread;
mod unsaved;
mod view;
mod wire;
mod worker;

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

pub use buffer::{Buffer, Buffers};
pub use calls::{Answer, Area, Call, from_json, script_folders};
pub use comparing::{Comparing, SharedCells};
pub use drafts::Draft;
pub use files::WorldCopy;
pub use filming::{Export, Subject};
pub use frame::{Frame, Picture};
pub use handle::{Busy, Handle};
pub use kept::KeptWorld;
pub use link::{Link, Showing, Start};
pub use playback::{Journey, PATIENCE, Playback, Rates, Speed, with_another_step};
pub use protocol::{Activity, Event, Ink, Message, Reply, Request, RequestId, Update};
pub use selection::Reshape;
pub use study::{Findings, Study, Traced};
use teralife_core::colour::Colouring;
use teralife_core::count::grouped;
use teralife_core::error::{Error, Result};
use teralife_core::platform::IS_BROWSER;
use teralife_core::task::Stop;
use teralife_format::{Hints, RuleFolders};
use teralife_render::view::Renderer;
use teralife_world::analysis::Target;
use teralife_world::{History, Return, Stamp, World, WorldOptions};
pub use thread::{Line, spin_for};
pub use unsaved::{UnsavedEdits, WorldFile};
pub use view::{Tracking, View};
use web_time::Instant;
pub use wire::Local;
pub use worker::{Beginning, FutureSession, WorkerClient, WorkerServer};

use self::edit::Scope;
use self::overview::Overview;
use self::paste::PastedMarks;
use self::selection::Carried;
use self::unsaved::Unsaved;

/// A checkpoint is taken at each edit, so more than this would make editing slow.
const MOST_HISTORY: u64 = 1 << 30;

/// What the loop does next.
pub enum Turn {
    Request(Request),
    Batch,
    /// Nothing, so that the front end can look again.
    Pass,
    End,
}

/// What drives a session, and shows or keeps what it computes.
#[expect(async_fn_in_trait, reason = "its futures stay on the session's thread")]
pub trait FrontEnd {
    /// It may wait, but no longer than until `Playback::due`. By default the world runs without a break,
    /// and the loop ends with the run.
    async fn next_turn(&mut self, session: &Session) -> Turn {
        if session.playback.is_running() && !session.stop.is_requested() { Turn::Batch } else { Turn::End }
    }

    /// Hears how the turn went. An error from here ends the loop.
    async fn after_turn(&mut self, session: &mut Session, outcome: Result<()>) -> Result<()>;
}

pub struct Session {
    pub world: World,
    pub renderer: Renderer,
    pub playback: Playback,
    pub view: View,
    /// Ends a batch early.
    pub stop: Stop,
    /// What has happened that the front end has yet to hear of.
    pub events: Vec<Event>,
    /// They serve for the patterns that are opened later.
    pub rule_folders: RuleFolders,
    /// The state to draw in, as far as the rule has it.
    state: u8,
    /// The colouring that the user's last choice of a colour asks for. The world takes it once cells are to be added or born.
    pen: Option<Colouring>,
    history: History,
    has_undo: bool,
    /// After how much stepping the next spare copy is due, once there has been one.
    next_spare: Option<Duration>,

    has_lost_world: bool,
    unsaved: Unsaved,
    keeping: kept::Keeping,
    /// The last paste, if it had to leave out marks.
    pasted_marks: Option<PastedMarks>,
    buffers: Buffers,
    /// These fill in for what a file that is opened later leaves unsaid.
    settings: WorldOptions,
    edits: edit::Edits,
    caller: Option<calls::Caller>,
    carried: Vec<Carried>,
    recording: Option<recording::Recording>,
    scripted: script::Scripted,
    comparer: comparing::Comparer,
    /// The object that was last traced, with the stamp of the run that it is in.
    traced: Option<(Stamp, Target)>,
    overview: Option<Overview>,
    other_views: Vec<(View, Option<Arc<Picture>>)>,
    /// Whether the last picture no longer shows what is in view.
    is_picture_stale: bool,
}

impl Session {
    /// Paused, with nothing in view, and with no memory for a history.
    pub fn new(world: World, renderer: Renderer) -> Self {
        Self {
            history: History::new(world.task().ledger.part(0)),
            world,
            renderer,
            playback: Playback::default(),
            view: View::Nothing,
            stop: Stop::default(),
            events: Vec::new(),
            rule_folders: RuleFolders::default(),
            state: 1,
            buffers: Buffers::default(),
            settings: WorldOptions::default(),
            edits: edit::Edits::default(),
            caller: None,
            carried: Vec::new(),
            pen: None,
            has_undo: false,
            next_spare: None,
            has_lost_world: false,
            unsaved: Unsaved::default(),
            keeping: kept::Keeping::default(),
            pasted_marks: None,
            recording: None,
            comparer: comparing::Comparer::default(),
            traced: None,
            scripted: script::Scripted::default(),
            overview: None,
            other_views: Vec::new(),
            is_picture_stale: true,
        }
    }

    /// The same with a history and an overview, and with a first event that tells of the world.
    pub async fn for_editing(world: World, renderer: Renderer, settings: WorldOptions) -> Result<Self> {
        let ledger = &world.task().ledger;
        let history = History::new(ledger.part(MOST_HISTORY.min(ledger.limit() / 2)));
        let mut session = Self {
            history,
            has_undo: true,
            settings,
            overview: Some(Overview::default()),
            ..Self::new(world, renderer)
        };
        session.playback.record(&session.world);
        session.events.push(Event::Opened(session.world.find_extent().await?));
        session.follow_script().await?;
        // The window goes on showing which engine runs, so the reason need not stay.
        session.events.extend(session.world.scheduler().take_notices().into_iter().map(Event::Remark));
        Ok(session)
    }

    pub async fn run(&mut self, front_end: &mut impl FrontEnd) -> Result<()> {
        loop {
            let mut outcome = match front_end.next_turn(self).await {
                Turn::Request(request) => self.execute(request).await,
                Turn::Batch => self.run_batch(Instant::now()).await.inspect_err(|_| self.playback.stop()),
                Turn::Pass => Ok(()),
                Turn::End => return Ok(()),
            };
            if self.has_undo {
                outcome = outcome.and(self.follow_script().await);
            }
            self.take_notices();
            front_end.after_turn(self, outcome).await?;
        }
    }

    /// A request that fails, or is cancelled, leaves the world as it was. The exceptions are where two worlds
    /// do not fit in memory: see `History::go_in_place` and `new_soup`.
    pub async fn execute(&mut self, request: Request) -> Result<()> {
        self.history.next_name = request.name_of_step();
        match request {
            Request::Look(view, palette) => self.look(view, *palette),
            Request::LookAlso(views) => self.look_also(views),
            Request::ToggleWater => self.toggle_water(),
            Request::ToggleIcons => self.toggle_icons(),
            Request::SetLook(look, exposure) => self.set_look(look, exposure),
            Request::SetTrails(length) => self.set_trails(length),
            Request::SetSpeed(speed) => self.playback.speed = speed,
            Request::SetHidden(is_hidden) => self.world.scheduler().set_in_background(is_hidden)?,
            Request::SetEngine(engine) => self.world.choose_engine(engine).await?,
            Request::FindExtent => self.events.push(Event::Extent(self.world.find_extent().await?)),
            Request::FindCells => {
                let cells = self.world.bounds_with_marks().await?;
                self.events.push(Event::Extent(cells.or(self.world.grid().finite_rect())));
            }
            Request::FindBounds => self.events.push(Event::Selected(self.world.bounds_with_marks().await?)),
            Request::FindColour(cell, shift) if self.world.rule().states() > 2 => {
                self.events.push(Event::State(self.world.state_at(cell, shift).await?.unwrap_or(0)));
            }
            Request::FindColour(cell, shift) => {
                self.events.extend(self.world.colour_at(cell, shift).await?.map(Event::Colour));
            }
            Request::FindVelocity(area) => self.find_velocity(area).await?,
            Request::SelectObject(cell, slack) => {
                self.events.push(Event::Selected(self.world.object_near(cell, slack).await?));
            }
            Request::FindOverlap(origin) => self.find_overlap(origin).await?,
            Request::Identify(area) => self.identify(area).await?,
            Request::SetComparing(role) => self.set_comparing(role),
            Request::Trace(what) => self.trace(what).await?,
            Request::TakeCensus(area) => self.take_census(area).await?,
            Request::FindObject { apgcode, area, after } => self.find_object(&apgcode, area, after).await?,

            Request::Start { limit } => self.start(limit).await?,
            Request::Stride(stride) if self.playback.add_step(stride) => {}
            Request::Stride(stride) => self.start(Some(stride)).await?,
            Request::GoTo(generation) => self.go_to(generation).await?,
            Request::Play(end) => self.play(end),
            Request::Pause => self.pause().await?,
            // One more generation would take it out of the phase of its steps.
            Request::Step if self.playback.is_endless() => self.pause().await?,
            Request::Step => self.step().await?,
            Request::StepBack if !self.history.has_run(&self.world) && self.history.can_undo() => {
                self.playback.stop();
                self.remark("The world is as its last edit left it. Undo goes further back.");
            }
            Request::StepBack => self.rewind(self.world.generation().saturating_sub(1)).await?,
            Request::Reset => self.reset().await?,
            Request::Unwind => self.unwind().await?,
            Request::Seek(generation) => self.seek(generation).await?,
            Request::Undo if self.history.can_undo() => self.undo().await?,
            Request::Redo if self.history.can_redo() => self.revise(History::redo).await?,
            Request::Undo | Request::Redo => self.playback.stop(),

            Request::Stroke(cells, ink) => self.stroke(cells, ink).await?,
            Request::Drag(area, by) => self.reshape_selection(area, Reshape::Move(by)).await?,
            Request::Click(cell) => self.click(cell).await?,
            Request::EndStroke => self.end_stroke(),
            Request::CancelStroke if self.edits.is_stroking => self.revise(History::cancel).await?,
            Request::CancelStroke => {}
            Request::ReshapeSelection(area, how) => {
                self.reshape_selection(area, how).await?;
                self.end_stroke();
            }
            Request::AdvanceOutside(area) => self.advance_outside(area).await?,
            Request::ShrinkSelection(area) => self.shrink_selection(area).await?,
            Request::Recolour(area) => self.recolour(area).await?,
            Request::Paint(area, gradient) => {
                self.check_in_one_piece(area)?;
                self.edit(Scope::World, async |world| world.paint(area, gradient, fastrand::u32(..)).await).await?;
                self.pen = None;
            }
            Request::Clear(area) => self.clear(area).await?,
            Request::ClearOutside(area) => self.clear_outside(area).await?,
            Request::RandomFill { area, density, gradient } => self.random_fill(area, density, gradient).await?,
            Request::SetGrid(grid) => self.set_grid(grid).await?,
            Request::SetRule(rule) => self.set_rule(rule).await?,
            Request::SetRuleOn(rule, grid) => self.set_rule_on(rule, grid, World::set_rule).await?,
            Request::SetColouring(colouring) => {
                let notice = self.edit(Scope::World, async |world| world.set_colouring(colouring).await).await?;
                self.pen = None;
                self.events.extend(notice.map(Event::Notice));
            }
            Request::SetGeneration(generation) => self.set_generation(generation).await?,
            Request::SetNotes(notes) => self.set_notes(notes).await?,
            Request::ToggleMarks => self.toggle_marks().await?,
            Request::ClearHistory(area) => self.clear_history(area).await?,
            Request::Mark(area) => self.mark(area).await?,
            Request::ReplaceState(cell, area) => self.replace_state(cell, area).await?,
            Request::SetState(state) => self.state = state,
            Request::SetColour(colour) => self.set_colour(colour).await?,
            Request::NewEmpty(options) => {
                self.new_empty(*options).await?;
                self.playback.stop();
            }
            Request::NewSoup(options) => self.new_soup(*options).await?,

            Request::Copy(area) => self.copy(area).await?,
            Request::Cut(area) => {
                self.copy(area).await?;
                self.clear(area).await?;
            }
            Request::Paste(origin, mode) => self.paste(origin, mode).await?,
            Request::ReshapeBuffer(how) => self.reshape_buffer(how).await?,
            Request::CopyBufferAsPicture => self.copy_buffer_as_picture()?,
            Request::SetBuffers(buffers) => self.buffers.take_if_newer(buffers),
            Request::LoadText(text) => _ = self.load_text(&text).await?,
            Request::Load(location) => self.load(&location).await?,
            Request::KeepBuffer { saved, name, description } => self.keep_buffer(&saved, &name, &description)?,

            Request::OpenText(text) => self.open_text(&text).await?,
            Request::OpenBuffer => self.open_buffer().await?,
            Request::Open(location, options) => self.open(&location, *options).await?,
            Request::OpenLink(link) => self.open_link(*link).await?,
            Request::Restore(draft) => self.restore(draft).await?,
            Request::Reopen(kept) => self.reopen(kept).await?,
            Request::Duplicate => self.duplicate().await?,
            Request::OpenCopy(copy) => self.open_copy(&copy).await?,
            Request::PrepareToQuit => self.prepare_to_quit().await,
            Request::ListDrafts => self.list_drafts().await,
            Request::DiscardDrafts => self.discard_drafts()?,
            Request::MakeLink(showing) => self.make_link(showing).await?,
            Request::Save { path, region } => self.save(&path, region).await?,
            Request::Export(export) => self.export(export).await?,
            Request::Record(path, size) => self.start_recording(path, size).await?,
            Request::RewindScript => self.rewind_script().await?,
            Request::AddWaypoint => self.add_waypoint().await?,
            Request::CopyCommand => self.copy_command().await?,
            Request::StopRecording => self.stop_recording()?,

            // A page runs no Python, and so is spared the code. Of a future, that holds only if its type is hidden.
            Request::BeginCalls | Request::Call(_) if IS_BROWSER => {}
            Request::BeginCalls => self.begin_calls().await?,
            Request::Call(call) => (Box::pin(self.answer(call)) as Pin<Box<dyn Future<Output = _>>>).await?,
            Request::EndCalls => self.end_calls(),
            Request::BreakOffCalls => {
                if self.caller.is_some() && self.edits.is_stroking {
                    self.set_draft_aside();
                }
                self.end_calls();
            }
        }
        Ok(())
    }

    fn take_notices(&mut self) {
        self.events.extend(self.world.scheduler().take_notices().into_iter().map(Event::Notice));
    }

    fn hints(&self) -> Hints {
        Hints { rule_folders: self.rule_folders.clone(), ..Hints::default() }
    }

    fn drawn_state(&self) -> u8 {
        // With two states there is none to choose.
        if self.world.rule().states() > 2 && self.state <= self.world.rule().last_state() { self.state } else { 1 }
    }

    fn tell(&mut self, notice: impl Into<String>) {
        self.events.push(Event::Notice(notice.into()));
    }

    fn remark(&mut self, remark: impl Into<String>) {
        self.events.push(Event::Remark(remark.into()));
    }

    /// Makes the present state the next to be undone.
    async fn push_undo(&mut self) -> Result<()> {
        self.take_up_pen().await?;
        let now = self.history.checkpoint_now(&mut self.world, Return::ByReplay).await?;
        self.history.push(now);
        Ok(())
    }

    async fn start(&mut self, limit: Option<u64>) -> Result<()> {
        self.push_undo().await?;
        self.playback.start(&self.world, limit);
        Ok(())
    }

    /// Runs without end, or to a generation at full speed.
    fn play(&mut self, end: Option<u64>) {
        self.playback.start(&self.world, end.map(|end| end.saturating_sub(self.world.generation())));
        if end.is_some() {
            self.playback.hurry(self.trail_length());
        }
    }

    async fn go_to(&mut self, generation: u64) -> Result<()> {
        if generation > self.world.generation() {
            self.push_undo().await?;
        } else if generation < self.world.generation() {
            // Trails need the generations just before it.
            self.rewind(generation.saturating_sub(self.trail_length())).await?;
            self.observe().await?;
        }
        if self.world.generation() > generation {
            self.tell(format!("The way back ends at generation {}.", grouped(self.world.generation().into())));
        }
        self.play(Some(generation));
        Ok(())
    }

    async fn pause(&mut self) -> Result<()> {
        let before = self.world.generation();
        // The overview may be behind.
        self.is_picture_stale = true;
        self.playback.pause(&mut self.world).await?;
        if self.world.generation() > before { self.observe().await } else { Ok(()) }
    }

    async fn step(&mut self) -> Result<()> {
        self.pause().await?;
        if !self.playback.is_finished(&self.world) {
            self.push_undo().await?;
            self.run_making_room(1).await?;
            self.playback.record(&self.world);
            self.observe().await?;
        }
        Ok(())
    }

    /// When memory runs out, some history is dropped so that the world can go on.
    async fn run_making_room(&mut self, generations: u64) -> Result<()> {
        let end = self.world.generation_after(generations)?;
        loop {
            match self.world.run_for(end - self.world.generation()).await {
                Err(Error::OutOfMemory(_)) if self.forget_some_history() => {}
                outcome => return outcome,
            }
        }
    }

    async fn checkpoint_before_batch(&mut self) -> Result<()> {
        if !self.has_undo {
            return self.keep_spare().await;
        }
        // A stroke is one edit, however many generations pass under it.
        if !self.edits.is_stroking {
            let how = if self.playback.take_due_checkpoint() { Return::AtOnce } else { Return::ByReplay };
            self.history.checkpoint_now(&mut self.world, how).await?;
        }
        Ok(())
    }

    /// Computes what is due at `now`, for no longer than a batch should take.
    async fn run_batch(&mut self, now: Instant) -> Result<()> {
        match self.checkpoint_before_batch().await {
            // The cancel is for a request that waits behind this batch.
            Err(Error::Interrupted) => return Ok(()),
            outcome => outcome?,
        }
        if self.is_paced_by_script() {
            return self.advance_script(now).await.or_else(|error| match error {
                Error::OutOfMemory(_) if self.forget_some_history() => Ok(()),
                Error::Interrupted => Ok(()),
                error => Err(error),
            });
        }
        let before = self.world.generation();
        let outcome = self.playback.advance(&mut self.world, now, &self.stop).await;
        self.is_picture_stale |= self.world.generation() > before;

        match outcome {
            // When memory runs out, some history is dropped so that the world can go on.
            Err(Error::OutOfMemory(_)) if self.forget_some_history() => Ok(()),
            Ok(()) if self.world.generation() > before => self.observe().await,
            outcome => outcome,
        }
    }
}
