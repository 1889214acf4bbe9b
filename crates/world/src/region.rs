//! Edits of a part of a world that take several steps. One that fails leaves the world as it was.

use teralife_core::colour::{Colouring, Rgb, Scheme};
use teralife_core::error::{Result, refuse};
use teralife_core::geometry::{Grid, Point, Rect};
use teralife_core::gradient::Gradient;
use teralife_core::memory::Claim;
use teralife_core::pattern::{Block, Cell, CellFormat, Cutout, Pattern, SIDE_SHIFT};
use teralife_core::rule::Rule;
use teralife_core::rule::marks::BOUNDARY;
use teralife_engine::{Edit, EngineConfig, SampleGrid, StateColours, StepParams};

use super::{Provenance, World, WorldSummary, engine_config};

/// How pasted cells combine with those under them, as in Golly.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::VariantArray,
    serde::Serialize,
    serde::Deserialize,
)]
#[strum(serialize_all = "lowercase")]
pub enum PasteMode {
    /// Adds cells, and erases none.
    #[default]
    Or,
    /// Cells that match cancel.
    Xor,
    /// Within the rectangle, leaves only the cells that match.
    And,
    /// Replaces all that is under the rectangle.
    Copy,
}

/// What is left where two cells meet in the mode `xor`: nothing if they match, so that a paste can check a pattern.
fn exclusive_or(rule: &Rule, old: u8, pasted: u8) -> u8 {
    let is_alive = |state: u8| state % 2 == 1;
    match rule.marks() {
        // Marks do not count, and a live cell outlasts a dead one.
        Some(_) if is_alive(old) == is_alive(pasted) => 0,
        Some(_) if is_alive(pasted) => pasted,
        None if old ^ pasted <= rule.last_state() => old ^ pasted,
        _ => old,
    }
}

impl World {
    /// The cells in `area`, with the claim on their memory.
    async fn claimed_cells(&mut self, area: Rect) -> Result<(Pattern, Claim)> {
        let claim = self.task.ledger.claim(self.bytes_of_copy(Some(area)), 1, "a copy of the selection")?;
        Ok((self.cells(Some(area)).await?, claim))
    }

    /// The same without their colours.
    pub async fn claimed_uncoloured_cells(&mut self, area: Option<Rect>) -> Result<(Pattern, Claim)> {
        let claim = self.task.ledger.claim(
            self.bytes_of_copy(area).min(self.bytes_of_uncoloured_copy()),
            1,
            "a copy of the cells",
        )?;
        Ok((self.uncoloured_cells(area).await?, claim))
    }

    /// The number of live cells in an area or the whole world, and the box around them.
    pub async fn live_cells_in(&mut self, area: Option<Rect>) -> Result<(u128, Option<Rect>)> {
        if area.is_none() {
            return Ok((self.population(), self.live_bounds().await?));
        }
        let (cells, _claim) = self.claimed_uncoloured_cells(area).await?;
        let live = self.unmarked(cells);
        Ok((live.population(), live.bounds()))
    }

    /// How many cells of `area`, or of the whole world, will join the population in the next generation, and how many
    /// will leave it. A copy of the world finds that out.
    pub async fn births_and_deaths(&mut self, area: Option<Rect>) -> Result<[u128; 2]> {
        if self.backend().has_one_engine() {
            refuse!("births and deaths need a copy of the world, so they cannot be counted across ranks");
        }
        let mut copy = self.duplicate().await?;
        copy.run_for(1).await?;
        let next = copy.cells_to_compare(area).await?;
        drop(copy);
        let births = self.compare(&next.cells, area).await?.only_in_second();
        Ok([births, self.live_cells_in(area).await?.0 + births - next.cells.population()])
    }

    /// Adds cells in the colours that they have, also if those are black.
    pub(super) async fn put(&mut self, cells: Pattern) -> Result<()> {
        self.edit(Edit::Paste { cells, colour: None }).await
    }

    /// Gives `area` the cells that it had before a change that has stopped half way.
    async fn restore_unless_done<T>(&mut self, outcome: Result<T>, area: Rect, before: Pattern) -> Result<T> {
        if outcome.is_err() {
            // A cancel has had its effect, and must not stop this too.
            self.task.progress.cancel.withdraw();
            self.clear_area(area).await?;
            self.put(before).await?;
        }
        outcome
    }

    /// Clears `area`, and runs `fill`, which must change nothing if it fails.
    async fn refill<T>(&mut self, area: Rect, fill: impl AsyncFnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (before, _claim) = self.claimed_cells(area).await?;
        self.clear_area(area).await?;
        let outcome = fill(self).await;
        self.restore_unless_done(outcome, area, before).await
    }

