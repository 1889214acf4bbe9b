//! Exporting a picture, and giving one the trails and water that it would have had.

use std::path::PathBuf;

use glam::UVec2;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::Rect;
use teralife_core::task::{Progress, Task};
use teralife_render::export::{Framing, Output, check_remembered};
use teralife_render::view::{Camera, Renderer, Scale, Shot, Trails, Viewport, Water, Zoom};

use super::{Session, View};

/// Few programs show a picture with a longer side than this.
const LONGEST_USUAL_SIDE: u32 = 16_384;
/// A world that takes more memory than this is not replayed unasked.
const LARGEST_MENDED: u64 = 256 << 20;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Export {
    pub path: PathBuf,
    pub subject: Subject,
    /// The size in pixels. By default it is the view's, or what suits the area.
    pub size: Option<UVec2>,
    pub has_water: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Subject {
    View,
    World,
    Area(Rect),
}

/// What a camera sees, as large as it fits a picture of another size.
pub(super) fn enlarged(camera: Camera, size: UVec2) -> Viewport {
    let scale = camera.scale() * (size.as_dvec2() / camera.size.as_dvec2()).min_element();
    Shot { scale: scale.clamp(Zoom::FARTHEST.scale(), Zoom::CLOSEST.scale()), ..camera.viewport().shot() }
        .sharp_viewport(size)
}

impl Session {
    /// Gives the camera as it stands for the present generation.
    pub(super) async fn camera(&mut self) -> Result<Camera> {
        self.viewport().await?;
        let View::Samples(camera, _) = self.view else { refuse!("Nothing is in view.") };
        Ok(camera)
    }

    pub(super) async fn export(&mut self, Export { path, subject, size, has_water }: Export) -> Result<()> {
        let output = Output::new(&path)?;
        if !output.is_still() || output.is_numbered() {
            refuse!("A picture's name must end in .png or .svg.");
        }
        output.probe(0)?;
        let extent = self.world.find_extent().await?;
        let viewport = match subject {
            Subject::View => {
                let camera = self.camera().await?;
                size.map_or(camera.viewport(), |size| enlarged(camera, size))
            }
            Subject::World => self.viewport_of(extent, size, has_water)?,
            Subject::Area(area) => {
                self.check_in_one_piece(Some(area))?;
                self.viewport_of(Some(area), size, has_water)?
            }
        };
        let mut captions = Vec::new();
        if subject == Subject::View {
            let camera = self.camera().await?;
            captions = self.captions(viewport, camera.density * viewport.scale() / camera.scale());
        }
        if (subject, size, has_water) == (Subject::View, None, self.renderer.water.is_some()) {
            // It is just what the user sees, with the same ripples and trails.
            self.renderer.captions = captions;
            let outcome = output.write(0, &mut self.world, &mut self.renderer, None, |_, _| Ok(viewport)).await;
            self.renderer.captions.clear();
            outcome?;
        } else {
            let mut renderer = Renderer { captions, ..self.renderer_for(viewport, has_water).await? };
            // Without icons, a picture of the whole world can be opened again.
            renderer.shows_icons = self.renderer.shows_icons && subject == Subject::View;
            output.write(0, &mut self.world, &mut renderer, None, |_, _| Ok(viewport)).await?;
        }
        self.remark(format!("Saved {}.", path.display()));
        if viewport.scale() < 1.0 {
            self.tell(format!("It is zoomed out to {}.", Scale(viewport.scale())));
        }
        if let Some(notice) = output.notice(&self.world, self.world.generation(), self.renderer.palette) {
            self.tell(format!("Note that {notice}."));
        }
        Ok(())
    }

    /// With no size, each cell gets at least a pixel, as far as that makes a picture of a usable size.
    fn viewport_of(&self, region: Option<Rect>, size: Option<UVec2>, has_water: bool) -> Result<Viewport> {
        let framing = Framing { size, ..Framing::default() };
        let longest = if has_water || self.trail_length() > 0 { Water::LONGEST_SIDE } else { LONGEST_USUAL_SIDE };
        let closest = Zoom::fitting(framing.region(region), UVec2::splat(longest), Zoom(0)).scale();
        let lattice = self.world.rule().lattice();
        match framing.viewport(region, lattice)? {
            usual if size.is_some() || usual.scale() >= closest => Ok(usual),
            _ => Framing { scale: Some(Scale(closest)), ..framing }.viewport(region, lattice),
        }
    }

    /// Shows a renderer the generations that trails are made of. The session's own has seen only what was in view.
    async fn replay_trails(&mut self, renderer: &mut Renderer, viewport: Viewport, task: Task) -> Result<()> {
        let now = self.world.generation();
        let Some(mut earlier) =
            self.history.world_at(&self.world, now.saturating_sub(self.trail_length()), task.clone()).await?
        else {
            return Ok(());
        };
        check_remembered(viewport)?;
        let start = earlier.generation();
        let _claim = task.ledger.claim(viewport.sample_grid.area.area(), Trails::SAMPLE_BYTES, "the trails")?;
        renderer.trails = Trails::new(self.trail_length() as u32);
        for generation in start..now {
            task.progress.report(generation - start, now - start)?;
            renderer.observe_world(&mut earlier, viewport).await?;
            earlier.run_for(1).await?;
        }
        Ok(())
    }

    /// Makes a renderer with the session's colours, look, exposure and trails, and any water already rippling.
    pub(super) async fn renderer_for(&mut self, viewport: Viewport, has_water: bool) -> Result<Renderer> {
        let Renderer { look, exposure, fonts, .. } = self.renderer;
        let mut renderer = Renderer { look, exposure, fonts, ..Renderer::new(self.renderer.palette, None) };
        renderer.comparison.clone_from(&self.renderer.comparison);
        // The other world of a comparison cannot be replayed.
        if self.trail_length() > 0 && renderer.comparison.is_none() {
            self.replay_trails(&mut renderer, viewport, self.world.task().clone()).await?;
        }
        if has_water {
            renderer.water = Some(Water::new(fastrand::u64(..)));
            check_remembered(viewport)?;
            let _claim =
                self.world.task().ledger.claim(viewport.sample_grid.area.area(), Water::SAMPLE_BYTES, "the water")?;
            for frame in 0..Water::SETTLING_FRAMES {
                self.world.task().progress.report(frame, Water::SETTLING_FRAMES)?;
                renderer.observe_world(&mut self.world, viewport).await?;
            }
        }
        Ok(renderer)
    }

    /// Whether `mend_trails` has something to do.
    pub(super) fn has_torn_trails(&self) -> bool {
        let are_torn = self.renderer.trails.as_ref().is_some_and(Trails::are_torn);
        are_torn
            && self.renderer.comparison.is_none()
            && !self.playback.is_running()
            && self.history.has_run(&self.world)
    }

    /// Makes the trails of a paused world anew, for the present view. Any request breaks that off.
    pub(super) async fn mend_trails(&mut self) {
        let task = Task { progress: Progress::until(&self.stop), ..self.world.task().clone() };
        let mut renderer = self.renderer.plain();
        if let Ok(Some(viewport)) = self.viewport().await
            && self.world.bytes_of_copy(None) <= LARGEST_MENDED
        {
            match self.replay_trails(&mut renderer, viewport, task).await {
                Err(Error::Interrupted) => return,
                Ok(()) if renderer.trails.is_some() => {
                    (self.renderer.trails, self.is_picture_stale) = (renderer.trails, true);
                }
                // They are only for show, so the rough ones will do.
                _ => {}
            }
        }
        if let Some(trails) = &mut self.renderer.trails {
            trails.take_as_whole();
        }
    }
}
