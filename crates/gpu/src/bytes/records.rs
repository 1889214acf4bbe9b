//! The Rust twins of the structs in `shaders/bytes/`.

use bytemuck::{Pod, Zeroable};

use crate::bits::records::records;

records! {
    /// Passes are numbered. Each of the two shaders of a pass reads its own field and sets the other's, so that a
    /// batch needs no new bindings between them.
    Clock {
        margin_pass: u32,
        step_pass: u32,
        /// Added to a pass's number, it gives the parity of the generation.
        turn: u32,
    }

    Tile {
        /// See `Links`.
        cells: [i32; 4],
        first_piece: u32,
        pieces: u32,
        /// The first pass after it was linked.
        linked_at: u32,
        is_in_use: u32,
    }

    /// A rectangle of another tile that shows in a tile's margin.
    Piece {
        /// Where it shows, from the tile's corner.
        area: [i32; 4],
        /// The step from there, once it is turned, to where it is from the source's corner.
        to_source: [i32; 2],
        source: u32,
        /// From the lowest bit: whether it swaps the axes, reverses x, and reverses y.
        isometry: u32,
    }

    /// The last passes for which a tile was due, and in which it changed.
    Status {
        due_at: u32,
        changed_at: u32,
    }

    /// A tile that is looked at between steps.
    TileJob {
        /// See `Links`.
        cells: [i32; 4],
        /// The texel of its first cell.
        texel: [u32; 2],
        /// Where its first sample goes.
        corner: [i32; 2],
    }

    /// See `Drawing`.
    StateParams {
        size: [u32; 2],
        shift: u32,
        padding: u32, colours: [u32; 256],
    }

    /// What a batch has done to a tile. The counts are by parity, and are only made if there were passes.
    Tally {
        passes: u32,
        occupancy: u32,
        cells: [u32; 2],

    }
}
