//! The square in which cells are kept and passed around: bit planes of their states, and any colours.

use std::ops::BitOr;

use super::cell::{Cell, CellFormat, state_planes};
use crate::colour::Rgb;
use crate::geometry::{Point, Rect, TileCoord};

pub const SIDE_SHIFT: u32 = 7;
pub const SIDE: usize = 1 << SIDE_SHIFT;
pub const AREA: usize = SIDE * SIDE;

/// Cell (x, y) is bit x of row y.
pub type Rows = [u128; SIDE];

/// The cells covered by the block at `coord`.
#[inline]
pub fn block_rect(coord: TileCoord) -> Rect {
    Rect::at(coord << SIDE_SHIFT, Point::splat(SIDE as i64))
}

/// The bits of a row from `start` up to `end`, as far as the row goes.
#[inline]
pub fn span(start: i64, end: i64) -> u128 {
    let from = |x: i64| u128::MAX.unbounded_shl(x.clamp(0, SIDE as i64) as u32);
    from(start) & !from(end)
}

/// The columns of a row's live cells, from the left.
#[inline]
pub fn ones(mut row: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let x = (row != 0).then(|| row.trailing_zeros() as usize)?;
        row &= row - 1;
        Some(x)
    })
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// The cells that are not in state 0.
    rows: Box<Rows>,
    /// Plane k has bit k of each of those cells' states, counted from state 1. So two-state cells need no plane.
    /// The last plane is never empty.
    planes: Vec<Rows>,
    /// The colours of those cells, in reading order. There are none if all are black.
    colours: Vec<Rgb>,
}

impl Default for Block {
    fn default() -> Self {
        Self::plain(Box::new([0; SIDE]))
    }
}

impl Block {
    /// Its cells are in state 1, and black.
    #[inline]
    pub fn plain(rows: Box<Rows>) -> Self {
        Self { rows, planes: Vec::new(), colours: Vec::new() }
    }

    /// Its cells are in state 1. `colours` has one for each of them in reading order, or none.
    #[inline]
    pub fn new(rows: Box<Rows>, colours: Vec<Rgb>) -> Self {
        Self::with_planes(rows, Vec::new(), colours)
    }

    /// The planes must have no bit that `rows` lacks.
    #[inline]
    pub(super) fn with_planes(rows: Box<Rows>, mut planes: Vec<Rows>, mut colours: Vec<Rgb>) -> Self {
        debug_assert!(colours.is_empty() || colours.len() == count(&*rows));
        if colours.iter().all(|&colour| colour == Rgb::BLACK) {
            colours.clear();
        }
        colours.shrink_to_fit();
        drop_empty_planes(&mut planes);
        Self { rows, planes, colours }
    }

    /// The cells are (x, y, cell), each once. Unless all are black they must come in reading order.
    pub fn from_cells(cells: impl IntoIterator<Item = (usize, usize, Cell)>) -> Self {
        let mut block = Self::default();
        for (x, y, cell) in cells {
            block.set_states(y, 1 << x, cell.state);
            block.colours.push(cell.colour);
        }
        Self::with_planes(block.rows, block.planes, block.colours)
    }

    #[inline]
    pub fn planes(&self) -> &[Rows] {
        &self.planes
    }

    /// Whether any cell is in a state above 1.
    #[inline]
    pub fn has_states(&self) -> bool {
        !self.planes.is_empty()
    }

    /// The highest state that a cell has, or 1 if it has no cells.
    pub fn last_state(&self) -> u8 {
        if !self.has_states() {
            return 1;
        }
        // Each plane, from the highest down, narrows the cells that may have that state.
        let mut highest = *self.rows;
        let mut above_first = 0u8;
        for (bit, plane) in self.planes.iter().enumerate().rev() {
            let both: Rows = std::array::from_fn(|y| highest[y] & plane[y]);
            if both != [0; SIDE] {
                highest = both;
                above_first |= 1 << bit;
            }
        }
        above_first.saturating_add(1)
    }

    #[inline]
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// The colours of its cells in reading order, or none if all are black.
    #[inline]
    pub fn colours(&self) -> &[Rgb] {
        &self.colours
    }

    #[inline]
    pub fn population(&self) -> u64 {
        count(&*self.rows) as u64
    }

