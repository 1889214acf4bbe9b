// Brings each tile's copy of its margin up to date, and marks the tiles that the step must compute.
// That copy was last made two generations ago, so whatever differs in it has changed.
//
// A dispatch takes the pieces that come from one page. If that is another than the tile's own, ACROSS_PAGES is set and
// `other` is that page's present. Its status is then out of reach, so such pieces are compared in every pass.

fn source_word(slot: u32, x: i32, y: i32) -> u32 {
    if ACROSS_PAGES {
        return other_word(slot, x, y);
    }
    return present_word(slot, x, y);
}

// The four cells that a piece shows from (x, y) on.
fn cells_of(piece: Piece, x: i32, y: i32) -> u32 {
    if piece.isometry == 0u {
        let first = vec2(x, y) + piece.to_source;
        let shift = 8u * u32(first.x & 3);
        // Shifting in two steps gives 0 where one of 32 bits would give the word itself.
        return (source_word(piece.source, first.x, first.y) >> shift)
            | ((source_word(piece.source, first.x + 4, first.y) << 1u) << (31u - shift));
    }
    var cells = 0u;
    for (var byte = 0u; byte < 4u; byte++) {
        let shown = vec2(x + i32(byte), y);
        let swapped = select(shown, shown.yx, (piece.isometry & 1u) != 0u);
        let cell = select(swapped, -swapped, (vec2(piece.isometry) & vec2(2u, 4u)) != vec2(0u)) + piece.to_source;
        cells |= extractBits(source_word(piece.source, cell.x, cell.y), 8u * u32(cell.x & 3), 8u) << (8u * byte);
    }
    return cells;
}

// `word` is the texel that begins at (x, y). Gives it with the cells that a piece has for it.
fn with_piece(word: u32, piece: Piece, x: i32, y: i32) -> u32 {
    let mask = select(0u, columns_within(piece.area, x).x, y >= piece.area.y && y < piece.area.w);
    return (word & ~mask) | (cells_of(piece, x, y) & mask);
}

// Copies this lane's share of a piece, and says whether that changed anything.
fn copy(slot: u32, tile: Tile, piece: Piece, lane: u32) -> bool {
    let left = piece.area.x & ~3;
    let words_across = (piece.area.z - left + 3) / 4;
    var differs = false;
    for (var index = i32(lane); index < words_across * (piece.area.w - piece.area.y); index += i32(LANES)) {
        let x = left + 4 * (index % words_across);
        let y = piece.area.y + index / words_across;
        let old = present_word(slot, x, y);
        var word = with_piece(old, piece, x, y);
        if x < piece.area.x || x + 4 > piece.area.z {
            // Other pieces may have the rest of the texel. Each that writes it must then write the same.
            for (var sharer = tile.first_piece; sharer < tile.first_piece + tile.pieces; sharer++) {
                word = with_piece(word, pieces[sharer], x, y);
            }
        }
        if word != old {
            textureStore(present, texel_of(slot, x, y), vec4(word));
            differs = true;
        }
    }
    return differs;
}

// LANES invocations take a tile.
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
    let now = clock.margin_pass;
    if invocation_index(id) == 0u {
        clock.step_pass = now;
    }
    let slot = invocation_index(id) / LANES;
    let lane = invocation_index(id) % LANES;
    if !is_in_use(slot) {
        return;
    }
    let tile = tiles[slot];
    let restarts = now - tile.linked_at < RESTART_PASSES;
    var is_due = lane == 0u && (restarts || atomicLoad(&status[slot].changed_at) == now - 1u);
    for (var index = tile.first_piece; index < tile.first_piece + tile.pieces; index++) {
        let piece = pieces[index];
        if ACROSS_PAGES || restarts || atomicLoad(&status[piece.source].changed_at) == now - 1u {
            is_due = copy(slot, tile, piece, lane) || is_due;
        }
    }
    if is_due {
        atomicStore(&status[slot].due_at, now);
    }
}
