//! Everything that the user can ask of the editor.

use std::path::PathBuf;

use glam::{IVec2, UVec2};
use teralife_core::colour::{Rgb, Scheme};
use teralife_core::geometry::{Grid, GridSize, Point, Rect};
use teralife_core::gradient::Gradient;
use teralife_core::symmetry::Symmetry;
use teralife_format::library::Location;
use teralife_session::{Draft, Request, Reshape};
use teralife_world::PasteMode;

use super::{Brush, Scene, Stroke, Tool};

/// Most commands need what only the editor knows, such as the selection, to become requests.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// A request that goes to the session as it is, in its turn.
    Send(Request),
    ToggleRun,
    Start,
    /// Runs for one step of the present speed.
    Stride,
    /// Lets go of the timeline.
    EndSeek,
    Faster,
    Slower,
    /// How many generations a run lasts.
    /// Names its tab. With no text that goes by its file again.
    Rename(String),
    SetLimit(Option<u64>),
    SetDelay(u16),
    SetStride(u64),

    View(ViewCommand),
    Fit,
    FitSelection,
    /// The selection, or else all the cells.
    ToggleFollow,
    /// Plays the script from its start.
    PlayScript,
    /// The same into a film, of this size or the view's.
    FilmScript(PathBuf, Option<UVec2>),
    DismissMessage,

    SetTool(Tool),
    NextTool,
    SetBrush(Brush),
    Stroke(Stroke),

    /// Lets Undo bring back the selection as it is now.
    NoteSelection,
    Select(Option<Rect>),
    /// Cancels what the user is waiting for, or else drops a floating paste, or else the selection.
    Escape,
    /// Drops the selection, and nothing else.
    SelectNothing,
    /// Moves a floating paste by a cell, or else the selection, or else pans.
    Nudge(IVec2),
    /// A floating paste, or else the selection.
    Move(Point),
    /// A floating paste, or else the selection, or else the buffer.
    Reshape(Reshape),
    /// Takes the selection's corner to this cell, as a piece of a stroke.
    DragTo(Point),
    AdvanceOutside,
    Shrink,
    Recolour,
    Clear,
    ClearOutside,
    Mark,
    /// Gives the state to draw in to all cells like the one under the pointer.
    ReplaceState,
    /// The selection's, or else the world's.
    ClearHistory,
    /// The selection, or else the world.
    Identify,
    TakeCensus,
    /// Traces the selected object.
    Trace,
    /// The next with this apgcode after the selection, in what the last census was of.
    FindObject(String),

    Cut,
    Copy,
    /// Pastes at the selection, or else floats the buffer under the cursor.
    Paste,
    PasteText(String),
    /// Takes a floating paste to the selection, if there is one.
    FloatToSelection,
    /// Puts a floating paste down where it is.
    Land,
    /// Pastes the buffer as the pointer would hold it at this cell.
    PasteAt(Point, PasteMode),
    SetPasteMode(PasteMode),
    NextPasteMode,
    NextPasteLocation,

    /// Enters the index at this place of the present one.
    EnterIndex(usize),
    LeaveIndex,
    /// Lists the user's folders anew.
    ListFolders,
    /// Lists a folder of patterns among the indexes from now on.
    AddFolder(PathBuf),
    RemoveFolder(PathBuf),
    SavePattern {
        name: String,
        description: String,
    },
    DeleteSaved(String),
    ExportSaved(PathBuf),

    /// Sets the size of the grid, or in an open world of the soups to come.
    SetSize(GridSize),
    /// See `RuleFolders::typed_rule`. The world gets the grid, if the text has none.
    SetRule(String, Option<Grid>),
    SetScheme(Scheme),
    /// Sets the colour to draw in.
    SetColour(Rgb),
    /// The one so many after the present one, going round.
    CycleState(i32),
    SetDensity(f64),
    /// Sets the palette for the soups to come.
    SetGradient(Option<Gradient>),
    /// Gives that palette to the selection or the world, or to the rule's dying states.
    ApplyPalette,
    SetSymmetry(Symmetry),
    /// Replaces the world with the soup of this seed.
    SoupOf(u64),
    CopySeed,
    New,
    RandomFill,
    Show(&'static Scene),
    Open(Location),
    /// The fragment of an address.
    OpenLink(String),
    CopyLink,
    /// Saves in the format that the name asks for. A PNG shows the selection, if there is one.
    Save(PathBuf),
    /// Runs this Python script, or else the last one.
    RunScript(Option<PathBuf>),
    /// Runs the script that is on the clipboard.
    RunText(String),
    RestoreInTab(Draft),
    /// Asks for a duplicate, to be stacked on the world.
    WhatIf,
    /// Brings back the world that its tab had in an earlier run.
    Reopen,
    /// Closes its tab.
    Close,
}

