//! Taking cells from one rule to another, and doing without marks where they cannot be kept.

use std::fmt;

use teralife_core::colour::{Colouring, Scheme};
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::{Rect, TileCoord};
use teralife_core::pattern::{Block, Cell, CellFormat, Pattern};
use teralife_core::rule::marks::BOUNDARY;
use teralife_core::rule::{Marks, Rule};
use teralife_engine::{EngineConfig, StepParams};
use teralife_format::Document;

use super::{World, WorldFactory, WorldOptions};

/// What a pattern has that a rule has no place for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    Colours,
    Marks,
    /// Marks, among them some that change how it evolves.
    Boundary,
    /// The highest of the states.
    State(u8),
}

pub struct Converted {
    pub cells: Pattern,
    pub cell_format: CellFormat,
    pub loss: Option<Loss>,
}

/// What the use of a world means for its marks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MarksUse {
    Shown,
    /// Nothing will show them, so the fast engines can run, unless there are boundary cells.
    Unseen,

    /// This cannot keep them.
    Barred(&'static str),
}

impl Loss {
    pub fn changes_outcome(self) -> bool {
        matches!(self, Self::Boundary | Self::State(_))
    }

    pub fn notice(self, rule: &Rule) -> String {
        match self {
            Self::State(_) => {
                format!("{rule} has only {} states, so the cells in higher ones are dropped", rule.states())
            }
            _ => format!("{rule} has no {self}, so those of the pattern are dropped"),
        }
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Colours => write!(f, "colours"),
            Self::Marks => write!(f, "marks"),
            Self::Boundary => write!(f, "marks and boundary cells"),
            Self::State(state) => write!(f, "cells in states up to {state}"),
        }
    }
}

/// Makes cells that were under the rule `from` fit for the rule `to`.
pub fn convert(cells: Pattern, cell_format: CellFormat, from: Option<&Rule>, to: &Rule) -> Converted {
    let plain = |cells: Pattern, loss: Option<Loss>| Converted { cells, cell_format: CellFormat::Plain, loss };
    if cells.has_colours() && !to.allows_colours() {
        return plain(cells.map(|_| Some(Cell::ALIVE)), Some(Loss::Colours));
    }
    let highest = cells.last_state();
    if highest == 1 {
        let keeps_colours = cell_format.has_colours() && to.allows_colours();
        return if keeps_colours { Converted { cells, cell_format, loss: None } } else { plain(cells, None) };
    }
    if from.and_then(Rule::marks).is_some() && to.marks().is_none() {
        let loss = if cells.states_present().contains(&BOUNDARY) { Loss::Boundary } else { Loss::Marks };
        return plain(cells.without_marks(), Some(loss));
    }
    if highest <= to.last_state() {
        return Converted { cells, cell_format, loss: None };
    }
    let is_marked = from.and_then(Rule::marks).is_some();
    let cells = cells.map(|cell| match cell.state {
        state if state <= to.last_state() => Some(cell),
        state => (is_marked && state % 2 == 1).then_some(Cell::ALIVE),
    });
    let cell_format = cells.cell_format();
    Converted { cells, cell_format, loss: Some(Loss::State(highest)) }
}

/// What keeps such a world from having marks.
fn bar_to_marks(scheme: Scheme) -> Option<&'static str> {
    (scheme != Scheme::Black).then_some("a coloured world")
}

fn dropped_notice(bar: &str, rule: &Rule) -> String {
    format!("{bar} cannot keep the marks of {rule}, so they are dropped and {} runs", rule.without_marks())
}

fn boundary_error(bar: &str, rule: &Rule) -> Error {
    Error::HasBoundary { obstacle: bar.into(), plain_rule: rule.without_marks().to_string() }
}

/// What became of a world's rule, and what the user should be told of that.
#[derive(Default)]
pub struct RuleChoice {
    pub notices: Vec<String>,
    /// Those of the rule, if the world does without them only because nobody would see them.
    pub unseen_marks: Option<Marks>,
}

