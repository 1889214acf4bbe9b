// Advances the listed tiles by DEPTH generations. An invocation streams down a strip of one tile,
// ROWS rows a turn, and hands them through one stage a generation, all held in registers.
// A stage works through them one column of words at a time, so that few values are live at once.
//
// The stages step the plane `LIVE`. Under a rule of more states, that comes after the planes of the states, and the
// prelude's `end_stage` changes those.

// So the rows that a turn finishes are all in the strip, or all above it.
const_assert 2 * DEPTH % ROWS == 0;

// What enters each stage, and leaves the last: two rows from the turn before, and then this turn's.
// Each stage's rows lie one higher than those of the stage before.
var<private> generations: array<array<array<InterleavedRow, ROWS + 2>, LIVE + 1u>, DEPTH + 1>;
// A finished row is compared with the old one. Loading that again saves 4 * (DEPTH + ROWS) registers.
// Only software drivers get passes deeper than 8, and for them a load costs more than keeping the rows.
const KEEPS_OLD_ROWS = DEPTH > 8;
var<private> old_rows: array<array<vec4<u32>, DEPTH + ROWS>, LIVE + 1u>;
var<private> above: Triple;
var<private> middle: Triple;
var<private> within_walls: InterleavedRow;
// The union of the changes in this turn's finished rows.
var<private> changed: vec4<u32>;

fn load(plane: u32, row: i32, y: i32) {
    let loaded = load_row(plane, y + row);
    generations[0][plane][row + 2] = interleave(loaded);
    old_rows[plane][DEPTH + row] = loaded.cells;
}

// Word -1 is word 4, and word 5 is word 0, a turn of the ring away.
fn word_at(stage: i32, plane: u32, word: i32, row: i32) -> u32 {
    return rotate_left(generations[stage][plane][row][(word + 5) % 5], u32(32 + (word + 5) % 5 - word));
}

fn triple_at(stage: i32, word: i32, row: i32) -> Triple {
    let west = word_at(stage, LIVE, word - 1, row);
    let centre = generations[stage][LIVE][row][word];
    let east = word_at(stage, LIVE, word + 1, row);
    // With gates of two inputs, words 0 and 1 begin with the same pair, as do 2 and 3, and the compiler adds each once.
    let pairs_east = !TERNARY_GATES && (word == 0 || word == 2);
    let sum = add(select(west, centre, pairs_east), select(centre, east, pairs_east), select(east, west, pairs_east));
    return Triple(west, centre, east, sum.x, sum.y);
}

fn walled(cells: u32, word: i32, y: i32) -> u32 {
    if !EDGE {
        return cells;
    }
    return select(0u, cells & within_walls[word], is_within_walls(y));
}

fn step_pair(stage: i32, word: i32, row: i32, y: i32) {
    let upper = triple_at(stage, word, row + 2);
    let lower = triple_at(stage, word, row + 3);
    let next = next_pair(stage, above, middle, upper, lower);
    generations[stage + 1][LIVE][row + 2][word] = walled(next.x, word, y + row - stage - 1);
    generations[stage + 1][LIVE][row + 3][word] = walled(next.y, word, y + row - stage);
    above = upper;
    middle = lower;
}

// Summing the two old rows again is cheaper than keeping their sums, which would not fit the registers.
fn step_column(stage: i32, word: i32, y: i32) {
    above = triple_at(stage, word, 0);
    middle = triple_at(stage, word, 1);
    step_pairs(stage, word, y);
}

fn step_stage(stage: i32, y: i32) {
    step_column(stage, 0, y);
    step_column(stage, 1, y);
    step_column(stage, 2, y);
    step_column(stage, 3, y);
    step_column(stage, 4, y);
    end_stage(stage);
}

fn carry(stage: i32, plane: u32) {
    generations[stage][plane][0] = generations[stage][plane][ROWS];
    generations[stage][plane][1] = generations[stage][plane][ROWS + 1];
    old_rows[plane][stage] = old_rows[plane][stage + ROWS];
}

fn finish(plane: u32, row: i32, y: i32) {
    let cells = on_grid(deinterleave(generations[DEPTH][plane][row + 2]), y + row);
    set_plane(level.y, plane, u32(y + row), cells);
    if KEEPS_OLD_ROWS {
        changed |= cells ^ on_grid(old_rows[plane][row], y + row);
    } else {
        changed |= cells ^ plane_of(level.y, plane, u32(y + row));
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    if !has_strip(invocation_index(id)) {
        return;
    }
    let strip = enter_strip(invocation_index(id));
    if EDGE {
        within_walls = interleave(columns_within_walls());
    }

    var watching = 0u;
    // A `loop` with `break if` would be the same, but makes drivers spill hundreds of registers.
    for (var y = strip.top - DEPTH; y < strip.bottom + DEPTH; y += ROWS) {
        load_rows(y);
        step_stages(y);
        let finished = y - DEPTH;
        if finished >= strip.top {
            changed = vec4(0u);
            finish_rows(finished);
            watching |= watchers(changed, finished, finished + ROWS, DEPTH);
        }
        carry_stages();
    }
    wake(watching);
}
