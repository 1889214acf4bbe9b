//! What a Python script asks of a world. `python/package/teralife/golly/` makes these calls, as JSON.
//!
//! A script makes them one at a time, and waits for each answer. All that it does to a world between
//! `Request::BeginCalls` and `Request::EndCalls` is one stroke, which is undone as one. The pictures show it only when it
//! asks for that, so they take none of its time.

mod cells;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::{Grid, Point, Rect};
use teralife_core::platform::files;
use teralife_core::rule::Rule;
use teralife_format::library::{self, Location, Saved};
use teralife_format::{Cells, Notes, golly};
use teralife_render::export::Output;
use teralife_render::view::{Paint, PaletteChoice};
use teralife_world::{Moment, Return, World, WorldOptions};

pub use self::cells::Area;
use self::cells::{CellList, Put};
use super::edit::Scope;
use super::{Event, Session};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    Describe,
    /// The colour of each state.
    Colours,
    /// The box around the cells in an area, or around all.
    Bounds(Option<Area>),
    Cells(Area),
    /// The states in a square of the plane, by its column and row.
    Block(Point),
    Hash(Area),
    /// The cells of a file, with their corner at the origin.
    Load(PathBuf),
    /// The size of the pattern in a text, and then its cells.
    Parse(String),
    Evolve {
        cells: CellList,
        generations: u64,
    },

    Put(Put),
    Clear(Area),
    ClearOutside(Area),
    RandomFill(Area, f64),
    AdvanceInside(Area),
    AdvanceOutside(Area),
    Run(u128),
    Reset,
    SetGeneration(u64),
    SetRule(String),
    SetName(String),

    /// Makes an empty world of this name, under the same rule.
    New(String),
    /// If the file is not to be the world's own, the world does not know of it afterwards.
    Open {
        path: PathBuf,
        is_own: bool,
    },
    Save {
        path: PathBuf,
        is_own: bool,
    },
    /// Opens whatever the command line takes for a pattern.
    Find(PathBuf),
    /// Fails if the world could not be saved there.
    CheckOutput(PathBuf),
    /// Lets the pictures show the world as it is.
    Update,
}

/// The generation, the number of cells that are not in state 0, and the call's own result.
#[derive(Debug, Serialize)]
pub struct Answer(u64, u128, Value);

#[derive(Debug, Serialize)]
#[serde(untagged)]
enum Value {
    Nothing,
    Number(i32),
    Numbers(Vec<i64>),
    Text(String),
    Colours(Vec<[u8; 3]>),
    Facts {
        rule: String,
        states: u16,
        sides: [Option<u64>; 2],
        /// The one that Golly has for such a rule.
        algorithm: String,
        path: Option<String>,
        notes: Notes,
    },
}

/// What a session keeps while a script works on its world.
pub struct Caller {
    /// The generation to which `Call::Reset` goes, and the way there if history has room for it.
    start: Option<(u64, Option<Moment>)>,
    /// The worlds with a later stamp than this are the script's own.
    first_revision: u64,
}

/// The folders that a script can ask for, by Golly's names. `app` is an installed Golly's, or else our own.
pub fn script_folders() -> BTreeMap<&'static str, String> {
    let own = |name: &str| files::data_folder().map(|folder| folder.join(name));
    let scripts = golly::folders("Scripts").into_iter().find(|folder| folder.join("Python/glife").is_dir());
    let app = scripts.and_then(|folder| folder.parent().map(PathBuf::from)).or(own("scripts"));
    let folders = [
        ("app", app.clone()),
        ("files", app),
        ("data", own("scripts")),
        ("download", own("scripts")),
        ("rules", own("rules")),
    ];
    folders.map(|(name, folder)| (name, folder.unwrap_or_default().to_string_lossy().into())).into()
}

/// Reads what a script has sent. Its author has not written the JSON, so an error does not say where in that it is.
pub fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        Error::Invalid(error.to_string().replace(&format!(" at line {} column {}", error.line(), error.column()), ""))
    })
}

fn algorithm_for(rule: &Rule) -> &'static str {
    match rule {
        Rule::TwoState(_) => "QuickLife",
        Rule::Generations { .. } => "Generations",
        Rule::Marked { .. } | Rule::Investigator(_) => "Super",
        Rule::VonNeumann(_) => "JvN",
        Rule::Range(_) => "Larger than Life",
        Rule::WireWorld | Rule::File(_) => "RuleLoader",
    }
}

