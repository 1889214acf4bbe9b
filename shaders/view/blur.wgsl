// Blurs the glow's copy across or down, an invocation a square. `glow.rs` defines the result.

struct Blur { size: vec2<i32>, way: vec2<i32> }

@group(1) @binding(0) var<uniform> blur: Blur;
@group(1) @binding(1) var<storage, read> weights: array<f32>;
@group(1) @binding(2) var<storage, read> before: array<vec4<f32>>;
@group(1) @binding(3) var<storage, read_write> after: array<vec4<f32>>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    let index = i32(invocation_index(id));
    let square = vec2(index % blur.size.x, index / blur.size.x);
    if square.y >= blur.size.y { return; }
    var sum = vec4(0.0);
    for (var tap = 0u; tap <= 2u * REACH; tap++) {
        let other = clamp(square + blur.way * (i32(tap) - i32(REACH)), vec2(0), blur.size - 1);
        sum += before[other.y * blur.size.x + other.x] * weights[tap];
    }
    after[index] = sum;
}
