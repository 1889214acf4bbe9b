//! Colouring a soup from a list of colours, in soft regions. The user knows such a list as a palette.
//!
//! A smooth noise picks a place along the list, and is itself read at a point that two more have displaced, which
//! makes its regions swirl. Only exact arithmetic is used, so a seed gives the same colours on every machine.

use std::fmt;
use std::num::NonZeroU32;

use glam::DVec2;

use crate::colour::Rgb;
use crate::digest::mix;
use crate::error::{Result, refuse};
use crate::geometry::{Point, Rect};

/// Unless its regions have a size, the noise has about this many bumps along the longer side of a soup.
const BUMPS: f64 = 5.0;
/// The GPU's fixed point has room for no more.
const MOST_BUMPS: f64 = 80.0;
/// How many bumps far the swirl displaces a point.
pub const SWIRL: f64 = 0.9;
/// Noise keeps near its middle, so it is stretched to reach the ends of the list.
pub const CONTRAST: f64 = 1.7;

/// The share of a finer noise in the result.
pub const DETAIL: f64 = 0.2;

/// The colours are written as 0xRRGGBB. All are bright enough for a dark background.
const NAMED: [(&str, &[u32]); 8] = [
    ("aurora", &[0x7c4dff, 0x2f8bff, 0x00e5d0, 0x5cff8a, 0xf4ff81]),
    ("sunset", &[0x6a4cff, 0xc93cf0, 0xff3d7f, 0xff7a2e, 0xffd84a]),
    ("ocean", &[0x2a5bff, 0x00a2ff, 0x00dcd6, 0xb8fff0]),
    ("ember", &[0xd9201a, 0xff5e14, 0xffa81e, 0xfff0a8]),
    ("meadow", &[0x12a85a, 0x6ad636, 0xe0f04a, 0xffc94a, 0xfff6d6]),
    ("candy", &[0xff6fb5, 0xffb38a, 0xfff08a, 0x8affd6, 0x8ab8ff]),
    ("neon", &[0xff1fa8, 0x8a3dff, 0x14f0ff]),
    ("spectrum", &[0xff2b2b, 0xff9a1f, 0xffee33, 0x2bea5a, 0x1fd3ff, 0x3d5bff, 0xc23dff]),
];

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Gradient {
    colours: [Rgb; Self::MOST_COLOURS],
    count: u8,
    /// About how many cells a region is across. By default they grow with the soup.
    pub region_size: Option<NonZeroU32>,
}

/// It is written as `--palette` takes it.
impl fmt::Display for Gradient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colours: Vec<String> = self.colours().iter().map(|colour| colour.hex()).collect();
        f.write_str(self.name().unwrap_or(&colours.join(",")))?;
        self.region_size.map_or(Ok(()), |size| write!(f, ":{size}"))
    }
}

/// Smooth noise from 0 to 1, which repeats so that it joins across the edges of a torus.
struct Noise {
    key: u32,
    /// Its period, in bumps.
    bumps: Point,
}

fn smooth(share: f64) -> f64 {
    share * share * (3.0 - 2.0 * share)
}

fn between(from: f64, to: f64, share: f64) -> f64 {
    from + (to - from) * share
}

impl Noise {
    fn at(&self, place: DVec2) -> f64 {
        let corner = place.floor();
        let first = corner.as_i64vec2().rem_euclid(self.bumps);
        let next = Point::select((first + 1).cmpeq(self.bumps), Point::ZERO, first + 1);
        let height = |x: i64, y: i64| f64::from(mix(self.key ^ (x as u32) << 16 ^ y as u32)) / f64::from(u32::MAX);
        let row = |y: i64| between(height(first.x, y), height(next.x, y), smooth(place.x - corner.x));
        between(row(first.y), row(next.y), smooth(place.y - corner.y))
    }
}

impl Gradient {
    pub const MOST_COLOURS: usize = 16;

    pub fn new(list: &[Rgb]) -> Result<Self> {
        if !(1..=Self::MOST_COLOURS).contains(&list.len()) {
            refuse!("a palette has from 1 to {} colours, not {}", Self::MOST_COLOURS, list.len());
        }
        let mut colours = [Rgb::BLACK; Self::MOST_COLOURS];
        colours[..list.len()].copy_from_slice(list);
        Ok(Self { colours, count: list.len() as u8, region_size: None })
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all_named().find(|(known, _)| known.eq_ignore_ascii_case(name.trim())).map(|(_, gradient)| gradient)
    }

    /// Reads `COLOURS` or `COLOURS:SIZE`, of which `colours` reads the first part.
    pub fn parse(text: &str, colours: impl FnOnce(&str) -> Result<Self>) -> Result<Self> {
        let Some((list, size)) = text.split_once(':') else { return colours(text) };
        let Ok(size) = size.trim().parse() else {
            refuse!("the size of a palette's regions is a number of cells, as in ocean:200")
        };
        Ok(Self { region_size: Some(size), ..colours(list)? })
    }

