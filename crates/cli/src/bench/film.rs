//! Making the frames of a film, beside `ffmpeg` encoding them.

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use glam::UVec2;
use pollster::FutureExt;
use serde::Serialize;
use teralife_core::colour::Scheme;
use teralife_core::error::Result;
use teralife_core::geometry::Topology;
use teralife_engine::SharedBackend;
use teralife_render::export::{Codec, Framing, draw_frame};
use teralife_render::view::{Palette, Renderer, Scale};

use super::medians;
use super::workload::soup;

const WORLD_SIDE: u32 = 4096;
const SIZE: UVec2 = UVec2::new(1920, 1080);
/// The frames are kept for `ffmpeg`, at 8 MiB each. With fewer, its start would count for too much.
const FRAMES: usize = 60;
const QUICK_FRAMES: usize = 3;

#[derive(Serialize)]
pub struct FilmTiming {
    pub engine: String,
    /// Pixels to the side of a cell.
    pub zoom: f64,
    /// Each is stepped, sampled and shaded.
    pub frames_per_second: f64,
    pub glowing_frames_per_second: f64,
    /// It is absent if there is no `ffmpeg` with libx264.
    pub ffmpeg_frames_per_second: Option<f64>,
}

/// Times films of a young `hybrid` soup: first of all of it, and then of as much as fills the picture.
pub fn films(backend: &SharedBackend, quick: bool) -> Result<Vec<FilmTiming>> {
    let timing = |side: u32| film(backend, f64::from(side) / f64::from(WORLD_SIDE), quick);
    [SIZE.y, SIZE.x].into_iter().map(timing).collect()
}

fn film(backend: &SharedBackend, zoom: f64, quick: bool) -> Result<FilmTiming> {
    let count = if quick { QUICK_FRAMES } else { FRAMES };
    let has_ffmpeg = Codec::H264.check().is_ok();
    let shoot = |glow: f32| -> Result<(f64, Vec<Vec<u8>>)> {
        let mut world = soup(backend.clone(), WORLD_SIDE, Topology::Wrap, Scheme::Hybrid)?;
        let framing = Framing { scale: Some(Scale(zoom)), size: Some(SIZE), ..Framing::default() };
        let viewport = framing.viewport(world.find_extent().block_on()?, world.rule().lattice())?;
        let mut renderer = Renderer::new(Palette::DARK, None);
        (renderer.exposure.is_steady, renderer.look.glow) = (true, glow);
        world.warm_up(1).block_on()?;

        let started = Instant::now();
        let mut frames = Vec::new();
        for _ in 0..count {
            world.run_for(1).block_on()?;
            frames.push(draw_frame(&mut world, &mut renderer, viewport).block_on()?);
        }
        Ok((started.elapsed().as_secs_f64(), frames))
    };
    let seconds = medians(quick, || {
        let glowing = shoot(1.0)?.0;
        let (plain, frames) = shoot(0.0)?;
        Ok(vec![plain, if has_ffmpeg { time_ffmpeg(&frames)? } else { 0.0 }, glowing])
    })?;
    Ok(FilmTiming {
        engine: backend.kind().to_string(),
        zoom,
        frames_per_second: count as f64 / seconds[0],
        glowing_frames_per_second: count as f64 / seconds[2],
        ffmpeg_frames_per_second: has_ffmpeg.then(|| count as f64 / seconds[1]),
    })
}

/// Times `ffmpeg` at its default quality, which is faster than that of the program's films.
fn time_ffmpeg(frames: &[Vec<u8>]) -> io::Result<f64> {
    let input = format!("-loglevel error -f rawvideo -pix_fmt rgba -s {}x{} -i -", SIZE.x, SIZE.y);
    let output = "-pix_fmt yuv420p -c:v libx264 -preset veryfast -f null -";
    let started = Instant::now();
    let mut ffmpeg =
        Command::new("ffmpeg").args(input.split(' ')).args(output.split(' ')).stdin(Stdio::piped()).spawn()?;
    for frame in frames {
        // Its status tells of a failure.
        _ = ffmpeg.stdin.as_ref().expect("it is piped").write_all(frame);
    }
    let status = ffmpeg.wait()?;
    if !status.success() {
        return Err(io::Error::other(format!("ffmpeg failed: {status}")));
    }
    Ok(started.elapsed().as_secs_f64())
}
