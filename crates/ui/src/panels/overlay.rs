//! What is drawn over the world: fresh strokes, the edge of the grid, a script's texts, the selection, a floating
//! paste, and the tip of the tool.

use std::sync::Arc;

use egui::epaint::PathStroke;
use egui::{Align2, Color32, FontId, Painter, Pos2, Shape, Ui, pos2, vec2};
use glam::{DVec2, UVec2};
use teralife_core::colour::Rgb;
use teralife_core::geometry::{Image, Isometry, Lattice, Point, Rect};
use teralife_render::view::{Camera, Palette};
use teralife_session::{Buffer, Ink};

use super::icon::Icon;
use super::preview::Preview;
use super::theme::{Tones, opaque, tones_on};
use crate::editor::{Editor, Gesture, Tool};

const SELECTION: Color32 = Color32::from_rgb(255, 130, 130);
/// The colour of the cells at which a floating paste lies on live ones.
const OVERLAP: Color32 = Color32::from_rgb(255, 45, 70);
/// The colour of the cells that a traced object came from.
const ORIGIN: Color32 = Color32::from_rgb(255, 150, 0);
/// Shapes are cut off this many points outside the view.
const BEYOND_VIEW: f32 = 8.0;
/// A dash's length, in points.
const DASH: f32 = 5.0;
/// A floating paste is pictured anew after it has moved by two to this power of samples.
const STRIDE_SHIFT: u32 = 7;

pub struct Overlay {
    painter: Painter,
    camera: Camera,
    corner: DVec2,
    /// Pixels a point.
    scale: f32,
    tones: &'static Tones,
}

impl Overlay {
    pub fn new(ui: &Ui, editor: &Editor, corner: UVec2) -> Self {
        Self {
            painter: ui.painter_at(ui.max_rect()),
            camera: editor.camera(),
            corner: corner.as_dvec2(),
            scale: ui.ctx().pixels_per_point(),
            tones: tones_on(editor.palette().is_dark()),
        }
    }

    fn position(&self, cell: Point) -> Pos2 {
        let pixel = (self.camera.pixel_of(cell) + self.corner).round().as_vec2();
        pos2(pixel.x, pixel.y) / self.scale
    }

    fn in_whole_samples(&self, cells: Rect) -> Rect {
        let zoom = self.camera.zoom().shift();
        Rect::new(cells.coarse(zoom).min << zoom, cells.coarse(zoom).max << zoom)
    }

    /// Where cells are on an upright screen, however far out they reach.
    fn exactly(&self, cells: Rect) -> egui::Rect {
        let shown = self.in_whole_samples(cells);
        egui::Rect::from_min_max(self.position(shown.min), self.position(shown.max))
    }

    /// The same, cut to just beyond the view, where 32-bit floats are still exact.
    fn place(&self, cells: Rect) -> egui::Rect {
        let whole = self.exactly(cells);
        let view = self.painter.clip_rect().expand(BEYOND_VIEW);
        egui::Rect::from_min_max(view.clamp(whole.min), view.clamp(whole.max))
    }

    /// The corners of one cell, or of the rows and columns of many, clockwise from the top left.
    fn outline(&self, cells: Rect) -> Vec<Pos2> {
        match self.camera.shown_lattice() {
            lattice if lattice == Lattice::Square || cells.area() > 1 => self.frame(cells).into(),
            lattice => {
                lattice.corners(cells.min).into_iter().map(|corner| self.position_from(cells.min, corner)).collect()
            }
        }
    }

    /// The four corners around some rows and columns, cut to just beyond the view.
    fn frame(&self, cells: Rect) -> [Pos2; 4] {
        let lattice = self.camera.shown_lattice();
        if self.camera.is_upright() {
            let place = self.place(cells);
            return [place.left_top(), place.right_top(), place.right_bottom(), place.left_bottom()];
        }
        let near = self.camera.in_view().grown(3);
        let [min, max] = [cells.min, cells.max].map(|corner| corner.clamp(near.min, near.max));
        let [start, end] = [-lattice.overhang(), (max - min).as_dvec2() + lattice.overhang()];
        [start, start.with_x(end.x), end, start.with_y(end.y)].map(|place| self.position_from(min, place))
    }

