//! Golly as a baseline, where `bgolly` is installed: QuickLife, or for other rules the algorithm that has them.

use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use pollster::FutureExt;
use serde::Serialize;
use tempfile::TempPath;
use teralife_core::colour::Scheme;
use teralife_core::error::Result;
use teralife_core::geometry::Topology;
use teralife_core::rule::Rule;
use teralife_engine::SharedBackend;
use teralife_format::library::Location;
use teralife_format::{Hints, TextFormat};
use teralife_render::export::write_text;
use teralife_world::{World, WorldFactory, WorldOptions};

use super::medians;
use super::workload::soup;

pub const RULES: &str = "/usr/share/golly/Rules/";

/// An RLE file for `bgolly` to run.
pub struct Golly {
    file: TempPath,
    algorithm: &'static str,
}

/// Seconds are by Golly's own clock.
#[derive(Clone, Copy)]
pub struct GollyTiming {
    loading: f64,
    pub stepping: f64,
    pub population: u64,
}

pub fn as_file(world: &mut World) -> Result<TempPath> {
    let path = tempfile::Builder::new().suffix(".rle").tempfile()?.into_temp_path();
    write_text(world, TextFormat::Rle, false, None, Some(&path)).block_on()?;
    Ok(path)
}

pub fn is_installed() -> bool {
    Command::new("bgolly").output().is_ok()
}

impl Golly {
    /// The world must be at generation 0.
    fn new(world: &mut World) -> Result<Self> {
        let algorithm = match world.rule() {
            Rule::TwoState(_) => "QuickLife",
            Rule::Generations { .. } => "Generations",
            Rule::Range(_) => "Larger than Life",
            Rule::VonNeumann(_) => "JvN",
            Rule::Investigator(_) => "Super",
            Rule::Marked { .. } | Rule::WireWorld | Rule::File(_) => "RuleLoader",
        };
        Ok(Self { file: as_file(world)?, algorithm })
    }

    /// Gives nothing unless `bgolly` is installed, with any rule files that it needs.
    pub fn on(world: &mut World) -> Result<Option<Self>> {
        let golly = is_installed().then(|| Self::new(world)).transpose()?;
        Ok(golly.filter(|golly| golly.algorithm != "RuleLoader" || Path::new(RULES).is_dir()))
    }

    pub fn run(&self, generations: u64) -> Result<GollyTiming> {
        let end = generations.to_string();
        let stride = generations.max(1).to_string();
        let output = Command::new("bgolly")
            .args(["-a", self.algorithm, "-s", RULES, "-M", "4000", "-b", "-m", &end, "-i", &stride])
            .arg(&self.file)
            .output()?;
        // Each report is two lines: "SECONDS GENERATION" and "SECONDS pop POPULATION".
        let text = String::from_utf8_lossy(&output.stdout).replace(',', "");
        let numbers = |line: &str| {
            Some((line.split(' ').next()?.parse::<f64>().ok()?, line.split(' ').next_back()?.parse::<u64>().ok()?))
        };
        match text.lines().filter_map(numbers).collect::<Vec<_>>()[..] {
            [(loading, _), (_, population)] => Ok(GollyTiming { loading, stepping: 0.0, population }),
            [(loading, _), (started, _), .., (ended, _), (_, population)] => {
                Ok(GollyTiming { loading, stepping: ended - started, population })
            }
            _ => Err(io::Error::other("bgolly gave no times").into()),
        }
    }
}

#[derive(Serialize)]
pub struct Loading {
    pub side: u32,
    pub bytes: u64,
    pub seconds: f64,
    pub golly_seconds: Option<f64>,
}

/// Times the way from a soup's RLE file to a world that is ready to step.
pub fn loading(backend: &SharedBackend, side: u32, quick: bool) -> Result<Loading> {
    let mut world = soup(backend.clone(), side, Topology::Open, Scheme::Black)?;
    let golly = Golly::new(&mut world)?;
    let factory = WorldFactory::new(
        teralife_world::Scheduler::fixed(backend.clone()),
        world.task().clone(),
        WorldOptions::default(),
    );
    let has_golly = is_installed();
    let seconds = medians(quick, || {
        let started = Instant::now();
        let _world = factory
            .load(Location::Disk(golly.file.to_path_buf()).document(&Hints::default(), &factory.task)?)
            .block_on()?;
        Ok(vec![started.elapsed().as_secs_f64(), if has_golly { golly.run(0)?.loading } else { 0.0 }])
    })?;
    Ok(Loading {
        side,
        bytes: golly.file.metadata()?.len(),
        seconds: seconds[0],
        golly_seconds: has_golly.then_some(seconds[1]),
    })
}
