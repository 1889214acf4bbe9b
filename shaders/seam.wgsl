// Copies cells and colours from this page into the ghosts of tiles on any page.
// A tile whose ghost differs from that of two passes ago wakes up.

// `height` rows of `width` cells that land in one word each, or with no width, a line of colours.
struct Copy {
    source: u32,
    x: u32,
    y: u32,
    width: u32,
    height: u32,
    reader: u32,
    // The first ghost word on side 0.
    word: u32,
    // The first bit of each word; for colours, whether the line runs down.
    bit: u32,
}

@group(1) @binding(0) var<storage, read> copies: array<Copy>;
@group(1) @binding(1) var<storage, read_write> their_ghosts: array<atomic<u32>>;
@group(1) @binding(2) var<storage, read_write> their_status: array<Status>;

fn copy_cells(copy: Copy, line: u32) -> u32 {
    let cells = cells_of(copy.source, copy.y + line);
    let shift = copy.x % 32u;
    let bits = (word_of(cells, copy.x / 32u) >> shift) | (word_of(cells, copy.x / 32u + 1u) << 1u << (31u - shift));
    let word = copy.word + (now.side * GHOST_ROWS + line) * 5u;
    // Other copies own the other bits of the word.
    let changed = (atomicLoad(&their_ghosts[word]) ^ (bits << copy.bit)) & ((~0u >> (32u - copy.width)) << copy.bit);
    if changed != 0u {
        atomicXor(&their_ghosts[word], changed);
    }
    return changed;
}

fn copy_colour(copy: Copy, along: u32) -> u32 {
    let colour = colour_of(copy.source, copy.x + along * (1u - copy.bit), copy.y + along * copy.bit);
    return atomicExchange(&their_ghosts[copy.word + along], colour) ^ colour;
}

@compute @workgroup_size(JOB_GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if job_index(id) >= arrayLength(&copies) {
        return;
    }
    let copy = copies[job_index(id)];
    var changed = 0u;
    for (var i = 0u; i < copy.height; i++) {
        if copy.width > 0u {
            changed |= copy_cells(copy, i);
        } else if COLOURED {
            changed |= copy_colour(copy, i);
        }
    }
    if changed != 0u {
        atomicStore(&their_status[copy.reader].awake, 2u);
    }
}
