//! Taking one tile through a generation. Start here.

use std::cell::RefCell;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use teralife_core::geometry::{Isometry, Point, Rect};
use teralife_core::pattern::{SIDE, States};
use teralife_engine::tiled::{Links, Slot};

use super::Tile;
use super::kernel::{self, Kernel};
use super::output::Output;
use super::padded::Padded;

thread_local! {
    static PADDED: RefCell<Padded> = RefCell::default();
}

pub struct TileJob {
    pub slot: Slot,
    /// The cells to compute.
    pub area: Rect,
    /// It comes with the generation before the present one, and leaves with the next.
    pub output: Box<States>,
    /// The box around the cells in which those two differ.
    pub changed: Option<Rect>,
}

pub struct Pass<'a> {
    pub level: Level,
    pub kernel: &'a Kernel,
    pub tiles: &'a [Tile],
    pub parity: usize,
    pub generation: u64,
}

impl Pass<'_> {
    pub fn run(&self, jobs: &mut [TileJob]) {
        PADDED.with_borrow_mut(|padded| {
            padded.fit(self.kernel.range());
            for job in jobs {
                dispatch!(self.level, simd => self.run_job(simd, padded, job));
            }
        });
    }

    #[inline(always)]
    fn run_job<S: Simd>(&self, simd: S, padded: &mut Padded, job: &mut TileJob) {
        let tile = &self.tiles[job.slot as usize];
        let links = tile.links.as_ref().expect("only linked tiles are stepped");
        let seen = job.area.grown(self.kernel.range());
        self.gather(padded, tile.phase(self.parity), links, seen);

        let padded = padded.cells();
        let mut output = Output::new(&mut job.output, job.area);
        let rows = job.area.min.y..job.area.max.y;
        match self.kernel {
            Kernel::Tree(tree) => {
                let columns = job.area.min.x as usize..job.area.max.x as usize;
                for y in rows {
                    output.store_row(simd, y, &kernel::walk_tree(tree, padded.square(y), columns.clone()));
                }
            }
            Kernel::Range(range) => range.step(simd, padded, job.area, self.generation, &mut output),
        }
        job.changed = output.changed();
    }

    /// Copies at least the cells in `seen`.
    #[inline(always)]
    fn gather(&self, padded: &mut Padded, own: &States, links: &Links, seen: Rect) {
        // No piece brings the dead cells beyond a wall.
        if links.walls.is_some() {
            padded.clear_rows(seen);
        }
        let whole_rows =
            Rect::new(Point::new(0, seen.min.y.max(0)), Point::new(SIDE as i64, seen.max.y.min(SIDE as i64)));
        padded.copy(whole_rows, own, Point::ZERO);
        for piece in &links.seam {
            let shown = piece.image.shown;
            if let Some(needed) = shown.overlap(seen) {
                let area = Rect::new(shown.min.with_y(needed.min.y), shown.max.with_y(needed.max.y));
                let source = self.tiles[piece.source as usize].phase(self.parity);
                if piece.image.isometry == Isometry::IDENTITY {
                    padded.copy(area, source, piece.image.part.min - shown.min);
                } else {
                    padded.copy_turned(needed, source, piece.image);
                }
            }
        }
    }
}
