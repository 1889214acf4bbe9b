//! The one list of what buttons and keys do. The menus, the bars, the shortcuts and the help all come from it.

use egui::{Key, KeyboardShortcut, Modifiers};
use glam::IVec2;
use teralife_core::geometry::{Isometry, Point};
use teralife_core::platform::IS_BROWSER;
use teralife_session::{Request, Reshape};

use super::dialogs::Purpose;
use super::icon::Icon;
use super::keys::KeySet;
use super::widgets::Controls;
use crate::editor::{Command, Editor, Layout, TabCommand, Tool, ViewCommand};

#[derive(Clone)]
pub enum Effect {
    Do(Command),
    Tabs(TabCommand),
    Ask(Purpose),
    /// Saves to the world's file, or else asks for one.
    Save,
    PasteClipboard,
    /// Asks for the clipboard, and makes a command of its text.
    UseClipboard(fn(String) -> Command),
    /// Opens the pattern so many after the chosen one in the list.
    Browse(isize),
    Find,
    Gallery,
    Comments,
    Help,
    /// Answers the offer of another set of keys.
    ChooseKeys(Option<KeySet>),
    ListActions,
    ToggleRecording,
    ToggleColours,
    ToggleSide,
    TogglePanels,
    ToggleFullScreen,
}

pub struct Action {
    /// The name of its static. Users' settings know it by this, so it must stay.
    name: &'static str,
    pub label: &'static str,
    pub icon: Icon,
    /// The key that it has until the user chooses another.
    pub keys: Option<KeyboardShortcut>,
    pub tip: &'static str,
    pub effect: Effect,
}

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const ALT: Modifiers = Modifiers::ALT;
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
            Action { name: stringify!($name), label: $label, icon: Icon::$icon, keys: shortcut!($($keys)*), tip: $tip, effect: $effect };)+)+
        /// Each group is a menu, and a part of the help.
        pub static GROUPS: &[(&str, &[&Action])] = &[$(($group, &[$(&$name),+])),+];
    };
}

