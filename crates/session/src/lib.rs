//! A world in use: with its history, its playback and its picture, in the one loop that runs it.
//!
//! The loop takes turns. In each it carries out a `Command` or computes a batch of generations, and then
//! lets its `FrontEnd` look at the result. `teralife run` is such a front end. The window and the terminal
//! are on another thread, and reach the loop through a `Handle`.

mod buffer;
mod command;
mod edit;
mod files;
mod filming;
mod frame;
mod handle;
mod link;
mod overview;
mod playback;
mod selection;
mod sharing;
mod sight;
mod study;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use buffer::Buffer;
pub use command::{Activity, Command, Event, Ink};
pub use filming::{Export, Subject};
pub use frame::{Frame, Picture};
pub use handle::{Busy, Handle, Serial};
pub use link::{Link, Showing};
pub use playback::{Playback, Rates, Speed};
pub use selection::Reshape;
pub use sight::{Sight, Tracking};
pub use study::{Findings, Study};
use web_time::Instant;

use self::edit::Scope;
use self::overview::Overview;
use self::selection::Carried;
use teralife_core::count::grouped;
use teralife_core::error::{Error, Result};
use teralife_core::task::Stop;
use teralife_format::{Hints, RuleFolders};
use teralife_render::export::Animation;
use teralife_render::view::Renderer;
use teralife_world::{History, Return, World, WorldOptions};

/// A checkpoint is taken at each edit, so more than this would make editing slow.
const MOST_HISTORY: u64 = 1 << 30;

/// What the loop does next.
pub enum Turn {
    Command(Command),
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
    pub sight: Sight,
    /// Ends a batch early.
    pub stop: Stop,
    /// What has happened that the front end has yet to hear of.
    pub events: Vec<Event>,
    /// For the patterns that are opened later.
    pub rule_folders: RuleFolders,
    /// The state to draw in, as far as the rule has it.
    state: u8,
    history: History,
    buffer: Option<Arc<Buffer>>,
    /// For what a file that is opened later leaves unsaid.
    settings: WorldOptions,
    edits: edit::Edits,
    carried: Option<Carried>,
    recording: Option<Animation>,
    overview: Option<Overview>,
    /// Whether the last picture no longer shows what is in sight.
    is_picture_stale: bool,
}

impl Session {
    /// Paused, with nothing in sight, and with no memory for a history.
    pub fn new(world: World, renderer: Renderer) -> Self {
        Self {
            history: History::new(world.task().ledger.part(0)),
            world,
            renderer,
            playback: Playback::default(),
            sight: Sight::Nothing,
            stop: Stop::default(),
            events: Vec::new(),
            rule_folders: RuleFolders::default(),
            state: 1,
            buffer: None,
            settings: WorldOptions::default(),
            edits: edit::Edits::default(),
            carried: None,
            recording: None,
            overview: None,
            is_picture_stale: true,
        }
    }

    /// The same with a history and an overview, and with a first event that tells of the world.
    pub async fn for_editing(world: World, renderer: Renderer, settings: WorldOptions) -> Result<Self> {
        let ledger = &world.task().ledger;
        let history = History::new(ledger.part(MOST_HISTORY.min(ledger.limit() / 2)));
        let mut session = Self { history, settings, overview: Some(Overview::default()), ..Self::new(world, renderer) };
        session.playback.record(&session.world);
        session.events.push(Event::Opened(session.world.find_extent().await?));
        session.events.extend(session.world.scheduler().take_notices().into_iter().map(Event::Notice));
        Ok(session)
    }

    pub async fn run(&mut self, front_end: &mut impl FrontEnd) -> Result<()> {
        loop {
            let outcome = match front_end.next_turn(self).await {
                Turn::Command(command) => self.execute(command).await,
                Turn::Batch => self.run_batch(Instant::now()).await.inspect_err(|_| self.playback.stop()),
                Turn::Pass => Ok(()),
                Turn::End => return Ok(()),
            };
            front_end.after_turn(self, outcome).await?;
        }
    }

