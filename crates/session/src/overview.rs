//! A small map of the whole world, for when only a part of it is in view.

use std::sync::Arc;

use glam::UVec2;
use teralife_core::error::Result;
use teralife_core::geometry::Rect;
use teralife_render::view::{Palette, Viewport, Zoom};

use super::{Picture, Session};

const LARGEST_SIZE: UVec2 = UVec2::splat(256);
/// A map is of use once the world is this many times as wide as the view, or as high.
const LARGE: f64 = 2.0;

#[derive(Default)]
pub struct Overview {
    /// What `extent` and `picture` are of: a generation, a revision of its cells, and a palette.
    subject: Option<(u64, u64, Palette)>,
    extent: Option<Rect>,
    picture: Option<Arc<Picture>>,
    is_needed: bool,
}

impl Overview {
    pub fn shown(&self) -> Option<Arc<Picture>> {
        self.picture.clone().filter(|_| self.is_needed)
    }
}

impl Session {
    /// Brings the map up to date, if the session has one and the view needs it. Says whether it has changed.
    pub(super) async fn update_overview(&mut self, view: Viewport) -> Result<bool> {
        let Some(overview) = self.overview.as_mut().filter(|_| !self.edits.is_stroking) else { return Ok(false) };
        let before = overview.shown();
        let palette = self.renderer.palette;
        let subject = Some((self.world.generation(), self.edits.revision, palette));
        if overview.subject != subject {
            *overview = Overview { subject, extent: self.world.find_extent().await?, ..Overview::default() };
        }
        let seen = view.sample_grid;
        let times_the_view = |extent: Rect| extent.coarse(seen.shift).size().as_dvec2() / seen.size().as_dvec2();
        let large = overview.extent.filter(|&extent| times_the_view(extent).max_element() >= LARGE);
        overview.is_needed = large.is_some();
        if let Some(extent) = large.filter(|_| overview.picture.is_none()) {
            let viewport = Viewport::of_region(extent, Zoom::fitting(extent, LARGEST_SIZE, Zoom(0)));
            let samples = self.renderer.sample(&mut self.world, viewport.sample_grid).await?;
            let pixels = self.renderer.plain().pixels(samples, viewport, 0).await?;
            overview.picture = Some(Arc::new(Picture {
                pixels,
                viewport,
                palette,
                generation: self.world.generation(),
                compared: None,
                script_time: self.scripted.time,
                background: palette.dead.rgba(),
            }));
        }
        Ok(before.as_ref().map(Arc::as_ptr) != overview.shown().as_ref().map(Arc::as_ptr))
    }
}
