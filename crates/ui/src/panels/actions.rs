//! The one list of what buttons and keys do. The menus, the bars, the shortcuts and the help all come from it.

use egui::{Key, KeyboardShortcut, Modifiers};
use glam::IVec2;
use teralife_core::geometry::Isometry;
use teralife_core::platform::IS_BROWSER;
use teralife_session::Reshape;

use super::dialogs::Purpose;
use super::icon::Icon;
use crate::editor::{Command, Editor, Tool, ViewCommand};

#[derive(Clone)]
pub enum Effect {
    Do(Command),
    Ask(Purpose),
    /// Saves to the world's file, or else asks for one.
    Save,
    Find,
    Gallery,
    Help,
    ListActions,
    ToggleRecording,
    ToggleColours,
    ToggleSide,
    TogglePanels,
    ToggleFullScreen,
}

pub struct Action {
    pub label: &'static str,
    pub icon: Icon,
    pub keys: Option<KeyboardShortcut>,
    pub tip: &'static str,
    pub effect: Effect,
}

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

macro_rules! shortcut {
    () => {
        None
    };
    ($modifiers:ident $key:ident) => {
        Some(KeyboardShortcut::new($modifiers, Key::$key))
    };
}

macro_rules! actions {
    ($($group:literal { $($name:ident: $label:literal, $icon:ident, [$($keys:tt)*], $tip:literal, $effect:expr;)+ })+) => {
        $($(pub static $name: Action =
            Action { label: $label, icon: Icon::$icon, keys: shortcut!($($keys)*), tip: $tip, effect: $effect };)+)+
        /// Each group is a menu, and a part of the help.
        pub static GROUPS: &[(&str, &[&Action])] = &[$(($group, &[$(&$name),+])),+];
    };
}

use Effect::{Ask, Do};
use teralife_session::Request;

const fn view(command: ViewCommand) -> Effect {
    Do(Command::View(command))
}

const fn turn(isometry: Isometry) -> Effect {
    Do(Command::Reshape(Reshape::Transform(isometry)))
}

const fn turn_buffer(isometry: Isometry) -> Effect {
    Do(Command::Send(Request::ReshapeBuffer(Reshape::Transform(isometry))))
}

