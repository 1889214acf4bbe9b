//! Text over a picture. The window draws the same captions with its own letters.

use glam::{DVec2, UVec2};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider};
use teralife_core::colour::Rgb;
use vello_cpu::color::{AlphaColor, Srgb};
use vello_cpu::kurbo::{self, Affine, BezPath, Shape};
use vello_cpu::{Pixmap, RenderContext, RenderSettings, Resources};

use super::{Paint, Palette, Pixel, Renderer};

/// Text is drawn in squares of up to this side.
const PIECE: usize = 4096;

#[derive(Clone, Debug, PartialEq)]
pub struct Caption {
    pub text: String,
    /// The middle of its first line.
    pub pixel: DVec2,
    /// The font's size, in pixels.
    pub size: f64,
    /// The degrees, clockwise.
    pub angle: f64,
    /// Without one, it stands out from the ground.
    pub colour: Option<Rgb>,
    pub opacity: f64,
    /// See `Label::alignment`.
    pub alignment: f64,
}

impl Caption {
    /// These are shares of its size: from one line to the next, from a line's middle to its baseline, and from its
    /// ends to those of its plate.
    pub const LEADING: f64 = 1.15;
    pub const BASELINE: f64 = 0.35;
    pub const PADDING: f64 = 0.3;
    /// The font is light, so its letters are drawn twice, this share of the size apart.
    pub const THICKENING: f64 = 0.03;
    /// Each line lies on a plate of the ground's colour, which dims the cells there by this much.
    const PLATE: f64 = 0.75;

    /// The colours of its letters and of its plates.
    pub fn colours(&self, palette: Palette) -> [Pixel; 2] {
        let usual = Palette::on_ground(palette.is_dark()).alive_colour();
        let colour = self.colour.unwrap_or(usual);
        // A script may have been written for the other kind of ground.
        let is_faint = Paint::from(colour).is_dark() == palette.is_dark();
        let channel = |index: usize| {
            let [own, usual] = [colour, usual].map(|colour| u16::from(colour.channels()[index]));
            (if is_faint { (3 * own + 2 * usual) / 5 } else { own }) as u8
        };
        let ([red, green, blue], mut plate) = ([0, 1, 2].map(channel), palette.dead.rgba());
        plate[3] = (f64::from(plate[3]) * self.opacity * Self::PLATE) as u8;
        [[red, green, blue, (255.0 * self.opacity) as u8], plate]
    }

    /// The outlines of its letters and of its plates, in the picture.
    fn outlines(&self, fonts: &[FontRef<'_>]) -> [BezPath; 2] {
        let (size, location) = (Size::new(self.size as f32), LocationRef::default());
        let glyph_of = |symbol: char| {
            fonts
                .iter()
                .find_map(|font| Some((font, font.charmap().map(symbol)?)))
                .unwrap_or((&fonts[0], GlyphId::NOTDEF))
        };
        let advance = |symbol: char| {
            let (font, glyph) = glyph_of(symbol);
            f64::from(font.glyph_metrics(size, location).advance_width(glyph).unwrap_or(0.0))
        };
        let width_of = |line: &str| line.chars().map(advance).sum::<f64>();
        let widest = self.text.lines().map(width_of).fold(0.0, f64::max);
        let (mut pen, mut plates) = (Pen { path: BezPath::new(), origin: DVec2::ZERO }, BezPath::new());
        for (row, line) in (0u32..).zip(self.text.lines()).filter(|(_, line)| !line.is_empty()) {
            let (width, leading) = (width_of(line), Self::LEADING * self.size);
            let start = DVec2::new((widest - width) * self.alignment - widest / 2.0, f64::from(row) * leading);
            let plate = kurbo::Rect::new(start.x, start.y, start.x + width, start.y);
            plates.extend(plate.inflate(Self::PADDING * self.size, leading / 2.0).path_elements(0.1));
            pen.origin = start + DVec2::Y * Self::BASELINE * self.size;
            for symbol in line.chars() {
                let (font, glyph) = glyph_of(symbol);
                if let Some(glyph) = font.outline_glyphs().get(glyph) {
                    _ = glyph.draw(DrawSettings::unhinted(size, location), &mut pen);
                }
                pen.origin.x += advance(symbol);
            }
        }
        pen.path.extend(Affine::translate((Self::THICKENING * self.size, 0.0)) * pen.path.clone());
        let placing = Affine::translate((self.pixel.x, self.pixel.y)) * Affine::rotate(self.angle.to_radians());
        [pen.path, plates].map(|path| placing * path)
    }
}

/// A font's y goes up.
struct Pen {
    path: BezPath,
    origin: DVec2,
}

impl Pen {
    fn at(&self, x: f32, y: f32) -> (f64, f64) {
        (self.origin.x + f64::from(x), self.origin.y - f64::from(y))
    }
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.at(x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.at(x, y));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(self.at(x1, y1), self.at(x, y));
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.curve_to(self.at(x1, y1), self.at(x2, y2), self.at(x, y));
    }

