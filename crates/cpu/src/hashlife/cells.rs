//! Editing HashLife's cells, and handing them out block by block.

use rayon::prelude::*;
use teralife_core::colour::Rgb;
use teralife_core::digest::{Digest, Stats, Terms};
use teralife_core::error::{Result, refuse};
use teralife_core::forest::{Forest, Memo, Operation, Square};
use teralife_core::geometry::{Rect, TileCoord};
use teralife_core::memory::SMALL_BYTES;
use teralife_core::pattern::{Block, Cell, CellFormat, MOST_EXPANDED_BLOCKS, SIDE_SHIFT};
use teralife_core::soup::Soup;
use teralife_core::task::{Progress, Task};
use teralife_engine::Edit;

use super::{HashLife, needs_one_colour};

impl HashLife {
    pub(super) fn apply(&mut self, edit: &Edit, task: &Task) -> Result<()> {
        let progress = &task.progress;
        let added = self.colour_added_by(edit);
        match edit {
            Edit::Paste { cells, .. } if cells.is_empty() => Ok(()),
            // Such cells come in state 1, and those that are there already stay as they are.
            Edit::Paste { cells, colour: Some(_) } if self.forest.has_states() => {
                self.change(added, |forest, plane| {
                    let cells = forest.plant(&cells.map(|_| Some(Cell::ALIVE)), progress)?;
                    forest.combine(Operation::Union, cells, plane)
                })
            }
            Edit::Paste { cells, .. } => self.change(added, |forest, plane| {
                let cells = forest.plant(cells, progress)?;
                forest.combine(Operation::Union, plane, cells)
            }),
            Edit::Erase(cells) => self.change(added, |forest, plane| {
                let cells = forest.plant(cells, progress)?;
                forest.combine(Operation::Difference, plane, cells)
            }),
            Edit::Clear(area) => self.change(added, |forest, plane| cleared(forest, plane, *area)),
            Edit::Soup(soup) => {
                // No two of its blocks are equal, so it is known beforehand whether they fit.
                let bytes = CellFormat::Plain.bytes(soup.area.coarse(SIDE_SHIFT).area(), 0);
                self.forest.allow(bytes, format!("a soup of {}", soup.area))?;
                self.change(added, |forest, plane| with_soup(forest, plane, soup, progress))
            }
        }
    }

    /// Gives nothing if the new cells have several colours.
    pub(super) fn colour_added_by(&self, edit: &Edit) -> Option<Rgb> {
        match edit {
            Edit::Paste { cells, colour } if !cells.is_empty() => colour.or(cells.only_colour()),
            Edit::Soup(soup) => soup.colour,
            Edit::Paste { .. } | Edit::Erase(_) | Edit::Clear(_) => Some(self.colour),
        }
    }

    /// The colour of all cells once some of the colour `added` have joined them.
    pub(super) fn colour_after(&self, added: Option<Rgb>) -> Result<Rgb> {
        match added {
            _ if !self.cell_format.has_colours() => Ok(Rgb::BLACK),
            Some(colour) if colour == self.colour || self.plane.is_empty() => Ok(colour),
            Some(colour) => Err(needs_one_colour(format!("cells of {colour} would join cells of {}", self.colour))),
            None => Err(needs_one_colour("these have several")),
        }
    }

    /// Makes a new plane from the old. `added` is the colour of the cells that it gains, if they have only one.
    fn change(&mut self, added: Option<Rgb>, work: impl Fn(&mut Forest, Square) -> Result<Square>) -> Result<()> {
        let colour = self.colour_after(added)?;
        let plane = self.with_room(work)?;
        self.colour = colour;
        self.set_plane(plane);
        self.start_steps_again();
        Ok(())
    }

    /// A digest hashes the position of every cell, so equal blocks can share only the list of what is hashed.
    pub(super) fn digest_of_blocks(&self, counted: fn(Block) -> Block, progress: &Progress) -> Result<Digest> {
        /// The blocks are listed by squares of this level, and those are shared among the threads.
        const PIECE_LEVEL: u32 = SIDE_SHIFT + 4;
        /// A thread takes at most this many pieces between looks for a stop.
        const LONGEST_SHARE: usize = 256;
        if self.counts().blocks > MOST_EXPANDED_BLOCKS {
            refuse!("a world has no digest on HashLife once it has cells in more than 2^24 blocks of 128×128");
        }
        let (forest, colour, level) = (&self.forest, self.colour, self.cpu.level());
        let mut pieces = Vec::new();
        forest.each_in_plane(self.plane, PIECE_LEVEL, Rect::EVERYWHERE, |place, piece| pieces.push((place, piece)));
        let of_pieces = |pieces: &[(TileCoord, Square)]| {
            let mut digest = Digest::default();
            let mut known: Memo<Terms> = Memo::default();
            let mut known_bytes = 0;
            let mut add = |coord: TileCoord, part: Square| {
                if known_bytes > SMALL_BYTES {
                    (known, known_bytes) = (Memo::default(), 0);
                }
                let terms = known.entry(part).or_insert_with(|| {
                    let terms = Terms::of(&counted(forest.block(part, colour)));
                    known_bytes += terms.bytes() as u64;
                    terms
                });
                digest.add(terms.digest_at(coord, level));
            };
            for &(place, piece) in pieces {
                forest.each_part(piece, place << (PIECE_LEVEL - SIDE_SHIFT), SIDE_SHIFT, Rect::EVERYWHERE, &mut add);
            }
            Stats { digest, ..Stats::default() }
        };
        let threads = self.cpu.threads();
        let shares = 4 * threads.current_num_threads();
        let share = pieces.len().div_ceil(shares).clamp(1, LONGEST_SHARE);
        let mut digest = Digest::default();
        for (index, part) in pieces.chunks(shares * share).enumerate() {
            if index > 0 {
                progress.check()?;
            }
            digest.add(threads.install(|| part.par_chunks(share).map(of_pieces).sum::<Stats>()).digest);
        }
        Ok(digest)
    }
}

fn cleared(forest: &mut Forest, plane: Square, area: Rect) -> Result<Square> {
    let area = forest.rectangle(area)?;
    forest.combine(Operation::Difference, plane, area)
}

fn with_soup(forest: &mut Forest, plane: Square, soup: &Soup, progress: &Progress) -> Result<Square> {
    let coords = soup.area.coarse(SIDE_SHIFT);
    let mut squares = Vec::new();
    for coord in coords.points() {
        progress.report(squares.len() as u64, coords.area())?;
        squares.push((coord, forest.square_of_block(&soup.block(coord))?));
    }
    let cells = forest.with_blocks(Square::EMPTY_PLANE, &mut squares)?;
    let plane = cleared(forest, plane, soup.area)?;
    forest.combine(Operation::Union, plane, cells)
}

impl HashLife {
    pub(super) fn replace_blocks(&mut self, blocks: &[(TileCoord, Block)]) -> Result<()> {
        let mut colours =
            blocks.iter().filter(|(_, block)| block.population() > 0).map(|(_, block)| block.only_colour());
        let first = colours.next().unwrap_or(Some(self.colour));
        let added = first.filter(|_| colours.all(|colour| colour == first));
        self.change(added, |forest, plane| {
            let mut squares = Vec::new();
            for (coord, block) in blocks {
                squares.push((*coord, forest.square_of_block(block)?));
            }
            forest.with_blocks(plane, &mut squares)
        })
    }
}
