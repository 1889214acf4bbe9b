//! Taking commands: at once, or in their turn and after asking about those that would lose something.

use strum::VariantArray;
use teralife_core::geometry::{Point, Rect};
use teralife_format::plain;
use teralife_session::{Export, Request, UnsavedEdits};
use teralife_world::PasteMode;
use web_time::Instant;

use super::link::fragment_of;
use super::shared::Errand;
use super::{Browser, Command, Editor, NOTICEABLE_WAIT, PasteLocation, SpeedSetting, ViewCommand};

pub(super) const SCRIPT_RUNS: &str = "A script is running. Esc stops it.";
const DISCARD: &str = "Discard them";
const REPLACE: &str = "Replace";

/// A command that waits for a yes, because it would lose something.
pub struct Question {
    pub text: String,
    pub yes: &'static str,
    command: Command,
}

impl Question {
    /// Whether saving the world first would do instead.
    pub fn is_about_closing(&self) -> bool {
        self.command == Command::Close && self.yes == DISCARD
    }

    pub fn is_about_replacing(&self) -> bool {
        self.yes == REPLACE
    }
}

impl Editor {
    pub fn apply(&mut self, command: Command) {
        if self.shared.runs_script.get() && !command.changes_no_world() {
            match command {
                Command::Escape => self.errands.push(Errand::StopScript),
                Command::Nudge(way) => self.change_view(ViewCommand::Pan(way)),
                _ => self.remark(SCRIPT_RUNS),
            }
        } else if self.steps_together() && command.moves_in_time() {
            self.errands.push(Errand::Together(command));
        } else {
            self.apply_alone(command);
        }
    }

    pub(super) fn apply_alone(&mut self, command: Command) {
        let is_waiting = self.busy().is_some_and(|busy| busy.since.elapsed() >= NOTICEABLE_WAIT);
        let sets_speed =
            matches!(command, Command::Faster | Command::Slower | Command::SetDelay(_) | Command::SetStride(_));
        if sets_speed && self.plays_script() {
            self.leave_script();
        }
        match command {
            Command::View(command) => self.change_view(command),
            Command::Fit if self.frame().grid.finite_rect().is_some() && !self.has_gollys_habits() => {
                self.fit(self.frame().grid.rect());
            }
            Command::ToggleFollow if self.is_following() => self.view.tracking = None,
            Command::Send(
                request @ (Request::ToggleWater | Request::ToggleIcons | Request::SetTrails(_) | Request::SetLook(..)),
            ) => {
                self.has_own_trails |= matches!(request, Request::SetTrails(_));
                self.session.send(request);
            }
            Command::SetGradient(gradient) => self.soups.gradient = gradient,
            Command::SetSymmetry(symmetry) => {
                self.soups.symmetry = Some(symmetry);
                self.prefer(|preferences| preferences.symmetry = Some(symmetry));
            }
            Command::DismissMessage => self.message = None,
            Command::Faster => self.set_speed(self.speed.faster(self.chosen_stride, self.base_of_steps())),
            Command::Slower => self.set_speed(self.speed.slower(self.base_of_steps())),
            Command::SetDelay(delay_ms) => self.set_speed(SpeedSetting { delay_ms, ..self.speed }),
            Command::SetStride(stride) => {
                self.chosen_stride = stride;
                self.set_speed(SpeedSetting { stride, ..self.speed });
            }
            Command::Rename(name) => self.rename(name),
            Command::SetLimit(limit) => self.limit = limit,
            Command::SetDensity(density) => {
                self.soups.density = density;
                self.prefer(|preferences| preferences.density = Some(density));
            }
            Command::EnterIndex(place) => {
                if let Err(error) = self.browse(|browser| browser.enter(place)) {
                    self.report(&error);
                }
            }
            Command::ListFolders => {
                if let Err(error) = self.browse(|browser| browser.list_own()) {
                    self.report(&error);
                }
            }
            Command::LeaveIndex => self.browse(Browser::go_up),
            Command::RemoveFolder(path) => self.remove_folder(&path),
            Command::SetTool(tool) => self.prefer(|preferences| preferences.hand.take(tool)),
            Command::NextTool => self.apply(Command::SetTool(self.tool().next())),
            Command::SetBrush(brush) => self.prefer(|preferences| preferences.hand.brush = brush),
            Command::SetPasteMode(mode) => self.prefer(|preferences| preferences.paste_mode = mode),
            Command::NextPasteMode => {
                let next = PasteMode::VARIANTS[(self.paste_mode() as usize + 1) % PasteMode::VARIANTS.len()];
                self.apply(Command::SetPasteMode(next));
                // A floating paste has a bar that shows it.
                if self.tools.floating.is_none() {
                    self.remark(&format!("The mode of a paste is {next}."));
                }
            }
            Command::NextPasteLocation => {
                let next =
                    PasteLocation::VARIANTS[(self.paste_location() as usize + 1) % PasteLocation::VARIANTS.len()];
                self.prefer(|preferences| preferences.paste_location = Some(next));
                self.remark(&format!("The pointer holds a paste by its {next}."));
            }
            Command::Escape if self.cancel_gesture() => {}
            Command::Escape if is_waiting => self.cancel(),
            Command::Escape | Command::Send(Request::Undo) if self.tools.floating.is_some() => {
                self.tools.floating = None;
            }
            Command::Escape if self.has_gollys_habits() && self.is_running() => self.apply(Command::ToggleRun),
            Command::Nudge(way) if self.tools.floating.is_some() || self.selection().is_some() => {
                self.apply(Command::Move(way.as_i64vec2()));
            }
            Command::Move(by) if let Some(floating) = &mut self.tools.floating => {
                let within = |cell: Point| cell.clamp(Rect::EVERYWHERE.min, Rect::EVERYWHERE.max);
                (floating.held_at, floating.nudged) = (within(floating.held_at + by), within(floating.nudged + by));
            }
            Command::Nudge(way) => self.change_view(ViewCommand::Pan(way)),
            Command::Reshape(how) if self.tools.floating.is_some() => {
                self.enqueue(Command::Send(Request::ReshapeBuffer(how)));
            }
            Command::Land => {
                if let Some(floating) = self.tools.floating.take() {
                    self.enqueue(Command::PasteAt(floating.held_at, self.paste_mode()));
                }
            }
            Command::PasteText(ref text) if let Some(fragment) = fragment_of(text) => {
                self.enqueue(Command::OpenLink(fragment.into()));
            }
            Command::PasteText(_) => {
                self.float_buffer();
                self.enqueue(command);
                if !self.has_gollys_habits() {
                    self.queue.push_back((Command::FloatToSelection, Instant::now()));
                }
            }
            // The mode shows only while a paste floats, so one from long ago must not decide how these cells go back.
            Command::Cut | Command::Copy if !self.has_gollys_habits() => {
                self.apply(Command::SetPasteMode(PasteMode::Or));
                self.enqueue(command);
            }
            Command::Shrink if self.has_gollys_habits() && self.selection().is_some() => {
                self.enqueue(command);
                self.enqueue(Command::FitSelection);
            }
            Command::ToggleRun if self.is_running() => self.enqueue(Command::Send(Request::Pause)),
            Command::ToggleRun => self.enqueue(Command::Start),
            // Only a world that is back can tell whether it has edits.
            Command::Close if self.reopening.is_none() => {
                self.cancel_what_would_be_lost();
                self.enqueue(command);
            }
            command => self.enqueue(command),
        }
    }

