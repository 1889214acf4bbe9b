//! Going through a world region by region, on all cores, without ever holding all of it.

use std::sync::Mutex;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use teralife_core::cpu::Cpu;
use teralife_core::error::{Result, refuse};
use teralife_core::geometry::{Grid, Point, Rect, TileCoord};
use teralife_core::pattern::{Block, MOST_EXPANDED_BLOCKS, SIDE, SIDE_SHIFT, block_rect, ones, reading_order, span};
use teralife_core::platform::IS_BROWSER;
use teralife_core::task::Progress;

use super::cycle::Stepper;
use super::groups::{Group, Grouper, LONGEST_SIDE, Patience, TOUCHING};
use super::sorted;
use crate::World;

/// A region is 2^this cells a side, and is looked at together with a border in which any of its objects fits.
const REGION_SHIFT: u32 = 10;
const BORDER: i64 = SIDE as i64;
const _: () = assert!(LONGEST_SIDE + TOUCHING < BORDER);
/// Regions are read until they have this many blocks for each thread. A page answers between two reads.
const BLOCKS_A_THREAD: usize = if IS_BROWSER { 1 } else { 400 };
/// What a live cell of a region takes while that is looked at.
const CELL_BYTES: u64 = 128;

/// The groups that have cells in a part of the world, or near it.
pub struct Region {
    pub groups: Vec<Group>,
    area: Rect,
    grid: Grid,
}

impl Region {
    /// Of all the regions and images in which these cells show, exactly one owns them.
    pub fn owns(&self, cells: &[Point], offset: Point) -> bool {
        let on_grid = |cell: Point| match self.grid.rect() {
            Some(grid) if !grid.contains(cell) => {
                self.grid.images_in(Rect::spanning(cell, cell)).first().map_or(cell, |image| image.part.min)
            }
            _ => cell,
        };
        let first = cells.iter().map(|&cell| cell + offset).min_by_key(|&cell| reading_order(&on_grid(cell)));
        first.is_some_and(|cell| self.area.contains(cell))
    }

    /// The active islands that it owns. One that goes on past the border counts in each region that has some of it.
    pub fn active_islands(&self) -> usize {
        let inside_border = self.area.grown(BORDER - TOUCHING);
        let counts = |group: &&Group| {
            if inside_border.encloses(group.area) {
                self.owns(&group.cells, Point::ZERO)
            } else {
                group.cells.iter().any(|&cell| self.area.contains(cell))
            }
        };
        self.groups.iter().filter(|group| group.periodic.is_none()).filter(counts).count()
    }
}

/// Has `look` make something of each region that has live cells, and hands that to `take`. Cells outside `crop` are
/// left out. A hasty survey ends at the first active island. Says whether it came to the end.
pub async fn survey<T: Send>(
    world: &mut World,
    crop: Option<Rect>,
    patience: Patience,
    progress: &Progress,
    look: impl Fn(&mut Grouper, Region) -> T + Sync,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<bool> {
    let cropped_blocks = crop.map_or(u64::MAX, |crop| crop.coarse(SIDE_SHIFT).area());
    if world.status().repeated_blocks.min(cropped_blocks) > MOST_EXPANDED_BLOCKS {
        refuse!("a world with cells in more than 2^24 blocks of 128×128 has too many objects to go through");
    }
    world.check_for_analysis(crop).await?;
    let ledger = world.task().ledger.clone();
    let _lists = ledger.claim(world.status().blocks.min(cropped_blocks), 64, "the list of its blocks")?;
    let occupied: FxHashSet<TileCoord> = world.occupied(crop).into_iter().collect();
    let mut corners = sorted(occupied.iter().map(|&coord| coord >> (REGION_SHIFT - SIDE_SHIFT) << REGION_SHIFT));
    corners.dedup();

    let (grid, has_marks) = (world.grid(), world.rule().marks().is_some());
    let stepper = Stepper { rule: world.rule().for_analysis()?, generation: world.generation() };
    let cpu = world.backend().cpu().map_or_else(|| Cpu::open(None), Ok)?;
    let threads = cpu.threads().current_num_threads();
    let grouper = |_: usize| Mutex::new(Grouper::new(stepper, patience, progress.cancel.clone()));
    let groupers: Vec<Mutex<Grouper>> = (0..threads).map(grouper).collect();
    let mut done = 0;
    while done < corners.len() {
        progress.report(done as u64, corners.len() as u64)?;
        let mut areas = Vec::new();
        let mut coords = Vec::new();
        while done < corners.len() && coords.len() < threads * BLOCKS_A_THREAD {
            let area = grid.clip(Rect::at(corners[done], Point::splat(1 << REGION_SHIFT)));
            let images = area.into_iter().flat_map(|area| grid.images_in(area.grown(BORDER)));
            let near = images.flat_map(|image| image.part.coarse(SIDE_SHIFT).points());
            coords.extend(near.filter(|coord| occupied.contains(coord)));
            areas.extend(area);
            done += 1;
        }
        let mut coords = sorted(coords);
        coords.dedup();
        let mut blocks: FxHashMap<TileCoord, Block> = FxHashMap::default();
        let keep_cells = |coord: TileCoord, block: Block| {
            let mut live = if has_marks { block.without_marks() } else { Block::plain(Box::new(*block.rows())) };
            if let Some(crop) = crop {
                live.crop(crop.moved(-block_rect(coord).min));
            }
            blocks.insert(coord, live);
            Ok(())
        };
        world.read_each(&coords, keep_cells).await?;

        let look_at = |&area: &Rect| {
            progress.check()?;
            let cells = cells_in(grid, area.grown(BORDER), &blocks);
            let _claim = ledger.claim(cells.len() as u64, CELL_BYTES, "a region's objects")?;
            let grouper = &groupers[rayon::current_thread_index().unwrap_or(0)];
            let mut grouper = grouper.lock().expect("only its own thread uses it");
            if patience == Patience::Hasty && grouper.finds_activity(&cells, area) {
                return Ok(None);
            }
            let groups = grouper.groups(&cells, area.grown(BORDER / 2));
            Ok(Some(look(&mut grouper, Region { groups, area, grid })))
        };
        let found: Result<Option<Vec<T>>> =
            cpu.threads().install(|| areas.par_iter().with_max_len(1).map(look_at).collect());
        progress.check()?;
        let Some(found) = found? else { return Ok(false) };
        for item in found {
            take(item)?;
        }
    }
    Ok(true)
}

/// The live cells that show in an area, also from beyond the grid's edges.
fn cells_in(grid: Grid, area: Rect, blocks: &FxHashMap<TileCoord, Block>) -> Vec<Point> {
    let mut cells = Vec::new();
    for image in grid.images_in(area) {
        for coord in image.part.coarse(SIDE_SHIFT).points() {
            let (Some(block), Some(image)) = (blocks.get(&coord), image.cut_to(block_rect(coord))) else { continue };
            let corner = block_rect(coord).min;
            let part = image.part.moved(-corner);
            for y in part.min.y..part.max.y {
                let row = block.rows()[y as usize] & span(part.min.x, part.max.x);
                cells.extend(ones(row).map(|x| image.place_of(corner + Point::new(x as i64, y))));
            }
        }
    }
    // Each block's cells are in order already, which this sort makes use of.
    cells.sort_by_key(reading_order);
    cells
}
