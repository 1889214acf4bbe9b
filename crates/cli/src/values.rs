//! Reading the values of flags.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantArray;
use teralife_core::colour::Rgb;
use teralife_core::count::parse_count;
use teralife_core::error::{Error, refuse};
use teralife_core::geometry::{Point, Rect};
use teralife_core::gradient::Gradient;
use teralife_render::export::FrameRate;
use teralife_render::view::{Look, Paint};

use super::args::{Gain, Until};

use super::schedule::Pace;

pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + Display + FromStr<Err = strum::ParseError> + Clone + Send + Sync,
{
    PossibleValuesParser::new(T::VARIANTS.iter().map(T::to_string)).try_map(|name| name.parse())
}

pub fn until(text: &str) -> Result<Until, String> {
    if text.trim().eq_ignore_ascii_case("settled") {
        return Ok(Until::Settled);
    }
    parse_count(text).map(Until::Generation).map_err(|error| format!("{error}, or `settled`"))
}

pub fn positive_count(text: &str) -> Result<u64, Error> {
    match parse_count(text)? {
        0 => Err(Error::Invalid("expected at least 1".into())),
        count => Ok(count),
    }
}

/// Reads a count, `0.25` or `1/3`.
pub fn pace(text: &str) -> Result<Pace, Error> {
    const MILLION: f64 = 1e6;
    Ok(match (text.split_once('/'), text.trim().parse::<f64>()) {
        (Some((generations, frames)), _) => {
            Pace { generations: positive_count(generations)?, frames: positive_count(frames)? }
        }
        (_, Ok(number)) if number.fract() != 0.0 && (1.0 / MILLION..MILLION).contains(&number) => {
            Pace { generations: (number * MILLION).round() as u64, frames: MILLION as u64 }
        }
        _ => Pace { generations: positive_count(text)?, frames: 1 },
    })
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    // To the library, a capital M is a month.
    humantime::parse_duration(&text.to_lowercase())
        .map_err(|_| "expected a time with its unit, such as 30s, 90m, 2h or 1h30m")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.or(duration(text).ok()).ok_or("expected a number of seconds, such as 60")
}

/// As for memory everywhere, a bare `M` or `G` counts in powers of 1024.
pub fn size(text: &str) -> Result<u64, &'static str> {
    let unit = if text.ends_with(['K', 'M', 'G', 'T', 'k', 'm', 'g', 't']) { "iB" } else { "" };
    let bytes = format!("{text}{unit}").parse::<bytesize::ByteSize>();
    bytes.map(|bytes| bytes.as_u64()).map_err(|_| "expected a size such as 512M or 8G")
}

pub fn ramp_frames(text: &str) -> Result<u64, Error> {
    match parse_count(text)? {
        ..2 => refuse!("expected at least 2 frames"),
        frames => Ok(frames),
    }
}

/// Reads a rate to the hundredth, so that 29.97 is exact.
pub fn frame_rate(text: &str) -> Result<FrameRate, &'static str> {
    let rate: Option<f64> = text.trim().parse().ok().filter(|rate| (0.01..=600.0).contains(rate));
    let rate = rate.ok_or("expected frames a second, from 0.01 to 600, such as 30")?;
    let hundredths = (100.0 * rate).round() as u16;
    let common = num_integer::gcd(hundredths, 100);
    Ok(FrameRate { frames: hundredths / common, seconds: 100 / common })
}

pub fn gain(text: &str) -> Result<Gain, &'static str> {
    if text.trim().eq_ignore_ascii_case("auto") {
        return Ok(Gain(None));
    }
    let gain = text.trim().parse().ok().filter(|gain| (0.01..=10_000.0).contains(gain));
    gain.map(|gain| Gain(Some(gain))).ok_or("expected auto, or a number from 0.01 to 10000, such as 20")
}

pub fn gradient(text: &str) -> Result<Gradient, Error> {
    Gradient::parse(text, gradient_colours)
}

fn gradient_colours(text: &str) -> Result<Gradient, Error> {
    if let Some(gradient) = Gradient::named(text) {
        return Ok(gradient);
    }
    let mut colours = Vec::new();
    for word in text.split(',').map(str::trim) {
        // A shell takes a bare # for a comment, so people leave it out.
        match word.parse().or_else(|_| format!("#{word}").parse()).map(Paint::rgba) {
            Ok([red, green, blue, 255]) => colours.push(Rgb::new([red, green, blue])),
            _ => {
                let names: Vec<&str> = Gradient::all_named().map(|(name, _)| name).collect();
                refuse!("expected one of {}, or colours such as red,#ff8800,yellow", names.join(", "));
            }
        }
    }
    Gradient::new(&colours)
}

/// In the settings it can also be true or false.
pub fn glow(text: &str) -> Result<f32, String> {
    let strength = text.trim().parse().ok().or(text.parse::<bool>().ok().map(f32::from));
    let range = 0.0..=Look::STRONGEST_GLOW;
    strength.filter(|strength| range.contains(strength)).ok_or(format!("expected a strength from 0 to {}", range.end()))
}

pub fn angle(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|degrees: &f64| degrees.is_finite()).ok_or("expected degrees, such as 30 or -22.5")
}

pub fn cell(text: &str) -> Result<Point, &'static str> {
    let cell = text.split_once(',').and_then(|(x, y)| Some(Point::new(x.trim().parse().ok()?, y.trim().parse().ok()?)));
    cell.filter(|&cell| Rect::EVERYWHERE.contains(cell))
        .ok_or("a cell is two whole numbers within ±2^60, such as 120,-45")
}
