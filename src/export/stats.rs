//! The CSV file of populations.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

const HEADING: &str = "generation,population";

pub struct Stats {
    file: BufWriter<File>,
    path: PathBuf,
}

impl Stats {
    /// A run from a later generation than 0 continues the file. Rows from its start on are dropped,
    /// because a run that was killed may have written past its last checkpoint.
    pub fn open(path: &Path, start: u64) -> Result<Self> {
        let open = || -> io::Result<BufWriter<File>> {
            let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
            let mut kept = 0;
            if file.metadata()?.is_file() {
                kept = if start > 0 { length_before(&file, start)? } else { 0 };
                file.set_len(kept)?;
                file.seek(io::SeekFrom::Start(kept))?;
            }
            if kept == 0 {
                writeln!(file, "{HEADING}")?;
            }
            Ok(BufWriter::new(file))
        };
        let file = open().map_err(|cause| Error::Invalid(format!("cannot write {}: {cause}", path.display())))?;
        Ok(Self { file, path: path.into() })
    }

    pub fn add(&mut self, generation: u64, population: u64) -> Result<()> {
        writeln!(self.file, "{generation},{population}")
            .map_err(|cause| Error::from(cause).in_file(self.path.display()))
    }

    pub fn flush(&mut self) -> Result<()> {
        self.file.flush().map_err(|cause| Error::from(cause).in_file(self.path.display()))
    }
}

/// The bytes of the heading and of the whole rows before a generation.
fn length_before(file: &File, generation: u64) -> io::Result<u64> {
    let (mut reader, mut line, mut length) = (BufReader::new(file), String::new(), 0);
    while reader.read_line(&mut line)? > 0 {
        if length == 0 && line.trim_start_matches('\u{feff}').trim() != HEADING {
            return Err(io::Error::other(format!(
                "a resumed run continues it, but it does not start with `{HEADING}`"
            )));
        }
        let row_generation = line.split(',').next().and_then(|first| first.trim().parse::<u64>().ok());
        if !line.ends_with('\n') || row_generation.is_some_and(|row| row >= generation) {
            break;
        }
        length += std::mem::take(&mut line).len() as u64;
    }
    Ok(length)
}
