//! Finding out before a run that its outputs can be written, and will destroy nothing.

use std::path::Path;

use pollster::FutureExt;
use teralife_core::count::grouped;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::pattern::SIDE_SHIFT;
use teralife_core::platform::files::{AtomicFile, OutputLock, true_path};
use teralife_format::{FileKind, TextFormat, npy};
use teralife_render::export::{Motion, Output, OutputKind, SHORTEST_GIF_DELAY_MS};
use teralife_session::Session;

use super::args::{Numbering, Until};
use super::console::notice;
use super::overwriting;
use super::schedule::Schedule;
use super::settings::Options;
use super::setup::NewWorld;

/// An APNG can count no more, and nobody could wait for as many of any kind.
const MOST_FRAMES: u64 = 1 << 31;

/// The part that needs no world. The locks keep other runs from the world files until they are dropped.
pub fn reserve(options: &Options) -> Result<Vec<OutputLock>> {
    let flags = &options.output;
    let mut locks = Vec::new();
    let mut paths = Vec::new();
    for output in &flags.output {
        output.probe(0)?;
        let Some(path) = &output.path else { continue };
        if output.kind == OutputKind::World && !paths.contains(&true_path(path)) {
            let cannot_write = |cause: String| Error::Invalid(format!("cannot write {}: {cause}", path.display()));
            let lock = OutputLock::acquire(path).map_err(|cause| cannot_write(cause.to_string()))?;
            locks.push(lock.ok_or_else(|| cannot_write("another run is writing it".into()))?);
        }
        paths.push(true_path(path));
    }
    for (flag, path) in [("--stats", &flags.stats), ("--census", &flags.census), ("--objects", &flags.objects)] {
        let Some(path) = path else { continue };
        let is_taken =
            if path == "-" { flag != "--stats" || on_stdout(options) > 1 } else { paths.contains(&true_path(path)) };
        if is_taken {
            refuse!("{flag} needs a file of its own");
        }
        paths.push(true_path(path));
    }
    let tables = [("--census", &flags.census, FileKind::Census), ("--objects", &flags.objects, FileKind::Objects)];
    for (flag, path, kind) in tables {
        let Some(path) = path else { continue };
        check_writable(path)?;
        if options.pattern.as_ref().is_some_and(|pattern| pattern.exists() && true_path(pattern) == true_path(path)) {
            refuse!("{flag} needs a file of its own");
        }
        overwriting::check_kind(options, path, kind)?;
    }
    if flags.until == Some(Until::Settled) && super::ranks::launch().is_some() {
        refuse!("--until settled needs the whole world in one process, so it cannot go across ranks");
    }
    Ok(locks)
}

pub fn check_writable(path: &Path) -> Result<()> {
    AtomicFile::new(path).map(drop).map_err(|cause| Error::Invalid(format!("cannot write {}: {cause}", path.display())))
}

/// How many outputs go to standard output.
pub fn on_stdout(options: &Options) -> usize {
    let flags = &options.output;
    flags.output.iter().filter(|output| output.path.is_none()).count()
        + flags.stats.iter().filter(|&path| path == "-").count()
}

/// Refuses outputs that would destroy something, or that cannot hold even the world as it starts.
pub fn check(options: &Options, new: &mut NewWorld, schedule: Schedule<'_>) -> Result<()> {
    let flags = &options.output;
    for output in &flags.output {
        let frames = schedule.last_frame();
        let numbers = match flags.number_by.unwrap_or_default() {
            Numbering::Generation => schedule.first_frame..=schedule.end,
            Numbering::Frame => 0..=frames,
        };
        // Its last name is its longest.
        if output.is_numbered() {
            output.probe(*numbers.end())?;
        }
        if output.has_frames()
            && frames >= MOST_FRAMES
            && flags.time_limit.is_none()
            && flags.until != Some(Until::Settled)
        {
            refuse!("{} frames are beyond the limit of 2^31; take fewer with --every", grouped(frames.into()));
        }
        for path in output.existing(numbers) {
            overwriting::check(options, output, &path, new)?;
        }
        let world = &mut new.world;
        for generation in telling_generations(output, schedule).into_iter().filter(|_| !options.is_forced()) {
            output.check_parity(world.rule(), generation)?;
        }
        match output.kind {
            OutputKind::Text { format, .. } => {
                let in_region = flags.region.map_or(u64::MAX, |region| region.coarse(SIDE_SHIFT).area());
                format.can_list(world.status().repeated_blocks.min(in_region))?;
                if format.is_drawn()
                    && let (_, Some(bounds)) = world.live_cells_in(flags.region).block_on()?
                {
                    TextFormat::can_draw(bounds)?;
                }
            }
            OutputKind::Array => flags.region.or(world.find_extent().block_on()?).map_or(Ok(()), npy::check_area)?,
            _ if output.is_picture() && !matches!(options.motion(), Motion::Follow | Motion::Script(_)) => {
                _ = options.framing().viewport(world.find_extent().block_on()?, world.rule().lattice())?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// Some generations that an output will be written at. If any of all those is odd, then most likely one of these is.
fn telling_generations(output: &Output, schedule: Schedule<'_>) -> Vec<u64> {
    if output.is_numbered() {
        let second = schedule.first_frame.saturating_add(schedule.to_next_frame(schedule.first_frame));
        [schedule.first_frame, second].into_iter().filter(|&generation| generation <= schedule.end).collect()
    } else {
        // A run that the clock ends goes on to an even generation.
        Vec::from_iter((schedule.end != u64::MAX).then_some(schedule.end))
    }
}

/// Says what the outputs will not hold.
pub fn give_notices(options: &Options, session: &Session, end: u64) {
    for output in &options.output.output {
        if let Some(message) = output.notice(&session.world, end, session.renderer.palette) {
            notice(message);
        }
        if output.kind == OutputKind::Gif && options.frame_rate(output).delay_ms() < SHORTEST_GIF_DELAY_MS.into() {
            notice(format!(
                "a GIF's delay is at least {SHORTEST_GIF_DELAY_MS} ms, as browsers play a shorter one as 100"
            ));
        }
    }

    if super::ranks::is_unannounced_farm() {
        notice(
            "srun gave its tasks no MPI, so each runs a whole world; say so with --no-mpi, or share one with srun --mpi=pmix",
        );
    }
}
