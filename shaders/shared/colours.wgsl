// What the kernels that paint share. The prelude says whether the scheme MIXES, and the kernel gives `parent_colour`.

// Which of the 3x3 parts around an edge tile have their colours in its ghost. Unlike cells, colours
// cannot be taken from both the ghost and the neighbour and joined.
var<private> seamed: u32;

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
    // The ring has four lines at each distance: top, left, bottom and right. Cells beyond it make no difference.
    let is_beside = row == 1u;
    let distance = select(max(own_cells.y - 1 - y, y - own_cells.w), max(own_cells.x - 1 - x, x - own_cells.z), is_beside);
    let line = 4u * min(u32(distance), DEPTH - 1u) + select(row, column + 1u, is_beside);
    let place = line * RING_LINE + u32(select(x, y, is_beside) + i32(DEEPEST_RING));
    return select(direct, ghosts[ghost + RING_START + place], ((seamed >> (row * 3u + column)) & 1u) == 1u);
}

// The same as `Rgb::mean`, for the live cells of a 3x3 square.
fn mean_of(square: u32, x: i32, y: i32) -> u32 {
    var left = square;
    var red_blue = 0u;
    var green = 0u;
    for (var i = 0u; i < MOST_PARENTS; i++) {
        let parent = i32(firstTrailingBit(left | 256u));
        let down = i32(parent >= 3) + i32(parent >= 6);
        let colour = select(0u, parent_colour(x + parent - 3 * down - 1, y + down - 1), left != 0u);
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
