//! Finding patterns by a part of a name, by another name, or by period.
//!
//! The other names and the periods of the built-in patterns are read from their descriptions, where tests prove them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use teralife_core::task::Task;

use super::{Index, Location, Saved, main_index, simplified};
use crate::document::Hints;

#[derive(Default)]
struct Keywords {
    aliases: Vec<String>,
    period: Option<u64>,
    /// The author's name, after `simplified`.
    author: String,
}

static KEYWORDS: LazyLock<FxHashMap<PathBuf, Keywords>> = LazyLock::new(|| {
    let mut all = FxHashMap::default();
    let Ok(index) = main_index(&Saved::none()) else { return all };
    for (_, location) in index.patterns() {
        let Ok(document) = location.document(&Hints::default(), &Task::unlimited()) else { continue };
        let notes = document.header.notes;
        let description = notes.comments.join(" ");
        let after = |phrase: &str| description.split_once(phrase).map(|(_, rest)| rest);
        let aliases = after("Also called ").and_then(|rest| rest.split('.').next()).into_iter();
        let period = after("of period ").or(after("a glider every "));
        let keywords = Keywords {
            aliases: aliases.flat_map(|names| names.split(" or ")).map(String::from).collect(),
            period: period.and_then(|rest| rest.split([' ', '.', ',']).next()?.parse().ok()),
            author: simplified(&notes.author.unwrap_or_default()),
        };
        all.insert(location.path().to_path_buf(), keywords);
    }
    all
});

fn keywords(location: &Location) -> Option<&'static Keywords> {
    let Location::BuiltIn(path) = location else { return None };
    KEYWORDS.get(path)
}

/// The name of the folder that has a pattern's file, after `simplified`.
fn folder_of(location: &Location) -> String {
    simplified(&location.path().parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy())
}

/// The other names of a built-in pattern.
pub(super) fn aliases(location: &Location) -> &'static [String] {
    keywords(location).map_or(&[], |keywords| &keywords.aliases)
}

/// The patterns that `text` may mean, with their labels, the likeliest first. It can be a name or a part of one,
/// a period such as `p30`, a discoverer, a folder, or words from a folder and a name.
pub fn search<'a>(index: &'a Index, text: &str) -> Vec<(&'a str, &'a Location)> {
    let wanted = simplified(text.trim());
    let period: Option<u64> = wanted.strip_prefix('p').and_then(|digits| digits.parse().ok());
    let words: Vec<String> = text.split_whitespace().map(simplified).collect();
    let has_all_words = |place: &str| words.iter().all(|word| place.contains(word));
    let mut found = Vec::new();
    for (label, location) in index.patterns() {
        let mut names = vec![simplified(label)];
        names.extend(aliases(location).iter().map(|alias| simplified(alias)));
        let rank = match keywords(location) {
            _ if names.contains(&wanted) => 0,
            Some(keywords) if period.is_some() && keywords.period == period => 1,
            // Otherwise `p1` would find "P15 bouncer".
            Some(_) if period.is_some() => continue,
            _ if names.iter().any(|name| name.contains(&wanted)) => 2,
            Some(keywords) if keywords.author.contains(&wanted) => 3,
            _ if folder_of(location).contains(&wanted) => 4,
            _ if words.len() > 1 && has_all_words(&format!("{} {}", folder_of(location), names[0])) => 5,
            _ => continue,
        };
        found.push((rank, label, location));
    }
    // Of those with just that name, the library's own comes first.
    found.sort_by_key(|&(rank, label, _)| (rank, if rank == 0 { 0 } else { label.len() }));
    found.into_iter().map(|(_, label, location)| (label, location)).collect()
}