    fn close(&mut self) {
        self.path.close_path();
    }
}

impl Renderer {
    /// `pixels` are whole rows of this width, from the row `top`.
    pub(crate) fn add_captions(&self, width: u32, top: u32, pixels: &mut [Pixel]) {
        let fonts: Vec<FontRef<'_>> = self.fonts.iter().flat_map(|font| FontRef::new(font)).collect();
        let strip = [UVec2::new(0, top), UVec2::new(width, top + (pixels.len() / width as usize) as u32)];
        for caption in self.captions.iter().filter(|_| !fonts.is_empty()) {
            let ([letters, plates], [ink, ground]) = (caption.outlines(&fonts), caption.colours(self.palette));
            let bounds = plates.control_box().union(letters.control_box()).expand();
            let [min, max] = [(bounds.x0, bounds.y0), (bounds.x1, bounds.y1)]
                .map(|corner| DVec2::from(corner).as_uvec2().clamp(strip[0], strip[1]));
            for y in (min.y..max.y).step_by(PIECE) {
                for x in (min.x..max.x).step_by(PIECE) {
                    let corner = UVec2::new(x, y);
                    let size = (max - corner).min(UVec2::splat(PIECE as u32));
                    let piece = draw([(&plates, ground), (&letters, ink)], corner, size);
                    let rows = pixels.chunks_mut(width as usize).skip((y - top) as usize);
                    for (row, drawn) in rows.zip(piece.data_as_u8_slice().as_chunks().0.chunks(size.x as usize)) {
                        for (pixel, &drawn) in row[x as usize..].iter_mut().zip(drawn) {
                            *pixel = over(drawn, *pixel);
                        }
                    }
                }
            }
        }
    }
}

fn draw(shapes: [(&BezPath, Pixel); 2], corner: UVec2, size: UVec2) -> Pixmap {
    let (width, height) = (size.x as u16, size.y as u16);
    let mut context = RenderContext::new_with(width, height, RenderSettings { num_threads: 0, ..Default::default() });
    context.set_transform(Affine::translate((-f64::from(corner.x), -f64::from(corner.y))));
    for (path, [red, green, blue, alpha]) in shapes {
        context.set_paint(AlphaColor::<Srgb>::from_rgba8(red, green, blue, alpha));
        context.fill_path(path);
    }
    let mut pixmap = Pixmap::new(width, height);
    context.flush();
    context.render(&mut pixmap, &mut Resources::new());
    pixmap
}

/// The front's colour is multiplied by its alpha already, and the back's is not.
fn over(front: Pixel, back: Pixel) -> Pixel {
    if front[3] == 0 {
        return back;
    }
    let shown = u32::from(back[3]) * u32::from(255 - front[3]);
    let whole = 255 * u32::from(front[3]) + shown;
    let channel =
        |index: usize| (255 * 255 * u32::from(front[index]) + u32::from(back[index]) * shown + whole / 2) / whole;
    [channel(0), channel(1), channel(2), (whole + 127) / 255].map(|channel| channel.min(255) as u8)
}
