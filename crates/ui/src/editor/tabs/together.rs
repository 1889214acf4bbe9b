//! Worlds that step together.
//!
//! Sessions that ran by their own clocks would drift apart. So each is sent one step at a time, and the next goes out
//! when all have come to the end of the last, and have shown it.

use std::sync::Arc;
use std::time::Duration;

use teralife_session::{PATIENCE, Picture, Request, with_another_step};
use web_time::Instant;

use super::closing::QUIET_QUITTING;
use super::{Arrangement, Tabs};
use crate::editor::{Command, Editor, Pairing};

/// A round that is later than this is slow to compute, and would only get slower by catching up.
const MOST_STEPS_AT_ONCE: u32 = 6;

const AT_AN_EDIT: &str = "One of the worlds is at its last edit, so they go back no further.";

/// Each list has a value for each of the worlds, in the order of their tabs.
pub struct JointRun {
    places: Vec<usize>,
    /// The generations that are still to be sent out.
    left: u64,
    /// The generations at which the last step ends, and when that was due.
    pub(super) step: Option<(Vec<u64>, Instant)>,
    /// Whether the user has ended the run. One that ends by itself finishes its last step, however long that takes.
    is_stopped: bool,
    /// Whether that step has been broken off.
    is_broken_off: bool,
    /// The pictures of the last step that all have finished.
    pictures: Vec<Option<Arc<Picture>>>,
    /// The commands that have ended it, and wait for the last step.
    waiting: Vec<Command>,
}

impl Tabs {
    /// The editors that step together, in the order of their tabs, and which of them is the present one.
    fn in_step(&mut self) -> Option<(Vec<&mut Editor>, usize)> {
        let Arrangement { current, steps_together, .. } = self.arrangement;
        let count = self.shown().into_iter().filter(|&place| !self.tabs[place].is_clone()).count();
        let (places, editors): (Vec<_>, Vec<_>) =
            self.shown_editors().into_iter().filter(|(_, editor)| editor.is_open()).unzip();
        let present = places.iter().position(|&place| place == current)?;
        (steps_together && count > 1 && editors.len() == count).then_some((editors, present))
    }

    /// How far each of those is ahead of the present one, when they stand still.
    pub(super) fn leads(&mut self) -> Vec<i128> {
        let stood_at = self.stood_at.clone();
        let Some((editors, present)) = self.in_step() else { return Vec::new() };
        let generations = if stood_at.len() == editors.len() { stood_at } else { generations(&editors) };
        generations.iter().map(|&generation| i128::from(generation) - i128::from(generations[present])).collect()
    }

