//! The scheduler chooses a world's engine and sizes its batches, for every front end.
//!
//! It keeps a list of backends, with the likeliest to be fast first. A user who names an engine gets a list of one.
//! Each choice is logged with its reason.
//!
//! | When | It |
//! |---|---|
//! | A world is made | Opens the GPU unless the run is brief, and takes the first backend that suits the cells |
//! | A batch is wanted | Sizes it by the last one's speed (`batches.rs`) |
//! | A batch is done | Opens the GPU if the run was not brief after all, and compares engines (`compare.rs`) |
//! | An engine refuses a change, or is full | Moves the world to one that can go on |

mod batches;
mod budget;
mod compare;
mod machine;
mod summary;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

pub use machine::Hardware;
pub use summary::{RunLength, WorldSummary};
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::Grid;
use teralife_core::task::{Progress, Stop, Task};
use teralife_cpu::{CpuBackend, HashLifeBackend};
use teralife_engine::{Backend, EngineConfig, EngineKind, ReferenceBackend, SharedBackend, StepParams};

use self::batches::{BatchSizer, Timing};
use self::budget::Budget;
use self::compare::{Trial, can_race, is_far_from_the_edge};
use self::machine::Machine;
use self::summary::Regularity;
use super::simulation::Simulation;

/// A run that seemed brief looks for a GPU after this long, which is about what it takes to open one.
const CPU_HEAD_START: Duration = Duration::from_millis(250);
/// A GPU is less likely to beat HashLife, so then it is opened only once that costs a small part of the run.
const HASHLIFE_HEAD_START: Duration = Duration::from_secs(10);
/// Even if nobody watches, the scheduler looks this often at whether another engine would be faster.
const LONGEST_BATCH: Duration = Duration::from_secs(1);

/// The CPU steps this many blocks in about the time that it takes to hear back from a GPU.
const SMALL_WORLD_BLOCKS: u64 = 256;

/// What a front end wants of the next batch.
#[derive(Clone, Copy)]
pub struct Batch {
    /// It computes no more generations than this.
    pub most: u64,
    /// About how long it should take, if anybody waits to see it.
    pub time: Option<Duration>,
    pub goal: Goal,
}

/// What the run is after, which tells what a faster engine would be worth.
#[derive(Clone, Copy)]
pub enum Goal {
    /// It goes at a set speed, and the engine keeps up.
    KeepPace,
    /// It has this many generations left, and they are wanted as soon as can be.
    Finish(u64),
    /// It goes as fast as it can, with no end.
    Endless,
}

#[derive(Clone)]
pub struct Scheduler {
    /// A scheduler that was given its backends has no hardware to open.
    machine: Option<Arc<Machine>>,
    backends: Vec<SharedBackend>,
    /// Whether a GPU may yet join the backends.
    seeks_gpu: bool,
    /// Whether a running world moves to an engine that proves faster.
    compares: bool,
    batches: BatchSizer,
    budget: Budget,
    trial: Option<Trial>,
}

/// Making one.
impl Scheduler {
    /// Starts the CPU's threads. Any GPU is left until a world needs it.
    pub fn new(hardware: Hardware) -> Result<Self> {
        Self::on(Machine::new(hardware)?)
    }

    fn on(machine: Machine) -> Result<Self> {
        let (engine, compares) = (machine.hardware.engine, machine.hardware.is_automatic());
        let machine = Arc::new(machine);
        let (cpu, hashlife) = (CpuBackend(machine.cpu.clone()).shared(), HashLifeBackend(machine.cpu.clone()).shared());
        let backends = match engine {
            EngineKind::Auto if compares => vec![cpu, hashlife],
            EngineKind::Auto | EngineKind::Cpu => vec![cpu],
            EngineKind::Gpu => Vec::new(),
            EngineKind::HashLife => vec![hashlife],
            EngineKind::Reference => vec![ReferenceBackend.shared()],
            _ => refuse!("this build lacks the engine {engine}"),
        };
        let seeks_gpu = matches!(engine, EngineKind::Auto | EngineKind::Gpu);
        Ok(Self { machine: Some(machine), seeks_gpu, compares, ..Self::among(backends) })
    }

