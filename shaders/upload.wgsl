// Replaces tiles with blocks from the host, a row an invocation.

struct Job { slot: u32, report: u32 }

@group(1) @binding(0) var<storage, read> jobs: array<Job>;
// For each job, its rows and then any colours.
@group(1) @binding(1) var<storage, read> blocks: array<u32>;

@compute @workgroup_size(JOB_GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = job_index(id) / SIDE;
    if index >= arrayLength(&jobs) {
        return;
    }
    let job = jobs[index];
    let y = id.x % SIDE;
    let at = index * BLOCK_WORDS + y * 4u;
    var cells = vec4(blocks[at], blocks[at + 1u], blocks[at + 2u], blocks[at + 3u]);
    textureStore(dst, row_texel(job.slot, y), cells);
    while COLOURED && !is_empty(cells) {
        let x = first_cell(cells);
        cells = without(cells, x);
        set_colour(job.slot, x, y, blocks[index * BLOCK_WORDS + (4u + y) * SIDE + x]);
    }
    if y == 0u {
        atomicStore(&status[job.slot].reports[1u - now.side], job.report);
        atomicAdd(&status[job.slot].version, 1u);
    }
}
