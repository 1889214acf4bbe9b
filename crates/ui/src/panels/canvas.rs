//! The area that shows the world, or several, and the pointer over it.

use egui::{CursorIcon, Event, MouseWheelUnit, PointerButton, Pos2, Sense, Ui, UiBuilder, vec2};
use glam::{IVec2, UVec2, Vec2};
use teralife_core::geometry::Point;
use teralife_core::platform::IS_BROWSER;

use super::fingers::{Fingers, Motion};
use super::overlay::Overlay;
use super::preview::Preview;
use super::python::click_event;
use super::status::readable;
use super::theme::{RADIUS, tones};
use super::widgets::Controls;
use super::world_picture::{self, Layer};
use crate::editor::{
    Arrangement, Command, Editor, Gesture, Keys, Layout, Pointer, Script, TabCommand, Tabs, Tool, ViewCommand,
};

/// The room between two worlds that are side by side, in points.
const GAP: f32 = 4.0;
/// While a drag is outside the view, that moves each second by this many times as far as it is outside.
const SCROLLING: f32 = 12.0;
/// How far a touchpad scrolls to double the scale.
const POINTS_A_DOUBLING: f32 = 120.0;
/// A browser tells of a wheel in points too, but a notch is at least this many.
const NOTCH_POINTS: f32 = 50.0;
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

/// The area of each of `count` worlds. Those that are side by side get the same whole pixels, in rows.
fn areas(ui: &Ui, layout: Layout, count: usize) -> Vec<egui::Rect> {
    let (whole, pixels_per_point) = (ui.max_rect(), ui.pixels_per_point());
    if layout != Layout::SideBySide || count < 2 {
        return vec![whole; count];
    }
    let pitch =
        |columns: usize| (whole.size() + egui::Vec2::splat(GAP)) / vec2(columns as f32, count.div_ceil(columns) as f32);
    // Two are easier to compare side by side than one above the other, so they may be a little narrow.
    let roominess =
        |&columns: &usize| (pitch(columns) * vec2(if count == 2 { 1.25 } else { 1.0 }, 1.0)).min_elem() as u32;
    let columns = (1..=count).max_by_key(roominess).unwrap_or(1);
    let in_pixels = |size: egui::Vec2| (size * pixels_per_point).floor() / pixels_per_point;
    let size = in_pixels(pitch(columns) - egui::Vec2::splat(GAP));
    let corner = |index: usize| in_pixels(pitch(columns) * vec2((index % columns) as f32, (index / columns) as f32));
    (0..count).map(|index| egui::Rect::from_min_size(whole.min + corner(index), size)).collect()
}

/// The zoom's controls float over the present world, unless that has little room.
pub fn navigator_area(ui: &Ui, Controls { arrangement, shown, .. }: &Controls<'_>) -> egui::Rect {
    if shown.len() > 2 {
        return ui.max_rect();
    }
    areas(ui, arrangement.layout, shown.len())[shown.partition_point(|&place| place < arrangement.current)]
}

/// Which way a drag pulls the view, and how hard, while it is so many pixels outside.
fn pull(editor: &Editor, beyond: Vec2) -> Option<Vec2> {
    match editor.gesture() {
        Gesture::Selecting { .. } | Gesture::Dragging { .. } => Some(beyond),
        // Past a corner it goes at 45°, along a glider's lane.
        Gesture::Panning { .. } if editor.tool() == Tool::Pan && editor.has_gollys_habits() => {
            Some(-beyond.as_ivec2().signum().as_vec2() * beyond.abs().max_element())
        }
        _ => None,
    }
}

fn show_name(ui: &Ui, name: &str) {
    let (painter, room) = (ui.painter_at(ui.max_rect()), vec2(6.0, 3.0));
    let text = painter.layout_no_wrap(name.into(), egui::FontId::proportional(12.0), tones(ui).text);
    let plate = egui::Align2::LEFT_BOTTOM.align_size_within_rect(text.size() + 2.0 * room, ui.max_rect().shrink(GAP));
    painter.rect_filled(plate, RADIUS, tones(ui).well);
    painter.galley(plate.min + room, text, tones(ui).text);
}

