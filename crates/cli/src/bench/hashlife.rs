//! HashLife beside Golly's. Loading a tree and freeing it are much of a run, so whole processes are timed.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use serde::Serialize;
use teralife_core::cpu::Cpu;
use teralife_core::error::Result;
use teralife_cpu::CpuBackend;
use teralife_engine::Backend;

use super::workload::pattern;
use super::{golly, medians};

const GOLLY_PATTERNS: &str = "/usr/share/golly/Patterns";
/// GNU's, which tells the most memory that a program had.
const TIME: &str = "/usr/bin/time";

#[derive(Clone, Copy)]
pub struct LongRun {
    pub name: &'static str,
    /// The pattern is in the library, or among Golly's patterns if it has a folder.
    pattern: &'static str,
    /// It lasts 2^this generations.
    exponent: u32,
    population: u128,
    /// Golly's for the rule.
    algorithm: &'static str,
}

#[rustfmt::skip]
const LONG_RUNS: [LongRun; 13] = [
    long_run("hashlife breeder",       "breeder",                                          40, 1_574_122_161_887_697_318_401),
    long_run("hashlife metapixel gun", "HashLife/metapixel-p216-gun.mc.gz",                20, 122_028_190),
    long_run("hashlife demonoid",      "HashLife/demonoid-c512-hashlife-friendly.mc.gz",   20, 106_639),
    long_run("hashlife metacatacryst", "HashLife/metacatacryst.mc",                        34, 1_459_969_370_579),
    long_run("hashlife novelty",       "HashLife/unlimited-novelty.mc",                    18, 1_066_698),
    long_run("hashlife Turing",        "Life/Signal-Circuitry/Turing-Machine-3-state.rle", 40, 36_550),
    long_run("hashlife Cordership gun", "Life/Guns/7-in-a-row-Cordership-V-gun.rle",       40, 35_145),
    long_run("hashlife twin primes",   "Life/Miscellaneous/twinprimes.rle",                20, 3_898_612),
    long_run("hashlife WireWorld",     "WireWorld/primes.mc",                              24, 62_037).by("RuleLoader"),
    long_run("hashlife Langton's loops", "Loops/Langtons-Loops.rle",                       30, 8_090_317_991_244_028).by("RuleLoader"),
    long_run("hashlife constructor",   "Self-Rep/Codd/golly-constructor.rle.gz",           20, 720_026).by("RuleLoader"),
    long_run("hashlife Goucher",       "Self-Rep/Codd/Goucher-replicator.mc.gz",           20, 5_738_946).by("RuleLoader"),
    long_run("hashlife von Neumann",   "Self-Rep/JvN/NP-replicator.rle.gz",                28, 143_586).by("JvN"),
];

const fn long_run(name: &'static str, pattern: &'static str, exponent: u32, population: u128) -> LongRun {
    LongRun { name, pattern, exponent, population, algorithm: "HashLife" }
}

/// Those of the library, and unless `quick` those of Golly's patterns that are installed.
pub fn long_runs(quick: bool) -> impl Iterator<Item = LongRun> {
    LONG_RUNS.into_iter().filter(move |run| run.file().is_none_or(|file| !quick && file.exists()))
}

#[derive(Serialize)]
pub struct LongRunTiming {
    pub workload: &'static str,
    pub generations: u64,
    pub seconds: f64,
    /// The most memory that the process had, where that can be told.
    pub bytes: Option<u64>,
    pub one_thread_seconds: f64,
    pub auto_seconds: f64,
    pub golly_seconds: Option<f64>,
    pub golly_bytes: Option<u64>,
    /// Whether each of them has ended on the known population.
    pub correct: bool,
}

/// A program that has run to its end.
#[derive(Default)]
struct Process {
    seconds: f64,
    /// 0 if unknown.
    bytes: f64,
    /// What it printed, without the commas that group digits.
    output: String,
}

impl Process {
    fn run(program: &Path, arguments: &[&str], file: &OsStr) -> Result<Self> {
        let mut command = Command::new(program);
        if cfg!(target_os = "linux") && Path::new(TIME).exists() {
            command = Command::new(TIME);
            command.args(["--format", "%M"]).arg(program);
        }
        let started = Instant::now();
        let output = command.args(arguments).arg(file).output()?;
        let seconds = started.elapsed().as_secs_f64();
        let messages = String::from_utf8_lossy(&output.stderr);
        if !output.status.success() {
            return Err(io::Error::other(format!("{} failed: {}", program.display(), messages.trim())).into());
        }
        let kibibytes: f64 = messages.lines().last().and_then(|line| line.parse().ok()).unwrap_or(0.0);
        Ok(Self {
            seconds,
            bytes: 1024.0 * kibibytes,
            output: String::from_utf8_lossy(&output.stdout).replace(',', ""),
        })
    }

    /// Whether a line of its output ends in this number.
    fn has_told(&self, number: u128) -> bool {
        self.output.contains(&format!(" {number}\n"))
    }
}

impl LongRun {
    const fn by(self, algorithm: &'static str) -> Self {
        Self { algorithm, ..self }
    }

    fn file(&self) -> Option<PathBuf> {
        self.pattern.contains('/').then(|| Path::new(GOLLY_PATTERNS).join(self.pattern))
    }

    pub fn measure(&self, threads: Option<u16>, quick: bool) -> Result<LongRunTiming> {
        let generations: u64 = 1 << self.exponent;
        let count = generations.to_string();
        let written;
        let file = match self.file() {
            Some(file) => file,
            None => {
                written = golly::as_file(&mut pattern(CpuBackend(Cpu::open(None)?).shared(), self.pattern)?)?;
                written.to_path_buf()
            }
        };
        let teralife = std::env::current_exe()?;
        let no_settings = tempfile::NamedTempFile::new()?;
        let no_settings = no_settings.path().to_string_lossy();
        let run_on = |engine: &str, threads: Option<u16>| {
            let mut arguments = vec!["run", "--config", &no_settings, "--engine", engine, "-n", &count];
            let threads = threads.map(|threads| format!("--threads={threads}"));
            arguments.extend(threads.as_deref());
            Process::run(&teralife, &arguments, file.as_os_str())
        };
        let has_golly = golly::is_installed();
        let mut correct = true;
        let mut order = [(0, "hashlife", threads), (1, "hashlife", Some(1)), (2, "auto", threads)];
        let medians = medians(quick, || {
            // A run finds memory as the last one has left it, so they take turns to come after Golly's.
            let mut runs: [Process; 3] = Default::default();
            order.rotate_left(1);
            for (index, engine, threads) in order {
                runs[index] = run_on(engine, threads)?;
            }
            let [own, alone, auto] = runs;
            correct &= [&own, &alone, &auto].iter().all(|process| process.has_told(self.population));
            let mut golly = Process::default();
            if has_golly {
                let arguments = ["-a", self.algorithm, "-s", golly::RULES, "-M", "8000", "-m", &count];
                golly = Process::run("bgolly".as_ref(), &arguments, file.as_os_str())?;
                correct &= golly.has_told(self.population);
            }
            Ok(vec![own.seconds, own.bytes, auto.seconds, golly.seconds, golly.bytes, alone.seconds])
        })?;
        let known = |index: usize| Some(medians[index]).filter(|&value| value > 0.0);
        Ok(LongRunTiming {
            workload: self.name,
            generations,
            seconds: medians[0],
            bytes: known(1).map(|bytes| bytes as u64),
            one_thread_seconds: medians[5],
            auto_seconds: medians[2],
            golly_seconds: known(3),
            golly_bytes: known(4).map(|bytes| bytes as u64),
            correct,
        })
    }
}
