// Reduces squares of up to 32 cells a side to one sample each, an invocation a square.

struct StateParams { size: vec2<u32>, shift: u32, @align(16) colours: array<u32, 256> }

@group(1) @binding(2) var<storage, read> params: StateParams;
@group(1) @binding(3) var<storage, read_write> samples: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    let side = 1u << params.shift;
    let across = SIDE / side;
    let index = invocation_index(id);
    if index / (across * across) >= arrayLength(&jobs) { return; }
    let job = jobs[index / (across * across)];
    let square = vec2(index, index / across) % across;
    let to = vec2<u32>(job.corner + vec2<i32>(square));
    if any(to >= params.size) { return; }

    let own_bytes = ~0u >> (32u - 8u * min(side, 4u));
    var sums = vec4(0u);
    for (var y = square.y * side; y < (square.y + 1u) * side; y++) {
        for (var x = square.x * side; x < (square.x + 1u) * side; x += 4u) {
            for (var left = states_from(job, x, y) & own_bytes; left != 0u; left >>= 8u) {
                let state = left & 0xffu;
                sums += select(vec4(channels_of(params.colours[state]), 1u), vec4(0u), state == 0u);
            }
        }
    }
    samples[to.y * params.size.x + to.x] = mean_sample(sums.xyz, sums.w, 255u * sums.w, params.shift);
}
