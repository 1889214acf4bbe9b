//! A world and a view of it, as the fragment of an address. `docs/browser.md` lists the keys.
//!
//! Users keep links, so every key that was ever written must stay readable.

use std::fmt;
use std::str::FromStr;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use teralife_core::count::{grouped, parse_count};
use teralife_core::error::{Error, Result, refuse, shortened};
use teralife_core::geometry::{Grid, Point, Rect, Topology};
use teralife_core::gradient::Gradient;
use teralife_core::rule::Rule;
use teralife_core::soup::parse_density;
use teralife_world::{Edges, WorldOptions};

/// Some browsers take no address of twice this many characters.
pub const LONGEST_LINK: usize = 500_000;
/// What is left as it is keeps a link easy to read and to change.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b',').remove(b'/').remove(b':');

#[derive(Default, Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Link {
    pub start: Start,
    /// These beat what the cells' file says.
    pub options: WorldOptions,
    pub showing: Showing,
}

#[derive(Default, Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Start {
    #[default]
    Soup,
    /// A name from the library, or the text of a pattern.
    Pattern(String),
    /// The bytes of a file.
    World(Vec<u8>),
}

/// How the world is shown once it is there.
#[derive(Clone, Copy, Default, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Showing {
    /// The cell at the centre, and the points to the side of a cell.
    pub view: Option<(Point, f64)>,
    /// The generation to go to and stop at. Without one, the world runs.
    pub generation: Option<u64>,
    /// Generations a step.
    pub stride: Option<u64>,
}

impl FromStr for Link {
    type Err = Error;

    fn from_str(fragment: &str) -> Result<Self> {
        if fragment.len() > LONGEST_LINK {
            refuse!("The link is past the limit of {} characters.", grouped(LONGEST_LINK as u128));
        }
        let mut link = Self::default();
        let mut keys = Vec::new();
        for part in fragment.split('&').filter(|part| !part.is_empty()) {
            let (key, value) = part.split_once('=').unwrap_or((part, ""));
            if keys.contains(&key) {
                refuse!("The link has {key} twice.");
            }
            keys.push(key);
            link.take(key, &percent_decode_str(value).decode_utf8_lossy())
                .map_err(|error| error.in_file(format!("The link's {:?}", shortened(key))))?;
        }
        // A link that was copied begins with its view, and ends with its cells.
        if keys.first() == Some(&"view") && link.start == Start::Soup && link.options.seed.is_none() {
            refuse!("The link is cut short: it has a view, and no pattern, world or seed.");
        }
        Ok(link)
    }
}

impl Link {
    fn take(&mut self, key: &str, value: &str) -> Result<()> {
        let Self { start, options, showing } = self;
        match key {
            "pattern" | "world" if !matches!(start, Start::Soup) => {
                refuse!("a link has a pattern or a world, not both")
            }
            "pattern" => *start = Start::Pattern(value.into()),
            "world" => match BASE64_URL_SAFE_NO_PAD.decode(value) {
                Ok(bytes) => *start = Start::World(bytes),
                Err(_) => refuse!("it is damaged or cut short"),
            },
            "rule" => {
                let (rule, grid) = Rule::parse_with_grid(value)?;
                *options = WorldOptions { rule: Some(rule), ..options.or(&WorldOptions::of_grid(grid)) };
            }
            "size" => options.size = Some(value.parse()?),
            "topology" => options.edges = Some(Edges::Named(one_of(value)?)),
            "scheme" => options.scheme = Some(one_of(value)?),
            "rgb" => options.rgb = Some(value.parse()?),
            "seed" => options.seed = Some(parse_count(value)?),
            "density" => options.density = Some(parse_density(value)?),
            "symmetry" => options.symmetry = Some(one_of(value)?),
            "palette" => {
                let named = |name: &str| Gradient::named(name).ok_or(Error::Invalid("no palette has that name".into()));
                options.gradient = Some(Gradient::parse(value, named)?);
            }
            "view" => match parse_view(value) {
                Some(view) => showing.view = Some(view),
                None => refuse!("expected a cell and a zoom, such as 120,-45,8"),
            },
            "generation" => showing.generation = Some(parse_count(value)?),
            "step" => showing.stride = Some(parse_count(value)?.max(1)),
            _ => refuse!("links have no such key"),
        }
        Ok(())
    }

    /// Whether its text could make this soup again.
    pub fn can_name(options: &WorldOptions) -> bool {
        let is_named = |rule: &Rule| rule.to_string().parse::<Rule>().is_ok_and(|read| read == *rule);
        options.rule.as_ref().is_none_or(is_named) && options.gradient.is_none_or(|gradient| gradient.name().is_some())
    }
}

fn one_of<T: FromStr + fmt::Display + strum::VariantArray>(name: &str) -> Result<T> {
    let names: Vec<String> = T::VARIANTS.iter().map(T::to_string).collect();
    name.parse().map_err(|_| Error::Invalid(format!("expected one of {}", names.join(", "))))
}

fn parse_view(text: &str) -> Option<(Point, f64)> {
    let [x, y, zoom] = text.split(',').collect::<Vec<_>>()[..] else { return None };
    let centre = Point::new(x.parse().ok()?, y.parse().ok()?);
    let zoom: f64 = zoom.parse().ok()?;
    (Rect::EVERYWHERE.contains(centre) && zoom.is_normal() && zoom > 0.0).then_some((centre, zoom))
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn text(value: Option<impl ToString>) -> Option<String> {
            value.map(|value| value.to_string())
        }
        let Self { start, options, showing } = self;
        let (grid, topology) = match options.edges {
            Some(Edges::Named(topology)) => (Grid::Open, Some(topology)),
            Some(Edges::Like(Grid::Open)) => (Grid::Open, Some(Topology::Open)),
            Some(Edges::Like(grid)) => (grid, None),
            None => (Grid::Open, None),
        };
        let cells = match start {
            Start::Soup => ("seed", text(options.seed)),
            Start::Pattern(pattern) => ("pattern", Some(pattern.clone())),
            Start::World(bytes) => ("world", Some(BASE64_URL_SAFE_NO_PAD.encode(bytes))),
        };
        // The cells come last, because they are long and the rest is for people to read.
        let pairs = [
            ("view", showing.view.map(|(centre, zoom)| format!("{},{},{}", centre.x, centre.y, zoom as f32))),
            ("generation", text(showing.generation)),
            ("step", text(showing.stride)),
            ("rule", options.rule.as_ref().map(|rule| rule.spelled_with(grid))),
            ("topology", text(topology)),
            ("size", text(options.size).map(|size| size.replace('×', "x"))),
            ("scheme", text(options.scheme)),
            ("rgb", text(options.rgb)),
            ("palette", text(options.gradient.filter(|gradient| gradient.name().is_some()))),
            ("symmetry", text(options.symmetry)),
            ("density", text(options.density)),
            cells,
        ];
        let mut parts = Vec::new();
        for (key, value) in pairs {
            parts.extend(value.map(|value| format!("{key}={}", utf8_percent_encode(&value, ESCAPED))));
        }
        f.write_str(&parts.join("&"))
    }
}
