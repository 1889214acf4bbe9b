//! Opening the window, or finding that there can be none.

use std::sync::Arc;

use super::args::Frontend;
use super::console::notice;
use super::settings::Options;
use super::setup::Purpose;
use crate::colour::Scheme;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::window::{Display, Opening};
use crate::world::{WorldFactory, WorldOptions};

/// Runs the window until it is closed. Gives false if there was none, and the terminal should stand in.
pub fn show(options: &Options) -> Result<bool> {
    let display = match Display::connect() {
        Ok(display) => display,
        Err(error) if options.view.renderer == Some(Frontend::Window) => return Err(error),
        Err(_) => return Ok(false),
    };
    let mut can_draw = false;
    let outcome = display.run(&options.world.gpu.choice(), |gpu| {
        can_draw = true;
        opening(options, gpu)
    });
    match outcome {
        Err(Error::NoAdapter(cause)) if !can_draw => {
            notice(format!("a window needs a GPU driver, so this is the terminal view; {cause}"));
            Ok(false)
        }
        outcome => outcome.map(|()| true),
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
