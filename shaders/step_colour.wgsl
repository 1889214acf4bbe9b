// Advances the listed tiles of a coloured world by DEPTH generations. A workgroup takes a band of ROWS rows, with its
// margin, into its own memory. In each generation a lane steps one word and lists its births, and then the lanes take a
// birth each, so that none waits for a crowded row.
//
// Other groups read this band's old colours as their margin, so the new ones go to another plane.

@group(2) @binding(0) var next_colours: texture_storage_2d<r32uint, write>;

const PADDED_ROWS = ROWS + 2u * DEPTH;
const PADDED_WIDTH = SIDE + 2u * DEPTH;
// The cells of a `Row`, which has five words.
const RING = 160u;
// It fills what is left of 32 KiB. A lane paints any further births by itself.
const MOST_LISTED = 704u;

// They go by the parity of the generation.
var<workgroup> words: array<array<u32, 5u * PADDED_ROWS>, 2>;
var<workgroup> band_colours: array<u32, PADDED_WIDTH * PADDED_ROWS>;
// Each is its row times RING, plus its place in the row.
var<workgroup> births: array<u32, MOST_LISTED>;
var<workgroup> birth_counts: array<atomic<u32>, DEPTH>;
var<workgroup> watching: atomic<u32>;
var<workgroup> has_band: u32;

// The tile's row that is the first of the margin.
var<private> first_row: i32;

fn column_of(place: u32) -> i32 {
    return i32(place) - select(0, i32(RING), place >= SIDE + MARGIN);
}

fn colour_index(x: i32, y: i32) -> i32 {
    return (y - first_row) * i32(PADDED_WIDTH) + x + i32(DEPTH);
}

fn parent_colour(x: i32, y: i32) -> u32 {
    return band_colours[colour_index(x, y)];
}

fn word_in(row: Row, word: u32) -> u32 {
    return select(word_of(row.cells, word), row.margin, word == 4u);
}

// The cells of a word that are at most `reach` from the band.
fn within_reach(row: u32, word: u32, reach: u32) -> u32 {
    let columns = select(~0u, ~(~0u << reach) | ~(~0u >> reach), word == 4u);
    return select(0u, columns, row + reach >= DEPTH && row < DEPTH + ROWS + reach);
}

fn triple_at(parity: u32, row: u32, word: u32) -> Triple {
    let cells = words[parity][5u * row + word];
    let west = (cells << 1u) | (words[parity][5u * row + (word + 4u) % 5u] >> 31u);
    let east = (cells >> 1u) | (words[parity][5u * row + (word + 1u) % 5u] << 31u);
    let sum = add(west, east, cells);
    return Triple(west, cells, east, sum.x, sum.y);
}

fn next_word(generation: u32, row: u32, word: u32) -> u32 {
    let parity = generation % 2u;
    let below = triple_at(parity, row + 1u, word);
    return next_pair(i32(parity), triple_at(parity, row - 1u, word), triple_at(parity, row, word), below, below).x;
}

// The cell at a place of a row, with those left and right of it.
fn three_at(parity: u32, row: u32, place: u32) -> u32 {
    let west = (place + RING - 1u) % RING;
    let low = words[parity][5u * row + west / 32u];
    let high = words[parity][5u * row + (west / 32u + 1u) % 5u];
    return ((low >> (west % 32u)) | ((high << 1u) << (31u - west % 32u))) & 7u;
}

// A birth writes a dead cell and reads live ones, so the order of births makes no difference.
fn paint(generation: u32, birth: u32) {
    let row = birth / RING;
    let place = birth % RING;
    let x = column_of(place);
    let y = first_row + i32(row);
    var colour = now.born[generation / 4u][generation % 4u];
    if MIXES {
        let parity = generation % 2u;
        let above = three_at(parity, row - 1u, place);
        let square = above | (three_at(parity, row, place) << 3u) | (three_at(parity, row + 1u, place) << 6u);
        colour = mean_of(square & NEIGHBOURS, x, y);
    }
    band_colours[colour_index(x, y)] = colour;
}

