// Empties one side of slots that are no longer in use.

@group(1) @binding(0) var<storage, read> slots: array<u32>;

@compute @workgroup_size(JOB_GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if job_index(id) / SIDE >= arrayLength(&slots) {
        return;
    }
    let slot = slots[job_index(id) / SIDE];
    let y = id.x % SIDE;
    textureStore(dst, row_texel(slot, y), vec4(0u));
    if y == 0u {
        links[slot].around[4] = 0u;
        atomicStore(&status[slot].reports[1u - now.side], 0u);
    }
}