impl Session {
    pub(super) async fn begin_calls(&mut self) -> Result<()> {
        if self.caller.is_none() {
            self.playback.stop();
            self.end_stroke();
            self.keep_draft().await?;
            self.world.expect_small_calls().await;
            let start = self.history.beginning(&self.world).map(|start| (start.generation(), Some(start)));
            self.caller = Some(Caller { start, first_revision: self.edits.revision });
        }
        Ok(())
    }

    pub(super) fn end_calls(&mut self) {
        self.caller = None;
        self.end_stroke();
        self.is_picture_stale = true;
    }

    pub(super) async fn answer(&mut self, call: Call) -> Result<()> {
        if self.caller.is_none() {
            return Err(Error::Interrupted);
        }
        let (view, is_picture_stale) = (self.view, self.is_picture_stale || call == Call::Update);
        let value = self.carry_out(call).await;
        (self.view, self.is_picture_stale) = (view, is_picture_stale);
        // The script decides what is in view, and what the user is told of its own doings.
        self.events.retain(|event| matches!(event, Event::Notice(_) | Event::Failed(_)));
        let status = self.world.status();
        self.events.push(Event::Answer(Answer(
            status.generation,
            status.population + u128::from(status.marks),
            value?,
        )));
        Ok(())
    }

    async fn carry_out(&mut self, call: Call) -> Result<Value> {
        match call {
            Call::Describe => return Ok(self.describe()),
            Call::Colours => return Ok(self.state_colours()),
            Call::Bounds(area) => return self.bounds_in(area).await,
            Call::Cells(area) => return self.list_cells(area.into()).await,
            Call::Block(place) => return self.read_block(place).await,
            Call::Hash(area) => return self.hash_cells(area.into()).await,
            Call::Load(path) => return self.list_file(&path),
            Call::Parse(text) => return self.list_text(&text),
            Call::Evolve { cells, generations } => return self.evolve(&cells, generations).await,

            Call::Put(put) => self.put_cells(&put).await?,
            Call::Clear(area) => self.clear(area.into()).await?,
            Call::ClearOutside(area) => self.clear_outside(area.into()).await?,
            Call::RandomFill(area, density) => self.random_fill(area.into(), density.clamp(0.0, 1.0), None).await?,
            Call::AdvanceInside(area) => {
                self.edit(Scope::Cells(area.into()), async |world| world.advance_inside(area.into()).await).await?;
            }
            Call::AdvanceOutside(area) => self.advance_outside(area.into()).await?,
            Call::Run(generations) => self.run_for_caller(generations).await?,
            Call::Reset => self.reset_for_caller().await?,
            Call::SetGeneration(generation) => {
                let earlier = generation.min(self.world.generation());
                self.set_generation(generation).await?;
                self.forget_start_from(earlier);
            }
            Call::SetRule(text) => self.set_rule_and_grid(&text).await?,
            Call::SetName(name) if self.file().is_none() => self.set_notes(self.world.notes().with_name(name)).await?,
            Call::SetName(_) => {}

            Call::New(name) => {
                let mut new = self.empty_like_this().await?;
                new.set_notes(Notes::new(Some(name), None, Vec::new()));
                self.replace_world(new).await?;
            }
            Call::Open { path, is_own: true } => self.open(&Location::Disk(path), WorldOptions::default()).await?,
            Call::Open { path, is_own: false } => {
                let document = Location::Disk(path).document(&self.hints(), self.world.task())?;
                self.open_document(document, WorldOptions::default()).await?;
                self.record().saved_edit = None;
            }
            Call::Find(name) if name.is_file() => {
                self.open(&Location::Disk(std::path::absolute(name)?), WorldOptions::default()).await?;
            }
            Call::Find(name) => {
                let document = library::find(&name, &self.hints(), self.world.task(), &Saved::of_this_user())?;
                self.open_document(document, WorldOptions::default()).await?;
            }
            // Undo could not give a world of the user's its file back.
            Call::Save { path, is_own: true } if self.is_world_the_callers() => self.save(&path, None).await?,
            Call::Save { path, .. } => _ = self.write(&path, None).await?,
            Call::CheckOutput(path) => {
                Output::one_file(&path).map_err(|error| error.in_file(path.display()))?.probe(0)?;
            }
            Call::Update => self.observe().await?,
        }
        Ok(Value::Nothing)
    }

    pub(super) fn is_world_the_callers(&self) -> bool {
        self.caller.as_ref().is_some_and(|caller| self.world.stamp().world > caller.first_revision)
    }

    fn describe(&self) -> Value {
        let (rule, grid) = (self.world.rule(), self.world.grid());
        Value::Facts {
            rule: rule.spelled_with(grid),
            states: rule.states(),
            sides: grid.sides(),
            algorithm: algorithm_for(rule).into(),
            path: self.file().map(|file| file.path.to_string_lossy().into()),
            notes: Notes::clone(self.world.notes()),
        }
    }

