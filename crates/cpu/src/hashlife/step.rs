//! The recursion of HashLife, on batches of squares.
//!
//! The result of a square is its middle, some generations on. It comes from the results of nine overlapping
//! squares of half its side, and then from those of the four squares that these make up. Nearly all the time
//! goes to waiting for memory, so each stage is done for a whole batch at once, and the waits overlap.
//!
//! A thread claims the results that it is about to compute, so that no batch has a square twice, and so that other
//! threads leave those for last. A claim is no lock. A result that is computed twice is the same both times.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crossbeam_utils::Backoff;
use rayon::Scope;
use teralife_core::forest::{EMPTY, HIGHEST_LEVEL, Id, SHORT_STEPS, Square, StoredBranch, UNKNOWN};
use teralife_core::task::Stop;

use super::Kernel;
use super::crew::Crew;
use super::stages::Stages;

const BATCH: usize = 64;
/// A thread offers half of this many squares or more. Fewer take hardly longer than half of them do.
const FEWEST_TO_SHARE: usize = 12;
/// A step of fewer squares is over before a helper has woken.
const SQUARES_BEFORE_HELP: u64 = 1024;
/// Memory and the stop are looked at each time that this many squares have been computed.
const SQUARES_BETWEEN_CHECKS: u64 = 128;
/// In place of a result, this plus a thread's number is its claim. `UNKNOWN` is higher still.
const FIRST_CLAIM: Id = 1 << 31;

/// One step of the whole world.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub kernel: &'a Kernel,
    /// It is of 2^this generations.
    pub exponent: u32,
    /// Whether it starts at an odd generation of a rule that alternates. Only single generations do.
    pub is_odd: bool,
    /// It halts when the forest comes to more bytes than this.
    pub room: u64,
    pub stop: &'a Stop,
}

/// Why a step was given up. What it had computed is remembered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Stopped,
    Full,
}

/// What a step leaves besides its result.
#[derive(Default)]
pub struct Tally {
    /// The cell updates that the kernel has computed.
    pub updates: u64,
    /// The squares that helpers have computed.
    pub helped: u64,
    /// After a halt, the squares that the step was at, with their results. If they survive a collection,
    /// the same step will go on where this one ended.
    pub unfinished: Vec<Square>,
}

/// The lists of one level of the recursion. A *place* is the id of the branch that has a result: the square
/// itself, or its entry among the short steps.
#[derive(Default)]
pub struct Frame {
    /// The squares whose results are wanted.
    wanted: Vec<Id>,
    results: Vec<Id>,
    /// The index and the place of each result that is not there yet.
    awaited: Vec<(u32, Id)>,
    /// The places that this thread is to fill.
    missing: Vec<Id>,
    /// The squares of those that it is at.
    batch: Vec<Id>,
}

/// One thread's part in a step.
pub struct Recursion<'s, 'a> {
    crew: &'a Crew<'a>,
    scope: &'s Scope<'a>,
    thread: usize,
    stages: Stages<'a>,
    /// How many squares it has computed, and how many that was at the last look at memory and the stop.
    computed: u64,
    checked: u64,
}

impl<'s, 'a> Recursion<'s, 'a> {
    pub fn new(crew: &'a Crew<'a>, scope: &'s Scope<'a>, thread: usize) -> Self {
        Self { crew, scope, thread, stages: Stages::new(crew.forest.access(), crew.step), computed: 0, checked: 0 }
    }

    /// A frame's index is its level. Each call works on the last of those that it is given.
    pub fn frames() -> Vec<Frame> {
        (0..=HIGHEST_LEVEL).map(|_| Frame::default()).collect()
    }

    pub fn result_of(&mut self, square: Square) -> Result<Square, Halt> {
        let (mut frames, level) = (Self::frames(), square.level as usize);
        frames[level].wanted.push(square.id);
        self.find_results(&mut frames[..=level])?;
        Ok(Square { level: square.level - 1, id: frames[level].wanted[0] })
    }

    /// Whether the step is as long as a square of this level allows. If the step is longer, the square goes that far.
    #[inline(always)]
    fn is_full_speed(&self, level: u32) -> bool {
        level <= self.crew.step.exponent + 2
    }

