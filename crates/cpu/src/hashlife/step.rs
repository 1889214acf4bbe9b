//! The recursion of HashLife, on batches of squares.
//!
//! The result of a square is its middle, some generations on. It comes from the results of nine overlapping
//! squares of half its side, and then from those of the four squares that these make up. Nearly all the time
//! goes to waiting for memory, so each stage is done for a whole batch at once, and the waits overlap.

use rustc_hash::FxHashMap;
use teralife_core::forest::{Branch, EMPTY, Forest, Id, Leaf, PATCH_LEVEL, Renumbering, Square, UNKNOWN, prefetch};
use teralife_core::task::Stop;

use super::Kernel;

const BATCH: usize = 64;
/// This stands in place of a result that is about to be computed, so that no batch has a square twice.
const AWAITED: Id = UNKNOWN - 1;
/// Memory and the stop are looked at each time that this many squares have been computed.
const SQUARES_BETWEEN_CHECKS: usize = 128;

/// Why a step was given up. What it had computed is remembered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Stopped,
    Full,
}

/// What a result depends on besides its square.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StepLength {
    /// It is of 2^this generations.
    pub exponent: u32,
    /// Whether it starts at an odd generation of a rule that alternates. Only single generations do.
    pub is_odd: bool,
}

/// The results of steps that are shorter than their squares allow.
#[derive(Default)]
pub struct ShortSteps(FxHashMap<(Square, StepLength), Id>);

impl ShortSteps {
    pub fn bytes(&self) -> u64 {
        const BYTES_EACH: u64 = 48;
        self.0.len() as u64 * BYTES_EACH
    }

    /// Updates the ids after garbage collection, and drops the entries for freed nodes.
    pub fn renumber(&mut self, new_ids: &Renumbering) {
        for ((square, length), id) in std::mem::take(&mut self.0) {
            let result = Square { level: square.level - 1, id };
            if let (Some(square), Some(result)) = (new_ids.get(square), new_ids.get(result)) {
                self.0.insert((square, length), result.id);
            }
        }
    }
}

/// The lists of one level of the recursion.
#[derive(Default)]
struct Frame {
    /// The squares whose results are wanted.
    wanted: Vec<Id>,
    /// Those of them that have none yet.
    missing: Vec<Id>,
}

/// One step of the whole world.
pub struct Recursion<'a> {
    forest: &'a mut Forest,
    short_steps: &'a mut ShortSteps,
    kernel: &'a Kernel,
    length: StepLength,
    /// The step halts when the forest and the short steps come to more bytes than this.
    room: u64,
    stop: &'a Stop,
    scratch: Scratch,
    /// The squares computed since the last look at memory and the stop.
    unchecked: usize,
    /// The cell updates that the kernel has computed.
    pub updates: u64,
    /// After a halt, the squares that the step was at, with their results. If they survive a collection,
    /// the same step will go on where this one ended.
    pub unfinished: Vec<Square>,
}

/// Lists that hold nothing across the recursion, so that all levels can share them.
#[derive(Default)]
struct Scratch {
    branches: Vec<Branch>,
    fours: Vec<[Id; 4]>,
    leaves: Vec<Leaf>,
    ids: Vec<Id>,
}

impl<'a> Recursion<'a> {
    pub fn new(
        forest: &'a mut Forest,
        short_steps: &'a mut ShortSteps,
        kernel: &'a Kernel,
        length: StepLength,
        room: u64,
        stop: &'a Stop,
    ) -> Self {
        let (scratch, unfinished) = Default::default();
        Self { forest, short_steps, kernel, length, room, stop, scratch, unchecked: 0, updates: 0, unfinished }
    }

    pub fn result_of(&mut self, square: Square) -> Result<Square, Halt> {
        let mut frames: Vec<Frame> = (0..=square.level).map(|_| Frame::default()).collect();
        frames[square.level as usize].wanted.push(square.id);
        self.find_results(&mut frames)?;
        Ok(Square { level: square.level - 1, id: frames[square.level as usize].wanted[0] })
    }

