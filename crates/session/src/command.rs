//! What a session can be asked, and what it tells.

use std::path::PathBuf;

use super::{Export, Link, Reshape, Showing, Sight, Speed, Study, Tracking};
use teralife_core::colour::{Colouring, Rgb};
use teralife_core::error::Error;
use teralife_core::geometry::{Grid, Point, Rect};
use teralife_core::gradient::Gradient;
use teralife_core::pattern::Pattern;
use teralife_core::rule::Rule;
use teralife_format::library::{Index, Location, Saved};
use teralife_render::view::Palette;
use teralife_world::{PasteMode, WorldOptions};

pub enum Command {
    /// Sets what the pictures show.
    Look(Sight, Palette),
    ToggleWater,
    /// In generations, or 0 for none.
    SetTrails(u32),
    SetSpeed(Speed),
    FindExtent,
    FindBounds,
    /// Of the square of 2^this cells a side around a cell.
    FindColour(Point, u32),
    FindVelocity(Rect),
    /// Of an area, or of the whole world.
    Identify(Option<Rect>),
    TakeCensus(Option<Rect>),

    Start {
        limit: Option<u64>,
    },
    /// Runs to a generation at full speed, or goes back to it.
    GoTo(u64),
    Pause,
    Step,
    StepBack,
    /// Back to the last edit.
    Reset,
    Undo,
    Redo,

    /// A piece of a line. The pieces up to `EndStroke` are undone as one.
    Stroke(Pattern, Ink),
    /// A piece of a drag, which moves a selection by so much. It too ends with `EndStroke`.
    Drag(Rect, Point),
    /// The stroke was a click on this cell. If it drew nothing, because the cell was alive, the cell dies.
    Click(Point),
    EndStroke,
    ReshapeSelection(Rect, Reshape),
    ShrinkSelection(Rect),
    Recolour(Rect),
    Clear(Rect),
    ClearOutside(Rect),
    RandomFill {
        area: Rect,
        density: f64,
        gradient: Option<Gradient>,
    },
    SetGrid(Grid),
    SetRule(Rule),
    SetColouring(Colouring),
    /// To draw in.
    SetState(u8),
    NewEmpty(Box<WorldOptions>),
    NewSoup(Box<WorldOptions>),

    Copy(Rect),
    Cut(Rect),
    /// The buffer, with its origin here.
    Paste(Point, PasteMode),
    ReshapeBuffer(Reshape),
    CopyBufferAsPicture,
    /// Into the buffer, from the clipboard.
    LoadText(String),
    /// A pattern goes into the buffer, and an index comes back as an event.
    Load(Location),
    KeepBuffer {
        saved: Saved,
        name: String,
        description: String,
    },

    OpenBuffer,
    /// The options beat what the file says.
    Open(Location, Box<WorldOptions>),
    OpenLink(Box<Link>),
    /// The session knows the generation.
    MakeLink(Showing),
    /// In the format that the name asks for. A PNG shows the region, if there is one.
    Save {
        path: PathBuf,
        region: Option<Rect>,
    },
    Export(Export),
    /// From now on, each step adds a frame of what is in sight to this film.
    Record(PathBuf),
    StopRecording,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Draw,
    Erase,
}

pub enum Event {
    Failed(Error),
    Notice(String),
    /// The world is a file's, or the first. With its extent.
    Opened(Option<Rect>),
    /// The world is a new empty one or soup. With its extent.
    Created(Option<Rect>),
    Extent(Option<Rect>),
    Selected(Option<Rect>),
    Colour(Rgb),
    /// What is found in place of a colour under a rule of many states.
    State(u8),
    /// How to follow what is in an area.
    Moving(Rect, Tracking),
    Studied(Study),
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
    SavedPatternsChanged,
}

/// What a user who waits for a command is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Activity {
    Loading,
    Saving,
    #[strum(to_string = "Going back")]
    Replaying,
    Identifying,
    Counting,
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

impl Command {
    /// Nothing for those that a front end can show as done at once.
    pub fn activity(&self) -> Option<Activity> {
        Some(match self {
            Self::Look(..)
            | Self::ToggleWater
            | Self::SetTrails(_)
            | Self::SetSpeed(_)
            | Self::SetState(_)
            | Self::Stroke(..)
            | Self::Click(_)
            | Self::EndStroke => return None,
            Self::FindVelocity(_) | Self::Identify(_) => Activity::Identifying,
            Self::TakeCensus(_) => Activity::Counting,
            Self::Pause => Activity::Stopping,
            Self::Start { .. } | Self::Step => Activity::Stepping,
            Self::StepBack | Self::Reset | Self::Undo | Self::Redo => Activity::Replaying,
            Self::LoadText(_) | Self::Load(_) | Self::OpenBuffer | Self::Open(..) | Self::OpenLink(_) => {
                Activity::Loading
            }
            Self::KeepBuffer { .. } | Self::Save { .. } | Self::Export(_) | Self::StopRecording => Activity::Saving,
            _ => Activity::Working,
        })
    }
}
