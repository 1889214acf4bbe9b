//! The report at the end of a run, for people and as JSON. The keys are a promise to scripts.

use std::fmt;
use std::time::Duration;

use pollster::FutureExt;
use serde::Serialize;
use teralife_core::count::grouped;
use teralife_core::error::Result;
use teralife_core::pattern::MOST_EXPANDED_BLOCKS;
use teralife_core::rule::Marks;
use teralife_format::Header;
use teralife_render::view::Scale;
use teralife_world::World;
use teralife_world::analysis::Fate;

/// On HashLife, the digest of more blocks than this can take longer than the run did.
const MOST_BLOCKS_FOR_A_QUICK_DIGEST: u64 = 1 << 14;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    Person,
    Script,
}

/// An endless side is null.
#[derive(Serialize)]
struct Size {
    width: Option<u64>,
    height: Option<u64>,
}

#[derive(Serialize)]
struct Bounds {
    x: i64,
    y: i64,
    width: u64,
    height: u64,
}

#[derive(Serialize)]
pub struct Summary {
    generation: u64,
    population: u128,
    bounds: Option<Bounds>,
    /// The rule without any marks.
    rule: String,
    marks: Option<String>,
    topology: String,
    grid_size: Option<Size>,
    scheme: String,
    seed: Option<u64>,
    engine: String,
    adapter: Option<String>,
    seconds: f64,
    digest: Option<String>,
    density: Option<f64>,
    symmetry: Option<String>,
    palette: Option<String>,
    settled_at: Option<u64>,
    growth_period: Option<u64>,
    difference: Option<u128>,
    version: &'static str,
    #[serde(skip)]
    lines: Vec<(&'static str, String)>,
}

/// What only `teralife run` knows.
pub struct RunFacts {
    pub waits_to_settle: bool,
    pub fate: Option<Fate>,
    /// The cells in which any second world differs.
    pub difference: Option<u128>,
    /// The scale of its pictures, if it has any.
    pub scale: Option<Scale>,
    /// Those of the rule, if the run has left them out because no output shows them.
    pub unseen_marks: Option<Marks>,
}

impl Summary {
    pub fn with(mut self, RunFacts { waits_to_settle, fate, difference, scale, unseen_marks }: RunFacts) -> Self {
        let verdict = match fate {
            Some(Fate::Settled(settled)) => format!("at generation {}", self.settled_at.insert(settled.generation)),
            Some(Fate::Grows(growth)) => {
                format!("never: it grows for ever, with a period of {}", self.growth_period.insert(growth.period))
            }
            None => "not yet".into(),
        };
        if waits_to_settle {
            self.lines.push(("Settled", verdict));
        }
        self.lines.extend(
            difference
                .map(|count| ("Difference", format!("{} cell{}", grouped(count), if count == 1 { "" } else { "s" }))),
        );
        if let Some(zoom) = scale.filter(|&scale| scale != Scale(1.0)) {
            self.lines.push(("Zoom", format!("{zoom} pixels a cell; --zoom 1 gives one each")));
        }
        let marks = self.marks.take().or(unseen_marks.map(|marks| marks.to_string()));
        Self { marks, difference, ..self }
    }

    /// `stepping` is the time that the world has spent on it, if that was measured.
    pub fn of(world: &mut World, stepping: Option<Duration>, reader: Reader) -> Result<Self> {
        let population = world.population();
        let bounds = world.live_bounds().block_on()?;
        let memoises = world.backend().memoises();
        let most_blocks = if reader == Reader::Person { MOST_BLOCKS_FOR_A_QUICK_DIGEST } else { MOST_EXPANDED_BLOCKS };
        let digest = (!memoises || world.status().blocks <= most_blocks)
            .then(|| world.live_digest().block_on().map(|digest| digest.to_string()))
            .transpose()?;
        let Header { notes, density, symmetry, palette, .. } = world.header();
        let scheme = world.colouring().scheme;
        let time = stepping.filter(|_| world.updates() > 0).map(|time| {
            // HashLife skips most updates, so only its time is shown.
            if memoises {
                return format!("{:.3} s", time.as_secs_f64());
            }
            let rate = world.updates() as f64 / time.as_secs_f64() / 1e9;
            format!("{:.3} s, {rate:.2} billion cell updates a second", time.as_secs_f64())
        });
        let description = notes.description();
        let brief = description
            .char_indices()
            .nth(300)
            .map_or(description.clone(), |(end, _)| format!("{}…", &description[..end]));
        let lines = [
            ("Pattern", notes.name),
            ("About", Some(brief).filter(|text| !text.is_empty())),
            ("Generation", Some(world.generation().to_string())),
            ("Population", Some(grouped(population))),
            ("Bounds", bounds.map(|bounds| bounds.to_string())),
            ("World", Some(format!("{}, {}, {scheme}", world.rule(), world.grid()))),
            ("Seed", world.seed().map(|seed| seed.to_string())),
            ("Engine", Some(world.backend().to_string())),
            ("Time", time),
            ("Digest", digest.clone()),
        ];
        let [width, height] = world.grid().sides();
        Ok(Self {
            generation: world.generation(),
            population,
            bounds: bounds.map(|box_| Bounds { x: box_.x(), y: box_.y(), width: box_.width(), height: box_.height() }),
            rule: world.rule().without_marks().to_string(),
            marks: world.rule().marks().map(|marks| marks.to_string()),
            topology: world.grid().topology().to_string(),
            grid_size: width.or(height).map(|_| Size { width, height }),
            scheme: scheme.to_string(),
            seed: world.seed(),
            engine: world.backend().kind().to_string(),
            adapter: world.backend().adapter(),
            seconds: stepping.unwrap_or_default().as_secs_f64(),
            digest,
            density,
            symmetry: symmetry.map(|symmetry| symmetry.to_string()),
            palette: palette.map(|palette| palette.to_string()),
            settled_at: None,
            growth_period: None,
            difference: None,
            version: env!("CARGO_PKG_VERSION"),
            lines: lines.into_iter().filter_map(|(label, text)| Some((label, text?))).collect(),
        })
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (label, text) in &self.lines {
            writeln!(f, "{label:<11} {}", teralife_format::plain(text))?;
        }
        Ok(())
    }
}
