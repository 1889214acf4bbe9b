// This is for a `RuleTree`. `rule` has the entries of the tree, and the prelude's `descend_all` asks the cells in the
// tree's order.

fn descend(nodes: vec4<u32>, place: u32, byte: u32) -> vec4<u32> {
    let entries = nodes + byte_at(towards(place), byte);
    return vec4(rule[entries.x], rule[entries.y], rule[entries.z], rule[entries.w]);
}

fn next_cells(byte: u32) -> vec4<u32> {
    return descend_all(vec4(ROOT), byte);
}
