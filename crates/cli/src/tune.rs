//! `teralife bench --tune`: run all the races between the GPU's kernels now, and keep the winners.

use serde_json::json;
use teralife_core::cpu::Cpu;
use teralife_core::error::{Error, Result};
use teralife_gpu::device::{self, Gpu};
use teralife_gpu::{Class, GpuBackend, Work};

use super::Exit;
use super::args::BenchFlags;
use super::console::{notice, progress_bar, say};
use crate::bench::{self, Entrant, TUNING_SIDES};

const WORKS: [Work; 5] = [Work::Sums, Work::LongCircuit, Work::States, Work::ManyStates, Work::Colours];

pub fn tune(flags: &BenchFlags) -> Result<Exit> {
    let gpu = pollster::block_on(Gpu::open(flags.world.gpu.choice().pick(&device::adapters())?))?;
    let gpu = GpuBackend::new(gpu, Cpu::open(None)?)?;
    let progress = progress_bar(Class::all().count() as u64, "races");
    progress.tick();
    let mut entrants = Vec::new();
    for work in WORKS {
        entrants.push(bench::entrants(&gpu, work)?);
    }
    let mut winners = gpu.champions();
    for class in progress.wrap_iter(Class::all()) {
        match bench::race(&gpu, class, &mut entrants[class.work as usize], flags.quick) {
            Ok(winner) => winners[class] = winner.unwrap_or(winners[class]),
            Err(error @ (Error::TooLarge { .. } | Error::OutOfMemory(_) | Error::GpuFull(_))) => {
                progress.suspend(|| notice(format!("the {class} world is left out: {error}")));
            }
            Err(error) => return Err(error),
        }
    }
    drop(progress);

    let path = gpu.keep_winners(&winners)?;
    let names = |work: Work| -> Vec<String> {
        Class::all().filter(|class| class.work == work).map(|class| winners[class].to_string()).collect()
    };
    let adapter = gpu.gpu().name();
    if flags.json {
        let [mut report, isotropic, few_states, many_states, colour] =
            WORKS.map(|work| json!({"variants": entrants[work as usize], "winners": names(work)}));
        for (key, value) in [
            ("adapter", json!(adapter)),
            ("sides", json!(TUNING_SIDES)),
            ("isotropic", isotropic),
            ("few_states", few_states),
            ("many_states", many_states),
            ("colour", colour),
        ] {
            report[key] = value;
        }
        say!("{report}")?;
    } else {
        say!("{adapter}, in G cell updates a second")?;
        for (work, title) in WORKS.into_iter().zip(["No colour", "Isotropic", "Few states", "Many states", "Hybrid"]) {
            print_table(title, &entrants[work as usize], &names(work))?;
        }
        say!("\nKept in {}", path.display())?;
    }
    let is_sound = entrants.iter().flatten().all(|entrant| entrant.fault.is_none());
    Ok(if is_sound { Exit::Done } else { Exit::Failed })
}

fn print_table(title: &str, entrants: &[Entrant], winners: &[String]) -> Result<()> {
    say!("\n{title:<18}{}", TUNING_SIDES.map(|side| format!("{side:>16}²")).concat())?;
    for Entrant { name, fault, cell_updates_per_second: rates, .. } in entrants {
        let cells = rates.map(|rate| if rate > 0.0 { format!("{:>17.2}", rate / 1e9) } else { format!("{:>17}", "-") });
        say!("{name:<18}{}", fault.clone().unwrap_or(cells.concat()))?;
    }
    let winners: String = winners.iter().map(|name| format!("{name:>17}")).collect();
    Ok(say!("{:<18}{winners}", "Winner")?)
}
