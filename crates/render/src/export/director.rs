//! Moving the camera of a film.

use std::sync::Arc;

use glam::{DVec2, UVec2};
use teralife_core::error::Result;
use teralife_core::geometry::{Lattice, Rect};
use teralife_world::World;

use super::Framing;
use crate::view::{Place, Shot, Stage, Viewport};

/// In each frame a following camera makes up this share of its distance from the cells, and adds the second
/// share to its speed. So it keeps up with a ship, and does not shake with its phases.
const POSITION_GAIN: f64 = 0.12;
const SPEED_GAIN: f64 = 0.008;
/// The same for its zoom, as a logarithm.
const ZOOM_GAIN: f64 = 0.06;
/// The share of the picture that it lets the cells take: as a rule, and at the most.
const ROOMY: f64 = 0.75;
const TIGHT: f64 = 0.94;
/// It leaves this many cells around a pattern, so that a glider does not fill the picture.
const MARGIN: i64 = 6;
/// A script that fits the cells begins at no more pixels a cell than this.
const CLOSEST_FIT: f64 = 32.0;
/// When its clock has jumped by more seconds than this, so does its camera.
const LONGEST_GLIDE: f64 = 0.5;

/// How the user wants the camera to move.
#[derive(Clone, PartialEq)]
pub enum Motion {
    None,
    ToRegion(Rect),
    Follow,
    Script(Arc<Stage>),
}

pub struct Director {
    /// The viewport of the last frame, or of the first until there is one.
    pub viewport: Viewport,
    path: Path,
}

enum Path {
    Still,
    Flight { from: Shot, to: Shot },
    Pursuit(Pursuit),
    Tour(Tour),
}

struct Pursuit {
    shot: Shot,
    /// The camera's speed, in cells a frame.
    speed: DVec2,
    zooms: bool,
}

/// The camera of a script.
pub struct Tour {
    pub stage: Arc<Stage>,
    /// This follows the cells while the script says so. It comes with the time at which it last did.
    fit: Option<(Pursuit, f64)>,
    /// The box around all that it has seen alive.
    covered: Rect,
}

impl Tour {
    pub fn new(stage: Arc<Stage>) -> Self {
        Self { covered: stage.area, stage, fit: None }
    }

    fn fitting(&self, bounds: Rect, size: UVec2, lattice: Lattice, enlargement: f64) -> Shot {
        let fitting = Shot::fitting(bounds.grown(MARGIN), size, lattice, self.stage.script.waypoints[0].angle);
        Shot { scale: (TIGHT * fitting.scale).min(CLOSEST_FIT * enlargement), ..fitting }
    }

    /// `enlargement` is how many of the picture's pixels stand for one of the script's.
    pub async fn shot(&mut self, world: &mut World, time: f64, size: UVec2, enlargement: f64) -> Result<Shot> {
        let (lattice, ([_, next], _)) = (world.rule().lattice(), self.stage.script.leg_at(time));
        if next.fits
            && let Some(bounds) = world.live_bounds().await?
        {
            let passed = self.fit.as_ref().map_or(f64::MAX, |(_, last)| time - last);
            self.covered = bounds.union(if passed < 0.0 { self.stage.area } else { self.covered });
            let bounds = if self.stage.script.fits_history { self.covered } else { bounds };
            match &mut self.fit {
                Some(_) if passed == 0.0 => {}
                Some((pursuit, last)) if (0.0..LONGEST_GLIDE).contains(&passed) => {
                    (pursuit.shot.angle, *last) = (next.angle, time);
                    pursuit.chase(bounds, size);
                }
                _ => {
                    let shot = self.fitting(bounds, size, lattice, enlargement);
                    self.fit = Some((Pursuit { shot, speed: DVec2::ZERO, zooms: true }, time));
                }
            }
        }
        let fitted = match &self.fit {
            Some((pursuit, _)) => pursuit.shot,
            None => self.fitting(self.stage.area, size, lattice, enlargement),
        };
        Ok(self.stage.shot_at(time, fitted, size, enlargement))
    }
}

impl Director {
    /// `extent` is what to show at the start, unless the framing says.
    pub fn new(framing: Framing, motion: Motion, extent: Option<Rect>, lattice: Lattice) -> Result<Self> {
        let (region, angle) = (framing.region(extent), framing.angle);
        if let Motion::Script(stage) = motion {
            let size = match stage.script.size {
                [Some(width), Some(height)] => framing.size.unwrap_or(framing.evened(UVec2::new(width, height))),
                _ => framing.wide_size(),
            };
            let (enlargement, tour) = (stage.enlargement(size), Tour::new(stage));
            let fitted = tour.fitting(tour.stage.area, size, lattice, enlargement);
            let viewport =
                tour.stage.shot_at(tour.stage.time_of(tour.stage.start()), fitted, size, enlargement).viewport(size);
            return Ok(Self { viewport, path: Path::Tour(tour) });
        }
        if motion == Motion::Follow && framing.region.is_none() {
            let size = framing.wide_size();
            let fitting = Shot::fitting(region.grown(MARGIN), size, lattice, angle);
            let shot = Shot { scale: framing.scale.map_or(ROOMY * fitting.scale, |scale| scale.0), ..fitting };
            let pursuit = Pursuit { shot, speed: DVec2::ZERO, zooms: framing.scale.is_none() };
            return Ok(Self { viewport: shot.viewport(size), path: Path::Pursuit(pursuit) });
        }
        let viewport = framing.viewport(extent, lattice)?;
        let from = Shot {
            centre: framing.centre.unwrap_or(Place::middle_of(region)),
            scale: viewport.scale(),
            lattice,
            angle,
        };
        let path = match motion {
            Motion::None | Motion::Script(_) => Path::Still,
            Motion::ToRegion(to) => {
                // The cells must not change their shape on the way.
                let lattice =
                    viewport.lattice.shown(Shot::fitting(to, viewport.size, lattice, angle).scale, viewport.size);
                Path::Flight { from: Shot { lattice, ..from }, to: Shot::fitting(to, viewport.size, lattice, angle) }
            }
            Motion::Follow => Path::Pursuit(Pursuit { shot: from, speed: DVec2::ZERO, zooms: false }),
        };
        Ok(Self { viewport, path })
    }

