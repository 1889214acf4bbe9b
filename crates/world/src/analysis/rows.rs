//! Taking apart a group that is too long to be an object, but is only still lifes side by side.

use teralife_core::geometry::{Point, Rect};

use super::groups::{Group, Grouper, clusters};
use super::{box_around, sorted};

impl Grouper {
    /// Gives nothing unless those within `wanted` are still, together and each alone. Cells beyond may have been cut
    /// off from the rest of their island, so those that are not still there make one active group.
    pub(super) fn still_lifes_in(&mut self, cells: &[Point], wanted: Rect) -> Option<Vec<Group>> {
        let is_wanted = |cell: &&Point| wanted.contains(**cell);
        if !self.stepper.step(cells, 0).iter().filter(is_wanted).eq(cells.iter().filter(is_wanted)) {
            return None;
        }
        let is_still =
            |group: &Group| group.periodic.as_ref().is_some_and(|own| own.cycle.period() == 1) && !group.is_ship();
        let (mut still, others): (Vec<Group>, Vec<Group>) =
            clusters(cells, 1).into_iter().map(|island| self.group(island)).partition(is_still);
        if others.iter().any(|group| group.area.overlap(wanted).is_some()) {
            return None;
        }
        let cells = sorted(others.into_iter().flat_map(|group| group.cells));
        still.extend((!cells.is_empty()).then(|| Group { area: box_around(&cells), cells, periodic: None }));
        Some(still)
    }

    /// Does that for each group that is too long.
    pub(super) fn split_rows(&mut self, groups: &mut Vec<Group>, wanted: Rect) {
        for row in Vec::from_iter(groups.extract_if(.., |group| group.is_too_long())) {
            groups.extend(self.still_lifes_in(&row.cells, wanted).unwrap_or_else(|| vec![row]));
        }
    }
}
