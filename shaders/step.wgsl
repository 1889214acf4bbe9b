// Advances the awake tiles by DEPTH generations. An invocation streams down a strip of one tile,
// ROWS rows a turn, and hands them through one stage a generation, all held in registers.
// A stage works through them one column of words at a time, so that few values are live at once.
//
// A tile is quiet if the last stage equals the input. At depth 1 that would keep blinkers awake,
// so a second stage looks one generation past the one that is stored.

const STAGES = max(DEPTH, 2);
const STRIPS = SIDE / STRIP_ROWS;
// So the rows that a turn finishes are all in the strip, or all above it.
const_assert 2 * STAGES % ROWS == 0 && STRIP_ROWS % ROWS == 0;

// What enters each stage, and leaves the last: two rows from the turn before, and then this turn's.
// Each stage's rows lie one higher than those of the stage before.
var<private> generations: array<array<Ring, ROWS + 2>, STAGES + 1>;
// The tile's own rows, kept until the last stage has caught up with them.
var<private> inputs: array<vec4<u32>, STAGES + ROWS>;
var<private> above: Sum;
var<private> middle: Sum;

var<private> walls: vec4<i32>;
var<private> within_walls: Ring;

var<private> population: u32;
// The outline, and above its byte the tiles that can see a change.
var<private> marks: u32;
// The unions of this turn's finished rows, and of their changes.
var<private> occupied: vec4<u32>;
var<private> changed: vec4<u32>;

fn load(row: i32, y: i32) {
    let loaded = load_row(y + row);
    generations[0][row + 2] = deal(loaded);
    inputs[STAGES + row] = loaded.cells;
}

// Words 0 and 1 begin with the same pair of words, as do 2 and 3, and the compiler adds each pair once.
fn sum_at(stage: i32, word: i32, row: i32) -> Sum {
    let pair = min(word & 6, 3);
    let third = select(word - 1, word + 1, word == pair + 1);
    // Word -1 is word 4, and word 5 is word 0, a turn of the ring away.
    let turned = rotate_left(generations[stage][row][(third + 5) % 5], u32(32 + (third + 5) % 5 - third));
    return add(generations[stage][row][pair], generations[stage][row][pair + 1], turned);
}

fn walled(cells: u32, word: i32, y: i32) -> u32 {
    if !EDGE {
        return cells;
    }
    return select(0u, cells & within_walls[word], y >= walls.y && y < walls.w);
}

fn step_pair(stage: i32, word: i32, row: i32, y: i32) {
    let upper = sum_at(stage, word, row + 2);
    let lower = sum_at(stage, word, row + 3);
    let next = next_pair(above, middle, upper, lower, generations[stage][row + 1][word], generations[stage][row + 2][word]);
    generations[stage + 1][row + 2][word] = walled(next.x, word, y + row - stage - 1);
    generations[stage + 1][row + 3][word] = walled(next.y, word, y + row - stage);
    above = upper;
    middle = lower;
}

// Summing the two old rows again is cheaper than keeping their sums, which would not fit the registers.
fn step_column(stage: i32, word: i32, y: i32) {
    above = sum_at(stage, word, 0);
    middle = sum_at(stage, word, 1);
    step_pairs(stage, word, y);
}

fn step_stage(stage: i32, y: i32) {
    step_column(stage, 0, y);
    step_column(stage, 1, y);
    step_column(stage, 2, y);
    step_column(stage, 3, y);
    step_column(stage, 4, y);
}

fn carry(stage: i32) {
    generations[stage][0] = generations[stage][ROWS];
    generations[stage][1] = generations[stage][ROWS + 1];
    inputs[stage] = inputs[stage + ROWS];
}

fn finish(row: i32, y: i32) {
    let cells = on_grid(collect(generations[DEPTH][row + 2 + DEPTH - STAGES]), y + row);
    textureStore(dst, row_texel(level.y, u32(y + row)), cells);
    population += count(cells);
    occupied |= cells;
    changed |= on_grid(collect(generations[STAGES][row + 2]) ^ inputs[row], y + row);
}

fn finish_turn(y: i32) {
    occupied = vec4(0u);
    changed = vec4(0u);
    finish_rows(y);
    marks |= row_outline(occupied, u32(y)) | column_outline(occupied);
    let west = (changed.x << u32(32 - STAGES)) != 0u;
    let east = (changed.w >> u32(32 - STAGES)) != 0u;
    let sides = u32(west) | select(2u, 0u, is_empty(changed)) | (u32(east) << 2u);
    marks |= watchers(sides, y, max(STAGES, ROWS)) << 8u;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x / STRIPS >= awake_tiles() {
        return;
    }
    let slot = enter(id.x / STRIPS);
    let top = i32(id.x % STRIPS * STRIP_ROWS);
    if EDGE {
        walls = links[slot].walls;
        let beyond = vec4(i32(SIDE), -32, 0, 0);
        let sides = word_spans(walls.x - beyond, walls.z - beyond);
        within_walls = deal(Row(span(walls.x, walls.z), (sides.x & 0xffffu) | (sides.y & 0xffff0000u)));
    }

    var y = -STAGES;
    loop {
        load_rows(top + y);
        step_stages(top + y);
        if y >= STAGES {
            finish_turn(top + y - STAGES);
        }
        carry_stages();
        continuing {
            y += ROWS;
            break if y >= i32(STRIP_ROWS) + STAGES;
        }
    }
    report(slot, population, marks & 0xffu);
    stir(marks >> 8u);
}
