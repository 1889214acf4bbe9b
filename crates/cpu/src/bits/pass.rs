//! One pass over one tile.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use teralife_core::colour::Scheme;
use teralife_core::cpu::Avx512F;
use teralife_core::rule::Counts;
use teralife_engine::PlaneParams;
use teralife_engine::circuit::{Life, Multiplexer};
use teralife_engine::planes::{MOST_PLANES, Transition};
use teralife_engine::tiled::{CENTRE, Links, Slot};

use super::active_range::ActiveRange;
use super::kernel::InterleavedRows;
use super::padded_tile::{EXTENT, MARGIN, PaddedTile};
use super::painter::{Painter, Stage};
use super::phase::{Phase, TileColours};
use super::states::InterleavedPlanes;
use super::tile::{TilePlanes, Tiles};
use super::tile_bits::{TileBits, watchers};
use crate::logic::Logic;

const SOUTH: usize = CENTRE + 3;
/// These are bits, as `TileJob::watchers` has them.
const ITSELF: u16 = 1 << CENTRE;
const ALL_NINE: u16 = 0o777;

/// What all the tiles of a pass share.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub level: Level,
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    pub avx512: Option<Avx512F>,
    pub tiles: &'a Tiles<'a>,
    pub params: &'a PlaneParams,
    pub logic: &'a Logic,
    pub always_has_three_parents: bool,
    /// It is from 1 to `MARGIN`.
    pub depth: usize,
    /// The generation that it starts from.
    pub generation: u64,
    /// What the colours of all tiles and jobs take. Once that is over the limit, no further job is run.
    pub colour_bytes: &'a AtomicU64,
    pub most_colour_bytes: u64,
}

/// A tile on its way through a pass.
pub struct TileJob {
    pub slot: Slot,
    pub is_done: bool,
    /// It starts as the tile's other phase. It ends as its last generation, or if it `repeats` at an even depth, the
    /// one before.
    pub output: Phase,
    /// Whether the tile's present phase and `output` are its last two generations.
    pub repeats: bool,
    pub is_busy: bool,
    /// A bit for each of the 3×3 tiles around that can see a change.
    pub watchers: u16,
    /// How many of the tile's own rows were stepped.
    pub rows: usize,
}

/// A thread's working memory.
#[derive(Zeroable)]
pub struct Scratch {
    padded_tiles: [PaddedTile; MOST_PLANES],
    interleaved: InterleavedPlanes,
    walls: InterleavedRows,
    /// The tile one and two generations before the end of the pass.
    earlier: [[TileBits; MOST_PLANES]; 2],
    painter: LazyPainter,
}

/// It is most of a thread's memory, so only a world with colours makes one.
#[derive(Zeroable)]
struct LazyPainter(Option<Box<Painter>>);

impl LazyPainter {
    fn get(&mut self) -> &mut Painter {
        self.0.get_or_insert_with(bytemuck::zeroed_box)
    }
}

impl TileJob {
    pub fn new(slot: Slot, other_phase: Phase) -> Self {
        Self { slot, is_done: false, output: other_phase, repeats: false, is_busy: false, watchers: 0, rows: 0 }
    }
}