impl WorldFactory {
    /// Decides the rule and the scheme of the world that the document, or else a soup, will make, and converts the
    /// document's cells to suit. Doing so again changes nothing.
    pub fn choose_rule(&mut self, mut document: Option<&mut Document>, marks_use: MarksUse) -> Result<RuleChoice> {
        let (options, _) = self.options_and_grid(document.as_ref().map(|document| &document.header))?;
        let asked = options.rule.clone().unwrap_or_default();
        let mut choice = RuleChoice::default();
        let mut rule = asked.clone();
        if asked.marks().is_some() {
            // A scheme from the settings gives way to the marks.
            let of_file = document.as_ref().and_then(|document| document.header.scheme);
            let scheme = self.flags.or(&WorldOptions::default()).scheme.or(of_file);
            let bar = match marks_use {
                MarksUse::Barred(bar) => Some(bar),
                _ => bar_to_marks(scheme.unwrap_or_default()),
            };
            let has_boundary = match &mut document {
                Some(document)
                    if document.header.cell_format.has_states() && (bar.is_some() || marks_use != MarksUse::Shown) =>
                {
                    document.cells.pattern(&self.task)?.states_present().contains(&BOUNDARY)
                }
                _ => false,
            };
            match (bar, marks_use) {
                (Some(bar), _) if has_boundary => return Err(boundary_error(bar, &asked)),
                (Some(bar), _) => choice.notices.push(dropped_notice(bar, &asked)),
                (None, _) if has_boundary => {}
                (None, MarksUse::Unseen) => choice.unseen_marks = asked.marks(),

                (None, _) => {}
            }
            if choice.unseen_marks.is_some() || !choice.notices.is_empty() {
                rule = asked.without_marks();
            }
        }

        if let Some(document) = document {
            let is_told = rule != asked;
            let loss = self.convert_document(document, &asked, &rule)?;
            choice.notices.extend(loss.filter(|_| !is_told).map(|loss| loss.notice(&rule)));
        }
        self.flags.rule = Some(rule.clone());
        // Under such a rule a palette is for the states, which only pictures show.
        self.flags.gradient.take_if(|_| rule.has_dying_states());
        // A scheme from the file or the settings is meant for two-state rules. One that is asked for is refused.
        if !rule.allows_colours() && self.flags.or(&WorldOptions::default()).scheme.is_none() {
            self.flags.scheme = Some(Scheme::Black);
        }
        Ok(choice)
    }

    fn convert_document(&self, document: &mut Document, asked: &Rule, rule: &Rule) -> Result<Option<Loss>> {
        let header = &mut document.header;
        let own_rule = header.rule.replace(rule.clone());
        let is_suited = match header.cell_format {
            CellFormat::Plain => true,
            CellFormat::Coloured => rule.allows_colours(),
            CellFormat::States(_) => own_rule == Some(rule.clone()),
        };
        if is_suited {
            return Ok(None);
        }
        // The states of an array, or of a pattern in an unknown rule, are those of the rule that is asked for.
        let from = own_rule.filter(|own| own.states() > 2).unwrap_or(asked.clone());
        let pattern = document.cells.pattern(&self.task)?;
        let Converted { cells, cell_format, loss } =
            convert(std::mem::take(pattern), header.cell_format, Some(&from), rule);
        *pattern = cells;
        header.cell_format = cell_format;
        if let Some(Loss::State(state)) = loss {
            refuse!("the pattern has cells in state {state}, and the last state of {rule} is {}", rule.last_state());
        }
        Ok(loss)
    }
}

impl World {
    /// Gives what the user should be told.
    pub async fn set_rule(&mut self, rule: Rule) -> Result<Option<String>> {
        let mut loss = None;
        if rule == *self.rule() || (rule.allows_colours() && self.rule().allows_colours()) {
            let params = StepParams { rule: rule.clone(), colouring: self.colouring() };
            self.reconfigure(self.simulation.engine.config(), params).await?;
        } else {
            (*self, loss) = self.under(&rule).await?;
        }
        Ok(loss.map(|loss| loss.notice(&rule)))
    }

