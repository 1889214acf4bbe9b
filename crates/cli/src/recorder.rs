//! The front end of `teralife run`: it takes frames and checkpoints as the world runs, and writes the outputs.

use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use teralife_core::count::grouped;
use teralife_core::error::{Error, Result};
use teralife_core::geometry::Rect;
use teralife_core::task::{Progress, Stop};
use teralife_render::export::{
    Animation, Column, Director, Framing, OtherRows, Output, OutputKind, Statistics, StatsFile, check_remembered,
    cross_fade, draw_frame, write_faded_png,
};
use teralife_render::view::{Renderer, Scale, Viewport};
use teralife_session::{Event, FrontEnd, Session, View};
use teralife_world::World;
use teralife_world::analysis::{Fate, Watch};

use super::args::Numbering;
use super::console::{counter, notice, progress_bar, with_advice};
use super::schedule::{Frames, Schedule};
use super::second_world::SecondWorld;
use super::settings::Options;
use super::signals::{self, GRACE};

const DEFAULT_CHECKPOINT: Duration = Duration::from_secs(600);

pub struct Recorder<'a> {
    pub schedule: Schedule<'a>,
    /// Whether to find `extent`: the box around the cells in every frame and at the end.
    pub finds_extent: bool,
    pub extent: Option<Rect>,
    /// If the run is to end once the world has settled.
    pub watch: Option<Watch>,
    pub fate: Option<Fate>,
    pub second: Option<SecondWorld>,
    /// The scale of the last picture.
    pub scale: Option<Scale>,
    options: &'a Options,
    outputs: Vec<&'a Output>,
    /// It says what the steady pictures show, if there are any.
    director: Option<Director>,
    frames_taken: u64,
    animations: Vec<Animation>,
    /// In slow motion, these are the worlds a generation later, which the frames fade into.
    ahead: Option<(World, Option<SecondWorld>, Renderer)>,
    stats: Option<StatsFile>,
    statistics: Statistics,
    progress: ProgressBar,
    /// The generation that was last looked at.
    last_seen: Option<u64>,
    last_checkpoint: Instant,
}

impl<'a> Recorder<'a> {
    /// `extent` is the default region for a fixed camera, and the starting region for a moving one.
    pub fn new(
        options: &'a Options,
        outputs: Vec<&'a Output>,
        session: &Session,
        schedule: Schedule<'a>,
        extent: Option<Rect>,
    ) -> Result<Self> {
        let mut director = None;
        let mut animations = Vec::new();
        if outputs.iter().any(|output| options.is_steady_picture(output)) {
            let viewport = director
                .insert(Director::new(
                    options.film_framing(),
                    options.motion(),
                    extent,
                    session.world.rule().lattice(),
                )?)
                .viewport;
            if session.renderer.has_memory() {
                check_remembered(viewport)?;
            }
            for output in outputs.iter().filter(|output| output.is_animation()) {
                let rate = options.frame_rate(output);
                animations.push(Animation::new(output, &session.world, &session.renderer, viewport, rate)?);
            }
        }
        Ok(Self {
            schedule,
            finds_extent: false,
            extent: None,
            watch: None,
            fate: None,
            second: None,
            scale: None,
            options,
            outputs,
            director,
            frames_taken: 0,
            animations,
            ahead: None,
            stats: None,
            statistics: Statistics { columns: options.output.stats_columns.clone(), region: options.output.region },
            progress: ProgressBar::hidden(),
            last_seen: None,
            last_checkpoint: Instant::now(),
        })
    }

    /// If the file has rows from an earlier run, this one keeps to their beat.
    pub async fn write_stats(&mut self, path: &Path, world: &mut World) -> Result<()> {
        let Schedule { start, end, .. } = self.schedule;
        let other_rows = if self.options.is_forced() { OtherRows::Replace } else { OtherRows::Refuse };
        let first_row = self.row(world).await?;
        let stats = self.stats.insert(StatsFile::open(path, &self.statistics, start..=end, &first_row, other_rows)?);
        if let Some(Frames::Every { first, .. }) = &mut self.schedule.frames
            && self.schedule.first_frame == start
        {
            *first = stats.last_generation.unwrap_or(start);
        }

        Ok(())
    }

