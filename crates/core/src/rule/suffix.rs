//! The grid that Golly writes after a rule and a colon, as in `B3/S23:K64*,48`.

use super::reader::Reader;
use crate::error::Result;
use crate::geometry::{Axis, Grid, GridSize, Point};

/// The width or the height, and how the two edges of that length are joined.
#[derive(Clone, Copy, Default)]
struct Side {
    /// 0 if it is endless.
    length: u64,
    is_twisted: bool,
    shift: i64,
}

/// The grid of a rule's whole text, if that names one.
pub fn parse_grid(text: &str) -> Result<Option<Grid>> {
    let text = text.trim();
    let Some(colon) = text.find(':').filter(|colon| colon + 1 < text.len()) else { return Ok(None) };
    let mut reader = Reader::new(text, colon + 1);
    let Some(kind) = reader.take("tpkcs") else {
        return Err(reader.error("a grid is T (torus), P (plane), K (Klein bottle), C (cross-surface) or S (sphere)"));
    };
    let width = parse_side(&mut reader, kind, None)?;
    let height = match reader.take(",") {
        Some(_) => parse_side(&mut reader, kind, Some(width))?,
        None => Side { length: width.length, ..Side::default() },
    };
    if reader.peek().is_some() {
        return Err(reader.error("a grid ends with its height, as in T64,48"));
    }
    if width.length == 0 && height.length == 0 {
        return Ok(Some(Grid::Open));
    }
    let size = GridSize::endless_where_zero(width.length, height.length)?;
    let shift = Point::new(width.shift, height.shift);
    let twisted = if width.is_twisted { Axis::X } else { Axis::Y };
    Ok(Some(match kind {
        'p' => Grid::Closed(size),
        't' => Grid::torus(size, shift),
        'k' => Grid::klein(size, twisted, shift != Point::ZERO),
        'c' => Grid::CrossSurface(size),
        _ => Grid::sphere(size)?,
    }))
}

/// `width` is given when this is the height.
fn parse_side(reader: &mut Reader<'_>, kind: char, width: Option<Side>) -> Result<Side> {
    let at_length = *reader;
    let length = reader.number().ok_or_else(|| at_length.error("a grid needs whole numbers, as in T64,48"))?;
    let other = width.unwrap_or_default();
    if length == 0 && (!"tp".contains(kind) || other.shift != 0) {
        return Err(at_length.error("only a plane, or a torus with no shift, can be endless"));
    }

    let at_twist = *reader;
    let is_twisted = reader.take("*").is_some();
    if is_twisted && (kind != 'k' || other.is_twisted) {
        return Err(at_twist.error("only one side of a Klein bottle has a twist"));
    }

    let at_shift = *reader;
    let Some(sign) = reader.take("+-") else { return Ok(Side { length, is_twisted, shift: 0 }) };
    let is_endless = length == 0 || width.is_some_and(|width| width.length == 0);
    if (kind != 't' && !is_twisted) || other.shift != 0 || is_endless {
        return Err(at_shift.error("only one side of a finite torus, or a twisted side, has a shift"));
    }
    let distance = reader.number().ok_or_else(|| reader.error("a shift needs a whole number"))?;
    let distance = i64::try_from(distance % length).unwrap_or_default();
    Ok(Side { length, is_twisted, shift: if sign == '+' { distance } else { -distance } })
}

pub fn spelled(grid: Grid) -> String {
    let [width, height] = grid.sides().map(|side| side.unwrap_or(0));
    match grid {
        Grid::Open => String::new(),
        Grid::Closed(_) => format!(":P{width},{height}"),
        Grid::Wrap(_) => format!(":T{width},{height}"),
        Grid::Shifted { along: Axis::X, shift, .. } => format!(":T{width}{shift:+},{height}"),
        Grid::Shifted { along: Axis::Y, shift, .. } => format!(":T{width},{height}{shift:+}"),
        Grid::Klein { twisted, is_shifted, .. } => {
            let twist = if is_shifted { "*+1" } else { "*" };
            match twisted {
                Axis::X => format!(":K{width}{twist},{height}"),
                Axis::Y => format!(":K{width},{height}{twist}"),
            }
        }
        Grid::CrossSurface(_) => format!(":C{width},{height}"),
        Grid::Sphere(_) => format!(":S{width}"),
    }
}
