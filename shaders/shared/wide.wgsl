// Numbers of 64 bits, with the low word first.

alias Wide = vec2<u32>;

fn plus(a: Wide, b: Wide) -> Wide {
    return Wide(a.x + b.x, a.y + b.y + u32(a.x > ~b.x));
}

fn minus(a: Wide, b: Wide) -> Wide {
    return Wide(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn is_less(a: Wide, b: Wide) -> bool {
    return select(a.y < b.y, a.x < b.x, a.y == b.y);
}

// Both shifts are by less than 32.
fn shifted_up(a: Wide, by: u32) -> Wide {
    return Wide(a.x << by, (a.y << by) | ((a.x >> 1u) >> (31u - by)));
}

fn shifted_down(a: Wide, by: u32) -> Wide {
    return Wide((a.x >> by) | ((a.y << 1u) << (31u - by)), a.y >> by);
}

fn product(a: u32, b: u32) -> Wide {
    let low = (a & 0xffffu) * (b & 0xffffu);
    let first = (a >> 16u) * (b & 0xffffu) + (low >> 16u);
    let second = (a & 0xffffu) * (b >> 16u) + (first & 0xffffu);
    return Wide(a * b, (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u));
}
