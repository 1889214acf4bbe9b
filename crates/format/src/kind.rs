//! Telling what kind of thing an existing file is, so that it is not replaced by another kind.

use std::io::{self, Read};
use std::path::Path;

use teralife_core::platform::files;

use crate::document::Format;
use crate::{detect, picture, read};

/// A file shows what it is within this many bytes.
const GLANCE: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum FileKind {
    #[strum(to_string = "a pattern")]
    Text(Format),
    #[strum(to_string = "a world file")]
    World,
    #[strum(to_string = "an array")]
    Array,
    #[strum(to_string = "a picture or a film")]
    Picture,
    #[strum(to_string = "a census")]
    Census,
    #[strum(to_string = "a list of objects")]
    Objects,
    #[strum(to_string = "a file of statistics")]
    Statistics,
    #[strum(to_string = "some other kind of file")]
    Other,
}

impl FileKind {
    /// Gives nothing if there is no such file, or nothing in it.
    pub fn of(path: &Path) -> Option<Self> {
        if !files::is_file(path) {
            return None;
        }
        match glance(path) {
            Ok(start) => (!start.is_empty()).then(|| Self::by_start(&start)),
            Err(_) => Some(Self::Other),
        }
    }

    /// Whether the two differ at most in their format.
    pub fn is_like(self, other: Self) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }

    fn by_start(start: &[u8]) -> Self {
        match (start, detect::by_magic(start)) {
            (_, Ok(Some(Format::Tlife))) => Self::World,
            (_, Ok(Some(Format::Npy))) => Self::Array,
            (_, Ok(Some(Format::Zip))) => Self::Other,
            // The patterns are those of GIF, MP4 and WebM.
            (
                [b'G', b'I', b'F', b'8', ..] | [_, _, _, _, b'f', b't', b'y', b'p', ..] | [0x1a, 0x45, 0xdf, 0xa3, ..],
                _,
            )
            | (_, Ok(Some(_))) => Self::Picture,
            (_, Err(_)) => Self::Other,
            (_, Ok(None)) => Self::of_text(&encoding_rs::UTF_8.decode(start).0),
        }
    }

    fn of_text(text: &str) -> Self {
        let pattern = crate::attachment::Attachment::of(text).map_or(text, |attachment| attachment.pattern);
        match detect::by_marks(pattern) {
            _ if text.starts_with("<svg ") => Self::Picture,
            _ if text.starts_with(detect::CENSUS) => Self::Census,
            _ if text.starts_with(detect::OBJECTS) => Self::Objects,
            _ if text.starts_with(detect::STATISTICS) => Self::Statistics,
            _ if detect::refuse_programs(pattern).is_err() => Self::Other,
            Format::Picture | Format::Plaintext if !picture::may_be_picture(pattern) => Self::Other,
            Format::Index => Self::Other,
            format => Self::Text(format),
        }
    }
}

fn glance(path: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    let (_, source) = read::unpacked(files::open(path)?).map_err(io::Error::other)?;
    source.take(GLANCE).read_to_end(&mut start)?;
    Ok(start)
}
