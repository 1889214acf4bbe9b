//! Hutton's form, in which one line of ordinary arrows can write a cell and draw back.
//!
//! The line's tip marks itself while it writes: as an excited ordinary arrow for a 1, and an excited special one for a
//! 0. What is written turns with the tip, so a machine works at any heading.

use super::{Arrow, CONFLUENT, CROSSING, FIRST_ARROW, GROUND, Neighbour, PLACES, SENSITISED, Sides, built};

pub(super) fn next(square: [u8; 9], sides: Sides) -> u8 {
    let state = square[4];
    if let Some(arrow) = Arrow::of(state) {
        let ahead = square[PLACES[usize::from(arrow.heading)]];
        return if arrow.is_special { special(arrow, ahead, sides) } else { ordinary(arrow, ahead, sides) };
    }
    let outputs = sides.0.iter().filter(|&&side| side == Neighbour::Outward).count();
    match state {
        ..FIRST_ARROW => written(state, sides),
        _ if sides.has_signal(true) => GROUND,
        CONFLUENT if sides.inputs().count() == 2 && outputs == 2 => sides.crossing(),
        CONFLUENT..=CROSSING => sides.confluent(state),
        _ => sides.crossing(),
    }
}

/// `ahead` is the state that the arrow points at.
fn ordinary(arrow: Arrow, ahead: u8, sides: Sides) -> u8 {
    let bits = 2 * ahead + u8::from(arrow.is_excited);
    let writes_ordinary = matches!(bits, 0b1001 | 0b1010 | 0b10000 | 0b10001);
    let has_written_special = Arrow::of(ahead).is_some_and(|ahead| ahead.is_special && !ahead.is_excited);
    match (sides.excite(arrow), bits) {
        _ if sides.has_signal(true) => GROUND,
        (true, _) if writes_ordinary || has_written_special => GROUND,
        (true, 0b1111) => SENSITISED,
        (true, _) => arrow.excited(true).state(),
        (false, 0b1111) => GROUND,
        (false, ..0b1000) if arrow.is_excited => Arrow::special(arrow.heading).excited(true).state(),
        (false, _) => arrow.excited(false).state(),
    }
}

fn special(arrow: Arrow, ahead: u8, sides: Sides) -> u8 {
    let has_ordinary_signal = sides.has_signal(false);
    let is_tip = arrow.is_excited && sides.ordinary_inputs().next().is_some();
    match ahead {
        SENSITISED..=0b100 if is_tip => Arrow { is_special: !has_ordinary_signal, ..arrow }.state(),
        GROUND if arrow.is_excited => arrow.excited(sides.behind(arrow).has_signal(true)).state(),
        _ if has_ordinary_signal => GROUND,
        0b101..FIRST_ARROW if is_tip => Arrow::ordinary(arrow.heading).state(),
        _ => arrow.excited(sides.excite(arrow)).state(),
    }
}

/// The next state of ground or of a sensitised cell.
fn written(state: u8, sides: Sides) -> u8 {
    let bit = sides.has_signal(false);
    let tip = sides.inputs().filter(|arrow| arrow.is_excited).min_by_key(|arrow| arrow.heading);
    let Some(Arrow { heading, is_special, .. }) = tip else {
        // The definition is silent on a cell that has lost its tip, so these are Golly's results.
        return match state {
            0b101 => 0b111,
            0b110 => Arrow::special(0).state(),
            0b111 => Arrow::ordinary(2).excited(true).state(),
            0b1000 => state,
            _ => built(state, false),
        };
    };
    match 2 * state + u8::from(bit) {
        0 | 0b10000 => Arrow::ordinary(heading).state(),
        0b10001 => Arrow::ordinary(heading + 1).state(),
        0b1001 => Arrow::ordinary(heading + 2).state(),
        0b1010 => Arrow::ordinary(heading + 3).state(),
        // So is this, where a special arrow writes together with an ordinary one.
        0b1011 if is_special => CONFLUENT + heading,
        bits @ 0b1011..=0b1110 => Arrow::special(heading + bits - 0b1011).state(),
        _ => built(state, bit),
    }
}
