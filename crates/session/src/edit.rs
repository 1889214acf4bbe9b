//! Changing the world in ways that can be undone, and undoing them.

use std::sync::Arc;

use teralife_core::colour::{Colouring, Rgb, Scheme};
use teralife_core::count::grouped;
use teralife_core::error::{Error, Result};
use teralife_core::geometry::{Grid, Image, Point, Rect};
use teralife_core::gradient::Gradient;
use teralife_core::pattern::{Cell, CellFormat, Pattern, SIDE_SHIFT};
use teralife_core::rule::Rule;
use teralife_format::Notes;
use teralife_world::{History, Return, RunLength, Stamp, World, WorldFactory, WorldOptions};

use super::{Event, Ink, Session, View};

/// An edit of more blocks than this is taken to have changed something, because comparing would slow it down.
const MOST_COMPARED_BLOCKS: u64 = 256;

#[derive(Default)]
pub struct Edits {
    /// Whether the last was a piece of a stroke, and more may follow.
    pub is_stroking: bool,
    /// Whether that stroke has brought any cell to life.
    has_added_cells: bool,
    /// What the first cell of that stroke has made of `Ink::Toggle`.
    toggled_to: Option<Ink>,
    /// Whether the timeline is being dragged, and the state before that is already the next to be undone.
    is_seeking: bool,
    /// Rises with every change but stepping.
    pub revision: u64,
}

/// What an edit can change.
#[derive(Clone, Copy)]
pub enum Scope {
    /// The rule, the colouring, the grid, the notes, the generation, or the number of cells.
    World,
    /// It only adds cells to this area, or only takes some away.
    Population(Rect),
    /// Any cells and colours in this area.
    Cells(Rect),
}

/// All of a world that an edit can change.
#[derive(PartialEq)]
struct State {
    population: u128,
    cell_count: u64,
    rule: Rule,
    colouring: Colouring,
    grid: Grid,
    notes: Arc<Notes>,
    generation: u64,
    cells: Pattern,
}

impl Scope {
    fn area(self) -> Option<Rect> {
        match self {
            Self::World => None,
            Self::Population(area) | Self::Cells(area) => Some(area),
        }
    }

    /// Gives nothing if it is too much to compare, or cannot be read.
    async fn state(self, world: &mut World) -> Option<State> {
        let cells = match self {
            Self::Cells(area) if area.coarse(SIDE_SHIFT).area().min(world.status().blocks) > MOST_COMPARED_BLOCKS => {
                return None;
            }
            Self::Cells(area) => world.cells(Some(area)).await.ok()?,
            Self::World | Self::Population(_) => Pattern::default(),
        };
        Some(State {
            population: world.population(),
            cell_count: world.status().cell_count(),
            rule: world.rule().clone(),
            colouring: world.colouring(),
            grid: world.grid(),
            notes: world.notes().clone(),
            generation: world.generation(),
            cells,
        })
    }
}

impl Session {
    /// Makes a change that can be undone. If it changes nothing, it does not count as an edit.
    pub(super) async fn edit<T>(
        &mut self,
        scope: Scope,
        change: impl AsyncFnOnce(&mut World) -> Result<T>,
    ) -> Result<T> {
        self.end_stroke();
        let outcome = self.edit_piece(scope, change).await;
        self.end_stroke();
        outcome
    }

    /// The same, but all the pieces up to `end_stroke` are undone as one.
    pub(super) async fn edit_piece<T>(
        &mut self,
        scope: Scope,
        change: impl AsyncFnOnce(&mut World) -> Result<T>,
    ) -> Result<T> {
        let mut way_back = None;
        if !self.edits.is_stroking {
            way_back = self.history.checkpoint_now(&mut self.world, Return::AtOnce).await?;
        }
        // A script makes too many edits to compare each.
        let before =
            if self.caller.is_some() && self.edits.is_stroking { None } else { scope.state(&mut self.world).await };
        let origin = self.world.origin();
        let result = change(&mut self.world).await?;
        if before.is_some() && before == scope.state(&mut self.world).await {
            self.world.keep_origin(origin);
            return Ok(result);
        }
        if !self.edits.is_stroking {
            self.history.push(way_back);
        }
        self.history.note_edit(scope.area());
        self.playback.record(&self.world);
        self.edits.is_stroking = true;
        self.edits.revision += 1;
        self.world.set_stamp(Stamp { edit: self.edits.revision, ..self.world.stamp() });
        self.is_picture_stale = true;
        Ok(result)
    }