    /// Leaves out the marks on dead cells that would take the place of a live one in `under`.
    pub(super) fn sparing_live_cells(&self, cells: Pattern, under: &Pattern) -> Pattern {
        if self.rule().marks().is_none() {
            return cells;
        }
        cells.without(&under.without_marks().without(&cells.without_marks()))
    }

    /// See `paste_as` for `cell_format`.
    pub async fn paste_in_mode(
        &mut self,
        Cutout { cells, area }: Cutout,
        cell_format: CellFormat,
        mode: PasteMode,
    ) -> Result<()> {
        cells.check_on(self.grid())?;
        match mode {
            PasteMode::Or if self.rule().marks().is_none() || cells.last_state() < 2 => {
                self.paste_as(cells, cell_format).await
            }
            PasteMode::Copy => self.refill(area, async |world| world.paste_as(cells, cell_format).await).await,
            PasteMode::Or | PasteMode::Xor | PasteMode::And => {
                let (under, _claim) = self.claimed_cells(area).await?;
                // Trees that share their blocks are about to be gone through one by one.
                let blocks = under.block_count().saturating_add(cells.block_count());
                let bytes = self.cell_format().bytes(blocks, under.cell_count().saturating_add(cells.cell_count()));
                let _room = self.task.ledger.claim(bytes, 1, format!("pasting in the mode {mode}"))?;
                if mode == PasteMode::Or {
                    return self.paste_as(self.sparing_live_cells(cells, &under), cell_format).await;
                }
                let rule = self.rule().clone();
                if mode == PasteMode::And {
                    let kept = under.combined(&cells, |old, pasted| (exclusive_or(&rule, old, pasted) == 0).into());
                    return self.erase(under.without(&kept)).await;
                }
                let mut added = cells.without(&under);
                added.paste(&under.combined(&cells, |old, pasted| exclusive_or(&rule, old, pasted)));
                self.erase(cells).await?;
                let outcome = self.paste_as(added, cell_format).await;
                self.restore_unless_done(outcome, area, under).await
            }
        }
    }

    /// Gives the live cells in `area` the colour that drawn ones would get, or where there are states, this one.
    pub async fn recolour(&mut self, area: Rect, state: u8) -> Result<()> {
        let (cells, _claim) = self.claimed_cells(area).await?;
        let cell = Cell { state, colour: self.colouring().inserted(self.generation()) };
        let (cells, colour) = if self.cell_format().has_states() {
            // Dead cells that have marks stay as they are.
            let has_marks = self.rule().marks().is_some();
            (cells.map(|old| Some(if has_marks && old.state % 2 == 0 { old } else { cell })), None)
        } else {
            (cells, Some(cell.colour))
        };
        self.refill(area, async |world| world.edit(Edit::Paste { cells, colour }).await).await
    }

    /// Colours the cells in an area, or all of them, in soft regions. Births mix those colours from then on.
    pub async fn paint(&mut self, area: Option<Rect>, mut gradient: Gradient, seed: u32) -> Result<()> {
        if !self.rule().allows_colours() {
            refuse!("the cells of {} have no colours, so a palette cannot paint them", self.rule());
        }
        let Some(area) = area.or(self.find_extent().await?) else { return Ok(()) };
        // A small pattern should still have all the colours.
        gradient.region_size.take_if(|size| area.size().max_element() < 4 * i64::from(size.get()));
        let (cells, _claim) = self.claimed_cells(Rect::EVERYWHERE).await?;
        let bytes = CellFormat::Coloured.bytes(cells.block_count(), cells.cell_count());
        let _room = self.task.ledger.claim(bytes, 1, "the cells in their colours")?;
        let (count, mut blocks) = (cells.block_count(), Vec::new());
        for (coord, block) in cells.into_blocks() {
            self.task.progress.report(blocks.len() as u64, count)?;
            let painted =
                block.cells().map(|(x, y, cell)| match (coord << SIDE_SHIFT) + Point::new(x as i64, y as i64) {
                    place if area.contains(place) => {
                        (x, y, Cell { colour: gradient.colour_at(place, area, seed), ..cell })
                    }
                    _ => (x, y, cell),
                });
            blocks.push((coord, Block::from_cells(painted)));
        }
        let params = StepParams {
            rule: self.rule().clone(),
            colouring: Colouring { scheme: Scheme::Hybrid, ..self.colouring() },
        };
        let config = EngineConfig { grid: self.grid(), cell_format: CellFormat::Coloured };
        *self = self.with_only(blocks.into_iter().collect(), config, params).await?;
        Ok(())
    }

