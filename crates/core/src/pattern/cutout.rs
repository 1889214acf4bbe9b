//! A rectangle of a world with the cells in it, as a selection or the buffer holds them.

use super::Pattern;
use crate::geometry::{Image, Isometry, Point, Rect};

/// The dead cells around the live ones count too, so that what is cut out fits back exactly.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Cutout {
    pub cells: Pattern,
    /// It holds all the cells.
    pub area: Rect,
}

impl Cutout {
    pub fn moved(self, by: Point) -> Self {
        Self { cells: self.cells.moved(by), area: self.area.moved(by) }
    }

    /// Gives it with its middle on the origin.
    pub fn centred(self) -> Self {
        let by = Rect::centred(self.area.size()).min - self.area.min;
        self.moved(by)
    }

    /// Turned or mirrored about its middle.
    pub fn transformed(&self, isometry: Isometry) -> Self {
        let size = isometry.of_step(self.area.size()).abs();
        // As in Golly, the middle cell stays, and of two that is the first. So the next quarter turn takes back any slip.
        let area = Rect::at(self.area.min + (self.area.size() - 1) / 2 - (size - 1) / 2, size);
        let Some(bounds) = self.cells.bounds() else { return Self { cells: Pattern::default(), area } };
        let image = |cell: Point| area.min + isometry.within(cell - self.area.min, size);
        let corner = image(bounds.min).min(image(bounds.max - 1));
        Self { cells: self.cells.transformed(isometry).placed_at(corner), area }
    }

    /// The piece of it that lies where an image shows, as it lies on the grid.
    pub fn folded(&self, image: Image) -> Self {
        let cells = if image.shown == self.area { self.cells.clone() } else { self.cells.clone().cropped(image.shown) };
        Self { cells, area: image.shown }.turned_onto(image.isometry, image.part)
    }

    /// The reverse of `folded`: takes an image's part of the grid to where it shows.
    pub fn unfolded(self, image: Image) -> Self {
        self.turned_onto(image.isometry.inverse(), image.shown)
    }

    fn turned_onto(self, isometry: Isometry, place: Rect) -> Self {
        let turned = if isometry == Isometry::IDENTITY { self } else { self.transformed(isometry) };
        let by = place.min - turned.area.min;
        if by == Point::ZERO { turned } else { turned.moved(by) }
    }

    /// Gives it with other cells, for which it grows if it must.
    pub fn with_cells(&self, cells: Pattern) -> Self {
        let area = cells.bounds().map_or(self.area, |bounds| bounds.union(self.area));
        Self { cells, area }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{picture, random_pattern, seeds};

    #[test]
    fn cells_keep_their_place_among_the_dead_ones() {
        let corner = Cutout { cells: picture("OO"), area: "0,0,5,3".parse().unwrap() };
        let turned = Cutout { cells: picture("O/O").moved(Point::new(3, -1)), area: "1,-1,3,5".parse().unwrap() };
        assert_eq!(corner.transformed(Isometry::CLOCKWISE), turned);
        assert_eq!(corner.transformed(Isometry::MIRRORED).cells, picture("...OO"));
    }

    #[test]
    fn with_one_odd_side_it_turns_to_where_golly_has_it() {
        let empty = Cutout { cells: Pattern::default(), area: "-7,-4,7,4".parse().unwrap() };
        assert_eq!(empty.transformed(Isometry::CLOCKWISE).area, "-5,-6,4,7".parse().unwrap());
    }

    #[test]
    fn across_any_joined_edge_each_cell_lands_on_the_one_that_shows_there() {
        for mut random in seeds(10) {
            for suffix in [":T40,30", ":T40+3,30", ":K40*,30", ":K40,30*+1", ":C40,30", ":S40"] {
                let grid = crate::rule::parse_grid(suffix).unwrap().unwrap();
                let area = Rect::at(Point::new(random.i64(14..70), random.i64(-5..0)), Point::new(9, 7));
                let whole = Cutout { cells: random_pattern(&mut random, area, true), area };
                let parts = grid.parts_under(area);
                assert_eq!(parts.iter().map(|image| image.part.area()).sum::<u64>(), area.area());
                for image in parts {
                    let piece = whole.folded(image);
                    assert!(grid.rect().unwrap().encloses(piece.area), "{suffix}");
                    assert!(image.shown.points().all(|at| piece.cells.get(image.source_of(at)) == whole.cells.get(at)));
                    assert_eq!(piece.unfolded(image).cells, whole.cells.clone().cropped(image.shown));
                }
            }
        }
    }

    #[test]
    fn turning_back_or_all_the_way_round_leaves_it_where_it_was() {
        for mut random in seeds(30) {
            let area = Rect::at(Point::new(-7, 30), Point::new(random.i64(1..200), random.i64(1..200)));
            let start = Cutout { cells: random_pattern(&mut random, area, true), area };
            for isometry in Isometry::ALL {
                assert_eq!(start.transformed(isometry).transformed(isometry.inverse()), start);
            }
            assert_eq!((0..4).fold(start.clone(), |cutout, _| cutout.transformed(Isometry::CLOCKWISE)), start);
        }
    }
}
