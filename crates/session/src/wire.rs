//! The protocol's messages as bytes, between a page and its worker.
//!
//! Two kinds of value are too large to be written out each time. A [`Local`] never leaves its side, and the other gets
//! a ticket for it. A field that is marked [`once`] is written when it changes, and later frames only refer to it.

use std::any::Any;
use std::cell::RefCell;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use teralife_core::rule::Rule;

use super::{Picture, View};

pub type SessionId = usize;
/// Hands bytes to the other end.
pub type Post = Box<dyn Fn(&[u8]) + Send>;

type Value = Arc<dyn Any + Send + Sync>;

/// One end.
pub struct Wire {
    post: Post,
    memory: Memory,
}

#[derive(Default)]
struct Memory {
    /// The values for which the other end has tickets.
    lent: FxHashMap<u64, Value>,
    tickets_given: u64,
    /// The other end's tickets that have been dropped here. They go back with the next message.
    dropped: Arc<Mutex<Vec<u64>>>,
    /// The `once` fields of each session's last frame. Frames go only one way, so both ends have the same lists.
    last_frames: FxHashMap<SessionId, Vec<Value>>,
    /// Those of the message that is being written or read.
    present: Vec<Value>,
}

thread_local! {
    /// Serde has no other way to hand a field some context.
    static MEMORY: RefCell<Memory> = RefCell::default();
}

impl Wire {
    pub fn new(post: Post) -> Self {
        Self { post, memory: Memory::default() }
    }

    pub fn send(&mut self, session: SessionId, message: &impl Serialize) {
        let dropped = std::mem::take(&mut *self.memory.dropped.lock());
        let bytes = self.with_memory(|| postcard::to_stdvec(&(session, dropped, message)));
        self.keep_frame(session);
        (self.post)(&bytes.expect("messages are plain data"));
    }

    pub fn read<T: DeserializeOwned>(&mut self, bytes: &[u8]) -> (SessionId, T) {
        let read = self.with_memory(|| postcard::from_bytes::<(_, Vec<u64>, _)>(bytes));
        let (session, dropped, message) = read.expect("the same program has written it");
        self.keep_frame(session);
        self.memory.lent.retain(|number, _| !dropped.contains(number));
        (session, message)
    }

    /// Both ends call this after a session's last frame.
    pub fn forget(&mut self, session: SessionId) {
        self.memory.last_frames.remove(&session);
    }

    fn with_memory<T>(&mut self, work: impl FnOnce() -> T) -> T {
        MEMORY.set(std::mem::take(&mut self.memory));
        let result = work();
        self.memory = MEMORY.take();
        result
    }

    fn keep_frame(&mut self, session: SessionId) {
        if !self.memory.present.is_empty() {
            self.memory.last_frames.insert(session, std::mem::take(&mut self.memory.present));
        }
    }
}

/// A value that a front end only hands on from one session to another.
pub enum Local<T> {
    Here(Arc<T>),
    Away(Arc<Ticket>),
}

pub struct Ticket {
    number: u64,
    dropped: Arc<Mutex<Vec<u64>>>,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.dropped.lock().push(self.number);
    }
}

#[derive(Serialize, Deserialize)]
enum SentTicket {
    Given(u64),
    Shown(u64),
}

impl<T> Local<T> {
    pub(super) fn new(value: T) -> Self {
        Self::Here(value.into())
    }

    /// Gives nothing at the other end of a wire.
    pub(super) fn get(&self) -> Option<&T> {
        if let Self::Here(value) = self { Some(value) } else { None }
    }
}

impl<T> Clone for Local<T> {
    fn clone(&self) -> Self {
        match self {
            Self::Here(value) => Self::Here(value.clone()),
            Self::Away(ticket) => Self::Away(ticket.clone()),
        }
    }
}

impl<T: Default> Default for Local<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> PartialEq for Local<T> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Here(one), Self::Here(other)) => Arc::ptr_eq(one, other),
            (Self::Away(one), Self::Away(other)) => Arc::ptr_eq(one, other),
            (Self::Here(_), Self::Away(_)) | (Self::Away(_), Self::Here(_)) => false,
        }
    }
}

impl<T> std::fmt::Debug for Local<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("..")
    }
}

impl<T: Send + Sync + 'static> Serialize for Local<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let sent = match self {
            Self::Here(value) => MEMORY.with_borrow_mut(|memory| {
                memory.tickets_given += 1;
                memory.lent.insert(memory.tickets_given, value.clone());
                SentTicket::Given(memory.tickets_given)
            }),
            Self::Away(ticket) => SentTicket::Shown(ticket.number),
        };
        sent.serialize(serializer)
    }
}

impl<'de, T: Send + Sync + 'static> Deserialize<'de> for Local<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let sent = SentTicket::deserialize(deserializer)?;
        let local = MEMORY.with_borrow(|memory| match sent {
            SentTicket::Given(number) => Some(Self::Away(Ticket { number, dropped: memory.dropped.clone() }.into())),
            SentTicket::Shown(number) => memory.lent.get(&number)?.clone().downcast().ok().map(Self::Here),
        });
        local.ok_or_else(|| D::Error::custom("the ticket is for nothing"))
    }
}

/// A part of a frame that is cheap to clone and to compare, but not to send.
pub trait Large: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {
    fn is(&self, other: &Self) -> bool;
}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> Large for Arc<T> {
    fn is(&self, other: &Self) -> bool {
        Self::ptr_eq(self, other)
    }
}

impl<T: Large> Large for Option<T> {
    fn is(&self, other: &Self) -> bool {
        self.as_ref().zip(other.as_ref()).map_or(self.is_none() && other.is_none(), |(one, other)| one.is(other))
    }
}

/// A rule file is compiled again where it arrives.
impl Large for Rule {
    fn is(&self, other: &Self) -> bool {
        self == other
    }
}

impl Large for Vec<(View, Option<Arc<Picture>>)> {
    fn is(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().zip(other).all(|(one, other)| one.0 == other.0 && one.1.is(&other.1))
    }
}

/// For `#[serde(with)]`. A field that has not changed also arrives as the same `Arc`, so the window draws it only once.
pub mod once {
    use super::*;

    #[derive(Serialize, Deserialize)]
    enum Sent<T> {
        New(T),
        /// It has this place in that session's last frame.
        Old(SessionId, usize),
    }

    pub fn serialize<T: Large, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
        let is_it = |known: &Value| known.downcast_ref().is_some_and(|known| value.is(known));
        let old = MEMORY.with_borrow_mut(|memory| {
            memory.present.push(Arc::new(value.clone()));
            memory
                .last_frames
                .iter()
                .find_map(|(&session, last)| Some(Sent::Old(session, last.iter().position(is_it)?)))
        });
        old.unwrap_or(Sent::New(value)).serialize(serializer)
    }

    pub fn deserialize<'de, T: Large, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        let sent = Sent::<T>::deserialize(deserializer)?;
        let value = MEMORY.with_borrow_mut(|memory| {
            let value = match sent {
                Sent::New(value) => value,
                Sent::Old(session, place) => memory.last_frames.get(&session)?.get(place)?.downcast_ref::<T>()?.clone(),
            };
            memory.present.push(Arc::new(value.clone()));
            Some(value)
        });
        value.ok_or_else(|| D::Error::custom("no frame had that"))
    }
}
