//! The file system. A file is written so that a failure leaves the old one whole, and two programs do not both write it.
//!
//! Every temporary file is locked for as long as it is in use. So one that can be locked was left by a program
//! that was killed, and can be removed. Windows lets nobody else write to a locked file, so one that another program
//! writes has an empty one beside it, which is locked in its place.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use directories::BaseDirs;
use tempfile::TempPath;

use crate::checksum::checksum;
use crate::error::Result;

const PREFIX: &str = ".teralife-";
/// What follows the prefix is this many random letters, or for an `OutputLock` a checksum and `LOCK_SUFFIX`.
const RANDOM_LETTERS: usize = 6;
const LOCK_SUFFIX: &str = ".lock";
/// The name of a file that another program writes is that of a locked one, with this extension.
const LENT: &str = "part";
/// Linux gives up on a path after this many links.
const MOST_LINKS: usize = 40;

pub fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn is_file(path: &Path) -> bool {
    path.is_file()
}

pub fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
}

/// The files in a folder, if it can be read.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| path.is_file()).collect()
}

pub fn make_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// Where this user's patterns and rules are kept.
pub fn data_folder() -> Option<PathBuf> {
    own_folder("TERALIFE_DATA_DIR", BaseDirs::data_dir)
}

pub fn config_folder() -> Option<PathBuf> {
    own_folder("TERALIFE_CONFIG_DIR", BaseDirs::config_dir)
}

pub fn cache_folder() -> Option<PathBuf> {
    own_folder("TERALIFE_CACHE_DIR", BaseDirs::cache_dir)
}

/// A user with no home has none, unless the variable names one.
fn own_folder(variable: &str, usual: fn(&BaseDirs) -> &Path) -> Option<PathBuf> {
    let named = std::env::var_os(variable).filter(|path| !path.is_empty());
    named.map(PathBuf::from).or_else(|| Some(usual(&BaseDirs::new()?).join("teralife")))
}

/// A temporary file beside its destination. Dropped before `finish`, it leaves no trace.
pub struct AtomicFile {
    destination: PathBuf,
    path: TempPath,
    file: File,
    /// The first error that a `FileWriter` met.
    failure: Arc<OnceLock<io::Error>>,
    /// The file that is locked in place of one that is lent.
    _stand_in: Option<Box<Self>>,
}

/// Writes to an `AtomicFile`, which hears of any error. Encoders end their files as they are dropped, and lose it.
pub struct FileWriter {
    file: File,
    failure: Arc<OnceLock<io::Error>>,
}

fn copy_of(error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), error.to_string())
}

