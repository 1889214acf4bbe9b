//! Running one of Golly's Python scripts, whose layers are the tabs.
//!
//! While it runs, the user can look around and stop it, and can change no world and no tab. So the script always knows
//! what there is.

mod messages;
mod process;
mod telling;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::mpsc::TryRecvError;
use std::time::Duration;

pub use messages::{Chooser, Prompt};
use serde_json::json;
use teralife_core::error::{Result, refuse};
use teralife_core::platform::IS_BROWSER;
use teralife_render::view::Camera;
use teralife_session::{Area, Request, script_folders};
use web_time::Instant;

use self::messages::{Ask, ToScript};
use self::process::{ForWindow, MOST_WAITING, Process, Replier, TELLING_PERIOD};
use super::{Arrangement, Tabs};
use crate::editor::{Editor, Weight};

/// After a stop, a call gets this long to end by itself, and the script that long.
const CALL_GRACE: Duration = Duration::from_millis(100);
const SCRIPT_GRACE: Duration = Duration::from_secs(2);
/// Its process is looked at this often, as it may be killed while its pipe is not being read.
const WATCH_PERIOD: Duration = Duration::from_secs(1);
/// Events beyond this many are dropped, if the script has stopped taking them.
const MOST_EVENTS: usize = 1024;
const CLIPBOARD_SCRIPT: &str = "clipboard.py";
const NO_LUA: &str = "Teralife runs Golly's Python scripts, and not its Lua ones.";

pub struct Script {
    pub name: String,
    /// What it has last shown, and whether as an error.
    pub message: Option<(String, bool)>,
    process: Process,
    /// The question that it waits on.
    asked: Option<(Ask, Replier)>,
    /// The keys that it has handed back.
    keys: Vec<String>,
    /// The worlds of the tabs that it has added.
    added: Vec<u64>,
    /// The view that the newest of those is to have.
    inherited: Option<Camera>,
    /// The worlds of the tabs, and how they were shown, before it ran.
    found: (Vec<u64>, Arrangement),
    traceback: Option<String>,
    told_at: Instant,
    stopped_at: Option<Instant>,
    exit: Option<(ExitStatus, Instant)>,
    is_pipe_closed: bool,
    /// Whether the sessions have been told that it is over.
    has_ended: bool,
}

impl Script {
    pub fn prompt(&self) -> Option<&Prompt> {
        if let Some((Ask::Prompt(prompt), _)) = &self.asked { Some(prompt) } else { None }
    }

    pub fn wants_clipboard(&self) -> bool {
        matches!(self.asked, Some((Ask::Clipboard(()), _)))
    }

    /// Answers its prompt, or its question for the clipboard.
    pub fn answer(&mut self, answer: impl Into<serde_json::Value>) {
        if let Some((_, replier)) = self.asked.take() {
            _ = replier.send(ToScript::Done(answer.into()));
        }
    }

    pub fn takes_events(&self) -> bool {
        self.process.board.lock().events.is_some()
    }

    /// It is in the words of Golly's `getevent`.
    pub fn give_event(&self, event: String) {
        if let Some(events) = self.process.board.lock().events.as_mut().filter(|events| events.len() < MOST_EVENTS) {
            events.push_back(event);
        }
    }

    pub fn take_keys(&mut self) -> Vec<String> {
        std::mem::take(&mut self.keys)
    }

    /// The first time, it may tidy up.
    pub fn stop(&mut self) {
        if self.stopped_at.is_some() {
            _ = self.process.child.kill();
        }
        self.stopped_at.get_or_insert_with(Instant::now);
        // A question that is dropped is answered with the stop.
        self.process.board.lock().is_stopped = self.asked.take().is_none();
    }

    pub(super) fn due(&self) -> Instant {
        let is_ending = self.stopped_at.is_some() || self.exit.is_some() || self.is_pipe_closed;
        Instant::now()
            + match () {
                () if is_ending => CALL_GRACE / 2,
                () if self.told_at.elapsed() < TELLING_PERIOD => TELLING_PERIOD,
                () => WATCH_PERIOD,
            }
    }

