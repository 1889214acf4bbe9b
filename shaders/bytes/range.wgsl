// For Larger than Life and HROT. The neighbourhood slides down the strip: at each row, each of its columns gains a
// cell at its foot and loses one at its head.
//
// `rule` lists how far each column reaches up and down. Then come the first and last counts of `BIRTHS` intervals, and
// of `SURVIVALS` more. The first of each is also a constant, because most rules have no other.
// In a SQUARE neighbourhood all columns gain from one row, which is read only once.

const COLUMNS = u32(2 * RANGE + 1);

// The counts of the even cells of the chunk and of the odd ones, in 16 bits each.
var<private> even_counts: vec4<u32>;
var<private> odd_counts: vec4<u32>;
// A square neighbourhood drops the row sums that it added earlier. A small one keeps them in registers, oldest first.
const KEEPS_GAINS = RANGE <= 7;
const KEPT = select(1u, COLUMNS, KEEPS_GAINS);
var<private> gains: array<vec4<u32>, KEPT>;
// The rows above this one count as empty.
var<private> first_seen: i32;

// 1 in the byte of each live cell.
fn are_live(states: vec4<u32>) -> vec4<u32> {
    return select(are_one(states), states, LAST_STATE == 1u);
}

// 1 for each live cell of five texels side by side. Any 16 cells lie within so many.
struct Window { first: vec4<u32>, last: u32 }

fn window_at(slot: u32, x: i32, y: i32) -> Window {
    return Window(are_live(present_chunk(slot, x, y)), are_live(vec4(present_word(slot, x + 16, y))).x);
}

// The 16 cells from x on, if the window begins with the texel that has x.
fn cells_in(window: Window, x: i32) -> vec4<u32> {
    let shift = 8u * u32(x & 3);
    // Shifting in two steps gives 0 where one of 32 bits would give the word itself.
    return (window.first >> vec4(shift)) | ((vec4(window.first.yzw, window.last) << vec4(1u)) << vec4(31u - shift));
}

// 1 for each live cell of the 16 from (x, y) on.
fn live_cells(slot: u32, x: i32, y: i32) -> vec4<u32> {
    return select(cells_in(window_at(slot, x, y), x), vec4(0u), y < first_seen);
}

// The cells from this far right of the chunk on, if that is within the range.
fn within_range(window: Window, across: i32) -> vec4<u32> {
    return select(vec4(0u), cells_in(window, across), abs(across) <= RANGE);
}

// For each cell of the chunk at x, the live ones of row y that are within the range.
fn sum_along(slot: u32, x: i32, y: i32) -> vec4<u32> {
    var window = Window(are_live(present_chunk(slot, x - i32(MARGIN), y)), 0u);
    var sum = vec4(0u);
    for (var across = -i32(MARGIN); across <= RANGE; across += 4) {
        window.last = are_live(vec4(present_word(slot, x + across + 16, y))).x;
        sum += within_range(window, across) + within_range(window, across + 1) + within_range(window, across + 2)
            + within_range(window, across + 3);
        window.first = vec4(window.first.yzw, window.last);
    }
    return select(sum, vec4(0u), y < first_seen);
}

fn exchange_gains(newest: vec4<u32>) -> vec4<u32> {
    let oldest = gains[0];
    for (var row = 1u; row < KEPT; row++) {
        gains[row - 1u] = gains[row];
    }
    gains[KEPT - 1u] = newest;
    return oldest;
}

// Takes the counts from the row above y to that row.
fn slide(slot: u32, x: i32, y: i32) {
    // The widest neighbourhood has 101 columns, so each of these fits its bytes.
    var gained = vec4(0u);
    var lost = vec4(0u);
    if SQUARE {
        gained = sum_along(slot, x, y + RANGE);
        if KEEPS_GAINS {
            lost = exchange_gains(gained);
        } else {
            lost = sum_along(slot, x, y - RANGE - 1);
        }
    } else {
        for (var column = 0u; column < COLUMNS; column++) {
            let reach = i32(rule[column]);
            gained += live_cells(slot, x - RANGE + i32(column), y + reach);
            lost += live_cells(slot, x - RANGE + i32(column), y - reach - 1);
        }
    }
    let pair = vec4(0x00ff00ffu);
    even_counts += (gained & pair) - (lost & pair);
    odd_counts += ((gained >> vec4(8u)) & pair) - ((lost >> vec4(8u)) & pair);
}

fn begin(slot: u32, x: i32, top: i32, turn: i32) {
    first_seen = top - RANGE;
    for (var y = first_seen - RANGE; y < top; y++) {
        slide(slot, x, y);
    }
}

// The top bit of each count that lies within an interval. Counts are below 2^15, so subtracting borrows only that.
fn are_within(counts: vec4<u32>, first: u32, last: u32) -> vec4<u32> {
    let top_bits = 0x80008000u;
    return ((counts | vec4(top_bits)) - first * 0x10001u) & (((last * 0x10001u) | top_bits) - counts) & vec4(top_bits);
}

// 1 in the byte of each cell whose count is in an interval.
fn are_in(interval: vec2<u32>) -> vec4<u32> {
    return (are_within(even_counts, interval.x, interval.y) >> vec4(15u))
        | (are_within(odd_counts, interval.x, interval.y) >> vec4(7u));
}

// The same for `count` intervals, which are listed from `start` on.
fn are_in_any(first: vec2<u32>, start: u32, count: u32) -> vec4<u32> {
    var flags = are_in(first);
    for (var index = start + 1u; index < start + count; index++) {
        flags |= are_in(vec2(rule[COLUMNS + 2u * index], rule[COLUMNS + 2u * index + 1u]));
    }
    return flags;
}

fn next_cells(states: vec4<u32>, lives: vec4<u32>, byte: u32) -> vec4<u32> {
    return live_or_decay(byte_at(states, byte), byte_at(lives, byte) != vec4(0u)) << vec4(8u * byte);
}

fn next_chunk(slot: u32, x: i32, y: i32) -> vec4<u32> {
    slide(slot, x, y);
    let states = present_chunk(slot, x, y);
    let lives = (are_in_any(FIRST_OF_BIRTHS, 0u, BIRTHS) & ~are_filled(states))
        | (are_in_any(FIRST_OF_SURVIVALS, BIRTHS, SURVIVALS) & are_live(states));
    if LAST_STATE == 1u {
        return lives;
    }
    return next_cells(states, lives, 0u) | next_cells(states, lives, 1u) | next_cells(states, lives, 2u)
        | next_cells(states, lives, 3u);
}
