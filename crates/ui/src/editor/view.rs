//! The camera and the palette, and telling the session what to show.

use glam::UVec2;

use super::{Editor, ViewCommand};
use teralife_core::colour::Scheme;
use teralife_core::geometry::{Point, Rect};
use teralife_render::view::{Camera, Palette};
use teralife_session::{Command as Request, Sight, Tracking};

/// A small pattern is shown at this many points a cell, with room to grow.
const ROOMY: f64 = 8.0;

impl Editor {
    /// `size` is in pixels.
    pub fn resize_view(&mut self, size: UVec2, pixels_per_point: f32) {
        self.camera.size = size;
        self.pixels_per_point = Some(pixels_per_point.into());
    }

    fn in_pixels(&self, points: f64) -> f64 {
        (points * self.pixels_per_point.unwrap_or(1.0)).round()
    }

    pub(super) fn change_view(&mut self, command: ViewCommand) {
        let before = self.camera;
        let centre = (self.camera.size / 2).as_ivec2();
        match command {
            ViewCommand::Pan(eighths) => self.camera.pan(eighths * (self.camera.size / 8).as_ivec2()),
            ViewCommand::PanByPixels(pixels) => self.camera.pan(pixels),
            ViewCommand::LookAt(cell) => self.camera.look_at(Rect::spanning(cell, cell)),
            ViewCommand::Zoom(steps) => self.camera.zoom_by(steps),
            ViewCommand::ZoomAt(factor, _) if self.is_following() => self.camera.zoom_at(factor, centre),
            ViewCommand::ZoomAt(factor, pixel) => self.camera.zoom_at(factor, pixel),
            ViewCommand::SetScale(scale) => self.camera.zoom_at(scale / self.camera.scale(), centre),
            ViewCommand::ToggleAutoFit => self.tracking = (!self.is_auto_fitting()).then(|| self.auto_fit()),
            ViewCommand::ToggleDark if self.frame().rule.state_colours().is_some() => {
                self.tell("This rule has colours of its own.");
            }
            ViewCommand::ToggleDark => {
                self.palette = if self.palette.is_dark() { Palette::LIGHT } else { Palette::DARK };
                self.preferences.is_dark = Some(self.palette.is_dark());
            }
            ViewCommand::ForgetTheme => {
                self.preferences.is_dark = None;
                self.choose_palette(self.frame().colouring.scheme);
            }
        }
        // The user takes the camera back, but may zoom on what it follows.
        let is_zoom = matches!(command, ViewCommand::Zoom(_) | ViewCommand::ZoomAt(..) | ViewCommand::SetScale(_));
        if self.camera != before && !(is_zoom && self.is_following()) {
            self.tracking = None;
        }
    }

    pub(super) fn auto_fit(&self) -> Tracking {
        Tracking::Fit { closest: self.in_pixels(2.0 * ROOMY) }
    }

    pub fn is_auto_fitting(&self) -> bool {
        matches!(self.tracking, Some(Tracking::Fit { .. }))
    }

    pub fn is_following(&self) -> bool {
        self.tracking.is_some() && !self.is_auto_fitting()
    }

    /// Colours from the flags come first, then the theme that the user last chose, and then what suits the scheme.
    pub(super) fn choose_palette(&mut self, scheme: Scheme) {
        self.palette = self.chosen_palette.or(match self.preferences.is_dark {
            Some(true) => Palette::DARK,
            Some(false) => Palette::LIGHT,
            None => Palette::suiting(scheme),
        });
    }

    pub(super) fn fit(&mut self, extent: Option<Rect>) {
        self.tracking = None;
        match extent {
            Some(extent) => self.camera.fill(extent, Camera::CLOSEST),
            None => self.camera.fill(Rect::centred(Point::splat(2)), self.in_pixels(ROOMY)),
        }
    }

    pub(super) fn show_new_world(&mut self, extent: Option<Rect>) {
        self.sent_look = None;
        self.fit(extent);
        let Some(extent) = extent else { return };
        if self.frame().grid.finite_rect().is_none() {
            self.camera.fill(extent, self.in_pixels(ROOMY));
        } else if self.frame().seed.is_some() && self.camera.scale() < self.in_pixels(2.0) {
            // A soup looks the same all over, so it may as well leave no part of the view empty.
            self.camera.cover(extent);
        }
    }

    fn sight(&self) -> Sight {
        Sight::Samples(self.camera, self.tracking)
    }

    pub(super) fn send_look(&mut self) {
        let look = (self.sight(), self.palette());
        if self.sent_look.is_none_or(|(sent, _)| sent != look) {
            self.sent_look = Some((look, self.session.send(Request::Look(look.0, look.1))));
        }
    }

    /// Takes over the camera as the session has moved it, unless the user has changed it since.
    pub(super) fn adopt_tracked_camera(&mut self) {
        if let Sight::Samples(camera, Some(tracking)) = self.frame().sight
            && let Some(((sent, palette), serial)) = self.sent_look
            && sent == self.sight()
            && self.session.is_pictured(serial)
        {
            self.camera = camera;
            self.tracking = Some(tracking);
            self.sent_look = Some(((self.sight(), palette), serial));
        }
    }
}
