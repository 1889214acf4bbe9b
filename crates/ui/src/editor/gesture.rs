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

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Gesture {
    #[default]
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
        /// Esc brings this selection back.
        before: Option<Rect>,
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

/// What the pointer is doing with the tools.
#[derive(Default)]
pub(super) struct ToolState {
    pub gesture: Gesture,
    /// Whether the run goes on once that ends.
    holds_run: bool,
    /// The cell that the pointer was last on.
    pub pointer: Option<Point>,
    /// The cell that it is on now.
    pub hovered: Option<Point>,
    pub floating: Option<Floating>,
    /// The cells at which a floating paste lies on live ones, and what the session was last asked about for that.
    pub overlap: Vec<Point>,
    overlap_of: Option<Floated>,
}

/// All that the overlap depends on: the paste's origin, the buffer, and the world's generation and population.
type Floated = (Point, *const Buffer, u64, u128);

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
            (Gesture::Selecting { .. }, Pointer::Move) if has_moved => self.select_to(cell),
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
        match (self.tool(), self.grip_at(cell, keys)) {
            _ if self.tools.floating.is_some() => self.apply(Command::Land),
            (_, None) if keys.command => self.begin_selecting(Rect::spanning(cell, cell), Some(cell)),
            (Tool::Draw, _) if self.has_gollys_habits() && keys.shift => self.pick(cell),
            (Tool::Draw, _) if self.has_gollys_habits() && self.view.camera.scale() < 1.0 => {
                self.remark("Zoom in to draw: a pixel has several cells.");
            }
            // As in Golly, or each cell would die before the next is drawn.
            (Tool::Draw, _) if self.has_gollys_habits() && self.is_running() => {
                self.apply(Command::ToggleRun);
                self.tools.holds_run = true;
                self.stroke(None, cell, keys);
            }
            (Tool::Draw | Tool::Brush, _) => self.stroke(None, cell, keys),
            (Tool::Select, _)
                if keys.shift
                    && let Some(area) = self.selection() =>
            {
                self.begin_selecting(anchor_for_stretching(area, cell), Some(cell));
            }
            (Tool::Select, Some(grip)) => {
                // The world is paused, or the cells would evolve during the drag.
                if self.is_running() {
                    self.apply(Command::Send(Request::Pause));
                }
                self.apply(Command::NoteSelection);
                self.tools.gesture = Gesture::Dragging { grip };
            }
            (Tool::Select, None) => self.begin_selecting(Rect::spanning(cell, cell), None),
            (Tool::Pan, _) => self.tools.gesture = Gesture::Panning { last: pixel },
            (Tool::Eyedropper, _) => self.pick(cell),
        }
    }

    fn pick(&mut self, cell: Point) {
        self.apply(Command::Send(Request::FindColour(cell, self.view.camera.zoom().shift())));
    }

    /// If a drag from this cell would move the selection, how far the cell is from its corner. It may show beyond an edge of a torus.
    pub fn grip_at(&self, cell: Point, keys: Keys) -> Option<Point> {
        // In Golly every plain drag selects anew.
        let can_grip = self.tool() == Tool::Select && keys.command == self.has_gollys_habits();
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

    /// Takes over any floating paste from the tab that the user comes from.
    pub(super) fn take_paste_from(&mut self, other: &mut Self) {
        other.end_gesture();
        self.tools = ToolState::default();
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
            Gesture::Selecting { anchor, has_begun: false, .. } => {
                let slack = (self.in_pixels(CLICK_SLACK) / self.view.camera.scale()).ceil() as i64;
                self.apply(Command::Select(None));
                self.apply(Command::Send(Request::SelectObject(anchor.min, slack)));
            }
            Gesture::Idle | Gesture::Selecting { .. } | Gesture::Panning { .. } => {}
        }
        if std::mem::take(&mut self.tools.holds_run) {
            self.apply(Command::Start);
        }
    }

    /// Takes back a drag that draws, selects or moves cells, and says whether there was one.
    pub(super) fn cancel_gesture(&mut self) -> bool {
        let command = match self.tools.gesture {
            Gesture::Drawing { .. } | Gesture::Dragging { .. } => Command::Send(Request::CancelStroke),
            Gesture::Selecting { before, .. } => Command::Select(before),
            Gesture::Idle | Gesture::Panning { .. } => return false,
        };
        (self.tools.gesture, self.tools.holds_run) = (Gesture::Idle, false);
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

    fn begin_selecting(&mut self, anchor: Rect, cell: Option<Point>) {
        self.tools.gesture = Gesture::Selecting { anchor, has_begun: false, before: self.selection() };
        self.apply(Command::NoteSelection);
        if let Some(cell) = cell {
            self.select_to(cell);
        }
    }

    fn select_to(&mut self, cell: Point) {
        if let Gesture::Selecting { anchor, has_begun, .. } = &mut self.tools.gesture {
            *has_begun = true;
            // An edge that is dragged keeps its length.
            let cell = Point::select(anchor.size().cmpgt(Point::ONE), anchor.min, cell);
            let area = anchor.union(Rect::spanning(cell, cell));
            self.apply(Command::Select(self.frame().grid.clip(area)));
        }
    }

    fn stroke(&mut self, from: Option<Point>, to: Point, keys: Keys) {
        let ink = match self.tool() {
            _ if keys.shift => Ink::Erase,
            Tool::Draw if self.has_gollys_habits() => Ink::Toggle,
            _ => Ink::Draw,
        };
        let toggles = from.is_none() && ink == Ink::Draw && self.tool() == Tool::Draw;
        self.tools.gesture = Gesture::Drawing { last: to, toggles };
        let brush = if self.tool() == Tool::Brush { self.brush() } else { Brush::PENCIL };
        match brush.sweep(from, to, ink) {
            Ok(mut cells) => {
                let grid = self.frame().grid.frame(Rect::EVERYWHERE);
                cells.retain(|&cell| grid.contains(cell));
                self.apply(Command::Stroke(Stroke { cells, ink }));
            }
            Err(error) => {
                self.cancel_gesture();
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
