//! How the byte stores add up a neighbourhood with a range, of any shape and weights.
//!
//! A cell's count differs from that of the cell above it only where the weights change from one row to the next. For a
//! solid shape that is its outline. So only the first row of a strip is summed in full, and the others slide down.

use std::collections::BTreeMap;

use teralife_core::geometry::{Isometry, Point, Rect};
use teralife_core::rule::{Intervals, RangeRule};

/// Up to this range a row of a neighbourhood adds up within a byte, and one invocation of a shader can sum all of it.
pub const SHORT_RANGE: usize = 64;

/// Places of one weight. They are few enough that their cells add up within a byte.
pub struct Term {
    pub weight: i32,
    pub offsets: Vec<Point>,
    /// Among triangles, it is only for the cells whose x + y has this parity.
    pub parity: Option<i64>,
}

pub struct Sliding {
    /// Whether it is the whole square, whose rows all have one sum. It then has no terms.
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
        if !is_square {
            return Self::by_terms(rule);
        }
        Self { is_square, stride: 1, whole: Vec::new(), change: Vec::new(), bias: 0, most: rule.count_amid(1) }
    }

    /// Treats a square like any other shape.
    pub fn by_terms(rule: &RangeRule) -> Self {
        let change = |stride: i64| changes(rule, Isometry::IDENTITY, Some(stride)).count();
        let stride = if rule.is_triangular() || change(2) < change(1) { 2 } else { 1 };
        let counts = rule.possible_counts();
        Self {
            is_square: false,
            stride,
            whole: terms(rule, None),
            change: terms(rule, Some(stride)),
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

/// What must be added to the count of the cell `stride` rows above, or with no stride to nothing.
fn changes(rule: &RangeRule, turn: Isometry, stride: Option<i64>) -> impl Iterator<Item = (Point, i32)> {
    let weight = move |offset: Point| rule.weight(turn.of_step(offset));
    let above = move |offset: Point| stride.map_or(0, |stride| weight(offset + Point::Y * stride));
    let offsets = Rect::spanning(Point::ZERO, Point::ZERO).grown(rule.reach() as i64 + 2).points();
    offsets.map(move |offset| (offset, weight(offset) - above(offset))).filter(|&(_, weight)| weight != 0)
}

fn terms(rule: &RangeRule, stride: Option<i64>) -> Vec<Term> {
    let parities: &[Option<i64>] = if rule.is_triangular() { &[Some(0), Some(1)] } else { &[None] };
    let mut gathered: BTreeMap<(i32, Option<i64>), Vec<Point>> = BTreeMap::new();
    for &parity in parities {
        let turn = if parity == Some(1) { Isometry::UPSIDE_DOWN } else { Isometry::IDENTITY };
        for (offset, weight) in changes(rule, turn, stride) {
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
