//! Cutting cells into groups that each go their own way, and remembering what each shape does.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use teralife_core::geometry::{Point, Rect};
use teralife_core::pattern::reading_order;
use teralife_core::task::Stop;

use super::cycle::{Cycle, CycleFinder, Stepper};
use super::{CellList, Sets, box_around, has, moved, objects, sorted};

/// A group with a longer side or period than these counts as active. `large.rs` sees to the first kind.
pub const LONGEST_SIDE: i64 = 120;
const LONGEST_PERIOD: u64 = 256;
/// Cells that are at most this far apart have a neighbour in common.
pub const TOUCHING: i64 = 2;
/// Shapes of at most so many cells are remembered, and at most so many of those.
const MOST_CELLS_REMEMBERED: usize = 96;
const MOST_SHAPES_REMEMBERED: usize = 1 << 12;
/// An active group may be a piece of an object whose other pieces lie within one of these distances. A ship that is
/// near is more often passing by, so the flag says whether to take those in.
pub const COMPLETIONS: [(i64, bool); 4] = [(4, true), (12, false), (12, true), (32, false)];

/// A shape that has a cycle. Its first cell is at the origin.
pub struct Periodic {
    pub cycle: Arc<Cycle>,
    /// If it stays in place, the cells that only its later phases have.
    later_cells: CellList,
    objects: OnceLock<Vec<Object>>,
    apgcode: OnceLock<Arc<str>>,
}

/// One of the things that a periodic shape consists of.
pub struct Object {
    pub cells: CellList,
    pub apgcode: Arc<str>,
}

pub struct Group {
    pub cells: CellList,
    pub area: Rect,
    /// It is absent if the group is active.
    pub periodic: Option<Arc<Periodic>>,
}

impl Group {
    fn later_cells(&self) -> impl Iterator<Item = Point> {
        self.periodic.iter().flat_map(|periodic| &periodic.later_cells).map(|&cell| cell + self.cells[0])
    }

    pub fn is_too_long(&self) -> bool {
        self.area.size().max_element() > LONGEST_SIDE
    }

    pub fn is_ship(&self) -> bool {
        self.periodic.as_ref().is_some_and(|periodic| periodic.cycle.is_moving())
    }
}

/// How much is wanted of a world that is still active. Active groups take by far the most time.
#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    /// Every object.
    Thorough,
    /// It tells only whether the world is active. Once one group is known to be active, the pieces of others are not
    /// put together.
    Hasty,
    /// The same groups, but the survey goes on past active ones, to collect their cells.
    Gathering,
}

pub struct Grouper {
    pub stepper: Stepper,
    pub patience: Patience,
    finder: CycleFinder,
    known: FxHashMap<CellList, Option<Arc<Periodic>>>,
    /// The key of the last shape that was looked up, kept for its memory.
    shape: CellList,
    /// Once this is requested, the groups that it gives mean nothing.
    stop: Stop,
}

impl Grouper {
    pub fn new(stepper: Stepper, patience: Patience, stop: Stop) -> Self {
        let finder = CycleFinder::new(stepper);
        Self { stepper, patience, finder, known: FxHashMap::default(), shape: Vec::new(), stop }
    }

    /// Groups that stay in place never touch each other. Only active ones that reach into `wanted` are looked at twice.
    pub fn groups(&mut self, cells: &[Point], wanted: Rect) -> Vec<Group> {
        let mut groups = clusters(cells, TOUCHING).into_iter().map(|cells| self.group(cells)).collect();
        // A row is joined again at once, but then with any oscillator that touches it in another phase.
        self.split_rows(&mut groups, wanted);
        self.join_over_time(&mut groups);
        if self.complete(&mut groups, wanted) {
            self.join_over_time(&mut groups);
        }
        self.split_rows(&mut groups, wanted);
        groups
    }

