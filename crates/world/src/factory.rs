//! From what the user, a file and the settings ask for, to a world.

use teralife_core::colour::{Colouring, Rgb, Scheme};
use teralife_core::error::{Error, Result};
use teralife_core::geometry::{Grid, GridSize, TileCoord, Topology};
use teralife_core::gradient::Gradient;
use teralife_core::memory::release_gaps;
use teralife_core::pattern::{Block, CellFormat, SIDE_SHIFT};
use teralife_core::rule::Rule;
use teralife_core::soup::Soup;
use teralife_core::symmetry::Symmetry;
use teralife_core::task::Task;
use teralife_engine::{Edit, StepParams};
use teralife_format::{Cells, Document, Header};

use super::{MarksUse, Provenance, RunLength, Scheduler, World, WorldSummary, engine_config};

/// What is asked for the edges of a grid. Its size is asked for apart.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Edges {
    Named(Topology),
    /// The edges come with the twists, shifts and endless sides of this grid.
    Like(Grid),
}

impl Edges {
    /// The stronger of two. Naming a Klein bottle or a tube keeps the axis of a weaker grid of that kind. Other names
    /// replace the weaker grid.
    pub fn either(stronger: Option<Self>, weaker: Option<Self>) -> Option<Self> {
        match (stronger, weaker) {
            (Some(Self::Named(kind @ (Topology::Klein | Topology::Tube))), Some(Self::Like(grid)))
                if grid.topology() == kind =>
            {
                weaker
            }
            _ => stronger.or(weaker),
        }
    }

    fn on(self, size: GridSize) -> Result<Grid> {
        match self {
            Self::Named(topology) => Grid::new(topology, size),
            Self::Like(grid) => grid.resized(size),
        }
    }
}

/// What one source says about a world.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct WorldOptions {
    pub size: Option<GridSize>,
    pub edges: Option<Edges>,
    pub rule: Option<Rule>,
    pub density: Option<f64>,
    pub seed: Option<u64>,
    pub symmetry: Option<Symmetry>,
    /// It colours a soup under `hybrid`.
    pub gradient: Option<Gradient>,
    pub scheme: Option<Scheme>,
    pub rgb: Option<Rgb>,
}

impl WorldOptions {
    /// What a rule's suffix says. A soup on it gets the default size along an endless side.
    pub fn of_grid(grid: Option<Grid>) -> Self {
        let size = grid.filter(|&grid| grid != Grid::Open).map(|grid| grid.size_or(GridSize::DEFAULT));
        Self { size, edges: grid.map(Edges::Like), ..Self::default() }
    }

    pub(super) fn of_file(header: &Header) -> Self {
        let &Header { seed, scheme, rgb, .. } = header;
        Self { rule: header.rule.clone(), seed, scheme, rgb, ..Self::of_grid(header.grid) }
    }

    /// These, and where they are silent, `weaker`.
    pub fn or(&self, weaker: &Self) -> Self {
        Self {
            size: self.size.or(weaker.size),
            edges: Edges::either(self.edges, weaker.edges),
            rule: self.rule.as_ref().or(weaker.rule.as_ref()).cloned(),
            density: self.density.or(weaker.density),
            seed: self.seed.or(weaker.seed),
            symmetry: self.symmetry.or(weaker.symmetry),
            gradient: self.gradient.or(weaker.gradient),
            scheme: self
                .scheme
                .or(self.gradient.map(|_| Scheme::Hybrid))
                .or(self.rgb.map(|_| Scheme::Rgb))
                .or(weaker.scheme),
            rgb: self.rgb.or(weaker.rgb),
        }
    }

    pub(super) fn params(&self) -> StepParams {
        let colouring = Colouring { scheme: self.scheme.unwrap_or_default(), rgb: self.rgb.unwrap_or(Rgb::RED) };
        StepParams { rule: self.rule.clone().unwrap_or_default(), colouring }
    }
}

/// Everything but the cells that a world starts from.
#[derive(Clone)]
pub struct WorldFactory {
    pub scheduler: Scheduler,
    /// How long its worlds are to run, which decides whether they are worth a GPU.
    pub run_length: RunLength,
    pub task: Task,
    /// These beat a file, which beats `settings`.
    pub flags: WorldOptions,
    pub settings: WorldOptions,
    /// The size of a grid or soup that nobody sized.
    pub default_size: GridSize,
}

impl WorldFactory {
    pub fn new(scheduler: Scheduler, task: Task, flags: WorldOptions) -> Self {
        Self {
            scheduler,
            run_length: RunLength::Endless,
            task,
            flags,
            settings: WorldOptions::default(),
            default_size: GridSize::DEFAULT,
        }
    }

    fn soup_options(&self) -> WorldOptions {
        self.flags.or(&self.settings.or(&WorldOptions::default()))
    }

    fn file_options(&self, header: &Header) -> WorldOptions {
        let settings = WorldOptions { size: None, edges: None, seed: None, gradient: None, ..self.settings.clone() }
            .or(&WorldOptions::default());
        self.flags.or(&WorldOptions::of_file(header).or(&settings))
    }

    fn size(&self, options: &WorldOptions) -> GridSize {
        options.size.unwrap_or(self.default_size)
    }

    fn soup_grid(&self, options: &WorldOptions) -> Result<Grid> {
        options.edges.unwrap_or(Edges::Named(Topology::Wrap)).on(self.size(options))
    }

