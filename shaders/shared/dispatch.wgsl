// Every compute shader begins with this.

// The host knows how many dispatches it has sent, so it can tell if the GPU has dropped one.
@group(0) @binding(0) var<storage, read_write> dispatches_run: u32;

// Each entry point calls this first.
fn count_dispatch(id: vec3<u32>) {
    if (id.x | id.y) == 0u { dispatches_run++; }
}

// The number of an invocation in a dispatch that may be too long for one dimension.
fn invocation_index(id: vec3<u32>) -> u32 {
    return id.y * (GROUPS_ACROSS * WORKGROUP) + id.x;
}
