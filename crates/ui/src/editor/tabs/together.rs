//! Two worlds that step together.
//!
//! Two sessions that ran by their own clocks would drift apart. So each is sent one step at a time, and the next goes out
//! when both have come to the end of the last, and have shown it.

use std::sync::Arc;
use std::time::Duration;

use teralife_session::{Picture, Request};
use web_time::Instant;

use super::Tabs;
use super::closing::QUIET_QUITTING;
use crate::editor::{Command, Editor, Pairing};

/// A step that takes longer than this shows as it goes, and a stop breaks it off.
const PATIENCE: Duration = Duration::from_millis(250);

/// A round that is later than this is slow to compute, and would only get slower by catching up.
const MOST_STEPS_AT_ONCE: u32 = 6;

/// Each array has a value for each of the two worlds, in the order of their tabs.
pub struct JointRun {
    /// The generations that are still to be sent out.
    left: u64,
    /// The generations at which the last step ends, and when that was due.
    step: Option<([u64; 2], Instant)>,
    /// Whether that step has been broken off.
    is_broken_off: bool,
    /// The pictures of the last step that both have finished.
    pictures: [Option<Arc<Picture>>; 2],
    /// The commands that have ended it, and wait for the last step.
    waiting: Vec<Command>,
}

impl Tabs {
    /// The two editors in the order of their tabs, if they step together.
    fn in_step(&mut self) -> Option<[&mut Editor; 2]> {
        let (is_reversed, is_on) = (self.is_reversed(), self.arrangement.steps_together);
        let [present, partner] = self.pair().filter(|pair| is_on && pair.iter().all(|editor| editor.is_open()))?;
        Some(if is_reversed { [partner, present] } else { [present, partner] })
    }

    /// Whether the present tab comes after its partner.
    fn is_reversed(&self) -> bool {
        self.arrangement.partner().is_some_and(|partner| partner < self.arrangement.current)
    }

    pub(super) fn do_together(&mut self, command: Command) {
        let (limit, stride) = (self.editor().limit, self.editor().speed.stride);
        if let Some(run) = &mut self.run {
            run.left = 0;
            run.waiting.extend(Some(command).filter(|command| *command != Command::ToggleRun));
            return;
        }
        // These are for the present world alone, and the other follows it to wherever they lead.
        if matches!(command, Command::Send(Request::Undo | Request::Redo)) {
            self.is_partner_following = true;
            return self.editor_mut().apply_alone(command);
        }
        let (lead, present) = (self.lead, usize::from(self.is_reversed()));
        let Some(editors) = self.in_step() else { return self.editor_mut().apply_alone(command) };
        // Generations are counted here as the present world has them.
        let leads = if present == 0 { [0, lead] } else { [-lead, 0] };
        let timelines = [0, 1].map(|side| &editors[side].frame().timeline);
        let first = (i128::from(timelines[0].first) - leads[0]).max(i128::from(timelines[1].first) - leads[1]);
        let last = (i128::from(timelines[0].last) - leads[0]).min(i128::from(timelines[1].last) - leads[1]);
        let now = i128::from(editors[present].frame().generation);
        let go = |request: fn(u64) -> Request, generation: i128| {
            leads.map(|lead| Command::Send(request((generation.max(first) + lead).clamp(0, u64::MAX.into()) as u64)))
        };
        let both = |command: Command| [command.clone(), command];
        let pause = both(Command::Send(Request::Pause));
        let (commands, left) = match command {
            Command::ToggleRun if editors.iter().any(|editor| editor.is_running()) => (pause, 0),
            Command::ToggleRun | Command::Start => (pause, limit.unwrap_or(u64::MAX)),
            Command::Stride => (pause, stride),
            // Each going to its own start brings together two that are apart.
            Command::Send(Request::Reset) if now <= first || lead != 0 => (both(command), 0),
            Command::Send(Request::StepBack) if now <= first => {
                return self.editor_mut().remark("One of the two is at its last edit, so they go back no further.");
            }
            Command::Send(Request::Reset) => (go(Request::GoTo, first), 0),
            Command::Send(Request::GoTo(generation)) => (go(Request::GoTo, generation.into()), 0),
            Command::Send(Request::Seek(generation)) => (go(Request::Seek, last.min(generation.into())), 0),
            command => (both(command), 0),
        };
        for (editor, command) in editors.into_iter().zip(commands) {
            editor.apply_alone(command);
        }
        self.run = (left > 0).then(|| JointRun {
            left,
            step: None,
            is_broken_off: false,
            pictures: [None, None],
            waiting: Vec::new(),
        });
    }

