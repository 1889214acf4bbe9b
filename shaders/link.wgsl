// Gives tiles their links and an empty ghost, and wakes them.

@group(2) @binding(0) var<storage, read> jobs: array<LinkRecord>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    if invocation_index(id) >= arrayLength(&jobs) {
        return;
    }
    let job = jobs[invocation_index(id)];
    let slot = job.around[CENTRE];
    links[slot] = job;
    atomicStore(&status[slot].awake, AWAKE_PASSES);
    for (var word = 0u; word < select(0u, RING_START, job.ghost != 0u); word++) {
        ghosts[job.ghost + word] = 0u;
    }
}