    pub(super) fn end_stroke(&mut self) {
        if self.caller.is_some() {
            return;
        }
        // The overview waits for the end of a stroke.
        self.is_picture_stale |= std::mem::take(&mut self.edits.is_stroking);
        (self.edits.has_added_cells, self.edits.is_seeking, self.edits.toggled_to) = (false, false, None);
    }

    /// Makes one edit of all the parts of the grid under a selection.
    pub(super) async fn edit_parts(
        &mut self,
        area: Rect,
        scope: fn(Rect) -> Scope,
        change: impl AsyncFn(&mut World, Rect) -> Result<()>,
    ) -> Result<()> {
        let pieces = async |session: &mut Self| {
            for Image { part, .. } in session.world.grid().parts_under(area) {
                session.edit_piece(scope(part), async |world| change(world, part).await).await?;
            }
            Ok(())
        };
        self.edit_in_pieces(pieces).await
    }

    /// Makes one edit of several pieces. If one fails, those before it are taken back.
    pub(super) async fn edit_in_pieces(&mut self, pieces: impl AsyncFnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.end_stroke();
        let outcome = pieces(self).await;
        if self.caller.is_none()
            && self.edits.is_stroking
            && outcome.as_ref().is_err_and(|error| !matches!(error, Error::Gpu(_)))
        {
            // A cancel has had its effect, and must not stop this too.
            self.world.task().progress.cancel.withdraw();
            self.revise(History::cancel).await?;
        }
        self.end_stroke();
        outcome
    }

    /// The box around the parts of the grid under a selection.
    pub(super) fn around_parts_of(&self, area: Rect) -> Rect {
        self.world.grid().parts_under(area).into_iter().map(|image| image.part).reduce(Rect::union).unwrap_or(area)
    }

    pub(super) async fn stroke(&mut self, cells: Pattern, ink: Ink) -> Result<()> {
        // The front end shows the stroke until a picture has it, also if it fails.
        self.is_picture_stale = true;
        let Some(area) = cells.bounds() else { return Ok(()) };
        let ink = match (ink, self.edits.toggled_to) {
            _ if self.drawn_state() == 0 => Ink::Erase,
            (Ink::Toggle, Some(ink)) => ink,
            (Ink::Toggle, None) => {
                let is_drawn = self.world.state_at(area.min, 0).await? == Some(self.drawn_state());
                *self.edits.toggled_to.insert(if is_drawn { Ink::Erase } else { Ink::Draw })
            }
            _ => ink,
        };
        if ink == Ink::Erase {
            return self.edit_piece(Scope::Population(area), async |world| world.erase(cells).await).await;
        }
        self.take_up_pen().await?;
        // Drawn cells replace those under them.
        let cell = Cell { state: self.drawn_state(), colour: self.world.colouring().inserted(self.world.generation()) };
        let (cell_format, population) = (self.world.cell_format(), self.world.population());
        let scope = if cell_format == CellFormat::Plain { Scope::Population(area) } else { Scope::Cells(area) };
        self.edit_piece(scope, async |world| world.paste_as(cells.map(|_| Some(cell)), cell_format).await).await?;
        self.edits.has_added_cells |= self.world.population() > population;
        Ok(())
    }

    /// The colouring that new cells will get.
    pub(super) fn colouring(&self) -> Colouring {
        self.pen.filter(|_| self.world.rule().allows_colours()).unwrap_or(self.world.colouring())
    }