    /// The same as Golly does it. Each state keeps its number, whatever that means now, or else becomes the rule's last.
    pub async fn set_rule_by_numbers(&mut self, rule: Rule) -> Result<Option<String>> {
        if self.rule().states() == 2 {
            return self.set_rule(rule).await;
        }
        rule.check_grid(self.grid())?;
        let _claim = self.task.ledger.claim(self.bytes_of_copy(None), 2, "a copy of the world")?;
        let cells = self.cells(None).await?.map(|cell| Some(Cell::in_state(cell.state.min(rule.last_state()))));
        let config = EngineConfig { cell_format: CellFormat::Plain, grid: self.grid() };
        *self = self.with_only(cells, config, StepParams { rule, colouring: self.colouring() }).await?;
        Ok(None)
    }

    /// Makes a copy under a rule that keeps other things of each cell.
    async fn under(&mut self, rule: &Rule) -> Result<(Self, Option<Loss>)> {
        let colouring = Colouring { scheme: Scheme::Black, ..self.colouring() };
        rule.check_grid(self.grid())?;
        let _claim = self.task.ledger.claim(self.bytes_of_copy(None), 2, "a copy of the world")?;
        let Converted { cells, loss, .. } =
            convert(self.cells(None).await?, self.cell_format(), Some(self.rule()), rule);
        let config = EngineConfig { cell_format: CellFormat::Plain, grid: self.grid() };
        Ok((self.with_only(cells, config, StepParams { rule: rule.clone(), colouring }).await?, loss))
    }

    /// Runs a change that marks would not survive, on a copy without them. Gives what the user should be told.
    pub(super) async fn change_without_marks(
        &mut self,
        scheme: Scheme,
        change: impl AsyncFnOnce(&mut Self) -> Result<()>,
    ) -> Result<Option<String>> {
        let rule = &self.rule().clone();
        let Some(bar) = rule.marks().and(bar_to_marks(scheme)) else {
            return change(self).await.map(|()| None);
        };
        let (mut copy, loss) = self.under(&rule.without_marks()).await?;
        if loss == Some(Loss::Boundary) {
            return Err(boundary_error(bar, rule));
        }
        change(&mut copy).await?;
        *self = copy;
        Ok(Some(dropped_notice(bar, rule)))
    }

    /// The cells of `area`, or of the whole world, without colours or marks.
    pub(super) async fn live_cells(&mut self, area: Option<Rect>) -> Result<Pattern> {
        self.check_for_analysis(area).await?;
        let cells = self.uncoloured_cells(area).await?;
        Ok(self.unmarked(cells))
    }

    /// Under a rule without marks, even states are cells like any others.
    pub(super) fn unmarked(&self, cells: Pattern) -> Pattern {
        if self.rule().marks().is_some() { cells.without_marks() } else { cells }
    }

    /// Refuses cells whose future does not follow from the live ones.
    pub async fn check_for_analysis(&mut self, area: Option<Rect>) -> Result<()> {
        if self.has_boundary(area).await? { Err(boundary_error("analysis", self.rule())) } else { Ok(()) }
    }

    /// Whether any block that `area` touches has a boundary cell.
    pub(super) async fn has_boundary(&mut self, area: Option<Rect>) -> Result<bool> {
        if self.status().marks == 0 {
            return Ok(false);
        }
        let mut has_boundary = false;
        let check = |_: TileCoord, block: Block| {
            has_boundary |= block.last_state() >= BOUNDARY && block.cells().any(|(.., cell)| cell.state == BOUNDARY);
            Ok(())
        };
        self.read_each(&self.occupied(area), check).await?;
        Ok(has_boundary)
    }
}
