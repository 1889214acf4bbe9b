//! The protocol between a front end and a session. All but Python's calls can be [sent as bytes](super::wire).
//!
//! The front end sends [`Message`]s, and numbers its requests. The session carries those out in order, and sends
//! [`Update`]s. Each has the session's present state, and replies that name the requests which they answer.

use std::path::PathBuf;
use std::sync::mpsc::Sender;

use glam::UVec2;
use teralife_core::colour::{Colouring, Rgb};
use teralife_core::error::Error;
use teralife_core::geometry::{Grid, Point, Rect};
use teralife_core::gradient::Gradient;
use teralife_core::pattern::Pattern;
use teralife_core::rule::Rule;
use teralife_engine::EngineKind;
use teralife_format::Notes;
use teralife_format::library::{Index, Location, Saved};
use teralife_render::view::{Look, Palette};
use teralife_world::{PasteMode, WorldOptions};

use super::{
    Answer, Buffers, Call, Comparing, Draft, Export, Frame, KeptWorld, Link, Local, Reshape, Showing, Speed, Study,
    Traced, Tracking, View, WorldCopy,
};

/// A front end numbers its requests upwards from 2. Opening the session counts as request 1.
pub type RequestId = u64;

/// What goes to a session.
#[derive(serde::Serialize, serde::Deserialize)]
pub enum Message {
    Request(RequestId, Request),
    /// The front end has taken the last update, and is ready for a new picture.
    UpdateTaken,
    /// Breaks off the request that is under way. It does not wait its turn, and nor does the next.
    Cancel,
    WithdrawCancel,
    /// A call whose answer goes straight back to the script, and does not wait for a frame.
    #[serde(skip)]
    Call(Call, Sender<Result<Answer, Error>>),
}

/// What comes from a session.
#[derive(serde::Serialize, serde::Deserialize)]
pub enum News {
    Update(Box<Update>),
    Ended,
}

