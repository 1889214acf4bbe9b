//! The formats of films: looping GIF and APNG, and video.

use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::Path;

use glam::UVec2;
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, Frame, RgbaImage};
use teralife_core::checksum::checksum;
use teralife_core::error::{Error, Result};
use teralife_core::platform::files::{AtomicFile, FileWriter};
use teralife_format::Header;
use teralife_format::png::{self as format, Legend};

use super::video::{Codec, Ffmpeg};

/// How coarsely a frame of more than 256 colours is searched for its palette, from 1 to 30.
const GIF_SPEED: i32 = 20;

/// Browsers play a shorter delay as 100 ms.
pub const SHORTEST_GIF_DELAY_MS: u16 = 20;

/// A frame lasts `seconds` / `frames`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameRate {
    pub frames: u16,
    pub seconds: u16,
}

impl FrameRate {
    pub const VIDEO: Self = Self { frames: 30, seconds: 1 };

    pub fn of_delay(milliseconds: u16) -> Self {
        Self { frames: 1000, seconds: milliseconds }
    }

    pub fn delay_ms(self) -> f64 {
        1000.0 * f64::from(self.seconds) / f64::from(self.frames)
    }
}

pub struct Encoder {
    format: Format,
    destination: AtomicFile,
    size: UVec2,
    frames: u32,
}

enum Format {
    Gif(Box<GifEncoder<BufWriter<FileWriter>>>, FrameRate),
    Apng(Box<png::Writer<BufWriter<FileWriter>>>),
    Video(Ffmpeg),
}

fn gif_failed(error: image::ImageError) -> Error {
    io::Error::other(error).into()
}

impl Encoder {
    pub fn gif(path: &Path, size: UVec2, rate: FrameRate) -> Result<Self> {
        if size.max_element() > u16::MAX.into() {
            let message = format!("a GIF of {}×{} pixels is beyond its limit of 65535 a side", size.x, size.y);
            return Err(Error::PictureTooLarge(message));
        }
        let destination = AtomicFile::new(path)?;
        let mut encoder = GifEncoder::new_with_speed(BufWriter::new(destination.writer()?), GIF_SPEED);
        encoder.set_repeat(Repeat::Infinite).map_err(gif_failed)?;
        Ok(Self { format: Format::Gif(Box::new(encoder), rate), destination, size, frames: 0 })
    }

    pub fn apng(path: &Path, size: UVec2, rate: FrameRate, header: &Header, legend: Legend) -> Result<Self> {
        let destination = AtomicFile::new(path)?;
        let mut encoder = format::encoder(BufWriter::new(destination.writer()?), size, header, legend)?;
        // The true count is put in at the end, because a run can be cut short.
        encoder.set_animated(i32::MAX as u32, 0).map_err(format::failed)?;
        encoder.set_frame_delay(rate.seconds, rate.frames).map_err(format::failed)?;
        let writer = encoder.write_header().map_err(format::failed)?;
        Ok(Self { format: Format::Apng(Box::new(writer)), destination, size, frames: 0 })
    }

    pub fn video(path: &Path, size: UVec2, rate: FrameRate, codec: Codec) -> Result<Self> {
        let destination = AtomicFile::lent(path)?;
        let ffmpeg = Ffmpeg::start(destination.temporary_path(), size, rate, codec)?;
        Ok(Self { format: Format::Video(ffmpeg), destination, size, frames: 0 })
    }

    pub fn add(&mut self, pixels: Vec<u8>) -> Result<()> {
        self.frames += 1;
        match &mut self.format {
            Format::Apng(writer) => writer.write_image_data(&pixels).map_err(format::failed),
            Format::Video(ffmpeg) => ffmpeg.add(&pixels),
            Format::Gif(encoder, rate) => {
                let image = RgbaImage::from_raw(self.size.x, self.size.y, pixels).expect("a frame has the film's size");
                // A GIF counts hundredths of a second. Rounding each frame's end keeps the film's pace.
                let delay_ms = rate.delay_ms().max(SHORTEST_GIF_DELAY_MS.into());
                let [start, end] =
                    [self.frames - 1, self.frames].map(|frame| (f64::from(frame) * delay_ms / 10.0).round());
                let delay = Delay::from_numer_denom_ms(10 * (end - start) as u32, 1);
                encoder.encode_frame(Frame::from_parts(image, 0, 0, delay)).map_err(gif_failed)
            }
        }
    }

    pub fn finish(self) -> Result<()> {
        self.destination.written()?;
        match self.format {
            Format::Apng(writer) => {
                writer.finish().map_err(format::failed)?;
                set_frame_count(self.destination.written()?, self.frames)?;
            }
            Format::Gif(encoder, _) => drop(encoder),
            Format::Video(mut ffmpeg) => ffmpeg.finish()?,
        }
        self.destination.finish_or_set_aside()
    }
}

/// Rewrites the `acTL` chunk, which comes right after the image's header.
fn set_frame_count(mut file: impl Read + Write + Seek, frames: u32) -> io::Result<()> {
    let mut start = Vec::new();
    file.rewind()?;
    (&mut file).take(256).read_to_end(&mut start)?;
    let at = start.windows(4).position(|name| name == b"acTL").ok_or(io::ErrorKind::InvalidData)?;
    let chunk = [*b"acTL", frames.to_be_bytes(), [0; 4]].concat();
    file.seek(io::SeekFrom::Start(at as u64))?;
    file.write_all(&[&chunk[..], &checksum(&chunk).to_be_bytes()].concat())
}
