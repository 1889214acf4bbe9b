//! PNG images as patterns, and the text chunks by which an export can be read back.

use std::io::{Cursor, Write};

use bytesize::ByteSize;
use glam::{DVec2, UVec2};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use teralife_core::colour::Rgb;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::{Lattice, Point, Rect};
use teralife_core::memory::SMALL_BYTES;
use teralife_core::pattern::Cell;
use teralife_core::rule::{Rule, RuleSource};
use teralife_core::task::Task;

use crate::builder::collect_cells;
use crate::document::{Cells, Document, Header, Hints};
use crate::notes::Notes;
use crate::raster::{self, is_clear};

const KEYWORD: &str = "Teralife";

/// How an export's pixels stand for cells. Colours are RGBA.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Legend {
    /// There are 2^this pixels to a cell's side. If it is negative, pixels are not cells.
    zoom: i32,
    /// A cell's side in pixels, where that is no power of two.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    side: Option<u32>,
    corner: [i64; 2],
    dead: Vec<[u8; 4]>,
    /// What black cells are drawn in.
    ink: Option<[u8; 4]>,
    /// What the states from 2 on are drawn in. State 1 is in the ink.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<[u8; 4]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub polygons: Option<Polygons>,
}

/// How hexagons or triangles lie in an export. The pixel at the middle of each has its colour.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Polygons {
    pub lattice: Lattice,
    pub scale: f64,
    /// The picture's corner, in pixels from where the row and the column of the legend's corner start.
    pub offset: DVec2,
}

impl Polygons {
    /// The columns and rows from the legend's corner to the last that the picture shows.
    fn cells(self, size: Point) -> Result<Point> {
        let Self { lattice, scale, offset } = self;
        let is_near = offset.abs().max_element() <= 2.0 * size.max_element() as f64 + 4.0 * scale && scale < 1e9;
        if !is_near || lattice.shown(scale, size.as_uvec2()) == Lattice::Square {
            return Err(damaged("the place of its cells is out of range"));
        }
        Ok(lattice.cells_under(0.0, offset / scale, size.as_dvec2() / scale).max.max(Point::ONE))
    }

    fn middle(self, corner: Point, cell: Point) -> Point {
        let place = cell.as_dvec2() + self.lattice.middle(corner + cell);
        (self.lattice.to_screen() * place * self.scale - self.offset).floor().as_i64vec2()
    }
}

impl Legend {
    /// `side` is a cell's in pixels, if the pixels show the cells exactly.
    pub fn new(side: Option<u32>, corner: Point, dead: Vec<[u8; 4]>, ink: Option<[u8; 4]>) -> Self {
        let zoom = side.filter(|side| side.is_power_of_two()).map_or(-1, |side| side.ilog2() as i32);
        Self {
            zoom,
            side: side.filter(|_| zoom < 0),
            corner: corner.into(),
            dead,
            ink,
            states: Vec::new(),
            polygons: None,
        }
    }
}

/// The legend's keys stand among these. Serde holds all of a chunk to flatten it, so the two are read apart.
#[derive(Serialize, Deserialize)]
struct Chunk {
    #[serde(flatten, skip_deserializing)]
    legend: Option<Legend>,
    rule: String,
    /// The text of a rule file that the name would not find.
    #[serde(skip_serializing_if = "Option::is_none")]
    rule_file: Option<String>,
    generation: u64,
    scheme: Option<String>,
    rgb: Option<[u8; 3]>,
}

/// An encoder for RGBA pixels, with the text chunks of an export.
pub fn encoder<W: Write>(output: W, size: UVec2, header: &Header, legend: Legend) -> Result<png::Encoder<'static, W>> {
    let mut encoder = png::Encoder::new(output, size.x, size.y);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_filter(png::Filter::Up);
    encoder.set_deflate_compression(png::DeflateCompression::Level(3));
    let chunk = Chunk {
        legend: Some(legend),
        rule: header.rule_with_grid(),
        rule_file: header.rule.as_ref().and_then(Rule::attached_file).map(|file| file.text.clone()),
        generation: header.generation,
        scheme: header.scheme.map(|scheme| scheme.to_string()),
        rgb: header.rgb.map(Rgb::channels),
    };
    let texts = [
        (KEYWORD, serde_json::to_string(&chunk).ok()),
        ("Title", header.notes.name.clone()),
        ("Author", header.notes.author.clone()),
        ("Description", Some(header.notes.comments.join("\n")).filter(|text| !text.is_empty())),
    ];
    for (keyword, text) in texts.into_iter().filter_map(|(keyword, text)| Some((keyword, text?))) {
        encoder.add_itxt_chunk(keyword.into(), text).map_err(failed)?;
    }
    Ok(encoder)
}

pub fn failed(error: png::EncodingError) -> Error {
    match error {
        png::EncodingError::IoError(cause) => cause.into(),
        _ => std::io::Error::other(error).into(),
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("the PNG is damaged or cut short: {cause}"))
}

