//! Work that the panels start, and that must not hold up a frame.

use std::io;

use teralife_core::platform::threads::{Job, Receiver, channel};

pub struct Background<T> {
    result: Receiver<T>,
    /// Why the work could not be started.
    refusal: Option<io::Error>,
}

impl<T: Send + 'static> Background<T> {
    /// Has the window drawn again when `work` is done.
    pub fn start(context: &egui::Context, work: impl AsyncFnOnce() -> T + Send + 'static) -> Self {
        let (sender, result) = channel();
        let context = context.clone();
        let job = Job::start("background", async move || {
            _ = sender.send(work().await);
            context.request_repaint();
        });
        Self { result, refusal: job.err() }
    }

    /// The result, once.
    pub fn take(&mut self) -> Option<io::Result<T>> {
        match self.refusal.take() {
            Some(error) => Some(Err(error)),
            None => self.result.try_receive().map(Ok),
        }
    }
}