use Effect::{Ask, Do, Tabs};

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
        RANDOM_FILL: "Random fill", Dices, [CTRL D], "A soup in the selection, or a whole new one", Do(Command::RandomFill);
        GALLERY: "Gallery", Sparkles, [PLAIN G], "Worlds worth seeing", Effect::Gallery;
        OPEN: "Open…", FolderOpen, [CTRL O], "Replace the world with a file", Ask(Purpose::Open);
        OPEN_CLIPBOARD: "Open the clipboard", ClipboardPaste, [], "Replace the world with the clipboard", Effect::UseClipboard(|text| Command::Send(Request::OpenText(text)));
        SAVE: "Save", Save, [CTRL S], "Save the world to its file", Effect::Save;
        SAVE_AS: "Save as…", SaveAll, [], "Save the world to another file", Ask(Purpose::Save);
        COMMENTS: "Comments…", MessageSquareText, [CTRL I], "Read or edit the name, author and comments", Effect::Comments;
        EXPORT: "Export PNG…", Image, [CTRL E], "A picture of the view or the world", Ask(Purpose::Export);
        RUN_SCRIPT: "Run a Python script…", FileCode, [CTRL_SHIFT R], "Run one of Golly's Python scripts", Ask(Purpose::RunScript);
        RUN_SCRIPT_AGAIN: "Run it again", Repeat, [ALT R], "Run the last Python script again", Do(Command::RunScript(None));
        RUN_CLIPBOARD: "Run the clipboard", FileCode, [], "Run the Python script that is on the clipboard", Effect::UseClipboard(Command::RunText);
        COPY_LINK: "Copy link", Link, [PLAIN U], "Copy a link to this world and view", Do(Command::CopyLink);
        COPY_SEED: "Copy the seed", Sprout, [], "Copy the number that makes this soup again", Do(Command::CopySeed);
        QUIT: "Quit", Power, [CTRL Q], "Close the window, and keep its tabs", Tabs(TabCommand::Quit);
    }
    "Tabs" {
        NEW_TAB: "New tab", FilePlus, [CTRL T], "An empty world in a new tab", Tabs(TabCommand::New);
        OPEN_IN_TAB: "Open in a new tab…", FolderOpen, [CTRL_SHIFT T], "A file in a new tab", Ask(Purpose::OpenInTab);
        DUPLICATE: "Duplicate", CopyPlus, [CTRL_SHIFT D], "A copy of this world in a new tab", Tabs(TabCommand::Duplicate);
        CLONE: "Clone", Eye, [], "Another view of this world in a new tab", Tabs(TabCommand::Clone);
        WHAT_IF: "What if", GitBranch, [SHIFT W], "Change a copy, and watch the difference spread", Tabs(TabCommand::WhatIf);
        RENAME: "Rename…", Tag, [], "Give the tab a name", Ask(Purpose::Rename);
        CLOSE_TAB: "Close tab", SquareX, [CTRL W], "Close this world's tab", Tabs(TabCommand::Close(None));
        CLOSE_OTHER_TABS: "Close other tabs", SquareX, [], "Close all tabs but this one", Tabs(TabCommand::CloseOthers);
        NEXT_TAB: "Next tab", ChevronRight, [CTRL PageDown], "Go to the next tab", Tabs(TabCommand::Cycle(1));
        PREVIOUS_TAB: "Previous tab", ChevronLeft, [CTRL PageUp], "Go to the tab before", Tabs(TabCommand::Cycle(-1));
        SIDE_BY_SIDE: "Side by side", Columns2, [PLAIN Backslash], "Show this world beside the last one", Tabs(TabCommand::Toggle(Layout::SideBySide));
        STACK: "Stack", Layers2, [PLAIN Pipe], "Lay this world over the last one, and colour what differs", Tabs(TabCommand::Toggle(Layout::Stacked));
        BLEND: "Blend the stack", Blend, [], "Keep the stacked worlds' own colours and marks", Tabs(TabCommand::ToggleBlending);
        ALL_TABS: "All tabs", Grid2x2, [], "Show all tabs side by side or stacked, and not only two", Tabs(TabCommand::ToggleAllTabs);
        LINK_VIEWS: "Link the views", Link2, [], "Give the worlds that are shown one view, or take it along from tab to tab", Tabs(TabCommand::ToggleLinkedViews);
        STEP_TOGETHER: "Step together", Combine, [], "Run, step and rewind the worlds that are shown as one", Tabs(TabCommand::ToggleSteppingTogether);
        LINE_UP: "Line up in time", Equal, [], "Take the worlds that are shown to the same generation", Tabs(TabCommand::LineUp);
    }
    "Time" {
        EVOLVE: "Evolve", Play, [PLAIN Space], "Evolve, or stop", Do(Command::ToggleRun);
        STEP: "Step", StepForward, [PLAIN N], "One generation on", Do(Command::Send(Request::Step));
        BIG_STEP: "Big step", ChevronsRight, [SHIFT Space], "One step of the present speed on", Do(Command::Stride);
        BACK: "Back", StepBack, [PLAIN B], "One generation back", Do(Command::Send(Request::StepBack));
        RESET: "Reset", Rewind, [CTRL R], "Back to the last edit, then to the start", Do(Command::Send(Request::Reset));
        FASTER: "Faster", Rabbit, [PLAIN CloseBracket], "Twice as fast", Do(Command::Faster);
        SLOWER: "Slower", Turtle, [PLAIN OpenBracket], "Half as fast", Do(Command::Slower);
        GO_TO_GENERATION: "Go to generation…", FastForward, [CTRL G], "Go to a generation", Ask(Purpose::GoToGeneration);
        SET_RULE: "Set the rule…", Scale, [], "Type a rule, with a grid if you like", Ask(Purpose::SetRule);
        SET_GENERATION: "Set the generation…", Hash, [], "Give the world as it is another number", Ask(Purpose::SetGeneration);
        UNDO: "Undo", Undo2, [CTRL Z], "Undo an edit or a run", Do(Command::Send(Request::Undo));
        REDO: "Redo", Redo2, [CTRL_SHIFT Z], "Redo what was undone", Do(Command::Send(Request::Redo));
    }
    "Tools" {
        DRAW: "Draw", Pencil, [PLAIN Num1], "Draw; a click on a live cell erases it", Do(Command::SetTool(Tool::Draw));
        BRUSH: "Brush", SprayCan, [PLAIN Num2], "Brush or spray", Do(Command::SetTool(Tool::Brush));
        SELECT: "Select", SquareDashed, [PLAIN Num3], "Select an area or an object, and drag it", Do(Command::SetTool(Tool::Select));
        PAN: "Pan", Hand, [PLAIN Num4], "Drag the view", Do(Command::SetTool(Tool::Pan));
        EYEDROPPER: "Eyedropper", Pipette, [PLAIN Num5], "Take a cell's colour or state", Do(Command::SetTool(Tool::Eyedropper));
        NEXT_TOOL: "Next tool", Repeat, [], "Go round the pencil, the eyedropper, Select and Pan", Do(Command::NextTool);
        COLOURS: "Colours", Palette, [PLAIN Num6], "Choose the colour or state of new cells", Effect::ToggleColours;
        PREVIOUS_STATE: "Previous state", ChevronUp, [PLAIN Num7], "Draw in the state before", Do(Command::CycleState(-1));
        NEXT_STATE: "Next state", ChevronDown, [PLAIN Num8], "Draw in the next state", Do(Command::CycleState(1));
    }
    "Selection" {
        SELECT_ALL: "Select all", SquareDashed, [CTRL A], "Select every live cell", Do(Command::Send(Request::FindBounds));
        DESELECT: "Deselect", X, [PLAIN Escape], "Cancel, or drop the paste or the selection", Do(Command::Escape);
        SELECT_NOTHING: "Select nothing", SquareDashed, [], "Drop the selection, and stop nothing", Do(Command::SelectNothing);
        SHRINK: "Shrink to fit", Shrink, [PLAIN S], "Shrink the selection to its cells", Do(Command::Shrink);
        MOVE: "Move by…", Move, [SHIFT S], "Move it by so many cells", Ask(Purpose::Move);
        ROTATE_ANTICLOCKWISE: "Rotate anticlockwise", RotateCcw, [SHIFT Comma], "Turn it anticlockwise", turn(Isometry::ANTICLOCKWISE);
        ROTATE_CLOCKWISE: "Rotate clockwise", RotateCw, [SHIFT Period], "Turn it clockwise", turn(Isometry::CLOCKWISE);
        FLIP_HORIZONTALLY: "Flip left to right", FlipVertical2, [PLAIN X], "Flip it left to right", turn(Isometry::MIRRORED);
        FLIP_VERTICALLY: "Flip top to bottom", FlipHorizontal2, [PLAIN Y], "Flip it top to bottom", turn(Isometry::UPSIDE_DOWN);
        ADVANCE: "Advance", ChevronsRight, [SHIFT N], "Advance it alone by a generation", Do(Command::Reshape(Reshape::Advance));
        ADVANCE_OUTSIDE: "Advance outside", ChevronsRight, [ALT N], "Advance all else by a generation", Do(Command::AdvanceOutside);
        RECOLOUR: "Recolour", PaintBucket, [PLAIN K], "Give it the colour of new cells", Do(Command::Recolour);
        APPLY_PALETTE: "Paint with the palette", Rainbow, [ALT K], "Colour the selection, the world or the dying states", Do(Command::ApplyPalette);
        CLEAR: "Clear", Eraser, [PLAIN Delete], "Erase the selection", Do(Command::Clear);
        CLEAR_OUTSIDE: "Clear outside", Crop, [PLAIN O], "Erase all but the selection", Do(Command::ClearOutside);
        IDENTIFY: "Identify", ScanSearch, [PLAIN I], "Say what the selection or the world is", Do(Command::Identify);
        CENSUS: "Census", ListOrdered, [PLAIN C], "Count the objects in either", Do(Command::TakeCensus);
        TRACE: "Where did this come from?", History, [SHIFT T], "Go back to the reaction that made the selected object", Do(Command::Trace);
    }
    "LifeHistory" {
        MARKS: "Marks", Footprints, [ALT H], "Switch between the rule and its History form", Do(Command::Send(Request::ToggleMarks));
        MARK: "Mark the selection", Highlighter, [ALT M], "Mark the selected cells, or unmark them", Do(Command::Mark);
        CLEAR_HISTORY: "Clear the history", BrushCleaning, [ALT C], "Erase the history in the selection or the world", Do(Command::ClearHistory);
        REPLACE_STATE: "Replace a state", PaintBucket, [SHIFT K], "Redraw all cells like the one under the pointer", Do(Command::ReplaceState);
    }
    "Buffer" {
        CUT: "Cut", Scissors, [CTRL X], "Move the selection to the buffer", Do(Command::Cut);
        COPY: "Copy", Copy, [CTRL C], "Copy the selection, also as RLE", Do(Command::Copy);
        PASTE: "Paste", ClipboardPaste, [PLAIN V], "Paste at the selection, or by a click", Do(Command::Paste);
        PASTE_CLIPBOARD: "Paste the clipboard", ClipboardPaste, [], "Paste the clipboard, as Ctrl+V does", Effect::PasteClipboard;
        PUT_DOWN: "Put down", Check, [PLAIN Enter], "Put a floating paste down", Do(Command::Land);
        PASTE_MODE: "Next paste mode", Blend, [PLAIN M], "Paste by or, xor, and or copy", Do(Command::NextPasteMode);
        PASTE_LOCATION: "Next paste location", Anchor, [SHIFT M], "Hold a paste by another corner, or by its middle", Do(Command::NextPasteLocation);
        ROTATE_BUFFER: "Rotate", RotateCw, [PLAIN R], "Turn the buffer clockwise", turn_buffer(Isometry::CLOCKWISE);
        FLIP_BUFFER: "Flip", FlipHorizontal2, [PLAIN F], "Turn the buffer upside down", turn_buffer(Isometry::UPSIDE_DOWN);
        OPEN_BUFFER: "Open as world", Globe, [CTRL Enter], "Make a new world of the buffer", Do(Command::Send(Request::OpenBuffer));
        FIND: "Find", Search, [CTRL L], "Find a pattern by name or period", Effect::Find;
        NEXT_PATTERN: "Next pattern", ChevronDown, [PLAIN PageDown], "Open the next pattern of the list", Effect::Browse(1);
        PREVIOUS_PATTERN: "Previous pattern", ChevronUp, [PLAIN PageUp], "Open the one before it", Effect::Browse(-1);
        LOAD: "Load file…", FolderOpen, [CTRL_SHIFT O], "Load a pattern or an index", Ask(Purpose::Load);
        ADD_FOLDER: "Add a folder…", FolderPlus, [], "List a folder of patterns in the Patterns tab", Ask(Purpose::AddFolder);
        EXPORT_SAVED: "Export Saved Patterns…", SaveAll, [], "Write all Saved Patterns as one .zip", Ask(Purpose::ExportSaved);
        SAVE_PATTERN: "Save pattern…", Bookmark, [CTRL_SHIFT S], "Keep the buffer in Saved Patterns", Ask(Purpose::Keep);
    }
    "View" {
        FOLLOW: "Follow", LocateFixed, [PLAIN L], "Follow the selected ship, or all the cells", Do(Command::ToggleFollow);
        GO_TO_CELL: "Go to cell…", MapPin, [CTRL_SHIFT G], "Go to a cell", Ask(Purpose::GoToCell);
        GO_TO_ORIGIN: "Go to the origin", Crosshair, [], "Put the cell 0, 0 in the middle", view(ViewCommand::GoToCell(Point::ZERO));
        SET_ORIGIN: "Set the origin", Crosshair, [PLAIN Num0], "Count cells from the pointer, or else from the selection's corner", view(ViewCommand::SetOrigin);
        RESTORE_ORIGIN: "Restore the origin", Crosshair, [PLAIN Num9], "Count cells as the world does", view(ViewCommand::RestoreOrigin);
        GRID_LINES: "Grid lines", Grid3x3, [], "Lines between the cells, when zoomed in", view(ViewCommand::ToggleLines);
        OVERVIEW: "Overview map", Map, [], "A map in the corner, when the world is larger than the view", view(ViewCommand::ToggleOverview);
        WATER: "Water", Waves, [PLAIN W], "Rippling water under the cells", Do(Command::Send(Request::ToggleWater));
        ICONS: "Icons", Shapes, [], "A rule file's pictures of its states, when zoomed in", Do(Command::Send(Request::ToggleIcons));
        DARK: "Dark", Moon, [PLAIN D], "A dark or a light background", view(ViewCommand::ToggleDark);
        AUTO_THEME: "Dark for colours only", SunMoon, [], "Let the scheme choose the background", view(ViewCommand::ForgetTheme);
        SIDE_PANEL: "Side panel", PanelRight, [PLAIN P], "Show or hide the side panel", Effect::ToggleSide;
        HIDE_CONTROLS: "Hide the controls", EyeOff, [PLAIN H], "Show only the world, or all again", Effect::TogglePanels;
        FULL_SCREEN: "Full screen", Fullscreen, [PLAIN F11], "Fill the screen, or leave it", Effect::ToggleFullScreen;
        ALL_ACTIONS: "All actions…", Search, [PLAIN Slash], "Find any action by its name", Effect::ListActions;
        HELP: "Help", CircleQuestionMark, [PLAIN F1], "The keys and the mouse", Effect::Help;
    }
    "Camera" {
        PLAY_SCRIPT: "Play the script", Clapperboard, [PLAIN J], "Play the world's [[ script ]] from its start", Do(Command::PlayScript);
        ADD_WAYPOINT: "Add a waypoint", Flag, [SHIFT J], "Add this view and generation to the script", Do(Command::Send(Request::AddWaypoint));
        RECORD: "Record…", Video, [CTRL_SHIFT E], "Record a film of the view, or end it", Effect::ToggleRecording;
        COPY_COMMAND: "Copy as a command", Terminal, [], "Copy the teralife run command that draws this view", Do(Command::Send(Request::CopyCommand));
        TURN_LEFT: "Turn the view left", RotateCcw, [ALT Comma], "Turn the view anticlockwise by 15°", view(ViewCommand::Turn(-15.0));
        TURN_RIGHT: "Turn the view right", RotateCw, [ALT Period], "Turn the view clockwise by 15°", view(ViewCommand::Turn(15.0));
        UPRIGHT: "Upright", ArrowUp, [], "Turn the view back", view(ViewCommand::SetAngle(0.0));
    }
    "Zoom" {
        ZOOM_IN: "Zoom in", Plus, [PLAIN Plus], "Zoom in", view(ViewCommand::Zoom(1));
        ZOOM_OUT: "Zoom out", Minus, [PLAIN Minus], "Zoom out", view(ViewCommand::Zoom(-1));
        FIT: "Fit", Maximize, [PLAIN Home], "Show the whole world", Do(Command::Fit);
        FIT_SELECTION: "Fit the selection", ScanSearch, [SHIFT Home], "Show the whole selection", Do(Command::FitSelection);
        AUTO_FIT: "Auto-fit", Expand, [PLAIN T], "Keep all the cells in view", view(ViewCommand::ToggleAutoFit);
        ZOOM_1: "Zoom to 1:1", ZoomIn, [], "1 pixel a cell", view(ViewCommand::SetScale(1.0));
        ZOOM_2: "Zoom to 2:1", ZoomIn, [], "2 pixels a cell", view(ViewCommand::SetScale(2.0));
        ZOOM_4: "Zoom to 4:1", ZoomIn, [], "4 pixels a cell", view(ViewCommand::SetScale(4.0));
        ZOOM_8: "Zoom to 8:1", ZoomIn, [], "8 pixels a cell", view(ViewCommand::SetScale(8.0));
        ZOOM_16: "Zoom to 16:1", ZoomIn, [], "16 pixels a cell", view(ViewCommand::SetScale(16.0));
        ZOOM_32: "Zoom to 32:1", ZoomIn, [], "32 pixels a cell", view(ViewCommand::SetScale(32.0));
    }
}