impl Canvas {
    /// Shows the present world, with any others beside it or under it. Gives the area that a right click is for.
    pub fn show(&mut self, ui: &mut Ui, tabs: &mut Tabs, takes_input: bool) -> egui::Response {
        let Arrangement { current, layout, links_views, .. } = tabs.arrangement();
        let places = tabs.panes();
        let (present, areas) = (places.partition_point(|&place| place < current), areas(ui, layout, places.len()));
        let mut own_ui = ui.new_child(UiBuilder::new().max_rect(areas[present]));
        let mut clicks = tabs.script.as_ref().is_some_and(Script::takes_events).then(Vec::new);
        let hover = self.take_input(&own_ui, tabs.editor_mut(), takes_input, clicks.as_mut());
        if let Some((script, clicks)) = tabs.script.as_ref().zip(clicks) {
            for click in clicks {
                script.give_event(click);
            }
        }
        let are_linked = links_views || layout == Layout::Stacked;
        tabs.link_views();

        let names = tabs.labels();
        let mut stack = Vec::new();
        tabs.show_panes(|place, editor, picture| {
            let slot = places.partition_point(|&other| other < place);
            let ui = ui.new_child(UiBuilder::new().max_rect(areas[slot]));
            let corner = resize(&ui, editor);
            stack.push(Layer::new(&ui, corner, editor, picture, slot));
            if layout == Layout::Stacked {
                return;
            }
            world_picture::paint(&ui, std::mem::take(&mut stack), false);
            if editor.is_open() && place != current {
                let overlay = Overlay::new(&ui, editor, corner);
                overlay.show(editor, None, &mut Preview::default());
                if let Some(cell) = self.cursor.filter(|_| are_linked) {
                    overlay.show_cell(cell);
                }
            }
            if places.len() > 2 {
                let frame = editor.frame();
                let [generation, population] = [frame.generation.into(), frame.population].map(readable);
                show_name(&ui, &format!("{}\n{population} at generation {generation}", names[place]));
            }
        });
        if layout == Layout::Stacked {
            stack.swap(0, present);
            // The session has compared the two already, and exactly.
            if tabs.compared().is_some() && tabs.editor().frame().difference.is_some() {
                stack.truncate(1);
            }
            world_picture::paint(ui, stack, tabs.arrangement().blends);
        }
        let response = self.show_overlay(&mut own_ui, tabs.editor(), hover);
        if layout == Layout::SideBySide && places.len() > 1 {
            ui.painter().rect_stroke(areas[present], 0, (1.5, tones(ui).accent), egui::StrokeKind::Inside);
            let is_used = ui.input(|input| {
                input.pointer.any_pressed()
                    || input.events.iter().any(|event| matches!(event, Event::MouseWheel { .. } | Event::Zoom(_)))
            });
            let pointed = areas.iter().position(|&area| ui.rect_contains_pointer(area));
            if let Some(slot) = pointed.filter(|&slot| slot != present && takes_input && is_used) {
                tabs.apply(TabCommand::Show(places[slot]));
                ui.ctx().request_repaint();
            }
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

    /// Gives where the pointer is, if it is over the world. `clicks` takes those for a script that wants them.
    fn take_input(
        &mut self,
        ui: &Ui,
        editor: &mut Editor,
        takes_input: bool,
        mut clicks: Option<&mut Vec<String>>,
    ) -> Option<Pos2> {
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
            if let (Some(clicks), &Event::PointerButton { pos, button, pressed, modifiers }) = (&mut clicks, &event) {
                let cell = editor.camera().cell_at(within(pos));
                let is_on_grid = is_ours(pos) && editor.frame().grid.rect().is_none_or(|grid| grid.contains(cell));
                clicks.extend((is_on_grid || !pressed).then(|| click_event(cell, button, modifiers, pressed)));
                // The other buttons go on panning.
                if pressed && button == PointerButton::Primary {
                    continue;
                }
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
            && let Some(beyond) = pull(editor, pixel(pointer) - pixel(area.clamp(pointer)))
        {
            let way = (beyond * SCROLLING * ui.input(|input| input.stable_dt)).as_ivec2() + beyond.as_ivec2().signum();
            editor.apply(Command::View(ViewCommand::PanByPixels(way)));
            editor.point(Pointer::Move, within(pointer), self.keys);
            ui.ctx().request_repaint();
        }

        let cursor = hover.map(|position| editor.camera().cell_at(within(position)));
        // Keys move the view, or bring another tab, under a pointer that rests.
        editor.note_pointer(cursor);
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
            _ if editor.grip_at(cell, self.keys).is_some() => CursorIcon::Move,
            _ if self.keys.command => CursorIcon::Cell,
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
            Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. }
                if !IS_BROWSER || delta.y.abs() < NOTCH_POINTS =>
            {
                (delta.y / POINTS_A_DOUBLING).exp2().into()
            }
            Event::MouseWheel { delta, .. } if delta.y.abs() < 1.0 => (f64::from(delta.y) / NOTCHES_A_DOUBLING).exp2(),
            Event::MouseWheel { delta, .. } => {
                // It stops at whole notches from one pixel a cell, so that it passes through the sharp zooms.
                let now = editor.camera().scale().log2();
                let notches = if editor.has_gollys_habits() { 1.0 } else { NOTCHES_A_DOUBLING };
                let notch = (notches * (now + self.glide.0)).round() + f64::from(delta.y.signum());
                self.glide = (notch / notches - now, fixed);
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
