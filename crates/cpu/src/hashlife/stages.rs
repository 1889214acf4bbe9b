//! The stages of HashLife's recursion that make squares from others, each for a whole batch.

use teralife_core::forest::{Access, Branch, EMPTY, Id, Item, Leaf, PATCH_LEVEL, SHORT_STEPS, Square, prefetch};

use super::Kernel;
use super::step::Step;

/// Its lists hold nothing across the recursion, so all levels share them.
pub struct Stages<'a> {
    pub forest: Access<'a>,
    step: Step<'a>,
    /// The cell updates that the kernel has computed.
    pub updates: u64,
    pub ids: Vec<Id>,
    branches: Vec<Branch>,
    fours: Vec<Branch>,
    quarters: Vec<Leaf>,
    middles: Vec<Leaf>,
}

impl<'a> Stages<'a> {
    pub fn new(forest: Access<'a>, step: Step<'a>) -> Self {
        let (ids, branches, fours, quarters, middles) = Default::default();
        Self { forest, step, updates: 0, ids, branches, fours, quarters, middles }
    }

    /// The entry of each square among the short steps.
    pub fn list_short_steps(&mut self, level: u32, squares: &[Id], entries: &mut Vec<Id>) {
        let Step { exponent, is_odd, .. } = self.step;
        // The empty branch's result is empty, as that of an empty square must be.
        let entry = |id: Id| if id == EMPTY { [EMPTY; 4] } else { [id, level, exponent, is_odd.into()] };
        self.branches.clear();
        self.branches.extend(squares.iter().copied().map(entry));
        self.forest.intern_branches(SHORT_STEPS, &self.branches, entries);
    }

    pub fn squares_of_short_steps<'l>(&self, entries: &[Id], squares: &'l mut Vec<Id>) -> &'l [Id] {
        squares.clear();
        squares.extend(entries.iter().map(|&entry| self.forest.branches(SHORT_STEPS).get(entry)[0]));
        squares
    }

    /// For each square of the batch, the nine of half its side that start a quarter of its side apart, row by row.
    #[inline(always)]
    pub fn list_nine(&mut self, level: u32, batch: &[Id], nine: &mut Vec<Id>) {
        self.list_quarters(level, batch);
        let halves = self.forest.branches(level - 1).items();
        for &quarter in self.fours.as_flattened() {
            prefetch(&halves[quarter as usize]);
        }
        self.branches.clear();
        for quarters in &self.fours {
            let children = |quarter: usize| Branch::load(&halves[quarters[quarter] as usize]);
            let [nw, ne, sw, se] = [children(0), children(1), children(2), children(3)];
            let north = [nw[1], ne[0], nw[3], ne[2]];
            let west = [nw[2], nw[3], sw[0], sw[1]];
            let middle = [nw[3], ne[2], sw[1], se[0]];
            let east = [ne[2], ne[3], se[0], se[1]];
            let south = [sw[1], se[0], sw[3], se[2]];
            self.branches.extend([north, west, middle, east, south]);
        }
        self.forest.intern_branches(level - 1, &self.branches, &mut self.ids);
        nine.clear();
        for (&[nw, ne, sw, se], &[north, west, middle, east, south]) in self.fours.iter().zip(self.ids.as_chunks().0) {
            nine.extend([nw, north, ne, west, middle, east, sw, south, se]);
        }
    }

    /// Replaces each nine squares that tile a larger one with the four of this level that they make up.
    #[inline(always)]
    pub fn join_nine_into_four(&mut self, level: u32, squares: &mut Vec<Id>) {
        self.branches.clear();
        for nine in squares.as_chunks::<9>().0 {
            self.branches.extend([0, 1, 3, 4].map(|at| [nine[at], nine[at + 1], nine[at + 3], nine[at + 4]]));
        }
        self.forest.intern_branches(level, &self.branches, squares);
    }

    /// Leaves in `ids` the square of this level that each four make up.
    #[inline(always)]
    pub fn join_fours(&mut self, level: u32, squares: &[Id]) {
        self.forest.intern_branches(level, squares.as_chunks().0, &mut self.ids);
    }

    /// Replaces squares with their middles.
    pub fn take_middles(&mut self, level: u32, squares: &mut Vec<Id>) {
        if level == self.forest.lowest_level() + 1 {
            self.run_kernel(squares, 0);
            return squares.clone_from(&self.ids);
        }
        self.list_quarters(level, squares);
        let halves = self.forest.branches(level - 1);
        self.branches.clear();
        for quarters in &self.fours {
            let [nw, ne, sw, se] = quarters.map(|quarter| halves.get(quarter));
            self.branches.push([nw[3], ne[2], sw[1], se[0]]);
        }
        self.forest.intern_branches(level - 1, &self.branches, squares);
    }

    /// Leaves in `ids` the middles of squares of four leaves or patches, some generations on.
    pub fn run_kernel(&mut self, squares: &[Id], generations: u32) {
        let (lowest, is_odd) = (self.forest.lowest_level(), self.step.is_odd);
        self.list_quarters(lowest + 1, squares);
        self.updates += ((squares.len() as u64) << (2 * lowest)) * u64::from(generations);
        match self.step.kernel {
            Kernel::Bits(kernel) => {
                let leaves = self.forest.leaves.items();
                for &leaf in self.fours.as_flattened() {
                    prefetch(&leaves[leaf as usize]);
                }
                self.quarters.resize(4 * squares.len(), Leaf::default());
                for (quarter, &leaf) in self.quarters.iter_mut().zip(self.fours.as_flattened()) {
                    *quarter = Leaf::load(&leaves[leaf as usize]);
                }
                kernel.run(self.quarters.as_chunks().0, generations, is_odd, &mut self.middles);
                self.forest.intern_leaves(&self.middles, &mut self.ids);
            }
            Kernel::States(kernel) => {
                self.branches.clear();
                for four in &self.fours {
                    let patches = four.map(|id| self.forest.patch(Square { level: PATCH_LEVEL, id }));
                    self.branches.push(bytemuck::cast(kernel.middle(patches, generations as usize, is_odd)));
                }
                self.forest.intern_branches(PATCH_LEVEL, &self.branches, &mut self.ids);
            }
        }
    }

    /// Leaves them in `fours`.
    #[inline(always)]
    fn list_quarters(&mut self, level: u32, squares: &[Id]) {
        let branches = self.forest.branches(level).items();
        self.fours.clear();
        self.fours.extend(squares.iter().map(|&id| Branch::load(&branches[id as usize])));
    }
}