    pub(super) fn do_together(&mut self, command: Command) {
        let (limit, stride) = (self.editor().limit, self.editor().speed.stride);
        if let Some(run) = &mut self.run {
            if command == Command::Stride && !run.is_stopped {
                run.left = with_another_step(run.left, stride).unwrap_or(0);
                return;
            }
            let is_endless = run.left > u64::MAX / 2;
            let only_stops = command == Command::ToggleRun || (is_endless && command == Command::Send(Request::Step));
            (run.left, run.is_stopped) = (0, true);
            run.waiting.extend((!only_stops).then_some(command));
            return;
        }
        // These are for the present world alone, and the others follow it to wherever they lead.
        if matches!(command, Command::Send(Request::Undo | Request::Redo)) {
            self.are_others_following = true;
            return self.editor_mut().apply_alone(command);
        }
        let (leads, places) = (self.leads(), self.shown());
        let is_reset = command == Command::Send(Request::Reset);
        let unwinds = is_reset && self.editor().has_gollys_habits();
        self.stood_before_reset = if is_reset { self.stood_at.clone() } else { Vec::new() };
        let Some((editors, present)) = self.in_step() else { return self.editor_mut().apply_alone(command) };
        // Generations are counted here as the present world has them.
        let (mut first, mut last) = (i128::MIN, i128::MAX);
        for (editor, lead) in editors.iter().zip(&leads) {
            let timeline = &editor.frame().timeline;
            (first, last) = (first.max(i128::from(timeline.first) - lead), last.min(i128::from(timeline.last) - lead));
        }
        let now = i128::from(editors[present].frame().generation);
        let go = |request: fn(u64) -> Request, generation: i128| {
            leads.iter().map(|lead| Command::Send(request(as_generation(generation.max(first) + lead)))).collect()
        };
        let is_too_early = matches!(command, Command::Send(Request::GoTo(goal)) if i128::from(goal) < first);
        let all = |command: Command| vec![command; leads.len()];
        let pause = all(Command::Send(Request::Pause));
        let (commands, left) = match command {
            Command::ToggleRun if editors.iter().any(|editor| editor.is_running()) => (pause, 0),
            Command::ToggleRun | Command::Start => (pause, limit.unwrap_or(u64::MAX)),
            Command::Stride => (pause, stride),
            // Each going to its own last edit brings together those that are apart. Only the present one goes further, as
            // that takes back edits.
            Command::Send(Request::Reset) if now <= first || leads.iter().any(|&lead| lead != 0) => {
                let to_edit = |editor: &&mut Editor| Command::Send(Request::GoTo(editor.frame().timeline.first));
                let mut commands: Vec<Command> = editors.iter().map(to_edit).collect();
                commands[present] = command;
                (commands, 0)
            }
            Command::Send(Request::StepBack) if now <= first => return self.editor_mut().remark(AT_AN_EDIT),
            Command::Send(Request::Reset) => (go(Request::GoTo, first), 0),
            Command::Send(Request::GoTo(generation)) => (go(Request::GoTo, generation.into()), 0),
            Command::Send(Request::Seek(generation)) => (go(Request::Seek, last.min(generation.into())), 0),
            command => (all(command), 0),
        };
        for (editor, command) in editors.into_iter().zip(commands) {
            if left > 0 {
                editor.note_start();
            }
            let is_to_edit = command == Command::Send(Request::GoTo(editor.frame().timeline.first));
            if unwinds {
                editor.note_going_back();
            }
            editor.apply_alone(if unwinds && is_to_edit { Command::Send(Request::Unwind) } else { command });
        }
        if is_too_early {
            self.editor_mut().remark(AT_AN_EDIT);
        }
        self.run = (left > 0).then(|| JointRun {
            places,
            left,
            step: None,
            is_stopped: false,
            is_broken_off: false,
            pictures: Vec::new(),
            waiting: Vec::new(),
        });
    }

    /// Takes the worlds that are shown to the present one's generation, or else to the first that all can reach.
    pub(super) fn line_up(&mut self) {
        let now = self.editor().frame().generation;
        (self.run, self.stood_before_reset) = (None, Vec::new());
        let editors = self.shown_editors();
        let goal = editors.iter().map(|(_, editor)| editor.frame().timeline.first).fold(now, u64::max);
        for (_, editor) in editors {
            editor.apply_alone(Command::Send(Request::GoTo(goal)));
        }
    }

    /// Once all stand still, has the others follow an undo, or else takes note of where they are.
    fn follow_or_note_generations(&mut self) {
        let (leads, follows, before_reset) = (self.leads(), self.are_others_following, self.stood_before_reset.clone());
        let stood_at = self.stood_at.clone();
        let Some((editors, present)) = self.in_step() else {
            (self.stood_at, self.are_others_following) = (Vec::new(), false);
            return;
        };
        if !editors.iter().all(|editor| is_still(editor)) {
            return;
        }
        let mut generations = generations(&editors);
        // The undo of an edit or a selection moves nothing in time.
        if follows && stood_at.get(present) != Some(&generations[present]) {
            let now = i128::from(generations[present]);
            let has_undone_reset =
                before_reset.len() == generations.len() && before_reset[present] == generations[present];
            let goals = if has_undone_reset {
                before_reset
            } else {
                leads.iter().map(|lead| as_generation(now + lead)).collect()
            };
            for ((editor, generation), goal) in editors.into_iter().zip(&mut generations).zip(goals) {
                if std::mem::replace(generation, goal) != goal {
                    seek(editor, *generation);
                }
            }
        }
        (self.stood_at, self.are_others_following) = (generations, false);
    }

    /// Sends out the next step if it is due, and tells the editors how they are paired.
    pub(super) fn keep_in_step(&mut self) {
        let speed = self.editor().speed.speed();
        self.follow_or_note_generations();
        if let Some(mut run) = self.run.take().filter(|run| run.places == self.shown()) {
            if self.in_step().is_some_and(|(editors, _)| run.go_on(editors, speed.interval, speed.stride)) {
                self.run = Some(run);
            } else {
                for command in run.waiting {
                    self.do_together(command);
                }
            }
        }
        let pairing =
            if self.run.as_ref().is_some_and(|run| run.left > 0) { Pairing::Running } else { Pairing::Paused };
        for editor in self.editors_mut() {
            editor.pairing = Pairing::Alone;
        }
        for editor in self.in_step().into_iter().flat_map(|(editors, _)| editors) {
            editor.pairing = pairing;
        }
    }