    /// A command that fails, or is cancelled, leaves the world as it was. The exceptions are where two worlds
    /// do not fit in memory: see `History::go_in_place` and `new_soup`.
    pub async fn execute(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Look(sight, palette) => self.look(sight, palette),
            Command::ToggleWater => self.toggle_water(),
            Command::SetTrails(length) => self.set_trails(length),
            Command::SetSpeed(speed) => self.playback.speed = speed,
            Command::FindExtent => self.events.push(Event::Extent(self.world.find_extent().await?)),
            Command::FindBounds => self.events.push(Event::Selected(self.world.bounds_with_marks().await?)),
            Command::FindColour(cell, shift) if self.world.rule().states() > 2 => {
                self.events.extend(self.world.state_at(cell, shift).await?.map(Event::State));
            }
            Command::FindColour(cell, shift) => {
                self.events.extend(self.world.colour_at(cell, shift).await?.map(Event::Colour));
            }
            Command::FindVelocity(area) => self.find_velocity(area).await?,
            Command::Identify(area) => self.identify(area).await?,
            Command::TakeCensus(area) => self.take_census(area).await?,

            Command::Start { limit } => self.start(limit).await?,
            Command::GoTo(generation) => self.go_to(generation).await?,
            Command::Pause => {
                self.playback.stop();
                // The overview may be behind.
                self.is_picture_stale = true;
            }
            Command::Step => self.step().await?,
            Command::StepBack => self.rewind(self.world.generation().saturating_sub(1)).await?,
            Command::Reset => self.rewind(0).await?,
            Command::Undo if self.history.can_undo() => self.revise(History::undo).await?,
            Command::Redo if self.history.can_redo() => self.revise(History::redo).await?,
            Command::Undo | Command::Redo => self.playback.stop(),

            Command::Stroke(cells, ink) => self.stroke(cells, ink).await?,
            Command::Drag(area, by) => self.reshape_selection(area, Reshape::Move(by)).await?,
            Command::Click(cell) => self.click(cell).await?,
            Command::EndStroke => self.end_stroke(),
            Command::ReshapeSelection(area, how) => {
                self.reshape_selection(area, how).await?;
                self.end_stroke();
            }
            Command::ShrinkSelection(area) => self.shrink_selection(area).await?,
            Command::Recolour(area) => self.recolour(area).await?,
            Command::Clear(area) => self.clear(area).await?,
            Command::ClearOutside(area) => {
                self.edit(Scope::World, async |world| world.clear_outside(area).await).await?;
            }
            Command::RandomFill { area, density, gradient } => self.random_fill(area, density, gradient).await?,
            Command::SetGrid(grid) => self.set_grid(grid).await?,
            Command::SetRule(rule) => {
                let notice = self.edit(Scope::World, async |world| world.set_rule(rule).await).await?;
                self.events.extend(notice.map(Event::Notice));
            }
            Command::SetColouring(colouring) => {
                let notice = self.edit(Scope::World, async |world| world.set_colouring(colouring).await).await?;
                self.events.extend(notice.map(Event::Notice));
            }
            Command::SetState(state) => self.state = state,
            Command::NewEmpty(options) => {
                self.new_empty(*options).await?;
                self.playback.stop();
            }
            Command::NewSoup(options) => self.new_soup(*options).await?,

            Command::Copy(area) => self.copy(area).await?,
            Command::Cut(area) => {
                self.copy(area).await?;
                self.clear(area).await?;
            }
            Command::Paste(origin, mode) => self.paste(origin, mode).await?,
            Command::ReshapeBuffer(how) => self.reshape_buffer(how).await?,
            Command::CopyBufferAsPicture => self.copy_buffer_as_picture()?,
            Command::LoadText(text) => self.load_text(&text)?,
            Command::Load(location) => self.load(&location)?,
            Command::KeepBuffer { saved, name, description } => self.keep_buffer(&saved, &name, &description)?,

            Command::OpenBuffer => self.open_buffer().await?,
            Command::Open(location, options) => self.open(&location, *options).await?,
            Command::OpenLink(link) => self.open_link(*link).await?,
            Command::MakeLink(showing) => self.make_link(showing).await?,
            Command::Save { path, region } => self.save(&path, region).await?,
            Command::Export(export) => self.export(export).await?,
            Command::Record(path) => self.start_recording(&path).await?,
            Command::StopRecording => self.stop_recording()?,
        }
        Ok(())
    }

    fn hints(&self) -> Hints {
        Hints { rule_folders: self.rule_folders.clone(), ..Hints::default() }
    }

    fn drawn_state(&self) -> u8 {
        if self.state <= self.world.rule().last_state() { self.state.max(1) } else { 1 }
    }

    fn tell(&mut self, notice: impl Into<String>) {
        self.events.push(Event::Notice(notice.into()));
    }

    /// Makes the present state the next to be undone.
    async fn mark(&mut self) -> Result<()> {
        let now = self.history.checkpoint_now(&mut self.world, Return::ByReplay).await?;
        self.history.push(now);
        Ok(())
    }

    async fn start(&mut self, limit: Option<u64>) -> Result<()> {
        self.mark().await?;
        self.playback.start(&self.world, limit);
        Ok(())
    }

    async fn go_to(&mut self, generation: u64) -> Result<()> {
        if generation > self.world.generation() {
            self.start(Some(generation - self.world.generation())).await?;
            self.playback.hurry();
            return Ok(());
        }
        self.playback.stop();
        if generation < self.world.generation() {
            self.rewind(generation).await?;
        }
        if self.world.generation() > generation {
            self.tell(format!("The way back ends at generation {}.", grouped(self.world.generation().into())));
        }
        Ok(())
    }

    async fn step(&mut self) -> Result<()> {
        self.playback.stop();
        if !self.playback.is_finished(&self.world) {
            self.mark().await?;
            loop {
                match self.world.run_for(1).await {
                    Err(Error::OutOfMemory(_)) if self.history.forget_farthest() => {}
                    outcome => break outcome?,
                }
            }
            self.playback.record(&self.world);
            self.observe().await?;
        }
        Ok(())
    }

    /// Computes what is due at `now`, for no longer than a batch should take.
    async fn run_batch(&mut self, now: Instant) -> Result<()> {
        // A stroke is one edit, however many generations pass under it.
        if !self.edits.is_stroking {
            let how = if self.playback.take_due_checkpoint() { Return::AtOnce } else { Return::ByReplay };
            match self.history.checkpoint_now(&mut self.world, how).await {
                // The cancel is for a command that waits behind this batch.
                Err(Error::Interrupted) => return Ok(()),
                outcome => outcome?,
            };
        }
        let before = self.world.generation();
        let outcome = self.playback.advance(&mut self.world, now, &self.stop).await;
        self.is_picture_stale |= self.world.generation() > before;
        self.events.extend(self.world.scheduler().take_notices().into_iter().map(Event::Notice));
        match outcome {
            // The world matters more than the way back.
            Err(Error::OutOfMemory(_)) if self.history.forget_farthest() => Ok(()),
            Ok(()) if self.world.generation() > before => self.observe().await,
            outcome => outcome,
        }
    }
}