    /// Where a place is that is measured from a cell.
    fn position_from(&self, cell: Point, place: DVec2) -> Pos2 {
        let beyond = self.camera.to_screen() * place * self.camera.scale();
        let pixel = (self.camera.pixel_of(cell) + beyond + self.corner).as_vec2();
        pos2(pixel.x, pixel.y) / self.scale
    }

    fn draw_around(&self, outline: Vec<Pos2>, width: f32, colour: Color32) {
        self.painter.add(Shape::closed_line(outline, PathStroke::new(width, colour).outside()));
    }

    /// egui's own shapes would smooth one of a single pixel away, and leave seams between neighbours.
    fn fill(&self, outlines: impl IntoIterator<Item = Vec<Pos2>>, colour: Color32) {
        let mut mesh = egui::Mesh::default();
        for outline in outlines {
            let first = mesh.vertices.len() as u32;
            for corner in first + 2..first + outline.len() as u32 {
                mesh.add_triangle(first, corner - 1, corner);
            }
            for corner in outline {
                mesh.colored_vertex(corner, colour);
            }
        }
        self.painter.add(mesh);
    }

    /// Shows what the user has drawn while the session is still busy.
    fn show_strokes(&self, editor: &Editor) {
        for stroke in editor.pending_strokes() {
            let colour = match stroke.ink {
                Ink::Draw => opaque(editor.drawing_colour()),
                // Only the session knows which it will be.
                Ink::Toggle => Color32::GRAY,
                Ink::Erase => opaque(editor.background()),
            };
            // Zoomed out, many cells of a line share a pixel.
            let mut outlines: Vec<Vec<Pos2>> =
                stroke.cells.iter().map(|&cell| self.outline(Rect::spanning(cell, cell))).collect();
            outlines.dedup();
            self.fill(outlines, colour);
        }
    }

    /// `cursor` is the cell under the pointer, and where the pointer is.
    pub fn show(&self, editor: &Editor, cursor: Option<(Point, Pos2)>, preview: &mut Preview) {
        self.show_strokes(editor);
        let grid = editor.frame().grid.rect();
        if let Some(grid) = grid {
            self.show_outside(grid);
        }
        self.fill(editor.origin_cells().iter().map(|&cell| self.outline(Rect::spanning(cell, cell))), ORIGIN);
        let corner = pos2(self.corner.x as f32, self.corner.y as f32) / self.scale;
        for caption in editor.captions() {
            super::captions::paint(&self.painter, corner, &caption, editor.palette());
        }
        for image in editor.selection().into_iter().flat_map(|selection| editor.frame().grid.parts_under(selection)) {
            self.show_selection(self.outline(image.part));
        }
        if let (Some(floating), Some(buffer)) = (editor.floating(), &editor.frame().buffer) {
            self.show_paste(editor, editor.origin_when_held_at(floating.held_at), buffer, preview);
        } else if let Some((cell, pointer)) = cursor
            && editor.frame().grid.rect().is_none_or(|grid| grid.contains(cell))
            && matches!(editor.gesture(), Gesture::Idle | Gesture::Drawing { .. })
        {
            self.show_tip(editor, cell, pointer);
        }
    }

