//! The area that shows the world, and the pointer over it.

use egui::{CursorIcon, Event, MouseWheelUnit, PointerButton, Pos2, Ui};
use glam::{IVec2, UVec2, Vec2};
use teralife_core::geometry::Point;

use super::fingers::{Fingers, Motion};
use super::overlay::Overlay;
use super::preview::Preview;
use super::world_picture;
use crate::editor::{Command, Editor, Gesture, Keys, Pointer, Tool, ViewCommand};

/// How far a touchpad scrolls to double the scale.
const POINTS_A_DOUBLING: f32 = 120.0;
const NOTCHES_A_DOUBLING: f64 = 2.0;
/// The seconds in which the view goes half of the way that the wheel has asked for.
const GLIDE_HALF_LIFE: f32 = 0.03;
/// The last bit of a glide, of this many doublings, is made at once.
const END_OF_GLIDE: f64 = 0.01;

#[derive(Default)]
pub struct Canvas {
    /// The corner, in pixels.
    pub corner: UVec2,
    /// The cell under the pointer.
    pub cursor: Option<Point>,
    keys: Keys,
    fingers: Fingers,
    /// The doublings of the scale that the wheel has asked for and that are yet to be made, and their fixed pixel.
    glide: (f64, IVec2),
    floating: Preview,
}

impl Canvas {
    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, takes_input: bool) {
        let area = ui.max_rect();
        let scale = ui.ctx().pixels_per_point();
        let pixel = |position: Pos2| Vec2::new(position.x, position.y) * scale;
        self.corner = pixel(area.min).round().as_uvec2();
        // A picture can have √2 samples for each pixel of a side.
        let largest = UVec2::splat(ui.input(|input| input.max_texture_side) as u32 * 7 / 10);
        editor.resize_view(
            pixel(area.max).round().as_uvec2().saturating_sub(self.corner).clamp(UVec2::ONE, largest),
            scale,
        );
        let corner = self.corner.as_ivec2();
        let within = |position: Pos2| pixel(position).floor().as_ivec2() - corner;
        let is_ours = |position: Pos2| {
            let is_covered = ui.ctx().layer_id_at(position).is_some_and(|layer| layer != ui.layer_id());
            takes_input && area.contains(position) && !is_covered
        };

        // Each event counts, in order: a frame can hold a whole click, or many moves of a stroke.
        let hover = ui.input(|input| input.pointer.latest_pos()).filter(|&position| is_ours(position));
        let events = ui.input(|input| input.events.clone());
        // A finger also poses as the mouse.
        let is_touch = events.iter().any(|event| matches!(event, Event::Touch { .. }));
        for event in events {
            if let Event::ModifiersChanged(held) | Event::PointerButton { modifiers: held, .. } = event {
                self.keys = Keys { shift: held.shift, command: held.command };
            }
            let is_held = editor.gesture() != Gesture::Idle;
            let (pointer, position) = match event {
                Event::Touch { id, phase, pos, .. } => {
                    for motion in self.fingers.take(id, phase, pos, is_ours(pos)) {
                        self.follow(editor, motion, within);
                    }
                    continue;
                }
                _ if is_touch => continue,
                Event::PointerMoved(position) if is_held || is_ours(position) => (Pointer::Move, position),
                Event::PointerButton { pos, pressed: false, .. } if is_held => (Pointer::Release, pos),
                Event::PointerButton { pos, button, pressed: true, .. } if is_ours(pos) => {
                    (if button == PointerButton::Primary { Pointer::Press } else { Pointer::Grab }, pos)
                }
                _ => {
                    if let Some(position) = hover {
                        self.zoom(editor, &event, within(position));
                    }
                    continue;
                }
            };
            editor.point(pointer, within(position), self.keys);
        }
        self.glide(ui, editor);

        let cursor = hover.map(|position| editor.camera().cell_at(within(position)));
        if std::mem::replace(&mut self.cursor, cursor) != cursor {
            ui.ctx().request_repaint();
        }
        if let Some(cell) = cursor {
            ui.ctx().set_cursor_icon(self.cursor_icon(editor, cell));
        }
        world_picture::paint(ui, self.corner, editor);
        if editor.is_open() {
            Overlay::new(ui, editor.camera(), self.corner).show(editor, cursor.zip(hover), &mut self.floating);
        }
    }

    fn follow(&self, editor: &mut Editor, motion: Motion, pixel: impl Fn(Pos2) -> IVec2) {
        match motion {
            Motion::Point(pointer, position) => editor.point(pointer, pixel(position), self.keys),
            Motion::View { from, to, factor } => {
                editor.apply(Command::View(ViewCommand::PanByPixels(pixel(from) - pixel(to))));
                editor.apply(Command::View(ViewCommand::ZoomAt(factor.into(), pixel(to))));
            }
        }
    }

    fn cursor_icon(&self, editor: &Editor, cell: Point) -> CursorIcon {
        match (editor.gesture(), editor.tool()) {
            (Gesture::Panning { .. }, _) => CursorIcon::Grabbing,
            (Gesture::Dragging { .. }, _) => CursorIcon::Move,
            (Gesture::Selecting { .. }, _) => CursorIcon::Cell,
            _ if editor.floating().is_some() => CursorIcon::Copy,
            _ if self.keys.command => CursorIcon::Cell,
            (_, Tool::Select) if editor.selection().is_some_and(|area| area.contains(cell)) => CursorIcon::Move,
            (_, Tool::Select) => CursorIcon::Cell,
            (_, Tool::Pan) => CursorIcon::Grab,
            // The overlay adds what tells these apart.
            (_, Tool::Draw | Tool::Brush | Tool::Eyedropper) => CursorIcon::Crosshair,
        }
    }

    /// A touchpad moves the view directly. A wheel jumps, so the view glides after it.
    fn zoom(&mut self, editor: &mut Editor, event: &Event, fixed: IVec2) {
        let factor = match *event {
            Event::Zoom(factor) => factor.into(),
            Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. } => (delta.y / POINTS_A_DOUBLING).exp2().into(),
            Event::MouseWheel { delta, .. } if delta.y.abs() < 1.0 => (f64::from(delta.y) / NOTCHES_A_DOUBLING).exp2(),
            Event::MouseWheel { delta, .. } => {
                // It stops at whole notches from one pixel a cell, so that it passes through the sharp zooms.
                let now = editor.camera().scale().log2();
                let notch = (NOTCHES_A_DOUBLING * (now + self.glide.0)).round() + f64::from(delta.y.signum());
                self.glide = (notch / NOTCHES_A_DOUBLING - now, fixed);
                return;
            }
            _ => return,
        };
        editor.apply(Command::View(ViewCommand::ZoomAt(factor, fixed)));
    }

    fn glide(&mut self, ui: &Ui, editor: &mut Editor) {
        let (left, fixed) = self.glide;
        if left == 0.0 {
            return;
        }
        let kept = left * f64::from((-ui.input(|input| input.stable_dt) / GLIDE_HALF_LIFE).exp2());
        self.glide.0 = if kept.abs() < END_OF_GLIDE { 0.0 } else { kept };
        editor.apply(Command::View(ViewCommand::ZoomAt((left - self.glide.0).exp2(), fixed)));
        ui.ctx().request_repaint();
    }
}
