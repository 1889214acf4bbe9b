// Replaces tiles with blocks from the host, a row an invocation.

@group(2) @binding(0) var<storage, read> slots: array<u32>;
// For each slot, the rows of each plane and then any colours.
@group(2) @binding(1) var<storage, read> blocks: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    let index = invocation_index(id) / SIDE;
    if index >= arrayLength(&slots) {
        return;
    }
    let slot = slots[index];
    let y = id.x % SIDE;
    var cells = vec4(0u);
    for (var plane = 0u; plane < PLANES; plane++) {
        let at = index * BLOCK_WORDS + (plane * SIDE + y) * 4u;
        cells = vec4(blocks[at], blocks[at + 1u], blocks[at + 2u], blocks[at + 3u]);
        set_plane(slot, plane, y, cells);
    }
    while COLOURED && !is_empty(cells) {
        let x = first_cell(cells);
        cells = without(cells, x);
        set_colour(slot, x, y, blocks[index * BLOCK_WORDS + (4u + y) * SIDE + x]);
    }
    if y == 0u {
        status[slot].version++;
    }
}
