//! Choosing the variant for each batch, and getting better ones ready.

use std::path::PathBuf;
use std::time::Duration;

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use teralife_core::error::{Error, Result};
use teralife_core::platform::threads::Job;
use teralife_engine::planes::PlaneRule;

use super::comparison::{Comparison, TimedBatch};
use super::profile::{Profile, Standing};
use super::self_check::{Adapter, first_fault};
use crate::bits::page::TileKind;
use crate::bits::program::{Painting, Program, StepKernel};
use crate::bits::variant::{ByClass, Class, Family, Shape, Size, Variant, Work};

/// After this much stepping, a better kernel is worth compiling. On a software driver that takes
/// seconds, on the cores that are stepping.
const PATIENCE: Duration = Duration::from_millis(50);
const SOFTWARE_PATIENCE: Duration = Duration::from_secs(3);
/// After this much stepping, the race starts. It then takes at most half of the time.
const LONG_RUN: Duration = Duration::from_secs(1);

/// A shape is dropped after this many runs have died while trying it. One is too few, as the user may have killed it.
const MOST_ATTEMPTS: u32 = 2;

/// What a world asks of a step kernel.
pub struct KernelRequest {
    pub class: Class,
    pub kinds: Vec<TileKind>,
    pub rule: PlaneRule,
    pub painting: Painting,
}

impl KernelRequest {
    pub fn new(size: Size, kinds: Vec<TileKind>, rule: PlaneRule, painting: Painting) -> Self {
        Self { class: Class { size, work: Work::of(rule, painting) }, kinds, rule, painting }
    }

    pub fn steps(&self, shape: Shape) -> impl Iterator<Item = StepKernel> {
        let Self { rule, painting, .. } = *self;
        self.kinds.iter().map(move |&kind| StepKernel { shape, kind, rule, is_odd: false, painting })
    }
}

/// What the tuner may do with a batch.
#[derive(Clone, Copy, PartialEq)]
pub enum TunerMay {
    /// It is too short for a pass of every variant.
    DoNothing,
    /// Most of the world sleeps, and a timed batch would wake it.
    Compile,
    Race,
}

pub struct VariantChoice {
    pub variant: Variant,
    /// Whether the batch should compute every tile, and be timed for `record_timing`.
    pub is_timed: bool,
}

pub struct Tuner {
    adapter: Adapter,
    path: Option<PathBuf>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    profile: Profile,
    /// By class, the champion and then the variants that have yet to meet it.
    contenders: ByClass<Vec<Variant>>,
    /// The kernels that are compiled and checked.
    ready: FxHashSet<StepKernel>,
    /// The kernels for other rules than Life that have passed the self-check. There are too many for the profile.
    passed: FxHashSet<StepKernel>,
    /// The shapes that could not be made ready in this run, perhaps for lack of memory.
    unusable: Vec<Shape>,
    preparation: Option<Preparation>,
    comparison: Option<Comparison>,
    stepping: Duration,
    racing: Duration,
}

/// Kernels of one shape that are being compiled and checked in the background.
struct Preparation {
    steps: Vec<StepKernel>,
    job: Job<Result<Verdict>>,
}

#[derive(PartialEq, Eq)]
enum Verdict {
    Right,
    /// Twice the same wrong world: the driver compiles this kernel wrongly.
    Miscompiled,
    /// The results differ from time to time, so no kernel can be trusted.
    Erratic,
}

impl Tuner {
    pub fn new(adapter: Adapter) -> Self {
        let path = adapter.kernels.gpu.cache_path.as_ref().map(|path| path.with_extension("json"));
        let state = State { profile: Profile::load(path.as_deref()), ..State::default() };
        let tuner = Self { adapter, path, state: Mutex::new(state) };
        tuner.list_contenders(&mut tuner.state.lock());
        tuner
    }

    fn list_contenders(&self, state: &mut State) {
        let Adapter { kernels, family, .. } = &self.adapter;
        state.list_contenders(*family, |class| kernels.candidates(*family, class));
    }

    /// Where the profile is kept.
    pub fn path(&self) -> Option<&PathBuf> {
        self.path.as_ref()
    }

    pub fn champions(&self) -> ByClass<Variant> {
        let state = self.state.lock();
        ByClass::from_fn(|class| state.contenders[class][0])
    }

    /// Whether a variant is the champion, or may yet be.
    pub fn is_contender(&self, class: Class, variant: Variant) -> bool {
        self.state.lock().contenders[class].contains(&variant)
    }