pub fn read(bytes: &[u8], hints: &Hints, task: &Task) -> Result<Document> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
    let size =
        decoder.read_header_info().map(|info| Point::new(info.width.into(), info.height.into())).map_err(damaged)?;
    let image = Rect::at(Point::ZERO, size);
    let _pixels = task.ledger.claim(image.area(), 4, format!("a {}×{} image", size.x, size.y))?;
    // The decoder counts its texts, which can then double as they are decoded, and the legend's lists are longer still.
    let room = (task.ledger.free() / 4).max(SMALL_BYTES);
    decoder.set_limits(png::Limits { bytes: room.try_into().unwrap_or(usize::MAX) });
    let unread = |error: png::DecodingError| match error {
        png::DecodingError::LimitsExceeded => Error::Invalid(format!(
            "the PNG's texts are past the {} that the memory limit leaves for them",
            ByteSize(room)
        )),
        _ => damaged(error),
    };
    let mut reader = decoder.read_info().map_err(unread)?;
    let (header, legend) = read_texts(reader.info(), hints, task)?;
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let channels = reader.next_frame(&mut samples).map_err(unread)?.color_type.samples();
    let pixel = |at: Point| match samples[(at.y * size.x + at.x) as usize * channels..][..channels] {
        [gray, alpha] => [gray, gray, gray, alpha],
        [red, green, blue, alpha] => [red, green, blue, alpha],
        _ => [0; 4],
    };

    let Some(Legend { zoom, side, corner, dead, ink, states, polygons }) = legend else {
        return raster::of_pixels(size, pixel, header, hints, task);
    };
    if zoom > 30 || side == Some(0) || !Rect::EVERYWHERE.contains(corner.into()) {
        return Err(damaged("its zoom or corner is out of range"));
    }
    let side: i64 = match side {
        Some(side) => side.into(),
        None if zoom >= 0 => 1 << zoom,
        None if polygons.is_some() && hints.thinning.is_none() => 1,
        None if hints.thinning.is_some() => return raster::of_pixels(size, pixel, header, hints, task),
        None => refuse!(
            "this PNG was exported zoomed out, between whole zooms, or with trails or icons, so its pixels are not cells; export it at zoom 1"
        ),
    };
    let cells = polygons.map_or(Ok((size + side - 1) / side), |polygons| polygons.cells(size))?;
    let pixel_of = |cell: Point| {
        let at = polygons.map_or(cell * side, |polygons| polygons.middle(corner.into(), cell));
        image.contains(at).then(|| pixel(at))
    };
    if !states.is_empty() && hints.thinning.is_none() {
        let colours: Vec<[u8; 4]> = ink.into_iter().chain(states).collect();
        return of_states(Rect::at(corner.into(), cells), pixel_of, &dead, &colours, header, task);
    }
    let colour_of = |cell: Point| {
        let colour @ [red, green, blue, _] = pixel_of(cell)?;
        // A pixel that is wholly transparent can have any colour.
        let is_ink = ink.is_some_and(|ink| ink == colour || (ink[3], colour[3]) == (0, 0));
        let is_alive = !dead.contains(&colour) && (is_ink || !is_clear(colour));
        is_alive.then(|| if is_ink { Rgb::BLACK } else { Rgb::new([red, green, blue]) })
    };
    raster::of_cells(cells, colour_of, Some(corner.into()), header, hints, task)
}

/// An export of a world whose states, from 1 on, are drawn in `colours`.
fn of_states(
    area: Rect,
    pixel: impl Fn(Point) -> Option<[u8; 4]>,
    dead: &[[u8; 4]],
    colours: &[[u8; 4]],
    mut header: Header,
    task: &Task,
) -> Result<Document> {
    let states: FxHashMap<[u8; 4], u8> = colours.iter().copied().zip(1..=u8::MAX).collect();
    if states.len() < colours.len() || dead.iter().any(|colour| states.contains_key(colour)) {
        refuse!("this PNG shows several states in one colour, so its pixels are not cells");
    }
    let pattern = collect_cells(area, |cell| states.get(&pixel(cell - area.min)?).copied().map(Cell::in_state), task)?;
    header.cell_format = pattern.cell_format();
    if header.rule.as_ref().is_some_and(|rule| usize::from(rule.last_state()) != colours.len()) {
        refuse!(
            "this PNG was exported under a rule of {} states, and the rule that its name finds now has another number",
            colours.len() + 1
        );
    }
    Ok(Document::new(header, Cells::Placed(pattern)))
}

fn read_texts(info: &png::Info<'_>, hints: &Hints, task: &Task) -> Result<(Header, Option<Legend>)> {
    let text = |keyword: &str| {
        // A compressed chunk could unpack to any size, and exports have none.
        let unicode = info.utf8_text.iter().rfind(|chunk| !chunk.compressed && chunk.keyword == keyword);
        let latin = info.uncompressed_latin1_text.iter().rfind(|chunk| chunk.keyword == keyword);
        unicode.and_then(|chunk| chunk.get_text().ok()).or_else(|| Some(latin?.text.clone()))
    };
    let notes = Notes::limited(text("Title"), text("Author"), text("Description").unwrap_or_default().lines());
    let mut header = Header { notes, ..Header::default() };
    let Some(json) = text(KEYWORD) else { return Ok((header, None)) };

    let Chunk { rule, rule_file, generation, scheme, rgb, .. } = serde_json::from_str(&json).map_err(damaged)?;
    let name = rule.split(':').next().unwrap_or_default();
    let attached = rule_file.map(|text| Rule::from_file(name, &text, 1, RuleSource::Attached, &task.ledger));
    let hints = Hints { attached_rule: attached.transpose()?, ..hints.clone() };
    header.adopt_rule(1, &rule, &hints, task).map_err(|error| match error.cause() {
        Error::UnknownRule { .. } | Error::TooLarge { .. } => error,
        _ => damaged(error),
    })?;
    header.generation = generation;
    // A soup that is made of an export mixes its colours, as one of any picture does.
    if hints.thinning.is_none() {
        header.scheme = scheme.map(|scheme| scheme.parse()).transpose().map_err(damaged)?;
        header.rgb = rgb.map(Rgb::new);
        header.cell_format = header.cell_format.suiting(header.scheme.unwrap_or_default());
    }
    Ok((header, Some(serde_json::from_str(&json).map_err(damaged)?)))
}