    /// It shows where the pointer holds it, and where it comes in again beyond an edge of the grid.
    fn show_paste(&self, editor: &Editor, origin: Point, buffer: &Arc<Buffer>, preview: &mut Preview) {
        let accent = self.tones.accent;
        let palette = Palette { alive: Rgb::new([accent.r(), accent.g(), accent.b()]).into(), ..editor.palette() };
        let area = buffer.cutout.area.moved(origin);
        let images = editor.frame().grid.parts_under(area);
        let is_drawn = |image: &&Image| image.isometry == Isometry::IDENTITY && self.camera.is_upright();
        let origin_of = |image: &Image| origin + image.part.min - image.shown.min;
        let origins = images.iter().filter(is_drawn).map(origin_of).chain([origin]);
        let part = origins.filter_map(|origin| part_in_view(self.camera, buffer.bounds(), origin)).reduce(Rect::union);
        let mut paint = |mut painter: Painter, origin: Point| {
            // Marks cover so much that the cells which they are to be lined up with would be hidden.
            if buffer.header.rule.as_ref().is_some_and(|rule| rule.marks().is_some()) {
                painter.multiply_opacity(0.65);
            }
            let corners = |part: Rect| {
                let Rect { min, max } = self.in_whole_samples(part.moved(origin));
                [min, min.with_x(max.x), min.with_y(max.y)].map(|cell| self.position(cell))
            };
            if let Some(part) = part {
                preview.paint(&painter, part, corners, buffer, palette);
            }
        };
        self.fill([self.outline(area)], accent.gamma_multiply(0.12));
        paint(self.painter.clone(), origin);
        self.draw_around(self.outline(area), 1.5, accent);
        for image in images.iter().filter(|image| image.part != image.shown) {
            self.fill([self.outline(image.part)], accent.gamma_multiply(0.12));
            if is_drawn(&image) {
                paint(self.painter.with_clip_rect(self.place(image.part)), origin_of(image));
            }
        }
        let on_grid =
            |&cell: &Point| images.iter().find(|image| image.shown.contains(cell)).map(|image| image.source_of(cell));
        self.fill(
            editor.overlap().iter().filter_map(on_grid).map(|cell| self.outline(Rect::spanning(cell, cell))),
            OVERLAP,
        );
    }

    pub fn show_cell(&self, cell: Point) {
        self.draw_around(self.outline(Rect::spanning(cell, cell)), 1.0, self.tones.accent);
    }

    /// Its edge is white with black dashes, which shows on cells of any colour.
    fn show_selection(&self, mut outline: Vec<Pos2>) {
        self.fill([outline.clone()], SELECTION.gamma_multiply(0.18));
        self.painter.add(Shape::closed_line(outline.clone(), (2.0, Color32::WHITE)));
        outline.push(outline[0]);
        self.painter.extend(Shape::dashed_line(&outline, (2.0, Color32::BLACK), DASH, DASH));
    }

    fn show_tip(&self, editor: &Editor, cell: Point, pointer: Pos2) {
        let ink = self.tones.strong_text;
        match editor.tool() {
            Tool::Draw if self.camera.scale() >= 4.0 => self.show_cell(cell),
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

    fn show_outside(&self, grid: Rect) {
        let inner = self.frame(grid);
        // No corner of the grid's frame lies beyond these.
        let outer = if self.camera.is_upright() {
            let view = self.painter.clip_rect().expand(BEYOND_VIEW);
            [view.left_top(), view.right_top(), view.right_bottom(), view.left_bottom()]
        } else {
            self.frame(self.camera.in_view().grown(3))
        };
        let side = |first: usize| vec![outer[first], outer[(first + 1) % 4], inner[(first + 1) % 4], inner[first]];
        self.fill((0..4).map(side), self.tones.outside);
        self.draw_around(inner.into(), 1.0, self.tones.hovered);
    }
}

/// The part of a paste's cells that is worth a picture, so that a large one is as sharp as a small one. It changes in long strides.
pub fn part_in_view(camera: Camera, cells: Rect, origin: Point) -> Option<Rect> {
    let shift = (camera.zoom().shift() + STRIDE_SHIFT).min(61);
    let strides = camera.in_view().overlap(Rect::EVERYWHERE)?.moved(-origin).coarse(shift);
    cells.overlap(Rect::new(strides.min << shift, strides.max << shift))
}
