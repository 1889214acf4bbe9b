//! From options to how pictures are framed and drawn.

use std::time::Duration;

use teralife_core::error::{Result, refuse};
use teralife_render::export::{FrameRate, Framing, Motion, Output, OutputKind};
use teralife_render::view::{Look, Palette, PaletteChoice, Renderer, Trails, Water};
use teralife_world::World;

use super::args::OutputFlags;
use super::settings::Options;

const DEFAULT_DELAY_MS: u16 = 50;

impl Options {
    fn trails(&self) -> Option<Trails> {
        Trails::new(self.show.trails.unwrap_or(0))
    }

    pub fn motion(&self) -> Motion {
        match (self.output.to_region, &self.stage) {
            (Some(region), _) => Motion::ToRegion(region),
            _ if self.output.follow == Some(true) => Motion::Follow,
            (_, Some(stage)) if stage.script.has_camera && !self.has_own_framing() => Motion::Script(stage.clone()),
            _ => Motion::None,
        }
    }

    /// Whether an output needs a camera all through the run, and not only a look at its end.
    pub fn is_steady_picture(&self, output: &Output) -> bool {
        let moves = matches!(self.motion(), Motion::ToRegion(_) | Motion::Follow);
        let has_script = self.stage.is_some() && self.show.camera.is_some();
        let depends_on_the_run = self.has_water() || self.trails().is_some() || moves || has_script;
        output.is_picture() && (output.has_frames() || depends_on_the_run)
    }

    pub fn framing(&self) -> Framing {
        let OutputFlags { zoom, region, centre, angle, size, .. } = self.output;
        Framing { scale: zoom, region, centre, angle: angle.unwrap_or(0.0), size, ..Framing::default() }
    }

    /// The steady pictures share one camera.
    pub fn film_framing(&self) -> Framing {
        let kinds =
            || self.output.output.iter().filter(|output| self.is_steady_picture(output)).map(|output| output.kind);
        Framing {
            is_thrifty: kinds().all(|kind| matches!(kind, OutputKind::Gif | OutputKind::Apng)),
            is_even: kinds().any(|kind| matches!(kind, OutputKind::Video(_))),
            ..self.framing()
        }
    }

    pub fn frame_rate(&self, output: &Output) -> FrameRate {
        match (self.output.fps, output.kind) {
            (Some(rate), _) => rate,
            (None, OutputKind::Video(_)) => FrameRate::VIDEO,
            (None, _) => FrameRate::of_delay(self.show.delay.unwrap_or(DEFAULT_DELAY_MS)),
        }
    }

    /// The seconds between the frames of the films, which go by a script or by `--duration`.
    pub fn frame_time(&self) -> Result<f64> {
        let mut rates =
            self.output.output.iter().filter(|output| output.is_animation()).map(|film| self.frame_rate(film));
        let rate = rates.next().or(self.output.fps).unwrap_or(FrameRate::VIDEO);
        if rates.any(|other| other != rate) {
            refuse!("--duration and scripts need films of one rate; give --fps");
        }
        Ok(rate.delay_ms() / 1000.0)
    }

    /// How many frames make a film this long.
    pub fn frames_in(&self, duration: Duration) -> Result<u64> {
        match (duration.as_secs_f64() / self.frame_time()?).round() as u64 {
            ..2 => refuse!("--duration is too short for two frames"),
            frames => Ok(frames),
        }
    }

    pub fn palette(&self) -> PaletteChoice {
        PaletteChoice { alive: self.show.alive_colour, dead: self.show.dead_colour, ramp: self.flag_options.gradient }
    }

    /// Water that is not part of a soup needs a seed too, and the world reports it.
    pub fn renderer(&self, world: &mut World, default: Palette) -> Renderer {
        let water = self.has_water().then(|| Water::new(world.seed_or(self.world.seed)));
        let scripted = self.stage.as_ref().map_or(default, |stage| stage.palette().or(default));
        let palette = self.palette().under(world.rule(), scripted);
        let mut renderer = Renderer {
            look: Look { cells: self.show.cells.unwrap_or_default(), glow: self.show.glow.unwrap_or(0.0) },
            trails: self.trails(),
            fonts: &[epaint_default_fonts::UBUNTU_LIGHT, epaint_default_fonts::NOTO_EMOJI_REGULAR],
            dpi: self.output.dpi,
            shows_icons: self.show.icons == Some(true),
            ..Renderer::new(palette, water)
        };
        renderer.exposure.fixed = self.show.exposure.and_then(|gain| gain.0);
        renderer
    }
}
