// Colours the cells that are born in the awake tiles in one generation, a row an invocation.
// A birth writes a dead cell and reads live ones, so one plane of colours is updated in place.

fn sum_at(row: Row, word: u32) -> Sum {
    let west = vec4(row.margin, row.cells.xyz)[word];
    let east = vec4(row.cells.yzw, row.margin)[word];
    return add((row.cells[word] << 1u) | (west >> 31u), (row.cells[word] >> 1u) | (east << 31u), row.cells[word]);
}

fn next_word(above: Row, row: Row, below: Row, word: u32) -> u32 {
    return next_pair(sum_at(above, word), sum_at(row, word), sum_at(below, word), Sum(), row.cells[word], 0u).x;
}

// The cells in columns x - 1 to x + 1 of a row.
fn three_at(row: Row, x: u32) -> u32 {
    let word = (x + 31u) / 32u;
    let bit = (x + 31u) % 32u;
    let low = select(word_of(row.cells, word - 1u), row.margin, word == 0u);
    let high = select(word_of(row.cells, word), row.margin, word == 4u);
    return ((low >> bit) | (high << 1u << (31u - bit))) & 7u;
}

// The colour of a cell of the tile, or of the ring around it.
fn colour_at(x: i32, y: i32, seamed: u32) -> u32 {
    let tiles = tiles_at(y);
    let slot = select(select(tiles.y, tiles.z, x >= i32(SIDE)), tiles.x, x < 0);
    let direct = colour_of(slot, u32(x) % SIDE, u32(y) % SIDE);
    if !EDGE {
        return direct;
    }
    let column = u32(x >= own_cells.x) + u32(x >= own_cells.z);
    let row = u32(y >= own_cells.y) + u32(y >= own_cells.w);
    // The ring is kept as four lines: top, left, bottom and right.
    let along = select(row * RING_LINE + u32(x + 1), (column + 1u) * RING_LINE + u32(y + 1), row == 1u);
    return select(direct, ghosts[ghost + RING_START + along], ((seamed >> (row * 3u + column)) & 1u) == 1u);
}

// The same as `Rgb::mean`, for the live cells of a 3x3 square.
fn mean_of(square: u32, x: i32, y: i32, seamed: u32) -> u32 {
    var left = square;
    var red_blue = 0u;
    var green = 0u;
    for (var i = 0u; i < MOST_PARENTS; i++) {
        let parent = i32(firstTrailingBit(left | 256u));
        let down = i32(parent >= 3) + i32(parent >= 6);
        let colour = select(0u, colour_at(x + parent - 3 * down - 1, y + down - 1, seamed), left != 0u);
        red_blue += colour & 0xff00ffu;
        green += colour & 0xff00u;
        left &= left - 1u;
    }
    let sums = vec3(red_blue & 0xffffu, green >> 8u, red_blue >> 16u);
    // Multiplying by a reciprocal is exact for sums this small, and much faster than dividing.
    let parents = select(countOneBits(square), MOST_PARENTS, ALWAYS_MOST_PARENTS);
    let floor = (sums * (0xffffu / max(parents, 1u) + 1u)) >> vec3(16u);
    let mean = floor + vec3<u32>(2u * (sums - floor * parents) + floor % 2u > vec3(parents));
    return mean.x | (mean.y << 8u) | (mean.z << 16u);
}

@compute @workgroup_size(SIDE)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) row_index: u32) {
    let slot = enter(group.x);
    let seamed = links[slot].seamed;
    let y = i32(row_index);
    let above = load_row(y - 1);
    let row = load_row(y);
    let below = load_row(y + 1);
    let next = vec4(
        next_word(above, row, below, 0u),
        next_word(above, row, below, 1u),
        next_word(above, row, below, 2u),
        next_word(above, row, below, 3u),
    );

    var births = on_grid(next & ~row.cells, y);
    var sides = 0u;
    while !is_empty(births) {
        let x = first_cell(births);
        births = without(births, x);
        var colour = now.born;
        if MIXES {
            let square = three_at(above, x) | (three_at(row, x) << 3u) | (three_at(below, x) << 6u);
            colour = mean_of(square, i32(x), y, seamed);
        }
        // A cell that is born again in the colour that it last had changes nothing.
        if SHIFTS || colour != colour_of(slot, x, row_index) {
            set_colour(slot, x, row_index, colour);
            sides |= u32(x == 0u) | 2u | (u32(x == SIDE - 1u) << 2u);
        }
    }
    stir(watchers(sides, y, 1));
}
