//! One pass over one tile.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::Tiles;
use super::kernel::Bands;
use super::paint::{Births, Painter};
use super::surroundings::{MARGIN, Surroundings};
use crate::colour::Scheme;
use crate::engine::Law;
use crate::engine::circuit::{Circuit, Life, Table};
use crate::engine::tiled::{CENTRE, Links, Outline, PATCH, Report, Slot};
use crate::pattern::{Rows, SIDE, span};
use crate::rule::Rule;

/// What all the tiles of a pass share.
#[derive(Clone, Copy)]
pub struct Pass {
    pub law: Law,
    /// 1, or an even number up to `MARGIN`.
    pub depth: usize,
    /// The generation that it ends on.
    pub generation: u64,
}

/// A tile on its way through a pass.
pub struct Job {
    pub slot: Slot,
    pub output: Box<Rows>,
    pub report: Report,
    /// A bit for each of the 3×3 tiles around that can see a change.
    pub watchers: u16,
}

/// A thread's working memory.
pub struct Desk {
    surroundings: Surroundings,
    bands: Bands,
    probe: Rows,
    painter: Painter,
}

impl Desk {
    pub const EMPTY: Self =
        Self { surroundings: Surroundings::EMPTY, bands: Bands::EMPTY, probe: [0; SIDE], painter: Painter::EMPTY };
}

impl Pass {
    pub fn run(self, level: Level, tiles: &Tiles<'_>, desk: &mut Desk, job: &mut Job) {
        dispatch!(level, simd => match self.law.rule {
            Rule::LIFE => self.run_with(simd, Life, tiles, desk, job),
            rule => self.run_with(simd, &table(simd, rule), tiles, desk, job),
        });
    }

    /// A tile is quiet if its output equals its input. At depth 1 that would keep blinkers awake,
    /// so the comparison is with one generation past the output.
    #[inline(always)]
    fn run_with<S: Simd>(
        self,
        simd: S,
        circuit: impl Circuit<S::u32s>,
        tiles: &Tiles<'_>,
        desk: &mut Desk,
        job: &mut Job,
    ) {
        let (Desk { surroundings, bands, probe, painter }, links) = (desk, tiles.links(job.slot));
        let compared_depth = self.depth.max(2);
        surroundings.gather(tiles, links);
        let Some(rows) = surroundings.busy_rows(compared_depth) else { return job.output.fill(0) };
        bands.load::<S>(surroundings, rows, links.walls.map(Surroundings::filled).as_ref());
        for stage in 1..=compared_depth {
            bands.step(simd, circuit);
            if stage >= self.depth {
                let rows = if stage == self.depth { &mut *job.output } else { &mut *probe };
                bands.unload(rows);
                keep_on_grid(rows, links);
            }
        }

        let (input, last) = (tiles.rows(job.slot), if self.depth == 1 { &*probe } else { &*job.output });
        job.watchers = watchers(|y| input[y] ^ last[y], compared_depth);
        job.report = report(&job.output);
        if tiles.coloured() {
            let (colour, shifts) =
                (self.law.colouring.born(self.generation), self.law.colouring.scheme == Scheme::Rainbow);
            let (inside, rim) = painter.paint(Births {
                tiles,
                slot: job.slot,
                before: surroundings,
                after: &job.output,
                colour,
                shifts,
            });
            job.watchers |= u16::from(inside) << CENTRE | watchers(|y| rim[y], 1);
        }
    }
}

#[inline(always)]
fn table<S: Simd>(simd: S, rule: Rule) -> Table<S::u32s> {
    Table::new(rule, S::u32s::splat(simd, 0))
}

#[inline(always)]
fn keep_on_grid(rows: &mut Rows, links: &Links) {
    if links.is_edge() {
        let (min, max) = (links.cells.min, links.cells.max);
        for (y, row) in (0..).zip(rows) {
            *row &= if (min.y..max.y).contains(&y) { span(min.x, max.x) } else { 0 };
        }
    }
}

/// The tiles that lie within `depth` of a changed cell.
#[inline(always)]
fn watchers(changed: impl Fn(usize) -> u128, depth: usize) -> u16 {
    debug_assert!(depth <= MARGIN);
    let sides = |rows: std::ops::Range<usize>| {
        let any = rows.fold(0, |any, y| any | changed(y));
        u16::from(any << (SIDE - depth) != 0) | u16::from(any != 0) << 1 | u16::from(any >> (SIDE - depth) != 0) << 2
    };
    sides(0..depth) | sides(0..SIDE) << 3 | sides(SIDE - depth..SIDE) << 6
}

#[inline(always)]
pub fn report(rows: &Rows) -> Report {
    let (mut outline, mut columns, mut population) = (0, 0, 0);
    for (band, rows) in rows.chunks_exact(PATCH).enumerate() {
        let any = rows.iter().fold(0, |any, row| any | row);
        if any != 0 {
            population += rows.iter().map(|row| row.count_ones()).sum::<u32>();
            (outline, columns) = (outline | 16 << band, columns | any);
        }
    }
    let outline =
        (0..4).fold(outline, |outline, word| outline | u8::from((columns >> (word * PATCH)) as u32 != 0) << word);
    Report { outline: Outline(outline), population, version: 0 }
}
