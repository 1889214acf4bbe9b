// One frame of rippling water. `water.rs` defines the result.

struct Ripple { size: vec2<u32>, sampled: vec2<u32>, key: u32 }

@group(1) @binding(0) var<uniform> ripple: Ripple;
@group(1) @binding(1) var<storage, read> samples: array<u32>;
@group(1) @binding(2) var<storage, read> before: array<u32>;
@group(1) @binding(3) var<storage, read_write> after: array<u32>;

// What the pixel at an offset writes to this one: its priority above a bit for white, or 0 for nothing.
fn write_from(pixel: vec2<u32>, offset: vec2<i32>) -> u32 {
    let source = vec2<u32>(vec2<i32>(pixel) + offset);
    if any(source >= ripple.size) {
        return 0u;
    }
    let hash = mix_bits(mix_bits(ripple.key ^ (source.y << 16u) ^ source.x) + ripple.key);
    if hash % PICK_FROM >= PICKS {
        return 0u;
    }
    let is_live = all(source < ripple.sampled) && samples[source.y * ripple.sampled.x + source.x] != 0u;
    let is_blue = !is_live && before[source.y * ripple.size.x + source.x] == 0u;
    let sparkles = is_blue && mix_bits(hash) % SPARKLE_ODDS == 0u;
    let is_self = all(offset == vec2(0));
    let white = offset.y == 0 && (sparkles || (!is_blue && !is_self));
    let blue = is_blue && !is_self;
    return select(0u, ((hash / PICK_FROM + 1u) << 1u) | u32(white), white || blue);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    let index = invocation_index(id);
    if index >= arrayLength(&after) { return; }
    let pixel = vec2(index % ripple.size.x, index / ripple.size.x);
    let across = max(write_from(pixel, vec2(-1, 0)), write_from(pixel, vec2(1, 0)));
    let down = max(write_from(pixel, vec2(0, -1)), write_from(pixel, vec2(0, 1)));
    let highest = max(max(across, down), write_from(pixel, vec2(0, 0)));
    after[index] = select(highest & 1u, before[index], highest == 0u);
}
