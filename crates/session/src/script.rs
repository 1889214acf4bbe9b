//! Playing the world's script, and adding waypoints to it.
//!
//! The script's clock keeps to the world's generation, however that changes. While the view tracks the script, the clock
//! also sets the pace of a run.

use std::sync::Arc;
use std::time::Duration;

use teralife_core::count::grouped;
use teralife_core::error::{Result, refuse};
use teralife_format::Notes;
use teralife_format::script::{Ending, Script};
use teralife_render::export::{FrameRate, Tour};
use teralife_render::view::{Camera, Caption, Stage, Viewport};
use teralife_world::World;
use web_time::Instant;

use super::{Session, Tracking, View};

/// The clock goes on this often, and by no more than the second at once.
const TICK: Duration = Duration::from_micros(16_667);
const LONGEST_TICK: Duration = Duration::from_millis(100);
/// Fewer seconds than this are a rounding error.
const ROUNDING: f64 = 1e-6;
/// The seconds in which the camera goes to a waypoint at the generation of the last.
const PAUSE: f64 = 2.0;

#[derive(Default)]
pub struct Scripted {
    /// The world and the notes that were last looked through for a script.
    read: Option<(u64, Arc<Notes>)>,
    tour: Option<Tour>,
    /// The script's clock, in seconds.
    pub time: f64,
    /// The time that the world is on its way to, if one batch has not got there.
    target: Option<f64>,
    last_tick: Option<Instant>,
}

impl Scripted {
    pub fn stage(&self) -> Option<&Arc<Stage>> {
        self.tour.as_ref().map(|tour| &tour.stage)
    }

    pub async fn aim(&mut self, camera: &mut Camera, world: &mut World) -> Result<()> {
        self.keep_to(world.generation());
        if let Some(tour) = self.tour.as_mut().filter(|tour| tour.stage.script.has_camera) {
            camera.stand_at(tour.shot(world, self.time, camera.size, camera.density).await?);
        }
        Ok(())
    }

    fn keep_to(&mut self, generation: u64) {
        if let Some(stage) = self.stage().filter(|stage| stage.generation_at(self.time) != generation) {
            self.time = stage.time_of(generation);
        }
    }
}

impl Session {
    /// Call after each turn. It takes up any script that the world or its comments have brought.
    pub(super) async fn follow_script(&mut self) -> Result<()> {
        let (world, notes) = (self.world.stamp().world, self.world.notes().clone());
        let before = self.scripted.read.replace((world, notes.clone()));
        if before.as_ref().is_none_or(|&(other, _)| other != world) {
            self.scripted = Scripted { read: self.scripted.read.take(), ..Scripted::default() };
            self.set_script(notes.script()).await?;
        } else if before.is_some_and(|(_, old)| !Arc::ptr_eq(&old, &notes) && old.comments != notes.comments) {
            self.set_script(notes.script()).await?;
        }
        self.scripted.keep_to(self.world.generation());
        Ok(())
    }

    /// It holds until the world or its comments change.
    pub async fn set_script(&mut self, script: Option<Script>) -> Result<()> {
        if let Some(notice) = script.as_ref().and_then(Script::notice) {
            self.remark(notice);
        }
        self.scripted.tour = match script {
            Some(script) => Some(Tour::new(self.stage_for(script).await?.into())),
            None => None,
        };
        self.scripted.time = self.scripted.stage().map_or(0.0, |stage| stage.time_of(self.world.generation()));
        self.is_picture_stale = true;
        Ok(())
    }

    /// A world's first script counts from its last edit. Later ones count from there too, so that drawing moves no label.
    async fn stage_for(&mut self, script: Script) -> Result<Stage> {
        if let Some(stage) = self.scripted.stage() {
            return Ok(Stage::clone(stage).with_script(script));
        }
        let (bounds, generation) = match self.history.run_of(&self.world) {
            Some(run) => (run.start().bounds(), run.start().generation),
            None => (self.world.bounds_with_marks().await?, self.world.generation()),
        };
        Ok(Stage::new(script, self.world.grid(), bounds, generation))
    }

    /// The script, if the view tracks it.
    fn played(&self) -> Option<Arc<Stage>> {
        self.scripted.stage().filter(|_| matches!(self.view, View::Samples(_, Some(Tracking::Script)))).cloned()
    }

    /// Whether the script's clock says how far the next batch goes.
    pub(super) fn is_paced_by_script(&self) -> bool {
        self.played().is_some() && self.playback.is_endless()
    }

    /// Takes the world and the clock to where the script is first seen.
    pub(super) async fn rewind_script(&mut self) -> Result<()> {
        let Some(start) = self.scripted.stage().map(|stage| stage.start()) else {
            refuse!("This world has no script. Add a waypoint, or write one between [[ and ]] in its comments.");
        };
        self.playback.stop();
        if start > self.world.generation() {
            self.push_undo().await?;
        } else if start < self.world.generation() {
            self.rewind(start).await?;
        }
        self.begin_script(start).await
    }

