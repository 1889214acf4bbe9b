//! `teralife identify`: what a pattern is.

use std::io;

use pollster::FutureExt;
use teralife_core::colour::Scheme;
use teralife_core::error::Result;

use teralife_world::RunLength;
use teralife_world::analysis::{self, Effort};

use super::Exit;
use super::args::IdentifyArguments;
use super::console::say;
use super::settings::Options;

pub fn identify(options: &Options, own: &IdentifyArguments) -> Result<Exit> {
    let effort = own.generations.map_or(Effort::USUAL, Effort::of_generations);
    let mut factory = options.factory()?;
    factory.flags.scheme = Some(Scheme::Black);
    let mut world = options.living_world(&mut factory, RunLength::Generations(effort.generations))?.world;
    options.give_notices();
    let identity = analysis::identify(&mut world, effort).block_on()?;
    if own.json {
        say!("{}", serde_json::to_string(&identity).map_err(io::Error::from)?)?;
        return Ok(Exit::Done);
    }

    let mut facts = identity.facts();
    if identity.generation.is_none() {
        facts.push(("Tried to", format!("generation {}; -n goes further", world.generation())));
    }
    for (label, text) in facts {
        say!("{label:<11} {text}")?;
    }
    Ok(Exit::Done)
}