    /// Whether `Command::Escape` has anything to cancel or drop.
    pub fn can_escape(&self) -> bool {
        self.busy().is_some()
            || self.shared.runs_script.get()
            || self.tools.floating.is_some()
            || self.selection().is_some()
            || (self.has_gollys_habits() && self.is_running())
    }

    /// Golly's steps are the powers of a base.
    fn base_of_steps(&self) -> Option<u64> {
        Some(self.chosen_stride).filter(|&base| base > 1 && self.has_gollys_habits())
    }

    pub(super) fn set_speed(&mut self, speed: SpeedSetting) {
        self.speed = speed;
        self.session.send(Request::SetSpeed(speed.speed()));
    }

    /// What was drawn meanwhile is kept. Other commands were given in the hope that the work would be done.
    fn cancel(&mut self) {
        self.session.cancel();
        let waiting = self.queue.len();
        self.queue.retain(|(command, _)| {
            command.is_drawing()
                || matches!(command, Command::NoteSelection | Command::Select(_) | Command::Send(Request::Pause))
        });
        if self.queue.len() < waiting {
            self.tell("What was waiting its turn has not been done.");
        }
    }

    fn enqueue(&mut self, command: Command) {
        use Command::{DragTo, Fit, Paste, Select, Send, Start};
        use Request::{Pause, Redo, Reset, Seek, Step, StepBack, Undo};
        if command.replaces_world() || (command == Command::RandomFill && self.selection().is_none()) {
            self.tools.floating = None;
        }
        match command {
            Start => self.expects_running = Some(true),
            Send(Pause | Step | StepBack | Reset | Undo | Redo) => self.expects_running = Some(false),
            Paste if self.tools.floating.is_none() && self.floats_first() => {
                self.float_buffer();
                self.queue.push_back((Command::FloatToSelection, Instant::now()));
                return self.send();
            }
            Send(Request::SetRule(_) | Request::SetRuleOn(..) | Request::ToggleMarks) => {
                self.view.scripted_colours.clear();
            }
            Paste if self.selection().is_none() => self.float_buffer(),
            // Of a drag, only the end counts.
            Select(_) => _ = self.queue.pop_back_if(|(last, _)| matches!(last, Select(_))),
            DragTo(_) => _ = self.queue.pop_back_if(|(last, _)| matches!(last, DragTo(_))),
            Send(Seek(_)) => {
                self.expects_running = Some(false);
                self.queue.pop_back_if(|(last, _)| matches!(last, Send(Seek(_))));
            }
            _ => {}
        }
        // Drawing and looking around do not make a message out of date.
        if !command.is_drawing() && !matches!(command, Command::NoteSelection | Select(_) | Fit) {
            self.message = None;
        }
        self.queue.push_back((command, Instant::now()));
        self.send();
    }

