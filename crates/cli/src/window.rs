//! Opening the window, or finding that there can be none.

use teralife_core::colour::Scheme;
use teralife_core::error::{Error, Result};
use teralife_core::geometry::Topology;
use teralife_render::view::Palette;
use teralife_session::{Event, Session};
use teralife_ui::Opening;
use teralife_ui::desktop::{self, Shown};
use teralife_world::{Edges, RunLength, WorldFactory, WorldOptions};

use super::args::Frontend;
use super::console::notice;
use super::settings::Options;

/// Runs the window until it is closed. Gives false if there was none, and the terminal should stand in.
pub fn show(options: &Options) -> Result<bool> {
    let factory = options.factory()?;
    let for_thread = options.clone();
    let opening = Opening {
        task: factory.task.clone(),
        options: factory.flags.or(&first_settings(options)),
        generations: options.show.generations,
        delay_ms: options.show.delay.unwrap_or(0),
        paused: options.view.paused == Some(true),
        palette: options.palette(),
        rule_folders: options.rule_folders.clone(),
        open: Box::new(move || Box::pin(open(for_thread, factory))),
    };
    match desktop::show(&options.world.gpu.choice(), opening)? {
        Shown::UntilClosed => return Ok(true),
        Shown::NoDisplay if options.view.renderer == Some(Frontend::Window) => {
            return Err(std::io::Error::other("cannot open a window: there is no display; try -r terminal").into());
        }
        Shown::NoDisplay => {}
        Shown::NoDriver(cause) => notice(format!("a window needs a GPU driver, so this is the terminal view; {cause}")),
    }
    Ok(false)
}

/// In the window, the first soup has colours unless the user says otherwise.
fn first_settings(options: &Options) -> WorldOptions {
    let rule = options.flag_options.rule.clone().or(options.setting_options.rule.clone()).unwrap_or_default();
    let scheme = (options.is_soup() && rule.allows_colours()).then_some(Scheme::Hybrid);
    options.setting_options.or(&WorldOptions { scheme, ..WorldOptions::default() })
}

async fn open(options: Options, factory: WorldFactory) -> Result<Session> {
    let mut factory = WorldFactory { settings: first_settings(&options), ..factory };
    let mut world = match options.world(&mut factory, RunLength::Endless) {
        Err(Error::Interrupted) => {
            factory.flags.edges = Some(Edges::Named(Topology::Open));
            factory.empty().await?
        }
        outcome => outcome?.world,
    };
    // The window chooses the palette.
    let renderer = options.renderer(&mut world, Palette::DARK);
    let mut session = Session::for_editing(world, renderer, options.setting_options).await?;
    session.rule_folders = options.rule_folders.clone();
    session.events.extend(options.later_notices.take().into_iter().map(Event::Notice));
    session.events.extend(options.pattern.clone().filter(|path| path.is_file()).map(Event::Filed));
    Ok(session)
}