    async fn row(&mut self, world: &mut World) -> Result<String> {
        let wants_difference = self.statistics.columns.contains(&Column::Difference);
        let difference = if wants_difference { self.difference(world, self.statistics.region).await? } else { None };
        self.statistics.row(world, difference.unwrap_or(0)).await
    }

    /// How many cells of any second world differ, within an area or in all.
    pub async fn difference(&mut self, world: &mut World, area: Option<Rect>) -> Result<Option<u128>> {
        let Some(second) = &mut self.second else { return Ok(None) };
        Ok(Some(second.compare(world, area).await?.difference()))
    }

    /// Has the pictures show the comparison with any second world as it is now.
    async fn show_comparison(&mut self, session: &mut Session) -> Result<()> {
        if let Some(second) = self.second.as_mut().filter(|_| self.outputs.iter().any(|output| output.is_picture())) {
            session.renderer.comparison = None;
            session.renderer.comparison = Some((second.compare(&mut session.world, None).await?, false));
        }
        Ok(())
    }

    /// Runs the world to the end of the schedule, or until the stop. `things` names what the progress bar counts.
    pub async fn evolve(&mut self, session: &mut Session, stop: Stop, things: &str) -> Result<()> {
        let Schedule { start, end, .. } = self.schedule;
        self.progress = if end == u64::MAX { counter(things) } else { progress_bar(end - start, things) };
        session.world.answer_to(&signals::after(&stop, GRACE));
        session.stop = stop;
        session.playback.end = Some(end);
        session.renderer.exposure.is_steady = true;
        let mut outcome = self.run_on(session).await;
        if let Err(error) = outcome {
            outcome = session.recover(error).await;
            if outcome.is_ok() {
                outcome = self.run_on(session).await;
            }
        }
        self.progress.finish_and_clear();
        // A frame that was cut short is left out.
        outcome.or_else(|error| if matches!(error, Error::Interrupted) { Ok(()) } else { Err(error) })
    }

    async fn run_on(&mut self, session: &mut Session) -> Result<()> {
        session.playback.start(&session.world, None);
        self.show_comparison(session).await?;
        // Trails begin with the first generation, also if that is no frame.
        if let Some(director) = self.director.as_ref().filter(|_| session.renderer.trails.is_some()) {
            session.view = View::Fixed(director.viewport);
            session.picture().await?;
        }
        self.after_turn(session, Ok(())).await?;
        self.warm_up(session).await?;
        session.run(self).await
    }

    async fn warm_up(&self, session: &mut Session) -> Result<()> {
        let left = self.schedule.end - session.world.generation();
        session.world.warm_up(left.min(session.playback.speed.stride)).await
    }

    async fn write(&mut self, session: &mut Session, output: &Output) -> Result<()> {
        if !self.options.is_forced() {
            output.check_parity(session.world.rule(), session.world.generation())?;
        }
        let (framing, number) = (self.options.framing(), self.number(session));
        let steady = self.director.as_ref().filter(|_| self.options.is_steady_picture(output));
        let second_extent = match &mut self.second {
            Some(second) if output.is_picture() => second.extent().await?,
            _ => None,
        };
        let viewport = |extent: Option<Rect>, lattice| {
            let extent = extent.into_iter().chain(second_extent).reduce(Rect::union);
            // A world can outgrow the zoom that was asked for, and a smaller picture is better than none.
            let fitted = |error: Error| {
                notice(format!("{}. It is zoomed to fit instead", with_advice(&error)));
                Framing { scale: None, ..framing }.viewport(extent, lattice)
            };
            let viewport = steady
                .map_or_else(|| framing.viewport(extent, lattice).or_else(fitted), |director| Ok(director.viewport))?;
            self.scale = Some(Scale(viewport.scale()));
            Ok(viewport)
        };
        if steady.is_none() && !output.has_frames() && output.is_picture() {
            session.renderer.captions.clear();
        }
        output.write(number, &mut session.world, &mut session.renderer, framing.region, viewport).await?;
        if output.kind == OutputKind::World {
            session.world.start_journal(output.path_at(number).as_deref());
        }
        Ok(())
    }

