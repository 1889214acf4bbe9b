//! A script on its world: where its camera stands at a time, and which of its texts show.

use glam::{DVec2, UVec2};
use serde::{Deserialize, Serialize};
use teralife_core::geometry::{Grid, Lattice, Point, Rect};
use teralife_format::script::{Label, Script};

use super::{Caption, Paint, PaletteChoice, Place, Shot, Viewport, Zoom};

/// A message's size is this share of the picture's shorter side, and its top is twice that from the picture's.
const MESSAGE_SIZE: f64 = 1.0 / 24.0;
/// The message of the start shows for so many seconds, and any takes so many to fade in or out.
const FIRST_MESSAGE: f64 = 4.0;
const MESSAGE_FADING: f64 = 0.25;
/// A label fades over this share of its range of zooms, and of its reach.
const LABEL_FADING: f64 = 0.25;
/// Text that is smaller than so many pixels cannot be read.
const SMALLEST_TEXT: f64 = 3.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    pub script: Script,
    /// The box around the cells as they start, or the grid if that has an end. The camera counts from its middle.
    pub area: Rect,
    /// The cell from which labels count.
    labels_from: Point,
    /// The generation from which the script counts.
    pub generation: u64,
}

impl Stage {
    /// `bounds` is the box around the cells at that generation.
    pub fn new(script: Script, grid: Grid, bounds: Option<Rect>, generation: u64) -> Self {
        let area = grid.finite_rect().or(bounds).unwrap_or(Rect::centred(Point::splat(2)));
        let labels_from = if grid.finite_rect().is_some() { Point::ZERO } else { area.min };
        Self { script, area, labels_from, generation }
    }

    pub fn with_script(self, script: Script) -> Self {
        Self { script, ..self }
    }

    pub fn palette(&self) -> PaletteChoice {
        PaletteChoice { alive: self.script.alive.map(Paint::from), dead: self.script.dead.map(Paint::from), ramp: None }
    }

    /// How many pixels of a film stand for one of the view that the script was written for.
    pub fn enlargement(&self, size: UVec2) -> f64 {
        let sides = self.script.size.into_iter().zip(size.to_array());
        sides.filter_map(|(written, own)| Some(f64::from(own) / f64::from(written?))).reduce(f64::min).unwrap_or(1.0)
    }

    /// When the script comes to one of the world's generations.
    pub fn time_of(&self, generation: u64) -> f64 {
        self.script.time_of(generation.saturating_sub(self.generation))
    }

    /// The same, but after any pauses there.
    pub fn time_after(&self, generation: u64) -> f64 {
        self.script.time_after(generation.saturating_sub(self.generation))
    }

    pub fn generation_at(&self, time: f64) -> u64 {
        self.generation.saturating_add(self.script.generation_at(time).0)
    }

    /// The world's generation at which the script is first seen.
    pub fn start(&self) -> u64 {
        self.generation.saturating_add(self.script.start)
    }

    /// See `Script::end`.
    pub fn end(&self) -> Option<u64> {
        self.script.end().map(|end| self.generation.saturating_add(end).max(self.start()))
    }

    /// The generations that have passed by a time, with their fraction.
    fn age_at(&self, time: f64) -> f64 {
        let (whole, share) = self.script.generation_at(time);
        whole as f64 + share
    }

    /// The cells a generation by which the camera tracks.
    pub fn velocity(&self) -> DVec2 {
        self.script.track[0].midpoint(self.script.track[1])
    }

    /// The place from which the camera counts at a time.
    pub fn origin_at(&self, time: f64) -> Place {
        Place::at(self.area.min + self.area.size() / 2).moved(self.age_at(time) * self.velocity())
    }

    /// `fitted` shows all the cells, as they were when the script last followed them.
    pub(crate) fn shot_at(&self, time: f64, fitted: Shot, size: UVec2, enlargement: f64) -> Shot {
        let ([from, to], share) = self.script.leg_at(time);
        let eased = share * share * (3.0 - 2.0 * share);
        let origin = self.origin_at(time);
        let way = if to.fits { origin } else { self.origin_at(0.0) }.way_to(fitted.centre);
        let unstated = [way.x, way.y, fitted.scale / enlargement];
        // The zoom changes by equal factors.
        let [x, y, zoom] = [0, 1, 2].map(|index| {
            let [first, last] = [from, to].map(|waypoint| waypoint.view[index].unwrap_or(unstated[index]));
            let share = if to.is_linear[index] { share } else { eased };
            if index == 2 { last * (first / last).powf(1.0 - share) } else { first + (last - first) * share }
        });
        let angle = from.angle + (to.angle - from.angle) * eased;
        // The view widens as a tracked box does.
        let room = |growth: DVec2| {
            let cells = (self.area.size().as_dvec2() + growth.max(DVec2::ZERO)).max(DVec2::ONE);
            (size.as_dvec2() / (Lattice::Square.to_screen_at(angle).abs() * cells)).min_element()
        };
        let narrowing = room(self.age_at(time) * (self.script.track[1] - self.script.track[0])) / room(DVec2::ZERO);
        let scale = zoom * enlargement * if to.fits { 1.0 } else { narrowing };
        let scale = scale.clamp(Zoom::FARTHEST.scale(), Zoom::CLOSEST.scale());
        Shot { centre: origin.moved(DVec2::new(x, y)), scale, angle, ..fitted }
    }

