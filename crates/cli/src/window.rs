//! Opening the window, or finding that there can be none.

use std::path::Path;
use std::process::Command;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use teralife_core::colour::Scheme;
use teralife_core::error::{Error, Result};
use teralife_core::geometry::Topology;
use teralife_core::platform::files;
use teralife_core::task::Task;
use teralife_gpu::device::Gpu;
use teralife_render::view::{Card, Palette, Renderer};
use teralife_session::{Draft, Event, Handle, Request, Session};
use teralife_ui::desktop::{self, Closer, Shown};
use teralife_ui::{KeySet, KeySettings, Keymap, Launch, Opening, usual_palette};
use teralife_world::{Edges, RunLength, World, WorldFactory, WorldOptions};

use super::Exit;
use super::args::Frontend;
use super::console::notice;
use super::launcher::is_from_icon;
use super::settings::Options;
use super::signals::Signals;

/// The program sets this for itself when it starts again, to the draft of the world that it had.
const HANDED_OVER: &str = "TERALIFE_HANDED_OVER";
const SIGNAL_PATIENCE: Duration = Duration::from_millis(200);
/// After a signal, a window that has not closed within this time is ended.
const LONGEST_CLOSING: Duration = Duration::from_secs(30);

fn handed_over() -> Option<Draft> {
    std::env::var_os(HANDED_OVER).map(|path| Draft(path.into()))
}

/// Runs the window until it is closed. Gives nothing if there was none, and the terminal should stand in.
pub fn show(options: &Options) -> Result<Option<Exit>> {
    // A wrong script is refused before a window opens.
    options.camera_script()?;
    let factory = options.factory()?;
    let keymap = keymap(options)?;
    // Golly opens a file paused.
    let waits = keymap.set() == KeySet::Golly && !options.is_soup() && !options.is_given("generations");
    let launch = |gpu: Arc<Gpu>| {
        factory.scheduler.share_with_window(gpu.clone());
        let mut first = opening(options, factory.clone(), gpu.clone(), Beginning::AsAsked);
        first.paused |= waits;
        let is_asked_for =
            !options.is_soup() || options.flag_options != WorldOptions::default() || options.is_given("generations");
        let options = options.clone();
        let blank = move || {
            let factory =
                WorldFactory { task: factory.task.beside(), flags: WorldOptions::default(), ..factory.clone() };
            opening(&options, factory, gpu.clone(), Beginning::Blank)
        };
        let is_asked_for = is_asked_for || handed_over().is_some();
        Launch { first, is_asked_for, blank: Box::new(blank), kept_in: files::data_folder() }
    };
    let cause = match desktop::show(&options.hardware(), keymap, launch, close_on_signal)? {
        Shown::UntilClosed => return Ok(Some(Exit::Done)),
        Shown::UntilInterrupted => return Ok(Some(Exit::Interrupted)),
        Shown::UntilLost(draft, _) if handed_over().is_none() => return start_again(&draft).map(Some),
        Shown::UntilLost(_, error) => error,
        Shown::NoDisplay if options.view.renderer == Some(Frontend::Window) => {
            return Err(std::io::Error::other("cannot open a window: there is no display; try -r terminal").into());
        }
        Shown::NoDisplay => return Ok(None),
        Shown::NoDriver(cause) if handed_over().is_some() => Error::NoAdapter(cause),
        Shown::NoDriver(cause) if is_from_icon() => return Err(Error::NoAdapter(cause)),
        Shown::NoDriver(cause) => {
            notice(format!("a window needs a GPU driver, so this is the terminal view; {cause}"));
            return Ok(None);
        }
    };
    notice("the world is kept, and the window will offer it at its next start");
    Err(cause)
}

fn keymap(options: &Options) -> Result<Keymap> {
    let path = options.settings_path.clone();
    let shown = path.clone().unwrap_or("config.toml".into());
    let keep =
        Rc::new(move |old: &KeySettings, new: &KeySettings| super::key_settings::write(path.as_deref(), old, new));
    Keymap::new(options.keys.clone(), keep).map_err(|error| error.in_file(shown.display()))
}

/// What a tab begins with.
#[derive(Clone, Copy, PartialEq)]
enum Beginning {
    AsAsked,
    Blank,
}

