//! Work that the panels start, and that must not hold up a frame.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard};

use teralife_core::platform::threads::Job;

pub struct Background<T>(Arc<Mutex<Option<io::Result<T>>>>);

impl<T: Send + 'static> Background<T> {
    /// Has the window drawn again when `work` is done.
    pub fn start(context: &egui::Context, work: impl AsyncFnOnce() -> T + Send + 'static) -> Self {
        let background = Self(Arc::default());
        let (own, context) = (Self(background.0.clone()), context.clone());
        let job = Job::start("background", async move || {
            let result = work().await;
            *own.result() = Some(Ok(result));
            context.request_repaint();
        });
        if let Err(refusal) = job {
            *background.result() = Some(Err(refusal));
        }
        background
    }

    pub fn awaiting(context: &egui::Context, work: impl Future<Output = T> + Send + 'static) -> Self {
        Self::start(context, async move || work.await)
    }

    fn result(&self) -> MutexGuard<'_, Option<io::Result<T>>> {
        self.0.lock().expect("nothing panics with it")
    }

    /// Whether there is a result to take.
    pub fn is_done(&self) -> bool {
        self.result().is_some()
    }

    /// The result, once.
    pub fn take(&mut self) -> Option<io::Result<T>> {
        self.result().take()
    }
}
