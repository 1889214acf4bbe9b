// Rows of 128 cells, with cell x in bit x % 32 of word x / 32.

const WORD_STARTS = vec4(0, 32, 64, 96);

fn is_empty(cells: vec4<u32>) -> bool {
    return (cells.x | cells.y | cells.z | cells.w) == 0u;
}

fn count(cells: vec4<u32>) -> u32 {
    let counts = countOneBits(cells);
    return counts.x + counts.y + counts.z + counts.w;
}

// Selecting keeps a row in registers, where indexing would put it in memory.
fn word_of(cells: vec4<u32>, word: u32) -> u32 {
    let pair = select(cells.xy, cells.zw, word >= 2u);
    return select(pair.x, pair.y, (word & 1u) == 1u);
}

// The column of the leftmost live cell of a row that has one.
fn first_cell(cells: vec4<u32>) -> u32 {
    let word = select(select(3u, 2u, cells.z != 0u), select(1u, 0u, cells.x != 0u), (cells.x | cells.y) != 0u);
    return word * 32u + firstTrailingBit(word_of(cells, word));
}

fn only(x: u32) -> vec4<u32> {
    return select(vec4(0u), vec4(1u << (x % 32u)), vec4(x / 32u) == vec4(0u, 1u, 2u, 3u));
}

fn without(cells: vec4<u32>, x: u32) -> vec4<u32> {
    return cells ^ only(x);
}

// In each word, the bits from `start` up to `end`.
fn word_spans(start: vec4<i32>, end: vec4<i32>) -> vec4<u32> {
    return bits_from(start) & ~bits_from(end);
}

fn bits_from(start: vec4<i32>) -> vec4<u32> {
    return select(vec4(~0u) << vec4<u32>(clamp(start, vec4(0), vec4(31))), vec4(0u), start > vec4(31));
}

fn span(start: i32, end: i32) -> vec4<u32> {
    return word_spans(start - WORD_STARTS, end - WORD_STARTS);
}