fn opening(options: &Options, factory: WorldFactory, gpu: Arc<Gpu>, beginning: Beginning) -> Opening {
    let is_first = beginning == Beginning::AsAsked;
    let settings = if is_first { first_settings(options) } else { options.setting_options.clone() };
    let (factory, for_thread) = (WorldFactory { settings, ..factory }, options.clone());
    let Task { ledger, progress } = factory.task.clone();
    Opening {
        ledger,
        options: factory.flags.or(&factory.settings),
        generations: options.show.generations.filter(|_| is_first),
        delay_ms: options.show.delay.unwrap_or(0),
        paused: !is_first || options.view.paused == Some(true) || handed_over().is_some(),
        has_own_trails: options.show.trails.is_some(),
        palette: options.palette(),
        rule_folders: options.rule_folders.clone(),
        start: Box::new(move |wake| {
            Handle::spawn(progress, async move || open(for_thread, factory, gpu, beginning).await, move || wake())
        }),
    }
}

fn close_on_signal(closer: Closer) -> Result<()> {
    let signals = Signals::take_over()?;
    std::thread::Builder::new().name("signals".into()).spawn(move || {
        while !signals.has_one_come() {
            std::thread::sleep(SIGNAL_PATIENCE);
        }
        closer.close();
        std::thread::sleep(LONGEST_CLOSING);
        std::process::exit(Exit::Interrupted as i32);
    })?;
    Ok(())
}

/// A window cannot let go of a lost device, and a process has only one event loop. So another process takes over.
fn start_again(draft: &Draft) -> Result<Exit> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(std::env::args_os().skip(1)).env(HANDED_OVER, &draft.0);
    cfg_select! {
        unix => Err(std::os::unix::process::CommandExt::exec(&mut command).into()),
        _ => Ok(command.spawn().map(|_| Exit::Done)?),
    }
}

/// In the window, the first soup has colours unless the user says otherwise.
fn first_settings(options: &Options) -> WorldOptions {
    let rule = options.flag_options.rule.clone().or(options.setting_options.rule.clone()).unwrap_or_default();
    let scheme = (options.is_soup() && rule.allows_colours()).then_some(Scheme::Hybrid);
    // A seed must give the colours that it always has, so only a fresh soup gets a palette.
    let own = options.flag_options.or(&options.setting_options);
    let is_fresh = own.seed.is_none() && own.scheme.or(scheme) == Some(Scheme::Hybrid) && scheme.is_some();
    let gradient = usual_palette().filter(|_| is_fresh);
    options.setting_options.or(&WorldOptions { scheme, gradient, ..WorldOptions::default() })
}

async fn blank(mut factory: WorldFactory) -> Result<World> {
    factory.flags.edges = Some(Edges::Named(Topology::Open));
    factory.empty().await
}

async fn open(options: Options, mut factory: WorldFactory, gpu: Arc<Gpu>, beginning: Beginning) -> Result<Session> {
    // A pool that is started here gets this thread's low priority, and so lets the window go first.
    factory.scheduler = factory.scheduler.on_other_threads()?;
    let (mut world, opened) = if beginning == Beginning::Blank {
        (blank(factory).await?, None)
    } else if handed_over().is_some() {
        factory.scheduler.give_up_gpu(&Error::Gpu("the device was lost".into()));
        options.later_notices.borrow_mut().extend(factory.scheduler.take_notices());
        (blank(factory).await?, None)
    } else {
        match options.world(&mut factory, RunLength::Endless) {
            Ok(new) => (new.world, options.unchanged_pattern().map(Path::to_path_buf).zip(Some(new.is_whole))),
            Err(Error::Interrupted) => (blank(factory).await?, None),
            Err(error) => return Err(error),
        }
    };
    // The window chooses the palette.
    // What has lost the device once may do it again.
    let card = if handed_over().is_some() { Card::None } else { Card::for_window(gpu) };
    let renderer = Renderer {
        card,
        shows_icons: options.show.icons != Some(false),
        ..options.renderer(&mut world, Palette::DARK)
    };
    let mut session = Session::for_editing(world, renderer, options.setting_options.clone()).await?;
    session.rule_folders = options.rule_folders.clone();
    if let Some(draft) = handed_over().filter(|_| beginning == Beginning::AsAsked) {
        session.execute(Request::Restore(draft)).await?;
    }
    session.keep_drafts_in(Draft::usual_folder());
    session.events.extend(options.later_notices.take().into_iter().map(Event::Notice));
    match opened {
        Some((path, is_whole)) if path.is_file() => session.note_opened(&path, is_whole),
        Some((name, _)) if name != Path::new("-") && !name.exists() => session.note_name(name.to_string_lossy().into()),
        _ => {}
    }
    if beginning == Beginning::AsAsked && options.show.camera.is_some() {
        session.set_script(options.camera_script()?).await?;
    }
    Ok(session)
}
