// The baseline of the benchmarks: an invocation and a texel for each cell of a square torus whose
// side is a power of two. A live cell has alpha 1.

@group(1) @binding(0) var before: texture_2d<f32>;
@group(1) @binding(1) var after: texture_storage_2d<rgba8unorm, write>;

fn texel(x: u32, y: u32) -> vec4<f32> {
    return textureLoad(before, vec2(x, y) % SIDE, 0);
}

@compute @workgroup_size(WORKGROUP, WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    let cell = texel(id.x, id.y);
    let above = texel(id.x - 1u, id.y - 1u) + texel(id.x, id.y - 1u) + texel(id.x + 1u, id.y - 1u);
    let below = texel(id.x - 1u, id.y + 1u) + texel(id.x, id.y + 1u) + texel(id.x + 1u, id.y + 1u);
    let around = above + texel(id.x - 1u, id.y) + texel(id.x + 1u, id.y) + below;
    let lives = around.a == 3.0 || (around.a == 2.0 && cell.a == 1.0);
    textureStore(after, id.xy, select(vec4(0.0), select(around / 3.0, cell, cell.a == 1.0), lives));
}
