//! A small open world of two states, on one thread, that costs next to nothing to set up. Soups are searched in it,
//! and shapes are tried for a period.
//!
//! A tile is 48×48 cells, so with a margin of 8 it is a square that stays in registers for eight generations. It
//! sleeps while nothing in that square has changed, and so does all ash whose period divides the step.

use fearless_simd::prelude::*;
use fearless_simd::{Level, u64x8};
use rustc_hash::FxHashMap;
use teralife_core::geometry::{Point, Rect};
use teralife_core::pattern::ones;
use teralife_core::platform::instruction_sets;
use teralife_core::rule::TwoStateRule;

use crate::logic::Logic;
use crate::square::{Evolve, Rows, SquareLoop};

const MARGIN: i64 = Universe::LONGEST_STEP as i64;
const SIDE: i64 = 64 - 2 * MARGIN;
/// The bits of a row that are the tile's own, and those of them that the tiles to the west and to the east see.
const OWN: u64 = ((1 << SIDE) - 1) << MARGIN;
const WEST: u64 = OWN & !(OWN << MARGIN);
const EAST: u64 = OWN & !(OWN >> MARGIN);
/// The tile with this number is always empty, and stands for every one that does not exist.
const NOWHERE: u32 = 0;
/// A tile's own place among its links.
const ITSELF: usize = 4;

/// A tile's cells as `Rows` has them. The margin is empty.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Square([[u64; 8]; 8]);

#[derive(Default)]
struct Tile {
    /// Where the top left cell of its margin is.
    corner: Point,
    /// The 3×3 tiles around it, row by row.
    links: [u32; 9],
    bounds: Option<Rect>,
    /// It is counted when it is asked for.
    population: Option<u32>,
    is_awake: bool,
    /// The last step that has changed it.
    changed_in: u64,
}

/// The live cells of one tile.
#[derive(Clone, Copy)]
pub struct Part {
    tile: u32,
    /// It is exact across, and may be up to seven rows too long at either end.
    pub bounds: Rect,
    /// Whether the last step has changed them.
    pub has_changed: bool,
}

pub struct Universe {
    level: Level,
    logic: Logic,
    /// The generations of a step, and the steps since the start.
    step_length: u32,
    steps: u64,
    tiles: Vec<Tile>,
    squares: Vec<Square>,
    by_corner: FxHashMap<Point, u32>,
    awake: Vec<u32>,
    changes: Vec<Change>,
    tiles_stepped: u64,
}

/// What a step has made of a tile. The last two are each eight rows of a lane in one.
struct Change {
    tile: u32,
    square: Square,
    live: [u64; 8],
    changed: [u64; 8],
}

impl Universe {
    pub const LONGEST_STEP: u32 = 8;

    /// Its generation 0 has the rule's table for `generation`. If the rule alternates, steps must be even.
    pub fn new(rule: TwoStateRule, generation: u64) -> Self {
        Self::at_level(instruction_sets()[0].level, rule, generation)
    }

    pub fn at_level(level: Level, rule: TwoStateRule, generation: u64) -> Self {
        let (tiles, squares, by_corner, awake, changes) = Default::default();
        let logic = Logic::new(rule, generation);
        Self { level, logic, step_length: 1, steps: 0, tiles, squares, by_corner, awake, changes, tiles_stepped: 0 }
    }

    /// Starts again at generation 0, with steps of this many generations.
    pub fn start(&mut self, cells: &[Point], step_length: u32) {
        assert!((1..=Self::LONGEST_STEP).contains(&step_length));
        (self.step_length, self.steps, self.tiles_stepped) = (step_length, 0, 0);
        self.tiles.clear();
        self.squares.clear();
        self.by_corner.clear();
        self.awake.clear();
        self.tiles.push(Tile::default());
        self.squares.push(Square::default());
        self.flip(cells);
    }

    pub fn generation(&self) -> u64 {
        self.steps * u64::from(self.step_length)
    }