    /// What `%05d` stands for now.
    fn number(&self, session: &Session) -> u64 {
        match self.options.output.number_by.unwrap_or_default() {
            Numbering::Generation => session.world.generation(),
            Numbering::Frame => self.frames_taken,
        }
    }

    /// Moves the camera on to a frame that is this share of the way through the film.
    async fn aim(&mut self, session: &mut Session, progress: f64) -> Result<()> {
        let Some(director) = &mut self.director else { return Ok(()) };
        let (stage, population) = (self.options.stage.as_deref(), session.world.population());
        let time = stage.map_or(0.0, |stage| match self.schedule.script_time(self.frames_taken) {
            Some(time) if progress < 1.0 || self.frames_taken == self.schedule.last_frame() => time,
            _ if progress < 1.0 => stage.time_of(session.world.generation()),
            _ if self.schedule.end == u64::MAX || self.watch.is_some() => stage.time_after(session.world.generation()),
            _ => stage.time_after(self.schedule.end),
        });
        director.aim(&mut session.world, self.second.as_mut().map(|second| &mut second.0), progress, time).await?;
        if let Some(stage) = stage {
            let enlargement = stage.enlargement(director.viewport.size);
            session.renderer.captions = stage.captions(time, population, director.viewport, enlargement, true);
        }
        self.scale = Some(Scale(director.viewport.scale()));
        session.renderer.keep_trails_sharp(director.viewport.scale());
        if session.renderer.has_memory() {
            check_remembered(director.viewport)?;
            session.view = View::Fixed(director.viewport);
        }
        Ok(())
    }

    /// How far the world may go before it must be looked at again.
    fn next_stride(&self, session: &Session) -> u64 {
        let generation = session.world.generation();
        if let Some(seen) = self.last_seen.filter(|&seen| seen > generation) {
            return seen - generation;
        }
        let to_next_frame = self.schedule.to_next_frame(generation);
        let to_next_look = self.watch.as_ref().map_or(u64::MAX, |watch| watch.next_look().saturating_sub(generation));
        let to_next_picture = match () {
            // Where the run will end is not known.
            () if self.schedule.end == u64::MAX || self.watch.is_some() => 0,
            () if self.outputs.iter().any(|output| output.has_frames()) => {
                to_next_frame.min(self.schedule.end - generation)
            }
            () => self.schedule.end - generation,
        };
        let unseen = match (&self.director, &session.renderer.trails) {
            (None, _) => u64::MAX,
            // Water moves on once a batch.
            _ if session.renderer.water.is_some() => 1,
            // Trails need each of the generations just before a picture.
            (_, Some(trails)) => to_next_picture.saturating_sub(trails.length.into()),
            (_, None) => u64::MAX,
        };
        to_next_frame.min(to_next_look).min(unseen).max(1)
    }

    /// A reader of the statistics that has seen enough ends the run, unless that has other things to write.
    fn with_stats(&mut self, write: impl FnOnce(&mut StatsFile) -> Result<()>) -> Result<()> {
        match self.stats.as_mut().map_or(Ok(()), write) {
            Err(error)
                if error.is_closed_pipe()
                    && (!self.options.output.output.is_empty() || self.options.output.counts_objects()) =>
            {
                self.stats = None;
            }
            outcome => outcome?,
        }
        Ok(())
    }

    /// Takes what is due at the present generation. All that needs the world comes before anything is added to a film
    /// or the statistics, so that this can be done again after a GPU is lost.
    async fn record(&mut self, session: &mut Session) -> Result<()> {
        let generation = session.world.generation();
        let is_frame = self.schedule.is_frame(generation);
        let row = if self.stats.is_some() && is_frame { Some(self.row(&mut session.world).await?) } else { None };
        if is_frame || (generation == self.schedule.start && generation == self.schedule.first_frame) {
            self.widen_extent(session).await?;
            let end = self.schedule.paced_frames_at(generation).map_or(self.frames_taken + 1, |frames| frames.end);
            self.take_frame(session).await?;
            while self.frames_taken < end && !session.stop.is_requested() {
                self.take_frame(session).await?;
            }
        }
        row.map_or(Ok(()), |row| self.with_stats(|stats| stats.add(&row)))
    }

