//! Everything that the user can ask of the editor, other than by pointing.

use std::path::PathBuf;

use glam::IVec2;

use crate::colour::Colouring;
use crate::geometry::{Grid, Point};
use crate::library::Location;
use crate::rule::Rule;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    ToggleRun,
    Step,
    StepBack,
    Reset,
    Faster,
    Slower,
    Undo,
    Redo,

    /// By eighths of the view.
    Pan(IVec2),
    Zoom(i32),
    Fit,
    ToggleWater,
    ToggleDark,

    SelectAll,
    /// Drops a floating paste, or else the selection.
    Escape,
    Clear,
    Cut,
    Copy,
    /// At the selection, or else floating under the cursor.
    Paste,
    PasteAt(Point),
    PasteText(String),
    Rotate,
    Flip,
    CopyBufferAsPicture,
    OpenBuffer,

    Load(Location),
    SavePattern {
        name: String,
        description: String,
    },
    DeleteSaved(String),

    SetGrid(Grid),
    SetRule(Rule),
    SetColouring(Colouring),
    New,
    RandomFill,
    Open(PathBuf),
    /// In the format that the name asks for. A PNG shows the selection, if there is one.
    Save(PathBuf),
    Close,
}
