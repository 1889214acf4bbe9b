// Samples as `sample.rs` defines them: a colour, and above it a byte of coverage.

fn channels_of(colour: u32) -> vec3<u32> {
    return (vec3(colour) >> vec3(0u, 8u, 16u)) & vec3(0xffu);
}

fn sample_of(channels: vec3<u32>, coverage: u32) -> u32 {
    return channels.x | (channels.y << 8u) | (channels.z << 16u) | (coverage << 24u);
}

// The sample of a square of 2^shift parts a side. `weight` parts are live, and their coverages come to `coverage`.
fn mean_sample(sums: vec3<u32>, weight: u32, coverage: u32, shift: u32) -> u32 {
    let sample = sample_of((sums + weight / 2u) / max(weight, 1u), ((coverage - 1u) >> (2u * shift)) + 1u);
    return select(sample, 0u, weight == 0u);
}