    /// Whether no step will change anything again.
    pub fn is_asleep(&self) -> bool {
        self.awake.is_empty()
    }

    /// A measure of its memory, which is about 650 bytes a tile.
    pub fn tile_count(&self) -> usize {
        self.tiles.len()
    }

    /// A measure of the work since the start.
    pub fn tiles_stepped(&self) -> u64 {
        self.tiles_stepped
    }

    /// Kills the live ones among these cells, and gives life to the dead ones.
    pub fn flip(&mut self, cells: &[Point]) {
        let corner_of = |cell: Point| cell.div_euclid(Point::splat(SIDE)) * SIDE - MARGIN;
        for cells in cells.chunk_by(|&one, &other| corner_of(one) == corner_of(other)) {
            let corner = corner_of(cells[0]);
            let tile = self.tile_at(corner);
            let (square, mut changed) = (&mut self.squares[tile as usize].0, [0; 8]);
            for &cell in cells {
                let [x, y] = (cell - corner).as_usizevec2().into();
                square[y % 8][y / 8] ^= 1 << x;
                changed[y / 8] |= 1 << x;
            }
            let live = std::array::from_fn(|lane| square.iter().fold(0, |live, rows| live | rows[lane]));
            self.note_change(tile, &live, &changed);
        }
    }

    /// Takes a step. Gives a box around the live cells of the tiles that have changed.
    pub fn step(&mut self) -> Option<Rect> {
        self.steps += 1;
        self.tiles_stepped += self.awake.len() as u64;
        let mut changes = std::mem::take(&mut self.changes);
        Pass { universe: self, changes: &mut changes }.dispatch(self.level, &self.logic);
        for tile in self.awake.drain(..) {
            self.tiles[tile as usize].is_awake = false;
        }
        let mut all = None;
        for Change { tile, square, live, changed } in &changes {
            self.squares[*tile as usize] = *square;
            if let Some(bounds) = self.note_change(*tile, live, changed) {
                all = Some(all.map_or(bounds, |all: Rect| all.union(bounds)));
            }
        }
        changes.clear();
        self.changes = changes;
        all
    }

    pub fn population(&mut self) -> u64 {
        let count = |square: &Square| square.0.as_flattened().iter().map(|row| row.count_ones()).sum();
        let occupied = self.tiles.iter_mut().zip(&self.squares).filter(|(tile, _)| tile.bounds.is_some());
        occupied.map(|(tile, square)| u64::from(*tile.population.get_or_insert_with(|| count(square)))).sum()
    }

    pub fn parts(&self) -> impl Iterator<Item = Part> {
        (0..).zip(&self.tiles).filter_map(|(tile, &Tile { bounds, changed_in, .. })| {
            Some(Part { tile, bounds: bounds?, has_changed: changed_in == self.steps })
        })
    }

    /// They come in no order.
    pub fn cells(&self) -> Vec<Point> {
        let mut cells = Vec::new();
        for part in self.parts() {
            self.list(part, &mut cells);
        }
        cells
    }

    /// Adds the part's cells to a list, in reading order.
    pub fn list(&self, part: Part, cells: &mut Vec<Point>) {
        let (corner, square) = (self.tiles[part.tile as usize].corner, &self.squares[part.tile as usize].0);
        for y in part.bounds.min.y - corner.y..part.bounds.max.y - corner.y {
            let row = square[y as usize % 8][y as usize / 8];
            cells.extend(ones(row.into()).map(|x| corner + Point::new(x as i64, y)));
        }
    }

