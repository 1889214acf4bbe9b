//! A forest that many threads add to at once.

use std::ops::{Deref, Range};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crossbeam_utils::Backoff;
use parking_lot::{RwLock, RwLockReadGuard};

use super::set::{Id, Item, Set};
use super::{Branch, Forest, HIGHEST_LEVEL, Leaf};

/// Threads work under the lock for reading. One that finds a set full takes it for writing, to make that grow.
pub struct SharedForest<'f> {
    lock: RwLock<&'f mut Forest>,
    /// The threads that wait to write. They and the others spin, as sleeping in the lock takes longer than most growing.
    writers: AtomicUsize,
}

/// The ids that a thread has reserved in each set, and not used yet.
pub(super) struct Reserved {
    leaves: Range<Id>,
    branches: Vec<Range<Id>>,
}

/// One thread's access to a shared forest. Other threads may have to wait for its next `give_way`.
pub struct Access<'f> {
    forest: RwLockReadGuard<'f, &'f mut Forest>,
    writers: &'f AtomicUsize,
    reserved: Reserved,
}

impl<'f> SharedForest<'f> {
    pub fn new(forest: &'f mut Forest) -> Self {
        Self { lock: RwLock::new(forest), writers: AtomicUsize::new(0) }
    }

    pub fn access(&'f self) -> Access<'f> {
        let forest = self.lock.read();
        let none = || Reserved { leaves: 0..0, branches: vec![0..0; HIGHEST_LEVEL as usize + 1] };
        let reserved = forest.reserved.lock().pop().unwrap_or_else(none);
        Access { forest, writers: &self.writers, reserved }
    }
}

impl Access<'_> {
    /// Waits while other threads make sets grow.
    #[inline(always)]
    pub fn give_way(&mut self) {
        if self.writers.load(Relaxed) > 0 {
            RwLockReadGuard::unlocked(&mut self.forest, || spin_until(|| self.writers.load(Relaxed) == 0));
        }
    }

    /// Puts the id of each branch in `ids`.
    #[inline(always)]
    pub fn intern_branches(&mut self, level: u32, branches: &[Branch], ids: &mut Vec<Id>) {
        ids.resize(branches.len(), 0);
        while self
            .forest
            .branches(level)
            .intern_all(branches, ids, &mut self.reserved.branches[level as usize])
            .is_err()
        {
            self.grow(|forest| forest.branches_mut(level), branches.len());
        }
    }

    pub fn intern_leaves(&mut self, leaves: &[Leaf], ids: &mut Vec<Id>) {
        ids.resize(leaves.len(), 0);
        while self.forest.leaves.intern_all(leaves, ids, &mut self.reserved.leaves).is_err() {
            self.grow(|forest| &mut forest.leaves, leaves.len());
        }
    }

    #[cold]
    fn grow<T: Item>(&mut self, set: impl Fn(&mut Forest) -> &mut Set<T>, items: usize) {
        let lock = RwLockReadGuard::rwlock(&self.forest);
        self.writers.fetch_add(1, Relaxed);
        RwLockReadGuard::unlocked(&mut self.forest, || {
            spin_until(|| lock.try_write().map(|mut forest| set(&mut forest).make_room(items)).is_some());
            self.writers.fetch_sub(1, Relaxed);
            spin_until(|| self.writers.load(Relaxed) == 0);
        });
    }
}

fn spin_until(is_done: impl Fn() -> bool) {
    let backoff = Backoff::new();
    while !is_done() {
        backoff.snooze();
    }
}

impl Deref for Access<'_> {
    type Target = Forest;

    #[inline(always)]
    fn deref(&self) -> &Forest {
        &self.forest
    }
}

impl Drop for Access<'_> {
    /// The next step goes on with these ids. Many short steps would otherwise leave more gaps than nodes.
    fn drop(&mut self) {
        let Reserved { leaves, branches } = &mut self.reserved;
        self.forest.reserved.lock().push(Reserved { leaves: leaves.clone(), branches: std::mem::take(branches) });
    }
}
