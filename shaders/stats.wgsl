// Counts, bounds and hashes the cells of a tile an invocation. `digest.rs` defines the result.

struct StatsJob { x: vec2<u32>, y: vec2<u32>, slot: u32 }
struct TileStats { columns: vec4<u32>, digest: vec2<u32>, top: u32, bottom: u32, population: u32 }

@group(2) @binding(0) var<storage, read> jobs: array<StatsJob>;
@group(2) @binding(1) var<storage, read_write> results: array<TileStats>;

fn fold(hashes: vec2<u32>, part: u32) -> vec2<u32> {
    return vec2(mix_bits(hashes.x ^ part), mix_bits(hashes.y ^ part));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    if invocation_index(id) >= arrayLength(&jobs) {
        return;
    }
    let job = jobs[invocation_index(id)];
    let words_of_tile = fold(fold(WORD_SALTS, job.x.y), job.y.y);
    let colours_of_tile = fold(fold(COLOUR_SALTS, job.x.y), job.y.y);
    var stats = TileStats(vec4(0u), vec2(0u), SIDE, 0u, 0u);
    for (var y = 0u; y < SIDE; y++) {
        var cells = load_states(job.slot, y);
        if is_empty(cells) {
            continue;
        }
        stats.columns |= cells;
        stats.top = min(stats.top, y);
        stats.bottom = y;
        stats.population += count(cells);

        let words_of_row = fold(words_of_tile, job.y.x + y);
        for (var index = 0u; index < 4u; index++) {
            let word = word_of(cells, index);
            stats.digest += select(vec2(0u), fold(fold(words_of_row, job.x.x + index * 32u), word), word != 0u);
        }
        let colours_of_row = fold(colours_of_tile, job.y.x + y);
        while (COLOURED || PLANES > 1u) && !is_empty(cells) {
            let x = first_cell(cells);
            cells = without(cells, x);
            var value = state_at(x) - 1u;
            if COLOURED { value = colour_of(job.slot, x, y); }
            stats.digest += select(vec2(0u), fold(fold(colours_of_row, job.x.x + x), value), value != 0u);
        }
    }
    results[invocation_index(id)] = stats;
}
