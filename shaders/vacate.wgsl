// Empties one of the two generations of slots that are no longer in use.

@group(2) @binding(0) var<storage, read> slots: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    if invocation_index(id) / SIDE >= arrayLength(&slots) {
        return;
    }
    let slot = slots[invocation_index(id) / SIDE];
    let y = id.x % SIDE;
    for (var plane = 0u; plane < PLANES; plane++) {
        set_plane(slot, plane, y, vec4(0u));
    }
    if y == 0u {
        links[slot].around[CENTRE] = 0u;
        status[slot].version++;
    }
}
