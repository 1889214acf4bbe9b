// Lists the tiles that this pass must compute, and sizes the dispatches that will.

struct Dispatch { x: atomic<u32>, y: u32, z: u32 }
struct Dispatches { step: Dispatch, paint: Dispatch }

// By side, then by kind.
@group(1) @binding(0) var<storage, read_write> dispatches: array<array<Dispatches, 2>, 2>;

@compute @workgroup_size(JOB_GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = job_index(id);
    // The next pass counts on the other side.
    if slot < 2u {
        atomicStore(&queue.counts[1u - now.side][slot], 0u);
        atomicStore(&dispatches[1u - now.side][slot].step.x, 0u);
        atomicStore(&dispatches[1u - now.side][slot].paint.x, 0u);
    }
    if slot >= arrayLength(&status) {
        return;
    }
    let awake = max(atomicLoad(&status[slot].awake), 2u * now.rouse);
    if awake == 0u || links[slot].around[4] == 0u {
        return;
    }
    atomicStore(&status[slot].awake, awake - 1u);
    atomicStore(&status[slot].reports[1u - now.side], 0u);
    atomicAdd(&status[slot].version, 1u);

    let kind = links[slot].kind;
    let index = atomicAdd(&queue.counts[now.side][kind], 1u);
    queue.slots[queue_place(kind, index)] = slot;
    atomicMax(&dispatches[now.side][kind].step.x, index / now.tiles_per_group + 1u);
    atomicMax(&dispatches[now.side][kind].paint.x, index + 1u);
}
