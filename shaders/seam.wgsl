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
}

@group(1) @binding(0) var<storage, read> copies: array<SeamCopy>;

fn copy_cells(copy: SeamCopy, line: u32) -> u32 {
    let cells = cells_of(copy.source, copy.y + line);
    let shift = copy.x % 32u;
    // Two shifts, because one by 32 would do nothing.
    let from_next_word = (word_of(cells, copy.x / 32u + 1u) << 1u) << (31u - shift);
    let bits = (word_of(cells, copy.x / 32u) >> shift) | from_next_word;
    let word = copy.word + (now.parity * GHOST_ROWS + line) * 5u;
    // Other copies own the other bits of the word.
    let changed = (atomicLoad(&ghosts[word]) ^ (bits << copy.bit)) & ((~0u >> (32u - copy.width)) << copy.bit);
    if changed != 0u {
        atomicXor(&ghosts[word], changed);
    }
    return changed;
}

fn copy_colour(copy: SeamCopy, along: u32) -> u32 {
    let colour = colour_of(copy.source, copy.x + along * (1u - copy.bit), copy.y + along * copy.bit);
    return atomicExchange(&ghosts[copy.word + along], colour) ^ colour;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if invocation_index(id) >= arrayLength(&copies) {
        return;
    }
    let copy = copies[invocation_index(id)];
    var changed = 0u;
    for (var i = 0u; i < copy.height; i++) {
        if copy.width > 0u {
            changed |= copy_cells(copy, i);
        } else if COLOURED {
            changed |= copy_colour(copy, i);
        }
    }
    if changed != 0u {
        atomicStore(&status[copy.reader].awake, AWAKE_PASSES);
    }
}