    /// Says whether nothing more can come from it.
    fn watch(&mut self) -> bool {
        if self.stopped_at.is_some_and(|since| since.elapsed() >= SCRIPT_GRACE) {
            _ = self.process.child.kill();
        }
        if self.exit.is_none() {
            self.exit = self.process.child.try_wait().ok().flatten().map(|status| (status, Instant::now()));
        }
        // A process that it has started may hold its pipe open.
        self.exit.is_some_and(|(_, since)| self.is_pipe_closed || since.elapsed() >= WATCH_PERIOD / 2)
    }

    /// The world whose call nobody wants any more.
    fn overdue_call(&self) -> Option<u64> {
        let board = self.process.board.lock();
        let is_unheard = board.is_stopped && self.stopped_at.is_some_and(|since| since.elapsed() >= CALL_GRACE);
        board.called.filter(|_| is_unheard || self.exit.is_some())
    }

    fn last_word(&self) -> Option<(Weight, String)> {
        Some(match (&self.message, self.exit) {
            _ if self.traceback.is_some() => return None,
            _ if self.stopped_at.is_some() => (Weight::Remark, format!("{} was stopped.", self.name)),
            (Some((text, true)), _) => (Weight::Error, text.clone()),
            (_, Some((status, _))) if !status.success() => (
                Weight::Error,
                format!("{} broke off, with {status}. Undo takes back any change that it has made.", self.name),
            ),
            (Some((text, false)), _) => (Weight::Notice, text.clone()),
            (None, _) => return None,
        })
    }
}

impl Tabs {
    /// The text gets a file, so that it can be run again, and a traceback can quote it.
    pub(super) fn start_text(&mut self, text: &str) -> Result<()> {
        if text.lines().any(|line| line.trim_start().starts_with("local ") && line.contains("golly()")) {
            refuse!("{NO_LUA}");
        }
        let Some(data_folder) = self.data_folder() else {
            refuse!("There is no data folder in which to keep the script.")
        };
        let folder = data_folder.join("scripts");
        std::fs::create_dir_all(&folder)?;
        std::fs::write(folder.join(CLIPBOARD_SCRIPT), text)?;
        self.start_script(folder.join(CLIPBOARD_SCRIPT))
    }

    pub(super) fn start_script(&mut self, path: PathBuf) -> Result<()> {
        if IS_BROWSER {
            refuse!("A page cannot run Python. Scripts need the program on a desktop.");
        }
        check_script(&path)?;
        let process = Process::start(&path, self.shared.wake.clone())?;
        self.editor().prefer(|preferences| preferences.remember_script(&path));
        self.editor_mut().tools.floating = None;
        self.run = None;
        self.shared.runs_script.set(true);
        self.script = Some(Script {
            name: path.file_name().unwrap_or_default().to_string_lossy().into(),
            message: None,
            process,
            asked: None,
            keys: Vec::new(),
            added: Vec::new(),
            inherited: None,
            found: (self.tabs.iter().map(|tab| tab.world).collect(), self.arrangement),
            traceback: None,
            told_at: Instant::now(),
            stopped_at: None,
            exit: None,
            is_pipe_closed: false,
            has_ended: false,
        });
        Ok(())
    }

    /// Does what the script has asked for since the last frame.
    pub(super) fn serve_script(&mut self) {
        let Some(mut script) = self.script.take().filter(|_| !IS_BROWSER) else { return };
        if !script.has_ended {
            if let Err(error) = self.take_messages(&mut script) {
                script.stop();
                self.editor_mut().report(&error);
            }
            script.process.board.lock().look = self.look();
            let is_over = script.watch();
            if let Some(editor) = script.overdue_call().and_then(|world| self.editor_of(world)) {
                editor.session.cancel_call();
            } else if is_over {
                self.release_worlds(&mut script, &Request::EndCalls);
            }
        }
        // The frames that are on their way are still the script's doing.
        if !script.has_ended || !self.editors().all(|editor| editor.session.has_answered()) {
            self.script = Some(script);
            return;
        }
        self.shared.runs_script.set(false);
        // A script that has only visited the tabs leaves the same two together.
        let (worlds, found) = &script.found;
        if self.tabs.iter().map(|tab| &tab.world).eq(worlds) && self.arrangement.current == found.current {
            self.arrangement.previous = found.previous;
        }
        if let Some((weight, text)) = script.last_word() {
            self.editor_mut().quote(weight, &text);
        }
        self.traceback = script.traceback;
    }