actions! {
    "File" {
        NEW: "New", File, [CTRL N], "An empty, open world", Do(Command::New);
        RANDOM: "Random fill", Dices, [CTRL D], "A soup in the selection, or a whole new one", Do(Command::RandomFill);
        GALLERY: "Gallery", Sparkles, [PLAIN G], "Worlds worth seeing", Effect::Gallery;
        OPEN: "Open…", FolderOpen, [CTRL O], "Replace the world with a file", Ask(Purpose::Open);
        SAVE: "Save", Save, [CTRL S], "Save the world to its file", Effect::Save;
        SAVE_AS: "Save as…", SaveAll, [], "Save the world to another file", Ask(Purpose::Save);
        EXPORT: "Export PNG…", Image, [CTRL E], "A picture of the view or the world", Ask(Purpose::Export);
        RECORD: "Record…", Video, [CTRL_SHIFT E], "Record a film of the view, or end it", Effect::ToggleRecording;
        COPY_LINK: "Copy link", Link, [PLAIN U], "Copy a link to this world and view", Do(Command::CopyLink);
        COPY_SEED: "Copy the seed", Sprout, [], "Copy the number that makes this soup again", Do(Command::CopySeed);
        CLOSE: "Quit", Power, [CTRL Q], "Close the window", Do(Command::Close);
    }
    "Time" {
        EVOLVE: "Evolve", Play, [PLAIN Space], "Evolve, or stop", Do(Command::ToggleRun);
        STEP: "Step", StepForward, [PLAIN N], "One generation on", Do(Command::Send(Request::Step));
        STRIDE: "Big step", ChevronsRight, [SHIFT Space], "One step of the present speed on", Do(Command::Stride);
        BACK: "Back", StepBack, [PLAIN B], "One generation back", Do(Command::Send(Request::StepBack));
        RESET: "Reset", Rewind, [CTRL R], "Back to the last edit", Do(Command::Send(Request::Reset));
        FASTER: "Faster", Rabbit, [PLAIN CloseBracket], "Twice as fast", Do(Command::Faster);
        SLOWER: "Slower", Turtle, [PLAIN OpenBracket], "Half as fast", Do(Command::Slower);
        GO_TO: "Go to generation…", FastForward, [CTRL G], "Go to a generation", Ask(Purpose::GoToGeneration);
        UNDO: "Undo", Undo2, [CTRL Z], "Undo an edit or a run", Do(Command::Send(Request::Undo));
        REDO: "Redo", Redo2, [CTRL_SHIFT Z], "Redo what was undone", Do(Command::Send(Request::Redo));
    }
    "Tools" {
        DRAW: "Draw", Pencil, [PLAIN Num1], "Draw; a click on a live cell erases it", Do(Command::SetTool(Tool::Draw));
        BRUSH: "Brush", SprayCan, [PLAIN Num2], "Brush or spray", Do(Command::SetTool(Tool::Brush));
        SELECT: "Select", SquareDashed, [PLAIN Num3], "Select, and drag a selection", Do(Command::SetTool(Tool::Select));
        PAN: "Pan", Hand, [PLAIN Num4], "Drag the view", Do(Command::SetTool(Tool::Pan));
        EYEDROPPER: "Eyedropper", Pipette, [PLAIN Num5], "Take a cell's colour or state", Do(Command::SetTool(Tool::Eyedropper));
        COLOURS: "Colours", Palette, [PLAIN Num6], "Choose the colour or state of new cells", Effect::ToggleColours;
        PREVIOUS_STATE: "Previous state", ChevronUp, [PLAIN Num7], "Draw in the state before", Do(Command::CycleState(-1));
        NEXT_STATE: "Next state", ChevronDown, [PLAIN Num8], "Draw in the next state", Do(Command::CycleState(1));
    }
    "Selection" {
        SELECT_ALL: "Select all", SquareDashed, [CTRL A], "Select every live cell", Do(Command::Send(Request::FindBounds));
        ESCAPE: "Deselect", X, [PLAIN Escape], "Cancel, or drop the paste or the selection", Do(Command::Escape);
        SHRINK: "Shrink to fit", Shrink, [PLAIN S], "Shrink the selection to its cells", Do(Command::Shrink);
        TURN_LEFT: "Rotate anticlockwise", RotateCcw, [PLAIN Comma], "Turn it anticlockwise", turn(Isometry::ANTICLOCKWISE);
        TURN_RIGHT: "Rotate clockwise", RotateCw, [PLAIN Period], "Turn it clockwise", turn(Isometry::CLOCKWISE);
        MIRROR: "Flip left to right", FlipVertical2, [PLAIN X], "Flip it left to right", turn(Isometry::MIRRORED);
        UPEND: "Flip top to bottom", FlipHorizontal2, [PLAIN Y], "Flip it top to bottom", turn(Isometry::UPSIDE_DOWN);
        ADVANCE: "Advance", ChevronsRight, [SHIFT N], "Advance it alone by a generation", Do(Command::Reshape(Reshape::Advance));
        RECOLOUR: "Recolour", PaintBucket, [PLAIN K], "Give it the colour of new cells", Do(Command::Recolour);
        CLEAR: "Clear", Eraser, [PLAIN Delete], "Erase the selection", Do(Command::Clear);
        CLEAR_OUTSIDE: "Clear outside", Crop, [PLAIN O], "Erase all but the selection", Do(Command::ClearOutside);
        IDENTIFY: "Identify", ScanSearch, [PLAIN I], "Say what the selection or the world is", Do(Command::Identify);
        CENSUS: "Census", ListOrdered, [PLAIN C], "Count the objects in either", Do(Command::TakeCensus);
    }
    "Buffer" {
        CUT: "Cut", Scissors, [CTRL X], "Move the selection to the buffer", Do(Command::Cut);
        COPY: "Copy", Copy, [CTRL C], "Copy the selection, also as RLE", Do(Command::Copy);
        PASTE: "Paste", ClipboardPaste, [PLAIN V], "Paste at the selection, or by a click", Do(Command::Paste);
        LAND: "Put down", Check, [PLAIN Enter], "Put a floating paste down", Do(Command::Land);
        PASTE_MODE: "Next paste mode", Blend, [PLAIN M], "Paste by or, copy, xor or and", Do(Command::NextPasteMode);
        ROTATE: "Rotate", RotateCw, [PLAIN R], "Turn the buffer clockwise", turn_buffer(Isometry::CLOCKWISE);
        FLIP: "Flip", FlipHorizontal2, [PLAIN F], "Turn the buffer upside down", turn_buffer(Isometry::UPSIDE_DOWN);
        OPEN_BUFFER: "Open as world", Globe, [CTRL Enter], "Make a new world of the buffer", Do(Command::Send(Request::OpenBuffer));
        FIND: "Find", Search, [CTRL L], "Find a pattern by name or period", Effect::Find;
        LOAD: "Load file…", FolderOpen, [CTRL_SHIFT O], "Load a pattern or an index", Ask(Purpose::Load);
        KEEP: "Save pattern…", Bookmark, [CTRL_SHIFT S], "Keep the buffer in Saved Patterns", Ask(Purpose::Keep);
    }
    "View" {
        ZOOM_IN: "Zoom in", Plus, [PLAIN Plus], "Zoom in", view(ViewCommand::Zoom(1));
        ZOOM_OUT: "Zoom out", Minus, [PLAIN Minus], "Zoom out", view(ViewCommand::Zoom(-1));
        FIT: "Fit", Maximize, [PLAIN Home], "Show the whole world", Do(Command::Fit);
        FIT_SELECTION: "Fit the selection", ScanSearch, [SHIFT Home], "Show the whole selection", Do(Command::FitSelection);
        AUTO_FIT: "Auto-fit", Expand, [PLAIN T], "Keep all the cells in view", view(ViewCommand::ToggleAutoFit);
        FOLLOW: "Follow", LocateFixed, [PLAIN L], "Follow the selected ship, or all the cells", Do(Command::ToggleFollow);
        GO_TO_CELL: "Go to cell…", MapPin, [CTRL_SHIFT G], "Go to a cell", Ask(Purpose::GoToCell);
        WATER: "Water", Waves, [PLAIN W], "Rippling water under the cells", Do(Command::Send(Request::ToggleWater));
        ICONS: "Icons", Shapes, [], "A rule file's pictures of its states, when zoomed in", Do(Command::Send(Request::ToggleIcons));
        DARK: "Dark", Moon, [PLAIN D], "A dark or a light background", view(ViewCommand::ToggleDark);
        AUTO_THEME: "Dark for colours only", SunMoon, [], "Let the scheme choose the background", view(ViewCommand::ForgetTheme);
        SIDE: "Side panel", PanelRight, [PLAIN P], "Show or hide the side panel", Effect::ToggleSide;
        PANELS: "Hide the controls", EyeOff, [PLAIN H], "Show only the world, or all again", Effect::TogglePanels;
        FULL_SCREEN: "Full screen", Fullscreen, [PLAIN F11], "Fill the screen, or leave it", Effect::ToggleFullScreen;
        ALL_ACTIONS: "All actions…", Search, [PLAIN Slash], "Find any action by its name", Effect::ListActions;
        HELP: "Help", Keyboard, [PLAIN F1], "The keys and the mouse", Effect::Help;
    }
}