    /// When `send` should be called again, even if no session has answered by then.
    pub fn due(&self) -> Option<Instant> {
        if self.is_quitting() {
            return Some(Instant::now() + QUIET_QUITTING);
        }
        if let Some(script) = &self.script {
            return Some(script.due());
        }
        let &(_, last) = self.run.as_ref()?.step.as_ref()?;
        let times = [last + self.editor().speed.speed().interval, last + PATIENCE];
        times.into_iter().filter(|&time| time > Instant::now()).min()
    }

    /// A picture for each of `shown_editors`. Those of a joint run are of the same step.
    pub(super) fn pictures(&mut self) -> Vec<Option<Arc<Picture>>> {
        let newest: Vec<_> = self.shown_editors().iter().map(|(_, editor)| editor.frame().picture.clone()).collect();
        let Some(JointRun { step: Some((ends, since)), pictures, .. }) = &self.run else { return newest };
        let is_whole = newest.iter().zip(ends).all(|(picture, &end)| shows(picture.as_deref(), end));
        if is_whole || since.elapsed() > PATIENCE { newest } else { pictures.clone() }
    }
}

fn generations(editors: &[&mut Editor]) -> Vec<u64> {
    editors.iter().map(|editor| editor.frame().generation).collect()
}

fn as_generation(number: i128) -> u64 {
    number.clamp(0, u64::MAX.into()) as u64
}

fn seek(editor: &mut Editor, generation: u64) {
    if generation > editor.frame().timeline.last {
        return editor.apply_alone(Command::Send(Request::GoTo(generation)));
    }
    editor.apply_alone(Command::Send(Request::Seek(generation)));
    editor.apply_alone(Command::EndSeek);
}

fn is_still(editor: &Editor) -> bool {
    editor.is_idle() && !editor.frame().is_running
}

fn shows(picture: Option<&Picture>, generation: u64) -> bool {
    picture.is_some_and(|picture| picture.compared.map_or(picture.generation, |[own, _]| own) == generation)
}

impl JointRun {
    /// Says whether it goes on.
    fn go_on(&mut self, editors: Vec<&mut Editor>, interval: Duration, stride: u64) -> bool {
        let now = Instant::now();
        let generations = generations(&editors);
        let (ends, last) = self.step.clone().unwrap_or_else(|| (generations.clone(), now));
        if !editors.iter().all(|editor| is_still(editor)) {
            if self.is_stopped && now > last + PATIENCE && !std::mem::replace(&mut self.is_broken_off, true) {
                for editor in editors {
                    editor.apply_alone(Command::Send(Request::Pause));
                }
            }
            return true;
        }
        if self.is_broken_off {
            // Those that have come further go back, so that all have gone equally far.
            let short = ends.iter().zip(generations).map(|(end, now)| end.saturating_sub(now)).max().unwrap_or(0);
            for (editor, end) in editors.into_iter().zip(ends) {
                seek(editor, end.saturating_sub(short));
            }
            return false;
        }
        // An error or an undo has taken one of them elsewhere.
        if generations != ends || self.left == 0 {
            return false;
        }
        let is_shown = editors.iter().zip(ends).all(|(editor, end)| shows(editor.frame().picture.as_deref(), end));
        if self.step.is_some() && (now < last + interval || (!is_shown && now < last + PATIENCE)) {
            return true;
        }
        // A round to both sessions and back takes a frame or two, so it has the steps that have fallen due meanwhile.
        let steps = (now - last).div_duration_f64(interval) as u32;
        let keeps_beat =
            (1..=MOST_STEPS_AT_ONCE).contains(&steps) && editors.iter().all(|editor| editor.frame().recorded.is_none());
        let length = stride.saturating_mul(if keeps_beat { steps.into() } else { 1 }).min(self.left);
        let ends: Vec<u64> = generations.iter().map(|generation| generation.saturating_add(length)).collect();
        self.pictures = editors.iter().map(|editor| editor.frame().picture.clone()).collect();
        for (editor, &end) in editors.into_iter().zip(&ends) {
            // Only the first step is one to undo, and that takes back the whole run.
            editor.session.send(if self.step.is_none() { Request::GoTo(end) } else { Request::Play(Some(end)) });
        }
        let due = if keeps_beat { last + interval * steps } else { now };
        (self.left, self.step) = (if ends == generations { 0 } else { self.left - length }, Some((ends, due)));
        true
    }
}
