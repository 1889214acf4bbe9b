// Shows one world over another. What both have looks as it does in the upper one, and what only one has gets its tint.

@group(0) @binding(0) var<uniform> over_placement: Placement;
@group(0) @binding(1) var over: texture_2d<f32>;
@group(1) @binding(0) var<uniform> under_placement: Placement;
@group(1) @binding(1) var under: texture_2d<f32>;

// A colour that is this far from the background in some channel is that of a whole cell. A fading trail is nearer.
const WHOLE_CELL = 0.6;

fn presence(colour: vec3<f32>, background: u32) -> f32 {
    let away = abs(colour - unpack4x8unorm(background).rgb);
    return saturate(max(away.r, max(away.g, away.b)) / WHOLE_CELL);
}

@fragment
fn pixel(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let colour = pixel_of(over, over_placement, position.xy);
    let colour_under = pixel_of(under, under_placement, position.xy);
    let surplus = presence(colour, over_placement.background) - presence(colour_under, under_placement.background);
    let tint = unpack4x8unorm(select(under_placement.tint, over_placement.tint, surplus > 0.0)).rgb;
    return vec4(mix(colour, tint, abs(surplus)), 1.0);
}
