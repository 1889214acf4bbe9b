//! `teralife trace`: where an object of the ash came from.

use pollster::FutureExt;
use serde_json::json;
use teralife_core::colour::Scheme;
use teralife_core::error::{Result, refuse, shortened};
use teralife_core::platform::files::true_path;
use teralife_format::is_apgcode;
use teralife_render::export::Framing;
use teralife_render::view::{Palette, Renderer};
use teralife_world::RunLength;
use teralife_world::analysis::{Effort, Target, object_called};

use super::args::TraceArguments;
use super::console::{notice, say};
use super::settings::Options;
use super::{Exit, overwriting};

pub fn trace(mut options: Options, own: &TraceArguments) -> Result<Exit> {
    let output = &own.output;
    let Some(apgcode) =
        Some(own.object.as_str()).filter(|text| is_apgcode(text)).or_else(|| object_called(&own.object))
    else {
        refuse!(
            "--object takes an apgcode, such as xs14_g88m952z121, or a name that the census gives, and {:?} is neither",
            shortened(&own.object)
        );
    };
    if output.has_frames() {
        refuse!("a reaction is one pattern; for a film, give its file to `teralife run`");
    }
    options.output.force = Some(own.force);
    output.probe(0)?;
    if let Some(path) = &output.path {
        if options.pattern.as_ref().is_some_and(|pattern| pattern.exists() && true_path(pattern) == true_path(path)) {
            refuse!("the reaction needs a file of its own");
        }
        overwriting::check_kind(&options, path, output.file_kind())?;
    }

    let generations = own.generations.unwrap_or(Effort::USUAL.generations);
    let mut factory = options.factory()?;
    factory.flags.scheme = Some(Scheme::Black);
    let mut world = options.living_world(&mut factory, RunLength::Generations(generations))?.world;
    options.give_notices();
    let start = world.duplicate().block_on()?;
    let target = Target::in_ash(&mut world, apgcode, generations).block_on()?;
    let reaction = target.trace(start, own.back).block_on()?;

    let mut alone = reaction.world(&world).block_on()?;
    output.check_parity(alone.rule(), alone.generation())?;
    let viewport = |extent, lattice| Framing::default().viewport(extent, lattice);
    let (population, generation, formed) = (reaction.cells.len(), reaction.generation, reaction.formed);
    if !own.json || output.path.is_some() {
        output.write(0, &mut alone, &mut Renderer::new(Palette::LIGHT, None), None, viewport).block_on()?;
    }
    if own.json {
        let cells: Vec<[i64; 2]> = reaction.cells.iter().map(|cell| cell.to_array()).collect();
        say!(
            "{}",
            json!({"apgcode": reaction.apgcode, "formed": formed, "generation": generation, "duration": reaction.duration, "population": population, "cells": cells})
        )?;
    } else {
        notice(format!("it formed at generation {formed}, from {population} cells at generation {generation}"));
    }
    Ok(Exit::Done)
}
