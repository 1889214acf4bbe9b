//! Changing a world by hand. A change that fails leaves the world as it was.

use super::World;
use crate::colour::{Colouring, Scheme};
use crate::engine::{Edit, Engine, EngineConfig, EngineKind};
use crate::error::Result;
use crate::geometry::{Grid, Rect};
use crate::gradient::Gradient;
use crate::pattern::{CellFormat, Pattern};
use crate::soup::Soup;

impl World {
    /// Gives what the user should be told.
    pub(crate) async fn set_colouring(&mut self, colouring: Colouring) -> Result<Option<String>> {
        let change = async |world: &mut Self| world.take_colouring(colouring).await;
        Ok(self.change_without_marks(self.grid(), colouring.scheme, change).await?.1)
    }

    async fn take_colouring(&mut self, colouring: Colouring) -> Result<()> {
        if !self.rule().allows_colours() {
            self.backend.supports(self.rule(), self.grid(), colouring.scheme)?;
        }
        if let Err(refusal) = self.check_births(colouring) {
            self.leave_hashlife(refusal).await?;
        }
        if colouring.scheme != Scheme::Black {
            self.keep_colours().await?;
        }
        self.params.colouring = colouring;
        self.configure(self.generation());
        Ok(())
    }

    /// Refuses a colouring that the engine cannot run these cells under.
    pub(super) fn check_births(&self, colouring: Colouring) -> Result<()> {
        self.engine.hashlife().map_or(Ok(()), |hashlife| hashlife.check_births(colouring))
    }

    /// Gives the number of cells that fell off the new grid, and what else the user should be told.
    pub(crate) async fn set_grid(&mut self, grid: Grid) -> Result<(u128, Option<String>)> {
        self.change_without_marks(grid, Scheme::Black, async |world| world.take_grid(grid).await).await
    }

    async fn take_grid(&mut self, grid: Grid) -> Result<u128> {
        let before = self.population();
        let backend = if grid == Grid::Open { self.backend.clone() } else { self.backend.on_tiles() };
        *self = self.copy(backend, EngineConfig { grid, ..self.config }, self.task.progress.clone()).await?;
        Ok(before - self.population())
    }

    async fn keep_colours(&mut self) -> Result<()> {
        if !self.config.cell_format.has_colours() {
            let config = EngineConfig { cell_format: CellFormat::Coloured, ..self.config };
            *self = self.copy(self.backend.clone(), config, self.task.progress.clone()).await?;
        }
        Ok(())
    }

    /// Adds cells and erases none. If they have no colours, they get the scheme's.
    pub(crate) async fn add_cells(&mut self, cells: Pattern) -> Result<()> {
        let cell_format = cells.cell_format();
        self.paste_as(cells, cell_format).await
    }

    /// The same, for cells that may have colours of their own even if all of those are black. Under a rule that takes
    /// bytes, they must have its states, and replace those under them.
    pub(crate) async fn paste_as(&mut self, cells: Pattern, cell_format: CellFormat) -> Result<()> {
        cells.check_on(self.grid())?;
        if self.cell_format().has_states() {
            return self.edit(Edit::Paste { cells, colour: None }).await;
        }
        if cells.has_colours() {
            self.keep_colours().await?;
        }
        let colour =
            (!cell_format.has_colours() && !cells.has_colours()).then(|| self.colouring().inserted(self.generation()));
        // Cells that mostly repeat may fit only on HashLife. If the world cannot go there, they take their chance.
        let backend = self.backend.for_cells(&cells, colour, self.config, &self.params);
        if backend.kind() == EngineKind::HashLife
            && self.engine.hashlife().is_none()
            && self.is_far_from_the_edge().await
        {
            self.move_to(backend).await.ok();
        }
        self.edit(Edit::Paste { cells, colour }).await
    }

    pub(crate) async fn erase(&mut self, cells: Pattern) -> Result<()> {
        self.edit(Edit::Erase(cells)).await
    }

    pub(crate) async fn clear_area(&mut self, area: Rect) -> Result<()> {
        self.edit(Edit::Clear(area)).await
    }

    /// Replaces what is in `area` with a soup.
    pub(crate) async fn fill_random(
        &mut self,
        area: Rect,
        density: f64,
        gradient: Option<Gradient>,
        seed: u64,
    ) -> Result<()> {
        let Some(area) = self.grid().clip(area) else { return Ok(()) };
        let soup = Soup::new(area, seed, density, self.colouring().born(self.generation()));
        self.edit(Edit::Soup(Soup { gradient, last_state: self.rule().last_soup_state(), ..soup })).await
    }

    pub(crate) async fn edit(&mut self, edit: Edit) -> Result<()> {
        let only_soup = match edit {
            Edit::Soup(soup) if self.cell_count() == 0 => Some(soup),
            _ => None,
        };
        // Only HashLife can refuse an edit. Tiles take a pattern that nobody else holds without copying it.
        let spare = self.engine.hashlife().map(|_| edit.clone());
        match (self.engine.edit(edit, &self.task).await, spare) {
            (Err(refusal), Some(edit)) => {
                self.leave_hashlife(refusal).await?;
                self.engine.edit(edit, &self.task).await?;
            }
            (outcome, _) => outcome?,
        }
        self.soup = only_soup;
        self.origin = None;
        Ok(())
    }
}
