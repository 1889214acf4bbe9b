//! Writing a world to files: patterns, world files, pictures, animations and statistics.

mod animation;
mod output;
mod stats;
mod still;

use std::io::{self, BufWriter, Write};
use std::path::Path;

pub use animation::Animation;
pub use output::{Output, OutputKind};
pub use stats::StatsFile;
pub use still::{Framing, write_png};

use crate::error::Result;
use crate::file::AtomicFile;
use crate::format::{TextFormat, tlife};
use crate::world::World;

/// Writes a file whole or not at all.
pub fn write_file(path: &Path, write: impl FnOnce(&mut BufWriter<&std::fs::File>) -> Result<()>) -> Result<()> {
    let written = || AtomicFile::new(path)?.fill(write)?.finish();
    written().map_err(|error| error.in_file(path.display()))
}

pub fn write_world(world: &mut World, path: &Path) -> Result<()> {
    let header = world.header();
    let coords = world.occupied(None);
    write_file(path, |file| tlife::write(file, &header, coords.len(), world.blocks(&coords)))
}

/// With no path, to standard output.
pub fn write_text(world: &mut World, format: TextFormat, gzip: bool, path: Option<&Path>) -> Result<()> {
    let header = world.header();
    let pattern = world.shape()?;
    match path {
        Some(path) if gzip => write_file(path, |file| {
            let mut packed = BufWriter::new(flate2::write::GzEncoder::new(file, flate2::Compression::default()));
            format.write(&mut packed, &header, &pattern)?;
            packed.into_inner().map_err(io::Error::from)?.finish()?;
            Ok(())
        }),
        Some(path) => write_file(path, |file| format.write(file, &header, &pattern)),
        None => {
            let mut output = BufWriter::new(io::stdout().lock());
            format.write(&mut output, &header, &pattern)?;
            Ok(output.flush()?)
        }
    }
}
