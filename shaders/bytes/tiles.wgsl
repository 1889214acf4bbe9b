// Tiles at a byte a cell, and four cells a texel. Each is kept inside a border, which holds a copy of its margin.
// Each struct here has a twin of the same name in `bytes/records.rs` of the GPU's crate, which explains its fields.

struct Clock { margin_pass: u32, step_pass: u32, turn: u32 }
struct Tile { cells: vec4<i32>, first_piece: u32, pieces: u32, linked_at: u32, is_in_use: u32 }
struct Piece { area: vec4<i32>, to_source: vec2<i32>, source: u32, isometry: u32 }
struct Status { due_at: atomic<u32>, changed_at: atomic<u32> }
struct Tally { passes: u32, occupancy: atomic<u32>, cells: array<atomic<u32>, 2> }

@group(1) @binding(0) var present: texture_storage_2d<r32uint, read_write>;
@group(1) @binding(1) var other: texture_storage_2d<r32uint, read_write>;
@group(1) @binding(2) var<storage, read_write> clock: Clock;
@group(1) @binding(3) var<storage, read> tiles: array<Tile>;
@group(1) @binding(4) var<storage, read> pieces: array<Piece>;
@group(1) @binding(5) var<storage, read_write> status: array<Status>;
@group(1) @binding(6) var<storage, read_write> tallies: array<Tally>;
@group(1) @binding(7) var<storage, read> rule: array<u32>;
// Only a rule with a long range has these. See `range_parts.wgsl`.
@group(1) @binding(8) var<storage, read_write> gains_by_cell: array<atomic<u32>>;

// A chunk is 16 cells of a row, in four words.
const CHUNKS_ACROSS = SIDE / 16u;
const TEXELS = vec2((SIDE + 2u * MARGIN) / 4u, SIDE + 2u * MARGIN);
// Multiplying a byte by this copies it into all four bytes of a word.
const EACH_BYTE = 0x01010101u;

// The texel that has a cell of a tile, or of its margin.
fn texel_of(slot: u32, x: i32, y: i32) -> vec2<i32> {
    let corner = vec2(slot / SLOTS_DOWN, slot % SLOTS_DOWN) * TEXELS;
    return vec2<i32>(corner) + vec2((x + i32(MARGIN)) >> 2u, y + i32(MARGIN));
}

// The four cells from a texel's first on.
fn present_word(slot: u32, x: i32, y: i32) -> u32 {
    return textureLoad(present, texel_of(slot, x, y)).x;
}

fn present_chunk(slot: u32, x: i32, y: i32) -> vec4<u32> {
    return vec4(present_word(slot, x, y), present_word(slot, x + 4, y), present_word(slot, x + 8, y), present_word(slot, x + 12, y));
}

fn other_word(slot: u32, x: i32, y: i32) -> u32 {
    return textureLoad(other, texel_of(slot, x, y)).x;
}

fn other_chunk(slot: u32, x: i32, y: i32) -> vec4<u32> {
    return vec4(other_word(slot, x, y), other_word(slot, x + 4, y), other_word(slot, x + 8, y), other_word(slot, x + 12, y));
}

fn is_in_use(slot: u32) -> bool {
    return slot < arrayLength(&tiles) && tiles[slot].is_in_use == 1u;
}

// In each word, all the bits of the bytes from `first` on.
fn bytes_from(first: vec4<i32>) -> vec4<u32> {
    return select(vec4(~0u) << vec4<u32>(8 * clamp(first, vec4(0), vec4(3))), vec4(0u), first > vec4(3));
}

// All the bits of those cells of the chunk at x that lie between the sides of an area.
fn columns_within(area: vec4<i32>, x: i32) -> vec4<u32> {
    let starts = x + vec4(0, 4, 8, 12);
    return bytes_from(area.x - starts) & ~bytes_from(area.z - starts);
}

// 1 in each byte that is not 0.
fn are_filled(bytes: vec4<u32>) -> vec4<u32> {
    let low_bits = vec4(0x7fu * EACH_BYTE);
    return ((((bytes & low_bits) + low_bits) | bytes) >> vec4(7u)) & vec4(EACH_BYTE);
}

// 1 in each byte that is 1.
fn are_one(bytes: vec4<u32>) -> vec4<u32> {
    return are_filled(bytes ^ vec4(EACH_BYTE)) ^ vec4(EACH_BYTE);
}

// One byte of each word.
fn byte_at(words: vec4<u32>, byte: u32) -> vec4<u32> {
    return (words >> vec4(8u * byte)) & vec4(0xffu);
}

fn is_zero(words: vec4<u32>) -> bool {
    return (words.x | words.y | words.z | words.w) == 0u;
}
