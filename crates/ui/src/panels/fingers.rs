//! Touch on the canvas: one finger uses the tool, and two pan and pinch.

use egui::{Pos2, TouchId, TouchPhase};

use crate::editor::Pointer;

/// Until a finger has gone this many points it does nothing, because it may be the first of two.
const SLOP: f32 = 10.0;

#[derive(Default)]
pub struct Fingers {
    /// Those that came down on the canvas, with where each is.
    down: Vec<(TouchId, Pos2)>,
    state: State,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Lifted,
    /// Since it came down here.
    Waiting(Pos2),
    UsingTool,
    /// This lasts until the last finger is lifted.
    MovingView,
}

pub enum Motion {
    Point(Pointer, Pos2),
    /// What was at `from` is to be at `to`, and larger by `factor`.
    View {
        from: Pos2,
        to: Pos2,
        factor: f32,
    },
}

impl Fingers {
    pub fn take(&mut self, id: TouchId, phase: TouchPhase, place: Pos2, is_on_canvas: bool) -> Vec<Motion> {
        let known = self.down.iter().position(|&(other, _)| other == id);
        match (phase, known) {
            (TouchPhase::Start, None) if is_on_canvas => self.put_down(id, place),
            (TouchPhase::Move, Some(finger)) => self.slide(finger, place),
            (TouchPhase::End | TouchPhase::Cancel, Some(finger)) => self.lift(finger, phase),
            _ => Vec::new(),
        }
    }

    fn put_down(&mut self, id: TouchId, place: Pos2) -> Vec<Motion> {
        self.down.push((id, place));
        let next = if self.down.len() == 1 { State::Waiting(place) } else { State::MovingView };
        match std::mem::replace(&mut self.state, next) {
            State::UsingTool => vec![Motion::Point(Pointer::Release, self.down[0].1)],
            _ => Vec::new(),
        }
    }

    fn slide(&mut self, finger: usize, place: Pos2) -> Vec<Motion> {
        let (from, old_spread) = self.middle_and_spread();
        self.down[finger].1 = place;
        let (to, spread) = self.middle_and_spread();
        match self.state {
            State::Waiting(start) if start.distance(place) >= SLOP => {
                self.state = State::UsingTool;
                vec![Motion::Point(Pointer::Press, start), Motion::Point(Pointer::Move, place)]
            }
            State::Lifted | State::Waiting(_) => Vec::new(),
            State::UsingTool => vec![Motion::Point(Pointer::Move, place)],
            State::MovingView => vec![Motion::View { from, to, factor: spread / old_spread }],
        }
    }

    fn lift(&mut self, finger: usize, phase: TouchPhase) -> Vec<Motion> {
        let (_, place) = self.down.remove(finger);
        if !self.down.is_empty() {
            return Vec::new();
        }
        match std::mem::take(&mut self.state) {
            State::Waiting(start) if phase == TouchPhase::End => {
                vec![Motion::Point(Pointer::Press, start), Motion::Point(Pointer::Release, start)]
            }
            State::UsingTool => vec![Motion::Point(Pointer::Release, place)],
            _ => Vec::new(),
        }
    }

    /// Gives those of the first two fingers, or of the only one.
    fn middle_and_spread(&self) -> (Pos2, f32) {
        let first = self.down[0].1;
        let second = self.down.get(1).map_or(first, |&(_, place)| place);
        (first.lerp(second, 0.5), first.distance(second).max(SLOP))
    }
}
