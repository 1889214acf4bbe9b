//! `teralife run`: evolve with no display, export, and report.
//!
//! Frames of an open world show the box around its cells over the whole run, which is known only at the end.
//! So that run is made twice: first for everything else, and then from a copy of the start for those pictures.

use std::io::{self, Write};
use std::time::Instant;

use pollster::FutureExt;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::Rect;
use teralife_core::task::Stop;
use teralife_render::export::{Motion, Output, Tables, write_census};
use teralife_render::view::{Palette, Scale, Stage};
use teralife_session::{Event, Session};
use teralife_world::analysis::Watch;
use teralife_world::{RunLength, World};

use super::args::{Numbering, Until};
use super::console::{complain, notice};
use super::recorder::{Recorder, unwritten};
use super::schedule::{Clock, Frames, Pace, Ramp, Schedule};
use super::second_world::SecondWorld;
use super::settings::Options;
use super::setup::NewWorld;
use super::signals::{self, GRACE, Signals};
use super::summary::{Reader, RunFacts, Summary};
use super::{Exit, outputs};

pub const DEFAULT_GENERATIONS: u64 = 100;
/// A share of a frame that is smaller than this is a rounding error.
const ROUNDING: f64 = 1e-6;

pub fn run(options: &Options) -> Result<Exit> {
    let started = Instant::now();
    let _locks = outputs::reserve(options)?;
    let script = options.camera_script()?;
    let mut new = options.living_world(&mut options.factory()?, run_length(options))?;
    let options = &options.clone().with_script(script, &mut new.world)?;
    let schedule = schedule(options, &new.world, run_length(options))?;
    outputs::check(options, &mut new, schedule)?;
    let mut second = options.second_world(&mut new.world, run_length(options))?;
    let NewWorld { world, unseen_marks, .. } = new;
    let mut session = session_of(options, world);

    let extent_of = |world: &mut World| match options.motion() {
        Motion::None => Ok(world.grid().finite_rect()),
        Motion::ToRegion(_) | Motion::Script(_) => world.find_extent().block_on(),
        Motion::Follow => world.live_bounds().block_on(),
    };
    let mut extent = extent_of(&mut session.world)?;
    if let Some(second) = second.as_mut().filter(|_| options.motion() != Motion::None) {
        extent = extent.into_iter().chain(extent_of(&mut second.0)?).reduce(Rect::union);
    }
    let needs_extent = extent.is_none() && options.output.region.is_none() && options.motion() == Motion::None;
    let (late, others): (Vec<&Output>, _) =
        options.output.output.iter().partition(|output| needs_extent && options.is_steady_picture(output));
    let start = (!late.is_empty()).then(|| session.world.duplicate().block_on()).transpose()?;
    let second_start =
        second.as_mut().filter(|_| start.is_some()).map(|second| second.duplicate().block_on()).transpose()?;
    let signals = Signals::take_over()?;
    let mut recorder = Recorder::new(options, others, &session, schedule, extent)?;
    recorder.second = second;
    recorder.finds_extent = start.is_some();
    if let Some(path) = &options.output.stats {
        recorder.write_stats(path, &mut session.world).block_on()?;
    }
    if options.output.until == Some(Until::Settled) {
        recorder.watch = Some(Watch::new(&mut session.world).block_on()?);
    }
    options.give_notices();
    outputs::give_notices(options, &session, schedule.end);

    // Two runs share the time.
    let deadline = |share: u32| options.output.time_limit.and_then(|time| started.checked_add(time / share));
    let stop = signals.stop(deadline(if start.is_some() { 2 } else { 1 }))?;
    let mut errors = record(&mut recorder, &mut session, &signals, stop, "generations")?;
    let reader = if options.output.json == Some(true) { Reader::Script } else { Reader::Person };
    let summarise = async |session: &mut Session| {
        session.world.vouch().await?;
        Summary::of(&mut session.world, Some(session.playback.stepping), reader)
    };
    let summary = session.despite_lost_gpu(summarise).block_on();
    let difference = recorder.difference(&mut session.world, None).block_on().unwrap_or_else(|error| {
        errors.push(error);
        None
    });
    let mut scale = recorder.scale;
    let tables = Tables { census: options.output.census.as_deref(), objects: options.output.objects.as_deref() };
    if let Some(path) = tables.census.or(tables.objects) {
        // The clock ends most timed runs, so their census gets some time of its own.
        let grace = options.output.time_limit.map_or(GRACE, |time| GRACE.max(time / 10));
        let end = deadline(1).and_then(|deadline| deadline.max(Instant::now()).checked_add(grace));
        let stop = signals::after(&signals.stop(None)?, GRACE);
        session.world.answer_to(&end.map_or(stop.clone(), |end| stop.until(end)));
        let count = async |session: &mut Session| write_census(&mut session.world, options.output.region, tables).await;
        let outcome = session.despite_lost_gpu(count).block_on();
        errors.extend(outcome.err().map(|error| unwritten(error, Some(path))));
    }

    give_notices(&mut session);
    if let Some(start) = start {
        let schedule = Schedule { end: session.world.generation(), ..recorder.schedule };
        let replay = Replay { outputs: late, start, second: second_start, schedule, extent: recorder.extent };
        scale = scale.or(options
            .film_framing()
            .viewport(replay.extent, session.world.rule().lattice())
            .ok()
            .map(|viewport| Scale(viewport.scale())));
        errors.extend(
            replay.run(options, session, &signals, signals.stop(deadline(1))?).unwrap_or_else(|error| vec![error]),
        );
    }
    let run = RunFacts {
        fate: recorder.fate.take(),
        waits_to_settle: recorder.watch.is_some(),
        difference,
        scale,
        unseen_marks,
    };
    errors.extend(summary.and_then(|summary| report(options, &summary.with(run))).err());
    errors.retain(|error| !error.is_closed_pipe());
    // An output that fails during the run fails again at its end, and a lost GPU fails them all in the same way.
    let mut told = Vec::new();
    for error in &errors {
        if !told.contains(&error.to_string()) {
            complain(error);
            told.push(error.to_string());
        }
    }
    // An output that a signal has cost is no failure of the run.
    Ok(match signals.has_one_come() {
        true if errors.iter().all(Error::is_bad_input) => Exit::Interrupted,
        false if errors.is_empty() => Exit::Done,
        _ => Exit::Failed,
    })
}

