//! From options to a world, for the commands that run one.

use std::path::Path;

use pollster::FutureExt;
#[cfg(feature = "mpi")]
use teralife_cluster as cluster;
use teralife_core::colour::Scheme;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::GridSize;
use teralife_core::memory::{Ledger, default_limit, highest_limit};
use teralife_core::rule::Marks;
use teralife_core::task::{Progress, Task};
use teralife_engine::EngineKind;
use teralife_format::library::{self, Saved};
use teralife_format::{Cells, Document, Hints, TextFormat, Thinning};
use teralife_render::export::{Output, OutputKind};
use teralife_render::view::Paint;
use teralife_world::{Hardware, MarksUse, RunLength, Scheduler, World, WorldFactory, WorldOptions, fresh_seed};

use super::args::Until;
use super::console::notice;
use super::settings::{Mode, Options};

/// The grid on which water runs alone.
const POND: GridSize = GridSize::square(128);

pub struct NewWorld {
    pub world: World,
    /// See `RuleChoice`.
    pub unseen_marks: Option<Marks>,
    /// Whether it has all that the pattern's file has.
    pub is_whole: bool,
}

/// `max_memory` is for each rank, and a world's limit is that of them all.
pub fn task_within(max_memory: Option<u64>, threads: Option<u16>) -> Task {
    let [ranks, on_host] = cfg_select! {
        feature = "mpi" => cluster::MpiJob::ranks().unwrap_or([1, 1]).map(|count| count as u64),
        _ => [1, 1],
    };
    let each = max_memory.unwrap_or_else(|| default_limit() / on_host);
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let limit = each.min(highest_limit(threads.map_or_else(cores, usize::from))).saturating_mul(ranks);
    let ledger = if max_memory.is_some() { Ledger::new(limit) } else { Ledger::for_host(limit) };
    Task { ledger, progress: Progress::default() }
}

impl Options {
    pub fn hardware(&self) -> Hardware {
        let engine = self.world.engine.unwrap_or_default();
        let adapter = self.world.gpu.choice();
        Hardware { engine, adapter, threads: self.world.threads.map(usize::from) }
    }

    pub fn has_water(&self) -> bool {
        self.world.water == Some(true)
    }

    /// Water runs alone unless a soup is asked for.
    pub fn is_soup(&self) -> bool {
        let is_asked_for =
            self.world.random.is_some() || self.world.symmetry.is_some() || self.flag_options.gradient.is_some();
        self.pattern.is_none() && (!self.has_water() || is_asked_for)
    }

    pub fn factory(&self) -> Result<WorldFactory> {
        let factory = WorldFactory::new(self.scheduler()?, self.task.clone(), self.flag_options.clone());
        Ok(WorldFactory { settings: self.setting_options.clone(), ..factory })
    }

    fn scheduler(&self) -> Result<Scheduler> {
        #[cfg(feature = "mpi")]
        if cluster::MpiJob::ranks().is_some() {
            let (backend, notices) = cluster::open(&self.hardware())?;
            self.later_notices.borrow_mut().extend(notices);
            return Ok(Scheduler::fixed(backend));
        }
        let mut scheduler = Scheduler::new(self.hardware())?;
        // Until the clock ends a run, HashLife could take the world past all that a list of cells can hold.
        let lists_cells =
            |output: &Output| matches!(output.kind, OutputKind::Text { format, .. } if format != TextFormat::Macrocell);
        if self.output.time_limit.is_some() && self.output.output.iter().any(lists_cells) {
            scheduler.keep_to_tiles();
        }
        Ok(scheduler)
    }

    /// Makes the pattern, a soup, or an empty grid for water.
    pub fn world(&self, factory: &mut WorldFactory, run_length: RunLength) -> Result<NewWorld> {
        factory.run_length = run_length;
        let mut document = self.document(&factory.task)?;
        let choice =
            factory.choose_rule(document.as_mut(), self.marks_use()).map_err(|error| self.in_pattern(error))?;
        let is_whole =
            choice.notices.is_empty() && document.as_ref().is_none_or(|document| document.notices.is_empty());
        self.later_notices.borrow_mut().extend(choice.notices);
        if self.needs_objects() {
            factory.flags.rule.clone().unwrap_or_default().for_analysis()?;
        }
        let mut world = match self.make(factory, document) {
            Err(cause @ Error::Gpu(_))
                if self.hardware().engine == EngineKind::Auto
                    && super::ranks::launch().is_none()
                    && self.can_read_again() =>
            {
                factory.scheduler.give_up_gpu(&cause);
                self.make(factory, self.document(&factory.task)?)?
            }
            outcome => outcome?,
        };
        self.check_size_has_effect(world.grid())?;
        world.start_journal(self.unchanged_pattern().filter(|path| path.is_file()));
        if self.needs_objects() {
            world.check_for_analysis(None).block_on()?;
        }
        Ok(NewWorld { world, unseen_marks: choice.unseen_marks, is_whole })
    }