    /// The variant for the next batch. It may still have to be made ready.
    pub fn choose(&self, request: &KernelRequest, may: TunerMay) -> Result<VariantChoice> {
        let mut state = self.state.lock();
        if state.preparation.as_ref().is_some_and(|preparation| preparation.job.is_finished()) {
            self.finish_preparation(&mut state)?;
        }
        let family = self.adapter.family;
        let champion = state.contenders[request.class][0];
        let patience = if family == Family::Software { SOFTWARE_PATIENCE } else { PATIENCE };
        let starter = family.starter(request.class);
        if champion.shape != starter.shape
            && !state.is_ready(request, champion)
            && !self.is_cached(&state, request, champion)
        {
            if may != TunerMay::DoNothing && state.stepping >= patience {
                self.start_preparation(&mut state, request, champion)?;
            }
            return Ok(VariantChoice { variant: starter, is_timed: false });
        }

        let is_time_to_race = state.stepping >= LONG_RUN.max(patience) && 2 * state.racing <= state.stepping;
        if let Some(&challenger) = state.contenders[request.class].get(1)
            && may == TunerMay::Race
            && is_time_to_race
        {
            if state.is_ready(request, challenger) {
                return Ok(VariantChoice {
                    variant: state.comparison(request.class, champion, challenger).whose_turn(),
                    is_timed: true,
                });
            }
            self.start_preparation(&mut state, request, challenger)?;
        }
        Ok(VariantChoice { variant: champion, is_timed: false })
    }

    /// Whether an earlier run has left the compiled code in a cache, so that waiting for it takes no time.
    fn is_cached(&self, state: &State, request: &KernelRequest, variant: Variant) -> bool {
        self.adapter.family.compiles_quickly() && request.steps(variant.shape).all(|step| state.is_checked(step))
    }

    /// Compiles the kernels of a shape on this thread, and checks them if that was never done.
    pub async fn make_ready(&self, request: &KernelRequest, shape: Shape) -> Result<()> {
        self.check(request, shape).await?;
        let mut state = self.state.lock();
        for step in request.steps(shape) {
            if state.ready.insert(step) {
                self.adapter.kernels.get(Program::Step(step));
            }
        }
        Ok(())
    }

    /// Fails if the kernels of a shape compute wrongly. Under Life, only their first use on this driver costs anything.
    pub async fn check(&self, request: &KernelRequest, shape: Shape) -> Result<()> {
        for step in request.steps(shape) {
            if self.state.lock().is_checked(step) {
                continue;
            }
            // The check steps a world and is called from a step, so the future is recursive and must be boxed.
            let fault = Box::pin(first_fault(&self.adapter, step)).await?;
            let mut state = self.state.lock();
            if fault.is_some() {
                return Err(self.distrust(&mut state));
            }
            log::info!("the kernel {} has passed its self-check", Program::Step(step).name());
            state.note_passed(step);
            state.profile.save(self.path.as_deref());
        }
        Ok(())
    }

    /// Has the next run check this adapter afresh, and gives the error that ends this one.
    fn distrust(&self, state: &mut State) -> Error {
        state.profile.checked.clear();
        state.profile.save(self.path.as_deref());
        self.adapter.kernels.gpu.distrust("a test world differs from the CPU's")
    }

    /// Does nothing while other kernels are being prepared.
    fn start_preparation(&self, state: &mut State, request: &KernelRequest, variant: Variant) -> Result<()> {
        if state.preparation.is_none() {
            *state.profile.attempts.entry(variant.shape.to_string()).or_default() += 1;
            state.profile.save(self.path.as_deref());
            let steps: Vec<StepKernel> = request.steps(variant.shape).collect();
            let unchecked: Vec<StepKernel> = steps.iter().copied().filter(|&step| !state.is_checked(step)).collect();
            let adapter = self.adapter.clone();
            let to_compile = steps.clone();
            let job = Job::start("shader compiler", async move || prepare(&adapter, &to_compile, &unchecked).await)?;
            state.preparation = Some(Preparation { steps, job });
        }
        Ok(())
    }

    /// Takes in what the job has found. On a desktop it waits for that.
    fn finish_preparation(&self, state: &mut State) -> Result<()> {
        let Some(Preparation { steps, job }) = state.preparation.take() else { return Ok(()) };
        let shape = steps[0].shape;
        match job.outcome() {
            Some(Ok(Verdict::Right)) => {
                for &step in &steps {
                    state.note_passed(step);
                }
                state.ready.extend(steps);
            }
            Some(Ok(Verdict::Miscompiled)) => {
                log::warn!("the driver compiles the kernel {shape} wrongly, so it is left out");
                state.profile.faulty.insert(shape.to_string());
            }
            Some(Ok(Verdict::Erratic)) => return Err(self.distrust(state)),
            Some(Err(_)) | None => {
                // Unless the device is lost, the world can go on with the kernel that it has.
                self.adapter.kernels.gpu.check()?;
                log::warn!("the kernel {shape} could not be made ready, so it is left out of this run");
                state.unusable.push(shape);
            }
        }
        state.profile.attempts.remove(&shape.to_string());
        state.profile.save(self.path.as_deref());
        self.list_contenders(state);
        Ok(())
    }

    /// Leaves a shape out of this run, so that the race can go on without it.
    pub fn pass_over(&self, shape: Shape) {
        let mut state = self.state.lock();
        state.unusable.push(shape);
        self.list_contenders(&mut state);
    }

    pub fn record_stepping(&self, time: Duration) {
        self.state.lock().stepping += time;
    }

