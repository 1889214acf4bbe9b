//! How a new soup looks unless the user says otherwise: in a palette, with trails, and close enough to see its cells.

use std::num::NonZeroU32;

use teralife_core::geometry::Rect;
use teralife_core::gradient::Gradient;
use teralife_session::Request;

use super::{Editor, ViewCommand};

/// At the usual zoom, a view has a few regions of this many cells.
const REGION_SIZE: Option<NonZeroU32> = NonZeroU32::new(160);
const TRAILS: u32 = 40;
/// Points a cell.
const ZOOM: f64 = 3.0;

/// A named palette, with regions that are as large in any soup.
pub fn palette_called(name: &str) -> Option<Gradient> {
    let mut gradient = Gradient::named(name)?;
    gradient.region_size = REGION_SIZE;
    Some(gradient)
}

pub fn usual_palette() -> Option<Gradient> {
    palette_called("aurora")
}

impl Editor {
    /// Call when the world is another. Trails suit a soup, and would blur a pattern.
    pub(super) fn choose_trails(&mut self) {
        let length = if self.frame().soup_palette.is_some() && self.frame().rule.allows_colours() { TRAILS } else { 0 };
        if !self.has_own_trails && length != self.frame().trails {
            self.session.send(Request::SetTrails(length));
        }
    }

    /// A soup looks the same all over, so it may as well leave no part of the view empty.
    pub(super) fn show_soup(&mut self, grid: Rect) {
        if self.frame().soup_palette.is_some() {
            self.view.camera.cover(grid);
            self.change_view(ViewCommand::SetScale(self.view.camera.scale().ceil().max(self.in_pixels(ZOOM))));
        } else if self.view.camera.scale() < self.in_pixels(2.0) {
            self.view.camera.cover(grid);
        }
    }
}
