// One frame of rippling water. `water.rs` defines the result.

@group(1) @binding(0) var<uniform> key: vec4<u32>;
@group(1) @binding(1) var samples: texture_storage_2d<r32uint, read_write>;
@group(1) @binding(2) var before: texture_storage_2d<r32uint, read_write>;
@group(1) @binding(3) var after: texture_storage_2d<r32uint, write>;

// What the pixel at an offset writes to this one: its priority above a bit for white, or 0 for nothing.
fn write_from(pixel: vec2<u32>, offset: vec2<i32>) -> u32 {
    let source = vec2<u32>(vec2<i32>(pixel) + offset);
    if any(source >= textureDimensions(before)) {
        return 0u;
    }
    let hash = mix_bits(mix_bits(key.x ^ (source.y << 16u) ^ source.x) + key.x);
    if hash % PICK_FROM >= PICKS {
        return 0u;
    }
    let is_live = all(source < textureDimensions(samples)) && textureLoad(samples, source).x != 0u;
    let is_blue = !is_live && textureLoad(before, source).x == 0u;
    let sparkles = is_blue && mix_bits(hash) % SPARKLE_ODDS == 0u;
    let is_self = all(offset == vec2(0));
    let white = offset.y == 0 && (sparkles || (!is_blue && !is_self));
    let blue = is_blue && !is_self;
    return select(0u, ((hash / PICK_FROM + 1u) << 1u) | u32(white), white || blue);
}

@compute @workgroup_size(WORKGROUP, WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    if any(id.xy >= textureDimensions(before)) {
        return;
    }
    let across = max(write_from(id.xy, vec2(-1, 0)), write_from(id.xy, vec2(1, 0)));
    let down = max(write_from(id.xy, vec2(0, -1)), write_from(id.xy, vec2(0, 1)));
    let highest = max(max(across, down), write_from(id.xy, vec2(0, 0)));
    textureStore(after, id.xy, vec4(select(highest & 1u, textureLoad(before, id.xy).x, highest == 0u)));
}
