//! Work on other threads.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::Result;

/// By default it has a thread for each core.
pub fn pool(threads: Option<usize>) -> Result<Arc<ThreadPool>> {
    Ok(Arc::new(ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build().map_err(io::Error::other)?))
}

/// Threads that run only on cores which would be idle. With a low priority alone, Linux would count their cores as taken.
#[cfg(target_os = "linux")]
pub fn background_pool(threads: usize) -> Result<Option<Arc<ThreadPool>>> {
    let make_idle = |_| {
        // SAFETY: zeros are valid parameters, and the call only reads them.
        unsafe { libc::sched_setscheduler(0, libc::SCHED_IDLE, &std::mem::zeroed()) };
    };
    let builder = ThreadPoolBuilder::new().num_threads(threads).start_handler(make_idle);
    Ok(Some(Arc::new(builder.build().map_err(io::Error::other)?)))
}

/// See `lower_priority`.
#[cfg(not(target_os = "linux"))]
pub fn background_pool(_threads: usize) -> Result<Option<Arc<ThreadPool>>> {
    Ok(None)
}

/// Long work calls this often, for the sake of a browser. Threads take turns by themselves.
pub async fn give_way() {}

/// When work that cannot call `give_way` from within should break off to do so.
pub fn end_of_turn() -> Option<Instant> {
    None
}

/// Lets other threads go first when every core is busy. The threads that this one starts will wait too.
pub fn lower_priority() {
    // Only Linux keeps a priority for each thread here. The others favour the front window by themselves.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(3);
}

fn join<T>(thread: JoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Work that goes on beside its caller, and to its end even if this is dropped.
pub struct Job<T>(JoinHandle<T>);

impl<T: Send + 'static> Job<T> {
    pub fn start(name: &str, work: impl AsyncFnOnce() -> T + Send + 'static) -> io::Result<Self> {
        thread::Builder::new().name(name.into()).spawn(move || pollster::block_on(work())).map(Self)
    }

    pub async fn finish(self) -> T {
        join(self.0)
    }

    pub fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    /// Works like `finish` for a caller that cannot await. Gives nothing if the work has panicked.
    pub fn outcome(self) -> Option<T> {
        self.0.join().ok()
    }
}

pub type Sender<T> = mpsc::Sender<T>;
pub struct Receiver<T>(mpsc::Receiver<T>);

pub fn channel<T>() -> (Sender<T>, Receiver<T>) {
    let (sender, receiver) = mpsc::channel();
    (sender, Receiver(receiver))
}

impl<T> Receiver<T> {
    pub fn try_receive(&mut self) -> Option<T> {
        self.0.try_recv().ok()
    }

    pub async fn receive(&mut self, deadline: Option<Instant>) -> Result<T, RecvTimeoutError> {
        match deadline {
            Some(deadline) => self.0.recv_timeout(deadline.saturating_duration_since(Instant::now())),
            None => Ok(self.0.recv()?),
        }
    }
}

type Chore<T> = Box<dyn FnOnce(&mut T) -> Result<()> + Send>;

/// Holds a value on another thread, and works on it there while the caller gets the next piece of work ready.
pub struct Worker<T> {
    /// Both are gone once the thread has ended.
    chores: Option<SyncSender<Chore<T>>>,
    thread: Option<JoinHandle<Result<T>>>,
}

impl<T: Send + 'static> Worker<T> {
    pub fn start(name: &str, mut value: T) -> io::Result<Self> {
        let (chores, receiver) = mpsc::sync_channel::<Chore<T>>(0);
        let work = move || {
            for chore in receiver {
                chore(&mut value)?;
            }
            Ok(value)
        };
        Ok(Self { chores: Some(chores), thread: Some(thread::Builder::new().name(name.into()).spawn(work)?) })
    }

    /// An error may be that of an earlier chore. After one, the value is gone.
    pub fn run(&mut self, chore: impl FnOnce(&mut T) -> Result<()> + Send + 'static) -> Result<()> {
        let is_taken = self.chores.as_ref().is_some_and(|chores| chores.send(Box::new(chore)).is_ok());
        if is_taken { Ok(()) } else { self.finish().map(drop) }
    }
}

impl<T> Worker<T> {
    /// Gives the value back, unless it is gone.
    pub fn finish(&mut self) -> Result<Option<T>> {
        self.chores = None;
        self.thread.take().map(join).transpose()
    }
}

/// The value may have a temporary file, which must be gone before the program is.
impl<T> Drop for Worker<T> {
    fn drop(&mut self) {
        _ = self.finish();
    }
}
