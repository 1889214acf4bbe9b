// A tile that a shader looks at between steps. Its twin is in `bytes/records.rs`.

struct TileJob { cells: vec4<i32>, texel: vec2<u32>, corner: vec2<i32> }

@group(1) @binding(0) var states: texture_storage_2d<r32uint, read_write>;
@group(1) @binding(1) var<storage, read> jobs: array<TileJob>;

// The states from a cell to the end of its texel. Those off the grid can hold the tile's margin, and are left out.
fn states_from(job: TileJob, x: u32, y: u32) -> u32 {
    let columns = i32(x) + vec4(0, 1, 2, 3);
    let bytes = select(vec4(0u), vec4(0xffu) << vec4(0u, 8u, 16u, 24u), (columns >= job.cells.xxxx) & (columns < job.cells.zzzz));
    let word = textureLoad(states, job.texel + vec2(x / 4u, y)).x >> (8u * (x % 4u));
    return select(0u, word & (bytes.x | bytes.y | bytes.z | bytes.w), i32(y) >= job.cells.y && i32(y) < job.cells.w);
}
