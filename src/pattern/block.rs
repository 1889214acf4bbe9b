//! The square bitmap in which cells are kept and passed around.

use std::ops::BitOr;

use crate::colour::{Rgb, Scheme};
use crate::geometry::{Point, Rect, TileCoord};

pub const SIDE_SHIFT: u32 = 7;
pub const SIDE: usize = 1 << SIDE_SHIFT;
pub const AREA: usize = SIDE * SIDE;

/// Cell (x, y) is bit x of row y.
pub type Rows = [u128; SIDE];

/// The cells covered by the block at `coord`.
pub fn block_rect(coord: TileCoord) -> Rect {
    Rect::at(coord << SIDE_SHIFT, Point::splat(SIDE as i64))
}

/// The bits of a row from `start` up to `end`, as far as the row goes.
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

/// What is kept for each cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum CellFormat {
    /// A bit. Every live cell is black.
    #[default]
    Plain,
    /// A bit and a colour.
    Coloured,
    /// A byte, for a rule that needs one. A block has a bit for each cell that is not in state 0, and that cell's
    /// state in place of a colour: see `Rgb::of_state`.
    States,
}

impl CellFormat {
    /// Those of two-state rules.
    pub const BITS: [Self; 2] = [Self::Plain, Self::Coloured];

    pub fn has_colours(self) -> bool {
        self == Self::Coloured
    }

    pub fn has_states(self) -> bool {
        self == Self::States
    }

    /// This format, or a richer one if the scheme needs that.
    pub fn suiting(self, scheme: Scheme) -> Self {
        if scheme == Scheme::Black { self } else { Self::Coloured }
    }

    /// The memory that blocks take, with this many live cells among them.
    pub const fn bytes(self, blocks: u64, population: u64) -> u64 {
        let colours = match self {
            Self::Plain => 0,
            Self::Coloured | Self::States => population.saturating_mul(size_of::<Rgb>() as u64),
        };
        blocks.saturating_mul(size_of::<Rows>() as u64).saturating_add(colours)
    }

    /// The memory that a block takes if all its cells are alive.
    pub const fn full_block_bytes(self) -> u64 {
        self.bytes(1, AREA as u64)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    rows: Box<Rows>,
    /// Those of the live cells, in reading order. There are none if all are black.
    colours: Vec<Rgb>,
}

impl Default for Block {
    fn default() -> Self {
        Self::black(Box::new([0; SIDE]))
    }
}

impl Block {
    pub fn black(rows: Box<Rows>) -> Self {
        Self { rows, colours: Vec::new() }
    }

    /// `colours` has one for each live cell in reading order, or none.
    pub fn new(rows: Box<Rows>, mut colours: Vec<Rgb>) -> Self {
        debug_assert!(colours.is_empty() || colours.len() == count(&*rows));
        if colours.iter().all(|&colour| colour == Rgb::BLACK) {
            colours.clear();
        }
        colours.shrink_to_fit();
        Self { rows, colours }
    }

    /// The cells are (x, y, colour), and unless all are black must come in reading order.
    pub fn from_cells(cells: impl IntoIterator<Item = (usize, usize, Rgb)>) -> Self {
        let mut rows = Box::new([0; SIDE]);
        let mut colours = Vec::new();
        for (x, y, colour) in cells {
            rows[y] |= 1 << x;
            colours.push(colour);
        }
        Self::new(rows, colours)
    }

    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// Those of the live cells in reading order, or none if all are black.
    pub fn colours(&self) -> &[Rgb] {
        &self.colours
    }

    pub fn population(&self) -> u64 {
        count(&*self.rows) as u64
    }

    pub fn has_colours(&self) -> bool {
        !self.colours.is_empty()
    }

    /// The colour of its cells, if they all have the same.
    pub fn only_colour(&self) -> Option<Rgb> {
        let first = self.colours.first().copied().unwrap_or(Rgb::BLACK);
        self.colours.iter().all(|&colour| colour == first).then_some(first)
    }

    pub fn bytes(&self) -> u64 {
        CellFormat::Coloured.bytes(1, self.colours.len() as u64)
    }

