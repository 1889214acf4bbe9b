//! What is in view, the water that ripples under it, and its picture.

use std::sync::Arc;

use glam::UVec2;
use teralife_core::error::Result;
use teralife_core::geometry::{Grid, Point, Rect};
use teralife_render::view::{Camera, Look, Palette, Pixels, Renderer, Trails, Viewport, Water, Zoom};
use teralife_world::World;

use super::{Picture, Session};

/// The part of the world that pictures show.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum View {
    #[default]
    Nothing,
    Fixed(Viewport),
    /// All of it, in at most this many pixels.
    Whole(UVec2),
    /// All of it, through a camera that the session moves only when it must.
    Following(Camera),
    /// The samples under a camera, at a pixel each unless they have icons, a shape or a glow. The session moves one
    /// that tracks the cells, so that no picture lags behind them.
    Samples(Camera, Option<Tracking>),
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Tracking {
    /// Keeps the live cells filling the view, up to this scale.
    Fit {
        closest: f64,
        /// Whether the scale keeps to powers of two.
        #[serde(default)]
        halves: bool,
    },
    /// Goes where the world's script says, and runs at its pace.
    Script,
    /// Keeps their middle at the centre.
    Middle,
    /// Moves by `shift` each `period`. The camera stands where it should at `generation`.
    Velocity { shift: Point, period: u64, generation: u64 },
}

/// No icon has more detail than fits so many pixels a side.
const LARGEST_ICON: u32 = 32;
/// A pattern's middle wobbles by about this many cells as it moves.
const WOBBLE: i64 = 2;
/// Fitting zooms in only once it gains this much, so that a pulsing pattern does not pump the view.
const WORTH_ZOOMING: f64 = 1.5;

impl Tracking {
    async fn aim(&mut self, camera: &mut Camera, world: &mut World) -> Result<()> {
        if let Self::Velocity { shift, period, generation } = self {
            let passed = i128::from(world.generation()) - i128::from(std::mem::replace(generation, world.generation()));
            let torus = world.grid().finite_rect().filter(|_| matches!(world.grid(), Grid::Wrap(_)));
            camera.travel(*shift, *period, passed, torus);
            return Ok(());
        }
        let Some(bounds) = world.live_bounds().await? else { return Ok(()) };
        if let Self::Fit { closest, halves } = *self {
            let mut fitted = *camera;
            fitted.fill(bounds.grown(WOBBLE), closest);
            if halves {
                fitted.round_to_power_of_two(f64::floor);
            }
            if !camera.in_view().encloses(bounds) || fitted.scale() > WORTH_ZOOMING * camera.scale() {
                *camera = fitted;
            }
        } else {
            camera.trail(bounds, WOBBLE);
        }
        Ok(())
    }
}

impl Session {
    pub(super) fn look(&mut self, view: View, palette: Palette) {
        self.view = view;
        self.renderer.palette = palette;
        self.is_picture_stale = true;
    }

    pub(super) fn look_also(&mut self, views: Vec<View>) {
        // The old pictures serve until there are new ones.
        let mut pictures = std::mem::take(&mut self.other_views).into_iter().map(|(_, picture)| picture);
        self.other_views = views.into_iter().map(|view| (view, pictures.next().flatten())).collect();
        self.is_picture_stale = true;
    }

    pub(super) fn toggle_water(&mut self) {
        self.renderer.water = self.renderer.water.is_none().then(|| Water::new(fastrand::u64(..)));
        self.is_picture_stale = true;
    }

    pub(super) fn toggle_icons(&mut self) {
        self.renderer.shows_icons ^= true;
        self.is_picture_stale = true;
    }

    pub(super) fn set_look(&mut self, look: Look, exposure: Option<f64>) {
        (self.renderer.look, self.renderer.exposure.fixed) = (look, exposure);
        self.is_picture_stale = true;
    }

    pub(super) fn set_trails(&mut self, length: u32) {
        self.renderer.trails = Trails::new(length);
        self.is_picture_stale = true;
    }

