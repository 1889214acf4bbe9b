//! NumPy's arrays: rows by columns of cells or states, or with colour, by red, green, blue and alpha too.

use std::io::{self, Write};

use npyz::{DType, NpyHeader, Order, TypeChar, TypeStr, WriteOptions, WriterBuilder};
use teralife_core::colour::{Rgb, Scheme};
use teralife_core::error::{Result, refuse};
use teralife_core::geometry::{Point, Rect};
use teralife_core::pattern::{Cell, CellFormat, Pattern};
use teralife_core::rule::Rule;
use teralife_core::task::Task;

use crate::builder::collect_cells;
use crate::document::{Cells, Document, Header, Hints, damaged, unreadable};

pub const MAGIC: &[u8; 8] = b"\x93NUMPY\x01\x00";
/// The most cells that are written.
const LARGEST: u64 = 1 << 34;

/// Under a rule of many states, the values are states. Otherwise any but 0 is alive.
pub fn read(bytes: &[u8], hints: &Hints, task: &Task) -> Result<Document> {
    check_header(bytes)?;
    let mut values = bytes;
    let header = NpyHeader::from_reader(&mut values).map_err(unreadable)?;
    let DType::Plain(kind) = header.dtype() else { refuse!("this array has records, not numbers") };
    let width_of_value = kind.size_field() as usize;
    if !matches!(kind.type_char(), TypeChar::Bool | TypeChar::Int | TypeChar::Uint | TypeChar::Float) {
        refuse!("this array has values of type {kind}, not numbers or booleans");
    }
    let (height, width, channels) = match *header.shape() {
        [height, width] => (height, width, 1),
        [height, width, 4] if kind.type_char() == TypeChar::Uint && width_of_value == 1 => (height, width, 4),
        [_, _, 4] => refuse!("an array of colours must be of uint8, not {kind}"),
        ref shape => refuse!("an array of cells is H×W, or with colours H×W×4, not {shape:?}"),
    };
    let length = [width, channels, width_of_value as u64].into_iter().try_fold(height, u64::checked_mul);
    match length {
        Some(length) if length <= values.len() as u64 && width_of_value > 0 => {}
        Some(_) => return Err(unreadable(io::ErrorKind::UnexpectedEof.into())),
        None => return Err(damaged("its shape is out of range")),
    }
    // An array with a side of 0 has no values, however long its other side is.
    let size = if length == Some(0) { Point::ZERO } else { Point::new(width as i64, height as i64) };

    let value = |Point { x, y }: Point, channel: i64| {
        let index = match header.order() {
            Order::C => (y * size.x + x) * channels as i64 + channel,
            Order::Fortran => (channel * size.x + x) * size.y + y,
        };
        &values[index as usize * width_of_value..][..width_of_value]
    };
    // The sign of a float makes no zero alive.
    let sign = if kind.endianness() == npyz::Endianness::Big { 0 } else { width_of_value - 1 };
    let mask = |byte: usize| if byte == sign && kind.type_char() == TypeChar::Float { 0x7f } else { 0xff };
    let last_state = hints.rule.as_ref().map_or(1, Rule::last_state);
    if last_state > 1 && channels == 1 {
        let wrong = std::cell::Cell::new(None);
        let state_at = |cell: Point| {
            let state = whole_number(value(cell, 0), &kind).filter(|&state| state <= last_state.into());
            wrong.set(wrong.get().or(state.is_none().then_some(cell)));
            state.filter(|&state| state > 0).map(|state| Cell::in_state(state as u8))
        };
        let pattern = collect_cells(Rect::at(Point::ZERO, size), state_at, task)?;
        if let Some(Point { x, y }) = wrong.get() {
            refuse!(
                "the value in row {y}, column {x} is not one of the rule's states, which go from 0 to {last_state}"
            );
        }
        let header = Header { cell_format: pattern.cell_format(), ..Header::default() };
        return Ok(Document::new(header, Cells::Loose(pattern, Some(size))));
    }
    let colour_of = |cell: Point| match channels {
        1 => (0..).zip(value(cell, 0)).any(|(byte, bits)| bits & mask(byte) != 0).then_some(Rgb::BLACK),
        _ => (value(cell, 3)[0] > 0).then(|| Rgb::new([0, 1, 2].map(|channel| value(cell, channel)[0]))),
    };

    let cell_format = if channels == 1 { CellFormat::Plain } else { CellFormat::Coloured };
    let pattern = collect_cells(Rect::at(Point::ZERO, size), |point| colour_of(point).map(Cell::in_colour), task)?;
    let header =
        Header { cell_format, scheme: cell_format.has_colours().then_some(Scheme::Hybrid), ..Header::default() };
    Ok(Document::new(header, Cells::Loose(pattern, Some(size))))
}

