// For Larger than Life and HROT. The neighbourhood slides down the strip, as `engine/sliding.rs` describes.
//
// `rule` has the first and last count of each interval, then any weights of states, then the terms. A term is its
// weight, the index just past it, its parity, and its offsets, each a signed x and y of 16 bits. The prelude says
// where each list lies. The first intervals are also constants, because most rules have no others.

const COLUMNS = u32(2 * RANGE + 1);

// Counts take 16 bits or 32, so a word holds two or one. Part n has those of the cells in byte n of each such lane.
const LANE = 8u * PARTS;
const EACH_LANE = select(1u, 0x10001u, PARTS == 2u);
var<private> counts: array<vec4<u32>, PARTS>;
// With a stride of two rows, those of the row between.
var<private> other_counts: array<vec4<u32>, PARTS>;
// A square neighbourhood drops the row sums that it added earlier. A small one keeps them in registers, oldest first.
const KEEPS_GAINS = SQUARE && RANGE <= 7;
const KEPT = select(1u, COLUMNS, KEEPS_GAINS);
var<private> gains: array<vec4<u32>, KEPT>;
var<private> first_row: i32;
// Whether the odd generations' intervals apply, under a rule whose fates take turns.
var<private> is_odd: bool;

// 1 in the byte of each live cell.
fn are_live(states: vec4<u32>) -> vec4<u32> {
    return select(are_one(states), states, LAST_STATE == 1u);
}

fn weights_at(states: vec4<u32>, byte: u32) -> vec4<u32> {
    let at = STATE_WEIGHTS + byte_at(states, byte);
    return vec4(rule[at.x], rule[at.y], rule[at.z], rule[at.w]) << vec4(8u * byte);
}

// What each cell adds to a count, before the weight of its place.
fn values_of(states: vec4<u32>) -> vec4<u32> {
    if WEIGHS_STATES {
        return weights_at(states, 0u) | weights_at(states, 1u) | weights_at(states, 2u) | weights_at(states, 3u);
    }
    return are_live(states);
}

// Five texels side by side. Any 16 cells lie within so many.
struct Window { first: vec4<u32>, last: u32 }

// The 16 cells from x on, if the window begins with the texel that has x.
fn cells_in(window: Window, x: i32) -> vec4<u32> {
    let shift = 8u * u32(x & 3);
    // Shifting in two steps gives 0 where one of 32 bits would give the word itself.
    return (window.first >> vec4(shift)) | ((vec4(window.first.yzw, window.last) << vec4(1u)) << vec4(31u - shift));
}

// The cells from this far right of the chunk on, if that is within the range.
fn within_range(window: Window, across: i32) -> vec4<u32> {
    return select(vec4(0u), cells_in(window, across), abs(across) <= RANGE);
}

// For each cell of the chunk at x, the live ones of row y that are within the range. Rows that the strip
// cannot see count as empty.
fn sum_along(slot: u32, x: i32, y: i32) -> vec4<u32> {
    var window = Window(are_live(present_chunk(slot, x - i32(MARGIN), y)), 0u);
    var sum = vec4(0u);
    for (var across = -i32(MARGIN); across <= RANGE; across += 4) {
        window.last = are_live(vec4(present_word(slot, x + across + 16, y))).x;
        sum += within_range(window, across) + within_range(window, across + 1) + within_range(window, across + 2)
            + within_range(window, across + 3);
        window.first = vec4(window.first.yzw, window.last);
    }
    return select(sum, vec4(0u), y < first_row - RANGE);
}

fn exchange_gains(newest: vec4<u32>) -> vec4<u32> {
    let oldest = gains[0];
    for (var row = 1u; row < KEPT; row++) {
        gains[row - 1u] = gains[row];
    }
    gains[KEPT - 1u] = newest;
    return oldest;
}

// A lane may borrow from its neighbour on the way, but the bias leaves none negative in the end.
fn add(cells: vec4<u32>, weight: u32) {
    for (var part = 0u; part < PARTS; part++) {
        counts[part] += ((cells >> vec4(8u * part)) & vec4(0xffu * EACH_LANE)) * weight;
    }
}

fn slide_square(slot: u32, x: i32, y: i32) {
    let gained = sum_along(slot, x, y + RANGE);
    add(gained, 1u);
    if KEEPS_GAINS {
        add(exchange_gains(gained), ~0u);
    } else {
        add(sum_along(slot, x, y - RANGE - 1), ~0u);
    }
}

