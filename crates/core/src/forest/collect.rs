//! The garbage collector. It closes the gaps that it leaves, so the squares that survive get new ids.

use std::sync::atomic::Ordering::Relaxed;

use super::set::{Id, Item, Set};
use super::{Branch, EMPTY, Forest, HIGHEST_LEVEL, LEAF_LEVEL, Leaf, SHORT_STEPS, Square, UNKNOWN};

/// What survives besides the roots and their parts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    /// What those squares become, and so on.
    Results,
    Nothing,
}

/// The new id of each square, by its level and old id. A square that has gone has `UNKNOWN`.
pub struct Renumbering(Vec<Vec<Id>>);

impl Renumbering {
    pub fn get(&self, Square { level, id }: Square) -> Option<Square> {
        let id = *self.0[level as usize].get(id as usize)?;
        (id != UNKNOWN).then_some(Square { level, id })
    }
}

/// Any id will do to mark a survivor, until it gets its own.
const MARKED: Id = 0;

impl Forest {
    pub fn collect(&mut self, roots: &[Square], keep: Keep) -> Renumbering {
        let mut ids = self.mark(roots, keep);
        let lowest = self.lowest_level();
        if self.has_states {
            compact(self.branches_mut(lowest), &mut ids[lowest as usize], |old, new| Branch::load(old).store(new));
        } else {
            compact(&mut self.leaves, &mut ids[lowest as usize], |old, new| Leaf::load(old).store(new));
        }
        for level in lowest + 1..=HIGHEST_LEVEL {
            let (lower, higher) = ids.split_at_mut(level as usize);
            let below = &lower[level as usize - 1];
            compact(self.branches_mut(level), &mut higher[0], |old, new| {
                let result = below.get(old.result.load(Relaxed) as usize).copied().unwrap_or(UNKNOWN);
                Branch::load(old).map(|child| below[child as usize]).store(new);
                new.result.store(result, Relaxed);
            });
        }
        let new_ids = Renumbering(ids);
        self.renumber_short_steps(&new_ids);
        self.reserved.get_mut().clear();
        self.claim.shrink_to(self.bytes().min(self.claim.bytes()));
        new_ids
    }

    /// Keeps those whose squares and results have both survived.
    fn renumber_short_steps(&mut self, new_ids: &Renumbering) {
        let steps = self.branches_mut(SHORT_STEPS);
        let mut kept = 1;
        for old in 1..steps.count() as Id {
            let ([id, level, length, phase], result) = (steps.get(old), steps.stored(old).result.load(Relaxed));
            if id != EMPTY
                && let Some(square) = new_ids.get(Square { level, id })
                && let Some(result) = new_ids.get(Square { level: level - 1, id: result })
            {
                [square.id, level, length, phase].store(steps.stored(kept));
                steps.stored(kept).result.store(result.id, Relaxed);
                kept += 1;
            }
        }
        steps.rebuild(kept as usize);
    }

    /// A square refers only to the level below, so one pass down the levels finds every survivor.
    fn mark(&self, roots: &[Square], keep: Keep) -> Vec<Vec<Id>> {
        let mut marks = vec![Vec::new(); HIGHEST_LEVEL as usize + 1];
        for level in self.lowest_level()..=HIGHEST_LEVEL {
            let count = if level == LEAF_LEVEL && !self.has_states {
                self.leaves.count()
            } else {
                self.branches(level).count()
            };
            marks[level as usize] = vec![UNKNOWN; count];
            marks[level as usize][EMPTY as usize] = MARKED;
        }
        for root in roots {
            marks[root.level as usize][root.id as usize] = MARKED;
        }
        for level in (self.lowest_level() + 1..=HIGHEST_LEVEL).rev() {
            let (lower, higher) = marks.split_at_mut(level as usize);
            let below = &mut lower[level as usize - 1];
            let branches = self.branches(level);
            for (id, &mark) in (0..).zip(&higher[0]) {
                if mark != MARKED {
                    continue;
                }
                for child in branches.get(id) {
                    below[child as usize] = MARKED;
                }
                let result = branches.stored(id).result.load(Relaxed);
                if keep == Keep::Results && result != UNKNOWN {
                    below[result as usize] = MARKED;
                }
            }
        }
        marks
    }
}

/// Keeps the marked items in their order, by having `shift` copy each to its new place. Their marks become their new ids.
fn compact<T: Item>(set: &mut Set<T>, marks: &mut [Id], shift: impl Fn(&T::Stored, &T::Stored)) {
    let mut kept = 0;
    for (old, mark) in (0..).zip(marks) {
        if *mark == MARKED {
            shift(set.stored(old), set.stored(kept));
            *mark = kept;
            kept += 1;
        }
    }
    set.rebuild(kept as usize);
}
