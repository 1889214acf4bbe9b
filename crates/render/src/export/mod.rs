//! Writing a world to files: patterns, world files, pictures, films and statistics.

mod animation;
mod array;
mod director;
mod encoder;
mod framing;
mod output;
mod stats;
mod still;
mod svg;
mod text;
mod video;

use std::io::{self, BufWriter, Write};
use std::path::Path;

pub use animation::{Animation, cross_fade, draw_frame};
pub use director::{Director, Motion, Tour};
pub use encoder::{FrameRate, SHORTEST_GIF_DELAY_MS};
pub use framing::{Framing, check_remembered, check_size, parse_size};
pub use output::{Output, OutputKind};
pub use stats::{Column, OtherRows, Statistics, StatsFile};
pub use still::{each_strip, write_faded_png, write_png};
use teralife_core::cpu::Cpu;
use teralife_core::error::{Error, Result};
use teralife_core::geometry::Rect;
use teralife_core::platform::files::{AtomicFile, FileWriter};
use teralife_core::task::Stop;
use teralife_engine::Tree;
use teralife_format::tlife;
use teralife_world::World;
use teralife_world::analysis::{Census, Place};
pub use text::write_text;
pub use video::Codec;

use self::array::write_array;

/// A file that takes no more bytes once its writing is cancelled.
struct Cancellable {
    file: FileWriter,
    cancel: Stop,
}

impl Write for Cancellable {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.cancel.is_requested() { Err(io::Error::other(Error::Interrupted)) } else { self.file.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Writes a file whole or not at all.
async fn write_file(
    path: &Path,
    cancel: Stop,
    write: impl AsyncFnOnce(&mut BufWriter<Cancellable>) -> Result<()>,
) -> Result<()> {
    let written = async {
        let destination = AtomicFile::new(path)?;
        let mut output = BufWriter::new(Cancellable { file: destination.writer()?, cancel: cancel.clone() });
        write(&mut output).await?;
        output.into_inner().map_err(io::Error::from)?;
        destination.finish_or_set_aside()
    };
    written
        .await
        .map_err(|error| if cancel.is_requested() { Error::Interrupted } else { error.in_file(path.display()) })
}

/// The files for the count of a world's objects, and for their list.
#[derive(Clone, Copy)]
pub struct Tables<'a> {
    pub census: Option<&'a Path>,
    pub objects: Option<&'a Path>,
}

pub async fn write_census(world: &mut World, region: Option<Rect>, tables: Tables<'_>) -> Result<()> {
    let (census, places) = Census::with_places(world, region, |_| tables.objects.is_some()).await?;
    let cancel = &world.task().progress.cancel;
    if let Some(path) = tables.census {
        write_file(path, cancel.clone(), async |file| Ok(census.write_csv(file)?)).await?;
    }
    if let Some(path) = tables.objects {
        write_file(path, cancel.clone(), async |file| Ok(Place::write_csv(&places, file)?)).await?;
    }
    Ok(())
}

pub async fn write_world(world: &mut World, path: &Path) -> Result<()> {
    let cancel = world.task().progress.cancel.clone();
    write_file(path, cancel, async |file| write_tlife(world, file).await).await
}

pub async fn write_tlife(world: &mut World, output: &mut impl Write) -> Result<()> {
    let header = world.header();
    if let Some(Tree { forest, plane, colour }) = world.tree() {
        return tlife::write_tree(output, &header, forest, plane, colour);
    }
    let coords = world.occupied(None);
    let cpu = world.backend().cpu();
    let mut writer = tlife::Writer::new(output, &header, coords.len(), cpu.as_deref().map(Cpu::threads))?;
    world.read_each(&coords, |coord, block| writer.add(coord, &block)).await?;
    writer.finish()
}
