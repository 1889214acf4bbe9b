//! Changing a world by hand. A change that fails leaves the world as it was.

use std::sync::Arc;

use teralife_core::colour::Colouring;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::{Grid, Rect, TileCoord};
use teralife_core::gradient::Gradient;
use teralife_core::pattern::{Block, CellFormat, Pattern};
use teralife_core::rule::Rule;
use teralife_core::soup::Soup;
use teralife_engine::{Edit, EngineConfig, StepParams, blocks};
use teralife_format::{Header, Notes};

use super::{World, WorldSummary, engine_config};

impl World {
    /// Gives what the user should be told.
    pub async fn set_colouring(&mut self, colouring: Colouring) -> Result<Option<String>> {
        let change = async |world: &mut Self| {
            let params = StepParams { rule: world.rule().clone(), colouring };
            world.reconfigure(engine_config(world.grid(), &params, world.cell_format()), params).await
        };
        self.change_without_marks(colouring.scheme, change).await
    }

    /// Gives the number of cells that fell off the new grid.
    pub async fn set_grid(&mut self, grid: Grid) -> Result<u128> {
        let before = self.population();
        let config = EngineConfig { grid, cell_format: self.cell_format() };
        self.reconfigure(config, self.simulation.params().clone()).await?;
        Ok(before - self.population())
    }

    pub fn set_notes(&mut self, notes: Notes) {
        if let Some(journal) = &mut self.provenance.journal {
            Arc::make_mut(&mut journal.start).notes = notes.clone();
        }
        self.provenance.notes = Arc::new(notes);
    }

    /// Gives the cells as they are another generation's number.
    pub async fn set_generation(&mut self, generation: u64) -> Result<()> {
        let rule = self.rule();
        if rule.is_odd(generation) != rule.is_odd(self.generation()) {
            refuse!("under {rule}, odd and even generations differ, so the number can change only by an even count");
        }
        if generation != self.generation() {
            let _claim = self.task.ledger.claim(self.bytes_of_copy(None), 1, "a copy of the world")?;
            let (config, params) = (self.simulation.engine.config(), self.simulation.params().clone());
            let cells = self.cells(None).await?;
            *self = self.with_only_at(generation, cells, config, params).await?;
        }
        Ok(())
    }

    pub(super) async fn reconfigure(&mut self, config: EngineConfig, params: StepParams) -> Result<()> {
        let before = self.simulation.engine.config();
        let is_change = (config, &params) != (before, self.simulation.params());
        if is_change {
            self.close_patch().await?;
        }
        self.scheduler.reconfigure(&mut self.simulation, config, params, &self.task).await?;
        if is_change {
            self.note_changed(Some(Vec::new()));
        }
        if config != before {
            (self.soup, self.provenance.origin) = (None, None);
        }
        Ok(())
    }

    /// Adds cells and erases none. If they have no colours, they get the scheme's.
    pub async fn add_cells(&mut self, cells: Pattern) -> Result<()> {
        let cell_format = cells.cell_format();
        self.paste_as(cells, cell_format).await
    }

    /// The same, for cells that may have colours of their own even if all of those are black. Under a rule with more
    /// states, they must have its states, and replace those under them.
    pub async fn paste_as(&mut self, cells: Pattern, cell_format: CellFormat) -> Result<()> {
        cells.check_on(self.grid())?;
        if self.cell_format().has_states() {
            return self.edit(Edit::Paste { cells, colour: None }).await;
        }
        if cells.has_colours() {
            let config = EngineConfig { grid: self.grid(), cell_format: CellFormat::Coloured };
            self.reconfigure(config, self.simulation.params().clone()).await?;
        }
        let colour =
            (!cell_format.has_colours() && !cells.has_colours()).then(|| self.colouring().inserted(self.generation()));
        let (config, params) = (self.simulation.engine.config(), self.simulation.params().clone());
        let added = WorldSummary::of_cells(config, params, self.generation(), &cells, colour);
        self.scheduler.make_way_for(&mut self.simulation, &added, &self.task).await;
        self.edit(Edit::Paste { cells, colour }).await
    }

    /// Refuses cells that were taken at a generation of the other parity, under a rule in which that matters.
    pub fn check_parity_of(&self, header: &Header) -> Result<()> {
        let rule = self.rule();
        if header.rule.as_ref().is_some_and(Rule::alternates)
            && rule.alternates()
            && header.is_odd() != rule.is_odd(self.generation())
        {
            let [own, other] = if header.is_odd() { ["an odd", "even"] } else { ["an even", "odd"] };
            refuse!(
                "these cells are from {own} generation, and under {rule} they mean something else at an {other} one; step once first"
            );
        }
        Ok(())
    }

    pub async fn erase(&mut self, cells: Pattern) -> Result<()> {
        self.edit(Edit::Erase(cells)).await
    }

    pub async fn clear_area(&mut self, area: Rect) -> Result<()> {
        self.edit(Edit::Clear(area)).await
    }

    /// Replaces what is in `area` with a soup.
    pub async fn fill_random(&mut self, area: Rect, density: f64, gradient: Option<Gradient>, seed: u64) -> Result<()> {
        let Some(area) = self.grid().clip(area) else { return Ok(()) };
        let soup = Soup::new(area, seed, density, self.colouring().born(self.generation()));
        self.edit(Edit::Soup(Soup { gradient, last_state: self.rule().last_soup_state(), ..soup })).await
    }

    pub async fn edit(&mut self, edit: Edit) -> Result<()> {
        let only_soup = match edit {
            Edit::Soup(soup) if self.status().cell_count() == 0 => Some(soup),
            _ => None,
        };
        if let Err(refusal) = self.simulation.engine.check_edit(&edit) {
            self.scheduler.leave(&mut self.simulation, refusal, &self.task).await?;
        }
        let changed = self.blocks_changed_by(&edit);
        let again = self.scheduler.may_leave_gpu(&self.simulation).then(|| edit.clone());
        match (self.simulation.engine.edit(edit, &self.task).await, again) {
            (Err(cause @ Error::GpuFull(_)), Some(edit)) => {
                self.scheduler.leave_full_gpu(&mut self.simulation, cause, &self.task).await?;
                self.simulation.engine.edit(edit, &self.task).await?;
            }
            (outcome, _) => outcome?,
        }
        self.note_changed(changed);
        (self.soup, self.provenance.origin) = (only_soup, None);
        Ok(())
    }

    /// See `Simulation::fill`.
    pub async fn fill(&mut self, mut blocks: impl Iterator<Item = Result<(TileCoord, Block)>>) -> Result<Option<Rect>> {
        let mut bounds = Vec::new();
        // The blocks may come from a pipe, so each chunk is kept until a GPU has found room for it.
        while self.scheduler.may_leave_gpu(&self.simulation) {
            let length = blocks::chunk_length(&*self.simulation.engine);
            let chunk: Vec<(TileCoord, Block)> = blocks.by_ref().take(length).collect::<Result<_>>()?;
            let is_last = chunk.len() < length;
            bounds.extend(match self.simulation.fill(chunk.iter().cloned().map(Ok)).await {
                Err(cause @ Error::GpuFull(_)) => {
                    self.scheduler.leave_full_gpu(&mut self.simulation, cause, &self.task).await?;
                    self.simulation.fill(chunk.into_iter().map(Ok)).await?
                }
                outcome => outcome?,
            });
            if is_last {
                return Ok(bounds.into_iter().reduce(Rect::union));
            }
        }
        bounds.extend(self.simulation.fill(blocks).await?);
        Ok(bounds.into_iter().reduce(Rect::union))
    }
}
