// This is for rules that build on a two-state table. The prelude gives its circuit as `next_pair`, and says whether all
// odd states are alive, or only state 1.

struct Triple { west: u32, centre: u32, east: u32, ones: u32, twos: u32 }

// A bit for each cell of a chunk: bit w of byte b is for byte b of word w.
fn live_bits(chunk: vec4<u32>) -> u32 {
    let flags = select(are_one(chunk), chunk & vec4(EACH_BYTE), ODD_STATES_LIVE);
    return flags.x | (flags.y << 1u) | (flags.z << 2u) | (flags.w << 3u);
}

fn triple_of(row: Row) -> Triple {
    let west = live_bits(row.west);
    let centre = live_bits(row.centre);
    let east = live_bits(row.east);
    return Triple(west, centre, east, west ^ centre ^ east, (west & centre) | ((west ^ centre) & east));
}

// What the table says of one byte of each word. The compiler runs the circuit once for all four.
fn lives_at(byte: u32) -> vec4<bool> {
    let bits = next_pair(turn, triple_of(above), triple_of(middle), triple_of(below), triple_of(below)).x;
    return (vec4(bits >> (8u * byte)) & vec4(1u, 2u, 4u, 8u)) != vec4(0u);
}
