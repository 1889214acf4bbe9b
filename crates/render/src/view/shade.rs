//! From samples to pixels. Every engine gives the same samples, and so the same picture.
//!
//! This is the shading for machines with no GPU and for stills, and the one that `shaders/view/pixel.wgsl` is held to.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use glam::{DVec2, UVec2};
use teralife_core::colour::Rgb;
use teralife_core::geometry::{Lattice, Point};
use teralife_engine::{Sample, SampleGrid};

use super::filter::{Filter, MOST_TAPS, PixelCells, Taps, share};
use super::{Renderer, Viewport, water};

/// Red, green, blue and alpha.
pub type Pixel = [u8; 4];

const ALPHA: u32 = 0xff << 24;

/// Turns the samples of one picture into its pixels.
pub struct Shading<'a> {
    renderer: &'a Renderer,
    viewport: Viewport,
    strengths: Vec<u8>,
    columns: Vec<Taps>,
}

/// Mixes two pixels as numbers. `weight` is the front's, in 255ths. Two channels go through each multiplication.
#[inline(always)]
fn mix(front: u32, back: u32, weight: u32) -> u32 {
    const PAIR: u32 = 0x00ff_00ff;
    let mix_pair = |front: u32, back: u32| {
        let sums = (front & PAIR) * weight + (back & PAIR) * (255 - weight) + 0x0080_0080;
        (sums + (sums >> 8 & PAIR)) >> 8 & PAIR
    };
    mix_pair(front, back) | mix_pair(front >> 8, back >> 8) << 8
}

impl<'a> Shading<'a> {
    pub fn new(renderer: &'a Renderer, viewport: Viewport) -> Self {
        let columns = (0..viewport.size.x).map(|x| Taps::new(viewport, 0, x)).collect();
        Self { renderer, viewport, strengths: renderer.exposure.strengths(viewport), columns }
    }

    /// Fills whole rows of pixels from the row `top`. `sampled` is where the samples are, and all others are empty.
    pub fn shade(&self, top: u32, pixels: &mut [Pixel], samples: &[Sample], sampled: SampleGrid) {
        if self.viewport.is_upright() && self.renderer.look.shaping(self.viewport.scale()) == 0.0 {
            dispatch!(Level::new(), _ => self.shade_inlined(top, pixels, samples, sampled));
        } else {
            dispatch!(Level::new(), _ => self.shade_one_by_one(top, pixels, samples, sampled));
        }
    }

    /// Turned cells, and those of other shapes, cannot be filtered a row at a time.
    #[inline(always)]
    fn shade_one_by_one(&self, top: u32, pixels: &mut [Pixel], samples: &[Sample], sampled: SampleGrid) {
        let Viewport { lattice, side, offset, sample_grid, .. } = self.viewport;
        let (origin, to_places) = (sample_grid.area.min, self.viewport.to_screen().inverse() / side);
        let (shape, shaping) = (self.renderer.look.cells, self.renderer.look.shaping(self.viewport.scale()));
        let sample_of =
            |cell: Point| if sampled.area.contains(cell) { samples[sampled.index(cell)] } else { Sample::default() };
        let mut cells = vec![PixelCells::default(); self.columns.len()];
        for (y, row) in (top..).zip(pixels.chunks_mut(self.columns.len())) {
            let place_of = |x: u32, probe: DVec2| to_places * (offset + UVec2::new(x, y).as_dvec2() + probe);
            for (x, cells) in (0u32..).zip(&mut cells) {
                if lattice != Lattice::Square {
                    *cells = PixelCells::of_polygons(|probe| lattice.cell_at(origin, place_of(x, probe)), sample_of);
                    continue;
                }
                let corner = place_of(x, DVec2::splat(0.5)) - 0.5 / side;
                let (first, within) =
                    (origin + corner.floor().as_i64vec2(), ((corner - corner.floor()) * side).as_vec2());
                *cells = PixelCells::default();
                if shaping < 1.0 {
                    *cells = PixelCells::of_squares(within, side as f32, |tap| sample_of(first + tap));
                }
                if shaping > 0.0 && (cells.coverage > 0 || sample_of(first).coverage() > 0) {
                    *cells = cells.shaped(sample_of(first), shape.share(within, side as f32), shaping);
                }
            }
            match &self.renderer.water {
                Some(water) if !self.viewport.is_upright() => {
                    for (x, pixel) in (0u32..).zip(&mut *row) {
                        let under = (lattice.cell_at(origin, place_of(x, DVec2::splat(0.5))) - origin).as_usizevec2();
                        *pixel = water::COLOURS[usize::from(water.is_white(under.x, under.y))];
                    }
                }
                _ => self.paint_background(row, Taps::new(self.viewport, 1, y)),
            }
            self.paint_cells(row, &mut cells);
        }
    }

