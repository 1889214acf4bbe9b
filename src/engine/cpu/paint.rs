//! Colouring the cells that are born in one generation.
//!
//! A birth writes a dead cell and reads live ones, so threads share one plane of colours with no race.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::surroundings::{MARGIN, Surroundings};
use super::{Plane, Tiles};
use crate::colour::Rgb;
use crate::engine::tiled::{Links, Slot};
use crate::geometry::Point;
use crate::pattern::{AREA, Rows, SIDE, SIDE_SHIFT, ones, span};

/// Births are listed this many at a time, whether there are that many or not.
const BURST: usize = 4;

/// For each 3×3 square, how far its first three live cells are from its corner in a plane of colours.
static PARENTS: [[u16; 4]; 512] = {
    let (mut table, mut square) = ([[0; 4]; 512], 0);
    while square < table.len() {
        let (mut left, mut parent) = (square, 0);
        while left != 0 && parent < 3 {
            table[square][parent] = (left.trailing_zeros() / 3 * SIDE as u32 + left.trailing_zeros() % 3) as u16;
            (left, parent) = (left & (left - 1), parent + 1);
        }
        square += 1;
    }
    table
};

/// Births are listed first and painted after. With no branch to mispredict between one and the next,
/// the processor waits for the colours of many at once.
pub struct Painter {
    /// The births whose parents are all in the tile, as places in its plane.
    listed: [u16; AREA + BURST],
    /// The others.
    rim: Rows,
}

/// One tile's step.
#[derive(Clone, Copy)]
pub struct Births<'a> {
    pub tiles: &'a Tiles<'a>,
    pub slot: Slot,
    pub before: &'a Surroundings,
    pub after: &'a Rows,
    /// The colour of them all, unless their parents decide.
    pub colour: Option<Rgb>,
    /// Whether to count each as a change, even in the colour that its cell last had.
    pub shifts: bool,
}

impl Painter {
    pub const EMPTY: Self = Self { listed: [0; _], rim: [0; SIDE] };

    /// Returns whether a colour changed away from the rim, and the cells of the rim where one did.
    #[inline(always)]
    pub fn paint(&mut self, births: Births<'_>) -> (bool, &Rows) {
        let (plane, links) = (births.tiles.colours(births.slot), births.tiles.links(births.slot));
        let count = self.list(births, links);
        let mut changes = u32::from(births.shifts && count > 0);
        for at in self.listed[..count].iter().map(|&at| usize::from(at) % AREA) {
            let colour = match births.colour {
                Some(colour) => colour,
                None => inner_mean(births, plane, at),
            };
            changes |= replace(&plane[at], colour);
        }
        for (y, row) in self.rim.iter_mut().enumerate() {
            for x in ones(std::mem::take(row)) {
                let colour = births.colour.unwrap_or_else(|| any_mean(births, x, y));
                *row |= u128::from(replace(&plane[y * SIDE + x], colour) != 0 || births.shifts) << x;
            }
        }
        (changes != 0, &self.rim)
    }

    #[inline(always)]
    fn list(&mut self, births: Births<'_>, links: &Links) -> usize {
        let (inner, mut count) = (links.cells.grown(-1), 0);
        let columns = span(inner.min.x, inner.max.x);
        for (y, (after, before)) in births.after.iter().zip(births.tiles.rows(births.slot)).enumerate() {
            let inside = if (inner.min.y..inner.max.y).contains(&(y as i64)) { columns } else { 0 };
            self.rim[y] = after & !before & !inside;
            let row = after & !before & inside;
            for (first, mut word) in [(y * SIDE, row as u64), (y * SIDE + 64, (row >> 64) as u64)] {
                let (mut next, end) = (count, count + word.count_ones() as usize);
                loop {
                    for place in &mut self.listed[next..next + BURST] {
                        *place = first as u16 + word.trailing_zeros() as u16;
                        word &= word.wrapping_sub(1);
                    }
                    next += BURST;
                    if next >= end {
                        break;
                    }
                }
                count = end;
            }
        }
        count
    }
}

/// Gives the bits that differ from the old colour.
#[inline(always)]
fn replace(cell: &AtomicU32, colour: Rgb) -> u32 {
    let old = cell.load(Relaxed);
    cell.store(colour.0, Relaxed);
    old ^ colour.0
}

#[inline(always)]
fn inner_mean(births: Births<'_>, plane: &Plane, at: usize) -> Rgb {
    let corner = at.wrapping_sub(SIDE + 1) % AREA;
    let square = births.before.square_from(corner);
    if square.count_ones() != 3 {
        return any_mean(births, at % SIDE, at / SIDE);
    }
    let [a, b, c, _] = PARENTS[square as usize];
    let colour = |offset: u16| plane[(corner + usize::from(offset)) % AREA].load(Relaxed);
    mean_of_three([colour(a), colour(b), colour(c)])
}

/// `Rgb::mean` for the usual case, with the channels side by side in one word.
#[inline(always)]
fn mean_of_three([a, b, c]: [u32; 3]) -> Rgb {
    let red_blue = (a & 0xff_00ff) + (b & 0xff_00ff) + (c & 0xff_00ff);
    let green = a + b + c - red_blue;
    let sums = u64::from(red_blue & 0xffff) | u64::from(green) << 13 | u64::from(red_blue >> 16) << 42;
    // (sum + 1) × 683 / 2048 is (sum + 1) / 3 for every sum of three bytes.
    let thirds = ((sums + (1 | 1 << 21 | 1 << 42)) * 683) >> 11;
    Rgb((thirds & 0xff | thirds >> 13 & 0xff00 | thirds >> 26 & 0xff_0000) as u32)
}

/// For any number of parents, in any tile.
#[inline(never)]
fn any_mean(Births { tiles, slot, before, .. }: Births<'_>, x: usize, y: usize) -> Rgb {
    let square = (0..3).fold(0, |square, row| square | before.three_at(x, MARGIN + y + row - 1) << (3 * row));
    let links = tiles.links(slot);
    let colour = |parent: u32| {
        let parent = Point::new(x as i64 + i64::from(parent % 3), y as i64 + i64::from(parent / 3)) - 1;
        let (source, at) = match links.seam.iter().find(|piece| piece.to.contains(parent)) {
            Some(piece) => (piece.source, piece.from + parent - piece.to.min),
            None => {
                let direction = (parent >> SIDE_SHIFT) + 1;
                (links.around[(direction.y * 3 + direction.x) as usize].unwrap_or(0), parent & (SIDE as i64 - 1))
            }
        };
        tiles.colours(source)[at.y as usize * SIDE + at.x as usize].load(Relaxed)
    };
    match square.count_ones() {
        3 => mean_of_three([
            colour(square.trailing_zeros()),
            colour((square & (square - 1)).trailing_zeros()),
            colour(square.ilog2()),
        ]),
        _ => Rgb::mean(ones(square.into()).map(|parent| Rgb(colour(parent as u32)))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_mean_of_three_is_the_mean() {
        for sum in 0..=765u32 {
            let parts = |sum: u32| [0, 255, 510].map(|taken| sum.saturating_sub(taken).min(255) as u8);
            let parents = [0, 1, 2].map(|i| Rgb::new([parts(sum)[i], parts(765 - sum)[i], parts(sum)[2 - i]]));
            assert_eq!(mean_of_three(parents.map(|parent| parent.0)), Rgb::mean(parents));
        }
    }
}
