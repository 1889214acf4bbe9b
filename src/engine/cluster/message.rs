//! What ranks say to each other, in plain numbers and text.

use serde::{Deserialize, Serialize};

use crate::colour::{Colouring, Rgb};
use crate::digest::{Digest, Stats};
use crate::engine::{EngineConfig, Hardware, SampleGrid, StepParams};
use crate::error::{Error, Result};
use crate::format::tlife::{read_block, write_block};
use crate::geometry::{Point, Rect, TileCoord};
use crate::gpu::AdapterChoice;
use crate::memory::Budget;
use crate::pattern::{Block, CellFormat};
use crate::rule::Rule;
use crate::soup::Soup;

type Corners = [[i64; 2]; 2];

/// A `Wish` on its way.
#[derive(Serialize, Deserialize)]
pub enum Request {
    Open {
        engine: String,
        adapter: AdapterChoice,
        threads: Option<usize>,
    },
    /// The grid is spelled as the suffix of a rule.
    Make {
        grid: String,
        cell_format: CellFormat,
        budget: u64,
    },
    Step {
        rule: String,
        scheme: String,
        rgb: u32,
        generation: u64,
        count: u64,
    },
    FillRandom {
        area: Corners,
        keys: [u32; 2],
        chance: u32,
        patch_shift: u32,
        colour: Option<u32>,
    },
    Write(Vec<u8>),
    Occupied,
    Read(Vec<[i64; 2]>),
    Stats,
    Sample {
        area: Corners,
        shift: u32,
        alive_colour: u32,
    },
}

pub enum Wish {
    Open(Hardware),
    Make(EngineConfig),
    Step(StepParams, u64, u64),
    FillRandom(Soup),
    Write(Vec<u8>),
    Occupied,
    Read(Vec<Point>),
    Stats,
    Sample(SampleGrid, Rgb),
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    /// The rank's population, memory and updates.
    pub totals: [u64; 3],
    pub body: Vec<u8>,
}

fn corners(rect: Rect) -> Corners {
    [rect.min.into(), rect.max.into()]
}

fn rect([min, max]: Corners) -> Rect {
    Rect::new(min.into(), max.into())
}

pub fn garbled(cause: impl std::fmt::Display) -> Error {
    std::io::Error::other(format!("the ranks do not understand each other, so they may be different builds: {cause}"))
        .into()
}

impl Request {
    pub fn open(hardware: &Hardware) -> Self {
        Self::Open { engine: hardware.engine.to_string(), adapter: hardware.adapter.clone(), threads: hardware.threads }
    }

    pub fn make(EngineConfig { grid, cell_format, budget }: EngineConfig) -> Self {
        Self::Make { grid: Rule::LIFE.spelled_with(grid), cell_format, budget: budget.0 }
    }

    pub fn step(StepParams { rule, colouring }: StepParams, generation: u64, count: u64) -> Self {
        Self::Step {
            rule: rule.to_string(),
            scheme: colouring.scheme.to_string(),
            rgb: colouring.rgb.0,
            generation,
            count,
        }
    }

    pub fn fill_random(&Soup { area, keys, chance, patch_shift, colour }: &Soup) -> Self {
        Self::FillRandom { area: corners(area), keys, chance, patch_shift, colour: colour.map(|colour| colour.0) }
    }

    pub fn sample(SampleGrid { area, shift }: SampleGrid, alive_colour: Rgb) -> Self {
        Self::Sample { area: corners(area), shift, alive_colour: alive_colour.0 }
    }

    pub fn into_wish(self) -> Result<Wish> {
        Ok(match self {
            Self::Open { engine, adapter, threads } => {
                Wish::Open(Hardware { engine: engine.parse().map_err(garbled)?, adapter, threads })
            }
            Self::Make { grid, cell_format, budget } => Wish::Make(EngineConfig {
                grid: Rule::parse_with_grid(&grid)?.1.unwrap_or_default(),
                cell_format,
                budget: Budget(budget),
            }),
            Self::Step { rule, scheme, rgb, generation, count } => {
                let colouring = Colouring { scheme: scheme.parse().map_err(garbled)?, rgb: Rgb(rgb) };
                Wish::Step(StepParams { rule: rule.parse()?, colouring }, generation, count)
            }
            Self::FillRandom { area, keys, chance, patch_shift, colour } => {
                Wish::FillRandom(Soup { area: rect(area), keys, chance, patch_shift, colour: colour.map(Rgb) })
            }
            Self::Write(bytes) => Wish::Write(bytes),
            Self::Occupied => Wish::Occupied,
            Self::Read(coords) => Wish::Read(coords.into_iter().map(Point::from).collect()),
            Self::Stats => Wish::Stats,
            Self::Sample { area, shift, alive_colour } => {
                Wish::Sample(SampleGrid { area: rect(area), shift }, Rgb(alive_colour))
            }
        })
    }
}

/// As in a world file, which has colours only for live cells.
pub fn pack<'a>(blocks: impl Iterator<Item = &'a (TileCoord, Block)>, cell_format: CellFormat) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (coord, block) in blocks {
        write_block(&mut bytes, *coord, block, cell_format).expect("a vector takes any bytes");
    }
    bytes
}

pub fn unpack(mut bytes: &[u8], cell_format: CellFormat) -> Result<Vec<(TileCoord, Block)>> {
    std::iter::from_fn(|| (!bytes.is_empty()).then(|| read_block(&mut bytes, cell_format))).collect()
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("messages are plain data")
}

pub fn encode_stats(stats: Stats) -> Vec<u8> {
    encode(&(stats.population, stats.bounds.map(corners), stats.digest.0))
}

pub fn decode_stats(bytes: &[u8]) -> Result<Stats> {
    let (population, bounds, digest): (u64, Option<Corners>, [u32; 2]) =
        postcard::from_bytes(bytes).map_err(garbled)?;
    Ok(Stats { population, bounds: bounds.map(rect), digest: Digest(digest) })
}
