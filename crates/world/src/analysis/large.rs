//! Objects that are too large for a region's border.
//!
//! A survey takes their pieces for active. So it collects the cells in and near its active groups, and those that
//! lie together over a long way are run alone. If any recur, the survey is taken again without them.

use teralife_core::geometry::{Grid, Point};
use teralife_cpu::Universe;

use super::cycle::{Stepper, shift_between};
use super::groups::{COMPLETIONS, Group, Grouper, LONGEST_PERIOD, LONGEST_SIDE, TOUCHING, clusters};
use super::{CellList, box_around, has, sorted};

/// With more loose cells than this, a world is taken to be active.
pub const MOST_LOOSE_CELLS: usize = 1 << 18;
/// The most cells in all phases of an object together.
const MOST_CELLS: u64 = 1 << 24;
/// The pieces of an object lie within this of each other.
pub const WIDEST_GAP: i64 = COMPLETIONS[COMPLETIONS.len() - 1].0;

/// The large periodic groups among these cells. They do not cross an edge of the grid.
pub fn large_groups(mut loose: CellList, grid: Grid, grouper: &mut Grouper, universe: &mut Universe) -> Vec<Group> {
    let mut found = Vec::new();
    let mut gaps = Vec::from(COMPLETIONS.map(|(gap, _)| gap));
    gaps.dedup();
    for gap in gaps {
        for cells in clusters(&loose, gap) {
            let area = box_around(&cells);
            if area.size().max_element() <= LONGEST_SIDE
                || period(universe, grouper.stepper, &cells, LONGEST_PERIOD).is_none()
            {
                continue;
            }
            let Some(periodic) = grouper.periodic(&cells) else { continue };
            let reach = periodic.cycle.reach.moved(cells[0]).grown(TOUCHING);
            if grid.clip(reach) == Some(reach) {
                loose.retain(|&cell| !has(&cells, cell));
                found.push(Group { cells, area, periodic: Some(periodic) });
            }
        }
    }
    found
}

/// After how many generations these very cells are back, perhaps elsewhere. For many cells that do not come back, this
/// is hundreds of times as fast as `Stepper::cycle`.
pub fn period(universe: &mut Universe, stepper: Stepper, cells: &[Point], longest: u64) -> Option<u64> {
    universe.start(cells, if stepper.rule.alternates() { 2 } else { 1 });
    while universe.generation() < longest.min(MOST_CELLS / cells.len() as u64) {
        universe.step();
        let population = universe.population() as usize;
        if population == cells.len() && shift_between(cells, &sorted(universe.cells())).is_some() {
            return Some(universe.generation());
        }
        if universe.is_asleep() || population > MOST_LOOSE_CELLS + cells.len() {
            break;
        }
    }
    None
}
