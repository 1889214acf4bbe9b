// The states of one row of a tile, for the shaders that go cell by cell.

var<private> row_planes: array<vec4<u32>, 8>;

// Makes a row the one that `state_at` reads. Gives its cells that are not in state 0.
fn load_states(slot: u32, y: u32) -> vec4<u32> {
    var occupied = vec4(0u);
    for (var plane = 0u; plane < PLANES; plane++) {
        row_planes[plane] = plane_of(slot, plane, y);
        occupied |= row_planes[plane];
    }
    return occupied;
}

fn state_bit(plane: u32, x: u32) -> u32 {
    return ((word_of(row_planes[plane], x / 32u) >> (x % 32u)) & 1u) << plane;
}

// A loop here would take a whole tile past lavapipe's limit on turns.
fn state_at(x: u32) -> u32 {
    return state_bit(0u, x) | state_bit(1u, x) | state_bit(2u, x) | state_bit(3u, x)
        | state_bit(4u, x) | state_bit(5u, x) | state_bit(6u, x) | state_bit(7u, x);
}
