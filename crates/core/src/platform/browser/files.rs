//! Files in a page, which has no file system.
//!
//! A path in `data_folder` is a key in the browser's IndexedDB. Any other path is known by its last part only: to read,
//! it is a file that the user has picked or dropped, and to write, a download.

use std::io::{self, BufWriter, Cursor, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use js_sys::Uint8Array;
use parking_lot::Mutex;

use super::host;
use super::memory::default_limit;
use crate::error::Result;

/// It is the start of every key, and users keep their patterns under it.
const DATA_FOLDER: &str = "/teralife";

pub fn data_folder() -> Option<PathBuf> {
    Some(DATA_FOLDER.into())
}

pub fn cache_folder() -> Option<PathBuf> {
    None
}

fn key(path: &Path) -> Option<&str> {
    path.to_str().filter(|_| path.starts_with(DATA_FOLDER))
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Bytes that the page holds, so that a large file takes none of the program's memory.
struct Handed(Uint8Array);

impl Read for Handed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.length().min(buffer.len() as u32);
        self.0.subarray(0, count).copy_to(&mut buffer[..count as usize]);
        self.0 = self.0.subarray(count, self.0.length());
        Ok(count as usize)
    }
}

fn bytes(path: &Path) -> Option<Uint8Array> {
    key(path).map_or_else(|| host::handed_file(name(path)), host::stored_file)
}

pub fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(Box::new(Handed(bytes(path).ok_or(io::ErrorKind::NotFound)?)))
}

pub fn is_file(path: &Path) -> bool {
    bytes(path).is_some()
}

pub fn remove(path: &Path) -> io::Result<()> {
    host::store_file(key(path).ok_or(io::ErrorKind::NotFound)?, None);
    Ok(())
}

/// The files in a folder, if it can be read.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let paths = host::stored_paths().into_iter().map(PathBuf::from);
    paths.filter(|path| path.parent() == Some(folder)).collect()
}

/// A folder is only a part of the keys in it.
pub fn make_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn true_path(path: &Path) -> PathBuf {
    key(path).unwrap_or(name(path)).into()
}

/// Nothing outlasts a page that did not finish it.
pub fn clear_leftovers(_: &Path) {}

/// Keeps other pages from a stored file. A download needs none.
pub struct OutputLock(Option<String>);

impl OutputLock {
    pub fn is_held(path: &Path) -> bool {
        key(path).is_some_and(host::is_locked)
    }

    pub fn acquire(path: &Path) -> io::Result<Option<Self>> {
        Ok(key(path).is_none_or(host::lock).then(|| Self(key(path).map(String::from))))
    }
}

impl Drop for OutputLock {
    fn drop(&mut self) {
        if let Some(key) = &self.0 {
            host::unlock(key);
        }
    }
}

/// A page has no cache folder.
pub fn write_cache(_: &Path, _: impl FnOnce(&mut BufWriter<FileWriter>) -> io::Result<()>) {}

/// A file in memory, which goes to its destination whole or not at all.
pub struct AtomicFile {
    destination: PathBuf,
    file: FileWriter,
}

#[derive(Clone)]
pub struct FileWriter(Arc<Mutex<Contents>>);

struct Contents {
    bytes: Cursor<Vec<u8>>,
    /// No ledger counts the bytes, so they have a limit of their own.
    limit: u64,
    is_cut_short: bool,
}

impl Contents {
    fn check(&self) -> io::Result<()> {
        if self.is_cut_short {
            let limit = bytesize::ByteSize(self.limit);
            return Err(io::Error::other(format!("it is larger than the {limit} that this tab can write")));
        }
        Ok(())
    }
}

impl Write for FileWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut contents = self.0.lock();
        contents.is_cut_short |= contents.bytes.position() + bytes.len() as u64 > contents.limit;
        contents.check()?;
        contents.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for FileWriter {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.lock().bytes.read(buffer)
    }
}

impl Seek for FileWriter {
    fn seek(&mut self, place: io::SeekFrom) -> io::Result<u64> {
        self.0.lock().bytes.seek(place)
    }
}

impl AtomicFile {
    pub fn new(destination: &Path) -> io::Result<Self> {
        let contents = Contents { bytes: Cursor::default(), limit: default_limit() / 4, is_cut_short: false };
        Ok(Self { destination: destination.into(), file: FileWriter(Arc::new(Mutex::new(contents))) })
    }

    /// One for another program to write, if a page could start one.
    pub fn lent(destination: &Path) -> io::Result<Self> {
        Self::new(destination)
    }

    pub fn temporary_path(&self) -> &Path {
        &self.destination
    }

    pub fn writer(&self) -> io::Result<FileWriter> {
        Ok(self.file.clone())
    }

    /// Gives the file for changing what has been written. It fails if any of that was lost.
    pub fn written(&self) -> io::Result<FileWriter> {
        self.file.0.lock().check()?;
        self.writer()
    }

    pub fn finish(self) -> Result<()> {
        let contents = self.file.0.lock();
        contents.check()?;
        let bytes = contents.bytes.get_ref();
        match key(&self.destination) {
            Some(key) => host::store_file(key, Some(bytes)),
            None => host::download(name(&self.destination), bytes),
        }
        Ok(())
    }

    /// The browser itself finds a free name for a download.
    pub fn finish_or_set_aside(self) -> Result<()> {
        self.finish()
    }

    /// Works like `finish`, but fails with `AlreadyExists` rather than replace a file.
    pub fn finish_new(self) -> Result<()> {
        if is_file(&self.destination) {
            return Err(io::Error::from(io::ErrorKind::AlreadyExists).into());
        }
        self.finish()
    }
}
