//! How the byte stores add up a neighbourhood with a range, of any shape and weights.
//!
//! A cell's count differs from that of the cell above it only where the weights change from one row to the next. For a
//! solid shape that is its outline. So only the first row of a strip is summed in full, and the others slide down.

use std::collections::BTreeMap;

use teralife_core::geometry::{Isometry, Point};
use teralife_core::rule::{Intervals, RangeRule};

/// Places of one weight. They are few enough that their cells add up within a byte.
pub struct Term {
    pub weight: i32,
    pub offsets: Vec<Point>,
    /// Among triangles, it is only for the cells whose x + y has this parity.
    pub parity: Option<i64>,
}

pub struct Sliding {
    /// Whether it is the whole square, whose rows all have one sum. Kernels then need no terms.
    pub is_square: bool,
    /// A count follows from the one this many rows above: 1, or 2 where that takes fewer cells, as on a checkerboard.
    pub stride: i64,
    pub whole: Vec<Term>,
    pub change: Vec<Term>,
    /// Added to each count, this keeps it from being negative.
    pub bias: i32,
    /// The highest count, with the bias.
    pub most: i32,
}

impl Sliding {
    pub fn of(rule: &RangeRule) -> Self {
        let range = rule.reach() as i64;
        let is_square = rule.state_weights().is_none()
            && rule.weights().filter(|&(_, weight)| weight == 1).count() as i64 == (2 * range + 1).pow(2);
        let change = |stride: i64| changes(rule.weights().collect(), stride);
        let stride = if rule.is_triangular() || change(2).len() < change(1).len() { 2 } else { 1 };
        let counts = rule.possible_counts();
        Self {
            is_square,
            stride,
            whole: terms(rule, |weights| weights),
            change: terms(rule, |weights| changes(weights, stride)),
            bias: -counts.start(),
            most: counts.end() - counts.start(),
        }
    }

    /// The first and last count of each interval, with the bias.
    pub fn limits(&self, intervals: &Intervals) -> Vec<[u32; 2]> {
        let limits = intervals.iter().map(|counts| [counts.start() + self.bias, counts.end() + self.bias]);
        let possible = limits.map(|[first, last]| [first.max(0), last.min(self.most)]);
        possible.filter(|[first, last]| first <= last).map(|limits| limits.map(i32::cast_unsigned)).collect()
    }
}

/// What must be added to the count of the cell `stride` rows above.
fn changes(weights: Vec<(Point, i32)>, stride: i64) -> Vec<(Point, i32)> {
    let mut changes: BTreeMap<[i64; 2], i32> = BTreeMap::new();
    for (Point { x, y }, weight) in weights {
        *changes.entry([y, x]).or_default() += weight;
        *changes.entry([y - stride, x]).or_default() -= weight;
    }
    changes.into_iter().filter(|&(_, weight)| weight != 0).map(|([y, x], weight)| (Point::new(x, y), weight)).collect()
}

/// Gathers what `derive` makes of the rule's weights.
fn terms(rule: &RangeRule, derive: impl Fn(Vec<(Point, i32)>) -> Vec<(Point, i32)>) -> Vec<Term> {
    let parities: &[Option<i64>] = if rule.is_triangular() { &[Some(0), Some(1)] } else { &[None] };
    let mut gathered: BTreeMap<(i32, Option<i64>), Vec<Point>> = BTreeMap::new();
    for &parity in parities {
        let turn = if parity == Some(1) { Isometry::UPSIDE_DOWN } else { Isometry::IDENTITY };
        for (offset, weight) in derive(rule.weights().map(|(offset, weight)| (turn.of_step(offset), weight)).collect())
        {
            gathered.entry((weight, parity)).or_default().push(offset);
        }
    }
    let most_cells = usize::from(u8::MAX) / rule.heaviest_state_weight() as usize;
    let mut terms = Vec::new();
    for ((weight, parity), offsets) in gathered {
        terms.extend(offsets.chunks(most_cells).map(|offsets| Term { weight, offsets: offsets.into(), parity }));
    }
    terms
}
