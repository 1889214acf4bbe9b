//! Stepping a few cells alone on the plane, and finding whether they come back.

use rustc_hash::FxHashMap;
use teralife_core::error::Result;
use teralife_core::geometry::{Isometry, Point, Rect};
use teralife_core::rule::{Table, TwoStateRule};
use teralife_cpu::Universe;
use teralife_format::wechsler;

use super::{CellList, box_around, moved, sorted};
use crate::World;

/// Cells that spread by more than this are taken not to come back.
const MOST_SPREAD: i64 = 40;
/// The most cells in all phases of a cycle together.
const MOST_CELLS: u64 = 1 << 24;

/// A rule, seen from one generation. Times are counted from there.
#[derive(Clone, Copy)]
pub struct Stepper {
    pub rule: TwoStateRule,
    pub generation: u64,
}

/// Cells that recur exactly, perhaps in another place.
#[derive(Debug)]
pub struct Cycle {
    /// One for each generation of the period.
    pub phases: Vec<CellList>,
    /// How far it moves in a period.
    pub shift: Point,
    /// The box around all phases.
    pub reach: Rect,
}

impl Stepper {
    /// Fails under a rule in which no objects are found.
    pub fn of(world: &World) -> Result<Self> {
        Ok(Self { rule: world.rule().for_analysis()?, generation: world.generation() })
    }

    pub fn table(self, time: i64) -> Table {
        self.rule.table_at(self.generation.wrapping_add_signed(time))
    }

    /// Whether the same cells have the same future after so many generations.
    pub fn allows_period(self, period: u64) -> bool {
        !self.rule.alternates() || period.is_multiple_of(2)
    }

    pub fn step(self, cells: &[Point], time: i64) -> CellList {
        let table = self.table(time);
        let rows: Vec<&[Point]> = cells.chunk_by(|one, other| one.y == other.y).collect();
        let mut next = Vec::with_capacity(cells.len() + cells.len() / 2);
        let mut y = i64::MIN;
        // Each row is the top one of those that the next rows to be computed see.
        for (first, top) in rows.iter().enumerate() {
            y = y.max(top[0].y - 1);
            while y <= top[0].y + 1 {
                let mut three: [&[Point]; 3] = [&[]; 3];
                for row in rows[first..].iter().take_while(|row| row[0].y <= y + 1) {
                    three[(row[0].y - y + 1) as usize] = row;
                }
                step_row(&table, three, y, &mut next);
                y += 1;
            }
        }
        next
    }

    /// The cycle that these very cells are in, if its period is at most `longest`.
    pub fn cycle(self, cells: &[Point], longest: u64) -> Option<Cycle> {
        let largest = box_around(cells).size() + MOST_SPREAD;
        let mut phases = vec![cells.to_vec()];
        for period in 1..=longest as usize {
            let next = self.step(&phases[period - 1], period as i64 - 1);
            if let Some(shift) = shift_between(cells, &next).filter(|_| self.allows_period(period as u64)) {
                return Some(Cycle::new(phases, shift));
            }
            // Most cells that do not come back soon become still lifes and blinkers, or die.
            let has_ended = next.is_empty() || (period > 2 && next == phases[period - 2]);
            if has_ended || box_around(&next).size().cmpgt(largest).any() {
                break;
            }
            phases.push(next);
        }
        None
    }
}

/// Finds the cycles that `Stepper::cycle` does. It first runs the cells in a universe, where those that do not come back
/// cost a small part of what they do as a list.
pub struct CycleFinder {
    stepper: Stepper,
    universe: Universe,
}

impl CycleFinder {
    pub fn new(stepper: Stepper) -> Self {
        Self { stepper, universe: Universe::new(stepper.rule, stepper.generation) }
    }

    pub fn cycle(&mut self, cells: &[Point], longest: u64) -> Option<Cycle> {
        let (universe, most_cells) = (&mut self.universe, box_around(cells).grown(MOST_SPREAD / 2).area());
        universe.start(cells, if self.stepper.rule.alternates() { 2 } else { 1 });
        while !universe.is_asleep() && universe.generation() < longest.min(MOST_CELLS / cells.len() as u64) {
            universe.step();
            let population = universe.population();
            if population == cells.len() as u64 && shift_between(cells, &sorted(universe.cells())).is_some() {
                return self.stepper.cycle(cells, universe.generation());
            }
            if population > most_cells.min(MOST_CELLS) {
                break;
            }
        }
        None
    }
}

