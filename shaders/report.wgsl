// Counts the cells of the tiles that have been computed or written, and lists those of which the
// host's knowledge is out of date.

struct Change { slot: u32, count: u32, marks: u32, version: u32 }
struct Changes {
    length: atomic<u32>,
    sleeping: atomic<u32>,
    tile_generations: atomic<u32>,
    list: array<Change>,
}

@group(2) @binding(0) var<storage, read_write> changes: Changes;

const OCCUPANCY_BITS = 0xffu;
// The first and last quarter each way. A mask that has these spans the whole tile.
const OUTER_QUARTERS = 0x99u;

// A look at a few rows, which in a soup saves reading them all.
fn surely_spans_tile(slot: u32) -> bool {
    let top = load_states(slot, 0u) | load_states(slot, 8u) | load_states(slot, 16u);
    let bottom = load_states(slot, SIDE - 1u) | load_states(slot, SIDE - 9u) | load_states(slot, SIDE - 17u);
    let both = top | bottom;
    return !is_empty(top) && !is_empty(bottom) && both.x != 0u && both.w != 0u;
}

// The population, above a byte of occupancy mask: four bits for the quarters from the left, four from the top.
// With that comes the number of its cells in even states, which are the marks if the rule has any.
fn count_tile(slot: u32) -> vec2<u32> {
    var population = 0u;
    var marks = 0u;
    var columns = vec4(0u);
    var occupancy = 0u;
    for (var y = 0u; y < SIDE; y++) {
        let cells = load_states(slot, y);
        population += count(cells);
        marks += count(cells ^ row_planes[0]);
        columns |= cells;
        occupancy |= select(16u << (y / 32u), 0u, is_empty(cells));
    }
    let quarters = select(vec4(0u), vec4(1u, 2u, 4u, 8u), columns != vec4(0u));
    return vec2((population << 8u) | occupancy | quarters.x | quarters.y | quarters.z | quarters.w, marks);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    let slot = invocation_index(id);
    if slot == 0u {
        atomicAdd(&changes.tile_generations, atomicExchange(&queue.tile_generations, 0u));
    }
    if slot >= arrayLength(&status) || !is_in_use(slot) {
        return;
    }
    // A tile that saw no change in the last pass is as good as asleep.
    if atomicLoad(&status[slot].awake) < AWAKE_PASSES {
        atomicAdd(&changes.sleeping, 1u);
    }
    let spanned_tile = (status[slot].reported_count & OUTER_QUARTERS) == OUTER_QUARTERS;
    if now.occupancy_only == 1u && spanned_tile && surely_spans_tile(slot) {
        return;
    }
    // A sleeping blinker has a phase in each parity, so both counts are kept.
    let version = status[slot].version;
    if status[slot].counted_versions[now.parity] != version {
        let counts = count_tile(slot);
        status[slot].counts[now.parity] = counts.x;
        status[slot].marks[now.parity] = counts.y;
        status[slot].counted_versions[now.parity] = version;
    }

    let counted = status[slot].counts[now.parity];
    let difference = counted ^ status[slot].reported_count;
    let marks = status[slot].marks[now.parity];
    var is_news = difference != 0u || marks != status[slot].reported_marks || version != status[slot].reported_version;
    if now.occupancy_only == 1u {
        is_news = (difference & OCCUPANCY_BITS) != 0u;
    }
    if is_news {
        changes.list[atomicAdd(&changes.length, 1u)] = Change(queue.first_slot + slot, counted, marks, version);
        status[slot].reported_count = counted;
        status[slot].reported_marks = marks;
        status[slot].reported_version = version;
    }
}
