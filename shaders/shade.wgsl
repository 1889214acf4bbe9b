// Turns samples into pixels. `shade.rs` defines the result, in integers so that both are equal.

struct View {
    // Of the first pixel within its sample, and of the first sample within the water.
    offset: vec2<u32>,
    water_offset: vec2<u32>,
    // A sample is 2^this pixels a side.
    magnify: u32,
    alive: u32,
    // The background where there is blue water and where there is white. With no water, the first.
    blue: u32,
    white: u32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var samples: texture_2d<u32>;
@group(0) @binding(2) var water: texture_2d<u32>;

// One triangle that covers the target.
@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(f32(index & 1u) * 4.0 - 1.0, f32(index & 2u) * 2.0 - 1.0, 0.0, 1.0);
}

fn channels(colour: u32) -> vec4<u32> {
    return (vec4(colour) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u);
}

@fragment
fn shade(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let square = (vec2<u32>(position.xy) + view.offset) >> vec2(view.magnify);
    let sample = textureLoad(samples, square, 0).x;
    var background = view.blue;
    if view.blue != view.white {
        background = select(view.blue, view.white, textureLoad(water, square + view.water_offset, 0).x != 0u);
    }
    var back = channels(background);
    var front = channels(select(sample | 0xff000000u, view.alive, (sample & 0xffffffu) == 0u));
    back = select(back, vec4(front.xyz, 0u), back.w == 0u && sample != 0u);
    front = select(front, vec4(back.xyz, 0u), front.w == 0u);

    let gaps = 255u - (sample >> 24u);
    let weight = select(255u - FADE * gaps * gaps * gaps / (255u * 255u * 255u), 0u, sample == 0u);
    // The same as dividing by 255, for numbers this small.
    let mixed = ((front * weight + back * (255u - weight) + 127u) * 0x8081u) >> vec4(23u);
    return vec4<f32>(mixed) / 255.0;
}
