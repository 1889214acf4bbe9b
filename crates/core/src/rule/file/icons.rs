//! A rule file's `@ICONS`: pictures of its states in XPM, in several sizes, or the name of a shape.
//!
//! Icons change no cell, so a set that cannot be read is left out and the rule still runs.

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::colour::Rgb;

/// Golly's are 7, 15 and 31 pixels a side.
const LARGEST_SIDE: usize = 31;
const RADIUS: i32 = Icons::RADIUS;

/// There is at least one set, and they are in order of size.
pub struct Icons(Vec<IconSet>);

pub struct IconSet {
    side: usize,
    /// The icons from that of state 1, each row by row. The last serves for all further states.
    pixels: Vec<Rgb>,
    /// Whether they are only shapes, which show in the states' own colours.
    is_grey: bool,
}

impl Icons {
    /// The pixels from the middle of a drawn icon to its edge.
    pub(crate) const RADIUS: i32 = LARGEST_SIDE as i32 / 2;

    /// A shape for each state from 1, which says whether it has a pixel that is so far right of the middle, and below it.
    pub(crate) fn drawn(shapes: impl Iterator<Item = impl Fn(i32, i32) -> bool>) -> Self {
        Self(vec![IconSet::drawn(shapes)])
    }

    pub(super) fn read<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut lines = lines.map(str::trim).peekable();
        let mut sets: Vec<IconSet> = Vec::new();
        while let Some(line) = lines.next() {
            let set = match line {
                "XPM" => {
                    let block = std::iter::from_fn(|| lines.next_if(|&line| line != "XPM"));
                    IconSet::of_xpm(block.filter_map(|line| line.strip_prefix('"')?.split('"').next()))
                }
                _ => IconSet::of_shape(line),
            };
            if let Some(set) = set {
                sets.retain(|other| other.side != set.side);
                sets.push(set);
            }
        }
        sets.sort_by_key(|set| set.side);
        (!sets.is_empty()).then_some(Self(sets))
    }

    /// The set that suits a cell of so many pixels a side.
    pub fn for_side(&self, side: f64) -> &IconSet {
        self.0.iter().find(|set| set.side as f64 + 1.0 >= side).unwrap_or(&self.0[self.0.len() - 1])
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.iter().map(|set| size_of_val(&set.pixels[..])).sum()
    }
}

impl IconSet {
    /// The colour and the opacity at a place in a cell, from 0 to 1 each way. `own` is the state's colour.
    pub fn at(&self, state: u8, place: DVec2, own: Rgb) -> (Rgb, u8) {
        let area = self.side * self.side;
        let icon = usize::from(state.saturating_sub(1)).min(self.pixels.len() / area - 1);
        let [x, y] = place.to_array().map(|share| ((share * self.side as f64) as usize).min(self.side - 1));
        match self.pixels[icon * area + y * self.side + x] {
            pixel if self.is_grey => (own, pixel.channels()[0]),
            pixel => (pixel, if pixel == Rgb::BLACK { 0 } else { u8::MAX }),
        }
    }

    fn of_xpm<'a>(mut strings: impl Iterator<Item = &'a str>) -> Option<Self> {
        let numbers: Option<Vec<usize>> =
            strings.next()?.split_whitespace().take(4).map(|word| word.parse().ok()).collect();
        let [side @ 1..=LARGEST_SIDE, height, colour_count, width @ 1..=2] = numbers?[..] else { return None };
        let mut colours: FxHashMap<&[u8], Rgb> = FxHashMap::default();
        for string in strings.by_ref().take(colour_count) {
            let (key, definition) = string.split_at_checked(width)?;
            colours.insert(key.as_bytes(), colour(definition)?);
        }
        let rows = height.min(side * usize::from(u8::MAX)) / side * side;
        let mut pixels = Vec::new();
        for row in strings.take(rows) {
            for key in row.as_bytes().get(..side * width)?.chunks(width) {
                pixels.push(*colours.get(key)?);
            }
        }
        let is_grey = colours.values().all(|colour| colour.channels() == [colour.channels()[0]; 3]);
        (rows > 0 && pixels.len() == rows * side).then_some(Self { side, pixels, is_grey })
    }

    /// Golly's hexagons slant, as its hexagonal neighbourhood does. Its triangles are two to a cell, with a bit of the state for each.
    fn of_shape(name: &str) -> Option<Self> {
        let shapes: &[fn(i32, i32) -> bool] = match name {
            "circles" => &[|x, y| x * x + y * y < RADIUS * RADIUS],
            "diamonds" => &[|x, y| x.abs() + y.abs() < RADIUS],
            "hexagons" => &[|x, y| x.abs().max(y.abs()).max((x - y).abs()) < RADIUS],
            "triangles" => &[|x, y| x < y, |x, y| x > y, |x, y| x != y],
            _ => return None,
        };
        Some(Self::drawn(shapes.iter()))
    }

    fn drawn(shapes: impl Iterator<Item = impl Fn(i32, i32) -> bool>) -> Self {
        let places = || (-RADIUS..=RADIUS).flat_map(|y| (-RADIUS..=RADIUS).map(move |x| (x, y)));
        let shades = shapes.flat_map(|is_in| places().map(move |(x, y)| if is_in(x, y) { u8::MAX } else { 0 }));
        Self { side: LARGEST_SIDE, pixels: shades.map(|shade| Rgb::new([shade; 3])).collect(), is_grey: true }
    }
}

/// Reads ` c #RRGGBB`, in which a channel may also have four digits, or ` c None`.
fn colour(definition: &str) -> Option<Rgb> {
    let Some((_, digits)) = definition.split_once('#') else {
        return definition.to_lowercase().contains("none").then_some(Rgb::BLACK);
    };
    let digits = digits.trim();
    let channel = |index: usize| u8::from_str_radix(digits.get(index * digits.len() / 3..)?.get(..2)?, 16).ok();
    matches!(digits.len(), 6 | 12).then(|| Some(Rgb::new([channel(0)?, channel(1)?, channel(2)?])))?
}