/// A value, if it is a whole number and not negative.
fn whole_number(bytes: &[u8], kind: &TypeStr) -> Option<u64> {
    let mut word = [0; 8];
    let own = word.get_mut(..bytes.len())?;
    own.copy_from_slice(bytes);
    if kind.endianness() == npyz::Endianness::Big {
        own.reverse();
    }
    let bits = u64::from_le_bytes(word);
    let float = match (kind.type_char(), bytes.len()) {
        (TypeChar::Float, 8) => f64::from_bits(bits),
        (TypeChar::Float, 4) => f32::from_bits(bits as u32).into(),
        (TypeChar::Float, _) => return None,
        (TypeChar::Int, length) if bits >> (8 * length - 1) == 1 => return None,
        _ => return Some(bits),
    };
    (float >= 0.0 && float.fract() == 0.0).then_some(float as u64)
}

/// The parser multiplies the sides unchecked, and takes very long over deep brackets. No array of cells needs either.
fn check_header(bytes: &[u8]) -> Result<()> {
    const MOST_DIGITS: usize = 19;
    const MOST_BRACKETS: usize = 5;
    let (length, rest) = match bytes {
        [_, _, _, _, _, _, 1, _, low, high, rest @ ..] | [_, _, _, _, _, _, _, _, low, high, 0, 0, rest @ ..] => {
            (u16::from_le_bytes([*low, *high]), rest)
        }
        _ if bytes.len() < 12 => return Err(unreadable(io::ErrorKind::UnexpectedEof.into())),
        _ => return Err(damaged("its header is too long")),
    };
    let count = |symbols: &[u8]| rest.iter().take(length.into()).filter(|byte| symbols.contains(byte)).count();
    if count(b"0123456789") > MOST_DIGITS || count(b"([{") > MOST_BRACKETS || count(b"xX") > 0 {
        return Err(damaged("its header is not that of a plain array of a possible size"));
    }
    Ok(())
}

pub fn check_area(area: Rect) -> Result<()> {
    if area.area() > LARGEST {
        refuse!("an array of {area} is beyond the limit of 2^34 cells; choose a part with --region");
    }
    Ok(())
}

/// Takes the cells of an area in bands, from the top.
pub struct Writer<W: Write> {
    array: npyz::NpyWriter<u8, W>,
    channels: usize,
}

impl<W: Write> Writer<W> {
    pub fn new(output: W, area: Rect, cell_format: CellFormat) -> Result<Self> {
        check_area(area)?;
        let shape = [area.height(), area.width(), 4];
        let (shape, channels) = if cell_format.has_colours() { (&shape[..], 4) } else { (&shape[..2], 1) };
        Ok(Self { array: WriteOptions::new().default_dtype().shape(shape).writer(output).begin_nd()?, channels })
    }

    /// `cells` are those of `band`, which is whole rows or a part of one.
    pub fn add(&mut self, band: Rect, cells: &Pattern) -> Result<()> {
        let mut values = vec![0; band.area() as usize * self.channels];
        for (point, cell) in cells.cells() {
            let Point { x, y } = point - band.min;
            let [red, green, blue] = cell.colour.channels();
            let value: &[u8] = if self.channels == 1 { &[cell.state] } else { &[red, green, blue, 255] };
            values[(y * band.size().x + x) as usize * self.channels..][..self.channels].copy_from_slice(value);
        }
        Ok(self.array.extend(values)?)
    }

    pub fn finish(self) -> Result<()> {
        Ok(self.array.finish()?)
    }
}