    /// Changes the states in `area`, under a rule that has more than two. State 0 leaves no cell.
    pub async fn change_states(&mut self, area: Rect, change: impl Fn(u8) -> u8) -> Result<()> {
        let (cells, _claim) = self.claimed_cells(area).await?;
        let cells = cells.map(|cell| Some(Cell { state: change(cell.state), ..cell }).filter(|cell| cell.state > 0));
        self.refill(area, async |world| world.put(cells).await).await
    }

    /// A world at the same generation, of other cells.
    pub(super) async fn with_only(&self, cells: Pattern, config: EngineConfig, params: StepParams) -> Result<Self> {
        self.with_only_at(self.generation(), cells, config, params).await
    }

    pub(super) async fn with_only_at(
        &self,
        generation: u64,
        cells: Pattern,
        config: EngineConfig,
        params: StepParams,
    ) -> Result<Self> {
        let config = engine_config(config.grid, &params, config.cell_format);
        let summary = WorldSummary::of_cells(config, params, generation, &cells, None);
        let provenance = Provenance { origin: None, journal: None, ..self.provenance.clone() };
        let mut world = Self::empty(summary, &self.scheduler, provenance, self.task.clone())?;
        world.put(cells).await?;
        Ok(world)
    }

    /// A black copy without marks, to experiment on: of the whole world, or of the cells in `area` alone on the plane.
    /// Boundary cells change the outcome, so a copy that has any keeps its marks.
    pub async fn specimen(&mut self, area: Option<Rect>) -> Result<Self> {
        let _claim =
            self.task.ledger.claim(self.bytes_of_copy(area).min(self.bytes_of_uncoloured_copy()), 1, "a copy")?;
        let grid = if area.is_some() { Grid::Open } else { self.grid() };
        let cells = self.uncoloured_cells(area).await?;
        if self.rule().marks().is_some() && cells.states_present().contains(&BOUNDARY) {
            let params = StepParams { rule: self.rule().clone(), colouring: Colouring::default() };
            return self.with_only(cells, EngineConfig { grid, cell_format: self.cell_format() }, params).await;
        }
        let cells = self.unmarked(cells);
        let params = StepParams { rule: self.rule().without_marks(), colouring: Colouring::default() };
        self.with_only(cells, EngineConfig { grid, cell_format: CellFormat::Plain }, params).await
    }

    pub(super) fn check_parts_can_advance(&self) -> Result<()> {
        if self.rule().alternates() {
            refuse!("Under {}, odd and even generations differ, so a part cannot get ahead of the rest.", self.rule());
        }
        Ok(())
    }

    /// What the cells would become if they were alone on the plane. Without colours of their own, they get none.
    pub async fn next_generation_of(&self, cells: Pattern, cell_format: CellFormat) -> Result<Pattern> {
        self.check_parts_can_advance()?;
        let colouring = if cell_format.has_colours() { self.colouring() } else { Colouring::default() };
        let params = StepParams { colouring, rule: self.rule().clone() };
        let mut alone = self.with_only(cells, EngineConfig { grid: Grid::Open, cell_format }, params).await?;
        alone.run_for(1).await?;
        alone.cells(None).await
    }

    /// The commonest state but 0 in the square of 2^`shift` cells a side around `cell`, up to the size of a block.
    pub async fn state_at(&mut self, cell: Point, shift: u32) -> Result<Option<u8>> {
        let shift = shift.min(SIDE_SHIFT);
        let mut counts = [0u32; 256];
        for (_, cell) in self.cells(Some(Rect::at(cell >> shift << shift, Point::splat(1 << shift)))).await?.cells() {
            counts[usize::from(cell.state)] += 1;
        }
        Ok((1..=u8::MAX)
            .filter(|&state| counts[usize::from(state)] > 0)
            .max_by_key(|&state| counts[usize::from(state)]))
    }

    /// The mean colour of the live cells in the square of 2^`shift` cells a side around `cell`.
    pub async fn colour_at(&mut self, cell: Point, shift: u32) -> Result<Option<Rgb>> {
        let area = Rect::spanning(cell, cell).coarse(shift);
        let sample = self
            .sample(SampleGrid { area, shift }, &StateColours::of(self.rule(), Rgb::BLACK))
            .await?
            .into_host()
            .await?[0];
        Ok((sample.coverage() > 0).then(|| sample.colour()))
    }
}
