//! The area that shows the world, or two of them, and the pointer over it.

use egui::{CursorIcon, Event, MouseWheelUnit, PointerButton, Pos2, Sense, Ui, UiBuilder};
use glam::{IVec2, UVec2, Vec2};
use teralife_core::geometry::Point;

use super::fingers::{Fingers, Motion};
use super::overlay::Overlay;
use super::preview::Preview;
use super::theme::{stack_tints, tones};
use super::world_picture::{self, Role};
use crate::editor::{
    Arrangement, Command, Editor, Gesture, Keys, Layout, Pointer, TabCommand, Tabs, Tool, ViewCommand,
};

/// The room between two worlds that are side by side, in points.
const GAP: f32 = 4.0;
/// While a drag of the Select tool is outside the view, that moves each second by this many times as far as it is outside.
const SCROLLING: f32 = 12.0;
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

/// Fits an editor's view to an area, and gives the window's pixel at its corner.
fn resize(ui: &Ui, editor: &mut Editor) -> UVec2 {
    let area = ui.max_rect() * ui.pixels_per_point();
    let [corner, end] = [area.min, area.max].map(|position| Vec2::new(position.x, position.y).round().as_uvec2());
    // A picture can have √2 samples for each pixel of a side.
    let largest = UVec2::splat(ui.input(|input| input.max_texture_side) as u32 * 7 / 10);
    editor.resize_view(end.saturating_sub(corner).clamp(UVec2::ONE, largest), ui.pixels_per_point());
    corner
}

/// Where the present world is, and where its partner. Two that are side by side get the same whole pixels.
pub fn areas(ui: &Ui, arrangement: Arrangement) -> [egui::Rect; 2] {
    let (whole, pixels_per_point) = (ui.max_rect(), ui.pixels_per_point());
    let Some(partner) = arrangement.partner().filter(|_| arrangement.layout == Layout::SideBySide) else {
        return [whole; 2];
    };
    let axis = usize::from(whole.height() > 1.25 * whole.width());
    let mut size = whole.size();
    size[axis] = ((size[axis] - GAP) / 2.0 * pixels_per_point).floor() / pixels_per_point;
    let [first, second] = [whole.min, whole.max - size].map(|corner| egui::Rect::from_min_size(corner, size));
    if partner > arrangement.current { [first, second] } else { [second, first] }
}

impl Canvas {
    /// Shows the present world, with any other beside it or under it. Gives the area that a right click is for.
    pub fn show(&mut self, ui: &mut Ui, tabs: &mut Tabs, takes_input: bool) -> egui::Response {
        let (arrangement, pictures) = (tabs.arrangement(), tabs.pictures());
        let (Some([present, partner]), Some([own_picture, picture])) = (tabs.pair(), pictures) else {
            let editor = tabs.editor_mut();
            let hover = self.take_input(ui, editor, takes_input);
            world_picture::paint(ui, self.corner, editor, editor.frame().picture.clone(), Role::Present);
            return self.show_overlay(ui, editor, hover);
        };
        if arrangement.layout == Layout::Stacked {
            let hover = self.take_input(ui, present, takes_input);
            resize(ui, partner);
            world_picture::paint_stacked(
                ui,
                self.corner,
                [(present, own_picture), (partner, picture)],
                stack_tints(arrangement),
            );
            return self.show_overlay(ui, present, hover);
        }

        let [own, other] = areas(ui, arrangement);
        let mut own_ui = ui.new_child(UiBuilder::new().max_rect(own));
        let hover = self.take_input(&own_ui, present, takes_input);
        world_picture::paint(&own_ui, self.corner, present, own_picture, Role::Present);
        let response = self.show_overlay(&mut own_ui, present, hover);
        ui.painter().rect_stroke(own, 0, (1.5, tones(ui).accent), egui::StrokeKind::Inside);

        let other_ui = ui.new_child(UiBuilder::new().max_rect(other));
        let corner = resize(&other_ui, partner);
        if arrangement.links_views {
            partner.look_like(present.camera());
        }
        world_picture::paint(&other_ui, corner, partner, picture, Role::Partner);
        if partner.is_open() {
            let overlay = Overlay::new(&other_ui, partner, corner);
            overlay.show(partner, None, &mut Preview::default());
            if let Some(cell) = self.cursor.filter(|_| arrangement.links_views) {
                overlay.show_cell(cell);
            }
        }
        let is_used = ui.input(|input| {
            input.pointer.any_pressed()
                || input.events.iter().any(|event| matches!(event, Event::MouseWheel { .. } | Event::Zoom(_)))
        });
        if let Some(place) = arrangement.partner().filter(|_| takes_input && is_used && ui.rect_contains_pointer(other))
        {
            tabs.apply(TabCommand::Show(place));
            ui.ctx().request_repaint();
        }
        response
    }

    fn show_overlay(&mut self, ui: &mut Ui, editor: &Editor, hover: Option<Pos2>) -> egui::Response {
        if editor.is_open() {
            Overlay::new(ui, editor, self.corner).show(editor, self.cursor.zip(hover), &mut self.floating);
        }
        // A finger that rests is drawing, and does not want a menu.
        let sense = if ui.input(|input| input.any_touches()) { Sense::hover() } else { Sense::CLICK };
        ui.interact(ui.max_rect(), egui::Id::unique("canvas"), sense)
    }

    /// Gives where the pointer is, if it is over the world.
    fn take_input(&mut self, ui: &Ui, editor: &mut Editor, takes_input: bool) -> Option<Pos2> {
        let area = ui.max_rect();
        self.corner = resize(ui, editor);
        let pixel = |position: Pos2| Vec2::new(position.x, position.y) * ui.pixels_per_point();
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
        if let Some(pointer) = ui.input(|input| input.pointer.latest_pos()).filter(|&pointer| !area.contains(pointer))
            && matches!(editor.gesture(), Gesture::Selecting { .. } | Gesture::Dragging { .. })
        {
            let beyond = pixel(pointer) - pixel(area.clamp(pointer));
            let way = (beyond * SCROLLING * ui.input(|input| input.stable_dt)).as_ivec2() + beyond.as_ivec2().signum();
            editor.apply(Command::View(ViewCommand::PanByPixels(way)));
            editor.point(Pointer::Move, within(pointer), self.keys);
            ui.ctx().request_repaint();
        }

        let cursor = hover.map(|position| editor.camera().cell_at(within(position)));
        if std::mem::replace(&mut self.cursor, cursor) != cursor {
            ui.ctx().request_repaint();
        }
        if let Some(cell) = cursor {
            ui.ctx().set_cursor_icon(self.cursor_icon(editor, cell));
        }
        hover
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
            (_, Tool::Select) if editor.grip_at(cell).is_some() => CursorIcon::Move,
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
