// The step under a `RuleTree`. `rule` has the entries of the tree, and the prelude's `descend_all` asks the cells in
// the tree's order.

// A chunk, and the same moved by a cell each way.
struct Row { west: vec4<u32>, centre: vec4<u32>, east: vec4<u32> }

var<private> above: Row;
var<private> middle: Row;
var<private> below: Row;

fn load_row(slot: u32, x: i32, y: i32) -> Row {
    let chunk = present_chunk(slot, x, y);
    let before = vec4(present_word(slot, x - 4, y), chunk.xyz);
    let after = vec4(chunk.yzw, present_word(slot, x + 16, y));
    return Row((chunk << vec4(8u)) | (before >> vec4(24u)), chunk, (chunk >> vec4(8u)) | (after << vec4(24u)));
}

// The chunk that lies towards one place of the 3x3 square.
fn towards(place: u32) -> vec4<u32> {
    switch place {
        case 0u: { return above.west; }
        case 1u: { return above.centre; }
        case 2u: { return above.east; }
        case 3u: { return middle.west; }
        case 4u: { return middle.centre; }
        case 5u: { return middle.east; }
        case 6u: { return below.west; }
        case 7u: { return below.centre; }
        default: { return below.east; }
    }
}

fn descend(nodes: vec4<u32>, place: u32, byte: u32) -> vec4<u32> {
    let entries = nodes + byte_at(towards(place), byte);
    return vec4(rule[entries.x], rule[entries.y], rule[entries.z], rule[entries.w]);
}

fn next_cells(byte: u32) -> vec4<u32> {
    return descend_all(vec4(ROOT), byte);
}

fn begin(slot: u32, x: i32, top: i32, table: i32) {
    middle = load_row(slot, x, top - 1);
    below = load_row(slot, x, top);
}

fn next_chunk(slot: u32, x: i32, y: i32) -> vec4<u32> {
    above = middle;
    middle = below;
    below = load_row(slot, x, y + 1);
    return next_cells(0u) | (next_cells(1u) << vec4(8u)) | (next_cells(2u) << vec4(16u)) | (next_cells(3u) << vec4(24u));
}