fn slide(slot: u32, x: i32, y: i32) {
    if STRIDE == 2 {
        let between = counts;
        counts = other_counts;
        other_counts = between;
    }
    if !LONG {
        add_terms(slot, x, y, select(CHANGE, WHOLE, y < first_row + STRIDE));
        return;
    }
    for (var part = 0u; part < PARTS; part++) {
        let at = gains_at(slot, x, y, part);
        counts[part] += vec4(gain(at), gain(at + 1u), gain(at + 2u), gain(at + 3u));
    }
}

// Where a part of a chunk's counts is in `gains_by_cell`.
fn gains_at(slot: u32, x: i32, y: i32, part: u32) -> u32 {
    return (slot * SIDE + u32(y)) * SIDE + u32(x) + 4u * part;
}

fn gain(at: u32) -> u32 {
    return atomicLoad(&gains_by_cell[at]);
}

fn add_terms(slot: u32, x: i32, y: i32, terms: vec2<u32>) {
    for (var term = terms.x; term < terms.y; term = rule[term + 1u]) {
        var sum = vec4(0u);
        let end = rule[term + 1u];
        for (var index = term + 3u; index < end; index++) {
            let offset = i32(rule[index]);
            let at = vec2(x + ((offset << 16u) >> 16u), y + (offset >> 16u));
            let window = Window(present_chunk(slot, at.x, at.y), present_word(slot, at.x + 16, at.y));
            sum += values_of(cells_in(window, at.x));
        }
        if TRIANGULAR {
            sum &= vec4(0x00ff00ffu << (8u * ((u32(y) + rule[term + 2u]) & 1u)));
        }
        add(sum, rule[term]);
    }
}

// Steps four cells as in Generations. `lives` says where the counts allow a live one.
fn live_or_decay(states: vec4<u32>, lives: vec4<bool>) -> vec4<u32> {
    let older = select(states + 1u, vec4(0u), (states == vec4(0u)) | (states == vec4(LAST_STATE)));
    return select(older, vec4(1u), lives & (states <= vec4(1u)));
}

fn begin(slot: u32, x: i32, top: i32, turn: i32) {
    first_row = top;
    is_odd = ALTERNATES && turn == 1;
    for (var part = 0u; part < PARTS; part++) {
        counts[part] = vec4(BIAS * EACH_LANE);
    }
    other_counts = counts;
    for (var y = top - 2 * RANGE; SQUARE && y < top; y++) {
        slide_square(slot, x, y);
    }
    for (var y = 0; LONG && y < top; y++) {
        slide(slot, x, y);
    }
}

// 1 in the byte of each cell whose count is in an interval. No count has its lane's top bit, so subtracting borrows
// only that.
fn are_in(interval: vec2<u32>) -> vec4<u32> {
    let top_bits = vec4(EACH_LANE << (LANE - 1u));
    var flags = vec4(0u);
    for (var part = 0u; part < PARTS; part++) {
        let from_first = (counts[part] | top_bits) - interval.x * EACH_LANE;
        let to_last = (vec4(interval.y * EACH_LANE) | top_bits) - counts[part];
        flags |= (from_first & to_last & top_bits) >> vec4(LANE - 1u - 8u * part);
    }
    return flags;
}

// The same for a list: its first interval, and where in `rule` the others begin and end.
fn are_in_any(list: vec4<u32>) -> vec4<u32> {
    var flags = are_in(list.xy);
    for (var index = list.z; index < list.w; index += 2u) {
        flags |= are_in(vec2(rule[index], rule[index + 1u]));
    }
    return flags;
}

fn next_cells(states: vec4<u32>, lives: vec4<u32>, byte: u32) -> vec4<u32> {
    return live_or_decay(byte_at(states, byte), byte_at(lives, byte) != vec4(0u)) << vec4(8u * byte);
}

fn next_chunk(slot: u32, x: i32, y: i32) -> vec4<u32> {
    if SQUARE {
        slide_square(slot, x, y);
    } else {
        slide(slot, x, y);
    }
    let states = present_chunk(slot, x, y);
    let lives = (are_in_any(select(BIRTHS_0, BIRTHS_1, is_odd)) & ~are_filled(states))
        | (are_in_any(select(SURVIVALS_0, SURVIVALS_1, is_odd)) & are_live(states));
    if LAST_STATE == 1u {
        return lives;
    }
    return next_cells(states, lives, 0u) | next_cells(states, lives, 1u) | next_cells(states, lives, 2u)
        | next_cells(states, lives, 3u);
}
