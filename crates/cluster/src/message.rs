//! What ranks say to each other.

use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use teralife_core::colour::Rgb;
use teralife_core::digest::Digest;
use teralife_core::error::{Error, Result};
use teralife_core::geometry::{Rect, TileCoord};
use teralife_core::pattern::{Block, CellFormat};
use teralife_core::rule::Rule;
use teralife_core::soup::Soup;
use teralife_engine::{EngineConfig, Sample, SampleGrid, Status, StepParams};
use teralife_format::haul::Soups;
use teralife_format::tlife::{read_block, write_block};
use teralife_world::Hardware;
use teralife_world::analysis::search::Tally;

/// What rank 0 asks of a rank.
#[derive(Serialize, Deserialize)]
pub enum Request {
    Open(Hardware),
    /// Replaces the rank's world with an empty one.
    Make {
        config: EngineConfig,
        rule: Rule,
        /// The host's, and a card's.
        memory_limits: [u64; 2],
    },
    /// One of `Engine`'s methods, on the rank's band.
    Call(Call),
    /// A part of a batch of soups. All of a job's are of one search.
    Search {
        soups: Soups,
        threads: Option<usize>,
        numbers: Range<u64>,
    },
}

/// Blocks travel as `pack` makes them.
#[derive(Serialize, Deserialize)]
pub enum Call {
    /// An exchange of halos, and then at most as many generations as they serve.
    Step {
        params: StepParams,
        generation: u64,
        count: u64,
    },
    FillRandom(Soup),
    Write(Vec<u8>),
    Occupied,
    Read(Vec<TileCoord>),
    Bounds,
    Digest,
    Sample {
        sample_grid: SampleGrid,
        colours: Vec<Rgb>,
    },
}

/// A rank's answer. What was not asked for is empty.
#[derive(Default, Serialize, Deserialize)]
pub struct Reply {
    /// It costs nothing, so every reply brings it.
    pub status: Status,
    /// Why the band can go no further, if it has outgrown its memory.
    pub outgrown: Option<String>,
    pub occupied: Vec<TileCoord>,
    pub blocks: Vec<u8>,
    pub bounds: Option<Rect>,
    pub digest: Digest,
    pub samples: Vec<Sample>,
    pub tally: Tally,
}

/// Names the rank that an error has come from.
pub fn on_rank(error: Error, rank: usize) -> Error {
    match error {
        Error::TooLarge { what, needed, allowed } => {
            Error::TooLarge { what: format!("rank {rank}: {what}"), needed, allowed }
        }
        error if error.is_bad_input() => Error::Invalid(format!("rank {rank}: {error}")),
        error => std::io::Error::other(format!("rank {rank}: {error}")).into(),
    }
}

/// Packs blocks as in a world file, which has colours only for live cells.
pub fn pack<'a>(blocks: impl Iterator<Item = &'a (TileCoord, Block)>, cell_format: CellFormat) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (coord, block) in blocks {
        write_block(&mut bytes, *coord, block, cell_format).expect("a vector takes any bytes");
    }
    bytes
}

pub fn unpack(mut bytes: &[u8], cell_format: CellFormat) -> Result<Vec<(TileCoord, Block)>> {
    let mut blocks = Vec::new();
    while !bytes.is_empty() {
        blocks.push(read_block(&mut bytes, cell_format)?);
    }
    Ok(blocks)
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("messages are plain data")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|cause| {
        let message = format!("the ranks do not understand each other, so they may be different builds: {cause}");
        std::io::Error::other(message).into()
    })
}
