// Copies tiles out as blocks for the host, a row an invocation.

@group(2) @binding(0) var<storage, read> slots: array<u32>;
// For each slot, the rows of each plane and then any colours.
@group(2) @binding(1) var<storage, read_write> blocks: array<u32>;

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
        cells = plane_of(slot, plane, y);
        for (var word = 0u; word < 4u; word++) {
            blocks[index * BLOCK_WORDS + (plane * SIDE + y) * 4u + word] = word_of(cells, word);
        }
    }
    while COLOURED && !is_empty(cells) {
        let x = first_cell(cells);
        cells = without(cells, x);
        blocks[index * BLOCK_WORDS + (4u + y) * SIDE + x] = colour_of(slot, x, y);
    }
}
