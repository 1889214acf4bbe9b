//! Moving, turning and combining patterns. Cells keep their colours throughout.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Pattern, block_rect};
use crate::geometry::{Isometry, Point, Rect};

impl Pattern {
    pub fn moved(self, by: Point) -> Self {
        Self { origin: self.origin + by, ..self }
    }

    /// Moved so that the top left corner of its bounds is at `corner`.
    pub fn placed_at(self, corner: Point) -> Self {
        let origin = self.root.as_ref().map_or(corner, |root| corner - root.bounds.min);
        Self { origin, ..self }
    }

    /// Turned or mirrored. The corner of its bounds stays where it is.
    pub fn transformed(&self, isometry: Isometry) -> Self {
        let (Some(root), Some(bounds)) = (&self.root, self.bounds()) else { return Self::default() };
        Self::from_tree(root.transformed(isometry, &mut FxHashMap::default()), Point::ZERO).placed_at(bounds.min)
    }

    /// Its blocks outside `coords`, with those of `patch`, which must all be inside. No block is copied.
    pub fn with_blocks_of(&self, patch: &Self, coords: Rect) -> Self {
        let mut blocks = self.blocks();
        blocks.retain(|&(coord, _)| !coords.contains(coord));
        blocks.extend(patch.blocks());
        Self::from_shared_blocks(blocks)
    }

    /// Gives only the cells that `other` lacks. It goes through both block by block.
    pub fn without(&self, other: &Self) -> Self {
        let others: FxHashMap<_, _> = other.blocks().into_iter().collect();
        let mut blocks = self.blocks();
        for (coord, block) in &mut blocks {
            if let Some(other) = others.get(coord) {
                Arc::make_mut(block).erase(other);
            }
        }
        blocks.retain(|(_, block)| block.population() > 0);
        Self::from_shared_blocks(blocks)
    }

    /// Gives only the cells in `area`. It goes through the blocks one by one.
    pub fn cropped(self, area: Rect) -> Self {
        let mut blocks = self.blocks();
        blocks.retain_mut(|(coord, block)| {
            let whole = block_rect(*coord);
            let Some(kept) = area.overlap(whole) else { return false };
            if kept != whole {
                Arc::make_mut(block).crop(kept.moved(-whole.min));
            }
            block.population() > 0
        });
        Self::from_shared_blocks(blocks)
    }

