//! A session on a thread of its own, so that nothing it does holds up the user's input. In a browser's worker, that
//! thread is a task.
//!
//! A new picture is made only when the last has been taken, so a slow screen costs the world no time.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Weak};
use std::time::Duration;

use teralife_core::error::{Error, Result, refuse};
use teralife_core::platform::threads::{Job, Receiver, Sender, channel, lower_priority};
use teralife_core::task::{Progress, Stop};
use web_time::Instant;

use super::protocol::News;
use super::{
    Answer, Call, Event, FrontEnd, Message, Picture, Reply, Request, RequestId, Session, Turn, UnsavedEdits, Update,
};

/// A batch takes twice as long as a picture, within these bounds.
const SHORTEST_BATCH: Duration = Duration::from_millis(12);
const LONGEST_BATCH: Duration = Duration::from_millis(250);
/// Answers wait for a picture only if it takes less than this.
const QUICK_PICTURE: Duration = Duration::from_millis(30);
/// A running world's overview is made at most this often, and in at most one part in this many of the time.
const OVERVIEW_PERIOD: Duration = Duration::from_millis(500);
const OVERVIEW_REST: u32 = 20;
/// After this long without a request, the user is looking at the picture.
const REST: Duration = Duration::from_millis(200);
/// See `spin_for`.
const SPINNING: Duration = Duration::from_micros(200);

pub struct SessionThread {
    messages: Arc<Sender<Message>>,
    stop: Stop,
    pub progress: Progress,
    job: Job<Result<Session>>,
}

impl SessionThread {
    /// Makes a session with `open`, and runs it. `progress` must be its world's. `tell` is called from the new thread.
    pub fn spawn(
        progress: Progress,
        open: impl AsyncFnOnce() -> Result<Session> + Send + 'static,
        tell: impl Fn(News) + Send + 'static,
    ) -> Result<Self> {
        let (messages, receiver) = channel();
        let stop = Stop::default();
        let mut side = SessionSide::new(receiver, Box::new(tell));
        let batch_stop = stop.clone();
        let job = Job::start("session", async move || {
            lower_priority();
            let mut session = Session { stop: batch_stop, ..open().await? };
            session.world.task().progress.reset();
            side.post(&mut session);
            session.run(&mut side).await?;
            Ok(session)
        })?;
        Ok(Self { messages: messages.into(), stop, progress, job })
    }

    /// If the thread has ended, the message is lost, and `finish` says why.
    pub fn send(&self, message: Message) {
        match message {
            Message::Cancel => self.progress.cancel.request(),
            Message::WithdrawCancel => self.progress.cancel.withdraw(),
            Message::Request(..) => {
                _ = self.messages.send(message);
                self.stop.request();
            }
            Message::UpdateTaken | Message::Call(..) => _ = self.messages.send(message),
        }
    }

    pub fn line(&self) -> Line {
        Line(Arc::downgrade(&self.messages))
    }

    /// Waits until the requests that were sent have been carried out, and gives the session back.
    pub async fn finish(self) -> Result<Session> {
        drop(self.messages);
        self.stop.request();
        self.job.finish().await
    }

    pub async fn close(self, edits: UnsavedEdits) -> Result<Session> {
        let mut session = self.finish().await?;
        session.close(edits).await.map(|()| session)
    }
}

/// The way by which another thread makes a script's calls. It does not keep the session from ending.
#[derive(Default)]
pub struct Line(Weak<Sender<Message>>);

impl Line {
    pub fn call(&self, call: Call) -> Result<Answer> {
        let (caller, answer) = mpsc::channel();
        let message = Message::Call(call, caller);
        match self.0.upgrade() {
            Some(messages) => _ = messages.send(message),
            None => drop(message),
        }
        let answer = spin_for(|| answer.try_recv().ok()).or_else(|| answer.recv().ok());
        answer.unwrap_or_else(|| refuse!("the layer's world has been closed"))
    }
}

/// Waking a thread takes many times as long as a small call does, so between calls neither side sleeps at once.
pub fn spin_for<T>(mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + SPINNING;
    loop {
        match look() {
            None if Instant::now() < deadline => std::thread::yield_now(),
            found => return found,
        }
    }
}

struct SessionSide {
    messages: Receiver<Message>,
    /// A message that was taken from the channel to see whether there is one.
    next: Option<Message>,
    tell: Box<dyn Fn(News) + Send>,
    /// The replies that have yet to be posted.
    replies: Vec<Reply>,
    /// The request of this turn, if it has one.
    current: Option<RequestId>,
    /// The script that waits for this turn, if one does.
    caller: Option<mpsc::Sender<Result<Answer>>>,
    /// These are the last request that was begun, the last that an update has told of, and the last before the picture.
    begun: RequestId,
    posted: RequestId,
    pictured: RequestId,
    was_running: bool,
    picture: Option<Arc<Picture>>,
    picture_time: Duration,
    wants_picture: bool,
    /// While the world runs, the overview waits until then.
    next_overview: Instant,
    /// When the view will have rested long enough for its trails to be mended.
    mending: Option<Instant>,
}

impl SessionSide {
    fn new(messages: Receiver<Message>, tell: Box<dyn Fn(News) + Send>) -> Self {
        Self {
            messages,
            next: None,
            tell,
            replies: Vec::new(),
            current: Some(1),
            caller: None,
            begun: 1,
            posted: 0,
            pictured: 0,
            was_running: false,
            picture: None,
            picture_time: Duration::ZERO,
            wants_picture: true,
            next_overview: Instant::now(),
            mending: None,
        }
    }

