// Advances the listed tiles by one generation, and in a COLOURED world paints the births.
// An invocation streams down a strip of one tile, two rows a turn.
//
// Comparing the result with the input would keep blinkers awake. So this also computes the
// generation after next, and a tile is quiet if that equals the input.

struct RowPair { upper: Row, lower: Row }

// Word 4 is the margin, which lies both west of word 0 and east of word 3.
fn word_at(row: Row, word: u32) -> u32 {
    return select(word_of(row.cells, word % 5u), row.margin, word % 5u == 4u);
}

fn triple_at(row: Row, word: u32) -> Triple {
    let cells = word_at(row, word);
    let west = (cells << 1u) | (word_at(row, word + 4u) >> 31u);
    let east = (cells >> 1u) | (word_at(row, word + 1u) << 31u);
    let sum = add(west, east, cells);
    return Triple(west, cells, east, sum.x, sum.y);
}

fn next_words(turn: i32, a: RowPair, b: RowPair, word: u32) -> vec2<u32> {
    return next_pair(
        turn, triple_at(a.upper, word), triple_at(a.lower, word), triple_at(b.upper, word), triple_at(b.lower, word),
    );
}

fn walled(row: Row, y: i32) -> Row {
    if !EDGE {
        return row;
    }
    let columns = columns_within_walls();
    let keep = select(0u, ~0u, is_within_walls(y));
    return Row(row.cells & columns.cells & vec4(keep), row.margin & columns.margin & keep);
}

// The next generation of the middle two of four rows, which are rows y and y + 1.
fn next_rows(turn: i32, a: RowPair, b: RowPair, y: i32) -> RowPair {
    let first = next_words(turn, a, b, 0u);
    let second = next_words(turn, a, b, 1u);
    let third = next_words(turn, a, b, 2u);
    let fourth = next_words(turn, a, b, 3u);
    let margins = next_words(turn, a, b, 4u);
    let upper = Row(vec4(first.x, second.x, third.x, fourth.x), margins.x);
    let lower = Row(vec4(first.y, second.y, third.y, fourth.y), margins.y);
    return RowPair(walled(upper, y), walled(lower, y + 1));
}

fn load_pair(y: i32) -> RowPair {
    return RowPair(load_row(0u, y), load_row(0u, y + 1));
}

// The cells in columns x - 1 to x + 1 of a row.
fn three_at(row: Row, x: u32) -> u32 {
    let word = (x + 31u) / 32u;
    let bit = (x + 31u) % 32u;
    let low = select(word_of(row.cells, word - 1u), row.margin, word == 0u);
    let high = select(word_of(row.cells, word), row.margin, word == 4u);
    return ((low >> bit) | ((high << 1u) << (31u - bit))) & 7u;
}

fn parent_colour(x: i32, y: i32) -> u32 {
    return colour_at(x, y);
}

// Paints the births in row y, whose cells will be `next`. Gives the cells whose colour has changed.
// A birth writes a dead cell and reads live ones, so the colours are updated in place.
fn paint_row(above: Row, row: Row, below: Row, next: vec4<u32>, y: i32) -> vec4<u32> {
    var births = on_grid(next & ~row.cells, y);
    var changed = births;
    while !is_empty(births) {
        let x = first_cell(births);
        births = without(births, x);
        var colour = now.born[0].x;
        if MIXES {
            let square = three_at(above, x) | (three_at(row, x) << 3u) | (three_at(below, x) << 6u);
            colour = mean_of(square & NEIGHBOURS, i32(x), y);
        }
        // A cell that is born again in the colour that it last had changes nothing.
        if now.hue_moves == 0u && colour == colour_of(level.y, x, u32(y)) {
            changed = without(changed, x);
        } else {
            set_colour(level.y, x, u32(y), colour);
        }
    }
    return changed;
}

// Stores row y, and gives its cells that have changed.
fn finish(above: Row, row: Row, below: Row, next: Row, after_next: Row, y: i32) -> vec4<u32> {
    set_plane(level.y, 0u, u32(y), on_grid(next.cells, y));
    var changed = on_grid(row.cells ^ after_next.cells, y);
    if COLOURED {
        changed |= paint_row(above, row, below, next.cells, y);
    }
    return changed;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    if !has_strip(invocation_index(id)) {
        return;
    }
    let strip = enter_strip(invocation_index(id));
    if EDGE && MIXES {
        seamed = links[level.y].seamed;
    }

    // In a turn, `rows` are y and y + 1. The next generation's pairs lie a row above and a row below them.
    var above = load_pair(strip.top - 2);
    var rows = load_pair(strip.top);
    var next_above = next_rows(0, above, rows, strip.top - 1);
    var watching = 0u;
    for (var y = strip.top; y < strip.bottom; y += 2) {
        let below = load_pair(y + 2);
        let next_below = next_rows(0, rows, below, y + 1);
        let after_next = next_rows(1, next_above, next_below, y);
        let upper_changes = finish(above.lower, rows.upper, rows.lower, next_above.lower, after_next.upper, y);
        let lower_changes = finish(rows.upper, rows.lower, below.upper, next_below.upper, after_next.lower, y + 1);
        watching |= watchers(upper_changes | lower_changes, y, y + 2, 2);
        above = rows;
        rows = below;
        next_above = next_below;
    }
    wake(watching);
}
