//! Everything that the user can ask of the editor.

use std::path::PathBuf;

use glam::IVec2;

use super::{Brush, Scene, Stroke, Tool};
use teralife_core::colour::{Rgb, Scheme};
use teralife_core::geometry::{Grid, GridSize, Point, Rect};
use teralife_core::gradient::Gradient;
use teralife_core::rule::Rule;
use teralife_format::library::{Index, Location};
use teralife_session::{Export, Reshape};
use teralife_world::PasteMode;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    ToggleRun,
    Start,
    Pause,
    Step,
    StepBack,
    Reset,
    Faster,
    Slower,
    /// To this generation, as fast as can be.
    GoTo(u64),
    /// How many generations a run lasts.
    SetLimit(Option<u64>),
    SetDelay(u16),
    SetStride(u64),
    Undo,
    Redo,

    View(ViewCommand),
    Fit,
    /// The selection, or else all the cells.
    ToggleFollow,
    ToggleWater,
    SetTrails(u32),
    DismissMessage,

    SetTool(Tool),
    SetBrush(Brush),
    Stroke(Stroke),
    /// Ends a stroke that never left this cell.
    Click(Point),
    EndStroke,
    /// Of the square of 2^this cells a side around a cell.
    PickColour(Point, u32),

    Select(Option<Rect>),
    SelectAll,
    /// Cancels what the user is waiting for, or else drops a floating paste, or else the selection.
    Escape,
    /// Moves a floating paste by a cell, or else the selection, or else pans.
    Nudge(IVec2),
    /// A floating paste, or else the selection, or else the buffer.
    Reshape(Reshape),
    /// Takes the selection's corner to this cell, as a piece of a stroke.
    DragTo(Point),
    Shrink,
    Recolour,
    Clear,
    ClearOutside,
    /// The selection, or else the world.
    Identify,
    TakeCensus,

    Cut,
    Copy,
    /// At the selection, or else floating under the cursor.
    Paste,
    PasteText(String),
    /// Takes a floating paste to the selection, if there is one.
    FloatToSelection,
    /// Puts a floating paste down where it is.
    Land,
    /// With the buffer's origin on this cell.
    PasteAt(Point, PasteMode),
    SetPasteMode(PasteMode),
    NextPasteMode,
    ReshapeBuffer(Reshape),
    CopyBufferAsPicture,
    OpenBuffer,

    EnterIndex(Index),
    LeaveIndex,
    Load(Location),
    SavePattern {
        name: String,
        description: String,
    },
    DeleteSaved(String),

    SetGrid(Grid),
    /// Of the grid, or in an open world of the soups to come.
    SetSize(GridSize),
    SetRule(Rule),
    SetScheme(Scheme),
    /// To draw in. A scheme that has no use for it gives way to `rgb`.
    SetColour(Rgb),
    /// To draw in, under a rule that has more than two.
    SetState(u8),
    /// The one so many after the present one, going round.
    CycleState(i32),
    SetDensity(f64),
    /// For the soups to come.
    SetGradient(Option<Gradient>),
    CopySeed,
    New,
    RandomFill,
    Show(&'static Scene),
    Open(PathBuf),
    /// The fragment of an address.
    OpenLink(String),
    CopyLink,
    /// In the format that the name asks for. A PNG shows the selection, if there is one.
    Save(PathBuf),
    Export(Export),
    Record(PathBuf),
    StopRecording,
    Close,
}

/// What changes only the view, and so never waits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ViewCommand {
    /// By eighths of the view.
    Pan(IVec2),
    PanByPixels(IVec2),
    /// By powers of two.
    Zoom(i32),
    /// By a factor, keeping what is under this pixel there.
    ZoomAt(f64, IVec2),
    /// In pixels a cell.
    SetScale(f64),
    LookAt(Point),
    ToggleAutoFit,
    ToggleDark,
    /// Lets each world's scheme choose between light and dark again.
    ForgetTheme,
}
