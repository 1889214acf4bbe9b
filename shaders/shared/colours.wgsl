// Colours the cells that are born in one generation. The prelude says whether the scheme MIXES.
// A birth writes a dead cell and reads live ones, so one plane of colours is updated in place.

// Which of the 3x3 parts around an edge tile have their colours in its ghost. Unlike cells, colours
// cannot be taken from both the ghost and the neighbour and joined.
var<private> seamed: u32;

// The cells in columns x - 1 to x + 1 of a row.
fn three_at(row: Row, x: u32) -> u32 {
    let word = (x + 31u) / 32u;
    let bit = (x + 31u) % 32u;
    let low = select(word_of(row.cells, word - 1u), row.margin, word == 0u);
    let high = select(word_of(row.cells, word), row.margin, word == 4u);
    return ((low >> bit) | ((high << 1u) << (31u - bit))) & 7u;
}

// The colour of a cell of the tile, or of the ring around it.
fn colour_at(x: i32, y: i32) -> u32 {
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
fn mean_of(square: u32, x: i32, y: i32) -> u32 {
    var left = square;
    var red_blue = 0u;
    var green = 0u;
    for (var i = 0u; i < MOST_PARENTS; i++) {
        let parent = i32(firstTrailingBit(left | 256u));
        let down = i32(parent >= 3) + i32(parent >= 6);
        let colour = select(0u, colour_at(x + parent - 3 * down - 1, y + down - 1), left != 0u);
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

// Paints the births in row y, whose cells will be `next`. Gives the cells whose colour has changed.
fn paint_row(above: Row, row: Row, below: Row, next: vec4<u32>, y: i32) -> vec4<u32> {
    var births = on_grid(next & ~row.cells, y);
    var changed = births;
    while !is_empty(births) {
        let x = first_cell(births);
        births = without(births, x);
        var colour = now.born;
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
