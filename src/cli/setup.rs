//! From options to a world, for the commands that run one.

use pollster::FutureExt;

use super::args::Until;
use super::console::notice;
use super::settings::{Mode, Options};
use crate::colour::Scheme;
#[cfg(feature = "mpi")]
use crate::engine::cluster;
use crate::engine::{Backend, EngineKind, Hardware, HashLife, Opened, Outlook};
use crate::error::{Error, Result, refuse};
use crate::export::{Output, OutputKind};
use crate::format::{Cells, Document, Hints, TextFormat, Thinning};
use crate::geometry::GridSize;
use crate::library::{self, Saved};
use crate::memory::{default_limit, highest_limit};
use crate::rule::Marks;
use crate::task::Task;
use crate::view::Paint;
use crate::world::{MarksUse, World, WorldFactory, WorldOptions, fresh_seed};

/// The grid on which water runs alone.
const POND: GridSize = GridSize::square(128);

/// Under `auto`, a longer run drops its marks, so that HashLife can take it.
const LONGEST_RUN_WITH_MARKS: u64 = 1_000_000;

/// What a world is wanted for, which decides where `auto` puts it.
#[derive(Clone, Copy)]
pub enum Purpose {
    Generations(u64),
    Until(u64),
    /// To be watched for as long as the user likes.
    Endless,
}

pub struct NewWorld {
    pub world: World,
    /// Whether `auto` has not looked for a GPU, because the job seemed too brief for one.
    pub seemed_brief: bool,
    /// See `RuleChoice`.
    pub unseen_marks: Option<Marks>,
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

    /// Its backend is a stand-in until `world` has chosen one.
    pub fn factory(&self) -> WorldFactory {
        // The flag is for each rank, and a world's limit is that of them all.
        let [ranks, on_host] = cfg_select! {
            feature = "mpi" => cluster::MpiJob::ranks().unwrap_or([1, 1]).map(|count| count as u64),
            _ => [1, 1],
        };
        let each = self.world.max_memory.unwrap_or_else(|| default_limit() / on_host);
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let highest = highest_limit(self.hardware().threads.unwrap_or_else(cores));
        let task = Task::within(each.min(highest).saturating_mul(ranks));
        WorldFactory {
            settings: self.setting_options.clone(),
            ..WorldFactory::new(Backend::Reference, task, self.flag_options.clone())
        }
    }

    /// Makes the pattern, a soup, or an empty grid for water, and leaves its backend in `factory`.
    pub fn world(&self, factory: &mut WorldFactory, purpose: Purpose) -> Result<NewWorld> {
        let hardware = self.hardware();
        let mut document = self.document(&factory.task)?;
        let marks_use = self.marks_use(purpose, document.as_ref());
        let choice = factory.choose_rule(document.as_mut(), marks_use).map_err(|error| self.in_pattern(error))?;
        self.later_notices.borrow_mut().extend(choice.notices);
        if self.needs_analysis() {
            factory.flags.rule.clone().unwrap_or_default().for_analysis()?;
        }
        let outlook = match &document {
            Some(document) => factory.outlook_of(document)?,
            None if self.is_soup() => factory.soup_outlook()?,
            None => pond(factory).soup_outlook()?,
        };
        let is_brief = match purpose {
            Purpose::Generations(count) => outlook.is_brief(count),
            Purpose::Until(end) => outlook.is_brief(end.saturating_sub(outlook.generation)),
            Purpose::Endless => false,
        };
        // HashLife may be through with a pattern before a GPU is open, however far it is to go.
        let may_be_brief = !matches!(purpose, Purpose::Endless)
            && HashLife::supports(&outlook.rule, outlook.grid, outlook.scheme).is_ok()
            && document.as_ref().is_some_and(|document| document.cells.is_small_or_repetitive());
        let is_alone = super::ranks::launch().is_none();
        let seemed_brief = (is_brief || may_be_brief) && hardware.is_automatic() && is_alone;
        let backend = if seemed_brief { hardware.open_cpu()? } else { self.open_backend(outlook)? };
        factory.backend = self.with_leave_to_move(backend);

        let world = match self.make(factory, document) {
            Err(cause @ (Error::Gpu(_) | Error::GpuFull(_)))
                if hardware.engine == EngineKind::Auto && factory.backend.gpu().is_some() && self.can_read_again() =>
            {
                self.later_notices.borrow_mut().push(on_the_cpu_because(&cause));
                factory.backend = self.with_leave_to_move(hardware.open_cpu()?);
                self.make(factory, self.document(&factory.task)?)?
            }
            outcome => outcome?,
        };
        Ok(NewWorld { world, seemed_brief, unseen_marks: choice.unseen_marks })
    }

    fn in_pattern(&self, error: Error) -> Error {
        match &self.pattern {
            Some(pattern) => error.in_file(pattern.display()),
            None => error,
        }
    }

