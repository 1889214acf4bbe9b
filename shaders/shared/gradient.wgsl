// The colours of a soup with a palette. `gradient.rs` defines them, in floats of 64 bits, which WGSL lacks.
//
// Here numbers have 56 bits after the point, and a channel comes out within 2^-28 of the host's. That rounds to the
// same, unless it is almost a whole number. Then `is_doubtful` is set, and the host makes the tile.

alias Fixed = Wide;

const ONE = Fixed(0u, 1u << 24u);
const HALF = Fixed(0u, 1u << 23u);
const QUARTER = Fixed(0u, 1u << 22u);

var<private> is_doubtful: bool;

fn whole_part(number: Fixed) -> u32 {
    return number.y >> 24u;
}

fn fraction(number: Fixed) -> Fixed {
    return Fixed(number.x, number.y & 0xffffffu);
}

// The product of the low words is under 2^-48, and is left out.
fn times(a: Fixed, b: Fixed) -> Fixed {
    let crossed = plus(shifted_down(product(a.x, b.y), 24u), shifted_down(product(a.y, b.x), 24u));
    return plus(shifted_up(product(a.y, b.y), 8u), crossed);
}

fn times_whole(a: Fixed, factor: u32) -> Fixed {
    return product(a.x, factor) + Fixed(0u, a.y * factor);
}

fn eased(share: Fixed) -> Fixed {
    return times(times(share, share), minus(3u * ONE, plus(share, share)));
}

fn between(start: Fixed, end: Fixed, share: Fixed) -> Fixed {
    let falls = is_less(end, start);
    let way = times(select(minus(end, start), minus(start, end), falls), share);
    return select(plus(start, way), minus(start, way), falls);
}

// A hash over 2^32 - 1, whose digits repeat.
fn height(key: u32, x: u32, y: u32) -> Fixed {
    let hash = mix_bits(key ^ (x << 16u) ^ y);
    return Fixed((hash << 24u) | (hash >> 8u), hash >> 8u);
}

fn noise(layer: u32, fineness: u32, coarse_x: Fixed, coarse_y: Fixed) -> Fixed {
    let key = mix_bits(soup.noise_key + layer);
    let x = times_whole(coarse_x, fineness);
    let y = times_whole(coarse_y, fineness);
    let bumps = soup.bumps * fineness;
    let first = vec2(whole_part(x), whole_part(y)) % bumps;
    let next = (first + 1u) % bumps;
    let across = eased(fraction(x));
    let upper = between(height(key, first.x, first.y), height(key, next.x, first.y), across);
    let lower = between(height(key, first.x, next.y), height(key, next.x, next.y), across);
    return between(upper, lower, eased(fraction(y)));
}

// How many bumps a cell is from the corner.
fn place_along(axis: u32, cell: u32) -> Fixed {
    let share = cell << (31u - firstLeadingBit(soup.whole_size[axis]));
    return times(Fixed(share << 24u, share >> 8u), soup.scales[axis]);
}

fn colour_of_share(share: Fixed) -> u32 {
    let place = times_whole(share, soup.colour_count - 1u);
    let start = soup.colours[whole_part(place)];
    let end = soup.colours[min(whole_part(place) + 1u, soup.colour_count - 1u)];
    let blend = eased(fraction(place));
    var colour = 0u;
    for (var shift = 0u; shift < 24u; shift += 8u) {
        let ends = (vec2(start, end) >> vec2(shift)) << vec2(24u);
        let channel = plus(between(Fixed(0u, ends.x), Fixed(0u, ends.y), blend), HALF);
        is_doubtful = is_doubtful || ((channel.y + 1u) & 0xffffffu) <= 1u;
        colour |= whole_part(channel) << shift;
    }
    return select(colour, DARKEST, colour == 0u);
}

// The cell is counted from the corner of the whole soup.
fn gradient_colour(cell: vec2<u32>) -> u32 {
    let corner = (cell >> vec2(soup.grain_shift)) << vec2(soup.grain_shift);
    let x = place_along(0u, corner.x);
    let y = place_along(1u, corner.y);
    let swirled_x = plus(x, times(SWIRL, noise(0u, 2u, plus(x, QUARTER), plus(y, QUARTER))));
    let swirled_y = plus(y, times(SWIRL, noise(1u, 2u, plus(x, HALF), plus(y, HALF))));
    let level = between(noise(2u, 1u, swirled_x, swirled_y), noise(3u, 3u, swirled_x, swirled_y), DETAIL);
    let stretched = times(level, CONTRAST);
    let share = select(minus(stretched, DARK_END), Fixed(), is_less(stretched, DARK_END));
    return colour_of_share(select(ONE, share, is_less(share, ONE)));
}
