//! Moving, turning and combining patterns. Cells keep their colours throughout.

use super::{Pattern, SIDE, block_rect, locate};
use crate::geometry::{Point, Rect};

impl Pattern {
    pub fn moved(self, by: Point) -> Self {
        let (whole, right, down) = locate(by);
        if (right, down) == (0, 0) {
            return self.blocks.into_iter().map(|(coord, block)| (coord + whole, block)).collect();
        }
        let mut moved = Self::default();
        for (coord, block) in self.blocks {
            for (y, &row) in block.rows.iter().enumerate() {
                let halves = [row << right, row.unbounded_shr((SIDE - right) as u32)];
                for (across, half) in (0..).zip(halves).filter(|&(_, half)| half != 0) {
                    let to = coord + whole + Point::new(across, ((y + down) / SIDE) as i64);
                    let from = |x: usize| ((x + SIDE - right) % SIDE, y);
                    moved.blocks.entry(to).or_default().copy_row((y + down) % SIDE, half, &block, from);
                }
            }
        }
        moved
    }

    /// Moved so that the top left corner of its bounds is at `corner`.
    pub fn placed_at(self, corner: Point) -> Self {
        let from = self.bounds().map_or(corner, |bounds| bounds.min);
        self.moved(corner - from)
    }

    /// Turned 90° clockwise. The corner of its bounds stays where it is.
    pub fn rotated(&self) -> Self {
        self.rearranged(|cell, size| Point::new(size.y - 1 - cell.y, cell.x))
    }

    /// Turned upside down within its bounds.
    pub fn flipped(&self) -> Self {
        self.rearranged(|cell, size| Point::new(cell.x, size.y - 1 - cell.y))
    }

    /// Sends each cell where `to` says, given its position in the bounds and their size.
    fn rearranged(&self, to: impl Fn(Point, Point) -> Point) -> Self {
        let Some(bounds) = self.bounds() else { return Self::default() };
        self.cells().map(|(cell, colour)| (bounds.min + to(cell - bounds.min, bounds.size()), colour)).collect()
    }

    /// Only the cells in `area`.
    pub fn cropped(self, area: Rect) -> Self {
        let blocks = self.blocks.into_iter().map(|(coord, mut block)| {
            block.crop(area.moved(-block_rect(coord).min));
            (coord, block)
        });
        blocks.collect()
    }

    /// Adds the cells of `other`, and erases none.
    pub fn paste(&mut self, other: &Self) {
        for (coord, block) in other.blocks() {
            self.blocks.entry(coord).or_default().paste(block);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::colour::Rgb;
    use crate::testing::{picture, random_pattern, seeds};

    #[test]
    fn a_rotation_is_clockwise_and_a_flip_is_vertical() {
        assert_eq!(picture("OOO/O..").rotated(), picture("OO/.O/.O"));
        assert_eq!(picture("OOO/O..").flipped(), picture("O../OOO"));
    }

    #[test]
    fn transforms_keep_cells_and_colours() {
        for mut random in seeds(20) {
            let pattern = random_pattern(&mut random, Rect::centred(Point::splat(300)), true);
            assert_eq!(pattern.rotated().rotated().rotated().rotated(), pattern);
            assert_eq!(pattern.flipped().flipped(), pattern);

            let by = Point::new(random.i64(-999..999), random.i64(-999..999));
            let one_by_one: Pattern = pattern.cells().map(|(cell, colour)| (cell + by, colour)).collect();
            assert_eq!(pattern.clone().moved(by), one_by_one);

            let area = Rect::spanning(by / 7, -by / 11);
            let inside: Pattern = pattern.cells().filter(|&(cell, _)| area.contains(cell)).collect();
            assert_eq!(pattern.cropped(area), inside);
        }
    }

    #[test]
    fn a_paste_adds_its_cells_in_their_colours() {
        let cells = |cells: [(i64, Rgb); 2]| Pattern::from_iter(cells.map(|(x, colour)| (Point::X * x, colour)));
        let mut pattern = cells([(0, Rgb::RED), (1, Rgb::RED)]);
        pattern.paste(&cells([(1, Rgb::BLACK), (2, Rgb::new([255; 3]))]));
        let colours: Vec<_> = pattern.cells().map(|(_, colour)| colour).collect();
        assert_eq!(colours, [Rgb::RED, Rgb::BLACK, Rgb::new([255; 3])]);
    }
}
