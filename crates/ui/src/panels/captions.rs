//! A script's labels and messages, over the world.

use egui::emath::{Rot2, TSTransform};
use egui::epaint::TextShape;
use egui::{Color32, FontId, Painter, Pos2, Shape, vec2};
use teralife_render::view::{Caption, Palette};

/// Letters are laid out in a few sizes up to this one, and stretched from there. Otherwise a zoom would fill the atlas.
const LARGEST_FONT: f32 = 128.0;

/// `corner` is that of the view.
pub fn paint(painter: &Painter, corner: Pos2, caption: &Caption, palette: Palette) {
    let pixels_per_point = painter.pixels_per_point();
    let size = caption.size as f32 / pixels_per_point;
    let font_size =
        if size < 24.0 { size.round() } else { 2f32.powf((2.0 * size.log2()).ceil() / 2.0).min(LARGEST_FONT) };
    let [ink, plate] = caption
        .colours(palette)
        .map(|[red, green, blue, alpha]| Color32::from_rgba_unmultiplied(red, green, blue, alpha));
    let lay_out = |line: &str| painter.layout_no_wrap(line.into(), FontId::proportional(font_size.max(1.0)), ink);
    let lines: Vec<_> = caption.text.lines().map(lay_out).collect();
    let widest = lines.iter().map(|line| line.size().x).fold(0.0, f32::max);

    let angle = caption.angle.to_radians() as f32;
    let turned = |x: f32, y: f32| (Rot2::from_angle(angle) * vec2(x, y)).to_pos2();
    let [leading, padding, thickening] =
        [Caption::LEADING, Caption::PADDING, Caption::THICKENING].map(|share| share as f32 * font_size);
    let (mut plates, mut letters) = (Vec::new(), Vec::new());
    for (row, line) in (0u16..).zip(lines).filter(|(_, line)| !line.is_empty()) {
        let (left, middle) =
            ((widest - line.size().x) * caption.alignment as f32 - widest / 2.0, f32::from(row) * leading);
        let [start, end, top, bottom] =
            [left - padding, left + line.size().x + padding, middle - leading / 2.0, middle + leading / 2.0];
        let corners = [(start, top), (end, top), (end, bottom), (start, bottom)].map(|(x, y)| turned(x, y));
        plates.push(Shape::convex_polygon(corners.into(), plate, egui::Stroke::NONE));
        for x in [left, left + thickening] {
            letters.push(
                TextShape::new(turned(x, middle - line.size().y / 2.0), line.clone(), ink).with_angle(angle).into(),
            );
        }
    }
    let mut shape = Shape::Vec([plates, letters].concat());
    let place = corner + vec2(caption.pixel.x as f32, caption.pixel.y as f32) / pixels_per_point;
    shape.transform(TSTransform::new(place.to_vec2(), size / font_size.max(1.0)));
    painter.add(shape);
}
