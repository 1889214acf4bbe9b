//! `teralife` with no command: watch a world in a window or the terminal.

use std::io::{IsTerminal, Write};
use std::time::Duration;

use pollster::FutureExt;
use teralife_core::error::{Result, refuse};
use teralife_core::geometry::GridSize;
use teralife_render::view::{Look, Palette, Renderer};
use teralife_session::{Event, FrontEnd, Handle, Session, View};
use teralife_world::{RunLength, WorldFactory};

use super::Exit;
use super::args::Frontend;
use super::console::{loading_bar, notice};
use super::run::DEFAULT_GENERATIONS;
use super::settings::Options;
use super::signals::Signals;
use super::summary::{Reader, Summary};
use crate::terminal::{self, Ending, Watch};

const TERMINAL_SIZE: GridSize = GridSize::square(64);
const TERMINAL_DELAY_MS: u16 = 200;
/// How often the bar moves while the world is made. A world that takes less shows none.
const LOADING_REPORT: Duration = Duration::from_millis(200);

pub fn view(options: &Options) -> Result<Exit> {
    if options.view.renderer == Some(Frontend::Terminal) {
        return in_terminal(options);
    }
    #[cfg(feature = "window")]
    if let Some(exit) = super::window::show(options)? {
        return Ok(exit);
    }
    if options.view.renderer == Some(Frontend::Window) && !cfg!(feature = "window") {
        refuse!("this build lacks the window feature; try -r terminal");
    }
    in_terminal(options)
}

fn in_terminal(options: &Options) -> Result<Exit> {
    options.note_idle(&[(&["cells", "glow", "camera"], false, "a window")]);
    let factory = WorldFactory { default_size: TERMINAL_SIZE, ..options.factory()? };
    if std::io::stdout().is_terminal() { watch(options, factory) } else { print(options, factory) }
}

/// A session that ends after `generations`, if those are given.
fn open(options: &Options, mut factory: WorldFactory, generations: Option<u64>) -> Result<Session> {
    let mut world =
        options.living_world(&mut factory, generations.map_or(RunLength::Endless, RunLength::Generations))?.world;
    let renderer = Renderer { look: Look::default(), ..options.renderer(&mut world, Palette::TERMINAL) };
    let end = generations.map(|generations| world.generation_after(generations)).transpose()?;
    let mut session = Session::new(world, renderer);
    session.playback.end = end;
    Ok(session)
}

fn watch(options: &Options, factory: WorldFactory) -> Result<Exit> {
    let progress = factory.task.progress.clone();
    let for_thread = options.clone();
    let open_watched = async move || {
        let options = for_thread;
        let mut session = open(&options, factory, options.show.generations)?;
        session.playback.ends_when_dead = !options.has_water();
        session.events.extend(options.later_notices.take().into_iter().map(Event::Notice));
        Ok(session)
    };
    let mut handle = Handle::spawn(progress, open_watched, || {})?;
    wait_for_world(&mut handle);

    let mut ending = Ok(Ending::Finished);
    if !handle.has_ended() {
        let watch = Watch {
            delay: Duration::from_millis(options.show.delay.unwrap_or(TERMINAL_DELAY_MS).into()),
            paused: options.view.paused == Some(true),
            palette: options.palette().under(&handle.frame.rule, Palette::TERMINAL),
        };
        ending = terminal::watch(&mut handle, &watch, &Signals::take_over()?.stop(None)?);
    }
    let mut session = handle.finish().block_on()?;
    let ending = ending?;
    if ending == Ending::HungUp {
        return Ok(Exit::Interrupted);
    }
    // A world that ends by itself leaves its last frame on the screen.
    if ending == Ending::Finished && session.world.population() > 0 {
        print_picture(&mut session)?;
    }
    write!(std::io::stdout(), "{}", Summary::of(&mut session.world, None, Reader::Person)?)?;
    Ok(if ending == Ending::Interrupted { Exit::Interrupted } else { Exit::Done })
}

/// This is on the ordinary screen, where errors and notices belong. Until the signals are taken, Ctrl-C
/// ends the program.
fn wait_for_world(handle: &mut Handle) {
    let mut bar = None;
    while !handle.wait_until_open(LOADING_REPORT) {
        let share = handle.busy().map_or(0.0, |busy| busy.share);
        bar.get_or_insert_with(loading_bar).set_position((100.0 * share) as u64);
    }
    drop(bar);
    for reply in handle.receive().unwrap_or_default() {
        if let Event::Notice(message) = reply.event {
            notice(message);
        }
    }
}

/// With nobody watching, only the last frame is shown.
fn print(options: &Options, factory: WorldFactory) -> Result<Exit> {
    let mut session = open(options, factory, Some(options.show.generations.unwrap_or(DEFAULT_GENERATIONS)))?;
    options.note_idle(&[(&["paused", "delay"], false, "a window or a terminal")]);
    options.give_notices();
    session.view = View::Whole(terminal::PRINTED_SIZE);
    if session.renderer.has_memory() {
        session.playback.speed.stride = 1;
    }
    session.playback.start(&session.world, None);
    session.run(&mut Unwatched).block_on()?;
    print_picture(&mut session)?;
    write!(std::io::stdout(), "{}", Summary::of(&mut session.world, Some(session.playback.stepping), Reader::Person)?)?;
    Ok(Exit::Done)
}

fn print_picture(session: &mut Session) -> Result<()> {
    session.picture().block_on()?.map_or(Ok(()), |picture| terminal::print(&picture))
}

struct Unwatched;

impl FrontEnd for Unwatched {
    async fn after_turn(&mut self, _: &mut Session, outcome: Result<()>) -> Result<()> {
        outcome
    }
}