fn run_length(options: &Options) -> RunLength {
    match (options.output.until, options.show.generations) {
        (Some(Until::Generation(end)), _) => RunLength::Until(end),
        (_, Some(count)) => RunLength::Generations(count),
        _ if options.output.time_limit.is_some() || options.output.until.is_some() => RunLength::Endless,
        _ => match (&options.stage, options.output.duration) {
            (Some(stage), _) if let Some(end) = stage.end() => RunLength::Until(end),
            (Some(stage), Some(duration)) if options.goes_by_script() => {
                let start = stage.time_of(options.output.start.unwrap_or(stage.start()));
                RunLength::Until(stage.generation_at(start + duration.as_secs_f64()))
            }
            (Some(stage), _) => RunLength::Until(stage.start().saturating_add(DEFAULT_GENERATIONS)),
            _ => RunLength::Generations(DEFAULT_GENERATIONS),
        },
    }
}

/// The frames of a script, from one generation to another.
fn scripted_frames<'a>(options: &Options, stage: &'a Stage, first: u64, end: u64) -> Result<Frames<'a>> {
    let (start, mut step) = (stage.time_of(first), options.frame_time()?);
    let length = stage.time_after(end) - start;
    // The end of a loop is its start, which must not show twice.
    let unseen = u64::from(stage.script.loops() && stage.end() == Some(end));
    let mut last = (((length / step + ROUNDING) as u64).saturating_sub(unseen)).min(u64::MAX - 1);
    if let Some(duration) = options.output.duration {
        last = options.frames_in(duration)? - 1;
        // A script that has no end plays at its own speed.
        if stage.end().is_some() || options.show.generations.is_some() || options.output.until.is_some() {
            step = length / (last + unseen) as f64;
        }
    }
    Ok(Frames::Paced { clock: Clock::Script { script: &stage.script, start, step }, last })
}

