// Takes note of a generation's samples, and adds the trails to them. `trails.rs` defines the result.

struct Fading { passed: u32, length: u32, step: u32 }
struct Trace { sample: u32, age: u32 }

@group(1) @binding(0) var<uniform> fading: Fading;
@group(1) @binding(1) var<storage, read_write> samples: array<u32>;
@group(1) @binding(2) var<storage, read_write> traces: array<Trace>;

fn faded(coverage: u32, age: u32) -> u32 {
    if age == 0u || age > fading.length { return 0u; }
    let left = ((fading.length + 1u - age) * fading.step) >> FADING_BITS;
    return (coverage * ((left * left) >> FADING_BITS) * 3u / 5u + (1u << (FADING_BITS - 1u))) >> FADING_BITS;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    let index = invocation_index(id);
    if index >= arrayLength(&samples) { return; }
    let trace = traces[index];
    let age = trace.age + min(fading.passed, ~trace.age);
    let coverage = faded(trace.sample >> 24u, age);
    if coverage > (samples[index] >> 24u) {
        samples[index] = (trace.sample & 0xffffffu) | (coverage << 24u);
        traces[index].age = age;
    } else {
        traces[index] = Trace(samples[index], 0u);
    }
}
