// A row's 160 cells, interleaved in five words in turn, so that the cells left and right of a word are other
// words. Only the step from the last word round to the first moves bits.
//
// Cell x is in word x mod 5, at bit (x - x mod 5) mod 32. No two cells share that place, because 5 and 32
// have no common factor, and interleaving takes only masks and a rotation.

alias InterleavedRow = array<u32, 5>;

fn rotate_left(cells: u32, by: u32) -> u32 {
    let low = cells << (by % 32u);
    let high = cells >> ((64u - by) % 32u);
    // Mesa's compiler for NVIDIA finds no rotation, but it can shift and add in one instruction.
    return select(low | high, low + high, TERNARY_GATES && by % 32u != 0u);
}

// The bits of a plain word whose cells go to an interleaved one.
fn share(plain: u32, interleaved: u32) -> u32 {
    return 0x42108421u << ((interleaved + 3u * plain) % 5u);
}

fn interleaved_word(row: Row, word: u32) -> u32 {
    let cells = (row.cells.x & share(0u, word)) | (row.cells.y & share(1u, word)) | (row.cells.z & share(2u, word))
        | (row.cells.w & share(3u, word)) | (row.margin & share(4u, word));
    return rotate_left(cells, 32u - word);
}

fn interleave(row: Row) -> InterleavedRow {
    return InterleavedRow(interleaved_word(row, 0u), interleaved_word(row, 1u), interleaved_word(row, 2u), interleaved_word(row, 3u), interleaved_word(row, 4u));
}

fn plain_part(cells: u32, word: u32) -> vec4<u32> {
    return vec4(rotate_left(cells, word)) & vec4(share(0u, word), share(1u, word), share(2u, word), share(3u, word));
}

// The tile's own cells.
fn deinterleave(ring: InterleavedRow) -> vec4<u32> {
    return plain_part(ring[0], 0u) | plain_part(ring[1], 1u) | plain_part(ring[2], 2u) | plain_part(ring[3], 3u)
        | plain_part(ring[4], 4u);
}