    /// Keeps worlds on one backend.
    pub fn fixed(backend: SharedBackend) -> Self {
        Self::among(vec![backend])
    }

    /// Moves worlds among these backends, of which the first is the likeliest to be fast.
    pub fn among(backends: Vec<SharedBackend>) -> Self {
        let (batches, budget) = Default::default();
        let compares = backends.len() > 1;
        let mut scheduler = Self { machine: None, seeks_gpu: false, compares, backends, batches, budget, trial: None };
        scheduler.put_lagging_last();
        scheduler
    }

    /// A GPU that lags would show a few frames a second, so it must win a race for its world.
    fn put_lagging_last(&mut self) {
        self.backends.sort_by_key(|backend| backend.lag().is_some());
    }

    /// The same choices, with nothing known of any world's speed.
    pub fn for_another_world(&self) -> Self {
        Self { batches: BatchSizer::default(), budget: Budget::default(), trial: None, ..self.clone() }
    }

    /// The same for a world that runs beside others. On their threads, it would wait for each of their passes to end.
    pub fn on_other_threads(&self) -> Result<Self> {
        match &self.machine {
            Some(machine) => Self::on(machine.on_other_threads()?),
            None => Ok(self.for_another_world()),
        }
    }

    /// See `Cpu::set_in_background`.
    pub fn set_in_background(&self, is_in_background: bool) -> Result<()> {
        self.machine.as_ref().map_or(Ok(()), |machine| machine.cpu.set_in_background(is_in_background))
    }

    /// Keeps worlds on the GPU, or else on the CPU, unless the user has named another engine.
    pub fn keep_to_tiles(&mut self) {
        if std::mem::take(&mut self.compares) {
            self.backends.retain(|backend| !backend.memoises());
        }
    }

    /// Starts worlds on the CPU if that is among the choices. A GPU may still win them in a race.
    pub fn start_on_cpu(&mut self) {
        self.backends.sort_by_key(|backend| backend.kind() != EngineKind::Cpu);
    }

    /// Has worlds use the device that a window draws with, if they come to run on its adapter.
    #[cfg(feature = "gpu")]
    pub fn share_with_window(&self, gpu: Arc<teralife_gpu::device::Gpu>) {
        if let Some(machine) = &self.machine {
            machine.window_gpu.get_or_init(|| gpu);
        }
    }

    pub fn chosen_engine(&self) -> EngineKind {
        match (&self.machine, &self.backends[..]) {
            (Some(machine), _) => machine.hardware.engine,
            (None, [only]) => only.kind(),
            (None, _) => EngineKind::Auto,
        }
    }

    /// Leaves worlds that are made from now on to the CPU, with a notice.
    pub fn give_up_gpu(&mut self, cause: &Error) {
        self.backends.retain(|backend| backend.kind() != EngineKind::Gpu);
        self.trial = None;
        if let Some(machine) = &self.machine {
            machine.give_up_gpu(cause);
            if self.backends.is_empty() {
                self.backends.push(CpuBackend(machine.cpu.clone()).shared());
            }
        }
    }

    /// Whether there would be an engine left without the GPU.
    pub fn has_fallback(&self) -> bool {
        self.machine.is_some() || self.backends.len() > 1
    }

    /// Whether the user has asked for the GPU and no other engine, and it computes wrongly.
    pub fn is_held_to_faulty_gpu(&self) -> bool {
        !self.seeks_gpu
            && matches!(&self.backends[..], [only] if only.kind() == EngineKind::Gpu && only.is_distrusted())
    }

    pub fn has_lost_gpu(&self) -> bool {
        self.backends.iter().any(|backend| backend.is_lost())
    }

    /// What the user should be told of the hardware. Clones share these, so each is given once.
    pub fn take_notices(&self) -> Vec<String> {
        self.machine.as_ref().map_or_else(Vec::new, |machine| machine.take_notices())
    }
}

