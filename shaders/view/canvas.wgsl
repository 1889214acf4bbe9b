// Puts the session's picture on the window's canvas. Its twin is in `ui/panels/world_picture.rs`.

struct Placement {
    // The window's pixel at which the picture's corner is.
    corner: vec2<f32>,
    texels_per_pixel: f32,
    background: u32,
    // The picture's, which may be only a corner of its texture.
    size: vec2<f32>,
    padding: vec2<f32>,
}

@group(0) @binding(0) var<uniform> placement: Placement;
@group(0) @binding(1) var picture: texture_2d<f32>;

// One triangle that covers the whole canvas.
@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(f32(index / 2u) * 4.0 - 1.0, f32(index % 2u) * 4.0 - 1.0, 0.0, 1.0);
}

// The window has no transparency, so a transparent colour shows as what it would be if it had none.
fn colour_of(texel: vec2<f32>) -> vec3<f32> {
    if any(texel < vec2(0.0)) || any(texel >= placement.size) {
        return unpack4x8unorm(placement.background).rgb;
    }
    return textureLoad(picture, vec2<u32>(texel), 0).rgb;
}

// A pixel is the mean of the texels that it covers, so cells are even at any zoom. At a whole zoom it covers one.
@fragment
fn pixel(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let middle = (position.xy - placement.corner) * placement.texels_per_pixel;
    let width = min(placement.texels_per_pixel, 1.0);
    // The corner between texels that is nearest, and the share of the pixel that lies beyond it.
    let corner = round(middle);
    let beyond = saturate((middle - corner) / width + 0.5);
    if all(abs(beyond - 0.5) > vec2(0.498)) {
        return vec4(colour_of(middle), 1.0);
    }
    let upper = mix(colour_of(corner - 1.0), colour_of(corner - vec2(0.0, 1.0)), beyond.x);
    let lower = mix(colour_of(corner - vec2(1.0, 0.0)), colour_of(corner), beyond.x);
    return vec4(mix(upper, lower, beyond.y), 1.0);
}
