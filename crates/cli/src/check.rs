//! `teralife check`: compare each engine on this machine with the reference.

use pollster::FutureExt;
use teralife_core::cpu::Cpu;
use teralife_core::error::Result;
use teralife_core::rule::Rule;
use teralife_cpu::{CpuBackend, HashLifeBackend};
use teralife_engine::Backend;
use teralife_engine::trials::{COLOURED_WORLD, LARGE_WORLDS, other_rules, seeds_with, trial, two_state_rules};
use teralife_gpu::device::{self, AdapterChoice, Gpu, driver_advice};
use teralife_gpu::{Class, DEEP_COLOUR, GpuBackend};

use super::Exit;
use super::console::{notice, progress_bar, say};

/// Each of the three topologies, with and without colour, four times.
const TRIALS: u64 = 24;
/// Each topology on one page, and on many.
const CANDIDATE_TRIALS: usize = 6;

pub fn check(choice: &AdapterChoice) -> Result<Exit> {
    let adapters =
        if choice.is_explicit() { vec![choice.pick(&device::adapters())?] } else { device::distinct_adapters() };
    if adapters.is_empty() {
        notice(format!("there is no GPU to check: {}", driver_advice()));
    }
    let mut checks = Checks { exit: Exit::Done };
    for adapter in adapters {
        let name = format!("gpu: {}", adapter.get_info().name);
        match pollster::block_on(Gpu::open(adapter)).and_then(|gpu| GpuBackend::new(gpu, Cpu::open(None)?)) {
            Ok(gpu) => checks.gpu(&gpu)?,
            Err(error) => checks.report(&name, "", Err(error))?,
        }
    }
    for cpu in Cpu::every_level(None)? {
        checks.trials(&CpuBackend(cpu.clone()), "", &two_state_rules(0)?)?;
        checks.trials_of_other_rules(&CpuBackend(cpu.clone()), other_rules(0)?)?;
        checks.trials(&HashLifeBackend(cpu), "", &two_state_rules(0)?)?;
    }
    let without_range = other_rules(0)?.into_iter().filter(|rule| !matches!(rule, Rule::Range(_))).collect();
    checks.trials_of_other_rules(&HashLifeBackend(Cpu::open(None)?), without_range)?;
    checks.large_worlds(&CpuBackend(Cpu::open(None)?))?;
    Ok(checks.exit)
}

struct Checks {
    exit: Exit,
}

impl Checks {
    fn gpu(&mut self, gpu: &GpuBackend) -> Result<()> {
        let starting = gpu.pinned_to_starters();
        self.trials(&starting, "", &two_state_rules(0)?)?;
        self.trials(&starting.with_page_tiles(2), ", tiny pages", &two_state_rules(0)?)?;

        self.candidates(gpu)?;
        self.trials_of_other_rules(gpu, other_rules(0)?)?;
        let large_and_coloured = Class::all().last().map(|class| gpu.candidates(class));
        if large_and_coloured.is_some_and(|candidates| candidates.contains(&DEEP_COLOUR)) {
            let difference = COLOURED_WORLD.difference(&gpu.pinned_to(DEEP_COLOUR)).block_on();
            self.report(&format!("{gpu}, kernel {DEEP_COLOUR}"), "a large world has its known digest", difference)?;
        }
        self.large_worlds(&gpu.pinned_to_champions())
    }

    /// Trials are short and small, so by themselves they would never get the kernels that long runs end up on.
    fn candidates(&mut self, gpu: &GpuBackend) -> Result<()> {
        let mut tried = Vec::new();
        for class in Class::all() {
            for variant in gpu.candidates(class) {
                if tried.contains(&(class.work, variant)) {
                    continue;
                }
                tried.push((class.work, variant));
                // Each rule is another shader, and a deep one takes seconds to compile, so a kernel gets only one.
                let rules = [class.work.typical_rule().rule()];
                let pinned = gpu.pinned_to(variant);
                let difference = seeds_with(class.work.cell_format()).take(CANDIDATE_TRIALS).enumerate().find_map(
                    |(count, seed)| {
                        let backend = if count % 2 == 0 { &pinned } else { &pinned.with_page_tiles(2) };
                        trial(backend, &rules, seed).block_on().transpose()
                    },
                );
                let subject = format!("{gpu}, {}kernel {variant}", class.work.adjective());
                self.report(
                    &subject,
                    &format!("{CANDIDATE_TRIALS} trials equal the reference"),
                    difference.transpose(),
                )?;
            }
        }
        Ok(())
    }

    fn trials(&mut self, backend: &dyn Backend, detail: &str, rules: &[Rule]) -> Result<()> {
        let mut seeds = progress_bar(TRIALS, "trials").wrap_iter(0..TRIALS);
        let difference = seeds.find_map(|seed| trial(backend, rules, seed).block_on().transpose()).transpose();
        drop(seeds);
        self.report(&format!("{backend}{detail}"), &format!("{TRIALS} trials equal the reference"), difference)
    }

    fn trials_of_other_rules(&mut self, backend: &dyn Backend, rules: Vec<Rule>) -> Result<()> {
        let count = 2 * rules.len() as u64;
        let mut trials = progress_bar(count, "trials").wrap_iter((0..count).zip(rules.into_iter().cycle()));
        let difference =
            trials.find_map(|(seed, rule)| trial(backend, &[rule], seed).block_on().transpose()).transpose();
        drop(trials);
        self.report(&format!("{backend}, many states"), &format!("{count} trials equal the reference"), difference)
    }

    fn large_worlds(&mut self, backend: &dyn Backend) -> Result<()> {
        let difference =
            LARGE_WORLDS.iter().find_map(|world| world.difference(backend).block_on().transpose()).transpose();
        self.report(&backend.to_string(), "large worlds have their known digests", difference)
    }

    /// An engine that fails has failed its check, and the others still get theirs.
    fn report(&mut self, subject: &str, success: &str, difference: Result<Option<String>>) -> Result<()> {
        match difference.unwrap_or_else(|error| Some(error.to_string())) {
            None => say!("ok      {subject}: {success}")?,
            Some(difference) => {
                say!("FAILED  {subject}: {difference}")?;
                self.exit = Exit::Failed;
            }
        }
        Ok(())
    }
}