    /// Adds the cells of `other`, and erases none.
    pub fn paste(&mut self, other: &Self) {
        let mut both = super::BlockMap::default();
        for (corner, block) in [std::mem::take(self), other.clone()].into_iter().flat_map(Self::into_leaves) {
            both.add_block(corner, &block);
        }
        *self = both.into();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::colour::Rgb;
    use crate::pattern::{Cell, Node};
    use crate::testing::{picture, random_pattern, seeds};

    #[test]
    fn a_rotation_is_clockwise_and_a_flip_is_vertical() {
        assert_eq!(picture("OOO/O..").transformed(Isometry::CLOCKWISE), picture("OO/.O/.O"));
        assert_eq!(picture("OOO/O..").transformed(Isometry::UPSIDE_DOWN), picture("O../OOO"));
    }

    #[test]
    fn transforms_keep_cells_and_colours() {
        for mut random in seeds(20) {
            let pattern = random_pattern(&mut random, Rect::centred(Point::splat(300)), true);
            assert_eq!(
                pattern
                    .transformed(Isometry::CLOCKWISE)
                    .transformed(Isometry::CLOCKWISE)
                    .transformed(Isometry::CLOCKWISE)
                    .transformed(Isometry::CLOCKWISE),
                pattern
            );
            assert_eq!(pattern.transformed(Isometry::UPSIDE_DOWN).transformed(Isometry::UPSIDE_DOWN), pattern);

            let by = Point::new(random.i64(-999..999), random.i64(-999..999));
            let one_by_one: Pattern = pattern.cells().map(|(cell, colour)| (cell + by, colour)).collect();
            assert_eq!(pattern.clone().moved(by), one_by_one);
        }
    }

    #[test]
    fn each_of_the_eight_isometries_moves_every_cell_as_it_says() {
        for (bits, mut random) in (0..8).cycle().zip(seeds(24)) {
            let isometry = Isometry { swaps_axes: bits & 1 != 0, reverses_x: bits & 2 != 0, reverses_y: bits & 4 != 0 };
            let pattern = random_pattern(&mut random, Rect::centred(Point::splat(700)), true).moved(Point::new(5, -77));
            let one_by_one: Pattern =
                pattern.cells().map(|(cell, colour)| (isometry.within_square(cell, 0), colour)).collect();
            let transformed = pattern.transformed(isometry);
            assert_eq!(transformed, one_by_one.placed_at(pattern.bounds().unwrap().min));
            assert!(transformed.cells().all(|(cell, colour)| transformed.get(cell) == Some(colour)));
        }
    }

    #[test]
    fn a_tree_of_shared_nodes_is_measured_moved_and_turned_without_being_expanded() {
        let (_, glider) = picture(".O./..O/OOO").into_blocks().next().unwrap();
        let mut node = Node::leaf(glider);
        for _ in 0..25 {
            node = Node::branch([node.clone(), node.clone(), None, node]);
        }
        let vast = Pattern::from_tree(node, Point::new(1, -1)).transformed(Isometry::CLOCKWISE).moved(Point::X);
        let side = (1 << 32) - 125;
        assert_eq!((vast.population(), vast.block_count()), (5 * 3u128.pow(25), 3u64.pow(25)));
        assert_eq!(vast.bounds(), Some(Rect::at(Point::new(2, -1), Point::splat(side))));
        // The glider that was at the top left is at the top right, and none is at the top left now.
        assert_eq!([side, 2].map(|x| vast.get(Point::new(x - 1, -1))), [Some(Cell::ALIVE), None]);
    }

    /// Cells in any states up to `last_state`, over a few blocks.
    fn random_states(random: &mut fastrand::Rng, last_state: u8) -> Pattern {
        let shape = random_pattern(random, Rect::centred(Point::new(300, 40)), false);
        shape.map(|_| Some(Cell::in_state(random.u8(1..=last_state))))
    }

    #[test]
    fn states_survive_moves_turns_pastes_and_bytes() {
        for (mut random, last_state) in seeds(24).zip([2, 3, 26, 255].into_iter().cycle()) {
            let [under, over] = [last_state, 4].map(|last_state| random_states(&mut random, last_state));
            assert_eq!(under.last_state(), under.cells().map(|(_, cell)| cell.state).max().unwrap());
            assert!(!under.has_colours());
            assert_eq!(under.transformed(Isometry::CLOCKWISE).transformed(Isometry::ANTICLOCKWISE), under);
            assert!(
                under.blocks().iter().all(|(_, block)| crate::pattern::Block::from_states(&block.states()) == **block)
            );
            assert_eq!(under.without_marks(), under.map(|cell| (cell.state % 2 == 1).then_some(Cell::ALIVE)));

            let over = over.placed_at(under.bounds().unwrap().min + 3);
            let mut both = under.clone();
            both.paste(&over);
            let expected: FxHashMap<Point, Cell> = under.cells().chain(over.cells()).collect();
            assert_eq!(both.cells().collect::<FxHashMap<_, _>>(), expected);
            assert_eq!(both, expected.into_iter().collect());
        }
    }

    #[test]
    fn a_paste_adds_its_cells_in_their_colours() {
        let cells = |cells: [(i64, Rgb); 2]| {
            Pattern::from_iter(cells.map(|(x, colour)| (Point::X * x, Cell::in_colour(colour))))
        };
        let mut pattern = cells([(0, Rgb::RED), (1, Rgb::RED)]);
        pattern.paste(&cells([(1, Rgb::BLACK), (2, Rgb::new([255; 3]))]));
        let colours: Vec<_> = pattern.cells().map(|(_, cell)| cell.colour).collect();
        assert_eq!(colours, [Rgb::RED, Rgb::BLACK, Rgb::new([255; 3])]);
    }
}