    fn file_grid(&self, options: &WorldOptions) -> Result<Grid> {
        let unstated = if options.size.is_some() { Topology::Wrap } else { Topology::Open };
        options.edges.unwrap_or(Edges::Named(unstated)).on(self.size(options))
    }

    /// Decides them for a file with this header, or else for a soup.
    pub(super) fn options_and_grid(&self, header: Option<&Header>) -> Result<(WorldOptions, Grid)> {
        let Some(header) = header else { return Ok((self.soup_options(), self.soup_grid(&self.soup_options())?)) };
        let options = self.file_options(header);
        Ok((options.clone(), self.file_grid(&options)?))
    }

    /// Describes what `soup` would make.
    pub fn soup_summary(&self) -> Result<WorldSummary> {
        let (options, grid) = self.options_and_grid(None)?;
        let (params, blocks) = (options.params(), self.size(&options).rect().coarse(SIDE_SHIFT).area());
        Ok(WorldSummary::of_blocks(engine_config(grid, &params, CellFormat::Plain), params, 0, blocks))
    }

    /// Every world starts here, whatever the front end.
    async fn start(&self, summary: WorldSummary, provenance: Provenance) -> Result<World> {
        let mut scheduler = self.scheduler.clone();
        scheduler.prepare(&summary, self.run_length).await?;
        World::empty(summary, &scheduler, provenance, self.task.clone())
    }

    pub async fn empty(&self) -> Result<World> {
        let mut factory = self.clone();
        factory.choose_rule(None, MarksUse::Shown)?;
        self.start(factory.soup_summary()?, Provenance::default()).await
    }

    pub async fn soup(&self) -> Result<World> {
        let options = self.soup_options();
        let mut world = self.empty().await?;
        let seed = world.seed_or(options.seed);
        let symmetry = options.symmetry.unwrap_or_default();
        let area = symmetry.area_within(self.size(&options).rect().size());
        let density = *world.provenance.density.insert(options.density.unwrap_or(0.5));
        let soup = Soup::new(area, seed, density, world.colouring().born(0));
        let last_state = world.rule().last_soup_state();
        world.edit(Edit::Soup(Soup { symmetry, gradient: options.gradient, last_state, ..soup })).await?;
        let Colouring { scheme, rgb } = world.colouring();
        world.provenance.symmetry = Some(symmetry);
        world.provenance.palette = options.gradient.filter(|_| scheme == Scheme::Hybrid);
        world.provenance.origin = Some(WorldOptions {
            size: Some(self.size(&options)),
            edges: Some(Edges::Like(world.grid())),
            rule: Some(world.rule().clone()),
            density: Some(density),
            seed: Some(seed),
            scheme: Some(scheme),
            rgb: Some(rgb),
            ..options
        });
        Ok(world)
    }

    pub async fn load(&self, mut document: Document) -> Result<World> {
        let mut factory = self.clone();
        factory.choose_rule(Some(&mut document), MarksUse::Shown)?;
        let Document { header, cells, .. } = document;
        let (options, grid) = factory.options_and_grid(Some(&header))?;
        let Header { generation, seed, density, symmetry, palette, notes, cell_format, .. } = header;
        let params = options.params();
        let config = engine_config(grid, &params, cell_format);
        let colour = (cell_format == CellFormat::Plain).then(|| params.colouring.inserted(generation));
        let summary = match &cells {
            Cells::Placed(cells) | Cells::Thinned(cells) | Cells::Loose(cells, _) => {
                WorldSummary::of_cells(config, params.clone(), generation, cells, colour)
            }
            Cells::Streamed(blocks, _) => WorldSummary::of_blocks(config, params.clone(), generation, *blocks),
        };
        let mut world = self
            .start(
                summary,
                Provenance { seed, density, symmetry, palette, notes: notes.into(), ..Provenance::default() },
            )
            .await?;
        let Cells::Streamed(_, blocks) = cells else {
            let cells = cells.place(grid, &self.task)?;
            cells.check_on(grid)?;
            world.provenance.has_black_cells = cell_format.has_colours() && cells.has_black_cells();
            world.edit(Edit::Paste { cells, colour }).await?;
            // The blocks may have been far larger than what the engine has made of them.
            release_gaps();
            // What an engine can run may depend on the cells that it has.
            return world.reconfigure(config, params).await.map(|()| world);
        };
        let mut has_black_cells = false;
        let mut painted = |(coord, mut block): (TileCoord, Block)| {
            has_black_cells |= cell_format.has_colours() && block.has_black_cells();
            if let Some(colour) = colour {
                block.paint(colour);
            }
            (coord, block)
        };
        let bounds = world.fill(blocks.map(|block| block.map(&mut painted))).await?;
        world.provenance.has_black_cells = has_black_cells;
        match bounds {
            Some(bounds) if grid != Grid::Open => grid.admit(bounds).map(|()| world),
            _ => world.reconfigure(config, params).await.map(|()| world),
        }
    }
}

impl World {
    /// Refuses a world in which nothing can happen. One that has died on its way may go on, as it would have.
    pub fn with_life(self) -> Result<Self> {
        if self.status().cell_count() == 0 && self.generation() == 0 { Err(Error::NoLiveCells) } else { Ok(self) }
    }
}