    /// Ends any script at once, as the window is closing.
    pub(super) fn kill_script(&mut self) {
        if let Some(mut script) = self.script.take() {
            let called = script.process.board.lock().called;
            if let Some(editor) = called.and_then(|world| self.editor_of(world)) {
                editor.session.cancel_call();
            }
            self.release_worlds(&mut script, &Request::BreakOffCalls);
            self.shared.runs_script.set(false);
        }
    }

    fn release_worlds(&mut self, script: &mut Script, request: &Request) {
        let lines = std::mem::take(&mut script.process.board.lock().lines);
        for world in lines.into_keys() {
            if let Some(editor) = self.editor_of(world) {
                editor.session.send(request.clone());
            }
        }
        (script.has_ended, script.asked) = (true, None);
    }

    fn editor_of(&mut self, world: u64) -> Option<&mut Editor> {
        self.tabs.iter_mut().filter(|tab| tab.world == world).find_map(|tab| tab.editor_mut())
    }

    fn take_messages(&mut self, script: &mut Script) -> Result<()> {
        for _ in 0..=MOST_WAITING {
            self.try_answering(script)?;
            match script.process.inbox.try_recv() {
                Ok(ForWindow::Tell(tell)) => {
                    script.told_at = Instant::now();
                    self.take_tell(script, tell)?;
                }
                // It was on its way when the user stopped the script. Dropping it answers it with the stop.
                Ok(ForWindow::Ask(..)) if std::mem::take(&mut script.process.board.lock().is_stopped) => {}
                Ok(ForWindow::Ask(ask, replier)) => script.asked = Some((ask, replier)),
                Err(end) => {
                    script.is_pipe_closed = end == TryRecvError::Disconnected;
                    return Ok(());
                }
            }
        }
        (self.shared.wake)();
        Ok(())
    }

    /// The panels answer prompts, and questions for the clipboard.
    fn try_answering(&mut self, script: &mut Script) -> Result<()> {
        let answer = match script.asked {
            Some((Ask::Begin(()), _)) => {
                let names: Vec<String> = self.labels().into_iter().map(|label| label.name).collect();
                json!({ "names": names, "current": self.arrangement.current, "folders": script_folders() })
            }
            Some((Ask::Attach(place), _)) => {
                self.show(place)?;
                // A tab from an earlier run is first on its way to the generation that it had.
                if !self.editor().is_open() || !self.editor().is_idle() || self.editor().frame().journey.is_some() {
                    return Ok(());
                }
                let (world, editor) = (self.tabs[self.arrangement.current].world, self.editor_mut());
                editor.remember_view();
                if let Some(camera) = script.inherited.take() {
                    editor.look_like(camera);
                }
                editor.session.send(Request::BeginCalls);
                script.process.board.lock().lines.insert(world, editor.session.line().into());
                let selection = editor.selection.map_or(json!([]), |area| json!(Area::from(area)));
                json!({ "number": world, "selection": selection, "stride": editor.speed.stride })
            }
            // The state to draw in comes back in a frame.
            Some((Ask::Look(()), _)) if self.editor().session.has_answered() => json!(self.look()),
            _ => return Ok(()),
        };
        script.process.board.lock().look = self.look();
        script.answer(answer);
        Ok(())
    }
}

fn check_script(path: &Path) -> Result<()> {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("lua")) {
        refuse!("{NO_LUA}");
    }
    if !path.is_file() {
        refuse!("There is no script {}.", path.display());
    }
    Ok(())
}
