//! The CSV file of populations.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

const HEADING: &str = "generation,population";

pub struct StatsFile {
    file: BufWriter<File>,
    path: PathBuf,
    /// Whether opening it dropped any rows.
    pub was_cut: bool,
}

impl StatsFile {
    /// Continues the file. Rows from `start` on are dropped, because a run that was killed may have
    /// written past its last checkpoint. A file that holds something else is refused.
    pub fn open(path: &Path, start: u64) -> Result<Self> {
        let open = || -> io::Result<Self> {
            let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
            let mut kept = 0;
            let mut is_ended = true;
            let old = file.metadata()?;
            if old.is_file() {
                (kept, is_ended) = part_before(&file, start)?;
                file.set_len(kept)?;
                file.seek(io::SeekFrom::Start(kept))?;
            }
            if kept == 0 {
                writeln!(file, "{HEADING}")?;
            } else if !is_ended {
                writeln!(file)?;
            }
            Ok(Self { file: BufWriter::new(file), path: path.into(), was_cut: kept < old.len() })
        };
        open().map_err(|cause| Error::Invalid(format!("cannot write {}: {cause}", path.display())))
    }

    pub fn add(&mut self, generation: u64, population: u64) -> Result<()> {
        writeln!(self.file, "{generation},{population}")
            .map_err(|cause| Error::from(cause).in_file(self.path.display()))
    }

    pub fn flush(&mut self) -> Result<()> {
        self.file.flush().map_err(|cause| Error::from(cause).in_file(self.path.display()))
    }
}

/// The bytes of the heading and of the rows before a generation, and whether they end in a line break.
fn part_before(file: &File, generation: u64) -> io::Result<(u64, bool)> {
    let mut reader = BufReader::new(file);
    let mut line = Vec::new();
    let mut length = 0;
    let mut is_ended = true;
    while reader.read_until(b'\n', &mut line)? > 0 {
        let text = encoding_rs::UTF_8.decode(&line).0;
        if length == 0 && text.trim() != HEADING {
            return Err(io::Error::other(format!("it exists, and does not start with `{HEADING}`")));
        }
        // A kill can leave the last row without its comma.
        let row = text.split_once(',').and_then(|(first, _)| first.trim().parse::<u64>().ok());
        if length > 0 && row.map_or(!text.ends_with('\n'), |row| row >= generation) {
            break;
        }
        length += line.len() as u64;
        is_ended = text.ends_with('\n');
        line.clear();
    }
    Ok((length, is_ended))
}