    /// Ends the run if the world has settled, or never will. A look that the stop cuts short tells nothing.
    async fn watch_for_settling(&mut self, session: &mut Session) -> Result<()> {
        let generation = session.world.generation();
        let is_due = |watch: &&mut Watch| generation >= watch.next_look() || generation == self.schedule.end;
        let Some(watch) = self.watch.as_mut().filter(is_due) else { return Ok(()) };
        let started = Instant::now();
        let fate =
            watch.look(&mut session.world, generation == self.schedule.end, &Progress::until(&session.stop)).await;
        session.playback.stepping += started.elapsed();
        match fate {
            Ok(Some(fate)) => {
                if let Fate::Grows(_) = fate {
                    self.progress.suspend(|| notice("the world grows for ever, so the run ends without its settling"));
                }
                self.fate = Some(fate);
                session.playback.start(&session.world, Some(0));
            }
            Ok(None) | Err(Error::Interrupted) => {}
            Err(error) => return Err(error.while_running()),
        }
        Ok(())
    }

    async fn widen_extent(&mut self, session: &mut Session) -> Result<()> {
        if self.finds_extent {
            self.extent = self.extent.into_iter().chain(session.world.find_extent().await?).reduce(Rect::union);
            if let Some(second) = &mut self.second {
                self.extent = self.extent.into_iter().chain(second.extent().await?).reduce(Rect::union);
            }
        }
        Ok(())
    }

    async fn take_frame(&mut self, session: &mut Session) -> Result<()> {
        let last_frame = self.schedule.last_frame();
        let has_frames = self.outputs.iter().any(|output| output.has_frames());
        // With no film, the camera is at its end all along, so that water and trails are where the picture will be.
        let progress = if has_frames { self.frames_taken as f64 / last_frame.max(1) as f64 } else { 1.0 };
        self.aim(session, progress).await?;
        let viewport = self.director.as_ref().map(|director| director.viewport);
        let mut faded = None;
        // Water ripples once a generation, so over it slow motion holds each picture.
        if let Some(viewport) = viewport.filter(|_| session.renderer.water.is_none())
            && self.schedule.fade_of(self.frames_taken) > 0.0
        {
            faded = Some(self.draw_faded(session, viewport).await?);
        }
        for output in self.outputs.clone().into_iter().filter(|output| output.is_numbered()) {
            match (faded.as_ref().zip(viewport), output.path_at(self.number(session))) {
                (Some((pixels, viewport)), Some(path)) if output.kind == OutputKind::Png => {
                    write_faded_png(&session.world, &session.renderer, viewport, pixels, &path).await?;
                }
                _ => self.write(session, output).await?,
            }
        }
        if let (Some((last, others)), Some(viewport)) = (self.animations.split_last_mut(), viewport) {
            let pixels = match faded {
                Some(pixels) => pixels,
                None => draw_frame(&mut session.world, &mut session.renderer, viewport).await?,
            };
            for animation in others {
                animation.add_pixels(pixels.clone())?;
            }
            last.add_pixels(pixels)?;
        }

        self.frames_taken += 1;
        Ok(())
    }

    /// Draws the frame that lies between this generation and the next.
    async fn draw_faded(&mut self, session: &mut Session, viewport: Viewport) -> Result<Vec<u8>> {
        let (mut world, mut second, mut renderer) = match self.ahead.take() {
            Some(ahead) if ahead.0.generation() <= session.world.generation() + 1 => ahead,
            _ => {
                let second = if let Some(second) = &mut self.second { Some(second.duplicate().await?) } else { None };
                (session.world.duplicate().await?, second, session.renderer.plain())
            }
        };
        world.go_to(session.world.generation() + 1, &session.world.task().progress).await?;
        let mut pixels = draw_frame(&mut session.world, &mut session.renderer, viewport).await?;
        renderer.go_on_from(&mut session.renderer).await;
        if let Some(second) = &mut second {
            renderer.comparison = Some((second.compare(&mut world, None).await?, false));
        }
        let later = draw_frame(&mut world, &mut renderer, viewport).await?;
        cross_fade(&mut pixels, &later, self.schedule.fade_of(self.frames_taken));
        self.ahead = Some((world, second, renderer));
        Ok(pixels)
    }

