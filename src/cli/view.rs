//! `teralife` with no command: watch a world in a window or the terminal.

use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Exit;
use super::args::Frontend;
use super::console::{interruption, notice};
use super::run::DEFAULT_GENERATIONS;
use super::settings::Options;
use super::setup::Purpose;
use super::summary::Summary;
use crate::colour::Scheme;
use crate::error::{Error, Result};
use crate::geometry::GridSize;
use crate::gpu::Gpu;
use crate::terminal::{self, Ending, Watch};
use crate::view::Palette;
use crate::window::{Display, Opening};
use crate::world::{WorldFactory, WorldOptions};

const TERMINAL_SIZE: GridSize = GridSize::square(64);
const TERMINAL_DELAY_MS: u16 = 200;

pub fn view(options: &Options) -> Result<Exit> {
    if options.view.renderer == Some(Frontend::Terminal) {
        return in_terminal(options);
    }
    let display = match Display::connect() {
        Ok(display) => display,
        Err(error) if options.view.renderer == Some(Frontend::Window) => return Err(error),
        Err(_) => return in_terminal(options),
    };
    let mut can_draw = false;
    let outcome = display.run(&options.world.gpu.choice(), |gpu| {
        can_draw = true;
        opening(options, gpu)
    });
    match outcome {
        Err(Error::NoAdapter(cause)) if !can_draw => {
            notice(format!("a window needs a GPU driver, so this is the terminal view; {cause}"));
            in_terminal(options)
        }
        outcome => outcome.map(|()| Exit::Done),
    }
}

fn opening(options: &Options, gpu: &Arc<Gpu>) -> Result<Opening> {
    let factory = options.factory();
    let colourful = factory
        .settings
        .or(WorldOptions { scheme: options.is_soup().then_some(Scheme::Hybrid), ..WorldOptions::default() });
    let mut first = WorldFactory { settings: colourful, ..factory.clone() };
    let mut world = options.world(&mut first, Purpose::Window(gpu))?.world;
    let factory = WorldFactory { backend: first.backend, ..factory };
    Ok(Opening {
        water_seed: options.has_water().then(|| world.seed_or(options.world.seed)),
        generations: options.show.generations,
        delay_ms: options.show.delay.unwrap_or(0),
        paused: options.view.paused == Some(true),
        palette: options.palette(),
        notices: options.later_notices.take(),
        world,
        factory,
    })
}

fn in_terminal(options: &Options) -> Result<Exit> {
    let is_watched = std::io::stdout().is_terminal();
    let purpose = match options.show.generations {
        None if is_watched => Purpose::Endless,
        generations => Purpose::Generations(generations.unwrap_or(DEFAULT_GENERATIONS)),
    };
    let mut world =
        options.living_world(&mut WorldFactory { default_size: TERMINAL_SIZE, ..options.factory() }, purpose)?.world;
    let mut renderer = options.renderer(&mut world, Palette::TERMINAL);
    let end = options.show.generations.map(|generations| world.generation_after(generations)).transpose()?;
    options.give_notices();

    let mut exit = Exit::Done;
    let mut stepping = None;
    if is_watched {
        let delay = Duration::from_millis(options.show.delay.unwrap_or(TERMINAL_DELAY_MS).into());
        let watch = Watch { delay, paused: options.view.paused == Some(true), end };
        if terminal::watch(&mut world, renderer, watch, &*interruption()?)? == Ending::Interrupted {
            exit = Exit::Interrupted;
        }
    } else {
        let generations = options.show.generations.unwrap_or(DEFAULT_GENERATIONS);
        let started = Instant::now();
        let frames = if options.has_water() { generations } else { 0 };
        world.step(generations - frames)?;
        for _ in 0..frames {
            world.step(1)?;
            terminal::printed_viewport(&mut world).and_then(|viewport| renderer.ripple(&mut world, viewport))?;
        }
        stepping = Some(started.elapsed());
        terminal::printed_viewport(&mut world)
            .and_then(|viewport| terminal::print_frame(&mut world, &mut renderer, viewport))?;
    }
    write!(std::io::stdout(), "{}", Summary::of(&mut world, stepping)?)?;
    Ok(exit)
}
