// Advances the awake tiles by DEPTH generations. An invocation streams down a strip of one tile,
// two rows at a time, and hands them through one stage a generation, all held in registers.
//
// A tile is quiet if the last stage equals the input. At depth 1 that would keep blinkers awake,
// so a second stage looks one generation past the one that is stored.

struct Stage { above: Sums, level: Sums, row: Row }

const STAGES = max(DEPTH, 2);
const STRIPS = SIDE / STRIP_ROWS;

var<private> stages: array<Stage, STAGES>;
var<private> walls: vec4<i32>;
var<private> within_walls: Row;

var<private> top: i32;
var<private> population: u32;
var<private> columns: vec4<u32>;
var<private> outline: u32;
var<private> watching: u32;

fn walled(row: Row, y: i32) -> Row {
    let mask = select(0u, ~0u, y >= walls.y && y < walls.w);
    return and(row, and(within_walls, Row(vec4(mask), mask)));
}

// Takes in two rows, and gives the next generation of the two rows that end one row higher.
// `y` is the upper row that entered the first stage.
fn advance(stage: i32, pair: Pair, y: i32) -> Pair {
    let was = stages[stage];
    let upper = sums(pair.upper);
    let lower = sums(pair.lower);
    stages[stage] = Stage(upper, lower, pair.lower);
    let next = next_pair(was.above, was.level, upper, lower, was.row, pair.upper);
    if !EDGE {
        return next;
    }
    return Pair(walled(next.upper, y - stage - 1), walled(next.lower, y - stage));
}

fn in_strip(y: i32) -> bool {
    return u32(y - top) < STRIP_ROWS;
}

fn store(row: Row, y: i32) {
    if in_strip(y) {
        let cells = on_grid(row.cells, y);
        textureStore(dst, row_texel(level.y, u32(y)), cells);
        population += count(cells);
        columns |= cells;
        outline |= row_outline(cells, u32(y));
    }
}

fn compare(row: Row, y: i32) {
    let changed = on_grid(row.cells, y) ^ cells_of(level.y, u32(y) % SIDE);
    let west = (changed.x << u32(32 - STAGES)) != 0u;
    let east = (changed.w >> u32(32 - STAGES)) != 0u;
    let sides = u32(west) | select(2u, 0u, is_empty(changed)) | (u32(east) << 2u);
    watching |= select(0u, watchers(sides, y, STAGES), in_strip(y));
}

fn step_pair(y: i32) {
    var pair = each_stage(Pair(load_row(y), load_row(y + 1)), y);
    store(pair.upper, y - DEPTH);
    store(pair.lower, y - DEPTH + 1);
    if STAGES > DEPTH {
        pair = advance(STAGES - 1, pair, y);
    }
    compare(pair.upper, y - STAGES);
    compare(pair.lower, y - STAGES + 1);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x / STRIPS >= awake_tiles() {
        return;
    }
    let slot = enter(id.x / STRIPS);
    top = i32(id.x % STRIPS * STRIP_ROWS);
    if EDGE {
        walls = links[slot].walls;
        let beyond = vec4(i32(SIDE), -32, 0, 0);
        let sides = word_spans(walls.x - beyond, walls.z - beyond);
        within_walls = Row(span(walls.x, walls.z), (sides.x & 0xffffu) | (sides.y & 0xffff0000u));
    }

    var y = -STAGES;
    loop {
        each_pair(top + y);
        continuing {
            y += 2 * PAIRS;
            break if y >= i32(STRIP_ROWS) + STAGES;
        }
    }
    report(slot, population, outline | column_outline(columns));
    stir(watching);
}