/// Slides a square along row `y`, past the live cells of the rows above, at and below it, and jumps the gaps.
fn step_row(table: &Table, mut three: [&[Point]; 3], y: i64, next: &mut CellList) {
    let (mut x, mut square) = (0, 0);
    loop {
        square = square >> 1 & 0o333;
        x += 1;
        if square == 0 {
            let Some(nearest) = three.iter().filter_map(|row| Some(row.first()?.x)).min() else { return };
            x = nearest - 1;
        }
        for (line, row) in three.iter_mut().enumerate() {
            let is_alive = usize::from(row.first().is_some_and(|cell| cell.x == x + 1));
            square |= is_alive << (3 * line + 2);
            *row = &row[is_alive..];
        }
        if table.lives(square) {
            next.push(Point::new(x, y));
        }
    }
}

/// Each cell that has some of these in its square, and the bits that they are there.
pub fn squares_around(cells: impl Iterator<Item = Point>) -> FxHashMap<Point, usize> {
    let mut squares = FxHashMap::default();
    for cell in cells {
        for (place, neighbour) in Rect::spanning(cell - 1, cell + 1).points().enumerate() {
            *squares.entry(neighbour).or_default() |= 0o400 >> place;
        }
    }
    squares
}

/// Whether two parts of a square give its cell another fate together than they do apart.
pub fn have_an_effect(table: &Table, one: usize, other: usize) -> bool {
    one & other != 0 || table.lives(one | other) != (table.lives(one) || table.lives(other))
}

/// How far the cells have moved, if that is all that has happened to them.
fn shift_between(before: &[Point], after: &[Point]) -> Option<Point> {
    let shift = *after.first()? - *before.first()?;
    (before.len() == after.len() && before.iter().zip(after).all(|(&old, &new)| old + shift == new)).then_some(shift)
}

impl Cycle {
    pub fn new(phases: Vec<CellList>, shift: Point) -> Self {
        let reach = phases.iter().map(|phase| box_around(phase)).reduce(Rect::union).expect("a period is at least 1");
        Self { phases, shift, reach }
    }

    pub fn period(&self) -> i64 {
        self.phases.len() as i64
    }

    pub fn is_moving(&self) -> bool {
        self.shift != Point::ZERO
    }

    /// A phase, and where it is at this time.
    pub fn at(&self, time: i64) -> (&CellList, Point) {
        (&self.phases[time.rem_euclid(self.period()) as usize], self.shift * time.div_euclid(self.period()))
    }

    /// Its name in Catagolue, which is the same in every phase, and however the rule lets it be turned.
    pub fn apgcode(&self, stepper: Stepper) -> String {
        self.apgcode_among(&stepper.rule.isometries(), |time| !stepper.rule.is_odd(stepper.generation ^ time as u64))
    }

    /// The same, from these ways to turn it and the phases at these times.
    pub fn apgcode_among(&self, isometries: &[Isometry], is_wanted: impl Fn(usize) -> bool) -> String {
        let phases = self.phases.iter().enumerate().filter(|&(time, _)| is_wanted(time));
        let codes = phases.map(|(_, phase)| shortest_code(phase, isometries));
        let code = codes.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b))).unwrap_or_default();
        format!("x{}_{code}", self.kind())
    }

    /// In Catagolue's censuses, what is too large for an apgcode goes by its kind alone.
    pub fn census_code(&self, stepper: Stepper) -> String {
        const LARGEST_AREA: u64 = 40_000;
        const LONGEST_CODE: usize = 1280;
        let apgcode =
            self.phases.iter().any(|phase| box_around(phase).area() <= LARGEST_AREA).then(|| self.apgcode(stepper));
        apgcode.filter(|code| code.len() <= LONGEST_CODE).unwrap_or_else(|| format!("ov_{}", self.kind()))
    }

    fn kind(&self) -> String {
        match self.period() {
            period if self.is_moving() => format!("q{period}"),
            1 => format!("s{}", self.phases[0].len()),
            period => format!("p{period}"),
        }
    }
}

/// Of all the ways to turn the cells, the code that is shortest, and then first in the alphabet.
pub fn shortest_code(cells: &[Point], isometries: &[Isometry]) -> String {
    let code = |isometry: &Isometry| {
        let turned: Vec<Point> = cells.iter().map(|&cell| isometry.of_step(cell)).collect();
        wechsler(&moved(&turned, -box_around(&turned).min))
    };
    isometries.iter().map(code).min_by(|a, b| (a.len(), a).cmp(&(b.len(), b))).unwrap_or_default()
}
