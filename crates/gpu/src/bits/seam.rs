//! The one way in which cells reach a tile from another page or across the edge of a grid.
//!
//! Such a tile has a ghost: a buffer for the parts of its margin that its neighbours do not give.
//! Before each pass `shaders/seam.wgsl` fills the ghosts, and the tile reads them along with its rows.

use bytemuck::Zeroable;
use rustc_hash::FxHashMap;
use teralife_core::geometry::{Isometry, Point};
use teralife_engine::tiled::{Links, Piece, Slots};

use super::TILE_SIDE;
use super::records::SeamCopy;
use super::variant::DEEP_COLOUR;

/// The deepest margin that a row's fifth word can hold.
pub const MARGIN: usize = 16;

/// A ring of colours is as deep as the deepest pass that paints. With no colours its depth is 0.
pub const DEEPEST_RING: usize = DEEP_COLOUR.shape.depth as usize;

// A ghost is five words for each row of each parity of each plane, and then the ring, in four lines for each distance.
pub const GHOST_ROWS: usize = TILE_SIDE + 2 * MARGIN;
pub const RING_LINE: usize = TILE_SIDE + 2 * DEEPEST_RING;

#[derive(Clone, Copy)]
pub struct GhostLayout {
    pub planes: usize,
    pub ring_depth: usize,
}

pub fn ring_start(planes: usize) -> usize {
    planes * 2 * GHOST_ROWS * 5
}

impl GhostLayout {
    pub fn words(self) -> usize {
        ring_start(self.planes) + 4 * self.ring_depth * RING_LINE
    }
}

/// The memory that a tile's seam takes, on the GPU and the host together.
pub fn bytes(links: &Links, layout: GhostLayout) -> usize {
    /// A copy is kept in its ghost and on the GPU, and passes through a list and a staging buffer on its way.
    const TIMES_HELD: usize = 5;
    if links.seam.is_empty() {
        return 0;
    }
    let copies =
        links.seam.iter().flat_map(|piece| copies(piece, links, layout.ring_depth, Zeroable::zeroed())).count();
    // Ghosts are held twice while their buffer grows.
    2 * layout.words() * size_of::<u32>() + copies * TIMES_HELD * size_of::<SeamCopy>()
}

/// The most rows or colours for one invocation, so that a GPU has many short jobs.
const LONGEST_COPY: usize = 16;

struct Ghost {
    index: u32,
    /// Each comes with its source's page, and its passes.
    copies: Vec<(usize, (Passes, SeamCopy))>,
}

/// The passes that need a copy.
#[derive(Clone, Copy)]
enum Passes {
    All,
    Deep,
}

/// The ghosts of one page's tiles.
#[derive(Default)]
pub struct Seam {
    ghosts: FxHashMap<u32, Ghost>,
    indexes: Slots,
    pub changed: bool,
}

impl Seam {
    /// It counts the empty ghost at index 0 too.
    pub fn capacity(&self) -> usize {
        self.indexes.capacity()
    }

    pub fn remove(&mut self, reader: u32) {
        if let Some(ghost) = self.ghosts.remove(&reader) {
            self.indexes.release(ghost.index);
            self.changed = true;
        }
    }

    /// Plans the copies for a tile, and gives the first word of its ghost. `locate` gives a slot's page and index there.
    pub fn set(
        &mut self,
        reader: u32,
        links: &Links,
        layout: GhostLayout,
        locate: impl Fn(u32) -> (usize, u32),
    ) -> u32 {
        self.remove(reader);
        if links.seam.is_empty() {
            return 0;
        }
        let index = self.indexes.allocate();
        let first_word = index * layout.words() as u32;
        let mut all = Vec::new();
        for piece in &links.seam {
            let (page, source) = locate(piece.source);
            let blank = SeamCopy { source, reader, word: first_word, ..Zeroable::zeroed() };
            all.extend(copies(piece, links, layout.ring_depth, blank).map(|copy| (page, copy)));
        }
        self.ghosts.insert(reader, Ghost { index, copies: all });
        self.changed = true;
        first_word
    }

