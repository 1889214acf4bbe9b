// Lists the tiles that the next passes will compute, and sizes the dispatches that will.

struct Dispatch { x: atomic<u32>, y: atomic<u32>, z: u32 }

// They go by list, then by kind.
@group(2) @binding(0) var<storage, read_write> dispatches: array<array<Dispatch, 2>, 2>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    let slot = invocation_index(id);
    // There are two lists, so that this dispatch can empty the one that the next will fill.
    if slot < 2u {
        let kind = slot;
        atomicStore(&queue.lengths[1u - now.list][kind], 0u);
        // Even an empty list gets one group, so that its dispatch is counted.
        atomicStore(&dispatches[1u - now.list][kind].x, 1u);
        atomicStore(&dispatches[1u - now.list][kind].y, 1u);
    }
    if slot >= arrayLength(&status) {
        return;
    }
    let awake = max(atomicLoad(&status[slot].awake), AWAKE_PASSES * now.wakes_all);
    if (awake == 0u && now.lists_all == 0u) || !is_in_use(slot) {
        return;
    }
    // Steps only ever raise this, so a change in any of the listed passes is still seen by the next list.
    atomicStore(&status[slot].awake, awake - min(awake, now.listed_passes));
    status[slot].version++;
    atomicAdd(&queue.tile_generations, now.listed_generations);

    let kind = links[slot].kind;
    let index = atomicAdd(&queue.lengths[now.list][kind], 1u);
    queue.slots[queue_position(kind, index)] = slot;
    let last_group = (((index + 1u) << now.strip_shifts[kind]) - 1u) / now.group_strips;
    atomicMax(&dispatches[now.list][kind].x, min(last_group + 1u, GROUPS_ACROSS));
    atomicMax(&dispatches[now.list][kind].y, last_group / GROUPS_ACROSS + 1u);
}
