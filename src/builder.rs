//! Describing a world, and making it.

use std::path::Path;

use pollster::FutureExt;
use teralife_core::colour::Scheme;
use teralife_core::error::{Result, refuse};
use teralife_core::geometry::{Grid, GridSize, Point, Rect, Topology};
use teralife_core::memory::{Ledger, default_limit};
use teralife_core::pattern::{CellFormat, SIDE_SHIFT};
use teralife_core::task::{Progress, Stop, Task};
use teralife_engine::EngineKind;
use teralife_format::library::{self, Saved};
use teralife_format::{Cells, Document, Header, Hints, RuleFolders};
use teralife_world::{Edges, RunLength, WorldFactory, WorldOptions};

use super::arrays::Array;
use super::backend::scheduler;
use super::{Backend, Pattern, Rule, World};

/// Describes a world, and then makes it. What is not set here comes from the pattern, or has the default of
/// `teralife run`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct WorldBuilder {
    options: WorldOptions,
    /// The grid at the end of a rule's text.
    suffix: WorldOptions,
    size: Option<(u64, u64)>,
    engine: EngineKind,
    backend: Option<Backend>,
    memory_limit: Option<u64>,
    interrupt: Stop,
    may_start_empty: bool,
}

impl WorldBuilder {
    /// Sizes the grid, or the soup of an open world.
    pub fn grid_size(self, width: u64, height: u64) -> Self {
        Self { size: Some((width, height)), ..self }
    }

    /// Sets what lies beyond the edges.
    pub fn topology(mut self, topology: Topology) -> Self {
        self.options.edges = Some(Edges::Named(topology));
        self
    }

    /// Sets the rule.
    pub fn rule(mut self, rule: Rule) -> Self {
        self.options.rule = Some(rule.0);
        self
    }

    /// Sets the rule from anything that `teralife run --rule` takes. That can also be the name or the path of a rule
    /// file, and can end in a grid, as `B3/S23:K64*,48` does.
    pub fn rule_text(self, text: &str) -> Result<Self> {
        let (rule, grid) = RuleFolders::of_this_user(&[]).typed_rule(text, &self.ledger())?;
        Ok(Self { suffix: WorldOptions::of_grid(grid), ..self.rule(Rule(rule)) })
    }

    /// Sets how cells get their colours.
    pub fn scheme(mut self, scheme: Scheme) -> Self {
        self.options.scheme = Some(scheme);
        self
    }

    /// Sets what computes the world, and opens that for this world alone.
    pub fn engine(self, engine: EngineKind) -> Self {
        Self { engine, backend: None, ..self }
    }

    /// Has the world run on a backend that is open already.
    pub fn backend(self, backend: &Backend) -> Self {
        Self { backend: Some(backend.clone()), ..self }
    }

    /// Bounds the bytes that the world takes, also to be read, saved or analysed. By default that is half of what is free.
    ///
    /// A request past it fails with [`Error::TooLarge`], and a run that grows past it with [`Error::OutOfMemory`]. A
    /// GPU that fills up first gives [`Error::GpuFull`].
    /// The patterns and pictures that you keep are not counted.
    pub fn memory_limit(self, bytes: u64) -> Self {
        Self { memory_limit: Some(bytes), ..self }
    }

    /// Ends the world's work with [`Error::Interrupted`] whenever `condition` holds. It is asked often, so it should be quick.
    ///
    /// ```
    /// use std::time::{Duration, Instant};
    /// use teralife::{Error, World};
    ///
    /// let deadline = Instant::now() + Duration::from_secs(2);
    /// let mut soup = World::builder().interrupt_when(move || Instant::now() > deadline).soup(0.5, 1)?;
    /// assert!(matches!(soup.step(u64::MAX), Err(Error::Interrupted)));
    /// println!("it came to generation {}", soup.generation());
    /// # Ok::<(), Error>(())
    /// ```
    pub fn interrupt_when(self, condition: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { interrupt: Stop::when(condition), ..self }
    }

    /// Lets a soup or a file have no live cell at generation 0, which is otherwise [`Error::NoLiveCells`].
    pub fn may_start_empty(self) -> Self {
        Self { may_start_empty: true, ..self }
    }

    /// Makes a world with no live cells. It is open unless it has been given a size or edges.
    pub fn empty(self) -> Result<World> {
        self.pattern(&Pattern::default())
    }

