// One page of the tile pool. Slot 0 is always empty, and stands in for every missing neighbour.

struct Pass {
    // Which of the two generations is read. The other is written.
    side: u32,
    // The colour of cells born in this pass, unless their parents decide.
    born: u32,
    // Whether to compute every tile, asleep or not.
    rouse: u32,
    tiles_per_group: u32,
}

// Rectangles are (left, top, right, bottom) from the tile's corner, without their right and bottom.
struct Links {
    around: array<u32, 9>,
    kind: u32,
    // Where the seam leaves this tile's margin, and which of the 3x3 parts it brings.
    ghost: u32,
    seamed: u32,
    cells: vec4<i32>,
    walls: vec4<i32>,
}

struct Status {
    // The passes that the tile must still run.
    awake: atomic<u32>,
    version: atomic<u32>,
    // For each side, the population above a byte of outline.
    reports: array<atomic<u32>, 2>,
}

// The awake tiles: inner ones from the front of `slots`, edge ones from its back.
struct Queue {
    // By side, then by kind.
    counts: array<array<atomic<u32>, 2>, 2>,
    slots: array<u32>,
}

@group(0) @binding(0) var<uniform> now: Pass;
@group(0) @binding(1) var src: texture_storage_2d<rgba32uint, read>;
@group(0) @binding(2) var dst: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(3) var colours: texture_storage_2d<r32uint, read_write>;
@group(0) @binding(4) var<storage, read_write> links: array<Links>;
@group(0) @binding(5) var<storage, read_write> status: array<Status>;
@group(0) @binding(6) var<storage, read_write> queue: Queue;
@group(0) @binding(7) var<storage, read_write> ghosts: array<u32>;

// A row of 128 cells is one texel, and a tile's rows lie side by side.
fn row_texel(slot: u32, y: u32) -> vec2<u32> {
    return vec2((slot % SLOTS_ACROSS) * SIDE + y, slot / SLOTS_ACROSS);
}

// Four rows are interleaved, so that a cell and its parents mostly share a cache line.
fn colour_texel(slot: u32, x: u32, y: u32) -> vec2<u32> {
    let index = (slot * SIDE + (y & ~3u)) * SIDE + x * 4u + y % 4u;
    return vec2(index % PAGE_WIDTH, index / PAGE_WIDTH);
}

fn cells_of(slot: u32, y: u32) -> vec4<u32> {
    return textureLoad(src, row_texel(slot, y));
}

fn colour_of(slot: u32, x: u32, y: u32) -> u32 {
    return textureLoad(colours, colour_texel(slot, x, y)).x;
}

fn set_colour(slot: u32, x: u32, y: u32, colour: u32) {
    textureStore(colours, colour_texel(slot, x, y), vec4(colour));
}

// Adds to the report on the generation that is being written.
fn report(slot: u32, population: u32, outline: u32) {
    atomicAdd(&status[slot].reports[1u - now.side], population << 8u);
    atomicOr(&status[slot].reports[1u - now.side], outline);
}

// Where an awake tile of a kind is listed.
fn queue_place(kind: u32, index: u32) -> u32 {
    return select(index, arrayLength(&queue.slots) - 1u - index, kind == EDGE_TILE);
}

// The number of an invocation in a dispatch that may be too long for one dimension.
fn job_index(id: vec3<u32>) -> u32 {
    return id.y * (GROUPS_ACROSS * JOB_GROUP) + id.x;
}