    /// The statistics go first, so that they never end before a checkpoint does.
    async fn checkpoint(&mut self, session: &mut Session) -> Result<()> {
        self.with_stats(StatsFile::flush)?;
        for output in
            self.outputs.clone().into_iter().filter(|output| output.kind == OutputKind::World && !output.is_numbered())
        {
            self.write(session, output).await?;
        }
        self.last_checkpoint = Instant::now();
        Ok(())
    }

    /// Writes every output that can be written, and gives the errors of the others. World files come first, and only
    /// they are finished whatever `stop` says.
    pub async fn finish(&mut self, session: &mut Session, stop: &Stop) -> Vec<Error> {
        session.world.answer_to(&Stop::default());
        let mut stills: Vec<&Output> = self.outputs.clone().into_iter().filter(|output| !output.has_frames()).collect();
        stills.sort_by_key(|output| output.kind != OutputKind::World);
        let mut outcomes: Vec<Result<()>> = self.stats.iter_mut().map(StatsFile::flush).collect();
        let is_odd = |output: &&Output| output.check_parity(session.world.rule(), session.world.generation()).is_err();
        if stills.iter().any(is_odd) && session.world.generation() < self.schedule.end && !self.options.is_forced() {
            outcomes.push(session.world.run_for(1).await);
        }
        outcomes.push(self.show_comparison(session).await);
        outcomes.push(session.despite_lost_gpu(async |session| self.widen_extent(session).await).await);
        if !self.schedule.is_frame(session.world.generation()) {
            outcomes.push(session.despite_lost_gpu(async |session| self.aim(session, 1.0).await).await);
        }
        // A still need not keep to the exposure of a film.
        session.renderer.exposure.is_steady = false;
        for output in stills {
            if session.has_lost_world() {
                break;
            }
            session.world.answer_to(&if output.kind == OutputKind::World { Stop::default() } else { stop.clone() });
            let outcome = session.despite_lost_gpu(async |session| self.write(session, output).await).await;
            let outcome = outcome.map_err(|error| unwritten(error, output.path.as_deref()));
            session.world.answer_to(&Stop::default());
            if let (Ok(()), Ok(Some(caution))) = (&outcome, output.caution(&mut session.world).await) {
                notice(caution);
            }
            outcomes.push(outcome);
        }
        outcomes.extend(self.animations.drain(..).map(Animation::finish));
        outcomes.into_iter().filter_map(Result::err).collect()
    }
}

/// Names the output that a stop has cost.
pub fn unwritten(error: Error, path: Option<&Path>) -> Error {
    match (error, path) {
        (Error::Interrupted, Some(path)) => {
            Error::Invalid(format!("{} was not written, as the run was stopped first", path.display()))
        }
        (error, _) => error,
    }
}

impl FrontEnd for Recorder<'_> {
    async fn after_turn(&mut self, session: &mut Session, outcome: Result<()>) -> Result<()> {
        for event in session.events.drain(..) {
            if let Event::Notice(message) = event {
                self.progress.suspend(|| notice(message));
            }
        }
        outcome?;
        let generation = session.world.generation();
        self.progress.set_position(generation - self.schedule.start);
        let engine = session.world.backend().kind();
        self.progress.set_message(format!("population {}, on {engine}", grouped(session.world.population())));
        // A batch that was stopped at once leaves the world where it was, and a lost GPU sets it back.
        if self.last_seen < Some(generation) {
            if let Some(second) = &mut self.second {
                second.keep_up_with(&session.world).await?;
            }
            if session.renderer.has_memory() || (self.director.is_some() && self.schedule.is_frame(generation)) {
                self.show_comparison(session).await?;
            }
            self.record(session).await?;
            self.last_seen = Some(generation);
            self.watch_for_settling(session).await?;
        }
        session.playback.speed.stride = self.next_stride(session);
        if !session.playback.is_running() || session.stop.is_requested() {
            return Ok(());
        }
        if self.last_checkpoint.elapsed() >= self.options.output.checkpoint.unwrap_or(DEFAULT_CHECKPOINT) {
            self.checkpoint(session).await?;
        }
        Ok(())
    }
}