    /// The colour of a cell, if it is alive. For many cells, `cells` is far faster.
    pub fn get(&self, x: usize, y: usize) -> Option<Rgb> {
        let before = || count(&self.rows[..y]) + (self.rows[y] & span(0, x as i64)).count_ones() as usize;
        (self.rows[y] >> x & 1 == 1).then(|| if self.has_colours() { self.colours[before()] } else { Rgb::BLACK })
    }

    /// The colours of the live cells in reading order, and then black for ever.
    fn each_colour(&self) -> impl FnMut() -> Rgb {
        let mut colours = self.colours.iter().copied();
        move || colours.next().unwrap_or(Rgb::BLACK)
    }

    /// The live cells as (x, y, colour), in reading order.
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize, Rgb)> {
        let mut next_colour = self.each_colour();
        (0..SIDE).flat_map(|y| ones(self.rows[y]).map(move |x| (x, y))).map(move |(x, y)| (x, y, next_colour()))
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
    pub fn add_black(&mut self, y: usize, row: u128) {
        debug_assert!(!self.has_colours());
        self.rows[y] |= row;
    }

    /// Brings one cell to life. That is fast if cells come in reading order.
    pub fn set(&mut self, x: usize, y: usize, colour: Rgb) {
        if colour == Rgb::BLACK && !self.has_colours() {
            return self.add_black(y, 1 << x);
        }
        if self.rows[y] >> x != 0 || self.rows[y + 1..].iter().fold(0, u128::bitor) != 0 {
            return self.paste(&Self::from_cells([(x, y, colour)]));
        }
        if !self.has_colours() {
            self.colours = vec![Rgb::BLACK; count(&*self.rows)];
        }
        self.rows[y] |= 1 << x;
        self.colours.push(colour);
    }

    /// Adds a run of cells that come after all the others in reading order.
    pub fn push_run(&mut self, y: usize, run: u128, colour: Rgb) {
        if colour != Rgb::BLACK && !self.has_colours() {
            self.colours = vec![Rgb::BLACK; count(&*self.rows)];
        }
        if colour != Rgb::BLACK || self.has_colours() {
            self.colours.resize(self.colours.len() + run.count_ones() as usize, colour);
        }
        self.rows[y] |= run;
    }

    /// Gives every live cell one colour.
    pub fn paint(&mut self, colour: Rgb) {
        self.colours = if colour == Rgb::BLACK { Vec::new() } else { vec![colour; count(&*self.rows)] };
    }

    /// Adds the cells of `other` in their colours, and erases none.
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
        *self = Self::new(both, colours);
    }

    /// Adds the cells of `other` in one colour. A cell that is alive already keeps its own.
    pub fn paste_in_colour(&mut self, other: &Self, colour: Rgb) {
        let mut added = Self::black(other.rows.clone());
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
        let row = |y: usize| {
            let row = kept.rows[(y as i64 - by.y).rem_euclid(SIDE as i64) as usize];
            if by.x < 0 { row >> -by.x } else { row << by.x }
        };
        Self { rows: Box::new(std::array::from_fn(row)), colours: kept.colours }
    }

    /// Kills the cells that the mask for their row lacks.
    fn keep(&mut self, mask: impl Fn(usize) -> u128) {
        if !self.has_colours() {
            for (y, row) in self.rows.iter_mut().enumerate() {
                *row &= mask(y);
            }
            return;
        }
        let masks: Rows = std::array::from_fn(mask);
        if self.rows.iter().zip(&masks).any(|(row, mask)| row & !mask != 0) {
            *self = Self::from_cells(self.cells().filter(|&(x, y, _)| masks[y] >> x & 1 == 1));
        }
    }
}

fn count(rows: &[u128]) -> usize {
    rows.iter().map(|row| row.count_ones() as usize).sum()
}

/// The cells of a block's row `y` that `area` covers.
fn row_of(area: Rect, y: i64) -> u128 {
    if (area.min.y..area.max.y).contains(&y) { span(area.min.x, area.max.x) } else { 0 }
}
