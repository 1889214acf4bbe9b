//! The program behind `<teralife-viewer>`: a world, its script's clock and a camera. `web/site/viewer/` has its worker.
//!
//! A page should not have to fetch the whole window to show a glider. So this has no session, GPU or fonts, and leaves
//! its texts and its buttons to the browser.
#![cfg(target_arch = "wasm32")]

use std::time::Duration;

use glam::{IVec2, UVec2};
use serde_json::json;
use teralife_core::error::Result;
use teralife_core::geometry::{Point, Rect};
use teralife_core::task::{Stop, Task};
use teralife_format::Hints;
use teralife_format::script::{Ending, Script};
use teralife_render::export::Tour;
use teralife_render::view::{Camera, Caption, Palette, Renderer, Stage, Zoom};
use teralife_world::{Batch, Goal, Hardware, MarksUse, Scheduler, World, WorldFactory, WorldOptions};
use wasm_bindgen::prelude::*;

/// All the viewers of a page share this much memory.
const MEMORY: u64 = 512 << 20;
/// A world that is too slow for its clock gets this long for each frame.
const BATCH_TIME: Duration = Duration::from_millis(25);
/// A small pattern is shown at this many points a cell.
const ROOMY: f64 = 16.0;

thread_local! {
    static TASK: Task = Task::within(MEMORY);
}

#[wasm_bindgen]
pub struct Player {
    world: World,
    /// The world as its script first shows it, once it has come that far.
    start: Option<World>,
    tour: Tour,
    /// The script's clock, in seconds.
    time: f64,
    camera: Camera,
    aim: Aim,
    renderer: Renderer,
    notices: Vec<String>,
    is_running: bool,
}

/// Who moves the camera.
#[derive(Clone, Copy, PartialEq)]
enum Aim {
    Script,
    /// It is to show all the cells in the next picture.
    Fit,
    User,
}

fn thrown(error: teralife_core::error::Error) -> JsError {
    JsError::new(&teralife_core::error::shortened(&error.to_string()))
}

impl Player {
    async fn of(text: &str) -> Result<Self> {
        let task = TASK.with(Task::clone);
        let mut document = teralife_format::read_text(text, &Hints::default(), &task)?.into_document()?;
        let mut factory = WorldFactory::new(Scheduler::new(Hardware::default())?, task, WorldOptions::default());
        let mut notices = factory.choose_rule(Some(&mut document), MarksUse::Shown)?.notices;
        notices.append(&mut document.notices);
        let script = document.header.notes.script().or(Script::within("[[ T 0 ]]")).unwrap_or_default();
        notices.extend(script.notice());

        let mut world = factory.load(document).await?;
        let stage = Stage::new(script, world.grid(), world.bounds_with_marks().await?, world.generation());
        let palette = stage.palette().under(world.rule(), Palette::on_ground(world.suits_dark_ground()));
        let mut camera = Camera::new(Zoom(0), UVec2::ONE);
        camera.lattice = world.rule().lattice();
        Ok(Self {
            world,
            start: None,
            time: stage.time_of(stage.start()),
            camera,
            aim: if stage.script.has_camera { Aim::Script } else { Aim::Fit },
            renderer: Renderer { shows_icons: true, ..Renderer::new(palette, None) },
            notices,
            is_running: stage.script.starts_itself,
            tour: Tour::new(stage.into()),
        })
    }

    /// Computes one batch of the way to a generation, and says whether the world is there.
    async fn run_towards(&mut self, generation: u64) -> Result<bool> {
        let left = generation.saturating_sub(self.world.generation());
        if left > 0 {
            let batch = Batch { most: left, time: Some(BATCH_TIME), goal: Goal::Finish(left) };
            self.world.run_batch(batch, &Stop::default()).await?;
        }
        Ok(self.world.generation() >= generation)
    }

    async fn pass(&mut self, seconds: f64) -> Result<()> {
        let stage = self.tour.stage.clone();
        if self.start.is_none() {
            if self.run_towards(stage.start()).await? {
                self.start = Some(self.world.duplicate().await?);
            }
            return Ok(());
        }
        if !self.is_running {
            return Ok(());
        }
        let end = stage.script.ending.and(stage.end()).map(|end| stage.time_after(end)).filter(|&end| self.time < end);
        self.time = (self.time + seconds).min(end.unwrap_or(f64::INFINITY));
        if !self.run_towards(stage.generation_at(self.time)).await? {
            self.time = stage.time_of(self.world.generation());
        } else if Some(self.time) == end {
            match stage.script.ending {
                Some(Ending::Loop(_)) => self.rewind().await?,
                _ => self.is_running = false,
            }
        }
        Ok(())
    }

