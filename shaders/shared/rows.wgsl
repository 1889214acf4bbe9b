// What the step kernels share: finding an invocation's strip, loading its rows with their margins,
// and waking the tiles that can see a change. The prelude gives `KIND`, and `next_pair`, which takes
// four rows to the next generation of the middle two. Its `turn` counts the generations within a pass.

// 128 cells and a fifth word of 16 cells from each side, which closes them into a ring.
// The false join in the middle of that word spoils one cell each way a generation.
struct Row { cells: vec4<u32>, margin: u32 }
// Each cell of a word with its left and right neighbours, and their count. The compiler drops what a rule leaves unused.
struct Triple { west: u32, centre: u32, east: u32, ones: u32, twos: u32 }
// The rows of a tile that one invocation computes. `bottom` is the first row below them.
struct Strip { top: i32, bottom: i32 }

const EDGE = KIND == EDGE_TILE;

// The slots of the 3x3 tiles around this one, which is `level.y`.
var<private> north: vec3<u32>;
var<private> level: vec3<u32>;
var<private> south: vec3<u32>;
// Only edge tiles use these.
var<private> ghost: u32;
var<private> own_cells: vec4<i32>;
var<private> own_columns: vec4<u32>;
var<private> walls: vec4<i32>;

// The ones and the twos of a count.
fn add(a: u32, b: u32, c: u32) -> vec2<u32> {
    // A result that two gates share keeps the compiler from folding either into one of three inputs.
    return vec2(a ^ b ^ c, (a & b) | (select(a ^ b, a | b, TERNARY_GATES) & c));
}

fn has_strip(invocation: u32) -> bool {
    return (invocation >> now.strip_shifts[KIND]) < atomicLoad(&queue.lengths[now.list][KIND]);
}

// Makes an invocation's tile the one that the other functions work on.
fn enter_strip(invocation: u32) -> Strip {
    let shift = now.strip_shifts[KIND];
    let slot = queue.slots[queue_position(KIND, invocation >> shift)];
    let around = links[slot].around;
    north = vec3(around[0], around[1], around[2]);
    level = vec3(around[3], slot, around[5]);
    south = vec3(around[6], around[7], around[8]);
    if EDGE {
        ghost = links[slot].ghost;
        own_cells = links[slot].cells;
        own_columns = span(own_cells.x, own_cells.z);
        walls = links[slot].walls;
    }
    let rows = SIDE >> shift;
    let top = (invocation * rows) % SIDE;
    return Strip(i32(top), i32(top + rows));
}

fn tiles_at(y: i32) -> vec3<u32> {
    return select(select(level, south, y >= i32(SIDE)), north, y < 0);
}

// The fifth word of a row, from the first word of the tile to the east and the last of the tile to the west.
fn margin_word(east: u32, west: u32) -> u32 {
    return (east & 0xffffu) | (west & 0xffff0000u);
}

fn load_row(plane: u32, y: i32) -> Row {
    let tiles = tiles_at(y);
    let within = u32(y) % SIDE;
    let margin = margin_word(plane_of(tiles.z, plane, within).x, plane_of(tiles.x, plane, within).w);
    let row = Row(plane_of(tiles.y, plane, within), margin);
    if !EDGE {
        return row;
    }
    // A cell that comes both ways is the same in both, and cells off the grid are dead, so a union is right.
    let at = ghost + ((2u * plane + now.parity) * GHOST_ROWS + u32(y + i32(MARGIN))) * 5u;
    let cells = vec4(ghosts[at], ghosts[at + 1u], ghosts[at + 2u], ghosts[at + 3u]);
    return Row(row.cells | cells, row.margin | ghosts[at + 4u]);
}

// The columns of a row in which the walls of a closed grid let cells live.
fn columns_within_walls() -> Row {
    let east_and_west = vec4(i32(SIDE), -32, 0, 0);
    let beside = word_spans(walls.x - east_and_west, walls.z - east_and_west);
    return Row(span(walls.x, walls.z), margin_word(beside.x, beside.y));
}

fn is_within_walls(y: i32) -> bool {
    return y >= walls.y && y < walls.w;
}

// The cells of row y that are on the grid.
fn on_grid(cells: vec4<u32>, y: i32) -> vec4<u32> {
    if !EDGE {
        return cells;
    }
    return select(vec4(0u), cells & own_columns, y >= own_cells.y && y < own_cells.w);
}

// A bit for each of the 3x3 tiles that is within `reach` of a change. `changed` is the union of the
// changes in the rows from `top` to just above `bottom`.
fn watchers(changed: vec4<u32>, top: i32, bottom: i32, reach: i32) -> u32 {
    let west = (changed.x << u32(32 - reach)) != 0u;
    let east = (changed.w >> u32(32 - reach)) != 0u;
    let columns = u32(west) | select(2u, 0u, is_empty(changed)) | (u32(east) << 2u);
    let to_north = select(0u, columns, top < reach);
    let to_south = select(0u, columns, bottom > i32(SIDE) - reach);
    return to_north | (columns << 3u) | (to_south << 6u);
}

fn wake(watching: u32) {
    wake_three(north, watching);
    wake_three(level, watching >> 3u);
    wake_three(south, watching >> 6u);
}

fn wake_three(tiles: vec3<u32>, watching: u32) {
    if (watching & 1u) != 0u { atomicStore(&status[tiles.x].awake, AWAKE_PASSES); }
    if (watching & 2u) != 0u { atomicStore(&status[tiles.y].awake, AWAKE_PASSES); }
    if (watching & 4u) != 0u { atomicStore(&status[tiles.z].awake, AWAKE_PASSES); }
}
