// Puts a session's picture on the window's canvas. `canvas_single.wgsl` or `canvas_stacked.wgsl` follows this.
// Its twin is in `ui/panels/world_picture.rs`.

struct Placement {
    // The window's pixel at which the picture's corner is.
    corner: vec2<f32>,
    texels_per_pixel: f32,
    background: u32,
    // The picture's, which may be only a corner of its texture.
    size: vec2<f32>,
    lattice: u32,
    parity: u32,
    to_places: vec4<f32>,
    line_strength: f32,
    tint: u32,
}

const SQUARE = 0u;
const HEXAGONAL = 1u;

// One triangle that covers the whole canvas.
@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(f32(index / 2u) * 4.0 - 1.0, f32(index % 2u) * 4.0 - 1.0, 0.0, 1.0);
}

// The window has no transparency, so a transparent colour shows as what it would be if it had none.
fn colour_of(picture: texture_2d<f32>, placement: Placement, texel: vec2<f32>) -> vec3<f32> {
    if any(texel < vec2(0.0)) || any(texel >= placement.size) {
        return unpack4x8unorm(placement.background).rgb;
    }
    return textureLoad(picture, vec2<u32>(texel), 0).rgb;
}

fn hexagonal_distance(way: vec2<f32>) -> f32 {
    return dot(way, way) - way.x * way.y;
}

// The texel of the hexagon or the triangle at a position of the window. `lattice.rs` defines it.
fn polygon_at(placement: Placement, position: vec2<f32>) -> vec2<f32> {
    let to_places = mat2x2(placement.to_places.xy, placement.to_places.zw);
    let place = to_places * (position - placement.corner) * placement.texels_per_pixel;
    if placement.lattice == HEXAGONAL {
        let within = fract(place - 0.5);
        let across = select(vec2(0.0, 1.0), vec2(1.0, 0.0), within.x > within.y);
        let along = vec2(f32(within.x + within.y > 1.0));
        return floor(place - 0.5) + select(along, across, hexagonal_distance(within - across) < hexagonal_distance(within - along));
    }
    let left = floor(place - vec2(0.5, 0.0));
    let within = place - vec2(0.5, 0.0) - left;
    let points_down = ((i32(left.x + left.y) + i32(placement.parity)) & 1) == 0;
    return left + vec2(f32(within.x >= select(within.y, 1.0 - within.y, points_down)), 0.0);
}

// The mean of four places in a pixel, on a turned grid. Where they are in different cells, there is an edge.
fn polygon_pixel(picture: texture_2d<f32>, placement: Placement, position: vec2<f32>) -> vec3<f32> {
    let a = polygon_at(placement, position + vec2(0.125, 0.375));
    let b = polygon_at(placement, position + vec2(-0.125, -0.375));
    let c = polygon_at(placement, position + vec2(0.375, -0.125));
    let d = polygon_at(placement, position + vec2(-0.375, 0.125));
    if all(a == b) && all(c == d) && all(a == c) {
        return colour_of(picture, placement, a);
    }
    let sum = colour_of(picture, placement, a) + colour_of(picture, placement, b) + colour_of(picture, placement, c) + colour_of(picture, placement, d);
    return mix(sum / 4.0, vec3(0.63), placement.line_strength);
}

// A pixel is the mean of the texels that it covers, so cells are even at any zoom. At a whole zoom it covers one.
fn pixel_of(picture: texture_2d<f32>, placement: Placement, position: vec2<f32>) -> vec3<f32> {
    if placement.lattice != SQUARE {
        return polygon_pixel(picture, placement, position);
    }
    let middle = (position - placement.corner) * placement.texels_per_pixel;
    let width = min(placement.texels_per_pixel, 1.0);
    // The corner between texels that is nearest, and the share of the pixel that lies beyond it.
    let corner = round(middle);
    let beyond = saturate((middle - corner) / width + 0.5);
    if all(abs(beyond - 0.5) > vec2(0.498)) {
        return colour_of(picture, placement, middle);
    }
    let upper = mix(colour_of(picture, placement, corner - 1.0), colour_of(picture, placement, corner - vec2(0.0, 1.0)), beyond.x);
    let lower = mix(colour_of(picture, placement, corner - vec2(1.0, 0.0)), colour_of(picture, placement, corner), beyond.x);
    return mix(upper, lower, beyond.y);
}
