//! Putting the buffer into the world.

use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::{Grid, Point};
use teralife_core::pattern::Cutout;
use teralife_core::rule::Rule;
use teralife_world::{Converted, PasteMode};

use super::edit::Scope;
use super::{Buffer, Event, Session};

/// The overlap is found anew for each move of the pointer, so only for a buffer and a world this small.
const MOST_OVERLAID_CELLS: u64 = 100_000;
const MOST_OVERLAID_BYTES: u64 = 16 << 20;

/// Cells whose marks were left out as they were pasted. The world gets those if it takes their rule before it runs.
pub struct PastedMarks {
    rule: Rule,
    cutout: Cutout,
    /// The world that they went into, and its generation.
    when: (u64, u64),
}

impl Session {
    pub(super) async fn find_overlap(&mut self, origin: Point) -> Result<()> {
        let buffer = self.buffer()?;
        let area = buffer.cutout.area.moved(origin);
        let mut overlap = Vec::new();
        if buffer.cutout.cells.cell_count() <= MOST_OVERLAID_CELLS
            && self.world.bytes_of_copy(Some(self.around_parts_of(area))) <= MOST_OVERLAID_BYTES
        {
            let (under, _claim) = self.world.selected_cells(area).await?;
            let under = self.world.header().live_cells(under);
            let cells = buffer.header.live_cells(buffer.cutout.cells.clone());
            overlap.extend(cells.cells().map(|(cell, _)| cell + origin).filter(|&cell| under.get(cell).is_some()));
        }
        self.events.push(Event::Overlap(overlap));
        Ok(())
    }

    fn pieces_to_paste(&self, cutout: &Cutout) -> Result<Vec<Cutout>> {
        let size = cutout.cells.bounds().unwrap_or(cutout.area).size();
        let grid = self.world.grid().frame(cutout.area).size();
        self.world.pieces_of(cutout).map_err(|error| match error {
            Error::CellsOutsideGrid { .. } if size.cmpgt(grid).any() => Error::Invalid(format!(
                "The pattern is {}×{}, and the grid only {}×{}.",
                size.x, size.y, grid.x, grid.y
            )),
            Error::CellsOutsideGrid { .. } => {
                Error::Invalid("There the pattern would reach past the edge of the grid.".into())
            }
            error => error,
        })
    }

    /// The buffer's rule, unless the world runs that, with or without marks.
    fn other_rule(&self, buffer: &Buffer) -> Option<Rule> {
        // One rule file can have been read twice, from two places.
        let own = [self.world.rule().to_string(), self.world.rule().without_marks().to_string()];
        buffer.header.rule.clone().filter(|rule| !own.contains(&rule.to_string()))
    }

    pub(super) async fn paste(&mut self, origin: Point, mode: PasteMode) -> Result<()> {
        self.edit_in_pieces(async |session| session.paste_pieces(origin, mode).await).await
    }

    async fn paste_pieces(&mut self, origin: Point, mode: PasteMode) -> Result<()> {
        let buffer = self.buffer()?;
        let placed = buffer.cutout.clone().moved(origin);
        if let Some(rule) = self.other_rule(&buffer).filter(|_| self.world.status().cell_count() == 0) {
            self.pieces_to_paste(&placed)?;
            let notice = self.edit_piece(Scope::World, async |world| world.set_rule(rule).await).await?;
            self.tell(
                notice
                    .unwrap_or_else(|| format!("The empty world has taken the pattern's rule, {}.", self.world.rule())),
            );
        }
        self.world.check_parity_of(&buffer.header)?;
        let Converted { cells, cell_format, loss } = self.converted(&buffer);
        if let Some(loss) = loss.filter(|loss| loss.changes_outcome()) {
            let Some(ref rule) = buffer.header.rule else {
                refuse!("The buffer has {loss}, and the rule has no place for them.")
            };
            self.events.push(Event::NeedsRule(rule.clone()));
            return Ok(());
        }
        self.take_up_pen().await?;
        for piece in self.pieces_to_paste(&Cutout { cells, area: buffer.cutout.area }.moved(origin))? {
            let scope = Scope::Cells(piece.area);
            self.edit_piece(scope, async |world| world.paste_in_mode(piece, cell_format, mode).await).await?;
        }

        let when = (self.world.stamp().world, self.world.generation());
        let rule = buffer.header.rule.clone().filter(|rule| rule.marks().is_some() && loss.is_some());
        self.pasted_marks = rule.map(|rule| PastedMarks { rule, cutout: placed, when });
        self.events.extend(self.other_rule(&buffer).map(Event::OtherRule));
        if let Some(grid) = buffer.header.grid.filter(|&grid| grid != Grid::Open && grid != self.world.grid()) {
            self.tell(format!("Its own grid is {grid}, which it gets with Open as world."));
        }
        self.events.extend(loss.map(|loss| Event::Notice(loss.notice(self.world.rule()))));
        Ok(())
    }

    /// The marks that the last paste has left out, if they belong to this rule.
    pub(super) async fn pasted_marks_for(&mut self, rule: &Rule) -> Result<Vec<Cutout>> {
        let now = (self.world.stamp().world, self.world.generation());
        let pasted = self.pasted_marks.as_ref().filter(|pasted| (&pasted.rule, pasted.when) == (rule, now));
        let Some(Cutout { cells, area }) = pasted.map(|pasted| pasted.cutout.clone()) else { return Ok(Vec::new()) };
        // Edits may have come since, so only the marks that agree with the live cells are put back.
        let (present, _claim) = self.world.selected_cells(area).await?;
        let (present, live) = (self.world.header().live_cells(present), cells.without_marks());
        let cells = cells.without(&live.without(&present)).without(&present.without(&live));
        Ok(self.world.pieces_of(&Cutout { cells, area }).unwrap_or_default())
    }
}
