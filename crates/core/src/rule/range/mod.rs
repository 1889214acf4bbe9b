//! Larger than Life and HROT: rules that count the live cells within a range.

mod neighbourhood;
mod notation;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

pub(super) use notation::parse;

use self::neighbourhood::Neighbourhood;
use self::notation::Notation;
use crate::geometry::{Isometry, Lattice, Point};

/// It is Golly's limit too.
pub const LONGEST_RANGE: u16 = 500;

/// Counts, in order, and with gaps between the intervals.
pub type Intervals = Vec<RangeInclusive<i32>>;

/// A cell's *count* is a sum over its neighbourhood, itself included: the weight of each place, times the weight of
/// the state there.
#[derive(PartialEq, Eq, Hash)]
pub struct RangeRule {
    range: u16,
    /// With more than two, a cell that dies goes through the others, as in Generations.
    pub states: u16,
    /// As the rule is spelled, which may leave a cell out of its own count.
    written: Fates,
    neighbourhood: Neighbourhood,
    notation: Notation,
}

/// The counts at which a cell will be alive.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Fates {
    pub birth: Intervals,
    pub survival: Intervals,
}

impl Fates {
    pub fn lives(&self, is_alive: bool, count: i32) -> bool {
        let intervals = if is_alive { &self.survival } else { &self.birth };
        intervals.iter().any(|counts| counts.contains(&count))
    }

    /// `full` is the count in a plane of live cells.
    fn with_inverted_fates(self, full: i32) -> Self {
        let gaps = |intervals: Intervals| {
            let starts = [0].into_iter().chain(intervals.iter().map(|counts| counts.end() + 1));
            let ends = intervals.iter().map(|counts| counts.start() - 1).chain([full]);
            starts.zip(ends).map(|(start, end)| start..=end).filter(|gap| !gap.is_empty()).collect()
        };
        Self { birth: gaps(self.birth), survival: gaps(self.survival) }
    }

    /// Each cell gets the fate that it would have if dead cells were alive, and live cells dead.
    fn with_inverted_cells(self, full: i32) -> Self {
        let mirrored = |intervals: Intervals| {
            let possible = intervals.iter().rev().filter(|counts| *counts.start() <= full);
            possible.map(|counts| (full - counts.end()).max(0)..=full - counts.start()).collect()
        };
        Self { birth: mirrored(self.survival), survival: mirrored(self.birth) }
    }
}

impl RangeRule {
    /// How far a cell sees.
    pub fn reach(&self) -> usize {
        self.neighbourhood.reach.into()
    }

    /// Whether cells are triangles, which point up and down in turn. Those whose x + y is odd then have their
    /// neighbourhood upside down.
    pub fn is_triangular(&self) -> bool {
        self.neighbourhood.is_triangular
    }

    pub fn lattice(&self) -> Lattice {
        match self.neighbourhood.spelling.as_bytes() {
            [.., b'L'] => Lattice::Triangular,
            [.., b'H'] | [b'A' | b'3'] => Lattice::Hexagonal,
            _ => Lattice::Square,
        }
    }

    /// The weight of the cell that lies this far from the one that counts.
    pub fn weight(&self, offset: Point) -> i32 {
        let reach = self.reach() as i64;
        let Point { x, y } = offset + reach;
        let is_within = offset.abs().max_element() <= reach;
        if is_within { self.neighbourhood.weights[(y * (2 * reach + 1) + x) as usize].into() } else { 0 }
    }

    /// Each place that has a weight, row by row.
    pub fn weights(&self) -> impl Iterator<Item = (Point, i32)> {
        let across = -(self.reach() as i64)..=self.reach() as i64;
        let offsets = across.clone().flat_map(move |y| across.clone().map(move |x| Point::new(x, y)));
        offsets.map(|offset| (offset, self.weight(offset))).filter(|&(_, weight)| weight != 0)
    }

    /// The weight of each state, if the rule lists them. Otherwise only state 1 counts.
    pub fn state_weights(&self) -> Option<&[u8]> {
        self.neighbourhood.state_weights.as_deref()
    }

    pub fn state_weight(&self, state: u8) -> i32 {
        self.state_weights().map_or(u8::from(state == 1), |weights| weights[usize::from(state)]).into()
    }

    pub fn heaviest_state_weight(&self) -> i32 {
        self.state_weights().into_iter().flatten().copied().fold(1, u8::max).into()
    }

    /// The count of a cell in a plane that is all in this state.
    pub fn count_amid(&self, state: u8) -> i32 {
        self.neighbourhood.total * self.state_weight(state)
    }

    /// No count lies outside these.
    pub fn possible_counts(&self) -> RangeInclusive<i32> {
        let above_zero: i32 = self.weights().map(|(_, weight)| weight.max(0)).sum();
        let heaviest = self.heaviest_state_weight();
        (self.neighbourhood.total - above_zero) * heaviest..=above_zero * heaviest
    }

    /// What takes this generation to the next, as both are shown. See `TwoStateRule::table_at` for B0.
    pub fn fates_at(&self, generation: u64) -> Fates {
        let fates = self.fates();
        let full = self.count_amid(1);
        match (self.has_b0(), self.alternates()) {
            (false, _) => fates,
            (true, false) => fates.with_inverted_cells(full).with_inverted_fates(full),
            (true, true) if generation.is_multiple_of(2) => fates.with_inverted_fates(full),
            (true, true) => fates.with_inverted_cells(full),
        }
    }

    pub fn alternates(&self) -> bool {
        self.has_b0() && !self.fates().lives(true, self.count_amid(1))
    }

    pub fn is_isotropic(&self) -> bool {
        let is_kept =
            |(offset, weight): (Point, i32)| Isometry::ALL.iter().all(|by| self.weight(by.of_step(offset)) == weight);
        !self.is_triangular() && self.weights().all(is_kept)
    }

    fn has_b0(&self) -> bool {
        self.written.lives(false, 0)
    }

    /// With a live cell in its own count.
    fn fates(&self) -> Fates {
        let shift = self.neighbourhood.survival_shift(self.notation.counts_middle());
        let shifted = self.written.survival.iter().map(|counts| counts.start() + shift..=counts.end() + shift);
        Fates { birth: self.written.birth.clone(), survival: shifted.collect() }
    }
}
