//! Going through a world region by region, on all cores, without ever holding all of it.

use std::sync::Mutex;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use teralife_core::cpu::Cpu;
use teralife_core::error::{Result, refuse};
use teralife_core::geometry::{Grid, Point, Rect, TileCoord};
use teralife_core::memory::Claim;
use teralife_core::pattern::{
    Block, Cell, MOST_EXPANDED_BLOCKS, Pattern, SIDE, SIDE_SHIFT, block_rect, ones, reading_order, span,
};
use teralife_core::platform::IS_BROWSER;
use teralife_core::task::Progress;

use super::cycle::Stepper;
use super::groups::{Group, Grouper, LONGEST_SIDE, Patience, TOUCHING};
use super::large::{MOST_LOOSE_CELLS, WIDEST_GAP, large_groups};
use super::names::cells_of;
use super::{CellList, sorted};
use crate::World;

/// A region is 2^this cells a side, and is looked at together with a border in which all but large objects fit.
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

    /// Its own cells of the groups that are active, or near one that is.
    fn loose_cells(&self) -> CellList {
        let active = self.groups.iter().filter(|group| group.periodic.is_none());
        let near: Vec<Rect> = active.map(|group| group.area.grown(WIDEST_GAP)).collect();
        let loose = self.groups.iter().filter(|group| near.iter().any(|near| near.overlap(group.area).is_some()));
        loose.flat_map(|group| &group.cells).copied().filter(|&cell| self.area.contains(cell)).collect()
    }
}

/// What a survey makes of each region. Those of all regions add up to the world's.
pub trait Findings: Default + Send {
    fn add(&mut self, part: Self);

    /// The memory that it takes.
    fn bytes(&self) -> u64;
}

/// Which cells to go through, and how.
#[derive(Clone, Copy)]
pub struct Survey<'a> {
    /// Cells outside it are left out.
    pub crop: Option<Rect>,
    pub patience: Patience,
    pub progress: &'a Progress,
}

impl Survey<'_> {
    /// Has `look` make something of each region that has live cells. The large objects come as a region of their own.
    /// A hasty survey gives nothing if there is an active island, and looks for large objects only if it `hopes` for none.
    pub async fn take<T: Findings>(
        self,
        world: &mut World,
        hopes: bool,
        look: impl Fn(&mut Grouper, &Region) -> T + Sync,
    ) -> Result<Option<(T, Claim)>> {
        let mut first = self.pass(world, &[], &look).await?;
        let loose = match &mut first {
            Some(pass) => pass.loose.take(),
            None if hopes => {
                let gathering = Self { patience: Patience::Gathering, ..self };
                gathering.pass(world, &[], &|_, _| ()).await?.and_then(|pass| pass.loose)
            }
            None => None,
        };
        let mut grouper = Grouper::new(Stepper::of(world)?, self.patience, self.progress.cancel.clone());
        let loose = sorted(loose.unwrap_or_default());
        let wants_all = !loose.is_empty() && world.population() <= MOST_LOOSE_CELLS as u128;
        let all = if wants_all { cells_of(&world.live_cells(self.crop).await?) } else { Vec::new() };
        let groups = large_groups(loose, all, world.grid(), &mut grouper);
        self.progress.check()?;
        if groups.is_empty() {
            return Ok(first.map(|pass| (pass.found, pass.claim)));
        }
        drop(first);
        let Some(mut pass) = self.pass(world, &groups, &look).await? else { return Ok(None) };
        pass.found.add(look(&mut grouper, &Region { groups, area: Rect::EVERYWHERE, grid: Grid::Open }));
        Ok(Some((pass.found, pass.claim)))
    }

    async fn pass<T: Findings>(
        self,
        world: &mut World,
        left_out: &[Group],
        look: &(impl Fn(&mut Grouper, &Region) -> T + Sync),
    ) -> Result<Option<Pass<T>>> {
        let Self { crop, patience, progress } = self;
        let cropped_blocks = crop.map_or(u64::MAX, |crop| crop.coarse(SIDE_SHIFT).area());
        if world.status().repeated_blocks.min(cropped_blocks) > MOST_EXPANDED_BLOCKS {
            refuse!("a world with cells in more than 2^24 blocks of 128×128 has too many objects to go through");
        }
        let (stepper, cpu) = (Stepper::of(world)?, world.backend().cpu().map_or_else(|| Cpu::open(None), Ok)?);
        world.check_for_analysis(crop).await?;
        let ledger = world.task().ledger.clone();
        let _lists = ledger.claim(world.status().blocks.min(cropped_blocks), 64, "the list of its blocks")?;
        let (mut occupied, mut corners) = (FxHashSet::default(), FxHashSet::default());
        for coord in world.occupied(crop) {
            // There can be millions.
            if occupied.len() % (1 << 16) == 0 {
                progress.check()?;
            }
            occupied.insert(coord);
            corners.insert(coord >> (REGION_SHIFT - SIDE_SHIFT) << REGION_SHIFT);
        }
        let corners = sorted(corners);

        let (grid, has_marks) = (world.grid(), world.rule().marks().is_some());
        let left_out: Pattern =
            left_out.iter().flat_map(|group| &group.cells).map(|&cell| (cell, Cell::ALIVE)).collect();
        let left_out: FxHashMap<TileCoord, _> = left_out.blocks().into_iter().collect();
        let mut pass = Pass { found: T::default(), claim: ledger.empty_claim(), loose: Some(Vec::new()) };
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
                if let Some(large) = left_out.get(&coord) {
                    live.erase(large);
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
                let region = Region { groups, area, grid };
                Ok(Some((look(&mut grouper, &region), region.loose_cells())))
            };
            let found: Result<Option<Vec<(T, CellList)>>> =
                cpu.threads().install(|| areas.par_iter().with_max_len(1).map(look_at).collect());
            progress.check()?;
            let Some(found) = found? else { return Ok(None) };
            for (part, loose) in found {
                pass.found.add(part);
                pass.claim.resize(pass.found.bytes(), 1, "the list of its objects")?;
                pass.loose = pass.loose.filter(|all| all.len() + loose.len() <= MOST_LOOSE_CELLS);
                if let Some(all) = &mut pass.loose {
                    all.extend(loose);
                }
            }
            if patience == Patience::Gathering && pass.loose.is_none() {
                break;
            }
        }
        Ok(Some(pass))
    }
}

/// What one pass through the world has found.
struct Pass<T> {
    found: T,
    claim: Claim,
    /// The loose cells of all regions, unless there are too many.
    loose: Option<CellList>,
}

impl Findings for () {
    fn add(&mut self, (): ()) {}

    fn bytes(&self) -> u64 {
        0
    }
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
