// Puts a session's picture on the window's canvas, or a stack of `LAYERS` of them. `ui/panels/world_picture.rs` adds
// their textures, `colours_at`, which gives `pixel_of` each, and the constants of its `Variant`. A software driver takes
// both ways of a branch, so a pipeline has only the code that it needs.

// Its twin is in that file too.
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
    lines: Lines,
}

// The lines between square cells. They count from a cell whose x and y are multiples of ten.
struct Lines {
    to_cells: vec4<f32>,
    // The first cell that has lines, and the one beyond the last.
    cells: vec4<f32>,
    corner: vec2<f32>,
    pixels_per_cell: f32,
    is_upright: u32,
}

@group(0) @binding(0) var<uniform> placements: array<Placement, LAYERS>;

const SQUARE = 0u;
const HEXAGONAL = 1u;
const LINE_GREY = vec3(0.63);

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

// Where a position of the window is in the picture, in texels.
fn place_at(placement: Placement, position: vec2<f32>) -> vec2<f32> {
    return mat2x2(placement.to_places.xy, placement.to_places.zw) * (position - placement.corner) * placement.texels_per_pixel;
}

fn hexagonal_distance(way: vec2<f32>) -> f32 {
    return dot(way, way) - way.x * way.y;
}

// The texel of the hexagon or the triangle at a position of the window. `lattice.rs` defines it.
fn polygon_at(placement: Placement, position: vec2<f32>) -> vec2<f32> {
    let place = place_at(placement, position);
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
    return mix(sum / 4.0, LINE_GREY, placement.line_strength);
}

// A pixel is the mean of the texels that it covers, so cells are even at any zoom. At a whole zoom it covers one.
fn pixel_of(picture: texture_2d<f32>, placement: Placement, position: vec2<f32>) -> vec3<f32> {
    if HAS_POLYGONS && placement.lattice != SQUARE {
        return polygon_pixel(picture, placement, position);
    }
    let middle = place_at(placement, position);
    if IS_WHOLE_ZOOM {
        return colour_of(picture, placement, middle);
    }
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

// A line is the first pixel of its cell. Turned ones are smooth, and every tenth is stronger.
fn with_lines(colour: vec3<f32>, position: vec2<f32>) -> vec4<f32> {
    if !HAS_LINES {
        return vec4(colour, 1.0);
    }
    let lines = placements[0].lines;
    let place = mat2x2(lines.to_cells.xy, lines.to_cells.zw) * (position - lines.corner);
    let nearest = round(place);
    let way = (place - nearest) * lines.pixels_per_cell;
    let sharp = step(vec2(0.0), way) - step(vec2(1.0), way);
    let covered = select(saturate(1.0 - abs(way)), sharp, lines.is_upright != 0u);
    let is_tenth = abs(nearest - 10.0 * round(nearest / 10.0)) < vec2(0.5);
    let kept = 1.0 - covered * select(vec2(0.1), vec2(0.24), is_tenth);
    let is_on_grid = all(place >= lines.cells.xy) && all(place < lines.cells.zw);
    // Grey would not show on a live cell, so the ground comes through there, and cells that touch can be counted.
    let parted = mix(colour, unpack4x8unorm(placements[0].background).rgb, 0.4 * max(covered.x, covered.y));
    return vec4(select(colour, mix(LINE_GREY, parted, kept.x * kept.y), is_on_grid), 1.0);
}

// A colour that is this far from the background in some channel is that of a whole cell. A fading trail is nearer.
const WHOLE_CELL = 0.6;

// The other worlds' cells and marks lie over the first one's at half strength.
fn blended(pictures: array<vec3<f32>, LAYERS>) -> vec3<f32> {
    var colours = pictures;
    var blend = colours[0];
    for (var layer = 1; layer < LAYERS; layer++) {
        let is_ground = distance(colours[layer], unpack4x8unorm(placements[layer].background).rgb) < 0.01;
        blend = mix(blend, colours[layer], select(0.5, 0.0, is_ground));
    }
    return blend;
}

// What all worlds of a stack have is dim. Other cells mix the tints of those that have them.
@fragment
fn pixel(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    var colours = colours_at(position.xy);
    if LAYERS == 1 {
        return with_lines(colours[0], position.xy);
    }
    if BLENDS {
        return with_lines(blended(colours), position.xy);
    }
    var presences: array<f32, LAYERS>;
    var least = 1.0;
    var most = 0.0;
    for (var layer = 0; layer < LAYERS; layer++) {
        let away = abs(colours[layer] - unpack4x8unorm(placements[layer].background).rgb);
        presences[layer] = saturate(max(away.r, max(away.g, away.b)) / WHOLE_CELL);
        least = min(least, presences[layer]);
        most = max(most, presences[layer]);
    }
    var tints = vec4(0.0);
    for (var layer = 0; layer < LAYERS; layer++) {
        tints += (presences[layer] - least) * unpack4x8unorm(placements[layer].tint);
    }
    let dim = mix(unpack4x8unorm(placements[0].background).rgb, colours[0], 1.0 / 3.0);
    return with_lines(mix(dim, tints.rgb / max(tints.a, 1e-6), most - least), position.xy);
}
