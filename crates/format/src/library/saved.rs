//! Saved Patterns: the user's own collection, a `.tlife` file each.

use std::cell::LazyCell;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use teralife_core::checksum::checksum;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::Point;
use teralife_core::pattern::Pattern;
use teralife_core::platform::files::{self, AtomicFile, clear_leftovers};
use teralife_core::task::Task;

use super::{Entry, Index, Location};
use crate::document::{Header, Hints};
use crate::notes::Notes;
use crate::tlife;

/// What to do if a pattern of that name is saved already.
#[derive(Clone, Copy)]
pub enum IfSaved {
    Replace,
    Refuse,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Saved {
    /// It is absent for a user with no home.
    folder: Option<PathBuf>,
}

impl Saved {
    pub fn of_this_user() -> Self {
        Self { folder: files::data_folder().map(|folder| folder.join("patterns")) }
    }

    pub fn none() -> Self {
        Self { folder: None }
    }

    pub fn at(folder: PathBuf) -> Self {
        Self { folder: Some(folder) }
    }

    /// The name is kept inside the file. Its file name has only its letters and a checksum, so no
    /// name can point elsewhere or be one that a system reserves.
    fn path(&self, name: &str) -> Option<PathBuf> {
        let letters: String = name.chars().filter(char::is_ascii_alphanumeric).take(40).collect();
        Some(self.folder.as_ref()?.join(format!("{letters}-{:08x}.tlife", checksum(name.trim().as_bytes()))))
    }

    pub fn locate(&self, name: &str) -> Option<Location> {
        self.path(name).filter(|path| files::is_file(path)).map(Location::Disk)
    }

    /// Whether a file has the name of a saved pattern, and so must be a `.tlife` file.
    pub(super) fn has_named(path: &Path) -> bool {
        let stem = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".tlife"));
        let ending = stem.and_then(|stem| stem.rsplit_once('-'));
        ending.is_some_and(|(_, checksum)| checksum.len() == 8 && u32::from_str_radix(checksum, 16).is_ok())
    }

    /// Of `header`, the rule and the author are kept, whether the cells have states, and under B0 the generation's parity.
    pub fn save(
        &self,
        name: &str,
        description: &str,
        header: &Header,
        pattern: &Pattern,
        if_saved: IfSaved,
    ) -> Result<()> {
        let name = name.trim();
        if name.is_empty() {
            refuse!("a saved pattern needs a name");
        }
        if pattern.is_empty() {
            return Err(Error::NoLiveCells);
        }
        let (Some(folder), Some(path)) = (&self.folder, self.path(name)) else {
            refuse!("this user has no data folder")
        };
        let notes =
            Notes::new(Some(name.into()), header.notes.author.clone(), description.lines().map(String::from).collect());
        let cell_format = if header.cell_format.has_states() { header.cell_format } else { pattern.cell_format() };
        let header = Header {
            notes,
            rule: header.rule.clone(),
            generation: header.is_odd().into(),
            cell_format,
            ..Header::default()
        };
        let cells = pattern.clone().placed_at(Point::ZERO);
        let write = || {
            files::make_folder(folder)?;
            clear_leftovers(&path);
            let file = AtomicFile::new(&path)?.fill(|output| tlife::write(output, &header, &cells))?;
            match if_saved {
                IfSaved::Replace => file.finish(),
                IfSaved::Refuse => file.finish_new(),
            }
        };
        match write() {
            Err(Error::Io(cause)) if cause.kind() == ErrorKind::AlreadyExists && files::is_file(&path) => {
                refuse!("a pattern called {name:?} is saved already")
            }
            outcome => outcome.map_err(|error| error.in_file(folder.display())),
        }
    }

    pub fn delete(&self, name: &str) -> Result<()> {
        let index = self.index();
        let listed = index.patterns().into_iter().find(|&(label, _)| label == name.trim());
        // One that is damaged cannot tell its name.
        match listed.map(|(_, location)| location.clone()).or_else(|| self.locate(name)) {
            Some(location) => Ok(files::remove(location.path())?),
            None => refuse!("no saved pattern is called {name:?}"),
        }
    }

    /// Writes them all as a zip archive. Unpacked in another user's folder, they are that one's.
    pub fn export(&self, path: &Path) -> Result<()> {
        let index = self.index();
        if index.entries.is_empty() {
            refuse!("no pattern has been saved yet");
        }
        let mut zip = zip::ZipWriter::new(io::Cursor::new(Vec::new()));
        // They are packed already.
        let options = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        for (_, location) in index.patterns() {
            let name = location.path().file_name().unwrap_or_default().to_string_lossy();
            zip.start_file(name, options).map_err(io::Error::from)?;
            io::copy(&mut files::open(location.path())?, &mut zip)?;
        }
        let bytes = zip.finish().map_err(io::Error::from)?.into_inner();
        let write = || AtomicFile::new(path)?.fill(|output| Ok(output.write_all(&bytes)?))?.finish();
        write().map_err(|error| error.in_file(path.display()))
    }

    /// Everything in the folder, also what the user put there by hand, by name.
    pub fn index(&self) -> Index {
        let mut entries: Vec<(String, Entry)> = Vec::new();
        let task = LazyCell::new(Task::on_this_machine);
        for path in self.folder.iter().flat_map(|folder| files::list(folder)) {
            if !path.file_name().unwrap_or_default().to_string_lossy().starts_with('.') {
                let location = Location::Disk(path);
                let name = notes(&location, &task).ok().and_then(|notes| notes.name);
                entries.push((name.unwrap_or_else(|| location.stem()), Entry::Pattern(location)));
            }
        }
        entries.sort_by_key(|(name, _)| name.to_lowercase());
        Index { title: "Saved Patterns".into(), entries }
    }
}

/// A saved pattern can be large, and tells its name before its cells.
fn notes(location: &Location, task: &Task) -> Result<Notes> {
    tlife::read_notes(files::open(location.path())?, &task.ledger)
        .or_else(|_| Ok(location.document(&Hints::default(), task)?.header.notes))
}