    /// Whether a group that reaches into `wanted` is active. It looks at little more than the first that is.
    pub fn finds_activity(&mut self, cells: &[Point], wanted: Rect) -> bool {
        let mut cleared: Vec<Rect> = Vec::new();
        clusters(cells, TOUCHING).into_iter().any(|cluster| {
            let area = box_around(&cluster);
            if area.overlap(wanted).is_none() || cleared.iter().any(|cleared| cleared.encloses(area)) {
                return false;
            }
            let group = self.group(cluster);
            if group.is_too_long() {
                return self.still_lifes_in(&group.cells, wanted).is_none();
            }
            if group.periodic.is_some() {
                return false;
            }
            let around: CellList =
                cells.iter().copied().filter(|&cell| area.grown(LONGEST_SIDE).contains(cell)).collect();
            let groups = self.groups(&around, area);
            let own = groups.iter().filter(|group| group.area.overlap(area).is_some());
            cleared.extend(own.clone().map(|group| group.area));
            own.into_iter().any(|group| group.periodic.is_none())
        })
    }

    pub(super) fn group(&mut self, cells: CellList) -> Group {
        let area = box_around(&cells);
        let periodic = if area.size().max_element() > LONGEST_SIDE { None } else { self.periodic(&cells) };
        Group { cells, area, periodic }
    }

    pub fn periodic(&mut self, cells: &[Point]) -> Option<Arc<Periodic>> {
        self.shape.clear();
        self.shape.extend(cells.iter().map(|&cell| cell - cells[0]));
        if let Some(known) = self.known.get(&self.shape) {
            return known.clone();
        }
        if self.stop.is_requested() {
            return None;
        }
        let periodic = self.periodic_within(cells, LONGEST_PERIOD);
        if self.known.len() == MOST_SHAPES_REMEMBERED {
            self.known.clear();
        }
        if cells.len() <= MOST_CELLS_REMEMBERED {
            self.known.insert(self.shape.clone(), periodic.clone());
        }
        periodic
    }

    /// The same with any limit on the period, and without remembering.
    pub fn periodic_within(&mut self, cells: &[Point], longest: u64) -> Option<Arc<Periodic>> {
        let shape = moved(cells, -cells[0]);
        let cycle = self.finder.cycle(&shape, longest)?;
        let later_phases = cycle.phases.iter().skip(1).filter(|_| !cycle.is_moving());
        let mut later_cells = sorted(later_phases.flatten().copied().filter(|&cell| !has(&shape, cell)));
        later_cells.dedup();
        Some(Arc::new(Periodic {
            cycle: Arc::new(cycle),
            later_cells,
            objects: OnceLock::new(),
            apgcode: OnceLock::new(),
        }))
    }

    /// Joins the groups that stay in place or fly together, and touch in any phases, until no more do.
    fn join_over_time(&mut self, groups: &mut Vec<Group>) {
        self.join_flotillas(groups);
        loop {
            let mut cells: Vec<(Point, usize)> = Vec::new();
            for (number, group) in groups.iter().enumerate().filter(|(_, group)| !group.is_ship()) {
                if group.periodic.is_some() {
                    cells.extend(group.cells.iter().copied().chain(group.later_cells()).map(|cell| (cell, number)));
                }
            }
            cells.sort_unstable_by_key(|(cell, _)| reading_order(cell));
            let mut sets = Sets::new(groups.len());
            sets.join_near(&cells, TOUCHING);
            if sets.are_all_single() {
                return;
            }

            let mut reaches_further = false;
            for mut members in sets.gather(std::mem::take(groups).into_iter().zip(0..)) {
                if members.len() == 1 {
                    groups.append(&mut members);
                    continue;
                }
                let joined = self.group(sorted(members.iter().flat_map(|member| member.cells.iter().copied())));
                let reached = sorted(members.iter().flat_map(Group::later_cells));
                reaches_further |= joined.later_cells().any(|cell| !has(&reached, cell));
                groups.push(joined);
            }
            if !reaches_further {
                return;
            }
        }
    }

