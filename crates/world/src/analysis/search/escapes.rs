//! Taking the ships that leave a soup out of its universe, so that the rest can fall asleep.
//!
//! Nothing is guessed. A ship is out only while it lies beyond all other cells and flies away from them, and it is put
//! back before they can catch up. No two that are out ever touch.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use teralife_core::geometry::{Point, Rect};
use teralife_cpu::{Part, Universe};

use crate::analysis::cycle::Cycle;
use crate::analysis::groups::TOUCHING;
use crate::analysis::track::{Contact, Space, Track};
use crate::analysis::{CellList, moved};

/// Cells that are this far from a ship cannot touch it within a step.
const GAP: i64 = Universe::LONGEST_STEP as i64 + TOUCHING;
/// Larger and slower ships stay in the universe, as it takes long to find that something is none.
const LONGEST_SIDE: i64 = 24;
const MOST_CELLS: usize = 20;
const LONGEST_PERIOD: u64 = 16;
/// Each new ship is checked against all that are out.
const MOST_SHIPS: usize = 256;
const MOST_SHAPES_REMEMBERED: usize = 1 << 14;

pub struct Escapes {
    space: Space,
    ships: Vec<Track>,
    /// No ship has to be put back while all cells are within this.
    fence: Rect,
    known: FxHashMap<CellList, Option<Arc<Cycle>>>,
}

impl Escapes {
    pub fn new(space: Space) -> Self {
        Self { space, ships: Vec::new(), fence: Rect::EVERYWHERE, known: FxHashMap::default() }
    }

    pub fn clear(&mut self) {
        self.ships.clear();
        self.fence = Rect::EVERYWHERE;
    }

    pub fn population_at(&self, time: i64) -> u64 {
        self.ships.iter().map(|ship| ship.population_at(time) as u64).sum()
    }

    pub fn cells_at(&self, time: i64) -> impl Iterator<Item = Point> {
        self.ships.iter().flat_map(move |ship| ship.cells_at(time))
    }

    pub fn step(&mut self, universe: &mut Universe) {
        if universe.step().is_some_and(|changed| !self.fence.encloses(changed)) {
            self.put_back(universe);
        }
    }

    /// Takes out the ships that have left, and that have a tile to themselves.
    pub fn take_out(&mut self, universe: &mut Universe) {
        let time = universe.generation() as i64;
        let is_small = |part: &Part| part.has_changed && part.bounds.size().max_element() <= LONGEST_SIDE;
        let mut rest = box_of(universe.parts().filter(|part| !is_small(part)));
        let mut leaving: Vec<(Part, Track)> = Vec::new();
        for part in universe.parts().filter(is_small) {
            let is_apart = rest.is_none_or(|rest| rest.grown(GAP).overlap(part.bounds).is_none());
            match (is_apart && self.ships.len() + leaving.len() < MOST_SHIPS).then(|| self.ship_in(universe, part)) {
                Some(Some(ship)) => leaving.push((part, ship)),
                _ => rest = Some(rest.map_or(part.bounds, |rest| rest.union(part.bounds))),
            }
        }
        let must_stay = |ship: &Track, rest: Option<Rect>, leaving: &[(Part, Track)]| {
            let others = leaving.iter().map(|(_, other)| other).chain(&self.ships);
            let meets = |other: &Track| self.space.last_meeting(ship, other, time, Contact::Touch).is_some();
            rest.is_some_and(|rest| fence_behind(ship, time, rest).is_none())
                || others.filter(|&other| !std::ptr::eq(ship, other)).any(meets)
        };
        while let Some(index) = leaving.iter().position(|(_, ship)| must_stay(ship, rest, &leaving)) {
            let (Part { bounds, .. }, _) = leaving.swap_remove(index);
            rest = Some(rest.map_or(bounds, |rest| rest.union(bounds)));
        }
        for (_, ship) in leaving {
            universe.flip(&Vec::from_iter(ship.cells_at(time)));
            if let Some(fence) = rest.and_then(|rest| fence_behind(&ship, time, rest)) {
                self.fence = within_both(self.fence, fence);
            }
            self.ships.push(ship);
        }
    }

    /// Puts back the ships that the other cells have come near, and moves the fence up to those that stay out.
    fn put_back(&mut self, universe: &mut Universe) {
        let time = universe.generation() as i64;
        while let Some(rest) = box_of(universe.parts()) {
            let fences: Vec<Option<Rect>> = self.ships.iter().map(|ship| fence_behind(ship, time, rest)).collect();
            let Some(index) = fences.iter().position(Option::is_none) else {
                self.fence = fences.into_iter().flatten().fold(Rect::EVERYWHERE, within_both);
                return;
            };
            universe.flip(&Vec::from_iter(self.ships.swap_remove(index).cells_at(time)));
        }
    }

    fn ship_in(&mut self, universe: &Universe, part: Part) -> Option<Track> {
        let mut cells = Vec::new();
        universe.list(part, &mut cells);
        if cells.len() > MOST_CELLS {
            return None;
        }
        if self.known.len() == MOST_SHAPES_REMEMBERED {
            self.known.clear();
        }
        let stepper = self.space.stepper;
        let cycle = self
            .known
            .entry(moved(&cells, -cells[0]))
            .or_insert_with_key(|shape| stepper.cycle(shape, LONGEST_PERIOD).filter(Cycle::is_moving).map(Arc::new));
        Some(Track { cycle: cycle.clone()?, origin: cells[0], start: universe.generation() as i64 })
    }
}

fn box_of(parts: impl Iterator<Item = Part>) -> Option<Rect> {
    parts.map(|part| part.bounds).reduce(Rect::union)
}

fn within_both(one: Rect, other: Rect) -> Rect {
    Rect::new(one.min.max(other.min), one.max.min(other.max))
}

/// A half of the plane that has `rest` in it, and that the ship keeps its distance from for ever.
fn fence_behind(ship: &Track, time: i64, rest: Rect) -> Option<Rect> {
    let near = ship.area_at(time).grown(GAP);
    let along = |axis: usize| {
        let mut fence = Rect::EVERYWHERE;
        let room = match ship.cycle.shift[axis].signum() {
            1 => {
                fence.max[axis] = near.min[axis];
                fence.max[axis] - rest.max[axis]
            }
            -1 => {
                fence.min[axis] = near.max[axis];
                rest.min[axis] - fence.min[axis]
            }
            _ => return None,
        };
        (room >= 0).then_some((room, fence))
    };
    (0..2).filter_map(along).max_by_key(|&(room, _)| room).map(|(_, fence)| fence)
}
