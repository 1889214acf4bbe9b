// Makes the samples of a far view from the thumbnails of tiles. A square that spans several tiles only gets a tally
// here, which `far_tallies.wgsl` finishes.

struct FarJob { corner: vec2<i32>, slot: u32, tally: u32 }

@group(1) @binding(0) var<uniform> params: FarParams;
@group(1) @binding(1) var<storage, read_write> samples: array<u32>;
@group(1) @binding(2) var<storage, read_write> tallies: array<FarTally>;
@group(1) @binding(3) var<storage, read> jobs: array<FarJob>;
@group(1) @binding(4) var<storage, read> thumbnails: array<u32>;

fn add_to_tally(tally: u32, sum: u32, value: u32) {
    if atomicAdd(&tallies[tally].low[sum], value) > ~value { atomicAdd(&tallies[tally].high[sum], 1u); }
}

// An invocation takes the part of one square that is in one tile.
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    let side = 1u << min(params.shift, 2u);
    let across = 4u / side;
    let index = invocation_index(id);
    if index / (across * across) >= arrayLength(&jobs) { return; }
    let job = jobs[index / (across * across)];
    let square = vec2(index, index / across) % across;

    var sums = vec4(0u);
    for (var part = 0u; part < side * side; part++) {
        let place = square * side + vec2(part % side, part / side);
        let sample = thumbnails[16u * job.slot + 4u * place.y + place.x];
        sums += vec4(channels_of(sample), 1u) * (sample >> 24u);
    }
    let to = vec2<u32>(job.corner + vec2<i32>(square));
    if params.shift > 2u {
        for (var sum = 0u; sum < 4u; sum++) { add_to_tally(job.tally, sum, sums[sum]); }
    } else if all(to < params.size) {
        samples[to.y * params.size.x + to.x] = mean_sample(sums.xyz, sums.w, sums.w, params.shift);
    }
}
