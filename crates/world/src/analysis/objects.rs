//! Splitting a cycle into objects, such as a bi-block into two blocks.
//!
//! Its cells in all phases form islands: those that are neighbours in one generation, or in one and the next. It is
//! split wherever the islands can be shared out so that each share evolves alone exactly as it does among the others.

use rustc_hash::FxHashMap;
use teralife_core::geometry::Point;
use teralife_core::pattern::reading_order;

use super::cycle::{Cycle, Stepper, have_an_effect, squares_around};
use super::groups::TOUCHING;
use super::{CellList, Sets, moved, sorted};

/// Every way to share out this many islands is tried. Of more, only single ones are taken off.
const MOST_ISLANDS_SHARED_OUT: usize = 10;

/// The cells of an island in each phase.
type Island = Vec<CellList>;

/// The first phase of each object.
pub fn split(stepper: Stepper, cycle: &Cycle) -> Vec<CellList> {
    let splitter = Splitter { stepper, shift: cycle.shift, period: cycle.phases.len() };
    let mut objects = Vec::new();
    for company in splitter.connected(&cycle.phases, TOUCHING) {
        splitter.share_out(splitter.join_dependent(splitter.connected(&company, 1)), &mut objects);
    }
    objects
}

struct Splitter {
    stepper: Stepper,
    shift: Point,
    period: usize,
}

impl Splitter {
    /// The parts in which cells are joined that are at most `distance` apart, or neighbours a generation apart.
    fn connected(&self, phases: &[CellList], distance: i64) -> Vec<Island> {
        let mut numbers = 0..;
        let numbered: Vec<Vec<(Point, usize)>> =
            phases.iter().map(|phase| phase.iter().copied().zip(&mut numbers).collect()).collect();
        let mut sets = Sets::new(numbers.start);
        for (time, phase) in numbered.iter().enumerate() {
            sets.join_near(phase, distance);
            let (next, shift) = if time + 1 < self.period { (time + 1, Point::ZERO) } else { (0, self.shift) };
            let mut both = phase.clone();
            both.extend(numbered[next].iter().map(|&(cell, number)| (cell + shift, number)));
            both.sort_by_key(|(cell, _)| reading_order(cell));
            sets.join_near(&both, 1);
        }
        let all = (0..).zip(&numbered).flat_map(|(time, phase)| phase.iter().map(move |&(cell, n)| ((time, cell), n)));
        let in_phases = |cells: Vec<(usize, Point)>| {
            let mut island = vec![Vec::new(); self.period];
            for (time, cell) in cells {
                island[time].push(cell);
            }
            island
        };
        sets.gather(all).into_iter().map(in_phases).collect()
    }

    /// Joins each two islands that alone decide a cell's fate, and decide it otherwise together than apart. No way to
    /// share them out can part those.
    fn join_dependent(&self, mut islands: Vec<Island>) -> Vec<Island> {
        while islands.len() > 1 {
            let mut sets = Sets::new(islands.len());
            for time in 0..self.period {
                let mut seen: FxHashMap<Point, Vec<(usize, usize)>> = FxHashMap::default();
                for (number, island) in islands.iter().enumerate() {
                    for (cell, square) in squares_around(island[time].iter().copied()) {
                        seen.entry(cell).or_default().push((number, square));
                    }
                }
                let table = self.stepper.table(time as i64);
                for parts in seen.values() {
                    if let &[(one, own), (other, others)] = &parts[..]
                        && have_an_effect(&table, own, others)
                    {
                        sets.join(one, other);
                    }
                }
            }
            let joined = sets.gather((0..islands.len()).zip(0..));
            if joined.len() == islands.len() {
                break;
            }
            let whole = |members: &Vec<usize>| {
                (0..self.period).map(|time| phase(&islands, members.iter().copied(), time)).collect()
            };
            islands = joined.iter().map(whole).collect();
        }
        islands
    }

    fn share_out(&self, mut islands: Vec<Island>, objects: &mut Vec<CellList>) {
        if (0..islands.len()).all(|one| self.stands_alone(&islands, [one].into_iter())) {
            return objects.extend(islands.into_iter().map(|mut island| island.swap_remove(0)));
        }
        while islands.len() > MOST_ISLANDS_SHARED_OUT {
            let all = 0..islands.len();
            let comes_off = |&one: &usize| {
                self.stands_alone(&islands, [one].into_iter())
                    && self.stands_alone(&islands, all.clone().filter(|&other| other != one))
            };
            let Some(one) = all.clone().find(comes_off) else { return objects.push(phase(&islands, all, 0)) };
            objects.push(islands.remove(one).swap_remove(0));
        }

        // A set of islands is a bit for each. For each set that stands alone, or can be shared out, the finest shares.
        let members = |set: usize| (0..islands.len()).filter(move |island| set >> island & 1 == 1);
        let everything = (1 << islands.len()) - 1;
        let mut finest: Vec<Option<Vec<usize>>> = vec![None; everything + 1];
        let mut whole_ones: Vec<usize> = Vec::new();
        for set in 1..=everything {
            let shared_out = whole_ones
                .iter()
                .filter(|&&share| share & !set == 0)
                .filter_map(|&share| finest[set & !share].as_ref().map(|rest| [&[share], &rest[..]].concat()));
            finest[set] = shared_out.max_by_key(Vec::len);
            if finest[set].is_none() && (set == everything || self.stands_alone(&islands, members(set))) {
                finest[set] = Some(vec![set]);
                whole_ones.push(set);
            }
        }
        objects.extend(finest[everything].iter().flatten().map(|&share| phase(&islands, members(share), 0)));
    }

    /// Whether these islands evolve without the others as they do with them.
    fn stands_alone(&self, islands: &[Island], members: impl Iterator<Item = usize> + Clone) -> bool {
        let first = phase(islands, members.clone(), 0);
        let mut cells = first.clone();
        (1..=self.period).all(|time| {
            cells = self.stepper.step(&cells, time as i64 - 1);
            cells == if time == self.period { moved(&first, self.shift) } else { phase(islands, members.clone(), time) }
        })
    }
}

fn phase(islands: &[Island], members: impl Iterator<Item = usize>, time: usize) -> CellList {
    sorted(members.flat_map(|member| islands[member][time].iter().copied()))
}
