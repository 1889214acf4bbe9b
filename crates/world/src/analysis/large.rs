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

/// The large periodic groups among these cells. They do not cross an edge of the grid.
pub fn large_groups(mut loose: CellList, grid: Grid, grouper: &mut Grouper) -> Vec<Group> {
    let mut found = Vec::new();
    let mut gaps = Vec::from(COMPLETIONS.map(|(gap, _)| gap));
    gaps.dedup();
    for gap in gaps {
        for cells in clusters(&loose, gap) {
            let area = box_around(&cells);
            let is_large = area.size().max_element() > LONGEST_SIDE;
            let Some(periodic) = is_large.then(|| grouper.periodic(&cells)).flatten() else { continue };
            let reach = periodic.cycle.reach.moved(cells[0]).grown(TOUCHING);
            if grid.clip(reach) == Some(reach) {
                loose.retain(|&cell| !has(&cells, cell));
                found.push(Group { cells, area, periodic: Some(periodic) });
            }
        }
    }
    found
}