/// A front end that falls behind gets only the newest frame, but every reply.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Update {
    pub frame: Frame,
    pub replies: Vec<Reply>,
    /// The last request that had been carried out when the frame was made.
    pub answered: RequestId,
    /// The same for the frame's picture, which can be older.
    pub pictured: RequestId,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Reply {
    /// The request that it answers. What happens as the world runs answers none.
    pub to: Option<RequestId>,
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Request {
    /// Sets what the pictures show.
    Look(View, Box<Palette>),
    /// Asks for a picture of each of these views too, without water or trails.
    LookAlso(Vec<View>),
    ToggleWater,
    ToggleIcons,
    /// It comes with the gain of the exposure, unless that is to be automatic.
    SetLook(Look, Option<f64>),
    /// Sets their length in generations, or turns them off with 0.
    SetTrails(u32),
    SetSpeed(Speed),
    /// While nobody sees the world, it runs on the time that nothing else wants.
    SetHidden(bool),
    /// Moves the world to this engine, and keeps it and the worlds to come there.
    SetEngine(EngineKind),
    FindExtent,
    /// The same, but a bounded grid counts only if it is empty.
    FindCells,
    FindBounds,
    /// Finds the colour or the state of the square of 2^this cells a side around a cell.
    FindColour(Point, u32),
    FindVelocity(Rect),
    /// Selects the object that has a cell within this distance of that one, or else nothing.
    SelectObject(Point, i64),
    /// Finds the cells of the buffer that would fall on live ones, if its origin were here.
    FindOverlap(Point),
    /// Identifies an area, or the whole world.
    Identify(Option<Rect>),
    TakeCensus(Option<Rect>),
    /// Finds the reaction that has made an object, and goes to its generation.
    Trace(Traced),
    SetComparing(Comparing),
    /// Finds the next such object in reading order after a cell, or else the first, within any area.
    FindObject {
        apgcode: String,
        area: Option<Rect>,
        after: Option<Point>,
    },

    Start {
        limit: Option<u64>,
    },
    /// Runs to a generation at full speed, or goes back to it.
    GoTo(u64),
    /// Runs a new world without end, or to a generation at full speed. Undo takes that back together with the world.
    Play(Option<u64>),
    /// Stops at the end of a step, unless that is far off.
    Pause,
    /// Goes on by a generation, or only stops a run that has no end.
    Step,
    /// Goes on by a step of so many generations. A step that is under way is finished first.
    Stride(u64),
    StepBack,
    /// See `History::reset`.
    Reset,
    /// See `History::unwind`.
    Unwind,
    /// Goes to a generation of the timeline, as a piece of a drag along it. The pieces up to `EndStroke` are undone as one.
    Seek(u64),
    Undo,
    Redo,

    /// A piece of a line. The pieces up to `EndStroke` are undone as one.
    Stroke(Pattern, Ink),
    /// A piece of a drag, which moves a selection by so much. It too ends with `EndStroke`.
    Drag(Rect, Point),
    /// The stroke was a click on this cell. If it drew nothing, because the cell was alive, the cell dies.
    Click(Point),
    EndStroke,
    /// Ends a stroke, and takes back its pieces.
    CancelStroke,
    ReshapeSelection(Rect, Reshape),
    /// Advances all but the selection by a generation, as if that were not there.
    AdvanceOutside(Rect),
    ShrinkSelection(Rect),
    Recolour(Rect),
    /// Colours an area, or the world, from a palette.
    Paint(Option<Rect>, Gradient),
    Clear(Rect),
    ClearOutside(Rect),
    RandomFill {
        area: Rect,
        density: f64,
        gradient: Option<Gradient>,
    },
    SetGrid(Grid),
    SetRule(Rule),
    SetRuleOn(Rule, Grid),
    SetColouring(Colouring),
    /// Gives the world as it is another generation's number.
    SetGeneration(u64),
    SetNotes(Notes),
    /// Changes between a two-state rule and its `History` form.
    ToggleMarks,
    /// Erases the trails that a rule with marks has left, in an area or everywhere.
    ClearHistory(Option<Rect>),
    /// Marks the live cells, or if all of them are marked, takes the marks off.
    Mark(Rect),
    /// Gives the state to draw in to all cells like this one, in an area or else everywhere.
    ReplaceState(Point, Option<Rect>),
    /// Sets the state to draw in.
    SetState(u8),
    /// Sets the colour to draw in. A scheme that has no use for it gives way to `rgb`. It is no edit.
    SetColour(Rgb),
    NewEmpty(Box<WorldOptions>),
    NewSoup(Box<WorldOptions>),

    Copy(Rect),
    Cut(Rect),
    /// Pastes the buffer, with its origin here.
    Paste(Point, PasteMode),
    ReshapeBuffer(Reshape),
    CopyBufferAsPicture,
    /// Takes over what another session's `Event::Buffers` has brought.
    SetBuffers(Buffers),
    /// Loads the clipboard's text into the buffer.
    LoadText(String),
    /// A pattern goes into the buffer, and an index comes back as an event.
    Load(Location),
    KeepBuffer {
        saved: Saved,
        name: String,
        description: String,
    },

    OpenBuffer,
    /// Loads the clipboard's text into the buffer, and makes a world of it.
    OpenText(String),
    /// The options beat what the file says.
    Open(Location, Box<WorldOptions>),
    OpenLink(Box<Link>),
    /// Makes a world of edits that were not saved.
    Restore(Draft),
    /// Brings back the world that an earlier run has kept.
    Reopen(KeptWorld),
    /// Asks for an `Event::Duplicated`.
    Duplicate,
    OpenCopy(Local<WorldCopy>),
    /// Pauses, and returns once the unsaved edits are on the disk, or `Frame::keeps_edits` says that they cannot be.
    PrepareToQuit,
    /// Brings `Frame::drafts` up to date with what other sessions have left or taken.
    ListDrafts,
    /// Removes those that `Frame::drafts` lists.
    DiscardDrafts,
    /// The session fills in the generation.
    MakeLink(Showing),
    /// Saves in the format that the name asks for. A PNG shows the region, if there is one.
    Save {
        path: PathBuf,
        region: Option<Rect>,
    },
    Export(Export),
    /// From now on, each step adds a frame of what is in view to this film, by default in the view's size.
    Record(PathBuf, Option<UVec2>),
    StopRecording,
    /// Takes the world to where its script is first seen.
    RewindScript,
    /// Adds the view to the script in the comments.
    AddWaypoint,
    /// Puts a command on the clipboard that draws the view.
    CopyCommand,

    /// A Python script takes over the world, until `EndCalls`.
    BeginCalls,
    EndCalls,
    /// The same where there will be no Undo. Any unsaved edits from before the script stay among the unsaved worlds.
    BreakOffCalls,
    /// Asks for an `Event::Answer`. A variant that is skipped must be the last, or serde misnumbers the others.
    #[serde(skip)]
    Call(Call),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Ink {
    Draw,
    Erase,
    /// Erases if the stroke begins on a cell in the state that is drawn, and else draws.
    Toggle,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub enum Event {
    Failed(Error),
    Notice(String),
    /// It says only that something went as asked, so it need not stay in view.
    Remark(String),
    /// The world is now a file's, or the first, and has this extent.
    Opened(Option<Rect>),
    /// The world is now a new empty one or soup, and has this extent.
    Created(Option<Rect>),
    Extent(Option<Rect>),
    Selected(Option<Rect>),
    Overlap(Vec<Point>),
    /// The buffer has changed, and other sessions should have it too.
    Buffers(Buffers),
    Duplicated(Local<WorldCopy>),
    /// The user has gone back past the edits in this draft on purpose.
    SetAside(Draft),
    Colour(Rgb),
    /// What is found in place of a colour under a rule of many states.
    State(u8),
    /// How to follow what is in an area.
    Moving(Rect, Tracking),
    Studied(Study),
    /// The box around the object that was asked for.
    FoundObject(Rect),
    /// The world was read from this file, or saved in it.
    Filed(PathBuf),
    Index(Index),
    Clipboard(String),
    /// The fragment of an address.
    Link(String),
    /// What was pasted is meant for this rule, which is not the world's.
    OtherRule(Rule),
    /// Nothing was pasted, because the cells have states that only this rule has.
    NeedsRule(Rule),
    /// What was loaded was a rule file, and no pattern. It has the rule, unless the world has taken that.
    InstalledRule(Option<Rule>),
    SavedPatternsChanged,
    #[serde(skip)]
    Answer(Answer),
}

/// What a user who waits for a request is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Activity {
    Loading,
    Saving,
    #[strum(to_string = "Going back")]
    Replaying,
    Identifying,
    Counting,
    Tracing,
    Working,
    Stepping,
    Stopping,
}

impl Activity {
    /// A generation is computed whole.
    pub fn can_be_cancelled(self) -> bool {
        !matches!(self, Self::Stepping | Self::Stopping)
    }
}

impl Request {
    /// What Undo calls it, after "the".
    pub(super) fn name_of_step(&self) -> Option<&'static str> {
        Some(match self {
            Self::Start { .. } => "run",
            Self::Step | Self::Stride(_) => "step",
            Self::StepBack => "step back",
            Self::Reset => "reset",
            Self::GoTo(_) | Self::Seek(_) | Self::Trace(_) | Self::RewindScript => "change of generation",
            Self::Stroke(..) | Self::Click(_) => "drawing",
            Self::Drag(..) | Self::ReshapeSelection(_, Reshape::Move(_)) => "move",
            Self::ReshapeSelection(_, Reshape::Transform(_)) => "turn or flip",
            Self::ReshapeSelection(_, Reshape::Advance) | Self::AdvanceOutside(_) => "advance",
            Self::Recolour(_) | Self::Paint(..) | Self::SetColouring(_) => "colouring",
            Self::Clear(_) | Self::ClearOutside(_) | Self::ClearHistory(_) => "clearing",
            Self::RandomFill { .. } => "random fill",
            Self::SetGrid(_) => "change of grid",
            Self::SetRule(_) | Self::SetRuleOn(..) | Self::ToggleMarks => "change of rule",
            Self::SetGeneration(_) => "renumbering",
            Self::SetNotes(_) | Self::AddWaypoint => "comments",
            Self::Mark(_) => "marking",
            Self::ReplaceState(..) => "replacement",
            Self::Cut(_) => "cut",
            Self::Paste(..) => "paste",
            Self::NewEmpty(_) | Self::NewSoup(_) => "new world",
            Self::OpenBuffer | Self::OpenText(_) | Self::Open(..) | Self::OpenLink(_) | Self::Restore(_) => "opening",
            Self::BeginCalls | Self::Call(_) => "script",
            _ => return None,
        })
    }

    /// Gives nothing for those that a front end can show as done at once.
    pub fn activity(&self) -> Option<Activity> {
        Some(match self {
            Self::Look(..)
            | Self::LookAlso(_)
            | Self::ToggleWater
            | Self::ToggleIcons
            | Self::SetLook(..)
            | Self::SetComparing(_)
            | Self::SetTrails(_)
            | Self::SetSpeed(_)
            | Self::SetHidden(_)
            | Self::SetState(_)
            | Self::SetBuffers(_)
            | Self::ListDrafts
            | Self::FindOverlap(_)
            | Self::Stroke(..)
            | Self::Click(_)
            | Self::EndStroke => return None,
            Self::FindVelocity(_) | Self::Identify(_) => Activity::Identifying,
            Self::TakeCensus(_) | Self::FindObject { .. } => Activity::Counting,
            Self::Trace(_) => Activity::Tracing,
            Self::Pause => Activity::Stopping,
            Self::Start { .. } | Self::Play(_) | Self::Step | Self::Stride(_) => Activity::Stepping,
            Self::StepBack
            | Self::Reset
            | Self::Unwind
            | Self::Seek(_)
            | Self::Undo
            | Self::Redo
            | Self::RewindScript => Activity::Replaying,
            Self::LoadText(_)
            | Self::Load(_)
            | Self::OpenBuffer
            | Self::OpenText(_)
            | Self::Open(..)
            | Self::OpenLink(_)
            | Self::OpenCopy(_)
            | Self::Reopen(_)
            | Self::Restore(_) => Activity::Loading,
            Self::KeepBuffer { .. }
            | Self::Save { .. }
            | Self::Export(_)
            | Self::StopRecording
            | Self::PrepareToQuit => Activity::Saving,
            _ => Activity::Working,
        })
    }
}
