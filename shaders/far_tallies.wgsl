// Turns the tallies of `far.wgsl` into samples.

@group(1) @binding(0) var<uniform> params: FarParams;
@group(1) @binding(1) var<storage, read_write> samples: array<u32>;
@group(1) @binding(2) var<storage, read_write> tallies: array<FarTally>;

fn sum_of(tally: u32, sum: u32) -> Wide {
    return Wide(atomicLoad(&tallies[tally].low[sum]), atomicLoad(&tallies[tally].high[sum]));
}

// The quotient is known to fit a byte.
fn rounded_quotient(sum: Wide, weight: Wide) -> u32 {
    var left = plus(sum, shifted_down(weight, 1u));
    var quotient = 0u;
    for (var bit = 7; bit >= 0; bit--) {
        let part = shifted_up(weight, u32(bit));
        if !is_less(left, part) {
            left = minus(left, part);
            quotient |= 1u << u32(bit);
        }
    }
    return quotient;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    let tally = invocation_index(id);
    if tally >= arrayLength(&tallies) { return; }
    let weight = sum_of(tally, 3u);
    if all(weight == Wide()) { return; }
    let red = rounded_quotient(sum_of(tally, 0u), weight);
    let mean = vec3(red, rounded_quotient(sum_of(tally, 1u), weight), rounded_quotient(sum_of(tally, 2u), weight));
    let shift = min(params.shift, 31u);
    let coverage = shifted_down(shifted_down(minus(weight, Wide(1u, 0u)), shift), shift).x + 1u;
    samples[tallies[tally].sample] = sample_of(mean, coverage);
}
