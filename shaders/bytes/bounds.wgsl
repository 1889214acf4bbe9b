// Finds the box around the cells of tiles, an invocation a row.

// For each tile, how far its cells reach to the left, up, to the right and down, from the opposite side.
@group(1) @binding(2) var<storage, read_write> reaches: array<array<atomic<u32>, 4>>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    let index = invocation_index(id) / SIDE;
    if index >= arrayLength(&jobs) { return; }
    let y = id.x % SIDE;
    var reach = vec4(0u);
    for (var x = 0u; x < SIDE; x += 4u) {
        let word = states_from(jobs[index], x, y);
        if word != 0u {
            let first = x + firstTrailingBit(word) / 8u;
            reach = max(reach, vec4(SIDE - first, SIDE - y, x + firstLeadingBit(word) / 8u + 1u, y + 1u));
        }
    }
    for (var side = 0u; side < 4u; side++) { atomicMax(&reaches[index][side], reach[side]); }
}