    #[inline(always)]
    fn places(&self, level: u32) -> &[StoredBranch] {
        self.stages.forest.branches(if self.is_full_speed(level) { level } else { SHORT_STEPS }).items()
    }

    /// Replaces each square that the frame wants with its result.
    fn find_results(&mut self, frames: &mut [Frame]) -> Result<(), Halt> {
        let level = frames.len() - 1;
        self.look_up(level as u32, &mut frames[level]);
        if !frames[level].awaited.is_empty() {
            self.claim(level as u32, &mut frames[level], UNKNOWN);
            if let Err(halt) = self.compute_missing(frames).and_then(|()| self.gather(frames)) {
                self.give_up(level as u32, &mut frames[level]);
                return Err(halt);
            }
        }
        let Frame { wanted, results, .. } = &mut frames[level];
        std::mem::swap(wanted, results);
        Ok(())
    }

    /// Fetches the results that are known, and lists the others as awaited.
    #[inline(always)]
    fn look_up(&mut self, level: u32, Frame { wanted, results, awaited, .. }: &mut Frame) {
        if self.is_full_speed(level) {
            results.clone_from(wanted);
        } else {
            self.stages.list_short_steps(level, wanted, results);
        }
        awaited.resize(wanted.len(), (0, EMPTY));
        let (places, list, mut count) = (self.places(level), awaited.as_mut_slice(), 0);
        // Which results are missing cannot be predicted, so this takes no branch on it.
        for (index, id) in (0..).zip(results) {
            list[count] = (index, *id);
            *id = places[*id as usize].result.load(Acquire);
            count += usize::from(*id >= FIRST_CLAIM);
        }
        awaited.truncate(count);
    }

    /// Claims the awaited results in whose place is `least` or more, and lists them as missing.
    #[inline(always)]
    fn claim(&mut self, level: u32, Frame { awaited, missing, .. }: &mut Frame, least: Id) {
        let (places, own) = (self.places(level), FIRST_CLAIM + self.thread as Id);
        missing.clear();
        for &(_, place) in awaited.iter() {
            let result = &places[place as usize].result;
            let found = result.load(Relaxed);
            if found >= least && found != own {
                result.store(own, Relaxed);
                missing.push(place);
            }
        }
    }

    /// Computes the frame's missing results, but for those that it offers to other threads.
    pub fn compute_missing(&mut self, frames: &mut [Frame]) -> Result<(), Halt> {
        let level = frames.len() as u32 - 1;
        let (Frame { missing, batch, .. }, below) = frames.split_last_mut().expect("it ends above the leaves");
        let mut left = missing.as_slice();
        while !left.is_empty() {
            let is_long = self.thread > 0 || self.computed >= SQUARES_BEFORE_HELP;
            if left.len() >= FEWEST_TO_SHARE && is_long && self.crew.can_offer(self.thread) {
                let offered = left.split_off(left.len() / 2..).expect("half is within it");
                self.crew.offer(self.scope, self.thread, level, offered);
            }
            let batches = left.len().div_ceil(BATCH);
            let places = left.split_off(..left.len().div_ceil(batches)).expect("a batch is within it");
            self.compute(level, places, batch, below)?;
        }
        Ok(())
    }

    /// Fetches the awaited results. While other threads have some, it takes their offers, or else computes those too.
    /// So it waits only for an offer of its own that has been taken, and that waits only for lower levels.
    #[inline(always)]
    fn gather(&mut self, frames: &mut [Frame]) -> Result<(), Halt> {
        let level = frames.len() - 1;
        let backoff = Backoff::new();
        loop {
            let (Frame { results, awaited, .. }, places) = (&mut frames[level], self.places(level as u32));
            awaited.retain(|&(index, place)| {
                results[index as usize] = places[place as usize].result.load(Acquire);
                results[index as usize] >= FIRST_CLAIM
            });
            if awaited.is_empty() {
                return Ok(());
            }
            let next = self.take_offer(frames)?.unwrap_or_else(|| {
                self.claim(level as u32, &mut frames[level], FIRST_CLAIM);
                level
            });
            if frames[next].missing.is_empty() {
                self.look_at_stop();
                backoff.snooze();
            } else {
                self.compute_missing(&mut frames[..=next])?;
                backoff.reset();
            }
        }
    }

