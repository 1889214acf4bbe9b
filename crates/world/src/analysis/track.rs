//! Where periodic groups are at any time, and whether they ever meet.

use std::ops::{ControlFlow, RangeInclusive};
use std::sync::Arc;

use num_integer::Integer;
use rustc_hash::FxHashMap;
use teralife_core::geometry::{Grid, Point, Rect};

use super::cycle::{Cycle, Stepper, have_an_effect, squares_around};
use super::groups::{Group, TOUCHING};

#[derive(Clone)]
pub struct Track {
    pub cycle: Arc<Cycle>,
    /// Where the cycle's origin is at the time `start`.
    pub origin: Point,
    pub start: i64,
}

/// What counts as a meeting.
#[derive(Clone, Copy, PartialEq)]
pub enum Contact {
    /// Some cell has neighbours in both.
    Touch,
    /// Together they evolve otherwise than apart.
    Effect,
}

impl Track {
    pub fn of(group: &Group) -> Option<Self> {
        Some(Self { cycle: group.periodic.as_ref()?.cycle.clone(), origin: group.cells[0], start: 0 })
    }

    pub fn population_at(&self, time: i64) -> usize {
        self.cycle.at(time - self.start).0.len()
    }

    pub fn cells_at(&self, time: i64) -> impl Iterator<Item = Point> + Clone {
        let (phase, shift) = self.cycle.at(time - self.start);
        phase.iter().map(move |&cell| cell + shift + self.origin)
    }

    /// A box that holds it throughout the period that it is in at this time.
    pub fn area_at(&self, time: i64) -> Rect {
        self.cycle.reach.moved(self.origin + self.cycle.at(time - self.start).1)
    }

    /// Gives the cells across and down, and the generations that it takes, in lowest terms.
    pub fn velocity(&self) -> [i64; 3] {
        let (Point { x, y }, period) = (self.cycle.shift, self.cycle.period());
        let common = x.gcd(&y).gcd(&period);
        [x / common, y / common, period / common]
    }

    /// A box that, moving steadily with it from time 0, always holds its cells and their neighbours.
    pub fn escort(&self) -> Rect {
        let slack = self.cycle.shift.abs() + 1;
        let area = self.area_at(0);
        Rect::new(area.min - 2 * slack, area.max + 2 * slack)
    }

    /// How far `other` moves in relation to this, and in how many generations. Both are then in the same phase again.
    pub fn drift(&self, other: &Self) -> (Point, i64) {
        let time = self.cycle.period().lcm(&other.cycle.period());
        (other.cycle.shift * (time / other.cycle.period()) - self.cycle.shift * (time / self.cycle.period()), time)
    }

    /// The stretch that its escort covers, as measured across a direction. Two that drift that way meet only if theirs overlap.
    pub fn lane(&self, direction: Point) -> RangeInclusive<i128> {
        let Rect { min, max } = self.escort();
        let across = |x: i64, y: i64| i128::from(x) * i128::from(direction.y) - i128::from(y) * i128::from(direction.x);
        let mut corners = [across(min.x, min.y), across(min.x, max.y), across(max.x, min.y), across(max.x, max.y)];
        corners.sort_unstable();
        corners[0]..=corners[3]
    }
}

pub fn common_period(tracks: &[Track]) -> u64 {
    tracks.iter().fold(1, |period, track| saturating_lcm(period, track.cycle.period() as u64))
}

pub fn saturating_lcm(one: u64, other: u64) -> u64 {
    (one / one.gcd(&other)).saturating_mul(other)
}

/// The plane, or a tube.
#[derive(Clone, Copy)]
pub struct Space {
    pub stepper: Stepper,
    /// The way round a tube, and otherwise zero.
    pub girth: Point,
}

impl Space {
    pub fn of(grid: Grid, stepper: Stepper) -> Option<Self> {
        let girth = Point::from(grid.sides().map(|side| side.unwrap_or(0) as i64));
        (matches!(grid, Grid::Open | Grid::Wrap(_)) && girth.min_element() == 0).then_some(Self { stepper, girth })
    }