const fn arrow(name: &'static str, label: &'static str, icon: Icon, key: Key, way: IVec2) -> Action {
    let tip = "Nudge a paste or the selection, or else pan";
    Action { name, label, icon, keys: Some(KeyboardShortcut::new(PLAIN, key)), tip, effect: Do(Command::Nudge(way)) }
}

const fn pan(
    name: &'static str,
    label: &'static str,
    icon: Icon,
    keys: Option<KeyboardShortcut>,
    way: IVec2,
) -> Action {
    Action { name, label, icon, keys, tip: label, effect: view(ViewCommand::Pan(way)) }
}

pub static ARROWS: [Action; 12] = [
    arrow("LEFT", "Left", Icon::ArrowLeft, Key::ArrowLeft, IVec2::NEG_X),
    arrow("UP", "Up", Icon::ArrowUp, Key::ArrowUp, IVec2::NEG_Y),
    arrow("DOWN", "Down", Icon::ArrowDown, Key::ArrowDown, IVec2::Y),
    arrow("RIGHT", "Right", Icon::ArrowRight, Key::ArrowRight, IVec2::X),
    pan("PAN_LEFT", "Pan left", Icon::ArrowLeft, shortcut!(SHIFT ArrowLeft), IVec2::NEG_X),
    pan("PAN_UP", "Pan up", Icon::ArrowUp, shortcut!(SHIFT ArrowUp), IVec2::NEG_Y),
    pan("PAN_DOWN", "Pan down", Icon::ArrowDown, shortcut!(SHIFT ArrowDown), IVec2::Y),
    pan("PAN_RIGHT", "Pan right", Icon::ArrowRight, shortcut!(SHIFT ArrowRight), IVec2::X),
    pan("PAN_UP_LEFT", "Pan up and left", Icon::ArrowUpLeft, None, IVec2::NEG_ONE),
    pan("PAN_UP_RIGHT", "Pan up and right", Icon::ArrowUpRight, None, IVec2::new(1, -1)),
    pan("PAN_DOWN_LEFT", "Pan down and left", Icon::ArrowDownLeft, None, IVec2::new(-1, 1)),
    pan("PAN_DOWN_RIGHT", "Pan down and right", Icon::ArrowDownRight, None, IVec2::ONE),
];

