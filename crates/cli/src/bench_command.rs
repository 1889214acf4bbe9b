//! `teralife bench`: measure this machine, as a table or as JSON.

use std::path::Path;
use std::time::{Duration, Instant};

use clap::ArgMatches;
use pollster::FutureExt;
use serde_json::json;
use teralife_core::cpu::Cpu;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::task::Stop;
use teralife_cpu::{CpuBackend, HashLifeBackend};
use teralife_engine::{Backend, EngineKind, SharedBackend};
use teralife_gpu::GpuBackend;
use teralife_gpu::device::{self, driver_advice};
use teralife_world::{Hardware, RunLength, Scheduler, World};

use super::Exit;
use super::args::BenchFlags;
use super::bench_table::Table;
use super::console::{notice, progress_bar, say};
use super::settings::{Mode, Options};
use crate::bench::{self, CensusTiming, FilmTiming, Loading, LongRun, LongRunTiming, Tier, Workload};

/// A soup's side, and one with ten times the cells.
const LOADED_SIDES: [u32; 2] = [4096, 12953];

/// These are timed apart from the table's workloads, and are asked for by their whole names.
const OTHERS: [&str; 3] = ["loading", "census", "film"];

pub fn bench(matches: &ArgMatches, flags: &BenchFlags) -> Result<Exit> {
    if flags.has_own_world() {
        if flags.tune || flags.list || flags.all || flags.only.is_some() {
            refuse!("--tune, --list, --all and --only cannot go with a world of your own");
        }
        return own_world(&Options::new(matches, &flags.source, Mode::Bench)?, flags);
    }
    if let Some(idle) =
        ["config", "rule_folder", "water", "format", "max_memory"].into_iter().find(|id| matches.contains_id(id))
    {
        notice(format!("--{} has no effect: it needs a world of your own", idle.replace('_', "-")));
    }
    if flags.list {
        list()
    } else if flags.tune {
        super::tune::tune(flags)
    } else {
        workloads(flags)
    }
}

fn list() -> Result<Exit> {
    let stepping = bench::workloads(Tier::Hardware).map(|workload| {
        let when = match () {
            () if workload.is_usual(false) => "always",
            () if workload.is_usual(true) && workload.needs_hardware() => "on a hardware GPU",
            () if workload.is_usual(true) => "on a hardware GPU, or with --all",
            () if workload.needs_hardware() => "with --all, on a hardware GPU",
            () => "with --all",
        };
        (workload.name, when)
    });
    let usual: Vec<&str> = bench::long_runs(true).map(|run| run.name).chain(["loading"]).collect();
    let others = bench::long_runs(false).map(|run| run.name).chain(OTHERS);
    for (name, when) in
        stepping.chain(others.map(|name| (name, if usual.contains(&name) { "always" } else { "with --all" })))
    {
        say!("{name:<31} {when}")?;
    }
    Ok(Exit::Done)
}

fn own_world(options: &Options, flags: &BenchFlags) -> Result<Exit> {
    let mut factory = options.factory()?;
    // The original stays off the GPU, which then has room for the copy that is timed.
    let cpu = Cpu::open(options.hardware().threads)?;
    let hashlife = HashLifeBackend(cpu.clone()).shared();
    factory.scheduler = Scheduler::among(vec![CpuBackend(cpu).shared(), hashlife.clone()]);
    let mut world = options.living_world(&mut factory, RunLength::Generations(0))?.world;
    options.give_notices();
    let mut backends = backends(flags)?;
    if flags.world.engine.is_none_or(|engine| engine == EngineKind::HashLife) {
        backends.push(hashlife);
    }
    // An engine that cannot run the world is left out, unless it is the only one.
    let (mut able, mut generations) = (Vec::new(), flags.generations);
    for backend in &backends {
        match try_out(&mut world, backend, generations, !able.is_empty()) {
            Ok(enough) => {
                generations = Some(enough);
                able.push(backend.clone());
            }
            Err(Error::Interrupted) => notice(format!("{} is left out: it takes far longer", backend.kind())),
            Err(error) if backends.len() > 1 && !matches!(error, Error::Gpu(_)) => {
                notice(format!("{} is left out: {error}", backend.kind()));
            }
            Err(error) => return Err(error),
        }
    }
    let Some(generations) = generations.filter(|_| !able.is_empty()) else { refuse!("no engine can run this world") };
    let name = options
        .pattern
        .as_deref()
        .and_then(Path::file_name)
        .map_or_else(|| format!("soup, {}", world.grid()), |name| name.display().to_string());
    let mut table = Table::new(&able, !flags.json);
    table.head(&able)?;
    for row in bench::measure_world(&name, &mut world, generations, &able, flags.quick)? {
        let has_rate = row.cell_updates_per_second > 0.0;
        table.add(row, has_rate)?;
    }
    if flags.json {
        say!("{}", json!({"adapter": adapter(&able), "results": table.rows}))?;
    }
    conclude(&table, true, flags)
}