    /// Joins active groups with what is near them, where that has a cycle. Says whether any had.
    ///
    /// A thorough look does so for ships too. One may pull what is a still life in this phase, or shuttle between oscillators.
    fn complete(&mut self, groups: &mut Vec<Group>, wanted: Rect) -> bool {
        let count = groups.len();
        let mut is_tried = vec![false; count];
        for number in 0..count {
            let group = &groups[number];
            let is_ship = group.is_ship();
            let is_open = if is_ship {
                self.patience == Patience::Thorough
            } else {
                !is_tried[number] && group.periodic.is_none()
            };
            if !is_open || group.cells.is_empty() || group.area.overlap(wanted).is_none() || self.stop.is_requested() {
                continue;
            }
            let mut last_members = 1;
            for (distance, with_ships) in COMPLETIONS {
                let (mut members, fits) = near(groups, number, distance, with_ships);
                if is_ship {
                    // Active groups have their own turn, and ships alone are a flotilla or apart.
                    let is_active = |&member: &usize| groups[member].periodic.is_none();
                    if members.iter().any(is_active) {
                        break;
                    }
                    if members.iter().all(|&member| groups[member].is_ship()) {
                        continue;
                    }
                    members.extend((!with_ships).then_some(number));
                } else {
                    for &member in members.iter().filter(|&&member| member < count) {
                        is_tried[member] |= distance == COMPLETIONS[0].0;
                    }
                }
                if !fits {
                    break;
                }
                if std::mem::replace(&mut last_members, members.len()) == members.len() {
                    continue;
                }
                let joined =
                    self.group(sorted(members.iter().flat_map(|&member| groups[member].cells.iter().copied())));
                if joined.periodic.is_some() {
                    for member in members {
                        groups[member].cells.clear();
                    }
                    groups.push(joined);
                    break;
                }
            }
            if self.patience != Patience::Thorough && !groups[number].cells.is_empty() {
                break;
            }
        }
        let has_joined = groups.len() > count;
        groups.retain(|group| !group.cells.is_empty());
        has_joined
    }

    /// They are measured from the shape's first cell.
    pub fn objects<'a>(&mut self, periodic: &'a Periodic) -> &'a [Object] {
        periodic.objects.get_or_init(|| {
            let stepper = self.stepper;
            let mut found = Vec::new();
            for cells in objects::split(stepper, &periodic.cycle) {
                // A part of a shape that has a cycle has one too.
                let own =
                    self.periodic(&cells).or_else(|| self.periodic_within(&cells, periodic.cycle.period() as u64));
                let Some(own) = own else { continue };
                let apgcode = own.apgcode.get_or_init(|| own.cycle.census_code(stepper).into()).clone();
                found.push(Object { cells, apgcode });
            }
            found
        })
    }
}

/// Joins the cells that are at most `distance` apart.
pub fn clusters(cells: &[Point], distance: i64) -> Vec<CellList> {
    let numbered: Vec<(Point, usize)> = cells.iter().copied().zip(0..).collect();
    let mut sets = Sets::new(cells.len());
    sets.join_near(&numbered, distance);
    sets.gather(numbered)
}

/// A group with all that lie within `distance` of it, or of an active one among those. Also says whether they fit
/// within the longest side.
fn near(groups: &[Group], first: usize, distance: i64, with_ships: bool) -> (Vec<usize>, bool) {
    let mut active = groups[first].area;
    loop {
        let is_near = |group: &Group| !group.cells.is_empty() && group.area.overlap(active.grown(distance)).is_some();
        let mut members: Vec<usize> = (0..groups.len()).filter(|&number| is_near(&groups[number])).collect();
        members.retain(|&member| with_ships || !groups[member].is_ship());
        let all_active = members.iter().map(|&member| &groups[member]).filter(|group| group.periodic.is_none());
        let wider = all_active.map(|group| group.area).fold(active, Rect::union);
        let fits = wider.size().max_element() <= LONGEST_SIDE;
        if wider == active || !fits {
            return (members, fits);
        }
        active = wider;
    }
}