    /// Gives the copies that every pass needs, and those that only deep ones do.
    pub fn copies_by_source_page(&self) -> FxHashMap<usize, [Vec<SeamCopy>; 2]> {
        let mut pages: FxHashMap<usize, [Vec<SeamCopy>; 2]> = FxHashMap::default();
        for &(page, (passes, copy)) in self.ghosts.values().flat_map(|ghost| &ghost.copies) {
            pages.entry(page).or_default()[passes as usize].push(copy);
        }
        pages
    }
}

fn copies(
    piece: &Piece,
    links: &Links,
    ring_depth: usize,
    blank: SeamCopy,
) -> impl Iterator<Item = (Passes, SeamCopy)> {
    let colours = (0..ring_depth).flat_map(move |distance| {
        let passes = if distance == 0 { Passes::All } else { Passes::Deep };
        colour_copies(piece, links, distance, ring_depth, blank).map(move |copy| (passes, copy))
    });
    cell_copies(piece, blank).map(|copy| (Passes::All, copy)).chain(colours)
}

/// `blank`, reading from where the piece has `cell`.
fn starting_at(cell: Point, piece: &Piece, blank: SeamCopy) -> SeamCopy {
    let from = piece.image.source_of(cell).as_uvec2();
    SeamCopy { x: from.x, y: from.y, isometry: isometry_number(piece.image.isometry), ..blank }
}

/// See `SeamCopy::isometry`.
pub fn isometry_number(Isometry { swaps_axes, reverses_x, reverses_y }: Isometry) -> u32 {
    u32::from(swaps_axes) | u32::from(reverses_x) << 1 | u32::from(reverses_y) << 2
}

/// Cuts a piece so that each copy lands in one column of words.
fn cell_copies(piece: &Piece, blank: SeamCopy) -> impl Iterator<Item = SeamCopy> {
    let to = piece.image.shown;
    (to.min.x >> 5..=(to.max.x - 1) >> 5).flat_map(move |word| {
        let left = to.min.x.max(word * 32);
        let right = to.max.x.min(word * 32 + 32);
        (to.min.y..to.max.y).step_by(LONGEST_COPY).map(move |top| SeamCopy {
            width: (right - left) as u32,
            height: (to.max.y - top).min(LONGEST_COPY as i64) as u32,
            word: blank.word + ((top + MARGIN as i64) * 5 + word.rem_euclid(5)) as u32,
            bit: (left & 31) as u32,
            ..starting_at(Point::new(left, top), piece, blank)
        })
    })
}

/// The part of a piece that lies at one distance from the tile's cells is a part of a line of the ring.
fn colour_copies(
    piece: &Piece,
    links: &Links,
    distance: usize,
    ring_depth: usize,
    blank: SeamCopy,
) -> impl Iterator<Item = SeamCopy> {
    let column = piece.direction % 3;
    let row = piece.direction / 3;
    let (axis, side) = if row == 1 { (1, column + 1) } else { (0, row) };
    let (across, ends) = (1 - axis, links.cells.grown(distance as i64 + 1));
    let mut whole = links.cells.grown(ring_depth as i64);
    whole.min[across] = if side < 2 { ends.min[across] } else { ends.max[across] - 1 };
    whole.max[across] = whole.min[across] + 1;
    let line = 4 * distance + side;
    piece.image.shown.overlap(whole).into_iter().flat_map(move |to| {
        (to.min[axis]..to.max[axis]).step_by(LONGEST_COPY).map(move |start| SeamCopy {
            height: (to.max[axis] - start).min(LONGEST_COPY as i64) as u32,
            word: blank.word + (ring_start(1) + line * RING_LINE) as u32 + (start + DEEPEST_RING as i64) as u32,
            bit: axis as u32,
            ..starting_at(to.min + Point::AXES[axis] * (start - to.min[axis]), piece, blank)
        })
    })
}
