// Fills empty tiles with a random soup, a row an invocation. `soup.rs` defines the result.
// Only a PATTERNED one has a symmetry or a palette.

struct SoupRecipe {
    keys: vec2<u32>,
    chance: u32,
    patch_shift: u32,
    in_patches: u32,
    colour: u32,
    whole_corner: vec2<u32>,
    whole_size: vec2<u32>,
    bumps: vec2<u32>,
    scales: array<vec2<u32>, 2>,
    isometries: u32,
    noise_key: u32,
    colour_count: u32,
    grain_shift: u32,
    colours: array<u32, 16>,
}
struct SoupJob { part: vec4<i32>, corner: vec2<u32>, slot: u32 }

@group(2) @binding(0) var<storage, read> jobs: array<SoupJob>;
@group(2) @binding(1) var<storage, read> soup: SoupRecipe;
// For each job, whether the host must make its tile again.
@group(2) @binding(2) var<storage, read_write> doubts: array<atomic<u32>>;

// What a plain soup needs of its recipe, which is read once.
struct Plain { chance: u32, patch_shift: u32, in_patches: u32, colour: u32 }

var<private> keys: vec2<u32>;

fn hash(x: u32, y: u32) -> u32 {
    return mix_bits(mix_bits(x ^ keys.x) + mix_bits(y ^ keys.y));
}

fn random_word(x: u32, y: u32, chance: u32) -> u32 {
    let base = hash(x, y);
    var word = select(0u, ~0u, (chance >> 31u) == 1u);
    for (var digit = countTrailingZeros(chance); digit < 31u; digit++) {
        let random = mix_bits(base + digit * 0x9e3779b9u);
        word = select(word & random, word | random, ((chance >> digit) & 1u) == 1u);
    }
    return word;
}

fn patch_colour(x: u32, y: u32, shift: u32) -> u32 {
    let square = hash(x >> shift, ~(y >> shift));
    let diamond = hash((x + y) >> shift, (x - y) >> shift);
    let turned = vec3<i32>((mix_bits(square ^ diamond) % HUES + vec3(0u, 1020u, 510u)) % HUES);
    let channels = vec3<u32>(clamp(abs(turned - 765), vec3(255), vec3(510)) - 255);
    return channels.x | (channels.y << 8u) | (channels.z << 16u);
}

// The first, in reading order, of the cells that must be like this one. Both are counted from the soup's corner.
fn original(cell: vec2<u32>) -> vec2<u32> {
    var first = cell;
    for (var left = soup.isometries; left != 0u; left &= left - 1u) {
        let flags = (vec3(firstTrailingBit(left)) & vec3(1u, 2u, 4u)) != vec3(0u);
        let turned = select(cell, cell.yx, flags.x);
        let image = select(turned, soup.whole_size - 1u - turned, flags.yz);
        first = select(first, image, image.y < first.y || (image.y == first.y && image.x < first.x));
    }
    return first;
}

// Gives the live ones among the cells of a row, and colours them.
fn patterned_row(job: SoupJob, y: u32) -> vec4<u32> {
    var cells = vec4(0u);
    for (var x = u32(job.part.x); x < u32(job.part.z); x++) {
        let source = original(job.corner + vec2(x, y) - soup.whole_corner);
        let cell = soup.whole_corner + source;
        if ((random_word(cell.x & ~31u, cell.y, soup.chance) >> (cell.x % 32u)) & 1u) == 0u { continue; }
        cells |= only(x);
        if COLOURED {
            var colour = select(soup.colour, patch_colour(cell.x, cell.y, soup.patch_shift), soup.in_patches == 1u);
            if soup.colour_count > 0u { colour = gradient_colour(source); }
            set_colour(job.slot, x, y, colour);
        }
    }
    return cells;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    if invocation_index(id) / SIDE >= arrayLength(&jobs) {
        return;
    }
    let job = jobs[invocation_index(id) / SIDE];
    let y = id.x % SIDE;
    if i32(y) < job.part.y || i32(y) >= job.part.w {
        return;
    }
    keys = soup.keys;
    if i32(y) == job.part.y { status[job.slot].version++; }
    if PATTERNED {
        set_plane(job.slot, 0u, y, patterned_row(job, y));
        if is_doubtful { atomicStore(&doubts[invocation_index(id) / SIDE], 1u); }
        return;
    }
    let recipe = Plain(soup.chance, soup.patch_shift, soup.in_patches, soup.colour);
    let start = job.corner + vec2(0u, y);
    var cells = span(job.part.x, job.part.z) & vec4(
        random_word(start.x, start.y, recipe.chance),
        random_word(start.x + 32u, start.y, recipe.chance),
        random_word(start.x + 64u, start.y, recipe.chance),
        random_word(start.x + 96u, start.y, recipe.chance),
    );
    set_plane(job.slot, 0u, y, cells);
    while COLOURED && !is_empty(cells) {
        let x = first_cell(cells);
        cells = without(cells, x);
        let colour = select(recipe.colour, patch_colour(start.x + x, start.y, recipe.patch_shift), recipe.in_patches == 1u);
        set_colour(job.slot, x, y, colour);
    }
}