    /// Whether the step is as long as a square of this level allows. If the step is longer, the square goes that far.
    #[inline(always)]
    fn is_full_speed(&self, level: u32) -> bool {
        level <= self.length.exponent + 2
    }

    #[inline(always)]
    fn result(&mut self, level: u32, id: Id) -> &mut Id {
        if self.is_full_speed(level) {
            &mut self.forest.branches_mut(level).get_mut(id).result
        } else {
            let unless_known = if id == EMPTY { id } else { UNKNOWN };
            self.short_steps.0.entry((Square { level, id }, self.length)).or_insert(unless_known)
        }
    }

    /// Replaces each square that the last frame wants with its result. A frame's place is its level.
    fn find_results(&mut self, frames: &mut [Frame]) -> Result<(), Halt> {
        let level = frames.len() as u32 - 1;
        let (frame, below) = frames.split_last_mut().expect("the recursion ends above the leaves");
        // Which results are missing cannot be predicted, so this takes no branch on it.
        let mut count = 0;
        frame.missing.resize(frame.wanted.len(), EMPTY);
        for &id in &frame.wanted {
            let result = self.result(level, id);
            frame.missing[count] = id;
            count += usize::from(*result == UNKNOWN);
            *result = AWAITED.min(*result);
        }
        for batch in frame.missing[..count].chunks(BATCH) {
            if let Err(halt) = self.compute(level, batch, below) {
                self.give_up(level, &frame.wanted);
                return Err(halt);
            }
        }
        for id in &mut frame.wanted {
            *id = *self.result(level, *id);
        }
        Ok(())
    }

    fn give_up(&mut self, level: u32, wanted: &[Id]) {
        for &id in wanted {
            self.unfinished.push(Square { level, id });
            match *self.result(level, id) {
                AWAITED | UNKNOWN => *self.result(level, id) = UNKNOWN,
                id => self.unfinished.push(Square { level: level - 1, id }),
            }
        }
    }

    /// Computes and remembers the results of a batch.
    fn compute(&mut self, level: u32, batch: &[Id], below: &mut [Frame]) -> Result<(), Halt> {
        if level == self.forest.lowest_level() + 1 {
            self.run_kernel(batch, 1 << self.length.exponent.min(level - 2));
        } else {
            self.recurse(level, batch, below)?;
        }
        for (index, &id) in batch.iter().enumerate() {
            *self.result(level, id) = self.scratch.ids[index];
        }
        self.check(batch.len())
    }

    /// Leaves the results in `scratch.ids`.
    fn recurse(&mut self, level: u32, batch: &[Id], below: &mut [Frame]) -> Result<(), Halt> {
        let half = level as usize - 1;
        self.list_nine(level, batch, &mut below[half].wanted);
        // A short step spends all its generations in the second stage.
        let first_stage = self.is_full_speed(level);
        if first_stage {
            self.find_results(below)?;
        } else {
            self.take_middles(level - 1, &mut below[half].wanted);
        }
        self.join_nine_into_four(level - 1, &mut below[half].wanted);
        if let Err(halt) = self.find_results(below) {
            if first_stage {
                self.keep_first_stage(level, batch, &mut below[half].wanted);
            }
            return Err(halt);
        }
        let Scratch { branches, ids, .. } = &mut self.scratch;
        branches.clear();
        branches.extend(below[half].wanted.as_chunks().0.iter().map(|&four| Branch::new(four)));
        self.forest.branches_mut(level - 1).intern_all(branches, ids);
        Ok(())
    }

    fn keep_first_stage(&mut self, level: u32, batch: &[Id], nine: &mut Vec<Id>) {
        self.list_nine(level, batch, nine);
        self.give_up(level - 1, nine);
    }