/// Those of both platforms.
pub fn known() -> impl Iterator<Item = &'static Action> {
    GROUPS.iter().flat_map(|(_, actions)| actions.iter().copied()).chain(&ARROWS)
}

pub fn all() -> impl Iterator<Item = &'static Action> {
    known().filter(|action| action.is_offered())
}

impl PartialEq for Action {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Action {
    /// Its name under `[keys]` in the settings.
    pub fn setting(&self) -> String {
        self.name.to_lowercase().replace('_', "-")
    }

    /// For Undo and Redo, a label that says what they would do now.
    pub fn present_label(&self, editor: &Editor) -> Option<String> {
        let way = [&UNDO, &REDO].iter().position(|&action| action == self)?;
        Some(format!("{} the {}", self.label, editor.step_names()[way]?))
    }

    /// The same button for something else.
    pub fn with(&self, tip: &'static str, effect: Effect) -> Self {
        Self { tip, effect, ..*self }
    }

    /// Only a page has links, and only a desktop has folders and Python, can open the clipboard, and can quit.
    pub fn is_offered(&self) -> bool {
        match self.effect {
            Do(Command::CopyLink) => IS_BROWSER,
            Tabs(TabCommand::Quit)
            | Do(Command::RunScript(_))
            | Ask(Purpose::AddFolder | Purpose::RunScript)
            | Effect::UseClipboard(_) => !IS_BROWSER,
            _ => true,
        }
    }

