// Reduces squares of up to 32 cells a side to one sample each. `sample.rs` defines the result.

struct Lattice { shift: u32, ink: u32 }
// `corner` is where the tile's first sample goes, which may be outside the texture.
struct Job { corner: vec2<i32>, slot: u32 }

@group(1) @binding(0) var<storage, read> jobs: array<Job>;
@group(1) @binding(1) var<uniform> lattice: Lattice;
@group(1) @binding(2) var samples: texture_storage_2d<r32uint, write>;

@compute @workgroup_size(JOB_GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let shift = lattice.shift;
    let across_shift = SIDE_SHIFT - shift;
    let index = job_index(id) >> (2u * across_shift);
    if index >= arrayLength(&jobs) {
        return;
    }
    let job = jobs[index];
    let square = vec2(job_index(id), job_index(id) >> across_shift) & vec2((1u << across_shift) - 1u);
    let to = vec2<u32>(job.corner + vec2<i32>(square));
    if any(to >= textureDimensions(samples)) {
        return;
    }

    let first = square << vec2(shift);
    let side = 1u << shift;
    var live = 0u;
    var sums = vec3(0u);
    var y = first.y;
    loop {
        var bits = (word_of(cells_of(job.slot, y), first.x / 32u) >> (first.x % 32u)) & (~0u >> (32u - side));
        live += countOneBits(bits);
        for (; COLOURED && bits != 0u; bits &= bits - 1u) {
            let colour = colour_of(job.slot, first.x + firstTrailingBit(bits), y);
            sums += (vec3(select(colour, lattice.ink, colour == 0u)) >> vec3(0u, 8u, 16u)) & vec3(255u);
        }
        continuing {
            y++;
            break if y == first.y + side;
        }
    }
    if live > 0u {
        let mean = (sums + live / 2u) / live;
        let colour = select(lattice.ink, mean.x | (mean.y << 8u) | (mean.z << 16u), COLOURED);
        let coverage = ((live * 255u - 1u) >> (2u * shift)) + 1u;
        textureStore(samples, to, vec4(colour | (coverage << 24u)));
    }
}
