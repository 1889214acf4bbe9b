//! A world as text, read from its engine in bands.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use teralife_core::error::Result;
use teralife_core::geometry::Rect;
use teralife_core::pattern::{CellFormat, SIDE_SHIFT};
use teralife_format::TextFormat;
use teralife_world::World;

use super::{Cancellable, write_file};

/// A band ends with the row of blocks in which it reaches this many bytes.
const BAND_BYTES: u64 = 2 << 20;

/// Cells outside `region` are left out. With no path, it goes to standard output.
pub async fn write_text(
    world: &mut World,
    format: TextFormat,
    gzip: bool,
    region: Option<Rect>,
    path: Option<&Path>,
) -> Result<()> {
    let Some(path) = path else {
        let mut output = BufWriter::new(io::stdout().lock());
        write_cells(world, format, region, &mut output).await?;
        return Ok(output.flush()?);
    };
    let cancel = world.task().progress.cancel.clone();
    let write = async |file: &mut BufWriter<Cancellable>| {
        if !gzip {
            return write_cells(world, format, region, file).await;
        }
        let mut packed = BufWriter::new(flate2::write::GzEncoder::new(file, flate2::Compression::default()));
        write_cells(world, format, region, &mut packed).await?;
        packed.into_inner().map_err(io::Error::from)?.finish()?;
        Ok(())
    };
    write_file(path, cancel, write).await
}

async fn write_cells(
    world: &mut World,
    format: TextFormat,
    region: Option<Rect>,
    output: &mut impl Write,
) -> Result<()> {
    let is_tree = format == TextFormat::Macrocell && world.tree().is_some();
    if region.is_none() && !is_tree {
        return write_bands(world, format, output).await;
    }
    // For a tree, the writer makes a forest of the copy.
    world.make_room_for(3 * world.bytes_of_uncoloured_copy());
    let (cells, _claim) = world.claimed_uncoloured_cells(region).await?;
    format.can_list(cells.block_count())?;
    let (header, task) = (world.header(), world.task());
    let cells = if format.has_states() { cells } else { header.live_cells(cells) };
    let mut writer = format.writer(output, &header, cells.bounds(), &task.ledger)?;
    match cells {
        _ if cells.is_empty() => {}
        _ if is_tree => writer.add_all(cells, task)?,
        _ => writer.add(cells)?,
    }
    Ok(writer.finish()?)
}

async fn write_bands(world: &mut World, format: TextFormat, output: &mut impl Write) -> Result<()> {
    format.can_list(world.status().repeated_blocks)?;
    let bounds = if format.has_states() { world.bounds_with_marks().await? } else { world.live_bounds().await? };
    let task = world.task().clone();
    let header = world.header();
    let mut writer = format.writer(output, &header, bounds, &task.ledger)?;
    let Some(bounds) = bounds else { return Ok(writer.finish()?) };

    let _claim = task.ledger.claim(world.status().repeated_blocks, 32, "the list of its blocks")?;
    let coords = world.occupied(None);
    let block_bytes = CellFormat::up_to(world.rule().last_state()).bytes(1, 0);
    let band_blocks = (BAND_BYTES / block_bytes) as usize;
    let mut top = bounds.min.y;
    let mut done = 0;
    while done < coords.len() {
        let last_row = coords[(done + band_blocks).min(coords.len()) - 1].y;
        let end = coords.partition_point(|coord| coord.y <= last_row);
        // Only a very wide world has bands that are worth counting. A macrocell holds them twice.
        let extra_blocks = (end - done).saturating_sub(band_blocks) as u64;
        let _claim = task.ledger.claim(extra_blocks, 2 * block_bytes, "a row of the text")?;
        let bottom = ((last_row + 1) << SIDE_SHIFT) + TextFormat::FIRST_ROW;
        let area = Some(Rect::new(bounds.min.with_y(top), bounds.max.with_y(bottom.max(top))));
        let band = world.uncoloured_cells(area).await?;
        task.progress.report(done as u64, coords.len() as u64)?;
        writer.add(if format.has_states() { band } else { header.live_cells(band) })?;
        top = bottom.max(top);
        done = end;
    }
    Ok(writer.finish()?)
}
