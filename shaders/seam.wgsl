// Copies cells and colours into ghosts. The textures may be those of another page than the buffers.
// A tile whose ghost differs from that of two passes ago wakes up.

struct SeamCopy {
    source: u32,
    x: u32,
    y: u32,
    width: u32,
    height: u32,
    reader: u32,
    word: u32,
    bit: u32,
    isometry: u32,
}

@group(2) @binding(0) var<storage, read> copies: array<SeamCopy>;

// The cell of the source that shows so far across and down from the first.
fn source_cell(copy: SeamCopy, across: u32, down: u32) -> vec2<u32> {
    let flags = (vec3(copy.isometry) & vec3(1u, 2u, 4u)) != vec3(0u);
    let way = select(vec2(across, down), vec2(down, across), flags.x);
    let first = vec2(copy.x, copy.y);
    return select(first + way, first - way, flags.yz);
}

fn is_set(slot: u32, plane: u32, cell: vec2<u32>) -> bool {
    return ((word_of(plane_of(slot, plane, cell.y), cell.x / 32u) >> (cell.x % 32u)) & 1u) == 1u;
}

// The cells of a line, from the lowest bit. The bits past its width may hold anything.
fn line_of(copy: SeamCopy, plane: u32, line: u32) -> u32 {
    if copy.isometry != 0u {
        var bits = 0u;
        for (var i = 0u; i < copy.width; i++) {
            bits |= u32(is_set(copy.source, plane, source_cell(copy, i, line))) << i;
        }
        return bits;
    }
    let cells = plane_of(copy.source, plane, copy.y + line);
    let shift = copy.x % 32u;
    // Two shifts, because one by 32 would do nothing.
    let from_next_word = (word_of(cells, copy.x / 32u + 1u) << 1u) << (31u - shift);
    return (word_of(cells, copy.x / 32u) >> shift) | from_next_word;
}

fn copy_cells(copy: SeamCopy, plane: u32, line: u32) -> u32 {
    let bits = line_of(copy, plane, line);
    let word = copy.word + ((2u * plane + now.parity) * GHOST_ROWS + line) * 5u;
    // Other copies own the other bits of the word.
    let changed = (atomicLoad(&ghosts[word]) ^ (bits << copy.bit)) & ((~0u >> (32u - copy.width)) << copy.bit);
    if changed != 0u {
        atomicXor(&ghosts[word], changed);
    }
    return changed;
}

fn copy_colour(copy: SeamCopy, along: u32) -> u32 {
    let cell = source_cell(copy, along * (1u - copy.bit), along * copy.bit);
    var colour = colour_of(copy.source, cell.x, cell.y);
    // Deep passes take turns at two planes, in which dead cells have different colours left over.
    if now.depth > 1u && !is_set(copy.source, 0u, cell) { colour = 0u; }
    return atomicExchange(&ghosts[copy.word + along], colour) ^ colour;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    if invocation_index(id) >= arrayLength(&copies) {
        return;
    }
    let copy = copies[invocation_index(id)];
    var changed = 0u;
    for (var i = 0u; i < copy.height; i++) {
        if copy.width > 0u {
            for (var plane = 0u; plane < PLANES; plane++) {
                changed |= copy_cells(copy, plane, i);
            }
        } else if COLOURED {
            changed |= copy_colour(copy, i);
        }
    }
    if changed != 0u {
        atomicStore(&status[copy.reader].awake, AWAKE_PASSES);
    }
}
