//! What a script and the window say to each other, as lines of JSON. `golly/_window.py` is the other end.

use serde::{Deserialize, Serialize};
use teralife_core::geometry::Point;
use teralife_session::{Area, Call};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromScript {
    /// It comes with the number that `Ask::Attach` gave.
    Call(u64, Call),
    /// It gets no reply.
    Tell(Tell),
    Ask(Ask),
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ToScript<T> {
    Done(T),
    Failed(String),
    /// The user has stopped it. Its `finally` blocks may still make calls.
    Stopped,
}

/// Each is about the present tab.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tell {
    Message {
        text: String,
        is_error: bool,
    },
    Traceback(String),
    Clipboard(String),
    /// An event that the script has no use for.
    Key(String),

    Layer(usize),
    Add(NewLayer),
    Move(usize),
    Close(()),

    Setting {
        selection: Option<Area>,
        stride: u64,
    },
    Centre(Point),
    Scale(f64),
    Cursor(Cursor),
    #[serde(rename = "drawingstate")]
    DrawingState(u8),
    Toggle(Switch),
    /// All the colours that the script has given to states of the present layer.
    Colours(Vec<(u8, [u8; 3])>),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NewLayer {
    Empty,
    Clone,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Switch {
    AutoFit,
    ShowGrid,
    ShowIcons,
    StackLayers,
    SyncViews,
    TileLayers,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub enum Cursor {
    #[default]
    Draw,
    Pick,
    Select,
    #[serde(alias = "Zoom In", alias = "Zoom Out")]
    Move,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    Begin(()),
    /// Shows a tab, and takes over its world.
    Attach(usize),
    Look(()),
    Clipboard(()),
    Prompt(Prompt),
    /// These three are answered without waiting for a frame.
    LastLook(()),
    Event(serde::de::IgnoredAny),
    LeaveEvents(()),
}

/// A dialog. Its answer is a button's label and the field's text.
#[derive(Clone, Deserialize)]
pub struct Prompt {
    pub title: String,
    pub text: String,
    /// Enter presses the first.
    pub buttons: Vec<String>,
    /// Esc presses this.
    pub cancel: Option<String>,
    /// What the field begins with, if there is one.
    pub field: Option<String>,
    pub chooser: Option<Chooser>,
}

/// What the path in a dialog's field is for.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Chooser {
    Open,
    Folder,
    Save,
    SaveUnasked,
}

/// The view and the tools. The options have Golly's names.
#[derive(Clone, Default, Serialize)]
pub struct Look {
    pub centre: Point,
    pub scale: f64,
    pub size: [u32; 2],
    pub pointer: Option<Point>,
    pub cursor: Cursor,
    pub drawingstate: u8,
    pub autofit: bool,
    pub showgrid: bool,
    pub showicons: bool,
    pub stacklayers: bool,
    pub syncviews: bool,
    pub tilelayers: bool,
}