    /// Whether its button is enabled. Its key always works, and gets a message that says what is missing.
    pub fn is_possible(&self, editor: &Editor) -> bool {
        use Command::{Clear, ClearOutside, Copy, CopySeed, Cut, Land, Paste, Recolour, Send, Shrink};
        use Request::{OpenBuffer, Redo, Reset, ReshapeBuffer, StepBack, Undo};
        let frame = editor.frame();
        match self.effect {
            Do(Send(StepBack)) => frame.has_run,
            Do(Send(Reset)) => frame.can_reset || editor.steps_together(),
            Do(Send(Undo)) => editor.can_undo(),
            Do(Send(Redo)) => editor.can_redo(),
            Do(Command::View(ViewCommand::RestoreOrigin)) => editor.origin() != Point::ZERO,
            Do(Command::PlayScript) => frame.stage.is_some(),
            Do(Command::ApplyPalette) => frame.rule.allows_colours() || frame.rule.has_dying_states(),
            Do(Command::RunScript(_)) => !editor.preferences().recent_scripts.is_empty(),
            Do(CopySeed) => frame.seed.is_some(),
            Do(Command::CycleState(_) | Command::ReplaceState) => frame.rule.states() > 2,
            Do(Land) => editor.floating().is_some(),
            Do(Send(Request::ToggleMarks)) => frame.rule.without_marks().allows_colours(),
            Do(Command::ClearHistory) => frame.rule.marks().is_some(),
            Do(
                Command::FitSelection
                | Command::AdvanceOutside
                | Command::Mark
                | Command::Trace
                | Cut
                | Copy
                | Shrink
                | Recolour
                | Clear
                | ClearOutside,
            ) => editor.selection().is_some(),
            Do(Paste | Send(ReshapeBuffer(_) | OpenBuffer)) | Ask(Purpose::Keep) => frame.buffer.is_some(),
            Ask(Purpose::Move) => editor.selection().is_some() || editor.floating().is_some(),
            Do(Command::Reshape(_)) => editor.selection().is_some() || frame.buffer.is_some(),
            _ => true,
        }
    }