impl Write for FileWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).inspect_err(|error| {
            if error.kind() != io::ErrorKind::Interrupted {
                self.failure.get_or_init(|| copy_of(error));
            }
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl AtomicFile {
    pub fn new(destination: &Path) -> io::Result<Self> {
        let destination = true_path(destination);
        let existing = match fs::metadata(&destination) {
            Ok(old) if !old.is_file() => return Err(io::Error::other("it is a folder or a device")),
            Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
            Ok(old) => Some(old),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            // Such as a name that is too long.
            Err(error) => return Err(error),
        };
        let create = |path: &Path| {
            let file = File::options().read(true).write(true).create_new(true).open(path)?;
            // With this error, another name is tried.
            if lock(&file, path) { Ok(file) } else { Err(io::ErrorKind::AlreadyExists.into()) }
        };
        let mut names = tempfile::Builder::new();
        let (file, path) =
            names.prefix(PREFIX).rand_bytes(RANDOM_LETTERS).make_in(folder_of(&destination), create)?.into_parts();
        if let Some(old) = existing {
            file.set_permissions(old.permissions())?;
        }
        Ok(Self { destination, path, file, failure: Arc::default(), _stand_in: None })
    }

    /// One for another program to write, at its `temporary_path`.
    pub fn lent(destination: &Path) -> io::Result<Self> {
        let stand_in = Self::new(destination)?;
        let path = stand_in.path.with_extension(LENT);
        let (file, path) = (File::create_new(&path)?, TempPath::try_from_path(path)?);
        file.set_permissions(stand_in.file.metadata()?.permissions())?;
        let destination = stand_in.destination.clone();
        Ok(Self { destination, path, file, failure: Arc::default(), _stand_in: Some(Box::new(stand_in)) })
    }

    pub fn temporary_path(&self) -> &Path {
        &self.path
    }

    pub fn writer(&self) -> io::Result<FileWriter> {
        Ok(FileWriter { file: self.file.try_clone()?, failure: self.failure.clone() })
    }

    /// Gives the file for changing what has been written. It fails if any of that was lost.
    pub fn written(&self) -> io::Result<&File> {
        self.failure.get().map_or(Ok(&self.file), |error| Err(copy_of(error)))
    }

    pub fn finish(mut self) -> Result<()> {
        self.written()?.sync_all()?;
        Ok(self.replace()?)
    }

    /// Works like `finish`, for work that the user would miss. If the old file cannot be replaced, as when another
    /// program has it open under Windows, the new one gets a name beside it, which the error tells.
    pub fn finish_or_set_aside(mut self) -> Result<()> {
        const MOST_NAMES: u32 = 1000;
        self.written()?.sync_all()?;
        let Err(cause) = self.replace() else { return Ok(()) };
        let mut names = (2..MOST_NAMES).map(|number| numbered(&self.destination, number));
        let Some(aside) = names.find(|name| !name.exists()) else { return Err(cause.into()) };
        self.path.persist_noclobber(&aside).map_err(|_| copy_of(&cause))?;
        let name = aside.file_name().unwrap_or_default().display();
        Err(io::Error::new(cause.kind(), format!("it cannot be replaced, so the new one is {name}: {cause}")).into())
    }

    fn replace(&mut self) -> io::Result<()> {
        // Under Windows, virus scanners and indexers hold new files for a moment.
        let retries = if cfg!(windows) { 10 } else { 0 };
        let mut outcome = fs::rename(&self.path, &self.destination);
        for _ in 0..retries {
            if outcome.is_err() {
                std::thread::sleep(Duration::from_millis(100));
                outcome = fs::rename(&self.path, &self.destination);
            }
        }
        self.path.disable_cleanup(outcome.is_ok());
        outcome
    }

    /// Works like `finish`, but fails with `AlreadyExists` rather than replace a file.
    pub fn finish_new(self) -> Result<()> {
        self.written()?.sync_all()?;
        self.path.persist_noclobber(self.destination).map_err(|failure| failure.error.into())
    }
}

/// Gives `life-2.png` for `life.png`.
fn numbered(path: &Path, number: u32) -> PathBuf {
    let mut stem = path.file_stem().unwrap_or_default().to_owned();
    stem.push(format!("-{number}"));
    path.with_file_name(stem).with_added_extension(path.extension().unwrap_or_default())
}

/// Tells other programs that this one means to write a file, for as long as it is held.
pub struct OutputLock {
    path: PathBuf,
    _file: File,
}

impl OutputLock {
    fn path_for(output: &Path) -> PathBuf {
        let output = true_path(output);
        let name = checksum(output.file_name().unwrap_or_default().as_encoded_bytes());
        folder_of(&output).join(format!("{PREFIX}{name:08x}{LOCK_SUFFIX}"))
    }

    /// Whether anyone has it at this moment. Unlike `acquire`, this does not wait.
    pub fn is_held(output: &Path) -> bool {
        File::open(Self::path_for(output)).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
    }

    /// Gives nothing if another program has it.
    pub fn acquire(output: &Path) -> io::Result<Option<Self>> {
        let path = Self::path_for(output);
        // A program that clears the folder holds the lock too, but only for a moment.
        for _ in 0..5 {
            let file = File::options().write(true).create(true).truncate(false).open(&path)?;
            if lock(&file, &path) {
                return Ok(Some(Self { path, _file: file }));
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(None)
    }
}

impl Drop for OutputLock {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}

/// Says whether `file` is now this program's. Where the file system has no locks, that is taken on trust.
fn lock(file: &File, path: &Path) -> bool {
    match file.try_lock() {
        // Its last holder may have removed it since it was opened.
        Ok(()) => is_at(file, path),
        Err(TryLockError::WouldBlock) => false,
        Err(TryLockError::Error(_)) => true,
    }
}

fn is_at(file: &File, path: &Path) -> bool {
    let opened = file.try_clone().and_then(same_file::Handle::from_file);
    matches!((opened, same_file::Handle::from_path(path)), (Ok(opened), Ok(named)) if opened == named)
}

/// Removes the temporary files beside `output` whose writers are gone.
pub fn clear_leftovers(output: &Path) {
    let is_ours = |name: &str| {
        let Some(rest) = name.strip_prefix(PREFIX) else { return false };
        let (letters, length) = rest.strip_suffix(LOCK_SUFFIX).map_or((rest, RANDOM_LETTERS), |checksum| (checksum, 8));
        letters.len() == length && letters.bytes().all(|letter| letter.is_ascii_alphanumeric())
    };
    for entry in folder_of(&true_path(output)).read_dir().into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_ours)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::options().write(true).open(entry.path())
            && file.try_lock().is_ok()
            && is_at(&file, &entry.path())
        {
            _ = fs::remove_file(entry.path().with_extension(LENT));
            _ = fs::remove_file(entry.path());
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

/// The one name of the file that `path` leads to through any links, even if there is no such file yet.
pub fn true_path(path: &Path) -> PathBuf {
    let mut path = path.to_path_buf();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path = folder_of(&path).join(target);
    }
    match (folder_of(&path).canonicalize(), path.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        _ => path,
    }
}

/// Replaces a file in the cache folder. Failing costs only time in a later run, so it is no error.
pub fn write_cache(path: &Path, write: impl FnOnce(&mut BufWriter<FileWriter>) -> io::Result<()>) {
    let attempt = || -> Result<()> {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        clear_leftovers(path);
        AtomicFile::new(path)?.fill(|file| Ok(write(file)?))?.finish()
    };
    _ = attempt();
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(folder: &Path) -> Vec<String> {
        let mut names: Vec<_> =
            folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    #[test]
    fn a_lent_file_is_not_locked_and_yet_is_no_leftover() {
        let folder = tempfile::tempdir().unwrap();
        let film = folder.path().join("a.mp4");
        let lent = AtomicFile::lent(&film).unwrap();
        let mut other = File::create(lent.temporary_path()).unwrap();
        other.try_lock().unwrap();
        other.write_all(b"frames").unwrap();
        drop(other);
        clear_leftovers(&film);
        lent.finish().unwrap();
        assert_eq!((names(folder.path()), fs::read(&film).unwrap()), (vec!["a.mp4".into()], b"frames".into()));
    }

    #[test]
    fn a_lent_file_whose_lender_was_killed_is_cleared() {
        let folder = tempfile::tempdir().unwrap();
        for name in [".teralife-abc123", ".teralife-abc123.part", "a.part"] {
            fs::write(folder.path().join(name), "").unwrap();
        }
        clear_leftovers(&folder.path().join("a.mp4"));
        assert_eq!(names(folder.path()), ["a.part"]);
    }

    #[test]
    fn work_that_cannot_take_its_name_is_set_aside() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::write(path("v1.0-2.rle"), "other").unwrap();
        let file = AtomicFile::new(&path("v1.0.rle")).unwrap().fill(|file| Ok(file.write_all(b"new")?)).unwrap();
        fs::create_dir_all(path("v1.0.rle/in the way")).unwrap();
        let message = file.finish_or_set_aside().unwrap_err().to_string();
        assert!(message.contains("the new one is v1.0-3.rle"), "{message}");
        assert_eq!(names(folder.path()), ["v1.0-2.rle", "v1.0-3.rle", "v1.0.rle"]);
        assert_eq!(["v1.0-2.rle", "v1.0-3.rle"].map(|name| fs::read_to_string(path(name)).unwrap()), ["other", "new"]);
    }
}