    #[inline(always)]
    fn shade_inlined(&self, top: u32, pixels: &mut [Pixel], samples: &[Sample], sampled: SampleGrid) {
        let width = sampled.size().x as usize;
        let skipped = (sampled.area.min - self.viewport.sample_grid.area.min).as_usizevec2();
        let empty_row = vec![Sample::default(); width];
        let sample_row = |y: usize| samples.chunks_exact(width).nth(y.wrapping_sub(skipped.y)).unwrap_or(&empty_row);
        let touched = self.columns_over(skipped.x..skipped.x + width);
        let columns = &self.columns[touched.clone()];

        let mut filter = Filter::new(self.viewport);
        let mut cells = vec![PixelCells::default(); columns.len()];
        for (y, row) in (top..).zip(pixels.chunks_mut(self.columns.len())) {
            let down = Taps::new(self.viewport, 1, y);
            if self.viewport.is_sharp() {
                let samples = sample_row(down.first);
                for (cells, across) in cells.iter_mut().zip(columns) {
                    let sample = samples.get(across.first.wrapping_sub(skipped.x)).copied().unwrap_or_default();
                    *cells = PixelCells::of_sample(sample);
                }
            } else {
                filter.sum_down(std::array::from_fn(|tap| sample_row(down.first + tap)), skipped.x, down);
                filter.sum_across(columns, &mut cells);
            }
            self.paint_background(row, down);
            self.paint_cells(&mut row[touched.clone()], &mut cells);
        }
    }

    /// The columns of pixels that may touch these columns of samples.
    fn columns_over(&self, samples: Range<usize>) -> Range<usize> {
        let start = self.columns.partition_point(|taps| taps.first + MOST_TAPS <= samples.start);
        start..self.columns.partition_point(|taps| taps.first < samples.end)
    }

    fn paint_background(&self, row: &mut [Pixel], down: Taps) {
        let Some(water) = &self.renderer.water else { return row.fill(self.renderer.palette.dead.rgba()) };
        let [blue, white] = water::COLOURS.map(u32::from_le_bytes);
        for (pixel, &across) in row.iter_mut().zip(&self.columns) {
            *pixel = mix(white, blue, share(across, down, |x, y| water.is_white(x, y))).to_le_bytes();
        }
    }

    #[inline(always)]
    fn paint_cells(&self, row: &mut [Pixel], cells: &mut [PixelCells]) {
        // Looking up has a loop of its own, so that the other can use vector instructions.
        for cells in &mut *cells {
            cells.coverage = self.strengths[cells.coverage as usize].into();
        }
        let black = u32::from_le_bytes(self.renderer.palette.black_sample());
        for (pixel, &PixelCells { colour, coverage: strength }) in row.iter_mut().zip(&*cells) {
            let back = u32::from_le_bytes(*pixel);
            let front = if colour == Rgb::BLACK.0 { black } else { colour | ALPHA };
            // What is transparent has no colour to mix in.
            let back = if back & ALPHA == 0 && strength > 0 { front & !ALPHA } else { back };
            let front = if front & ALPHA == 0 { back & !ALPHA } else { front };
            *pixel = mix(front, back, strength).to_le_bytes();
        }
    }
}