    fn state_colours(&self) -> Value {
        let rule = self.world.rule();
        let paints = PaletteChoice::default().under(rule, self.renderer.palette).paints(rule);
        Value::Colours(paints.map(Paint::rgba).map(|[red, green, blue, _]| [red, green, blue]).collect())
    }

    async fn empty_like_this(&self) -> Result<World> {
        let (rule, grid) = (self.world.rule().clone(), self.world.grid());
        let mut factory = self.factory(WorldOptions { rule: Some(rule), ..WorldOptions::of_grid(Some(grid)) });
        factory.settings = WorldOptions::default();
        factory.empty().await
    }

    async fn evolve(&self, cells: &CellList, generations: u64) -> Result<Value> {
        let mut alone = self.empty_like_this().await?;
        alone.add_cells(cells.pattern(alone.rule())?).await?;
        alone.run_for(generations).await?;
        cells::listed(&alone.cells(None).await?, alone.rule().states() > 2, alone.task())
    }

    fn list_file(&self, path: &Path) -> Result<Value> {
        let task = self.world.task();
        let document = Location::Disk(path.into()).document(&self.hints(), task)?;
        let has_states = document.header.rule.is_some_and(|rule| rule.states() > 2);
        let cells = document.cells.place(Grid::Open, task)?;
        let corner = cells.bounds().map_or(Point::ZERO, |bounds| bounds.min);
        cells::listed(&cells.moved(-corner), has_states || self.world.rule().states() > 2, task)
    }

    fn list_text(&self, text: &str) -> Result<Value> {
        let task = self.world.task();
        let read = teralife_format::read_text(text, &self.hints(), task).and_then(|content| content.into_document());
        let document = read.map_err(|error| error.in_file("the clipboard"))?;
        let stated = if let Cells::Loose(_, size) = document.cells { size } else { None };
        let cells = document.cells.place(Grid::Open, task)?;
        let frames = [stated.map(|size| Rect::at(Point::ZERO, size)), cells.bounds()];
        let frame = frames.into_iter().flatten().reduce(Rect::union).unwrap_or(Rect::at(Point::ZERO, Point::ONE));
        let has_states = cells.last_state() > 1 || self.world.rule().states() > 2;
        let mut listed = cells::listed(&cells.moved(-frame.min), has_states, task)?;
        if let Value::Numbers(numbers) = &mut listed {
            numbers.splice(..0, frame.size().to_array());
        }
        Ok(listed)
    }

    async fn set_rule_and_grid(&mut self, text: &str) -> Result<()> {
        let (rule, grid) = self.rule_folders.typed_rule(text, &self.world.task().ledger)?;
        self.set_rule_on(rule, grid.unwrap_or(Grid::Open), async |world, rule| world.set_rule_by_numbers(rule).await)
            .await
    }

    /// Call when the start is no longer before this generation.
    pub(super) fn forget_start_from(&mut self, generation: u64) {
        if let Some(caller) = &mut self.caller {
            caller.start.take_if(|&mut (start, _)| start >= generation);
        }
    }

    async fn run_for_caller(&mut self, generations: u128) -> Result<()> {
        let Ok(generations) = u64::try_from(generations) else { refuse!("a run has at most 2^64 − 1 generations") };
        if self.world.status().cell_count() == 0 {
            return Ok(());
        }
        self.begin_stroke().await?;
        self.forget_start_from(self.world.generation());
        if let Some(caller) = self.caller.as_mut().filter(|caller| caller.start.is_none()) {
            let now = self.history.checkpoint_now(&mut self.world, Return::ByReplay).await?;
            caller.start = Some((self.world.generation(), now));
        }
        let outcome = self.run_making_room(generations).await;
        self.playback.record(&self.world);
        outcome
    }

    async fn reset_for_caller(&mut self) -> Result<()> {
        let start = self.caller.as_ref().and_then(|caller| caller.start.clone());
        let Some((_, start)) = start.filter(|&(start, _)| start < self.world.generation()) else { return Ok(()) };
        let Some(start) = start else { refuse!("the world was too large for its start to be kept") };
        self.begin_stroke().await?;
        self.travel(async |history, world| history.return_to(start, world).await).await
    }

    async fn begin_stroke(&mut self) -> Result<()> {
        if !self.edits.is_stroking {
            self.push_undo().await?;
            self.edits.is_stroking = true;
        }
        Ok(())
    }
}
