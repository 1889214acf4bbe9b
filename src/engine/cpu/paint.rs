//! Colouring the cells that are born in one generation.
//!
//! A birth writes a dead cell and reads live ones, so threads share one plane of colours with no race.

use std::sync::atomic::Ordering::Relaxed;

use super::Tiles;
use super::surroundings::{MARGIN, Surroundings};
use crate::colour::Rgb;
use crate::engine::tiled::Slot;
use crate::geometry::Point;
use crate::pattern::{Rows, SIDE, SIDE_SHIFT, ones};

/// For each cell of a 3×3 square, its distance in a plane of colours from the square's corner.
const OFFSETS: [usize; 9] = [0, 1, 2, SIDE, SIDE + 1, SIDE + 2, 2 * SIDE, 2 * SIDE + 1, 2 * SIDE + 2];

/// Paints the births of a tile, and marks in `changed` those whose cell last had another colour.
#[inline(always)]
pub fn paint(
    tiles: &Tiles<'_>,
    slot: Slot,
    before: &Surroundings,
    after: &Rows,
    born: Option<Rgb>,
    changed: &mut Rows,
) {
    let (plane, own) = (tiles.colours(slot), tiles.links(slot).cells);
    let (columns, rows) =
        (own.min.x as usize + 1..own.max.x as usize - 1, own.min.y as usize + 1..own.max.y as usize - 1);
    for (y, (changed, (after, was))) in changed.iter_mut().zip(after.iter().zip(tiles.rows(slot))).enumerate() {
        *changed = 0;
        for x in ones(after & !was) {
            let colour = born.unwrap_or_else(
                #[inline(always)]
                || {
                    let square = before.three_at(x, MARGIN + y - 1)
                        | before.three_at(x, MARGIN + y) << 3
                        | before.three_at(x, MARGIN + y + 1) << 6;
                    if square.count_ones() == 3 && columns.contains(&x) && rows.contains(&y) {
                        let corner = (y - 1) * SIDE + x - 1;
                        mean_of_three(square, |parent| plane[corner + OFFSETS[parent]].load(Relaxed))
                    } else {
                        mean_of_any(tiles, slot, Point::new(x as i64, y as i64), square)
                    }
                },
            );
            let cell = &plane[y * SIDE + x];
            *changed |= u128::from(cell.load(Relaxed) != colour.0) << x;
            cell.store(colour.0, Relaxed);
        }
    }
}

/// `Rgb::mean` for the usual case, with the channels side by side in one word.
#[inline(always)]
fn mean_of_three(square: u32, colour: impl Fn(usize) -> u32) -> Rgb {
    let parents = [square.trailing_zeros(), (square & (square - 1)).trailing_zeros(), square.ilog2()];
    let [a, b, c] = [colour(parents[0] as usize), colour(parents[1] as usize), colour(parents[2] as usize)];
    let red_blue = (a & 0xff_00ff) + (b & 0xff_00ff) + (c & 0xff_00ff);
    let green = a + b + c - red_blue;
    let sums = u64::from(red_blue & 0xffff) | u64::from(green) << 13 | u64::from(red_blue >> 16) << 42;
    // (sum + 1) × 683 / 2048 is (sum + 1) / 3 for every sum of three bytes.
    let thirds = ((sums + (1 | 1 << 21 | 1 << 42)) * 683) >> 11;
    Rgb((thirds & 0xff | thirds >> 13 & 0xff00 | thirds >> 26 & 0xff_0000) as u32)
}

#[inline(never)]
fn mean_of_any(tiles: &Tiles<'_>, slot: Slot, cell: Point, square: u32) -> Rgb {
    let links = tiles.links(slot);
    Rgb::mean(ones(square.into()).map(|parent| {
        let parent = cell + Point::new(parent as i64 % 3, parent as i64 / 3) - 1;
        let (source, at) = match links.seam.iter().find(|piece| piece.to.contains(parent)) {
            Some(piece) => (piece.source, piece.from + parent - piece.to.min),
            None => {
                let direction = (parent >> SIDE_SHIFT) + 1;
                (links.around[(direction.y * 3 + direction.x) as usize].unwrap_or(0), parent & (SIDE as i64 - 1))
            }
        };
        Rgb(tiles.colours(source)[at.y as usize * SIDE + at.x as usize].load(Relaxed))
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_mean_of_three_is_the_mean() {
        for sum in 0..=765u32 {
            let parts = |sum: u32| [0, 255, 510].map(|taken| sum.saturating_sub(taken).min(255) as u8);
            let parents = [0, 1, 2].map(|i| Rgb::new([parts(sum)[i], parts(765 - sum)[i], parts(sum)[2 - i]]));
            assert_eq!(mean_of_three(0b111, |parent| parents[parent].0), Rgb::mean(parents));
        }
    }
}