fn schedule<'a>(options: &'a Options, world: &World, run_length: RunLength) -> Result<Schedule<'a>> {
    let flags = &options.output;
    let start = world.generation();
    let end = match run_length {
        RunLength::Until(end) if end < start => refuse!("--until {end} has passed: the world is at generation {start}"),
        RunLength::Until(end) => end,
        RunLength::Generations(count) => world.generation_after(count)?,
        RunLength::Endless => u64::MAX,
    };
    let has_frames = flags.stats.is_some() || flags.output.iter().any(Output::has_frames);

    let scripted_start = options.stage.as_ref().map(|stage| stage.start()).filter(|&start| start <= end);
    let first_frame =
        flags.start.or(scripted_start).filter(|_| has_frames).map_or(start, |generation| generation.max(start));
    if first_frame > end {
        refuse!("--start {first_frame} is after the run's end, at generation {end}; give a larger -n");
    }

    let (ramp, duration) = (flags.ramp.filter(|_| has_frames), flags.duration.filter(|_| has_frames));
    let is_flight = flags.to_region.is_some() && flags.output.iter().any(Output::is_picture);
    let needs_end = ramp.map(|_| "--ramp").or(duration.map(|_| "--duration")).or(is_flight.then_some("--to-region"));
    if let (RunLength::Endless, Some(flag)) = (run_length, needs_end) {
        refuse!("{flag} needs to know where the run ends: give -n or --until with a generation");
    }
    let generations = end - first_frame;
    let frames = match (duration, ramp, flags.every.unwrap_or(Pace { generations: 1, frames: 1 })) {
        _ if let Some(stage) = options.stage.as_ref().filter(|_| options.goes_by_script()) => {
            scripted_frames(options, stage, first_frame, end)?
        }
        (Some(duration), ..) => {
            let last = options.frames_in(duration)? - 1;
            Frames::Paced { clock: Clock::Even(Pace { generations, frames: last }), last }
        }
        (_, Some(frames), _) => Frames::Ramp(Ramp::new(frames, generations)?),
        (.., Pace { generations, frames: 1 }) => Frames::Every { generations, first: first_frame },
        (.., pace) => Frames::Paced { clock: Clock::Even(pace), last: pace.last_within(generations) },
    };
    if (matches!(frames, Frames::Paced { clock: Clock::Even(pace), .. } if pace.is_slow()) || options.goes_by_script())
        && flags.output.iter().any(Output::is_numbered)
        && flags.number_by != Some(Numbering::Frame)
    {
        refuse!("a generation can have several frames, so their files need --number-by frame");
    }
    Ok(Schedule { start, first_frame, end, frames: has_frames.then_some(frames) })
}

fn session_of(options: &Options, mut world: World) -> Session {
    let palette = Palette::on_ground(world.suits_dark_ground() || options.show.glow > Some(0.0) || options.compares());
    let renderer = options.renderer(&mut world, palette);
    Session::new(world, renderer)
}

/// Runs the world and writes its outputs. Gives what went wrong, unless that leaves nothing to report.
fn record(
    recorder: &mut Recorder<'_>,
    session: &mut Session,
    signals: &Signals,
    stop: Stop,
    things: &str,
) -> Result<Vec<Error>> {
    // Whatever stops the run, the world stands at a whole generation and is worth keeping, unless it went with a GPU.
    let mut evolved = recorder.evolve(session, stop, things).block_on();
    if let Err(error @ Error::Gpu(_)) = evolved {
        return Err(error);
    }
    // A run that only the clock was to end has not failed by going as far as it can.
    if let Err(error @ Error::AtTheEdge(_)) = &evolved
        && recorder.schedule.end == u64::MAX
    {
        notice(format!("the run has ended: {error}"));
        evolved = Ok(());
    }
    // A signal that has ended the run asks for its outputs. One that comes while they are written does not.
    let stop = signals::after(&signals.next()?, GRACE);
    let mut errors = recorder.finish(session, &stop).block_on();
    give_notices(session);
    if session.has_lost_world() {
        return Err(errors.swap_remove(0));
    }
    Ok(evolved.err().into_iter().chain(errors).collect())
}

fn give_notices(session: &mut Session) {
    for event in session.events.drain(..) {
        if let Event::Notice(message) = event {
            notice(message);
        }
    }
}

/// The second run of an open world, for the pictures that had to wait for its extent.
struct Replay<'a> {
    outputs: Vec<&'a Output>,
    start: World,
    second: Option<SecondWorld>,
    schedule: Schedule<'a>,
    extent: Option<Rect>,
}

impl Replay<'_> {
    fn run(self, options: &Options, first_run: Session, signals: &Signals, stop: Stop) -> Result<Vec<Error>> {
        drop(first_run);
        let mut session = session_of(options, self.start);
        let mut recorder = Recorder::new(options, self.outputs, &session, self.schedule, self.extent)?;
        recorder.second = self.second;
        let errors = record(&mut recorder, &mut session, signals, stop, "generations again, for the pictures")?;
        if errors.is_empty() && session.world.generation() < self.schedule.end {
            let generation = session.world.generation();
            notice(format!("the pictures end at generation {generation}; with --region they keep up with the run"));
        }
        Ok(errors)
    }
}

fn report(options: &Options, summary: &Summary) -> Result<()> {
    let text = match options.output.json {
        Some(true) => serde_json::to_string(summary).map_err(io::Error::from)? + "\n",
        _ => summary.to_string(),
    };
    let is_stdout_taken = outputs::on_stdout(options) > 0;
    Ok(if is_stdout_taken { io::stderr().write_all(text.as_bytes()) } else { io::stdout().write_all(text.as_bytes()) }?)
}
