//! What long work answers to: a memory ledger, and whoever is waiting for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::{fmt, io};

use web_time::Instant;

use crate::error::{Error, Result};
use crate::memory::{Claim, Ledger, default_limit};

/// A flag by which another thread, or a signal, asks for work to end early. Its clones are the same flag.
#[derive(Clone, Default)]
pub struct Stop {
    pub flag: Arc<AtomicBool>,
    deadline: Option<Instant>,
    condition: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

impl fmt::Debug for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stop").field("flag", &self.flag).field("deadline", &self.deadline).finish_non_exhaustive()
    }
}

impl Stop {
    /// A flag that also counts as raised while `condition` holds.
    pub fn when(condition: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { condition: Some(Arc::new(condition)), ..Self::default() }
    }

    /// The same flag, which also counts as raised from `deadline` on.
    pub fn until(&self, deadline: Instant) -> Self {
        Self { deadline: Some(self.deadline.map_or(deadline, |own| own.min(deadline))), ..self.clone() }
    }

    pub fn request(&self) {
        self.flag.store(true, Ordering::Relaxed);
    }

    pub fn withdraw(&self) {
        self.flag.store(false, Ordering::Relaxed);
    }

    pub fn is_requested(&self) -> bool {
        self.flag.load(Ordering::Relaxed)
            || self.deadline.is_some_and(|deadline| deadline <= Instant::now())
            || self.condition.as_ref().is_some_and(|condition| condition())
    }
}

/// How far a load, a save or a replay has come. Another thread can watch and cancel it through a clone.
#[derive(Clone, Default)]
pub struct Progress {
    pub cancel: Stop,
    thousandths: Arc<AtomicU32>,
    watcher: Option<Arc<dyn Fn(f32) + Send + Sync>>,
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Progress").field("cancel", &self.cancel).field("share", &self.share()).finish()
    }
}

impl Progress {
    /// Makes one for work that nobody watches, and that gives way to a stop.
    pub fn until(stop: &Stop) -> Self {
        Self { cancel: stop.clone(), ..Self::default() }
    }

    /// Makes one for a watcher that has no clone to look at. It is told the `share` at each new hundredth.
    pub fn watched(watcher: impl Fn(f32) + Send + Sync + 'static) -> Self {
        Self { watcher: Some(Arc::new(watcher)), ..Self::default() }
    }

    fn set(&self, thousandths: u32) {
        let before = self.thousandths.swap(thousandths, Ordering::Relaxed);
        if let Some(watcher) = self.watcher.as_ref().filter(|_| before / 10 != thousandths / 10) {
            watcher(self.share());
        }
    }

    /// Fails with `Error::Interrupted` if the work is no longer wanted.
    pub fn report(&self, done: u64, total: u64) -> Result<()> {
        self.set((1000.0 * done as f64 / total.max(1) as f64) as u32);
        self.check()
    }

    /// The same for work that cannot tell how far it has come.
    pub fn check(&self) -> Result<()> {
        if self.cancel.is_requested() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// How far it has come, from 0 to 1. Work that has several stages goes through that range in each.
    pub fn share(&self) -> f32 {
        self.thousandths.load(Ordering::Relaxed).min(1000) as f32 / 1000.0
    }

    /// Makes it ready for other work.
    pub fn reset(&self) {
        self.cancel.withdraw();
        self.set(0);
    }
}

/// A world shares one of these with its copies, its history, and the readers and writers of its files.
#[derive(Clone, Debug)]
pub struct Task {
    pub ledger: Ledger,
    pub progress: Progress,
}

impl Task {
    /// Makes one with a limit in bytes, and nobody watching.
    pub fn within(limit: u64) -> Self {
        Self { ledger: Ledger::new(limit), progress: Progress::default() }
    }

    pub fn on_this_machine() -> Self {
        Self { ledger: Ledger::for_host(default_limit()), progress: Progress::default() }
    }

    /// Makes one under the same limit, which is watched and cancelled by itself.
    pub fn beside(&self) -> Self {
        Self { ledger: self.ledger.clone(), progress: Progress::default() }
    }

    pub fn unlimited() -> Self {
        Self::within(u64::MAX)
    }
}

/// A file that is written to memory, within a task's limit and until its stop.
pub struct ClaimedBytes<'a> {
    bytes: Vec<u8>,
    claim: Claim,
    task: &'a Task,
}

impl<'a> ClaimedBytes<'a> {
    pub fn new(task: &'a Task) -> Self {
        Self { bytes: Vec::new(), claim: task.ledger.empty_claim(), task }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// Takes the limit's or the stop's error out of the one that a writer has passed on.
    pub fn cause(error: Error) -> Error {
        match error {
            Error::Io(error) => error.downcast().unwrap_or_else(Error::Io),
            other => other,
        }
    }
}

impl io::Write for ClaimedBytes<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const PIECE: u64 = 1 << 16;
        let length = (self.bytes.len() + bytes.len()) as u64;
        if length > self.claim.bytes() {
            self.task.progress.check().map_err(io::Error::other)?;
            self.claim.resize(length.div_ceil(PIECE), PIECE, "the output").map_err(io::Error::other)?;
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
