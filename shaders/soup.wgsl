// Fills empty tiles with a random soup, a row an invocation. `soup.rs` defines the result.

struct SoupRecipe { keys: vec2<u32>, chance: u32, patch_shift: u32, in_patches: u32, colour: u32 }
struct SoupJob { part: vec4<i32>, corner: vec2<u32>, slot: u32 }

@group(2) @binding(0) var<storage, read> jobs: array<SoupJob>;
@group(2) @binding(1) var<storage, read> soup: SoupRecipe;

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
    let recipe = soup;
    keys = recipe.keys;
    let start = job.corner + vec2(0u, y);
    var cells = span(job.part.x, job.part.z) & vec4(
        random_word(start.x, start.y, recipe.chance),
        random_word(start.x + 32u, start.y, recipe.chance),
        random_word(start.x + 64u, start.y, recipe.chance),
        random_word(start.x + 96u, start.y, recipe.chance),
    );
    textureStore(dst, row_texel(job.slot, y), cells);
    if i32(y) == job.part.y {
        status[job.slot].version++;
    }
    while COLOURED && !is_empty(cells) {
        let x = first_cell(cells);
        cells = without(cells, x);
        let colour = select(recipe.colour, patch_colour(start.x + x, start.y, recipe.patch_shift), recipe.in_patches == 1u);
        set_colour(job.slot, x, y, colour);
    }
}
