// Counts both generations of the tiles that a batch has computed. An invocation counts a strip 16 cells wide and a
// quarter of a tile high.
// It is bound with parity 0 as the present.

const QUARTER = SIDE / 4u;
const STRIPS = CHUNKS_ACROSS * 4u;

// Gives the sum of 16 bytes that are each at most a quarter's height.
fn sum_of_bytes(bytes: vec4<u32>) -> u32 {
    let sums = bytes.x + bytes.y + bytes.z + bytes.w;
    return (sums & 0xffu) + ((sums >> 8u) & 0xffu) + ((sums >> 16u) & 0xffu) + (sums >> 24u);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    let slot = invocation_index(id) / STRIPS;
    let strip = invocation_index(id) % STRIPS;
    if !is_in_use(slot) || tallies[slot].passes == 0u {
        return;
    }
    let cells = tiles[slot].cells;
    let x = 16u * (strip % CHUNKS_ACROSS);
    let band = strip / CHUNKS_ACROSS;
    let on_grid = columns_within(cells, i32(x));
    for (var parity = 0u; parity < 2u; parity++) {
        var filled = vec4(0u);
        for (var y = max(i32(band * QUARTER), cells.y); y < min(i32((band + 1u) * QUARTER), cells.w); y++) {
            let chunk = select(other_chunk(slot, i32(x), y), present_chunk(slot, i32(x), y), parity == 0u);
            filled += are_filled(chunk & on_grid);
        }
        if !is_zero(filled) {
            atomicOr(&tallies[slot].occupancy, (1u << (x / QUARTER)) | (16u << band));
            atomicAdd(&tallies[slot].cells[parity], sum_of_bytes(filled));
        }
    }
}
