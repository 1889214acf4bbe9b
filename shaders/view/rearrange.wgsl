// Moves the values of a sheet into one for another view, a word an invocation. `sheet.rs` defines the result.

struct Rearrangement { old_width: u32, width: u32, words: u32 }

@group(1) @binding(0) var<uniform> how: Rearrangement;
// For each new column and then each new row, the old one, or all bits set for none.
@group(1) @binding(1) var<storage, read> sources: array<u32>;
@group(1) @binding(2) var<storage, read> before: array<u32>;
@group(1) @binding(3) var<storage, read_write> after: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    let index = invocation_index(id);
    if index >= arrayLength(&after) { return; }
    let value = index / how.words;
    let source = vec2(sources[value % how.width], sources[how.width + value / how.width]);
    var word = 0u;
    if all(source != vec2(~0u)) { word = before[(source.y * how.old_width + source.x) * how.words + index % how.words]; }
    after[index] = word;
}