    /// Wakes the tiles that can see a change, and gives the tile's new bounds.
    #[inline(always)]
    fn note_change(&mut self, tile: u32, live: &[u64; 8], changed: &[u64; 8]) -> Option<Rect> {
        let in_any_row = |lanes: &[u64; 8]| lanes.iter().fold(0, |any, lane| any | lane);
        let mut links = 0u32;
        for (row, changed) in [changed[1], in_any_row(changed), changed[6]].into_iter().enumerate() {
            for (column, seen) in [WEST, OWN, EAST].into_iter().enumerate() {
                links |= u32::from(changed & seen != 0) << (3 * row + column);
            }
        }
        for link in ones(links.into()) {
            let Tile { corner, links, .. } = &self.tiles[tile as usize];
            let neighbour = match links[link] {
                NOWHERE => self.tile_at(corner + way_to(link)),
                neighbour => neighbour,
            };
            if !std::mem::replace(&mut self.tiles[neighbour as usize].is_awake, true) {
                self.awake.push(neighbour);
            }
        }

        let tile = &mut self.tiles[tile as usize];
        let columns = in_any_row(live);
        let lanes = (0..8).fold(0u64, |lanes, lane| lanes | u64::from(live[lane] != 0) << lane);
        let span = |bits: u64| [bits.trailing_zeros(), u64::BITS - bits.leading_zeros()].map(i64::from);
        let ([left, right], [top, bottom]) = (span(columns), span(lanes));
        let bounds = Rect::new(Point::new(left, 8 * top), Point::new(right, 8 * bottom)).moved(tile.corner);
        (tile.bounds, tile.population, tile.changed_in) = ((columns != 0).then_some(bounds), None, self.steps);
        tile.bounds
    }

    /// Makes it if it does not exist.
    fn tile_at(&mut self, corner: Point) -> u32 {
        let new = self.tiles.len() as u32;
        let tile = *self.by_corner.entry(corner).or_insert(new);
        if tile == new {
            let mut links = [new; 9];
            for link in (0..9).filter(|&link| link != ITSELF) {
                links[link] = self.by_corner.get(&(corner + way_to(link))).copied().unwrap_or(NOWHERE);
                // Nothing reads the links of `NOWHERE`.
                self.tiles[links[link] as usize].links[8 - link] = new;
            }
            self.tiles.push(Tile { corner, links, ..Tile::default() });
            self.squares.push(Square::default());
        }
        tile
    }
}

fn way_to(link: usize) -> Point {
    (Point::new(link as i64 % 3, link as i64 / 3) - 1) * SIDE
}

/// Steps the awake tiles, and lists those that change.
struct Pass<'a> {
    universe: &'a Universe,
    changes: &'a mut Vec<Change>,
}

impl SquareLoop for Pass<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S, rule: &impl Evolve<S>) {
        let Universe { tiles, squares, awake, step_length, .. } = self.universe;
        let none = u64x8::splat(simd, 0);
        let own = u64x8::from_slice(simd, &[0, OWN, OWN, OWN, OWN, OWN, OWN, 0]);
        for &tile in awake {
            let around = tiles[tile as usize].links.map(|link| &squares[link as usize]);
            let mut rows: Rows<S> = [none; 8];
            for (group, row) in rows.iter_mut().enumerate() {
                let north = side_by_side(simd, &around[..3], group).shift_elements_left::<6>(0);
                let south = side_by_side(simd, &around[6..], group).shift_elements_right::<6>(0);
                *row = north | side_by_side(simd, &around[3..6], group) | south;
            }
            let rows = rule.after(simd, rows, *step_length);

            let (mut square, mut live, mut changed) = (Square::default(), none, none);
            for (group, &row) in rows.iter().enumerate() {
                let next = row & own;
                next.store_slice(&mut square.0[group]);
                live |= next;
                changed |= next ^ u64x8::from_slice(simd, &around[ITSELF].0[group]);
            }
            if changed.simd_eq(0).any_false() {
                self.changes.push(Change { tile, square, live: *live, changed: *changed });
            }
        }
    }
}

/// A group of rows of the second of three tiles, with its margins from the other two.
#[inline(always)]
fn side_by_side<S: Simd>(simd: S, three: &[&Square], group: usize) -> u64x8<S> {
    let west = u64x8::from_slice(simd, &three[0].0[group]);
    let east = u64x8::from_slice(simd, &three[2].0[group]);
    west >> SIDE as u32 | u64x8::from_slice(simd, &three[1].0[group]) | east << SIDE as u32
}
