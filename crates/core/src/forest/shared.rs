//! A forest that many threads add to at once.

use std::ops::{Deref, Range};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use crossbeam_utils::Backoff;
use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::set::{Id, Item, Set};
use super::{Branch, Forest, HIGHEST_LEVEL, Leaf};

/// Threads work under the lock for reading. One that finds a set full takes it for writing, to make that grow.
pub struct SharedForest<'f> {
    lock: RwLock<&'f mut Forest>,
    /// The threads that wait to write. They and the others spin, as sleeping in the lock takes longer than most growing.
    writers: AtomicUsize,
    /// Whether a writer has a table to fill, which the others can help with.
    filling: AtomicBool,
}

/// The ids that a thread has reserved in each set, and not used yet.
pub(super) struct Reserved {
    leaves: Range<Id>,
    branches: Vec<Range<Id>>,
}

/// One thread's access to a shared forest. Other threads may have to wait for its next `give_way`.
pub struct Access<'f> {
    forest: RwLockReadGuard<'f, &'f mut Forest>,
    shared: &'f SharedForest<'f>,
    reserved: Reserved,
}

impl<'f> SharedForest<'f> {
    pub fn new(forest: &'f mut Forest) -> Self {
        Self { lock: RwLock::new(forest), writers: AtomicUsize::new(0), filling: AtomicBool::new(false) }
    }

    pub fn access(&'f self) -> Access<'f> {
        let forest = self.lock.read();
        let none = || Reserved { leaves: 0..0, branches: vec![0..0; HIGHEST_LEVEL as usize + 1] };
        let reserved = forest.reserved.lock().pop().unwrap_or_else(none);
        let mut access = Access { forest, shared: self, reserved };
        access.give_way();
        access
    }
}

impl Access<'_> {
    /// Helps while other threads make sets grow.
    #[inline(always)]
    pub fn give_way(&mut self) {
        while self.shared.writers.load(Acquire) > 0 {
            self.help();
        }
    }

    #[cold]
    fn help(&mut self) {
        let SharedForest { writers, filling, .. } = self.shared;
        RwLockReadGuard::unlocked(&mut self.forest, || {
            spin_until(|| writers.load(Relaxed) == 0 || filling.load(Relaxed));
        });
        self.forest.fill_tables();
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
        let SharedForest { lock, writers, filling } = self.shared;
        writers.fetch_add(1, Relaxed);
        RwLockReadGuard::unlocked(&mut self.forest, || {
            spin_until(|| {
                let Some(mut forest) = lock.try_write() else { return false };
                if set(&mut forest).start_to_grow(items) {
                    let forest = RwLockWriteGuard::downgrade(forest);
                    filling.store(true, Relaxed);
                    forest.fill_tables();
                    filling.store(false, Relaxed);
                }
                true
            });
            writers.fetch_sub(1, Release);
        });
        self.give_way();
    }
}

impl Forest {
    /// At most one has work left.
    fn fill_tables(&self) {
        self.leaves.fill_table();
        for branches in &self.branches {
            branches.fill_table();
        }
    }
}

pub(super) fn spin_until(is_done: impl Fn() -> bool) {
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