    /// The first events after a request has been carried out are its own.
    fn take_events(&mut self, session: &mut Session) {
        let to = self.current.take();
        self.replies.extend(session.events.drain(..).map(|event| Reply { to, event }));
    }

    fn post(&mut self, session: &mut Session) {
        self.take_events(session);
        let frame = session.frame(self.picture.clone());
        self.posted = self.begun;
        self.was_running = frame.is_running;
        let replies = std::mem::take(&mut self.replies);
        (self.tell)(News::Update(Update { frame, replies, answered: self.begun, pictured: self.pictured }.into()));
    }

    /// Whether there is something to tell that must not wait until a picture is wanted.
    fn has_news(&self, session: &Session) -> bool {
        self.posted < self.begun
            || !self.replies.is_empty()
            || !session.events.is_empty()
            || self.was_running != session.playback.is_running()
    }

    async fn take_picture(&mut self, session: &mut Session) {
        let started = Instant::now();
        let outcome = session.picture().await.map(|picture| self.picture = picture.map(Arc::new));
        report(session, outcome).await;
        self.picture_time = started.elapsed();
        session.playback.batch_time = (2 * self.picture_time).clamp(SHORTEST_BATCH, LONGEST_BATCH);
        self.pictured = self.begun;
        self.wants_picture = false;
    }

    async fn update_overview(&mut self, session: &mut Session) {
        let started = Instant::now();
        let is_due = !session.playback.is_running() || started >= self.next_overview;
        let Some(picture) = self.picture.as_ref().filter(|_| is_due) else { return };
        match session.update_overview(picture.viewport).await {
            Ok(true) => self.post(session),
            Ok(false) => {}
            Err(error) => report(session, Err(error)).await,
        }
        self.next_overview = started + OVERVIEW_PERIOD.max(OVERVIEW_REST * started.elapsed());
    }
}

/// Tells the front end of an error, unless the session can recover from it.
async fn report(session: &mut Session, outcome: Result<()>) {
    if let Err(error) = outcome
        && let Err(error) = session.recover(error).await
    {
        session.events.push(Event::Failed(error));
    }
}

async fn answer_of(session: &mut Session, outcome: Result<()>) -> Result<Answer> {
    match (outcome, session.events.pop_if(|event| matches!(event, Event::Answer(_)))) {
        (_, Some(Event::Answer(answer))) => Ok(answer),
        (Err(error @ Error::Gpu(_)), _) => {
            report(session, Err(error)).await;
            refuse!("the GPU failed during this call")
        }
        (outcome, _) => outcome.and(Err(Error::Interrupted)),
    }
}

impl FrontEnd for SessionSide {
    async fn next_turn(&mut self, session: &Session) -> Turn {
        session.stop.withdraw();
        if self.next.is_none() && session.caller.is_some() {
            self.next = spin_for(|| self.messages.try_receive());
        }
        let message = match self.next.take() {
            Some(message) => Ok(message),
            None => self.messages.receive(session.playback.due().or(self.mending)).await,
        };
        match message {
            Ok(Message::Request(id, request)) => {
                (self.begun, self.current, self.mending) = (id, Some(id), None);
                Turn::Request(request)
            }
            Ok(Message::Call(call, caller)) => {
                self.caller = Some(caller);
                Turn::Request(Request::Call(call))
            }
            Ok(Message::UpdateTaken) => {
                self.wants_picture = true;
                Turn::Pass
            }
            Err(RecvTimeoutError::Timeout) if session.playback.is_running() => Turn::Batch,
            Ok(Message::Cancel | Message::WithdrawCancel) | Err(RecvTimeoutError::Timeout) => Turn::Pass,
            Err(RecvTimeoutError::Disconnected) => Turn::End,
        }
    }

    async fn after_turn(&mut self, session: &mut Session, outcome: Result<()>) -> Result<()> {
        if self.posted < self.begun || self.caller.is_some() {
            session.world.task().progress.reset();
        }
        match self.caller.take() {
            Some(caller) => _ = caller.send(answer_of(session, outcome).await),
            None => report(session, outcome).await,
        }
        self.take_events(session);
        if self.mending.take_if(|due| Instant::now() >= *due).is_some() && session.has_torn_trails() {
            session.mend_trails().await;
        }
        // Requests that have piled up get one picture between them.
        self.next = self.messages.try_receive();
        let is_last = self.next.is_none();
        let makes_picture = is_last && self.wants_picture && session.is_picture_stale;
        // News goes ahead of a slow picture, so that the user sees an answer. With a quick one it saves a frame to wait.
        let news_can_wait = makes_picture && self.picture_time < QUICK_PICTURE;
        if self.has_news(session) && !news_can_wait {
            self.post(session);
        }
        if makes_picture {
            self.take_picture(session).await;
            self.post(session);
            self.update_overview(session).await;
        }
        if is_last {
            // A cancel is aimed at the user's request, so an interrupted copy is no error.
            let outcome = session.secure_edits().await;
            report(
                session,
                outcome.or_else(|error| if matches!(error, Error::Interrupted) { Ok(()) } else { Err(error) }),
            )
            .await;
        }
        if self.has_news(session) {
            self.post(session);
        }
        self.mending = self.mending.or(Some(Instant::now() + REST)).filter(|_| session.has_torn_trails());
        Ok(())
    }
}

/// However the thread ends, the front end hears of it.
impl Drop for SessionSide {
    fn drop(&mut self) {
        (self.tell)(News::Ended);
    }
}