    fn needs_analysis(&self) -> bool {
        let flags = &self.output;
        self.mode == Mode::Identify
            || (self.mode == Mode::Run && (flags.census.is_some() || flags.until == Some(Until::Settled)))
    }

    fn marks_use(&self, purpose: Purpose, document: Option<&Document>) -> MarksUse {
        let outputs = if self.mode == Mode::Run { &self.output.output[..] } else { &[] };
        let start = document.map_or(0, |document| document.header.generation);
        let is_long = match purpose {
            Purpose::Generations(count) => count > LONGEST_RUN_WITH_MARKS,
            Purpose::Until(end) => end.saturating_sub(start) > LONGEST_RUN_WITH_MARKS,
            Purpose::Endless => false,
        };
        let is_vast = document.is_some_and(|document| document.cells.is_repetitive());
        if self.world.engine == Some(EngineKind::HashLife) {
            MarksUse::Barred("HashLife")
        } else if super::ranks::launch().is_some() {
            MarksUse::Barred("a world across ranks")
        } else if self.needs_analysis() {
            MarksUse::Barred("analysis")
        } else if self.mode == Mode::Run && outputs.is_empty() {
            MarksUse::Unseen
        } else if self.mode == Mode::Run && !outputs.iter().any(Output::has_states) {
            MarksUse::Barred("a two-state format")
        } else if (is_long || is_vast) && self.hardware().is_automatic() {
            MarksUse::TooSlow
        } else {
            MarksUse::Shown
        }
    }

    /// Under `auto`, lets worlds move between engines. A run that the clock ends does not, if it is to write a text
    /// that lists every cell: HashLife could take the world past all that such a text can hold.
    fn with_leave_to_move(&self, backend: Backend) -> Backend {
        let lists_cells =
            |output: &Output| matches!(output.kind, OutputKind::Text { format, .. } if format != TextFormat::Macrocell);
        let could_outrun_text = self.output.time_limit.is_some() && self.output.output.iter().any(lists_cells);
        match backend {
            #[cfg(feature = "mpi")]
            Backend::Cluster(..) => backend,
            _ if self.hardware().is_automatic() && !could_outrun_text => backend.automatic(),
            _ => backend,
        }
    }

    /// Like `world`, but only under water may it have no life.
    pub fn living_world(&self, factory: &mut WorldFactory, purpose: Purpose) -> Result<NewWorld> {
        let new = self.world(factory, purpose)?;
        if self.has_water() { Ok(new) } else { Ok(NewWorld { world: new.world.with_life()?, ..new }) }
    }

    /// Says so when `auto` settles for the CPU.
    pub fn open_backend(&self, outlook: Outlook) -> Result<Backend> {
        let Opened { backend, no_gpu } = match () {
            #[cfg(feature = "mpi")]
            () if cluster::MpiJob::ranks().is_some() => cluster::open(&self.hardware())?,
            () => self.hardware().open_for(&outlook).block_on()?,
        };
        self.later_notices.borrow_mut().extend(no_gpu.as_ref().map(on_the_cpu_because));
        Ok(backend)
    }

    /// For a job that seemed brief and is not: moves the world to a GPU, or says why it cannot. On HashLife
    /// it stays, and the GPU can race for it.
    pub fn move_to_gpu(&self, world: &mut World) -> Result<()> {
        let Opened { backend, no_gpu } = self.hardware().open_for(&world.outlook()).block_on()?;
        if no_gpu.is_none() {
            world.offer_gpu(backend.clone());
        }
        if world.backend().kind() == EngineKind::HashLife {
            return Ok(());
        }
        if let Some(cause) = no_gpu.or_else(|| world.move_to(self.with_leave_to_move(backend)).block_on().err()) {
            notice(on_the_cpu_because(&cause));
        }
        Ok(())
    }

    fn document(&self, task: &Task) -> Result<Option<Document>> {
        let WorldOptions { density, symmetry, gradient, scheme, size, .. } = self.flag_options;
        if let Some(scheme) = scheme.filter(|&scheme| gradient.is_some() && scheme != Scheme::Hybrid) {
            refuse!("--palette needs the scheme hybrid, not {scheme}");
        }
        let Some(pattern) = &self.pattern else { return Ok(None) };
        if let Some(flag) = gradient.map(|_| "--palette").or(symmetry.map(|_| "--symmetry")) {
            refuse!("{flag} makes a soup, so it cannot go with the pattern {}", pattern.display());
        }
        let hints = Hints {
            format: self.world.format,
            rule: self.flag_options.rule.clone(),
            rule_folders: self.rule_folders.clone(),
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
            return if self.is_soup() { factory.soup().block_on() } else { pond(factory).empty() };
        };
        let notices = std::mem::take(&mut document.notices);
        let world = factory.load(document).block_on().map_err(|error| error.in_file(pattern.display()))?;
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

fn on_the_cpu_because(cause: &Error) -> String {
    format!("{cause}, so this runs on the CPU")
}