/// Fails if a backend cannot run a world. Gives the generations to time, which the first backend finds if the user has not said.
fn try_out(world: &mut World, backend: &SharedBackend, generations: Option<u64>, has_rival: bool) -> Result<u64> {
    /// On a chaotic world HashLife could take hours over what the others do in a moment.
    const HASHLIFE_PATIENCE: Duration = Duration::from_secs(3);
    let Some(generations) = generations else { return bench::generations_for(world, backend) };
    let mut copy = world.duplicate_on(backend.clone()).block_on()?;
    if backend.memoises() && has_rival {
        copy.answer_to(&Stop::default().until(Instant::now() + HASHLIFE_PATIENCE));
        copy.run_for(generations).block_on()?;
    }
    Ok(generations)
}

fn adapter(backends: &[SharedBackend]) -> Option<serde_json::Value> {
    backends
        .iter()
        .find_map(|backend| Some(json!({"name": backend.adapter()?, "software": !backend.has_hardware_gpu()})))
}

fn conclude(table: &Table, is_rest_correct: bool, flags: &BenchFlags) -> Result<Exit> {
    if let Some(verdict) = table.verdict().filter(|_| !flags.json) {
        say!("\n{verdict}")?;
    }
    Ok(if is_rest_correct && table.rows.iter().all(|row| row.correct) { Exit::Done } else { Exit::Failed })
}

/// Whether the slow measurements are open to it.
fn is_thorough(flags: &BenchFlags) -> bool {
    !flags.quick && (flags.all || flags.only.is_some())
}

fn workloads(flags: &BenchFlags) -> Result<Exit> {
    let backends = backends(flags)?;
    let is_wanted = |name: &str| flags.only.as_ref().is_none_or(|only| name.contains(only));
    let has_hashlife = flags.world.engine.is_none_or(|engine| engine == EngineKind::HashLife);
    let all_long_runs: Vec<LongRun> = bench::long_runs(!is_thorough(flags)).filter(|_| has_hashlife).collect();
    let long_runs: Vec<LongRun> = all_long_runs.iter().copied().filter(|run| is_wanted(run.name)).collect();
    let gpu = backends.iter().find_map(bench::gpu_of).map(GpuBackend::gpu);
    let textbook = gpu.map(|gpu| bench::Textbook::on(gpu)).transpose()?;
    let tier = match gpu {
        _ if flags.quick => Tier::Quick,
        Some(gpu) if !gpu.is_software() => Tier::Hardware,
        _ => Tier::Full,
    };
    let all_workloads: Vec<Workload> = bench::workloads(tier)
        .filter(|workload| !backends.is_empty() && (is_thorough(flags) || workload.is_usual(tier == Tier::Hardware)))
        .collect();
    let workloads: Vec<Workload> = all_workloads.iter().copied().filter(|workload| is_wanted(workload.name)).collect();
    if let Some(only) = flags
        .only
        .as_ref()
        .filter(|&only| workloads.is_empty() && long_runs.is_empty() && !OTHERS.contains(&only.as_str()))
    {
        let names = all_workloads.iter().map(|workload| workload.name).chain(all_long_runs.iter().map(|run| run.name));
        let names: Vec<&str> = names.collect();
        refuse!("no workload's name holds {only:?}; there are: {}; loading; census; film", names.join("; "));
    }
    let mut table = Table::new(&backends, !flags.json);
    if !workloads.is_empty() {
        table.head(&backends)?;
    }
    let progress = progress_bar(workloads.len() as u64, "workloads");
    for workload in progress.wrap_iter(workloads.iter()) {
        let able = contestants(workload, &backends, flags)?;
        match workload.measure(&able, textbook.as_ref(), flags.quick) {
            Ok(rows) => {
                for row in rows {
                    progress.suspend(|| table.add(row, workload.is_dense()))?;
                }
            }
            Err(error @ (Error::TooLarge { .. } | Error::OutOfMemory(_) | Error::GpuFull(_))) => {
                progress.suspend(|| notice(format!("{} is left out: {error}", workload.name)));
            }
            Err(error) => return Err(error),
        }
    }
    drop(progress);

    let loading = measure_loading(&backends, flags)?;
    let census = measure_census(&backends, flags)?;
    let films = measure_films(&backends, flags)?;
    let hashlife = measure_long_runs(&long_runs, flags)?;
    if flags.json {
        let adapter = adapter(&backends);
        say!(
            "{}",
            json!({"adapter": adapter, "results": table.rows, "loading": loading, "census": census, "films": films, "hashlife": hashlife})
        )?;
    }
    conclude(&table, hashlife.iter().all(|row| row.correct), flags)
}

