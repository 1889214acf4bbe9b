//! Images as patterns: a pixel is a cell of its colour. JPEG and WebP are read here, and PNG in `png.rs`.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgba, RgbaImage, imageops};
use teralife_core::colour::{Rgb, Scheme};
use teralife_core::error::{Error, Result};
use teralife_core::geometry::{Grid, GridSize, Point, Rect};
use teralife_core::pattern::Cell;
use teralife_core::soup::Soup;
use teralife_core::task::Task;

use crate::builder::collect_cells;
use crate::document::{Cells, Document, Header, Hints};

const FULL_NOTICE: &str = "every pixel is a live cell, as none is white or transparent; a background can be given as \
                           the dead colour, or a random density makes a soup of the picture";
const WHITE: [u8; 4] = [255; 4];
/// A pixel is held as it is decoded, turned upright, and with alpha.
const DECODING_BYTES: u64 = 10;

/// How an image is made into a soup.
#[derive(Clone, Copy, Debug)]
pub struct Thinning {
    pub density: f64,
    pub seed: u64,
    /// The image is scaled to fit this.
    pub size: Option<GridSize>,
}

pub fn is_clear(pixel: [u8; 4]) -> bool {
    pixel[3] < 128
}

pub fn read(bytes: &[u8], format: ImageFormat, hints: &Hints, task: &Task) -> Result<Document> {
    let name = if format == ImageFormat::Jpeg { "JPEG" } else { "WebP" };
    let damaged = |cause: image::ImageError| Error::Invalid(format!("the {name} is damaged or cut short: {cause}"));
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    // The ledger is the limit.
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    let area = u64::from(width) * u64::from(height);
    let mut claim = task.ledger.claim(area, DECODING_BYTES, format!("a {width}×{height} image"))?;
    // A phone saves a photograph as its sensor lies, with a note of which way is up.
    let orientation = decoder.orientation().map_err(damaged)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    image.apply_orientation(orientation);
    let image = image.into_rgba8();
    claim.resize(area, 4, "the image")?;
    let size = Point::new(image.width().into(), image.height().into());
    of_pixels(size, |at| image[(at.x as u32, at.y as u32)].0, Header::default(), hints, task)
}

/// Reads an image that is no export. Its clear pixels are dead or, if it has none, those of its background.
pub fn of_pixels(
    size: Point,
    pixel: impl Fn(Point) -> [u8; 4],
    header: Header,
    hints: &Hints,
    task: &Task,
) -> Result<Document> {
    let image = Rect::at(Point::ZERO, size);
    let count = |colour: [u8; 4]| image.points().filter(|&at| pixel(at) == colour).count();
    // The user's dead colour may be meant only for the pictures that are made.
    let background = hints.dead_colour.filter(|&colour| count(colour) > count(WHITE)).unwrap_or(WHITE);
    let background = (!image.points().map(&pixel).any(is_clear)).then_some(background);
    let colour_of = |cell: Point| {
        let pixel @ [red, green, blue, _] = pixel(cell);
        (!is_clear(pixel) && Some(pixel) != background).then(|| Rgb::new([red, green, blue]))
    };
    let mut document = of_cells(size, colour_of, None, header, hints, task)?;
    if let Cells::Loose(pattern, _) = &document.cells
        && image.area() > 64
        && pattern.cell_count() == image.area()
    {
        document.notices.push(FULL_NOTICE.into());
    }
    Ok(document)
}

/// `colour_of` gives the live cells from the origin on, and `corner` is where that belongs, if the image says.
pub fn of_cells(
    size: Point,
    colour_of: impl Fn(Point) -> Option<Rgb>,
    corner: Option<Point>,
    mut header: Header,
    hints: &Hints,
    task: &Task,
) -> Result<Document> {
    let image = Rect::at(Point::ZERO, size);
    let has_colours = image.points().filter_map(&colour_of).any(|colour| colour != Rgb::BLACK);
    if has_colours {
        header.scheme.get_or_insert(Scheme::Hybrid);
        header.cell_format = header.cell_format.suiting(Scheme::Hybrid);
    }
    let Some(Thinning { density, seed, size: room }) = hints.thinning else {
        let corner_or_origin = corner.unwrap_or_default();
        let pattern = collect_cells(
            image.moved(corner_or_origin),
            |cell| colour_of(cell - corner_or_origin).map(Cell::in_colour),
            task,
        )?;
        let cells = if corner.is_some() { Cells::Placed(pattern) } else { Cells::Loose(pattern, Some(size)) };
        return Ok(Document::new(header, cells));
    };

    let fitted = room.map_or(size, |room| fitted(size, room.rect().size()));
    let what = format!("a picture of {}×{} cells", fitted.x, fitted.y);
    // The picture before and after, and the scaler's rows of floats in between.
    let pixels = [size, fitted, size.with_y(fitted.y).saturating_mul(Point::new(4, 1))]
        .map(|size| Rect::at(Point::ZERO, size).area());
    let _claim = task.ledger.claim(pixels.into_iter().fold(0, u64::saturating_add), 4, what)?;
    let picture = scaled(size, colour_of, fitted);

    let area = Rect::centred(fitted);
    let soup = Soup::new(area, seed, density, None);
    let colour_of = |cell: Point| {
        let Point { x, y } = cell - area.min;
        let [red, green, blue, alpha] = picture[(x as u32, y as u32)].0.map(u32::from);
        if alpha < 128 || !soup.is_alive(cell) {
            return None;
        }
        let colour = Rgb::new([red, green, blue].map(|channel| (channel * 255 / alpha).min(255) as u8));
        Some(Cell::in_colour(if has_colours && colour == Rgb::BLACK { Rgb::DARKEST } else { colour }))
    };
    let pattern = collect_cells(area, colour_of, task)?;
    let grid = GridSize::new(fitted.x.max(3) as u64, fitted.y.max(3) as u64).ok().map(Grid::Wrap);
    let header = Header { grid, seed: Some(seed), density: Some(density), generation: 0, ..header };
    Ok(Document::new(header, Cells::Thinned(pattern)))
}

/// The largest size of the same shape within `room`.
fn fitted(size: Point, room: Point) -> Point {
    let scale = (room.as_dvec2() / size.as_dvec2()).min_element();
    (size.as_dvec2() * scale).round().as_i64vec2().clamp(Point::ONE, room)
}

/// Dead cells are clear and black, so the colours that come out are multiplied by their alpha.
fn scaled(size: Point, colour_of: impl Fn(Point) -> Option<Rgb>, new_size: Point) -> RgbaImage {
    let pixel = |x: u32, y: u32| {
        Rgba(colour_of(Point::new(x.into(), y.into())).map_or(0, |colour| colour.0 | 0xff << 24).to_le_bytes())
    };
    let picture = RgbaImage::from_fn(size.x as u32, size.y as u32, pixel);
    if new_size == size {
        return picture;
    }
    imageops::resize(&picture, new_size.x as u32, new_size.y as u32, imageops::FilterType::Triangle)
}