/// Choosing where a world starts.
impl Scheduler {
    /// Opens the hardware that this world is worth.
    pub async fn prepare(&mut self, world: &WorldSummary, length: RunLength) -> Result<()> {
        let is_automatic = self.machine.as_ref().is_some_and(|machine| machine.hardware.is_automatic());
        // HashLife may be through with a pattern before a GPU is open, however far it is to go.
        let may_be_brief = !matches!(length, RunLength::Endless)
            && world.regularity != Regularity::None
            && self.machine.as_ref().is_some_and(|machine| {
                HashLifeBackend(machine.cpu.clone()).check(world.config.grid, &world.params).is_ok()
            });
        if self.seeks_gpu && is_automatic && (world.is_brief(length) || may_be_brief) {
            log::info!("no GPU is opened yet: the run may be over before one would be ready");
            return Ok(());
        }
        self.seek_gpu(world).await.map(drop)
    }

    /// Gives the GPU if it has joined the backends just now.
    async fn seek_gpu(&mut self, world: &WorldSummary) -> Result<Option<SharedBackend>> {
        let Some(machine) = self.machine.as_ref().filter(|_| self.seeks_gpu) else { return Ok(None) };
        let gpu = machine.gpu(world).await?;
        self.seeks_gpu = false;
        self.backends.splice(..0, gpu.clone());
        // Another world has had to give up the GPU that the user asked for.
        if self.backends.is_empty() {
            self.backends.push(CpuBackend(machine.cpu.clone()).shared());
        }
        self.put_lagging_last();
        Ok(gpu)
    }

    /// Opens all the hardware, and gives the backend that a large world would start on.
    pub async fn best_backend(&self) -> Result<SharedBackend> {
        let mut opened = self.clone();
        opened.prepare(&WorldSummary::large(), RunLength::Endless).await?;
        Ok(opened.backends.swap_remove(0))
    }

    /// Makes an empty engine for this world, on the hardware that `prepare` has opened.
    pub(super) fn start(&self, world: WorldSummary, task: &Task) -> Result<Simulation> {
        let WorldSummary { config, params, generation, regularity, .. } = world;
        let (backend, reason) = match self.memoising(config.grid, &params) {
            _ if self.backends.len() == 1 => (self.backends[0].clone(), "it is the only choice"),
            Some(backend) if regularity == Regularity::Repetitive => (backend, "most of its blocks are repeats"),
            Some(backend) if regularity == Regularity::Wired => (backend, "it is large and sparse"),
            _ => (self.on_tiles(config.grid, &params)?, "it is the likeliest to be fast of those that are open"),
        };
        log::info!("a world of {} on {} starts on {backend}: {reason}", params.rule, config.grid);
        Simulation::empty(backend, config, params, generation, &task.ledger)
    }

    fn memoising(&self, grid: Grid, params: &StepParams) -> Option<SharedBackend> {
        self.backends.iter().find(|backend| backend.memoises() && backend.check(grid, params).is_ok()).cloned()
    }

    /// The first backend that runs such a world cell by cell, or else why the very first cannot run it.
    pub(super) fn on_tiles(&self, grid: Grid, params: &StepParams) -> Result<SharedBackend> {
        let able = self.backends.iter().find(|backend| !backend.memoises() && backend.check(grid, params).is_ok());
        able.map_or_else(
            || self.backends[0].check(grid, params).map(|()| self.backends[0].clone()),
            |able| Ok(able.clone()),
        )
    }
}

/// Running a world.
impl Scheduler {
    /// How many generations would fit in `time`, at the speed of the last batch.
    pub fn generations_in(&self, time: Duration) -> u64 {
        self.batches.generations_in(time)
    }

    /// Computes a batch, after which the world may be on another engine.
    pub(super) async fn run(
        &mut self,
        simulation: &mut Simulation,
        batch: Batch,
        stop: &Stop,
        task: &Task,
    ) -> Result<()> {
        let seeks_speed = (self.compares || self.seeks_gpu) && !matches!(batch.goal, Goal::KeepPace);
        let time = if seeks_speed {
            Some(batch.time.unwrap_or(LONGEST_BATCH).min(self.budget.longest_batch()))
        } else {
            batch.time
        };
        let outcome = self.batches.run(simulation, batch.most, time, stop).await;
        // Nobody has asked for a move, so it gives way to a stop.
        let task = Task { progress: Progress::until(stop), ledger: task.ledger.clone() };
        match outcome {
            Ok(timing) if seeks_speed => self.review(simulation, timing, batch, &task).await,
            Ok(_) => Ok(()),
            Err(error) => self.recover(simulation, error, &task).await,
        }
    }

