//! Index files, which list patterns and other indexes in comments.

use crate::lines::{lines, strip_prefix_ignoring_case};

#[derive(Debug, Default, PartialEq)]
pub struct Listing {
    pub title: Option<String>,
    /// Each a label, and a file name relative to the index.
    pub files: Vec<(String, String)>,
    /// Whether the files are inside it, and not beside it.
    pub is_archive: bool,
}

impl Listing {
    /// One with more is cut off just past this, to be refused.
    pub const MOST_FILES: usize = 20_000;
}

fn directive<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    strip_prefix_ignoring_case(line.trim().strip_prefix('#')?.trim_start(), name).map(str::trim)
}

pub fn is_directive(line: &str) -> bool {
    directive(line, "file:").or(directive(line, "index:")).is_some()
}

pub fn read(text: &str) -> Listing {
    let files = lines(text).filter_map(|(_, line)| directive(line, "file:")).map(|entry| {
        let (label, name) = entry.rsplit_once(" = ").or(entry.split_once('=')).unwrap_or((entry, entry));
        (label.trim().into(), name.trim().replace('\\', "/"))
    });
    Listing {
        title: lines(text).find_map(|(_, line)| directive(line, "index:")).map(String::from),
        files: files.take(Listing::MOST_FILES + 1).collect(),
        is_archive: false,
    }
}