    /// Whether a paste at the selection must be seen before it is put down.
    fn floats_first(&self) -> bool {
        if self.has_gollys_habits() {
            // Golly's users pick a pattern with any old selection left standing. It has a name, and a copy has none.
            self.frame().buffer.as_ref().is_some_and(|buffer| buffer.header.notes.name.is_some())
        } else {
            // The mode shows only while a paste floats, and it may erase cells.
            self.paste_mode() != PasteMode::Or
        }
    }

    /// Puts a command ahead of all that wait, because it finishes the one before them.
    pub(super) fn do_next(&mut self, command: Command) {
        self.queue.push_front((command, Instant::now()));
    }

    pub(super) fn work_through_queue(&mut self) {
        use Command::{Select, Send, Start};
        while self.question.is_none() {
            let has_answers = self.session.has_answered();
            if has_answers && !self.shared.runs_script.get() {
                self.keep_selection();
            }
            let is_busy = self.session.busy().is_some();
            let can_go = |(command, _): &mut (Command, Instant)| match command {
                // What these mean depends on no answer.
                _ if command.is_drawing() => true,
                Start | Send(Request::Pause) => true,
                // The answer to Select all must not overtake it.
                Command::NoteSelection | Select(_) => !is_busy,
                _ => has_answers,
            };
            let Some((command, _)) = self.queue.pop_front_if(can_go) else { return };
            match self.confirmation(&command) {
                Some((text, yes)) => self.question = Some(Question { text: plain(&text), yes, command }),
                None => self.perform(command),
            }
        }
    }

    pub fn confirm(&mut self, yes: bool) {
        let Some(question) = self.question.take() else { return };
        if yes {
            if question.is_about_closing() {
                self.unsaved_edits = UnsavedEdits::Discard;
            }
            self.perform(question.command);
        }
    }

    /// What a command would lose for good, and the word that agrees to that.
    fn confirmation(&self, command: &Command) -> Option<(String, &'static str)> {
        use Command::{Clear, ClearOutside, Close, DeleteSaved, RandomFill, Recolour, Save, SavePattern, Send};
        let is_sweeping = matches!(
            command,
            RandomFill
                | Clear
                | ClearOutside
                | Recolour
                | Command::ApplyPalette
                | Command::ClearHistory
                | Command::ReplaceState
                | Command::RunScript(_)
                | Command::RunText(_)
                | Send(Request::SetGrid(_) | Request::SetRuleOn(..) | Request::ToggleMarks)
        );
        Some(match command {
            Close if self.frame().has_unsaved_edits => {
                let name = self.closing_label.as_deref().unwrap_or("The world");
                (format!("{name} has edits that are not saved."), DISCARD)
            }
            Close if self.frame().has_other_unsaved_edits => (
                "An earlier world has edits that are not saved. They will be offered at the next start.".into(),
                "Close",
            ),
            Send(Request::DiscardDrafts) => {
                ("The unsaved edits of other worlds will be gone for good.".into(), "Discard")
            }
            Save(path)
                if self.frame().file.as_ref().is_some_and(|file| file.path == *path)
                    && self.frame().has_file_changed() =>
            {
                (format!("{} has changed since this world was read from it or saved there.", path.display()), REPLACE)
            }
            Save(path)
            | Command::ExportSaved(path)
            | Command::FilmScript(path, _)
            | Send(Request::Record(path, _) | Request::Export(Export { path, .. }))
                if path.exists() =>
            {
                (format!("{} exists.", path.display()), REPLACE)
            }
            SavePattern { name, .. } if self.browser().saved.locate(name).is_some() => {
                (format!("A pattern called {name:?} is saved already."), REPLACE)
            }
            DeleteSaved(name) => (format!("{name:?} will be gone for good."), "Delete"),
            _ if (is_sweeping || command.replaces_world()) && !self.frame().fits_history => {
                ("This world is too large for that to be undone.".into(), "Go ahead")
            }
            _ => return None,
        })
    }

    pub(super) fn perform(&mut self, command: Command) {
        match self.request_for(command) {
            Ok(Some(request)) => _ = self.session.send(request),
            Ok(None) => {}
            Err(error) => self.report(&error),
        }
    }
}