    async fn review(&mut self, simulation: &mut Simulation, timing: Timing, batch: Batch, task: &Task) -> Result<()> {
        self.budget.stepping += timing.time;
        let left = if let Goal::Finish(left) = batch.goal { Some(left - timing.generations) } else { None };
        // One run that is over needs no faster engine. A caller that makes run after run is likely to go on.
        let ends_first_run = left == Some(0) && !std::mem::replace(&mut self.budget.has_ended_a_run, true);
        if ends_first_run || task.progress.cancel.is_requested() {
            return Ok(());
        }
        let head_start = if simulation.backend.memoises() { HASHLIFE_HEAD_START } else { CPU_HEAD_START };
        if self.seeks_gpu && self.budget.stepping >= head_start {
            return self.bring_in_gpu(simulation, task).await;
        }
        if self.compares {
            self.compare(simulation, timing, left, batch.most, task).await;
        }
        Ok(())
    }

    /// The GPU must win a race for a world that seemed brief, unless there can be none.
    async fn bring_in_gpu(&mut self, simulation: &mut Simulation, task: &Task) -> Result<()> {
        let Some(gpu) = self.seek_gpu(&summary_of(simulation)).await? else { return Ok(()) };
        if simulation.backend.memoises() || (self.compares && can_race(simulation)) {
            self.budget.race_soon();
            return Ok(());
        }
        match self.move_to(simulation, gpu, "the run was not brief after all", task).await {
            Ok(()) | Err(Error::Interrupted) => {}
            Err(cause) => self.give_up_gpu(&cause),
        }
        Ok(())
    }

    /// Answers an engine's failure in a batch with a move, if another engine may get further.
    async fn recover(&mut self, simulation: &mut Simulation, error: Error, task: &Task) -> Result<()> {
        if matches!(error, Error::GpuFull(_)) && self.compares && self.may_leave_gpu(simulation) {
            return self.leave_full_gpu(simulation, error, task).await;
        }
        if !error.is_out_of_memory() || !simulation.backend.memoises() || !self.compares {
            return self.leave(simulation, error, task).await;
        }
        let tiles = self.on_tiles(simulation.engine.config().grid, simulation.params())?;
        self.move_to(simulation, tiles, "its tree has outgrown the memory", task).await.map_err(|_| error)?;
        self.budget.end_trials();
        Ok(())
    }
}

/// Moving a world. A move that fails leaves it as it was.
impl Scheduler {
    async fn move_to(
        &mut self,
        simulation: &mut Simulation,
        backend: SharedBackend,
        reason: &str,
        task: &Task,
    ) -> Result<()> {
        simulation.engine.collect_garbage();
        let copy = simulation.copy_to(backend, task).await?;
        self.adopt(simulation, copy, reason);
        Ok(())
    }

    fn adopt(&mut self, simulation: &mut Simulation, mut copy: Simulation, reason: &str) {
        log::info!(
            "at generation {} the world goes on with a new engine on {}: {reason}",
            copy.generation(),
            copy.backend
        );
        copy.updates = simulation.updates;
        *simulation = copy;
        (self.batches, self.budget.recent, self.trial) = Default::default();
    }

    /// Moves a small world off a GPU that the user has not insisted on. If it cannot go, it stays.
    pub(super) async fn move_small_to_cpu(&mut self, simulation: &mut Simulation, task: &Task) {
        if self.may_leave_gpu(simulation)
            && simulation.engine.status().blocks <= SMALL_WORLD_BLOCKS
            && let Some(cpu) = self.backends.iter().find(|backend| backend.kind() == EngineKind::Cpu).cloned()
        {
            self.move_to(simulation, cpu, "a script is about to make many small calls", task).await.ok();
        }
    }

