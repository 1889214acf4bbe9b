//! Notices, errors and progress. Results go to stdout; all of this goes to stderr.

use std::fmt::Display;
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressStyle};
use teralife_core::error::{Error, shortened};
use teralife_format::plain;

/// Prints a line of the result. Unlike `println!`, it gives an error when the pipe is closed.
macro_rules! say {
    ($($line:tt)*) => {{
        use std::io::Write;
        writeln!(std::io::stdout(), $($line)*)
    }};
}
pub(super) use say;

pub fn notice(message: impl Display) {
    _ = writeln!(io::stderr(), "note: {}", plain(&shortened(&message.to_string())));
}

pub fn complain(error: &Error) {
    _ = writeln!(io::stderr(), "error: {}", plain(&shortened(&with_advice(error))));
}

/// An error's message, with the flags that would help. The library's own messages name none.
pub fn with_advice(error: &Error) -> String {
    match error.cause() {
        Error::TooLarge { .. } | Error::OutOfMemory(_) => format!("{error} (see --max-memory)"),
        Error::PictureTooLarge(_) => format!("{error}; use --zoom or --region"),
        Error::UnknownRule { .. } => format!("{error} (see --rule-folder)"),
        Error::HasBoundary { plain_rule, .. } => format!("{error}; --rule {plain_rule} drops them"),
        _ => error.to_string(),
    }
}

/// Shows only on a terminal, and leaves nothing behind.
pub fn progress_bar(length: u64, things: &str) -> ProgressBar {
    let template = format!("{{wide_bar}} {{human_pos}}/{{human_len}} {things}  {{msg}}  {{eta}} left");
    let style = ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length).with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}

/// Makes a bar like `progress_bar`, for work whose end is not known.
pub fn counter(things: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{human_pos}} {things}  {{msg}}  {{elapsed}}"));
    let style = style.unwrap_or_else(|_| ProgressStyle::default_spinner());
    ProgressBar::no_length().with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}

/// Makes a bar like `progress_bar`, from 0 to 100.
pub fn loading_bar() -> ProgressBar {
    let style =
        ProgressStyle::with_template("Loading {wide_bar} {pos}%").unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(100).with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}