    pub fn record_timing(&self, batch: TimedBatch) {
        let mut state = self.state.lock();
        state.racing += batch.time;
        let Some(comparison) = &mut state.comparison else { return };
        if let Some(winner) = comparison.record(batch) {
            let class = comparison.class;
            let loser = if winner == comparison.champion { comparison.challenger } else { comparison.champion };
            log::info!("on {class} worlds, the kernel {winner} has beaten {loser}");
            state.comparison = None;
            self.record_winner(&mut state, class, winner, &[loser]);
        }
    }

    /// Ends a class's race, with a winner that was found elsewhere.
    pub fn keep_winner(&self, class: Class, winner: Variant) {
        self.record_winner(&mut self.state.lock(), class, winner, &self.adapter.family.candidates(class));
    }

    fn record_winner(&self, state: &mut State, class: Class, winner: Variant, losers: &[Variant]) {
        state.profile.attempts.remove(&winner.shape.to_string());
        let standing = state.profile.races.entry(class.to_string()).or_default();
        standing.champion = winner.to_string();
        standing.beaten.extend(losers.iter().map(Variant::to_string));
        standing.beaten.remove(&standing.champion);
        state.profile.save(self.path.as_deref());
        self.list_contenders(state);
    }
}

/// Drivers crash if a process ends while they compile. Waiting also keeps the result for the next run.
impl Drop for Tuner {
    fn drop(&mut self) {
        _ = self.finish_preparation(&mut self.state.lock());
    }
}

impl State {
    fn is_checked(&self, step: StepKernel) -> bool {
        if step.rule == PlaneRule::LIFE {
            self.profile.checked.contains(&Program::Step(step).name())
        } else {
            self.passed.contains(&step)
        }
    }

    fn note_passed(&mut self, step: StepKernel) {
        if step.rule == PlaneRule::LIFE {
            self.profile.checked.insert(Program::Step(step).name());
        } else {
            self.passed.insert(step);
        }
    }

    fn is_ready(&self, request: &KernelRequest, variant: Variant) -> bool {
        request.steps(variant.shape).all(|step| self.ready.contains(&step))
    }

    /// Works out `contenders` from the profile.
    fn list_contenders(&mut self, family: Family, candidates: impl Fn(Class) -> Vec<Variant>) {
        self.contenders = ByClass::from_fn(|class| {
            let Standing { champion, beaten } = self.profile.races.get(&class.to_string()).cloned().unwrap_or_default();
            let mut contenders = candidates(class);
            contenders.retain(|variant| {
                let shape = variant.shape.to_string();
                let is_faulty =
                    self.profile.faulty.contains(&shape) || self.profile.attempts.get(&shape) >= Some(&MOST_ATTEMPTS);
                !is_faulty && !self.unusable.contains(&variant.shape) && !beaten.contains(&variant.to_string())
            });
            contenders.sort_by_key(|variant| variant.to_string() != champion);
            if contenders.is_empty() {
                contenders.push(family.starter(class));
            }
            contenders
        });
    }

    /// The comparison between these two, which starts afresh if another was going on.
    fn comparison(&mut self, class: Class, champion: Variant, challenger: Variant) -> &Comparison {
        self.comparison.take_if(|comparison| {
            (comparison.class, comparison.champion, comparison.challenger) != (class, champion, challenger)
        });
        self.comparison.get_or_insert_with(|| Comparison::new(class, champion, challenger))
    }
}

async fn prepare(adapter: &Adapter, to_compile: &[StepKernel], to_check: &[StepKernel]) -> Result<Verdict> {
    for program in to_compile.iter().copied().flat_map(StepKernel::programs) {
        adapter.kernels.prepare(program).await?;
    }
    for &step in to_check {
        if let Some(fault) = first_fault(adapter, step).await? {
            let is_repeated = first_fault(adapter, step).await? == Some(fault);
            return Ok(if is_repeated { Verdict::Miscompiled } else { Verdict::Erratic });
        }
    }
    Ok(Verdict::Right)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_race_goes_on_from_its_standing_without_faulty_shapes() {
        let family = Family::ManyRegisters;
        let class = Class { size: Size::Large, work: Work::Sums };
        let mut state = State::default();
        let contenders = |state: &mut State| {
            state.list_contenders(family, |class| family.candidates(class));
            state.contenders[class].iter().map(Variant::to_string).collect::<Vec<_>>().join(" ")
        };
        assert!(contenders(&mut state).starts_with("d8-r8-s128-w64 d8-r8-s32-w64 d8-r4-s128-w64"));

        let standing = Standing { champion: "d8-r4-s32-w64".into(), beaten: ["d8-r8-s128-w64".into()].into() };
        state.profile.races.insert("large".into(), standing);
        state.profile.faulty.insert("d8-r8-w32".into());
        assert_eq!(contenders(&mut state), "d8-r4-s32-w64 d8-r8-s32-w64 d8-r4-s128-w64");

        state.profile.attempts.extend([("d8-r8-w64".into(), 2), ("d8-r4-w64".into(), 1)]);
        assert_eq!(contenders(&mut state), "d8-r4-s32-w64 d8-r4-s128-w64");

        state.profile.faulty.insert("d8-r4-w64".into());
        assert_eq!(contenders(&mut state), family.starter(class).to_string());
    }
}
