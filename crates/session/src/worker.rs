//! Sessions in a browser's worker, which shares no memory with its page.
//!
//! One worker has all the sessions of a page, so that they share a ledger and a GPU as they do on a desktop. The page has
//! a [`WorkerClient`] and the worker a [`WorkerServer`]. Each is given a way to post bytes, and is handed the other's in order.

use std::pin::Pin;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use teralife_core::error::{Error, Result};
use teralife_core::platform::threads::{Job, Receiver, Sender, channel};
use teralife_core::task::Progress;

use super::protocol::News;
use super::thread::SessionThread;
use super::wire::{Post, SessionId, Wire};
use super::{Message, Session, UnsavedEdits};

pub type FutureSession = Pin<Box<dyn Future<Output = Result<Session>>>>;

/// The world that a worker's session starts with.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Beginning {
    Soup,
    Empty,
}

#[derive(Serialize, Deserialize)]
enum ToWorker {
    Open(Beginning),
    Message(Box<Message>),
    /// Asks for `FromWorker::Closed`.
    Close(UnsavedEdits),
    /// The page has let go of the session.
    Gone,
}

#[derive(Serialize, Deserialize)]
enum FromWorker {
    News(News),
    /// See `Progress::share`.
    Share(f32),
    Closed(Result<()>),
}

/// The page's end.
#[derive(Clone)]
pub struct WorkerClient(Arc<Client>);

struct Client {
    wire: Mutex<Wire>,
    /// The session with the id n is in place n.
    listeners: Mutex<Vec<Weak<Mutex<Listener>>>>,
}

struct Listener {
    tell: Box<dyn Fn(News) + Send>,
    share: f32,
    closed: Sender<Result<()>>,
}

impl WorkerClient {
    pub fn new(post: Post) -> Self {
        Self(Arc::new(Client { wire: Wire::new(post).into(), listeners: Mutex::default() }))
    }

    pub(super) fn open(&self, beginning: Beginning, tell: Box<dyn Fn(News) + Send>) -> WorkerSession {
        let (sender, closed) = channel();
        let listener = Arc::new(Mutex::new(Listener { tell, share: 0.0, closed: sender }));
        let id = {
            let mut listeners = self.0.listeners.lock();
            listeners.push(Arc::downgrade(&listener));
            listeners.len() - 1
        };
        let session = WorkerSession { client: self.clone(), id, listener, closed };
        session.post(&ToWorker::Open(beginning));
        session
    }

    /// Takes what the worker has posted.
    pub fn receive(&self, bytes: &[u8]) {
        let (id, message) = self.0.wire.lock().read(bytes);
        if matches!(message, FromWorker::News(News::Ended)) {
            self.0.wire.lock().forget(id);
        }
        let Some(listener) = self.0.listeners.lock()[id].upgrade() else { return };
        let mut listener = listener.lock();
        match message {
            FromWorker::News(news) => (listener.tell)(news),
            FromWorker::Share(share) => listener.share = share,
            FromWorker::Closed(outcome) => _ = listener.closed.send(outcome),
        }
    }
}

/// One of the worker's sessions, as the page holds it.
pub struct WorkerSession {
    client: WorkerClient,
    id: SessionId,
    listener: Arc<Mutex<Listener>>,
    closed: Receiver<Result<()>>,
}

impl WorkerSession {
    fn post(&self, message: &ToWorker) {
        self.client.0.wire.lock().send(self.id, message);
    }

    pub fn send(&self, message: Message) {
        self.post(&ToWorker::Message(message.into()));
    }

    pub fn share(&self) -> f32 {
        self.listener.lock().share
    }

    pub async fn close(mut self, edits: UnsavedEdits) -> Result<()> {
        self.post(&ToWorker::Close(edits));
        self.closed.receive(None).await.unwrap_or(Err(Error::Interrupted))
    }
}

impl Drop for WorkerSession {
    fn drop(&mut self) {
        self.post(&ToWorker::Gone);
    }
}

/// The worker's end.
pub struct WorkerServer {
    wire: Arc<Mutex<Wire>>,
    open: Arc<dyn Fn(Beginning, Progress) -> FutureSession + Send + Sync>,
    sessions: FxHashMap<SessionId, SessionThread>,
}

impl WorkerServer {
    /// `open` must give the session's world that `Progress`.
    pub fn new(post: Post, open: impl Fn(Beginning, Progress) -> FutureSession + Send + Sync + 'static) -> Self {
        Self { wire: Arc::new(Wire::new(post).into()), open: Arc::new(open), sessions: FxHashMap::default() }
    }

    /// Takes what the page has posted.
    pub fn receive(&mut self, bytes: &[u8]) -> Result<()> {
        let (id, message) = self.wire.lock().read(bytes);
        let wire = self.wire.clone();
        let post = move |message: FromWorker| {
            let mut wire = wire.lock();
            wire.send(id, &message);
            if matches!(message, FromWorker::News(News::Ended)) {
                wire.forget(id);
            }
        };
        match message {
            ToWorker::Open(beginning) => {
                let (open, post_share) = (self.open.clone(), post.clone());
                let progress = Progress::watched(move |share| post_share(FromWorker::Share(share)));
                let own = progress.clone();
                let tell = move |news| post(FromWorker::News(news));
                self.sessions
                    .insert(id, SessionThread::spawn(progress, async move || open(beginning, own).await, tell)?);
            }
            ToWorker::Message(message) if let Some(session) = self.sessions.get(&id) => session.send(*message),
            ToWorker::Close(edits) if let Some(session) = self.sessions.remove(&id) => {
                Job::start("closing", async move || post(FromWorker::Closed(session.close(edits).await.map(drop))))?;
            }
            ToWorker::Message(_) | ToWorker::Close(_) | ToWorker::Gone => _ = self.sessions.remove(&id),
        }
        Ok(())
    }
}