    /// The times from `from` on at which two may be near each other. Where that is for ever, one lap of them.
    fn times_near(self, one: &Track, other: &Track, from: i64) -> RangeInclusive<i64> {
        let (drift, time) = one.drift(other);
        let (own, others) = (one.escort(), other.escort());
        let (mut first, mut last) = (i128::from(from), i128::MAX);
        for axis in (0..2).filter(|&axis| self.girth[axis] == 0) {
            // The other must have drifted by between these.
            let (least, most) = (own.min[axis] - others.max[axis], own.max[axis] - others.min[axis]);
            if drift[axis] != 0 {
                let ends = [least, most].map(|way| i128::from(way) * i128::from(time) / i128::from(drift[axis]));
                (first, last) = (first.max(ends[0].min(ends[1]) - 1), last.min(ends[0].max(ends[1]) + 1));
            } else if least > 0 || most < 0 {
                last = i128::MIN;
            }
        }
        if last == i128::MAX {
            let laps = if drift == Point::ZERO { 1 } else { self.girth.max_element() };
            first = first.max(0);
            last = first + i128::from(time) * i128::from(laps);
        }
        let within_range = |time: i128| time.clamp(i128::from(i64::MIN / 2), i128::from(i64::MAX / 2)) as i64;
        within_range(first)..=within_range(last)
    }

    /// The last time from `from` on at which two meet. If they go on meeting for ever, it is a time from 0 on.
    pub fn last_meeting(self, one: &Track, other: &Track, from: i64, contact: Contact) -> Option<i64> {
        self.times_near(one, other, from).rev().find(|&time| {
            let way = other.area_at(time).min - one.area_at(time).min;
            let (nearest, turns) = match self.girth.max_element() {
                0 => (0, 0..=0),
                girth => (way.dot(self.girth.signum()) / girth, -1..=1),
            };
            turns.into_iter().any(|turn| self.meet(one, other, self.girth * (turn - nearest), time, contact))
        })
    }

    /// Whether they meet, with `other` moved by `offset`.
    fn meet(self, one: &Track, other: &Track, offset: Point, time: i64, contact: Contact) -> bool {
        let Some(shared) = one.area_at(time).grown(TOUCHING).overlap(other.area_at(time).moved(offset).grown(TOUCHING))
        else {
            return false;
        };
        let [own, others] = [(one, Point::ZERO), (other, offset)].map(|(track, offset)| {
            squares_around(track.cells_at(time).map(|cell| cell + offset).filter(|&cell| shared.contains(cell)))
        });
        let table = self.stepper.table(time);
        let mut near_both = own.iter().filter_map(|(cell, &own)| Some((own, *others.get(cell)?)));
        near_both.any(|(own, others)| contact == Contact::Touch || have_an_effect(&table, own, others))
    }

    /// Visits each pair that could ever meet, of which at least one moves.
    pub fn each_pair(
        self,
        tracks: &[Track],
        mut visit: impl FnMut(&Track, &Track) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut by_velocity: FxHashMap<[i64; 3], Vec<&Track>> = FxHashMap::default();
        for track in tracks {
            by_velocity.entry(track.velocity()).or_default().push(track);
        }
        let mut fleets: Vec<Vec<&Track>> = by_velocity.into_values().collect();
        fleets.sort_by_key(|fleet| fleet[0].cycle.is_moving());
        for (number, ships) in fleets.iter().enumerate().filter(|(_, ships)| ships[0].cycle.is_moving()) {
            for others in &fleets[..=number] {
                let (drift, _) = ships[0].drift(others[0]);
                let direction = match drift {
                    // Round a tube, every lane leads to every other.
                    _ if self.girth != Point::ZERO => Point::ZERO,
                    // With no drift any direction will do. No ship moves along this one, so few pairs overlap across it.
                    Point::ZERO => Point::new(101, 71),
                    _ => drift,
                };
                let mut lanes: Vec<_> = ships.iter().map(|&ship| (ship.lane(direction), ship)).collect();
                lanes.sort_unstable_by_key(|(lane, _)| *lane.start());
                let widest = lanes.iter().map(|(lane, _)| lane.end() - lane.start()).max().unwrap_or(0);
                for &other in others {
                    let own = other.lane(direction);
                    let first = lanes.partition_point(|(lane, _)| lane.start() + widest < *own.start());
                    for &(_, ship) in lanes[first..].iter().take_while(|(lane, _)| lane.start() <= own.end()) {
                        if !std::ptr::eq(ship, other) {
                            visit(ship, other)?;
                        }
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }

    pub fn any_meet(self, tracks: &[Track], contact: Contact) -> bool {
        let visit = |one: &Track, other: &Track| {
            // Two that touch for ever would otherwise never pass.
            let contact = if one.velocity() == other.velocity() { Contact::Effect } else { contact };
            self.last_meeting(one, other, 0, contact).map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(()))
        };
        self.each_pair(tracks, visit).is_break()
    }
}