    pub(super) async fn set_colour(&mut self, rgb: Rgb) -> Result<()> {
        let now = self.colouring();
        self.pen = Some(match now.scheme {
            Scheme::Black if rgb == Rgb::BLACK => now,
            Scheme::Hybrid => Colouring { rgb, ..now },
            _ => Colouring { scheme: Scheme::Rgb, rgb },
        });
        if self.playback.is_running() { self.push_undo().await } else { Ok(()) }
    }

    /// Gives the world the chosen colour. Call it before cells are added or born.
    pub(super) async fn take_up_pen(&mut self) -> Result<()> {
        let colouring = self.colouring();
        if colouring != self.world.colouring() {
            self.world.set_colouring(colouring).await.inspect_err(|_| self.pen = None)?;
            self.history.note_colouring(&mut self.world).await;
        }
        Ok(())
    }

    pub(super) async fn recolour(&mut self, area: Rect) -> Result<()> {
        self.take_up_pen().await?;
        let state = self.drawn_state();
        if state == 0 {
            return self.clear(area).await;
        }
        self.edit_parts(area, Scope::Cells, async |world, part| world.recolour(part, state).await).await
    }

    pub(super) async fn click(&mut self, cell: Point) -> Result<()> {
        // Among colours a click still toggles, although the pencil has just painted the cell.
        if !self.edits.is_stroking || (self.world.cell_format().has_colours() && !self.edits.has_added_cells) {
            self.stroke(Pattern::from_iter([(cell, Cell::ALIVE)]), Ink::Erase).await?;
        }
        Ok(())
    }

    pub(super) async fn clear(&mut self, area: Rect) -> Result<()> {
        self.edit_parts(area, Scope::Population, async |world, part| world.clear_area(part).await).await
    }

    pub(super) async fn clear_outside(&mut self, area: Rect) -> Result<()> {
        self.edit(Scope::World, async |world| world.clear_outside(area).await).await
    }

    pub(super) async fn advance_outside(&mut self, area: Rect) -> Result<()> {
        self.edit(Scope::Cells(Rect::EVERYWHERE), async |world| world.advance_outside(area).await).await
    }

    pub(super) async fn random_fill(&mut self, area: Rect, density: f64, gradient: Option<Gradient>) -> Result<()> {
        self.take_up_pen().await?;
        let fill = async |world: &mut World, part| world.fill_random(part, density, gradient, fastrand::u64(..)).await;
        self.edit_parts(area, Scope::Cells, fill).await
    }

    pub(super) async fn set_generation(&mut self, generation: u64) -> Result<()> {
        self.playback.stop();
        self.edit(Scope::World, async |world| world.set_generation(generation).await).await?;
        self.playback.restart(&self.world);
        Ok(())
    }

    pub(super) async fn set_notes(&mut self, notes: Notes) -> Result<()> {
        let change = async |world: &mut World| {
            world.set_notes(notes);
            Ok(())
        };
        // The notes are those of the whole run, and must not cut off the way back.
        let (run, stamp) = (self.history.run_of(&self.world), self.world.stamp());
        self.edit(Scope::World, change).await?;
        match run.filter(|_| self.world.stamp() != stamp) {
            Some(run) => self.history.take_over(run, &mut self.world).await,
            None => Ok(()),
        }
    }

    pub(super) async fn set_grid(&mut self, grid: Grid) -> Result<()> {
        self.edit_in_pieces(async |session| session.set_grid_as_piece(grid).await).await
    }

