//! A front end's hold on a session that runs elsewhere: on a thread, or in a browser's worker.
//!
//! It numbers the requests, and knows which are still unanswered. The newest update waits in a mailbox until it is taken.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use teralife_core::error::{Result, refuse};
use teralife_core::task::Progress;
use web_time::Instant;

use super::protocol::News;
use super::thread::SessionThread;
use super::worker::WorkerSession;
use super::{
    Activity, Beginning, Frame, Line, Message, Reply, Request, RequestId, Session, UnsavedEdits, Update, WorkerClient,
};

#[derive(Default)]
struct Mailbox {
    update: Option<Update>,
    has_opened: bool,
    has_ended: bool,
}

impl Mailbox {
    /// Gives a new one, and the way to put news into it.
    fn new(wake: impl Fn() + Send + 'static) -> (Arc<Mutex<Self>>, impl Fn(News) + Send + 'static) {
        let mailbox: Arc<Mutex<Self>> = Arc::default();
        (mailbox.clone(), move |news| {
            mailbox.lock().take_in(news);
            wake();
        })
    }

    fn take_in(&mut self, news: News) {
        match news {
            News::Update(mut update) => {
                update.replies.splice(..0, self.update.take().into_iter().flat_map(|missed| missed.replies));
                (self.update, self.has_opened) = (Some(*update), true);
            }
            News::Ended => self.has_ended = true,
        }
    }
}

/// Where the session runs.
enum Home {
    Thread(SessionThread),
    Worker(WorkerSession),
}

pub struct Handle {
    /// It is the one that `receive` took last.
    pub frame: Frame,
    home: Home,
    mailbox: Arc<Mutex<Mailbox>>,
    sent: RequestId,
    answered: RequestId,
    pictured: RequestId,
    /// The unanswered requests that a user waits for, each with the time since when.
    awaited: VecDeque<(RequestId, Activity, Instant)>,
}

/// Work that has kept the user waiting.
#[derive(Clone, Copy)]
pub struct Busy {
    pub activity: Activity,
    pub since: Instant,
    /// How far it has come, from 0 to 1.
    pub share: f32,
}

impl Handle {
    /// Starts a thread that makes a session with `open`, and runs it. `progress` must be its world's.
    /// `wake` is called from that thread whenever there is something to `receive`.
    pub fn spawn(
        progress: Progress,
        open: impl AsyncFnOnce() -> Result<Session> + Send + 'static,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self> {
        let (mailbox, tell) = Mailbox::new(wake);
        Ok(Self::new(Home::Thread(SessionThread::spawn(progress, open, tell)?), mailbox))
    }

    /// Has a worker start a session.
    pub fn in_worker(worker: &WorkerClient, beginning: Beginning, wake: impl Fn() + Send + 'static) -> Self {
        let (mailbox, tell) = Mailbox::new(wake);
        Self::new(Home::Worker(worker.open(beginning, Box::new(tell))), mailbox)
    }

    fn new(home: Home, mailbox: Arc<Mutex<Mailbox>>) -> Self {
        let awaited = VecDeque::from([(1, Activity::Loading, Instant::now())]);
        Self { frame: Frame::default(), home, mailbox, sent: 1, answered: 0, pictured: 0, awaited }
    }

    fn post(&self, message: Message) {
        match &self.home {
            Home::Thread(thread) => thread.send(message),
            Home::Worker(session) => session.send(message),
        }
    }

    /// The number that the next request will get.
    pub fn next_id(&self) -> RequestId {
        self.sent + 1
    }

    /// Gives the number that the request's replies will name.
    pub fn send(&mut self, request: Request) -> RequestId {
        self.sent += 1;
        self.awaited.extend(request.activity().map(|activity| (self.sent, activity, Instant::now())));
        self.post(Message::Request(self.sent, request));
        self.sent
    }

    /// A worker takes no calls.
    pub fn line(&self) -> Line {
        if let Home::Thread(thread) = &self.home { thread.line() } else { Line::default() }
    }

    /// Ends any call that is under way on a `Line`.
    pub fn cancel_call(&self) {
        self.post(Message::Cancel);
    }

    /// Brings `frame` up to date. Gives the replies that came with it, or nothing if it was so already.
    pub fn receive(&mut self) -> Option<Vec<Reply>> {
        let Update { frame, replies, answered, pictured } = self.mailbox.lock().update.take()?;
        (self.frame, self.answered, self.pictured) = (frame, answered, pictured);
        let was_busy = !self.awaited.is_empty();
        self.awaited.retain(|&(id, ..)| id > answered);
        if was_busy && self.awaited.is_empty() {
            // A cancel that came too late must not hit the next request.
            self.post(Message::WithdrawCancel);
        }
        self.post(Message::UpdateTaken);
        Some(replies)
    }

    /// Whether there is more to `receive` than a later frame of a running world.
    pub fn has_news(&self) -> bool {
        self.mailbox.lock().update.as_ref().is_some_and(|update| {
            update.answered > self.answered || !update.replies.is_empty() || !update.frame.is_running
        })
    }

    /// Waits for the session to open, or to fail to, and says whether it has. There is then a frame to `receive`.
    pub fn wait_until_open(&self, longest: Duration) -> bool {
        self.wait_until(longest, |mailbox| mailbox.has_opened || mailbox.has_ended)
    }

    /// Waits until there is a frame to `receive` that answers every request.
    pub fn wait_for_answers(&self, longest: Duration) {
        self.wait_until(longest, |mailbox| mailbox.update.as_ref().is_some_and(|update| update.answered == self.sent));
    }

    fn wait_until(&self, longest: Duration, holds: impl Fn(&Mailbox) -> bool) -> bool {
        let deadline = Instant::now() + longest;
        while !holds(&self.mailbox.lock()) {
            if Instant::now() >= deadline {
                return false;
            }
            std::thread::sleep(Duration::from_micros(500));
        }
        true
    }

    /// Whether `frame` is of a world yet.
    pub fn is_open(&self) -> bool {
        self.answered > 0
    }

    /// Whether `frame` shows the outcome of every request that was sent.
    pub fn has_answered(&self) -> bool {
        self.answered == self.sent
    }

    /// Whether the picture in `frame` was made after this request.
    pub fn is_pictured(&self, request: RequestId) -> bool {
        self.pictured >= request
    }

    pub fn busy(&self) -> Option<Busy> {
        let &(_, activity, since) = self.awaited.front()?;
        let share = match &self.home {
            Home::Thread(thread) => thread.progress.share(),
            Home::Worker(session) => session.share(),
        };
        Some(Busy { activity, since, share })
    }

    /// Cancels what `busy` tells of, if it can be.
    pub fn cancel(&self) {
        if self.busy().is_some_and(|busy| busy.activity.can_be_cancelled()) {
            self.post(Message::Cancel);
        }
    }

    /// Whether the session has ended by itself, which means that it failed.
    pub fn has_ended(&self) -> bool {
        self.mailbox.lock().has_ended
    }

    /// Waits until the requests that were sent have been carried out, and gives the session back.
    pub async fn finish(self) -> Result<Session> {
        let Home::Thread(thread) = self.home else { refuse!("a worker's session cannot leave it") };
        thread.finish().await
    }

    /// The same with `Session::close`. A worker's session stays there.
    pub async fn close(self, edits: UnsavedEdits) -> Result<Option<Session>> {
        match self.home {
            Home::Thread(thread) => thread.close(edits).await.map(Some),
            Home::Worker(session) => session.close(edits).await.map(|()| None),
        }
    }
}
