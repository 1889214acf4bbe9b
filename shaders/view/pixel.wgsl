// From samples to a pixel. `shade.rs` and `filter.rs` define the result. They take the mean
// colour in floats, so a tie can round the other way.

struct Shading {
    size: vec2<u32>,
    samples_across: u32,
    // It is 0 without water.
    water_across: u32,
    // The second is that of white water.
    backgrounds: vec2<u32>,
    black: u32,
    // A sample's side, and the picture's corner from that of the first sample, in pixels.
    side: f32,
    offset: vec2<f32>,
    // `look.rs` explains the shapes.
    shaping: f32,
    is_round: u32,
    glow_size: vec2<u32>,
    // It is 0 without a glow.
    glow_pitch: u32,
    gap: f32,
}

// The first sample under a column or a row of pixels, and three weights in 256ths, of ten bits each.
struct Taps { first: u32, weights: u32 }

@group(1) @binding(0) var<uniform> shading: Shading;
@group(1) @binding(1) var<storage, read> samples: array<u32>;
@group(1) @binding(2) var<storage, read> water: array<u32>;
// Those of the columns, and then those of the rows.
@group(1) @binding(3) var<storage, read> taps: array<Taps>;
// A byte for each coverage.
@group(1) @binding(4) var<storage, read> strengths: array<u32>;

fn bytes_of(pixel: u32) -> vec4<u32> {
    return (vec4(pixel) >> vec4(0u, 8u, 16u, 24u)) & vec4(0xffu);
}

// `weight` is the front's, in 255ths.
fn mixed(front: vec4<u32>, back: vec4<u32>, weight: u32) -> vec4<u32> {
    let sums = front * weight + back * (255u - weight) + 128u;
    return (sums + (sums >> vec4(8u))) >> vec4(8u);
}

fn share_of_shape(within: vec2<f32>) -> f32 {
    let away = abs(within + 0.5 - (shading.side + shading.gap) / 2.0);
    let reach = (shading.side - shading.gap) / 2.0 + 0.5;
    let shares = saturate(reach - away);
    return select(shares.x * shares.y, saturate(reach - length(away)), shading.is_round != 0u);
}

// Its channels go up to 255.
fn pixel_at(pixel: vec2<u32>) -> vec4<f32> {
    let across = taps[pixel.x];
    let down = taps[shading.size.x + pixel.y];

    // Red, green and blue, each times the coverage, and that. They just fit.
    var sums = vec4(0u);
    var white = 0u;
    var y = down.first;
    for (var heights = down.weights; heights != 0u; heights >>= 10u) {
        var x = across.first;
        for (var widths = across.weights; widths != 0u; widths >>= 10u) {
            let weight = (heights & 0x3ffu) * (widths & 0x3ffu);
            let sample = bytes_of(samples[y * shading.samples_across + x]);
            sums += vec4(sample.xyz, 1u) * sample.w * weight;
            if shading.water_across > 0u { white += water[y * shading.water_across + x] * weight; }
            x++;
        }
        y++;
    }
    var colour = (sums.xyz + sums.w / 2u) / max(sums.w, 1u);
    var coverage = u32(round(f32(sums.w) * (f32(FINENESS) / 65536.0)));
    if shading.shaping > 0.0 {
        let sample = bytes_of(samples[down.first * shading.samples_across + across.first]);
        let share = share_of_shape(vec2<f32>(pixel) + shading.offset - vec2(f32(across.first), f32(down.first)) * shading.side);
        coverage = u32(round(mix(f32(coverage), f32(sample.w * FINENESS) * share, shading.shaping)));
        if sample.w > 0u { colour = sample.xyz; }
    }
    let strength = (strengths[coverage / 4u] >> (8u * (coverage % 4u))) & 0xffu;

    var back = mixed(bytes_of(shading.backgrounds.y), bytes_of(shading.backgrounds.x), (255u * white) >> 16u);
    var front = select(vec4(colour, 255u), bytes_of(shading.black), all(colour == vec3(0u)));
    // What is transparent has no colour to mix in.
    if back.w == 0u && strength > 0u { back = vec4(front.xyz, 0u); }
    if front.w == 0u { front = vec4(back.xyz, 0u); }
    return vec4<f32>(mixed(front, back, strength));
}
