//! Everything that can go wrong, as one type.

use std::io;

use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

use crate::plane::Rect;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a world could not be made, run, read or written. Match on [`Error::cause`] to see past where it happened.
#[derive(Debug, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Error {
    /// A side of the grid is under 3.
    #[error("a {width}×{height} grid is too small: each side needs at least 3 cells")]
    GridTooSmall {
        /// The width asked for.
        width: u64,
        /// The height asked for.
        height: u64,
    },
    /// Some starting cells do not lie on the grid.
    #[error("the cells, {cells}, do not all lie on the grid, {grid}")]
    CellsOutsideGrid {
        /// The box around the cells.
        cells: Rect,
        /// The grid.
        grid: Rect,
    },
    /// There is nothing to evolve.
    #[error("the world starts with 0 live cells, and needs at least 1")]
    NoLiveCells,
    /// A value or a file is wrong, or of a kind that is not supported.
    #[error("{0}")]
    Invalid(String),
    /// A line of a pattern file is wrong.
    #[error("line {line}: {cause}")]
    Syntax {
        /// The line, counted from 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
    /// A request was refused before its memory was taken.
    #[error("{what} needs {}", shortfall(*needed, *allowed))]
    TooLarge {
        /// What was asked for.
        what: String,
        /// The bytes that it needs.
        needed: u64,
        /// The bytes that it could have had.
        allowed: u64,
    },
    /// A running world outgrew its memory limit. It stands whole at its last generation.
    #[error("the world has outgrown its memory: {0}")]
    OutOfMemory(String),
    /// The GPU has no room for the world, although the memory limit has. The world stands whole.
    #[error("the world has outgrown its memory: {0}")]
    GpuFull(String),
    /// No GPU, or none of the name asked for.
    #[error("{0}")]
    NoAdapter(String),
    /// The GPU was lost, or refused a command.
    #[error("the GPU failed: {0}")]
    Gpu(String),
    /// The work was interrupted. A world stands whole at its last generation.
    #[error("it was cancelled")]
    Interrupted,
    /// Reading or writing failed.
    #[error(transparent)]
    Io(
        #[from]
        #[serde(with = "as_message")]
        io::Error,
    ),
    /// A picture would have more pixels than its format, or a limit, allows.
    #[error("{0}")]
    PictureTooLarge(String),
    /// The engine cannot run this rule, grid or colouring. Another may.
    #[error("{engine} cannot run this world: {cause}")]
    Unsupported {
        /// The engine's name.
        engine: String,
        /// What it lacks.
        cause: String,
    },
    /// The world has stopped at this generation, because its cells would leave the plane.
    #[error("after generation {0}, cells would pass the edge of the plane, 2^60 cells from its centre")]
    AtTheEdge(u64),
    /// A name is neither a known rule nor that of a rule file.
    #[error("{cause}")]
    UnknownRule {
        /// The name.
        name: String,
        /// Why it cannot be read as a rule.
        cause: String,
    },
    /// The pattern has the boundary cells of `History` or `Super`, and they cannot be kept.
    #[error("{obstacle} cannot keep this pattern's boundary cells, and without them it evolves otherwise")]
    HasBoundary {
        /// What cannot keep them.
        obstacle: String,
        /// The rule without its marks.
        plain_rule: String,
    },
    /// Another error, which is about a file.
    #[error("{name}: {cause}")]
    InFile {
        /// The file's name.
        name: String,
        /// The error.
        cause: Box<Error>,
    },
    /// Another error, which a line of a file has led to.
    #[error("line {line}: {cause}")]
    OnLine {
        /// The line, counted from 1.
        line: usize,
        /// The error.
        cause: Box<Error>,
    },
}

impl Error {
    /// What went wrong, without the file or the line.
    pub fn cause(&self) -> &Self {
        match self {
            Self::InFile { cause, .. } | Self::OnLine { cause, .. } => cause.cause(),
            _ => self,
        }
    }
}

#[doc(hidden)]
impl Error {
    pub fn syntax(line: usize, cause: impl ToString) -> Self {
        let cause = shortened(&cause.to_string());
        Self::Syntax { line, cause }
    }

    pub fn unsupported(engine: &str, cause: impl ToString) -> Self {
        Self::Unsupported { engine: engine.into(), cause: cause.to_string() }
    }

    pub fn on_line(self, line: usize) -> Self {
        match self {
            Self::Invalid(cause) => Self::syntax(line, cause),
            _ => Self::OnLine { line, cause: Box::new(self) },
        }
    }

    /// Names the file that an error is about, unless it is about the world or the machine.
    pub fn in_file(self, name: impl ToString) -> Self {
        let name = name.to_string();
        match self {
            Self::Io(cause) => io::Error::new(cause.kind(), format!("{name}: {cause}")).into(),
            Self::Invalid(cause) => Self::Invalid(format!("{name}: {cause}")),
            Self::Syntax { .. } | Self::UnknownRule { .. } | Self::InFile { .. } | Self::OnLine { .. } => {
                Self::InFile { name, cause: Box::new(self) }
            }
            _ => self,
        }
    }

    /// Turns `TooLarge` into `OutOfMemory`, for errors that arise while a world runs.
    pub fn while_running(self) -> Self {
        if let Self::TooLarge { .. } = self { Self::OutOfMemory(self.to_string()) } else { self }
    }

    /// Whether a running world has stopped for lack of memory, be it the ledger's or a card's.
    pub fn is_out_of_memory(&self) -> bool {
        matches!(self, Self::OutOfMemory(_) | Self::GpuFull(_))
    }

    /// Whether the reader of the output has seen enough, as `head` does. That is no failure.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self.cause(), Self::Io(cause) if cause.kind() == io::ErrorKind::BrokenPipe)
    }

    /// Whether the cause lies in what was asked for, rather than in the machine.
    pub fn is_bad_input(&self) -> bool {
        !self.is_out_of_memory() && !matches!(self.cause(), Self::NoAdapter(_) | Self::Gpu(_) | Self::Io(_))
    }
}

/// An error of the system means nothing in another process, so only its message is sent there.
mod as_message {
    use serde::{Deserialize, Deserializer, Serializer};

    pub(super) fn serialize<S: Serializer>(error: &std::io::Error, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(error)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<std::io::Error, D::Error> {
        String::deserialize(deserializer).map(std::io::Error::other)
    }
}

/// Gives the two sizes in bytes if rounder numbers would look the same.
fn shortfall(needed: u64, allowed: u64) -> String {
    match [needed, allowed].map(|bytes| ByteSize(bytes).to_string()) {
        [needed, allowed] if needed != allowed => format!("{needed}, and {allowed} is allowed"),
        _ => format!("{needed} bytes, and {allowed} is allowed"),
    }
}

/// A message that quotes a file can be of any length. This keeps its start and its end.
pub fn shortened(message: &str) -> String {
    const KEPT: usize = 250;
    let head_end = message.char_indices().nth(KEPT);
    let tail_start = message.char_indices().nth_back(KEPT);
    match (head_end, tail_start) {
        (Some((head, _)), Some((tail, _))) if head < tail => format!("{} … {}", &message[..head], &message[tail..]),
        _ => message.into(),
    }
}

/// Returns an [`Error::Invalid`] with a formatted message.
#[macro_export]
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::error::Error::Invalid(format!($($message)*))) };
}
pub use refuse;
