//! What is drawn over the world: fresh strokes, grid lines, the edge of the grid, the selection, a floating
//! paste, and the tip of the tool.

use egui::{Align2, Color32, FontId, Painter, Pos2, Stroke, StrokeKind, Ui, pos2, vec2};
use glam::{DVec2, UVec2};
use teralife_core::geometry::{Point, Rect};
use teralife_render::view::Camera;
use teralife_session::Ink;

use super::icon::Icon;
use super::preview::Preview;
use super::theme::{Tones, opaque, tones};
use crate::editor::{Editor, Gesture, Tool};

/// Grid lines show once a cell is this many points wide.
const LINED_CELL: f32 = 7.0;
const SELECTION: Color32 = Color32::from_rgb(255, 130, 130);
/// A dash's length, in points.
const DASH: f32 = 5.0;

pub struct Overlay {
    painter: Painter,
    camera: Camera,
    corner: DVec2,
    /// Pixels a point.
    scale: f32,
    tones: &'static Tones,
}

impl Overlay {
    pub fn new(ui: &Ui, camera: Camera, corner: UVec2) -> Self {
        Self {
            painter: ui.painter_at(ui.max_rect()),
            camera,
            corner: corner.as_dvec2(),
            scale: ui.ctx().pixels_per_point(),
            tones: tones(ui),
        }
    }

    fn position(&self, cell: Point) -> Pos2 {
        let pixel = (self.camera.pixel_of(cell) + self.corner).round().as_vec2();
        pos2(pixel.x, pixel.y) / self.scale
    }

    /// Where cells are on the screen, however far out they reach.
    fn exactly(&self, cells: Rect) -> egui::Rect {
        let zoom = self.camera.zoom().shift();
        let shown = cells.coarse(zoom);
        egui::Rect::from_min_max(self.position(shown.min << zoom), self.position(shown.max << zoom))
    }

    /// The same, cut to just beyond the view, where 32-bit floats are still exact.
    fn place(&self, cells: Rect) -> egui::Rect {
        let whole = self.exactly(cells);
        let view = self.painter.clip_rect().expand(8.0);
        egui::Rect::from_min_max(view.clamp(whole.min), view.clamp(whole.max))
    }

    /// Shows what the user has drawn while the session is still busy.
    fn show_strokes(&self, editor: &Editor) {
        // egui would smooth a rectangle of one pixel away.
        let mut mesh = egui::Mesh::default();
        for stroke in editor.pending_strokes() {
            let colour = match stroke.ink {
                Ink::Draw => opaque(editor.drawing_colour()),
                Ink::Erase => opaque(editor.background()),
            };
            // Zoomed out, many cells of a line share a pixel.
            let mut places: Vec<egui::Rect> =
                stroke.cells.iter().map(|&cell| self.place(Rect::spanning(cell, cell))).collect();
            places.dedup();
            for place in places {
                mesh.add_colored_rect(place, colour);
            }
        }
        self.painter.add(mesh);
    }

    /// `cursor` is the cell under the pointer, and where the pointer is.
    pub fn show(&self, editor: &Editor, cursor: Option<(Point, Pos2)>, preview: &mut Preview) {
        self.show_strokes(editor);
        let grid = editor.frame().grid.rect().map(|grid| self.place(grid));
        self.show_lines(grid.unwrap_or(self.painter.clip_rect()));
        if let Some(grid) = grid {
            self.show_outside(grid);
        }
        if let Some(selection) = editor.selection() {
            self.show_selection(self.place(selection));
        }
        if let (Some(floating), Some(buffer)) = (editor.floating(), &editor.frame().buffer) {
            let palette = if buffer.is_plain() { editor.drawing_palette() } else { editor.palette() };
            preview.paint(&self.painter, self.exactly(buffer.bounds().moved(floating.origin)), buffer, palette);
            let area = self.place(buffer.cutout.area.moved(floating.origin));
            self.painter.rect_stroke(area, 0, (1.5, self.tones.accent), StrokeKind::Outside);
        } else if let Some((cell, pointer)) = cursor
            && editor.frame().grid.rect().is_none_or(|grid| grid.contains(cell))
            && matches!(editor.gesture(), Gesture::Idle | Gesture::Drawing { .. })
        {
            self.show_tip(editor, cell, pointer);
        }
    }

