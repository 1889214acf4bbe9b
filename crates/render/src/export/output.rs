//! What the name of an output asks for.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::{Lattice, Point, Rect};
use teralife_core::platform::files::{AtomicFile, clear_leftovers};
use teralife_core::rule::Rule;
use teralife_format::{FileKind, Header, TextFormat};
use teralife_world::World;

use super::svg::write_svg;
use super::video::Codec;
use super::{write_array, write_png, write_text, write_world};
use crate::view::{Palette, Renderer, Viewport};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    Text { format: TextFormat, gzip: bool },
    World,
    Array,
    Png,
    Svg,
    Gif,
    Apng,
    Video(Codec),
}

#[derive(Clone, Debug)]
pub struct Output {
    pub kind: OutputKind,
    /// It is absent for standard output.
    pub path: Option<PathBuf>,
    /// For a file a frame: the name before the number, its least digits, and the name after it.
    numbering: Option<(String, usize, String)>,
}

impl Output {
    pub fn new(path: &Path) -> Result<Self> {
        if path == "-" {
            return Ok(Self {
                kind: OutputKind::Text { format: TextFormat::Rle, gzip: false },
                path: None,
                numbering: None,
            });
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let output = Self { numbering: numbering(&name)?, ..Self::one_file(path)? };
        if output.is_numbered() && output.is_animation() {
            refuse!("an animation is one file, so its name takes no frame number");
        }
        Ok(output)
    }

    /// Makes one with the name as it stands.
    pub fn one_file(path: &Path) -> Result<Self> {
        let lower = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let (unpacked, gzip) = lower.strip_suffix(".gz").map_or((lower.as_str(), false), |name| (name, true));
        let text = |format: TextFormat| OutputKind::Text { format, gzip };
        let kind = match unpacked.rsplit_once('.').unwrap_or_default().1 {
            "rle" => text(TextFormat::Rle),
            "txt" => text(TextFormat::Picture),
            "cells" => text(TextFormat::Plaintext),
            "lif" | "life" => text(TextFormat::Life),
            "mc" => text(TextFormat::Macrocell),
            "tlife" if !gzip => OutputKind::World,
            "npy" if !gzip => OutputKind::Array,
            "png" if !gzip => OutputKind::Png,
            "svg" if !gzip => OutputKind::Svg,
            "gif" if !gzip => OutputKind::Gif,
            "apng" if !gzip => OutputKind::Apng,
            "mp4" if !gzip => OutputKind::Video(Codec::H264),
            "webm" if !gzip => OutputKind::Video(Codec::Vp9),
            _ => refuse!(
                "the name must end in .png, .svg, .gif, .apng, {}.tlife, .npy, or .rle, .txt, .cells, .lif or .mc with or without .gz",
                if teralife_core::platform::IS_BROWSER { "" } else { ".mp4, .webm, " }
            ),
        };
        Ok(Self { kind, path: Some(path.into()), numbering: None })
    }

    pub fn is_numbered(&self) -> bool {
        self.numbering.is_some()
    }

    pub fn is_animation(&self) -> bool {
        matches!(self.kind, OutputKind::Gif | OutputKind::Apng | OutputKind::Video(_))
    }

    /// Whether it takes something at every frame.
    pub fn has_frames(&self) -> bool {
        self.is_numbered() || self.is_animation()
    }

    pub fn is_still(&self) -> bool {
        matches!(self.kind, OutputKind::Png | OutputKind::Svg)
    }

    pub fn is_picture(&self) -> bool {
        self.is_still() || self.is_animation()
    }

    /// Whether it shows, or holds, the states of cells.
    pub fn has_states(&self) -> bool {
        if let OutputKind::Text { format, .. } = self.kind { format.has_states() } else { true }
    }

    pub fn path_at(&self, number: u64) -> Option<PathBuf> {
        let path = self.path.as_ref()?;
        Some(match &self.numbering {
            Some((before, digits, after)) => path.with_file_name(format!("{before}{number:0digits$}{after}")),
            None => path.clone(),
        })
    }

    /// The files that exist already, and that a run with frames of these numbers could replace.
    pub fn existing(&self, written: RangeInclusive<u64>) -> Vec<PathBuf> {
        let (Some(path), Some((before, _, after))) = (&self.path, &self.numbering) else {
            return self.path.iter().filter(|path| path.exists()).cloned().collect();
        };
        let names = path.with_file_name(".").read_dir().into_iter().flatten().flatten().map(|file| file.file_name());
        let numbers = names.filter_map(|name| name.to_str()?.strip_prefix(before)?.strip_suffix(after)?.parse().ok());
        numbers
            .filter(|number| written.contains(number))
            .filter_map(|number| self.path_at(number))
            .filter(|path| path.exists())
            .collect()
    }

    /// Finds out before a run whether the file can be written, and clears what killed runs have left beside it.
    pub fn probe(&self, number: u64) -> Result<()> {
        if let OutputKind::Video(codec) = self.kind {
            codec.check()?;
        }
        let Some(path) = self.path_at(number) else { return Ok(()) };
        clear_leftovers(&path);
        AtomicFile::new(&path)
            .map(drop)
            .map_err(|cause| Error::Invalid(format!("cannot write {}: {cause}", path.display())))
    }

    fn name(&self) -> impl Display {
        self.path.as_deref().unwrap_or(Path::new("the RLE")).display()
    }

    /// The kind of file that it makes.
    pub fn file_kind(&self) -> FileKind {
        match self.kind {
            OutputKind::Text { format, .. } => FileKind::Text(format.read_as()),
            OutputKind::World => FileKind::World,
            OutputKind::Array => FileKind::Array,
            OutputKind::Png | OutputKind::Svg | OutputKind::Gif | OutputKind::Apng | OutputKind::Video(_) => {
                FileKind::Picture
            }
        }
    }

    /// What of a world its format cannot hold. A picture is not expected to hold anything.
    pub fn losses(&self, header: &Header) -> Vec<String> {
        match self.kind {
            OutputKind::Text { format, .. } => format.losses(header),
            // An array has what a text picture has, and colours or states.
            OutputKind::Array => {
                let rule =
                    header.rule.iter().filter(|&rule| *rule != Rule::LIFE).map(|rule| format!("the rule {rule}"));
                let rest = Header { grid: header.grid, generation: header.generation, ..Header::default() };
                rule.chain(TextFormat::Picture.losses(&rest)).collect()
            }
            OutputKind::World
            | OutputKind::Png
            | OutputKind::Svg
            | OutputKind::Gif
            | OutputKind::Apng
            | OutputKind::Video(_) => Vec::new(),
        }
    }

    /// Refuses a generation whose cells would mean something else when they are read again.
    pub fn check_parity(&self, rule: &Rule, generation: u64) -> Result<()> {
        let is_lost = match self.kind {
            OutputKind::Text { format, .. } => !format.has_generation(),
            kind => kind == OutputKind::Array,
        };
        if is_lost && rule.is_odd(generation) {
            refuse!(
                "{} cannot hold an odd generation, which {rule} needs to go on; .rle and .tlife files can",
                self.name()
            );
        }
        Ok(())
    }

    /// Says what of the world this output will not hold, if it is written at `generation`.
    pub fn notice(&self, world: &World, generation: u64, palette: Palette) -> Option<String> {
        // A frame's name tells its generation.
        let generation = if self.is_numbered() { 0 } else { generation };
        let (name, losses) = (self.name(), self.losses(&Header { generation, ..world.header() }));
        if !losses.is_empty() {
            return Some(format!("{name} cannot hold {}; a .tlife file can", losses.join(" or ")));
        }
        let [red, green, blue] = world.colouring().inserted(world.generation()).channels();
        let drawn = if [red, green, blue] == [0; 3] { palette.alive.rgba() } else { [red, green, blue, 255] };
        let is_hidden = self.is_picture() && drawn == palette.dead.rgba();
        is_hidden.then(|| {
            format!("in {name}, live cells will have the dead colour; choose another, or --dead-colour transparent")
        })
    }

    /// Says what will go wrong if this output, of the world as it is now, is read again.
    pub async fn caution(&self, world: &mut World) -> Result<Option<String>> {
        let OutputKind::Text { format, gzip } = self.kind else { return Ok(None) };
        let name = self.name();
        let caution = world.live_bounds().await?.and_then(|bounds| format.caution(&world.header(), bounds, gzip));
        Ok(caution.map(|caution| format!("{name} {caution}")))
    }

    /// Writes the world as it is now, as the frame `number`. A text or an array has only the cells in `region`, and a
    /// still asks for its viewport, given the world's extent and lattice. An animation is not written here.
    pub async fn write(
        &self,
        number: u64,
        world: &mut World,
        renderer: &mut Renderer,
        region: Option<Rect>,
        viewport: impl FnOnce(Option<Rect>, Lattice) -> Result<Viewport>,
    ) -> Result<()> {
        // For each frame of a film, the check would cost too much.
        if self.kind == OutputKind::World || !self.is_numbered() {
            world.vouch().await?;
        }
        match (self.kind, self.path_at(number).as_deref()) {
            (OutputKind::Text { format, gzip }, path) => write_text(world, format, gzip, region, path).await,
            (OutputKind::World, Some(path)) => write_world(world, path).await,
            (OutputKind::Array, Some(path)) => {
                let area = region.or(world.find_extent().await?).unwrap_or(Rect::at(Point::ZERO, Point::ZERO));
                write_array(world, area, path).await
            }
            (OutputKind::Png, Some(path)) => {
                let viewport = viewport(world.find_extent().await?, world.rule().lattice())?;
                write_png(world, renderer, viewport, path).await
            }
            (OutputKind::Svg, Some(path)) => {
                let viewport = viewport(world.find_extent().await?, world.rule().lattice())?;
                write_svg(world, renderer, viewport, path).await
            }
            _ => refuse!("an animation is written by `teralife run`"),
        }
    }
}

/// A `%` that is followed by no letter, as in `50%.png`, is just a part of the name.
fn numbering(name: &str) -> Result<Option<(String, usize, String)>> {
    let mut fields = name.match_indices('%').filter_map(|(at, _)| {
        let rest = name[at + 1..].trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &name[at + 1..name.len() - rest.len()];
        (!digits.is_empty() || rest.starts_with(char::is_alphabetic)).then_some((&name[..at], digits, rest))
    });
    let Some((before, digits, rest)) = fields.next() else { return Ok(None) };
    match (format!("0{digits}").parse(), rest.strip_prefix('d'), fields.next()) {
        (Ok(digits @ 0..=20), Some(after), None) => Ok(Some((before.into(), digits, after.into()))),
        _ => refuse!("a name for frames has one number of the form %05d, as in frame-%05d.png"),
    }
}
