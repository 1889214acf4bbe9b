//! Changing a world by hand. A change that fails leaves the world as it was.

use super::World;
use crate::colour::{Colouring, Scheme};
use crate::engine::Layout;
use crate::error::Result;
use crate::geometry::{Grid, Point, Rect};
use crate::pattern::{Block, Pattern, SIDE_SHIFT, block_rect};
use crate::rule::Rule;
use crate::soup::Soup;

impl World {
    pub(crate) fn set_rule(&mut self, rule: Rule) {
        self.law.rule = rule;
    }

    pub(crate) fn set_colouring(&mut self, colouring: Colouring) -> Result<()> {
        self.keep_colours(colouring.scheme != Scheme::Black)?;
        self.law.colouring = colouring;
        Ok(())
    }

    /// Gives the number of cells that fell off the new grid.
    pub(crate) fn set_grid(&mut self, grid: Grid) -> Result<u64> {
        let before = self.population();
        *self = self.copy_with(Layout { grid, ..self.layout })?;
        Ok(before - self.population())
    }

    fn keep_colours(&mut self, needed: bool) -> Result<()> {
        if needed && !self.layout.coloured {
            *self = self.copy_with(Layout { coloured: true, ..self.layout })?;
        }
        Ok(())
    }

    /// Adds cells and erases none. If they have no colours, they get the scheme's.
    pub(crate) fn paste(&mut self, pattern: &Pattern) -> Result<()> {
        pattern.check_on(self.grid())?;
        self.keep_colours(pattern.has_colours())?;
        let colour = (!pattern.has_colours()).then(|| self.colouring().inserted(self.generation));
        self.change_under(pattern, |block, added| match colour {
            // A cell that is alive already keeps its colour.
            Some(colour) => {
                (0..).zip(added.rows.iter()).for_each(|(y, row)| block.add_row(y, row & !block.rows[y], |_| colour))
            }
            None => block.paste(added),
        })
    }

    pub(crate) fn erase(&mut self, pattern: &Pattern) -> Result<()> {
        self.change_under(pattern, |block, erased| {
            block.rows.iter_mut().zip(erased.rows.iter()).for_each(|(row, gone)| *row &= !gone)
        })
    }

    pub(crate) fn clear(&mut self, area: Rect) -> Result<()> {
        self.change(&self.occupied(Some(area)), |place, block| block.erase(area.moved(-block_rect(place).min), true))
    }

    /// Replaces what is in `area` with a soup.
    pub(crate) fn sow(&mut self, area: Rect, density: f64, seed: u64) -> Result<()> {
        let Some(area) = self.grid().clip(area) else { return Ok(()) };
        let (places, soup) =
            (area.coarse(SIDE_SHIFT), Soup::new(area, seed, density, self.colouring().born(self.generation)));
        self.budget().allow(places.area(), 3 * Block::bytes(self.is_coloured()), format!("a soup of {area}"))?;
        self.change(&places.points().collect::<Vec<_>>(), |place, block| {
            block.erase(area.moved(-block_rect(place).min), true);
            block.paste(&soup.block(place));
        })
    }

    fn change_under(&mut self, pattern: &Pattern, change: impl Fn(&mut Block, &Block)) -> Result<()> {
        let places: Vec<Point> = pattern.blocks().map(|(place, _)| place).collect();
        self.change(&places, |place, block| pattern.block(place).into_iter().for_each(|other| change(block, other)))
    }

    fn change(&mut self, places: &[Point], change: impl Fn(Point, &mut Block)) -> Result<()> {
        let mut blocks: Vec<(Point, Block)> = self.blocks(places).collect::<Result<_>>()?;
        blocks.iter_mut().for_each(|(place, block)| change(*place, block));
        self.engine.write(&blocks)
    }
}