    async fn rewind(&mut self) -> Result<()> {
        if let Some(start) = &mut self.start {
            self.world = start.duplicate().await?;
            self.time = self.tour.stage.time_of(self.world.generation());
        }
        Ok(())
    }

    async fn shade(&mut self) -> Result<Vec<u8>> {
        let (camera, world) = (&mut self.camera, &mut self.world);
        match self.aim {
            Aim::Script => camera.stand_at(self.tour.shot(world, self.time, camera.size, camera.density).await?),
            Aim::Fit => {
                let extent = world.find_extent().await?.unwrap_or(Rect::centred(Point::splat(2)));
                camera.fill(extent.grown(1), ROOMY * camera.density);
                self.aim = Aim::User;
            }
            Aim::User => {}
        }
        let viewport = camera.viewport();
        let samples = self.renderer.sample(world, viewport.sample_grid).await?;
        let mut image = self.renderer.image(samples, viewport, world.generation()).await?;
        if self.renderer.draws_icons(world.rule(), viewport) {
            self.renderer.add_icons(world, viewport, 0, image.as_chunks_mut().0).await?;
        }
        Ok(image.into_raw())
    }
}

#[wasm_bindgen]
impl Player {
    /// Takes a pattern in any text format.
    pub async fn open(text: String) -> Result<Self, JsError> {
        Self::of(&text).await.map_err(thrown)
    }

    pub fn toggle(&mut self) {
        self.is_running ^= true;
    }

    pub async fn step(&mut self) -> Result<(), JsError> {
        self.is_running = false;
        self.run_towards(self.world.generation().saturating_add(1)).await.map_err(thrown)?;
        self.time = self.tour.stage.time_of(self.world.generation());
        Ok(())
    }

    /// Goes back to the start, and gives the camera back to the script.
    pub async fn reset(&mut self) -> Result<(), JsError> {
        self.is_running = false;
        self.aim = if self.tour.stage.script.has_camera { Aim::Script } else { Aim::Fit };
        self.rewind().await.map_err(thrown)
    }

    pub fn fit(&mut self) {
        self.aim = Aim::Fit;
    }

    pub fn pan(&mut self, x: i32, y: i32) {
        self.camera.pan(IVec2::new(x, y));
        self.aim = Aim::User;
    }

    /// What is under the pixel stays there.
    pub fn zoom(&mut self, factor: f64, x: i32, y: i32) {
        self.camera.zoom_at(factor, IVec2::new(x, y));
        self.aim = Aim::User;
    }

    /// Moves the clock on if it runs, and gives the red, green, blue and alpha of each pixel.
    pub async fn picture(&mut self, seconds: f64, width: u32, height: u32, density: f64) -> Result<Vec<u8>, JsError> {
        (self.camera.size, self.camera.density) = (UVec2::new(width, height).max(UVec2::ONE), density);
        self.pass(seconds).await.inspect_err(|_| self.is_running = false).map_err(thrown)?;
        self.shade().await.map_err(thrown)
    }

    /// What goes with the last picture, as JSON. Counts are text, as they can be too large for JavaScript's numbers.
    pub fn state(&mut self) -> String {
        let (world, viewport, palette) = (&self.world, self.camera.viewport(), self.renderer.palette);
        let is_played = self.aim == Aim::Script || !self.tour.stage.script.has_camera;
        let captions =
            self.tour.stage.captions(self.time, world.population(), viewport, self.camera.density, is_played);
        let described = |caption: &Caption| {
            let Caption { text, pixel, size, angle, alignment, .. } = caption;
            let [ink, plate] = caption.colours(palette);
            json!({ "text": text, "pixel": pixel, "size": size, "angle": angle, "alignment": alignment, "ink": ink, "plate": plate })
        };
        let state = json!({
            "generation": world.generation().to_string(),
            "population": world.population().to_string(),
            "isRunning": self.is_running,
            "isStarting": self.start.is_none(),
            "notices": std::mem::take(&mut self.notices),
            "captions": captions.iter().map(described).collect::<Vec<_>>(),
        });
        state.to_string()
    }
}