    /// Whether it stands for a tool or a mode that is in use.
    pub fn is_on(&self, Controls { editor, arrangement, .. }: &Controls<'_>) -> bool {
        match self.effect {
            Tabs(TabCommand::Toggle(layout)) => arrangement.layout == layout,
            Tabs(TabCommand::ToggleAllTabs) => arrangement.shows_all && arrangement.layout != Layout::Single,
            Tabs(TabCommand::ToggleBlending) => arrangement.blends,
            Tabs(TabCommand::ToggleLinkedViews) if arrangement.layout == Layout::Single => arrangement.carries_view,
            Tabs(TabCommand::ToggleLinkedViews) => arrangement.links_views,
            Tabs(TabCommand::ToggleSteppingTogether) => arrangement.steps_together,
            Do(Command::Send(Request::ToggleMarks)) => editor.frame().rule.marks().is_some(),
            Do(Command::View(ViewCommand::ToggleLines)) => !editor.preferences().hides_lines,
            Do(Command::View(ViewCommand::ToggleOverview)) => !editor.preferences().hides_overview,
            Do(Command::SetTool(tool)) => editor.tool() == tool,
            Effect::ToggleRecording => editor.frame().recorded.is_some(),
            Do(Command::PlayScript) => editor.plays_script(),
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