impl Command {
    pub(super) fn is_drawing(&self) -> bool {
        matches!(self, Self::Stroke(_) | Self::Send(Request::Click(_) | Request::EndStroke | Request::CancelStroke))
    }

    /// Whether the user may give it while a script runs.
    pub fn changes_no_world(&self) -> bool {
        use Request::{SetLook, SetState, SetTrails, ToggleIcons, ToggleWater};
        matches!(
            self,
            Self::View(_)
                | Self::Fit
                | Self::FitSelection
                | Self::DismissMessage
                | Self::SetTool(_)
                | Self::NextTool
                | Self::ListFolders
                | Self::CycleState(_)
                | Self::Send(SetState(_) | SetLook(..) | SetTrails(_) | ToggleIcons | ToggleWater)
        )
    }

    pub(super) fn moves_in_time(&self) -> bool {
        use Request::{GoTo, Pause, Redo, Reset, Seek, Step, StepBack, Undo};
        matches!(
            self,
            Self::ToggleRun
                | Self::Start
                | Self::Stride
                | Self::EndSeek
                | Self::Send(Pause | Step | StepBack | Reset | Undo | Redo | GoTo(_) | Seek(_))
        )
    }

    /// A move is among these, because that of a selection with no cells is no edit.
    pub(super) fn may_change_selection(&self) -> bool {
        matches!(
            self,
            Self::NoteSelection
                | Self::Escape
                | Self::SelectNothing
                | Self::Shrink
                | Self::Move(_)
                | Self::Reshape(_)
                | Self::ToggleFollow
                | Self::FindObject(_)
                | Self::Trace
                | Self::RunScript(_)
                | Self::RunText(_)
                | Self::Send(Request::FindBounds)
        )
    }

    pub(super) fn replaces_world(&self) -> bool {
        use Request::{OpenBuffer, OpenText, Restore};
        matches!(
            self,
            Self::New
                | Self::SoupOf(_)
                | Self::Open(_)
                | Self::OpenLink(_)
                | Self::Show(_)
                | Self::Send(OpenBuffer | OpenText(_) | Restore(_))
        )
    }
}

/// What changes only the view, and so never waits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ViewCommand {
    /// Pans by presses of the arrows.
    Pan(IVec2),
    PanByPixels(IVec2),
    /// Zooms by powers of two.
    Zoom(i32),
    /// Zooms by a factor, keeping what is under this pixel there.
    ZoomAt(f64, IVec2),
    /// Sets the scale, in pixels a cell.
    SetScale(f64),
    LookAt(Point),
    /// Looks at the cell that is so far from the user's origin.
    GoToCell(Point),
    /// Counts cells from the one under the pointer, or else from the selection's corner or the middle of the view.
    SetOrigin,
    RestoreOrigin,
    /// Sets the degrees by which the world is turned clockwise.
    SetAngle(f64),
    Turn(f64),
    SetGround(Rgb),
    ToggleAutoFit,
    ToggleLines,
    ToggleOverview,
    SetStateColour(u8, Rgb),
    ForgetStateColours,
    ToggleDark,
    /// Lets each world's scheme choose between light and dark again.
    ForgetTheme,
}
