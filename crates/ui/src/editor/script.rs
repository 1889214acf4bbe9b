//! The editor's part of playing a script: the colours and the speed that it asks for, and who has the camera.

use teralife_render::view::Caption;
use teralife_session::{Request, Tracking};

use super::{Command, Editor, SpeedSetting};

/// Every usual speed, such as 1/12 or 2/7, is a whole number of cells in so many generations.
const PERIOD: u64 = 720_720;

impl Editor {
    /// Whether the script has the camera and sets the pace.
    pub fn plays_script(&self) -> bool {
        self.view.tracking == Some(Tracking::Script)
    }

    /// Call when a world has been opened. It then shows as its script says, if it has one.
    pub(super) fn open_script(&mut self) {
        let Some(stage) = self.frame().stage.clone() else { return };
        let script = &stage.script;
        if script.has_speed {
            self.set_speed(SpeedSetting::nearest_to(script.waypoints[0].rate));
        }
        if script.has_camera || script.end().is_some() || !script.waypoints[0].message.is_empty() {
            self.view.tracking = Some(Tracking::Script);
        }
        // The first world may have been told to run already, or not to.
        if script.starts_itself && self.frame().world != 0 && !self.has_gollys_habits() {
            self.do_next(Command::Start);
        }
        if script.start > 0 {
            self.do_next(Command::Send(Request::RewindScript));
        }
    }

    /// Gives the request that takes the world to the script's start. Then come `next`, and the run.
    pub(super) fn play_script(&mut self, next: Option<Request>) -> Request {
        if self.frame().stage.is_some() {
            (self.view.tracking, self.limit) = (Some(Tracking::Script), None);
            self.send_look();
            self.do_next(Command::Start);
            if let Some(next) = next {
                self.do_next(Command::Send(next));
            }
        }
        Request::RewindScript
    }

    /// The user takes over. A camera that was tracking a ship goes on with it.
    pub(super) fn leave_script(&mut self) {
        let velocity = self.frame().stage.as_ref().map(|stage| (stage.velocity() * PERIOD as f64).round().as_i64vec2());
        let generation = self.frame().picture.as_ref().map_or(self.frame().generation, |picture| picture.generation);
        let shift = velocity.filter(|shift| shift.to_array() != [0, 0]);
        self.view.tracking = shift.map(|shift| Tracking::Velocity { shift, period: PERIOD, generation });
    }

    /// The texts over the view, in its pixels.
    pub fn captions(&self) -> Vec<Caption> {
        let frame = self.frame();
        let (Some(stage), Some(picture)) = (&frame.stage, &frame.picture) else { return Vec::new() };
        let (viewport, enlargement) = (self.view.camera.viewport(), self.view.pixels_per_point.unwrap_or(1.0));
        stage.captions(picture.script_time, frame.population, viewport, enlargement, self.plays_script())
    }
}
