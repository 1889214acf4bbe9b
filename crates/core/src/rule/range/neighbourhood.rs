//! The neighbourhoods of a rule with a range, as the N of its spelling gives them.

use super::LONGEST_RANGE;
use crate::error::Result;
use crate::rule::reader::Reader;

const LETTERS: &str = "mnc2bd+x*#ha3lg@w";
/// Past this, the counts of a Gaussian neighbourhood soon outgrow 31 bits.
const LONGEST_GAUSSIAN: u16 = 128;
const HEX_DIGITS: &str = "0123456789abcdef";

#[derive(PartialEq, Eq, Hash)]
pub struct Neighbourhood {
    /// What follows the N, in capitals.
    pub spelling: String,
    /// How far a cell sees. A row has two triangles for each step of the range.
    pub reach: u16,
    /// Whether the weights are upside down for the cells whose x + y is odd.
    pub is_triangular: bool,
    /// For the whole square within that reach, row by row.
    pub weights: Vec<i16>,
    /// The sum of those.
    pub total: i32,
    pub state_weights: Option<Vec<u8>>,
}

impl Neighbourhood {
    pub fn moore(range: u16) -> Self {
        Self::new("M".into(), shape('m', range), None)
    }

    pub fn parse(reader: &mut Reader<'_>, range: u16, states: u16) -> Result<Self> {
        let start = reader.rest();
        let letter = reader.take(LETTERS);
        let cells = (2 * usize::from(range) + 1).pow(2);
        let (longest, name) = if letter == Some('g') { (LONGEST_GAUSSIAN, "NG") } else { (LONGEST_RANGE / 2, "NL") };
        let (weights, state_weights) = match letter {
            Some('@') => (parse_custom(reader, cells)?, None),
            Some('w') => (parse_weights(reader, cells)?, parse_state_weights(reader, states)?),
            Some('l' | 'g') if range > longest => {
                return Err(
                    reader.refusal(format!("has a range that is not supported: with {name} it is at most {longest}"))
                );
            }
            Some('l') => (shape('l', 2 * range), None),
            Some(letter) => (shape(letter, range), None),
            None => return Err(reader.error(format!("a neighbourhood is N and one of {}", LETTERS.to_uppercase()))),
        };
        // An H says only that the cells stand for hexagons.
        if matches!(letter, Some('@' | 'w')) {
            reader.take("hl");
        }
        let spelling = start[..start.len() - reader.rest().len()].replace(char::is_whitespace, "").to_uppercase();
        Ok(Self::new(spelling, weights, state_weights))
    }

    fn new(spelling: String, weights: Vec<i16>, state_weights: Option<Vec<u8>>) -> Self {
        let (reach, total) = (weights.len().isqrt() as u16 / 2, weights.iter().copied().map(i32::from).sum());
        Self { is_triangular: spelling.ends_with('L'), spelling, reach, weights, total, state_weights }
    }

    /// What takes a count for survival, as it is written, to the sum of the weights.
    pub fn survival_shift(&self, counts_middle: bool) -> i32 {
        match self.spelling.as_bytes()[0] {
            b'W' => 0,
            // The middle always has its weight here, and in Golly M1 adds one more.
            b'G' => -i32::from(counts_middle),
            _ => i32::from(!counts_middle),
        }
    }
}

/// The hexagonal shapes are sheared, so that the north-east and the south-west are not neighbours.
fn shape(letter: char, range: u16) -> Vec<i16> {
    let range = i32::from(range);
    let weight = |x: i32, y: i32| {
        let is_straight = x == 0 || y == 0;
        let is_diagonal = x.abs() == y.abs();
        let is_in = match letter {
            'g' => return ((range + 1 - x.abs()) * (range + 1 - y.abs())) as i16,
            'n' => x.abs() + y.abs() <= range,
            // The circle's radius is half a cell more than the range.
            'c' => x * x + y * y <= range * range + range,
            '2' => x * x + y * y <= range * range,
            'b' => (x + y) % 2 != 0,
            'd' => (x + y) % 2 == 0,
            '+' => is_straight,
            'x' => is_diagonal,
            '*' => is_straight || is_diagonal,
            '#' => x.abs() == 1 || y.abs() == 1,
            'h' => (x - y).abs() <= range,
            'a' => is_straight || x == y,
            '3' => (is_straight && x + y < 0) || (x == y && x > 0),
            'l' => (-range / 2..=range / 2).contains(&y) && x.abs() + y.max(-1 - y) <= range,
            _ => true,
        };
        i16::from(is_in || (x, y) == (0, 0))
    };
    (-range..=range).flat_map(|y| (-range..=range).map(move |x| weight(x, y))).collect()
}

fn hex_digits(reader: &mut Reader<'_>) -> Vec<u8> {
    std::iter::from_fn(|| Some(reader.take(HEX_DIGITS)?.to_digit(16)? as u8)).collect()
}

/// A bit for each cell but the middle one.
fn parse_custom(reader: &mut Reader<'_>, cells: usize) -> Result<Vec<i16>> {
    let digits = hex_digits(reader);
    if digits.len() != cells / 4 {
        return Err(reader.refusal(format!("has {} digits after N@, and its range needs {}", digits.len(), cells / 4)));
    }
    let mut weights: Vec<i16> =
        digits.iter().flat_map(|digit| [3, 2, 1, 0].map(|bit| (digit >> bit & 1).into())).collect();
    weights.insert(cells / 2, 1);
    Ok(weights)
}

/// One digit or two for each cell, whose top bit is a minus.
fn parse_weights(reader: &mut Reader<'_>, cells: usize) -> Result<Vec<i16>> {
    let digits = hex_digits(reader);
    if digits.len() != cells && digits.len() != 2 * cells {
        let (found, double) = (digits.len(), 2 * cells);
        return Err(reader.refusal(format!("has {found} digits after NW, and its range needs {cells} or {double}")));
    }
    let weight = |digits: &[u8]| {
        let size = digits[1..].iter().fold(digits[0] & 7, |size, digit| 16 * size + digit);
        if digits[0] < 8 { i16::from(size) } else { -i16::from(size) }
    };
    Ok(digits.chunks(digits.len() / cells).map(weight).collect())
}

fn parse_state_weights(reader: &mut Reader<'_>, states: u16) -> Result<Option<Vec<u8>>> {
    if reader.take(",").is_none() {
        return Ok(None);
    }
    let weights = hex_digits(reader);
    if weights.len() != usize::from(states) {
        return Err(reader.refusal(format!("has {} weights for its {states} states", weights.len())));
    }
    Ok(Some(weights))
}
