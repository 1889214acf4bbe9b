//! What the tests of several crates share.

use fastrand::Rng;

use crate::colour::Rgb;
use crate::geometry::{Point, Rect};
use crate::pattern::{BlockMap, Cell, Pattern};
use crate::rule::{Rule, TwoStateRule};
use crate::task::Task;

pub fn plenty() -> Task {
    Task::within(1 << 32)
}

/// The generators for `count` trials. `scripts/test --long` multiplies their number through the environment.
pub fn seeds(count: u64) -> impl Iterator<Item = Rng> {
    let factor: u64 = std::env::var("TERALIFE_SEED_FACTOR").map_or(1, |factor| factor.parse().expect("a number"));
    (0..count * factor).map(Rng::with_seed)
}

/// Rows with `O` for a live cell, parted by `/`.
pub fn picture(rows: &str) -> Pattern {
    let cells = (0..).zip(rows.split('/')).flat_map(|(y, row)| row.match_indices('O').map(move |(x, _)| (x, y)));
    cells.map(|(x, y)| (Point::new(x as i64, y), Cell::ALIVE)).collect()
}

/// A few clumps of cells, with long gaps and long runs among them.
pub fn random_pattern(random: &mut Rng, area: Rect, coloured: bool) -> Pattern {
    let mut pattern = BlockMap::default();
    for _ in 0..random.usize(1..5) {
        let corner = Point::new(random.i64(area.min.x..area.max.x), random.i64(area.min.y..area.max.y));
        let clump = Rect::at(corner, Point::new(random.i64(1..150), random.i64(1..12))).overlap(area).unwrap();
        let density = [0.2, 0.5, 1.0][random.usize(..3)];
        for cell in clump.points() {
            if cell == corner || random.f64() < density {
                pattern.set(cell, Cell::in_colour(Rgb(if coloured { random.u32(..1 << 24) } else { 0 })));
            }
        }
    }
    pattern.into()
}

pub fn random_rule(random: &mut Rng) -> Rule {
    crate::rule::random::random_two_state(random).unwrap()
}

pub fn two_state(text: &str) -> TwoStateRule {
    text.parse::<Rule>().unwrap().for_analysis().unwrap()
}
