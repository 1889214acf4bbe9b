//! Undo and Redo of selections.
//!
//! A selection is no part of the world, so making one costs no checkpoint and leaves the world's Redo alone. Each is noted
//! with the world's last step, and has its turn while that is the last again. What a step itself does to the selection, as a
//! move or a script does, is undone with that step.

use std::collections::BTreeMap;

use teralife_core::geometry::Rect;

use super::Editor;

const MOST_REMEMBERED: usize = 10_000;

/// Each list has the next to come back at its end.
#[derive(Clone, Default)]
pub(super) struct Selections {
    earlier: Vec<Noted>,
    undone: Vec<Noted>,
    /// For each step, the selection as it last was before the world left there.
    left: BTreeMap<u64, Option<Rect>>,
}

#[derive(Clone, Copy)]
struct Noted {
    /// See `History::last_step`.
    step: u64,
    area: Option<Rect>,
}

impl Noted {
    /// The place of the last in a list that has its turn now, and would change anything.
    fn next_in(self, list: &[Self]) -> Option<usize> {
        list.iter().rposition(|noted| noted.step == self.step && noted.area != self.area)
    }

    /// Takes that from one list, and leaves this in the other.
    fn trade(self, from: &mut Vec<Self>, to: &mut Vec<Self>) -> Option<Self> {
        let next = from.drain(self.next_in(from)?..).next();
        to.push(self);
        next
    }
}

impl Editor {
    fn present_selection(&self) -> Noted {
        Noted { step: self.frame().last_step, area: self.selection }
    }

    /// Call while the frame shows the world as it is.
    pub(super) fn keep_selection(&mut self) {
        let Noted { step, area } = self.present_selection();
        self.selections.left.insert(step, area);
        if self.selections.left.len() > MOST_REMEMBERED {
            self.selections.left.pop_first();
        }
    }

    /// Call when the world has come to another step. Selections that it has passed by, with a Reset or a new edit, are dropped.
    pub(super) fn follow_step(&mut self) {
        let step = self.frame().last_step;
        self.selections.earlier.retain(|noted| noted.step <= step);
        self.selections.undone.retain(|noted| noted.step >= step);
        self.selection = self.selections.left.get(&step).copied().unwrap_or(self.selection);
    }

    /// Call before the user replaces the selection.
    pub(super) fn note_selection(&mut self) {
        if self.selections.earlier.len() == MOST_REMEMBERED {
            self.selections.earlier.remove(0);
        }
        self.selections.earlier.push(self.present_selection());
        self.selections.undone.clear();
    }

    /// Says whether it was a selection's turn.
    pub(super) fn undo_selection(&mut self) -> bool {
        let earlier = self.present_selection().trade(&mut self.selections.earlier, &mut self.selections.undone);
        earlier.inspect(|earlier| self.selection = earlier.area).is_some()
    }

    pub(super) fn redo_selection(&mut self) -> bool {
        let later = self.present_selection().trade(&mut self.selections.undone, &mut self.selections.earlier);
        later.inspect(|later| self.selection = later.area).is_some()
    }

    /// What Undo and Redo would be about, where that has a name.
    pub fn step_names(&self) -> [Option<&str>; 2] {
        let name = |selections: &[Noted], way: usize| match self.present_selection().next_in(selections) {
            Some(_) => Some("selection"),
            None => self.frame().step_names[way].as_deref(),
        };
        [name(&self.selections.earlier, 0), name(&self.selections.undone, 1)]
    }

    pub fn can_undo(&self) -> bool {
        self.frame().can_undo || self.present_selection().next_in(&self.selections.earlier).is_some()
    }

    pub fn can_redo(&self) -> bool {
        self.frame().can_redo || self.present_selection().next_in(&self.selections.undone).is_some()
    }
}