fn measure_loading(backends: &[SharedBackend], flags: &BenchFlags) -> Result<Vec<Loading>> {
    let is_wanted = flags.only.as_ref().is_none_or(|only| only == "loading");
    let Some(backend) = backends.last().filter(|_| is_wanted) else { return Ok(Vec::new()) };
    let sides = LOADED_SIDES.iter().take(if is_thorough(flags) { 2 } else { 1 });
    let loading = sides.map(|&side| bench::loading(backend, side, flags.quick)).collect::<Result<Vec<_>>>()?;
    for load in loading.iter().filter(|_| !flags.json) {
        let golly = load.golly_seconds.map_or(String::new(), |seconds| format!("; Golly takes {seconds:.3} s"));
        let size = bytesize::ByteSize(load.bytes);
        say!("A {}² soup loads from {size} of RLE in {:.3} s{golly}", load.side, load.seconds)?;
    }
    Ok(loading)
}

/// The slow measurements are made only if they are named, or all are wanted.
fn wants_slow(name: &str, flags: &BenchFlags) -> bool {
    flags.only.as_ref().map_or(flags.all, |only| only == name)
}

fn measure_census(backends: &[SharedBackend], flags: &BenchFlags) -> Result<Option<CensusTiming>> {
    let cpu = backends.iter().find(|backend| backend.kind() == EngineKind::Cpu);
    let Some(cpu) = cpu.filter(|_| wants_slow("census", flags)) else { return Ok(None) };
    let census = bench::census(cpu, if flags.quick { 2048 } else { 16_384 }, flags.quick)?;
    let CensusTiming { side, objects, seconds, stepping_seconds } = census;
    if !flags.json {
        say!(
            "The census of a settled {side}² soup, {} objects, takes {seconds:.3} s; {} generations of a young one take {stepping_seconds:.3} s",
            teralife_core::count::grouped(objects.into()),
            bench::YOUNG_GENERATIONS
        )?;
    }
    Ok(Some(census))
}

fn measure_films(backends: &[SharedBackend], flags: &BenchFlags) -> Result<Vec<FilmTiming>> {
    let mut films = Vec::new();
    for backend in backends.iter().filter(|_| wants_slow("film", flags)) {
        films.extend(bench::films(backend, flags.quick)?);
    }
    for FilmTiming { engine, zoom, frames_per_second, glowing_frames_per_second: glowing, ffmpeg_frames_per_second } in
        films.iter().filter(|_| !flags.json)
    {
        let ffmpeg = ffmpeg_frames_per_second.map_or(String::new(), |rate| format!("; ffmpeg encodes {rate:.1}"));
        say!(
            "The {engine} makes {frames_per_second:.1} frames a second of a 4096² soup at zoom {zoom:.2}, and {glowing:.1} with a glow{ffmpeg}"
        )?;
    }
    Ok(films)
}

