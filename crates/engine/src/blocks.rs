//! Snapshots and edits for any engine, built on reading and writing its blocks.

use teralife_core::colour::Rgb;
use teralife_core::digest::Stats;
use teralife_core::error::Result;
use teralife_core::geometry::{Rect, TileCoord};
use teralife_core::memory::SMALL_BYTES;
use teralife_core::pattern::{AREA, Block, CellFormat, Pattern, SIDE_SHIFT, block_rect};
use teralife_core::platform::threads::give_way;
use teralife_core::task::Task;

use super::{Edit, Engine};

/// How many blocks to read or write at a time, so that no world is held twice.
pub fn chunk_length(engine: &(impl Engine + ?Sized)) -> usize {
    // The stores of bytes pass each block through a byte a cell.
    let cell_format = engine.config().cell_format;
    let block_bytes = if cell_format.has_states() { AREA as u64 } else { cell_format.full_block_bytes() };
    (SMALL_BYTES / block_bytes) as usize
}

/// Reads blocks a chunk at a time, and hands on each.
pub async fn read_each(
    engine: &mut (impl Engine + ?Sized),
    coords: &[TileCoord],
    task: &Task,
    mut visit: impl FnMut(TileCoord, Block) -> Result<()>,
) -> Result<()> {
    let mut done = 0;
    for chunk in coords.chunks(chunk_length(engine)) {
        give_way().await;
        task.progress.report(done, coords.len() as u64)?;
        for (&coord, block) in chunk.iter().zip(engine.read(chunk).await?) {
            visit(coord, block)?;
        }
        done += chunk.len() as u64;
    }
    Ok(())
}

/// Writes blocks a chunk at a time. After an error, some have been written.
pub async fn write_each(
    engine: &mut dyn Engine,
    blocks: impl Iterator<Item = Result<(TileCoord, Block)>>,
) -> Result<()> {
    let mut chunk = Vec::new();
    for block in blocks {
        chunk.push(block?);
        if chunk.len() == chunk_length(engine) {
            engine.write(&std::mem::take(&mut chunk)).await?;
        }
    }
    engine.write(&chunk).await
}

/// Implements `Engine::snapshot`.
pub async fn snapshot(
    engine: &mut dyn Engine,
    area: Option<Rect>,
    cell_format: CellFormat,
    task: &Task,
) -> Result<Pattern> {
    let mut blocks = Vec::new();
    let coords = engine.occupied_in(area);
    let keep = |coord: TileCoord, mut block: Block| {
        if !cell_format.has_colours() {
            block.paint(Rgb::BLACK);
        }
        if let Some(area) = area {
            block.crop(area.moved(-block_rect(coord).min));
        }
        blocks.push((coord, block));
        Ok(())
    };
    read_each(engine, &coords, task, keep).await?;
    Ok(blocks.into_iter().collect())
}

/// Implements `Engine::edit`.
pub async fn edit(engine: &mut dyn Engine, edit: Edit, task: &Task) -> Result<()> {
    match edit {
        Edit::Paste { cells, colour } if engine.occupied().is_empty() => {
            let outcome = load(engine, cells, colour, task).await;
            empty_unless_done(engine, outcome).await
        }
        Edit::Paste { cells, colour: None } => change_under(engine, &cells, task, Block::paste).await,
        Edit::Paste { cells, colour: Some(colour) } => {
            change_under(engine, &cells, task, |block, added| block.paste_in_colour(added, colour)).await
        }
        Edit::Erase(cells) => change_under(engine, &cells, task, Block::erase).await,
        Edit::Clear(area) => {
            let coords = engine.occupied_in(Some(area));
            change(engine, &coords, task, |coord, block| block.clear(area.moved(-block_rect(coord).min))).await
        }
        Edit::Soup(soup) => {
            let coords = soup.area.coarse(SIDE_SHIFT);
            let bytes = engine.config().cell_format.bytes(coords.area(), soup.population());
            task.ledger.empty_claim().resize_unless_small(bytes, format!("a soup of {}", soup.area))?;
            let replace = |coord: TileCoord, block: &mut Block| {
                block.clear(soup.area.moved(-block_rect(coord).min));
                block.paste(&soup.block(coord));
            };
            change(engine, &coords.points().collect::<Vec<_>>(), task, replace).await
        }
    }
}

/// Pastes into an empty engine. There is nothing to merge with, so the blocks need not all be held at once.
async fn load(engine: &mut dyn Engine, cells: Pattern, colour: Option<Rgb>, task: &Task) -> Result<()> {
    check_size(engine, &cells, task)?;
    let blocks = cells.into_blocks();
    let count = blocks.len() as u64;
    let painted = (0..).zip(blocks).map(|(done, (coord, mut block))| {
        task.progress.report(done, count)?;
        if let Some(colour) = colour {
            block.paint(colour);
        }
        Ok((coord, block))
    });
    write_each(engine, painted).await
}

/// Takes back the filling of an engine that was empty, if `outcome` says that it stopped half way.
pub async fn empty_unless_done(engine: &mut dyn Engine, outcome: Result<()>) -> Result<()> {
    if outcome.is_err() {
        let emptied = engine.occupied().into_iter().map(|coord| Ok((coord, Block::default())));
        write_each(engine, emptied).await?;
    }
    outcome
}

/// Refuses a pattern that is too large, before a tree that shares its blocks is expanded.
fn check_size(engine: &dyn Engine, cells: &Pattern, task: &Task) -> Result<()> {
    let bytes = engine.config().cell_format.bytes(cells.block_count(), cells.cell_count());
    task.ledger.empty_claim().resize_unless_small(bytes, "the pattern")
}

/// Combines each block of `cells` into the engine's block under it.
async fn change_under(
    engine: &mut dyn Engine,
    cells: &Pattern,
    task: &Task,
    combine: impl Fn(&mut Block, &Block),
) -> Result<()> {
    check_size(engine, cells, task)?;
    let (coords, others): (Vec<TileCoord>, Vec<_>) = cells.blocks().into_iter().unzip();
    let mut others = others.into_iter();
    let combine_next = |_: TileCoord, block: &mut Block| {
        if let Some(other) = others.next() {
            combine(block, &other);
        }
    };
    change(engine, &coords, task, combine_next).await
}

/// Alters blocks in the order given. They are written all at once, so that a failure changes none.
async fn change(
    engine: &mut dyn Engine,
    coords: &[TileCoord],
    task: &Task,
    mut alter: impl FnMut(TileCoord, &mut Block),
) -> Result<()> {
    let mut blocks = Vec::new();
    let mut claim = task.ledger.empty_claim();
    let mut bytes = 0;
    let keep = |coord: TileCoord, mut block: Block| {
        alter(coord, &mut block);
        bytes += block.bytes();
        claim.resize_unless_small(bytes, "the change")?;
        blocks.push((coord, block));
        Ok(())
    };
    read_each(engine, coords, task, keep).await?;
    engine.write(&blocks).await
}

/// Measures a world with marks as if it had none.
pub async fn live_stats(engine: &mut (impl Engine + ?Sized), task: &Task) -> Result<Stats> {
    let mut parts = Vec::new();
    let add = |coord: TileCoord, block: Block| {
        parts.push(Stats::of(coord, &block.without_marks()));
        Ok(())
    };
    read_each(engine, &engine.occupied_in(None), task, add).await?;
    Ok(parts.into_iter().sum())
}
