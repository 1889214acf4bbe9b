// Gives tiles their links and an empty ghost, and wakes them.

@group(1) @binding(0) var<storage, read> jobs: array<Links>;

@compute @workgroup_size(JOB_GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if job_index(id) >= arrayLength(&jobs) {
        return;
    }
    let job = jobs[job_index(id)];
    let slot = job.around[4];
    links[slot] = job;
    atomicStore(&status[slot].awake, 2u);
    for (var word = 0u; word < select(0u, RING_START, job.ghost != 0u); word++) {
        ghosts[job.ghost * GHOST_WORDS + word] = 0u;
    }
}
