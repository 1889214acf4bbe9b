//! The threads that share a step.
//!
//! Each runs the same recursion on one forest. A thread with many squares to compute offers half of them, unless its
//! last offer still stands, and takes that back if no other thread has by then. So the largest pieces are shared, and
//! each lies together in the plane. Helpers are woken by offers, and leave when none come.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::time::Duration;

use crossbeam_utils::{Backoff, CachePadded};
use parking_lot::Mutex;
use rayon::{Scope, ThreadPool};
use teralife_core::forest::{Forest, Id, SharedForest, Square};
use web_time::Instant;

use super::step::{Halt, Recursion, Step, Tally};

/// A helper goes back to the pool after this long without work.
const PATIENCE: Duration = Duration::from_millis(1);
/// No square has this level.
const NO_OFFER: u32 = 0;

pub struct Crew<'a> {
    pub step: Step<'a>,
    pub forest: SharedForest<'a>,
    /// The first thread to halt says why, and the others follow.
    pub halt: OnceLock<Halt>,
    pub tally: Mutex<Tally>,
    /// One for each thread, by its number. The caller is thread 0.
    offers: Vec<CachePadded<Offer>>,
    /// The numbers that no helper has now.
    free_numbers: Mutex<Vec<usize>>,
    /// How many helpers are looking for work.
    idle: CachePadded<AtomicUsize>,
    is_done: AtomicBool,
}

/// Results of one level that a thread has claimed, and that any thread may compute.
#[derive(Default)]
struct Offer {
    /// It changes only under the lock, and can be read without.
    level: AtomicU32,
    places: Mutex<Vec<Id>>,
}

impl<'a> Crew<'a> {
    /// Finds the result of a square.
    pub fn run(step: Step, forest: &mut Forest, square: Square, pool: &ThreadPool) -> (Result<Square, Halt>, Tally) {
        let threads = pool.current_num_threads();
        let crew = Crew {
            step,
            forest: SharedForest::new(forest),
            halt: OnceLock::new(),
            tally: Mutex::default(),
            offers: (0..threads).map(|_| CachePadded::default()).collect(),
            free_numbers: Mutex::new((1..threads).collect()),
            idle: CachePadded::default(),
            is_done: AtomicBool::new(false),
        };
        let result = pool.in_place_scope(|scope| {
            let result = Recursion::new(&crew, scope, 0).result_of(square);
            crew.is_done.store(true, Relaxed);
            result
        });
        (result, std::mem::take(&mut crew.tally.lock()))
    }

    #[inline(always)]
    pub fn can_offer(&self, thread: usize) -> bool {
        self.offers.len() > 1 && self.offers[thread].level.load(Relaxed) == NO_OFFER
    }

    pub fn offer(&'a self, scope: &Scope<'a>, thread: usize, level: u32, places: &[Id]) {
        let offer = &self.offers[thread];
        let mut offered = offer.places.lock();
        places.clone_into(&mut offered);
        offer.level.store(level, Relaxed);
        drop(offered);
        if self.idle.load(Relaxed) == 0
            && let Some(number) = self.free_numbers.lock().pop()
        {
            self.idle.fetch_add(1, Relaxed);
            scope.spawn(move |scope| self.help(scope, number));
        }
    }

    /// Takes an offer of at most this level, the thread's own if it can, and gives its level.
    pub fn take(&self, thread: usize, highest: u32, places: &mut Vec<Id>) -> Option<u32> {
        let (before, from_own) = self.offers.split_at(thread);
        from_own.iter().chain(before).find_map(|offer| {
            let level = || Some(offer.level.load(Relaxed)).filter(|&level| level != NO_OFFER && level <= highest);
            level()?;
            let offered = offer.places.try_lock()?;
            let level = level()?;
            places.clone_from(&offered);
            offer.level.store(NO_OFFER, Relaxed);
            Some(level)
        })
    }

    fn help(&'a self, scope: &Scope<'a>, number: usize) {
        let mut recursion = Recursion::new(self, scope, number);
        let mut frames = Recursion::frames();
        let (backoff, mut last_work) = (Backoff::new(), Instant::now());
        while !self.is_done.load(Relaxed) && last_work.elapsed() < PATIENCE {
            match recursion.take_offer(&mut frames) {
                Ok(Some(level)) => {
                    self.idle.fetch_sub(1, Relaxed);
                    // A halt shows again when it looks for the next offer.
                    _ = recursion.compute_missing(&mut frames[..=level]);
                    self.idle.fetch_add(1, Relaxed);
                    backoff.reset();
                    last_work = Instant::now();
                }
                Ok(None) => backoff.snooze(),
                Err(_) => break,
            }
        }
        self.idle.fetch_sub(1, Relaxed);
        self.free_numbers.lock().push(number);
    }
}