    #[inline]
    pub fn has_colours(&self) -> bool {
        !self.colours.is_empty()
    }

    pub fn has_black_cells(&self) -> bool {
        if self.has_colours() { self.colours.contains(&Rgb::BLACK) } else { self.population() > 0 }
    }

    /// The colour of its cells, if they all have the same and are in state 1.
    pub fn only_colour(&self) -> Option<Rgb> {
        let first = self.colours.first().copied().unwrap_or(Rgb::BLACK);
        (!self.has_states() && self.colours.iter().all(|&colour| colour == first)).then_some(first)
    }

    pub fn bytes(&self) -> u64 {
        CellFormat::Coloured.bytes(1 + self.planes.len() as u64, self.colours.len() as u64)
    }

    /// Gives nothing for a cell in state 0. For many cells, `cells` is far faster.
    pub fn get(&self, x: usize, y: usize) -> Option<Cell> {
        let before = || count(&self.rows[..y]) + (self.rows[y] & span(0, x as i64)).count_ones() as usize;
        let colour = || if self.has_colours() { self.colours[before()] } else { Rgb::BLACK };
        (self.rows[y] >> x & 1 == 1).then(|| Cell { state: self.state_at(x, y), colour: colour() })
    }

    /// The cell must not be in state 0.
    #[inline]
    fn state_at(&self, x: usize, y: usize) -> u8 {
        1 + self.planes.iter().rev().fold(0, |high, plane| high << 1 | (plane[y] >> x) as u8 & 1)
    }

    /// Puts some cells of row `y`, which were in state 0, in `state`.
    #[inline]
    fn set_states(&mut self, y: usize, cells: u128, state: u8) {
        self.rows[y] |= cells;
        let planes = state_planes(state);
        if planes > self.planes.len() {
            self.planes.reserve_exact(planes - self.planes.len());
            self.planes.resize(planes, [0; SIDE]);
        }
        for bit in ones((state - 1).into()) {
            self.planes[bit][y] |= cells;
        }
    }

    /// The colours of the live cells in reading order, and then black for ever.
    fn each_colour(&self) -> impl FnMut() -> Rgb {
        let mut colours = self.colours.iter().copied();
        move || colours.next().unwrap_or(Rgb::BLACK)
    }

