//! Exporting a picture, and recording a film of what is in view.

use std::path::{Path, PathBuf};

use glam::UVec2;
use teralife_core::count::grouped;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::Rect;
use teralife_render::export::{Animation, FrameRate, Framing, Output, check_remembered};
use teralife_render::view::{Camera, Renderer, Scale, Shot, Trails, Viewport, Water, Zoom};

use super::{Session, View};

/// Few programs show a picture with a longer side than this.
const LONGEST_USUAL_SIDE: u32 = 16_384;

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
fn enlarged(camera: Camera, size: UVec2) -> Viewport {
    let scale = camera.scale() * (size.as_dvec2() / camera.size.as_dvec2()).min_element();
    Shot { scale: scale.clamp(Zoom::FARTHEST.scale(), Zoom::CLOSEST.scale()), ..camera.viewport().shot() }
        .sharp_viewport(size)
}

impl Session {
    /// Gives the camera as it stands for the present generation.
    async fn camera(&mut self) -> Result<Camera> {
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
        if (subject, size, has_water) == (Subject::View, None, self.renderer.water.is_some()) {
            // It is just what the user sees, with the same ripples and trails.
            output.write(0, &mut self.world, &mut self.renderer, None, |_, _| Ok(viewport)).await?;
        } else {
            let mut renderer = self.renderer_for(viewport, has_water).await?;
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
    async fn replay_trails(&mut self, renderer: &mut Renderer, viewport: Viewport) -> Result<()> {
        let now = self.world.generation();
        let Some(mut earlier) = self.history.world_at(&self.world, now.saturating_sub(self.trail_length())).await?
        else {
            return Ok(());
        };
        check_remembered(viewport)?;
        let (start, task) = (earlier.generation(), self.world.task());
        let _claim = task.ledger.claim(viewport.sample_grid.area.area(), Trails::SAMPLE_BYTES, "the trails")?;
        renderer.trails = Trails::new(self.trail_length() as u32);
        for generation in start..now {
            task.progress.report(generation - start, now - start)?;
            let samples = earlier.sample(viewport.sample_grid, renderer.palette.alive_colour()).await?;
            renderer.observe(samples, viewport.sample_grid, generation).await?;
            earlier.run_for(1).await?;
        }
        Ok(())
    }

    /// Makes a renderer with the session's colours, look, exposure and trails, and any water already rippling.
    async fn renderer_for(&mut self, viewport: Viewport, has_water: bool) -> Result<Renderer> {
        let Renderer { look, exposure, .. } = self.renderer;
        let mut renderer = Renderer { look, exposure, ..Renderer::new(self.renderer.palette, None) };
        if self.trail_length() > 0 {
            self.replay_trails(&mut renderer, viewport).await?;
        }
        if has_water {
            renderer.water = Some(Water::new(fastrand::u64(..)));
            check_remembered(viewport)?;
            let _claim =
                self.world.task().ledger.claim(viewport.sample_grid.area.area(), Water::SAMPLE_BYTES, "the water")?;
            for frame in 0..Water::SETTLING_FRAMES {
                self.world.task().progress.report(frame, Water::SETTLING_FRAMES)?;
                let samples = self.world.sample(viewport.sample_grid, renderer.palette.alive_colour()).await?;
                renderer.observe(samples, viewport.sample_grid, self.world.generation()).await?;
            }
        }
        Ok(renderer)
    }

    pub(super) async fn start_recording(&mut self, path: &Path) -> Result<()> {
        self.stop_recording()?;
        let output = Output::new(path)?;
        if !output.is_animation() {
            refuse!("A film's name must end in .mp4, .webm, .gif or .apng.");
        }
        output.probe(0)?;
        let mut camera = self.camera().await?;
        // Video needs even sides.
        camera.size = (camera.size & !1).max(UVec2::splat(2));
        let animation = Animation::new(&output, &self.world, &self.renderer, camera.viewport(), FrameRate::VIDEO)?;
        self.set_recording(Some(animation));
        self.record_frame().await
    }

    /// Gives the recording that it replaces.
    fn set_recording(&mut self, recording: Option<Animation>) -> Option<Animation> {
        self.playback.catches_up = recording.is_none();
        self.renderer.exposure.is_steady = recording.is_some();
        std::mem::replace(&mut self.recording, recording)
    }

    /// A film that fails is ended.
    pub(super) async fn record_frame(&mut self) -> Result<()> {
        if self.recording.is_none() || self.playback.is_within_step() || self.view == View::Nothing {
            return Ok(());
        }
        let mut camera = self.camera().await?;
        let Some(recording) = &mut self.recording else { return Ok(()) };
        // If the window has been resized, the film keeps its size and the cells theirs.
        camera.size = recording.size();
        match recording.add_frame(&mut self.world, &mut self.renderer, camera.viewport()).await {
            // The cancel is for a request that waits behind this frame.
            Ok(()) | Err(Error::Interrupted) => Ok(()),
            Err(error) => {
                self.stop_recording().ok();
                Err(error)
            }
        }
    }

    pub fn stop_recording(&mut self) -> Result<()> {
        let Some(recording) = self.set_recording(None) else { return Ok(()) };
        let notice =
            format!("Saved {}, with {} frames.", recording.path().display(), grouped(recording.frames().into()));
        recording.finish()?;
        self.tell(notice);
        Ok(())
    }
}