fn measure_long_runs(runs: &[LongRun], flags: &BenchFlags) -> Result<Vec<LongRunTiming>> {
    if !flags.json && !runs.is_empty() {
        say!(
            "\nWhole process            Generations  Seconds   MiB 1 thread  on auto    Golly   MiB  ×Golly  Population"
        )?;
    }
    let mut rows = Vec::new();
    let progress = progress_bar(runs.len() as u64, "workloads");
    for run in progress.wrap_iter(runs.iter()) {
        let row = run.measure(flags.world.threads, flags.quick)?;
        let [memory, golly_memory] =
            [row.bytes, row.golly_bytes].map(|bytes| bytes.map_or("-".into(), |bytes| (bytes >> 20).to_string()));
        let golly = row.golly_seconds.map_or("-".into(), |seconds| format!("{seconds:.3}"));
        let ratio = row.golly_seconds.map_or("-".into(), |seconds| format!("{:.1}", seconds / row.seconds));
        let generations = format!("2^{}", row.generations.ilog2());
        let verdict = if row.correct { "ok" } else { "WRONG" };
        let LongRunTiming { workload, seconds, one_thread_seconds, auto_seconds, .. } = row;
        if !flags.json {
            progress.suspend(|| {
                say!(
                    "{workload:<24} {generations:>11} {seconds:>8.3} {memory:>5} {one_thread_seconds:>8.3} {auto_seconds:>8.3} {golly:>8} {golly_memory:>5} {ratio:>7}  {verdict}"
                )
            })?;
        }
        rows.push(row);
    }
    Ok(rows)
}

fn backends(flags: &BenchFlags) -> Result<Vec<SharedBackend>> {
    if flags.world.gpu.choice().is_explicit()
        && !flags.has_own_world()
        && flags.world.engine.is_some_and(|engine| !matches!(engine, EngineKind::Auto | EngineKind::Gpu))
    {
        notice("--adapter has no effect: it needs the engine gpu");
    }
    let engines = match flags.world.engine {
        Some(EngineKind::Reference) => {
            refuse!("the reference engine would take hours over these workloads; choose gpu, cpu or hashlife")
        }
        // It has workloads of its own.
        Some(EngineKind::HashLife) => Vec::new(),
        Some(engine) => vec![engine],
        None if device::adapters().is_empty() => {
            notice(format!("there is no GPU to measure: {}", driver_advice()));
            vec![EngineKind::Cpu]
        }
        None => vec![EngineKind::Gpu, EngineKind::Cpu],
    };
    let mut backends = Vec::new();
    for engine in engines {
        let hardware =
            Hardware { engine, adapter: flags.world.gpu.choice(), threads: flags.world.threads.map(usize::from) };
        let backend = pollster::block_on(Scheduler::new(hardware)?.best_backend())?;
        // These are the kernels that a long run ends up on.
        backends.push(bench::gpu_of(&backend).map_or(backend.clone(), |gpu| gpu.pinned_to_champions().shared()));
    }
    Ok(backends)
}

/// The backends that a workload suits. Some also show what the CPU's threads and instruction sets are worth.
fn contestants(workload: &Workload, backends: &[SharedBackend], flags: &BenchFlags) -> Result<Vec<SharedBackend>> {
    let mut able = backends.to_vec();
    able.retain(|backend| backend.adapter().is_some() || !workload.needs_hardware() || workload.is_usual(true));
    if workload.compares_cpus()
        && (flags.all || flags.only.is_some())
        && able.iter().any(|backend| backend.kind() == EngineKind::Cpu)
    {
        able.push(CpuBackend(Cpu::open(Some(1))?).shared());
        able.extend(Cpu::every_level(None)?.into_iter().skip(1).map(|cpu| CpuBackend(cpu).shared()));
    }
    Ok(able)
}
