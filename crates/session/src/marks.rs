//! The tools for building under a rule with marks, such as LifeHistory.

use teralife_core::error::{Result, refuse};
use teralife_core::geometry::{Point, Rect};
use teralife_core::rule::marks::{MARKED, TRAIL};

use super::Session;
use super::edit::Scope;

impl Session {
    pub(super) async fn toggle_marks(&mut self) -> Result<()> {
        let rule = self.world.rule();
        match rule.with_history() {
            Some(marked) => self.set_rule(marked).await,
            None if rule.marks().is_some() => self.set_rule(rule.without_marks()).await,
            None => refuse!("Only a rule of two states can have marks, and {rule} has {}.", rule.states()),
        }
    }

    pub(super) async fn clear_history(&mut self, area: Option<Rect>) -> Result<()> {
        if self.world.rule().marks().is_none() {
            refuse!("The marks are off, so there is no history to clear.");
        }
        let Some(area) = area.or(self.world.bounds_with_marks().await?) else { return Ok(()) };
        let cleared = |state: u8| if state == TRAIL { 0 } else { state };
        self.edit_parts(area, Scope::Population, async |world, part| world.change_states(part, cleared).await).await
    }

    pub(super) async fn replace_state(&mut self, cell: Point, area: Option<Rect>) -> Result<()> {
        if self.world.rule().states() == 2 {
            refuse!("Under {} a cell has no other state to get.", self.world.rule());
        }
        let Some(from) = self.world.state_at(cell, 0).await? else {
            refuse!("Point at a cell in the state to be replaced. That one is empty.")
        };
        let Some(area) = area.or(self.world.bounds_with_marks().await?) else { return Ok(()) };
        self.change_state(area, from, self.drawn_state()).await
    }

    /// It switches the marks on if they are off.
    pub(super) async fn mark(&mut self, area: Rect) -> Result<()> {
        if self.world.rule().marks().is_none() {
            self.toggle_marks().await?;
        }
        let (cells, _claim) = self.world.selected_cells(area).await?;
        let [from, to] = if cells.states_present().contains(&1) { [1, MARKED] } else { [MARKED, 1] };
        self.change_state(area, from, to).await
    }

    async fn change_state(&mut self, area: Rect, from: u8, to: u8) -> Result<()> {
        let changed = |state: u8| if state == from { to } else { state };
        self.edit_parts(area, Scope::Cells, async |world, part| world.change_states(part, changed).await).await
    }
}
