//! Colours for the states of rules that give none.

use crate::colour::Rgb;

/// The colour of state 0.
pub const GROUND: u32 = 0x101014;
/// A live cell is the first, and a dying one cools through the others.
const EMBERS: [u32; 5] = [0xfff3c4, 0xffb02e, 0xf2542d, 0xa3206b, 0x35206e];

/// The colour that lies `step` of `steps` along a row of evenly spaced ones.
pub fn along(stops: &[Rgb], step: usize, steps: usize) -> Rgb {
    let steps = steps.max(1);
    let place = step * (stops.len() - 1);
    let before = stops[place / steps].channels().map(usize::from);
    let after = stops[place.div_ceil(steps)].channels().map(usize::from);
    let share = place % steps;
    Rgb::new([0, 1, 2].map(|channel| ((before[channel] * (steps - share) + after[channel] * share) / steps) as u8))
}

/// Gives colours for states that follow no order. Going round the wheel by its golden section keeps any few of them
/// apart.
pub fn distinct(states: u16) -> Vec<Rgb> {
    const GOLDEN_STEP: u32 = 583;
    const FIRST_HUE: u32 = 200;
    let hues = (0..u32::from(states) - 1).map(|index| Rgb::hue(FIRST_HUE + index * GOLDEN_STEP));
    [Rgb::of_hex(GROUND)].into_iter().chain(hues).collect()
}

pub fn cooling(states: u16) -> Vec<Rgb> {
    let last = usize::from(states) - 2;
    let embers = (0..=last).map(|step| along(&EMBERS.map(Rgb::of_hex), step, last.max(2)));
    [Rgb::of_hex(GROUND)].into_iter().chain(embers).collect()
}
