//! Recording a film of what is in view.

use std::path::PathBuf;

use glam::UVec2;
use teralife_core::count::grouped;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::platform::IS_BROWSER;
use teralife_render::export::{Animation, FrameRate, Output, OutputKind, check_remembered};
use teralife_render::view::{Renderer, Viewport};

use super::filming::enlarged;
use super::{Session, View};

pub struct Recording {
    output: Output,
    /// Without one, each frame is a file.
    animation: Option<Animation>,
    size: UVec2,
    /// A film that has another size than the view has other samples, and so trails and water of its own.
    renderer: Option<Renderer>,
    pub frames: u32,
}

impl Session {
    pub(super) async fn start_recording(&mut self, path: PathBuf, size: Option<UVec2>) -> Result<()> {
        self.stop_recording()?;
        let output = Output::new(&path)?;
        if IS_BROWSER && !output.is_animation() {
            refuse!("A film's name must end in .gif or .apng.");
        }
        if !output.is_animation() && (output.kind != OutputKind::Png || !output.is_numbered()) {
            refuse!("A film's name must end in .mp4, .webm, .gif or .apng, or be like frame-%05d.png.");
        }
        if let Some(frame) = output.existing(0..=u64::MAX).first().filter(|_| output.is_numbered()) {
            refuse!("{} exists. Give the frames another name.", frame.display());
        }
        output.probe(0)?;
        let mut camera = self.camera().await?;
        // Video needs even sides.
        camera.size = (camera.size & !1).max(UVec2::splat(2));
        let viewport = size.map_or(camera.viewport(), |size| enlarged(camera, size));
        let renderer = match size {
            Some(_) => Some(self.renderer_for(viewport, self.renderer.water.is_some()).await?),
            None => None,
        };
        let animation = output
            .is_animation()
            .then(|| Animation::new(&output, &self.world, &self.renderer, viewport, FrameRate::VIDEO));
        self.set_recording(Some(Recording {
            animation: animation.transpose()?,
            output,
            size: viewport.size,
            renderer,
            frames: 0,
        }));
        self.record_frame().await
    }

    /// Gives the recording that it replaces.
    fn set_recording(&mut self, recording: Option<Recording>) -> Option<Recording> {
        self.playback.catches_up = recording.is_none();
        self.renderer.exposure.is_steady = recording.is_some();
        std::mem::replace(&mut self.recording, recording)
    }

    /// A film that fails is ended.
    pub(super) async fn record_frame(&mut self) -> Result<()> {
        if self.recording.is_none() || self.playback.is_within_step() || self.view == View::Nothing {
            return Ok(());
        }
        match self.add_frame().await {
            // The cancel is for a request that waits behind this frame.
            Ok(()) | Err(Error::Interrupted) => Ok(()),
            Err(error) => {
                self.stop_recording().ok();
                Err(error)
            }
        }
    }

    async fn add_frame(&mut self) -> Result<()> {
        self.keep_comparing().await?;
        let mut camera = self.camera().await?;
        let Some(Recording { size, renderer, .. }) = &self.recording else { return Ok(()) };
        let viewport = if renderer.is_some() {
            enlarged(camera, *size)
        } else {
            // If the window has been resized, the film keeps its size and the cells theirs.
            camera.size = *size;
            camera.viewport()
        };
        let captions = self.captions(viewport, camera.density * viewport.scale() / camera.scale());
        let Some(Recording { output, animation, renderer, frames, .. }) = &mut self.recording else { return Ok(()) };
        let renderer = match renderer {
            Some(own) => {
                follow(own, &self.renderer, viewport)?;
                if own.water.is_some() {
                    own.observe_world(&mut self.world, viewport).await?;
                }
                own
            }
            None => &mut self.renderer,
        };
        renderer.captions = captions;
        let outcome = match animation {
            Some(animation) => animation.add_frame(&mut self.world, renderer, viewport).await,
            None => output.write((*frames).into(), &mut self.world, renderer, None, |_, _| Ok(viewport)).await,
        };
        renderer.captions.clear();
        outcome.inspect(|()| *frames += 1)
    }

    pub fn stop_recording(&mut self) -> Result<()> {
        let Some(Recording { output, animation, frames, .. }) = self.set_recording(None) else { return Ok(()) };
        animation.map_or(Ok(()), Animation::finish)?;
        self.tell(format!(
            "Saved {}, with {} frames.",
            output.path.unwrap_or_default().display(),
            grouped(frames.into())
        ));
        Ok(())
    }
}

/// Gives a film's own renderer what the user has changed in the view's.
fn follow(own: &mut Renderer, view: &Renderer, viewport: Viewport) -> Result<()> {
    (own.palette, own.look, own.shows_icons) = (view.palette, view.look, view.shows_icons);
    (own.exposure.fixed, own.exposure.is_steady) = (view.exposure.fixed, true);
    own.comparison.clone_from(&view.comparison);
    own.keep_trails_sharp(viewport.scale());
    if own.has_memory() { check_remembered(viewport) } else { Ok(()) }
}
