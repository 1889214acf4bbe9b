//! The garbage collector. It closes the gaps that it leaves, so the squares that survive get new ids.

use super::set::{Id, Item, Set};
use super::{EMPTY, Forest, HIGHEST_LEVEL, LEAF_LEVEL, Square, UNKNOWN};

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
            compact(self.branches_mut(lowest), &mut ids[lowest as usize], |_| {});
        } else {
            compact(&mut self.leaves, &mut ids[lowest as usize], |_| {});
        }
        for level in lowest + 1..=HIGHEST_LEVEL {
            let (lower, higher) = ids.split_at_mut(level as usize);
            let below = &lower[level as usize - 1];
            compact(self.branches_mut(level), &mut higher[0], |branch| {
                branch.children = branch.children.map(|child| below[child as usize]);
                branch.result = below.get(branch.result as usize).copied().unwrap_or(UNKNOWN);
            });
        }
        self.claim.shrink_to(self.bytes().min(self.claim.bytes()));
        Renumbering(ids)
    }

    /// A square refers only to the level below, so one pass down the levels finds every survivor.
    fn mark(&self, roots: &[Square], keep: Keep) -> Vec<Vec<Id>> {
        let mut marks = vec![Vec::new(); HIGHEST_LEVEL as usize + 1];
        for level in self.lowest_level()..=HIGHEST_LEVEL {
            let count = if level == LEAF_LEVEL && !self.has_states {
                self.leaves.items().len()
            } else {
                self.branches(level).items().len()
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
            for (branch, &mark) in self.branches(level).items().iter().zip(&higher[0]) {
                if mark != MARKED {
                    continue;
                }
                for child in branch.children {
                    below[child as usize] = MARKED;
                }
                if keep == Keep::Results && branch.result != UNKNOWN {
                    below[branch.result as usize] = MARKED;
                }
            }
        }
        marks
    }
}

/// Keeps the marked items, in their order and each after `update`. Their marks become their new ids.
fn compact<T: Item>(set: &mut Set<T>, marks: &mut [Id], update: impl Fn(&mut T)) {
    let mut items = std::mem::replace(set, Set::new(Vec::new())).into_items();
    let mut kept = 0;
    for (old, mark) in marks.iter_mut().enumerate() {
        if *mark == MARKED {
            items[kept] = items[old];
            update(&mut items[kept]);
            *mark = kept as Id;
            kept += 1;
        }
    }
    items.truncate(kept);
    items.shrink_to_fit();
    *set = Set::new(items);
}