    /// The pattern, unless the flags make other cells of it.
    pub fn unchanged_pattern(&self) -> Option<&Path> {
        self.pattern.as_deref().filter(|_| self.world.random.is_none() && self.flag_options.gradient.is_none())
    }

    fn in_pattern(&self, error: Error) -> Error {
        match &self.pattern {
            Some(pattern) => error.in_file(pattern.display()),
            None => error,
        }
    }

    fn needs_objects(&self) -> bool {
        self.mode == Mode::Run && (self.output.counts_objects() || self.output.until == Some(Until::Settled))
    }

    fn marks_use(&self) -> MarksUse {
        let outputs = if self.mode == Mode::Run { &self.output.output[..] } else { &[] };
        if !matches!(self.mode, Mode::View | Mode::Bench) && outputs.is_empty() {
            MarksUse::Unseen
        } else if self.mode == Mode::Run && !outputs.iter().any(Output::has_states) {
            MarksUse::Barred("a two-state format")
        } else {
            MarksUse::Shown
        }
    }

    /// Makes a world like `world`, but only under water may it have no life.
    pub fn living_world(&self, factory: &mut WorldFactory, run_length: RunLength) -> Result<NewWorld> {
        let new = self.world(factory, run_length)?;
        self.later_notices.borrow_mut().extend(factory.scheduler.take_notices());
        if self.has_water() { Ok(new) } else { Ok(NewWorld { world: new.world.with_life()?, ..new }) }
    }

    fn document(&self, task: &Task) -> Result<Option<Document>> {
        let WorldOptions { density, symmetry, gradient, scheme, size, .. } = self.flag_options;
        if let Some(scheme) = scheme.filter(|&scheme| gradient.is_some() && scheme != Scheme::Hybrid) {
            refuse!("--palette needs the scheme hybrid, not {scheme}");
        }
        let Some(pattern) = &self.pattern else { return Ok(None) };
        if symmetry.is_some() {
            refuse!("--symmetry makes a soup, so it cannot go with the pattern {}", pattern.display());
        }
        let hints = Hints {
            format: self.world.format,
            rule: self.flag_options.rule.clone(),
            rule_folders: self.rule_folders.clone(),
            archive: None,
            attached_rule: None,
            overrides_grid: self.flag_options.edges.is_some(),
            dead_colour: self.show.dead_colour.map(Paint::rgba),
            thinning: density.map(|density| Thinning {
                density,
                seed: self.world.seed.unwrap_or_else(fresh_seed),
                size,
            }),
        };
        let document = library::find(pattern, &hints, task, &Saved::of_this_user())?;
        if density.is_some() && !matches!(document.cells, Cells::Thinned(_)) {
            refuse!(
                "--random makes a soup, so it cannot go with the pattern {}; only an image can be thinned",
                pattern.display()
            );
        }
        Ok(Some(document))
    }

    /// Standard input and pipes can be read only once.
    fn can_read_again(&self) -> bool {
        self.pattern.as_ref().is_none_or(|pattern| pattern != "-" && (pattern.is_file() || !pattern.exists()))
    }

    fn make(&self, factory: &WorldFactory, document: Option<Document>) -> Result<World> {
        let (Some(pattern), Some(mut document)) = (&self.pattern, document) else {
            return if self.is_soup() { factory.soup().block_on() } else { pond(factory).empty().block_on() };
        };
        let notices = std::mem::take(&mut document.notices);
        let mut world = factory.load(document).block_on().map_err(|error| error.in_file(pattern.display()))?;
        if let Some(gradient) = factory.flags.gradient {
            world.paint(None, gradient, self.world.seed.unwrap_or(0) as u32).block_on()?;
        }
        self.later_notices.borrow_mut().extend(notices);
        Ok(world)
    }

    /// Notices wait until the input has proved good, so that an error is the only line.
    pub fn give_notices(&self) {
        for message in self.later_notices.take() {
            notice(message);
        }
    }
}

fn pond(factory: &WorldFactory) -> WorldFactory {
    let settings = WorldOptions { size: None, edges: None, ..factory.settings.clone() };
    WorldFactory { default_size: POND, settings, ..factory.clone() }
}