    /// The cells that are not in state 0, as (x, y, cell), in reading order.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize, Cell)> {
        let mut next_colour = self.each_colour();
        (0..SIDE)
            .flat_map(|y| ones(self.rows[y]).map(move |x| (x, y)))
            .map(move |(x, y)| (x, y, Cell { state: self.state_at(x, y), colour: next_colour() }))
    }

    /// The box around the live cells, from the block's corner.
    pub fn bounds(&self) -> Option<Rect> {
        let top = self.rows.iter().position(|&row| row != 0)?;
        let bottom = self.rows.iter().rposition(|&row| row != 0)?;
        let columns = self.rows.iter().fold(0, u128::bitor);
        let first = Point::new(columns.trailing_zeros().into(), top as i64);
        Some(Rect::spanning(first, Point::new(columns.ilog2().into(), bottom as i64)))
    }

    /// Brings the cells of `row` to life in row `y` of a block that has no colours.
    #[inline]
    pub fn add_plain(&mut self, y: usize, row: u128) {
        debug_assert!(!self.has_colours());
        self.rows[y] |= row;
    }

    /// Sets one cell. That is fast if cells come in reading order.
    pub fn set(&mut self, x: usize, y: usize, cell: Cell) {
        let is_in_order = || self.rows[y] >> x == 0 && self.rows[y + 1..].iter().fold(0, u128::bitor) == 0;
        let is_uncoloured = cell.colour == Rgb::BLACK && !self.has_colours();
        if (is_uncoloured && self.rows[y] >> x & 1 == 0) || is_in_order() {
            self.push_run(y, 1 << x, cell);
        } else if self.get(x, y) != Some(cell) {
            self.paste(&Self::from_cells([(x, y, cell)]));
        }
    }

    /// Adds a run of cells. Unless all cells are black and in state 1, it must come after the others in reading order.
    #[inline]
    pub fn push_run(&mut self, y: usize, run: u128, Cell { state, colour }: Cell) {
        if colour != Rgb::BLACK && !self.has_colours() {
            self.colours = vec![Rgb::BLACK; count(&*self.rows)];
        }
        if colour != Rgb::BLACK || self.has_colours() {
            self.colours.resize(self.colours.len() + run.count_ones() as usize, colour);
        }
        self.set_states(y, run, state);
    }

    /// Gives every live cell one colour.
    pub fn paint(&mut self, colour: Rgb) {
        self.colours = if colour == Rgb::BLACK { Vec::new() } else { vec![colour; count(&*self.rows)] };
    }

    /// Adds the cells of `other` in their states and colours, and erases none.
    pub fn paste(&mut self, other: &Self) {
        let both = Box::new(std::array::from_fn(|y| self.rows[y] | other.rows[y]));
        let mut colours = Vec::new();
        if self.has_colours() || other.has_colours() {
            let mut next_own = self.each_colour();
            let mut next_other = other.each_colour();
            for (y, &row) in both.iter().enumerate() {
                for x in ones(row) {
                    let own = if self.rows[y] >> x & 1 == 1 { next_own() } else { Rgb::BLACK };
                    colours.push(if other.rows[y] >> x & 1 == 1 { next_other() } else { own });
                }
            }
        }
        let row_of = |block: &Self, bit: usize, y: usize| block.planes.get(bit).map_or(0, |plane| plane[y]);
        let plane = |bit: usize| std::array::from_fn(|y| row_of(self, bit, y) & !other.rows[y] | row_of(other, bit, y));
        let planes = (0..self.planes.len().max(other.planes.len())).map(plane).collect();
        *self = Self::with_planes(both, planes, colours);
    }

    /// Adds the cells of `other` in one colour. A cell that is alive already keeps its own.
    pub fn paste_in_colour(&mut self, other: &Self, colour: Rgb) {
        let mut added = Self::plain(other.rows.clone());
        added.erase(self);
        added.paint(colour);
        self.paste(&added);
    }

    /// Kills the cells that `other` has.
    pub fn erase(&mut self, other: &Self) {
        self.keep(|y| !other.rows[y]);
    }

    /// Kills the cells inside `area`, which is measured from the block's corner.
    pub fn clear(&mut self, area: Rect) {
        self.keep(|y| !row_of(area, y as i64));
    }

    /// Kills the cells outside `area`, which is measured from the block's corner.
    pub fn crop(&mut self, area: Rect) {
        self.keep(|y| row_of(area, y as i64));
    }

    /// The cells that are still in the block after a move by less than its side.
    pub fn moved(&self, by: Point) -> Self {
        let mut kept = self.clone();
        kept.crop(block_rect(Point::ZERO).moved(-by));
        let moved = |rows: &Rows| -> Rows {
            std::array::from_fn(|y| {
                let row = rows[(y as i64 - by.y).rem_euclid(SIDE as i64) as usize];
                if by.x < 0 { row >> -by.x } else { row << by.x }
            })
        };
        Self {
            rows: Box::new(moved(&kept.rows)),
            planes: kept.planes.iter().map(moved).collect(),
            colours: kept.colours,
        }
    }

    /// Kills the cells that the mask for their row lacks.
    fn keep(&mut self, mask: impl Fn(usize) -> u128) {
        if !self.has_colours() {
            for rows in self.planes.iter_mut().chain([&mut *self.rows]) {
                for (y, row) in rows.iter_mut().enumerate() {
                    *row &= mask(y);
                }
            }
            return drop_empty_planes(&mut self.planes);
        }
        let masks: Rows = std::array::from_fn(mask);
        if self.rows.iter().zip(&masks).any(|(row, mask)| row & !mask != 0) {
            *self = Self::from_cells(self.cells().filter(|&(x, y, _)| masks[y] >> x & 1 == 1));
        }
    }
}

#[inline]
fn drop_empty_planes(planes: &mut Vec<Rows>) {
    while planes.pop_if(|plane| *plane == [0; SIDE]).is_some() {}
    planes.shrink_to_fit();
}

#[inline]
fn count(rows: &[u128]) -> usize {
    rows.iter().map(|row| row.count_ones() as usize).sum()
}

/// The cells of a block's row `y` that `area` covers.
fn row_of(area: Rect, y: i64) -> u128 {
    if (area.min.y..area.max.y).contains(&y) { span(area.min.x, area.max.x) } else { 0 }
}
