//! An index with all the indexes that it leads to.

use std::path::PathBuf;

use teralife_core::error::{Result, refuse};
use teralife_core::platform::files;
use teralife_core::task::Task;

use super::Location;
use crate::document::Hints;
use crate::index::Listing;
use crate::read::Content;

/// Indexes that name each other many times over would otherwise unfold without end.
const MOST_ENTRIES: usize = Listing::MOST_FILES;
const DEEPEST: usize = 32;
/// An entry is read only this far to see whether it is an index. Patterns are read when they are chosen.
const GLANCE: u64 = 2 << 20;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Index {
    pub title: String,
    /// Each entry has its label.
    pub entries: Vec<(String, Entry)>,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Entry {
    Pattern(Location),
    Index(Index),
}

#[derive(Default)]
struct Walk {
    /// The indexes that led here, by their true paths.
    trail: Vec<PathBuf>,
    entries: usize,
}

impl Index {
    pub(super) fn resolve(location: &Location, listing: Listing) -> Result<Self> {
        Walk::default().index(location, listing)
    }

    /// The patterns at every depth, with their labels.
    pub fn patterns(&self) -> Vec<(&str, &Location)> {
        let nested = self.entries.iter().flat_map(|(label, entry)| match entry {
            Entry::Pattern(location) => vec![(label.as_str(), location)],
            Entry::Index(index) => index.patterns(),
        });
        nested.collect()
    }
}

impl Walk {
    fn index(&mut self, location: &Location, listing: Listing) -> Result<Index> {
        let path = location.path();
        let shown = location.path().display();
        let identity = if let Location::Disk(path) = location { files::true_path(path) } else { path.into() };
        if self.trail.contains(&identity) {
            refuse!("the index {shown} leads back to itself");
        }
        self.entries += listing.files.len();
        if self.entries > MOST_ENTRIES || self.trail.len() >= DEEPEST {
            refuse!("at {shown}, the indexes pass the limit of {MOST_ENTRIES} entries or {DEEPEST} levels");
        }
        self.trail.push(identity);
        let mut entry = |name: &str| {
            if listing.is_archive {
                Ok(Entry::Pattern(Location::Disk(path.join(name))))
            } else {
                self.entry(location, name)
            }
        };
        let entries = listing.files.into_iter().map(|(label, name)| Ok((label, entry(&name)?)));
        let entries = entries.collect::<Result<_>>()?;
        self.trail.pop();
        Ok(Index { title: listing.title.unwrap_or_else(|| location.stem()), entries })
    }

    fn entry(&mut self, index: &Location, name: &str) -> Result<Entry> {
        let path = index.path().with_file_name(name);
        let location = match index {
            Location::BuiltIn(_) => Location::BuiltIn(path),
            Location::Disk(_) if files::is_file(&path) => Location::Disk(path),
            _ => refuse!("the index {} lists {name:?}, and there is no such file", index.path().display()),
        };
        Ok(match location.content(&Hints::of_this_user(), &Task::within(GLANCE)) {
            Ok(Content::Index(listing)) => Entry::Index(self.index(&location, listing)?),
            _ => Entry::Pattern(location),
        })
    }
}