    pub(super) async fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.edit_in_pieces(async |session| session.set_rule_as_piece(rule, World::set_rule).await).await
    }

    /// Changes both in one edit. The old rule may not run on the new grid, or the new rule on the old, so either can go first.
    pub(super) async fn set_rule_on(
        &mut self,
        rule: Rule,
        grid: Grid,
        set_rule: impl AsyncFnOnce(&mut World, Rule) -> Result<Option<String>>,
    ) -> Result<()> {
        rule.check_grid(grid)?;
        let pieces = async |session: &mut Self| {
            if rule.check_grid(session.world.grid()).is_err() {
                let between = if session.world.rule().check_grid(grid).is_ok() { grid } else { Grid::Open };
                session.set_grid_as_piece(between).await?;
            }
            if rule != *session.world.rule() {
                session.set_rule_as_piece(rule, set_rule).await?;
            }
            if grid == session.world.grid() { Ok(()) } else { session.set_grid_as_piece(grid).await }
        };
        self.edit_in_pieces(pieces).await
    }

    async fn set_rule_as_piece(
        &mut self,
        rule: Rule,
        set_rule: impl AsyncFnOnce(&mut World, Rule) -> Result<Option<String>>,
    ) -> Result<()> {
        let marks = self.pasted_marks_for(&rule).await?;
        let change = async |world: &mut World| {
            let mut notice = set_rule(world, rule).await?;
            for piece in marks {
                notice = world.add_cells(piece.cells).await.err().map(|error| error.to_string()).or(notice);
            }
            Ok(notice)
        };
        let notice = self.edit_piece(Scope::World, change).await?;
        self.events.extend(notice.map(Event::Notice));
        Ok(())
    }

    async fn set_grid_as_piece(&mut self, grid: Grid) -> Result<()> {
        let dropped = self.edit_piece(Scope::World, async |world| world.set_grid(grid).await).await?;
        if dropped > 0 {
            let remedy = if self.history.can_undo() { " Undo brings them back." } else { "" };
            self.tell(format!("{} cells fell outside the grid.{remedy}", grouped(dropped)));
        }
        Ok(())
    }

    /// Makes worlds on the same backend and ledger as this one.
    pub(super) fn factory(&self, flags: WorldOptions) -> WorldFactory {
        let mut factory =
            WorldFactory::new(self.world.scheduler().for_another_world(), self.world.task().clone(), flags);
        // A script makes small worlds by the thousand, and a GPU would take longer over each call than the work does.
        if self.caller.is_some() {
            factory.run_length = RunLength::Generations(0);
            factory.scheduler.start_on_cpu();
        }
        WorldFactory { settings: self.settings.clone(), ..factory }
    }

    pub(super) async fn new_empty(&mut self, options: WorldOptions) -> Result<()> {
        let extent = self.replace_world(self.factory(options).empty().await?).await?;
        self.events.push(Event::Created(extent));
        Ok(())
    }

    pub(super) async fn new_soup(&mut self, options: WorldOptions) -> Result<()> {
        // A seed in the settings was for the first soup.
        let factory = WorldFactory { settings: WorldOptions::default(), ..self.factory(options.clone()) };
        let mut soup = match factory.soup().await {
            // The user has agreed to lose a world that history cannot hold, so it may go first.
            Err(Error::TooLarge { needed, allowed, .. })
                if !self.history.can_hold(&self.world) && needed - allowed <= self.world.status().memory =>
            {
                self.new_empty(options).await?;
                factory.soup().await?
            }
            soup => soup?,
        };
        soup.start_journal(None);
        let extent = self.replace_world(soup).await?;
        self.events.push(Event::Created(extent));
        Ok(())
    }

    /// Gives the new world's extent. Nothing is in view until the front end has fitted its view to that.
    pub(super) async fn replace_world(&mut self, mut new: World) -> Result<Option<Rect>> {
        let extent = new.find_extent().await?;
        self.end_stroke();
        self.keep_draft().await?;
        // A page that a link opens begins with a blank world, which nobody wants back.
        let is_blank = self.caller.is_none()
            && self.world.stamp() == Stamp::default()
            && self.world.status().cell_count() == 0
            && !self.history.can_undo();
        if !self.edits.is_stroking {
            let before =
                if is_blank { None } else { self.history.checkpoint_now(&mut self.world, Return::AtOnce).await? };
            if self.has_unsaved_edits() {
                let way_back = match (before.is_some(), self.keeps_edits()) {
                    (true, true) => "Undo brings it back, and it is in the menu, under Unsaved worlds",
                    (true, false) => "Undo brings it back",
                    (false, _) => "It is in the menu, under Unsaved worlds",
                };
                self.tell(format!("The last world has edits that are not saved. {way_back}."));
            }
            self.history.push(before);
        }
        if self.caller.is_some() {
            self.forget_callers_world();
            self.forget_start_from(0);
            self.edits.is_stroking = true;
        }
        self.edits.revision += 1;
        new.set_stamp(Stamp { world: self.edits.revision, edit: self.edits.revision });
        self.world = new;
        self.history.note_edit(None);
        self.pen = None;
        self.set_trails(self.trail_length() as u32);
        self.playback.restart(&self.world);
        self.view = View::Nothing;
        self.leave_other_starts()?;
        Ok(extent)
    }

    pub(super) async fn rewind(&mut self, generation: u64) -> Result<()> {
        self.travel(async |history, world| history.rewind(world, generation).await).await
    }

    pub(super) async fn reset(&mut self) -> Result<()> {
        let edit = self.world.stamp().edit;
        if !self.history.has_run(&self.world) {
            self.write_edits_now().await;
        }
        self.edits.revision += 1;
        let new_edit = self.edits.revision;
        self.travel(async |history, world| history.reset(world, new_edit).await).await?;
        if self.world.stamp().edit != edit {
            self.leave_edits_of_run("Undo");
        }
        Ok(())
    }

    pub(super) async fn undo(&mut self) -> Result<()> {
        let edit = self.world.stamp().edit;
        self.revise(History::undo).await?;
        // After a restart, one step has all the edits of a run.
        if self.world.stamp().edit != edit && self.keeping.start == Some(self.world.stamp()) && !self.history.can_undo()
        {
            self.leave_edits_of_run("Redo");
        }
        Ok(())
    }

    fn leave_edits_of_run(&mut self, way_back: &str) {
        let draft = self.set_draft_aside();
        self.events.extend(draft.map(Event::SetAside));
        self.remark(format!("This is before the edits that were made during the run. {way_back} brings those back."));
    }

    pub(super) async fn unwind(&mut self) -> Result<()> {
        self.travel(History::unwind).await?;
        let generation = self.world.generation();
        self.record().leave_result(generation);
        Ok(())
    }

    pub(super) async fn seek(&mut self, generation: u64) -> Result<()> {
        let was_seeking = self.edits.is_seeking;
        if generation != self.world.generation()
            && let Some(left) = self.travel(async |history, world| history.seek(world, generation).await).await?
        {
            if !was_seeking {
                self.history.push(Some(left));
            }
            self.edits.is_seeking = true;
        }
        Ok(())
    }

    /// Undoes or redoes.
    pub(super) async fn revise(&mut self, go: impl AsyncFnOnce(&mut History, &mut World) -> Result<()>) -> Result<()> {
        self.pasted_marks = None;
        self.travel(go).await
    }

    pub(super) async fn travel<T>(&mut self, go: impl AsyncFnOnce(&mut History, &mut World) -> Result<T>) -> Result<T> {
        self.playback.stop();
        let world = self.world.stamp().world;
        let outcome = go(&mut self.history, &mut self.world).await;
        if self.world.stamp().world != world {
            self.playback.restart(&self.world);
        }
        self.note_travel();
        outcome
    }

    /// Call when the world has gone to another state of its history.
    pub(super) fn note_travel(&mut self) {
        self.end_stroke();
        self.edits.revision += 1;
        self.is_picture_stale = true;
        self.playback.record(&self.world);
    }

    /// Puts finished edits where they are safe from a crash, and from the loss of a GPU.
    pub(super) async fn secure_edits(&mut self) -> Result<()> {
        if self.has_lost_world {
            return Ok(());
        }
        if self.has_undo && !self.edits.is_stroking && self.world.backend().adapter().is_some() {
            self.history.checkpoint_now(&mut self.world, Return::ByReplay).await?;
        }
        self.keep_draft().await
    }
}
