// Makes the glow's small copy of the picture, an invocation a square. `glow.rs` defines the result.

@group(1) @binding(5) var<storage, read_write> light: array<vec4<f32>>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    let index = invocation_index(id);
    let first = vec2(index % shading.glow_size.x, index / shading.glow_size.x) * shading.glow_pitch;
    if first.y >= shading.size.y { return; }
    let size = min(shading.size - first, vec2(shading.glow_pitch));
    var sum = vec4(0.0);
    for (var pixel = 0u; pixel < size.x * size.y; pixel++) {
        sum += pixel_at(first + vec2(pixel % size.x, pixel / size.x));
    }
    light[index] = sum / f32(size.x * size.y) - vec4<f32>(bytes_of(shading.backgrounds.x));
}
