//! Storing the cells that a kernel makes, and noting where they bring changes.

use std::ops::Range;

use fearless_simd::prelude::*;
use teralife_core::geometry::{Point, Rect};
use teralife_core::pattern::{SIDE, StateRow, States};

use super::padded::{CellVector, load, store};

pub struct Output<'a> {
    /// They begin as the generation before the present one.
    states: &'a mut States,
    /// All ones in the columns that are due. Kernels may compute others too, from cells that were not gathered.
    is_due: StateRow,
    /// Not zero for the first and the last of the rows, and of the columns, that have changed.
    changed_rows: StateRow,
    changed_columns: StateRow,
}

impl<'a> Output<'a> {
    #[inline(always)]
    pub fn new(states: &'a mut States, area: Rect) -> Self {
        let mut is_due = [0; SIDE];
        is_due[area.min.x as usize..area.max.x as usize].fill(u8::MAX);
        Self { states, is_due, changed_rows: [0; SIDE], changed_columns: [0; SIDE] }
    }

    /// Stores a vector of cells from (x, y) on. Gives the bits that it has changed, which must then be noted.
    #[inline(always)]
    pub fn replace<S: Simd>(&mut self, simd: S, x: usize, y: i64, next: CellVector<S>) -> CellVector<S> {
        let row = &mut self.states[y as usize];
        let old: CellVector<S> = load(simd, row, x);
        let changes = (old ^ next) & load::<S, CellVector<S>>(simd, &self.is_due, x);
        store(old ^ changes, row, x);
        changes
    }

    /// Takes the changes in the columns from x on as those of each of the rows.
    #[inline(always)]
    pub fn note<S: Simd>(&mut self, simd: S, x: usize, rows: Range<i64>, changes: CellVector<S>) {
        if !changes.simd_eq(0).all_true() {
            store(load::<S, CellVector<S>>(simd, &self.changed_columns, x) | changes, &mut self.changed_columns, x);
            self.changed_rows[rows.start as usize] = 1;
            self.changed_rows[rows.end as usize - 1] = 1;
        }
    }

    #[inline(always)]
    pub fn store_row<S: Simd>(&mut self, simd: S, y: i64, next: &StateRow) {
        let mut any = CellVector::splat(simd, 0);
        for x in (0..SIDE).step_by(CellVector::<S>::LEN) {
            let changes = self.replace(simd, x, y, load(simd, next, x));
            store(load::<S, CellVector<S>>(simd, &self.changed_columns, x) | changes, &mut self.changed_columns, x);
            any |= changes;
        }
        self.changed_rows[y as usize] = u8::from(!any.simd_eq(0).all_true());
    }

    /// A box around the cells that have changed.
    #[inline(always)]
    pub fn changed(&self) -> Option<Rect> {
        let first = |flags: &StateRow| Some(flags.iter().position(|&flag| flag != 0)? as i64);
        let last = |flags: &StateRow| Some(flags.iter().rposition(|&flag| flag != 0)? as i64);
        let top = first(&self.changed_rows)?;
        let corner = Point::new(first(&self.changed_columns)?, top);
        Some(Rect::spanning(corner, Point::new(last(&self.changed_columns)?, last(&self.changed_rows)?)))
    }
}
