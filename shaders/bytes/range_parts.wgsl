// A long range has too many places for one invocation. So before the step, this works out what each cell's count gains
// over that of the cell above, in many parts. The step then only adds the gains up, from the top of the tile.
//
// From `JOBS` on, `rule` has three words for each part: its row, and where its terms begin and end.

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    let index = invocation_index(id) / CHUNKS_ACROSS;
    let slot = index / JOB_COUNT;
    if !is_in_use(slot) || atomicLoad(&status[slot].due_at) != clock.step_pass {
        return;
    }
    let job = JOBS + 3u * (index % JOB_COUNT);
    let x = i32(16u * (invocation_index(id) % CHUNKS_ACROSS));
    let y = i32(rule[job]);
    add_terms(slot, x, y, vec2(rule[job + 1u], rule[job + 2u]));
    for (var part = 0u; part < PARTS; part++) {
        for (var word = 0u; word < 4u; word++) {
            atomicAdd(&gains_by_cell[gains_at(slot, x, y, part) + word], counts[part][word]);
        }
    }
}