    /// Its edge is white with black dashes, which shows on cells of any colour.
    fn show_selection(&self, place: egui::Rect) {
        self.painter.rect_filled(place, 0, SELECTION.gamma_multiply(0.18));
        let edge = place.expand(1.0);
        self.painter.rect_stroke(edge, 0, (2.0, Color32::WHITE), StrokeKind::Middle);
        let corners = [edge.left_top(), edge.right_top(), edge.right_bottom(), edge.left_bottom(), edge.left_top()];
        self.painter.extend(egui::Shape::dashed_line(&corners, (2.0, Color32::BLACK), DASH, DASH));
    }

    fn show_tip(&self, editor: &Editor, cell: Point, pointer: Pos2) {
        let ink = self.tones.strong_text;
        match editor.tool() {
            Tool::Draw if self.camera.scale() >= 4.0 => {
                self.painter.rect_stroke(
                    self.place(Rect::spanning(cell, cell)),
                    0,
                    (1.0, self.tones.accent),
                    StrokeKind::Outside,
                );
            }
            Tool::Brush => {
                let radius = (editor.brush().size as f64 * self.camera.scale()) as f32 / self.scale / 2.0;
                let middle = self.exactly(editor.brush().square_at(cell)).center();
                self.painter.circle_stroke(middle, radius, (3.0, self.tones.card));
                self.painter.circle_stroke(middle, radius, (1.0, ink));
            }
            Tool::Eyedropper => {
                let middle = pointer + vec2(17.0, -17.0);
                self.painter.circle_filled(middle, 12.0, self.tones.card);
                self.painter.text(
                    middle,
                    Align2::CENTER_CENTER,
                    Icon::Pipette.unicode(),
                    FontId::proportional(15.0),
                    ink,
                );
            }
            Tool::Draw | Tool::Select | Tool::Pan => {}
        }
    }

    /// Every tenth line is stronger, as in Golly.
    fn show_lines(&self, within: egui::Rect) {
        if (self.camera.scale() as f32) < LINED_CELL * self.scale {
            return;
        }
        let Rect { min: first, max: last } = self.camera.in_view();
        let line = |from: Pos2, size: egui::Vec2, coordinate: i64| {
            let colour = Color32::GRAY.gamma_multiply(if coordinate % 10 == 0 { 0.24 } else { 0.1 });
            self.painter.rect_filled(egui::Rect::from_min_size(from, size).intersect(within), 0, colour);
        };
        for x in first.x..=last.x {
            line(
                pos2(self.position(first.with_x(x)).x, within.top()),
                egui::vec2(1.0 / self.scale, within.height()),
                x,
            );
        }
        for y in first.y..=last.y {
            line(
                pos2(within.left(), self.position(first.with_y(y)).y),
                egui::vec2(within.width(), 1.0 / self.scale),
                y,
            );
        }
    }

    fn show_outside(&self, grid: egui::Rect) {
        let view = self.painter.clip_rect();
        let level = egui::Rect::from_x_y_ranges(view.x_range(), grid.y_range());
        let sides = [
            view.with_max_y(grid.top()),
            view.with_min_y(grid.bottom()),
            level.with_max_x(grid.left()),
            level.with_min_x(grid.right()),
        ];
        for side in sides.into_iter().filter(egui::Rect::is_positive) {
            self.painter.rect_filled(side, 0, self.tones.outside);
        }
        self.painter.rect_stroke(grid, 0, Stroke::new(1.0, self.tones.hovered), StrokeKind::Outside);
    }
}
