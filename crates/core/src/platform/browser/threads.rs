//! Work that takes turns on one thread, which is the page's or a worker's.

use std::cell::{Cell, OnceCell};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use futures_channel::{mpsc, oneshot};
use futures_lite::{FutureExt, StreamExt};
use rayon::{ThreadPool, ThreadPoolBuilder};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_time::Instant;

use super::host;
use crate::error::Result;

/// Half of a frame at 60 Hz.
const TURN: Duration = Duration::from_millis(8);

thread_local! {
    static POOL: OnceCell<Arc<ThreadPool>> = const { OnceCell::new() };
    static TURN_BEGAN: Cell<Instant> = Cell::new(Instant::now());
}

/// A thread can be in only one pool, so all callers share it.
pub fn pool(_threads: Option<usize>) -> Result<Arc<ThreadPool>> {
    let build = || ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().expect("it starts no thread");
    Ok(POOL.with(|pool| pool.get_or_init(|| Arc::new(build())).clone()))
}

pub fn background_pool(_threads: usize) -> Result<Option<Arc<ThreadPool>>> {
    Ok(None)
}

/// Long work calls this often. If it has had its turn, other tasks and messages get theirs before it goes on.
pub async fn give_way() {
    if TURN_BEGAN.get().elapsed() >= TURN {
        _ = JsFuture::from(host::next_task()).await;
        TURN_BEGAN.set(Instant::now());
    }
}

/// When work that cannot call `give_way` from within should break off to do so.
pub fn end_of_turn() -> Option<Instant> {
    Some(Instant::now() + TURN)
}

/// Does nothing, because a page's tasks have no priorities.
pub fn lower_priority() {}

/// Work that goes on beside its caller, and to its end even if this is dropped.
pub struct Job<T>(oneshot::Receiver<T>, Arc<AtomicBool>);

impl<T: 'static> Job<T> {
    pub fn start(_name: &str, work: impl AsyncFnOnce() -> T + 'static) -> io::Result<Self> {
        let (sender, result) = oneshot::channel();
        let is_finished = Arc::<AtomicBool>::default();
        let job = Self(result, is_finished.clone());
        spawn_local(async move {
            give_way().await;
            _ = sender.send(work().await);
            is_finished.store(true, Ordering::Relaxed);
        });
        Ok(job)
    }

    pub async fn finish(self) -> T {
        self.0.await.expect("a job is never dropped before its end")
    }

    pub fn is_finished(&self) -> bool {
        self.1.load(Ordering::Relaxed)
    }

    /// Works like `finish` for a caller that cannot await. Gives nothing unless the work is finished.
    pub fn outcome(mut self) -> Option<T> {
        self.0.try_recv().ok()?
    }
}

pub struct Sender<T>(mpsc::UnboundedSender<T>);
pub struct Receiver<T>(mpsc::UnboundedReceiver<T>);

impl<T> Clone for Sender<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

pub fn channel<T>() -> (Sender<T>, Receiver<T>) {
    let (sender, receiver) = mpsc::unbounded();
    (Sender(sender), Receiver(receiver))
}

impl<T> Sender<T> {
    pub fn send(&self, message: T) -> Result<(), mpsc::TrySendError<T>> {
        self.0.unbounded_send(message)
    }
}

impl<T> Receiver<T> {
    pub fn try_receive(&mut self) -> Option<T> {
        self.0.try_recv().ok()
    }

    pub async fn receive(&mut self, deadline: Option<Instant>) -> Result<T, RecvTimeoutError> {
        give_way().await;
        let message = async { self.0.next().await.ok_or(RecvTimeoutError::Disconnected) };
        let Some(deadline) = deadline else { return message.await };
        let timeout = async {
            // A timer counts whole milliseconds, and can be early.
            while let Some(left) = deadline.checked_duration_since(Instant::now()).filter(|left| !left.is_zero()) {
                _ = JsFuture::from(host::sleep((1000.0 * left.as_secs_f64()).ceil())).await;
            }
            Err(RecvTimeoutError::Timeout)
        };
        message.or(timeout).await
    }
}

/// Holds a value, and works on it at once.
pub struct Worker<T>(Option<T>);

impl<T> Worker<T> {
    pub fn start(_name: &str, value: T) -> io::Result<Self> {
        Ok(Self(Some(value)))
    }

    /// After an error, the value is gone.
    pub fn run(&mut self, chore: impl FnOnce(&mut T) -> Result<()>) -> Result<()> {
        self.0.as_mut().map_or(Ok(()), chore).inspect_err(|_| self.0 = None)
    }

    /// Gives the value back, unless it is gone.
    pub fn finish(&mut self) -> Result<Option<T>> {
        Ok(self.0.take())
    }
}
