//! Camera scripts: LifeViewer's commands between `[[` and `]]`, as a plain value.
//!
//! A script has a clock. Its waypoints say where the camera is at a time, and which generation the world has reached
//! by then. Places and generations count from the pattern as it starts, so a script knows of no world.

mod parse;
#[cfg(test)]
mod tests;
mod words;

use glam::DVec2;
use serde::{Deserialize, Serialize};
use teralife_core::colour::Rgb;
pub(crate) use words::prose;

/// A share of a generation that is smaller than this is a rounding error.
const ROUNDING: f64 = 1e-6;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Script {
    /// The first is the start, and each is no earlier than the one before it.
    pub waypoints: Vec<Waypoint>,
    pub labels: Vec<Label>,
    /// Whether it says anything of the camera.
    pub has_camera: bool,
    /// Whether it says anything of the speed.
    pub has_speed: bool,
    pub starts_itself: bool,
    /// The generation at which it is first seen.
    pub start: u64,
    pub ending: Option<Ending>,
    /// The cells a generation by which the pattern's top left and bottom right corners move. The camera goes with them.
    pub track: [DVec2; 2],
    /// Whether fitting keeps in view all that has been alive.
    pub fits_history: bool,
    /// The width and the height of the view that it was written for.
    pub size: [Option<u32>; 2],
    pub alive: Option<Rgb>,
    pub dead: Option<Rgb>,
    pub message_colour: Option<Rgb>,
    /// The commands that Teralife lacks, each once.
    pub skipped: Vec<String>,
    /// What is wrong with each of the others that was skipped.
    pub faults: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Stop(u64),
    Loop(u64),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Waypoint {
    /// The seconds since the start.
    pub time: f64,
    pub generation: u64,
    /// The generations a second on the way here, and from the last waypoint on.
    pub rate: f64,
    /// The x and y from the pattern's middle, and the pixels a cell. One that is absent is what fits the cells.
    pub view: [Option<f64>; 3],
    /// Whether each of those changes evenly on the way here, and does not ease in and out.
    pub is_linear: [bool; 3],
    /// Whether the fit follows the cells on the way here.
    pub fits: bool,
    /// The degrees, clockwise. They go on beyond a whole turn.
    pub angle: f64,
    /// It shows on the way here.
    pub message: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub text: String,
    /// Its cell, from the pattern's top left one.
    pub place: DVec2,
    /// The pixels a cell at which it has its size.
    pub zoom: f64,
    pub size: f64,
    /// Whether it has that size at any zoom.
    pub keeps_size: bool,
    pub angle: f64,
    /// Whether it has that angle on the screen, however the world is turned.
    pub keeps_angle: bool,
    /// Whether it stays behind when the camera tracks.
    pub keeps_place: bool,
    /// The cells a generation by which it moves besides.
    pub velocity: DVec2,
    pub colour: Option<Rgb>,
    pub opacity: f64,
    /// Where shorter lines stand, from 0 for the left to 1 for the right.
    pub alignment: f64,
    /// The least and the most zoom at which it shows. By default they are a quarter of its own, and four times that.
    pub zooms: Option<[f64; 2]>,
    /// The first and the last generation in which it shows, and over how many it fades in and out.
    pub generations: Option<[u64; 3]>,
    /// It shows only within so many cells of the view's centre.
    pub reach: Option<f64>,
}

impl Script {
    /// Says in one sentence what has been skipped, if anything has.
    pub fn notice(&self) -> Option<String> {
        const MOST_NAMED: usize = 8;
        let mut names = self.skipped.iter().take(MOST_NAMED).map(String::as_str).collect::<Vec<_>>().join(", ");
        if self.skipped.len() > MOST_NAMED {
            names += " and more";
        }
        let lacking = (!names.is_empty()).then(|| format!("Teralife lacks {names}"));
        let causes: Vec<String> = lacking.into_iter().chain(self.faults.first().cloned()).collect();
        (!causes.is_empty()).then(|| format!("a part of the script is skipped: {}", causes.join(", and ")))
    }

    pub fn last_waypoint(&self) -> &Waypoint {
        self.waypoints.last().expect("the start is one")
    }

    /// The waypoints before and after a time, and how far it is between them. From the last on, both are that.
    pub fn leg_at(&self, time: f64) -> ([&Waypoint; 2], f64) {
        let next = self.waypoints.partition_point(|waypoint| waypoint.time <= time).max(1);
        let from = &self.waypoints[next - 1];
        match self.waypoints.get(next) {
            Some(to) => ([from, to], ((time - from.time) / (to.time - from.time)).max(0.0)),
            None => ([from, from], 1.0),
        }
    }

    /// The generations a second at a time. In a pause there are none.
    pub fn rate_at(&self, time: f64) -> f64 {
        let ([from, to], _) = self.leg_at(time);
        if from.time < to.time && from.generation == to.generation { 0.0 } else { to.rate }
    }

    /// The generation at a time, and the share of the next that has passed.
    pub fn generation_at(&self, time: f64) -> (u64, f64) {
        let ([from, to], _) = self.leg_at(time);
        let passed = (time - from.time).max(0.0) * self.rate_at(time);
        let whole = (passed + ROUNDING).floor();
        let generation = from.generation.saturating_add(whole as u64);
        let share = if passed - whole < ROUNDING { 0.0 } else { passed - whole };
        (if from.time < to.time { generation.min(to.generation) } else { generation }, share)
    }

    /// When it comes to a generation.
    pub fn time_of(&self, generation: u64) -> f64 {
        match self.waypoints.iter().find(|waypoint| waypoint.generation >= generation) {
            Some(next) => next.time - (next.generation - generation) as f64 / next.rate,
            None => {
                let last = self.last_waypoint();
                last.time + (generation - last.generation) as f64 / last.rate
            }
        }
    }

    /// The same, but after any pauses there.
    pub fn time_after(&self, generation: u64) -> f64 {
        let pause = self.waypoints.iter().rfind(|waypoint| waypoint.generation == generation);
        pause.map_or_else(|| self.time_of(generation), |pause| pause.time)
    }

    /// The generation at which it stops, loops or runs out of waypoints.
    pub fn end(&self) -> Option<u64> {
        match self.ending {
            Some(Ending::Stop(generation) | Ending::Loop(generation)) => Some(generation),
            None => (self.waypoints.len() > 1).then(|| self.last_waypoint().generation),
        }
    }

    pub fn loops(&self) -> bool {
        matches!(self.ending, Some(Ending::Loop(_)))
    }
}
