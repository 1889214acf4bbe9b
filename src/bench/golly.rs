//! Golly's QuickLife as a baseline, where `bgolly` is installed.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use serde::Serialize;

use super::median;
use super::workload::soup;
use crate::colour::Scheme;
use crate::engine::Backend;
use crate::error::{Error, Result};
use crate::export::write_text;
use crate::format::TextFormat;
use crate::geometry::Topology;
use crate::library::Location;
use crate::world::{Choices, Start, World};

/// By Golly's own clock: the seconds to load and to step. Then the population.
fn run(file: &Path, generations: u64) -> Result<([f64; 2], u64)> {
    let count = generations.to_string();
    let mut command = Command::new("bgolly");
    let output = command
        .args(["-a", "QuickLife", "-M", "4000", "-b", "-m", &count, "-i", &generations.max(1).to_string()])
        .arg(file)
        .output()?;
    // Each report is two lines: "SECONDS GENERATION" and "SECONDS pop POPULATION".
    let text = String::from_utf8_lossy(&output.stdout).replace(',', "");
    let numbers = |line: &str| {
        Some((line.split(' ').next()?.parse::<f64>().ok()?, line.split(' ').next_back()?.parse::<u64>().ok()?))
    };
    match text.lines().filter_map(numbers).collect::<Vec<_>>()[..] {
        [(loaded, _), (_, population)] => Ok(([loaded, 0.0], population)),
        [(loaded, _), (started, _), .., (ended, _), (_, population)] => Ok(([loaded, ended - started], population)),
        _ => Err(io::Error::other("bgolly gave no times").into()),
    }
}

fn if_installed<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(Error::Io(cause)) if cause.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn as_file(world: &mut World) -> Result<tempfile::TempPath> {
    let path = tempfile::Builder::new().suffix(".rle").tempfile()?.into_temp_path();
    write_text(world, TextFormat::Rle, false, Some(&path))?;
    Ok(path)
}

/// The seconds that QuickLife takes to step a world from generation 0, and the population that it ends with.
pub fn step(world: &mut World, generations: u64, quick: bool) -> Result<Option<(f64, u64)>> {
    let file = as_file(world)?;
    if_installed(median(quick, || run(&file, generations).map(|([_, seconds], population)| (seconds, population))))
}

#[derive(Serialize)]
pub struct Loading {
    pub side: u32,
    pub bytes: u64,
    pub seconds: f64,
    pub golly_seconds: Option<f64>,
}

/// Times the way from a soup's RLE file to a world that is ready to step.
pub fn loading(backend: &Backend, side: u32, quick: bool) -> Result<Loading> {
    let mut world = soup(backend.clone(), side, Topology::Open, Scheme::Black)?;
    let (file, start) = (as_file(&mut world)?, Start::new(backend.clone(), world.budget(), Choices::default()));
    let (seconds, _) = median(quick, || {
        let started = Instant::now();
        let world = start.load(Location::Disk(file.to_path_buf()).document(None, start.budget)?)?;
        Ok((started.elapsed().as_secs_f64(), world.population()))
    })?;
    let golly = if_installed(median(quick, || run(&file, 0).map(|([seconds, _], _)| (seconds, ()))))?;
    Ok(Loading { side, bytes: file.metadata()?.len(), seconds, golly_seconds: golly.map(|(seconds, ())| seconds) })
}