const fn arrow(label: &'static str, icon: Icon, key: Key, way: IVec2) -> Action {
    let tip = "Move a floating paste or the selection by a cell, or else the view";
    Action { label, icon, keys: Some(KeyboardShortcut::new(PLAIN, key)), tip, effect: Do(Command::Nudge(way)) }
}

pub static ARROWS: [Action; 4] = [
    arrow("Left", Icon::ArrowLeft, Key::ArrowLeft, IVec2::NEG_X),
    arrow("Up", Icon::ArrowUp, Key::ArrowUp, IVec2::NEG_Y),
    arrow("Down", Icon::ArrowDown, Key::ArrowDown, IVec2::Y),
    arrow("Right", Icon::ArrowRight, Key::ArrowRight, IVec2::X),
];

/// Other keys that people reach for.
static ALIASES: [(Modifiers, Key, &Action); 3] =
    [(PLAIN, Key::Equals, &ZOOM_IN), (PLAIN, Key::Backspace, &CLEAR), (CTRL, Key::Y, &REDO)];

pub fn all() -> impl Iterator<Item = &'static Action> {
    GROUPS.iter().flat_map(|(_, actions)| actions.iter().copied()).chain(&ARROWS).filter(|action| action.is_offered())
}

/// What a key does. Shift is ignored where it makes no other shortcut, as some keyboards need it for `+`.
pub fn for_key(modifiers: Modifiers, key: Key) -> Option<&'static Action> {
    let bindings = all().filter_map(|action| action.keys.map(|keys| (keys.modifiers, keys.logical_key, action)));
    let matching =
        bindings.chain(ALIASES).filter(|&(needed, bound, _)| bound == key && modifiers.matches_logically(needed));
    matching.max_by_key(|(needed, ..)| needed.shift).map(|(.., action)| action)
}

