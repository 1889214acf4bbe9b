//! Making squares from others: by combining their cells, by moving them, and from a rectangle.

use rustc_hash::FxHashMap;

use super::{EMPTY, Forest, Leaf, PATCH_LEVEL, PLANE_CORNER, PLANE_LEVEL, Square};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::pattern::{QUARTERS, span};

#[derive(Clone, Copy)]
pub enum Operation {
    /// Where both have a cell, it has the second's state.
    Union,
    /// The cells of the first that are in the second too.
    Intersection,
    /// The cells of the first that are not in the second.
    Difference,
    /// The cells of the first that have another state in the second.
    Unlike,
}

impl Operation {
    fn on_rows(self, first: u32, second: u32) -> u32 {
        match self {
            Self::Union => first | second,
            Self::Intersection => first & second,
            Self::Difference | Self::Unlike => first & !second,
        }
    }

    fn on_states(self, first: u8, second: u8) -> u8 {
        match (self, second) {
            (Self::Unlike, _) => first * u8::from(first != second),
            (Self::Union | Self::Difference, 0) | (Self::Intersection, 1..) => first,
            (Self::Union, _) => second,
            (Self::Intersection | Self::Difference, _) => 0,
        }
    }

    /// The outcome, if it shows without looking inside the squares.
    fn shortcut(self, first: Square, second: Square) -> Option<Square> {
        let empty = Square { id: EMPTY, ..first };
        match self {
            Self::Union if first.is_empty() => Some(second),
            Self::Union | Self::Difference | Self::Unlike if second.is_empty() => Some(first),
            Self::Intersection | Self::Difference | Self::Unlike if first.is_empty() || second.is_empty() => {
                Some(empty)
            }
            Self::Difference | Self::Unlike if first == second => Some(empty),
            _ => (first == second).then_some(first),
        }
    }
}

impl Forest {
    /// Combines two squares of one level, cell by cell.
    pub fn combine(&mut self, operation: Operation, first: Square, second: Square) -> Result<Square> {
        self.combine_once(operation, [first, second], &mut FxHashMap::default())
    }

    fn combine_once(
        &mut self,
        operation: Operation,
        pair @ [first, second]: [Square; 2],
        done: &mut FxHashMap<[Square; 2], Square>,
    ) -> Result<Square> {
        if let Some(square) = operation.shortcut(first, second).or_else(|| done.get(&pair).copied()) {
            return Ok(square);
        }
        let square = if first.level == PATCH_LEVEL {
            let [first, second] = pair.map(|square| self.patch(square));
            self.patch_from_fn(|x, y| operation.on_states(first[y][x], second[y][x]))?
        } else if first.level == self.lowest_level() {
            let [first, second] = pair.map(|square| self.leaves.get(square.id));
            self.leaf(&Leaf::from_rows(|y| operation.on_rows(first.row(y), second.row(y))))?
        } else {
            let mut quarters = self.quarters(first);
            for (quarter, other) in quarters.iter_mut().zip(self.quarters(second)) {
                *quarter = self.combine_once(operation, [*quarter, other], done)?;
            }
            self.join(quarters)?
        };
        done.insert(pair, square);
        Ok(square)
    }

    /// The plane with every cell of `area` alive.
    pub fn rectangle(&mut self, area: Rect) -> Result<Square> {
        let area = area.overlap(Rect::EVERYWHERE).map(|area| area.moved(-PLANE_CORNER));
        self.filled(PLANE_LEVEL, area, &mut FxHashMap::default())
    }

    /// A rectangle lies on the squares of a level in at most nine ways, which `done` remembers.
    fn filled(
        &mut self,
        level: u32,
        area: Option<Rect>,
        done: &mut FxHashMap<(u32, [Point; 2]), Square>,
    ) -> Result<Square> {
        let Some(area) = area else { return Ok(Square { level, id: EMPTY }) };
        let key = (level, [area.min, area.max]);
        if let Some(&square) = done.get(&key) {
            return Ok(square);
        }
        let square = if level == PATCH_LEVEL {
            self.patch_from_fn(|x, y| area.contains(Point::new(x as i64, y as i64)).into())?
        } else if level == self.lowest_level() {
            let row = span(area.min.x, area.max.x) as u32;
            self.leaf(&Leaf::from_rows(|y| if (area.min.y..area.max.y).contains(&(y as i64)) { row } else { 0 }))?
        } else {
            let half = Rect::at(Point::ZERO, Point::ONE << (level - 1));
            let mut quarters = [Square::EMPTY_PLANE; 4];
            for (quarter, place) in quarters.iter_mut().zip(QUARTERS) {
                *quarter = self.filled(level - 1, area.moved(-place * half.max).overlap(half), done)?;
            }
            self.join(quarters)?
        };
        done.insert(key, square);
        Ok(square)
    }

    /// The square with its cells moved. Those that leave at one side come in at the other.
    pub fn rolled(&mut self, square: Square, by: Point) -> Result<Square> {
        self.within([square; 4], Point::ZERO.wrapping_sub(by), &mut FxHashMap::default())
    }

    /// The square of the level of these four that lies at `offset` in what they make up. Only the bits of
    /// `offset` below the level count, so within a level it is always the same.
    fn within(
        &mut self,
        four: [Square; 4],
        offset: Point,
        done: &mut FxHashMap<[Square; 4], Square>,
    ) -> Result<Square> {
        let level = four[0].level;
        let offset = offset & ((1 << level) - 1);
        if offset == Point::ZERO || four.iter().all(|square| square.is_empty()) {
            return Ok(four[0]);
        }
        if let Some(&square) = done.get(&four) {
            return Ok(square);
        }
        let square = if level == PATCH_LEVEL {
            let (patches, offset) = (four.map(|square| self.patch(square)), offset.as_usizevec2());
            let state = |x: usize, y: usize| patches[y / 4 * 2 + x / 4][y % 4][x % 4];
            self.patch_from_fn(|x, y| state(x + offset.x, y + offset.y))?
        } else if level == self.lowest_level() {
            self.leaf(&Leaf::within(&four.map(|square| self.leaves.get(square.id)), offset))?
        } else {
            let sixteen = four.map(|square| self.quarters(square));
            let part = |at: Point| sixteen[(at.y / 2 * 2 + at.x / 2) as usize][(at.y % 2 * 2 + at.x % 2) as usize];
            let first = offset >> (level - 1);
            let mut quarters = four;
            for (quarter, place) in quarters.iter_mut().zip(QUARTERS) {
                *quarter = self.within(QUARTERS.map(|corner| part(first + place + corner)), offset, done)?;
            }
            self.join(quarters)?
        };
        done.insert(four, square);
        Ok(square)
    }
}