    fn follow_or_note_lead(&mut self) {
        let (lead, is_reversed, follows) = (self.lead, self.is_reversed(), self.is_partner_following);
        let Some([first, second]) = self.in_step() else { return self.is_partner_following = false };
        if !is_still(first) || !is_still(second) {
            return;
        }
        let now = i128::from(second.frame().generation) - i128::from(first.frame().generation);
        if follows && now != lead {
            let (partner, by) = if is_reversed { (first, now - lead) } else { (second, lead - now) };
            let generation = (i128::from(partner.frame().generation) + by).clamp(0, u64::MAX.into()) as u64;
            partner.apply_alone(Command::Send(Request::Seek(generation)));
            partner.apply_alone(Command::EndSeek);
        } else {
            self.lead = now;
        }
        self.is_partner_following = false;
    }

    /// Sends out the next step if it is due, and tells the editors how they are paired.
    pub(super) fn keep_in_step(&mut self) {
        let speed = self.editor().speed.speed();
        self.follow_or_note_lead();
        if let Some(mut run) = self.run.take() {
            if self.in_step().is_some_and(|editors| run.go_on(editors, speed.interval, speed.stride)) {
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
        for editor in self.in_step().into_iter().flatten() {
            editor.pairing = pairing;
        }
    }

    /// When `send` should be called again, even if no session has answered by then.
    pub fn due(&self) -> Option<Instant> {
        if self.is_quitting() {
            return Some(Instant::now() + QUIET_QUITTING);
        }
        let (_, last) = self.run.as_ref()?.step?;
        let times = [last + self.editor().speed.speed().interval, last + PATIENCE];
        times.into_iter().filter(|&time| time > Instant::now()).min()
    }

    /// The pictures of the present tab's world and its partner's. Those of a joint run are of the same step.
    pub fn pictures(&mut self) -> Option<[Option<Arc<Picture>>; 2]> {
        let newest = self.pair()?.map(|editor| editor.frame().picture.clone());
        let Some(JointRun { step: Some((ends, since)), pictures, .. }) = &self.run else { return Some(newest) };
        let (mut ends, mut held) = (*ends, pictures.clone());
        if self.is_reversed() {
            ends.reverse();
            held.reverse();
        }
        let is_whole = newest.iter().zip(ends).all(|(picture, end)| shows(picture.as_deref(), end));
        Some(if is_whole || since.elapsed() > PATIENCE { newest } else { held })
    }
}

fn is_still(editor: &Editor) -> bool {
    editor.is_idle() && !editor.frame().is_running
}

fn shows(picture: Option<&Picture>, generation: u64) -> bool {
    picture.is_some_and(|picture| picture.generation == generation)
}

impl JointRun {
    /// Says whether it goes on.
    fn go_on(&mut self, editors: [&mut Editor; 2], interval: Duration, stride: u64) -> bool {
        let now = Instant::now();
        let generations = editors.each_ref().map(|editor| editor.frame().generation);
        let (ends, last) = self.step.unwrap_or((generations, now));
        if !editors.iter().all(|editor| is_still(editor)) {
            if self.left == 0 && now > last + PATIENCE && !std::mem::replace(&mut self.is_broken_off, true) {
                for editor in editors {
                    editor.apply_alone(Command::Send(Request::Pause));
                }
            }
            return true;
        }
        // The one that has come further goes back, so that both have gone equally far.
        let short = ends[0].saturating_sub(generations[0]).max(ends[1].saturating_sub(generations[1]));
        if self.is_broken_off {
            for (editor, end) in editors.into_iter().zip(ends) {
                editor.apply_alone(Command::Send(Request::Seek(end.saturating_sub(short))));
                editor.apply_alone(Command::EndSeek);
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
        let ends = generations.map(|generation| generation.saturating_add(length));
        self.pictures = editors.each_ref().map(|editor| editor.frame().picture.clone());
        for (editor, end) in editors.into_iter().zip(ends) {
            // Only the first step is one to undo, and that takes back the whole run.
            editor.session.send(if self.step.is_none() { Request::GoTo(end) } else { Request::Play(Some(end)) });
        }
        let due = if keeps_beat { last + interval * steps } else { now };
        (self.left, self.step) = (if ends == generations { 0 } else { self.left - length }, Some((ends, due)));
        true
    }
}