    /// It is 0 if there are none.
    pub(super) fn trail_length(&self) -> u64 {
        self.renderer.trails.as_ref().map_or(0, |trails| trails.length.into())
    }

    pub(super) async fn viewport(&mut self) -> Result<Option<Viewport>> {
        Ok(Some(match &mut self.view {
            View::Nothing => return Ok(None),
            View::Fixed(viewport) => *viewport,
            View::Whole(size) => {
                let region = self.world.find_extent().await?.unwrap_or(Rect::at(Point::ZERO, Point::ONE));
                Viewport::of_region(region, Zoom::fitting(region, *size, Zoom(0)))
            }
            View::Following(camera) => {
                if let Some(grid) = self.world.grid().finite_rect() {
                    camera.fit(grid, Zoom(0));
                    return Ok(Some(Viewport::of_region(grid, camera.zoom())));
                }
                let seen = camera.viewport().sample_grid;
                if let Some(bounds) = self.world.find_extent().await?
                    && (!seen.area.encloses(bounds.coarse(seen.shift)) || camera.zoom() > Zoom(0))
                {
                    camera.fit(bounds, Zoom(0));
                }
                camera.viewport()
            }
            View::Samples(camera, tracking) => {
                match tracking {
                    Some(Tracking::Script) => self.scripted.aim(camera, &mut self.world).await?,
                    Some(tracking) => tracking.aim(camera, &mut self.world).await?,
                    None => {}
                }
                self.renderer.keep_trails_sharp(camera.scale());
                match camera.viewport() {
                    viewport if !self.renderer.look.is_plain(camera.scale()) => viewport,
                    viewport if self.renderer.draws_icons(self.world.rule(), viewport) => {
                        viewport.magnified((camera.scale() as u32).min(LARGEST_ICON))
                    }
                    viewport => viewport.magnified(1),
                }
            }
        }))
    }

    /// Call when generations have passed. Any water, trails and recording move on by a frame.
    pub(super) async fn observe(&mut self) -> Result<()> {
        self.is_picture_stale = true;
        if self.renderer.has_memory()
            && let Some(viewport) = self.viewport().await?
        {
            self.renderer.observe_world(&mut self.world, viewport).await?;
        }
        self.record_frame().await
    }

    /// Gives nothing if nothing is in view.
    pub async fn picture(&mut self) -> Result<Option<Picture>> {
        self.is_picture_stale = false;
        self.keep_comparing().await?;
        for other in 0..self.other_views.len() {
            let Renderer { look, exposure, shows_icons, .. } = self.renderer;
            let plain = Renderer { look, exposure, shows_icons, ..self.renderer.plain() };
            let renderer = std::mem::replace(&mut self.renderer, plain);
            let view = std::mem::replace(&mut self.view, self.other_views[other].0);
            let picture = self.picture_of_view().await;
            self.renderer = renderer;
            self.other_views[other] = (std::mem::replace(&mut self.view, view), picture?.map(Arc::new));
        }
        self.picture_of_view().await
    }

    async fn picture_of_view(&mut self) -> Result<Option<Picture>> {
        let Some(viewport) = self.viewport().await? else { return Ok(None) };
        let palette = self.renderer.palette;
        let samples = self.renderer.sample(&mut self.world, viewport.sample_grid).await?;
        let pixels = if self.renderer.draws_icons(self.world.rule(), viewport) {
            let mut image = self.renderer.image(samples, viewport, self.world.generation()).await?;
            self.renderer.add_icons(&mut self.world, viewport, 0, image.as_chunks_mut().0).await?;
            Pixels::Host(image)
        } else {
            self.renderer.pixels(samples, viewport, self.world.generation()).await?
        };
        Ok(Some(Picture {
            pixels,
            viewport,
            palette,
            generation: self.world.generation(),
            compared: self.comparer.generations,
            script_time: self.scripted.time,
            background: self.renderer.backgrounds()[0],
        }))
    }
}