    async fn begin_script(&mut self, start: u64) -> Result<()> {
        let progress = self.world.task().progress.clone();
        self.world.go_to(start, &progress).await?;
        self.note_travel();
        let time = self.scripted.stage().map_or(0.0, |stage| stage.time_of(self.world.generation()));
        (self.scripted.time, self.scripted.target) = (time, None);
        Ok(())
    }

    /// Moves the clock on, and computes a batch of the way there. A film takes each of its frames' times.
    pub(super) async fn advance_script(&mut self, now: Instant) -> Result<()> {
        let Some(stage) = self.played() else { return Ok(()) };
        let (generation, time) = (self.world.generation(), self.scripted.time);
        let passed = self.scripted.last_tick.replace(now).map_or(TICK, |last| now - last).min(LONGEST_TICK);
        let step = if self.recording.is_some() { FrameRate::VIDEO.delay_ms() / 1000.0 } else { passed.as_secs_f64() };
        // Beyond the last waypoint, only a film ends.
        let end = stage.end().filter(|_| stage.script.ending.is_some() || self.recording.is_some());
        let end = end.map(|end| stage.time_after(end)).filter(|&end| time < end);
        let pending = self.scripted.target.take().filter(|&target| time < target && target <= time + step);
        let target = pending.unwrap_or(time + step);
        let target = end.filter(|end| end - target < ROUNDING).unwrap_or(target);

        let generations = stage.generation_at(target).saturating_sub(generation);
        self.playback.advance_by(&mut self.world, generations, (now, TICK), &self.stop).await?;
        self.is_picture_stale = true;
        if self.world.generation() < generation + generations {
            self.scripted.target = Some(target);
            self.scripted.keep_to(self.world.generation());
            return Ok(());
        }
        self.scripted.time = target;
        let has_ended = Some(target) == end;
        // After an edit there is no way back to the start.
        let loops = stage.script.loops() && self.history.timeline(&self.world).first <= stage.start();
        if has_ended && loops && self.recording.is_none() {
            self.history.seek(&mut self.world, stage.start()).await?;
            self.begin_script(stage.start()).await?;
        }
        if generations > 0 {
            self.observe().await?;
        } else {
            self.record_frame().await?;
        }
        if has_ended && (self.recording.is_some() || matches!(stage.script.ending, Some(Ending::Stop(_)))) {
            self.playback.stop();
            self.stop_recording()?;
        }
        Ok(())
    }

    /// The texts over a picture of the view. `enlargement` is its pixels to one of the script's.
    pub(super) fn captions(&self, viewport: Viewport, enlargement: f64) -> Vec<Caption> {
        let captions = |stage: &Arc<Stage>| {
            let (time, population) = (self.scripted.time, self.world.population());
            stage.captions(time, population, viewport, enlargement, self.played().is_some())
        };
        self.scripted.stage().map(captions).unwrap_or_default()
    }

    /// Writes the present view and speed into the comments.
    pub(super) async fn add_waypoint(&mut self) -> Result<()> {
        let camera = self.camera().await?;
        let nothing = Script::within("[[ T 0 ]]").unwrap_or_default();
        let stage = self.stage_for(self.world.notes().script().unwrap_or(nothing)).await?;
        let (shot, last) = (camera.viewport().shot(), stage.script.last_waypoint());
        let Some(age) = self.world.generation().checked_sub(stage.generation).filter(|&age| age >= last.generation)
        else {
            let last = grouped((stage.generation.saturating_add(last.generation)).into());
            refuse!(
                "Waypoints go in order, and the last is at generation {last}. They can be changed in the comments."
            );
        };
        let rounded = |number: f64| (number * 1000.0).round() / 1000.0 + 0.0;
        let [x, y] = stage.origin_at(stage.script.time_of(age)).way_to(shot.centre).to_array().map(rounded);
        let zoom = shot.scale / camera.density;
        let zoom = rounded(if zoom < 1.0 { -1.0 / zoom } else { zoom });
        let view = format!("X {x} Y {y} ZOOM {zoom} ANGLE {}", rounded(shot.angle) % 360.0);
        let speed = self.playback.speed;
        let rate = (speed.stride as f64 / speed.interval.max(TICK).as_secs_f64()).min(1e15);
        let rate = if rate < 10.0 { rounded(rate) } else { rate.round() };
        let line = if !stage.script.has_camera && stage.script.waypoints.len() == 1 {
            let [width, height] =
                (camera.size.as_dvec2() / camera.density).round().max(glam::DVec2::splat(16.0)).to_array();
            let later = if age > 0 { format!(" STARTFROM {age} T {age}") } else { String::new() };
            format!("WIDTH {width} HEIGHT {height} {view} GPS {rate}{later}")
        } else if age == last.generation {
            format!("PAUSE {PAUSE} {view}")
        } else {
            format!("T {age} {view} GPS {rate}")
        };
        let mut notes = Notes::clone(self.world.notes());
        notes.comments.push(format!("[[ {line} ]]"));
        self.set_notes(notes).await?;
        self.remark("The waypoint is in the comments.");
        Ok(())
    }
}