    /// Makes a random soup with a density from 0 to 1. A seed gives the same soup everywhere.
    pub fn soup(mut self, density: f64, seed: u64) -> Result<World> {
        if !(0.0..=1.0).contains(&density) {
            refuse!("a density must be from 0 to 1, not {density}");
        }
        self.options.density = Some(density);
        self.options.seed = Some(seed);
        self.make(|factory| factory.soup().block_on())
    }

    /// Makes a world of a file in any format, a pattern of the library, or an apgcode.
    ///
    /// A rule file that the pattern names is looked for beside it, in the user's data folder and in an installed Golly.
    pub fn open(self, pattern: impl AsRef<Path>) -> Result<World> {
        self.make(|factory| {
            let document = library::find(pattern.as_ref(), &hints(&factory), &factory.task, &Saved::of_this_user());
            load(factory, document?)
        })
    }

    /// Makes a world of the content of a pattern file, in any format.
    pub fn parse(self, content: impl Into<Vec<u8>>) -> Result<World> {
        self.make(|factory| {
            let content = teralife_format::read(std::io::Cursor::new(content.into()), &hints(&factory), &factory.task);
            load(factory, content.and_then(teralife_format::Content::into_document)?)
        })
    }

    /// Makes a world of a pattern's cells, where they are.
    pub fn pattern(self, pattern: &Pattern) -> Result<World> {
        load(self.factory()?, Document::new(pattern.header(), Cells::Placed(pattern.cells.clone()))).map(World)
    }

    /// Makes a world of an array of states, row by row from the top. Under a two-state rule any state but 0 is alive.
    ///
    /// The array is centred on its grid, which by default is a torus of its size. In an open world its corner is at
    /// (0, 0). With `colours`, which has red, green and blue for every cell, the scheme is by default `hybrid`.
    pub fn array(self, width: u64, height: u64, states: &[u8], colours: Option<&[[u8; 3]]>) -> Result<World> {
        let mut factory = self.factory()?;
        let area = Rect::from_corner(0, 0, width, height)?;
        let is_open = matches!(factory.flags.edges, Some(Edges::Named(Topology::Open)));
        if factory.flags.size.is_none() && !is_open {
            factory.flags.size = Some(GridSize::new(width, height)?);
        }
        let cell_format = if colours.is_some() { CellFormat::Coloured } else { CellFormat::Plain };
        let header = Header { cell_format, scheme: colours.map(|_| Scheme::Hybrid), ..Header::default() };
        // The cells follow once there is a world, but their number decides where it starts.
        let document =
            Document::new(header, Cells::Streamed(area.coarse(SIDE_SHIFT).area(), Box::new(std::iter::empty())));
        let asked = factory.flags.rule.clone().unwrap_or_default();
        let mut world = factory.load(document).block_on()?;
        if *world.rule() != asked && states.iter().any(|&state| state > 1) {
            refuse!("the array has marks of {asked}, which a coloured world cannot keep");
        }
        let corner = if world.grid() == Grid::Open { Point::ZERO } else { Rect::centred(area.size()).min };
        Array::new(area.moved(corner), states, colours)?.fill(&mut world)?;
        Ok(World(world))
    }

    fn make(self, make: impl FnOnce(WorldFactory) -> Result<teralife_world::World>) -> Result<World> {
        let may_start_empty = self.may_start_empty;
        let world = make(self.factory()?)?;
        Ok(World(if may_start_empty { world } else { world.with_life()? }))
    }

    fn ledger(&self) -> Ledger {
        let of_backend = self.backend.as_ref().map(|backend| backend.memory_limit);
        self.memory_limit.map_or_else(|| Ledger::for_host(of_backend.unwrap_or_else(default_limit)), Ledger::new)
    }

    fn factory(self) -> Result<WorldFactory> {
        let size = self.size.map(|(width, height)| GridSize::new(width, height)).transpose()?;
        let ledger = self.ledger();
        let scheduler = self.backend.map_or_else(|| scheduler(self.engine, 0), |backend| Ok(backend.scheduler))?;
        let task = Task { ledger, progress: Progress::until(&self.interrupt) };
        let factory = WorldFactory::new(scheduler, task, WorldOptions { size, ..self.options }.or(&self.suffix));
        // A program does not say how far it will step, so a small world starts on the CPU.
        Ok(WorldFactory { run_length: RunLength::Generations(0), ..factory })
    }
}

fn hints(factory: &WorldFactory) -> Hints {
    let overrides_grid = matches!(factory.flags.edges, Some(Edges::Like(_)));
    Hints { rule: factory.flags.rule.clone(), overrides_grid, ..Hints::of_this_user() }
}

fn load(factory: WorldFactory, document: Document) -> Result<teralife_world::World> {
    factory.load(document).block_on()
}
