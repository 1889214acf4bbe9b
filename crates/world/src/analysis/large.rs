//! Objects that are too large for a region's border.
//!
//! A survey takes their pieces for active. So it collects the cells in and near its active groups, and those that
//! lie together over a long way are run alone. If any recur, the survey is taken again without them.

use teralife_core::geometry::Grid;

use super::groups::{COMPLETIONS, Group, Grouper, LONGEST_SIDE, TOUCHING, clusters};
use super::{CellList, box_around, has};

/// With more loose cells than this, a world is taken to be active.
pub const MOST_LOOSE_CELLS: usize = 1 << 18;
/// The pieces of an object lie within this of each other.
pub const WIDEST_GAP: i64 = COMPLETIONS[COMPLETIONS.len() - 1].0;

/// The large periodic groups that have some of the loose cells. They do not cross an edge of the grid.
///
/// `all` has any other cells that may belong to them, as a long stream of gliders within a ship does.
pub fn large_groups(loose: CellList, all: CellList, grid: Grid, grouper: &mut Grouper) -> Vec<Group> {
    let mut found = Vec::new();
    let mut gaps = Vec::from(COMPLETIONS.map(|(gap, _)| gap));
    gaps.dedup();
    let mut left = [loose, all];
    for (source, &gap) in (0..2).flat_map(|source| gaps.iter().map(move |gap| (source, gap))) {
        for cells in clusters(&left[source], gap) {
            let area = box_around(&cells);
            let is_tried = area.size().max_element() > LONGEST_SIDE && cells.iter().any(|&cell| has(&left[0], cell));
            let Some(periodic) = is_tried.then(|| grouper.periodic(&cells)).flatten() else { continue };
            let reach = periodic.cycle.reach.moved(cells[0]).grown(TOUCHING);
            if grid.clip(reach) == Some(reach) {
                for list in &mut left {
                    list.retain(|&cell| !has(&cells, cell));
                }
                found.push(Group { cells, area, periodic: Some(periodic) });
            }
        }
    }
    found
}