    /// For each square of the batch, the nine of half its side that start a quarter of its side apart, row by row.
    #[inline(always)]
    fn list_nine(&mut self, level: u32, batch: &[Id], nine: &mut Vec<Id>) {
        let Scratch { branches, ids, fours, .. } = &mut self.scratch;
        let (squares, halves) = (self.forest.branches(level), self.forest.branches(level - 1));
        fours.clear();
        fours.extend(batch.iter().map(|&id| squares.get(id).children));
        for &quarter in fours.as_flattened() {
            prefetch(halves.get(quarter));
        }
        branches.clear();
        for quarters in fours.iter() {
            let children = |quarter: usize| halves.get(quarters[quarter]).children;
            let [nw, ne, sw, se] = [children(0), children(1), children(2), children(3)];
            let north = [nw[1], ne[0], nw[3], ne[2]];
            let west = [nw[2], nw[3], sw[0], sw[1]];
            let middle = [nw[3], ne[2], sw[1], se[0]];
            let east = [ne[2], ne[3], se[0], se[1]];
            let south = [sw[1], se[0], sw[3], se[2]];
            for children in [north, west, middle, east, south] {
                branches.push(Branch::new(children));
            }
        }
        self.forest.branches_mut(level - 1).intern_all(branches, ids);
        nine.clear();
        for (&[nw, ne, sw, se], &[north, west, middle, east, south]) in fours.iter().zip(ids.as_chunks().0) {
            nine.extend([nw, north, ne, west, middle, east, sw, south, se]);
        }
    }

    /// Replaces each nine squares that tile a larger one with the four of this level that they make up.
    #[inline(always)]
    fn join_nine_into_four(&mut self, level: u32, squares: &mut Vec<Id>) {
        let branches = &mut self.scratch.branches;
        branches.clear();
        for nine in squares.as_chunks::<9>().0 {
            for at in [0, 1, 3, 4] {
                branches.push(Branch::new([nine[at], nine[at + 1], nine[at + 3], nine[at + 4]]));
            }
        }
        self.forest.branches_mut(level).intern_all(branches, squares);
    }

    /// Replaces squares with their middles.
    fn take_middles(&mut self, level: u32, squares: &mut Vec<Id>) {
        if level == self.forest.lowest_level() + 1 {
            self.run_kernel(squares, 0);
            return squares.clone_from(&self.scratch.ids);
        }
        let branches = &mut self.scratch.branches;
        branches.clear();
        for &id in squares.iter() {
            let quarters = self.forest.branches(level).get(id).children;
            let [nw, ne, sw, se] = quarters.map(|quarter| self.forest.branches(level - 1).get(quarter).children);
            branches.push(Branch::new([nw[3], ne[2], sw[1], se[0]]));
        }
        self.forest.branches_mut(level - 1).intern_all(branches, squares);
    }

    /// Leaves in `scratch.ids` the middles of squares of four leaves or patches, some generations on.
    fn run_kernel(&mut self, squares: &[Id], generations: u32) {
        let Scratch { fours, leaves, branches, ids } = &mut self.scratch;
        let (lowest, is_odd) = (self.forest.lowest_level(), self.length.is_odd);
        fours.clear();
        fours.extend(squares.iter().map(|&id| self.forest.branches(lowest + 1).get(id).children));
        self.updates += ((squares.len() as u64) << (2 * lowest)) * u64::from(generations);
        match self.kernel {
            Kernel::Bits(kernel) => {
                for &leaf in fours.as_flattened() {
                    prefetch(self.forest.leaves.get(leaf));
                }
                kernel.run(&self.forest.leaves, fours, generations, is_odd, leaves);
                self.forest.leaves.intern_all(leaves, ids);
            }
            Kernel::States(kernel) => {
                branches.clear();
                for four in fours.iter() {
                    let patches = four.map(|id| self.forest.patch(Square { level: PATCH_LEVEL, id }));
                    branches.push(Branch::new(bytemuck::cast(kernel.middle(patches, generations as usize, is_odd))));
                }
                self.forest.branches_mut(PATCH_LEVEL).intern_all(branches, ids);
            }
        }
    }

    /// It comes after the work, so that a step gets somewhere however soon it halts.
    fn check(&mut self, computed: usize) -> Result<(), Halt> {
        self.unchecked += computed;
        if self.unchecked < SQUARES_BETWEEN_CHECKS {
            return Ok(());
        }
        self.unchecked = 0;
        if self.forest.bytes() + self.short_steps.bytes() > self.room {
            return Err(Halt::Full);
        }
        if self.stop.is_requested() { Err(Halt::Stopped) } else { Ok(()) }
    }
}