fn list_births(generation: u32, lane: u32, born: u32) {
    if born == 0u { return; }
    var position = atomicAdd(&birth_counts[generation], countOneBits(born));
    for (var left = born; left != 0u; left &= left - 1u) {
        let birth = 32u * lane + firstTrailingBit(left);
        if position < MOST_LISTED { births[position] = birth; } else { paint(generation, birth); }
        position++;
    }
}

fn load_colours(cells: u32, word: u32, y: i32) {
    for (var left = cells; left != 0u; left &= left - 1u) {
        let x = column_of(32u * word + firstTrailingBit(left));
        band_colours[colour_index(x, y)] = colour_at(x, y);
    }
}

// Gives those of the cells that were born again whose colour is another now.
fn store_colours(cells: u32, reborn: u32, word: u32, y: i32) -> u32 {
    var recoloured = 0u;
    for (var left = cells; left != 0u; left &= left - 1u) {
        let bit = firstTrailingBit(left);
        let x = 32u * word + bit;
        let colour = band_colours[colour_index(i32(x), y)];
        textureStore(next_colours, colour_texel(level.y, x, u32(y)), vec4(colour));
        if ((reborn >> bit) & 1u) == 1u && (now.hue_moves == 1u || colour != colour_of(level.y, x, u32(y))) {
            recoloured |= 1u << bit;
        }
    }
    return recoloured;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    count_dispatch(id);
    let band = invocation_index(id) / WORKGROUP;
    if lane == 0u {
        has_band = u32(has_strip(band));
        atomicStore(&watching, 0u);
    }
    if lane < DEPTH { atomicStore(&birth_counts[lane], 0u); }
    if workgroupUniformLoad(&has_band) == 0u { return; }

    first_row = enter_strip(band).top - i32(DEPTH);
    let row = lane / 5u;
    let word = lane % 5u;
    let y = first_row + i32(row);
    let has_word = row < PADDED_ROWS;
    let own = within_reach(row, word, 0u) & word_in(Row(on_grid(vec4(~0u), y), 0u), word);
    // Only parents need colours in the margin.
    let coloured = select(own, ~0u, MIXES);
    var allowed = ~0u;
    if EDGE {
        seamed = links[level.y].seamed;
        allowed = select(0u, word_in(columns_within_walls(), word), is_within_walls(y));
    }

    var cells = 0u;
    if has_word {
        cells = word_in(load_row(0u, y), word) & within_reach(row, word, DEPTH);
        words[0][lane] = cells;
        load_colours(cells & coloured, word, y);
    }
    let first_cells = cells;
    var ever_born = 0u;
    workgroupBarrier();

    for (var generation = 0u; generation < DEPTH; generation++) {
        let needed = within_reach(row, word, DEPTH - 1u - generation) & allowed;
        var next = 0u;
        if needed != 0u { next = next_word(generation, row, word) & needed; }
        if has_word { words[1u - generation % 2u][lane] = next; }
        list_births(generation, lane, next & ~cells & coloured);
        ever_born |= next & ~cells;
        cells = next;
        workgroupBarrier();
        let listed = min(atomicLoad(&birth_counts[generation]), MOST_LISTED);
        for (var position = lane; position < listed; position += WORKGROUP) {
            paint(generation, births[position]);
        }
        workgroupBarrier();
    }

    if word == 0u && within_reach(row, word, 0u) != 0u {
        let last = &words[DEPTH % 2u];
        let whole = vec4((*last)[lane], (*last)[lane + 1u], (*last)[lane + 2u], (*last)[lane + 3u]);
        set_plane(level.y, 0u, u32(y), on_grid(whole, y));
    }
    let changed = ((cells ^ first_cells) & own) | store_colours(cells & own, ever_born & first_cells, word, y);
    if changed != 0u {
        let in_row = select(vec4(0u), vec4(changed), vec4(word) == vec4(0u, 1u, 2u, 3u));
        atomicOr(&watching, watchers(in_row, y, y + 1, i32(DEPTH)));
    }
    workgroupBarrier();
    if lane == 0u { wake(atomicLoad(&watching)); }
}
