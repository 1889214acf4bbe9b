//! Alan Hensel's letters for the arrangements of a cell's neighbours, up to turning and mirroring, and
//! Paul Callahan's for those of a hexagon's.

use super::table::{CENTRE, SQUARES, transformed};
use crate::geometry::Isometry;

/// By the number of neighbours, each letter with one of its squares.
#[rustfmt::skip]
const LETTERS: [&[(char, usize)]; 5] = [
    &[],
    &[('c', 0o001), ('e', 0o002)],
    &[('a', 0o003), ('c', 0o005), ('e', 0o012), ('i', 0o050), ('k', 0o041), ('n', 0o104)],
    &[('a', 0o013), ('c', 0o105), ('e', 0o052), ('i', 0o007), ('j', 0o016), ('k', 0o142), ('n', 0o015),
      ('q', 0o106), ('r', 0o051), ('y', 0o141)],
    &[('a', 0o017), ('c', 0o505), ('e', 0o252), ('i', 0o055), ('j', 0o152), ('k', 0o143), ('n', 0o107),
      ('q', 0o146), ('r', 0o053), ('t', 0o151), ('w', 0o116), ('y', 0o145), ('z', 0o154)],
];

/// The letters of a count in alphabetical order, each with one of its squares. There are none for 0 and 8.
pub fn letters(count: u32) -> impl Iterator<Item = (char, usize)> {
    // Past four, a letter names the arrangement of the dead neighbours.
    let (count, inverted) = if count > 4 { (8 - count, (SQUARES - 1) ^ CENTRE) } else { (count, 0) };
    LETTERS[count as usize].iter().map(move |&(letter, square)| (letter, square ^ inverted))
}

/// Every way to turn or mirror a square.
pub fn images(square: usize) -> [usize; 8] {
    Isometry::ALL.map(|isometry| transformed(square, isometry))
}

/// The places of a hexagon's neighbours in the square, clockwise.
const RING: [usize; 6] = [0, 1, 5, 8, 7, 3];

fn on_ring(is_alive: impl Fn(usize) -> bool) -> usize {
    (0..6).map(|step| usize::from(is_alive(step)) << RING[step]).sum()
}

/// Meta, ortho and para, as on a benzene ring. Only 2, 3 and 4 have letters.
pub fn hexagonal_letters(count: u32) -> impl Iterator<Item = (char, usize)> {
    let rings: &[usize] = match count {
        2 => &[0b000101, 0b000011, 0b001001],
        3 => &[0b001011, 0b000111, 0b010101],
        4 => &[0b111010, 0b111100, 0b110110],
        _ => &[],
    };
    "mop".chars().zip(rings.iter().map(|ring| on_ring(|step| ring >> step & 1 == 1)))
}

pub fn hexagonal_images(square: usize) -> impl Iterator<Item = usize> {
    // Five steps forward are one back, which mirrors the ring.
    let image = move |start: usize, stride: usize| on_ring(|step| square >> RING[(start + stride * step) % 6] & 1 == 1);
    (0..6).flat_map(move |start| [image(start, 1), image(start, 5)])
}