    /// Lists an offer as missing in the frame of its level, if there is one that the frames reach. Gives that level.
    pub fn take_offer(&mut self, frames: &mut [Frame]) -> Result<Option<usize>, Halt> {
        self.follow_crew()?;
        let taken = &mut self.stages.ids;
        let Some(level) = self.crew.take(self.thread, frames.len() as u32 - 1, taken) else { return Ok(None) };
        std::mem::swap(&mut frames[level as usize].missing, taken);
        Ok(Some(level as usize))
    }

    /// Withdraws the claims on what the frame wants, and keeps the rest.
    #[cold]
    fn give_up(&mut self, level: u32, frame: &mut Frame) {
        self.look_up(level, frame);
        for &(_, place) in &frame.awaited {
            self.places(level)[place as usize].result.store(UNKNOWN, Relaxed);
        }
        let unfinished = &mut self.crew.tally.lock().unfinished;
        unfinished.extend(frame.wanted.iter().map(|&id| Square { level, id }));
        let known = frame.results.iter().filter(|&&id| id < FIRST_CLAIM);
        unfinished.extend(known.map(|&id| Square { level: level - 1, id }));
    }

    /// Computes a batch of results, and puts them in their places.
    #[inline(always)]
    fn compute(&mut self, level: u32, places: &[Id], batch: &mut Vec<Id>, below: &mut [Frame]) -> Result<(), Halt> {
        let batch = if self.is_full_speed(level) { places } else { self.stages.squares_of_short_steps(places, batch) };
        if level == self.stages.forest.lowest_level() + 1 {
            self.stages.run_kernel(batch, 1 << self.crew.step.exponent.min(level - 2));
        } else {
            self.recurse(level, batch, below)?;
        }
        let branches = self.places(level);
        for (&place, &result) in places.iter().zip(&self.stages.ids) {
            branches[place as usize].result.store(result, Release);
        }
        self.check(batch.len())
    }

    /// Leaves the results in `stages.ids`.
    #[inline(always)]
    fn recurse(&mut self, level: u32, batch: &[Id], below: &mut [Frame]) -> Result<(), Halt> {
        let half = level as usize - 1;
        self.stages.list_nine(level, batch, &mut below[half].wanted);
        // A short step spends all its generations in the second stage.
        let first_stage = self.is_full_speed(level);
        if first_stage {
            self.find_results(below)?;
        } else {
            self.stages.take_middles(level - 1, &mut below[half].wanted);
        }
        self.stages.join_nine_into_four(level - 1, &mut below[half].wanted);
        if let Err(halt) = self.find_results(below) {
            if first_stage {
                // Its results must survive too.
                self.stages.list_nine(level, batch, &mut below[half].wanted);
                self.give_up(level - 1, &mut below[half]);
            }
            return Err(halt);
        }
        self.stages.join_fours(level - 1, &below[half].wanted);
        Ok(())
    }

    /// It comes after the work, so that a step gets somewhere however soon it halts.
    #[inline(always)]
    fn check(&mut self, computed: usize) -> Result<(), Halt> {
        self.computed += computed as u64;
        if self.computed - self.checked >= SQUARES_BETWEEN_CHECKS {
            self.checked = self.computed;
            if self.stages.forest.bytes() > self.crew.step.room {
                _ = self.crew.halt.set(Halt::Full);
            }
            self.look_at_stop();
        }
        self.follow_crew()
    }

    /// Only the caller's thread does. A stop can have a condition that needs that thread, as Python's signals do.
    fn look_at_stop(&self) {
        if self.thread == 0 && self.crew.step.stop.is_requested() {
            _ = self.crew.halt.set(Halt::Stopped);
        }
    }

    /// Lets other threads make the forest grow, and halts if any has.
    #[inline(always)]
    fn follow_crew(&mut self) -> Result<(), Halt> {
        self.stages.forest.give_way();
        self.crew.halt.get().map_or(Ok(()), |&halt| Err(halt))
    }
}

impl Drop for Recursion<'_, '_> {
    fn drop(&mut self) {
        let mut tally = self.crew.tally.lock();
        tally.updates += self.stages.updates;
        tally.helped += if self.thread > 0 { self.computed } else { 0 };
        // No thread may be left waiting for this one.
        if std::thread::panicking() {
            _ = self.crew.halt.set(Halt::Stopped);
        }
    }
}
