// One page of the tile pool. Slot 0 is always empty, and stands in for every missing neighbour.
// Each struct here has a twin of the same name in `records.rs`, which explains its fields.

struct Pass {
    born: array<vec4<u32>, 2>,
    parity: u32,
    list: u32,
    strip_shifts: vec2<u32>,
    group_strips: u32,
    depth: u32,
    hue_moves: u32,
    wakes_all: u32,
    lists_all: u32,
    listed_passes: u32,
    listed_generations: u32,
    occupancy_only: u32,
}

struct LinkRecord {
    around: array<u32, 9>,
    kind: u32,
    ghost: u32,
    seamed: u32,
    cells: vec4<i32>,
    walls: vec4<i32>,
}

struct Status {
    awake: atomic<u32>,
    version: u32,
    counted_versions: array<u32, 2>,
    counts: array<u32, 2>,
    marks: array<u32, 2>,
    reported_version: u32,
    reported_count: u32,
    reported_marks: u32,
}

struct Queue {
    first_slot: u32,
    tile_generations: atomic<u32>,
    lengths: array<array<atomic<u32>, 2>, 2>,
    // The listed tiles: inner ones from the front, edge ones from the back.
    slots: array<u32>,
}

@group(1) @binding(0) var<uniform> now: Pass;
@group(1) @binding(1) var src: texture_storage_2d<rgba32uint, read>;
@group(1) @binding(2) var dst: texture_storage_2d<rgba32uint, write>;
@group(1) @binding(3) var colours: texture_storage_2d<r32uint, read_write>;
@group(1) @binding(4) var<storage, read_write> links: array<LinkRecord>;
@group(1) @binding(5) var<storage, read_write> status: array<Status>;
@group(1) @binding(6) var<storage, read_write> queue: Queue;
// Only the seam needs these words to be atomic, and atomic loads would pass by the cache.
@group(1) @binding(7) var<storage, read_write> ghosts: array<GhostWord>;

// Where a tile is among the 3x3 around it.
const CENTRE = 4u;

fn is_in_use(slot: u32) -> bool {
    return links[slot].around[CENTRE] != 0u;
}

// A row of 128 cells is one texel. A tile's even rows lie side by side, and then its odd rows, so
// that invocations which take two rows each load neighbouring texels together. Its planes lie below each other.
fn row_texel(slot: u32, plane: u32, y: u32) -> vec2<u32> {
    return vec2((slot % SLOTS_ACROSS) * SIDE + (y % 2u) * (SIDE / 2u) + y / 2u, slot / SLOTS_ACROSS * PLANES + plane);
}

// Four rows are interleaved, so that a cell and its parents mostly share a cache line. Slot 0 has
// no live cell, and so no colours of its own.
fn colour_texel(slot: u32, x: u32, y: u32) -> vec2<u32> {
    let index = ((max(slot, 1u) - 1u) * SIDE + (y & ~3u)) * SIDE + x * 4u + y % 4u;
    return vec2(index % PAGE_WIDTH, index / PAGE_WIDTH);
}

// Plane k has bit k of each cell's state.
fn plane_of(slot: u32, plane: u32, y: u32) -> vec4<u32> {
    return textureLoad(src, row_texel(slot, plane, y));
}

fn set_plane(slot: u32, plane: u32, y: u32, bits: vec4<u32>) {
    textureStore(dst, row_texel(slot, plane, y), bits);
}

fn colour_of(slot: u32, x: u32, y: u32) -> u32 {
    return textureLoad(colours, colour_texel(slot, x, y)).x;
}

fn set_colour(slot: u32, x: u32, y: u32, colour: u32) {
    textureStore(colours, colour_texel(slot, x, y), vec4(colour));
}

// Where in `queue.slots` a listed tile of a kind is.
fn queue_position(kind: u32, index: u32) -> u32 {
    return select(index, arrayLength(&queue.slots) - 1u - index, kind == EDGE_TILE);
}