    /// The texts that show in a picture at a time. Messages tell of the camera's way, so they need it to be played.
    pub fn captions(
        &self,
        time: f64,
        population: u128,
        viewport: Viewport,
        enlargement: f64,
        is_played: bool,
    ) -> Vec<Caption> {
        let (shot, age) = (viewport.shot(), self.age_at(time));
        let caption = |label: &Label| {
            let since = label.generations.map_or(0.0, |[first, ..]| first as f64);
            let tracked = if label.keeps_place { DVec2::ZERO } else { age * self.velocity() };
            let place = Place::at(self.labels_from).moved(label.place + 0.5 + tracked + (age - since) * label.velocity);
            let opacity = opacity_of(label, shot.scale / enlargement, age, shot.centre.way_to(place).length());
            let size = label.size * if label.keeps_size { enlargement } else { shot.scale / label.zoom };
            let pixel = shot.pixel_of(place, viewport.size);
            // No letter is wider than its size, and no line higher than twice that.
            let reach = 2.0 * size * label.text.len() as f64;
            let is_near = pixel.distance(pixel.clamp(DVec2::ZERO, viewport.size.as_dvec2())) < reach;
            let is_legible = (SMALLEST_TEXT..viewport.size.max_element().into()).contains(&size);
            (opacity > 0.0 && is_near && is_legible).then(|| Caption {
                text: self.filled_in(&label.text, time, population),
                pixel,
                size,
                angle: label.angle + if label.keeps_angle { 0.0 } else { shot.angle },
                colour: label.colour,
                opacity,
                alignment: label.alignment,
            })
        };
        let message = self.message(time, population, viewport.size).filter(|_| is_played);
        self.script.labels.iter().filter_map(caption).chain(message).collect()
    }

    fn message(&self, time: f64, population: u128, picture: UVec2) -> Option<Caption> {
        let ([from, to], _) = self.script.leg_at(time);
        let (text, [start, end]) = if from.time < to.time && !to.message.is_empty() {
            (&to.message, [from.time, to.time])
        } else {
            (&self.script.waypoints[0].message, [0.0, FIRST_MESSAGE])
        };
        // One that is there from the start does not fade in, so that it can be read before the world runs.
        let since = if start > 0.0 { time - start } else { MESSAGE_FADING };
        let opacity = (since.min(end - time) / MESSAGE_FADING).min(1.0);
        let text = self.filled_in(text, time, population);
        let longest = text.lines().map(|line| line.chars().count()).max()?;
        let size = (MESSAGE_SIZE * f64::from(picture.min_element())).min(1.8 * f64::from(picture.x) / longest as f64);
        let pixel = DVec2::new(f64::from(picture.x) / 2.0, 2.0 * size);
        let colour = self.script.message_colour;
        (opacity > 0.0).then_some(Caption { text, pixel, size, angle: 0.0, colour, opacity, alignment: 0.5 })
    }

    fn filled_in(&self, text: &str, time: f64, population: u128) -> String {
        let [generation, population] = [self.generation_at(time).into(), population].map(|count| count.to_string());
        text.split("##")
            .map(|part| part.replace("#G", &generation).replace("#P", &population))
            .collect::<Vec<_>>()
            .join("#")
    }
}

/// `distance` is in cells from the view's centre.
fn opacity_of(label: &Label, zoom: f64, age: f64, distance: f64) -> f64 {
    let fading = |room: f64| (room / LABEL_FADING).clamp(0.0, 1.0);
    let [least, most] = label.zooms.unwrap_or([label.zoom / 4.0, label.zoom * 4.0]);
    let within = (zoom / least).ln() / (most / least).ln().max(f64::MIN_POSITIVE);
    let by_time = label.generations.map_or(1.0, |[first, last, fade]| {
        let room = (age.floor() - first as f64).min(last as f64 - age.floor()) + 1.0;
        (room / fade.max(1) as f64).clamp(0.0, 1.0)
    });
    let by_distance = label.reach.map_or(1.0, |reach| fading(1.0 - distance / reach.max(f64::MIN_POSITIVE)));
    label.opacity * fading(within.min(1.0 - within)) * by_time * by_distance
}
