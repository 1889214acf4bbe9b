//! Alan Hensel's letters for the arrangements of a cell's neighbours, up to turning and mirroring.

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
