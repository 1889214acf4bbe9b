//! The index of a folder of patterns, which goes by their files' names and reads none of them.

use std::path::{Path, PathBuf};

use teralife_core::error::{Error, Result, refuse};

use super::{Entry, Index, Location, lexicon};

/// A folder with more files than this, at all depths, is no collection of patterns.
const MOST_FILES: usize = 200_000;
const EXTENSIONS: [&str; 10] = ["cells", "l", "lif", "life", "mc", "mcl", "rle", "tlife", "txt", "zip"];

impl Index {
    /// Folders come first, and those that have no pattern are left out. The Life Lexicon is listed by its terms.
    pub fn of_folder(folder: &Path) -> Result<Self> {
        if let Some(index) = lexicon::index(folder) {
            return Ok(index);
        }
        let index = Walk::default().index(folder).map_err(|error| error.in_file(folder.display()))?;
        if index.entries.is_empty() {
            refuse!("{} has no pattern files", folder.display());
        }
        Ok(index)
    }
}

#[derive(Default)]
struct Walk {
    /// The true paths of the folders that led here, to which a link may lead back.
    trail: Vec<PathBuf>,
    files: usize,
}

impl Walk {
    fn index(&mut self, folder: &Path) -> Result<Index> {
        let listing = std::fs::read_dir(folder).map_err(|cause| Error::Invalid(cause.to_string()))?;
        self.trail.push(folder.canonicalize().unwrap_or_default());
        let mut entries = Vec::new();
        for path in listing.flatten().map(|entry| entry.path()).filter(|path| !name_of(path).starts_with('.')) {
            self.files += 1;
            if self.files > MOST_FILES {
                refuse!("it has more than {MOST_FILES} files");
            }
            if let Some(label) = pattern_name(&path).filter(|_| path.is_file()) {
                entries.push((label, Entry::Pattern(Location::Disk(path))));
            } else if self.can_enter(&path) {
                let inner = self.index(&path)?;
                entries.extend((!inner.entries.is_empty()).then(|| (inner.title.clone(), Entry::Index(inner))));
            }
        }
        self.trail.pop();
        entries.sort_by_cached_key(|(label, entry)| (matches!(entry, Entry::Pattern(_)), label.to_lowercase()));
        Ok(Index { title: name_of(folder), entries })
    }

    fn can_enter(&self, path: &Path) -> bool {
        path.read_dir().is_ok() && path.canonicalize().is_ok_and(|true_path| !self.trail.contains(&true_path))
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

/// A file's name without its extension, if that is one of a pattern.
fn pattern_name(path: &Path) -> Option<String> {
    let name = name_of(path);
    let (stem, extension) = name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')?;
    EXTENSIONS.contains(&extension.to_lowercase().as_str()).then(|| stem.into())
}
