//! Work that the panels start, and that must not hold up a frame.

use crate::platform::threads::{Job, Receiver, channel};

pub struct Background<T>(Receiver<T>);

impl<T: Send + 'static> Background<T> {
    /// Has the window drawn again when `work` is done. If it cannot be started, there is never a result.
    pub fn start(context: &egui::Context, work: impl AsyncFnOnce() -> T + Send + 'static) -> Self {
        let (sender, receiver) = channel();
        let context = context.clone();
        _ = Job::start("background", async move || {
            _ = sender.send(work().await);
            context.request_repaint();
        });
        Self(receiver)
    }

    /// The result, once.
    pub fn take(&mut self) -> Option<T> {
        self.0.try_receive()
    }
}
