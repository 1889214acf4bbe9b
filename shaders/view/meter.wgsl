// Sums the coverage of samples, and counts those that have any. `exposure.rs` makes a gain of that.

@group(1) @binding(0) var<storage, read> samples: array<u32>;
// There are several pairs, so that none overflows, and few invocations wait for one.
@group(1) @binding(1) var<storage, read_write> sums: array<array<atomic<u32>, 2>>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    let group = invocation_index(id) / WORKGROUP;
    let end = min((group + 1u) * WORKGROUP * SAMPLES_EACH, arrayLength(&samples));
    var own = vec2(0u);
    for (var index = group * WORKGROUP * SAMPLES_EACH + id.x % WORKGROUP; index < end; index += WORKGROUP) {
        let coverage = samples[index] >> 24u;
        own += vec2(coverage, min(coverage, 1u));
    }
    if own.y > 0u {
        let pair = invocation_index(id) % arrayLength(&sums);
        atomicAdd(&sums[pair][0], own.x);
        atomicAdd(&sums[pair][1], own.y);
    }
}