impl Pass<'_> {
    fn has_colours(self) -> bool {
        self.tiles.cell_format.has_colours()
    }

    /// A cell has changed if it differs from this many generations before. Under `rainbow` a blinker's colours never
    /// repeat, so the period is 1.
    fn period(self) -> usize {
        if self.has_colours() && self.params.colouring.scheme == Scheme::Rainbow { 1 } else { 2 }
    }

    /// Jobs go fastest from the bottom of a column of tiles to its top.
    pub fn run(self, scratch: &mut Scratch, jobs: &mut [TileJob]) {
        // The tile that was stepped last, if it has left its first rows for the tile above it.
        let mut relaying = None;
        for job in jobs {
            if self.colour_bytes.load(Ordering::Relaxed) > self.most_colour_bytes {
                return;
            }
            let links = self.tiles.links(job.slot);
            // The two tiles' positions line up only at full depth, and only if no wall or seam comes between.
            let suits_relay = self.depth == MARGIN && !links.is_edge() && !self.has_colours();
            let is_relayed = suits_relay && relaying.is_some() && links.around[SOUTH] == relaying;
            let old_bytes = job.output.colours.bytes();
            dispatch!(self.level, simd => self.step(simd, is_relayed, scratch, job));
            job.is_done = true;
            relaying = (suits_relay && !job.output.planes.is_empty()).then_some(job.slot);
            if self.has_colours() {
                self.colour_bytes.fetch_add(job.output.colours.bytes().wrapping_sub(old_bytes), Ordering::Relaxed);
            }
        }
    }

    #[inline(always)]
    fn step<S: Simd>(self, simd: S, is_relayed: bool, scratch: &mut Scratch, job: &mut TileJob) {
        let Scratch { padded_tiles, interleaved, walls, earlier, painter } = scratch;
        let depth = self.depth;
        let transition = self.params.rule.transition;
        let planes = transition.planes();
        let tile = &self.tiles.tiles[job.slot as usize];
        let links = self.tiles.links(job.slot);
        let input = self.tiles.phase(job.slot).planes(planes);
        // A pass of one generation has no stage to compare its result with, so that is left to the other phase.
        let looks_before_input = depth < self.period();
        if looks_before_input {
            earlier[1][..planes].clone_from_slice(job.output.planes(planes));
            job.watchers = if tile.has_previous { 0 } else { ALL_NINE };
        }
        let Some(live) = self.gather(simd, &mut padded_tiles[..planes], links) else {
            job.output = Phase::default();
            job.watchers |= if looks_before_input { watchers(job.output.planes(planes), &earlier[1]) } else { 0 };
            job.repeats = true;
            return;
        };
        let rows = ActiveRange { live, depth, is_relayed };
        for (plane, padded_tile) in interleaved.planes(transition).iter_mut().zip(&*padded_tiles) {
            plane.load(simd, padded_tile, &rows);
        }
        if let Some(within) = links.walls {
            walls.load(simd, &PaddedTile::filled(within), &ActiveRange::new(0..EXTENT, depth));
        }
        if self.has_colours() {
            self.load_colours(painter.get(), &interleaved.live, &rows, links);
        }
        if job.output.planes.is_empty() {
            job.output.planes = bytemuck::zeroed_slice_box(self.params.rule.stored_planes());
        }

        // A tile in a soup is likely to wake all nine anyway, and need not find out.
        // Where two tables take turns, standing still for one generation tells nothing of the next.
        let assumes_change =
            (tile.is_busy && depth == MARGIN) || (self.period() == 1 && self.params.rule.base.alternates());
        for stage in 0..=depth {
            if stage > 0 {
                let live = &mut interleaved.live;
                match self.logic {
                    #[cfg(target_arch = "x86_64")]
                    Logic::Life if let Some(proof) = self.avx512 => super::avx512::step_life(proof, live, &rows, stage),
                    Logic::Life => live.step(simd, Life, &rows, stage),
                    Logic::Totalistic(_) | Logic::Any(..) => self.step_other_rule(live, &rows, stage),
                }
                if links.walls.is_some() {
                    live.keep_within(walls, stage);
                }
                if self.has_colours() {
                    job.watchers |= self.paint(painter.get(), live, &rows, stage, links);
                }
            }
            if transition != Transition::TwoState {
                self.step_states(interleaved, &rows, stage);
            }
            if stage > 0 {
                interleaved.live.relay(&rows, stage);
            }
            let kept: &mut [TileBits] = match depth - stage {
                0 => &mut job.output.planes,
                _ if assumes_change || looks_before_input => continue,
                // Only a tile that goes to sleep needs this generation, and one that has changed stays awake.
                1 if depth.is_multiple_of(2) && self.period() == 2 && earlier[1][..planes] != *input => continue,
                back @ (1 | 2) => &mut earlier[back - 1],
                _ => continue,
            };
            for (plane, cells) in interleaved.planes(transition).iter().zip(kept) {
                plane.unload(simd, &rows, stage, cells);
                if links.is_edge() {
                    cells.keep_within(links.cells);
                }
            }
        }
        job.rows = rows.after(depth).len();
        let output = job.output.planes(planes);
        job.watchers |= if assumes_change { ALL_NINE } else { watchers(output, &earlier[self.period() - 1]) };
        job.is_busy = depth == MARGIN && job.watchers == ALL_NINE && watchers(output, input) == ALL_NINE;
        self.finish(scratch, job);
    }

    /// Gives the rows from the first that has a cell in any plane to the last.
    #[inline(always)]
    fn gather<S: Simd>(self, simd: S, planes: &mut [PaddedTile], links: &Links) -> Option<Range<usize>> {
        let (mut top, mut bottom) = (EXTENT, 0);
        for (plane, padded_tile) in planes.iter_mut().enumerate() {
            padded_tile.gather(TilePlanes { tiles: self.tiles, plane }, links);
            if let Some(rows) = padded_tile.live_rows(simd) {
                (top, bottom) = (top.min(rows.start), bottom.max(rows.end));
            }
        }
        (top < bottom).then_some(top..bottom)
    }

    #[inline(never)]
    fn step_states(self, cells: &mut InterleavedPlanes, rows: &ActiveRange, stage: usize) {
        dispatch!(self.level, simd => cells.step(simd, &self.params.rule, rows, stage));
    }

    /// This is not inlined, so that Life's kernel does not spill registers.
    #[inline(never)]
    fn step_other_rule(self, cells: &mut InterleavedRows, rows: &ActiveRange, stage: usize) {
        dispatch!(self.level, simd => step_other_rule(simd, self.logic, cells, rows, stage));
    }

    /// Finds out whether the tile can sleep, and completes the output.
    #[inline(always)]
    fn finish(self, Scratch { earlier, painter, .. }: &mut Scratch, job: &mut TileJob) {
        let input = self.tiles.phase(job.slot);
        let is_even = self.depth.is_multiple_of(2);
        let planes = self.params.rule.transition.planes();
        // To sleep, it must end up with its last two generations. One of its two phases is taken by the input.
        job.repeats = self.depth == 1;
        if self.depth > 1 && job.watchers & ITSELF == 0 {
            let of_same_parity = if is_even { job.output.planes(planes) } else { &earlier[0][..planes] };
            job.repeats = of_same_parity == input.planes(planes)
                && self.colours_of(painter, input.bits(), input.census.population) == input.colours;
            job.watchers |= if job.repeats { 0 } else { ITSELF };
        }
        if job.repeats && is_even {
            job.output.planes[..planes].clone_from_slice(&earlier[0][..planes]);
        }
        job.output.count(&self.params.rule);
        let colours = self.colours_of(painter, job.output.bits(), job.output.census.population);
        if self.has_colours() && self.depth < self.period() && job.watchers != ALL_NINE {
            job.watchers |= colours.watchers(job.output.bits(), &job.output.colours, &earlier[1][0]);
        }
        job.output.colours = colours;
    }

    /// The work on colours is kept out of line, so that it is compiled once and leaves the kernel its registers.
    #[inline(never)]
    fn load_colours(self, painter: &mut Painter, cells: &InterleavedRows, rows: &ActiveRange, links: &Links) {
        dispatch!(self.level, simd => {
            painter.canvas.load(simd, self.tiles, links, self.colour_reach(0));
            painter.births.cut_windows(simd, cells, rows, 0);
        });
    }

    /// How far outside the tile the colours of a stage can still matter.
    fn colour_reach(self, stage: usize) -> usize {
        if self.params.colouring.scheme == Scheme::Hybrid { self.depth - stage } else { 0 }
    }

    #[inline(never)]
    fn paint(
        self,
        painter: &mut Painter,
        cells: &InterleavedRows,
        rows: &ActiveRange,
        number: usize,
        links: &Links,
    ) -> u16 {
        let needed = links.cells.grown(self.colour_reach(number) as i64);
        let colour = self.params.colouring.born(self.generation + number as u64);
        let (neighbours, always_has_three_parents) =
            (self.params.rule.base.neighbours(), self.always_has_three_parents);
        let stage = Stage { cells, rows, number, needed, colour, neighbours, always_has_three_parents };
        dispatch!(self.level, simd => painter.paint(simd, &stage))
    }

    #[inline(never)]
    fn colours_of(self, painter: &mut LazyPainter, cells: &TileBits, population: u32) -> TileColours {
        if !self.has_colours() {
            return TileColours::default();
        }
        dispatch!(self.level, simd => painter.get().canvas.unload(simd, cells, population as usize))
    }
}

#[inline(always)]
fn step_other_rule<S: Simd>(simd: S, logic: &Logic, cells: &mut InterleavedRows, rows: &ActiveRange, stage: usize) {
    let turn = (stage - 1) % 2;
    match logic {
        Logic::Life => cells.step(simd, Life, rows, stage),
        Logic::Totalistic(counts) => {
            cells.step(simd, &Multiplexer::new(counts[turn], S::u32s::splat(simd, 0)), rows, stage);
        }
        Logic::Any(_, Some(rule)) if rule.counts == Counts::LIFE => {
            cells.step_but_for(simd, Life, rule.exceptions(), rows, stage);
        }
        Logic::Any(_, Some(rule)) => {
            let circuit = &Multiplexer::new(rule.counts, S::u32s::splat(simd, 0));
            cells.step_but_for(simd, circuit, rule.exceptions(), rows, stage);
        }
        Logic::Any(look_ups, None) => cells.step_by_look_up(simd, &look_ups[turn], rows, stage),
    }
}
