// Reduces squares of up to 32 cells a side to one sample each. `sample.rs` defines the result.

struct SampleParams { size: vec2<u32>, shift: u32, alive_colour: u32, state_colours: array<vec4<u32>, 64> }
struct SampleJob { corner: vec2<i32>, slot: u32 }

@group(2) @binding(0) var<storage, read> jobs: array<SampleJob>;
@group(2) @binding(1) var<uniform> params: SampleParams;
@group(2) @binding(2) var<storage, read_write> samples: array<u32>;

const CELLS_DIFFER = COLOURED || PLANES > 1u;

fn drawn_colour(slot: u32, x: u32, y: u32) -> u32 {
    if COLOURED {
        let own = colour_of(slot, x, y);
        return select(own, params.alive_colour, own == 0u);
    }
    let state = state_at(x);
    return word_of(params.state_colours[state / 4u], state % 4u);
}

fn store(place: vec2<i32>, live: u32, sums: vec3<u32>) {
    let to = vec2<u32>(place);
    if all(to < params.size) {
        let colours = select(live * channels_of(params.alive_colour), sums, CELLS_DIFFER);
        samples[to.y * params.size.x + to.x] = mean_sample(colours, live, 255u * live, params.shift);
    }
}

// An invocation takes the square at the same place in each of a row's four words, so that they share its loads.
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    let shift = params.shift;
    let across_shift = 5u - shift;
    let index = invocation_index(id) >> (across_shift + SIDE_SHIFT - shift);
    if index >= arrayLength(&jobs) {
        return;
    }
    let job = jobs[index];
    let square = vec2(invocation_index(id), invocation_index(id) >> across_shift) & ((vec2(32u, SIDE) >> vec2(shift)) - 1u);
    let first = square << vec2(shift);
    let side = 1u << shift;
    let columns = vec4((~0u >> (32u - side)) << first.x);

    var live = vec4(0u);
    var red = vec4(0u);
    var green = vec4(0u);
    var blue = vec4(0u);
    for (var y = first.y; y < first.y + side; y++) {
        var cells = load_states(job.slot, y) & columns;
        live += countOneBits(cells);
        while CELLS_DIFFER && !is_empty(cells) {
            let x = first_cell(cells);
            cells = without(cells, x);
            let colour = select(vec4(0u), vec4(drawn_colour(job.slot, x, y)), vec4(x / 32u) == vec4(0u, 1u, 2u, 3u));
            red += colour & vec4(255u);
            green += (colour >> vec4(8u)) & vec4(255u);
            blue += colour >> vec4(16u);
        }
    }
    let to = job.corner + vec2<i32>(square);
    let word = vec2(1 << across_shift, 0);
    store(to, live.x, vec3(red.x, green.x, blue.x));
    store(to + word, live.y, vec3(red.y, green.y, blue.y));
    store(to + 2 * word, live.z, vec3(red.z, green.z, blue.z));
    store(to + 3 * word, live.w, vec3(red.w, green.w, blue.w));
}