    /// The name of its colours.
    pub fn name(self) -> Option<&'static str> {
        Self::all_named().find(|(_, named)| named.colours() == self.colours()).map(|(name, _)| name)
    }

    pub fn colours(&self) -> &[Rgb] {
        &self.colours[..self.count.into()]
    }

    pub fn all_named() -> impl Iterator<Item = (&'static str, Self)> {
        let gradient = |list: &[u32]| Self::new(&list.iter().map(|&rgb| Rgb::of_hex(rgb)).collect::<Vec<_>>()).ok();
        NAMED.into_iter().filter_map(move |(name, list)| Some((name, gradient(list)?)))
    }

    /// The periods of the noise in the soup that fills `whole`.
    pub fn bumps(&self, whole: Rect) -> DVec2 {
        let size = whole.size().as_dvec2();
        let most =
            self.region_size.map_or(BUMPS, |across| (size.max_element() / f64::from(across.get())).min(MOST_BUMPS));
        (most * size / size.max_element()).round().max(DVec2::splat(2.0))
    }

    /// Squares of 2^this cells a side have one colour. That does not show within large regions, and makes a soup many
    /// times faster.
    pub fn grain_shift(&self) -> u32 {
        self.region_size.map_or(0, |across| (across.get() / 20).clamp(1, 8).ilog2())
    }

    /// The colour of a cell in that soup. `shaders/shared/gradient.wgsl` computes the same.
    pub fn colour_at(&self, cell: Point, whole: Rect, key: u32) -> Rgb {
        let size = whole.size().as_dvec2();
        let bumps = self.bumps(whole);
        let grain = self.grain_shift();
        let place = ((cell - whole.min) >> grain << grain).as_dvec2() / size * bumps;
        let noise = |layer: u32, fineness: i64, place: DVec2| {
            Noise { key: mix(key.wrapping_add(layer)), bumps: bumps.as_i64vec2() * fineness }
                .at(place * fineness as f64)
        };
        let swirled = place + SWIRL * DVec2::new(noise(0, 2, place + 0.25), noise(1, 2, place + 0.5));
        let height = between(noise(2, 1, swirled), noise(3, 3, swirled), DETAIL);
        self.colour(((height - 0.5) * CONTRAST + 0.5).clamp(0.0, 1.0))
    }

    /// `share` goes from 0 for the first colour to 1 for the last. It lingers on each, so that regions have the colours
    /// as given.
    pub fn colour(&self, share: f64) -> Rgb {
        let last = usize::from(self.count) - 1;
        let place = share * last as f64;
        let index = place as usize;
        let [from, to] = [index, (index + 1).min(last)].map(|index| self.colours[index].channels());
        let blend = smooth(place.fract());
        let colour = Rgb::new([0, 1, 2].map(|i| (between(from[i].into(), to[i].into(), blend) + 0.5) as u8));
        if colour == Rgb::BLACK { Rgb::DARKEST } else { colour }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn regions_of_a_size_keep_it_in_a_larger_soup_as_far_as_they_can() {
        let sized = Gradient::parse("Ocean: 200", |name| Ok(Gradient::named(name).unwrap())).unwrap();
        let bumps = [300, 2000, 1 << 20].map(|side| sized.bumps(Rect::centred(Point::new(side, side / 2))).to_array());
        assert_eq!((sized.to_string().as_str(), bumps), ("ocean:200", [[2.0, 2.0], [10.0, 5.0], [80.0, 40.0]]));
        assert!(Gradient::parse("ocean:0", |_| Ok(sized)).is_err());
    }

    #[test]
    fn regions_are_soft_have_each_colour_and_join_across_the_edges() {
        let whole = Rect::centred(Point::new(900, 500));
        for (key, (name, gradient)) in (0..).zip(Gradient::all_named()) {
            let colour =
                |cell: Point| gradient.colour_at(whole.min + (cell - whole.min).rem_euclid(whole.size()), whole, key);
            let distance = |a: Rgb, b: Rgb| (0..3).map(|i| a.channels()[i].abs_diff(b.channels()[i])).max().unwrap();
            let cells: Vec<Point> = whole.points().filter(|cell| (cell.x + cell.y) % 7 == 0).collect();
            let roughest = cells.iter().map(|&cell| distance(colour(cell), colour(cell + 1))).max().unwrap();
            assert!(roughest < 100, "{name}: {roughest}");
            for &given in &gradient.colours[..gradient.count.into()] {
                assert!(cells.iter().any(|&cell| distance(colour(cell), given) < 24), "{name} lacks {given}");
            }
        }
    }
}
