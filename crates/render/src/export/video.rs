//! Video, through the user's `ffmpeg`.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::{Child, Stdio};

use glam::UVec2;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::platform::{IS_BROWSER, helper};

use super::encoder::FrameRate;

/// What both encoders take.
const LONGEST_SIDE: u32 = 16_384;
const HOW_TO_GET: &str = cfg_select! {
    windows => "winget install ffmpeg",
    target_os = "macos" => "brew install ffmpeg",
    _ => "in Debian, the package ffmpeg",
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    /// It goes in an MP4.
    H264,
    /// It goes in a WebM.
    Vp9,
}

impl Codec {
    fn encoder(self) -> &'static str {
        match self {
            Self::H264 => "libx264",
            Self::Vp9 => "libvpx-vp9",
        }
    }

    /// Cells are fine detail, so the quality is high.
    fn settings(self) -> &'static str {
        match self {
            Self::H264 => "-preset veryfast -crf 18 -movflags +faststart -f mp4",
            Self::Vp9 => "-deadline realtime -cpu-used 6 -row-mt 1 -crf 26 -b:v 0 -f webm",
        }
    }

    /// Fails if there is no `ffmpeg` that has it.
    pub fn check(self) -> Result<()> {
        if IS_BROWSER {
            refuse!("Video needs the desktop program. A browser can record a .gif or an .apng.");
        }
        let listing = match helper("ffmpeg").args(["-hide_banner", "-encoders"]).stdin(Stdio::null()).output() {
            Ok(listing) => listing.stdout,
            Err(cause) => {
                refuse!("video needs the program ffmpeg ({HOW_TO_GET}), which cannot be run: {cause}")
            }
        };
        if !String::from_utf8_lossy(&listing).split_whitespace().any(|word| word == self.encoder()) {
            refuse!("this ffmpeg lacks the encoder {}", self.encoder());
        }
        Ok(())
    }
}

pub struct Ffmpeg {
    process: Child,
    /// Its standard error. A pipe could fill while nobody reads it.
    log: File,
}

impl Ffmpeg {
    pub fn start(path: &Path, size: UVec2, rate: FrameRate, codec: Codec) -> Result<Self> {
        let UVec2 { x: width, y: height } = size;
        if size.max_element() > LONGEST_SIDE {
            let message = format!("a video of {width}×{height} pixels is beyond the limit of {LONGEST_SIDE} a side");
            return Err(Error::PictureTooLarge(message));
        }
        if codec == Codec::H264 && size % 2 != UVec2::ZERO {
            refuse!("an .mp4 needs an even width and height, not {width}×{height}");
        }
        let input =
            format!("-f rawvideo -pix_fmt rgba -s {width}x{height} -framerate {}/{} -i -", rate.frames, rate.seconds);
        // Players guess the colour space unless they are told, and the converter has another by default.
        let colours = "-vf scale=out_color_matrix=bt709,format=yuv420p,setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1";
        let arguments = format!("-loglevel error -y {input} {colours} -c:v {} {}", codec.encoder(), codec.settings());
        // Without the prefix, a colon in a folder's name would make it a protocol.
        let mut output = OsString::from("file:");
        output.push(path);

        let log = tempfile::tempfile_in(path.with_file_name(""))?;
        let mut command = helper("ffmpeg");
        command
            .args(arguments.split(' '))
            .arg(output)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(log.try_clone()?);
        // Ctrl-C is for the run, which then ends the film in good order.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Ok(Self { process: command.spawn()?, log })
    }

    pub fn add(&mut self, pixels: &[u8]) -> Result<()> {
        if self.process.stdin.as_mut().is_some_and(|input| input.write_all(pixels).is_ok()) {
            return Ok(());
        }
        self.finish()?;
        Err(io::Error::other("ffmpeg ended before the film did").into())
    }

    pub fn finish(&mut self) -> Result<()> {
        // Waiting closes its input first.
        let status = self.process.wait()?;
        self.log.rewind()?;
        let log = io::read_to_string(&self.log).unwrap_or_default();
        // It logs only errors, and some versions exit with 0 after one, such as a full disk at the end.
        match log.lines().next() {
            None if status.success() => Ok(()),
            cause => Err(io::Error::other(format!("ffmpeg failed: {}", cause.unwrap_or(&status.to_string()))).into()),
        }
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
