// Makes the picture, an invocation a pixel, and adds any glow to it.

@group(1) @binding(5) var<storage, read> light: array<vec4<f32>>;
@group(1) @binding(6) var picture: texture_storage_2d<rgba8unorm, write>;

fn light_at(square: vec2<u32>) -> vec3<f32> {
    let within = min(square, shading.glow_size - 1u);
    return light[within.y * shading.glow_size.x + within.x].rgb;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    let pixel = vec2(invocation_index(id) % shading.size.x, invocation_index(id) / shading.size.x);
    if pixel.y >= shading.size.y { return; }
    var colour = pixel_at(pixel);
    if shading.glow_pitch > 0u {
        let place = max((vec2<f32>(pixel) + 0.5) / f32(shading.glow_pitch) - 0.5, vec2(0.0));
        let first = vec2<u32>(place);
        let upper = mix(light_at(first), light_at(first + vec2(1u, 0u)), fract(place.x));
        let lower = mix(light_at(first + vec2(0u, 1u)), light_at(first + 1u), fract(place.x));
        let glow = vec4(mix(upper, lower, fract(place.y)), 0.0);
        colour += max(glow, vec4(0.0)) - abs(glow) * colour / 255.0;
    }
    textureStore(picture, pixel, colour / 255.0);
}