    pub(super) async fn choose(&mut self, simulation: &mut Simulation, engine: EngineKind, task: &Task) -> Result<()> {
        let Some(machine) = &self.machine else { refuse!("this world cannot change its engine") };
        let mut chosen = Self::on(machine.for_engine(engine))?;
        chosen.seek_gpu(&summary_of(simulation)).await?;
        if chosen.backends.iter().all(|backend| backend.kind() != simulation.backend.kind()) {
            chosen.move_to(simulation, chosen.backends[0].clone(), "the user has chosen it", task).await?;
        }
        *self = chosen;
        Ok(())
    }

    /// Gives the world another grid, cell format, rule or colouring. The cells must suit them as they are.
    pub(super) async fn reconfigure(
        &mut self,
        simulation: &mut Simulation,
        config: EngineConfig,
        params: StepParams,
        task: &Task,
    ) -> Result<()> {
        let outcome = if config == simulation.engine.config() {
            simulation.configure(params.clone())
        } else {
            let copy = simulation.copy_as(simulation.backend.clone(), config, params.clone(), task).await;
            copy.map(|copy| self.adopt(simulation, copy, "its grid or its cell format has changed"))
        };
        match outcome {
            Err(refusal) => self.leave_as(simulation, config, params, refusal, task).await,
            done => done,
        }
    }

    /// Whether the world is on a GPU that the user has not insisted on.
    pub(super) fn may_leave_gpu(&self, simulation: &Simulation) -> bool {
        let is_auto = self.machine.as_ref().is_some_and(|machine| machine.hardware.engine == EngineKind::Auto);
        is_auto && simulation.backend.kind() == EngineKind::Gpu
    }

    /// Moves the world to the CPU for good, or else gives the cause back.
    pub(super) async fn leave_full_gpu(
        &mut self,
        simulation: &mut Simulation,
        cause: Error,
        task: &Task,
    ) -> Result<()> {
        let Some(cpu) = self.backends.iter().find(|backend| backend.kind() == EngineKind::Cpu).cloned() else {
            return Err(cause);
        };
        if self.move_to(simulation, cpu, "the GPU is full", task).await.is_err() {
            return Err(cause);
        }
        self.give_up_gpu(&cause);
        Ok(())
    }

    /// Answers an engine's refusal with a move to another that supports more. Any other error is given back.
    pub(super) async fn leave(&mut self, simulation: &mut Simulation, refusal: Error, task: &Task) -> Result<()> {
        self.leave_as(simulation, simulation.engine.config(), simulation.params().clone(), refusal, task).await
    }

    async fn leave_as(
        &mut self,
        simulation: &mut Simulation,
        config: EngineConfig,
        params: StepParams,
        refusal: Error,
        task: &Task,
    ) -> Result<()> {
        let Error::Unsupported { engine, cause } = &refusal else { return Err(refusal) };
        let other = self.on_tiles(config.grid, &params)?;
        if other.kind() == simulation.backend.kind() {
            return Err(refusal);
        }
        simulation.engine.collect_garbage();
        match simulation.copy_as(other, config, params, task).await {
            Ok(copy) => self.adopt(simulation, copy, &refusal.to_string()),
            Err(Error::TooLarge { .. }) => {
                return Err(Error::unsupported(engine, format!("{cause}. No other engine can hold it")));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Cells that mostly repeat may fit only on an engine that keeps them once. If the world cannot go there, they
    /// take their chance where it is.
    pub(super) async fn make_way_for(&mut self, simulation: &mut Simulation, added: &WorldSummary, task: &Task) {
        if added.regularity == Regularity::Repetitive
            && !simulation.backend.memoises()
            && let Some(backend) = self.memoising(added.config.grid, &added.params)
            && is_far_from_the_edge(simulation).await
        {
            self.move_to(simulation, backend, "most of the pasted blocks are repeats", task).await.ok();
        }
    }
}

fn summary_of(simulation: &Simulation) -> WorldSummary {
    let status = simulation.engine.status();
    WorldSummary::of_blocks(simulation.engine.config(), simulation.params().clone(), status.generation, status.blocks)
}
