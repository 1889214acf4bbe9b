// An awake tile's rows with their margins, and the logic on them. The prelude gives `KIND` and `next_pair`.

// 128 cells and a fifth word of 16 cells from each side, which closes them into a ring.
// The false join in the middle of that word spoils one cell each way a generation.
struct Row { cells: vec4<u32>, margin: u32 }
// Each cell of a word counted with its left and right neighbours.
struct Sum { ones: u32, twos: u32 }

const EDGE = KIND == EDGE_TILE;

// The slots of the 3x3 tiles around this one.
var<private> north: vec3<u32>;
var<private> level: vec3<u32>;
var<private> south: vec3<u32>;
// Only edge tiles use these.
var<private> ghost: u32;
var<private> own_cells: vec4<i32>;
var<private> own_columns: vec4<u32>;

fn add(a: u32, b: u32, c: u32) -> Sum {
    return Sum(a ^ b ^ c, (a & b) | ((a ^ b) & c));
}

fn awake_tiles() -> u32 {
    return atomicLoad(&queue.counts[now.side][KIND]);
}

// Makes the awake tile with this index the one that the other functions work on.
fn enter(index: u32) -> u32 {
    let slot = queue.slots[queue_place(KIND, index)];
    let around = links[slot].around;
    north = vec3(around[0], around[1], around[2]);
    level = vec3(around[3], slot, around[5]);
    south = vec3(around[6], around[7], around[8]);
    if EDGE {
        ghost = links[slot].ghost * GHOST_WORDS;
        own_cells = links[slot].cells;
        own_columns = span(own_cells.x, own_cells.z);
    }
    return slot;
}

fn tiles_at(y: i32) -> vec3<u32> {
    return select(select(level, south, y >= i32(SIDE)), north, y < 0);
}

fn load_row(y: i32) -> Row {
    let tiles = tiles_at(y);
    let within = u32(y) % SIDE;
    let margin = (cells_of(tiles.z, within).x & 0xffffu) | (cells_of(tiles.x, within).w & 0xffff0000u);
    let row = Row(cells_of(tiles.y, within), margin);
    if !EDGE {
        return row;
    }
    let at = ghost + (now.side * GHOST_ROWS + u32(y + i32(MARGIN))) * 5u;
    return Row(row.cells | vec4(ghosts[at], ghosts[at + 1u], ghosts[at + 2u], ghosts[at + 3u]), margin | ghosts[at + 4u]);
}

// The cells of row y that are on the grid.
fn on_grid(cells: vec4<u32>, y: i32) -> vec4<u32> {
    if !EDGE {
        return cells;
    }
    return select(vec4(0u), cells & own_columns, y >= own_cells.y && y < own_cells.w);
}

// Which of the 3x3 tiles around can see a change: `sides` has a bit for the west, the tile itself and the east.
fn watchers(sides: u32, y: i32, depth: i32) -> u32 {
    return sides * (8u | select(0u, 1u, y < depth) | select(0u, 64u, y >= i32(SIDE) - depth));
}

// Keeps the watchers awake for two passes, which brings both of their generations up to date.
fn stir(watching: u32) {
    stir_three(north, watching);
    stir_three(level, watching >> 3u);
    stir_three(south, watching >> 6u);
}

fn stir_three(tiles: vec3<u32>, watching: u32) {
    if (watching & 1u) != 0u { atomicStore(&status[tiles.x].awake, 2u); }
    if (watching & 2u) != 0u { atomicStore(&status[tiles.y].awake, 2u); }
    if (watching & 4u) != 0u { atomicStore(&status[tiles.z].awake, 2u); }
}
