//! `teralife bench`: measure this machine, as a table or as JSON.

use serde_json::json;
use teralife_core::cpu::Cpu;
use teralife_core::error::{Error, Result, refuse};
use teralife_cpu::CpuBackend;
use teralife_engine::{Backend, EngineKind, SharedBackend};
use teralife_gpu::GpuBackend;
use teralife_gpu::device::{self, driver_advice};
use teralife_world::{Hardware, Scheduler};

use super::Exit;
use super::args::BenchFlags;
use super::console::{notice, progress_bar, say};
use crate::bench::{self, CensusTiming, FilmTiming, Loading, LongRun, LongRunTiming, Measurement, Tier, Workload};

/// A soup's side, and one with ten times the cells.
const LOADED_SIDES: [u32; 2] = [4096, 12953];

pub fn bench(flags: &BenchFlags) -> Result<Exit> {
    if flags.gpu.choice().is_explicit()
        && flags.engine.is_some_and(|engine| !matches!(engine, EngineKind::Auto | EngineKind::Gpu))
    {
        notice("--adapter has no effect: it needs the engine gpu");
    }
    let backends = backends(flags)?;
    let is_wanted = |name: &str| flags.only.as_ref().is_none_or(|only| name.contains(only));
    let has_hashlife = flags.engine.is_none_or(|engine| engine == EngineKind::HashLife);
    let all_long_runs: Vec<LongRun> = bench::long_runs(flags.quick).filter(|_| has_hashlife).collect();
    let long_runs: Vec<LongRun> = all_long_runs.iter().copied().filter(|run| is_wanted(run.name)).collect();
    let gpu = backends.iter().find_map(bench::gpu_of).map(GpuBackend::gpu);
    let textbook = gpu.map(|gpu| bench::Textbook::on(gpu)).transpose()?;
    let tier = match gpu {
        _ if flags.quick => Tier::Quick,
        Some(gpu) if !gpu.is_software() => Tier::Hardware,
        _ => Tier::Full,
    };
    let all_workloads: Vec<Workload> = bench::workloads(tier).filter(|_| !backends.is_empty()).collect();
    let workloads: Vec<Workload> = all_workloads.iter().copied().filter(|workload| is_wanted(workload.name)).collect();
    if let Some(only) = flags.only.as_ref().filter(|&only| {
        workloads.is_empty() && long_runs.is_empty() && !["loading", "census", "film"].contains(&only.as_str())
    }) {
        let names = all_workloads.iter().map(|workload| workload.name).chain(all_long_runs.iter().map(|run| run.name));
        let names: Vec<&str> = names.collect();
        refuse!("no workload's name holds {only:?}; there are: {}; loading; census; film", names.join("; "));
    }
    let mut table =
        Table { is_shown: !flags.json, engines: backends.iter().map(ToString::to_string).collect(), rows: Vec::new() };
    if !workloads.is_empty() {
        table.head(&backends)?;
    }
    let progress = progress_bar(workloads.len() as u64, "workloads");
    for workload in progress.wrap_iter(workloads.iter()) {
        let able = contestants(workload, &backends)?;
        match workload.measure(&able, textbook.as_ref(), flags.quick) {
            Ok(rows) => {
                for row in rows {
                    progress.suspend(|| table.add(workload, row))?;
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
        let adapter = gpu.map(|gpu| json!({"name": gpu.name(), "software": gpu.is_software()}));
        say!(
            "{}",
            json!({"adapter": adapter, "results": table.rows, "loading": loading, "census": census, "films": films, "hashlife": hashlife})
        )?;
    }
    let is_correct = table.rows.iter().all(|row| row.correct) && hashlife.iter().all(|row| row.correct);
    Ok(if is_correct { Exit::Done } else { Exit::Failed })
}

fn measure_loading(backends: &[SharedBackend], flags: &BenchFlags) -> Result<Vec<Loading>> {
    let is_wanted = flags.only.as_ref().is_none_or(|only| only == "loading");
    let Some(backend) = backends.last().filter(|_| is_wanted) else { return Ok(Vec::new()) };
    let sides = LOADED_SIDES.iter().take(if flags.quick { 1 } else { 2 });
    let loading = sides.map(|&side| bench::loading(backend, side, flags.quick)).collect::<Result<Vec<_>>>()?;
    for load in loading.iter().filter(|_| !flags.json) {
        let golly = load.golly_seconds.map_or(String::new(), |seconds| format!("; Golly takes {seconds:.3} s"));
        let size = bytesize::ByteSize(load.bytes);
        say!("A {}² soup loads from {size} of RLE in {:.3} s{golly}", load.side, load.seconds)?;
    }
    Ok(loading)
}

/// A quick run leaves out the slow measurements, unless it names one.
fn wants_slow(name: &str, flags: &BenchFlags) -> bool {
    flags.only.as_ref().map_or(!flags.quick, |only| only == name)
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
    for FilmTiming { engine, zoom, frames_per_second, ffmpeg_frames_per_second } in films.iter().filter(|_| !flags.json)
    {
        let ffmpeg = ffmpeg_frames_per_second.map_or(String::new(), |rate| format!("; ffmpeg encodes {rate:.1}"));
        say!("The {engine} makes {frames_per_second:.1} frames a second of a 4096² soup at zoom {zoom:.2}{ffmpeg}")?;
    }
    Ok(films)
}

fn measure_long_runs(runs: &[LongRun], flags: &BenchFlags) -> Result<Vec<LongRunTiming>> {
    if !flags.json && !runs.is_empty() {
        say!("\nWhole process            Generations  Seconds   MiB  on auto    Golly   MiB  ×Golly  Population")?;
    }
    let mut rows = Vec::new();
    let progress = progress_bar(runs.len() as u64, "workloads");
    for run in progress.wrap_iter(runs.iter()) {
        let row = run.measure(flags.quick)?;
        let [memory, golly_memory] =
            [row.bytes, row.golly_bytes].map(|bytes| bytes.map_or("-".into(), |bytes| (bytes >> 20).to_string()));
        let golly = row.golly_seconds.map_or("-".into(), |seconds| format!("{seconds:.3}"));
        let ratio = row.golly_seconds.map_or("-".into(), |seconds| format!("{:.1}", seconds / row.seconds));
        let generations = format!("2^{}", row.generations.ilog2());
        let verdict = if row.correct { "ok" } else { "WRONG" };
        let LongRunTiming { workload, seconds, auto_seconds, .. } = row;
        if !flags.json {
            progress.suspend(|| {
                say!(
                    "{workload:<24} {generations:>11} {seconds:>8.3} {memory:>5} {auto_seconds:>8.3} {golly:>8} {golly_memory:>5} {ratio:>7}  {verdict}"
                )
            })?;
        }
        rows.push(row);
    }
    Ok(rows)
}

fn backends(flags: &BenchFlags) -> Result<Vec<SharedBackend>> {
    let engines = match flags.engine {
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
        let hardware = Hardware { engine, adapter: flags.gpu.choice(), threads: None };
        let backend = pollster::block_on(Scheduler::new(hardware)?.best_backend())?;
        // These are the kernels that a long run ends up on.
        backends.push(bench::gpu_of(&backend).map_or(backend.clone(), |gpu| gpu.pinned_to_champions().shared()));
    }
    Ok(backends)
}

/// The backends that a workload suits. Some also show what the CPU's threads and instruction sets are worth.
fn contestants(workload: &Workload, backends: &[SharedBackend]) -> Result<Vec<SharedBackend>> {
    let mut able = backends.to_vec();
    able.retain(|backend| bench::gpu_of(backend).map(GpuBackend::gpu).is_some() || !workload.needs_hardware());
    if workload.compares_cpus() && able.iter().any(|backend| backend.kind() == EngineKind::Cpu) {
        able.push(CpuBackend(Cpu::open(Some(1))?).shared());
        able.extend(Cpu::every_level(None)?.into_iter().skip(1).map(|cpu| CpuBackend(cpu).shared()));
    }
    Ok(able)
}

/// The engines that the head names are called by their kind, and other CPUs by what sets them apart.
fn label(engine: &str, in_head: &[String]) -> String {
    let (kind, details) = engine.split_once(": ").unwrap_or((engine, ""));
    let (instruction_set, _) = details.split_once(',').unwrap_or_default();
    if in_head.iter().any(|named| named == engine) {
        kind.into()
    } else if in_head.iter().any(|named| named.starts_with(&format!("{kind}: {instruction_set},"))) {
        format!("{kind}×1")
    } else {
        instruction_set.into()
    }
}

struct Table {
    is_shown: bool,
    engines: Vec<String>,
    rows: Vec<Measurement>,
}

impl Table {
    fn head(&self, backends: &[SharedBackend]) -> Result<()> {
        if self.is_shown {
            for backend in backends {
                say!(
                    "{backend}{}",
                    if bench::gpu_of(backend).map(GpuBackend::gpu).is_some_and(|gpu| gpu.is_software()) {
                        ", a software driver"
                    } else {
                        ""
                    }
                )?;
            }
            say!(
                "\nWorkload                       Engine  Seconds    on GPU   on host  Generations/s  G updates/s  ×textbook      ×Golly  Digest"
            )?;
        }
        Ok(())
    }

    fn add(&mut self, workload: &Workload, row: Measurement) -> Result<()> {
        let shown = |value: Option<f64>| {
            value.map_or("-".into(), |value| format!("{value:.*}", if value < 100.0 { 2 } else { 0 }))
        };
        let engine = label(&row.engine, &self.engines);
        let rate = workload.is_dense().then_some(row.cell_updates_per_second);
        let textbook = rate.zip(row.textbook_cell_updates_per_second).map(|(rate, textbook)| rate / textbook);
        let [rate, textbook, golly] =
            [rate.map(|rate| rate / 1e9), textbook, row.quicklife_seconds.map(|seconds| seconds / row.seconds)]
                .map(shown);
        let [on_gpu, on_host] =
            [row.gpu_seconds, row.host_seconds].map(|part| part.map_or("-".into(), |seconds| format!("{seconds:.4}")));
        let speed = row.generations as f64 / row.seconds;
        let verdict = if row.correct { "ok" } else { "WRONG" };
        if self.is_shown {
            say!(
                "{:<30} {engine:<6} {:>8.4} {on_gpu:>9} {on_host:>9} {speed:>14.0} {rate:>12} {textbook:>10} {golly:>11}  {verdict}",
                row.workload,
                row.seconds
            )?;
        }
        self.rows.push(row);
        Ok(())
    }
}
