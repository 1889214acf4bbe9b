//! What is in a square, found with one look at each distinct part.

use rustc_hash::FxHashMap;

use super::{Forest, LEAF_LEVEL, LEAF_SIDE, Leaf, PLANE_CORNER, Square, prefetch};
use crate::geometry::{Point, Rect, TileCoord};
use crate::pattern::{Distinct, QUARTERS, SIDE_SHIFT, quarter_index};

/// A value for each square that has been met.
pub type Memo<T> = FxHashMap<Square, T>;

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub population: u128,
    /// The blocks with live cells. The count saturates.
    pub blocks: u64,
    /// What the square comes to as a `Pattern`.
    pub distinct: Distinct,
}

/// Which cells to measure. The number has the bits of a state that count.
#[derive(Clone, Copy)]
pub enum Cells {
    All = 0xff,
    /// Under a rule with marks, these are the live ones.
    InOddStates = 1,
}

impl Forest {
    /// A square of a leaf's size, with a bit for each of these cells.
    pub fn bits(&self, square: Square, cells: Cells) -> Leaf {
        if !self.has_states {
            return self.leaves.get(square.id);
        }
        let mut rows = [0; LEAF_SIDE];
        self.each_patch(square, [0, 0], &mut |[x, y], patch| {
            for (row, states) in rows[y..].iter_mut().zip(patch) {
                for (column, state) in (x..).zip(states) {
                    *row |= u32::from(state & cells as u8 != 0) << column;
                }
            }
        });
        Leaf::from_rows(|y| rows[y])
    }

    /// A value that is made from those of a square's quarters, down to the size of a leaf. An empty square has the default.
    pub fn fold<T: Copy + Default>(
        &self,
        square: Square,
        memo: &mut Memo<T>,
        of_leaf: &impl Fn(Square) -> T,
        of_quarters: &impl Fn(u32, [T; 4]) -> T,
    ) -> T {
        if square.is_empty() {
            return T::default();
        }
        if square.level == self.lowest_level() {
            return of_leaf(square);
        }
        if let Some(&value) = memo.get(&square) {
            return value;
        }
        let value = if square.level == LEAF_LEVEL {
            of_leaf(square)
        } else {
            let quarters = self.quarters(square);
            // The four waits for memory can overlap.
            for Square { level, id } in quarters {
                if level == LEAF_LEVEL && !self.has_states {
                    prefetch(self.leaves.stored(id));
                } else {
                    prefetch(self.branches(level).stored(id));
                }
            }
            of_quarters(square.level, quarters.map(|quarter| self.fold(quarter, memo, of_leaf, of_quarters)))
        };
        memo.insert(square, value);
        value
    }

    /// Only the population goes by `cells`.
    pub fn counts(&self, square: Square, cells: Cells) -> Counts {
        let of_leaf = |leaf: Square| (u128::from(self.bits(leaf, cells).population()), 0);
        let of_quarters = |level: u32, quarters: [(u128, u64); 4]| {
            let blocks = quarters.iter().map(|quarter| quarter.1).fold(0, u64::saturating_add);
            (quarters.iter().map(|quarter| quarter.0).sum(), if level == SIDE_SHIFT { 1 } else { blocks })
        };
        let mut memo = Memo::default();
        let (population, blocks) = self.fold(square, &mut memo, &of_leaf, &of_quarters);
        let mut distinct = Distinct::default();
        for (square, (population, _)) in memo {
            distinct.nodes += u64::from(square.level >= SIDE_SHIFT);
            if square.level == SIDE_SHIFT {
                distinct.blocks += 1;
                distinct.population += population as u64;
            }
        }
        Counts { population, blocks, distinct }
    }

    /// The box around these cells, measured from the square's corner.
    pub fn bounds(&self, square: Square, cells: Cells) -> Option<Rect> {
        let of_quarters = |level: u32, quarters: [Option<Rect>; 4]| {
            let placed = |(bounds, place): (Option<Rect>, Point)| Some(bounds?.moved(place << (level - 1)));
            quarters.into_iter().zip(QUARTERS).filter_map(placed).reduce(Rect::union)
        };
        self.fold(square, &mut Memo::default(), &|leaf| self.bits(leaf, cells).bounds(), &of_quarters)
    }

    /// The square of the block at `coord` in a plane.
    pub fn block_at(&self, plane: Square, coord: TileCoord) -> Square {
        let from_corner = coord - (PLANE_CORNER >> SIDE_SHIFT);
        let mut square = plane;
        while square.level > SIDE_SHIFT {
            square = self.quarters(square)[quarter_index((from_corner >> (square.level - 1 - SIDE_SHIFT)) & 1)];
        }
        square
    }

    /// `each_part`, with places counted from the centre of a plane.
    pub fn each_in_plane(&self, plane: Square, level: u32, area: Rect, mut visit: impl FnMut(Point, Square)) {
        self.each_part(plane, PLANE_CORNER >> level, level, area, &mut visit);
    }

    /// Visits the parts of `square` of one level that have live cells and lie in `area`. That, and the
    /// place given for each part, count in squares of that level. `corner` is the place of the first.
    pub fn each_part(
        &self,
        square: Square,
        corner: Point,
        level: u32,
        area: Rect,
        visit: &mut impl FnMut(Point, Square),
    ) {
        let side = 1 << (square.level - level);
        if square.is_empty() || Rect::at(corner, Point::splat(side)).overlap(area).is_none() {
            return;
        }
        if square.level == level {
            return visit(corner, square);
        }
        for (quarter, place) in self.quarters(square).into_iter().zip(QUARTERS) {
            self.each_part(quarter, corner + place * (side / 2), level, area, visit);
        }
    }
}