    /// Moves on to the next frame, which is `progress` of the way from the first to the last, and at this `time` of any script.
    /// A camera that follows the cells also keeps those of a `second` world in view.
    pub async fn aim(&mut self, world: &mut World, second: Option<&mut World>, progress: f64, time: f64) -> Result<()> {
        let size = self.viewport.size;
        match &mut self.path {
            Path::Still => {}
            Path::Flight { from, to } => self.viewport = between(*from, *to, progress).viewport(size),
            Path::Tour(tour) => {
                self.viewport = tour.shot(world, time, size, tour.stage.enlargement(size)).await?.viewport(size);
            }
            Path::Pursuit(pursuit) => {
                let others = if let Some(second) = second { second.live_bounds().await? } else { None };
                if let Some(bounds) = world.live_bounds().await?.into_iter().chain(others).reduce(Rect::union) {
                    pursuit.chase(bounds, size);
                }
                self.viewport = pursuit.shot.viewport(size);
            }
        }
        Ok(())
    }
}

/// The zoom changes by equal factors, and the camera moves in step with the width of its view. So one point of the
/// picture stays still, and what the flight is heading for never leaves it.
fn between(from: Shot, to: Shot, progress: f64) -> Shot {
    // Measuring from the closer end keeps it exact there, however far away the other is.
    if from.scale < to.scale {
        return between(to, from, 1.0 - progress);
    }
    let eased = progress * progress * (3.0 - 2.0 * progress);
    let growth = (from.scale / to.scale).ln();
    let way = if growth > 0.0 { (eased * growth).exp_m1() / growth.exp_m1() } else { eased };
    let scale = if progress < 1.0 { from.scale * (-eased * growth).exp() } else { to.scale };
    Shot { centre: from.centre.moved(way * from.centre.way_to(to.centre)), scale, ..from }
}

impl Pursuit {
    fn chase(&mut self, bounds: Rect, size: UVec2) {
        let target = Shot::fitting(bounds.grown(MARGIN), size, self.shot.lattice, self.shot.angle);
        if self.zooms {
            let scale = self.shot.scale * (ROOMY * target.scale / self.shot.scale).powf(ZOOM_GAIN);
            self.shot.scale = scale.min(TIGHT * target.scale);
        }
        let lag = self.shot.centre.way_to(target.centre) - self.speed;
        self.speed += SPEED_GAIN * lag;
        // However they jump, the cells stay in the picture if they fit.
        let view = size.as_dvec2() / self.shot.scale;
        let slack = ((TIGHT * view - bounds.size().as_dvec2()) / 2.0).abs();
        self.shot.centre = target.centre.moved(-((1.0 - POSITION_GAIN) * lag).clamp(-slack, slack));
    }
}

#[cfg(test)]
mod tests {
    use teralife_core::geometry::Point;

    use super::*;

    const SIZE: UVec2 = UVec2::new(160, 90);

    fn pixel_of(shot: Shot, region: Rect) -> DVec2 {
        shot.centre.way_to(Place::middle_of(region)) * shot.scale
    }

    #[test]
    fn a_flight_keeps_its_closer_end_in_the_picture_and_moves_it_smoothly() {
        let glider = Rect::at(Point::new(1 << 58, -5), Point::splat(9));
        let [near, far] = [glider, Rect::centred(Point::splat(1 << 60))]
            .map(|region| Shot::fitting(region, SIZE, Lattice::Square, 0.0));
        for (from, to) in [(near, far), (far, near)] {
            let shots: Vec<Shot> = (0..=400).map(|frame| between(from, to, f64::from(frame) / 400.0)).collect();
            assert_eq!([shots[0].scale, shots[400].scale], [from.scale, to.scale]);
            for pair in shots.windows(2) {
                let [before, after] = [pair[0], pair[1]].map(|shot| pixel_of(shot, glider));
                assert!(after.abs().max_element() <= 45.0 && (after - before).length() < 2.0);
                assert!((pair[1].scale / pair[0].scale).ln().abs() < 0.16);
            }
        }
    }

    #[test]
    fn a_pursuit_keeps_a_wobbling_ship_in_the_middle_and_glides() {
        let ship = |frame: i64| Rect::at(Point::new(frame / 4, (frame + 2) / 4), Point::splat(3));
        let mut pursuit = Pursuit {
            shot: Shot::fitting(ship(0).grown(MARGIN), SIZE, Lattice::Square, 0.0),
            speed: DVec2::ZERO,
            zooms: false,
        };
        for frame in 0..400 {
            let before = pursuit.shot.centre;
            pursuit.chase(ship(frame), SIZE);
            let step = before.way_to(pursuit.shot.centre);
            let lag = pursuit.shot.centre.way_to(Place::middle_of(ship(frame)));
            assert!(frame < 100 || ((step - 0.25).length() < 0.1 && lag.length() < 0.6), "{step} {lag} at {frame}");
        }
    }
}