impl Action {
    /// Copy link is offered only in a browser, and Quit only on a desktop.
    pub fn is_offered(&self) -> bool {
        match self.effect {
            Do(Command::CopyLink) => IS_BROWSER,
            Do(Command::Close) => !IS_BROWSER,
            _ => true,
        }
    }

    /// Its keys as they are printed on a keyboard.
    pub fn key_names(&self, context: &egui::Context) -> Option<String> {
        // Browsers keep Ctrl+N for themselves.
        let is_taken = IS_BROWSER && matches!(self.effect, Do(Command::New));
        let keys = self.keys.filter(|_| self.is_offered() && !is_taken)?;
        Some(match keys.logical_key {
            // These are Golly's keys, and they work without Shift too.
            Key::Comma => "<".into(),
            Key::Period => ">".into(),
            key @ (Key::OpenBracket | Key::CloseBracket | Key::Plus | Key::Minus | Key::Slash) => {
                key.symbol_or_name().into()
            }
            _ => context.format_shortcut(&keys),
        })
    }

    pub fn tooltip(&self, context: &egui::Context) -> String {
        self.key_names(context).map_or(self.tip.into(), |keys| format!("{} ({keys})", self.tip))
    }

    /// Whether its button is enabled. Its key always works, and gets a message that says what is missing.
    pub fn is_possible(&self, editor: &Editor) -> bool {
        use Command::{Clear, ClearOutside, Copy, CopySeed, Cut, Land, Paste, Recolour, Send, Shrink};
        use Request::{OpenBuffer, Redo, Reset, ReshapeBuffer, StepBack, Undo};
        let frame = editor.frame();
        match self.effect {
            Do(Send(StepBack | Reset)) => frame.has_run,
            Do(Send(Undo)) => frame.can_undo,
            Do(Send(Redo)) => frame.can_redo,
            Do(CopySeed) => frame.seed.is_some(),
            Do(Command::CycleState(_)) => frame.rule.states() > 2,
            Do(Land) => editor.floating().is_some(),
            Do(Command::FitSelection | Cut | Copy | Shrink | Recolour | Clear | ClearOutside) => {
                editor.selection().is_some()
            }
            Do(Paste | Send(ReshapeBuffer(_) | OpenBuffer)) | Ask(Purpose::Keep) => frame.buffer.is_some(),
            Do(Command::Reshape(_)) => editor.selection().is_some() || frame.buffer.is_some(),
            _ => true,
        }
    }

    /// Whether it stands for a tool or a mode that is in use.
    pub fn is_on(&self, editor: &Editor) -> bool {
        match self.effect {
            Do(Command::SetTool(tool)) => editor.tool() == tool,
            Effect::ToggleRecording => editor.frame().recorded.is_some(),
            Do(Command::ToggleFollow) => editor.is_following(),
            Do(Command::Send(Request::ToggleWater)) => editor.frame().has_water,
            Do(Command::Send(Request::ToggleIcons)) => editor.frame().shows_icons,
            Do(Command::View(ViewCommand::ToggleAutoFit)) => editor.is_auto_fitting(),
            Do(Command::View(ViewCommand::ToggleDark)) => editor.preferences().is_dark == Some(true),
            Do(Command::View(ViewCommand::ForgetTheme)) => editor.preferences().is_dark.is_none(),
            _ => false,
        }
    }
}
