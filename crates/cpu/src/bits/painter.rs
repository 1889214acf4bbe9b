//! Colouring the cells that the kernel has brought to life.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use teralife_core::colour::Rgb;
use teralife_core::geometry::Rect;
use teralife_core::rule::SQUARES;

use super::TILE_SIDE;
use super::active_range::ActiveRange;
use super::births::{Birth, Births};
use super::canvas::{Canvas, STRIDE, position};
use super::kernel::InterleavedRows;
use super::mixer::{Fixed, Mean, MeanOfThree, Mixer};
use super::tile_bits::watchers_of;

#[derive(Zeroable)]
pub struct Painter {
    pub canvas: Canvas,
    pub births: Births,
}

/// One generation of a pass, as the painter needs it.
pub struct Stage<'a> {
    pub cells: &'a InterleavedRows,
    pub rows: &'a ActiveRange,
    /// It counts from 1.
    pub number: usize,
    /// The cells whose colours matter, from the tile's corner.
    pub needed: Rect,
    /// The colour of every birth, unless its parents decide.
    pub colour: Option<Rgb>,
    /// The cells of a square that can be parents.
    pub neighbours: usize,
    pub always_has_three_parents: bool,
}

impl Painter {
    /// Paints a stage's births. In the last stage of several, gives a bit for each of the 3×3 tiles around that
    /// can see a cell that was born in another colour than it last had.
    #[inline(always)]
    pub fn paint<S: Simd>(&mut self, simd: S, stage: &Stage<'_>) -> u16 {
        match stage.colour {
            Some(colour) => self.paint_with(simd, Fixed(colour), stage),
            None if stage.always_has_three_parents => self.paint_with(simd, MeanOfThree, stage),
            None => self.paint_with(simd, Mean, stage),
        }
    }

    #[inline(always)]
    fn paint_with<S: Simd>(&mut self, simd: S, mixer: impl Mixer, stage: &Stage<'_>) -> u16 {
        let births = self.births.list(simd, stage.cells, stage.rows, stage.number, stage.needed);
        if stage.number == stage.rows.depth && stage.number > 1 {
            paint_births::<S, true>(simd, mixer, stage.neighbours, births, &mut self.canvas)
        } else {
            paint_births::<S, false>(simd, mixer, stage.neighbours, births, &mut self.canvas)
        }
    }
}

#[inline(always)]
fn paint_births<S: Simd, const COMPARES: bool>(
    simd: S,
    mixer: impl Mixer,
    neighbours: usize,
    births: &[Birth],
    canvas: &mut Canvas,
) -> u16 {
    let mut watchers = 0;
    for &Birth { corner, square } in births {
        let colour = mixer.newborn(simd, &canvas.colours[corner as usize..], square as usize & (neighbours % SQUARES));
        let centre = corner as usize + STRIDE + 1;
        if COMPARES {
            let in_tile = centre - position(0, 0);
            let near = watchers_of(in_tile % STRIDE % TILE_SIDE, in_tile / STRIDE % TILE_SIDE);
            watchers |= std::hint::select_unpredictable(canvas.colours[centre] == colour, 0, near);
        }
        canvas.colours[centre] = colour;
    }
    watchers
}
