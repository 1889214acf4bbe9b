//! The user's Python, and the thread that speaks with it.
//!
//! That thread takes a script's calls straight to their sessions, and passes on to the window only what concerns that.
//! So a script does not go at the pace of the frames, and one that hangs holds up nothing but the thread.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::time::Duration;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::Serialize;
use tempfile::TempDir;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::platform::threads::Job;
use teralife_session::{Call, Line, from_json};
use web_time::Instant;

use super::messages::{Ask, FromScript, Look, Tell, ToScript};
use crate::editor::Wake;

const USUAL_PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
/// A script that tells the window more than this between two frames has to wait.
pub const MOST_WAITING: usize = 1 << 14;
/// A frame takes time from the script, so its messages cause one only this often.
pub const TELLING_PERIOD: Duration = Duration::from_millis(200);

pub type Replier = Sender<ToScript<serde_json::Value>>;

pub enum ForWindow {
    Tell(Tell),
    Ask(Ask, Replier),
}

/// What the window leaves for the thread.
#[derive(Default)]
pub struct Board {
    pub lines: FxHashMap<u64, Arc<Line>>,
    pub look: Look,
    /// The keys and clicks that the script has yet to take, if it wants any.
    pub events: Option<VecDeque<String>>,
    /// Whether the script has yet to hear that the user has stopped it.
    pub is_stopped: bool,
    /// The world that is in the middle of a call.
    pub called: Option<u64>,
}

pub struct Process {
    pub child: Child,
    pub inbox: Receiver<ForWindow>,
    pub board: Arc<Mutex<Board>>,
    _module: TempDir,
}

impl Process {
    pub fn start(script: &Path, wake: Wake) -> Result<Self> {
        let module = tempfile::Builder::new().prefix("teralife-").tempdir()?;
        std::fs::create_dir(module.path().join("golly"))?;
        for (name, text) in teralife_golly::FILES {
            std::fs::write(module.path().join("golly").join(name), text)?;
        }
        std::fs::write(module.path().join("__main__.py"), "from golly._window import main\nmain()\n")?;

        let python = std::env::var_os("TERALIFE_PYTHON").unwrap_or(USUAL_PYTHON.into());
        let mut command = teralife_core::platform::helper(&python);
        command.arg("-u").arg(module.path()).arg(std::path::absolute(script)?);
        // A script that is killed cannot remove its temporary files, so they go with the module.
        command.env("TERALIFE_TEMPORARY", module.path());
        let mut child = match command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn() {
            Ok(child) => child,
            Err(cause) => refuse!(
                "scripts need Python, and {} does not start: {cause}. Install it, or set TERALIFE_PYTHON to its path",
                python.display()
            ),
        };
        let (window, inbox) = mpsc::sync_channel(MOST_WAITING);
        let pipes = child.stdout.take().zip(child.stdin.take());
        let process = Self { child, inbox, board: Arc::default(), _module: module };
        let relay = Relay { board: process.board.clone(), window, wake: wake.clone(), woken_at: None };
        Job::start("script", async move || {
            // However the pipe ends, the window looks at how the process did.
            _ = pipes.map(|(messages, replies)| relay.serve(messages, replies));
            wake();
        })?;
        Ok(process)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

struct Relay {
    board: Arc<Mutex<Board>>,
    window: SyncSender<ForWindow>,
    wake: Wake,
    woken_at: Option<Instant>,
}

fn reply(pipe: &mut ChildStdin, reply: ToScript<impl Serialize>) -> io::Result<()> {
    let mut line = serde_json::to_vec(&reply)?;
    line.push(b'\n');
    pipe.write_all(&line)
}

impl Relay {
    fn serve(mut self, messages: ChildStdout, mut replies: ChildStdin) -> io::Result<()> {
        let mut messages = BufReader::new(messages);
        loop {
            #[cfg(unix)]
            if messages.buffer().is_empty() {
                teralife_session::spin_for(|| {
                    rustix::io::ioctl_fionread(messages.get_ref()).ok().filter(|&bytes| bytes > 0)
                });
            }
            let Some(line) = (&mut messages).lines().next().transpose()? else { return Ok(()) };
            match from_json(&line) {
                Ok(FromScript::Tell(tell)) => self.pass_on(ForWindow::Tell(tell))?,
                Ok(FromScript::Call(world, call)) => reply(&mut replies, self.call(world, call))?,
                Ok(FromScript::Ask(ask)) => reply(&mut replies, self.ask(ask)?)?,
                // The script is not waiting for a reply to that.
                Err(error) if line.starts_with(r#"{"tell""#) => {
                    self.pass_on(ForWindow::Tell(Tell::Message { text: error.to_string(), is_error: true }))?;
                }
                Err(error) => reply(&mut replies, ToScript::<()>::Failed(error.to_string()))?,
            }
        }
    }

    fn pass_on(&mut self, message: ForWindow) -> io::Result<()> {
        let can_wait =
            matches!(message, ForWindow::Tell(_)) && self.woken_at.is_some_and(|time| time.elapsed() < TELLING_PERIOD);
        self.window.send(message).map_err(|_| io::ErrorKind::BrokenPipe)?;
        if !can_wait {
            self.woken_at = Some(Instant::now());
            (self.wake)();
        }
        Ok(())
    }

    fn call(&self, world: u64, call: Call) -> ToScript<impl Serialize> {
        let mut board = self.board.lock();
        // The script takes the cells that it has set for written, so they must be.
        if !matches!(call, Call::Put(_)) && std::mem::take(&mut board.is_stopped) {
            return ToScript::Stopped;
        }
        let Some(line) = board.lines.get(&world).cloned() else { return ToScript::Stopped };
        board.called = Some(world);
        drop(board);
        let answer = line.call(call);
        let mut board = self.board.lock();
        board.called = None;
        match answer {
            Ok(answer) => ToScript::Done(answer),
            Err(Error::Interrupted) => {
                board.is_stopped = false;
                ToScript::Stopped
            }
            Err(error) => ToScript::Failed(error.to_string()),
        }
    }

    fn ask(&mut self, ask: Ask) -> io::Result<ToScript<serde_json::Value>> {
        let mut board = self.board.lock();
        Ok(match ask {
            _ if std::mem::take(&mut board.is_stopped) => ToScript::Stopped,
            Ask::LastLook(()) => ToScript::Done(serde_json::to_value(&board.look)?),
            Ask::Event(_) => {
                ToScript::Done(board.events.get_or_insert_default().pop_front().unwrap_or_default().into())
            }
            Ask::LeaveEvents(()) => {
                board.events = None;
                ToScript::Done(().into())
            }
            ask => {
                drop(board);
                let (replier, reply) = mpsc::channel();
                self.pass_on(ForWindow::Ask(ask, replier))?;
                reply.recv().unwrap_or(ToScript::Stopped)
            }
        })
    }
}
