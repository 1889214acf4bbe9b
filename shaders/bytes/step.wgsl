// Advances the tiles that are due by one generation. An invocation streams down a strip that is a chunk wide.
// `tree.wgsl` or `range.wgsl` gives `begin`, and `next_chunk`, which is called for each row in turn.

const STRIPS = CHUNKS_ACROSS * SIDE / STRIP_ROWS;

fn store(slot: u32, x: i32, y: i32, chunk: vec4<u32>) {
    textureStore(other, texel_of(slot, x, y), chunk.xxxx);
    textureStore(other, texel_of(slot, x + 4, y), chunk.yyyy);
    textureStore(other, texel_of(slot, x + 8, y), chunk.zzzz);
    textureStore(other, texel_of(slot, x + 12, y), chunk.wwww);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    let now = clock.step_pass;
    if invocation_index(id) == 0u {
        clock.margin_pass = now + 1u;
    }
    let slot = invocation_index(id) / STRIPS;
    let strip = invocation_index(id) % STRIPS;
    if !is_in_use(slot) || atomicLoad(&status[slot].due_at) != now {
        return;
    }
    if strip == 0u {
        tallies[slot].passes++;
    }

    let cells = tiles[slot].cells;
    let x = i32(16u * (strip % CHUNKS_ACROSS));
    let first_row = i32(STRIP_ROWS * (strip / CHUNKS_ACROSS));
    let top = max(first_row, cells.y);
    let bottom = min(first_row + i32(STRIP_ROWS), cells.w);
    let on_grid = columns_within(cells, x);
    if top >= bottom || is_zero(on_grid) {
        return;
    }
    begin(slot, x, top, i32((now + clock.turn) % 2u));
    var changed = vec4(0u);
    for (var y = top; y < bottom; y++) {
        let old = other_chunk(slot, x, y);
        let changes = (old ^ next_chunk(slot, x, y)) & on_grid;
        if !is_zero(changes) {
            store(slot, x, y, old ^ changes);
        }
        changed |= changes;
    }
    if !is_zero(changed) {
        atomicStore(&status[slot].changed_at, now);
    }
}
