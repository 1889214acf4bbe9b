//! What pressing, moving and releasing the pointer does.

use std::sync::Arc;

use glam::IVec2;
use teralife_core::geometry::{Isometry, Point, Rect};
use teralife_session::{Buffer, Ink, Request};

use super::{Brush, Command, Editor, Stroke, Tool, ViewCommand};

/// A click selects an object that has a cell within this many points.
const CLICK_SLACK: f64 = 4.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Keys {
    pub shift: bool,
    /// Ctrl, or Cmd on macOS.
    pub command: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Pointer {
    Press,
    /// A press with the middle or the right button.
    Grab,
    Move,
    Release,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture {
    Idle,
    Drawing {
        last: Point,
        /// Whether it is so far a click of the pencil.
        toggles: bool,
    },
    Selecting {
        /// The corner or the edge that stays.
        anchor: Rect,
        /// Without Ctrl, a click selects an object, and not a cell.
        has_begun: bool,
    },
    /// The selection, by the cell that is this far from its corner.
    Dragging {
        grip: Point,
    },
    Panning {
        last: IVec2,
    },
}

/// The buffer, while it floats under the cursor until a click puts it down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Floating {
    /// Where its `PasteLocation` is.
    pub held_at: Point,
    /// It keeps this distance from the cursor.
    pub nudged: Point,
}

/// The tools, and what the pointer is doing with them.
pub(super) struct ToolState {
    pub tool: Tool,
    /// The pencil or the brush, whichever was used last. The eyedropper hands back to it.
    pub drawing_tool: Tool,
    pub brush: Brush,
    /// Then a drag of the pencil erases if it begins on a live cell, and so on. `docs/keys.md` has them all.
    pub has_gollys_habits: bool,
    pub gesture: Gesture,
    /// The cell that the pointer was last on.
    pub pointer: Option<Point>,
    /// The cell that it is on now.
    pub hovered: Option<Point>,
    pub floating: Option<Floating>,
    /// The selections that have been replaced since anything else was done. Undo brings those back first.
    pub earlier_selections: Selections,
    /// Those that Undo has replaced since, for Redo.
    pub undone_selections: Selections,
    /// Both lists while a command is under way, with the generation and the revision of the world before it.
    shelved_selections: Option<([Selections; 2], [u64; 2])>,
    /// The cells at which a floating paste lies on live ones, and what the session was last asked about for that.
    pub overlap: Vec<Point>,
    overlap_of: Option<Floated>,
}

type Selections = Vec<Option<Rect>>;

/// All that the overlap depends on: the paste's origin, the buffer, and the world's generation and population.
type Floated = (Point, *const Buffer, u64, u128);

impl Default for ToolState {
    fn default() -> Self {
        Self {
            tool: Tool::Draw,
            drawing_tool: Tool::Draw,
            brush: Brush::DEFAULT,
            has_gollys_habits: false,
            gesture: Gesture::Idle,
            pointer: None,
            hovered: None,
            floating: None,
            earlier_selections: Vec::new(),
            undone_selections: Vec::new(),
            shelved_selections: None,
            overlap: Vec::new(),
            overlap_of: None,
        }
    }
}

impl Editor {
    /// `pixel` counts from the corner of the world's view.
    pub fn point(&mut self, event: Pointer, pixel: IVec2, keys: Keys) {
        if !self.is_open() {
            return;
        }
        let cell = self.view.camera.cell_at(pixel);
        let has_moved = self.move_pointer_to(cell);
        match (self.tools.gesture, event) {
            (Gesture::Idle, Pointer::Press) => self.press(cell, pixel, keys),
            (Gesture::Idle, Pointer::Grab) => self.tools.gesture = Gesture::Panning { last: pixel },
            (Gesture::Drawing { last, .. }, Pointer::Move) if has_moved => self.stroke(Some(last), cell, keys),
            (Gesture::Selecting { anchor, .. }, Pointer::Move) if has_moved => self.select(anchor, cell),
            (Gesture::Dragging { grip }, Pointer::Move) if has_moved => self.apply(Command::DragTo(cell - grip)),
            (Gesture::Panning { last }, Pointer::Move) => {
                self.change_view(ViewCommand::PanByPixels(last - pixel));
                self.tools.gesture = Gesture::Panning { last: pixel };
            }
            (_, Pointer::Release) => self.end_gesture(),
            _ => {}
        }
    }

    /// Takes any floating paste along. Says whether that is another cell than the last.
    fn move_pointer_to(&mut self, cell: Point) -> bool {
        let has_moved = self.tools.pointer.replace(cell) != Some(cell);
        if let Some(floating) = self.tools.floating.as_mut().filter(|_| has_moved) {
            floating.held_at = cell + floating.nudged;
        }
        has_moved
    }

    fn press(&mut self, cell: Point, pixel: IVec2, keys: Keys) {
        let before = self.selection();
        match (self.tools.tool, self.grip_at(cell, keys)) {
            _ if self.tools.floating.is_some() => self.apply(Command::Land),
            (_, None) if keys.command => self.select(Rect::spanning(cell, cell), cell),
            (Tool::Draw, _) if self.tools.has_gollys_habits && self.view.camera.scale() < 1.0 => {
                self.remark("Zoom in to draw: a pixel has several cells.");
            }
            (Tool::Draw | Tool::Brush, _) => self.stroke(None, cell, keys),
            (Tool::Select, _)
                if keys.shift
                    && let Some(area) = self.selection() =>
            {
                self.select(anchor_for_stretching(area, cell), cell);
            }
            (Tool::Select, Some(grip)) => {
                // The world is paused, or the cells would evolve during the drag.
                if self.is_running() {
                    self.apply(Command::Send(Request::Pause));
                }
                self.tools.gesture = Gesture::Dragging { grip };
            }
            (Tool::Select, None) => {
                self.tools.gesture = Gesture::Selecting { anchor: Rect::spanning(cell, cell), has_begun: false }
            }
            (Tool::Pan, _) => self.tools.gesture = Gesture::Panning { last: pixel },
            (Tool::Eyedropper, _) => {
                self.apply(Command::Send(Request::FindColour(cell, self.view.camera.zoom().shift())));
            }
        }
        if matches!(self.tools.gesture, Gesture::Selecting { .. }) {
            self.note_selection(before);
        }
    }

    /// Call when the user replaces this selection.
    pub(super) fn note_selection(&mut self, replaced: Option<Rect>) {
        self.tools.earlier_selections.push(replaced);
        self.tools.undone_selections.clear();
    }

    /// Call for a command that may change the world, since Undo must then take back that first.
    pub(super) fn shelve_selections(&mut self) {
        let lists = [&mut self.tools.earlier_selections, &mut self.tools.undone_selections].map(std::mem::take);
        let world = [self.frame().generation, self.frame().revision];
        self.tools.shelved_selections.get_or_insert((lists, world));
    }

    /// Gives the selections back to Undo, if the command has turned out to change nothing.
    pub(super) fn unshelve_selections(&mut self) {
        if self.is_idle()
            && let Some(([earlier, undone], world)) = self.tools.shelved_selections.take()
            && world == [self.frame().generation, self.frame().revision]
            && !self.is_running()
        {
            if self.tools.earlier_selections.is_empty() {
                self.tools.undone_selections = undone;
            }
            self.tools.earlier_selections.splice(..0, earlier);
        }
    }

    /// Brings back the last selection that differs from the present one, and says whether there was one.
    pub(super) fn undo_selection(&mut self) -> bool {
        let now = self.selection();
        let earlier = std::iter::from_fn(|| self.tools.earlier_selections.pop()).find(|&earlier| earlier != now);
        self.tools.undone_selections.extend(earlier.map(|_| now));
        earlier.map(|earlier| self.apply(Command::Select(earlier))).is_some()
    }

    pub(super) fn redo_selection(&mut self) -> bool {
        let later = self.tools.undone_selections.pop();
        self.tools.earlier_selections.extend(later.map(|_| self.selection()));
        later.map(|later| self.apply(Command::Select(later))).is_some()
    }

    pub fn can_redo(&self) -> bool {
        self.frame().can_redo || !self.tools.undone_selections.is_empty()
    }

    pub fn set_gollys_habits(&mut self, has_gollys_habits: bool) {
        self.tools.has_gollys_habits = has_gollys_habits;
    }

    pub fn has_gollys_habits(&self) -> bool {
        self.tools.has_gollys_habits
    }

    pub fn can_undo(&self) -> bool {
        self.frame().can_undo || self.tools.earlier_selections.iter().any(|&earlier| earlier != self.selection())
    }

    /// If a drag from this cell would move the selection, how far the cell is from its corner. It may show beyond an edge of a torus.
    pub fn grip_at(&self, cell: Point, keys: Keys) -> Option<Point> {
        // In Golly every plain drag selects anew.
        let can_grip = self.tools.tool == Tool::Select && keys.command == self.tools.has_gollys_habits;
        let selection = self.selection().filter(|_| can_grip)?;
        let mut images = self.frame().grid.parts_under(selection).into_iter();
        let image = images.find(|image| image.part.contains(cell) && image.isometry == Isometry::IDENTITY)?;
        Some(image.place_of(cell) - selection.min)
    }

    /// Asks which cells a floating paste overlaps, if that may have changed and the session has nothing else to do.
    pub(super) fn ask_for_overlap(&mut self) {
        let frame = self.frame();
        let floated = self.tools.floating.zip(frame.buffer.as_ref());
        let floated = floated.map(|(floating, buffer)| {
            (self.origin_when_held_at(floating.held_at), Arc::as_ptr(buffer), frame.generation, frame.population)
        });
        if floated != self.tools.overlap_of && self.is_idle() {
            self.tools.overlap_of = floated;
            match floated {
                Some((origin, ..)) => _ = self.session.send(Request::FindOverlap(origin)),
                None => self.tools.overlap.clear(),
            }
        }
    }

    /// Takes over the tool in hand, and any floating paste, from the tab that the user comes from.
    pub(super) fn take_tools_from(&mut self, other: &mut Self) {
        other.end_gesture();
        let ToolState { tool, drawing_tool, brush, .. } = other.tools;
        self.tools = ToolState { tool, drawing_tool, brush, ..ToolState::default() };
        if other.tools.floating.take().is_some() {
            self.float_buffer();
        }
    }

    pub fn note_pointer(&mut self, cell: Option<Point>) {
        self.tools.hovered = cell;
        if let Some(cell) = cell {
            self.move_pointer_to(cell);
        }
    }

    pub(super) fn end_gesture(&mut self) {
        match std::mem::replace(&mut self.tools.gesture, Gesture::Idle) {
            Gesture::Drawing { last, toggles } => {
                if toggles {
                    self.apply(Command::Send(Request::Click(last)));
                }
                self.apply(Command::Send(Request::EndStroke));
            }
            Gesture::Dragging { .. } => self.apply(Command::Send(Request::EndStroke)),
            Gesture::Selecting { anchor, has_begun: false } => {
                let slack = (self.in_pixels(CLICK_SLACK) / self.view.camera.scale()).ceil() as i64;
                self.apply(Command::Select(None));
                self.apply(Command::Send(Request::SelectObject(anchor.min, slack)));
            }
            Gesture::Idle | Gesture::Selecting { .. } | Gesture::Panning { .. } => {}
        }
    }

    /// Takes back a drag that draws, selects or moves cells, and says whether there was one.
    pub(super) fn cancel_gesture(&mut self) -> bool {
        let command = match self.tools.gesture {
            Gesture::Drawing { .. } | Gesture::Dragging { .. } => Command::Send(Request::CancelStroke),
            Gesture::Selecting { .. } => Command::Select(self.tools.earlier_selections.pop().flatten()),
            Gesture::Idle | Gesture::Panning { .. } => return false,
        };
        self.tools.gesture = Gesture::Idle;
        self.apply(command);
        true
    }

    /// Lets the buffer float under the cursor, so that the next click pastes it even if it has yet to be loaded.
    pub(super) fn float_buffer(&mut self) {
        self.end_gesture();
        let middle = self.view.camera.cell_at((self.view.camera.size / 2).as_ivec2());
        let held_at = self.tools.pointer.filter(|&cell| self.view.camera.in_view().contains(cell)).unwrap_or(middle);
        self.tools.floating = Some(Floating { held_at, nudged: Point::ZERO });
    }

    fn select(&mut self, anchor: Rect, cell: Point) {
        self.tools.gesture = Gesture::Selecting { anchor, has_begun: true };
        self.apply(Command::Select(self.frame().grid.clip(anchor.union(Rect::spanning(cell, cell)))));
    }

    fn stroke(&mut self, from: Option<Point>, to: Point, keys: Keys) {
        let ink = match self.tools.tool {
            _ if keys.shift => Ink::Erase,
            Tool::Draw if self.tools.has_gollys_habits => Ink::Toggle,
            _ => Ink::Draw,
        };
        let toggles = from.is_none() && ink == Ink::Draw && self.tools.tool == Tool::Draw;
        self.tools.gesture = Gesture::Drawing { last: to, toggles };
        let brush = if self.tools.tool == Tool::Brush { self.tools.brush } else { Brush::PENCIL };
        match brush.sweep(from, to, ink) {
            Ok(mut cells) => {
                let grid = self.frame().grid.frame(Rect::EVERYWHERE);
                cells.retain(|&cell| grid.contains(cell));
                self.apply(Command::Stroke(Stroke { cells, ink }));
            }
            Err(error) => {
                self.tools.gesture = Gesture::Idle;
                self.apply(Command::Send(Request::CancelStroke));
                self.report(&error);
            }
        }
    }
}

/// As in Golly, an edge comes to a pointer that is beside it or near its middle third, and otherwise a corner.
fn anchor_for_stretching(area: Rect, cell: Point) -> Rect {
    let (before, after) = (cell - area.min, area.max - 1 - cell);
    let depth = before.min(after);
    let is_outside = depth.cmplt(Point::ZERO);
    let moves = if is_outside.any() { is_outside } else { depth.cmplt(area.size() / 3) };
    let moves = if moves.any() { moves } else { depth.cmpeq(Point::splat(depth.min_element())) };
    let far = Point::select(before.cmplt(after), area.max - 1, area.min);
    Rect::spanning(Point::select(moves, far, area.min), Point::select(moves, far, area.max - 1))
}
